package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// Submit puts findings through the gate and stores the results. Each is in the ledger before it is
// challenged. One that already has an id is judged again, and is stored only if that changes it.
func (g *Gate) Submit(ctx context.Context, call string, findings ...*finding.Finding) error {
	_, err := g.c.Commit(call, func(tx *casefile.Tx) error {
		for _, f := range findings {
			if f.ID == "" {
				tx.Log(casefile.TypeSubmitted, map[string]any{"author": f.Author, "finding": f.Submission})
			}
		}
		return nil
	})
	if err == nil {
		err = g.Judge(ctx, findings...)
	}
	if err != nil {
		return err
	}
	_, err = g.c.Commit(call, func(tx *casefile.Tx) error { return store(tx, findings) })
	return err
}

// store runs under the case's lock, where ids are handed out and premises cannot move.
func store(tx *casefile.Tx, findings []*finding.Finding) error {
	nextID, err := tx.FindingIDs()
	shaken := false // some stored finding has changed, and others may rest on it
	for i := 0; i < len(findings) && err == nil; i++ {
		f := findings[i]
		if f.ID != "" {
			var changed bool
			changed, err = update(tx, f)
			shaken = shaken || changed
			continue
		}
		f.ID = nextID()
		err = settle(f, tx.Snapshot)
		if err == nil && f.Replaces != "" {
			shaken, err = true, replace(tx, f)
		}
		tx.PutFinding(f, strings.Join(f.Reasons, "; "))
	}
	if err != nil || !shaken {
		return err
	}
	return cascade(tx)
}

func update(tx *casefile.Tx, f *finding.Finding) (changed bool, err error) {
	stored, err := tx.Finding(f.ID)
	if err != nil {
		return false, err
	}
	f.History, f.ReplacedBy, stored.AsOf = stored.History, stored.ReplacedBy, f.AsOf
	if err := settle(f, tx.Snapshot); err != nil || sameJSON(f, stored) {
		return false, err
	}
	tx.PutFinding(f, "judged again: "+strings.Join(f.Reasons, "; "))
	return true, nil
}

func replace(tx *casefile.Tx, f *finding.Finding) error {
	old, err := tx.Finding(f.Replaces)
	var refusal string
	switch {
	case err != nil:
		return err
	case old == nil:
		refusal = "there is no such finding"
	case old.Author != f.Author:
		refusal = fmt.Sprintf("it is by %s, and a submitter can replace only their own", old.Author)
	case old.ReplacedBy != "":
		refusal = "it has already been replaced by " + old.ReplacedBy
	case slices.Contains(f.Premises, old.ID):
		refusal = "it is also a premise"
	default:
		old.ReplacedBy = f.ID
		tx.PutFinding(old, "replaced by "+f.ID)
		return nil
	}
	f.Reasons = append(f.Reasons, doesNotReplace+finding.Shown(f.Replaces)+": "+refusal)
	f.Replaces = ""
	return nil
}

// cascade lets findings follow their premises. A premise is always an earlier finding, so one pass does it.
func cascade(tx *casefile.Tx) error {
	findings, err := tx.Findings()
	for i := 0; i < len(findings) && err == nil; i++ {
		f, before := findings[i], findings[i].Status
		if len(f.Premises) == 0 {
			continue
		}
		err = settle(f, tx.Snapshot)
		if err == nil && f.Status != before {
			tx.PutFinding(f, strings.Join(f.Reasons, "; "))
		}
	}
	return err
}

func sameJSON(a, b any) bool {
	first, err := json.Marshal(a)
	second, other := json.Marshal(b)
	return err == nil && other == nil && bytes.Equal(first, second)
}
