package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
)

type hostsInput struct {
	Section string `json:"section,omitempty" enum:"path ranking logons rare" jsonschema:"Default path"`
	Text    string `json:"text,omitempty" jsonschema:"Only items that hold this, such as a host or account"`
	Paging
}

type hostsItem struct {
	Text     string   `json:"text" voice:"own"`
	Item     string   `json:"item,omitempty"`
	Findings []string `json:"findings,omitempty"`
	Records  []ID     `json:"records,omitempty"`
}

var _ = register(Tool{
	Name: "hosts",
	Description: "Across hosts. path: the first host and the intruder's hops. ranking: with zones and clock changes. " +
		"logons: who went where. rare: on how many hosts each service, task, autostart and hash is.",
}, acrossHosts)

func acrossHosts(ctx context.Context, c *Call, in hostsInput) (*Page[hostsItem], error) {
	now, err := answers.Read(c.Case, c.Snapshot)
	if err != nil {
		return nil, err
	}
	picture, err := answers.Hosts(ctx, now)
	if err != nil {
		return nil, err
	}
	sought := strings.ToLower(strings.TrimSpace(in.Text))
	notes := slices.DeleteFunc(hostsSection(picture, in.Section), func(n hosts.Note) bool {
		return !strings.Contains(strings.ToLower(n.Text), sought)
	})
	page := &Page[hostsItem]{}
	if len(picture.Path) == 0 && (in.Section == "" || in.Section == "path") {
		page.note("No logon from one machine to another is taken for an intruder's; the logons section lists them all")
	}
	page.fill(c, page, in.Paging, len(notes), func(i int) hostsItem {
		const mostCited = 4
		n := notes[i]
		text, quoted, _ := strings.Cut(n.Text, itemFollows)
		item := hostsItem{
			Text: shorten(text, c.room()/2), Item: excerpt(quoted, c.width()), Findings: n.Findings[:min(len(n.Findings), mostCited)],
		}
		for _, id := range n.Records[:min(len(n.Records), mostCited)] {
			item.Records = append(item.Records, ID(id))
		}
		return item
	})
	return page, nil
}

// itemFollows parts our words from an item's, which have not been screened yet.
const itemFollows = "\x00"

// joined makes one note of several.
func joined(lead string, notes ...hosts.Note) hosts.Note {
	whole := hosts.Note{Text: lead}
	for _, n := range notes {
		whole.Text = whole.Text + " " + n.Text
		whole.Records = append(whole.Records, n.Records...)
		whole.Findings = slice.With(whole.Findings, n.Findings...)
	}
	return whole
}

func hostsSection(p *hosts.Picture, section string) (notes []hosts.Note) {
	switch section {
	case "ranking":
		for _, h := range p.Ranked {
			about := slices.Concat(h.Reasons, h.Identity)
			if h.Zone != "" {
				about = append(about, hosts.Note{Text: "Time zone: " + h.Zone + "."})
			}
			for _, change := range slices.Backward(h.Clock) {
				about = append(about, hosts.Note{Text: fmt.Sprintf("The clock was %s.", change), Records: []string{change.Record}})
			}
			notes = append(notes, joined(fmt.Sprintf("%d. %s: %s.", h.Rank, h.Name, answers.StateInWords(h.State)), about...))
		}
	case "logons":
		for _, l := range p.Logons {
			notes = append(notes, hosts.Note{Records: []string{l.Record}, Text: fmt.Sprintf("%s to %s, %s; records: %d, %s to %s",
				l.From, l.To, hosts.Hop{LogonType: l.LogonType, Account: l.Account}.Means(), l.Count, toSecond(l.First), toSecond(l.Last))})
		}
	case "rare":
		for _, r := range p.Rare {
			notes = append(notes, hosts.Note{Findings: r.Findings, Records: []string{r.Record},
				Text: fmt.Sprintf("%s on %d of %d hosts: %s", r.Kind, r.On, r.Of, strings.Join(r.Hosts, ", ")) + itemFollows + r.Name + " " + r.Value})
		}
	default:
		if p.First != nil {
			notes = append(notes, joined("First host.", append([]hosts.Note{p.First.Note}, p.First.Doubts...)...))
		}
		for _, h := range p.Path {
			notes = append(notes, joined(fmt.Sprintf("Hop %d (%s support), %s", h.Number, h.Support, h.Sentence()),
				append([]hosts.Note{h.Note}, h.Doubts...)...))
		}
		for _, limit := range p.Limits {
			notes = append(notes, hosts.Note{Text: limit})
		}
	}
	return notes
}
