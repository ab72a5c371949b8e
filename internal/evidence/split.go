package evidence

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

// maxMissingPieces is how many pieces in a row may be missing before the search for later ones ends.
const maxMissingPieces = 16

var firstPiece = regexp.MustCompile(`(?i)\.(0+[01]|aaa?)$`)

// pieceName gives the name of the piece that comes steps after the first, as in x.001 or x.aa.
func pieceName(first string, steps int) string {
	suffix := strings.TrimPrefix(path.Ext(first), ".")
	stem := strings.TrimSuffix(first, suffix)
	if number, err := strconv.Atoi(suffix); err == nil {
		return fmt.Sprintf("%s%0*d", stem, len(suffix), number+steps)
	}
	letters := []byte(suffix)
	for i := len(letters) - 1; i >= 0; i, steps = i-1, steps/26 {
		letters[i] += byte(steps % 26)
	}
	return stem + string(letters) + strings.Repeat("z", steps)
}

// joinPieces lays a split file end to end. Pieces are of one size, so those after a gap keep their place.
func joinPieces(first disk.Media, name string, beside disk.Beside) (*disk.Image, error) {
	image := &disk.Image{}
	extents, size := []disk.Extent{{Length: first.Size(), Source: first}}, first.Size()
	var gap []string
	for steps := 1; len(gap) < maxMissingPieces; steps++ {
		piece, err := beside(pieceName(name, steps))
		if errors.Is(err, fs.ErrNotExist) {
			gap = append(gap, pieceName(name, steps))
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("piece %s: %w", pieceName(name, steps), err)
		}
		if len(gap) > 0 {
			fault := disk.Faultf("put every piece in one folder, under its original name", "missing piece %s", strings.Join(gap, ", "))
			length := int64(len(gap)) * first.Size()
			extents = append(extents, disk.Extent{Start: size, Length: length, Source: disk.Missing{Err: fault}})
			image.Faults = append(image.Faults, fault)
			size += length
			gap = nil
		}
		extents = append(extents, disk.Extent{Start: size, Length: piece.Size(), Source: piece})
		size += piece.Size()
	}
	image.Media = disk.NewMap(size, extents)
	return image, nil
}
