package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
)

// keyOptions says how a command comes by the examiner's key.
type keyOptions struct{ passphraseFile, name string }

func (o *keyOptions) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.passphraseFile, "passphrase-file", "",
		"read the passphrase from the first line of `FILE`, and not at the terminal")
	cmd.Flags().StringVar(&o.name, "examiner", "", "your `NAME`, for a key that is made now (default: the account's name)")
}

// examinerKey unlocks the examiner's key, and makes it on first use.
func (a *app) examinerKey(ctx context.Context, o keyOptions) (*examiner.Key, error) {
	identity, err := examiner.Public()
	switch {
	case errors.Is(err, examiner.ErrNoKey):
		return a.createExaminerKey(ctx, o)
	case err != nil:
		return nil, err
	case o.name != "" && strings.TrimSpace(o.name) != identity.Name:
		return nil, hinted(fmt.Errorf("the examiner's key here belongs to %s, not to %s", identity.Name, o.name),
			"leave out --examiner, or set DAUBERT_HOME to a folder of your own")
	}
	for tries := 1; ; tries++ {
		passphrase, err := a.passphrase(ctx, o, "passphrase of "+identity.Name)
		if err != nil {
			return nil, err
		}
		key, err := examiner.Unlock(passphrase)
		if !errors.Is(err, examiner.ErrPassphrase) || o.passphraseFile != "" || tries == 3 {
			return key, err
		}
		a.say("%v", err)
	}
}

func (a *app) createExaminerKey(ctx context.Context, o keyOptions) (*examiner.Key, error) {
	if account, err := user.Current(); o.name == "" && err == nil {
		o.name = account.Username
	}
	passphrase, err := a.passphrase(ctx, o, fmt.Sprintf("choose a passphrase for the new examiner's key of %s", o.name))
	if err != nil {
		return nil, err
	}
	if o.passphraseFile == "" {
		if again, err := a.passphrase(ctx, o, "the same again"); err != nil {
			return nil, err
		} else if again != passphrase {
			return nil, errors.New("the two passphrases differ; no key was made")
		}
	}
	key, err := examiner.Create(o.name, passphrase)
	if err == nil {
		path, _ := examiner.Path()
		a.say("made the examiner's key of %s in %s; note its fingerprint, %s", key.Name, path, key.Fingerprint())
	}
	return key, err
}

func (a *app) passphrase(ctx context.Context, o keyOptions, prompt string) (string, error) {
	if o.passphraseFile != "" {
		return readPassphrase(o.passphraseFile)
	}
	input := int(os.Stdin.Fd())
	state, err := term.GetState(input)
	if err != nil {
		return "", hinted(errors.New("the examiner's passphrase is needed, and there is no terminal to ask at"),
			"run this at a terminal, or pass --passphrase-file FILE")
	}
	a.ask(prompt + ": ")
	defer fmt.Fprintln(a.messages)
	var typed []byte
	done := make(chan error, 1)
	go func() {
		var err error
		typed, err = term.ReadPassword(input)
		done <- err
	}()
	select {
	case err := <-done:
		return string(typed), err
	case <-ctx.Done():
		_ = term.Restore(input, state) // or the shell would be left without echo
		return "", ctx.Err()
	}
}

// ask prints a message and leaves the cursor after it.
func (a *app) ask(prompt string) { fmt.Fprint(a.messages, "daubert: "+terminal.Safe(prompt)) }

func readPassphrase(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("the passphrase file: %w", err)
	}
	defer file.Close()
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if !lines.Scan() && lines.Err() != nil {
		return "", fmt.Errorf("the passphrase file %s: %w", path, lines.Err())
	}
	if lines.Text() == "" {
		return "", fmt.Errorf("the first line of the passphrase file %s is empty", path)
	}
	return lines.Text(), nil
}
