// Package artifact declares each kind of evidence: which files hold it, which records and fields
// it yields, and what those records can prove. One file declares one artifact.
package artifact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/format/table"
)

// HeadSize is how much of a file Recognise is shown.
const HeadSize = 4096

// Platform is the operating system that writes an artifact.
type Platform string

// The platforms. An artifact that occurs on several leaves its platform empty.
const (
	Windows Platform = "windows"
	Linux   Platform = "linux"
)

// Artifact is one file format as evidence.
//
// Paths given to its functions are in lower case, with slashes, and start at the collection's root:
// "c/windows/prefetch/cmd.exe-4a81b364.pf", or just a name for a loose file.
type Artifact struct {
	Name     string // as in the coverage table
	Title    string
	Version  int // raise it when the same bytes would give other records
	Platform Platform
	Kinds    []*Kind

	// Recognise reports whether a file is this artifact, by its first bytes wherever the format allows.
	Recognise func(path string, head []byte) bool
	// Signed is set if Recognise goes by a signature. Such artifacts are asked first, which spares reading their files as text.
	Signed bool
	// Promised, if set, reports whether the name alone promises this artifact. Such a file goes to
	// Parse even when nothing recognises it, so that it fails aloud.
	Promised func(path string) bool
	// Companions, if set, lists the paths that are read along with this one if they exist, such as
	// transaction logs. They are sealed and named in source.inputs.
	Companions func(path string) []string

	// SecondHand marks every record as another tool's reading of the evidence. Give such records the
	// mechanism of what that tool read, so that they never corroborate the same bytes.
	SecondHand bool
	// Imported marks another tool's table of what Daubert also reads itself. It may have been filtered, so it shows no absence.
	Imported bool

	// NeedsModified asks for Input.Modified, which is then stored with the source.
	NeedsModified bool

	// Parse emits the file's records in a fixed order. An error means that the file could not be read
	// to its end; records that were already emitted are kept. Lesser damage goes to Input.Damaged.
	Parse func(ctx context.Context, in *Input, emit Emit) error
	// Split, if set, replaces Parse with parts that can run at the same time.
	Split func(ctx context.Context, in *Input) ([]Part, error)
	// Reread, if set, decodes one record without parsing the whole file, and returns ErrNoRecord for
	// a locator that names none. Without it the file is parsed again.
	Reread func(ctx context.Context, in *Input, locator string) (*record.Record, error)
	// Lookup, if set, emits the records at a path inside the file, such as a registry key, whether
	// or not Parse emits them. Reread must accept their locators.
	Lookup func(ctx context.Context, in *Input, key string, emit Emit) error
	// Names, if set, tells which host the file says that it comes from. It should be quick.
	Names func(ctx context.Context, in *Input) (HostNames, error)

	// parseWanted, if set, is Parse for the rows of a table that are wanted, and maybe others.
	parseWanted func(ctx context.Context, in *Input, wanted table.Filter, emit Emit) error
}

// Emit receives a record, which the parser may reuse once Emit returns. The parser sets Kind, Time,
// Offset, Length, Locator and Fields; it sets Host only to a name that the record itself gives.
// An error from Emit must end the parse and be returned.
type Emit func(*record.Record) error

// Part is a share of one file's parsing.
type Part func(ctx context.Context, emit Emit) error

// HostNames is what one file says about the host that wrote it.
type HostNames struct {
	Latest  string
	At      time.Time // when the file last used Latest
	Earlier []string  // names that the same host had before
	// Own is set when the file can only be about the volume that holds it, as a SYSTEM hive is.
	Own bool
	// MachineGUID is the installation's id, which a SOFTWARE hive gives in place of a name.
	MachineGUID string
	// Several lists the names in a table of several hosts, in place of Latest.
	Several []string
	// Clock is what an export shows of its local times, if it has those.
	Clock *Clock
	// Locale is what the file tells of its host's zone and code page, and its last date.
	Locale Locale
	// Undated is a log's last stamp, whose year may mean nothing.
	Undated time.Time
}

// date is an Emit that keeps the time of the last record.
func (names *HostNames) date(r *record.Record) error {
	names.Locale.Dated = cmp.Or(r.Time, names.Locale.Dated)
	return nil
}

// ErrNoRecord means that a locator names no record in its file.
var ErrNoRecord = errors.New("the file holds no record at that place")

