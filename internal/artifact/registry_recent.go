package artifact

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/format/cursor"
	"github.com/daubert-dfir/daubert/internal/format/hive"
	"github.com/daubert-dfir/daubert/internal/format/shellitem"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const registryMRUTime = "For the most recent entry of a list, when the list's key was last written. " +
	"The others were used before key_written."

var registryMRUFields = []FieldDoc{
	{"value_name", "The value that holds the entry."},
	{"mru_position", "The entry's place in its list; 0 is the most recent."},
}

// registryMRUEntry is one value of a most-recently-used list.
type registryMRUEntry struct {
	*hive.Value
	position int // -1 if the list's order leaves it out
}

var registryMRUName = regexp.MustCompile(`^(\d+|[a-z{|}])$`)

// registryMRU gives the entries of a key whose order is in MRUListEx (numbers) or MRUList (letters).
func registryMRU(k *hive.Key) (entries []registryMRUEntry) {
	order := strings.Split(k.Text("MRUList"), "")
	for c := cursor.At(k.Value("MRUListEx").Data(), 0); len(c.Rest()) >= 4; {
		order = append(order, strconv.Itoa(int(c.Uint32())))
	}
	positions := map[string]int{}
	for i, name := range slices.Backward(order) {
		positions[name] = i + 1
	}
	for _, v := range k.Values() {
		if registryMRUName.MatchString(v.Name) {
			entries = append(entries, registryMRUEntry{v, positions[v.Name] - 1})
		}
	}
	return entries
}

// registryNumbered gives the entries of a list whose values are named by prefix and their place, from first.
func registryNumbered(k *hive.Key, prefix string, first int) (entries []registryMRUEntry) {
	for _, v := range k.Values() {
		number, found := strings.CutPrefix(strings.ToLower(v.Name), prefix)
		if n, err := strconv.Atoi(number); found && err == nil {
			entries = append(entries, registryMRUEntry{v, n - first})
		}
	}
	return entries
}

func (e registryMRUEntry) record(kind *Kind) registryRecord {
	r := registryFromValue(kind, e.Value)
	r.Fields.AddText("value_name", e.Name)
	if e.position >= 0 {
		r.Fields.AddInt("mru_position", int64(e.position))
	}
	if e.position != 0 {
		r.Time = time.Time{}
	}
	return r
}

var registryRecentKind = &Kind{
	Name:      "recent_document",
	About:     "A file or folder in one of a user's lists of recent items.",
	Time:      registryMRUTime + " Office gives each entry a time of its own.",
	Caveat:    "It does not tell opening from saving, or prove that anything ran. RecentDocs keeps only the name.",
	Mechanism: "Explorer",
	Fields: registryFields(slices.Concat([]FieldDoc{
		{"list", "recent_docs, open_save (a file dialog), last_visited (the folder that a program's dialog last showed), " +
			"office or office_trusted."},
		{"path", "The item's path, where the list keeps one."},
		{"name", "Its name."},
		{"shell_path", "The way to it from the desktop, if it has no path."},
		{"application", "The program that showed the dialog."},
		{"macros_enabled", "For office_trusted, whether the user enabled the document's macros and not only editing."},
	}, registryMRUFields, registryItemFields)),
	Summary: []string{"path", "name", "list", "user"},
	Shows: []event.Mapping{{Action: event.FileOpened, Phrase: "was opened or saved on", Fields: bind(
		event.FilePath.From("path"), event.FileName.From("name"), event.ProcessName.From("application"), event.UserName.From("user"),
		event.UserID.From("sid"),
	)}},
}

func registryRecentDocuments(s *registryScan) {
	each := func(list, pattern string, add func(r registryRecord, v *hive.Value)) {
		for _, k := range s.keys(registryExplorer + pattern) {
			for _, entry := range registryMRU(k) {
				r := entry.record(registryRecentKind)
				r.Fields.AddText("list", list)
				add(r, entry.Value)
				s.send(r)
			}
		}
	}
	each("recent_docs", `RecentDocs\**`, func(r registryRecord, v *hive.Value) { r.Fields.AddText("name", wintype.UTF16(v.Data())) })
	each("open_save", `ComDlg32\OpenSaveMRU\**`, func(r registryRecord, v *hive.Value) { registryAddPath(&r.Fields, v.Text()) })
	each("open_save", `ComDlg32\OpenSavePidlMRU\**`, func(r registryRecord, v *hive.Value) { s.addItems(r, v, v.Data()) })
	each("last_visited", `ComDlg32\LastVisitedMRU`, func(r registryRecord, v *hive.Value) {
		c := cursor.At(v.Data(), 0)
		r.Fields.AddText("application", c.UTF16Z())
		registryAddPath(&r.Fields, c.UTF16Z())
	})
	for _, key := range []string{`ComDlg32\LastVisitedPidlMRU`, `ComDlg32\LastVisitedPidlMRULegacy`} {
		each("last_visited", key, func(r registryRecord, v *hive.Value) {
			c := cursor.At(v.Data(), 0)
			r.Fields.AddText("application", c.UTF16Z())
			s.addItems(r, v, c.Rest())
		})
	}
	registryOfficeDocuments(s)
}

