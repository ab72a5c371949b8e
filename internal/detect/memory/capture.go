// Package memory joins what Volatility's plugins say of each process, and finds the signs of an
// intrusion that no single row shows. It knows how Windows and Linux work, and no sample.
package memory

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
)

// Process is one process, as all the plugins together show it.
type Process struct {
	PID, PPID           string
	Name, Path, Command string
	Start, Exit         time.Time
	Linux               bool
	// Listed is set if the kernel's own list has it, and Scanned if a scan of memory found it.
	Listed, Scanned bool
	Parent          *Process
	Children        []*Process
	// Rows are the records of the process itself, the most telling first. Owned are its sockets, modules, regions and history.
	Rows, Owned []*record.Record
}

// Capture is what was read from one image, or from one folder of saved output.
type Capture struct {
	Processes []*Process // in order of start
	// Rest holds the records that belong to no known process.
	Rest []*record.Record

	byPID map[string][]*Process
	boot  time.Time // zero unless the System process was found
}

// CaptureOf names the capture that a source is part of.
func CaptureOf(s *source.Source) string {
	name := s.Root + "/" + s.Collection
	if s.Artifact == artifact.MemoryImage.Name || s.Output != "" {
		name += "/" + strings.Join(s.Address, "/")
	}
	return name
}

// kernelName is the process that Windows starts first.
const kernelName = "System"

// Join makes processes of one capture's records.
func Join(records []*record.Record) *Capture {
	c := &Capture{byPID: map[string][]*Process{}}
	var others []*record.Record
	// Rows that have a start time come first, since a process id alone may be several processes'.
	for _, timed := range []bool{true, false} {
		for _, r := range records {
			if isRow := r.Kind == artifact.MemoryProcess.Name; isRow && r.Time.IsZero() != timed {
				c.addRow(r)
			} else if !isRow && timed {
				others = append(others, r)
			}
		}
	}
	for _, r := range others {
		c.attach(r)
	}
	slices.SortStableFunc(c.Processes, func(a, b *Process) int { return a.Start.Compare(b.Start) })
	for _, p := range c.Processes {
		p.conclude()
		if p.Name == kernelName && p.PID == "4" {
			c.boot = p.Start
		}
	}
	for _, p := range c.Processes {
		p.Parent = c.parentOf(p)
		if p.Parent != nil {
			p.Parent.Children = append(p.Parent.Children, p)
		}
	}
	return c
}

func (c *Capture) addRow(r *record.Record) {
	p := c.owner(r)
	if p == nil || !r.Time.IsZero() && p.Start.Sub(r.Time).Abs() >= time.Second {
		p = &Process{PID: r.Get("pid"), Name: r.Get("name"), Start: r.Time, Linux: strings.HasPrefix(r.Get("plugin"), "linux.")}
		c.Processes = append(c.Processes, p)
		c.byPID[p.PID] = append(c.byPID[p.PID], p)
	}
	_, plugin, _ := strings.Cut(r.Get("plugin"), ".")
	p.Listed = p.Listed || plugin == "pslist" || plugin == "pstree" || r.Get("listed") == "true"
	p.Scanned = p.Scanned || plugin == "psscan" || plugin == "psxview"
	if exit, err := record.ParseMoment(r.Get("exit_time")); err == nil {
		p.Exit = exit.Start
	}
	p.Rows = append(p.Rows, r)
}

// owner is the process of a record's id and name that started last, but not after the record's time.
func (c *Capture) owner(r *record.Record) (found *Process) {
	for _, p := range c.byPID[r.Get("pid")] {
		tooLate := !r.Time.IsZero() && r.Get("plugin") != "linux.bash" && p.Start.Sub(r.Time) >= time.Second
		named := r.Get("name") == "" || query.SameName(p.Name, r.Get("name"))
		if named && !tooLate && (found == nil || p.Start.After(found.Start)) {
			found = p
		}
	}
	return found
}

