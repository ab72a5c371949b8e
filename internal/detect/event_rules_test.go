package detect_test

import (
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

// exampleLogs gives the channel and provider for the first word of a line in event_examples.txt.
var exampleLogs = map[string][2]string{
	"sysmon":     {"Microsoft-Windows-Sysmon/Operational", "Microsoft-Windows-Sysmon"},
	"security":   {"Security", "Microsoft-Windows-Security-Auditing"},
	"powershell": {"Microsoft-Windows-PowerShell/Operational"},
	"classic":    {"Windows PowerShell"},
	"defender":   {"Microsoft-Windows-Windows Defender/Operational"},
	"applocker":  {"Microsoft-Windows-AppLocker/EXE and DLL"},
	"bits":       {"Microsoft-Windows-Bits-Client/Operational"},
	"firewall":   {"Microsoft-Windows-Windows Firewall With Advanced Security/Firewall"},
	"tasks":      {"Microsoft-Windows-TaskScheduler/Operational"},
	"print":      {"Microsoft-Windows-PrintService/Admin"},
	"iis":        {"Microsoft-IIS-Configuration/Operational"},
	"sql":        {"Application", "MSSQLSERVER"},
}

// exampleEvent writes out a line of event_examples.txt for exampleRecord.
func exampleEvent(t *testing.T, line string) string {
	name, rest, _ := strings.Cut(line, " ")
	log := exampleLogs[name]
	if log[0] == "" {
		t.Fatalf("no log is called %q", name)
	}
	rest = strings.ReplaceAll(rest, "~", `C:\Windows\System32`)
	return sigma.EventKind + " ¦ Channel=" + log[0] + " ¦ Provider_Name=" + log[1] + " ¦ EventID=" + rest
}

func TestEventRulesOnExamples(t *testing.T) {
	checkExamples(t, loadRules(t), "testdata/event_examples.txt", func(line string) string { return exampleEvent(t, line) })
}
