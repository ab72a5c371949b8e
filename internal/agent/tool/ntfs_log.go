package tool

import (
	"context"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
)

type ntfsLogInput struct {
	Text string `json:"text,omitempty" jsonschema:"A name, or part of a path"`
	Scope
	Paging
}

var _ = register(Tool{
	Name: "ntfs_log", Offered: hasKind("ntfs_log"),
	Description: "File names that NTFS's $LogFile shows being added or removed. " +
		"It can name recent files that the $MFT and the USN journal have lost.",
}, func(ctx context.Context, c *Call, in ntfsLogInput) (*Page[Row], error) {
	s, err := c.traces(tracesInput{Text: in.Text, Kind: []string{"ntfs_log"}, Scope: in.Scope}, event.File.Actions(), nil)
	if err != nil {
		return nil, err
	}
	s.shown = append(s.shown, "operation", "entry")
	return c.rows(ctx, s, in.Paging)
})
