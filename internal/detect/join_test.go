package detect

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

const defender = "Microsoft-Windows-Windows Defender"

func recordAt(seconds int, kind string, pairs ...string) *record.Record {
	r := &record.Record{Kind: kind, Host: "PC1", Source: &record.Source{}, Time: time.Unix(1_700_000_000+int64(seconds), 0)}
	for pair := range slices.Chunk(pairs, 2) {
		r.Fields.AddText(pair[0], pair[1])
	}
	return r
}

func logged(seconds int, provider, id string, pairs ...string) *record.Record {
	channel := provider + "/Operational"
	if provider == artifact.Auditing {
		channel = "Security"
	}
	return recordAt(seconds, "evtx", append(pairs, "Provider_Name", provider, "Channel", channel, "EventID", id)...)
}

// started is a process of Ann's session 0x5000.
func started(seconds int, pid, parent, image, arguments string) *record.Record {
	return logged(seconds, artifact.Sysmon, "1", "Image", image, "CommandLine", image+" "+arguments, "ProcessId", pid,
		"ParentProcessId", parent, "LogonId", "0x5000", "User", `PC1\ann`)
}

func detected(seconds int, id, path string) *record.Record {
	return logged(seconds, defender, "1116", "Detection ID", id, "Threat Name", "Trojan", "Path", "file:_"+path)
}

func prefetched(seconds int, path string) *record.Record {
	return recordAt(seconds, "prefetch", "path", path)
}

func clusterOf(level string, tags []string, records ...*record.Record) *cluster {
	c := &cluster{rule: &sigma.Rule{Level: level, Tags: tags}, host: "PC1"}
	for _, r := range records {
		c.hits = append(c.hits, &Hit{Host: r.Host, Time: r.Time, Identity: artifact.Identity(r), traits: traitsOf(r)})
	}
	return c
}

var (
	dumping     = []string{"attack.credential-access", "attack.t1003"}
	guessing    = []string{"attack.credential-access", "attack.t1110"}
	discovering = []string{"attack.discovery", "attack.t1082"}
)

