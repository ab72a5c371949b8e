package triage

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// The playbook follows each finding up as an examiner would. Each play looks at a cited record and
// says what to look for next; one pass over the host's records then answers all of them.

const (
	maxFollowed        = 300 // findings on one host, gravest first
	maxRecordsFollowed = 4   // of one finding
	maxLeadsOfRelation = 8
	typeFollowUp       = "playbook.step"
	// A process id means one process only for so long.
	processLifetime = 12 * time.Hour
)

// followUp is one thing to look for.
type followUp struct {
	Relation string `json:"relation"`
	Why      string `json:"why"`
	Field    string `json:"field,omitempty"` // if empty, Value may be anywhere
	Value    string `json:"value"`
	From     string `json:"from"`

	finding *finding.Finding
	// accept gives the relation in which a record that holds Value stands to the finding, or "".
	accept func(*record.Record) string
}

type play func(r *record.Record) []followUp

var plays = []play{followSysmonTree, followAuditTree, followSession, followNames, followAddresses}

func always(relation string) func(*record.Record) string {
	return func(*record.Record) string { return relation }
}

func when(relation string, holds func(*record.Record) bool) func(*record.Record) string {
	return func(r *record.Record) string {
		if holds(r) {
			return relation
		}
		return ""
	}
}

func followSysmonTree(r *record.Record) (next []followUp) {
	own, parent := r.Get("ProcessGuid"), r.Get("ParentProcessGuid")
	isStart := func(other *record.Record) bool { return artifact.IsEvent(other, artifact.Sysmon, 1) }
	if !isStart(r) {
		return []followUp{{Relation: "parent", Why: "the process that did this", Field: "ProcessGuid", Value: own, accept: when("parent", isStart)}}
	}
	return []followUp{
		{Relation: "parent", Why: "what started the process", Field: "ProcessGuid", Value: parent, accept: when("parent", isStart)},
		{Relation: "child", Why: "what the process started", Field: "ParentProcessGuid", Value: own, accept: always("child")},
		{Relation: "file", Why: "what the process wrote and reached", Field: "ProcessGuid", Value: own, accept: func(other *record.Record) string {
			switch {
			case artifact.IsEvent(other, artifact.Sysmon, 3, 22):
				return "address"
			case artifact.IsEvent(other, artifact.Sysmon, 2, 11, 12, 13, 14, 15, 23, 26):
				return relationOf(other)
			}
			return ""
		}},
	}
}

// followAuditTree has only process ids to go by, and Windows reuses them, so the parent's path must agree too.
func followAuditTree(r *record.Record) []followUp {
	if !artifact.IsEvent(r, artifact.Auditing, 4688) {
		return nil
	}
	started := func(parent, child *record.Record) bool {
		age, named := child.Time.Sub(parent.Time), child.Get("ParentProcessName")
		return artifact.IsEvent(parent, artifact.Auditing, 4688) && artifact.IsEvent(child, artifact.Auditing, 4688) && age >= 0 &&
			(named == "" && age < time.Minute || age < processLifetime && strings.EqualFold(named, parent.Get("NewProcessName")))
	}
	return []followUp{
		{Relation: "parent", Why: "what started the process", Field: "NewProcessId", Value: r.Get("ProcessId"),
			accept: when("parent", func(other *record.Record) bool { return started(other, r) })},
		{Relation: "child", Why: "what the process started", Field: "ProcessId", Value: r.Get("NewProcessId"),
			accept: when("child", func(other *record.Record) bool { return started(r, other) })},
	}
}

func followSession(r *record.Record) []followUp {
	return []followUp{{Relation: "logon", Why: "how the session began", Field: "TargetLogonId", Value: detect.Session(r),
		accept: when("logon", func(other *record.Record) bool {
			// Logon ids start again at each boot, so the account must agree as well.
			logon, _ := artifact.EventOf(other, event.Logon)
			actor, _ := artifact.EventOf(r)
			return logon.Is(event.Logon) && !other.Time.After(r.Time) && strings.EqualFold(logon.Get(event.UserName), actor.Get(event.UserName))
		})}}
}

func followNames(r *record.Record) (next []followUp) {
	for _, name := range detect.Mentions(r) {
		if len(name) > 4 && !isSystemFile(r, name) {
			next = append(next, followUp{Relation: "file", Why: "other traces of a file or task that it names", Value: name, accept: func(other *record.Record) string {
				if stops(other, r) || !artifact.IsEvent(other, artifact.Sysmon, 1, 5) && namesFile(other, name) {
					return relationOf(other)
				}
				return ""
			}})
		}
	}
	if key := detect.RegistryKey(r); key != "" {
		next = append(next, followUp{Relation: relationBlocked, Why: "whether a write to this key was stopped", Value: key,
			accept: when(relationBlocked, func(other *record.Record) bool { return stops(other, r) })})
	}
	return append(next, followUp{Relation: relationBlocked, Why: "what the antivirus did about it", Field: "Detection ID", Value: r.Get("Detection ID"),
		accept: when(relationBlocked, func(other *record.Record) bool { return relationOf(other) == relationBlocked })})
}

func followAddresses(r *record.Record) (next []followUp) {
	for _, i := range verify.IndicatorsIn(r) {
		if i.Type == indicator.IP || i.Type == indicator.Domain {
			next = append(next, followUp{Relation: "address", Why: "other traces of an address that it names", Value: i.Value,
				accept: when("address", func(other *record.Record) bool { return verify.Mentions(other, i.Value) })})
		}
	}
	return next
}

// followUps lists what to look for, once each.
func followUps(findings []*finding.Finding) (all []followUp) {
	for _, f := range findings {
		seen := map[[2]string]bool{}
		for i, r := range f.Records {
			for _, p := range plays {
				for _, next := range p(r) {
					key := [2]string{next.Field, strings.ToLower(next.Value)}
					if strings.Trim(next.Value, "{0-}x") != "" && !seen[key] && (i < maxRecordsFollowed || next.Relation == relationBlocked) {
						next.finding, next.From, seen[key] = f, r.ID(), true
						all = append(all, next)
					}
				}
			}
		}
	}
	return all
}

// runPlaybook adds leads to a host's findings.
func (r *run) runPlaybook(ctx context.Context, gate *verify.Gate, host string, findings []*finding.Finding) error {
	var followed []*finding.Finding
	for _, level := range slices.Backward(severity.Levels[severity.Rank("medium"):]) {
		for _, f := range findings {
			if f.Severity == level && len(f.Rules) > 0 && len(followed) < maxFollowed {
				followed = append(followed, f)
			}
		}
	}
	steps := followUps(followed)
	if len(steps) == 0 {
		return nil
	}
	if err := r.ledgerSteps(steps); err != nil {
		return err
	}
	if err := pursue(ctx, gate, host, steps); err != nil {
		return fmt.Errorf("following up on %s: %w", host, err)
	}
	return nil
}

func (r *run) ledgerSteps(steps []followUp) error {
	_, err := r.c.Commit(r.record.Call, func(tx *casefile.Tx) error {
		for len(steps) > 0 {
			f, n := steps[0].finding, 1
			for n < len(steps) && steps[n].finding == f {
				n++
			}
			tx.Log(typeFollowUp, map[string]any{"key": f.Key, "title": f.Title, "host": f.Host, "steps": steps[:n]})
			steps = steps[n:]
		}
		return nil
	})
	return err
}
