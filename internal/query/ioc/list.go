package ioc

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/bounded"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// The limits of a list.
const (
	MaxSize = 64 << 20
	// MaxEntries bounds the indicators and the unused lines together.
	MaxEntries = 100_000
)

// List is what a file of indicators holds.
type List struct {
	SHA256 string
	// Indicators are in the file's order, each once.
	Indicators []Indicator
	Unused     []Unused

	known map[string]bool
}

// Unused is a line, or a part of one, that is not swept.
type Unused struct {
	Line  int    `json:"line"`
	Text  string `json:"text"`
	Cause string `json:"cause"`
}

// Read reads plain text, a table, a workbook, STIX 2 or a MISP event. A list may turn out to hold no indicator.
func Read(file io.Reader) (*List, error) {
	content, err := bounded.ReadAll(file, MaxSize)
	if err != nil {
		return nil, err
	}
	l := &List{SHA256: fmt.Sprintf("%x", sha256.Sum256(content)), known: map[string]bool{}}
	if isDocument(content) {
		err = l.readWorkbook(content)
	} else {
		err = l.readFile(content)
	}
	if l.isFull() {
		err = fmt.Errorf("it has more than the limit of %s entries; split it", words.Number(MaxEntries))
	}
	slices.SortStableFunc(l.Unused, func(a, b Unused) int { return a.Line - b.Line })
	return l, err
}

func (l *List) readFile(content []byte) error {
	text, err := textlines.Whole(content)
	switch start := strings.TrimSpace(text); {
	case err != nil:
	case strings.Contains(strings.TrimRight(text, "\x00"), "\x00"):
		err = errors.New("it is not UTF-8, or UTF-16 with a byte order mark; save it as UTF-8")
	case xmlStart.MatchString(start):
		err = errors.New("it is XML, such as STIX 1 or OpenIOC; export the indicators as STIX 2, CSV or text")
	case jsonStart.MatchString(text):
		err = l.readJSON(aroundJSON.ReplaceAllLiteralString(text, ""))
	case strings.Count(text, "\n") > 10*MaxEntries:
		err = fmt.Errorf("it has more than the limit of %s lines", words.Number(10*MaxEntries))
	default:
		err = l.readText(strings.Split(text, "\n"))
	}
	return err
}

var (
	xmlStart = regexp.MustCompile(`^<(?:\?xml|stix:|ioc |OpenIOC)`)
	// JSON that was pasted may come with a comment or a Markdown fence.
	aroundJSON = regexp.MustCompile(`(?m)^[ \t]*(?:#|//|\x60{3}).*$`)
	jsonStart  = regexp.MustCompile(`^(?:\s*(?:#|//|\x60{3}).*\n){0,20}\s*(?:\{\s*["}]|\[\s*[{"\]])`)
)

func isDocument(content []byte) bool {
	startsWith := func(magic string) bool { return bytes.HasPrefix(content, []byte(magic)) }
	return startsWith("PK\x03\x04") || startsWith("\xd0\xcf\x11\xe0") || startsWith("%PDF-")
}

func (l *List) isFull() bool { return len(l.Indicators)+len(l.Unused) > MaxEntries }

func (l *List) leave(line int, text, cause string) {
	if !l.isFull() {
		l.Unused = append(l.Unused, Unused{line, words.Clip(strings.TrimSpace(text), 200), cause})
	}
}

// entry is a value with what the list says of it.
type entry struct {
	line              int
	value             string
	declared          indicator.Type
	description, note string
}

var taskKey = regexp.MustCompile(`(?i)\\Schedule\\TaskCache\\Tree(\\.{3,})`)

func (l *List) add(e entry) {
	if l.isFull() {
		return
	}
	i, err := Parse(e.value, e.declared)
	if err != nil {
		l.leave(e.line, e.value, err.Error())
		return
	}
	if key := string(i.Type) + " " + strings.ToLower(i.Value); !l.known[key] {
		i.Line, i.Description, i.Note = e.line, words.Clip(strings.Join(strings.Fields(e.description), " "), 300), cmp.Or(i.Note, e.note)
		l.known[key], l.Indicators = true, append(l.Indicators, i)
	}
	// STIX has no object for a task but its key, which few collections hold.
	if task := taskKey.FindStringSubmatch(i.Value); i.Type == indicator.Registry && task != nil {
		l.add(entry{e.line, task[1], indicator.Text, e.description, "the task that a registry key names"})
	}
}

