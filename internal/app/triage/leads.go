package triage

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/verify"
)

const (
	relationBlocked = "blocked"
	// Antivirus that acts later than this has cleaned up after a deed, not stopped it.
	stopWindow = time.Minute
	// A follow-up that this many records answer is about something routine, and is not pursued further.
	maxAnswers = 200
)

// pursue answers a host's follow-ups in one pass over its stored records.
func pursue(ctx context.Context, gate *verify.Gate, host string, steps []followUp) error {
	q, byField := casefile.Query{Host: host, Most: maxAnswers}, map[[2]string][]int{}
	var anywhere [][]int // the steps that want each of q.AnyOf
	for i, step := range steps {
		if key := [2]string{step.Field, strings.ToLower(step.Value)}; step.Field != "" {
			q.OrFields, byField[key] = append(q.OrFields, record.Field{Name: step.Field, Text: step.Value}), append(byField[key], i)
		} else if n := slices.Index(q.AnyOf, key[1]); n >= 0 {
			anywhere[n] = append(anywhere[n], i)
		} else {
			q.AnyOf, anywhere = append(q.AnyOf, key[1]), append(anywhere, []int{i})
		}
	}
	answers := make([][]*record.Record, len(steps))
	err := gate.Snapshot().Scan(ctx, gate.Coverage().SourcesFor(host), q, func(r *record.Record) error {
		var asked []int
		var text strings.Builder
		for _, field := range r.Fields {
			lower := strings.ToLower(field.Text + strings.Join(field.Items, "\n"))
			asked = append(asked, byField[[2]string{field.Name, lower}]...)
			text.WriteString(lower)
			text.WriteByte('\n')
		}
		for n, value := range q.AnyOf {
			if strings.Contains(text.String(), value) {
				asked = append(asked, anywhere[n]...)
			}
		}
		for _, i := range asked {
			if steps[i].accept(r) != "" && steps[i].finding.Cited(r.ID()) == nil {
				answers[i] = append(answers[i], r)
			}
		}
		return nil
	})
	for i := 0; i < len(steps) && err == nil; i++ {
		err = steps[i].attach(ctx, gate, answers[i])
	}
	return err
}

// attach gives the finding the answers nearest in time, each re-read from the evidence.
func (step followUp) attach(ctx context.Context, gate *verify.Gate, answers []*record.Record) error {
	f := step.finding
	from := f.Cited(step.From)
	slices.SortStableFunc(answers, func(a, b *record.Record) int { return int(a.Time.Sub(from.Time).Abs() - b.Time.Sub(from.Time).Abs()) })
	if step.Relation == "parent" || step.Relation == "logon" {
		answers = answers[:min(1, len(answers))]
	}
	for _, answer := range answers {
		relation, gist := step.accept(answer), artifact.Gist(answer)
		peers := slice.Filter(f.Leads, func(l finding.Lead) bool { return l.Relation == relation })
		isKnown := slices.ContainsFunc(peers, func(l finding.Lead) bool { return l.Gist == gist })
		if isKnown || len(peers) >= maxLeadsOfRelation || detect.CitesOrCopy(f, answer) {
			continue
		}
		r, err := gate.Record(ctx, answer.ID())
		if err != nil {
			return err
		}
		lead := finding.Lead{Relation: relation, Record: r.ID(), Gist: artifact.Gist(r)}
		if record.Plausible(r.Time) {
			lead.Time = r.Time
		}
		f.Leads = append(f.Leads, lead)
	}
	return nil
}

func relationOf(r *record.Record) string {
	if facts := artifact.Facts(r); len(facts) > 0 && facts[0].Says == artifact.Blocked {
		return relationBlocked
	} else if len(facts) > 0 && facts[0].Says == artifact.Persisted {
		return "persistence"
	}
	return "file"
}

// namesFile reports whether a record proves something about a file or task of this name.
func namesFile(r *record.Record, name string) bool {
	return slices.ContainsFunc(artifact.Facts(r), func(f artifact.Fact) bool {
		return strings.EqualFold(winpath.Base(f.Subject), name) && (len(f.Times) > 0 || r.Kind != artifact.Event.Name)
	})
}

// isSystemFile reports whether the record names this file only as one of Windows' own.
func isSystemFile(r *record.Record, name string) bool {
	return slices.ContainsFunc(artifact.Facts(r), func(f artifact.Fact) bool {
		path := winpath.Parse(f.Subject)
		return path.Name() == name && (strings.HasPrefix(path.Rest, `\windows\system32\`) || strings.HasPrefix(path.Rest, `\windows\syswow64\`))
	})
}

// stops reports whether guard shows that what deed set out to do was blocked: soon after it, on a file, key or command that it names.
func stops(guard, deed *record.Record) bool {
	if delay := guard.Time.Sub(deed.Time); delay < -5*time.Second || delay > stopWindow || deed.Time.IsZero() {
		return false
	}
	blocks := slices.DeleteFunc(artifact.Facts(guard), func(f artifact.Fact) bool { return f.Says != artifact.Blocked })
	if len(blocks) == 0 {
		return false
	}
	names, key := detect.Mentions(deed), detect.RegistryKey(deed)
	return slices.ContainsFunc(blocks, func(f artifact.Fact) bool {
		subject := strings.ToLower(f.Subject)
		return key != "" && strings.Contains(subject, key) ||
			slices.ContainsFunc(names, func(name string) bool { return !isSystemFile(deed, name) && verify.HoldsToken(subject, name) })
	})
}
