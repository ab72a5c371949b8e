package artifact

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/format/hive"
)

var amcacheKind = &Kind{
	Name:      "amcache",
	About:     "A program file, driver, installed program or shortcut that Windows took into its inventory.",
	Time:      "When the entry was last written, which is often a scheduled scan and not a first run.",
	TimeLabel: "entry written, not a run",
	Caveat: "It does not prove that the file ran, and most programs that ran are not in it. sha1 covers only the first 31,457,280 bytes. " +
		"The file's author chooses its publisher, product and link date.",
	Mechanism: "Application compatibility",
	Fields: registryFields([]FieldDoc{
		{"entry_type", "file, driver, program or shortcut."},
		{"path", "The file's path. Newer versions of Windows keep it in lower case."},
		{"name", "The last part of path."},
		{"sha1", "The SHA-1 of the file's first 31,457,280 bytes."},
		{"size", "The file's size."},
		{"original_name", "The name that the file gives itself."},
		{"description", "The file's description."},
		{"product", "The product's or installed program's name."},
		{"publisher", "Its maker."},
		{"version", "Its version."},
		{"binary_type", "Such as pe64_amd64."},
		{"link_date", "When the file says that it was built."},
		{"created", "The file's creation time (old layout)."},
		{"modified", "The file's modification time (old layout, and drivers)."},
		{"os_component", "Whether Windows counts the file as its own."},
		{"signed", "Whether a driver is signed."},
		{"service", "The service that loads a driver."},
		{"program_id", "Joins a file to its installed program."},
		{"installed", "When a program was installed, often only to the day."},
		{"install_source", "How it was installed, such as Msi or AddRemoveProgram."},
		{"install_folder", "Where it was installed."},
		{"uninstall_command", "What removes it."},
		{"target", "What a shortcut points to."},
	}),
	Summary: []string{"path", "product", "sha1"},
	Nature:  State, ListsPrograms: true,
	Shows: []event.Mapping{
		{Action: event.FilePresent, Timing: event.AtOrBefore, Fields: bind(
			event.FilePath.From("path"), event.FileName.From("name"), event.FileHash.From("sha1"),
		)},
		{Action: event.ProgramInstalled, Timing: event.AtOrBefore, When: fieldIs("entry_type", "program"), Fields: bind(
			event.Name.From("product"), event.FilePath.From("install_folder"),
		)},
	},
}

// Amcache is a hive like any other. It is an artifact of its own so that coverage can tell when it is missing.
var _ = register(&Artifact{
	Name: "amcache", Title: "Amcache", Version: 1, Platform: Windows, Kinds: []*Kind{amcacheKind},
	Recognise:  amcacheRecognise,
	Promised:   func(name string) bool { return path.Base(name) == "amcache.hve" },
	Companions: registryLogs, Parse: registryParse, Reread: registryReread, Lookup: registryLookup,
})

// amcacheRecognise goes by the name that Windows wrote into the header. Either artifact reads any hive by its keys.
func amcacheRecognise(name string, head []byte) bool {
	header, found := hive.ParseHeader(head)
	return found && !header.IsLog() && strings.Contains(strings.ToLower(cmp.Or(header.Name, path.Base(name))), "amcache")
}

var amcacheLayouts = []struct {
	key, entryType string
	add            func(registryRecord, *hive.Key)
}{
	{`InventoryApplicationFile\*`, "file", amcacheFile},
	{`File\*\*`, "file", amcacheOldFile},
	{`InventoryDriverBinary\*`, "driver", amcacheDriver},
	{`InventoryApplication\*`, "program", amcacheProgram},
	{`Programs\*`, "program", amcacheOldProgram},
	{`InventoryApplicationShortcut\*`, "shortcut", amcacheShortcut},
}

