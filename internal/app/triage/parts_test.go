package triage_test

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

const (
	attacked    = "DESKTOP-TMKU40H"
	securityLog = "C/Windows/System32/winevt/Logs/Security.evtx"
	sysmonLog   = "C/Windows/System32/winevt/Logs/Microsoft-Windows-Sysmon%4Operational.evtx"
	defenderLog = "C/ProgramData/Microsoft/Windows Defender/Support/MPLog-20220310-113238.log"
	whoamiTrace = "C/Windows/Prefetch/WHOAMI.EXE-9D378AFE.pf"
)

// collect copies files of the attacked host into a folder.
func (d desk) collect(folder string, files ...string) {
	for _, file := range files {
		d.Write(path.Join(folder, file), corpus.Read(d.T, "cases", "aptsim-win10", file))
	}
}

// tally gives what each of a case's findings amounts to, without its id.
func (d desk) tally() (all []string) {
	for _, f := range d.Report().Findings {
		all = append(all, strings.Join([]string{
			f.Host, f.Title, string(f.Status), f.Outcome, strings.Repeat("c", len(f.Claims)), strings.Repeat("m", f.Matches),
		}, " "))
	}
	slices.Sort(all)
	return all
}

func TestAHostInPartsOrTwiceIsOneHost(t *testing.T) {
	d := newDesk(t)
	d.collect("whole", sysmonLog, defenderLog, whoamiTrace)
	d.collect("copies/twice", sysmonLog, defenderLog, whoamiTrace)
	d.collect("logs", sysmonLog)
	d.collect("rest", defenderLog, whoamiTrace)
	for name, file := range map[string]string{
		"a.evtx": sysmonLog, path.Base(defenderLog): defenderLog, path.Base(whoamiTrace): whoamiTrace,
	} {
		d.Write("drop/"+name, []byte(d.Read("whole/"+file)))
	}
	d.Write("list.txt", []byte("mim.exe"))
	var findings []string
	var seen string
	for _, runs := range [][]string{
		{"whole"}, {"whole", "copies"}, {"whole/" + path.Dir(sysmonLog), "whole"},
		{"drop/a.evtx", "drop/" + path.Base(defenderLog) + " drop/" + path.Base(whoamiTrace)},
		{"logs", "rest --host desktop-tmku40h", "rest"}, {"rest --host " + attacked, "logs"}, {"logs rest --host " + attacked},
	} {
		d.Must(os.RemoveAll(d.Path("c")))
		for _, run := range runs {
			d.Lacks(d.Run(0, strings.Fields("triage --case c "+run)...), "names its host", "not credited")
		}
		_, count, _ := strings.Cut(d.Run(0, "sweep", "c", "list.txt", "--json"), `"count":`)
		count, _, _ = strings.Cut(count, ",")
		// Without the logs these stood alone, and no finding is removed.
		got := slices.DeleteFunc(d.tally(), func(f string) bool {
			stoodAlone := strings.Contains(f, "Defender refused") || strings.Contains(f, "Antivirus detected a logon-screen backdoor")
			return strings.HasPrefix(runs[0], "rest") && stoodAlone
		})
		if findings == nil {
			findings, seen = got, count
		} else if !slices.Equal(got, findings) || count != seen || seen == "0" {
			t.Errorf("%q: a sweep counts %s, want %s; the findings are\n%s\nwant\n%s", runs, count, seen, strings.Join(got, "\n"),
				strings.Join(findings, "\n"))
		}
		d.Contains(d.Run(0, "verify", "c"), "Verified")
	}
}

func TestAHostIsNamedOnlyWhereItFits(t *testing.T) {
	d := newDesk(t)
	d.collect("rest", whoamiTrace)
	d.Write("logs/"+sysmonLog, sysmon("WS01", launch{1, "odd.exe a"}))
	d.Write("namesake/"+sysmonLog, sysmon("WS01", launch{9000, "odd.exe b"}))
	d.Write("other/"+sysmonLog, sysmon("WS02", launch{1, "odd.exe c"}))
	d.triage(0, "logs")
	d.Contains(d.triage(0, "rest"), "nothing in rest names its host", "--host NAME")
	d.Contains(d.triage(0, "rest", "--host", "WS01"), "rest was not credited to WS01, since the case already has it under rest")
	d.Contains(d.triage(0, "namesake", "other", "--host", "WS01"), "other was not credited to WS01, since its files name WS02")
	d.want("F-001 WS01 Odd 1 unreviewed", "F-002 WS01 Odd 1 unreviewed", "F-003 WS02 Odd 1 unreviewed")
	d.Contains(d.Run(0, "coverage", "c"), "the examiner named its host")
	d.Contains(d.Read("c/report.html"), "Collection namesake: the examiner named its host")
	d.Write("late/"+sysmonLog, sysmon("WS03", launch{1, "odd.exe d"}))
	d.triage(0, "late", "--host", "rest")
	d.Contains(d.Run(0, "findings", "c", "F-004"), "ran on rest")
	d.Contains(d.Run(0, "search", "c", "odd.exe", "--host", "WS03"), "odd.exe d")
}

func TestAnApprovedDetectionDoesNotComeAgainFromDefendersTextLog(t *testing.T) {
	d := newDesk(t)
	d.collect("events", "C/Windows/System32/winevt/Logs/Microsoft-Windows-Windows Defender%4Operational.evtx")
	d.collect("text", defenderLog)
	hostsFile := func() (ids []string) {
		for _, f := range d.Report().Findings {
			if strings.Contains(f.Title, "hosts file") {
				ids = append(ids, f.ID)
			}
		}
		return ids
	}
	d.Run(0, "triage", "events", "--case", "c")
	d.Review(0, "approve", hostsFile()[0])
	d.Run(0, "triage", "text", "--case", "c", "--host", attacked)
	if ids := hostsFile(); len(ids) != 1 {
		t.Errorf("one detection gave the findings %v", ids)
	}
}

func TestARejectedEventDoesNotHideTheCommandBehindIt(t *testing.T) {
	d := newDesk(t)
	d.collect("first", securityLog)
	d.collect("then", securityLog, sysmonLog)
	d.Run(0, "triage", "first", "--case", "c")
	for _, f := range d.Report().Findings {
		if f.Title == "Account added to local administrators" {
			d.Review(0, "reject", f.ID, "-m", "the help desk")
		}
	}
	d.Run(0, "triage", "then", "--case", "c")
	c, states := d.Report(), map[string]review.State{}
	for _, f := range c.Findings {
		states[f.Title] = c.Assessments[f.ID].Review.State
	}
	if states["Account added to local administrators"] != review.Rejected ||
		states["Account added to a privileged group from the command line"] != review.Unreviewed {
		t.Errorf("the findings stand so: %v", states)
	}
}
