package crosscheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// isLiveLog tells the file that Windows itself wrote from an export, which may have been filtered.
func isLiveLog(s *casefile.Source) bool {
	return s.Volume && !s.Deleted && strings.HasSuffix(strings.ToLower(s.Path), "winevt/logs/"+artifact.LogFile(s.Spans[0].Channel))
}

func idAt(s *casefile.Source, n casefile.Numbered) string {
	return fmt.Sprintf("%s:%d", s.ID, n.Offset)
}

func (h *host) numberedLogs() []*casefile.Source {
	// A log in a shadow copy lacks the numbers that its next version has.
	return slice.Filter(h.Host.Sources, func(s *casefile.Source) bool { return s.Numbering != nil && len(s.Spans) != 0 && s.Newer == nil })
}

func logGaps(h *host, s *sheet) {
	for _, log := range h.numberedLogs() {
		switch numbering := log.Numbering; {
		case numbering.GapCount == 0:
			s.note(finding.Agrees, log.Path, "its records are numbered without a break")
		case !isLiveLog(log) || log.Status != source.Parsed || numbering.GapCount > len(numbering.Gaps):
			s.note(finding.CannotTell, log.Path, "it is an export, which may have been filtered, or is damaged")
		default:
			for _, gap := range numbering.Gaps {
				missing := words.Count(int64(gap[1].Number-gap[0].Number-1), "record")
				s.conflict(log.Spans[0].Channel, fmt.Sprintf("%s missing between numbers %d and %d", missing, gap[0].Number, gap[1].Number),
					"The records on both sides stand. Nothing can be said to be absent between them: records were removed, "+
						"or lost in a crash or while the file was copied.",
					idAt(log, gap[0]), idAt(log, gap[1]))
			}
		}
	}
}

// logStarts asks why each of the logs that Windows has kept since its installation starts when it does.
func logStarts(h *host, s *sheet) {
	oldest := h.Host.LogPeriod(artifact.ClassicChannels...).First
	for _, log := range h.numberedLogs() {
		channel, start, first := log.Spans[0].Channel, log.Period().First, idAt(log, log.Numbering.First)
		cleared := slices.IndexFunc(h.clearings, func(e event.Event) bool {
			return strings.EqualFold(e.Get(event.Name), channel) && e.Record.Time.Sub(start).Abs() < time.Hour
		})
		switch {
		case !slices.Contains(artifact.ClassicChannels, channel):
		case cleared >= 0:
			s.note(finding.Agrees, channel, "it starts where an event says that it was cleared", first, h.clearings[cleared].Record.ID())
		case !isLiveLog(log):
			s.note(finding.CannotTell, channel, "it is an export, which may start anywhere", first)
		case log.Numbering.First.Number > 1:
			s.note(finding.AbsenceExpected, channel, "its older records have been overwritten", first)
		case start.Sub(oldest) > 24*time.Hour:
			s.conflict(channel, fmt.Sprintf("it starts with record 1 at %s and no event says that it was cleared, "+
				"while another main log goes back to %s", words.Time(start), words.Time(oldest)),
				"Nothing can be said to be absent from it before then. The file was deleted or replaced, as deploying an image also does.", first)
		default:
			s.note(finding.Agrees, channel, "it starts with record 1, as the other main logs do", first)
		}
	}
}

const clockDrift = 5 * time.Minute

func clockChanges(h *host, s *sheet) {
	for _, change := range h.clockChanges {
		r, user, jump := change.Record, account.Of(change.Event), change.to.Sub(change.from)
		// Two logs record each change, and only the audit log names who made it.
		isFullerTwin := func(other timeChange) bool {
			return other.to.Sub(change.to).Abs() < time.Second && other.Get(event.UserName) != ""
		}
		switch {
		case user.Name == "" && slices.ContainsFunc(h.clockChanges, isFullerTwin):
		case change.from.IsZero() || change.to.IsZero():
			s.note(finding.CannotTell, "clock", "the event does not give both times", r.ID())
		case jump.Abs() < clockDrift:
			s.note(finding.Agrees, "clock", "a small correction", r.ID())
		case jump > 0 && !user.IsPerson():
			s.note(finding.AbsenceExpected, "clock", "the system set it forward, as after sleep or a suspended virtual machine", r.ID())
		default:
			who, resolution := "the system", "Windows setup, a change of time zone and virtual machine tools do this."
			if user.IsPerson() {
				who, resolution = cmp.Or(user.Name, user.SID), "Ask why it was done."
			}
			s.conflict("clock", fmt.Sprintf("%s set the clock from %s to %s", who, words.Time(change.from), words.Time(change.to)),
				"Order this host's events across that moment by record number, not by time. "+resolution, r.ID())
		}
	}
}
