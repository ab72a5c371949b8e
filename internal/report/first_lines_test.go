package report_test

import (
	"strings"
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

func TestAToolsHelpTextNamesNoSiteToBlock(t *testing.T) {
	u := reporttest.NewUser(t)
	u.Run(0, "triage", corpus.Path(t, "intrusions", "download-lsass-2", "logs"), "--case", "c")
	document := u.Run(0, "report", "c", "--format", "md", "--tz", "Asia/Tokyo")
	client, _, _ := strings.Cut(document, "# Appendix A")
	u.Contains(client, "(seeking to dump LSASS's memory)")
	u.Lacks(client, "foo.com")
	picture, _, _ := strings.Cut(client, "Attack timeline")
	u.Contains(picture, "2023-08-18 17:56:", "18:00:03 JST")
	for _, format := range []string{"iocs", "stix", "misp"} {
		u.Contains(u.Run(0, "export", "c", "--format", format), "time zone", "assumed")
	}
}

func TestDefendersFolderIsNoHostsName(t *testing.T) {
	u := reporttest.NewUser(t)
	closing := u.Run(0, "triage", corpus.Path(t, "more-formats", "defender-quarantine"), "--case", "c")
	u.Contains(closing, "found on the unnamed host (defender-quarantine/Entries)")
}
