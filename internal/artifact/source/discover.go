package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/format/rotated"
)

// Progress hears how far a step has come. It may be called from several goroutines.
type Progress interface {
	Start(step string, total int64)
	Advance(n int64)
}

// Quiet is a Progress that shows nothing.
type Quiet struct{}

// Start implements Progress.
func (Quiet) Start(string, int64) {}

// Advance implements Progress.
func (Quiet) Advance(int64) {}

// Inventory is what a set of roots holds.
type Inventory struct {
	Sources     []*Source
	Collections []*Collection
	// Problems lists evidence that could not be opened, and Skipped what was left alone on purpose.
	Problems, Skipped []evidence.Problem
	// assumed is what the scan had to assume.
	assumed []string
}

// Collection is one host's files, or one folder of loose files.
type Collection struct {
	Root   string `json:"root"`
	Name   string `json:"name"`
	Volume bool   `json:"volume"`
	Host   string `json:"host"`
	// Unnamed is set when no file names the host, so that Host is only a label made from the collection's place.
	Unnamed bool `json:"unnamed,omitempty"`
	// Aliases lists the other names that its host has gone by.
	Aliases []string `json:"aliases,omitempty"`
	// Hosts lists the hosts that a folder of loose files names, if there are several.
	Hosts []string `json:"hosts,omitempty"`
	// Locale is what the evidence tells of its host.
	Locale artifact.Locale `json:"locale,omitzero"`
	// NamesPage is the code page that the examiner gave, without which its files cannot be listed under the same names again.
	NamesPage codepage.Page `json:"names_page,omitempty"`
	// Identity is set for a volume.
	Identity *Identity `json:"identity,omitempty"`
	Notes    []string  `json:"notes,omitempty"`
	Files    int       `json:"files"`
	// Unread lists the files that are not of a kind that Daubert reads, up to maxUnread of UnreadCount.
	Unread      []string `json:"unread,omitempty"`
	UnreadCount int      `json:"unread_count"`
	// UnreadEvidence is those of them that look like evidence.
	UnreadEvidence []UnreadEvidence `json:"unread_evidence,omitempty"`
}

const maxUnread = 1_000_000

// Place is where the collection lies, for people.
func (c *Collection) Place() string { return path.Join(c.Root, c.Name) }

