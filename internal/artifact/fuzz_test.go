package artifact

import (
	"bytes"
	"path"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/disktest"
)

// These formats have fuzz targets of their own. Here the damage also reaches the code that makes records of them.

func FuzzAmcache(f *testing.F) {
	fuzzFile(f, "cases/aptsim-win10/C/Windows/AppCompat/Programs/Amcache.hve")
}
func FuzzChromium(f *testing.F) { fuzzFile(f, "formats/browser/chrome-59/History") }
func FuzzFirefox(f *testing.F)  { fuzzFile(f, "formats/browser/firefox/places.sqlite") }
func FuzzSRUM(f *testing.F)     { fuzzFile(f, "formats/srum/win10-clean-shutdown/SRUDB.dat") }
func FuzzShortcut(f *testing.F) { fuzzFile(f, "formats/lnk/NeroInfoTool.lnk") }
func FuzzTask(f *testing.F)     { fuzzFile(f, "formats/tasks/GameOver") }
func FuzzJumplist(f *testing.F) {
	fuzzFile(f, "formats/jumplist/1b4dd67f29cb1962.automaticDestinations-ms")
}
func FuzzAnyDesk(f *testing.F) { fuzzFile(f, "more-formats/anydesk/museum/ad.trace") }
func FuzzTeamViewer(f *testing.F) {
	fuzzFile(f, "more-formats/teamviewer/plaso/connections_incoming.txt")
}
func FuzzSplashtop(f *testing.F) { fuzzFile(f, "more-formats/splashtop/SPLog.txt") }
func FuzzFirewall(f *testing.F)  { fuzzFile(f, "more-formats/pfirewall/plaso/pfirewall.log") }
func FuzzPCA(f *testing.F)       { fuzzFile(f, "more-formats/pca/plaso/PcaGeneralDb0.txt") }
func FuzzTranscript(f *testing.F) {
	fuzzFile(f, "more-formats/ps-transcript/powershell_transcript_ger.txt")
}
func FuzzUserAccess(f *testing.F) { fuzzFile(f, "more-formats/sum/dissect/Current.mdb") }
func FuzzBITS(f *testing.F)       { fuzzFile(f, "more-formats/bits/artemis-win10/qmgr.db") }
func FuzzActivities(f *testing.F) {
	fuzzFile(f, "more-formats/activitiescache/plaso/ActivitiesCache.db")
}
func FuzzIndex(f *testing.F) { fuzzFile(f, "more-formats/i30/artemis/$I30") }
func FuzzDetectionHistory(f *testing.F) {
	fuzzFile(f, "more-formats/defender-history/plaso/6AFE33A0-19BA-4FFF-892F-B700539D7D63")
}
func FuzzQuarantine(f *testing.F) {
	fuzzFile(f, "more-formats/defender-quarantine/Entries/{800362A7-0000-0000-FB11-12639186E0D6}")
}

func fuzzFile(f *testing.F, file string) {
	content := corpus.Read(f, file)
	a, _ := inputOf(f, path.Base(file), content)
	disktest.Fuzz(f, content, func(t *testing.T, damaged disk.Media) {
		in := &Input{Path: path.Base(file), Data: damaged.(*bytes.Reader)}
		err := a.Each(t.Context(), in, func(r *record.Record) error {
			if r.Offset < 0 || r.Length < 0 {
				t.Errorf("%s cites %d+%d", r.Place(), r.Offset, r.Length)
			}
			Facts(r)
			return nil
		})
		if err != nil && strings.Contains(err.Error(), "the parser stopped") {
			t.Fatal(err)
		}
	})
}
