package source

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/daubert-dfir/daubert/internal/format/rotated"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// UnreadEvidence is a file that no parser reads, though it looks like evidence. "Nothing found" does not speak for it.
type UnreadEvidence struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
	// Like says what it looks like, as in "a log".
	Like string `json:"like"`
}

func (u UnreadEvidence) String() string {
	return fmt.Sprintf("%s (%s, %s)", u.Path, u.Like, humanize.Bytes(uint64(u.Size)))
}

type resemblance struct {
	like    string
	pattern *regexp.Regexp
}

func resembles(like, pattern string) resemblance {
	return resemblance{like, regexp.MustCompile(pattern)}
}

// knownPlaces is where hosts keep evidence. A disk is full of other logs and databases, which say nothing of an intrusion.
var knownPlaces = []resemblance{
	resembles("a systemd journal", `\.journal~?$`),
	resembles("an event log", `/winevt/logs/|\.evt$|\.evtx[._-]`),
	resembles("a web server's log", `/inetpub/logs/|/(apache|nginx|httpd|tomcat|xampp)[^/]*/(\w+/)?logs/`),
	resembles("a mail server's log", `/exchange server/v\d+/(logging|transportroles/logs)/.*\.log$`),
	resembles("a server's log", `/mssql/log/errorlog|/system32/(dns|dhcp)/.*\.log$`),
	resembles("a log", `/var/(log|adm)/|/system32/logfiles/.*\.(log|old|mdb)$|/setupapi\.dev\.log$|/containers/.*-json\.log`),
	resembles("a remote access tool's log",
		`/(anydesk|teamviewer|splashtop|screenconnect|rustdesk)[^/]*/.*(\.log|\.trace|connection[^/]*\.txt)$`),
	resembles("a PowerShell transcript", `/powershell_transcript[^/]*\.txt$`),
	resembles("a record of activity", `/(activitiescache\.db|qmgr\.db|webcachev01\.dat|recentfilecache\.bcf|pcaapplaunchdic\.txt)$`),
	resembles("Defender's record of a detection", `/windows defender/(quarantine/entries|scans/history/service/detectionhistory)/`),
	resembles("memory", `/memory\.dmp$|\.(vmem|vmsn|lime)$`),
}

// looseNames is what a file is taken for that was handed over by itself.
var looseNames = []resemblance{
	resembles("a log", `(\.etl|[/_.-]logs?|/secure|/messages|/maillog)$`),
	resembles("a table", `\.(csv|tsv|jsonl|ndjson|xlsx?|parquet)$`),
	resembles("a database", `\.(db|sqlite3?|edb|mdb|dit|plaso)$`),
	resembles("memory or a disk", `\.(dmp|mem|raw|img|dd|bin)$`),
	resembles("a capture", `\.(pcap|pcapng|cap)$`),
	resembles("an archive", `\.(zip|7z|rar|tar|tgz)$`),
}

// looseStarts goes by the first bytes.
var looseStarts = map[string]string{
	"ElfChnk\x00": "an event log", "SQLite format 3\x00": "a database", "regf": "a registry file",
}

var (
	// paperwork is what collectors write about their own work, and what lies beside evidence to describe it.
	paperwork = regexp.MustCompile(`_(copylog|skiplog|consolelog)(\.csv|\.txt)+$|/(readme|license|notes|changelog)[^/]*$|` +
		`/(log|uploads|requests|collection_context|client_info)\.json(\.index)?$|/uac\.log|\.(md|ya?ml|rtf|sh)$`)
	anyTime = regexp.MustCompile(`\d\d?:\d\d:\d\d|\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\b1[2-9]\d{8}(\d{3})?\b`)
)

// evidenceLike says what an unread file looks like, or "" for an ordinary one. name is its path in lower case.
func evidenceLike(name string, head []byte, onVolume bool) string {
	name = "/" + name
	if len(head) == 0 || slices.Contains(bulkExtensions, path.Ext(name)) || paperwork.MatchString(name) {
		return ""
	}
	// What lies at the top of a volume, or above its drives, was as a rule put there by whoever collected it.
	if like := firstResemblance(knownPlaces, name); like != "" || onVolume && strings.Count(name, "/") > 1 {
		return like
	}
	plain := rotated.Head(head)
	for start, like := range looseStarts {
		if bytes.HasPrefix(plain, []byte(start)) {
			return like
		}
	}
	if like := firstResemblance(looseNames, "/"+rotated.Name(name)); like != "" {
		return like
	}
	if isTimed(textlines.Head(plain), path.Ext(name)) {
		return "a log or an export"
	}
	return ""
}

func firstResemblance(all []resemblance, name string) string {
	for _, r := range all {
		if r.pattern.MatchString(name) {
			return r.like
		}
	}
	return ""
}

// isTimed tells text that gives times throughout from notes that mention one. JSON and XML may spread one event over many lines.
func isTimed(lines []string, extension string) bool {
	timed := 0
	for _, line := range lines {
		if strings.ContainsRune(line, 0) {
			return false
		}
		if anyTime.MatchString(line) {
			timed++
		}
	}
	return timed >= 3 || timed > 0 && (2*timed >= len(lines) || extension == ".json" || extension == ".xml")
}
