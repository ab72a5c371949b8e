package bundle_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/reporttest"
)

func smallCase(t *testing.T) reporttest.User {
	u := reporttest.NewUser(t)
	u.Sysmon("one/a.evtx", "WS01", reporttest.Start{`C:\Users\Public\svchost.exe`, "svchost.exe"})
	u.Run(0, "triage", "one", "--case", "c")
	return u
}

func lastPins(output string) []string {
	all := regexp.MustCompile(`(?:--key \w+ )+--head \w+`).FindAllString(output, -1)
	return strings.Fields(all[len(all)-1])
}

func TestEveryReportIsInTheLedger(t *testing.T) {
	u := smallCase(t)
	for _, name := range []string{"out.html", "out.docx", "out.md"} {
		u.Run(0, "report", "c", "-o", name)
	}
	u.Run(0, "report", "c", "-o", "local.html", "--tz", "+09:00")
	u.Contains(u.Run(0, "verify", "c", "--report", "local.html", "--report", "out.html", "--report", "out.docx"), "out.docx is one of this case")
	ledger := u.Read("c/ledger.jsonl")
	if again, _ := u.Exec(0, u.Binary, "report", "c", "--format", "md"); again != u.Read("out.md") || u.Read("c/ledger.jsonl") != ledger {
		t.Error("the same case gives another report, or ledgers it twice")
	}
	u.Write("edited.md", []byte(strings.Replace(u.Read("out.md"), "svchost", "notepad", 1)))
	u.Contains(u.Run(4, "verify", "c", "--report", "edited.md"), "edited.md is not a report that the ledger records")

	u.Write("c/report.html", []byte(u.Read("out.html")))
	u.Lacks(u.Run(0, "verify", "c"), "report.html")
	u.Review(0, "reject", "F-001", "-m", "ours")
	u.Contains(u.Run(0, "verify", "c", "--report", "out.md"), "out.md shows the case up to ledger line")
	u.Write("c/report.html", []byte(u.Read("out.html")))
	u.Contains(u.Run(4, "verify", "c"), "older report")
	u.Must(os.Remove(u.Path("c/report.html")))
	u.Run(0, "report", "c", "-o", "c/report.html")
	u.Run(0, "verify", "c")
}

func TestASecondAccount(t *testing.T) {
	second := smallCase(t)
	second.Home = t.TempDir()
	ledger := second.Read("c/ledger.jsonl")
	second.Contains(second.Run(0, "report", "c", "-o", "out.html"), "does not record this report")
	if second.Read("c/ledger.jsonl") != ledger {
		t.Error("a reader has become a signer")
	}
	second.Run(0, "verify", "c", "--report", "out.html")

	second.Write("list.txt", []byte("svchost.exe\n"))
	swept := second.Run(0, "sweep", "c", "list.txt")
	second.Contains(swept, "a new key has signed this case")
	second.Run(0, append([]string{"verify", "c"}, lastPins(swept)...)...)

	third := second
	third.Home = t.TempDir()
	pins := lastPins(third.Run(0, "export", "c", "--format", "bundle", "--with-evidence", "-o", "c.zip"))
	third.Contains(third.Run(0, append([]string{"verify", "c.zip", "--rerun"}, pins...)...), "Triaged again: the same")
	printed := regexp.MustCompile(`daubert (verify CASE[^<]+)`).FindAllStringSubmatch(third.Read("c/report.html"), -1)
	for _, command := range printed {
		third.Run(0, strings.Fields(strings.Replace(command[1], "CASE", "c", 1))...)
	}
	if len(pins) != 8 || len(printed) == 0 {
		t.Errorf("the bundle's flags are %q, and the report prints %d commands", pins, len(printed))
	}
}