// addLabelled takes a value under the list's own word for its type. MISP joins two with a bar, as in filename|md5.
func (l *List) addLabelled(e entry, label string) {
	labels, values := strings.Split(label, "|"), strings.Split(e.value, "|")
	if len(labels) != len(values) {
		labels, values = []string{label}, []string{e.value}
	}
	for i, label := range labels {
		e.value, e.declared = values[i], typeNamed(label)
		switch {
		case !slices.Contains([]string{"port", "comment", "link"}, plainName(label)):
			l.addCell(e)
		case i == 0:
			l.leave(e.line, e.value, "a "+plainName(label)+" is not swept")
		}
	}
}

// addCell takes a cell, which may hold several values.
func (l *List) addCell(e entry) {
	for e.value = range strings.SplitSeq(e.value, "\n") {
		switch parts := splitWords(e.value); {
		case strings.TrimSpace(e.value) == "":
		case len(parts) > 1 && isUnmistakable(parts[0]) && !mayHoldSpaces(e.declared):
			l.readWords(e, parts)
		default:
			l.add(e)
		}
	}
}

// shapeOf gives the type that a value has by itself. One that is a faulty address or hash is meant as an indicator too, and has none.
func shapeOf(value string) (sort indicator.Type, meant bool) {
	if len(value) < len("a.b") || !strings.ContainsAny(value, `.:\/`) && len(value) < 24 {
		return indicator.Text, false
	}
	i, err := Parse(value, "")
	return i.Type, err != nil && strings.ContainsFunc(value, isAlphanumeric) || err == nil && i.Type != indicator.Text
}

func isMeant(value string) bool {
	_, meant := shapeOf(value)
	return meant
}

// isUnmistakable is true of what cannot be one word of a longer name.
func isUnmistakable(value string) bool {
	sort, _ := shapeOf(value)
	return sort.IsHash() || sort == indicator.IP || sort == indicator.Domain || sort == indicator.URL || sort == indicator.Email
}

// plainName is a column's or type's name without case, spaces and punctuation.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return r
		}
		return -1
	}, strings.ToLower(name))
}

// anyHash is declared by a list that does not say which.
const anyHash indicator.Type = "hash"

var typeNames = func() map[string]indicator.Type {
	names := map[string]indicator.Type{}
	for sort, spellings := range map[indicator.Type]string{
		indicator.IP: "ip ipv4 ipv6 ipaddress ipv4address ipv6address ipaddr ipv4addr ipv6addr ipdst ipsrc dstip srcip sourceip " +
			"destinationip cidr ipport",
		indicator.Domain: "domain domainname hostname fqdn dns",
		indicator.URL:    "url uri",
		indicator.Email:  "email emailaddress emailaddr emailsrc emaildst sender",
		anyHash: "hash filehash md5 sha1 sha256 md5hash sha1hash sha256hash filehashmd5 filehashsha1 filehashsha256 filemd5 " +
			"filesha1 filesha256 imphash",
		indicator.File:     "file filename",
		indicator.Path:     "path filepath fullpath directory folder",
		indicator.Registry: "registry registrykey regkey registrypath windowsregistrykey",
		indicator.Text: "text string keyword mutex pipe namedpipe service servicename windowsservicename task taskname scheduledtask " +
			"windowsscheduledtask useragent user username account command commandline",
	} {
		for word := range strings.FieldsSeq(spellings) {
			names[word], names[word+"s"], names[word+"es"] = sort, sort, sort
		}
	}
	return names
}()

// typeNamed gives the type that lists mean by a word, or none.
func typeNamed(word string) indicator.Type {
	if len(word) > 40 || strings.ContainsAny(word, `.\`) {
		return ""
	}
	return typeNames[plainName(word)]
}
