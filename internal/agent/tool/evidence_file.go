package tool

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// evidenceFile is a file that the case lists. A caller's path only ever chooses among these, and is never opened.
type evidenceFile struct {
	root, place, host string
	// address is nil for a file that no parser read, which has to be found again in its collection.
	address    []string
	collection *source.Collection
}

var driveLetter = regexp.MustCompile(`^([a-z]):(/|$)`)

// plainPath spells a Windows or Unix path as the coverage does, in lower case.
func plainPath(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), `\\`, "/"), `\`, "/")
	return driveLetter.ReplaceAllString(text, "$1$2")
}

// eachFile lists the hosts' files first, and then the sealed files that are, or hold, them.
func (c *Call) eachFile(visit func(evidenceFile)) {
	for _, s := range c.Coverage.Sources {
		visit(evidenceFile{root: s.Root, place: s.Place(), host: s.Host, address: s.Address})
		for i, input := range s.Inputs {
			visit(evidenceFile{root: s.Root, place: path.Join(s.Collection, input), host: s.Host, address: s.Companions[i].Address})
		}
	}
	for _, collection := range c.Coverage.Collections {
		for _, name := range collection.Unread {
			if collection.Volume {
				name = path.Join(collection.Name, name)
			}
			visit(evidenceFile{root: collection.Root, place: name, host: collection.Host, collection: collection})
		}
	}
	for _, root := range c.Case.Evidence {
		for _, file := range root.Files {
			visit(evidenceFile{root: root.Name, place: file.Path, address: []string{file.Path}})
		}
	}
}

// findFile takes a whole path or its end.
func (c *Call) findFile(typed, host string) (evidenceFile, error) {
	sought := plainPath(typed)
	for _, root := range c.Case.Evidence {
		if inner, within := strings.CutPrefix(sought, plainPath(filepath.ToSlash(root.Location))+"/"); within {
			sought = strings.ToLower(root.Name) + "/" + inner
		}
	}
	found := c.filesEndingIn(sought, host)
	// An image's volume need not tell its drive letter.
	if len(found) == 0 && driveLetter.MatchString(strings.ToLower(strings.ReplaceAll(typed, `\`, "/"))) {
		found = c.filesEndingIn(sought[1:], host)
	}
	switch len(found) {
	case 0:
		return evidenceFile{}, mistake("%s is not in the evidence, and nothing outside it can be read; list_files gives the paths", quoted(typed))
	case 1:
		return found[0], nil
	}
	return evidenceFile{}, mistake("%s fits several files, such as %s and %s; give more of the path, or host", quoted(typed),
		excerpt(found[0].root+"/"+found[0].place, 300), excerpt(found[1].root+"/"+found[1].place, 300))
}

func (c *Call) filesEndingIn(sought, host string) []evidenceFile {
	var whole, ends []evidenceFile
	sought, seen := "/"+strings.TrimPrefix(sought, "/"), map[string]bool{}
	c.eachFile(func(f evidenceFile) {
		place := "/" + f.root + "/" + f.place
		if !strings.HasSuffix(strings.ToLower(place), sought) || seen[place] || len(f.address) == 1 && seen["/"+f.root+"/"+f.address[0]] {
			return
		}
		seen[place] = true
		if len(f.address) == 1 {
			seen["/"+f.root+"/"+f.address[0]] = true
		}
		switch {
		case host != "" && f.host != "" && f.host != host:
		case strings.EqualFold("/"+f.place, sought):
			whole = append(whole, f)
		default:
			ends = append(ends, f)
		}
	})
	if len(whole) > 0 {
		return whole
	}
	// A collector may have given a sealed file another name than the host did, and then it is listed twice.
	if ofHosts := slice.Filter(ends, func(f evidenceFile) bool { return f.host != "" }); len(ofHosts) > 0 {
		return ofHosts
	}
	return ends
}

// withFile lends an evidence file. Every block that is read is compared with its seal.
func (c *Call) withFile(ctx context.Context, f evidenceFile, use func(evidence.Reader) error) error {
	return c.withGate(func(gate *verify.Gate) error {
		sealed := gate.Evidence()
		base, err := sealed.Base(f.root)
		if err == nil && f.address == nil {
			var file *evidence.File
			if file, err = c.fileOf(ctx, sealed, base, f); err == nil {
				f.address = file.Address
			}
		}
		if err != nil {
			return err
		}
		reader, err := sealed.Opener.Open(base, f.address)
		if err != nil {
			return fmt.Errorf("opening %s: %w", f.place, err)
		}
		defer reader.Close()
		return use(reader)
	})
}

// fileOf lists a collection again, once, from the sealed files that it is made of.
func (c *Call) fileOf(ctx context.Context, sealed *casefile.Evidence, base string, f evidenceFile) (*evidence.File, error) {
	known, listed := c.addresses.Load(f.collection)
	if !listed {
		sealed.Opener.SkipMediaHash = true
		tree, err := sealed.Opener.ScanItems(ctx, base, itemsBehind(c.Case.Root(f.root), f.collection.Name), f.collection.NamesPage)
		if err != nil {
			return nil, err
		}
		addresses := map[string]*evidence.File{}
		for _, collection := range tree.Collections {
			for _, file := range collection.Files {
				addresses[path.Join(collection.Name, file.Path)] = file
			}
		}
		known = addresses
		c.addresses.Store(f.collection, addresses)
	}
	if file := known.(map[string]*evidence.File)[f.place]; file != nil {
		return file, nil
	}
	return nil, fmt.Errorf("%s is no longer in the evidence where it was listed; `daubert verify` tells what has changed", f.place)
}

// itemsBehind spares opening other hosts' containers when a collection lies in one of its own.
func itemsBehind(root *casefile.Root, collection string) (items []string) {
	stem := ""
	for _, file := range root.Files {
		if strings.HasPrefix(collection+"/", file.Path+"/") {
			stem = strings.TrimSuffix(file.Path, path.Ext(file.Path)) // its other segments start so too
		}
	}
	for _, file := range root.Files {
		if strings.HasPrefix(file.Path, stem) {
			items = append(items, file.Path)
		}
	}
	return items
}
