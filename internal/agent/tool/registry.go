package tool

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/verify"
)

type registryInput struct {
	Key  string `json:"key" jsonschema:"Such as HKLM\\SYSTEM\\CurrentControlSet\\Services; may end in a value's name"`
	Host string `json:"host,omitempty"`
	Paging
}

var _ = register(Tool{
	Name: "registry",
	Description: "Read any registry key from the collected hives: the key, its values, then its subkeys. " +
		"search covers only the keys that triage extracts.",
}, readRegistry)

func readRegistry(ctx context.Context, c *Call, in registryInput) (*Page[Row], error) {
	host, err := c.hostName(in.Host)
	if err != nil {
		return nil, err
	}
	page, hives := &Page[Row]{}, []string{}
	var found []*record.Record
	err = c.withGate(func(gate *verify.Gate) error {
		for _, s := range c.Coverage.Sources {
			if parser := artifact.Named(s.Artifact); parser == nil || parser.Lookup == nil || host != "" && s.Host != host {
				continue
			}
			hives = append(hives, s.Path[strings.LastIndexByte(s.Path, '/')+1:])
			err := lookUp(ctx, gate, s, strings.ReplaceAll(strings.TrimSpace(in.Key), `\\`, `\`), &found)
			if errors.Is(err, casefile.ErrMissing) || ctx.Err() != nil {
				return err
			} else if err != nil && len(page.Notes) < 2 {
				page.note("%s could not be read in full: %s", excerpt(s.Path, 100), excerpt(err.Error(), 100))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(hives)
	if len(hives) == 0 {
		page.note("No hive was collected, so the evidence cannot tell")
	} else if len(found) == 0 {
		page.note("No collected hive has this key. The hives are %s", excerpt(strings.Join(slices.Compact(hives), ", "), 300))
	}
	page.fill(c, page, in.Paging, len(found), func(i int) Row {
		return c.row(found[i], "", "value_name", "value_data", "withheld", "key_path", "user")
	})
	return page, nil
}

func lookUp(ctx context.Context, gate *verify.Gate, s *casefile.Source, key string, found *[]*record.Record) error {
	open, err := gate.Evidence().Open(s.Source)
	if err != nil {
		return err
	}
	defer open.Close()
	stamper := s.Stamper()
	return open.Parser.Find(ctx, open.Input, key, func(r *record.Record) error {
		*found = append(*found, stamper.Stamp(r).Keep())
		return nil
	})
}
