package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/evidence"
)

// registerPasswords gives every command the flag, since most can come to read evidence again.
func registerPasswords(root *cobra.Command) {
	var all []string
	const about = "open encrypted evidence with the passwords or recovery keys in `FILE`, one a line; they are not stored (repeatable)"
	root.PersistentFlags().Func("password-file", about, func(name string) error {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		found, err := evidence.ReadPasswords(file)
		all = append(all, found...)
		evidence.UsePasswords(all)
		return err
	})
}
