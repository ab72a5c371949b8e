package artifact

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/hive"
)

// registryReader yields all the records of one kind. It finds nothing in a hive that lacks their keys.
type registryReader struct {
	kind *Kind
	read func(*registryScan)
}

var registryReaders = []registryReader{
	{registryHostKind, registryHostSettings},
	{registryAutostartKind, registryAutostarts},
	{registryServiceKind, registryServices},
	{registryTaskKind, registryTasks},
	{registryBAMKind, registryBAM},
	{registryUserAssistKind, registryUserAssist},
	{registryShimCacheKind, registryShimCache},
	{registryShellbagKind, registryShellbags},
	{registryRecentKind, registryRecentDocuments},
	{registryRunKind, registryRunCommands},
	{registryTypedKind, registryTypedPaths},
	{registryRDPKind, registryRDPDestinations},
	{registryUSBKind, registryUSBDevices},
	{registryAccountKind, registryAccounts},
	{registryGroupKind, registryGroups},
	{registryKeyKind, registryWatchedKeys},
	{registryValueKind, registryWatchedValues},
	{amcacheKind, amcacheEntries},
}

var registryPromised = regexp.MustCompile(`(^|/)(ntuser|usrclass)\.dat$|(^|system32/config/)(system|software|sam|security)$|` +
	`system32/config/default$`)

var _ = register(&Artifact{
	Name: "registry", Title: "Registry hives", Version: 2, Platform: Windows, Kinds: registryKinds(),
	Recognise: func(name string, head []byte) bool {
		header, found := hive.ParseHeader(head)
		return found && !header.IsLog() && !amcacheRecognise(name, head)
	},
	Promised: registryPromised.MatchString, Companions: registryLogs,
	Parse: registryParse, Reread: registryReread, Lookup: registryLookup, Names: registryNames,
})

func registryKinds() (kinds []*Kind) {
	for _, reader := range registryReaders {
		if reader.kind != amcacheKind {
			kinds = append(kinds, reader.kind)
		}
	}
	return kinds
}

func registryLogs(name string) []string {
	return []string{name + ".log", name + ".log1", name + ".log2"}
}

// registryFields adds the fields that every record from a hive can have.
func registryFields(own []FieldDoc) []FieldDoc {
	for _, shared := range []FieldDoc{
		{"key_path", `The key, as Sysmon spells it: HKLM\SYSTEM\CurrentControlSet\..., HKU\SID\... ` +
			`It is relative to the root in a hive of no known place.`},
		{"key_written", "When the key or any of its values last changed."},
		{"control_set", "In a SYSTEM hive, the key that CurrentControlSet stands for."},
		{"user", "In a user's hive, the name of the profile folder."},
		{"sid", "In a user's hive, its owner, from the root key's name or access list."},
		{"stale", "True if the hive was dirty and no transaction log could be applied, so that later changes may be missing."},
	} {
		if !slices.ContainsFunc(own, func(f FieldDoc) bool { return f.Name == shared.Name }) {
			own = append(own, shared)
		}
	}
	return own
}

// registryScan is one reading of a hive. After the first error, send does nothing.
type registryScan struct {
	registryPlace
	ctx  context.Context
	in   *Input
	hive *hive.Hive
	emit Emit
	err  error
}

func registryOpen(ctx context.Context, in *Input, emit Emit) (*registryScan, error) {
	var logs []hive.Log
	for _, name := range registryLogs(strings.ToLower(in.Path)) {
		if data := in.Companions[name]; data != nil {
			logs = append(logs, hive.Log{Name: strings.ToUpper(path.Ext(name)[1:]), File: data})
		}
	}
	h, err := hive.Open(in.Data, logs...)
	if err != nil {
		return nil, err
	}
	return &registryScan{registryPlace: registryPlaceOf(h, in), ctx: ctx, in: in, hive: h, emit: emit}, nil
}

func (s *registryScan) stale() bool { return s.hive.Dirty && len(s.hive.Replayed) == 0 }

// finish reports what could not be read.
func (s *registryScan) finish() error {
	for _, err := range s.hive.Damage() {
		s.in.Damaged("%v", err)
	}
	return s.err
}

