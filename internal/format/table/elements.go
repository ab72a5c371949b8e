package table

import (
	"errors"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

var (
	// betweenElements is what may stand between rows: a declaration, the tags of a root element, and evtx_dump's captions.
	betweenElements = regexp.MustCompile(`^(\s|\x{feff}|<\?[^<>]*>|<!--.*?-->|</?[\w:.-]+(\s+xmlns[^<>]*)?\s*/?>|Record \d+)*$`)

	errCutElement = errors.New("the XML element is cut short")
	errStrayText  = errors.New("it is no part of a whole XML element")
)

// elements finds each XML element of one name, however they are spread over lines, and where it lies in the file.
type elements struct {
	Reader
	visit func(Row) error

	// text is the file from offset on, which is on this line. Up to searched, it holds no tag that starts or ends a row.
	text     []byte
	offset   int64
	line     int
	searched int
	inRow    bool // text starts with a row's start tag
	wide     bool
	next     int64 // where the line after text should start
}

// elementHeader gives the one column of a text whose first element, or the first inside its root, is a row.
func (r Reader) elementHeader(text string) Columns {
	at, isEnd := r.nextTag(text)
	if at < 0 || isEnd || strings.Count(text[:at], "<")-strings.Count(text[:at], "<?") > 1 {
		return nil
	}
	// Other tools' JSON and CSV carry such elements in a value.
	if lineStart := strings.LastIndexByte(text[:at], '\n') + 1; !betweenElements.MatchString(text[lineStart:at]) {
		return nil
	}
	return Columns{r.Element}
}

// nextTag finds the first start or end tag of a row.
func (r Reader) nextTag(text string) (at int, isEnd bool) {
	for from := 0; ; {
		i := strings.Index(text[from:], r.Element)
		if i < 0 {
			return -1, false
		}
		before, after := text[:from+i], text[from+i+len(r.Element):]
		switch from += i + 1; {
		case strings.HasSuffix(before, "</") && strings.HasPrefix(after, ">"):
			return len(before) - len("</"), true
		case strings.HasSuffix(before, "<") && after != "" && strings.IndexByte("> \t\r\n", after[0]) >= 0:
			return len(before) - len("<"), false
		}
	}
}

func (e *elements) add(line textlines.Line) error {
	if line.Offset != e.next || e.line == 0 { // at the start, or past the NULs that a crash left
		if err := e.end(); err != nil {
			return err
		}
		e.offset, e.line, e.wide = line.Offset, line.Number, line.Wide
	}
	e.next = line.Offset + line.Length + fileLength(line.Ending, e.wide)
	e.text = append(append(e.text, line.Exact()...), line.Ending...)
	endTag := len("</>") + len(e.Element)
	// fresh is text[searched:], and all is taken from the front of both.
	for fresh := string(e.text[e.searched:]); ; {
		at, isEnd := e.nextTag(fresh)
		if at < 0 {
			break
		}
		taken, passed := e.searched+at, 1
		if isEnd {
			at, taken, passed = at+endTag, taken+endTag, 0
		}
		if err := e.take(taken, isEnd); err != nil {
			return err
		}
		fresh, e.searched, e.inRow = fresh[at+passed:], passed, !isEnd
	}
	e.searched = max(e.searched, len(e.text)-endTag) // a piece may end inside a tag
	if len(e.text) > MaxRow {
		return e.end()
	}
	return nil
}

// take deals with the first n bytes of the text: a row, a row that was cut, or what lies between two.
func (e *elements) take(n int, closed bool) error {
	text := string(e.text[:n])
	row := Row{Offset: e.offset, Length: fileLength(text, e.wide), Line: e.line}
	e.text, e.offset, e.line = e.text[n:], e.offset+row.Length, e.line+strings.Count(text, "\n")
	switch content := strings.TrimLeft(text, " \t\r\n"); {
	case e.inRow && closed && e.turnsDown(row.Offset, text):
	case e.inRow && closed:
		row.Columns, row.Cells = Columns{e.Element}, []string{row.Decode(text, e.CodePage)}
		return e.visit(row)
	case e.inRow && n > MaxRow:
		return e.skip(row.Line, errLongRow)
	case e.inRow:
		return e.skip(row.Line, errCutElement)
	case e.Strict && content != "" && (closed || !betweenElements.MatchString(content)):
		return e.skip(e.line-strings.Count(content, "\n"), errStrayText)
	}
	return nil
}

func (e *elements) end() error {
	err := e.take(len(e.text), false)
	e.searched, e.inRow = 0, false
	return err
}
