package search

import (
	"context"
	"fmt"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/query/filter"
	"github.com/daubert-dfir/daubert/internal/query/ioc"
)

// Meant gives the selection that was probably meant by one whose text no record holds: an address that was defanged, or a filter
// on fields that the records have. The note says so, and is empty if there is no other reading.
func (x *Index) Meant(ctx context.Context, s Selection) (meant Selection, note string, err error) {
	meant = s
	if plain := ioc.Refang(s.Text); !strings.EqualFold(plain, s.Text) && strings.TrimSpace(plain) != "" {
		meant.Text = plain
		return meant, fmt.Sprintf("no record holds that text, so the search was for %q", words.Clip(plain, 200)), nil
	}
	where, err := filter.Parse(s.Text)
	if err != nil || where == nil {
		return s, "", nil // then it is only a text
	}
	meant.Text, meant.Where = "", where
	if unknown, err := x.Unknown(ctx, meant); err != nil || unknown != nil {
		return s, "", err
	}
	meant.Where = filter.All(s.Where, where)
	return meant, "no record holds that text, so it was read as a filter", nil
}
