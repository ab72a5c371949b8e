package query

import (
	"cmp"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// A remote access tool opens no logon of its own. Its logs tell of one session in several lines, of which one may have the address,
// another that it was let in, and a third its end.

// toolEntry is one such line, as a session of its own.
type toolEntry struct {
	*Session
	ends bool
}

const (
	// The lines of one session's start lie within this time, since a list gives only the minute and a person may have to answer.
	toolDelay = 3 * time.Minute
	// A session whose end was not logged is taken to last this long.
	toolLifetime = 2 * time.Hour
)

func toolEntryOf(e event.Event) toolEntry {
	s := LogonOf(e)
	s.Tool, s.SourceName, s.Unanswered = e.Get(event.ProcessName), e.Get(event.SourceName), !e.Succeeded()
	if end, err := record.ParseMoment(e.Get(event.SessionEnd)); err == nil {
		s.Ended = end.Start
	}
	return toolEntry{s, e.Is(event.Logoff) || e.Outcome() == event.Failure}
}

// hasPeerOf reports whether nothing tells two sessions' other ends apart.
func (s *Session) hasPeerOf(other *Session) bool {
	if s.SourceName != "" && other.SourceName != "" {
		return s.Tool == other.Tool && s.SourceName == other.SourceName
	}
	return s.Tool == other.Tool && (s.SourceIP == "" || other.SourceIP == "" || s.SourceIP == other.SourceIP)
}

// resolveTools gives the sessions that were let in.
func (h *hostHistory) resolveTools() []*Session {
	const mostAtOnce = 16
	slices.SortFunc(h.toolEntries, func(a, b toolEntry) int { return byTime(a.Started, b.Started, a.Records[0], b.Records[0]) })
	for _, entry := range h.toolEntries {
		var s *Session
		for _, earlier := range h.tools[max(0, len(h.tools)-mostAtOnce):] {
			if earlier.hasPeerOf(entry.Session) && (earlier.Ended.IsZero() || earlier.Ended.After(entry.Started)) {
				s = earlier
			}
		}
		switch {
		case entry.ends:
			// A refusal ends no session that was let in.
			if s != nil && s.Ended.IsZero() && (s.Unanswered || !entry.Unanswered) {
				s.Ended = entry.Started
			}
			continue
		case s == nil || entry.Started.Sub(s.Started) > toolDelay:
			s = entry.Session
			h.tools = append(h.tools, s)
		case s.SourceIP == "" && entry.SourceIP != "": // links are sought from a session's first records
			s.Records = slices.Insert(s.Records, 0, entry.Records...)
		default:
			s.Records = append(s.Records, entry.Records...)
		}
		s.SourceIP, s.SourceName = cmp.Or(s.SourceIP, entry.SourceIP), cmp.Or(s.SourceName, entry.SourceName)
		s.Method, s.Ended, s.Unanswered = cmp.Or(s.Method, entry.Method), cmp.Or(s.Ended, entry.Ended), s.Unanswered && entry.Unanswered
		h.byRecord[entry.Records[0]] = s
	}
	h.toolEntries = nil
	return slice.Filter(h.tools, func(s *Session) bool { return !s.Unanswered })
}

// ToolEnd is when a remote access tool's session ended, or is taken to have.
func (s *Session) ToolEnd() time.Time { return cmp.Or(s.Ended, s.Started.Add(toolLifetime)) }

// Controller gives the session of a remote access tool that had a host in hand at some time. It is nil if none had, or two peers had.
// A call that is not shown to have been let in counts only where there is no other.
func (h *History) Controller(host string, at time.Time) *Session {
	known := h.host(host)
	begun := known.tools[:begunBy(known.tools, at)]
	open := slice.Filter(begun[max(0, len(begun)-maxDesktops):], func(s *Session) bool {
		return !at.After(s.ToolEnd()) && known.boot(s.Started) == known.boot(at)
	})
	if admitted := slice.Filter(open, func(s *Session) bool { return !s.Unanswered }); len(admitted) > 0 {
		open = admitted
	}
	if len(open) == 0 || slices.ContainsFunc(open, func(s *Session) bool { return !s.hasPeerOf(open[len(open)-1]) }) {
		return nil
	}
	return open[len(open)-1]
}
