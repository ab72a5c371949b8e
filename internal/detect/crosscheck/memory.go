package crosscheck

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect/memory"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
)

// memoryChecks are made only of a host that has processes or connections from memory.
var memoryChecks = []check{
	{"ghost_processes", "Processes in memory against the $MFT and Prefetch", []string{"memory_process", "mft"}, ghostProcesses},
	{"memory_connections", "Connections in memory against the logs", []string{"memory_connection", windowsLog}, connectionsAgainstLogs},
	{"clock_skew", "Start times in memory against the logs", []string{"memory_process", windowsLog}, clockSkew},
}

// inMemory is a host's memory, and what its logs say of the same things.
type inMemory struct {
	processes   []*memory.Process
	sockets     []event.Event
	starts      []sharedStart
	connections map[string][]event.Event // logged, by their ends
}

func (h *host) gatherMemory(ctx context.Context) error {
	captures := map[string][]*casefile.Source{}
	for _, s := range h.Host.Sources {
		if s.Artifact == artifact.Volatility.Name {
			captures[memory.CaptureOf(s.Source)] = append(captures[memory.CaptureOf(s.Source)], s)
		}
	}
	logged := casefile.Query{Host: h.Host.Name}
	ofProcesses := casefile.Query{Kinds: []string{artifact.MemoryProcess.Name, artifact.MemoryModule.Name, artifact.MemoryConnection.Name}}
	for _, name := range slices.Sorted(maps.Keys(captures)) {
		var rows []*record.Record
		err := h.Store.Scan(ctx, captures[name], ofProcesses, func(r *record.Record) error {
			rows = append(rows, r)
			if socket, _ := artifact.EventOf(r, event.Connection); event.IsRemote(socket.Get(event.DestinationIP)) {
				h.sockets = append(h.sockets, socket)
				logged.AnyOf = append(logged.AnyOf, socket.Get(event.DestinationIP))
			}
			return nil
		})
		if err != nil {
			return err
		}
		capture := memory.Join(rows)
		starts, err := matchStarts(ctx, h.Store, h.Host, capture)
		if err != nil {
			return err
		}
		h.processes = append(h.processes, capture.Processes...)
		h.starts = append(h.starts, starts...)
	}
	h.connections = map[string][]event.Event{}
	if logged.AnyOf == nil {
		return nil
	}
	logged.AnyOf = slices.Compact(slices.Sorted(slices.Values(logged.AnyOf)))
	take := func(e event.Event) { h.connections[ends(e)] = append(h.connections[ends(e)], e) }
	return scanLogs(ctx, h.Store, h.Host.Sources, logged, take, event.Connection)
}

// ends is the same for both directions.
func ends(e event.Event) string {
	a, b := e.Get(event.SourceIP)+" "+e.Get(event.SourcePort), e.Get(event.DestinationIP)+" "+e.Get(event.DestinationPort)
	return min(a, b) + " " + max(a, b)
}

