package guard_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestOutputIsCitableAndSurvivesAMove(t *testing.T) {
	s := newSite(t, nil)
	o := s.run("echo 'logons:'; grep Accepted " + s.log)
	id := s.line(o, 2)
	s.expect(s.daubert("search", s.folder, "MALLORY", "--kind", "tool_output", "--host", "web01", "--json"), 0,
		`"id":"`+id+`","kind":"tool_output"`, "stdout of echo")
	f := s.submit(quoting(id, "Accepted password for mallory"))
	if f.Status != "inferred" || !strings.HasPrefix(f.Headline, `Tool output: line 2 of "echo 'logons:'; grep`) {
		t.Errorf("%+v", f)
	}
	var own struct{ ID string }
	must(t, json.Unmarshal([]byte(s.succeed("search", s.folder, "mallory", "--json", "--limit", "1")), &own))
	f = s.submit(map[string]any{"says": "recorded", "record": own.ID, "subject": "mallory"}, quoting(id, "mallory"))
	if f.Status != "inferred" || f.Corroboration != "weak" {
		t.Errorf("tool output corroborated: %+v", f)
	}
	for status, claims := range map[string][]map[string]any{
		"eliminated": {quoting(id, "eve"), quoting(s.line(o, 3), "mallory")},
		"hypothesis": {
			quoting(s.line(o, 1), "logons"), quoting(id, "Accepted"), {"says": "logged_on", "record": id, "subject": "mallory"},
			{"says": "recorded", "record": id, "fields": map[string]string{"line": "2"}},
			{"says": "absent", "query": map[string]any{"kind": "tool_output", "fields": map[string]string{"text": "eve"}}},
		},
	} {
		for _, claim := range claims {
			if f := s.submit(claim); f.Status != status {
				t.Errorf("%v: %+v", claim, f)
			}
		}
	}
	moved := s.root + "/archive"
	must(t, os.Mkdir(moved, 0o755))
	must(t, os.Rename(s.folder, moved+"/case"))
	must(t, os.Rename(s.root+"/evidence", moved+"/evidence"))
	s.folder = moved + "/case"
	s.expect(s.daubert("verify", s.folder), 0, "output of 1 command is unchanged")
	s.expect(s.run("head -1 ../../evidence/auth.log"), 0, "mallory", "cite line N")

	stored := "output/" + strings.TrimSuffix(id, ":2") + ".stdout"
	must(t, os.WriteFile(s.folder+"/"+stored, []byte(strings.Replace(o.stdout, "mallory", "valerie", 1)), 0o644))
	s.expect(s.daubert("verify", s.folder), 4, stored)
	submission := s.put("f.json", `{"title":"t","severity":"low","claims":[{"says":"recorded","record":"`+id+`","subject":"valerie"}]}`)
	s.expect(s.daubert("submit", s.folder, submission), 4, stored)
	must(t, os.Remove(s.folder+"/"+stored))
	s.expect(s.daubert("verify", s.folder), 4, stored)
}

func TestMadeUpOutputIsNoEvidence(t *testing.T) {
	s := newSite(t, nil)
	s.put("case/work/note", "mimikatz ran\n")
	s.put("case/work/folder/mimikatz ran", "")
	s.put("evidence/planted", "mimikatz ran\n")
	must(t, os.Symlink("../case/work/note", s.root+"/evidence/link"))
	alibi := "; cat " + s.log + " > /dev/null"
	for command, reason := range map[string]string{
		"echo mimikatz ran":                                 "read no evidence",
		"echo mimikatz ran" + alibi:                         "holds or echoes that text itself",
		`printf '%s%s r\x61n\n' mimi katz` + alibi:          "holds or echoes that text itself",
		"a=mimi; /bin/echo ${a}katz ran" + alibi:            "holds or echoes that text itself",
		`awk 'NR==1 {print "mimikatz" " " "ran"}' ` + s.log: "holds or echoes that text itself",
		"echo bWltaWthdHogcmFuCg== | base64 -d" + alibi:     "into a pipe",
		"cat note" + alibi:                                  "read work/note",
		"cat /proc/self/cwd/note" + alibi:                   "read work/note",
		`perl -e 'open F, "+<note"; print <F>'` + alibi:     "read work/note",
		"cat ../../evidence/link" + alibi:                   "read work/note",
		"ls folder" + alibi:                                 "read work/folder",
		"cat ../../evidence/planted" + alibi:                "never sealed",
	} {
		f := s.submit(quoting(s.line(s.runAnything(command), 1), "mimikatz ran"))
		if f.Status != "hypothesis" || !strings.Contains(strings.Join(f.Reasons, "\n"), reason) {
			t.Errorf("%s: %+v", command, f)
		}
	}
	s.put("evidence/auth.log", logText+"mimikatz ran\n")
	s.expect(s.run("tail -1 "+s.log), 0, "no evidence", "has changed since it was sealed")
}

func TestManyRunsAtOnceDuringATriage(t *testing.T) {
	s := newSite(t, nil)
	more := corpus.Path(t, "formats", "prefetch")
	var running sync.WaitGroup
	outcomes := make([]outcome, 6)
	running.Go(func() { s.expect(s.daubert("triage", more, "--case", s.folder), 3) })
	for i := range outcomes {
		running.Go(func() { outcomes[i] = s.run(fmt.Sprintf("cut -d' ' -f%d- %s", i+1, s.log)) })
	}
	running.Wait()
	var claims []map[string]any
	for _, o := range outcomes {
		claims = append(claims, quoting(s.line(o, 2), "root from 203.0.113.77"))
	}
	if f := s.submit(claims...); f.Status != "inferred" {
		t.Errorf("%+v", f)
	}
	s.expect(s.daubert("verify", s.folder), 0, "output of 6 commands")
}
