package artifact

import (
	"cmp"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/hive"
	"github.com/daubert-dfir/daubert/internal/format/shellitem"
)

var registryShellbagKind = &Kind{
	Name:  "shellbag",
	About: "A folder or other place for which Explorer kept a user's view settings. It stays after the folder is gone.",
	Time:  "last_interacted, else first_interacted. Many shellbags have neither.",
	Caveat: "It does not prove that the folder was opened: selecting, renaming or copying one can be enough. " +
		"It says nothing of the files inside.",
	Mechanism: "Explorer",
	Fields: registryFields(slices.Concat([]FieldDoc{
		{"shell_path", `The way to the place from the desktop, such as Desktop\My Computer\C:\temp.`},
		{"path", "The same from its drive or share, if it has one."},
		{"name", "The last part of shell_path."},
		{"item_type", "directory, file, drive, shell_folder, network, uri, control_panel, device, archive_member, other or unknown."},
		{"value_name", "The item's slot in its key."},
		{"mru_position", "Its place among its siblings; 0 is the most recent."},
		{"node_slot", "The number of the key under Bags that holds its view settings."},
		{"child_count", "How many shellbags lie directly under it."},
		{"first_interacted", "For a shellbag with no children, when its own key was last written, which is usually when it was made."},
		{"last_interacted", "For the most recent among its siblings, when their key was last written."},
	}, registryItemFields)),
	Summary: []string{"shell_path", "user"},
	Shows: []event.Mapping{{Action: event.FilePresent, Timing: event.AtOrBefore, Fields: bind(
		event.FilePath.From("path"), event.UserName.From("user"), event.UserID.From("sid"),
	)}},
}

var registryItemFields = []FieldDoc{
	{"target_created", "The item's creation time when Explorer noted it, to two seconds."},
	{"target_modified", "Its modification time then."},
	{"target_accessed", "Its access time then."},
	{"mft_entry", "Its entry in the NTFS file table."},
	{"mft_sequence", "That entry's sequence number."},
}

func registryAddItem(f *record.Fields, item shellitem.Item) {
	f.AddTime("target_created", item.Created)
	f.AddTime("target_modified", item.Modified)
	f.AddTime("target_accessed", item.Accessed)
	registryAddReference(f, item)
}

func registryAddReference(f *record.Fields, item shellitem.Item) {
	if item.MFTSequence != 0 {
		f.AddUint("mft_entry", item.MFTEntry)
		f.AddUint("mft_sequence", uint64(item.MFTSequence))
	}
}

func registryShellbags(s *registryScan) {
	for _, shell := range []string{`Software\Microsoft\Windows\Shell`, `Software\Microsoft\Windows\ShellNoRoam`} {
		for _, k := range s.keys(shell+`\BagMRU`, `Classes\Local Settings\`+shell+`\BagMRU`) {
			s.sendShellbags(k, nil)
		}
	}
}

func (s *registryScan) sendShellbags(k *hive.Key, above []shellitem.Item) {
	bags := map[string]*hive.Key{}
	for _, own := range k.Subkeys() {
		bags[own.Name] = own
	}
	for _, entry := range registryMRU(k) {
		items, err := shellitem.ParseList(entry.Data(), s.in.Locale.CodePage)
		s.damaged(entry.Value, err)
		if len(items) == 0 {
			items = []shellitem.Item{{Type: shellitem.Unknown, Name: "[unreadable item]"}}
		}
		item, own := items[len(items)-1], bags[entry.Name]
		delete(bags, entry.Name) // so that values of one name cannot multiply the walk
		items = slices.Concat(above, items)

		r := entry.record(registryShellbagKind)
		s.in.markCodePage(r.Record, shellitem.InCodePage(items))
		r.Fields.AddText("shell_path", `Desktop\`+shellitem.ShellPath(items))
		r.Fields.AddText("path", shellitem.FilePath(items))
		r.Fields.AddText("name", item.Name)
		r.Fields.AddText("item_type", string(item.Type))
		if slot, ok := own.Value("NodeSlot").Number(); ok {
			r.Fields.AddUint("node_slot", slot)
		}
		r.Fields.AddInt("child_count", int64(len(own.Subkeys())))
		var first time.Time
		if own != nil && len(own.Subkeys()) == 0 {
			first = own.Written
		}
		registryAddTime(&r.Fields, "first_interacted", first)
		registryAddTime(&r.Fields, "last_interacted", r.Time)
		r.Time = cmp.Or(r.Time, first)
		registryAddItem(&r.Fields, item)
		s.send(r)
		s.sendShellbags(own, items)
	}
}
