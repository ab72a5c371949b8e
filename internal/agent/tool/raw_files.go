package tool

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/guard/external"
	"github.com/daubert-dfir/daubert/internal/query/rawfile"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// Files is the arguments that choose files of the evidence.
type Files struct {
	Path string `json:"path" jsonschema:"A file, a folder, or a pattern of names such as *.exe"`
	Host string `json:"host,omitempty"`
}

const (
	maxChosenFiles = 20_000
	// programTimeout ends an outside program before a client gives up on the call.
	programTimeout = 10 * time.Minute
)

// choose gives the one file of that name, or else the hosts' files in that folder or of that pattern.
func (c *Call) choose(in Files) (chosen []evidenceFile, err error) {
	host, err := c.hostName(in.Host)
	if err != nil {
		return nil, err
	}
	one, notOne := c.findFile(in.Path, host)
	if notOne == nil {
		return []evidenceFile{one}, nil
	}
	sought := strings.Trim(plainPath(in.Path), "/")
	folder, pattern := "/"+sought+"/", "*"
	if strings.ContainsAny(path.Base(sought), "*?") {
		folder, pattern = path.Split("/" + sought)
	}
	c.eachFile(func(f evidenceFile) {
		place := strings.ToLower("/" + f.root + "/" + f.place)
		fits, _ := path.Match(pattern, path.Base(place)) // a malformed pattern fits nothing
		if fits && f.host != "" && (host == "" || f.host == host) && strings.Contains(place, folder) && !rawfile.IsPlaceholder(place) {
			chosen = append(chosen, f)
		}
	})
	if len(chosen) > maxChosenFiles {
		return nil, mistake("%s is %d files, and the limit is %d; name a folder further down", quoted(in.Path), len(chosen), maxChosenFiles)
	} else if len(chosen) == 0 {
		return nil, notOne
	}
	return chosen, nil
}

// withSources lends the chosen files to a search or an outside program.
// A gap fails the call with its fix, so that it never reads as a clean result.
func (c *Call) withSources(ctx context.Context, in Files, use func(external.Job, []*source.Source) error) error {
	chosen, err := c.choose(in)
	if err != nil {
		return err
	}
	return statingGap(c.withGate(func(gate *verify.Gate) error {
		var sources []*source.Source
		known, seen := rawfile.Index(c.Coverage), map[*source.Source]bool{}
		for _, f := range chosen {
			file, err := c.sourceOf(ctx, gate, f)
			if err != nil {
				return err
			}
			file = known.Or(file)
			if !seen[file] {
				seen[file] = true
				sources = append(sources, file)
			}
		}
		return use(external.Job{Case: c.Case, Sealed: gate.Evidence(), Call: c.ID, Timeout: programTimeout}, sources)
	}))
}

func statingGap(err error) error {
	if gap, stated := errors.AsType[*external.Gap](err); stated {
		return mistake("no result: %v", gap)
	}
	return err
}

func (c *Call) sourceOf(ctx context.Context, gate *verify.Gate, f evidenceFile) (*source.Source, error) {
	if f.address == nil {
		base, err := gate.Evidence().Base(f.root)
		if err != nil {
			return nil, err
		}
		file, err := c.fileOf(ctx, gate.Evidence(), base, f)
		if err != nil {
			return nil, err
		}
		return f.collection.Raw(file), nil
	}
	file, hosts := &evidence.File{Path: f.place, Address: f.address}, []string{}
	// An image stands for the disk in it, and belongs to that disk's host.
	for _, s := range c.Coverage.Sources {
		if s.Root == f.root && len(f.address) == 1 && len(s.Address) > 1 && s.Address[0] == f.address[0] {
			hosts = append(hosts, s.Host)
			if !strings.Contains(s.Address[1], ":") {
				file.Address, file.Layers = s.Address[:2], s.Address[1:2]
			}
		}
	}
	hosts = slices.Compact(hosts)
	if len(hosts) == 1 {
		f.host = hosts[0]
	}
	return (&source.Collection{Root: f.root, Host: f.host}).Raw(file), nil
}
