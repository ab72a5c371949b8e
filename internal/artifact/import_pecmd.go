package artifact

import (
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/prefetch"
	"github.com/daubert-dfir/daubert/internal/format/table"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

var _ = registerImport(importer{
	name: "pecmd", title: "PECmd's CSV", platform: Windows, kinds: []*Kind{Prefetch},
	needs: []string{"ExecutableName"},
	isHeader: func(c table.Columns) bool {
		return c.Has("ExecutableName", "RunCount", "LastRun") || c.Has("RunTime", "ExecutableName")
	},
	records: pecmdRecords,
})

// pecmdVersions tells the hash function, which has stayed the same since Vista.
var pecmdVersions = map[bool]int{true: 17, false: 30}

func pecmdRecords(row *importRow) []*record.Record {
	if !row.Columns.Has("LastRun") {
		return pecmdTimeline(row)
	}
	file := &prefetch.File{Executable: row.text("ExecutableName"), Version: pecmdVersions[strings.Contains(row.text("Version"), "XP")]}
	// A name may hold a comma, and every path starts with a backslash.
	for i, name := range strings.Split(row.text("FilesLoaded"), `, \`) {
		if name != "" {
			file.Filenames = append(file.Filenames, strings.Repeat(`\`, min(i, 1))+name)
		}
	}
	hash := row.hash("Hash", 8)
	if n, err := strconv.ParseUint(hash, 16, 32); err == nil {
		file.Hash, hash = uint32(n), "0x"+hash
	}
	r := importedPrefetch(file.Executable, file.Paths())
	r.Time = row.time("LastRun")
	row.copyWhole(&r.Fields, "run_count", "RunCount")
	r.Fields.AddTime("last_run", r.Time)
	var runs []string
	for _, column := range strings.Fields("LastRun PreviousRun0 PreviousRun1 PreviousRun2 PreviousRun3 PreviousRun4 " +
		"PreviousRun5 PreviousRun6") {
		if at := row.time(column); !at.IsZero() {
			runs = append(runs, record.FormatTime(at))
		}
	}
	r.Fields.AddList("run_times", runs)
	r.Fields.AddText("hash", hash)
	r.Fields.AddList("volumes", strings.Fields(row.text("Volume0Name")+" "+row.text("Volume1Name")))
	r.Fields.AddList("filenames", file.Filenames)
	return []*record.Record{r}
}

// pecmdTimeline reads the second file that PECmd writes, with a row for each start.
func pecmdTimeline(row *importRow) []*record.Record {
	var paths []string
	if name := row.text("ExecutableName"); strings.Contains(name, `\`) {
		paths = []string{name}
	}
	r := importedPrefetch(winpath.Base(row.text("ExecutableName")), paths)
	r.Time = row.time("RunTime")
	if !r.Time.IsZero() {
		r.Fields.AddList("run_times", []string{record.FormatTime(r.Time)})
	}
	return []*record.Record{r}
}

func importedPrefetch(executable string, paths []string) *record.Record {
	r := &record.Record{Kind: Prefetch.Name}
	r.Fields.AddText("executable", executable)
	if len(paths) == 1 {
		registryAddPath(&r.Fields, paths[0])
	} else {
		r.Fields.AddList("path_candidates", paths)
		r.Fields.AddText("name", executable)
	}
	r.Fields.AddText("trace", prefetchTrace(executable, false))
	return r
}
