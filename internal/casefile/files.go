package casefile

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
)

// What can become of a file besides being parsed.
const (
	Companion source.Status = "companion" // read along with another
	Unread    source.Status = "unread"    // not a kind that Daubert reads
	Skipped   source.Status = "skipped"   // left alone on purpose
)

// File is one row of the coverage table.
type File struct {
	Host      string        `json:"host"`
	Path      string        `json:"path"`
	Status    source.Status `json:"status"`
	Artifact  string        `json:"artifact,omitempty"`
	Source    string        `json:"source,omitempty"`
	SHA256    string        `json:"sha256,omitempty"`
	Records   int64         `json:"records"`
	Recovered int64         `json:"recovered,omitempty"`
	First     time.Time     `json:"first,omitzero"`
	Last      time.Time     `json:"last,omitzero"`
	Remarks   []string      `json:"remarks,omitempty"`
	// Assumed is what its times rest on.
	Assumed record.Assumed `json:"assumed,omitempty"`
}

// Files tells what became of every file.
func (c *Coverage) Files() (files []File) {
	listed := map[string]bool{}
	for _, s := range c.Sources {
		period := s.Period()
		listed[s.Root+"/"+s.Place()] = true
		files = append(files, File{
			Host: cmp.Or(strings.Join(s.hosts(), ", "), s.Host), Path: s.Place(), Status: s.Status, Artifact: s.Artifact,
			Source: s.ID, SHA256: s.SHA256, Assumed: s.Assumed.OfTime(),
			Records: s.Records, Recovered: s.Recovered, First: period.First, Last: period.Last, Remarks: slices.Concat(s.Damage, s.Notes),
		})
	}
	for _, s := range c.Sources {
		for i, input := range s.Inputs {
			if place := path.Join(s.Collection, input); !listed[s.Root+"/"+place] {
				listed[s.Root+"/"+place] = true
				files = append(files,
					File{Host: s.Host, Path: place, Status: Companion, Artifact: s.Artifact, SHA256: s.Companions[i].SHA256})
			}
		}
	}
	for _, p := range c.Problems {
		files = append(files, File{Path: p.Path, Status: source.Failed, Remarks: []string{strings.TrimSuffix(p.Cause+"; "+p.Hint, "; ")}})
	}
	for _, p := range c.Skipped {
		files = append(files, File{Path: p.Path, Status: Skipped, Remarks: []string{p.Cause}})
	}
	for _, collection := range c.Collections {
		like := map[string][]string{}
		for _, file := range collection.UnreadEvidence {
			like[file.Path] = []string{"it looks like " + file.Like}
		}
		for _, name := range collection.Unread {
			file := File{Path: name, Status: Unread}
			if collection.Volume {
				file.Host, file.Path = collection.Host, path.Join(collection.Name, name)
			}
			file.Remarks = like[file.Path]
			files = append(files, file)
		}
	}
	return files
}
