// Package bits reads the jobs of the Background Intelligent Transfer Service: the blobs of qmgr.db, and the queues qmgr0.dat and
// qmgr1.dat that came before Windows 10.
package bits

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/cursor"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// Job is a set of transfers, and the command that is run when they end or fail.
type Job struct {
	// Offset and Length lie within the bytes that it was read from.
	Offset, Length                   int
	ID, Name, Description, Owner     string
	Type, Priority, State            string
	NotifyProgram, NotifyCommandLine string
	Created, Modified                time.Time
	// A queue holds a job's Files, and a database only their FileIDs.
	Files   []File
	FileIDs []string
	// Stale marks a job that lies past a queue's list.
	Stale bool
}

// File is one transfer.
type File struct {
	Path, URL, TemporaryPath string
	// Size is negative until the server has told it.
	Transferred, Size int64
}

const (
	markerSize = 16
	// These GUIDs stand around a whole queue, a list of jobs, and a job's files.
	queueMarker = "\x13\xf7\x2b\xc8\x40\x99\x12\x4a\x9f\x1a\x3a\xae\xbd\x89\x4e\xea"
	jobsMarker  = "\x47\x44\x5f\x00\xa9\xbd\xba\x44\x98\x51\xc4\x7b\xb6\xc0\x7a\xce"
	filesMarker = "\x36\xda\x56\x77\x6f\x51\x5a\x43\xac\xac\x44\xa2\x48\xff\xf3\x4d"
)

var (
	types      = []string{"download", "upload", "upload_reply"}
	priorities = []string{"foreground", "high", "normal", "low"}
	states     = strings.Fields("queued connecting transferring suspended error transient_error transferred acknowledged cancelled")

	errNoJob = errors.New("it does not start as a job does")
)

// IsQueue reports whether head starts a queue.
func IsQueue(head []byte) bool {
	return bytes.Contains(head[:min(len(head), 4*markerSize)], []byte(queueMarker+jobsMarker))
}

// texts reads strings that each have their count of characters before them, and a NUL at their end.
func texts(c *cursor.Cursor, n int) (all []string, sound bool) {
	const longest = 32 << 10
	var raw [5][]byte
	for i := range n {
		count := c.Uint32()
		if count > longest {
			return nil, false
		}
		raw[i] = c.Bytes(2 * int(count))
		if c.Err() != nil || count > 0 && !bytes.HasSuffix(raw[i], []byte{0, 0}) {
			return nil, false
		}
	}
	for _, text := range raw[:n] {
		all = append(all, wintype.UTF16(text))
	}
	return all, true
}

// readJob gives the job that starts at offset, and the bytes that list its files.
func readJob(data []byte, offset int) (job Job, count int, files []byte, err error) {
	c := cursor.At(data, offset)
	kind, priority, state, _, id := c.Uint32(), c.Uint32(), c.Uint32(), c.Uint32(), c.Bytes(markerSize)
	if c.Err() != nil || kind >= uint32(len(types)) || priority >= uint32(len(priorities)) || state >= uint32(len(states)) ||
		binary.LittleEndian.Uint64(id) == 0 {
		return job, 0, nil, errNoJob
	}
	text, sound := texts(c, 5)
	if !sound || !strings.HasPrefix(text[4], "S-1-") {
		return job, 0, nil, errNoJob
	}
	job = Job{
		Offset: offset, ID: wintype.GUID(id), Type: types[kind], Priority: priorities[priority], State: states[state],
		Name: text[0], Description: text[1], NotifyProgram: text[2], NotifyCommandLine: text[3], Owner: text[4],
	}
	// What lies before the files differs between versions of Windows.
	_, rest, _ := bytes.Cut(c.Rest(), []byte(filesMarker))
	files, rest, closed := bytes.Cut(rest, []byte(filesMarker))
	if !closed || len(files) < 4 {
		job.Length = c.Offset() - offset
		return job, 0, nil, fmt.Errorf("the job %s has no whole list of files", job.ID)
	}
	job.Length = len(data) - len(rest) - offset + job.readTimes(rest)
	return job, int(binary.LittleEndian.Uint32(files)), files[4:], nil
}

// readTimes finds the two times that follow the job's errors, whose size also differs, and gives where they end.
func (j *Job) readTimes(rest []byte) int {
	const first, last = 16, 256
	for at := first; at <= last && at+16 <= len(rest); at++ {
		c := cursor.At(rest, at)
		created, modified := wintype.Filetime(c.Uint64()), wintype.Filetime(c.Uint64())
		if min(created.Year(), modified.Year()) > 2000 && max(created.Year(), modified.Year()) < 2100 {
			j.Created, j.Modified = created, modified
			return c.Offset()
		}
	}
	return 0
}

func readFile(c *cursor.Cursor) (f File, sound bool) {
	text, sound := texts(c, 3)
	if !sound || text[0] == "" || text[1] == "" {
		return f, false
	}
	f = File{Path: text[0], URL: text[1], TemporaryPath: text[2], Transferred: int64(c.Uint64()), Size: int64(c.Uint64())}
	c.Uint8()
	_, sound = texts(c, 2) // the drive and volume
	return f, sound
}

// ReadJob reads a blob of the table Jobs. A job that comes with an error holds what could be read.
func ReadJob(blob []byte) (Job, error) {
	job, count, files, err := readJob(blob, markerSize)
	if err == nil && len(files) != count*markerSize {
		return job, fmt.Errorf("the job %s does not list the %d files that it declares", job.ID, count)
	}
	for ; len(files) > 0; files = files[markerSize:] {
		job.FileIDs = append(job.FileIDs, wintype.GUID(files))
	}
	return job, err
}

// ReadFile reads a blob of the table Files.
func ReadFile(blob []byte) (File, error) {
	f, sound := readFile(cursor.At(blob, markerSize))
	if !sound {
		return f, errors.New("it does not start as a job's file does")
	}
	return f, nil
}

// ReadQueue gives a queue's jobs, and the first damage among those in its list. Each version of Windows parts and ends its jobs
// and files in its own way, so they are found by how they start.
func ReadQueue(data []byte) (jobs []Job, damage error) {
	if !IsQueue(data) {
		return nil, errors.New("it starts neither as an ESE database nor as a queue of jobs does")
	}
	c := cursor.At(data, bytes.Index(data, []byte(jobsMarker))+markerSize)
	declared, listed := int(c.Uint32()), 0
	list, _, closed := bytes.Cut(c.Rest(), []byte(jobsMarker))
	for at := c.Offset(); at < len(data); at++ {
		job, count, files, err := readJob(data, at)
		if job.ID == "" {
			continue
		}
		for from := 0; from < len(files); from++ {
			next := cursor.At(files, from)
			if f, sound := readFile(next); sound {
				job.Files, from = append(job.Files, f), next.Offset()-1
			}
		}
		if job.Stale = at >= c.Offset()+len(list); !job.Stale && err == nil && len(job.Files) == count {
			listed++
		}
		jobs, at = append(jobs, job), at+job.Length-1
		if err != nil {
			break // no later job has a list of files either
		}
	}
	if listed != declared || !closed {
		damage = fmt.Errorf("its list of jobs is cut off or damaged: %d of the %d that it declares are whole", listed, declared)
	}
	return jobs, damage
}
