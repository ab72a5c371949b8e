package tool

import (
	"context"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/guard/external"
)

type yaraInput struct {
	Files
	Paging
}

type yaraResult struct {
	Files int `json:"files_chosen"`
	Page[yaraMatch]
}

type yaraMatch struct {
	Rule        string `json:"rule"`
	Description string `json:"description,omitempty"`
	Matches     []Row  `json:"matches" jsonschema:"The matched bytes, read again from the evidence"`
}

func (yaraMatch) kind() string { return artifact.Bytes.Name }

var _ = register(Tool{
	Name: "yara_scan", Adds: true, Offered: func(c *Call) bool { return c.Options.Yara != nil },
	Description: "Scan evidence files with the examiner's YARA rules. Each match comes with records of its bytes.",
}, yaraScan)

func yaraScan(ctx context.Context, c *Call, in yaraInput) (*yaraResult, error) {
	out := &yaraResult{}
	return out, c.withSources(ctx, in.Files, func(job external.Job, files []*source.Source) error {
		matches, gaps, err := job.Yara(ctx, c.Options.Yara, files)
		if err != nil {
			return err
		} else if len(gaps) > 0 && len(matches) == 0 {
			return gaps[0]
		}
		out.Files = len(files)
		if len(gaps) > 0 {
			out.note("The scan is incomplete in %d ways, such as: %s", len(gaps), excerpt(gaps[0].Error(), 300))
		}
		out.fill(c, out, in.Paging, len(matches), func(i int) yaraMatch {
			shown := yaraMatch{Rule: shorten(matches[i].Rule, 130), Description: excerpt(matches[i].Meta["description"], c.width())}
			for _, r := range matches[i].Records {
				if len(shown.Matches) == 0 || size(shown) < c.room()/8 {
					shown.Matches = append(shown.Matches, c.row(r, ""))
				}
			}
			return shown
		})
		return nil
	})
}
