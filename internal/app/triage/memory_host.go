package triage

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/detect/crosscheck"
	"github.com/daubert-dfir/daubert/internal/detect/memory"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// hostOfCapture says whose memory this is, and ledgers why.
func (r *run) hostOfCapture(ctx context.Context, sources []*source.Source, capture *memory.Capture) (string, error) {
	snapshot, err := r.c.Snapshot()
	if err != nil {
		return "", err
	}
	coverage, err := snapshot.Coverage()
	if err != nil {
		return "", err
	}
	first := sources[0]
	host, why, err := r.chooseHost(ctx, snapshot, coverage, first, capture)
	if err != nil {
		return "", err
	}
	// Stored records bear their host, and findings cite them.
	if i := slices.IndexFunc(coverage.Sources, func(s *casefile.Source) bool {
		return s.Artifact == artifact.Volatility.Name && memory.CaptureOf(s.Source) == memory.CaptureOf(first)
	}); i >= 0 {
		stored := coverage.Sources[i].Host
		if why != "" && stored != host {
			problem := evidence.Problem{
				Path: first.Place(), Hint: "triage the memory together with the disk, or with --host, into a new case",
			}
			problem.Cause = fmt.Sprintf("the case already has this memory under %s, so it was not compared with %s, although %s", stored,
				host, why)
			if _, isKnown := coverage.Host(host); isKnown == nil || r.Memory.Host != "" {
				r.record.Problems = append(r.record.Problems, problem)
			}
		}
		return stored, nil
	}
	if why == "" {
		return host, nil
	}
	return host, r.c.Log(typeMemoryStep, r.record.Call, map[string]any{"source": first.ID, "host": host, "why": why})
}

// chooseHost gives no reason if nothing tells, and the host is only a label.
func (r *run) chooseHost(ctx context.Context, snapshot casefile.Snapshot, coverage *casefile.Coverage, first *source.Source,
	capture *memory.Capture) (host, why string, err error) {
	known := func(name string) string {
		if h, err := coverage.Host(name); err == nil {
			return h.Name
		}
		return name
	}
	if r.Memory.Host != "" {
		return known(r.Memory.Host), "--host says so", nil
	}
	var sharing []string
	for _, h := range coverage.NamedHosts() {
		starts, err := crosscheck.SharedStarts(ctx, snapshot, h, capture)
		if err != nil {
			return "", "", err
		} else if starts > 0 {
			sharing = append(sharing, h.Name)
			why = fmt.Sprintf("its logs have %d of these processes, with the same ids, parents and start times", starts)
		}
	}
	if len(sharing) == 1 { // clones of one running machine share them too
		return sharing[0], why, nil
	}
	for _, row := range capture.Rest {
		if name := artifact.ComputerName(row); name != "" && !first.Volume {
			return known(name), "memory gives the computer name " + name, nil
		}
	}
	// One folder may hold the images of many hosts.
	if first.Artifact == artifact.MemoryImage.Name && !first.Volume {
		name := strings.TrimSuffix(path.Base(first.Inner), path.Ext(first.Inner))
		return source.Unused(cmp.Or(name, first.Host), func(label string) bool {
			return slices.ContainsFunc(coverage.Hosts, func(h *casefile.Host) bool { return strings.EqualFold(h.Name, label) })
		}), "", nil
	}
	return first.Host, "", nil
}
