package terminal

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"
)

// SafeWriter is Safe for a stream. It keeps line breaks and tabs.
type SafeWriter struct {
	To io.Writer
	// held is an end that the next write may complete: part of a character, or a carriage return.
	held []byte
}

func (w *SafeWriter) Write(data []byte) (int, error) {
	text := append(w.held, data...)
	end := len(text)
	for start := end - 1; start >= max(0, len(text)-utf8.UTFMax); start-- {
		if utf8.RuneStart(text[start]) {
			if !utf8.FullRune(text[start:]) || string(text[start:]) == "\r" {
				end = start
			}
			break
		}
	}
	w.held = bytes.Clone(text[end:])
	return len(data), w.put(string(text[:end]))
}

// Flush writes what is left at the end of the stream.
func (w *SafeWriter) Flush() {
	_ = w.put(string(w.held)) // at most a broken character is lost
	w.held = nil
}

func (w *SafeWriter) put(text string) error {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		for j, cell := range cells {
			cells[j] = Safe(cell)
		}
		lines[i] = strings.Join(cells, "\t")
	}
	_, err := io.WriteString(w.To, strings.Join(lines, "\n"))
	return err
}
