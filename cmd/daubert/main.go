// Daubert triages forensic evidence and reports only what it has re-read from the original bytes.
package main

import (
	"os"

	"github.com/daubert-dfir/daubert/internal/app/cli"
)

func main() { os.Exit(cli.Main()) }
