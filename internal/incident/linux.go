package incident

import (
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/linking"
)

// Linux seldom logs the writing of a key, unit or crontab. The file's own time is then all that ties it to a session.

// isFoothold reports whether an event is a way back in that only its file's time dates.
func isFoothold(e event.Event) bool {
	return e.Timing == event.Claimed && (e.Is(event.Persistence...) || e.Is(event.KeyAuthorized))
}

// isNewest reports whether a foothold is the entry that its file's last change probably wrote.
func isNewest(e event.Event) bool {
	_, changed := artifact.EventOf(e.Record, event.FileChanged)
	return changed
}

const (
	// More files than this with times in one session were copied or upgraded then, and not written by hand.
	maxFilesWritten = 8
	// A time this long after the logs end is that of the collection.
	afterLogs = time.Hour
)

// takeFilesWritten takes the footholds whose files were last written while an SSH session was open.
func (v *visit) takeFilesWritten(i *item, end time.Time) {
	if latest := v.end.Add(afterLogs); end.IsZero() || end.After(latest) {
		end = latest
	}
	footholds := slice.Filter(between(v.acts, i.at, end), func(a *item) bool { return a.foothold })
	files := map[string]bool{}
	for _, a := range footholds {
		source, _, _ := record.SplitID(a.records[0])
		files[source] = true
	}
	for _, a := range footholds {
		if v.isNotable(a) || a.newest && len(files) <= maxFilesWritten && !v.isOldKey(a, i.at) {
			v.follow(link.SoleSession, i, a)
		}
	}
}

// logonsWith takes the logons with a key that the intruder authorized.
func (v *visit) logonsWith(key *item) {
	for _, s := range v.history.Sessions {
		if slices.Contains(key.things, linking.Key(s.Key)) {
			v.follow(link.Same, key, v.sessionItem(s))
		}
	}
}

// isOldKey reports whether a key had logged on before a time, so that whoever changed its file then added something else.
func (v *visit) isOldKey(a *item, at time.Time) bool {
	return a.is(event.KeyAuthorized) && slices.ContainsFunc(v.history.Sessions, func(s *query.Session) bool {
		return s.Started.Before(at) && slices.Contains(a.things, linking.Key(s.Key))
	})
}

// IsCronJob reports whether a step is a job of cron's, which is named by its file's path. Windows names a task with backslashes.
func (s *Step) IsCronJob() bool {
	return s.Is(event.TaskRegistered) && strings.HasPrefix(s.Get(event.Name), "/")
}
