package corpus

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

func TestProgramsThatAreWrittenInParallelRunAtOnce(t *testing.T) {
	folder := t.TempDir()
	var writers sync.WaitGroup
	for writer := range 8 {
		writers.Go(func() {
			for i := range 50 {
				path := filepath.Join(folder, fmt.Sprint(writer, "-", i))
				err := WriteProgram(path, []byte("#!/bin/sh\n"))
				if err == nil {
					err = exec.Command(path).Run()
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
}
