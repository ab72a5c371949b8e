package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/report"
)

// hostCoverage is one host's logs, drawn against one period.
type hostCoverage struct {
	*casefile.Host
	From, To time.Time
	// Main has the logs that findings mostly come from, and the largest. Rest has the others.
	Main, Rest []logBar
	// Omitted counts those that a case of many hosts has no room for.
	Omitted int
}

type logBar struct {
	casefile.Span
	Name string
	// Bar is the period that the log covers, and Findings that of the host's findings.
	Bar, Findings stretch
	// Earlier and Later are set if the log reaches past the period that is drawn.
	Earlier, Later bool
}

// stretch is a part of a bar's width, in percent. It is empty if there is nothing to draw.
type stretch struct{ Left, Width string }

const (
	mainBars     = 14
	maxBars      = 3000
	maxFilesRows = 2000
)

func (h *hostCoverage) stretchOf(first, last time.Time) stretch {
	if first.IsZero() {
		return stretch{}
	}
	const thinnest = 0.6
	place := func(t time.Time) float64 {
		return min(max(float64(t.Unix()-h.From.Unix())/float64(max(1, h.To.Unix()-h.From.Unix())), 0), 1) * 100
	}
	left := min(place(first), 100-thinnest)
	return stretch{fmt.Sprintf("%.2f%%", left), fmt.Sprintf("%.2f%%", max(place(last)-left, thinnest))}
}

// Hosts draws each host's logs. The period is that of its main logs, since file times reach back years.
func (v *view) Hosts() (hosts []hostCoverage) {
	found := map[string]*casefile.Span{}
	for _, f := range v.Ranked {
		found[f.Host] = cmp.Or(found[f.Host], &casefile.Span{})
		if f.Assessment.Counts {
			found[f.Host].Widen(1, f.Time, f.Time)
		}
	}
	for _, host := range v.Coverage.Hosts {
		var bars []logBar
		var main []casefile.Span
		for _, log := range host.Logs {
			bars = append(bars, logBar{Span: log, Name: cmp.Or(artifact.ShortChannel(log.Channel), log.Kind)})
			if slices.Contains(artifact.MainLogs, bars[len(bars)-1].Name) {
				main = append(main, log)
			}
		}
		if main == nil {
			main = host.Logs
		}
		h := hostCoverage{Host: host}
		h.From, h.To = usualPeriod(main)
		period := cmp.Or(found[host.Name], &casefile.Span{})
		for i := range bars {
			bars[i].Bar, bars[i].Findings = h.stretchOf(bars[i].First, bars[i].Last), h.stretchOf(period.First, period.Last)
			bars[i].Earlier, bars[i].Later = !bars[i].First.IsZero() && bars[i].First.Before(h.From), bars[i].Last.After(h.To)
		}
		slices.SortStableFunc(bars, func(a, b logBar) int { return cmp.Or(a.rank()-b.rank(), cmp.Compare(b.Count, a.Count)) })
		shown := min(len(bars), max(mainBars, maxBars/len(v.Coverage.Hosts)))
		h.Main, h.Rest, h.Omitted = bars[:min(shown, mainBars)], bars[min(shown, mainBars):shown], len(bars)-shown
		hosts = append(hosts, h)
	}
	return hosts
}

// usualPeriod spans the logs, but for an end that lies far from those of the others: a record of the image that the
// host was installed from, or of a clock that was wrong, would squeeze all else into a sliver.
func usualPeriod(logs []casefile.Span) (from, to time.Time) {
	const furthest = 4 // times the middle log's length
	var firsts, lasts []time.Time
	for _, log := range logs {
		if !log.First.IsZero() {
			firsts, lasts = append(firsts, log.First), append(lasts, log.Last)
		}
	}
	if firsts == nil {
		return from, to
	}
	slices.SortFunc(firsts, time.Time.Compare)
	slices.SortFunc(lasts, func(a, b time.Time) int { return b.Compare(a) })
	middle := len(firsts) / 2
	reach := furthest * max(lasts[middle].Unix()-firsts[middle].Unix(), 86400)
	from = firsts[slices.IndexFunc(firsts, func(t time.Time) bool { return firsts[middle].Unix()-t.Unix() <= reach })]
	to = lasts[slices.IndexFunc(lasts, func(t time.Time) bool { return t.Unix()-lasts[middle].Unix() <= reach })]
	if !from.Before(to) {
		return firsts[0], lasts[0]
	}
	return from, to
}

// rank puts the main logs first, then the other artifacts, then the other event logs.
func (b logBar) rank() int {
	if i := slices.Index(artifact.MainLogs, b.Name); i >= 0 {
		return i
	} else if b.Channel == "" {
		return len(artifact.MainLogs)
	}
	return len(artifact.MainLogs) + 1
}

func isLost(file casefile.File) bool {
	return file.Status == source.Failed || file.Status == source.Partial
}

// inventory is the evidence, summed up and file by file.
type inventory struct {
	Artifacts []*artifactTotal
	// Key has the files that findings cite or that could not be read in full, and Others the rest that were read.
	Key, Others     []casefile.File
	Omitted, Unread int
}

type artifactTotal struct {
	Name                       string
	Files, Unreadable, Records int64
}

// Inventory sorts the files.
func (v *view) Inventory() (inv inventory) {
	cited, totals := map[string]bool{}, map[string]*artifactTotal{}
	for _, f := range v.Findings {
		for _, r := range f.Records {
			cited[r.Source.ID] = true
		}
	}
	for _, file := range v.Coverage.Files {
		list := &inv.Others
		if cited[file.Source] || isLost(file) {
			list = &inv.Key
		}
		switch {
		case file.Status == casefile.Unread:
			inv.Unread++
		case len(*list) < maxFilesRows:
			*list = append(*list, file)
		default:
			inv.Omitted++
		}
		if file.Source == "" {
			continue
		}
		name := file.Artifact
		if parser := artifact.Named(name); parser != nil {
			name = parser.Title
		}
		totals[name] = cmp.Or(totals[name], &artifactTotal{Name: name})
		totals[name].Files++
		totals[name].Records += file.Records
		if isLost(file) {
			totals[name].Unreadable++
		}
	}
	inv.Artifacts = slices.SortedFunc(maps.Values(totals), func(a, b *artifactTotal) int { return cmp.Compare(a.Name, b.Name) })
	return inv
}

// Comparisons sums each cross-artifact check over the hosts.
func (v *view) Comparisons() (sums []report.CrossCheck) {
	for _, c := range v.CrossChecks {
		i := slices.IndexFunc(sums, func(sum report.CrossCheck) bool { return sum.Check == c.Check })
		if i < 0 {
			sums = append(sums, c)
			continue
		}
		sum := &sums[i]
		sum.Agrees, sum.Conflicts, sum.Lacks = sum.Agrees+c.Agrees, sum.Conflicts+c.Conflicts, cmp.Or(sum.Lacks, c.Lacks)
		sum.AbsenceExpected, sum.CannotTell = sum.AbsenceExpected+c.AbsenceExpected, sum.CannotTell+c.CannotTell
	}
	return sums
}
