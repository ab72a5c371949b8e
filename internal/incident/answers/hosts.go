package answers

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/injection"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
)

// Hosts gives what a case's hosts show together, with the whole logon graph and every item's count.
func Hosts(ctx context.Context, in Case) (*hosts.Picture, error) {
	survey, err := hosts.Read(ctx, in.Snapshot, in.Coverage)
	if err != nil {
		return nil, err
	}
	return analyse(in).picture(survey), nil
}

func (a *analysis) picture(survey *hosts.Survey) *hosts.Picture {
	in := hosts.Intrusion{Moves: a.moves(), States: a.states(), Onsets: map[string]hosts.Onset{}}
	// On a host with no action, such as one that was only passed through, the first logon stands for it.
	logons := slice.Filter(a.dated(), func(s *incident.Step) bool { return s.Is(event.Logon) })
	for _, s := range slices.Concat(slice.Filter(a.dated(), isAction), logons) {
		if _, known := in.Onsets[s.Host]; !known {
			in.Onsets[s.Host] = hosts.Onset{Time: s.Time, Note: hosts.Note{Findings: s.Findings, Records: s.Records[:1]}}
		}
	}
	// A rule's finding may also cite others' earlier records, so an incident's is dated by its steps.
	times := map[string]time.Time{}
	for _, s := range a.dated() {
		for _, id := range s.Findings {
			times[id] = cmp.Or(times[id], s.Time)
		}
	}
	values := map[string][]string{}
	for _, f := range a.Findings {
		for _, i := range f.Indicators {
			values[f.ID] = append(values[f.ID], i.Value)
		}
	}
	for _, s := range slices.Concat(a.signs, a.severe) {
		in.Signs = append(in.Signs, &hosts.Sign{
			ID: s.id, Host: s.host, Severity: s.Severity, Time: cmp.Or(times[s.id], s.time), TookEffect: s.tookEffect(), Values: values[s.id],
		})
	}
	return survey.Draw(in)
}

// states gives each host the most urgent state that it has.
func (a *analysis) states() map[string]hosts.State {
	states := map[string]hosts.State{}
	for _, s := range slices.Concat(a.signs, a.severe) {
		states[s.host] = hosts.Suspicious
	}
	for _, p := range a.sources {
		states[p.machine.Name] = hosts.Origin
	}
	for _, p := range a.reached {
		states[p.machine.Name] = hosts.Reached
	}
	for _, host := range a.compromised {
		states[host] = hosts.Compromised
	}
	return states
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

// Told gives a note on hosts as a statement.
func Told(note hosts.Note) Statement {
	return Statement{Text: note.Text, Findings: note.Findings, Records: note.Records}
}

// StateInWords says how a host stands, to follow its name.
func StateInWords(state hosts.State) string {
	return strings.NewReplacer("_", " ", string(hosts.Origin), "source of a hop").Replace(string(state))
}
