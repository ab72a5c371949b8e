package tool

import (
	"context"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/query/ioc"
	"github.com/daubert-dfir/daubert/internal/query/sweep"
	"github.com/daubert-dfir/daubert/internal/verify"
)

type sweepInput struct {
	Indicators string `json:"indicators,omitempty" jsonschema:"The list itself: one a line, CSV or STIX"`
	Sweep      string `json:"sweep,omitempty" jsonschema:"Or an earlier sweep's id"`
	Paging
}

type sweepItem struct {
	// Sweep is set in the list of sweeps, where Value is the list's name.
	Sweep   string `json:"sweep,omitempty"`
	Status  string `json:"status" voice:"own" jsonschema:"seen, not seen, or why the entry was not swept"`
	Type    string `json:"type,omitempty"`
	Value   string `json:"value"`
	Line    int    `json:"line,omitempty"`
	Count   int64  `json:"count,omitempty"`
	Hosts   string `json:"hosts,omitempty"`
	First   string `json:"first,omitempty"`
	Last    string `json:"last,omitempty"`
	Records []ID   `json:"records,omitempty" jsonschema:"The earliest, of different hosts first"`
	File    string `json:"file,omitempty" jsonschema:"A collected file with this hash or name"`
}

var _ = register(Tool{
	Name: "sweep", Adds: true,
	Description: "Look for many indicators (addresses, domains, hashes, paths) on all hosts at once, as whole tokens. " +
		"The result goes into the report. Without arguments, lists earlier sweeps.",
}, runSweep)

func runSweep(ctx context.Context, c *Call, in sweepInput) (*Page[sweepItem], error) {
	stored, err := sweep.Current(c.Snapshot)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(in.Indicators) != "" {
		s, err := c.sweepFor(ctx, in.Indicators, stored)
		if err != nil {
			return nil, err
		}
		return c.sweepPage(s, in.Paging), nil
	}
	var items []sweepItem
	for _, s := range stored {
		if strings.EqualFold(s.ID, strings.TrimSpace(in.Sweep)) {
			return c.sweepPage(s, in.Paging), nil
		}
		items = append(items, sweepItem{Sweep: s.ID, Status: strings.Join(sweepNotes(s), " "), Value: excerpt(s.List, c.width())})
	}
	if in.Sweep != "" {
		return nil, mistake("no current sweep has the id %s; call sweep without arguments to list them", quoted(in.Sweep))
	}
	return pageOf(c, in.Paging, items), nil
}

// sweepFor does not sweep again for the next page.
func (c *Call) sweepFor(ctx context.Context, text string, stored []*sweep.Sweep) (s *sweep.Sweep, err error) {
	list, err := ioc.Read(strings.NewReader(text))
	if err != nil {
		return nil, mistake("indicators cannot be read: %v", err)
	} else if len(list.Indicators) == 0 && len(list.Unused) > 0 {
		return nil, mistake("nothing in indicators can be swept; line %d: %s", list.Unused[0].Line, list.Unused[0].Cause)
	} else if len(list.Indicators) == 0 {
		return nil, mistake("indicators holds only comments")
	}
	if i := slices.IndexFunc(stored, func(s *sweep.Sweep) bool { return s.SHA256 == list.SHA256 && !s.Outdated }); i >= 0 {
		return stored[i], nil
	}
	err = c.withGate(func(gate *verify.Gate) (err error) {
		s, err = sweep.Run(ctx, c.Case, gate, sweep.Request{
			List: list, Name: "a model's list", Author: c.Options.Author, Call: c.ID, Shown: sweep.DefaultShown,
		})
		return err
	})
	return s, err
}

func sweepNotes(s *sweep.Sweep) []string {
	if s.Outdated {
		return []string{s.Summary(), sweep.OutdatedNotice}
	}
	return []string{s.Summary()}
}

func (c *Call) sweepPage(s *sweep.Sweep, paging Paging) *Page[sweepItem] {
	page := &Page[sweepItem]{Notes: sweepNotes(s)}
	page.Notes[0] = s.ID + ": " + page.Notes[0]
	page.Notes = append(page.Notes, shorten(strings.Join(s.Limits, " "), c.room()/5))
	seen, missed := s.Seen(), s.NotSeen()
	page.fill(c, page, paging, len(s.Results)+len(s.Unused), func(i int) sweepItem {
		if i < len(seen) {
			return c.sweepItem("seen", seen[i])
		} else if i -= len(seen); i >= len(s.Unused) {
			return c.sweepItem("not seen", missed[i-len(s.Unused)])
		}
		u := s.Unused[i]
		return sweepItem{Status: "not swept: " + excerpt(u.Cause, c.width()), Value: excerpt(u.Text, c.width()), Line: u.Line}
	})
	return page
}

func (c *Call) sweepItem(status string, r sweep.Result) sweepItem {
	item := sweepItem{
		Status: status, Type: string(r.Type), Value: excerpt(r.Value, c.width()), Count: r.Count,
		Hosts: excerpt(r.HostNames(c.width()/25), c.width()), First: toSecond(r.First), Last: toSecond(r.Last),
	}
	for _, shown := range r.Records {
		if len(item.Records) == 0 || size(item.Records)+len(shown.ID) < c.width() {
			item.Records = append(item.Records, ID(shown.ID))
		}
	}
	if len(r.Files) > 0 {
		item.File = excerpt(r.Files[0].Path, c.width())
	}
	return item
}
