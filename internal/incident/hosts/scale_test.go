package hosts_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
	"github.com/daubert-dfir/daubert/internal/testkit/hoststest"
)

// BenchmarkThousandHosts draws the picture of a month on 1,000 hosts, each with 1,000 items, of which an intruder takes 50.
func BenchmarkThousandHosts(b *testing.B) {
	const victims = 50
	e := hoststest.New(1, 995)
	for range 30 {
		e.Day()
	}
	e.Wait(time.Hour)
	from := hoststest.Outside(hoststest.Intruder)
	for _, to := range append(slices.Clone(e.Machines[500:500+victims-1]), e.Machines[0]) {
		e.Plunder(e.Desktop(from, to, "helpdesk"))
		from = to
	}
	var known []*casefile.Host
	var summaries []*activity.Summary
	for i, m := range e.Machines {
		known = append(known, &casefile.Host{Name: m.Host()})
		summary := summarise(m, slices.Concat(slices.Collect(maps.Values(m.Logs))...))
		for n := range 1000 {
			item := activity.Item{
				Host: m.Host(), Kind: activity.Service, Name: fmt.Sprint("Service", n), Value: fmt.Sprintf(`%%SystemRoot%%\System32\s%d.exe`, n),
			}
			if n >= 500 {
				item.Kind, item.Name = activity.Hash, fmt.Sprintf("sha1:%040x", n+n/950*i*1000)
			}
			summary.Items = append(summary.Items, item)
		}
		summaries = append(summaries, summary)
	}
	signs, compromised := signsOf(e)
	for b.Loop() {
		survey := hosts.NewSurvey(known)
		for i, summary := range summaries {
			survey.Add(fmt.Sprint(i), known[i].Name, summary)
		}
		if p := survey.Conclude(signs, compromised); len(p.Path) != victims {
			b.Fatalf("%d hops: %q", len(p.Path), moves(p))
		}
	}
}
