package startup

import (
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

func TestJobs(t *testing.T) {
	for line, want := range map[string]Job{
		"17 *\t* * *\troot\tcd / && run-parts a": {"17 * * * *", "root", "cd / && run-parts a"},
		" -*/5 1-3,4 * jan mon-fri www  /a b":    {"*/5 1-3,4 * jan mon-fri", "www", "/a b"},
		"@reboot root /a":                        {"@reboot", "root", "/a"},
		"* * * * * /a":                           {},
		"PATH=/bin a b c d e f":                  {},
	} {
		if got, found := ParseJob(line, true); found != (want != Job{}) || found && got != want {
			t.Errorf("%q is read as %+v", line, got)
		}
	}
}

func TestUnit(t *testing.T) {
	const text = "[Service]\nExecStart=/old\nExecStart=\n ExecStart = -/bin/a \\\n# remark\n  b\nwhat\nExecStop=/c\n[X]\nExecStart=/d\n"
	strays := 0
	unit, err := ReadUnit(textlines.All(strings.NewReader(text)), func(textlines.Line) { strays++ })
	commands := unit.All("Service", "Exec")
	if err != nil || strays != 1 || len(commands) != 2 || commands[0].Command() != "/bin/a b" || unit.Get("Service", "ExecStop") != "/c" {
		t.Errorf("%+v, %d strays, %v", commands, strays, err)
	}
}

func FuzzFiles(f *testing.F) {
	f.Add("[Service]\nExecStart=/a \\\n b\n@reboot root /a\n" +
		`command="a \"b\"" ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA c`)
	f.Fuzz(func(t *testing.T, text string) {
		unit, _ := ReadUnit(textlines.All(strings.NewReader(text)), func(textlines.Line) {})
		for _, s := range unit.All("Service", "") {
			if s.Offset+s.Length > int64(len(text)) {
				t.Error(s)
			}
		}
		for line := range strings.Lines(text) {
			job, _ := ParseJob(line, true)
			if key, _ := ParseKey(line); !strings.Contains(line, job.Command) || !strings.Contains(line, key.Comment) {
				t.Error(job, key)
			}
		}
	})
}
