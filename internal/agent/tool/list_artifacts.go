package tool

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

type artifactsInput struct {
	Kind string `json:"kind,omitempty" jsonschema:"Describe this kind: its caveat and fields, or for evtx its logs"`
	Host string `json:"host,omitempty"`
	Paging
}

type artifactItem struct {
	Name    string `json:"name" jsonschema:"A kind of record, a field or an event log"`
	About   string `json:"about,omitempty" voice:"own"`
	Proves  string `json:"proves,omitempty"`
	Records int64  `json:"records,omitempty"`
	Period  string `json:"period,omitempty"`
}

var _ = register(Tool{
	Name: "list_artifacts",
	Description: "Coverage: the kinds of record in this case, what each proves, their number and period. " +
		"Check it before saying that something is absent.",
}, listArtifacts)

func listArtifacts(_ context.Context, c *Call, in artifactsInput) (*Page[artifactItem], error) {
	host, err := c.hostName(in.Host)
	if err != nil {
		return nil, err
	}
	kinds, err := c.kindsNamed([]string{in.Kind})
	if err != nil {
		return nil, err
	}
	var items []artifactItem
	spans := c.spansBy(host, func(span casefile.Span) string { return span.Kind })
	for _, entry := range artifact.Catalogue() {
		span := spans[entry.Kind]
		if kinds == nil && span.Count > 0 || slices.Contains(kinds, entry.Kind) {
			items = append(items, artifactItem{entry.Kind, entry.About, entry.Verbs(), span.Count, period(span)})
		}
	}
	if len(kinds) != 1 {
		return pageOf(c, in.Paging, items), nil
	}
	kind := artifact.KindNamed(kinds[0])
	items = append(items, artifactItem{Name: "(time)", About: kind.Time}, artifactItem{Name: "(caveat)", About: kind.Caveat})
	if kind != artifact.Event {
		for _, field := range kind.Fields {
			items = append(items, artifactItem{Name: field.Name, About: field.Meaning})
		}
		return pageOf(c, Paging{cmp.Or(in.Limit, len(items)), in.Offset}, items), nil
	}
	logs := c.spansBy(host, func(span casefile.Span) string { return span.Channel })
	delete(logs, "")
	for _, channel := range slices.SortedFunc(maps.Keys(logs), func(a, b string) int {
		return cmp.Or(artifact.LogRank(a)-artifact.LogRank(b), cmp.Compare(logs[b].Count, logs[a].Count), cmp.Compare(a, b))
	}) {
		items = append(items, artifactItem{Name: excerpt(channel, 200), Records: logs[channel].Count, Period: period(logs[channel])})
	}
	note := fmt.Sprintf("count_by with field %s and where %s=NAME gives a log's event ids", artifact.EventIDField, artifact.ChannelField)
	return pageOf(c, in.Paging, items, note), nil
}

func (c *Call) spansBy(host string, key func(casefile.Span) string) map[string]casefile.Span {
	joined := map[string]casefile.Span{}
	for _, s := range c.Sources {
		for _, span := range s.Spans {
			if host == "" || span.Host == host {
				whole := joined[key(span)]
				whole.Widen(span.Count, span.First, span.Last)
				joined[key(span)] = whole
			}
		}
	}
	return joined
}

type filesInput struct {
	Text   string `json:"text,omitempty" jsonschema:"Part of a path"`
	Host   string `json:"host,omitempty"`
	Status string `json:"status,omitempty" enum:"parsed partial failed companion unread skipped"`
	Paging
}

type fileItem struct {
	Path     string        `json:"path"`
	Host     string        `json:"host,omitempty"`
	Status   source.Status `json:"status"`
	Artifact string        `json:"artifact,omitempty"`
	Records  int64         `json:"records,omitempty"`
	Period   string        `json:"period,omitempty"`
	Remarks  string        `json:"remarks,omitempty"`
}

var _ = register(Tool{
	Name: "list_files",
	Description: "The evidence files, also those inside archives and images, and whether each was parsed. Damaged ones come first. " +
		"unread means that no parser knows it; read_evidence can still show it.",
}, listFiles)

func listFiles(_ context.Context, c *Call, in filesInput) (*Page[fileItem], error) {
	host, err := c.hostName(in.Host)
	if err != nil {
		return nil, err
	}
	sought := plainPath(strings.Trim(in.Text, "* "))
	files := slice.Filter(c.Coverage.Files(), func(f casefile.File) bool {
		ofHost := host == "" || f.Host == "" || slices.Contains(strings.Split(f.Host, ", "), host)
		return ofHost && (in.Status == "" || string(f.Status) == in.Status) && strings.Contains(plainPath(f.Path), sought)
	})
	damage := map[source.Status]int{source.Failed: 2, source.Partial: 1}
	slices.SortStableFunc(files, func(a, b casefile.File) int { return damage[b.Status] - damage[a.Status] })
	page := &Page[fileItem]{}
	page.fill(c, page, in.Paging, len(files), func(i int) fileItem {
		f := files[i]
		item := fileItem{
			Path: excerpt(f.Path, c.room()/3), Status: f.Status, Artifact: f.Artifact, Records: f.Records,
			Period: period(casefile.Span{First: f.First, Last: f.Last}), Remarks: excerpt(strings.Join(f.Remarks, "; "), c.room()/4),
		}
		if len(c.Coverage.Hosts) > 1 {
			item.Host = shorten(f.Host, 100)
		}
		return item
	})
	return page, nil
}
