//go:build !linux

package meter

import (
	"errors"
	"os"
	"time"
)

func peakMemory(*os.ProcessState) int64 { return 0 }

// ForgetOwnPeak has nothing to forget here.
func ForgetOwnPeak() error { return errors.New("it is measured on Linux only") }

func ownCPU() time.Duration { return 0 }
