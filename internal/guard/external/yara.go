package external

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/query/rawfile"
)

// YARA matches files against rules.
var YARA = Program{Title: "YARA", Names: []string{"yara"}, Install: "apt install yara"}

// YaraRules is a file of rules, or a folder of them.
type YaraRules struct {
	Path, SHA256 string
	files        []string
}

// LoadYara lists and hashes rules. Only YARA compiles them.
func LoadYara(path string) (rules *YaraRules, err error) {
	rules = &YaraRules{}
	if rules.Path, err = filepath.Abs(path); err == nil {
		rules.Path, err = filepath.EvalSymlinks(rules.Path)
	}
	if err != nil {
		return nil, fmt.Errorf("the YARA rules cannot be read: %w", err)
	}
	digest := sha256.New()
	err = filepath.WalkDir(rules.Path, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name != rules.Path && !slices.Contains([]string{".yar", ".yara"}, strings.ToLower(filepath.Ext(name))) {
			return err
		}
		content, err := os.ReadFile(name)
		digest.Write(content)
		rules.files = append(rules.files, name)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("the YARA rules cannot be read: %w", err)
	} else if len(rules.files) == 0 {
		return nil, fmt.Errorf("%s holds no .yar or .yara file", path)
	}
	rules.SHA256 = fmt.Sprintf("%x", digest.Sum(nil))
	return rules, nil
}

// YaraMatch is one rule that holds for one file.
type YaraMatch struct {
	Rule string
	Meta map[string]string
	File *source.Source
	// Records has the first match of each of the first few strings, re-read from the evidence. For a rule that
	// matched no string, it has the file's first bytes.
	Records []*record.Record
	Strings int // how many matches YARA gave

	spans []yaraSpan
}

type yaraSpan struct {
	offset, length int64
	name, printed  string
}

const (
	yaraBatchBytes = 1 << 30
	yaraBatchFiles = 5000
	yaraMaxSpans   = 5
	// MaxYaraMatches ends a scan whose rules match nearly everything.
	MaxYaraMatches = 2000
)

// Yara scans files. gaps lists what was not scanned; the matches are good even so.
func (j Job) Yara(ctx context.Context, rules *YaraRules, files []*source.Source) (matches []*YaraMatch, gaps []*Gap, err error) {
	for len(files) > 0 && err == nil {
		scan := &yaraScan{Job: j, rules: rules, byPath: map[string]*source.Source{}, room: MaxYaraMatches - len(matches)}
		files, err = scan.batch(ctx, files)
		matches = append(matches, scan.matches...)
		gaps = append(gaps, scan.gaps...)
	}
	if gap, stated := errors.AsType[*Gap](err); stated {
		gaps = append(gaps, gap)
		err = nil
	}
	slices.SortStableFunc(matches, func(a, b *YaraMatch) int {
		return strings.Compare(a.Rule+"\x00"+a.File.Place(), b.Rule+"\x00"+b.File.Place())
	})
	return matches, gaps, err
}

type yaraScan struct {
	Job
	rules   *YaraRules
	byPath  map[string]*source.Source
	room    int
	matches []*YaraMatch
	gaps    []*Gap
}

var yaraFailure = regexp.MustCompile(`(?m)^error scanning (\S+): (.*)$`)

// batch scans the first few files, and gives the rest.
func (y *yaraScan) batch(ctx context.Context, files []*source.Source) (rest []*source.Source, err error) {
	program, err := YARA.Find()
	if err != nil {
		return nil, err
	}
	copies, err := newStage()
	if err != nil {
		return nil, err
	}
	defer copies.remove()
	for ; len(files) > 0 && copies.size < yaraBatchBytes && len(y.byPath) < yaraBatchFiles; files = files[1:] {
		// A name from the evidence could pass for a line of YARA's output, so the copies are numbered.
		name := strconv.Itoa(len(files))
		_, err := copies.add(ctx, y.Sealed, files[0], name)
		if gap, stated := errors.AsType[*Gap](err); stated {
			y.gaps = append(y.gaps, gap)
			continue
		} else if err != nil {
			return nil, err
		}
		y.byPath["./"+name] = files[0]
	}
	argv := []string{program, "--print-strings", "--print-string-length", "--print-meta", "--no-warnings", "--fast-scan"}
	// Several public rule sets do not compile without these.
	for _, name := range []string{"filename", "filepath", "extension", "filetype", "owner"} {
		argv = append(argv, "-d", name+"=?")
	}
	for i, file := range y.rules.files {
		argv = append(argv, fmt.Sprintf("n%d:%s", i, file))
	}
	result, stderr, err := y.run(ctx, YARA, copies, guard.Tool{
		Options: guard.Options{Dir: copies.Folder}, Argv: append(argv, "."), ReadOnly: []string{y.rules.Path},
	})
	for _, failed := range yaraFailure.FindAllStringSubmatch(stderr, -1) {
		if file := y.byPath[failed[1]]; file != nil {
			y.gaps = append(y.gaps, &Gap{fmt.Sprintf("YARA could not scan %s: %s", file.Place(), failed[2]), "scan that file with fewer rules"})
		}
	}
	if result != nil && result.Output != nil {
		if failure := y.take(ctx, result.Output); failure != nil {
			return nil, failure
		}
	}
	return files, err
}

