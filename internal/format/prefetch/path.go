package prefetch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const (
	devicePrefix = `\DEVICE\HARDDISKVOLUME`
	// A \VOLUME{...} path hides the device number that went into the hash, so these many are tried.
	deviceNumbers = 32
	maxCandidates = 64
)

// Paths gives the paths that can be the executable's: one, unless the file does not tell which.
func (f *File) Paths() []string {
	cut := len(wintype.EncodeUTF16(f.Executable)) >= 2*maxNameLength
	wanted := strings.ToUpper(f.Executable)
	var paths []string
	for _, path := range f.Filenames {
		name := strings.ToUpper(path[strings.LastIndexByte(path, '\\')+1:])
		matches := name == wanted || cut && strings.HasPrefix(name, wanted)
		if matches && len(paths) < maxCandidates && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	// The list names a file as the cache first saw it, perhaps by another hard link or before a move.
	// The hashed name is the path that was started, but one with 8.3 parts says less than the list does.
	if strings.HasPrefix(f.HashedName, devicePrefix) && !slices.ContainsFunc(paths, f.isHashedName) &&
		(len(paths) == 0 || !strings.Contains(f.HashedName, "~")) {
		return []string{f.HashedName}
	}
	if len(paths) < 2 {
		return paths
	}
	// A program often reads a namesake, such as the copy that it installs.
	for _, fits := range []func(string) bool{f.hashes, f.isHashedName, isProgram} {
		if kept := slice.Filter(paths, fits); len(kept) > 0 {
			paths = kept
		}
	}
	return paths
}

// isProgram tells a long name from its .MUI and .CONFIG files, which start alike.
func isProgram(path string) bool { return strings.HasSuffix(strings.ToUpper(path), ".EXE") }

// isHashedName compares part by part, since the hashed name may spell some in 8.3 form.
func (f *File) isHashedName(path string) bool {
	return strings.HasPrefix(f.HashedName, devicePrefix) &&
		slices.EqualFunc(strings.Split(onVolume(f.HashedName), `\`), strings.Split(onVolume(path), `\`), func(hashed, listed string) bool {
			stem, _, short := strings.Cut(hashed, "~")
			return strings.EqualFold(hashed, listed) || short && strings.HasPrefix(listed, stem[:min(len(stem), 2)])
		})
}

func (f *File) hashes(path string) bool {
	if !strings.HasPrefix(path, `\VOLUME{`) {
		return Hash(f.Version, path) == f.Hash
	}
	for n := 1; n <= deviceNumbers; n++ {
		if Hash(f.Version, devicePrefix+strconv.Itoa(n)+onVolume(path)) == f.Hash {
			return true
		}
	}
	return false
}

// onVolume drops \DEVICE\NAME or \VOLUME{...} from the front of a path.
func onVolume(path string) string {
	_, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, `\DEVICE`), `\`), `\`)
	return `\` + rest
}

// Hash is the number that a version of the format derives from an upper-case path such as
// \DEVICE\HARDDISKVOLUME2\X.EXE. For hosts such as svchost.exe, Windows mixes in the command line too.
func Hash(version int, devicePath string) uint32 {
	var hash uint32
	if version > 17 {
		hash = 314159
	}
	for _, b := range wintype.EncodeUTF16(devicePath) {
		hash = hash*37 + uint32(b)
	}
	if version > 17 {
		return hash
	}
	if hash *= 314159269; int32(hash) < 0 {
		hash = -hash
	}
	return hash % 1000000007
}
