package crosscheck

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

func prefetchAgainstAmcache(h *host, s *sheet) {
	for _, path := range slices.Sorted(maps.Keys(h.prefetch)) {
		ran, subject := h.prefetch[path][0], h.prefetch[path][0].Get("path")
		if !h.has("amcache") {
			s.note(finding.CannotTell, subject, "there is no Amcache", ran.ID())
			continue
		} else if len(h.amcache[path]) == 0 {
			s.note(finding.AbsenceExpected, subject, "it is not in Amcache, like most programs that ran", ran.ID())
			continue
		}
		listed, lastRun := h.amcache[path][0], slices.MaxFunc(h.prefetch[path], byTime).Time
		// Windows' own files carry a hash where the link date would be.
		built := timeIn(listed, "link_date")
		if listed.Get("os_component") != "true" && built.After(lastRun.AddDate(0, 0, 1)) && built.Before(listed.Time) {
			s.conflict(subject, fmt.Sprintf("Amcache describes a file built at %s, and the last run was at %s", words.Time(built),
				words.Time(lastRun)),
				"The run stands. The file was probably replaced after it, so Amcache's hash may not be that of what ran.", ran.ID(), listed.ID())
		} else {
			s.note(finding.Agrees, subject, "Amcache lists the same path", ran.ID(), listed.ID())
		}
	}
}

func byTime(a, b *record.Record) int { return a.Time.Compare(b.Time) }

const (
	sameRun = 10 * time.Second
	// Prefetch traces one start at a time, so starts that are closer than this may count as one.
	separateRuns = 5 * time.Minute
)

func runsAgainstLogs(h *host, s *sheet) {
	logged := h.Host.Period(casefile.Span.LogsEveryStart)
	for _, path := range slices.Sorted(maps.Keys(h.prefetch)) {
		last, launches := slices.MaxFunc(h.prefetch[path], byTime), h.launches[path]
		subject, counted, separate := last.Get("path"), 0, separateBefore(launches, last.Time.Add(sameRun))
		var runs []time.Time
		for _, r := range h.prefetch[path] {
			count, _ := strconv.Atoi(r.Get("run_count"))
			if start, found := artifact.EventOf(r, event.ProcessStarted); found {
				runs = append(runs, start.Times()...)
			}
			counted += count
		}
		match := slices.IndexFunc(launches, func(l launch) bool {
			return slices.ContainsFunc(runs, func(at time.Time) bool { return at.Sub(l.time).Abs() <= sameRun })
		})
		switch {
		case logged.Count == 0:
			s.note(finding.CannotTell, subject, "no log records the starts of programs", last.ID())
		case separate > counted && len(h.prefetch[path]) == 1 && !isWindowsOwn(path):
			s.conflict(subject, fmt.Sprintf("the logs hold at least %s, and Prefetch counts %d", words.Count(separate, "separate start"), counted),
				"The logs give the better count. Prefetch starts again when its file is deleted or evicted, and misses some starts.", last.ID(),
				launches[0].record)
		case match >= 0:
			s.note(finding.Agrees, subject, "a logged start matches a run time in Prefetch", last.ID(), launches[match].record)
		case !slices.ContainsFunc(runs, func(at time.Time) bool { return at.After(logged.First) && at.Before(logged.Last) }):
			s.note(finding.AbsenceExpected, subject, "it ran outside the period in which starts were logged", last.ID())
		default:
			s.note(finding.CannotTell, subject, "no start was logged at its run times; logging may have been filtered or not yet running", last.ID())
		}
	}
}

func separateBefore(launches []launch, end time.Time) (n int) {
	var previous time.Time
	for _, l := range launches {
		if !l.time.After(end) && l.time.Sub(previous) > separateRuns {
			n, previous = n+1, l.time
		}
	}
	return n
}

func isWindowsOwn(path string) bool {
	return strings.HasPrefix(path, `\windows\`) && !strings.HasPrefix(path, `\windows\temp\`)
}

// isInstalled reports whether updates routinely replace or remove the file.
func isInstalled(path string) bool {
	return isWindowsOwn(path) || strings.HasPrefix(path, `\program files`) || strings.HasPrefix(path, `\programdata\microsoft\`) ||
		strings.Contains(path, `\appdata\local\microsoft\`)
}

const (
	amcacheHashed = 31_457_280
	hashBudget    = 2 << 30
)

func hashesAgainstFiles(h *host, s *sheet) {
	paths := slices.Sorted(maps.Keys(h.amcache))
	// The budget goes first to what users can write to.
	paths = slices.Concat(slice.Filter(paths, func(path string) bool { return !isInstalled(path) }), slice.Filter(paths, isInstalled))
	budget := int64(hashBudget)
	for _, path := range paths {
		listed := slices.MaxFunc(h.amcache[path], byTime)
		subject := listed.Get("path")
		file, err := h.Open(subject)
		if errors.Is(err, fs.ErrNotExist) {
			s.note(finding.AbsenceExpected, subject, "the file is not in the evidence", listed.ID())
			continue
		} else if err != nil {
			s.note(finding.CannotTell, subject, "the file cannot be opened: "+err.Error(), listed.ID())
			continue
		}
		compareHash(s, listed, file, &budget)
		_ = file.Close() // it was only read
	}
}

func compareHash(s *sheet, listed *record.Record, file File, budget *int64) {
	subject, size, digest := listed.Get("path"), listed.Get("size"), sha1.New()
	if *budget < 0 || listed.Get("sha1") == "" {
		s.note(finding.CannotTell, subject, "Amcache has no hash of it, or the limit on hashing was reached", listed.ID())
		return
	}
	read, err := io.Copy(digest, io.NewSectionReader(file, 0, min(file.Size(), amcacheHashed)))
	*budget -= read
	switch computed := hex.EncodeToString(digest.Sum(nil)); {
	case err != nil:
		s.note(finding.CannotTell, subject, "the file cannot be read: "+err.Error(), listed.ID())
	case strings.EqualFold(computed, listed.Get("sha1")):
		s.note(finding.Agrees, subject, "the file's SHA-1, computed again, is "+computed, listed.ID())
	case size != strconv.FormatInt(file.Size(), 10):
		s.note(finding.CannotTell, subject, "the file has another size, so it is another version", listed.ID())
	default:
		s.conflict(subject, fmt.Sprintf("the file has the size that Amcache gives, but SHA-1 %s in place of %s", computed, listed.Get("sha1")),
			"The file changed after Amcache listed it. Use Amcache's hash for earlier times and the file's for the time of collection.", listed.ID())
	}
}
