package tool

import (
	"context"

	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/verify"
)

type traceInput struct {
	Record    string `json:"record"`
	Direction string `json:"direction" enum:"backward forward"`
	Paging
}

var _ = register(Tool{
	Name: "trace",
	Description: "Follow checked links from any record: backward to what caused it, or forward to all that came of it. " +
		"It stores nothing, and does not say whose doing it was.",
}, trace)

func trace(ctx context.Context, c *Call, in traceInput) (*Page[incidentPart], error) {
	r, err := c.record(ctx, in.Record)
	if err != nil {
		return nil, err
	}
	gate, err := verify.NewGateAt(c.Case, c.Snapshot, c.Options.Places)
	if err != nil {
		return nil, err
	}
	defer gate.Close()
	followed, err := incident.Follow(ctx, gate, c.Case.ID, r, in.Direction == "forward")
	if err != nil {
		return nil, err
	}
	page := &Page[incidentPart]{}
	if len(followed.Links) == 0 {
		page.note("No link leads %s from this record. Try the other direction, or search around its time.", in.Direction)
	}
	return c.pageOfParts(page, in.Paging, stepsAndLinks(followed)), nil
}
