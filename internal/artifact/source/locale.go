package source

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/rotated"
)

// A file may name neither its zone, its year nor its code page. They come from its host's other evidence, else from the examiner.

// Given is the examiner's word.
type Given struct {
	Zone string `json:"zone,omitempty"`
	// Year is that of a log's last line.
	Year     int           `json:"year,omitempty"`
	CodePage codepage.Page `json:"code_page,omitempty"`
}

// Or fills what is not given from an earlier word.
func (g Given) Or(earlier Given) Given {
	return Given{cmp.Or(g.Zone, earlier.Zone), cmp.Or(g.Year, earlier.Year), cmp.Or(g.CodePage, earlier.CodePage)}
}

// shareLocales gives each source what the files of its host tell, the newest first, and then what the case knows of that host.
func (inventory *Inventory) shareLocales(known []*Collection) {
	locales := map[string]artifact.Locale{}
	learn := func(host string, told artifact.Locale) {
		l := locales[host]
		l.Zone, l.CodePage = cmp.Or(l.Zone, told.Zone), cmp.Or(l.CodePage, told.CodePage)
		if told.Dated.After(l.Dated) {
			l.Dated, l.DatedBy = told.Dated, told.DatedBy
		}
		locales[host] = l
	}
	newestFirst := func(a, b *Source) int { return b.names.At.Compare(a.names.At) }
	for _, s := range slices.SortedStableFunc(slices.Values(inventory.Sources), newestFirst) {
		s.names.Locale.DatedBy = path.Base(s.Inner)
		learn(s.Host, s.names.Locale)
	}
	for _, c := range slices.Concat(inventory.Collections, known) {
		learn(c.Host, c.Locale)
	}
	for _, c := range inventory.Collections {
		c.Locale = locales[c.Host]
	}
	for _, s := range inventory.Sources {
		s.Locale = locales[s.Host]
		if s.Clock != nil {
			s.Clock.Host = s.Locale.Zone
		}
	}
}

var zoneName = regexp.MustCompile(`(?m)^\s*(?:(?:TIME)?ZONE=)?["']?([\w/+-]+)["']?\s*$`)

// linuxZone reads a Linux root's zone. The C library goes by etc/localtime; the others name it, and may be stale.
func linuxZone(opener *evidence.Opener, c *Collection, group []*candidate) *artifact.Zone {
	if name := linkedZone(c, group); name != "" {
		return &artifact.Zone{Name: name, From: "etc/localtime"}
	}
	read := func(name string) []byte { return readSetting(opener, group, name) }
	inForce := &artifact.Zone{From: "etc/localtime", Rules: read("etc/localtime")}
	rules, unreadable := inForce.Location()
	for _, file := range []string{"etc/timezone", "etc/sysconfig/clock"} {
		name := zoneName.FindSubmatch(read(file))
		if name == nil {
			continue
		}
		if named, err := artifact.ParseZone(string(name[1])); err == nil && (unreadable != nil || areAlike(named, rules)) {
			return &artifact.Zone{Name: string(name[1]), From: file}
		}
	}
	if unreadable != nil {
		return nil
	}
	return inForce
}

// linkedZone gives the zone that a root's etc/localtime is a link to, or "".
func linkedZone(c *Collection, group []*candidate) (name string) {
	if !c.Volume || len(group) == 0 {
		return ""
	}
	for _, link := range group[0].root.Skipped {
		inner, isOwn := strings.CutPrefix(link.Path, strings.TrimPrefix(c.Name+"/", "/"))
		if isOwn && localtimeLink.MatchString(inner) {
			_, name, _ = strings.Cut(link.Target, "zoneinfo/")
			name = strings.TrimPrefix(name, "posix/")
		}
	}
	if _, err := artifact.ParseZone(name); err != nil {
		return ""
	}
	return name
}

// localtimeLink allows for one folder that the collection's paths leave out: a partition, or a collector's own.
var localtimeLink = regexp.MustCompile(`^([^/]+/)?etc/localtime$`)

// linuxName reads a Linux root's name, unless that is one that any host could have.
func linuxName(opener *evidence.Opener, group []*candidate) string {
	name := hostName.FindSubmatch(readSetting(opener, group, "etc/hostname"))
	if name == nil || shortName(string(name[1])) == "localhost" {
		return ""
	}
	return string(name[1])
}

var hostName = regexp.MustCompile(`(?m)^\s*([\w.-]{1,253})\s*$`)

