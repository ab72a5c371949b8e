package filter

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Test holds for a record if one of its values of a field passes.
type Test struct {
	Field Field
	// Texts holds what it seeks, unless it compares numbers, times or networks.
	Texts []string
	// Needle, if set, is text in lower case that every value which passes holds.
	Needle string
	// From and To bound the record's time, inclusively, if the field is that.
	From, To time.Time
	// passes is given a value in lower case.
	passes func(value []byte) bool
}

// Passes tests one value. scratch is memory that it may reuse.
func (t *Test) Passes(value []byte, scratch *[]byte) bool {
	*scratch = AppendLower((*scratch)[:0], value)
	return t.passes(*scratch)
}

func (t *Test) match(r *record.Record) bool {
	if t.Field.IsTime() {
		return record.Plausible(r.Time) && !r.Time.Before(t.From) && !r.Time.After(t.To)
	}
	var scratch []byte
	return slices.ContainsFunc(t.Field.Values(r), func(value string) bool { return t.Passes([]byte(value), &scratch) })
}

// AppendLower adds text to dst in lower case.
func AppendLower(dst, text []byte) []byte {
	start := len(dst)
	dst = append(dst, text...)
	lower := dst[start:]
	for i, c := range lower {
		if c >= utf8.RuneSelf {
			return append(dst[:start+i], bytes.Map(unicode.ToLower, text[i:])...)
		} else if c-'A' < 26 {
			lower[i] = c | 0x20
		}
	}
	return dst
}

// Normal is the form in which two values are equal. Windows writes one path with quotes and without, and in any letter case.
func Normal(value string) string { return strings.Trim(strings.ToLower(value), quotes) }

const quotes = `"'`

// Holding accepts the records in which a field holds a text, in any letter case. With no text, those that have the field.
func Holding(field, text string) *Filter {
	t := &Test{Field: FieldNamed(field), Texts: []string{text}, Needle: strings.ToLower(text), To: endOfTime}
	sought := []byte(t.Needle)
	t.passes = func(value []byte) bool { return bytes.Contains(value, sought) }
	return &Filter{test: t}
}

// Equal accepts the records in which a field has one of these values. An empty one stands for having none.
func Equal(field string, values ...string) *Filter {
	wanted := map[string]bool{}
	t := &Test{Field: FieldNamed(field), passes: func(value []byte) bool { return wanted[string(bytes.Trim(value, quotes))] }}
	for _, value := range values {
		if value != "" {
			wanted[Normal(value)], t.Texts = true, append(t.Texts, value)
		}
	}
	if len(values) == 1 {
		t.Needle = Normal(values[0])
	}
	if slices.Contains(values, "") {
		return joined(or, &Filter{test: t}, joined(not, Holding(field, "")))
	}
	return &Filter{test: t}
}

// Showing accepts the records that show one of these actions.
func Showing(actions ...event.Action) *Filter {
	var names []string
	for _, action := range actions {
		names = append(names, string(action))
	}
	return Equal("event.action", names...)
}

func inNetwork(field string, network netip.Prefix) *Filter {
	return &Filter{test: &Test{Field: FieldNamed(field), passes: func(value []byte) bool {
		address, err := netip.ParseAddr(event.Address(string(value)))
		return err == nil && network.Contains(address)
	}}}
}

var endOfTime = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)

// period gives the times that stand in a relation to a moment, which is taken whole: what is after a day begins with the next.
func period(operator string, m record.Moment) (from, to time.Time) {
	switch operator {
	case "<":
		return from, m.Start.Add(-1)
	case "<=":
		return from, m.End()
	case ">":
		return m.End().Add(1), endOfTime
	case ">=":
		return m.Start, endOfTime
	}
	return m.Start, m.End()
}

func timeTest(field Field, operator, text string, zone *time.Location) (*Filter, error) {
	if text == "" && operator == "=" {
		return joined(not, Holding(field.Name, "")), nil
	}
	m, err := record.ParseMomentIn(text, zone)
	if err != nil {
		return nil, err
	}
	m.Width = max(m.Width, min(timeUnits[field.Key].width, time.Hour))
	t := &Test{Field: field}
	t.From, t.To = period(operator, m)
	return &Filter{test: t}, nil
}

// ordered compares with a number or a time. A value that is neither does not pass.
func ordered(field, operator, text string, zone *time.Location) (*Filter, error) {
	t := &Test{Field: FieldNamed(field)}
	if limit, isNumber := parseNumber(strings.ToLower(text)); isNumber {
		wanted := map[string][]int{"<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}[operator]
		t.passes = func(value []byte) bool {
			n, isNumber := parseNumber(string(value))
			return isNumber && slices.Contains(wanted, cmp.Or(cmp.Compare(n.near, limit.near), cmp.Compare(n.whole, limit.whole)))
		}
		return &Filter{test: t}, nil
	}
	m, err := record.ParseMomentIn(text, zone)
	if err != nil {
		return nil, fmt.Errorf("%s needs a number, or a time such as 2024-05-17T13:45", operator)
	}
	from, to := period(operator, m)
	t.passes = func(value []byte) bool {
		at, err := record.ParseMoment(string(value))
		return err == nil && !at.Start.Before(from) && !at.Start.After(to)
	}
	return &Filter{test: t}, nil
}

// number keeps a large integer whole as well, since a float cannot tell neighbouring ids apart.
type number struct {
	near  float64
	whole uint64
}

func parseNumber(text string) (n number, ok bool) {
	base := 10
	digits, isHex := strings.CutPrefix(text, "0x")
	if isHex {
		base = 16
	} else if strings.Trim(text, "-.0123456789") != "" {
		return n, false
	}
	if whole, err := strconv.ParseUint(digits, base, 64); err == nil && whole >= 1<<53 {
		return number{float64(whole), whole}, true
	} else if err == nil {
		return number{near: float64(whole)}, true
	}
	near, err := strconv.ParseFloat(text, 64)
	return number{near: near}, err == nil && !isHex && !math.IsInf(near, 0)
}