// ForEach calls do for each of 0 to n-1, on all cores.
func ForEach(ctx context.Context, n int, do func(i int)) error {
	var next atomic.Int64
	var workers sync.WaitGroup
	work := func() {
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	return ctx.Err()
}

// candidate is one file on its way to becoming a source.
type candidate struct {
	*evidence.File
	root       *Root
	parser     *artifact.Artifact
	companions map[string]*candidate
	isInput    bool // some source reads it as a companion
	onVolume   bool
	like       string // what it looks like, if no parser reads it
	sha256     string
	names      artifact.HostNames
	landmarks  []evtx.Landmark
	err        error
}

// Discover recognises the files in roots, hashes those that will be parsed, and works out their hosts.
// known is the collections that the case already has, whose hosts keep their names.
func Discover(ctx context.Context, files Files, roots []*Root, known []*Collection, progress Progress) (*Inventory, error) {
	inventory := &Inventory{}
	var all []*candidate
	var groups [][]*candidate
	for _, root := range roots {
		inventory.Problems, inventory.Skipped = append(inventory.Problems, root.Problems...), append(inventory.Skipped, root.Skipped...)
		inventory.assumed = append(inventory.assumed, root.Assumed...)
		for _, c := range root.Collections {
			group := make([]*candidate, len(c.Files))
			for i, file := range c.Files {
				group[i] = &candidate{File: file, root: root, onVolume: c.Volume}
			}
			all, groups = append(all, group...), append(groups, group)
			inventory.Collections = append(inventory.Collections, &Collection{
				Root: root.Name, Name: c.Name, Volume: c.Volume, Host: c.HostName, Notes: c.Notes, Files: len(c.Files),
				NamesPage: files.Opener.CodePage,
			})
		}
	}
	progress.Start("Recognising", int64(len(all)))
	err := ForEach(ctx, len(all), func(i int) {
		all[i].identify(files.Opener, len(all) > sniffEverythingUpTo)
		progress.Advance(1)
	})
	if err != nil {
		return nil, err
	}
	for i, group := range groups {
		pairCompanions(group)
		inventory.Collections[i].Host = cmp.Or(inventory.Collections[i].Host, linuxName(files.Opener, group))
	}
	if err := examine(ctx, files.Opener, all, progress); err != nil {
		return nil, err
	}
	aliases, hosts := nameHosts(files.Opener, known, inventory.Collections, groups)
	for i, c := range inventory.Collections {
		first := len(inventory.Sources)
		inventory.add(c, groups[i], aliases[i])
		shareClock(inventory.Sources[first:])
		c.Locale.Zone = linuxZone(files.Opener, c, groups[i])
	}
	inventory.shareLocales(known)
	for _, s := range inventory.Sources {
		if s.Artifact == artifact.Event.Name && strings.Contains(strings.ToLower(path.Base(s.Inner)), "forwarded") {
			s.Aliases = hosts.beside(s.Aliases)
		}
	}
	return inventory, nil
}

// Among more files than this, those with the extensions below are not opened just to be recognised.
const sniffEverythingUpTo = 50_000

var bulkExtensions = strings.Fields(`.dll .exe .sys .mui .mum .cat .manifest .inf .pnf .png .jpg .gif .svg .ico .js .css .htm .html
	.ttf .fon .winmd .pri .nls .cab .msi .resx .adml .admx .mof .mfl .ps1 .psd1 .cdxml .py .pyc .h .c .so .ko .mo .class`)

func (c *candidate) identify(opener *evidence.Opener, selective bool) {
	lower := strings.ToLower(c.Path)
	if selective && slices.Contains(bulkExtensions, path.Ext(lower)) && !strings.Contains(lower, "recycle") {
		return
	}
	r, err := opener.Open(c.root.Base, c.Address)
	if err != nil {
		c.err = err
		return
	}
	defer r.Close()
	head, err := readHead(r, artifact.HeadSize)
	if size := rotated.HeadSize(head); err == nil && size > int64(len(head)) {
		head, err = readHead(r, size)
	}
	if c.err = err; err != nil {
		return
	}
	if c.parser = artifact.Identify(lower, head); c.parser == nil {
		c.parser = cmp.Or(artifact.IdentifyDatabase(head, r), artifact.IdentifyTable(lower, head, r))
	} else if c.Deleted && !c.parser.Recognise(lower, head) {
		c.parser = nil // what a deleted file's clusters hold now may be anything, so its name promises nothing
	}
	if c.parser == nil && !c.Deleted {
		c.like = evidenceLike(lower, head, c.onVolume)
	}
}

func readHead(r evidence.Reader, size int64) ([]byte, error) {
	head := make([]byte, min(r.Size(), size))
	_, err := io.ReadFull(io.NewSectionReader(r, 0, r.Size()), head)
	return head, err
}

func pairCompanions(group []*candidate) {
	byPath := make(map[string]*candidate, len(group))
	for _, c := range group {
		byPath[strings.ToLower(c.Path)] = c
	}
	for _, c := range group {
		if c.parser == nil || c.parser.Companions == nil {
			continue
		}
		c.companions = map[string]*candidate{}
		for _, key := range c.parser.Companions(strings.ToLower(c.Path)) {
			if other := byPath[key]; other != nil && other != c && other.err == nil && other.Deleted == c.Deleted {
				c.companions[key], other.isInput = other, true
			}
		}
	}
}

// examine hashes the files that will be read, largest first so that the cores finish together.
func examine(ctx context.Context, opener *evidence.Opener, all []*candidate, progress Progress) error {
	wanted := slice.Filter(all, func(c *candidate) bool { return c.err == nil && (c.parser != nil || c.isInput) })
	slices.SortStableFunc(wanted, func(a, b *candidate) int { return int(b.Size>>16 - a.Size>>16) })
	var total int64
	for _, c := range wanted {
		total += c.Size
	}
	progress.Start("Hashing", total)
	return ForEach(ctx, len(wanted), func(i int) { wanted[i].err = wanted[i].examine(ctx, opener, progress) })
}

func (c *candidate) examine(ctx context.Context, opener *evidence.Opener, progress Progress) error {
	r, err := opener.Open(c.root.Base, c.Address)
	if err != nil {
		return err
	}
	defer r.Close()
	seal := c.root.Seals[c.Address[0]]
	if seal != nil && len(c.Address) == 1 {
		progress.Advance(seal.Size)
	} else if seal, err = evidence.NewSeal(ctx, r, progress.Advance); err != nil {
		return err
	}
	if c.sha256 = seal.SHA256; c.parser != nil && !c.Deleted {
		// A file that cannot say its host will say why when it is parsed.
		c.names, _ = c.parser.HostNames(ctx, &artifact.Input{Path: c.Path, Data: r})
	}
	if c.busyLog() != "" {
		withLog(r, func(d *evtx.Decoder, log *evtx.File) { c.landmarks, _ = d.Landmarks(log) })
	}
	return nil
}

func (inventory *Inventory) add(collection *Collection, group []*candidate, aliases map[string]string) {
	sources := map[*evidence.File]*Source{}
	defer linkNewer(sources)
	for _, c := range group {
		shown := c.Path
		if !collection.Volume {
			shown = path.Join(collection.Name, c.Path)
		}
		switch {
		case c.err != nil && c.Deleted:
			inventory.Skipped = append(inventory.Skipped, Unreadable(path.Join(collection.Name, c.Path), c.err))
		case c.err != nil:
			inventory.Problems = append(inventory.Problems, Unreadable(path.Join(collection.Name, c.Path), c.err))
		case c.parser != nil:
			sources[c.File] = c.source(collection, shown, aliases)
			inventory.Sources = append(inventory.Sources, sources[c.File])
		case !c.isInput:
			if collection.UnreadCount++; len(collection.Unread) < maxUnread {
				collection.Unread = append(collection.Unread, shown)
			}
			if c.like != "" {
				place := path.Join(collection.Name, c.Path)
				collection.UnreadEvidence = append(collection.UnreadEvidence, UnreadEvidence{place, c.Size, c.like})
			}
		}
	}
}

// Unreadable describes a file that could not be read.
func Unreadable(name string, err error) evidence.Problem {
	problem := evidence.Explain(name, err)
	if failure := new(fs.PathError); errors.As(err, &failure) {
		problem.Cause = "cannot " + failure.Op + " it: " + failure.Err.Error()
	}
	if errors.Is(err, fs.ErrPermission) {
		problem.Hint = "run as a user who may read it"
	}
	return problem
}

func (c *candidate) source(collection *Collection, shown string, aliases map[string]string) *Source {
	s := &Source{
		Artifact: c.parser.Name, Version: c.parser.Version, Size: c.Size, Root: collection.Root, Collection: collection.Name,
		Inner: c.Path, Address: c.Address, Volume: collection.Volume, Deleted: c.Deleted, Host: collection.Host, Aliases: aliases,
	}
	s.Path, s.SHA256, s.Layers, s.Clock, s.names = shown, c.sha256, c.Layers, c.names.Clock, c.names
	if c.parser.NeedsModified && record.Plausible(c.Modified) {
		s.Modified = c.Modified.UTC()
	}
	if c.names.Latest != "" && !collection.Volume {
		s.Host = s.hostOf(c.names.Latest)
	}
	if c.parser.Companions != nil {
		for _, key := range c.parser.Companions(strings.ToLower(c.Path)) {
			if other := c.companions[key]; other != nil && other.err == nil {
				s.Companions = append(s.Companions, Companion{key, other.Address, other.sha256})
				s.Inputs = append(s.Inputs, other.Path)
			}
		}
	}
	s.Identify()
	return s
}

// ErrNothingRecognised means that no file is of a kind that Daubert reads.
var ErrNothingRecognised = errors.New("no evidence was recognised")

// Check says why there is nothing to parse in paths, if there is not.
func (inventory *Inventory) Check(paths []string) error {
	if len(inventory.Sources) > 0 {
		return nil
	}
	var files int
	for _, c := range inventory.Collections {
		files += c.UnreadCount
	}
	cause := "it is empty"
	switch {
	case len(inventory.Problems) > 0:
		first := inventory.Problems[0]
		fault := disk.Faultf(first.Hint, "%s: %s", first.Path, first.Cause)
		return fmt.Errorf("%w in %s: %w", ErrNothingRecognised, strings.Join(paths, ", "), fault)
	case files == 1:
		cause = "the one file is not of a kind that Daubert reads"
	case files > 1:
		cause = fmt.Sprintf("none of the %d files is of a kind that Daubert reads", files)
	case len(inventory.Skipped) > 0:
		cause = fmt.Sprintf("%s: %s", inventory.Skipped[0].Path, inventory.Skipped[0].Cause)
	}
	return fmt.Errorf("%w in %s: %s", ErrNothingRecognised, strings.Join(paths, ", "), cause)
}
