// Package winpath compares Windows paths across the notations that artifacts use for them.
package winpath

import (
	"regexp"
	"strings"
)

// Base is the last part of a path.
func Base(path string) string { return path[strings.LastIndexAny(path, `\/`)+1:] }

var (
	programEnd = regexp.MustCompile(`(?i)\.(exe|com|bat|cmd|scr|pif|sys|dll|cpl|msi|ps1|vbs|vbe|js|jse|wsf|hta|lnk)(\s|,|$)`)
	// A dash that stands alone belongs to a folder's name, as in "OneDrive - Contoso".
	option = regexp.MustCompile(` -[^ ]`)
)

// Program is the program that a command line starts, without quotes or arguments. An unquoted
// path may hold spaces, so it runs to the first program extension, but never into an argument.
func Program(command string) string {
	command = strings.TrimSpace(strings.ReplaceAll(command, "\t", " "))
	if rest, quoted := strings.CutPrefix(command, `"`); quoted {
		program, _, _ := strings.Cut(rest, `"`)
		return program
	}
	first, rest, _ := strings.Cut(command, " ")
	end := programEnd.FindStringSubmatchIndex(command)
	switch {
	case end == nil:
		return first
	case end[3] <= len(first):
		return command[:end[3]]
	case !strings.Contains(first, `\`) || strings.ContainsAny(rest[:end[3]-len(first)-1], `:/"%`) || option.MatchString(command[:end[3]]):
		return first
	}
	return command[:end[3]]
}

// Path is a path in one notation.
type Path struct {
	// Drive is a lower-case letter, or "" where the notation names the volume some other way or not at all.
	Drive string
	// Volume is the device or volume name, where the notation has one.
	Volume string
	// Rest is the remainder in lower case with backslashes. It starts with one unless the path is relative.
	Rest string
}

var volumeName = regexp.MustCompile(`^\\+(?:[?.]\\)?(?:globalroot\\)?(?:device\\harddiskvolume\d+|volume\{[^}]*\})`)

// Parse reads a path written with a drive, a device or volume name, a \??\ prefix or a common variable.
func Parse(text string) Path {
	text = strings.ReplaceAll(strings.ToLower(strings.Trim(text, `" `)), "/", `\`)
	var p Path
	if strings.HasPrefix(text, `\`) {
		volume := volumeName.FindString(text)
		p.Volume, text = Base(volume), text[len(volume):]
		for _, prefix := range []string{`\??\`, `\\?\`, `\\.\`} {
			text = strings.TrimPrefix(text, prefix)
		}
	}
	if len(text) > 2 && text[1] == ':' && text[2] == '\\' {
		p.Drive, text = text[:1], `\`+strings.TrimLeft(text[2:], `\`)
	} else if len(text) > 1 {
		head, _, _ := strings.Cut(text[1:], `\`)
		if folder, known := machineFolders[text[:1]+head]; known && text != "system32" {
			text = strings.ToLower(folder) + text[1+len(head):]
		}
	}
	for len(text) > 1 && strings.Contains(text[1:], `\\`) {
		text = text[:1] + strings.ReplaceAll(text[1:], `\\`, `\`)
	}
	p.Rest = text
	return p
}

// IsFull reports whether the path starts at the root of a volume.
func (p Path) IsFull() bool { return strings.HasPrefix(p.Rest, `\`) }

// Name is the last part.
func (p Path) Name() string { return Base(p.Rest) }

// Same reports whether two paths can only be read as the same file. A volume without a letter may be any drive.
func (p Path) Same(q Path) bool {
	if p.Volume != "" && q.Volume != "" && p.Volume[0] == q.Volume[0] && p.Volume != q.Volume {
		return false // two names in one notation
	}
	return p.Rest == q.Rest && (p.Drive == q.Drive || p.Drive == "" || q.Drive == "")
}