func TestWhyTwoMatchesAreOneAction(t *testing.T) {
	const tool, net, curl = `C:\Temp\tool.exe`, `C:\Windows\System32\net.exe`, `C:\Temp\curl.exe`
	run, command := started(0, "10", "5", tool, ""), started(0, "10", "5", net, "user x /add")
	scheduled := started(0, "10", "5", `C:\Windows\System32\schtasks.exe`, "/create /tn Nightly")
	accountMade := func(session string) *record.Record {
		return logged(1, artifact.Auditing, "4720", "TargetUserName", "x", "SubjectLogonId", session)
	}
	byBob := logged(1, artifact.Auditing, "4688", "NewProcessName", tool, "NewProcessId", "0x99", "SubjectUserName", "bob")
	task := recordAt(9000, "scheduled_task", "task_name", `\Nightly`, "program", tool)
	untimed := prefetched(0, tool)
	untimed.Time = time.Time{}
	tested := map[string]bool{}
	for _, test := range []struct {
		name        string
		lead, other *record.Record
		tags        []string
		joins       bool
	}{
		{"the same record", run, run, guessing, true},
		{"the same detection", detected(0, "{1}", tool), detected(900, "{1}", `C:\b.exe`), discovering, true},
		{"the same process", run, logged(9, artifact.Sysmon, "10", "SourceProcessId", "10"), guessing, true},
		{"a process and its parent", run, started(1, "11", "10", net, ""), guessing, true},
		{"another artifact's record of the file", run, prefetched(3, tool), discovering, true},
		{"a late report of a file that it names", run, detected(100, "{1}", tool), discovering, true},
		{"one session's use of the file", run, started(-2, "9", "5", `C:\7z.exe`, "e a.7z tool.exe"), discovering, true},
		{"a command and its effect in one session", command, accountMade("0x5000"), guessing, true},
		{"another artifact's record of the effect", command, detected(2, "{1}", tool), dumping, true},
		{"a trace of the task or service", scheduled, task, discovering, true},
		{"a trace of the program, put to the same use", started(0, "10", "5", curl, ""), prefetched(9000, curl), dumping, true},
		{"a trace of a file that it names", run, untimed, discovering, true},

		{"a process id that was used again", run, started(60, "10", "6", net, ""), dumping, false},
		{"another command of the same shell", command, started(1, "11", "5", curl, ""), dumping, false},
		{"a child of another tactic", run, started(1, "11", "10", net, ""), discovering, false},
		{"the same effect in another session", command, accountMade("0x6000"), dumping, false},
		{"another person's run of the file", run, byBob, dumping, false},
		{"a file of that name in another folder", run, prefetched(3, `C:\Apps\tool.exe`), dumping, false},
		{"a detection of another file", run, detected(2, "{1}", `C:\b.exe`), dumping, false},
		{"a detection before the command", run, detected(-90, "{1}", tool), dumping, false},
		{"a log's entry on the file an hour later", run, recordAt(3600, "defender_mplog", "event", "detection", "path", tool), dumping, false},
		{"a command on another key", started(0, "10", "5", tool, `HKLM\A`), started(1, "11", "10", tool, `HKLM\B`), dumping, false},
	} {
		lead, other := clusterOf("high", dumping, test.lead), clusterOf("medium", test.tags, test.other)
		if joined := len(join([]*cluster{lead, other})) == 1; joined != test.joins {
			t.Errorf("%s: joined is %v", test.name, joined)
		}
		if got := firstReason(lead, other); test.joins && got != test.name {
			t.Errorf("%s: the reason is %q", test.name, got)
		}
		tested[test.name] = true
	}
	for _, r := range reasons {
		if !tested[r.name] {
			t.Errorf("%s has no test", r.name)
		}
	}
}

func firstReason(lead, other *cluster) string {
	index := leadIndex{}
	index.add(&action{}, lead.sample())
	for i := range reasons {
		if index.tiedBy(&reasons[i], other.sample()[0]) != nil {
			return reasons[i].name
		}
	}
	return ""
}

func TestTheSurestReasonChoosesTheAction(t *testing.T) {
	const tool = `C:\Temp\tool.exe`
	run := clusterOf("critical", dumping, started(0, "10", "5", tool, ""))
	scheduled := clusterOf("high", dumping, started(600, "11", "5", `C:\Windows\System32\schtasks.exe`, "/tn Nightly /tr "+tool))
	task := clusterOf("high", dumping, recordAt(9000, "scheduled_task", "task_name", `\Nightly`, "program", tool))
	actions := join([]*cluster{task, scheduled, run})
	if len(actions) != 2 || !slices.Equal(actions[1].clusters, []*cluster{scheduled, task}) {
		t.Errorf("the task did not join the command that made it: %d actions", len(actions))
	}
}

func TestARoutineIsNotSwallowedByOneOfItsMatches(t *testing.T) {
	child := func(seconds int) *record.Record { return started(seconds, "11", "10", `C:\Apps\job.exe`, "") }
	lead := clusterOf("high", dumping, started(0, "10", "5", `C:\Temp\tool.exe`, ""))
	if actions := join([]*cluster{lead, clusterOf("medium", dumping, child(1), child(3600), child(7200))}); len(actions) != 2 {
		t.Errorf("%d actions", len(actions))
	}
}

// BenchmarkJoin has every cluster name one file, and none join another.
func BenchmarkJoin(b *testing.B) {
	for _, count := range []int{1000, 10_000, 100_000} {
		clusters := make([]*cluster, count)
		for i := range clusters {
			clusters[i] = clusterOf("high", dumping, started(20*i, strconv.Itoa(10+i), "5", `C:\Temp\tool.exe`, ""))
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				join(clusters)
			}
		})
	}
}