var (
	registry []*Artifact
	kinds    = map[string]*Kind{}
)

// register is called once by each artifact's file.
func register(a *Artifact) *Artifact {
	registry = append(registry, a)
	slices.SortFunc(registry, func(a, b *Artifact) int { return cmp.Compare(a.Name, b.Name) })
	for _, kind := range a.Kinds {
		if kinds[kind.Name] == nil {
			kind.declareScripts()
		}
		kinds[kind.Name] = kind
	}
	return a
}

// All lists the artifacts by name.
func All() []*Artifact { return slices.Clone(registry) }

// Named gives the artifact with this name, or nil.
func Named(name string) *Artifact {
	return slice.Find(registry, func(a *Artifact) bool { return a.Name == name })
}

// KindNamed gives the kind of record with this name, or nil.
func KindNamed(name string) *Kind { return kinds[name] }

// Identify gives the artifact that should read a file, or nil. Content outranks the name.
func Identify(path string, head []byte) *Artifact {
	for _, signed := range []bool{true, false} {
		for _, a := range registry {
			if a.Signed == signed && a.Recognise(path, head) {
				return a
			}
		}
	}
	for _, a := range registry {
		if a.Promised != nil && a.Promised(path) {
			return a
		}
	}
	return nil
}

// Parts divides the parsing of a file. A panic in a parser or its library costs only that part.
func (a *Artifact) Parts(ctx context.Context, in *Input) ([]Part, error) {
	parts, err := a.split(ctx, in)
	for i, part := range parts {
		parts[i] = func(ctx context.Context, emit Emit) error { return part(ctx, a.withScripts(ctx, in, emit)) }
	}
	return parts, err
}

// split is Parts for the records as the parser gives them.
func (a *Artifact) split(ctx context.Context, in *Input) (parts []Part, err error) {
	defer contain(&err)
	if a.Split == nil {
		parts = []Part{func(ctx context.Context, emit Emit) error { return a.Parse(ctx, in, emit) }}
	} else if parts, err = a.Split(ctx, in); err != nil {
		return nil, err
	}
	for i, part := range parts {
		parts[i] = func(ctx context.Context, emit Emit) (err error) {
			defer contain(&err)
			return part(ctx, emit)
		}
	}
	return parts, nil
}

// Each parses the whole file on the calling goroutine.
func (a *Artifact) Each(ctx context.Context, in *Input, emit Emit) error {
	parts, err := a.Parts(ctx, in)
	for i := 0; err == nil && i < len(parts); i++ {
		err = parts[i](ctx, emit)
	}
	return err
}

// Record decodes the record at locator from the file's bytes.
func (a *Artifact) Record(ctx context.Context, in *Input, locator string) (found *record.Record, err error) {
	defer contain(&err)
	if strings.HasPrefix(locator, bytesMark) {
		return rereadBytes(in, locator)
	}
	if found, err = a.reread(ctx, in, locator); err != nil {
		return nil, err
	}
	return a.addScripts(ctx, in, found)
}

// reread is Record for the record as the parser gives it.
func (a *Artifact) reread(ctx context.Context, in *Input, locator string) (found *record.Record, err error) {
	if a.Reread != nil {
		return a.Reread(ctx, in, locator)
	}
	stop := errors.New("found")
	parts, err := a.split(ctx, in)
	for i := 0; err == nil && i < len(parts); i++ {
		err = parts[i](ctx, func(r *record.Record) error {
			if r.Place() != locator {
				return nil
			}
			found = r.Keep()
			return stop
		})
	}
	if found != nil {
		return found, nil
	}
	return nil, cmp.Or(err, ErrNoRecord)
}

// Find is Lookup, guarded as Parts is.
func (a *Artifact) Find(ctx context.Context, in *Input, key string, emit Emit) (err error) {
	defer contain(&err)
	return a.Lookup(ctx, in, key, a.withScripts(ctx, in, emit))
}

// HostNames is Names for any artifact. A file that cannot be read names no host; Parse reports why.
func (a *Artifact) HostNames(ctx context.Context, in *Input) (names HostNames, err error) {
	defer contain(&err)
	if a.Names == nil {
		return HostNames{}, nil
	}
	return a.Names(ctx, in)
}

func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the parser stopped on damaged data: %v", cause)
	}
}
