package filter

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

var logon = &record.Record{
	Kind: "evtx", Host: "DC01", Time: time.Date(2020, 9, 19, 3, 21, 48, 0, time.UTC), Source: &record.Source{Path: "Security.evtx"},
	Fields: record.Fields{
		{Name: "Provider_Name", Text: artifact.Auditing}, {Name: "Channel", Text: "Security"}, {Name: "EventID", Text: "4624", Bare: true},
		{Name: "TargetUserName", Text: "Ädmin"}, {Name: "LogonType", Text: "10"}, {Name: "IpAddress", Text: "::ffff:10.1.2.3"},
		{Name: "ProcessName", Text: `"C:\Program Files (x86)\a b.exe"`}, {Name: "ProcessId", Text: "0x4d2"}, {Name: "Threat Name", Text: "x"},
		{Name: "Data", Items: []string{"this and that", `say "hi"`}}, {Name: "Empty"}, {Name: "host", Text: "inner"},
		{Name: "Big", Text: "18446744073709551614"}, {Name: "Created", Text: "2019-01-02T03:04:05Z"},
	},
}

func TestFiltersAsPeopleTypeThem(t *testing.T) {
	for want, filters := range map[bool][]string{
		true: {
			"", "EventID=4624", "eventid == 4624", " EventID = '4624' ", "EventID = “4624”", "EventID!=4625", "EventID in(1,4624)",
			"user.name = äDMIN AND NOT(logon.type = network)", "EventID = 1 or EventID = 4624 and LogonType = 10", "not not kind = evtx",
			`ProcessName = C:\Program Files (x86)\a b.exe`, `(ProcessName ~ files (x86)\)`, `ProcessName ~ "(x86)\"`, "Threat Name~X",
			`Data = "this and that"`, `Data = "say ""hi"""`, "Data !~ other", `Empty = ""`, `Missing = ""`, "Missing != a", `Data != ""`,
			"source.ip in 10.0.0.0/8", "IpAddress in (192.168.0.0/16, 10.1.2.0/24)", "source.ip not in (10.1.2.4, fe80::/10)",
			"ProcessId = 0x4D2", "ProcessId > 1233", "process.pid <= 0x4d2", "Big < 18446744073709551615", "LogonType >= 9.5",
			"time = 2020-09-19", "time > 2020-09-19 03:20", "time <= 2020-09-19T03:21", "hour = 2020-09-19T03:00", "Created < 2020-01-01",
			"day in (2020-09-18, 2020-09-19)", "host = dc01", "fields.host = inner", "* ~ ädm", `event = Security 4624`,
			"event.description ~ over remote desktop", "source.path ~ security", "recovered = false",
		},
		false: {
			"EventID = 462", "EventID != 4624", "(EventID = 1 or EventID = 4624) and LogonType = 3", "source.ip in 10.2.0.0/16",
			`Empty != ""`, `Missing ~ ""`, "Missing < 5", "TargetUserName > 0", "time > 2020-09-19", "time < 2020-09-19T03:21", `time = ""`,
			"* ~ dc01", "Big > 18446744073709551614", "host = inner",
		},
	} {
		for _, text := range filters {
			if f, err := Parse(text); err != nil || f.Match(logon) != want {
				t.Errorf("%s: want %v; %v", text, want, err)
			}
		}
	}
	if f, err := ParseIn("day = 2020-09-18 and time < 2020-09-19T03:22Z", time.FixedZone("", -6*3600)); err != nil || !f.Match(logon) {
		t.Errorf("a local day: %v", err)
	}
	for _, text := range []string{"Data=this and that", `Data~say "hi"`, `Data = 'this and that'`, "Empty=", `ProcessName~"C:\Program`} {
		if f, err := ParseTest(text); err != nil || !f.Match(logon) {
			t.Errorf("as one test, %s: %v", text, err)
		}
	}
}

