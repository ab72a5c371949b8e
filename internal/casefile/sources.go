package casefile

import (
	"cmp"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

const (
	kindSource     = "source"
	kindCollection = "collection"
	kindRun        = "run"
)

// Source is a parsed file: how to open it again, how parsing went, and what it covers.
type Source struct {
	*source.Source
	source.Outcome
	Spans []Span `json:"spans,omitempty"`
	// AccountsOn names, by host, the accounts that logged on or were created. The first release stored them together, as Accounts.
	AccountsOn map[string][]string `json:"accounts_on,omitempty"`
	Accounts   []string            `json:"accounts,omitempty"`
	// Settings is what the host's configuration says.
	Settings map[string]string `json:"settings,omitempty"`
	// Activity is what reasoning across hosts needs. Read it with Snapshot.Activity.
	Activity *activity.Summary `json:"activity,omitempty"`
	// Numbering is set for an event log of one channel.
	Numbering *Numbering `json:"numbering,omitempty"`
	// Blocks is the BlockDigest of its stored records.
	Blocks string `json:"blocks"`

	index *spanIndex
}

// IsImported reports whether the source is another tool's table, which may hold only a part of what that tool read.
func (s *Source) IsImported() bool {
	parser := artifact.Named(s.Artifact)
	return parser != nil && parser.Imported
}

// Name is the span's kind or log, for people.
func (s Span) Name() string {
	name := cmp.Or(artifact.ShortChannel(s.Channel), s.Kind)
	if s.Imported {
		name += " (imported)"
	}
	return name
}

// Numbering tells how an event log's live records are numbered.
type Numbering struct {
	First Numbered `json:"first"`
	// Gaps holds the records on both sides of the first few breaks, of GapCount.
	Gaps     [][2]Numbered `json:"gaps,omitempty"`
	GapCount int           `json:"gap_count"`
}

// Numbered is an event's number and its place in the file.
type Numbered struct {
	Number uint64 `json:"number"`
	Offset int64  `json:"offset"`
}

// Span counts the live records of one host and kind in a source; for events, of one channel and id.
type Span struct {
	Host    string `json:"host"`
	Kind    string `json:"kind"`
	Channel string `json:"channel,omitempty"`
	EventID string `json:"event_id,omitempty"`
	// Imported marks, among a host's spans, those of another tool's table.
	Imported bool `json:"imported,omitempty"`
	// Assumed is, among a host's spans, what was assumed of their times.
	Assumed record.Assumed `json:"assumed,omitempty"`
	// AtBoot marks the process events that Windows logs at start-up even when process auditing is off.
	AtBoot bool      `json:"at_boot,omitempty"`
	Count  int64     `json:"count"`
	First  time.Time `json:"first,omitzero"`
	Last   time.Time `json:"last,omitzero"`
}

// Widen adds another span's records.
func (s *Span) Widen(count int64, first, last time.Time) {
	s.Count += count
	if s.First.IsZero() || !first.IsZero() && first.Before(s.First) {
		s.First = first
	}
	if last.After(s.Last) {
		s.Last = last
	}
}

// PutSource stores a source, after all of its blocks.
func (tx *Tx) PutSource(s *Source) {
	s = tx.putActivity(s)
	tx.Put(TypeParsed, map[string]any{
		"source": s.ID, "root": s.Root, "address": s.Address, "sha256": s.SHA256, "parser": s.Artifact, "version": s.Version,
		"status": s.Status, "records": s.Records, "recovered": s.Recovered,
	}, kindSource, s.ID, s)
}

// Withdraw fails a stored source whose file has changed. Its blocks stay, and no search reaches them.
func (tx *Tx) Withdraw(s *Source) {
	s.Changed = true
	outcome := source.Outcome{Status: source.Failed, Damage: []string{source.ErrWrittenTo.Error() + "; copy it to a new folder, and add that"}}
	tx.PutSource(&Source{Source: s.Source, Outcome: outcome, Activity: &activity.Summary{}, Blocks: s.Blocks})
}

// Source gives the source with this id, or nil.
func (s Snapshot) Source(id string) (*Source, error) { return Get[Source](s, kindSource, id) }

// Sources lists the parsed files.
func (s Snapshot) Sources() ([]*Source, error) { return s.sources.all(s) }

// spanIndex spares each search of a collector's log a pass over the spans of all its hosts.
type spanIndex struct {
	byHost map[string][]Span
	kinds  []string
}

func (s *Source) indexSpans() {
	const few = 200
	if len(s.Spans) > few {
		s.index = &spanIndex{byHost: map[string][]Span{}, kinds: s.Kinds()}
		for _, span := range s.Spans {
			s.index.byHost[span.Host] = append(s.index.byHost[span.Host], span)
		}
	}
}

// SpansFor gives the spans of a host, and maybe others. For "" it gives all.
func (s *Source) SpansFor(host string) []Span {
	if s.index == nil || host == "" {
		return s.Spans
	}
	return s.index.byHost[host]
}

// Kinds lists the kinds of its live records.
func (s *Source) Kinds() (kinds []string) {
	if s.index != nil {
		return s.index.kinds
	}
	for i := range s.Spans {
		kinds = slice.With(kinds, s.Spans[i].Kind)
	}
	return kinds
}

// PutCollection stores what is known of a collection.
func (tx *Tx) PutCollection(c *source.Collection) {
	tx.Put(TypeCollection, map[string]any{"place": c.Place(), "host": c.Host, "files": c.Files}, kindCollection, c.Place(), c)
}

// Collections lists the collections.
func (s Snapshot) Collections() ([]*source.Collection, error) {
	return All[source.Collection](s, kindCollection)
}

// Run is one triage.
type Run struct {
	Call    string    `json:"call"`
	Started time.Time `json:"started"`
	// Finished is zero for a run that was interrupted or is still going.
	Finished time.Time  `json:"finished,omitzero"`
	Version  string     `json:"version"`
	Paths    []string   `json:"paths"`
	Rules    []RulePack `json:"rules"`
	// Build names the program, Host is the one that the examiner gave, and Bases says where each root lay. They let the run be repeated.
	Build string            `json:"build,omitempty"`
	Host  string            `json:"host,omitempty"`
	Bases map[string]string `json:"bases,omitempty"`
	// Given is what the examiner said of this evidence, in this run or an earlier one.
	Given source.Given `json:"given,omitzero"`
	// Yara is the YARA rules, if it scanned with any.
	Yara *RulePack `json:"yara,omitempty"`
	// RulesLoaded and RulesRejected add up to all the rules in the packs.
	RulesLoaded   int `json:"rules_loaded"`
	RulesRejected int `json:"rules_rejected"`
	// ProcessRules counts the rules about new processes, and NeedSysmon those of them that cannot fire on Security 4688.
	ProcessRules int `json:"process_rules"`
	NeedSysmon   int `json:"need_sysmon"`
	// Changed lists, as ROOT/PATH, the files that were written to after this run had sealed them.
	Changed []string `json:"changed,omitempty"`
	// Problems lists evidence that could not be opened, and Skipped what was left alone on purpose.
	Problems []evidence.Problem `json:"problems,omitempty"`
	Skipped  []evidence.Problem `json:"skipped,omitempty"`
}

// RulePack identifies the rules of one origin.
type RulePack struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	// Copy names the case's copy of the pack, and Path is the file or folder of rules in that.
	Copy string `json:"copy,omitempty"`
	Path string `json:"path,omitempty"`
}

