package artifact

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"strings"
)

// MemoryImage only marks the file. It has no records, so its host stays open until Volatility has read it.
var MemoryImage = register(&Artifact{
	Name: "memory_image", Title: "Memory images", Version: 1,
	// Dumps deep in a disk are of old crashes, and other programs use these extensions too.
	Recognise: func(file string, head []byte) bool { return strings.Count(file, "/") <= 1 && memoryFormat(head) != "" },
	Promised:  func(file string) bool { return strings.Count(file, "/") <= 1 && memoryFileName.MatchString(file) },
	Parse: func(_ context.Context, in *Input, _ Emit) error {
		head := make([]byte, min(HeadSize, in.Data.Size()))
		if _, err := in.Data.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		in.Note("a memory image (%s), which triage has Volatility read", cmp.Or(memoryFormat(head), "raw, by its name"))
		return nil
	},
})

var memoryFileName = regexp.MustCompile(`\.(mem|vmem|lime|raw)$|` +
	`(^|[^a-z])(mem(ory|dump)?|physmem|ram)([^a-z/][^/]*)?\.(img|bin|dd|dmp|dump|elf|001)$`)

func memoryFormat(head []byte) string {
	at := func(offset int, magic string) bool {
		return len(head) > offset && bytes.HasPrefix(head[offset:], []byte(magic))
	}
	const smallDump = "\x04\x00\x00\x00" // holds little but the crashing thread
	switch {
	case at(0, "PAGEDU64") && !at(0xf98, smallDump), at(0, "PAGEDUMP") && !at(0xf88, smallDump):
		return "crash dump"
	case at(0, "EMiL\x01\x00\x00\x00"):
		return "LiME"
	// The core of a single process has no hypervisor's note.
	case at(0, "\x7fELF") && at(16, "\x04\x00") && (bytes.Contains(head, []byte("QEMU\x00")) || bytes.Contains(head, []byte("VBCORE\x00"))):
		return "ELF core"
	}
	return ""
}
