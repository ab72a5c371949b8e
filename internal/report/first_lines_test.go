package report_test

import (
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/reporttest"
)

func TestAWebServerWhoseLogsWereReadIsNotCalledUnexamined(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Run(0, "triage", corpus.Path(t, "intrusions", "web-wordpress", "logs"), "--case", "c")
	document := u.Run(0, "report", "c", "--format", "md")
	u.Contains(document, "| Time (UTC) | the web server (logs) |")
	u.Lacks(document, "(not examined)")
}

func TestAnImageWithTwoFaultsIsOneFile(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Write("e/disk.raw.gz", corpus.Read(t, "more-formats/bitlocker/dissect-aes-xts_128.raw.gz"))
	u.Write("e/Sysmon.evtx", corpus.Read(t, "faults/padded-value/Sysmon.evtx"))
	u.Write("passwords", []byte("password12!@\n"))
	closing := u.Run(3, "triage", "e", "--case", "c", "--password-file", "passwords")
	u.Contains(closing, "1 file could not be read in full: disk.raw.gz.", "Could not read 1 file in full")
}

func TestALeadsDateSaysThatItsYearIsAssumed(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Write("e/auth.log", []byte("Mar  4 09:15:00 web1 usermod[7]: add 'eve' to group 'sudo'\n"))
	const date = "-03-04 09:15:00 (year and time zone assumed)"
	u.Contains(u.Run(0, "triage", "e", "--case", "c"), "lead to check", date)
	u.Contains(u.Read("c/report.html"), date+"</td>")
}

func TestAnIncidentOfOneFindingCountsNoFurtherOnes(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Run(0, "triage", corpus.Path(t, "faults", "zip-lzma"), "--case", "c")
	u.Contains(u.Run(0, "report", "c", "--format", "md"), "What follows has no ordinary cause. ")
}
