// Package trail walks the ledger from a finding back to the evidence.
package trail

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/agent/proxy"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/guard"
)

// Step is one entry on the way.
type Step struct {
	// Role is finding, call, back end, decision, approval, kernel, result, source or evidence.
	Role string `json:"role"`
	// Source is the first part of the ids of the cited records that lead here.
	Source string `json:"source,omitempty"`
	ledger.Entry
}

var roles = map[string]string{
	proxy.TypeCall: "call", guard.TypeStarted: "call", guard.TypeDecision: "decision", guard.TypeObserved: "kernel",
	proxy.TypeResult: "result", guard.TypeFinished: "result", casefile.TypeOutput: "result",
}

// origin is where the records of one source came from.
type origin struct {
	source, call string
	// files are sealed, as ROOT/PATH.
	files []string
}

// keys holds what joins entries, from whichever type has it.
type keys struct{ Finding, Source, Root, Path, Run string }

func keysOf(e ledger.Entry) (k keys) {
	_ = json.Unmarshal(e.Data, &k) // other types use these names for other things
	return k
}

func originsOf(snapshot casefile.Snapshot, f *finding.Finding) (origins []origin, err error) {
	for _, r := range slices.Concat(f.Records, f.CorroboratingRecords) {
		id, _, _ := strings.Cut(r.ID(), ":")
		if slices.ContainsFunc(origins, func(o origin) bool { return o.source == id }) {
			continue
		}
		if output, err := snapshot.Output(id); err != nil {
			return nil, err
		} else if output != nil {
			origins = append(origins, origin{id, output.Call, output.Read})
		} else if s, err := snapshot.Source(id); err != nil {
			return nil, err
		} else if s != nil && len(s.Address) > 0 {
			origins = append(origins, origin{source: id, files: []string{path.Join(s.Root, s.Address[0])}})
		}
	}
	return origins, nil
}

// Walk gives the finding's own entries and then, for each source that it cites, the call that made it and the evidence under it.
func Walk(c *casefile.Case, snapshot casefile.Snapshot, f *finding.Finding) (steps []Step, err error) {
	origins, err := originsOf(snapshot, f)
	if err != nil {
		return nil, err
	}
	made, sealed, runs := map[string][]Step{}, map[string][]Step{}, map[string]ledger.Entry{}
	_, err = ledger.Read(c.Folder, func(e ledger.Entry) error {
		var k keys
		if slices.Contains([]string{casefile.TypeStatus, casefile.TypeSealed, casefile.TypeParsed, proxy.TypeResult}, e.Type) {
			k = keysOf(e)
		}
		if e.Type == proxy.TypeBackendStarted {
			runs[e.Call] = e
		} else if e.Type == casefile.TypeStatus && k.Finding == f.ID {
			steps = append(steps, Step{"finding", "", e})
		}
		for _, o := range origins {
			switch {
			case e.Type == casefile.TypeSealed && slices.Contains(o.files, path.Join(k.Root, k.Path)):
				sealed[o.source] = append(sealed[o.source], Step{"evidence", o.source, e})
			case e.Type == casefile.TypeParsed && k.Source == o.source:
				made[o.source] = append(made[o.source], Step{"source", o.source, e})
			case o.call != "" && e.Call == o.call:
				family, _, _ := strings.Cut(e.Type, ".")
				made[o.source] = append(made[o.source], Step{cmp.Or(roles[e.Type], family), o.source, e})
				if run, found := runs[k.Run]; found {
					made[o.source] = slices.Insert(made[o.source], 0, Step{"back end", o.source, run})
				}
			}
		}
		return nil
	})
	for _, o := range origins {
		steps = slices.Concat(steps, made[o.source], sealed[o.source])
	}
	return steps, err
}
