package detect

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

func isWindowsRow(v record.View) bool { return strings.HasPrefix(record.Get(v, "plugin"), "windows.") }

func isLinuxRow(v record.View) bool { return strings.HasPrefix(record.Get(v, "plugin"), "linux.") }

// memoryTargets offer what memory holds to Sigma's rules. Triage adds a process's parent before it matches.
func memoryTargets() (targets []*sigma.Target) {
	add := func(kind *artifact.Kind, category string, fields derivedFields) {
		targets = append(targets, &sigma.Target{Category: category, Kind: kind.Name, Mapping: &sigma.Mapping{
			Name: kind.Name + " as " + category, Applies: isWindowsRow, Fields: fields,
		}})
	}
	add(artifact.MemoryProcess, "process_creation", derivedFields{
		"Image": derive("path", winpath.OnDrive), "CommandLine": sigma.From("command"), "ProcessId": sigma.From("pid"), "ParentProcessId": sigma.From("ppid"),
		"ParentImage": derive("parent_path", winpath.OnDrive), "ParentCommandLine": sigma.From("parent_command"),
	})
	add(artifact.MemoryCommand, "process_creation", derivedFields{"CommandLine": sigma.From("command"), "Image": derive("command", imageOf), "ProcessId": sigma.From("pid")})
	return targets
}

// ImageOf gives the full path of a command line's program, or "" if that is not known.
func ImageOf(command string) string { return imageOf(command) }

// InStagingFolder reports whether a file lies where all may write and no installer does.
func InStagingFolder(path string) bool {
	return slices.Contains([]string{staging, scratch}, placeOf(path))
}

// Imitated gives the core Windows program whose name this one is a slip of the pen away from, or "".
// sure is set for the misspellings that no honest program has.
func Imitated(name, path string) (core string, sure bool) {
	name = strings.ToLower(name)
	known, place := slices.Contains(lookalikes, name), placeOf(path)
	if !known && (slices.Contains(coreNames, name) || place == system || place == installed || !strings.HasSuffix(name, ".exe")) {
		return "", false
	}
	plain, nearest := strings.NewReplacer("0", "o", "1", "l", "5", "s", "rn", "m", "vv", "w").Replace(name), 3
	for _, candidate := range coreNames {
		distance := min(levenshtein.ComputeDistance(name, candidate), levenshtein.ComputeDistance(plain, candidate))
		if swapsNeighbours(name, candidate) {
			distance = 1
		}
		// Many honest names are near a short one, or near a plain word.
		telling := len(candidate) >= len("lsass.exe") && !slices.Contains([]string{"service.exe", "taskhostex.exe", "explore.exe"}, name)
		if distance < nearest && (known || telling && distance <= 1) {
			core, nearest = candidate, distance
		}
	}
	return core, known
}

func swapsNeighbours(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
