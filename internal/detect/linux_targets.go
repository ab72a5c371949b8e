package detect

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

// linuxServices gives the programs that write each of Sigma's services. None means any.
var linuxServices = map[string][]string{
	"syslog": nil, "auth": nil, "sshd": {"sshd", "sshd-session", "sshd-auth"}, "sudo": {"sudo"}, "cron": {"cron", "crond", "crontab"},
	"vsftpd": {"vsftpd"}, "guacamole": {"guacd"}, "clamav": {"clamd", "clamscan", "clamonacc"},
}

// serviceTargets runs the rules that name one of Linux's logs, or a web server's error log.
func serviceTargets() (targets []*sigma.Target) {
	for _, service := range slices.Sorted(maps.Keys(linuxServices)) {
		programs := linuxServices[service]
		targets = append(targets, &sigma.Target{Product: "linux", Service: service, Kind: "syslog", Applies: func(v record.View) bool {
			return programs == nil || slices.Contains(programs, strings.ToLower(path.Base(record.Get(v, "process"))))
		}})
	}
	// These rules seek their keywords in any log.
	for _, kind := range []string{"syslog", "shell_history", "linux_audit"} {
		targets = append(targets, &sigma.Target{Product: "linux", Kind: kind})
	}
	for _, server := range []string{"apache", "nginx"} {
		targets = append(targets, &sigma.Target{Service: server, Kind: "web_error", Applies: fieldIs("server", server, "")})
	}
	creates := func(v record.View) bool {
		return record.Lists(v, "details", "PATH.nametype=CREATE")
	}
	return append(targets,
		&sigma.Target{Product: "linux", Service: "auditd", Kind: "linux_audit", Mapping: &sigma.Mapping{
			Name: "linux_audit as auditd's lines", Fields: derivedFields{"type": sigma.From("types")}, Listed: "details", Open: true, Complete: true,
		}},
		&sigma.Target{Product: "linux", Category: "file_event", Kind: "linux_audit", Mapping: &sigma.Mapping{
			Name: "linux_audit as file_event", Applies: creates,
			Fields: derivedFields{"TargetFilename": sigma.From("paths"), "Image": sigma.From("executable"), "User": sigma.From("user")},
		}})
}
