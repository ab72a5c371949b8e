// Package home finds the user's own folder for keys and downloaded rules.
package home

import (
	"fmt"
	"os"
	"path/filepath"
)

// Path joins name to DAUBERT_HOME, or else to "daubert" in the user's configuration folder.
func Path(name string) (string, error) {
	if folder := os.Getenv("DAUBERT_HOME"); folder != "" {
		return filepath.Join(folder, name), nil
	}
	folder, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("no folder for keys and rules: %w; set DAUBERT_HOME", err)
	}
	return filepath.Join(folder, "daubert", name), nil
}
