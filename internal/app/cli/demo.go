package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/app/demo"
	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// demoEvidence is where the demo's files go in its case, so that the two move together.
const demoEvidence = "synthetic-evidence"

func demoCommand(a *app) *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use: "demo", Short: "Write a small synthetic intrusion, and triage it", Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkDemoFolder(folder); err != nil {
				return hinted(err, "give the demo a new folder with --case")
			}
			evidence := filepath.Join(folder, demoEvidence)
			if err := writeDemo(evidence); err != nil {
				return err
			}
			a.say("wrote a synthetic intrusion to %s", evidence)
			return a.triage(cmd.Context(), triage.Options{Paths: []string{evidence}, Case: folder}, &ruleFlags{noInstalled: true})
		},
	}
	cmd.Flags().StringVar(&folder, "case", "daubert-demo", "the folder for the demo's case, `DIR`")
	return cmd
}

func checkDemoFolder(folder string) error {
	if casefile.Exists(folder) {
		err := withCase(folder, func(c *casefile.Case) error {
			if !c.Synthetic {
				return fmt.Errorf("%s is a case of real evidence, which demo data cannot enter", folder)
			}
			return nil
		})
		if errors.Is(err, casefile.ErrUnmade) {
			return nil
		}
		return err
	}
	entries, _ := os.ReadDir(folder) // a folder that cannot be read fails when it is written to
	for _, entry := range entries {
		if entry.Name() != demoEvidence && !casefile.PrecedesManifest(entry.Name()) {
			return fmt.Errorf("%s is not empty, and demo data must not mix with other files", folder)
		}
	}
	return nil
}

// writeDemo leaves files that are already right untouched, since they may be sealed.
func writeDemo(folder string) error {
	for name, content := range demo.Files() {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if present, err := os.ReadFile(path); err == nil && bytes.Equal(present, content) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
