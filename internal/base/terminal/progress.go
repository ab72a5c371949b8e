package terminal

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Progress draws one bar at a time, and nothing unless its output is a terminal.
type Progress struct {
	out io.Writer
	bar *progressbar.ProgressBar
}

// NewProgress makes a Progress that draws on out.
func NewProgress(out io.Writer) *Progress {
	if !IsTerminal(out) {
		out = nil
	}
	return &Progress{out: out}
}

// Start replaces the bar with a new one. No Advance may be under way.
func (p *Progress) Start(step string, total int64) {
	p.Clear()
	if p.out != nil && total > 0 {
		p.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription(step), progressbar.OptionSetWidth(30),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
}

// Advance moves the bar. A failure to draw is no reason to stop work.
func (p *Progress) Advance(n int64) {
	if p.bar != nil {
		_ = p.bar.Add64(n)
	}
}

// Clear removes the bar.
func (p *Progress) Clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar = nil
	}
}
