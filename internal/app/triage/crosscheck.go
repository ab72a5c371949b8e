package triage

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect/crosscheck"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// crossCheck compares a host's artifacts with each other, and gives the findings that follow.
func (inv *caseInventory) crossCheck(ctx context.Context, gate *verify.Gate, name string,
	proposed []*finding.Finding) (*finding.CrossChecks, []*finding.Finding, error) {
	hosts := gate.Coverage().Hosts
	i := slices.IndexFunc(hosts, func(host *casefile.Host) bool { return host.Name == name })
	if i < 0 {
		return nil, nil, nil
	}
	return crosscheck.Run(ctx, crosscheck.Subject{
		Host: hosts[i], Store: gate.Snapshot(), Reread: gate.Record, Open: inv.filesOf(ctx, hosts[i], gate), Findings: proposed,
	})
}

// filesOf opens a host's collected files, sealed as they are, by their Windows paths.
func (inv *caseInventory) filesOf(ctx context.Context, host *casefile.Host, gate *verify.Gate) func(string) (crosscheck.File, error) {
	type place struct {
		root string
		file *evidence.File
	}
	places := sync.OnceValue(func() map[string]place {
		places := map[string]place{}
		for _, c := range host.Collections {
			for _, file := range inv.listVolume(ctx, c) {
				if !file.Deleted {
					places[strings.ToLower(file.Path)] = place{c.Root, file}
				}
			}
		}
		return places
	})
	return func(path string) (crosscheck.File, error) {
		found, collected := places()[strings.NewReplacer(`:\`, "/", `\`, "/").Replace(strings.ToLower(path))]
		if !collected {
			return nil, fs.ErrNotExist
		}
		base, err := gate.Evidence().Base(found.root)
		if err != nil {
			return nil, err
		}
		return gate.Evidence().Opener.Open(base, found.file.Address)
	}
}

// listVolume gives a volume's files. One that an earlier run brought is listed again, if it is at hand.
func (inv *caseInventory) listVolume(ctx context.Context, c *source.Collection) []*evidence.File {
	if !c.Volume {
		return nil
	}
	isIt := func(tree *evidence.Collection) bool { return tree.Name == c.Name }
	for _, root := range inv.intake.roots {
		if i := slices.IndexFunc(root.Collections, isIt); root.Name == c.Root && i >= 0 {
			return root.Collections[i].Files
		}
	}
	if _, listed := inv.earlier[c.Root]; !listed && inv.base(c.Root) != "" {
		var items []string
		for _, file := range inv.c.Root(c.Root).Files {
			items = append(items, file.Path)
		}
		tree, _ := inv.intake.opener.ScanItems(ctx, inv.base(c.Root), items, c.NamesPage) // it fails only when ctx ends, as the next step will
		inv.earlier[c.Root] = tree.Collections
	}
	if i := slices.IndexFunc(inv.earlier[c.Root], isIt); i >= 0 {
		return inv.earlier[c.Root][i].Files
	}
	return nil
}