func (s *registryScan) addItems(r registryRecord, v *hive.Value, list []byte) {
	items, err := shellitem.ParseList(list, s.in.Locale.CodePage)
	s.in.markCodePage(r.Record, shellitem.InCodePage(items))
	s.damaged(v, err)
	if len(items) == 0 {
		return
	}
	last := items[len(items)-1]
	if path := shellitem.FilePath(items); path != "" {
		r.Fields.AddText("path", path)
	} else {
		r.Fields.AddText("shell_path", `Desktop\`+shellitem.ShellPath(items))
	}
	r.Fields.AddText("name", last.Name)
	registryAddItem(&r.Fields, last)
}

var registryOfficeEntry = regexp.MustCompile(`\[T([[:xdigit:]]{16})\][^*]*\*(.*)`)

func registryOfficeDocuments(s *registryScan) {
	const office = `Software\Microsoft\Office\*\*\`
	for _, k := range s.keys(office+`File MRU`, office+`User MRU\*\File MRU`) {
		for _, entry := range registryNumbered(k, "item ", 1) {
			if found := registryOfficeEntry.FindStringSubmatch(entry.Text()); found != nil {
				r := entry.record(registryRecentKind)
				ticks, _ := strconv.ParseUint(found[1], 16, 64)
				r.Time = wintype.Filetime(ticks)
				r.Fields.AddText("list", "office")
				registryAddPath(&r.Fields, found[2])
				s.send(r)
			}
		}
	}
	for _, v := range s.values(office + `Security\Trusted Documents\TrustRecords`) {
		r, path := registryMRUEntry{v, -1}.record(registryRecentKind), v.Name
		if !strings.Contains(path, "://") {
			path = strings.ReplaceAll(path, "/", `\`)
		}
		r.Fields.AddText("list", "office_trusted")
		registryAddPath(&r.Fields, path)
		r.Fields.AddBool("macros_enabled", cursor.At(v.Data(), len(v.Data())-4).Uint32() == 0x7fffffff)
		s.send(r)
	}
}

var registryRunKind = &Kind{
	Name:      "run_command",
	About:     "A command that a user typed or pasted into the Run dialog (RunMRU).",
	Time:      registryMRUTime,
	Caveat:    "It does not prove that the program ran or did what was asked.",
	Mechanism: "Explorer",
	Fields: registryFields(append([]FieldDoc{
		{"command", "What was entered."},
		{"program", "The program that command names."},
	}, registryMRUFields...)),
	Summary: []string{"command", "user"},
	Shows: []event.Mapping{{Action: event.CommandEntered, Fields: bind(
		event.CommandLine.From("command"), event.UserName.From("user"), event.UserID.From("sid"),
	)}},
}

func registryRunCommands(s *registryScan) {
	for _, entry := range registryMRU(s.key(registryExplorer + "RunMRU")) {
		r, command := entry.record(registryRunKind), strings.TrimSuffix(entry.Text(), `\1`)
		r.Fields.AddText("command", command)
		r.Fields.AddText("program", registryProgram(command))
		s.send(r)
	}
}

var registryTypedKind = &Kind{
	Name:      "typed_path",
	About:     "What a user entered in the address bar of Explorer (TypedPaths) or Internet Explorer (TypedURLs).",
	Time:      registryMRUTime + " From Windows 8, each URL has a time of its own.",
	Caveat:    "It does not prove that the place exists or was reached. Windows puts one URL of its own in a new profile.",
	Mechanism: "Explorer",
	Fields: registryFields(append([]FieldDoc{
		{"path", "What was entered in Explorer, which can also be a command."},
		{"url", "What was entered in Internet Explorer."},
	}, registryMRUFields...)),
	Summary: []string{"path", "url", "user"},
	Shows: []event.Mapping{{Action: event.PageVisited, Outcome: event.Unknown, Fields: bind(
		event.URL.From("url"), event.FilePath.From("path"), event.UserName.From("user"), event.UserID.From("sid"),
	)}},
}

func registryTypedPaths(s *registryScan) {
	for _, entry := range registryNumbered(s.key(registryExplorer+"TypedPaths"), "url", 1) {
		r := entry.record(registryTypedKind)
		r.Fields.AddText("path", entry.Text())
		s.send(r)
	}
	const browser = `Software\Microsoft\Internet Explorer\`
	times := s.key(browser + "TypedURLsTime")
	for _, entry := range registryNumbered(s.key(browser+"TypedURLs"), "url", 1) {
		r := entry.record(registryTypedKind)
		r.Time = cmp.Or(registryFiletime(times.Value(entry.Name)), r.Time)
		r.Fields.AddText("url", entry.Text())
		s.send(r)
	}
}

func registryFiletime(v *hive.Value) time.Time {
	return wintype.Filetime(cursor.At(v.Data(), 0).Uint64())
}

var registryRDPKind = &Kind{
	Name:      "rdp_destination",
	About:     "A host that a user's Remote Desktop client remembers.",
	Time:      "When the host's key was last written, which is often the first connection. " + registryMRUTime,
	Caveat:    "It does not prove that a logon succeeded.",
	Mechanism: "Remote Desktop client",
	Fields: registryFields(append([]FieldDoc{
		{"destination", "The name or address, as it was typed."},
		{"user_hint", "The account that was last offered to it."},
	}, registryMRUFields...)),
	Summary: []string{"destination", "user_hint", "user"},
	Shows: []event.Mapping{{Action: event.RemoteDesktopStarted, Timing: event.AtOrBefore, Fields: bind(
		event.DestinationName.From("destination"), event.DestinationIP.From("destination"), event.TargetUserName.From("user_hint"),
		event.UserName.From("user"), event.UserID.From("sid"),
	)}},
}

func registryRDPDestinations(s *registryScan) {
	const client = `Software\Microsoft\Terminal Server Client\`
	for _, k := range s.keys(client + `Servers\*`) {
		r := registryFromKey(registryRDPKind, k)
		r.Fields.AddText("destination", k.Name)
		r.copyText(k, "user_hint", "UsernameHint")
		s.send(r)
	}
	for _, entry := range registryNumbered(s.key(client+"Default"), "mru", 0) {
		r := entry.record(registryRDPKind)
		r.Fields.AddText("destination", entry.Text())
		s.send(r)
	}
}
