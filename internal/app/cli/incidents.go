package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/report"
)

func incidentsCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "incidents CASE", Short: "Tell each incident step by step, with the links that join the steps", Args: arguments("CASE"),
		Long: "Tell each incident step by step, with the links that join the steps.\n" +
			"A link is recorded when both records hold the same identifier, and circumstantial when only account and time agree.",
		RunE: func(cmd *cobra.Command, args []string) error {
			return withCase(args[0], func(c *casefile.Case) error {
				in, err := readForAnswers(c)
				if err != nil {
					return err
				}
				told, err := answers.Of(cmd.Context(), in)
				if err != nil {
					return err
				}
				printEach(a, told.Incidents, asJSON, a.printIncident)
				switch {
				case len(told.Incidents) > 0 && !asJSON:
					a.print("* marks an anchor. A step without a link leads to others, or shares a finding with a linked one.")
					if len(told.Leads) > 0 {
						a.print("Apart from this, the report lists %s to check.", words.Count(len(told.Leads), "lead"))
					}
				case !asJSON:
					a.print("No incident was found. %s", a.local(told.Summary.Text))
					a.printLeads(told.Leads, len(told.Leads), true)
				case len(told.Incidents) == 0:
					a.say("no incident was found; the case has %s to check", words.Count(len(told.Leads), "lead"))
				}
				return a.sayUntraced(in.Case)
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object an incident, with its steps and links")
	return cmd
}

func readForAnswers(c *casefile.Case) (answers.Case, error) {
	snapshot, err := c.Snapshot()
	if err != nil {
		return answers.Case{}, err
	}
	return answers.Read(c, snapshot)
}

// sayUntraced is sayUnfinished for the commands that rest on links.
func (a *app) sayUntraced(in incident.Case) error {
	for _, warning := range report.Untraced(in) {
		a.say("%s", warning)
	}
	return a.sayUnfinished(in.Snapshot)
}

func (a *app) printIncident(one *incident.Incident) {
	a.print("Incident %s: %s, %s and %s", one.ID,
		words.Count(len(one.Steps), "step"), words.Count(len(one.Links), "link"), words.Count(len(one.Findings), "finding"))
	a.print("%s", a.local(one.Story))
	byHost := map[string][]*report.ToldStep{}
	for _, s := range report.Tell(one) {
		byHost[s.Host] = append(byHost[s.Host], s)
	}
	for _, host := range one.Hosts {
		a.print("")
		a.print("On %s (times in %s)", host, a.zone())
		for _, s := range byHost[host] {
			a.printStep(s)
		}
	}
	a.print("")
}

func (a *app) printStep(s *report.ToldStep) {
	mark, width := " ", len(a.time(time.Unix(0, 0)))
	if s.Anchor {
		mark = "*"
	}
	a.print("%4d%s %-*s  %s", s.Number, mark, width, a.time(s.Time), s.Text+s.Assumed.Aside())
	detail := func(text string) { a.print("%*s%s", width+8, "", text) }
	if command := s.Command(); command != "" {
		detail("> " + words.Clip(command, 200))
	}
	for _, join := range s.Joins {
		detail("link: " + join.Words())
	}
	detail(strings.TrimSuffix("record "+strings.Join(s.Records, ", ")+"; "+strings.Join(s.Findings, ", "), "; "))
}

// printLeads lists the worst leads, up to most.
func (a *app) printLeads(leads []answers.Lead, most int, withHost bool) {
	if len(leads) == 0 {
		return
	}
	a.print("")
	a.print("%s to check, which no link joins to an incident and nothing explains:", words.Count(len(leads), "lead"))
	columns := func(id, first, severity, host, title string) []string {
		if withHost {
			return []string{id, first, severity, host, title}
		}
		return []string{id, first, severity, title}
	}
	header := columns("ID", "FIRST (UTC)", "SEVERITY", "HOST", "READ AS")
	printList(a, leads[:min(len(leads), most)], false, header, func(l answers.Lead) []string {
		title := words.Clip(l.Title, 70)
		if len(l.Findings) > 1 {
			title += " (" + words.Count(len(l.Findings), "finding") + ")"
		}
		return columns(l.Findings[0], a.recorded(l.First, l.Assumed), l.Severity, l.Host, title)
	})
	if len(leads) > most {
		a.print("and %d more that are no more urgent", len(leads)-most)
	}
}
