package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
)

func hostsCommand(a *app) *cobra.Command {
	var asJSON, logons, rare bool
	cmd := &cobra.Command{
		Use: "hosts CASE", Short: "Rank the hosts, and trace the intruder's path between them", Args: arguments("CASE"),
		Example: "  daubert hosts c\n  daubert hosts c --logons\n  daubert hosts c --rare | head -50",
		RunE: func(cmd *cobra.Command, args []string) error {
			if logons && rare {
				return usage("give --logons or --rare, not both")
			}
			return withCase(args[0], func(c *casefile.Case) error {
				in, err := readForAnswers(c)
				if err == nil {
					err = a.sayUntraced(in.Case)
				}
				if err != nil {
					return err
				}
				p, err := answers.Hosts(cmd.Context(), in)
				switch {
				case err != nil:
					return err
				case logons:
					a.printLogons(p.Logons, asJSON)
				case rare:
					a.printRare(p.Rare, asJSON)
				case asJSON:
					a.printHostsJSON(p)
				default:
					a.printHosts(p)
				}
				for _, limit := range p.Limits {
					a.say("%s", limit)
				}
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&logons, "logons", false, "list who logged on from where to where, the least usual first")
	cmd.Flags().BoolVar(&rare, "rare", false, "count on how many hosts each service, task, autostart and hash is, the rarest first")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return cmd
}

// summariseHosts says after a triage of several hosts where the intrusion began, and where it went.
func (a *app) summariseHosts(p *hosts.Picture) {
	if p == nil || p.First == nil || len(p.Path) == 0 || len(p.Ranked) < 2 {
		return
	}
	a.print("First host: %s, at %s. The path:", p.First.Host, a.moment(p.First.Time))
	for _, h := range p.Path[:min(len(p.Path), summaryFindings)] {
		a.print("  %s -> %s  %s", h.From, h.To, h.Means())
	}
	if more := len(p.Path) - summaryFindings; more > 0 {
		a.print("  and %s", words.Count(more, "more hop"))
	}
	a.print("")
}

func (a *app) printHostsJSON(p *hosts.Picture) {
	type typed struct {
		Type string `json:"type"`
	}
	for _, h := range p.Ranked {
		a.printJSON(struct {
			typed
			hosts.Host
		}{typed{"host"}, h})
	}
	for _, h := range p.Path {
		a.printJSON(struct {
			typed
			hosts.Hop
		}{typed{"hop"}, h})
	}
	if p.First != nil {
		a.printJSON(struct {
			typed
			*hosts.First
		}{typed{"first"}, p.First})
	}
}

// printNote prints a sentence with the first few of the things that it cites.
func (a *app) printNote(lead string, note hosts.Note) {
	const most = 4
	cited := slices.Clone(note.Findings[:min(len(note.Findings), most)])
	if len(note.Findings) > most {
		cited = append(cited, "…")
	}
	if cited = append(cited, note.Records[:min(len(note.Records), most)]...); len(cited) > 0 {
		note.Text += " [" + strings.Join(cited, " ") + "]"
	}
	a.print("%s%s", lead, a.local(note.Text))
}

func (a *app) printHosts(p *hosts.Picture) {
	if p.First != nil {
		a.printNote("First host: ", p.First.Note)
		for _, doubt := range p.First.Doubts {
			a.printNote("  Doubt: ", doubt)
		}
		a.print("")
	}
	if len(p.Path) == 0 {
		a.print("Path: no logon from one machine to another is taken for an intruder's.")
	} else {
		a.print("Path:")
	}
	for _, h := range p.Path {
		a.print("%3d  %s  %s -> %s  %s (%s support)", h.Number, a.recorded(h.Time, h.Assumed), h.From, h.To, h.Means(), h.Support)
		a.printNote("     ", h.Note)
		for _, doubt := range h.Doubts {
			a.printNote("     Doubt: ", doubt)
		}
	}
	a.print("")
	var rows [][]string
	for _, h := range p.Ranked {
		earliest := a.time(h.Earliest)
		if !h.Earliest.IsZero() {
			earliest += h.Assumed.Aside()
		}
		rows = append(rows, []string{
			strconv.Itoa(h.Rank), h.Name, answers.StateInWords(h.State),
			strconv.Itoa(h.Findings), earliest, cmp.Or(h.Zone, "-"),
		})
	}
	a.printTable([]string{"RANK", "HOST", "STATE", "FINDINGS", "EARLIEST SIGN (UTC)", "TIME ZONE"}, rows)
	for _, h := range p.Ranked {
		a.printHost(h)
	}
}

func (a *app) printHost(h hosts.Host) {
	notes := slices.Concat(h.Reasons, h.Identity)
	const most = 3
	for _, change := range h.Clock[max(0, len(h.Clock)-most):] {
		notes = append(notes, hosts.Note{Text: fmt.Sprintf("The clock was %s.", change), Records: []string{change.Record}})
	}
	if len(h.Clock) > most {
		notes = append(notes, hosts.Note{Text: "--json lists " + words.Count(len(h.Clock)-most, "earlier change") + " of the clock."})
	}
	if len(notes) > 0 {
		a.print("")
		a.print("%s", h.Name)
	}
	for _, note := range notes {
		a.printNote("  ", note)
	}
}

func (a *app) printLogons(logons []hosts.Logon, asJSON bool) {
	if len(logons) == 0 {
		a.say("the evidence shows no logon from one machine to another")
	}
	header := []string{"HOP", "FROM", "TO", "ACCOUNT", "LOGON TYPE", "RECORDS", "FIRST (UTC)", "LAST (UTC)", "FIRST RECORD"}
	printList(a, logons, asJSON, header, func(l hosts.Logon) []string {
		hop := "-"
		if l.Hop > 0 {
			hop = strconv.Itoa(l.Hop)
		}
		first, last := a.recorded(l.First, l.Assumed), a.time(l.Last)
		return []string{hop, l.From, l.To, cmp.Or(l.Account, "-"), hosts.InWords(l.LogonType), words.Number(l.Count), first, last, l.Record}
	})
}

func (a *app) printRare(items []hosts.Rare, asJSON bool) {
	if len(items) == 0 {
		a.say("the evidence shows no service, task, autostart or hash")
	}
	printList(a, items, asJSON, []string{"HOSTS", "SUCH AS", "KIND", "RECORD", "ITEM"}, func(r hosts.Rare) []string {
		item := strings.TrimSpace(r.Name + "  " + r.Value + "  " + strings.Join(r.Findings, " "))
		return []string{fmt.Sprintf("%d of %d", r.On, r.Of), r.Hosts[0], r.Kind, r.Record, item}
	})
}