var (
	yaraRuleLine = regexp.MustCompile(`^(\w+) \[(.*)\] (\./\d+)$`)
	yaraSpanLine = regexp.MustCompile(`^0x([0-9a-f]+):(\d+):(\$\w*): ?(.*)$`)
	yaraMeta     = regexp.MustCompile(`(\w+) ?=("(?:[^"\\]|\\.)*"|[^,]*)`)
)

func (y *yaraScan) take(ctx context.Context, output *casefile.Output) error {
	stdout, err := y.Case.OpenOutput(output, casefile.Stdout)
	if err != nil {
		return err
	}
	defer stdout.Close()
	var found []*YaraMatch
	lines := bufio.NewScanner(stdout)
	for lines.Buffer(nil, 16<<20); len(found) <= y.room && lines.Scan(); {
		if parts := yaraSpanLine.FindStringSubmatch(lines.Text()); parts != nil && len(found) > 0 {
			found[len(found)-1].addSpan(parts)
		} else if parts := yaraRuleLine.FindStringSubmatch(lines.Text()); parts != nil && y.byPath[parts[3]] != nil {
			match := &YaraMatch{Rule: parts[1], File: y.byPath[parts[3]], Meta: map[string]string{}}
			for _, pair := range yaraMeta.FindAllStringSubmatch(parts[2], -1) {
				if match.Meta[strings.ToLower(pair[1])], err = strconv.Unquote(strings.ReplaceAll(pair[2], `\'`, "'")); err != nil {
					match.Meta[strings.ToLower(pair[1])] = strings.Trim(pair[2], `"`)
				}
			}
			found = append(found, match)
		}
	}
	for _, match := range found[:min(len(found), y.room)] {
		if err := y.reread(ctx, match); err != nil {
			return err
		}
	}
	if len(found) > y.room {
		return &Gap{fmt.Sprintf("the YARA scan was ended after %d matches", MaxYaraMatches), "leave out the rules that match ordinary files"}
	}
	return lines.Err()
}

func (m *YaraMatch) addSpan(parts []string) {
	offset, _ := strconv.ParseInt(parts[1], 16, 64) // one that is too large is not in the file
	length, _ := strconv.ParseInt(parts[2], 10, 64)
	isKnown := slices.ContainsFunc(m.spans, func(s yaraSpan) bool { return s.name == parts[3] && s.name != "$" || s.offset == offset })
	m.Strings++
	if !isKnown && length > 0 && len(m.spans) < yaraMaxSpans {
		m.spans = append(m.spans, yaraSpan{offset, min(length, artifact.MaxCitedBytes), parts[3], parts[4]})
	}
}

// reread keeps a match only if the evidence holds, at each offset, what YARA printed.
func (y *yaraScan) reread(ctx context.Context, m *YaraMatch) error {
	open, err := y.Sealed.Open(m.File)
	if err != nil {
		return err
	}
	defer open.Close()
	size := open.Reader().Size()
	if len(m.spans) == 0 && size > 0 {
		m.spans = []yaraSpan{{length: min(size, 16)}}
	}
	for _, span := range m.spans {
		data, err := io.ReadAll(io.NewSectionReader(open.Reader(), span.offset, span.length))
		if err != nil {
			return err
		}
		if int64(len(data)) < span.length || span.name != "" && !yaraPrints(data, span.printed) {
			y.gaps = append(y.gaps, &Gap{
				fmt.Sprintf("YARA's match of %s at offset %d of %s is not what the evidence holds there", m.Rule, span.offset, m.File.Place()),
				"run `daubert verify`",
			})
			return nil
		}
		wide := len(data) >= 4 && len(data)%2 == 0 && data[0] != 0 && data[1] == 0 && data[3] == 0
		r, err := artifact.ReadBytes(open.Input, span.offset, span.length, wide)
		if err != nil {
			return err
		}
		m.Records = append(m.Records, m.File.Stamper().Stamp(r))
	}
	if len(m.Records) > 0 {
		y.matches = append(y.matches, m)
	}
	return rawfile.Admit(ctx, y.Case, y.Sealed, y.Call, m.File)
}

// yaraPrints reports whether YARA would print data so, as text or as hex. It cuts a long match short.
func yaraPrints(data []byte, printed string) bool {
	data = data[:min(len(data), 32)]
	var text strings.Builder
	for _, b := range data {
		if b >= ' ' && b <= '~' {
			text.WriteByte(b)
		} else {
			fmt.Fprintf(&text, `\x%02X`, b)
		}
	}
	return strings.HasPrefix(printed, text.String()) || strings.HasPrefix(printed, fmt.Sprintf("% X", data))
}
