package sigma

import (
	"fmt"
	"math"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

var comparisons = map[string]func(a, b float64) bool{
	"lt":  func(a, b float64) bool { return a < b },
	"lte": func(a, b float64) bool { return a <= b },
	"gt":  func(a, b float64) bool { return a > b },
	"gte": func(a, b float64) bool { return a >= b },
	"eq":  func(a, b float64) bool { return a == b },
	"neq": func(a, b float64) bool { return a != b },
}

func parseInteger(text string) (uint64, error) {
	if digits, hex := strings.CutPrefix(strings.ToLower(text), "0x"); hex {
		return strconv.ParseUint(digits, 16, 64)
	}
	return strconv.ParseUint(text, 10, 64)
}

func parseNumber(text string) (float64, bool) {
	if n, err := parseInteger(strings.TrimSpace(text)); err == nil {
		return float64(n), true
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

// datePart reads the forms of time that event fields hold. Like the specification, it converts no zones.
func datePart(part, text string) (float64, bool) {
	t, err := time.Parse("2006-01-02T15:04:05", strings.Replace(text[:min(len(text), 19)], " ", "T", 1))
	_, week := t.ISOWeek()
	parts := map[string]int{"minute": t.Minute(), "hour": t.Hour(), "day": t.Day(), "week": week, "month": int(t.Month()), "year": t.Year()}
	return float64(parts[part]), err == nil
}

func (t *test) addComparison(m modifiers, text string) error {
	bound, ok := parseNumber(text)
	if !ok {
		return fmt.Errorf("%q is not a number", text)
	}
	holds, read := comparisons["eq"], parseNumber
	if m.kind != "" {
		holds = comparisons[m.kind]
	}
	if m.datePart != "" {
		read = func(text string) (float64, bool) { return datePart(m.datePart, text) }
	}
	t.checks = []check{func(raw []byte, _ func() []byte) bool {
		n, ok := read(string(raw))
		return ok && holds(n, bound)
	}}
	return nil
}

func (t *test) addNetwork(text string) error {
	network, err := netip.ParsePrefix(strings.TrimSpace(text))
	if single, notAddress := netip.ParseAddr(text); notAddress == nil {
		network, err = netip.PrefixFrom(single, single.BitLen()), nil
	}
	if err != nil {
		return fmt.Errorf("%q is not a network such as 10.0.0.0/8", text)
	}
	t.checks = []check{func(raw []byte, _ func() []byte) bool {
		address, err := netip.ParseAddr(string(raw))
		address = address.WithZone("")
		// Windows logs IPv4 peers of a dual-stack socket as ::ffff:10.0.0.1.
		return err == nil && (network.Contains(address) || network.Contains(address.Unmap()))
	}}
	return nil
}
