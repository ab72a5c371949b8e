package sigma

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.yaml.in/yaml/v3"

	"github.com/daubert-dfir/daubert/internal/base/bounded"
)

// MaxFileSize is the most that one rule file may hold.
const MaxFileSize = 8 << 20

// Origin is a folder, or one file, of rules.
type Origin struct {
	// Name is how messages call FS.
	Name string
	FS   fs.FS
	// Path is the file or folder in FS to load: "." for all of it.
	Path    string
	Builtin bool
}

// Set is the outcome of loading. Every YAML document is in Rules, Filters or Rejected.
type Set struct {
	Rules    []*Rule
	Filters  []*Rule
	Rejected []Rejection
	// Digests has one SHA-256 for each origin, over the names and contents of its rule files.
	Digests []string

	running []*Rule // Rules, and the detections inside obsolete aggregations
}

// Rejection names a rule that will not run, and why.
type Rejection struct {
	File   string `json:"file"`
	ID     string `json:"id,omitempty"`
	Title  string `json:"title,omitempty"`
	Reason string `json:"reason"`
	// Invalid tells a faulty rule from a sound one that does not apply here.
	Invalid bool `json:"invalid"`
}

// Load reads rules. Besides Windows events they may aim at the targets in extra.
// An error means that an origin could not be read at all.
func Load(origins []Origin, extra []*Target) (*Set, error) {
	set := &Set{}
	var documents []document
	for _, origin := range origins {
		found, digest, err := origin.read()
		if err != nil {
			return nil, err
		}
		documents, set.Digests = append(documents, found...), append(set.Digests, digest)
	}
	set.admit(documents, slices.Concat(eventTargets, extra))
	return set, nil
}

// list finds the rule files. A link to a folder is among them, so that it is rejected aloud.
func (o Origin) list() (files []string, configs folderConfigs, err error) {
	configs = folderConfigs{".": readFolderConfig(o.FS, ".")}
	err = fs.WalkDir(o.FS, o.Path, func(name string, entry fs.DirEntry, err error) error {
		switch extension := strings.ToLower(path.Ext(name)); {
		case err != nil:
			return err
		case name == o.Path && entry.IsDir():
		case name == o.Path:
			files = append(files, name)
		case entry.IsDir() && isHayabusaConfig(o.FS, name):
			configs[path.Dir(name)] = readFolderConfig(o.FS, path.Dir(name))
			return fs.SkipDir
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || isTestData(o.FS, name)):
			return fs.SkipDir
		case entry.IsDir() || strings.HasPrefix(entry.Name(), "."):
		case extension == ".yml" || extension == ".yaml" || entry.Type() == fs.ModeSymlink && isFolder(o.FS, name):
			files = append(files, name)
		}
		return nil
	})
	return files, configs, err
}

// isTestData knows the folders of a SigmaHQ or Hayabusa checkout whose YAML is for that project's tests.
func isTestData(fsys fs.FS, folder string) bool {
	name := path.Base(folder)
	return name == "regression_data" || name == "scripts" && isHayabusaConfig(fsys, path.Join(path.Dir(folder), "config"))
}

func isFolder(fsys fs.FS, name string) bool {
	info, err := fs.Stat(fsys, name)
	return err == nil && info.IsDir()
}

func (o Origin) read() ([]document, string, error) {
	files, configs, err := o.list()
	if err != nil {
		return nil, "", fmt.Errorf("reading rules in %s: %w", o.Name, err)
	}
	if len(files) == 0 {
		return nil, "", fmt.Errorf("%s holds no .yml or .yaml files", path.Join(o.Name, o.Path))
	}
	parsed, sums := make([][]document, len(files)), make([][sha256.Size]byte, len(files))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(files)); i = next.Add(1) - 1 {
				parsed[i], sums[i] = o.readFile(files[i], configs.of(files[i]))
			}
		})
	}
	workers.Wait()
	digest := sha256.New()
	for i, name := range files {
		fmt.Fprintf(digest, "%x  %s\n", sums[i], strings.TrimPrefix(name, o.Path+"/"))
	}
	documents := slices.Concat(parsed...)
	slices.SortStableFunc(documents, o.compare)
	return documents, fmt.Sprintf("%x", digest.Sum(nil)), nil
}

