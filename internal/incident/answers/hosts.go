package answers

import (
	"context"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/injection"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
)

// Hosts gives what a case's hosts show together, with the whole logon graph and every item's count.
func Hosts(ctx context.Context, c *casefile.Case) (*hosts.Picture, error) {
	snapshot, err := c.Snapshot()
	if err != nil {
		return nil, err
	}
	in, err := Read(c, snapshot)
	if err != nil {
		return nil, err
	}
	survey, err := surveyHosts(ctx, in)
	if err != nil {
		return nil, err
	}
	return analyse(in).picture(survey), nil
}

// maxLogonsFetched bounds the logons that are read from the store because a summary thinned them out.
const maxLogonsFetched = 200

func surveyHosts(ctx context.Context, in Case) (*hosts.Survey, error) {
	logons := map[string][]finding.Lead{}
	for _, f := range in.Findings {
		for _, lead := range logonsOf(f) {
			source, _, _ := record.SplitID(lead.Record)
			if !slices.ContainsFunc(logons[source], func(known finding.Lead) bool { return known.Record == lead.Record }) {
				logons[source] = append(logons[source], lead)
			}
		}
	}
	survey, screen, fetched := hosts.NewSurvey(in.Coverage.Hosts), QuarantineOf(in.Findings).screener(), 0
	for _, s := range in.Coverage.Sources {
		summary, err := in.Snapshot.Activity(ctx, s)
		if err != nil {
			return nil, err
		}
		survey.Add(s.ID, s.Host, screen(summary))
		if !slices.ContainsFunc(summary.Traces, (*activity.Trace).IsThinnedLogon) {
			continue
		}
		var exact activity.Collector
		for _, lead := range logons[s.ID][:min(len(logons[s.ID]), maxLogonsFetched-fetched)] {
			fetched++
			err := in.Snapshot.Scan(ctx, []*casefile.Source{s}, casefile.Query{From: lead.Time, To: lead.Time},
				func(r *record.Record) error {
					exact.Add(r)
					return nil
				})
			if err != nil {
				return nil, err
			}
		}
		survey.Add(s.ID, s.Host, screen(exact.Summary()))
	}
	return survey, nil
}

// logonsOf lists the logons that a finding cites, or that began its sessions.
func logonsOf(f *finding.Finding) (logons []finding.Lead) {
	for _, lead := range f.Leads {
		if lead.Relation == "logon" && !lead.Time.IsZero() {
			logons = append(logons, lead)
		}
	}
	for _, r := range f.Records {
		if logon, _ := artifact.EventOf(r, event.Logon); logon.Get(event.SessionID) != "" && record.Plausible(r.Time) {
			logons = append(logons, finding.Lead{Record: r.ID(), Time: r.Time})
		}
	}
	return logons
}

func (a *analysis) picture(survey *hosts.Survey) *hosts.Picture {
	byID := map[string]*finding.Finding{}
	for _, f := range a.Findings {
		byID[f.ID] = f
	}
	var signs []*hosts.Sign
	for _, s := range a.signs {
		made := &hosts.Sign{ID: s.id, Host: s.host, Severity: s.Severity, Time: s.time, TookEffect: s.tookEffect(),
			Approved: s.Review.State == review.Approved}
		made.Accounts = s.accounts
		for _, f := range s.facts {
			made.Records, made.Sessions = append(made.Records, f.ID()), with(made.Sessions, detect.Session(f.Record))
		}
		for _, lead := range logonsOf(byID[s.id]) {
			made.Logons = append(made.Logons, lead.Record)
		}
		for _, i := range byID[s.id].Indicators {
			made.Values = append(made.Values, i.Value)
		}
		signs = append(signs, made)
	}
	return survey.Conclude(signs, a.compromised)
}

// A report holds only so much of the long lists. `daubert hosts` prints them whole.
const maxLogonsListed, maxRareListed = 200, 100

// shortened cuts the long lists, and takes out text that is aimed at a model.
func (a *analysis) shortened(p *hosts.Picture) *hosts.Picture {
	if usual := slices.IndexFunc(p.Rare, func(r hosts.Rare) bool { return !r.IsRare() }); usual >= 0 {
		p.Rare = p.Rare[:usual]
	}
	p.Logons, p.Rare = slices.Clone(p.Logons[:min(len(p.Logons), maxLogonsListed)]), slices.Clone(p.Rare[:min(len(p.Rare), maxRareListed)])
	for i := range p.Rare {
		a.withhold(&p.Rare[i].Name, &p.Rare[i].Value)
	}
	return p
}

// withhold replaces the values from the evidence that hold text aimed at a model.
func (held Quarantine) withhold(values ...*string) {
	for _, value := range values {
		if _, aimed := injection.Text([]byte(*value)); aimed || held.IsQuarantined(*value) {
			*value = Withheld
		}
	}
}

// screener gives a function that takes such text out of a summary's names, before sentences are written around them.
func (held Quarantine) screener() func(*activity.Summary) *activity.Summary {
	screened := map[string]string{}
	screen := func(value *string) {
		clean, known := screened[*value]
		if !known {
			clean = *value
			held.withhold(&clean)
			screened[*value] = clean
		}
		*value = clean
	}
	return func(summary *activity.Summary) *activity.Summary {
		for _, t := range summary.Traces {
			if t != nil {
				screen(&t.Account)
				screen(&t.Peer)
			}
		}
		for i := range summary.Clock {
			screen(&summary.Clock[i].Program)
		}
		return summary
	}
}

// Told gives a note on hosts as a statement.
func Told(note hosts.Note) Statement {
	return Statement{Text: note.Text, Findings: note.Findings, Records: note.Records}
}

// HopTold gives a hop as one statement.
func HopTold(h hosts.Hop) Statement {
	told := Told(h.Note)
	told.Text = h.Sentence() + " " + told.Text
	if h.OrderUncertain {
		told.Text += " A clock makes its place in the order uncertain."
	}
	return told
}

// StateInWords says how a host stands, to follow its name.
func StateInWords(state hosts.State) string {
	return strings.NewReplacer("_", " ", string(hosts.Origin), "source of a hop").Replace(string(state))
}
