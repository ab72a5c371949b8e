package artifact

import (
	"bytes"
	"compress/gzip"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestWebLogsAgainstReferenceValues(t *testing.T) {
	parsed := map[string][]*record.Record{}
	for _, row := range corpus.Table(t, "more-formats", "expected.tsv") {
		if row["kind"] != "iis" && row["kind"] != "web-access" {
			continue
		}
		if parsed[row["path"]] == nil {
			a, in := inputOf(t, "neutral", corpus.Read(t, row["path"]))
			parsed[row["path"]] = parseAll(t, a, in)
		}
		records, want := parsed[row["path"]], row["value"]
		some := func(text func(*record.Record) string) bool {
			return slices.ContainsFunc(records, func(r *record.Record) bool { return text(r) == want })
		}
		right := true
		// The reference tools leave out lines that are no HTTP or are cut short. Every line is a record here.
		switch row["field"] {
		case "lines", "data_lines":
			right = strconv.Itoa(len(records)) == want
		case "first_time":
			at, err := time.Parse("02/Jan/2006:15:04:05 -0700", want)
			right = err == nil && at.Equal(records[0].Time) || records[0].Time.Format(time.DateTime) == want
		case "first_client":
			right = records[0].Get("source_ip") == want
		case "a_source_ip":
			right = some(func(r *record.Record) string { return r.Get("source_ip") })
		case "a_uri":
			right = some(func(r *record.Record) string { return r.Get("url_path") })
		case "a_request":
			right = some(func(r *record.Record) string { return r.Get("method") + " " + r.Get("url") + " " + r.Get("protocol") })
		}
		if !right {
			t.Errorf("%s: %s is not %s, in %d records", row["path"], row["field"], want, len(records))
		}
	}
	if len(parsed) == 0 {
		t.Error("no log was read")
	}
}

func TestWebLogWhoseColumnsChange(t *testing.T) {
	const log = "#Fields: date time c-ip cs-uri-stem sc-status\r\n2025-03-04 09:15:00 192.0.2.1 /a 200\r\n" +
		"#Fields: date time sc-status cs-uri-stem c-ip\r\n2025-03-04 09:15:01 404 /b 192.0.2.1\r\n" +
		"torn\r\n2025-03-04 09:15:02 500 /c ::1\r\n"
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(log))
	_ = w.Close()
	for _, content := range [][]byte{[]byte(log), zipped.Bytes()} {
		a, in := inputOf(t, "neutral", content)
		var outcomes []event.Outcome
		for _, r := range parseAll(t, a, in) {
			outcomes = append(outcomes, Events(r)[0].Outcome())
		}
		if !slices.Equal(outcomes, []event.Outcome{event.Success, event.Failure, event.Unknown}) {
			t.Error(outcomes)
		}
		if damage, _ := in.Remarks(); len(damage) != 1 || !strings.HasSuffix(damage[0], "1, from line 5") {
			t.Error(damage)
		}
		for _, locator := range []string{"0", "48", "047", "9999"} {
			if _, err := a.Record(t.Context(), in, locator); !errors.Is(err, ErrNoRecord) {
				t.Errorf("%s: %v", locator, err)
			}
		}
	}
}
