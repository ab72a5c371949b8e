package tool

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

func TestCommandsPassTheGuardAndTheirLinesCanBeCited(t *testing.T) {
	folder := writeLog(t, t.TempDir(), start(0, "a.exe", 8, 4, ""))
	notes := filepath.Join(folder, "notes.txt")
	if err := os.WriteFile(notes, []byte(strings.Repeat("a line of the notes\n", 99)+"last words\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	c, _ := triagetest.Case(t, folder)
	m := sit(t, c, Options{AllowCommands: true, Budget: MinBudget})
	m.wants("case_summary", "", folder)
	output := m.wants("run_command", fmt.Sprintf(`{"command":"cat %s"}`, notes), `"exit_code":0`, `"total":100`, "next_offset").Output
	claim := fmt.Sprintf(`{"title":"Notes","claims":{"says":"recorded","record":"%s:100","fields":{"text":"last words"}}}`, output)
	m.wants("record_finding", claim, "no tool returned")
	pages := m.pages("run_command", fmt.Sprintf(`"output":%q`, output))
	if !strings.Contains(pages[len(pages)-1].text, "last words") {
		t.Error("the last page lacks the last line")
	}
	m.wants("record_finding", claim, `"accepted":true`)
	m.wants("run_command", fmt.Sprintf(`{"command":"cat %s.none"}`, notes), `"exit_code":1`, "No such file")
	m.refuses("run_command", fmt.Sprintf(`{"command":"rm %s"}`, notes), "the policy denied")
	mustVerify(t, c)
	if _, err := Open(c, Options{Author: "model", AllowCommands: true, Policy: filepath.Join(folder, "none.yaml")}); !errors.Is(err,
		os.ErrNotExist) {
		t.Errorf("a missing policy gave %v", err)
	}
}
