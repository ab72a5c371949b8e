package memory_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect/memory"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/property"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

func severe(findings []*finding.Finding) []*finding.Finding {
	return slices.DeleteFunc(findings, func(f *finding.Finding) bool { return severity.Rank(f.Severity) < severity.Rank("medium") })
}

func TestRecordedOutput(t *testing.T) {
	for set, want := range map[string][]string{
		"reveal-win10": {"high inferred: powershell.exe 3692, net.exe 2416, net.exe 2416 45.9.74.32"},
		"srl2018-wkstn05-win7": {"high inferred: powershell.exe 4064, WmiPrvSE.exe 2676, powershell.exe 3920, powershell.exe 1332, " +
			"rundll32.exe 5056, rundll32.exe 3720"},
		"rocba-win10": nil,
	} {
		_, result := triagetest.Case(t, corpus.Path(t, "memory", set))
		var got []string
		for _, f := range severe(result.Findings) {
			var cited []string
			for _, r := range f.Records {
				cited = append(cited, strings.TrimSpace(r.Get("name")+" "+r.Get("pid")+" "+r.Get("remote_ip")))
			}
			got = append(got, fmt.Sprintf("%s %s: %s", f.Severity, f.Status, strings.Join(cited, ", ")))
			if !strings.Contains(f.Headline, "second-hand") {
				t.Errorf("%s: %s", set, f.Headline)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", set, got, want)
		}
	}
}

var boot = time.Date(2024, 5, 17, 9, 0, 0, 0, time.UTC)

// rows reads "PLUGIN PID PPID NAME SECOND FIELD=VALUE ..." between semicolons. The plugin "both" is pslist and psscan.
func rows(text string) (records []*record.Record) {
	for line := range strings.SplitSeq(text, ";") {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		} else if words[0] == "both" {
			rest := strings.Join(words[1:], " ")
			records = append(records, rows("windows.pslist "+rest+"; windows.psscan "+rest)...)
			continue
		}
		r := &record.Record{Kind: "memory_process", Source: &record.Source{ID: "a"}, Locator: line}
		if strings.HasSuffix(words[0], "netscan") || strings.HasSuffix(words[0], "sockstat") {
			r.Kind = "memory_connection"
		}
		second, _ := strconv.Atoi(words[4])
		r.Time = boot.Add(time.Duration(second) * time.Second)
		for _, pair := range slices.Concat([]string{"plugin=" + words[0], "pid=" + words[1], "ppid=" + words[2], "name=" + words[3]}, words[5:],
			[]string{"threads=2", "session=0"}) {
			name, value, _ := strings.Cut(pair, "=")
			r.Fields.AddText(name, value)
		}
		records = append(records, r)
	}
	return records
}

const healthy = `both 4 0 System 0; both 300 4 smss.exe 1; both 400 390 csrss.exe 2; both 480 390 wininit.exe 2;
	both 600 480 services.exe 3; both 610 480 lsass.exe 3; both 700 600 svchost.exe 4; both 710 600 spoolsv.exe 4;
	both 500 490 winlogon.exe 2; both 2000 1990 explorer.exe 20;
	both 2100 2000 notepad.exe 30; both 9000 2000 capture.exe 900;`