func ghostProcesses(h *host, s *sheet) {
	lastChange := h.Host.Period(func(s casefile.Span) bool {
		return s.Kind == "usn" || s.Kind == "prefetch" || s.Kind == artifact.Event.Name
	}).Last
	for _, p := range h.processes {
		id, path := p.Rows[0].ID(), winpath.Parse(p.Path)
		entry, ran := h.entry(p.Path), h.prefetch[path.Rest]
		switch why := h.unplaceable(p.Path); {
		case p.Linux:
		case p.Path == "" && (p.PID == "4" || p.PPID == "4"):
			s.note(finding.AbsenceExpected, p.Name, "the kernel's own processes have no file", id)
		case p.Path == "":
			s.note(finding.CannotTell, p.Name, "memory has only its name, which may be cut short and may be any folder's", id)
		case entry != nil && entry.Get("deleted") != "true":
			s.note(finding.Agrees, p.Path, "the $MFT has it", id, entry.ID())
		case why != "" && len(ran) > 0:
			s.note(finding.Agrees, p.Path, "Prefetch has it", id, ran[0].ID())
		case why != "":
			s.note(finding.CannotTell, p.Path, why+", and Prefetch is often off or full", id)
		case entry == nil && path.Drive == "" && path.Volume != h.systemVolume():
			s.note(finding.CannotTell, p.Path, "it is not in the $MFT, and may be on another volume", id)
		case entry == nil && len(ran) == 0 && !lastChange.IsZero() && p.Start.After(lastChange):
			s.note(finding.CannotTell, p.Path, "it started after the last record of the disk", id)
		case !p.Running() || isInstalled(path.Rest) && !strings.HasPrefix(path.Rest, `\windows\system32\`):
			s.note(finding.AbsenceExpected, p.Path, "it had ended, or updates remove such files", id)
		case len(ran) > 0:
			s.conflict(p.Path, "it was running and Prefetch has it, and the $MFT has no such live file", ghostResolution, id, ran[0].ID())
		default:
			s.conflict(p.Path, "it was running, and the $MFT has no such live file", ghostResolution, id)
		}
	}
}

const ghostResolution = "The run stands. The file was deleted or renamed while it ran, or between the two collections; " +
	"dump the program from memory."

// systemVolume is the kernel's name for the volume that Windows runs from, if any process shows it.
func (h *host) systemVolume() string {
	for _, p := range h.processes {
		if path := winpath.Parse(p.Path); path.Volume != "" && strings.HasPrefix(path.Rest, `\windows\system32\`) {
			return path.Volume
		}
	}
	return ""
}

func connectionsAgainstLogs(h *host, s *sheet) {
	skew, _ := skewOf(h.starts)
	for _, socket := range h.sockets {
		id, subject, pid := socket.Record.ID(), socket.Get(event.DestinationIP), socket.Get(event.PID)
		events, opened := h.connections[ends(socket)], socket.Record.Time.Add(skew)
		owner := slices.IndexFunc(events, func(e event.Event) bool { return e.Get(event.PID) == pid })
		atOnce := slices.IndexFunc(events, func(e event.Event) bool { return e.Record.Time.Sub(opened).Abs() <= 10*time.Second })
		switch {
		case !h.has(artifact.Event.Name):
			s.note(finding.CannotTell, subject, "there are no event logs", id)
		case len(events) == 0:
			s.note(finding.AbsenceExpected, subject, "no log has it; most hosts log few connections or none", id)
		case owner >= 0:
			s.note(finding.Agrees, subject, "a log has the same ends and process", id, events[owner].Record.ID())
		case pid == "" || atOnce < 0:
			s.note(finding.CannotTell, subject, "a log has the same ends, but ports are used again and the process cannot be compared", id,
				events[0].Record.ID())
		default:
			s.conflict(subject, fmt.Sprintf("memory gives the socket to process %s, and the log to process %s", pid, events[atOnce].Get(event.PID)),
				"The connection stands. A socket can be handed to another process, so look at both.", id, events[atOnce].Record.ID())
		}
	}
}

// sharedStart is a process in memory and the logged start that has its id, parent and name.
type sharedStart struct {
	inMemory, logged string // records
	offset           time.Duration
}

const (
	// Volatility cuts times to the second, and a log lags a little.
	sameStart = 2 * time.Second
	// Ids repeat from boot to boot, so fewer matches than this may be chance.
	fewestStarts = 3
	// A wrong time zone stays within this.
	widestSkew = 26 * time.Hour
)

func matchStarts(ctx context.Context, store casefile.Snapshot, h *casefile.Host, capture *memory.Capture) ([]sharedStart, error) {
	byIDs, nearest := map[string][]*memory.Process{}, map[*memory.Process]sharedStart{}
	q := casefile.Query{Host: h.Name}
	for _, p := range capture.Processes {
		if !p.Linux && !p.Start.IsZero() {
			byIDs[p.PID+" "+p.PPID] = append(byIDs[p.PID+" "+p.PPID], p)
			q.From, q.To = cmp.Or(q.From, p.Start.Add(-widestSkew)), p.Start.Add(widestSkew)
		}
	}
	if len(byIDs) == 0 {
		return nil, nil
	}
	err := scanLogs(ctx, store, h.Sources, q, func(e event.Event) {
		for _, p := range byIDs[e.Get(event.PID)+" "+e.Get(event.ParentPID)] {
			offset := e.Record.Time.Sub(p.Start)
			known, found := nearest[p]
			isNearest := offset.Abs() < widestSkew && (!found || offset.Abs() < known.offset.Abs())
			if isNearest && query.SameName(p.Name, winpath.Base(e.Get(event.Executable))) {
				nearest[p] = sharedStart{p.Rows[0].ID(), e.Record.ID(), offset}
			}
		}
	}, event.ProcessStarted)
	return slices.Collect(maps.Values(nearest)), err
}

// skewOf gives the median offset of the logs from memory, and the starts that bear it out: none unless most do.
func skewOf(starts []sharedStart) (skew time.Duration, agreeing []sharedStart) {
	if len(starts) < fewestStarts {
		return 0, nil
	}
	sorted := slices.SortedFunc(slices.Values(starts), func(a, b sharedStart) int {
		return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.inMemory, b.inMemory))
	})
	skew = sorted[len(sorted)/2].offset
	agreeing = slices.DeleteFunc(sorted, func(s sharedStart) bool { return (s.offset - skew).Abs() > sameStart })
	if len(agreeing) < fewestStarts || 2*len(agreeing) <= len(starts) {
		return 0, nil
	}
	return skew, agreeing
}

// SharedStarts counts the processes in memory whose start a host logged at the same time. It gives 0 if that may be chance.
func SharedStarts(ctx context.Context, store casefile.Snapshot, h *casefile.Host, capture *memory.Capture) (int, error) {
	starts, err := matchStarts(ctx, store, h, capture)
	if skew, agreeing := skewOf(starts); skew.Abs() <= sameStart {
		return len(agreeing), err
	}
	return 0, err
}

func clockSkew(h *host, s *sheet) {
	const subject = "the host's clock"
	h.wanted[winpath.Parse(subject).Rest] = true // the measure is always worth showing
	skew, agreeing := skewOf(h.starts)
	if len(agreeing) == 0 {
		s.note(finding.CannotTell, subject, fmt.Sprintf("fewer than %d processes in memory have a logged start at one offset", fewestStarts))
		return
	}
	example := agreeing[len(agreeing)/2]
	detail := fmt.Sprintf("the logs' times differ from memory's by %+.1f s, the median of %d starts", skew.Seconds(), len(agreeing))
	if skew.Abs() <= sameStart {
		s.note(finding.Agrees, subject, detail, example.inMemory, example.logged)
	} else {
		s.conflict(subject, detail, "No time has been adjusted. Allow for the offset when you order the two sources, "+
			"and check that they are of one boot of one host.", example.inMemory, example.logged)
	}
}
