package evidence

import (
	"context"
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/codepage"
)

// ScanItems is Scan for chosen items of the tree at base. Nothing else there is looked at, so a case
// can list again what its sealed files hold. page is the CodePage that they were first listed with.
func (o *Opener) ScanItems(ctx context.Context, base string, items []string, page codepage.Page) (*Tree, error) {
	s := o.newScanner(ctx, base, page)
	s.relisting = true
	top := &dirNode{}
	for _, item := range items {
		dir, steps := top, strings.Split(item, "/")
		for _, folder := range steps[:len(steps)-1] {
			dir = dir.make(folder)
		}
		s.addItem(dir, item)
	}
	s.visit(top, place{})
	return s.tree, ctx.Err()
}