func TestSigns(t *testing.T) {
	rules, err := triagetest.Rules()
	if err != nil {
		t.Fatal(err)
	}
	for extra, want := range map[string]string{
		"": "",
		// The ids of parents that have ended are used again.
		"both 390 600 svchost.exe 2; " +
			"both 490 2000 calc.exe 50": "",
		"windows.psscan 5000 2000 calc.exe 40 exit_time=2024-05-17T09:01:00Z " +
			"threads=0": "",
		"windows.psscan 612 484 lsass.exe -90000; " +
			"windows.psscan 9100 2000 late.exe 901": "",
		"both 611 601 lsass.exe 99 session=2; both 5000 2000 iexplore.exe 40; both 5004 2000 Ssms.exe 40; " +
			"both 5008 700 taskhostex.exe 40": "",
		"windows.netscan 700 - svchost.exe 50 remote_ip=203.0.113.7 remote_port=443; " +
			"windows.netscan 2100 - other.exe 10 remote_ip=203.0.113.7": "",
		"both 5000 2000 svchost.exe 40":                                                  "high daubert-memory-wrong-parent",
		"both 5000 4996 svchost.exe 40":                                                  "medium daubert-memory-lost-parent",
		"both 5000 480 lsass.exe 40":                                                     "high daubert-memory-twice",
		"both 5000 2000 scvhost.exe 40":                                                  "high daubert-memory-misspelt",
		"both 5000 2000 sp00lsv.exe 40":                                                  "medium daubert-memory-nearly-named",
		"windows.psscan 5000 2000 a.exe 40":                                              "high daubert-memory-hidden",
		"both 5000 2000 WINWORD.EXE 40; both 5004 5000 mshta.exe 41":                     "medium daubert-memory-through-office",
		`both 5000 2000 a.exe 40 path=C:\Tools\a.exe claimed_path=C:\Windows\hh.exe`:     "high daubert-memory-forged-path",
		"windows.netscan 2100 - notepad.exe 50 remote_ip=203.0.113.7 remote_port=443":    "medium daubert-memory-odd-owner",
		"linux.pslist 77 1 bash 40; linux.sockstat 77 - bash 41 remote_ip=10.0.0.9 fd=0": "high daubert-memory-socket-shell",
		"linux.process_spoofing 77 1 kworker/0:2 40 path=/opt/a":                         "high daubert-memory-false-kernel-thread",
		// With paths and a command line, the rules for new processes take over.
		`both 5000 700 w3wp.exe 40 path=C:\Windows\System32\inetsrv\w3wp.exe; both 5004 5000 cmd.exe 41 command=cmd.exe`:      "high",
		`both 5000 700 WmiPrvSE.exe 40 path=C:\Windows\System32\wbem\WmiPrvSE.exe; both 5004 5000 cmd.exe 41 command=cmd.exe`: "medium",
		`both 5000 2000 EXCEL.EXE 40 path=C:\Office\EXCEL.EXE; both 5004 5000 powershell.exe 41 command=powershell.exe`:       "high",
		// One fact that a rule and a test both see is one finding.
		`both 5000 2000 svchost.exe 40 path=C:\Users\Public\svchost.exe`: "high",
	} {
		var got []string
		for _, f := range severe(memory.Join(rows(healthy+extra)).Propose(rules.Engine, "ws01")) {
			got = append(got, f.Severity+" "+f.Rules[0].ID)
		}
		if len(got) != min(len(want), 1) || !strings.HasPrefix(strings.Join(got, ""), want) {
			t.Errorf("%s:\n got %q, want %q", extra, got, want)
		}
	}
}

func TestAnyTangleOfIDsGivesATreeAndCitedFindings(t *testing.T) {
	rules, err := triagetest.Rules()
	if err != nil {
		t.Fatal(err)
	}
	property.Check(t, func(t *rapid.T) {
		var text string
		small := rapid.IntRange(0, 5)
		for range rapid.IntRange(0, 12).Draw(t, "rows") {
			text += fmt.Sprintf("%s %d %d %s %d remote_ip=203.0.113.7;",
				rapid.SampledFrom([]string{"both", "windows.psscan", "windows.netscan"}).Draw(t, "plugin"),
				small.Draw(t, "pid"), small.Draw(t, "ppid"), rapid.SampledFrom([]string{"System", "lsass.exe", "cmd.exe", "WmiPrvSE.exe"}).Draw(t,
					"name"), small.Draw(t, "start"))
		}
		capture := memory.Join(rows(text))
		for _, p := range capture.Processes {
			for depth := 0; p != nil; p, depth = p.Parent, depth+1 {
				if depth > len(capture.Processes) || p.Parent != nil && p.Parent.Start.After(p.Start) {
					t.Fatalf("process %s has an impossible ancestry", p.PID)
				}
			}
		}
		keys := map[string]bool{}
		for _, f := range capture.Propose(rules.Engine, "ws01") {
			if len(f.Claims) == 0 || keys[f.Key] {
				t.Fatalf("%+v", f)
			}
			keys[f.Key] = true
		}
	})
}
