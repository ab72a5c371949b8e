package ioc

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// maxDepth bounds how deep the lists of indicators lie in JSON.
const maxDepth = 16

// containers are the keys under which STIX, MISP and Daubert's report keep indicators.
var containers = []string{"objects", "response", "event", "attribute", "object", "indicators"}

// jsonList walks JSON, and counts lines as it goes.
type jsonList struct {
	*List
	text          string
	decoder       *json.Decoder
	counted, line int
}

func (l *List) readJSON(text string) error {
	j := &jsonList{List: l, text: text, decoder: json.NewDecoder(strings.NewReader(text)), line: 1}
	for j.decoder.More() && !l.isFull() {
		if err := j.walk(0, false); err != nil {
			if errors.Is(err, io.EOF) {
				err = io.ErrUnexpectedEOF
			}
			return fmt.Errorf("line %d: the JSON cannot be read: %w", j.lineNow(), err)
		}
	}
	if rest := strings.TrimSpace(text[j.decoder.InputOffset():]); rest != "" && !l.isFull() {
		return fmt.Errorf("line %d: the JSON cannot be read: it closes more than it opens", j.lineNow())
	}
	return nil
}

func (j *jsonList) lineNow() int {
	offset := max(j.counted, int(j.decoder.InputOffset()))
	j.line, j.counted = j.line+strings.Count(j.text[j.counted:offset], "\n"), offset
	return j.line
}

// walk reads one value. keyed is set where STIX 2.0 keeps observables in an object, under numbers.
func (j *jsonList) walk(depth int, keyed bool) error {
	token, err := j.decoder.Token()
	if err != nil {
		return err
	} else if depth > maxDepth {
		return fmt.Errorf("it is nested deeper than the limit of %d", maxDepth)
	}
	line, own, holdsOthers := j.lineNow(), object{}, token != json.Delim('{')
	if _, opens := token.(json.Delim); !opens {
		if token != nil {
			j.add(entry{line: line, value: fmt.Sprint(token)})
		}
		return nil
	}
	for j.decoder.More() && err == nil {
		var key json.Token = ""
		if token == json.Delim('{') {
			if key, err = j.decoder.Token(); err != nil {
				return err
			}
		}
		name := strings.ToLower(fmt.Sprint(key))
		if token == json.Delim('[') || keyed || slices.Contains(containers, name) {
			holdsOthers, err = true, j.walk(depth+1, name == "objects")
		} else {
			var value any
			err = j.decoder.Decode(&value)
			own[name] = value
		}
	}
	if err == nil {
		_, err = j.decoder.Token()
	}
	if err == nil && !holdsOthers && !j.isFull() {
		j.readObject(own, line)
	}
	return err
}

// object is a JSON object with its keys in lower case.
type object map[string]any

func (o object) text(key string) string {
	text, _ := o[key].(string)
	return text
}

// context lists the STIX objects that describe a threat and hold nothing to look for.
var context = strings.Fields(`attack-pattern bundle campaign course-of-action extension-definition grouping identity incident infrastructure
	intrusion-set language-content location malware malware-analysis marking-definition note observed-data opinion relationship report
	sighting threat-actor tool vulnerability`)

func (l *List) readObject(o object, line int) {
	e := entry{line: line, description: cmp.Or(o.text("description"), o.text("comment"))}
	sort, name := o.text("type"), cmp.Or(o.text("id"), o.text("type"), "an object")
	switch {
	case o["revoked"] == true || o["deleted"] == true:
		l.leave(line, name, "the list marks it as revoked")
	case o.text("pattern") != "" && cmp.Or(o.text("pattern_type"), "stix") != "stix":
		l.leave(line, name, "its pattern is "+o.text("pattern_type")+", and only STIX patterns are read")
	case o.text("pattern") != "":
		e.description = cmp.Or(e.description, o.text("name"))
		l.readPattern(e, o.text("pattern"))
	case o.text("value") != "" || o.text("indicator") != "" || o.text("ioc") != "":
		e.value = cmp.Or(o.text("value"), o.text("indicator"), o.text("ioc"))
		l.addLabelled(e, cmp.Or(sort, o.text("ioc_type")))
	case !slices.Contains(context, sort) && !l.readObservable(e, sort, o):
		l.leave(line, name, "it has no value that can be swept")
	}
}

func (l *List) readObservable(e entry, sort string, o object) (used bool) {
	take := func(property string, value any) {
		e.value, _ = value.(string)
		if e.value != "" {
			if declared, usable := stixType(sort + ":" + property); usable {
				e.declared, used = declared, true
				l.add(e)
			}
		}
	}
	hashes, _ := o["hashes"].(map[string]any)
	for _, algorithm := range slices.Sorted(maps.Keys(hashes)) {
		take("hashes."+strings.ToLower(algorithm), hashes[algorithm])
	}
	values, _ := o["values"].([]any)
	for _, value := range values {
		if value, _ := value.(map[string]any); object(value).text("name") != "" {
			take("key", o.text("key")+`\`+object(value).text("name"))
		}
	}
	for _, property := range slices.Sorted(maps.Keys(o)) {
		if property != "key" || !used {
			take(property, o[property])
		}
	}
	return used
}
