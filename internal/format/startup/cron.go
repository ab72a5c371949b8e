// Package startup reads the files by which Linux starts things or lets people in: crontabs, systemd's units and SSH's authorized_keys.
package startup

import (
	"regexp"
	"strings"
)

// Job is one line of a crontab.
type Job struct{ Schedule, User, Command string }

var (
	// A leading dash keeps a job out of the log.
	cronSchedule = regexp.MustCompile(`^-?(@[a-z]+|[\d*~][\d*,/~-]*\s+[\d*~][\d*,/~-]*(?:\s+[\w*,/~#?-]+){3})\s+(\S.*)`)
	cronVariable = regexp.MustCompile(`^["']?\w+["']?\s*=`)
)

// IsRemark reports whether a line is empty or a comment.
func IsRemark(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// IsCronVariable reports whether a crontab's line sets a variable.
func IsCronVariable(line string) bool { return cronVariable.MatchString(strings.TrimSpace(line)) }

// ParseJob reads a crontab's line. The system's tables name an account before the command, and a user's own does not.
func ParseJob(line string, namesUser bool) (job Job, found bool) {
	parts := cronSchedule.FindStringSubmatch(strings.TrimSpace(line))
	if parts == nil {
		return job, false
	}
	job = Job{Schedule: strings.Join(strings.Fields(parts[1]), " "), Command: parts[2]}
	if namesUser {
		job.User = job.Command[:strings.IndexAny(job.Command+" ", " \t")]
		job.Command = strings.TrimSpace(job.Command[len(job.User):])
	}
	return job, job.Command != ""
}
