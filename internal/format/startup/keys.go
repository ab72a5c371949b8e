package startup

import (
	"regexp"
	"strings"

	"golang.org/x/crypto/ssh"
)

// Key is one line of an authorized_keys file.
type Key struct {
	// Fingerprint is as sshd logs it.
	Type, Fingerprint, Comment string
	Options                    []string
	// Command is what is run in place of the client's wish.
	Command string
}

var forcedCommand = regexp.MustCompile(`(?i)^command="(.*)"$`)

// ParseKey reads a line of an authorized_keys file.
func ParseKey(line string) (key Key, found bool) {
	public, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return key, false
	}
	key = Key{Type: public.Type(), Fingerprint: ssh.FingerprintSHA256(public), Comment: comment, Options: options}
	for _, option := range options {
		if command := forcedCommand.FindStringSubmatch(option); command != nil {
			key.Command = strings.ReplaceAll(command[1], `\"`, `"`)
		}
	}
	return key, true
}
