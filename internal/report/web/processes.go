package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Process is a node of a process tree.
type Process struct {
	Host        string    `json:"host"`
	Image       string    `json:"image"`
	CommandLine string    `json:"command_line,omitempty"`
	User        string    `json:"user,omitempty"`
	PID         string    `json:"pid,omitempty"`
	Started     time.Time `json:"started,omitzero"`
	// Record is that of its start or, if Started is zero, that of a child which names it as its parent.
	Record   string     `json:"record"`
	Findings []string   `json:"findings,omitempty"`
	Children []*Process `json:"children,omitempty"`

	key string
}

// startOf reads a process and its parent from the record of a start. Both are nil for any other record.
func startOf(r *record.Record) (child, parent *Process) {
	child, parent = &Process{
		Host: r.Host, Started: r.Time, Record: r.ID(), CommandLine: r.Get("CommandLine"),
	}, &Process{Host: r.Host, Record: r.ID()}
	switch {
	case !record.Plausible(r.Time):
		return nil, nil
	case artifact.IsEvent(r, artifact.Sysmon, 1):
		child.Image, child.User, child.PID, child.key = r.Get("Image"), r.Get("User"), r.Get("ProcessId"), r.Get("ProcessGuid")
		parent.Image, parent.User, parent.PID, parent.key = r.Get("ParentImage"), r.Get("ParentUser"), r.Get("ParentProcessId"), r.Get("ParentProcessGuid")
		parent.CommandLine = r.Get("ParentCommandLine")
	case artifact.IsEvent(r, artifact.Auditing, 4688):
		child.Image, child.User, child.PID = r.Get("NewProcessName"), cmp.Or(strings.Trim(r.Get("TargetUserName"), "-"),
			r.Get("SubjectUserName")), decimal(r.Get("NewProcessId"))
		parent.Image, parent.PID = r.Get("ParentProcessName"), decimal(r.Get("ProcessId"))
	default:
		return nil, nil
	}
	// Sysmon writes a GUID of zeros for a parent that it did not see.
	parent.Image = strings.Trim(parent.Image, "-")
	if strings.Trim(parent.key, "{0-}") == "" {
		parent.key = ""
	}
	return child, parent
}

func decimal(pid string) string {
	if n, err := strconv.ParseUint(pid, 0, 64); err == nil {
		return strconv.FormatUint(n, 10)
	}
	return pid
}

// forest joins starts into trees. It takes them in order of time, so a parent is always the earlier one.
type forest struct {
	roots []*Process
	// known holds the latest process under each GUID, and under each id with its image.
	known map[[3]string]*Process
}

// sameStart is how far apart Sysmon and Security auditing may date one start.
const sameStart = 2 * time.Second

func (p *Process) byID() [3]string { return [3]string{p.Host, p.PID, strings.ToLower(p.Image)} }

func (f *forest) note(p *Process) {
	f.known[p.byID()] = p
	if p.key != "" {
		f.known[[3]string{p.Host, p.key}] = p
	}
}

// find goes by GUID where both sides have one, since process ids are reused.
func (f *forest) find(p *Process) *Process {
	if found := f.known[[3]string{p.Host, p.key}]; found != nil && p.key != "" {
		return found
	}
	if found := f.known[p.byID()]; found != nil && (p.key == "" || found.key == "") {
		return found
	}
	return nil
}

func (f *forest) add(child, parent *Process) {
	if twin := f.find(child); twin != nil && child.Started.Sub(twin.Started) <= sameStart {
		twin.key, twin.CommandLine = cmp.Or(twin.key, child.key), cmp.Or(twin.CommandLine, child.CommandLine)
		twin.Findings = slices.Compact(slices.Sorted(slices.Values(append(twin.Findings, child.Findings...))))
		f.note(twin)
		return
	}
	found := f.find(parent)
	if found == nil {
		found, f.roots = parent, append(f.roots, parent)
		f.note(parent)
	}
	found.Children = append(found.Children, child)
	f.note(child)
}

// processTrees joins the process starts among the exhibits.
func processTrees(exhibits []*Exhibit) []*Process {
	var starts [][2]*Process
	for _, e := range exhibits {
		child, parent := startOf(e.whole)
		if child == nil {
			continue
		}
		for _, use := range e.Citations {
			if use.Role != "lead" && !slices.Contains(child.Findings, use.Finding) {
				child.Findings = append(child.Findings, use.Finding)
			}
		}
		starts = append(starts, [2]*Process{child, parent})
	}
	slices.SortStableFunc(starts, func(a, b [2]*Process) int {
		return cmp.Or(cmp.Compare(a[0].Host, b[0].Host), a[0].Started.Compare(b[0].Started))
	})
	f := &forest{roots: []*Process{}, known: map[[3]string]*Process{}}
	for _, start := range starts {
		f.add(start[0], start[1])
	}
	return f.roots
}
