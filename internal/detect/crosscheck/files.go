package crosscheck

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// entry gives the $MFT's entry for a path, a live one if there is one, or nil.
func (h *host) entry(spelled string) (found *record.Record) {
	path := winpath.Parse(spelled)
	for _, r := range h.table[path.Rest] {
		if winpath.Parse(r.Get("path")).Same(path) && (found == nil || found.Get("deleted") == "true") {
			found = r
		}
	}
	return found
}

// journalled gives a journal record of a path with this reason, or nil.
func (h *host) journalled(path, reason string) *record.Record {
	for _, r := range h.journal[path] {
		if record.Lists(r.View(), "reasons", reason) {
			return r
		}
	}
	return nil
}

// unplaceable says why a path cannot be looked up in the $MFT, if it cannot.
func (h *host) unplaceable(spelled string) string {
	switch path := winpath.Parse(spelled); {
	case !h.has("mft"):
		return "there is no $MFT"
	case !path.IsFull() || strings.ContainsAny(path.Rest, "%~") || strings.HasPrefix(spelled, `\\`):
		return "the path is relative, remote, in short form or holds a variable"
	case path.Drive != "" && path.Drive != "c":
		return "the path is on another volume"
	}
	return ""
}

func executedAgainstTable(h *host, s *sheet) {
	for _, path := range h.executed() {
		subject, id := h.ranIn(path)
		entry, deletion := h.entry(subject), h.journalled(path, "FILE_DELETE")
		switch why := h.unplaceable(subject); {
		case entry != nil && entry.Get("deleted") == "true":
			s.note(finding.Agrees, subject, "the $MFT has it as a deleted file", id, entry.ID())
		case entry != nil:
			s.note(finding.Agrees, subject, "the $MFT has it", id, entry.ID())
		case why != "":
			s.note(finding.CannotTell, subject, why, id)
		case deletion != nil:
			s.note(finding.AbsenceExpected, subject, "the journal shows that it was deleted at "+words.Time(deletion.Time), id, deletion.ID())
		case winpath.Parse(subject).Drive == "":
			s.note(finding.CannotTell, subject, "it is not in the $MFT, and may have been on another volume", id)
		case strings.Contains(path, `\temp\`) || isInstalled(path) && !strings.HasPrefix(path, `\windows\system32\`):
			s.note(finding.AbsenceExpected, subject, "installers and updates remove such files", id)
		default:
			s.conflict(subject, "it ran, and the $MFT has no such file",
				"The run stands. The file has since been deleted or moved, and its entry reused; look in shadow copies and quarantine.", id)
		}
	}
}

func autostartsAgainstTable(h *host, s *sheet) {
	for _, e := range h.autostarts {
		r, subject := e.Record, targetOf(e)
		entry := h.entry(subject)
		switch why := h.unplaceable(subject); {
		case subject == "":
		case entry != nil && entry.Get("deleted") != "true":
			s.note(finding.Agrees, subject, "the $MFT has it", r.ID(), entry.ID())
		case why != "":
			s.note(finding.CannotTell, subject, why, r.ID())
		case e.Get(event.State) == event.Disabled || entry == nil && isWindowsOwn(winpath.Parse(subject).Rest):
			s.note(finding.AbsenceExpected, subject, "it is turned off, or one of the entries that Windows keeps for parts that are not installed",
				r.ID())
		default:
			s.conflict(subject, "it is set up to be started, and the $MFT has no such live file",
				"The entry stands, but could not start at the time of collection. The file was removed or never written; it would run if it came back.",
				r.ID())
		}
	}
}

// Clocks of one host agree to within this, bar a change to the clock.
const slack = time.Minute

func fileTimesAgainstLaunches(h *host, s *sheet) {
	for _, path := range slices.Sorted(maps.Keys(h.launches)) {
		first := h.launches[path][0]
		entry := h.entry(first.image)
		if entry == nil {
			s.note(finding.CannotTell, first.image, "the evidence has no $MFT entry for it", first.record)
			continue
		}
		// A file that is modified before it is created is only a copy, so nothing but creation is compared.
		switch created := timeIn(entry, "si_created"); {
		case !created.After(first.time.Add(slack)):
			s.note(finding.Agrees, first.image, "the file is older than its first logged start", first.record, entry.ID())
		case isInstalled(path):
			s.note(finding.AbsenceExpected, first.image, "an update has replaced the file since", first.record, entry.ID())
		default:
			s.conflict(first.image, fmt.Sprintf("it ran at %s, and the file now at that path was created at %s", words.Time(first.time),
				words.Time(created)),
				"The run stands. The file was replaced after it, so what lies there now may not be what ran.", first.record, entry.ID())
		}
	}
}

const (
	backdatedBy       = 24 * time.Hour
	stompedResolution = "Do not rely on the creation time that Explorer shows. Installers and archivers also set it, " +
		"so judge by which program did."
)

// timestomping looks only at programs that ran. On an ordinary volume a third of all files have
// $STANDARD_INFORMATION times before their $FILE_NAME times, so that alone decides nothing.
func timestomping(h *host, s *sheet) {
	changes := map[string]timeChange{}
	for _, change := range h.retimings {
		if change.from.Sub(change.to) > backdatedBy {
			changes[winpath.Parse(change.Get(event.FilePath)).Rest] = change
		}
	}
	for _, path := range h.executed() {
		subject, id := h.ranIn(path)
		entry, touched := h.entry(subject), h.journalled(path, "BASIC_INFO_CHANGE")
		change, backdated := changes[path]
		earlier := entry != nil && timeIn(entry, "fn_created").Sub(timeIn(entry, "si_created")) > backdatedBy
		switch {
		case isInstalled(path) && (earlier || backdated):
			s.note(finding.AbsenceExpected, subject, "installers give files their original times", id)
		case backdated:
			s.conflict(subject, fmt.Sprintf("%s set its creation time back from %s to %s", change.Get(event.Executable),
				words.Time(change.from), words.Time(change.to)), stompedResolution, change.Record.ID(), id)
		case entry == nil:
			s.note(finding.CannotTell, subject, "the evidence has no $MFT entry for it", id)
		case earlier && touched != nil:
			s.conflict(subject, fmt.Sprintf("its creation times are %s and %s, and the journal shows its times or attributes being set at %s",
				words.Time(timeIn(entry, "si_created")), words.Time(timeIn(entry, "fn_created")), words.Time(touched.Time)), stompedResolution,
				entry.ID(), touched.ID(), id)
		case earlier:
			s.note(finding.CannotTell, subject, "its two creation times differ, as on many ordinary files; a lead only", entry.ID())
		default:
			s.note(finding.Agrees, subject, "its two creation times agree", entry.ID())
		}
	}
}
