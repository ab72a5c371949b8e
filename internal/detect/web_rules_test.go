package detect_test

import (
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/weblog"
)

// exampleRequest writes out "STATUS METHOD URL" for exampleRecord.
func exampleRequest(line string) string {
	words := strings.Fields(line)
	path, query, _ := strings.Cut(words[2], "?")
	return strings.Join([]string{
		"web_access", "status=" + words[0], "method=" + words[1], "url=" + words[2], "decoded_url=" + weblog.Unescape(words[2]),
		"url_path=" + path, "url_query=" + query,
	}, " ¦ ")
}

func TestWebRulesOnExamples(t *testing.T) {
	checkExamples(t, loadRules(t), "testdata/web_examples.txt", exampleRequest)
}

func TestSigmaLogSourcesOfLinuxAndWebServers(t *testing.T) {
	const execve = "linux_audit ¦ type=EXECVE ¦ types=SYSCALL¶EXECVE¶PATH ¦ paths=/etc/a ¦ executable=/bin/tee ¦ " +
		"details=EXECVE.a0=tee¶EXECVE.a1=/etc/a¶PATH.nametype=CREATE"
	for _, c := range []struct {
		source, detection, record string
		matches                   bool
	}{
		{"product: linux, service: auditd", `{type: PATH, a0: tee, a1|startswith: /etc}`, execve, true},
		{"product: linux, service: auditd", `{a1: tee}`, execve, false},
		{"product: linux, category: file_event", `{TargetFilename: /etc/a, Image|endswith: /tee}`, execve, true},
		{"product: linux, service: sshd", `[fatal]`, "syslog ¦ process=sshd ¦ message=fatal: a", true},
		{"product: linux, service: sshd", `[fatal]`, "syslog ¦ process=cron ¦ message=fatal: a", false},
		{"product: linux", `[history -c]`, "shell_history ¦ command=history -c", true},
		{"service: nginx", `[core dumped]`, "web_error ¦ server=nginx ¦ message=a (core dumped)", true},
	} {
		if got := quoted(matcherOf(t, c.source, "s: "+c.detection+", condition: s"), c.record); (got != "no match") != c.matches {
			t.Errorf("%s, %s: %q", c.source, c.detection, got)
		}
	}
}

func TestSigmaNamesForRequests(t *testing.T) {
	for detection, matches := range map[string]bool{
		`s: {cs-method: GET, sc-status: 200, cs-uri-stem: /a.php}, condition: s`: true,
		`s: {cs-uri-query: 'b=c%20d'}, condition: s`:                             true,
		`s: {cs-uri-query|contains: '/a.php?b=c d'}, condition: s`:               true,
		`s: ['c%20d'], f: {cs-referer|contains: x}, condition: s and not f`:      true,
		`s: {cs-uri-stem|contains: 'b='}, condition: s`:                          false,
	} {
		got := quoted(matcherOf(t, "category: webserver", detection), exampleRequest("200 GET /a.php?b=c%20d"))
		if (got != "no match") != matches {
			t.Errorf("%s: %q", detection, got)
		}
	}
}
