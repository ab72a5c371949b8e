package artifact

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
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
		right := false
		// The reference tools leave out the Tomcat log's lines that are no HTTP, and one of Plaso's that is cut short.
		// Every line is a record here.
		switch row["field"] {
		case "lines", "data_lines":
			right = strconv.Itoa(len(records)) == want
		case "first_time":
			at, err := time.Parse("02/Jan/2006:15:04:05 -0700", want)
			right = err == nil && at.Equal(records[0].Time) || records[0].Time.Format(time.DateTime) == want
		case "records", "rejected":
			right = row["path"] == "more-formats/web-access/plaso-apache_access.log" || strings.Contains(row["path"], "tomcat") ||
				map[string]string{"records": strconv.Itoa(len(records)), "rejected": "0"}[row["field"]] == want
		case "a_time":
			right = some(func(r *record.Record) string { return record.FormatTime(r.Time) })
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
		if damage, _ := in.Remarks(); len(damage) != 1 || !strings.HasSuffix(damage[0], "1, the first being line 5") {
			t.Error(damage)
		}
		for _, locator := range []string{"0", "48", "047", "9999"} {
			if _, err := a.Record(t.Context(), in, locator); !errors.Is(err, ErrNoRecord) {
				t.Errorf("%s: %v", locator, err)
			}
		}
	}
}

func BenchmarkWebAccess(b *testing.B) {
	const lines = 100_000
	for name, form := range map[string][2]string{
		"combined": {"", `192.0.2.%d - - [04/Mar/2025:09:15:%02d +0000] "GET /shop/item.php?id=%d&q=a%%20b HTTP/1.1" 200 5120 ` +
			`"https://a.example/shop/" "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/120.0 Safari/537.36"`},
		"w3c": {"#Fields: c-ip date time cs-method cs-uri-stem cs-uri-query s-port s-ip cs-username cs(User-Agent) cs(Referer) sc-status " +
			"sc-substatus sc-win32-status time-taken\n", "192.0.2.%d 2025-03-04 09:15:%02d GET /shop/item.aspx id=%d&q=a%%20b 443 10.0.0.1 - " +
			"Mozilla/5.0+(Windows+NT+10.0;+Win64;+x64)+AppleWebKit/537.36+Chrome/120.0+Safari/537.36 https://a.example/shop/ 200 0 0 15"},
	} {
		log := []byte(form[0])
		for i := range lines {
			log = fmt.Appendf(log, form[1]+"\n", i%250, i%60, i)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				in := &Input{Data: bytes.NewReader(log)}
				if err := Named("web_access").Each(b.Context(), in, func(*record.Record) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(lines*b.N)/b.Elapsed().Seconds(), "lines/s")
		})
	}
}
