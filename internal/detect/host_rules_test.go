package detect_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

// exampleRecord reads "KIND ¦ FIELD=VALUE ¦ ...". A value with ¶ in it is a list.
func exampleRecord(line string) (r record.Record) {
	parts := strings.Split(line, " ¦ ")
	r.Kind = parts[0]
	for _, part := range parts[1:] {
		if name, value, _ := strings.Cut(part, "="); strings.Contains(value, "¶") {
			r.Fields.AddList(name, strings.Split(value, "¶"))
		} else {
			r.Fields.AddText(name, value)
		}
	}
	return r
}

// checkExamples runs a file of records, each under the title of the rule that it must match, and gives those titles.
func checkExamples(t *testing.T, set *sigma.Set, file string, expand func(string) string) map[string]bool {
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	matcher, shown, title := set.Compile().NewMatcher(), map[string]bool{}, ""
	for line := range strings.SplitSeq(string(content), "\n") {
		if heading, found := strings.CutPrefix(line, "= "); found {
			title = heading
			continue
		} else if line == "" || line[0] == '#' {
			continue
		}
		r := exampleRecord(expand(line))
		var fired, loud []string
		for _, m := range matcher.MatchRecord(&r) {
			fired = append(fired, m.Rule.Title)
			if !m.Rule.Silent && severity.Rank(m.Rule.Level) >= severity.Rank("medium") {
				loud = append(loud, m.Rule.Title)
			}
		}
		shown[title] = true
		if title == "ordinary" && len(loud) > 0 || title != "ordinary" && !slices.Contains(fired, title) {
			t.Errorf("%s\n\twant %s, got %q", line, title, fired)
		}
	}
	return shown
}

func isHostRule(rule *sigma.Rule) bool {
	return strings.HasPrefix(rule.LogSource(), "daubert/") && !strings.HasPrefix(rule.Title, "Hayabusa reported")
}

func TestHostRulesOnExamples(t *testing.T) {
	set := loadRules(t)
	shown := checkExamples(t, set, "testdata/host_examples.txt", strings.Clone)
	for _, rule := range set.Rules {
		if isHostRule(rule) && !shown[rule.Title] {
			t.Errorf("%q has no example", rule.Title)
		}
	}
}

func TestFilterOnAFieldThatTheArtifactLacksKeepsARuleQuiet(t *testing.T) {
	folder := t.TempDir()
	rule := func(title, category, detection string) string {
		return "title: " + title + "\nlogsource: {product: windows, category: " + category + "}\ndetection: " + detection + "\n"
	}
	rules := []string{
		rule("plain", "process_creation", `{a: {Image: 'C:\x\a.exe'}, condition: a}`),
		rule("filtered", "process_creation", `{a: {Image: 'C:\x\a.exe'}, b: {ParentImage|endswith: '\b.exe'}, condition: a and not b}`),
		rule("no command", "process_creation", `{a: {Image: 'C:\x\a.exe', CommandLine: null}, condition: a}`),
		rule("plain", "file_event", `{a: {TargetFilename: 'C:\x\a.exe'}, condition: a}`),
		rule("filtered", "file_event", `{a: {TargetFilename: 'C:\x\a.exe'}, b: {Image|endswith: '\b.exe'}, condition: a and not b}`),
		rule("plain", "registry_set", `{a: {TargetObject: 'HKLM\K\v', Details: 'DWORD (0x00000001)'}, condition: a}`),
		rule("filtered", "registry_set", `{a: {TargetObject: 'HKLM\K\v'}, b: {User: 'x'}, condition: a and not b}`),
	}
	if err := os.WriteFile(folder+"/rules.yml", []byte(strings.Join(rules, "---\n")), 0o644); err != nil {
		t.Fatal(err)
	}
	matcher := loadRules(t, folder).Compile().NewMatcher()
	for line, want := range map[string]string{
		`prefetch ¦ path=\VOLUME{01-02}\X\A.EXE`:                                             "plain",
		`bam ¦ path=\Device\HarddiskVolume2\x\a.exe`:                                         "plain",
		`mft ¦ path=\x\a.exe ¦ directory=false`:                                              "plain",
		`usn ¦ path=C:\x\a.exe ¦ reasons=FILE_CREATE¶CLOSE`:                                  "plain",
		`registry_value ¦ key_path=HKLM\K ¦ value_name=v ¦ details=DWORD (0x00000001)`:       "plain",
		`amcache ¦ path=c:\x\a.exe`:                                                          "",
		`shimcache ¦ path=C:\x\a.exe`:                                                        "",
		`scheduled_task ¦ command_line=C:\x\a.exe ¦ command=C:\x\a.exe ¦ program=C:\x\a.exe`: "",
	} {
		r, got := exampleRecord(line), ""
		for _, m := range matcher.MatchRecord(&r) {
			got += m.Rule.Title
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