func TestTheCaseRemembersItsRules(t *testing.T) {
	u := reporttest.NewUser(t)
	rule := func(title string) []byte {
		return []byte("title: " + title + "\nlevel: high\nlogsource: {product: windows, category: process_creation}\n" +
			"detection: {a: {Image|endswith: minutes.exe}, condition: a}\n")
	}
	triage := func(host string, flags ...string) string {
		u.Sysmon(host+"/a.evtx", host, reporttest.Start{`C:\Tools\minutes.exe`, "minutes.exe"})
		u.Run(0, append([]string{"triage", host, "--case", "c"}, flags...)...)
		return regexp.MustCompile(`(?m)^.* ` + host + ` .*$`).FindString(u.Run(0, "findings", "c"))
	}
	u.Write("rules/own.yml", rule("First wording"))
	u.Contains(triage("WS01", "--rules", "rules"), "First wording")
	u.Must(os.RemoveAll(u.Path("rules")))
	u.Contains(triage("WS02"), "First wording")
	u.Write("rules/own.yml", rule("Second wording"))
	u.Contains(triage("WS03", "--rules", "rules"), "Second wording")
	u.Lacks(triage("WS04", "--forget-rules"), "wording")
	u.Contains(u.Run(0, "verify", "c", "--rerun"), "Triaged again: the same 3 findings")
}

const authorityConfig = `[req]
distinguished_name = name
[name]
[root]
basicConstraints = critical,CA:true
[stamping]
extendedKeyUsage = critical,timeStamping
[tsa]
default_tsa = test
[test]
serial = serial
signer_cert = tsa.pem
signer_key = tsa.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
`

func TestTimestampsAgainstOpenSSL(t *testing.T) {
	u, openssl := smallCase(t), corpus.Tool(t, "openssl")
	u.Write("ts.cnf", []byte(authorityConfig))
	u.Write("serial", []byte("01\n"))
	certify := func(name, flags string) {
		u.Exec(0, openssl, strings.Fields("req -config ts.cnf -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN="+
			name+" -keyout "+name+".key -out "+name+".pem "+flags)...)
	}
	certify("root", "-extensions root")
	certify("other", "-extensions root")
	certify("tsa", "-extensions stamping -CA root.pem -CAkey root.key")
	authority := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query, _ := io.ReadAll(r.Body)
		switch r.URL.Path {
		case "/":
			_ = os.WriteFile(u.Path("query.tsq"), query, 0o644)
			reply := exec.Command(openssl, strings.Fields("ts -reply -config ts.cnf -queryfile query.tsq -out reply.tsr")...)
			reply.Dir = u.Folder
			if output, err := reply.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
			fallthrough
		case "/replay":
			http.ServeFile(w, r, u.Path("reply.tsr"))
		case "/moved":
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
		default:
			_, _ = io.WriteString(w, "<html>Sign in</html>")
		}
	}))
	defer authority.Close()
	export := func(code int, name, address string) string {
		return u.Run(code, "export", "c", "--format", "bundle", "-o", name, "--timestamp", address)
	}
	pins := lastPins(export(0, "c.zip", authority.URL))
	u.Exec(0, openssl, "ts", "-verify", "-digest", pins[len(pins)-1], "-in", "reply.tsr", "-CAfile", "root.pem")
	trusted := u.Run(0, "verify", "c.zip", "--timestamp-ca", "root.pem")
	u.Contains(trusted, "Timestamp ", "CN=tsa")
	u.Lacks(trusted, "anyone can run one")
	u.Exec(0, openssl, "x509", "-in", "root.pem", "-outform", "DER", "-out", "root.cer")
	u.Run(0, "verify", "c.zip", "--timestamp-ca", "root.cer")
	u.Contains(u.Run(0, "verify", "c.zip"), "anyone can run one")
	u.Contains(u.Run(4, "verify", "c.zip", "--timestamp-ca", "other.pem"), "not signed under")
	independent(u, 0, "c.zip")

	for path, want := range map[string]string{"/replay": "not of this ledger's head", "/moved": "307", "/portal": "no sound RFC 3161"} {
		u.Contains(export(1, "bad.zip", authority.URL+path), want)
	}
	if _, err := os.Stat(u.Path("bad.zip")); err == nil {
		t.Error("a bundle was written without its timestamp")
	}
	u.Contains(export(2, "bad.zip", "tsa"), "http or https")
	u.Run(0, "export", "c", "--format", "bundle", "-o", "plain.zip")
	u.Contains(u.Run(4, "verify", "plain.zip", "--timestamp-ca", "root.pem"), "has no timestamp")
}
