package tool

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

type summaryInput struct {
	Host   string `json:"host,omitempty"`
	Offset int    `json:"offset,omitempty" jsonschema:"The last page's next_offset"`
}

type caseSummary struct {
	Case      string `json:"case"`
	Synthetic bool   `json:"synthetic,omitempty" jsonschema:"The evidence is demo data"`
	// Findings counts by status, and Severities those that stand.
	Findings   map[finding.Status]int `json:"findings"`
	Severities map[string]int         `json:"standing_by_severity"`
	// Folders is given only where commands may be run.
	Folders []string `json:"evidence_folders,omitempty"`
	Page[hostBrief]
}

type hostBrief struct {
	Host     string `json:"host"`
	Aliases  string `json:"earlier_names,omitempty"`
	Platform string `json:"platform,omitempty"`
	Findings int    `json:"standing_findings"`
	// Activity is the period of the standing findings of medium severity or above.
	Activity string            `json:"findings_period,omitempty"`
	Logs     string            `json:"event_logs_period,omitempty"`
	Records  map[string]int64  `json:"records"`
	Logging  map[string]string `json:"logging,omitempty"`
	Missing  string            `json:"not_collected,omitempty"`
}

var _ = register(Tool{
	Name: "case_summary",
	Description: "Start here. The hosts, their kinds of record and periods, what logging was on, what was not collected, " +
		"and how many findings there are.",
}, summariseCase)

func summariseCase(_ context.Context, c *Call, in summaryInput) (*caseSummary, error) {
	name, err := c.hostName(in.Host)
	if err != nil {
		return nil, err
	}
	findings, err := c.findings()
	if err != nil {
		return nil, err
	}
	out := &caseSummary{Case: c.Case.ID, Synthetic: c.Case.Synthetic, Findings: map[finding.Status]int{}, Severities: map[string]int{}}
	for _, f := range findings {
		if name != "" && f.Host != name {
			continue
		}
		out.Findings[f.Status]++
		if f.Stands() {
			out.Severities[f.Severity]++
		}
	}
	for _, sentence := range casefile.Unfinished(c.Coverage.Runs) {
		out.note("%s", strings.TrimSuffix(sentence, "."))
	}
	if gaps := len(c.Coverage.Problems) + len(c.Coverage.Lost()); gaps > 0 {
		out.note("%s could not be read in full; see list_files", words.Count(gaps, "file"))
	}
	for _, root := range c.Case.Evidence {
		if !c.Options.AllowCommands || in.Offset > 0 {
			break
		}
		if size(out.Folders) > c.room()/8 {
			out.Folders = append(out.Folders, fmt.Sprintf("%s%d items]", cutMark, len(c.Case.Evidence)-len(out.Folders)))
			break
		}
		if folder, err := c.Case.Locate(root, nil); err == nil {
			out.Folders = append(out.Folders, folder)
		}
	}
	hosts := slice.Filter(c.Coverage.Hosts, func(h *casefile.Host) bool { return name == "" || h.Name == name })
	out.fill(c, out, Paging{Offset: in.Offset}, len(hosts), func(i int) hostBrief { return briefHost(hosts[i], findings) })
	return out, nil
}

func briefHost(h *casefile.Host, findings []*finding.Finding) hostBrief {
	brief := hostBrief{
		Host: h.Name, Aliases: shorten(strings.Join(h.Aliases, ", "), 120), Platform: string(h.Platform), Missing: strings.Join(h.Missing, ", "),
		Logs: period(h.Period(func(s casefile.Span) bool { return s.Channel != "" })), Records: map[string]int64{}, Logging: map[string]string{},
	}
	for _, span := range h.Logs {
		brief.Records[span.Kind] += span.Count
	}
	for _, logging := range h.Logging {
		brief.Logging[logging.Name] = logging.State
	}
	var activity casefile.Span
	for _, f := range findings {
		if f.Host != h.Name || !f.Stands() {
			continue
		}
		brief.Findings++
		if severityRank(f) >= severityRankOf("medium") && record.Plausible(f.Time) {
			activity.Widen(1, f.Time, f.Time)
		}
	}
	brief.Activity = period(activity)
	return brief
}

func period(span casefile.Span) string {
	if span.First.IsZero() {
		return ""
	}
	return fmt.Sprint(toSecond(span.First), " to ", toSecond(span.Last))
}

func toSecond(t time.Time) string {
	if !record.Plausible(t) {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
