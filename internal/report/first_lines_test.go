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