// The bar marks the place that the error must point at.
func TestABadFilterPointsAtThePlace(t *testing.T) {
	for marked, problem := range map[string]string{
		"EventID¦": "expected =", "EventID = ¦": "expected a value", "a = ¦and b = 1": "expected a value", "ä = 1 and ¦": "field's name",
		"¦(a = 1": "not closed", "a = 1¦)": "closes nothing", `a = ¦"b`: "quote is not closed", `a = "b" ¦c`: "`and` or `or`",
		"a=1 ¦b=2": "join tests", "a = 1 ¦&& b = 2": "join tests", "a =¦~ b": "no such comparison", "a <¦> 1": "no such comparison",
		"mimikatz ¦and a = 1": "expected =", "¦= 1": "field's name", "a > ¦soon": "a number", "time > ¦5/17/2024": "year first",
		"a in ¦10.0.0.0/33": "network", "a in (¦10.0.0/8)": "network", "a in (b, ¦)": "expected a value", "a in (b¦": "comma",
		"a = 1 or ¦or b = 1": "field's name", strings.Repeat("(", MaxDepth) + "¦(a = 1": "nested",
		strings.Repeat("not ", MaxDepth) + "¦not a = 1": "nested", strings.Repeat("a=1 or ", MaxTests) + "¦a=1": "200 tests",
		strings.Repeat("a", MaxLength) + "¦=1": "bytes",
		"a=¦(":                                 "not closed", "a = ¦(1 or 2)": "not closed", "a ~ f(x) g¦(y and b = 1": "not closed", "a in (b ¦(c, d)": "not closed",
		`a = 1¦"`: "quote is not closed", "a = ¦(1, 2)": "in (a, b)", "a =¦! 1": "no such comparison", "a = 1 ¦&&": "join tests",
		"a=1¦,b=2": "join tests",
	} {
		before, _, _ := strings.Cut(marked, "¦")
		_, err := Parse(strings.Replace(marked, "¦", "", 1))
		var bad *Error
		if !errors.As(err, &bad) || bad.At != len([]rune(before)) || !strings.Contains(bad.Problem, problem) {
			t.Errorf("%.60s: %v", marked, err)
		}
	}
}

func TestAStoredClaimsFilterStillParses(t *testing.T) {
	if f, err := ParseClaim("ProcessName ~ files (x8"); err != nil || !f.Match(logon) {
		t.Error(err)
	}
}

func TestHabitsOfOtherLanguagesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`Image = *\cmd.exe`: "no wildcard", "a ~ mimi*": "no wildcard", `Image = C:\\Windows`: "backslash", "EventID = 4624, 4625": "in (a, b)",
		"source.ip != 10.0.0.0/8": "network", "a = evil[.]com": "defanged", `user.name in (a, CORP\kim)`: "user.domain",
		"a = x|y": "in (a, b)", "a = [x, y]": "in (a, b)", "logon.type = rdp": "remote_desktop", "logon.type = remote": "is never remote",
		"event.action in (logon, login)": "never login", "event.outcome != failed": "failure", "kind = event": "evtx",
		`logon.type ~ Remote and Kind = EVTX and target.state != "" and a ~ "dir | more" and fields.kind = x`: "",
		`ShareName = \\*\IPC$ and User = CORP\kim and a in 10.0.0.0/8`:                                        "",
	} {
		f, err := Parse(text)
		if got := strings.Join(f.Doubts(), "; "); err != nil || !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: %s %v", text, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a = 1 and (b ~ 'x' or not c in (1, 10.0.0.0/8))", `C:\Temp\`, `say "x"`, "and", "time > 2020-01-01", "“a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if bad := new(Error); errors.As(err, &bad) {
			bad.Pointer()
			return
		}
		parsed.Match(logon)
	})
}

func FuzzQuote(f *testing.F) {
	for _, seed := range []string{`C:\Temp\`, `say "x"`, "and", "NOT", "a) or (b = c", "“a", "'", " a ", "", "-", "x\ny"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		r := &record.Record{Kind: "evtx", Fields: record.Fields{{Name: "a", Text: value}}}
		parsed, err := Parse("(" + Write("a", "=", value) + ") and " + Write("b", "=", ""))
		if len(value) < MaxLength/4 && (err != nil || !parsed.Match(r) || len(parsed.Tests()) > 4) {
			t.Errorf("%s: %v", Quote(value), err)
		}
	})
}