func registryParse(ctx context.Context, in *Input, emit Emit) error {
	s, err := registryOpen(ctx, in, emit)
	if err != nil {
		return err
	}
	if s.stale() {
		in.Note("the hive is dirty and no transaction log could be applied, so it is stale: collect its .LOG1 and .LOG2 files with it")
	} else if s.hive.Dirty {
		in.Note("the hive is dirty; replayed in memory: %s", strings.Join(s.hive.Replayed, ", "))
	}
	for _, fault := range s.hive.LogFaults {
		in.Note("a transaction log was not applied to its end, so the latest changes may be missing: %v", fault)
	}
	for _, reader := range registryReaders {
		if s.err == nil {
			reader.read(s)
		}
	}
	return s.finish()
}

func registryReread(ctx context.Context, in *Input, locator string) (found *record.Record, err error) {
	s, err := registryOpen(ctx, in, func(r *record.Record) error {
		if r.Locator == locator {
			found = r
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	kind, place, _ := strings.Cut(locator, ".")
	if kind == registryKeyKind.Name || kind == registryValueKind.Name {
		key, _, _ := strings.Cut(place, ".")
		if offset, err := strconv.ParseInt(key, 10, 64); err == nil {
			s.sendKeyAndValues(s.hive.KeyAt(offset))
		}
	} else if i := slices.IndexFunc(registryReaders, func(r registryReader) bool { return r.kind.Name == kind }); i >= 0 {
		registryReaders[i].read(s)
	}
	switch damage := s.hive.Damage(); {
	case found != nil || s.err != nil:
		return found, s.err
	case len(damage) > 0: // the record may lie in what could not be read
		return nil, damage[0]
	}
	return nil, ErrNoRecord
}

// registryRecord is a record that is being built from a key.
type registryRecord struct {
	*record.Record
	key *hive.Key
}

// registryFromKey starts a record that cites a key and has its time.
func registryFromKey(kind *Kind, k *hive.Key) registryRecord {
	return registryRecord{&record.Record{
		Kind: kind.Name, Time: k.Written, Offset: k.Offset, Length: k.Length, Locator: fmt.Sprintf("%s.%d", kind.Name, k.Offset),
	}, k}
}

// registryFromValue starts a record that cites a value and has its key's time.
func registryFromValue(kind *Kind, v *hive.Value) registryRecord {
	r := registryFromKey(kind, v.Key)
	r.Offset = v.Offset
	r.Length = v.Length
	r.Locator = fmt.Sprintf("%s.%d", kind.Name, v.Offset)
	return r
}

// nth tells apart the records that one cell yields.
func (r registryRecord) nth(i int) registryRecord {
	if i > 0 {
		r.Locator += "." + strconv.Itoa(i)
	}
	return r
}

// copyText adds fields from the key's values, given as pairs of field name and value name.
func (r registryRecord) copyText(k *hive.Key, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		r.Fields.AddText(pair[0], k.Text(pair[1]))
	}
}

func (s *registryScan) send(r registryRecord) {
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	if s.err != nil {
		return
	}
	if !record.Plausible(r.Time) {
		r.Time = time.Time{}
	}
	keyPath, current := s.keyPath(r.key)
	r.Fields.AddText("key_path", keyPath)
	registryAddTime(&r.Fields, "key_written", r.key.Written)
	if current {
		r.Fields.AddText("control_set", s.controlSet.Name)
	}
	r.Fields.AddText("user", s.user)
	r.Fields.AddText("sid", s.sid)
	if s.stale() {
		r.Fields.AddBool("stale", true)
	}
	if len(s.hive.Replayed) > 0 {
		r.Layers = []string{"transaction log replay (" + strings.Join(s.hive.Replayed, ", ") + ")"}
	}
	s.err = s.emit(r.Record)
}

// damaged reports a value whose data could be read but not decoded.
func (s *registryScan) damaged(v *hive.Value, err error) {
	if err != nil {
		keyPath, _ := s.keyPath(v.Key)
		s.in.Damaged(`value %q of "%s": %v`, v.Name, keyPath, err)
	}
}

func registryAddTime(f *record.Fields, name string, t time.Time) {
	if record.Plausible(t) {
		f.AddTime(name, t)
	}
}

// registryAddPath adds a Windows path and its last part.
func registryAddPath(f *record.Fields, file string) {
	f.AddText("path", file)
	f.AddText("name", registryLastPart(file))
}

func registryLastPart(file string) string { return file[strings.LastIndexByte(file, '\\')+1:] }

func registryValuePath(r *record.Record) string { return r.Get("key_path") + `\` + r.Get("value_name") }
