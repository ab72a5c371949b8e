// Package external runs other forensic programs on sealed files, in the sandbox. Each adapter is one file.
package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// Gap is a result that could not be had, and how to get it. It never means that there was nothing to find.
type Gap struct{ Cause, Fix string }

func (g *Gap) Error() string { return g.Cause + "; " + g.Fix }

// Program is an outside program.
type Program struct {
	Title string
	// Names lists what its command may be called, and Install says how to get it.
	Names   []string
	Install string
}

// Find looks on the PATH, and in the usual folders. The error is a Gap.
func (p Program) Find() (string, error) {
	if runtime.GOOS != "linux" {
		return "", &Gap{p.Title + " runs only in the sandbox, which needs Linux", sandbox.UseLinux}
	}
	for _, folder := range slices.Concat(filepath.SplitList(os.Getenv("PATH")), sandbox.SearchPath()) {
		for _, name := range p.Names {
			path := filepath.Join(folder, name)
			if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
				return path, nil
			}
		}
	}
	return "", &Gap{p.Title + " is not installed", "install it (" + p.Install + ") so that " + p.Names[0] + " is on the PATH"}
}

// IsInstalled reports whether Find finds it.
func (p Program) IsInstalled() bool {
	_, err := p.Find()
	return err == nil
}

// Job is the work of one adapter on a case.
type Job struct {
	Case   *casefile.Case
	Sealed *casefile.Evidence
	// Call joins the ledger entries.
	Call string
	// Timeout bounds each run of a program; 0 is the sandbox's default.
	Timeout time.Duration
}

// stage is a private folder of copies of sealed files, since a program cannot read inside an archive or image.
type stage struct {
	guard.Copies
	scratch *durable.Folder
	size    int64
	// noLinks is for a program that would pass over a link.
	noLinks bool
}

func newStage() (*stage, error) {
	folder, err := durable.NewFolder("", "copies")
	if err != nil {
		return nil, noRoom(err)
	}
	s := &stage{scratch: folder}
	s.Folder, err = filepath.EvalSymlinks(folder.Path)
	return s, err
}

func noRoom(err error) error {
	return &Gap{
		"the files could not be copied for the program: " + err.Error(),
		"set TMPDIR to a folder with room, outside the evidence and the case",
	}
}

func (s *stage) remove() { s.scratch.Remove() }

const (
	// A file of the examiner's own disk that is larger than linkFrom is read where it lies.
	linkFrom = 256 << 20
	// MaxCopy is the largest file that is copied out of a container.
	MaxCopy = 16 << 30
)

// add gives a file a path in the folder. Each block of a copy is compared with its seal.
func (s *stage) add(ctx context.Context, sealed *casefile.Evidence, file *source.Source, name string) (path string, err error) {
	if !filepath.IsLocal(filepath.FromSlash(name)) {
		return "", &Gap{file.Place() + " has a name that cannot be given to a copy", "extract it, and add it to the case"}
	}
	path = filepath.Join(s.Folder, filepath.FromSlash(name))
	open, err := sealed.Open(file)
	if err != nil {
		gap := &Gap{fmt.Sprintf("%s cannot be opened: %v", file.Place(), err), "check that the copy of the evidence is whole"}
		return "", cmp.Or[error](sealed.Err(), gap)
	}
	defer open.Close()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", noRoom(err)
	}
	switch size := open.Reader().Size(); {
	case size > linkFrom && len(file.Address) == 1 && !s.noLinks:
		var base string
		if base, err = sealed.Base(file.Root); err == nil {
			err = os.Symlink(filepath.Join(base, filepath.FromSlash(file.Address[0])), path)
		}
	case size > MaxCopy:
		return "", &Gap{
			file.Place() + " is too large to be copied for the program",
			"extract it if it is in a container, add it to the case, and choose it alone",
		}
	default:
		s.size += size
		err = copyTo(path, io.NewSectionReader(open.Reader(), 0, size))
	}
	if failure := cmp.Or(sealed.Err(), ctx.Err()); failure != nil || err != nil {
		return "", cmp.Or(failure, noRoom(fmt.Errorf("%s: %w", file.Place(), err)))
	}
	s.Files = append(s.Files, file)
	return path, nil
}

func copyTo(path string, from io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o400)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, from)
	return errors.Join(err, file.Close())
}

// run runs a program over a stage, which may be nil. If it did not end well the error is a Gap, and the result has what it printed.
func (j Job) run(ctx context.Context, p Program, files *stage, tool guard.Tool) (result *guard.Result, stderr string, err error) {
	tool.Call = j.Call
	tool.Limits.Time = j.Timeout
	if files != nil {
		tool.Copies = &files.Copies
	}
	result, err = guard.RunTool(ctx, j.Case, tool)
	if ctx.Err() != nil {
		return nil, "", ctx.Err()
	} else if err != nil {
		return nil, "", &Gap{p.Title + " was not run: " + err.Error(), "`daubert doctor` tells what the sandbox lacks"}
	}
	if stderr, err = result.Text(casefile.Stderr, 1<<20); err != nil {
		return nil, "", err
	}
	switch {
	case result.Stopped != "":
		err = &Gap{p.Title + " was stopped: " + result.Stopped, "give it fewer files or more time"}
	case result.ExitCode != 0:
		err = &Gap{
			fmt.Sprintf("%s failed with exit code %d: %s", p.Title, result.ExitCode, lastLines(stderr)),
			"put that right, or install it again (" + p.Install + "); `daubert ledger CASE --call " + result.Call + "` shows the run",
		}
	}
	return result, stderr, err
}

func lastLines(text string) string {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
	return cmp.Or(words.Clip(strings.Join(lines[max(0, len(lines)-2):], "; "), 400), "it gave no reason")
}