// PutRun stores a run as it starts and again as it ends.
func (tx *Tx) PutRun(run *Run) {
	entryType := TypeStarted
	if !run.Finished.IsZero() {
		entryType = TypeFinished
	}
	data := map[string]any{"version": run.Version, "build": run.Build, "paths": run.Paths, "rules": run.Rules}
	tx.Put(entryType, data, kindRun, run.Call, run)
}

// Runs lists the runs, oldest first.
func (s Snapshot) Runs() ([]*Run, error) { return All[Run](s, kindRun) }

// GivenFor is what the examiner last said of the evidence at these paths.
func (s Snapshot) GivenFor(paths []string) (given source.Given, err error) {
	runs, err := s.Runs()
	for _, run := range runs {
		if len(paths) > 0 && (&Run{Paths: paths}).repeatedBy(run) {
			given = run.Given
		}
	}
	return given, err
}

// ChangedFiles gives the Changed of all runs. Nothing in the case rests on these files.
func (s Snapshot) ChangedFiles() (map[string]bool, error) {
	runs, err := s.Runs()
	changed := map[string]bool{}
	for _, run := range runs {
		for _, file := range run.Changed {
			changed[file] = true
		}
	}
	return changed, err
}

// MayShow reports whether the span's records can show one of these actions.
func (s Span) MayShow(actions ...event.Action) bool {
	return artifact.MayShow(s.Kind, s.Channel, s.EventID, actions...)
}

// LogsEveryStart reports whether the span is of a log that has each process start. Only such a log names their parents.
func (s Span) LogsEveryStart() bool {
	withParent := artifact.MayShowWith(s.Kind, s.Channel, s.EventID, event.ProcessStarted, event.ParentPID)
	return withParent && !s.AtBoot && artifact.NatureOf(s.Kind) >= artifact.Log
}

// LogsEveryLogon reports whether the span is of a log that has logons of each type, as that of Remote Desktop does not.
func (s Span) LogsEveryLogon() bool {
	ofAccounts := artifact.MayShowWith(s.Kind, s.Channel, s.EventID, event.Logon, event.UserName)
	return ofAccounts && s.Channel != artifact.RemoteDesktopChannel
}

// IsProcessAudit reports whether the span shows that Windows' own auditing of processes was on.
func (s Span) IsProcessAudit() bool {
	return artifact.IsProcessAudit(s.Channel, s.EventID) && !s.AtBoot
}

// MayProve reports whether the span's records can support a claim with this verb.
func (s Span) MayProve(verb event.Verb) bool {
	return artifact.MayProve(s.Kind, s.Channel, s.EventID, verb)
}
