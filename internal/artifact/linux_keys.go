package artifact

import (
	"context"
	"path"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/format/startup"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

var keyKind = &Kind{
	Name:  "ssh_key",
	About: "One public key in an authorized_keys file, whose holder may log on as that account.",
	Time:  startupTime, TimeLabel: startupLabel, NoPeriod: true,
	Caveat:    "It does not prove that the key was used: sshd logs the fingerprint of one that is. Whoever adds a key chooses its comment.",
	Mechanism: "SSH's authorized keys",
	Fields: []FieldDoc{
		{"user", "The name of the home folder that holds the file"},
		{"key_type", "The type of key"},
		{"key_fingerprint", "Its SHA-256 fingerprint, as sshd logs it"},
		{"comment", "Its comment"},
		{"options", "The options that stand before it"},
		{"command", "The command that is run in place of what the client asks for"},
		startupFileField, startupLastField,
	},
	Summary: []string{"key_fingerprint", "comment", "file"},
	Nature:  State,
	Shows: []event.Mapping{
		{Action: event.KeyAuthorized, Timing: event.Claimed, Fields: bind(
			event.Key.From("key_fingerprint"), event.TargetUserName.From("user"), event.FilePath.From("file"), event.Command.From("command"),
		)},
		startupWritten,
	},
}

var _ = register(&Artifact{
	Name: "authorized_keys", Title: "SSH authorized keys", Version: 1, Kinds: []*Kind{keyKind},
	Recognise: recogniseNone,
	Promised:  regexp.MustCompile(`(?:^|/)(?:administrators_)?authorized_keys2?$`).MatchString,
	Parse:     keysParse,

	NeedsModified: true,
})

func keysParse(ctx context.Context, in *Input, emit Emit) error {
	var user string
	if home, found := strings.CutSuffix(path.Dir(in.Path), "/.ssh"); found {
		user = path.Base(home)
	}
	var strays strayLines
	defer strays.report(in, "public keys")
	return startupLines(ctx, in, keyKind, emit, func(line textlines.Line) map[string]string {
		key, found := startup.ParseKey(line.Text)
		if !found {
			strays.add(line)
			return nil
		}
		return map[string]string{
			"user": user, "key_type": key.Type, "key_fingerprint": key.Fingerprint, "comment": key.Comment,
			"options": strings.Join(key.Options, ","), "command": key.Command,
		}
	})
}
