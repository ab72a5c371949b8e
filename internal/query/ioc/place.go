package ioc

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// A path or registry key has many notations. The indicator and the evidence are both brought into one.

// classesRoot stands for HKCR, which joins the machine's classes and the user's.
const classesRoot = `hk*\software\classes`

var (
	separators  = regexp.MustCompile(`[\\/]{2,}|/`)
	placeholder = regexp.MustCompile(`[*?]|^(?:<.*>|\[.*\]|%.*%|~|\.\.\.|…)$`)
	// A variable of a profile stands for any account's, and %TEMP% also for Windows' own.
	userFolders = strings.NewReplacer("%appdata%", `\*\appdata\roaming`, "%localappdata%", `\*\appdata\local`,
		"%temp%", `\*\temp`, "%tmp%", `\*\temp`)
	volumeBefore = regexp.MustCompile(`(?:harddiskvolume(?:shadowcopy)?\d+|volume\{[^}]*\})$`)
	registryRoot = regexp.MustCompile(`^(?:computer\\|registry::)?(?:hk(?:lm|cu|cr|u|cc|ey_[a-z_]+):?|\\registry)\\`)
	// valueOption stands between a key and a value's name in reg.exe and in PowerShell.
	valueOption = regexp.MustCompile(`["']?(?: +/f| +/t +\w+)* +(?:/v|-name) +["']?`)

	registryNotations = []struct {
		written *regexp.Regexp
		plain   string
	}{
		{regexp.MustCompile(`(?:hkey_local_machine|hklm|\\registry\\machine):?\\`), `hklm\`},
		{regexp.MustCompile(`(?:hkey_users|hku|\\registry\\user):?\\[^\\]+_classes\\`), `hkcu\software\classes\`},
		{regexp.MustCompile(`(?:hkey_users|hku|\\registry\\user):?\\[^\\]+\\|(?:hkey_current_user|hkcu):?\\`), `hkcu\`},
		{regexp.MustCompile(`(?:hkey_classes_root|hkcr):?\\`), classesRoot + `\`},
		{regexp.MustCompile(`\\controlset\d{3}\b`), `\currentcontrolset`},
	}
)

// plainPaths rewrites the paths in a text that is in lower case.
func plainPaths(text string) string {
	return singleSeparators(winpath.Expand(userFolders.Replace(text), ""))
}

func singleSeparators(text string) string {
	if strings.Contains(text, "/") || strings.Contains(text, `\\`) {
		return separators.ReplaceAllLiteralString(text, `\`)
	}
	return text
}

// plainKeys rewrites the registry keys in a text that is in lower case. Every user's hive becomes HKCU.
func plainKeys(text string) string {
	text = singleSeparators(valueOption.ReplaceAllLiteralString(text, `\`))
	for _, notation := range registryNotations {
		text = notation.written.ReplaceAllLiteralString(text, notation.plain)
	}
	return text
}

// location is a file's name, a path or a key in the plain notation.
type location struct {
	// text starts with a backslash if it runs from the root of a volume.
	text, drive string
	// shortened is set if what came before a wildcard or placeholder was left out.
	shortened bool
}

func placeOf(sort indicator.Type, text string) (p location, err error) {
	text = strings.ToLower(text)
	switch sort {
	case indicator.Registry:
		text = plainKeys(strings.TrimPrefix(strings.TrimPrefix(text, `computer\`), "registry::"))
	case indicator.Path:
		parsed := winpath.Parse(text)
		text, p.drive = plainPaths(parsed.Rest), parsed.Drive
		if strings.HasPrefix(parsed.Rest, `\\`) {
			text = text[1:] // a share, which starts at its server's name
		}
	}
	parts := strings.Split(strings.TrimRight(strings.TrimSuffix(text, `\*`), `\`), `\`)
	for i, part := range slices.Backward(parts) {
		if placeholder.MatchString(part) {
			parts, p.shortened = parts[i+1:], true
			break
		}
	}
	p.text = strings.Join(parts, `\`)
	switch {
	case len(parts) == 0:
		err = errors.New("a wildcard in the last part of a name is not supported")
	case len(p.text) < MinLength || sort == indicator.Registry && len(parts) == 1 && !p.shortened:
		err = errors.New("it names a whole drive or hive")
	}
	return p, err
}

// startsAtRoot reports whether a path that follows before starts at the root of a volume, and of this drive if both name one.
func startsAtRoot(before, drive string) bool {
	last := lastRune(before)
	n := len(before)
	endsInDrive := n >= 2 && (last == ':' || last == '$') && before[n-2] >= 'a' && before[n-2] <= 'z'
	if endsInDrive && !isAlphanumeric(lastRune(before[:n-2])) {
		return drive == "" || before[n-2:n-1] == drive
	}
	if before == "." || !isAlphanumeric(last) && !strings.ContainsRune(`})*%~.$`, last) {
		return true
	}
	return volumeBefore.MatchString(before[max(0, len(before)-64):])
}
