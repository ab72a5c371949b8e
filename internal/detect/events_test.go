package detect_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

// matcherOf loads one rule by itself.
func matcherOf(t *testing.T, logSource, detection string) *sigma.Matcher {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rule.yml")
	text := "title: r\nlogsource: {" + logSource + "}\ndetection: {" + detection + "}\n"
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	set, err := detect.Load(ruleOrigins(t, []string{path})[1:])
	if err != nil || len(set.Rules) != 1 {
		t.Fatal(err, set)
	}
	return set.Compile().NewMatcher()
}

// quoted gives the record's fields that the rule asked for, or "no match".
func quoted(matcher *sigma.Matcher, line string) string {
	r := exampleRecord(line)
	matches := matcher.MatchRecord(&r)
	if len(matches) == 0 {
		return "no match"
	}
	return strings.Join(slices.Sorted(slices.Values(matches[0].Fields(&r))), " ")
}

func TestOneRuleOnEventsMeetsEverySource(t *testing.T) {
	const source = "product: daubert, category: event"
	logon := matcherOf(t, source, `s: {event.action: logon, event.outcome: success, source.ip|cidr: 203.0.113.0/24}, condition: s`)
	start := matcherOf(t, source, `s: {event.category: process, process.executable_under: staging}, condition: s`)
	orphan := matcherOf(t, source, `s: {process.executable_under: staging}, f: {process.parent.executable: x}, condition: s and not f`)
	for _, c := range []struct {
		matcher    *sigma.Matcher
		line, want string
	}{
		{logon, exampleEvent(t, "security 4624 ¦ LogonType=3 ¦ IpAddress=::ffff:203.0.113.9"), "IpAddress"},
		{logon, exampleEvent(t, "security 4625 ¦ LogonType=3 ¦ IpAddress=203.0.113.9"), "no match"},
		{logon, "linux_audit ¦ type=USER_LOGIN ¦ success=true ¦ source_ip=203.0.113.9", "source_ip"},
		{start, exampleEvent(t, `sysmon 1 ¦ Image=C:\Users\Public\a.exe`), "Image"},
		{start, exampleEvent(t, `security 4688 ¦ NewProcessName=C:\Users\Public\a.exe`), "NewProcessName"},
		{start, `bam ¦ path=\Device\HarddiskVolume2\Users\Public\a.exe`, "path"},
		{start, `shimcache ¦ path=C:\Users\Public\a.exe`, "no match"},
		{orphan, exampleEvent(t, `sysmon 1 ¦ Image=C:\Users\Public\a.exe ¦ ParentImage=y`), "Image"},
		{orphan, `bam ¦ path=\Device\HarddiskVolume2\Users\Public\a.exe`, "no match"},
	} {
		if got := quoted(c.matcher, c.line); got != c.want {
			t.Errorf("%s: got %q, want %q", c.line, got, c.want)
		}
	}
}

func TestALogWithNoMappingMeetsTheBuiltinRules(t *testing.T) {
	checkExamples(t, loadRules(t), "testdata/translated_examples.txt", func(line string) string {
		return "defender_endpoint ¦ ActionType=" + line
	})
}

func TestLinuxLogsMeetOnlyLinuxRules(t *testing.T) {
	const (
		detection = `s: {Image|endswith: /nc, CommandLine|contains: ' -e '}, condition: s`
		line      = "linux_audit ¦ type=EXECVE ¦ success=true ¦ program=/usr/bin/nc ¦ command=nc -e /bin/sh"
	)
	for product, want := range map[string]string{"linux": "command program", "windows": "no match"} {
		if got := quoted(matcherOf(t, "product: "+product+", category: process_creation", detection), line); got != want {
			t.Errorf("%s: got %q, want %q", product, got, want)
		}
	}
}
