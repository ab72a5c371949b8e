package startup

import (
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// Setting is one assignment in a unit, with the lines that continue it.
type Setting struct {
	Offset, Length       int64
	Section, Name, Value string
}

// Unit is a systemd unit's settings, in order.
type Unit []Setting

// ReadUnit gives stray the lines that systemd would pass over with a warning.
func ReadUnit(lines textlines.Source, stray func(textlines.Line)) (unit Unit, err error) {
	section, continued := "", false
	err = lines(func(line textlines.Line) error {
		text := strings.TrimSpace(line.Text)
		if strings.HasPrefix(text, "#") || strings.HasPrefix(text, ";") {
			return nil
		}
		text, goesOn := strings.CutSuffix(text, `\`)
		name, value, assigns := strings.Cut(text, "=")
		switch {
		case continued:
			last := &unit[len(unit)-1]
			last.Value, last.Length = strings.TrimSpace(last.Value+" "+text), line.Offset+line.Length-last.Offset
		case strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]"):
			section = text[1 : len(text)-1]
		case assigns:
			unit = append(unit, Setting{line.Offset, line.Length, section, strings.TrimSpace(name), strings.TrimSpace(value)})
		case text != "":
			stray(line)
		}
		continued = goesOn && (continued || assigns) && len(unit) > 0
		return nil
	})
	return unit, err
}

// All gives the settings of a section whose names start so. An empty value undoes those of its name before it.
func (u Unit) All(section, start string) (found []Setting) {
	undone := map[string]int{}
	for i, s := range u {
		if s.Section == section && s.Value == "" {
			undone[s.Name] = i + 1
		}
	}
	for i, s := range u {
		if s.Section == section && strings.HasPrefix(s.Name, start) && i >= undone[s.Name] {
			found = append(found, s)
		}
	}
	return found
}

// Get gives the value that is in force, or "".
func (u Unit) Get(section, name string) (value string) {
	for _, s := range u.All(section, name) {
		if s.Name == name {
			value = s.Value
		}
	}
	return value
}

// Command is a setting's value without the signs before it that say how it is run.
func (s Setting) Command() string { return strings.TrimLeft(s.Value, "@-:+!|") }
