package artifact

import (
	"cmp"
	"encoding/hex"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/sqlite"
)

var (
	browserChromiumTransitions = []string{
		"link", "typed", "bookmark", "auto_subframe", "manual_subframe", "generated", "start_page", "form_submit", "reload", "keyword",
		"keyword_generated",
	}
	browserChromiumStates = []string{"in_progress", "complete", "cancelled", "interrupted", "interrupted"}
)

// browserChromiumTime reads microseconds since 1601.
func browserChromiumTime(micro int64) time.Time {
	const beforeUnix = 11_644_473_600_000_000
	if micro <= 0 {
		return time.Time{}
	}
	return browserTime(micro - beforeUnix)
}

func browserChromium(db *sqlite.Database) []browserTable {
	urls, visits, downloads := db.Table("urls"), db.Table("visits"), db.Table("downloads")
	if !urls.Has("url", "last_visit_time") || !visits.Has("url", "visit_time", "transition") {
		return nil
	}
	tables := []browserTable{
		{urls, "chromium", "url", func(row sqlite.Row, r *record.Record) error {
			r.Time = browserChromiumTime(row.Int("last_visit_time"))
			browserAddURL(r, row, "typed_count")
			return nil
		}},
		{visits, "chromium", "visit", func(row sqlite.Row, r *record.Record) error {
			const coreType, redirects = 0xff, 0xc0000000
			r.Time = browserChromiumTime(row.Int("visit_time"))
			err := browserAddPages(r, row, visits, urls, "url")
			r.Fields.AddText("transition", browserWord(browserChromiumTransitions, row.Int("transition")&coreType))
			browserAddFlag(r, "redirected", row.Int("transition")&redirects != 0)
			browserAddFlag(r, "synced", row.Text("originator_cache_guid") != "")
			if micro := row.Int("visit_duration"); micro > 0 {
				r.Fields.AddInt("duration_ms", micro/1000)
			}
			return err
		}},
	}
	if !downloads.Has("start_time") {
		return tables
	}
	var chains map[int64][]string
	return append(tables, browserTable{downloads, "chromium", "download", func(row sqlite.Row, r *record.Record) (err error) {
		if chains == nil {
			if chains, err = browserChromiumChains(db.Table("downloads_url_chains")); err != nil {
				return err
			}
		}
		browserChromiumDownload(row, chains[row.ID], r)
		return nil
	}})
}

func browserChromiumChains(table *sqlite.Table) (map[int64][]string, error) {
	chains := map[int64][]string{}
	if !table.Has("id", "chain_index", "url") {
		return chains, nil
	}
	var links []sqlite.Row
	err := table.Each(func(row sqlite.Row) error {
		links = append(links, row)
		return nil
	})
	slices.SortStableFunc(links, func(a, b sqlite.Row) int { return cmp.Compare(a.Int("chain_index"), b.Int("chain_index")) })
	for _, link := range links {
		chains[link.Int("id")] = append(chains[link.Int("id")], link.Text("url"))
	}
	return chains, err
}

func browserChromiumDownload(row sqlite.Row, chain []string, r *record.Record) {
	when := func(column string) time.Time {
		// The schema with full_path counted seconds since 1970.
		if n := row.Int(column); row.Has("full_path") && n < 1<<33 {
			return browserTime(n * 1_000_000)
		}
		return browserChromiumTime(row.Int(column))
	}
	r.Time = when("start_time")
	url := row.Text("url")
	if len(chain) > 0 {
		url = chain[len(chain)-1]
	}
	r.Fields.AddText("url", url)
	browserAddPath(r, cmp.Or(row.Text("target_path"), row.Text("current_path"), row.Text("full_path")))
	r.Fields.AddText("state", browserWord(browserChromiumStates, row.Int("state")))
	r.Fields.AddTime("end_time", when("end_time"))
	for _, column := range []string{"received_bytes", "total_bytes", "danger_type"} {
		browserAddNumber(r, column, row, column)
	}
	for _, column := range []string{"mime_type", "referrer", "tab_url"} {
		r.Fields.AddText(column, row.Text(column))
	}
	if hash := row.Bytes("hash"); len(hash) == 32 {
		r.Fields.AddText("sha256", hex.EncodeToString(hash))
	}
	if row.Has("opened") {
		r.Fields.AddBool("opened", row.Int("opened") != 0)
	}
	if len(chain) > 1 {
		r.Fields.AddList("url_chain", chain)
	}
}
