package source_test

import (
	"slices"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
)

func TestWhoseLinuxFilesAndWebLogsAre(t *testing.T) {
	line := func(day, host string) string {
		return "2025-03-0" + day + "T09:00:00Z " + host + " sshd[7]: Server listening\n"
	}
	const request = `192.0.2.1 - - [04/Mar/2025:09:15:00 +0000] "GET / HTTP/1.1" 200 5` + "\n"
	const named = "#Fields: date time s-computername cs-uri-stem\n2025-03-04 09:15:00 WEB01 /\n"
	for name, c := range map[string]struct {
		files map[string]string
		hosts []string
	}{
		"a root that was renamed": {
			map[string]string{"a/var/log/auth.log.1": line("1", "ubuntu"), "a/var/log/auth.log": line("2", "web01")}, []string{"web01"},
		},
		"a root with no log": {map[string]string{"a/etc/hostname": "web01\n", "a/etc/crontab": "@daily root /a\n"}, []string{"web01"}},
		"UAC's output": {
			map[string]string{"a/[root]/etc/hostname": "web01\n", "a/[root]/etc/crontab": "@daily root /a\n", "a/live_response/b.log": request},
			[]string{"web01"},
		},
		"two servers' sites": {
			map[string]string{"a/logs/W3SVC1/x.log": request, "a/logs/W3SVC2/x.log": request, "b/logs/x.log": request},
			[]string{"the web server (a)", "the web server (b)"},
		},
		"one site that names its computer": {map[string]string{"a/W3SVC1/x.log": named, "a/HTTPERR/x.log": request}, []string{"WEB01"}},
	} {
		var hosts []string
		for _, r := range readAll(t, folderOf(t, c.files), source.Given{}).records {
			hosts = append(hosts, r.Host)
		}
		slices.Sort(hosts)
		if hosts = slices.Compact(hosts); !slices.Equal(hosts, c.hosts) {
			t.Errorf("%s: got %q, want %q", name, hosts, c.hosts)
		}
	}
}
