// Package rotated reads logs as logrotate leaves them: numbered or dated, and perhaps compressed.
package rotated

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/daubert-dfir/daubert/internal/format/unpack"
)

// A compressed log may unpack to MaxRatio times its size (or 16 MiB, if that is more), and to MaxSize at most.
const (
	MaxRatio = 500
	MaxSize  = 16 << 30
)

var (
	suffixes = regexp.MustCompile(`(?:[-._]\d[-\d]*|\.(?:gz|xz|bz2|zst|old|bak|txt))*$`)
	dated    = regexp.MustCompile(`[-._](20\d\d)-?(\d\d)-?(\d\d)`)
)

// Name gives a file's name without what rotation added: "var/log/auth.log.2.gz" gives "auth.log".
func Name(file string) string { return suffixes.ReplaceAllString(path.Base(file), "") }

// Date gives the day of rotation that a file's name holds, or the zero time.
func Date(file string) time.Time {
	found := dated.FindStringSubmatch(suffixes.FindString(path.Base(file)))
	if found == nil {
		return time.Time{}
	}
	day, _ := time.Parse("20060102", found[1]+found[2]+found[3])
	return day
}

// HeadSize is how much of the file that starts with head must be given to Head.
func HeadSize(head []byte) int64 {
	if format := unpack.Recognise(head); format != nil {
		return max(format.FirstBlock, int64(len(head)))
	}
	return int64(len(head))
}

// Head gives the start of a log from the start of its file.
func Head(head []byte) []byte {
	if format := unpack.Recognise(head); format != nil {
		return format.Head(bytes.NewReader(head), 4096)
	}
	return head
}

// Log is a log's plain bytes.
type Log struct {
	io.Reader
	// Layers names the compression, if there is any.
	Layers []string
	// Modified is when the log was last written, if its compressor kept that.
	Modified time.Time
}

// Open reads the log that a file holds.
func Open(r io.ReaderAt, size int64) (*Log, error) {
	in := bufio.NewReader(io.NewSectionReader(r, 0, size))
	head, err := in.Peek(unpack.MarkSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	format := unpack.Recognise(head)
	if format == nil {
		return &Log{Reader: in}, nil
	}
	plain, err := format.Open(in)
	if err != nil {
		return nil, fmt.Errorf("its %s header is damaged: %w", format.Name, err)
	}
	limit := min(max(size*MaxRatio, 16<<20), MaxSize)
	log := &Log{Reader: &limited{format.Name, plain, limit, limit}, Layers: []string{format.Name}}
	if header, ok := plain.(*gzip.Reader); ok && header.ModTime.Unix() > 0 {
		log.Modified = header.ModTime.UTC()
	}
	return log, nil
}

type limited struct {
	format      string
	from        io.Reader
	left, limit int64
}

func (l *limited) Read(p []byte) (int, error) {
	if l.left < 0 {
		return 0, fmt.Errorf("it unpacks to more than %d bytes, the limit for a log of its size", l.limit)
	}
	n, err := l.from.Read(p)
	l.left -= int64(n)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("its %s stream is cut short", l.format)
	}
	return n, err
}
