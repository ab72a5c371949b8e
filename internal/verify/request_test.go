package verify_test

import (
	"testing"

	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
)

func TestRequestIsLinkedToTheCommandThatItRan(t *testing.T) {
	const system = `C:\Windows\System32\`
	h := open(t, folderWith(t, map[string]string{
		"sysmon.evtx": logOf(t, sysmonStart(system+`inetsrv\w3wp.exe`, system+"cmd.exe", "cmd.exe /c whoami /all")),
		"u_ex250304.log": `#Software: Microsoft Internet Information Services 10.0
#Fields: date time cs-method cs-uri-stem cs-uri-query c-ip sc-status
2025-03-04 11:50:00 GET /earlier.aspx c=whoami+%2Fall 203.0.113.9 200
2025-03-04 12:00:00 GET /logo.png - 198.51.100.7 200
2025-03-04 12:00:00 GET /missing.aspx - 198.51.100.7 404
2025-03-04 12:00:01 GET /right.aspx c=whoami+%2Fall 203.0.113.9 200
2025-03-04 12:00:01 POST /posted.aspx - 198.51.100.7 200
`,
	}))
	start := h.find("1", "whoami")
	for page, want := range map[string]link.Basis{
		"/right.aspx": link.Recorded, "/posted.aspx": link.Circumstantial, "/earlier.aspx": "", "/logo.png": "", "/missing.aspx": "",
	} {
		request := h.find("web_access", page)
		f := h.submit("test", `{'title':'t','claims':[{'says':'linked','relation':'request','from':'`+request+`','record':'`+start+`'}]}`)
		var got link.Basis
		if f.Claims[0].Verdict == finding.Supported {
			got = f.Claims[0].Established.Basis
		}
		if got != want {
			t.Errorf("%s: the link is %q, want %q: %v", page, got, want, f.Reasons)
		}
	}
}
