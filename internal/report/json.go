package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident"
)

// MaxSize is the largest JSON report that Load reads.
const MaxSize = 1 << 30

// WriteJSON writes any value as indented JSON that cannot steer a terminal or end a script element.
func WriteJSON(w io.Writer, value any) error {
	content, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	inert := make([]byte, 0, len(content)+1)
	for _, r := range string(content) {
		if r != '\n' && terminal.Steers(r) {
			inert = fmt.Appendf(inert, `\u%04x`, r)
		} else {
			inert = utf8.AppendRune(inert, r)
		}
	}
	_, err = w.Write(append(inert, '\n'))
	return err
}

// JSON writes the report in the form that Load reads.
func (c *Contents) JSON(w io.Writer) error { return WriteJSON(w, c) }

// Load reads a JSON report. It proves nothing: only the case can be verified.
func Load(r io.Reader) (*Contents, error) {
	c, limited := &Contents{}, &io.LimitedReader{R: r, N: MaxSize}
	err := json.NewDecoder(limited).Decode(c)
	switch {
	case c.ReportFormat > Format:
		return nil, fmt.Errorf("it is a report of format %d, and this daubert reads up to %d; use a newer one", c.ReportFormat, Format)
	case err != nil && limited.N == 0:
		return nil, errors.New("it is larger than 1 GiB; open the case itself")
	case err != nil:
		return nil, fmt.Errorf("it is not a JSON report: %w", err)
	case c.ReportFormat < 1:
		return nil, errors.New("it is not a JSON report: it has no report_format")
	case c.hasHoles():
		return nil, errors.New("it is not a JSON report: one of its lists holds null")
	}
	for _, f := range c.Findings {
		f.Migrate()
	}
	return c, nil
}

func (c *Contents) hasHoles() bool {
	return slices.Contains(c.Evidence, nil) || slices.Contains(c.Reviews, nil) || slices.Contains(c.Sweeps, nil) ||
		slices.Contains(c.Models.Investigations, nil) || slices.Contains(c.Models.Opinions, nil) ||
		slices.Contains(c.Models.Closures, nil) ||
		slices.Contains(c.Coverage.Hosts, nil) || slices.Contains(c.Audit.Runs, nil) ||
		slices.ContainsFunc(c.Incidents, func(one *incident.Incident) bool {
			return one == nil || slices.Contains(one.Steps, nil) || slices.Contains(one.Links, nil)
		}) ||
		slices.ContainsFunc(c.Findings, func(f *finding.Finding) bool {
			return f == nil || slices.Contains(f.Records, nil) || slices.Contains(f.CorroboratingRecords, nil)
		})
}
