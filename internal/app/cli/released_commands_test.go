package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// Each line of the list is a command that a release had, and its flags. Scripts use them, so lines are only ever added to.
func TestReleasedCommandsKeepTheirFlags(t *testing.T) {
	list, err := os.ReadFile("testdata/released-commands.list")
	if err != nil {
		t.Fatal(err)
	}
	root := &cobra.Command{Use: "daubert"}
	registerPasswords(root)
	addCommands(root, &app{})
	for line := range strings.Lines(string(list)) {
		name, flags, _ := strings.Cut(line, ":")
		command, rest, err := root.Find(strings.Fields(name))
		if err != nil || len(rest) > 0 {
			t.Errorf("the command %s is gone", name)
			continue
		}
		for flag := range strings.FieldsSeq(flags) {
			if long, ok := strings.CutPrefix(flag, "--"); ok && command.Flag(long) != nil {
				continue
			}
			if len(flag) != 2 || command.Flags().ShorthandLookup(flag[1:]) == nil {
				t.Errorf("%s has lost %s", name, flag)
			}
		}
	}
}