// readSetting gives a small file's content, or nil.
func readSetting(opener *evidence.Opener, group []*candidate, name string) []byte {
	const maxSize = 64 << 10
	file := slice.Find(group, func(c *candidate) bool { return c.Path == name && !c.Deleted })
	if file == nil {
		return nil
	}
	r, err := opener.Open(file.root.Base, file.Address)
	if err != nil {
		return nil // recognising it has met the same error
	}
	defer r.Close()
	content, _ := artifact.ReadAll(r, maxSize)
	return content
}

// areAlike compares two zones in winter and summer, over the years that logs come from.
func areAlike(a, b *time.Location) bool {
	for at := time.Date(2010, time.January, 15, 0, 0, 0, 0, time.UTC); at.Year() < 2038; at = at.AddDate(0, 6, 0) {
		if at.In(a).Format(time.RFC3339) != at.In(b).Format(time.RFC3339) {
			return false
		}
	}
	return true
}

// Apply gives the examiner's word to the sources whose own evidence does not tell, and says where it does.
func (inventory *Inventory) Apply(given Given) (notes []string) {
	zone, unzoned := artifact.ParseZone(given.Zone)
	ends := inventory.logEnds(given.Year)
	for _, s := range inventory.Sources {
		own := s.Locale
		if unzoned == nil && own.Zone == nil {
			s.Locale.Zone = &artifact.Zone{Name: given.Zone}
		} else if unzoned == nil && s.Clock == nil {
			if told, err := own.Zone.Location(); err == nil && !areAlike(told, zone) {
				notes = append(notes, fmt.Sprintf("--zone was not applied to the logs of %s, which go by %s", s.Host, own.Zone))
			}
		}
		// Another tool's output is in the code page of the machine that it ran on.
		if own.CodePage == 0 || artifact.Named(s.Artifact).SecondHand {
			s.Locale.CodePage = cmp.Or(given.CodePage, own.CodePage)
		} else if given.CodePage != 0 && own.CodePage != given.CodePage {
			notes = append(notes, fmt.Sprintf("--code-page was not applied to the files of %s, whose registry names %d", s.Host, own.CodePage))
		}
		if given.Year != 0 {
			s.Locale.Until = cmp.Or(ends[s.logName()], time.Date(given.Year, time.December, 31, 23, 59, 59, 0, time.UTC))
		}
	}
	slices.Sort(notes)
	if unzoned == nil {
		notes = append(notes, inventory.applyZoneToExports(given.Zone, zone)...)
	}
	return slices.Compact(notes)
}

// logEnds dates the last line of each log that is in use, so that its rotated files may end in the year before.
func (inventory *Inventory) logEnds(year int) map[string]time.Time {
	ends := map[string]time.Time{}
	for _, s := range inventory.Sources {
		if last := s.names.Undated; !last.IsZero() && path.Base(s.Inner) == rotated.Name(s.Inner) {
			ends[s.logName()] = last.AddDate(year-last.Year(), 0, 0)
		}
	}
	return ends
}

// logName is equal for a log and its rotated files.
func (s *Source) logName() string {
	return path.Join(s.Root, s.Collection, path.Dir(s.Inner), rotated.Name(s.Inner))
}

// Assumptions gathers the files in which something was assumed, to tell the examiner once.
type Assumptions map[record.Assumed][]*Source

var assumptionNotes = []struct {
	record.Assumed
	text string
}{
	{record.AssumedYear, "no year is named in %s, so one was assumed; --year YEAR gives it"},
	{record.AssumedZone, "no time zone is named in %s, so UTC was assumed; --zone ZONE gives it"},
	{record.AssumedCodePage, "no code page is named in %s, so Windows-1252 was assumed, or UTF-8 in a text file; --code-page PAGE gives it"},
}

// Add notes what was assumed in one file.
func (a Assumptions) Add(s *Source, outcome Outcome) {
	for _, note := range assumptionNotes {
		if outcome.Assumed&note.Assumed != 0 && (note.Assumed != record.AssumedZone || s.Clock == nil) { // Unsaid tells of exports
			a[note.Assumed] = append(a[note.Assumed], s)
		}
	}
}

// Notes names each assumption, and the flag that replaces it.
func (a Assumptions) Notes() (notes []string) {
	for _, note := range assumptionNotes {
		if sources := a[note.Assumed]; len(sources) > 0 {
			notes = append(notes, fmt.Sprintf(note.text, FirstOf(sources)))
		}
	}
	return notes
}