// compare puts an origin's rules in the order that breaks ties. Where a built-in rule is filed has no bearing on it.
func (o Origin) compare(a, b document) int {
	order := cmp.Compare(b.rule.precedence, a.rule.precedence)
	if order == 0 && o.Builtin {
		return strings.Compare(a.rule.ID, b.rule.ID)
	}
	return order
}

// ReadFile reads a rule file, unless it is too large or no file.
func ReadFile(fsys fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(fsys, name); err != nil {
		return nil, err
	} else if info.IsDir() {
		return nil, errors.New("it is a link to a folder, which is not followed; give that folder with --rules")
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	} else if info.Size() > MaxFileSize {
		return nil, bounded.TooLarge(MaxFileSize)
	}
	return fs.ReadFile(fsys, name)
}

func (o Origin) readFile(name string, folder *folderConfig) (documents []document, sum [sha256.Size]byte) {
	content, err := ReadFile(o.FS, name)
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); err == nil; {
		var node yaml.Node
		err = decoder.Decode(&node)
		if err == nil && !isNull(node.Content[0]) {
			documents = append(documents, parseDocument(node.Content[0], folder))
		}
	}
	if !errors.Is(err, io.EOF) {
		documents = append(documents, document{rule: &Rule{}, err: err})
	} else if len(documents) == 0 {
		documents = append(documents, document{rule: &Rule{}, err: errors.New("the file is empty")})
	}
	for i, doc := range documents {
		doc.rule.File, doc.rule.Builtin = path.Join(o.Name, name), o.Builtin
		if doc.rule.ID == "" && doc.err == nil {
			doc.rule.ID = derivedID(path.Base(name), i, doc.rule.Title)
		}
	}
	return documents, sha256.Sum256(content)
}

func (s *Set) reject(r *Rule, err error) {
	s.Rejected = append(s.Rejected, Rejection{r.File, r.ID, r.Title, err.Error(), !errors.As(err, new(errSkipped))})
}

func (s *Set) admit(documents []document, targets []*Target) {
	byName := map[string]*Rule{}
	var rules []*Rule
	var filters []document
	for _, doc := range documents {
		r, err := doc.rule, doc.err
		if first := byName[r.ID]; err == nil && first != nil {
			err = skipped("a rule with the same id was loaded from %s", first.File)
		}
		if err == nil && r.condition != nil {
			err = r.aim(targets)
		}
		switch {
		case err != nil:
			s.reject(r, err)
		case doc.filter != nil:
			filters = append(filters, doc)
		default:
			rules, byName[r.ID] = append(rules, r), r
			if r.Name != "" {
				byName[r.Name], byName[r.File+"\x00"+r.Name] = cmp.Or(byName[r.Name], r), r
			}
		}
	}
	for _, doc := range filters {
		if err := doc.filter.apply(rules); err != nil {
			s.reject(doc.rule, err)
		} else {
			s.Filters = append(s.Filters, doc.rule)
		}
	}
	for _, r := range rules {
		s.unfoldAggregation(r)
	}
	for _, r := range rules {
		if err := r.link(byName, 1); err != nil {
			s.reject(r, err)
		} else {
			s.Rules = append(s.Rules, r)
		}
	}
	s.running = slices.Concat(s.Rules, s.running)
	s.connect()
}

// unfoldAggregation turns a rule with "| count()" into a correlation over a hidden detection.
func (s *Set) unfoldAggregation(r *Rule) {
	if r.condition != nil && r.correlation != nil {
		detection := *r
		detection.correlation, r.condition = nil, nil
		r.correlation.inputs, r.correlation.depth = []*Rule{&detection}, 1
		s.running = append(s.running, &detection)
	}
}

// connect tells each rule which correlations it feeds.
func (s *Set) connect() {
	generated := map[*Rule]bool{}
	for i, r := range s.running {
		r.Order = i
		if r.correlation == nil {
			continue
		}
		for _, input := range r.correlation.inputs {
			// Another pack's correlation must not silence one of Daubert's own rules.
			generated[input] = generated[input] || r.correlation.generate || input.Builtin && !r.Builtin && !input.Silent
			// One of those that gives a next step was written to be reported, whatever else builds on it.
			reported := generated[input] || input.Builtin && input.NextStep != ""
			input.correlated, input.Silent = true, !reported
			input.capture(r.correlation.needs(input))
		}
	}
}
