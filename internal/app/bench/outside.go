package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/daubert-dfir/daubert/internal/base/bounded"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/verify"
)

const maxFindingsSize = 64 << 20

// Judge reads another agent's findings, as JSON lines or one array, and puts them through the gate without storing them.
func Judge(ctx context.Context, gate *verify.Gate, r io.Reader) (findings []*finding.Finding, err error) {
	objects, err := readObjects(r)
	if err != nil {
		return nil, err
	}
	for i, object := range objects {
		f := &finding.Finding{ID: fmt.Sprintf("F-%03d", i+1)}
		var own struct{ ID string }
		if f.Submission, _, err = finding.Parse(bytes.NewReader(object)); err != nil {
			return nil, fmt.Errorf("finding %d: %w", i+1, err)
		}
		if json.Unmarshal(object, &own) == nil && own.ID != "" {
			f.ID = own.ID
		}
		f.Premises = nil // they name the file's findings, not the case's
		if old := slices.IndexFunc(findings, func(old *finding.Finding) bool { return old.ID == f.Replaces }); old >= 0 {
			findings[old].ReplacedBy = f.ID
		}
		findings = append(findings, f)
	}
	return findings, gate.Judge(ctx, findings...)
}

func readObjects(r io.Reader) (objects []json.RawMessage, err error) {
	limited := &io.LimitedReader{R: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), N: maxFindingsSize}
	for decoder := json.NewDecoder(limited); ; {
		var value json.RawMessage
		var several []json.RawMessage
		switch err := decoder.Decode(&value); {
		case limited.N == 0:
			return nil, bounded.TooLarge(maxFindingsSize)
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, fmt.Errorf("finding %d is not JSON: %w", len(objects)+1, err)
		case json.Unmarshal(value, &several) == nil:
			objects = append(objects, several...)
		default:
			objects = append(objects, value)
		}
	}
}