func (c *Capture) attach(r *record.Record) {
	ownable := []*artifact.Kind{artifact.MemoryCommand, artifact.MemoryConnection, artifact.MemoryModule, artifact.MemoryRegion}
	switch p := c.owner(r); {
	case r.Kind == artifact.MemoryCommand.Name && r.Get("plugin") != "linux.bash":
		c.addRow(r)
	case p != nil && slices.Contains(ownable, artifact.KindNamed(r.Kind)):
		p.Owned = append(p.Owned, r)
	default:
		c.Rest = append(c.Rest, r)
	}
}

func (p *Process) conclude() {
	telling := func(r *record.Record) (n int) {
		for _, has := range []bool{r.Kind == artifact.MemoryProcess.Name, r.Get("path") != "", !r.Time.IsZero(), r.Get("command") != ""} {
			n *= 2
			if has {
				n++
			}
		}
		return n
	}
	slices.SortStableFunc(p.Rows, func(a, b *record.Record) int { return telling(b) - telling(a) })
	p.PPID, p.Path, p.Command = p.Get("ppid"), p.Get("path"), p.Get("command")
	for _, r := range p.Owned {
		if p.Path == "" && r.Kind == artifact.MemoryModule.Name && query.SameName(p.Name, winpath.Base(r.Get("path"))) {
			p.Path = r.Get("path")
		}
	}
}

// Get gives a field from the first of the process's rows that has it.
func (p *Process) Get(field string) string {
	if r := p.rowWith(field); r != nil {
		return r.Get(field)
	}
	return ""
}

func (p *Process) rowWith(field string) *record.Record {
	return slice.Find(p.Rows, func(r *record.Record) bool { return r.Get(field) != "" })
}

// Running reports whether nothing shows that the process had ended.
func (p *Process) Running() bool {
	return p.Exit.IsZero() && p.Get("threads") != "0" && !strings.HasPrefix(p.Get("exit_state"), "EXIT_")
}

func (p *Process) is(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return query.SameName(p.Name, name) })
}

func (p *Process) label() string { return strconv.QuoteToGraphic(p.Name) + " (" + p.PID + ")" }

// image is the path that rules are shown.
func (p *Process) image() string {
	if named := detect.ImageOf(p.Command); p.Path == "" && !p.Linux && p.is(winpath.Base(named)) {
		return named
	}
	return p.Path
}

// ofThisBoot leaves out what a scan finds of an earlier boot. Registry starts a little before System.
func (c *Capture) ofThisBoot(p *Process) bool {
	return p.Listed || p.Start.IsZero() || c.boot.Sub(p.Start) < time.Minute
}

// parentOf wants a process that was running when the child started, since ids are used again.
// query.History cannot serve here: many rows have no time, and a scan mixes boots whose starts no record gives.
func (c *Capture) parentOf(child *Process) (parent *Process) {
	for _, p := range c.byPID[child.PPID] {
		overlaps := child.Start.IsZero() || !p.Start.After(child.Start) && (p.Exit.IsZero() || !p.Exit.Before(child.Start))
		sameBoot := c.ofThisBoot(p) == c.ofThisBoot(child)
		if overlaps && sameBoot && !p.descendsFrom(child) && (parent == nil || p.Start.After(parent.Start)) {
			parent = p
		}
	}
	return parent
}

func (p *Process) descendsFrom(ancestor *Process) bool {
	for p != nil && p != ancestor {
		p = p.Parent
	}
	return p != nil
}

// joined is the process as one record, with its parent, for rules.
func (p *Process) joined() *record.Record {
	r := &record.Record{Kind: artifact.MemoryProcess.Name}
	r.Fields.AddText("path", p.image())
	for _, row := range p.Rows {
		for _, field := range row.Fields {
			if r.Fields.Find(field.Name) < 0 {
				r.Fields = append(r.Fields, field)
			}
		}
	}
	if parent := cmp.Or(p.Parent, &Process{}); parent.Name != "" {
		r.Fields.AddText("parent_name", parent.Name)
		r.Fields.AddText("parent_path", parent.image())
		r.Fields.AddText("parent_command", parent.Command)
	}
	return r
}
