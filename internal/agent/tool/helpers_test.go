package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

// model calls tools as a model does, and holds every answer to its schema and the budget.
type model struct {
	testing.TB
	*Session
}

func sit(t testing.TB, c *casefile.Case, options Options) model {
	if options.Author == "" {
		options.Author = "model"
	}
	s, err := Open(c, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return model{t, s}
}

// answer is a result, decoded loosely.
type answer struct {
	text       string
	ID, Status string
	Output     string
	Total      int
	NextOffset int `json:"next_offset"`
	Fields     map[string]any
	Data       []map[string]any
	Strings    []fileString
}

func (m model) try(name, arguments string) Result {
	m.Helper()
	result, err := m.Call(m.Context(), name, []byte(arguments))
	if err != nil {
		m.Fatalf("%s %s: %v", name, arguments, err)
	}
	if limit := m.options.Budget * bytesPerToken; len(result.JSON) > limit {
		m.Errorf("%s %s: %d bytes is past the budget of %d: %s", name, arguments, len(result.JSON), limit, result.JSON)
	}
	return result
}

func (m model) ask(name, format string, args ...any) (a answer) {
	m.Helper()
	arguments := fmt.Sprintf(format, args...)
	result := m.try(name, arguments)
	if result.Failed {
		m.Fatalf("%s %s: %s", name, arguments, result.JSON)
	}
	var whole any
	schema, err := m.tools[slices.IndexFunc(m.tools, func(t *Tool) bool { return t.Name == name })].Output.Resolve(nil)
	if err = errors.Join(err, json.Unmarshal(result.JSON, &whole), json.Unmarshal(result.JSON, &a)); err == nil {
		err = schema.Validate(whole)
	}
	if err != nil {
		m.Fatalf("%s %s: %v\n%s", name, arguments, err, result.JSON)
	}
	a.text = string(result.JSON)
	return a
}

// pages follows next_offset to the end. members is the arguments without their braces.
func (m model) pages(name, members string) (all []answer) {
	m.Helper()
	for offset := 0; ; offset = all[len(all)-1].NextOffset {
		all = append(all, m.ask(name, `{%s}`, strings.TrimPrefix(fmt.Sprintf(`%s,"offset":%d`, members, offset), ",")))
		if all[len(all)-1].NextOffset <= offset {
			return all
		}
	}
}

func (m model) wants(name, arguments string, texts ...string) answer {
	m.Helper()
	a := m.ask(name, "%s", arguments)
	for _, text := range texts {
		if unwanted, negated := strings.CutPrefix(text, "!"); strings.Contains(a.text, unwanted) == negated {
			m.Errorf("%s %s: want %s in\n%s", name, arguments, text, a.text)
		}
	}
	return a
}

func (m model) refuses(name, arguments, cause string) {
	m.Helper()
	if result := m.try(name, arguments); !result.Failed || !strings.Contains(string(result.JSON), cause) {
		m.Errorf("%s %.200s: want a refusal with %q, got %s", name, arguments, cause, result.JSON)
	}
}

func (a answer) column(name string) (values []string) {
	for _, item := range a.Data {
		values = append(values, fmt.Sprint(item[name]))
	}
	return values
}

const auditing = "Microsoft-Windows-Security-Auditing"

var morning = time.Date(2024, 5, 17, 9, 0, 0, 0, time.UTC)

func draft(second int, provider, channel string, id uint16, pairs ...any) evtx.Draft {
	d := evtx.Draft{
		Time: morning.Add(time.Duration(second) * time.Second), Provider: provider, Channel: channel, Computer: "WS01", EventID: id,
	}
	for pair := range slices.Chunk(pairs, 2) {
		d.Data = append(d.Data, evtx.Data{Name: pair[0].(string), Value: pair[1]})
	}
	return d
}

func start(second int, image string, pid, parent evtx.Hex64, command string) evtx.Draft {
	return draft(second, auditing, "Security", 4688, "NewProcessId", pid, "NewProcessName", `C:\Temp\`+image, "ProcessId", parent,
		"CommandLine", command)
}

func writeLog(t testing.TB, folder string, drafts ...evtx.Draft) string {
	var log bytes.Buffer
	if err := errors.Join(evtx.Write(&log, drafts), os.WriteFile(filepath.Join(folder, "Security.evtx"), log.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return folder
}

func caseOf(t testing.TB, drafts ...evtx.Draft) *casefile.Case {
	c, _ := triagetest.Case(t, writeLog(t, t.TempDir(), drafts...))
	return c
}

func mustVerify(t testing.TB, c *casefile.Case) {
	t.Helper()
	if result, err := audit.Case(t.Context(), c.Folder, audit.Pins{}, source.Quiet{}); err != nil || !result.Verified {
		t.Fatal(result.Failures, err)
	}
}
