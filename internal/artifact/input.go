package artifact

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/cell"
	"github.com/daubert-dfir/daubert/internal/format/pcap"
	"github.com/daubert-dfir/daubert/internal/format/syslog"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// Data is a file's bytes. Parsers never learn where they come from, and cannot write to them.
//
// Data that has holes also implements Sparse.
type Data interface {
	io.ReaderAt
	Size() int64
}

// Sparse lets a parser step over holes, which read as zeros.
type Sparse interface {
	// NextData gives the first stretch of stored bytes at or after offset; start is the size if there is none.
	NextData(offset int64) (start, end int64)
}

// Input is one file as a parser sees it. Its methods may be called from several parts at once.
type Input struct {
	// Path starts at the collection's root and keeps its letter case: "C/Windows/System32/config/SAM".
	Path string
	Data Data
	// Companions holds those of Artifact.Companions that exist, under the paths that it returned.
	Companions map[string]Data
	// Modified is the file's modification time when it was sealed, if the artifact needs it and the container keeps one.
	Modified time.Time
	// Version is that of the artifact when a case took the file in, or zero.
	Version int

	// Locale is what the host's other files or the examiner tell. SetLocalTime and ANSI apply it.
	Locale Locale
	// Clock is set for an export whose times are local.
	Clock *Clock

	// An imported table keeps here what only a pass over it can tell: where some of its rows start, and how it writes dates.
	rows      *rowIndex
	dateOrder *cell.Order
	// capture is kept once a record of it has been read again.
	capture *pcap.Summary
	// So are the subscriptions of a WMI repository, which only a pass over all of it finds.
	subscriptions []*record.Record
	// So are the headers of a web log.
	directives  []textlines.Line
	scriptParts scriptParts
	// So are the text of a compressed log, the years of a syslog, and the rules of the host's zone.
	unpacked *bytes.Reader
	calendar *syslog.Calendar
	zone     struct {
		once     sync.Once
		location *time.Location
		basis    string
	}

	mu            sync.Mutex
	damage, notes []string
}

// Damaged reports that some of the file could not be read. The file counts as partial and the run exits 3.
func (in *Input) Damaged(format string, args ...any) { in.remark(&in.damage, format, args) }

// Note reports something that an examiner should know but that lost no record, such as a dirty header.
func (in *Input) Note(format string, args ...any) { in.remark(&in.notes, format, args) }

// maxRemarks bounds what a file that is damaged throughout can say about it.
const maxRemarks = 20

func (in *Input) remark(list *[]string, format string, args []any) {
	in.mu.Lock()
	defer in.mu.Unlock()
	text := fmt.Sprintf(format, args...)
	// Sorted, so that the order in which parts ran leaves no trace.
	if i, known := slices.BinarySearch(*list, text); !known {
		*list = slices.Insert(*list, i, text)
		*list = (*list)[:min(len(*list), maxRemarks+1)]
	}
}

// Remarks gives what Damaged and Note were told.
func (in *Input) Remarks() (damage, notes []string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	shown := func(list []string) []string {
		if len(list) > maxRemarks {
			return append(slices.Clone(list[:maxRemarks]), "and more")
		}
		return slices.Clone(list)
	}
	return shown(in.damage), shown(in.notes)
}

// ReadAll gives the whole of a small file, and refuses one that is larger than limit.
func ReadAll(data Data, limit int64) ([]byte, error) {
	if data.Size() > limit {
		return nil, fmt.Errorf("it is %d bytes long, and the limit for this kind of file is %d", data.Size(), limit)
	}
	content := make([]byte, data.Size())
	if _, err := io.ReadFull(io.NewSectionReader(data, 0, data.Size()), content); err != nil {
		return nil, err
	}
	return content, nil
}

// Drive is the letter and colon of the file's volume, or "" if the collection does not tell.
func (in *Input) Drive() string {
	if len(in.Path) > 2 && in.Path[1] == '/' {
		return strings.ToUpper(in.Path[:1]) + ":"
	}
	return ""
}

// Profile is the name of the user folder that holds the file, or "".
func (in *Input) Profile() string {
	parts := strings.Split(in.Path, "/")
	for i := 0; i+2 < len(parts); i++ {
		switch strings.ToLower(parts[i]) {
		case "users", "documents and settings", "home":
			return parts[i+1]
		}
	}
	return ""
}
