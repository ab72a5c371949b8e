package tool

import (
	"bufio"
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence"
)

type readInput struct {
	Path   string `json:"path" jsonschema:"As list_files gives it, or as the host knew it"`
	View   string `json:"view,omitempty" enum:"strings hash bytes" jsonschema:"Default strings"`
	Text   string `json:"text,omitempty" jsonschema:"Only strings that hold this"`
	Offset int64  `json:"offset,omitempty" jsonschema:"The byte to start at"`
	Length int64  `json:"length,omitempty" jsonschema:"Most bytes to look at; for bytes the default is 256"`
	Host   string `json:"host,omitempty"`
}

type fileView struct {
	Path       string       `json:"path"`
	Size       int64        `json:"size"`
	NextOffset int64        `json:"next_offset,omitempty" jsonschema:"Present if there is more: call again with this as offset"`
	Caveat     string       `json:"caveat" voice:"own"`
	MD5        string       `json:"md5,omitempty"`
	SHA1       string       `json:"sha1,omitempty"`
	SHA256     string       `json:"sha256,omitempty"`
	Hex        string       `json:"hex,omitempty"`
	Text       string       `json:"text,omitempty" jsonschema:"The same bytes, with a dot for each that is not printable"`
	Strings    []fileString `json:"strings,omitzero"`
}

type fileString struct {
	Offset int64  `json:"offset"`
	Wide   bool   `json:"utf16,omitempty"`
	Text   string `json:"text"`
}

var _ = register(Tool{
	Name: "read_evidence",
	Description: "Read a file of the sealed evidence, also one inside an archive or image: its ASCII and UTF-16 strings, " +
		"its MD5, SHA-1 and SHA-256, or a range of its bytes.",
}, readEvidence)

const (
	shortestString = 5
	// maxStringsRead bounds one call's search for strings; next_offset goes on from there.
	maxStringsRead = 256 << 20
	longestString  = 1 << 20
)

func readEvidence(ctx context.Context, c *Call, in readInput) (*fileView, error) {
	host, err := c.hostName(in.Host)
	if err != nil {
		return nil, err
	}
	file, err := c.findFile(in.Path, host)
	if err != nil {
		return nil, err
	}
	out := &fileView{Path: excerpt(file.place, 300), Caveat: "This is no record and cannot be cited; use it to find records that can."}
	return out, c.withFile(ctx, file, func(r evidence.Reader) error {
		out.Size = r.Size()
		if in.Offset > out.Size {
			return mistake("offset %d is past the file's %d bytes", in.Offset, out.Size)
		}
		part := func(usual int64) *io.SectionReader {
			return io.NewSectionReader(cancellable{ctx, r}, in.Offset, min(cmp.Or(in.Length, usual), out.Size-in.Offset))
		}
		switch in.View {
		case "hash":
			if part(out.Size).Size() < out.Size {
				out.Caveat = "The hashes are of the given range, not of the whole file. " + out.Caveat
			}
			return out.hash(part(out.Size))
		case "bytes":
			return out.bytes(c, part(256), in.Offset)
		}
		return out.strings(c, part(maxStringsRead), in.Offset, strings.ToLower(in.Text))
	})
}

type cancellable struct {
	ctx context.Context
	io.ReaderAt
}

func (c cancellable) ReadAt(p []byte, offset int64) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.ReaderAt.ReadAt(p, offset)
}

func (out *fileView) hash(r io.Reader) error {
	md5Sum, sha1Sum, sha256Sum := md5.New(), sha1.New(), sha256.New()
	_, err := io.Copy(io.MultiWriter(md5Sum, sha1Sum, sha256Sum), bufio.NewReaderSize(r, 1<<20))
	out.MD5 = hex.EncodeToString(md5Sum.Sum(nil))
	out.SHA1 = hex.EncodeToString(sha1Sum.Sum(nil))
	out.SHA256 = hex.EncodeToString(sha256Sum.Sum(nil))
	return err
}

func printable(b byte) bool { return b >= ' ' && b <= '~' || b == '\t' }

func (out *fileView) bytes(c *Call, r *io.SectionReader, offset int64) error {
	// A byte takes two digits and, escaped, up to two characters.
	room := c.room() - size(out) - 2*len(revealed) - len(`"next_offset":9223372036854775807,"hex":"","text":"",`)
	content := make([]byte, min(r.Size(), int64(room/4)))
	if _, err := io.ReadFull(r, content); err != nil {
		return err
	}
	if end := offset + int64(len(content)); end < out.Size {
		out.NextOffset = end
	}
	out.Hex = marked(hex.EncodeToString(content))
	for i, b := range content {
		if !printable(b) {
			content[i] = '.'
		}
	}
	out.Text = marked(string(content))
	return nil
}

// marked is for text that no other call could show, and so is not withheld.
func marked(text string) string {
	if isQuarantined(text) {
		return revealed + text
	}
	return text
}

// strings stops at the first that does not fit. One that is too long for any page goes on in the next.
func (out *fileView) strings(c *Call, r *io.SectionReader, offset int64, sought string) error {
	out.Strings = []fileString{}
	left := c.room() - size(out) - len(`"next_offset":9223372036854775807,`)
	if end := offset + r.Size(); end < out.Size {
		out.NextOffset = end
	}
	return eachString(r, offset, func(s fileString) bool {
		if !holding(sought)(s.Text) {
			return true
		}
		whole, mark := s.Text, ""
		if isQuarantined(whole) {
			mark = revealed
		}
		s.Text = mark + whole
		if size(s) < left {
			out.Strings = append(out.Strings, s)
			left -= size(s) + 1
			return true
		}
		out.NextOffset = s.Offset
		if len(out.Strings) == 0 {
			width := map[bool]int64{false: 1, true: 2}[s.Wide]
			skipped := max(strings.Index(strings.ToLower(whole), sought)-100, 0)
			s.Offset, s.Text = s.Offset+int64(skipped)*width, mark
			head := prefixWithin(whole[skipped:], left-size(s))
			s.Text, out.NextOffset = mark+head, s.Offset+int64(len(head))*width
			out.Strings = append(out.Strings, s)
		}
		return false
	})
}

// eachString visits the runs of printable ASCII, plain or as UTF-16LE, until visit returns false.
func eachString(r io.Reader, offset int64, visit func(fileString) bool) error {
	input, run := bufio.NewReaderSize(r, 1<<16), []byte(nil)
	for {
		next, err := input.Peek(2)
		if len(next) == 0 {
			return ignoringEOF(err)
		}
		s, width := fileString{Offset: offset, Wide: len(next) == 2 && next[1] == 0}, 1
		if s.Wide {
			width = 2
		}
		continues := func() bool { return len(next) >= width && printable(next[0]) && (!s.Wide || next[1] == 0) }
		for run = run[:0]; continues() && len(run) < longestString; next, _ = input.Peek(width) {
			run = append(run, next[0])
			offset += int64(width)
			_, _ = input.Discard(width) // they have been peeked
		}
		if len(run) == 0 {
			_, _ = input.Discard(1)
			offset++
		} else if len(run) >= shortestString {
			s.Text = string(run)
			if !visit(s) {
				return nil
			}
		}
	}
}

func ignoringEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
