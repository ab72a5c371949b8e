package casefile

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/expected"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

func (h *Host) has(e expected.Artifact) bool {
	return slices.ContainsFunc(h.Logs, func(s Span) bool { return s.Kind == e.Kind && s.Channel == e.Channel && !s.Imported }) ||
		slices.ContainsFunc(h.Sources, func(s *Source) bool { return !s.Deleted && !s.IsImported() && s.meets(e) })
}

// meets holds for a file that is empty or failed too: it was collected, and its own row says what became of it.
func (s *Source) meets(e expected.Artifact) bool {
	if e.File != "" {
		return strings.ToLower(path.Base(s.Inner)) == e.File
	}
	parser := artifact.Named(s.Artifact)
	return parser != nil && len(parser.Kinds) == 1 && parser.Kinds[0].Name == e.Kind
}

func (h *Host) missing() []string {
	missing := []string{}
	for _, e := range expected.On[h.Platform] {
		if !h.has(e) {
			missing = append(missing, e.Label)
		}
	}
	return missing
}

func (h *Host) logging() []Logging {
	on := func(name string, seen Span) Logging {
		return Logging{name, "on",
			fmt.Sprintf("%s from %s to %s", words.Count(seen.Count, "record"), words.TimeCell(seen.First), words.TimeCell(seen.Last))}
	}
	auditing := Logging{expected.ProcessAuditing, "unknown", "there are no Security events"}
	if h.seen(func(s Span) bool { return s.Channel == artifact.SecurityChannel }).Count > 0 {
		auditing.Reason = "the exported Security events show no process start, and may have been filtered"
	}
	if seen := h.seen(Span.IsProcessAudit); seen.Count > 0 {
		auditing = on(auditing.Name, seen)
	} else if h.LogPeriod(artifact.SecurityChannel).Count > 0 {
		auditing.State, auditing.Reason = "off", "the Security log has no process starts besides those of start-up"
	}
	sysmon := Logging{"Sysmon", "unknown", "its log was not collected"}
	if seen := h.seen(func(s Span) bool { return s.Channel == artifact.SysmonChannel }); seen.Count > 0 {
		sysmon = on(sysmon.Name, seen)
	} else if h.has(expected.EventLog("", artifact.SysmonChannel)) {
		sysmon.Reason = "its log has no readable events"
	} else if h.hasWholeLogFolder() {
		sysmon.State, sysmon.Reason = "off", "the folder of event logs was collected, and has no Sysmon log"
	}
	prefetch := Logging{expected.Prefetch, "unknown", "no Prefetch files were collected; servers have none by default"}
	if seen := h.Period(func(s Span) bool { return s.Kind == artifact.Prefetch.Name }); seen.Count > 0 {
		prefetch = on(prefetch.Name, seen)
	}
	if setting := h.Settings["prefetch_enabled"]; setting == "0" || setting == "false" {
		prefetch.State, prefetch.Reason = "off", "the SYSTEM hive turns it off"
	}
	all := []Logging{auditing, sysmon, prefetch}
	for _, kind := range artifact.KindsOf(artifact.Telemetry) {
		if seen := h.seen(func(s Span) bool { return s.Kind == kind }); seen.Count > 0 && kind != artifact.Event.Name {
			all = append(all, on(artifact.KindNamed(kind).Mechanism, seen))
		}
	}
	return all
}

// seen is Period or, failing that, what exports hold: they cannot show that logging was off, but they show that it was on.
func (h *Host) seen(wanted func(Span) bool) Span {
	whole := h.Period(wanted)
	if whole.Count > 0 {
		return whole
	}
	for _, span := range h.Spans {
		if wanted(span) {
			whole.Widen(span.Count, span.First, span.Last)
		}
	}
	return whole
}

// hasWholeLogFolder tells a full collection from a chosen few logs: Windows keeps far more than this.
func (h *Host) hasWholeLogFolder() bool {
	const fewestLogs = 40
	logs := 0
	for _, s := range h.Sources {
		if s.Artifact == artifact.Event.Name {
			logs++
		}
	}
	return logs >= fewestLogs
}
