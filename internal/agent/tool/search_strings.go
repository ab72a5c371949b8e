package tool

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/needle"
	"github.com/daubert-dfir/daubert/internal/guard/external"
	"github.com/daubert-dfir/daubert/internal/query/rawfile"
)

type stringsInput struct {
	Text []string `json:"text" jsonschema:"Literal texts of 4 characters or more, in any letter case"`
	Files
	Paging
}

type stringsResult struct {
	Files       int     `json:"files_searched"`
	Occurrences []int64 `json:"occurrences" jsonschema:"Of each text"`
	Page[Row]
}

var _ = register(Tool{
	Name: "search_strings", Adds: true,
	Description: "Search the raw bytes of evidence files, such as a memory image, page file, program or disk image, " +
		"for texts in ASCII and UTF-16. " +
		"Each hit is a record with its offset and the string around it.",
}, searchStrings)

const (
	maxStringTexts = 20
	maxStringHits  = 1000
)

func searchStrings(ctx context.Context, c *Call, in stringsInput) (*stringsResult, error) {
	if _, err := needle.New(in.Text...); err != nil && len(in.Text) > 0 {
		return nil, mistake("%v", err)
	} else if len(in.Text) == 0 || len(in.Text) > maxStringTexts {
		return nil, mistake("give from 1 to %d texts", maxStringTexts)
	}
	out := &stringsResult{Occurrences: make([]int64, len(in.Text))}
	return out, c.withSources(ctx, in.Files, func(job external.Job, files []*source.Source) error {
		var hits []*record.Record
		owners, unread := map[*record.Source]*source.Source{}, 0
		for _, file := range files {
			found, err := rawfile.Search(ctx, job.Sealed, file, in.Text, (maxStringHits-len(hits))/len(in.Text))
			if failure := cmp.Or(job.Sealed.Err(), ctx.Err()); failure != nil {
				return failure
			} else if err != nil {
				unread++
				if unread == 1 {
					out.note("Some files could not be read, so no hit in them proves nothing: %s", excerpt(err.Error(), 200))
				}
				continue
			}
			out.Files, owners[&file.Source] = out.Files+1, file
			for i, f := range found {
				out.Occurrences[i] += f.Count
				hits = append(hits, f.Records...)
				out.TotalIsMinimum = out.TotalIsMinimum || f.More
			}
		}
		if len(files) == 1 && slices.Contains([]string{".zip", ".7z"}, strings.ToLower(path.Ext(files[0].Path))) {
			out.note("This is an archive, whose compressed bytes hide its strings; give a folder or a pattern of the files in it")
		}
		var err error
		out.fill(c, out, in.Paging, len(hits), func(i int) Row {
			err = cmp.Or(err, rawfile.Admit(ctx, c.Case, job.Sealed, c.ID, owners[hits[i].Source]))
			holds := func(text string) bool { return holding(strings.ToLower(text))(hits[i].Get("text")) }
			return c.row(hits[i], strings.ToLower(in.Text[max(0, slices.IndexFunc(in.Text, holds))]), "text", "file", "offset", "encoding")
		})
		return err
	})
}
