package casefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence"
)

// ErrMissing means that sealed evidence is nowhere that the case knows to look.
var ErrMissing = errors.New("the evidence cannot be found")

// Locate finds where a root lies now: in or at one of the places given, else where it lay from the
// case, else where it lay. An untouched original never outranks an earlier choice, or a changed copy would verify.
func (c *Case) Locate(root *Root, places []string) (string, error) {
	places = slices.Concat(places, c.places)
	if slices.Contains(places, root.Location) {
		if _, mostlyThere := root.resemblance(root.Location); mostlyThere {
			return root.Location, nil
		}
	}
	var given []string
	for _, place := range places {
		given = append(given, place, filepath.Join(place, root.FolderName()), filepath.Dir(filepath.Clean(place)))
	}
	// Evidence that the user points at is the evidence to check, even if it is incomplete.
	if best := c.likeliest(root, given); best != "" {
		return best, nil
	}
	remembered := []string{root.Location, filepath.Join(filepath.Dir(c.Folder), root.FolderName())}
	if folder, err := filepath.EvalSymlinks(c.Folder); err == nil && root.FromCase != "" {
		beside := filepath.Join(folder, filepath.FromSlash(root.FromCase))
		if _, mostlyThere := root.resemblance(beside); mostlyThere {
			return beside, nil
		}
		remembered = append(remembered, beside)
	}
	if best := c.likeliest(root, remembered); best != "" {
		return best, nil
	}
	return "", fmt.Errorf("%w: %s was sealed at %s; give its new place with --evidence", ErrMissing, root.Name, root.Location)
}

// FolderName is the last part of the root's location, which another system may have written.
func (r *Root) FolderName() string {
	separators := `/\`
	if strings.HasPrefix(r.Location, "/") {
		separators = "/"
	}
	return r.Location[strings.LastIndexAny(r.Location, separators)+1:]
}

func (c *Case) likeliest(root *Root, folders []string) (best string) {
	most := 0
	for _, folder := range folders {
		if score, _ := root.resemblance(folder); score > most && !c.holdsAnother(folder, root) {
			best, most = folder, score
		}
	}
	return best
}

// holdsAnother goes by content: hosts that were collected alike can have the same names, sizes and times.
func (c *Case) holdsAnother(folder string, root *Root) bool {
	if folder == root.Location {
		return false
	}
	holds := func(other *Root) bool { return other != root && holdsFirstOf(folder, other.unlike(root)) }
	return slices.ContainsFunc(c.Evidence, func(other *Root) bool { return other.Location == folder && holds(other) }) ||
		slices.ContainsFunc(c.Evidence, holds)
}

// unlike lists, smallest first, r's files that other has under the same path with other content.
func (r *Root) unlike(other *Root) (files []SealedFile) {
	for _, file := range r.Files {
		i, found := slices.BinarySearchFunc(other.Files, file.Path, func(f SealedFile, path string) int {
			return cmp.Compare(f.Path, path)
		})
		if found && other.Files[i].SHA256 != file.SHA256 {
			files = append(files, file)
		}
	}
	slices.SortStableFunc(files, func(a, b SealedFile) int { return cmp.Compare(a.Size, b.Size) })
	return files
}

// holdsFirstOf hashes the first of files, and as many more as cost little.
func holdsFirstOf(folder string, files []SealedFile) bool {
	const mostFiles, mostBytes = 20, 16 << 20
	var total int64
	for i, file := range files {
		total += file.Size
		if i > 0 && (i == mostFiles || total > mostBytes) {
			break
		}
		if !file.liesIn(folder) {
			return false
		}
	}
	return len(files) > 0
}

func (f SealedFile) liesIn(folder string) bool {
	r, err := evidence.OpenFile(folder, f.Path)
	if err != nil {
		return false
	}
	defer r.Close()
	if r.Size() != f.Size {
		return false
	}
	seal, err := evidence.NewSeal(context.Background(), r, func(int64) {})
	return err == nil && seal.SHA256 == f.SHA256
}

// resemblance scores a sample of the root's files in folder. The same size, and a time that a move
// has kept, tell two collections of the same layout apart.
func (r *Root) resemblance(folder string) (score int, mostlyThere bool) {
	const sample = 200
	looked, missing := 0, 0
	for i := 0; i < len(r.Files); i += 1 + len(r.Files)/sample {
		info, err := os.Lstat(filepath.Join(folder, filepath.FromSlash(r.Files[i].Path)))
		looked++
		switch {
		case err != nil:
			missing++
		case info.Size() != r.Files[i].Size:
			score++
		case !info.ModTime().Equal(r.Files[i].Modified):
			score += 4
		default:
			score += 5
		}
	}
	return score, score > 0 && 2*missing <= looked
}
