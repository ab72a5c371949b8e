// Package firewall reads Windows Firewall's log, pfirewall.log.
package firewall

import (
	"slices"
	"strings"
	"time"
)

// Layout is what a log's header says.
type Layout struct {
	columns []string
	// UTC is set if the stamps are not local.
	UTC bool
}

var usualColumns = strings.Fields(`date time action protocol src-ip dst-ip src-port dst-port size tcpflags tcpsyn tcpack tcpwin
	icmptype icmpcode info path`)

// LayoutOf reads a log's first lines, and reports whether they are the firewall's header. Without one, the columns are the usual ones.
func LayoutOf(head []string) (l Layout, declared bool) {
	l.columns = usualColumns
	for _, line := range head {
		name, value, _ := strings.Cut(strings.ToLower(strings.TrimSpace(line)), ":")
		switch words := strings.Fields(value); {
		case name == "#time format":
			l.UTC = slices.Contains(words, "utc") || slices.Contains(words, "gmt")
		case name == "#fields" && slices.Contains(words, "action") && slices.Contains(words, "tcpflags"):
			l.columns = words
			return l, true
		}
	}
	return l, false
}

// Parse gives the values of a line by their columns, without those that are a dash, and the digits of its stamp.
func (l Layout) Parse(line string) (values map[string]string, clock time.Time, found bool) {
	words, columns := strings.Fields(line), l.columns
	// An update of Windows adds this column to a log that keeps its header.
	if len(words) == len(columns)+1 && !slices.Contains(columns, "pid") {
		columns = append(slices.Clip(columns), "pid")
	}
	if len(words) != len(columns) {
		return nil, clock, false
	}
	values = make(map[string]string, len(words))
	for i, word := range words {
		if word != "-" {
			values[columns[i]] = word
		}
	}
	clock, err := time.Parse(time.DateTime, values["date"]+" "+values["time"])
	return values, clock, err == nil
}
