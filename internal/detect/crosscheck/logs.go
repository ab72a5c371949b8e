package crosscheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// isLiveLog tells the file that Windows itself wrote from an export, which may have been filtered.
func isLiveLog(s *casefile.Source) bool {
	name := strings.ToLower(strings.ReplaceAll(s.Spans[0].Channel, "/", "%4")) + ".evtx"
	return s.Volume && !s.Deleted && strings.HasSuffix(strings.ToLower(s.Path), "winevt/logs/"+name)
}

func idAt(s *casefile.Source, n casefile.Numbered) string {
	return fmt.Sprintf("%s:%d", s.ID, n.Offset)
}

func (h *host) numberedLogs() []*casefile.Source {
	return slice.Filter(h.Host.Sources, func(s *casefile.Source) bool { return s.Numbering != nil && len(s.Spans) != 0 })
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
				s.conflict(log.Spans[0].Channel, fmt.Sprintf("%s missing between numbers %d and %d", words.Count(int64(gap[1].Number-gap[0].Number-1), "record"), gap[0].Number, gap[1].Number),
					"The records on both sides stand. Nothing can be said to be absent between them: records were removed, or lost in a crash or while the file was copied.",
					idAt(log, gap[0]), idAt(log, gap[1]))
			}
		}
	}
}

func clearedChannel(r *record.Record) string {
	if r.Get("EventID") == "1102" {
		return "Security"
	}
	view := r.View()
	for i := view.Len() - 1; i >= 0; i-- { // the event names the cleared log after its own
		if strings.HasSuffix(view.Name(i), "Channel") {
			return string(view.Append(nil, i, 0))
		}
	}
	return ""
}

// logStarts asks why each of the logs that Windows has kept since its installation starts when it does.
func logStarts(h *host, s *sheet) {
	mainLogs := []string{"Security", "System", "Application"}
	oldest := h.Host.Period(func(span casefile.Span) bool { return slices.Contains(mainLogs, span.Channel) }).First
	for _, log := range h.numberedLogs() {
		channel, start, first := log.Spans[0].Channel, log.Period().First, idAt(log, log.Numbering.First)
		cleared := slices.IndexFunc(h.clearings, func(r *record.Record) bool {
			return strings.EqualFold(clearedChannel(r), channel) && r.Time.Sub(start).Abs() < time.Hour
		})
		switch {
		case !slices.Contains(mainLogs, channel):
		case cleared >= 0:
			s.note(finding.Agrees, channel, "it starts where an event says that it was cleared", first, h.clearings[cleared].ID())
		case !isLiveLog(log):
			s.note(finding.CannotTell, channel, "it is an export, which may start anywhere", first)
		case log.Numbering.First.Number > 1:
			s.note(finding.AbsenceExpected, channel, "its older records have been overwritten", first)
		case start.Sub(oldest) > 24*time.Hour:
			s.conflict(channel, fmt.Sprintf("it starts with record 1 at %s and no event says that it was cleared, while another main log goes back to %s", words.Time(start), words.Time(oldest)),
				"Nothing can be said to be absent from it before then. The file was deleted or replaced, as deploying an image also does.", first)
		default:
			s.note(finding.Agrees, channel, "it starts with record 1, as the other main logs do", first)
		}
	}
}

const clockDrift = 5 * time.Minute

func clockChanges(h *host, s *sheet) {
	for _, r := range h.clockChanges {
		after := timeIn(r, "NewTime")
		before := cmp.Or(timeIn(r, "PreviousTime"), timeIn(r, "OldTime"))
		audited, jump := artifact.IsEvent(r, artifact.Auditing, 4616), after.Sub(before)
		twin := slices.ContainsFunc(h.clockChanges, func(other *record.Record) bool {
			return artifact.IsEvent(other, artifact.Auditing, 4616) && timeIn(other, "NewTime").Sub(after).Abs() < time.Second
		})
		switch byUser := strings.HasPrefix(r.Get("SubjectUserSid"), "S-1-5-21-"); {
		case !audited && twin:
		case before.IsZero() || after.IsZero():
			s.note(finding.CannotTell, "clock", "the event does not give both times", r.ID())
		case jump.Abs() < clockDrift:
			s.note(finding.Agrees, "clock", "a small correction", r.ID())
		case jump > 0 && !byUser:
			s.note(finding.AbsenceExpected, "clock", "the system set it forward, as after sleep or a suspended virtual machine", r.ID())
		default:
			who, resolution := "the system", "Windows setup, a change of time zone and virtual machine tools do this."
			if byUser {
				who, resolution = r.Get("SubjectUserName"), "Ask why it was done."
			}
			s.conflict("clock", fmt.Sprintf("%s set the clock from %s to %s", who, words.Time(before), words.Time(after)),
				"Order this host's events across that moment by record number, not by time. "+resolution, r.ID())
		}
	}
}
