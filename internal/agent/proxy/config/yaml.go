package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// document is a file before its values are checked.
type document struct {
	Engine   string              `yaml:"engine"`
	Policy   string              `yaml:"policy"`
	Backends map[string]*Backend `yaml:"backends"`
	Others   map[string]any      `yaml:",inline"`

	// foreign means that the file was written for another program, in which an unset variable is empty.
	foreign bool
	notes   []string
}

var unknownField = regexp.MustCompile(`field (.*) not found in type \S+`)

// parseYAML reads our own format, of which Valhuntir's `backends` are a subset.
func parseYAML(text []byte) (*document, error) {
	d, decoder := &document{}, yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(d)
	if mistyped, ok := errors.AsType[*yaml.TypeError](err); ok {
		return nil, errors.New(unknownField.ReplaceAllString(strings.Join(mistyped.Errors, "; "), `unknown key "$1"`))
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, hintAtYAML(err)
	}
	if more := any(nil); err == nil && decoder.Decode(&more) == nil && more != nil {
		return nil, errors.New("it holds more than one YAML document")
	}
	if err := refuseBlankLists(text); err != nil {
		return nil, err
	}
	_, hasGateway := d.Others["gateway"]
	_, hasKeys := d.Others["api_keys"]
	if d.foreign = hasGateway || hasKeys; d.foreign {
		d.notes = []string{"only `backends` is read: the proxy has an address and a token of its own"}
		return d, nil
	}
	for key := range d.Others {
		return nil, fmt.Errorf("unknown key %q; the keys at the top are backends, engine and policy", key)
	}
	return d, nil
}

func hintAtYAML(err error) error {
	if strings.Contains(err.Error(), "cannot start any token") {
		return fmt.Errorf("%w; indent with spaces and not tabs, and quote a value that starts with a sign", err)
	}
	return err
}

// refuseBlankLists keeps an allow-list whose last entry was commented out from allowing everything.
func refuseBlankLists(text []byte) error {
	var plain struct{ Backends map[string]map[string]any }
	_ = yaml.Unmarshal(text, &plain) // it has been read once
	for name, keys := range plain.Backends {
		for _, key := range []string{"tools", "resources", "programs"} {
			if value, given := keys[key]; given && value == nil {
				return fmt.Errorf("back end %s: %s is blank; write [] to allow none, or leave it out to allow all", name, key)
			}
		}
	}
	return nil
}

// List is a list of texts, or a single one.
type List []string

// UnmarshalYAML keeps an empty list apart from an absent one.
func (l *List) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = List{node.Value}
		return nil
	}
	*l = List{}
	return node.Decode((*[]string)(l))
}

// Number is a port or a count, with or without quotes.
type Number uint16

// UnmarshalYAML reads it.
func (n *Number) UnmarshalYAML(node *yaml.Node) error {
	value, err := strconv.ParseUint(strings.TrimSpace(node.Value), 10, 16)
	*n = Number(value)
	if err != nil || value == 0 {
		return fmt.Errorf("line %d: %q is not a number from 1 to 65535", node.Line, node.Value)
	}
	return nil
}

// Duration is a time such as 90s or 5m.
type Duration time.Duration

// UnmarshalYAML refuses a bare number, since other programs take it for seconds or for milliseconds.
func (d *Duration) UnmarshalYAML(node *yaml.Node) error {
	length, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(node.Value, " ", "")))
	*d = Duration(length)
	if err != nil || length <= 0 {
		return fmt.Errorf("line %d: %q is not a time with its unit, such as 90s or 5m", node.Line, node.Value)
	}
	return nil
}
