package artifact

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// harm is a way to damage a file. A format's line lists those that it has no means to notice, as docs/reference/evidence.md does.
type harm uint8

const (
	// cutBetween leaves only whole records, in a format that states no length.
	cutBetween harm = 1 << iota
	// cutInside ends inside a value of the last record, in a format that does not mark a record's end.
	cutInside
	// blankEnd zeros all that follows a record, in a format that keeps blank room there.
	blankEnd
	// blankValue zeros bytes that no checksum covers, and that may be zero.
	blankValue
	// blankRecord does so where that takes a record away.
	blankRecord

	anyCut = cutBetween | cutInside
)

const aptsim = "cases/aptsim-win10/C/"

// damageSamples has a sound file of every format, from testdata or the corpus. After a colon stands the name that a host gives it.
var damageSamples = map[string]harm{
	"formats/evtx/Security_with_size_t.evtx":                                            0,
	"formats/evtx/Application_no_crc32.evtx":                                            blankValue,
	"formats/mft/nist-dfr16/$MFT":                                                       blankEnd,
	"formats/usn/usnjrnlj.bin":                                                          cutBetween | blankEnd | blankValue,
	"formats/prefetch/win7/PING.EXE-B29F6629.pf":                                        blankValue,
	"formats/prefetch/win10/CMD.EXE-D269B812.pf":                                        blankValue,
	"formats/registry/sam-security/SAM":                                                 blankValue,
	aptsim + "Windows/AppCompat/Programs/Amcache.hve":                                   blankValue,
	"formats/lnk/NeroInfoTool.lnk":                                                      blankValue,
	"formats/jumplist/1b4dd67f29cb1962.automaticDestinations-ms":                        blankValue,
	"formats/jumplist/5afe4de1b92fc382.customDestinations-ms":                           blankValue,
	"formats/recyclebin/$II3DF3L.zip":                                                   blankValue,
	"formats/recyclebin/INFO2":                                                          cutBetween | blankValue,
	"formats/tasks/GameOver":                                                            0,
	"formats/tasks/wintask.job":                                                         blankValue,
	"formats/browser/chrome-59/History":                                                 blankValue,
	"formats/browser/firefox/places.sqlite":                                             blankValue,
	"formats/srum/win10-clean-shutdown/SRUDB.dat":                                       0,
	"formats/pcap/dns-txt-c2.pcap":                                                      cutBetween | blankValue | blankRecord,
	aptsim + "ProgramData/Microsoft/Windows Defender/Support/MPLog-20220310-113238.log": anyCut | blankEnd,
	"formats/linux/syslog_cron.log:cron.log":                                            cutBetween,
	"formats/linux/audit_enriched.log:audit.log":                                        cutBetween,
	"formats/linux/utmp:wtmp":                                                           cutBetween | blankValue,
	"formats/linux/bash_history":                                                        anyCut | blankValue,
	"formats/linux/bash_history:ConsoleHost_history.txt":                                anyCut | blankValue,
	"more-formats/iis/dissect-u_ex211001_x.log:u_ex211001.log":                          cutBetween | blankEnd,
	"intrusions/web-wordpress/logs/access.log":                                          cutBetween | blankEnd,
	"more-formats/web-error/nginx-debian9-error.log:error.log":                          cutBetween,
	"more-formats/journal/dissect.journal":                                              0,
	"more-formats/lastlog/dissect/lastlog":                                              cutBetween | blankEnd | blankValue | blankRecord,
	"more-formats/dpkg/dissect-dpkg.log:dpkg.log":                                       cutBetween,
	"more-formats/linux-persistence/systemd2.service":                                   anyCut,
	"testdata/linux/crontab":                                                            anyCut,
	"testdata/linux/authorized_keys":                                                    anyCut,
	"memory/reveal-win10/pslist.txt":                                                    anyCut,
	aptsim + "Windows/System32/wbem/Repository/OBJECTS.DATA":                            blankValue,
	"more-formats/anydesk/museum/ad.trace":                                              anyCut,
	"more-formats/anydesk/museum/connection_trace.txt":                                  anyCut,
	"more-formats/teamviewer/plaso/TeamViewer15_Logfile.log":                            anyCut,
	"more-formats/teamviewer/plaso/connections_incoming.txt":                            cutBetween,
	"more-formats/splashtop/SPLog.txt":                                                  anyCut,
	"more-formats/pfirewall/plaso/pfirewall.log":                                        cutBetween | blankEnd,
	"more-formats/pca/plaso/PcaAppLaunchDic.txt":                                        cutBetween,
	"more-formats/pca/plaso/PcaGeneralDb0.txt":                                          anyCut,
	"more-formats/ps-transcript/powershell_transcript_ger.txt":                          anyCut,
	"more-formats/sum/dissect/Current.mdb":                                              0,
	"more-formats/bits/artemis-win11/qmgr.db":                                           0,
	"more-formats/activitiescache/plaso/ActivitiesCache.db":                             blankValue,
	"more-formats/defender-history/plaso/6AFE33A0-19BA-4FFF-892F-B700539D7D63":          blankValue,
	"more-formats/defender-quarantine/Entries/{800362A7-0000-0000-FB11-12639186E0D6}":   0,
	"more-formats/i30/zimmerman-Start/$I30":                                             cutBetween | blankEnd | blankValue,
	// These stand for all imported tables, which one reader reads.
	"testdata/exports/viewer.csv":  anyCut,
	"testdata/imports/pecmd.csv":   anyCut,
	"testdata/exports/viewer.xml":  cutBetween,
	"testdata/exports/nxlog.jsonl": cutBetween,
}

