package artifact

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/lnk"
	"github.com/daubert-dfir/daubert/internal/format/shellitem"
)

// lnkMaxRead bounds how much of a shortcut is read. A malicious one can carry a far larger payload behind it.
const lnkMaxRead = 4 << 20

// lnkFields describes a shortcut, in its own file or in a jump list.
var lnkFields = []FieldDoc{
	{"path", "The target: the best of local_path, network_path, the shell items, environment_path and relative_path."},
	{"name", "The last part of path."},
	{"url", "In place of name, path again if it is an address."},
	{"command", "The target with its arguments, if it has any."},
	{"program", "The target that command starts."},
	{"arguments", "The arguments, without the blanks around them."},
	{"arguments_padding", "How many blanks come before the arguments. Many hide them from the Properties window."},
	{"local_path", "The target's path on its volume. Text that is not Unicode is read in the host's code page."},
	{"network_path", "Its path on a share."},
	{"network_drive", "The letter that the share was mapped to."},
	{"relative_path", "Its path from the shortcut."},
	{"environment_path", "Its path with variables. Windows prefers this one, so a forged shortcut can run it while showing another."},
	{"shell_path", "The way to it by the shortcut's shell items."},
	{"working_directory", "Where the target starts."},
	{"description", "The shortcut's comment."},
	{"title", "The name that a jump list shows."},
	{"icon", "The file that gives the icon."},
	{"window", "minimised or maximised, if the target's window does not open normally."},
	{"run_as_administrator", "True if the shortcut asks for elevation."},
	{"installer_id", "The Windows Installer product of an advertised shortcut."},
	{"shim", "The compatibility layer that the target runs under."},
	{"target_created", "The target's creation time when the shortcut was last saved."},
	{"target_modified", "Its modification time then."},
	{"target_accessed", "Its access time then."},
	{"target_size", "Its size then, modulo 4 GiB."},
	{"target_is_directory", "True if it was a folder."},
	{"mft_entry", "Its entry in the NTFS file table."},
	{"mft_sequence", "That entry's sequence number."},
	{"drive_type", "fixed, removable, remote, cdrom or ramdisk."},
	{"volume_serial", "The serial number of the target's volume."},
	{"volume_label", "That volume's label."},
	{"machine", "The NetBIOS name of the host that held the target."},
	{"mac_address", "The network address in the target's object id."},
	{"volume_id", "The object id of the target's volume."},
	{"object_id", "The target's object id."},
	{"birth_volume_id", "The first volume's id, if the target has moved."},
	{"birth_object_id", "The target's first id, if it has changed."},
	{"creator_sid", "A security identifier that the shortcut's writer left in it."},
	{"user", "The name of the profile folder that holds the file."},
}

// lnkSawTarget reports whether the shortcut's writer found the target. One can be made for any path.
var lnkSawTarget = has("target_modified")

var lnkKind = &Kind{
	Name:      "lnk",
	About:     "A Windows shortcut. Windows makes one in the Recent folder for each file that a user opens.",
	Time:      "The target's modification time. When it was opened is told by the shortcut's own times in the file system.",
	TimeLabel: "target modified",
	Caveat: "It does not prove that the target ran. A shortcut that was downloaded or installed describes the host where it was made, " +
		"and any of its fields can be forged.",
	Mechanism: "Explorer", NoPeriod: true,
	Fields: slices.Concat(lnkFields, []FieldDoc{
		{"startup", "True if the shortcut lies in a Startup folder, from which Windows starts it at logon."},
		{"appended_bytes", "How many bytes follow the shortcut's end. Malicious ones carry payloads there."},
	}),
	Summary: []string{"path", "arguments", "shell_path"},
	Shows: []event.Mapping{
		{Action: event.AutostartSet, Timing: event.Untimed, When: has("startup"), Fields: bind(
			event.Program.From("path", "name"), event.Command.From("command"), event.UserName.From("user"), startsByItself,
		)},
		{Action: event.FilePresent, Timing: event.Untimed, Outcome: event.Unknown, Worked: lnkSawTarget, Fields: bind(
			event.FilePath.From("path"), event.FileName.From("name"), event.UserName.From("user"),
		)},
	},
}

var (
	lnkStartup = regexp.MustCompile(`(?i)/start menu/programs/startup/[^/]+\.lnk$`)
	lnkURL     = regexp.MustCompile(`^[a-zA-Z][-+.\w]+://`)
	// The recycle bin gives its index files the extension of what was deleted.
	lnkRecycled = regexp.MustCompile(`(^|/)\$i[^/]*$`)
)

var _ = register(&Artifact{
	Name: "lnk", Title: "Shortcuts", Version: 1, Platform: Windows, Kinds: []*Kind{lnkKind},
	Recognise: func(_ string, head []byte) bool { return bytes.HasPrefix(head, []byte(lnk.Signature)) },
	Signed:    true,
	Promised:  func(name string) bool { return strings.HasSuffix(name, ".lnk") && !lnkRecycled.MatchString(name) },
	Parse:     lnkParse,
})

