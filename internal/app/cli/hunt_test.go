package cli

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

// TestHuntScripts runs testdata/hunt/*.txtar, whose commands make logs and serve rules.
func TestHuntScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "hunt"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("DAUBERT_HOME", filepath.Join(env.WorkDir, ".daubert"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "log": writeLog, "zip": zipFolder, "serve": serveFolder},
	})
}

// writeLog is `log FILE EVENTS [slack]`. Each line of EVENTS is a host, a channel, an event id and a
// user. With slack, the log's header disowns its records, as when a log is cleared.
func writeLog(ts *testscript.TestScript, _ bool, args []string) {
	var drafts []evtx.Draft
	for line := range bytes.Lines([]byte(ts.ReadFile(args[1]))) {
		d, user := evtx.Draft{Time: time.Date(2024, 5, 17, 23, 30, len(drafts), 100, time.UTC), Provider: "Test"}, ""
		_, err := fmt.Sscanf(string(line), "%s %s %d %q", &d.Computer, &d.Channel, &d.EventID, &user)
		ts.Check(err)
		d.Data = []evtx.Data{{Name: "User", Value: user}}
		drafts = append(drafts, d)
	}
	var log bytes.Buffer
	ts.Check(evtx.Write(&log, drafts))
	if len(args) > 2 {
		const noChecksum = 4
		binary.LittleEndian.PutUint32(log.Bytes()[evtx.HeaderSize+48:], 512)
		log.Bytes()[evtx.HeaderSize+120] |= noChecksum
	}
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, log.Bytes(), 0o644))
}

// zipFolder is `zip FILE FOLDER`.
func zipFolder(ts *testscript.TestScript, _ bool, args []string) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	ts.Check(archive.AddFS(os.DirFS(ts.MkAbs(args[1]))))
	ts.Check(archive.Close())
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), content.Bytes(), 0o644))
}

// serveFolder is `serve FOLDER`, on the loopback address, and sets $URL. /latest redirects as a
// release page does, and /cut ends early.
func serveFolder(ts *testscript.TestScript, _ bool, args []string) {
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir(ts.MkAbs(args[0]))))
	routes.Handle("/latest", http.RedirectHandler("/rules.zip", http.StatusFound))
	routes.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1000")
		fmt.Fprint(w, "PK")
	})
	server := httptest.NewServer(routes)
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL)
}