// reading is a file's records without their sources, and whether it counts as parsed.
type reading struct {
	records []uint64
	parsed  bool
}

var readingSeed = maphash.MakeSeed()

func readDamaged(t *testing.T, a *Artifact, name string, content []byte) (got reading) {
	in, source := &Input{Path: name, Data: bytes.NewReader(content)}, &record.Source{}
	var encoder record.Encoder
	var text []byte
	err := a.Each(t.Context(), in, func(r *record.Record) error {
		if r.Source = source; !r.Recovered { // what is carved from free space is no promise
			text = encoder.Append(text[:0], r)
			got.records = append(got.records, maphash.Bytes(readingSeed, text))
		}
		return nil
	})
	damage, _ := in.Remarks()
	got.parsed = err == nil && len(damage) == 0
	return got
}

// missed names the harm that a reading which counts as parsed has suffered.
func (got reading) missed(sound reading, toEnd, cut bool) harm {
	lostOnly := !slices.ContainsFunc(got.records, func(r uint64) bool { return !slices.Contains(sound.records, r) })
	switch {
	case cut && lostOnly:
		return cutBetween
	case cut:
		return cutInside
	case len(got.records) >= len(sound.records):
		return blankValue
	case toEnd:
		return blankEnd
	}
	return blankRecord
}

func TestACutOrZeroedFileIsTheSameOrNotParsed(t *testing.T) {
	const sector = 512
	for sample, blind := range damageSamples {
		file, name, _ := strings.Cut(sample, ":")
		name = cmp.Or(name, path.Base(file))
		t.Run(name, func(t *testing.T) {
			content, err := os.ReadFile(file)
			if err != nil {
				content = corpus.Read(t, file)
			}
			a, _ := inputOf(t, name, content)
			sound := readDamaged(t, a, name, content)
			if !sound.parsed || len(sound.records) == 0 {
				t.Fatalf("the sound file gives %d records; parsed: %v", len(sound.records), sound.parsed)
			}
			random, used := rand.New(rand.NewPCG(15, 4)), len(bytes.TrimRight(content, "\x00"))
			for trial := range min(max(4<<20/len(content), 12), 48) {
				// A disk loses sectors, and a wiper or a broken copy any stretch.
				from, length := random.IntN(used-8)+1, 16<<random.IntN(13)
				if trial%2 == 0 && from > sector {
					from, length = from/sector*sector, max(length, sector)
				}
				damaged, to, cut := slices.Clone(content), min(from+length, len(content)), trial%3 == 0
				clear(damaged[from:to])
				if cut {
					damaged = damaged[:from]
				}
				got := readDamaged(t, a, name, damaged)
				if missed := got.missed(sound, to >= used, cut); got.parsed && !slices.Equal(got.records, sound.records) && blind&missed == 0 {
					t.Errorf("harm %d at %d+%d leaves %d of %d records, and the file counts as parsed",
						missed, from, to-from, len(got.records), len(sound.records))
				}
			}
		})
	}
}

func TestDamageThatLeavesWholeRecordsIsNamed(t *testing.T) {
	zeroed := func(from, to int) func([]byte) []byte {
		return func(b []byte) []byte {
			clear(b[from:to])
			return b
		}
	}
	for _, test := range []struct {
		file  string
		harm  func([]byte) []byte
		cause string
	}{
		{"formats/linux/auth.log", zeroed(4096, 8192), "the 4096 bytes at offset 4096 are zeros"},
		{"formats/linux/auth.log", func(b []byte) []byte { return append(b, make([]byte, 512)...) }, "are zeros"},
		{"formats/linux/auth.log", func(b []byte) []byte { return b[:len(b)-2] }, "cut off inside its last line"},
		{"formats/mft/deleted.mft", func(b []byte) []byte { return b[:40*1024] }, "40 of the 256 entries"},
		{"formats/mft/deleted.mft", zeroed(30*1024, 34*1024), "entry 30: it is all zeros"},
		{"formats/usn/usnjrnlj.bin", zeroed(8192, 16384), "are not USN journal records"},
		{"formats/usn/usnjrnlj.bin", func(b []byte) []byte { return slices.Delete(b, 8192, 16384) }, "offset 8"},
		{"formats/evtx/System-win7.evtx", zeroed(4096+65536, 4096+2*65536), "is all zeros"},
	} {
		a, in := inputOf(t, path.Base(test.file), test.harm(corpus.Read(t, test.file)))
		err := a.Each(t.Context(), in, func(*record.Record) error { return nil })
		if damage, _ := in.Remarks(); !strings.Contains(fmt.Sprint(err, damage), test.cause) {
			t.Errorf("%s: got %v and %q, want %q", test.file, err, damage, test.cause)
		}
	}
}
