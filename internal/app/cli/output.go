package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/base/terminal"
)

// marshal gives one line of JSON, without its newline, that cannot steer a terminal.
func marshal(value any) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // every value is one of our own types
	}
	var line []byte
	for _, r := range strings.TrimSuffix(buffer.String(), "\n") {
		if terminal.Steers(r) {
			line = fmt.Appendf(line, `\u%04x`, r)
		} else {
			line = utf8.AppendRune(line, r)
		}
	}
	return line
}

// printJSON adds one object to the results. A failed write shows when they are flushed.
func (a *app) printJSON(value any) { _, _ = a.out.Write(append(marshal(value), '\n')) }

// printEach prints each item as JSON, or else with text.
func printEach[T any](a *app, items []T, asJSON bool, text func(T)) {
	for _, item := range items {
		if asJSON {
			a.printJSON(item)
		} else {
			text(item)
		}
	}
}

// printList prints each item as JSON, or else as a row of a table. Without items it prints nothing.
func printList[T any](a *app, items []T, asJSON bool, header []string, row func(T) []string) {
	var rows [][]string
	printEach(a, items, asJSON, func(item T) { rows = append(rows, row(item)) })
	if len(rows) > 0 {
		a.printTable(header, rows)
	}
}

// printTable aligns rows under a header. The last column is not padded.
func (a *app) printTable(header []string, rows [][]string) {
	widths := make([]int, len(header))
	rows = append([][]string{slices.Clone(header)}, rows...)
	for i, name := range header {
		rows[0][i] = strings.Replace(name, "(UTC)", "("+a.zone().String()+")", 1)
	}
	for _, row := range rows {
		for i := range row {
			row[i] = terminal.Safe(row[i])
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			fmt.Fprintf(a.out, "%-*s  ", widths[i], cell)
		}
		fmt.Fprintln(a.out, row[len(row)-1])
	}
}

func printJSONLines[T any](a *app, items []T) { printEach(a, items, true, nil) }
