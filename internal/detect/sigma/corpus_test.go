package sigma

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func eachEvent(t *testing.T, path string, visit func(*evtx.Event)) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	log, err := evtx.Open(bytes.NewReader(content), int64(len(content)))
	for index, decoder := 0, evtx.NewDecoder(); err == nil && index < log.Chunks(); index++ {
		_, err = decoder.Chunk(log, index, func(e *evtx.Event) error {
			visit(e)
			return nil
		})
	}
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}

func BenchmarkLoad(b *testing.B) {
	origin := Origin{Name: "sigma", FS: os.DirFS(corpus.Path(b, "sigma")), Path: "."}
	for b.Loop() {
		set, err := Load([]Origin{origin}, nil)
		if err != nil {
			b.Fatal(err)
		}
		set.Compile()
	}
}

func TestSigmaHQ(t *testing.T) {
	t.Parallel()
	set := loaded(t, Origin{Name: "sigma", FS: os.DirFS(corpus.Path(t, "sigma")), Path: "."})
	engine := set.Compile()

	t.Run("99% load", func(t *testing.T) {
		const total = 2858
		if len(set.Rules)+len(set.Rejected) != total || 100*len(set.Rules) < 99*total {
			t.Errorf("%d loaded and %d rejected, of %d", len(set.Rules), len(set.Rejected), total)
		}
		for _, r := range set.Rejected {
			if r.Invalid || r.ID == "" || !strings.Contains(r.Reason, "live ETW trace") && !strings.Contains(r.Reason, "placeholder") {
				t.Errorf("%+v", r)
			}
		}
	})

	t.Run("each regression log fires its rule", func(t *testing.T) {
		rows, matcher := corpus.Table(t, "sigma", "regression.tsv"), engine.NewMatcher()
		if len(rows) != 138 {
			t.Errorf("%d regression logs", len(rows))
		}
		for _, row := range rows {
			count := 0
			eachEvent(t, corpus.Path(t, "sigma", row["evtx_path"]), func(e *evtx.Event) {
				for _, m := range matcher.Match(EventKind, e) {
					if m.Rule.ID == row["rule_id"] && m.Rule.Author != "" {
						count++
					}
				}
			})
			if least, err := strconv.Atoi(strings.TrimPrefix(row["expected_count"], ">=")); err != nil || count < max(1, least) {
				t.Errorf("%s: %d matches, want %s", row["rule_path"], count, row["expected_count"])
			}
		}
	})

	t.Run("the prefilters lose nothing on real attacks", func(t *testing.T) {
		const eventsPerLog = 6 // plain evaluation is slow
		matcher, matched := engine.NewMatcher(), 0
		for _, path := range corpus.Files(t, "attacks", ".evtx") {
			seen := 0
			eachEvent(t, path, func(e *evtx.Event) {
				if seen++; seen > eventsPerLog {
					return
				}
				matches := matcher.Match(EventKind, e)
				if matched += len(matches); !sameRules(matches, plainly(engine, e)) {
					t.Errorf("%s: they disagree at offset %d", path, e.Offset)
				}
			})
		}
		if matched < 200 {
			t.Errorf("only %d matches were compared", matched)
		}
	})
}
