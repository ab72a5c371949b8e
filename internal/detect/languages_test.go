package detect_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestRulesKnowEveryNameOfAnAccount(t *testing.T) {
	const (
		net   = `sysmon 1 ¦ Image=~\net.exe ¦ CommandLine=net `
		shell = `sysmon 1 ¦ Image=~\cmd.exe ¦ ParentImage=C:\x\a.exe ¦ IntegrityLevel=System ¦ `
		added = "Account added to a privileged group from the command line"
	)
	matcher := loadRules(t).Compile().NewMatcher()
	for _, c := range []struct{ account, event, title string }{
		{"Administrators", net + `localgroup "NAME" eve /add`, added},
		{"Remote Desktop Users", net + `localgroup "NAME" eve /add`, added},
		{"Domain Admins", net + `group "NAME" eve /add /domain`, added},
		{"Enterprise Admins", net + `group "NAME" /domain`, "Domain accounts or trusts listed"},
		{"Guest", net + `user NAME /active:yes`, "Built-in account enabled from the command line"},
		{"Administrators", `powershell 4104 ¦ ScriptBlockText=Add-LocalGroupMember "NAME" eve`,
			"Account made or given rights in PowerShell"},
		{"SYSTEM", shell + `User=X\NAME ¦ ParentUser=IIS APPPOOL\site`, "Service account's process started a SYSTEM shell"},
		{"NETWORK SERVICE", shell + `User=X\SYSTEM ¦ ParentUser=X\NAME`, "Service account's process started a SYSTEM shell"},
	} {
		names := account.Names(account.WellKnownSID(c.account))
		if len(names) < 2 {
			t.Fatalf("%s has no translations", c.account)
		}
		for _, name := range names {
			for _, spelled := range []string{strings.ToUpper(name), strings.ToLower(name)} {
				r := exampleRecord(exampleEvent(t, strings.Replace(c.event, "NAME", spelled, 1)))
				if !slices.ContainsFunc(matcher.MatchRecord(&r), func(m sigma.Match) bool { return m.Rule.Title == c.title }) {
					t.Errorf("%q misses %s", c.title, spelled)
				}
			}
		}
	}
}

func openEvidence(t *testing.T, path string) (source.Files, []*source.Source) {
	t.Helper()
	opener := &evidence.Opener{}
	t.Cleanup(func() { opener.Close() })
	roots, err := source.ScanRoots(t.Context(), opener, []string{path})
	if err != nil {
		t.Fatal(err)
	}
	files := source.FilesOf(opener, roots)
	inventory, err := source.Discover(t.Context(), files, roots, nil, source.Quiet{})
	if err != nil {
		t.Fatal(err)
	}
	return files, inventory.Sources
}

// matchesIn gives the titles of the built-in rules that match in a file, in the order of its records.
func matchesIn(t *testing.T, engine *sigma.Engine, path string) (titles []string) {
	t.Helper()
	files, sources := openEvidence(t, path)
	hunt := detect.Hunt[string]{
		Engine: engine, Files: files, Progress: source.Quiet{},
		NewFormatter: func() func(*sigma.Rule, *record.Record, *sigma.Episode[*detect.Hit]) string {
			return func(rule *sigma.Rule, _ *record.Record, _ *sigma.Episode[*detect.Hit]) string { return rule.Title }
		},
		Emit: func(title string) error {
			titles = append(titles, title)
			return nil
		},
		Done: func(*source.Source, source.Outcome) error { return nil },
	}
	if err := hunt.Run(t.Context(), sources); err != nil {
		t.Fatal(err)
	}
	return titles
}

func TestLocalisedWindowsMatchesAsEnglishDoes(t *testing.T) {
	engine := loadRules(t).Compile()
	for english, others := range map[string][]string{
		"en.evtx": {"de.evtx", "fr.evtx", "ru.evtx"}, "locale_en.csv": {"locale_de.csv", "locale_fr.csv"},
	} {
		want := matchesIn(t, engine, corpus.Path(t, "faults", "localised-windows", english))
		if len(want) < 5 {
			t.Fatalf("%s matches only %q", english, want)
		}
		for _, name := range others {
			if got := matchesIn(t, engine, corpus.Path(t, "faults", "localised-windows", name)); !slices.Equal(got, want) {
				t.Errorf("%s matches %q, and English %q", name, got, want)
			}
		}
	}
}

func TestRemoteDesktopLogonsFromIPv4AndIPv6(t *testing.T) {
	const title = "Remote desktop logon from a public address"
	got := matchesIn(t, loadRules(t).Compile(), corpus.Path(t, "faults", "rdp-public-ipv6"))
	if !slices.Equal(got, []string{title, title}) {
		t.Errorf("got %q", got)
	}
}

func TestAnExportMatchesHoweverItsToolSpellsTheValues(t *testing.T) {
	engine := loadRules(t).Compile()
	for plain, respelt := range map[string]string{
		"evtxecmd-escapes/evtxecmd_plain.csv": "evtxecmd-escapes/evtxecmd_escaped.csv",
		"hayabusa-values/hayabusa_raw.csv":    "hayabusa-values/hayabusa_default.csv",
	} {
		want, got := matchesIn(t, engine, corpus.Path(t, "faults", plain)), matchesIn(t, engine, corpus.Path(t, "faults", respelt))
		if len(want) < 3 || !slices.Equal(got, want) {
			t.Errorf("%s matches %q, and its pair %q", respelt, got, want)
		}
	}
}