func amcacheEntries(s *registryScan) {
	for _, layout := range amcacheLayouts {
		for _, k := range s.keys(`Amcache\Root\` + layout.key) {
			r := registryFromKey(amcacheKind, k)
			r.Fields.AddText("entry_type", layout.entryType)
			layout.add(r, k)
			s.send(r)
		}
	}
}

// amcacheIdentify adds a file's path, hash and size. The size is a number, or text in either base.
func amcacheIdentify(r registryRecord, file, id, size string) {
	registryAddPath(&r.Fields, file)
	if len(id) == 44 && strings.HasPrefix(id, "0000") {
		id = id[4:]
	}
	if len(id) == 40 {
		r.Fields.AddText("sha1", strings.ToLower(id))
	}
	if n, err := strconv.ParseUint(size, 0, 64); err == nil {
		r.Fields.AddUint("size", n)
	}
}

// amcacheDate reads a date that Windows spells month first, in UTC, whatever the host's language.
func amcacheDate(r registryRecord, name, text string) {
	if t, err := time.Parse("01/02/2006 15:04:05", text); err == nil {
		registryAddTime(&r.Fields, name, t)
	}
}

func amcacheFlag(r registryRecord, name, text string) {
	if on, err := strconv.ParseBool(text); err == nil {
		r.Fields.AddBool(name, on)
	}
}

func amcacheFile(r registryRecord, k *hive.Key) {
	amcacheIdentify(r, cmp.Or(k.Text("LowerCaseLongPath"), k.Text("Name")), k.Text("FileId"), k.Text("Size"))
	r.copyText(k, "original_name", "OriginalFileName", "product", "ProductName", "publisher", "Publisher", "version", "Version",
		"binary_type", "BinaryType", "program_id", "ProgramId")
	amcacheDate(r, "link_date", k.Text("LinkDate"))
	amcacheFlag(r, "os_component", k.Text("IsOsComponent"))
}

func amcacheOldFile(r registryRecord, k *hive.Key) {
	amcacheIdentify(r, k.Text("15"), k.Text("101"), k.Text("6"))
	r.copyText(k, "description", "c", "product", "0", "publisher", "1", "version", "5", "program_id", "100")
	registryAddTime(&r.Fields, "link_date", registryUnixTime(k.Value("f")))
	registryAddTime(&r.Fields, "created", registryFiletime(k.Value("12")))
	registryAddTime(&r.Fields, "modified", registryFiletime(cmp.Or(k.Value("17"), k.Value("11"))))
}

// amcacheDriver reads a key that is named by the driver's path or, in the first versions, by its hash.
func amcacheDriver(r registryRecord, k *hive.Key) {
	file, id := strings.ReplaceAll(k.Name, "/", `\`), k.Text("DriverId")
	if !strings.Contains(file, `\`) {
		file, id = k.Text("DriverName"), cmp.Or(id, k.Name)
	}
	amcacheIdentify(r, file, id, "")
	r.copyText(k, "product", "Product", "publisher", "DriverCompany", "version", "DriverVersion", "service", "Service")
	registryAddTime(&r.Fields, "link_date", registryUnixTime(k.Value("DriverTimeStamp")))
	amcacheDate(r, "modified", k.Text("DriverLastWriteTime"))
	amcacheFlag(r, "signed", k.Text("DriverSigned"))
	amcacheFlag(r, "os_component", k.Text("DriverInBox"))
}

func amcacheProgram(r registryRecord, k *hive.Key) {
	r.Fields.AddText("program_id", k.Name)
	r.copyText(k, "product", "Name", "publisher", "Publisher", "version", "Version", "install_source", "Source",
		"install_folder", "RootDirPath", "uninstall_command", "UninstallString")
	amcacheDate(r, "installed", k.Text("InstallDate"))
}

func amcacheOldProgram(r registryRecord, k *hive.Key) {
	r.Fields.AddText("program_id", k.Name)
	r.copyText(k, "product", "0", "publisher", "2", "version", "1", "install_source", "6")
	registryAddTime(&r.Fields, "installed", registryUnixTime(k.Value("a")))
}

func amcacheShortcut(r registryRecord, k *hive.Key) {
	registryAddPath(&r.Fields, k.Text("ShortcutPath"))
	r.copyText(k, "target", "ShortcutTargetPath", "program_id", "ShortcutProgramId")
}