func lnkParse(_ context.Context, in *Input, emit Emit) error {
	if in.Data.Size() == 0 {
		in.Note("the file is empty")
		return nil
	}
	content, err := ReadAll(io.NewSectionReader(in.Data, 0, min(in.Data.Size(), lnkMaxRead)), lnkMaxRead)
	if err != nil {
		return err
	}
	link, err := lnk.Parse(content, in.Locale.CodePage)
	if link == nil {
		return err
	}
	r := &record.Record{Kind: lnkKind.Name, Length: int64(link.Length)}
	if record.Plausible(link.Modified) {
		r.Time = link.Modified
	}
	in.markCodePage(r, link.InCodePage)
	lnkAddPath(&r.Fields, link.Target())
	lnkAdd(&r.Fields, link)
	lnkAddTracker(&r.Fields, link.Tracker)
	r.Fields.AddText("user", in.Profile())
	if lnkStartup.MatchString(in.Path) {
		r.Fields.AddBool("startup", true)
	}
	if err != nil {
		in.Damaged("%v", err)
	} else if extra := in.Data.Size() - r.Length; extra > 0 {
		r.Fields.AddInt("appended_bytes", extra)
	}
	return emit(r)
}

var (
	lnkDriveTypes = map[uint32]string{2: "removable", 3: "fixed", 4: "remote", 5: "cdrom", 6: "ramdisk"}
	lnkWindows    = map[uint32]string{3: "maximised", 7: "minimised"}
)

func lnkAddPath(f *record.Fields, target string) {
	if !lnkURL.MatchString(target) {
		registryAddPath(f, target)
		return
	}
	f.AddText("path", target)
	f.AddText("url", target)
}

func lnkAdd(f *record.Fields, l *lnk.Link) {
	if arguments := strings.TrimSpace(l.Arguments); arguments != "" {
		program := l.Target()
		if strings.Contains(program, " ") {
			program = `"` + program + `"`
		}
		f.AddText("command", strings.TrimSpace(program+" "+arguments))
		f.AddText("program", l.Target())
		f.AddText("arguments", arguments)
		if padding := strings.Index(l.Arguments, arguments); padding > 0 {
			f.AddInt("arguments_padding", int64(len([]rune(l.Arguments[:padding]))))
		}
	}
	f.AddText("local_path", l.LocalPath)
	f.AddText("network_path", l.NetworkPath)
	f.AddText("network_drive", l.NetworkDrive)
	f.AddText("relative_path", l.RelativePath)
	f.AddText("environment_path", l.EnvironmentPath)
	f.AddText("shell_path", shellitem.ShellPath(l.Items))
	f.AddText("working_directory", l.WorkingDirectory)
	f.AddText("description", l.Description)
	f.AddText("title", l.Properties[shellitem.Title])
	f.AddText("icon", cmp.Or(l.Icon, l.EnvironmentIcon))
	f.AddText("window", lnkWindows[l.ShowCommand])
	if l.Elevated {
		f.AddBool("run_as_administrator", true)
	}
	f.AddText("installer_id", l.InstallerID)
	f.AddText("shim", l.Shim)
	f.AddText("creator_sid", l.Properties[shellitem.CreatorSID])
	lnkAddTarget(f, l)
}

func lnkAddTarget(f *record.Fields, l *lnk.Link) {
	const directory = 0x10
	registryAddTime(f, "target_created", l.Created)
	registryAddTime(f, "target_modified", l.Modified)
	registryAddTime(f, "target_accessed", l.Accessed)
	if l.Size > 0 || !l.Modified.IsZero() {
		f.AddUint("target_size", uint64(l.Size))
	}
	if l.Attributes&directory != 0 {
		f.AddBool("target_is_directory", true)
	}
	if len(l.Items) > 0 {
		registryAddReference(f, l.Items[len(l.Items)-1])
	}
	if v := l.Volume; v != nil {
		f.AddText("drive_type", lnkDriveTypes[v.DriveType])
		f.AddText("volume_serial", fmt.Sprintf("%08X", v.Serial))
		f.AddText("volume_label", v.Label)
	}
}

func lnkAddTracker(f *record.Fields, t lnk.Tracker) {
	f.AddText("machine", t.Machine)
	f.AddText("mac_address", t.MAC)
	f.AddText("volume_id", t.Volume)
	f.AddText("object_id", t.File)
	if t.BirthVolume != t.Volume {
		f.AddText("birth_volume_id", t.BirthVolume)
	}
	if t.BirthFile != t.File {
		f.AddText("birth_object_id", t.BirthFile)
	}
}
