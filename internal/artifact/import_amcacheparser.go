package artifact

import (
	"cmp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/table"
)

var _ = registerImport(importer{
	name: "amcacheparser", title: "AmcacheParser's CSV", platform: Windows, kinds: []*Kind{amcacheKind},
	needs:    []string{"FullPath", "SHA1", "Name", "DriverName", "LnkName", "KeyLastWriteTimestamp"},
	isHeader: func(c table.Columns) bool { return amcacheparserType(c) != "" },
	records:  amcacheparserRecords,
})

// amcacheparserType tells its files apart. Those about devices are not read.
func amcacheparserType(c table.Columns) string {
	switch {
	case c.Has("SHA1", "FullPath") && (c.Has("FileKeyLastWriteTimestamp") || c.Has("FileIDLastWriteTimestamp")):
		return "file"
	case c.Has("KeyLastWriteTimestamp", "DriverName", "DriverId"):
		return "driver"
	case c.Has("KeyLastWriteTimestamp", "ProgramId", "Name", "Publisher"):
		return "program"
	case c.Has("KeyLastWriteTimestamp", "LnkName"):
		return "shortcut"
	}
	return ""
}

func amcacheparserRecords(row *importRow) []*record.Record {
	written := cmp.Or(row.time("FileKeyLastWriteTimestamp"), row.time("FileIDLastWriteTimestamp"), row.time("KeyLastWriteTimestamp"))
	r := &record.Record{Kind: amcacheKind.Name, Time: written}
	f, entryType := &r.Fields, amcacheparserType(row.Columns)
	f.AddText("entry_type", entryType)
	switch entryType {
	case "file":
		registryAddPath(f, cmp.Or(row.text("FullPath"), row.text("Name")))
		f.AddText("sha1", row.hash("SHA1", 40))
		row.copyWhole(f, "size", "Size", "size", "FileSize")
		row.copyText(f, "original_name", "OriginalFileName", "description", "Description", "description", "FileDescription",
			"product", "ProductName", "publisher", "CompanyName", "version", "Version", "version", "FileVersionString",
			"binary_type", "BinaryType", "program_id", "ProgramId")
		row.copyTime(f, "link_date", "LinkDate", "link_date", "CompileTime", "created", "Created", "modified", "LastModified")
		row.copyFlag(f, "os_component", "IsOsComponent")
	case "driver":
		path := strings.ReplaceAll(row.text("KeyName"), "/", `\`)
		if !strings.Contains(path, `\`) {
			path = row.text("DriverName")
		}
		registryAddPath(f, path)
		f.AddText("sha1", row.hash("DriverId", 40))
		row.copyText(f, "product", "Product", "publisher", "DriverCompany", "version", "DriverVersion", "service", "Service")
		row.copyTime(f, "link_date", "DriverTimeStamp", "modified", "DriverLastWriteTime")
		row.copyFlag(f, "signed", "DriverSigned", "os_component", "DriverInBox")
	case "program":
		row.copyText(f, "program_id", "ProgramId", "product", "Name", "publisher", "Publisher", "version", "Version",
			"install_source", "Source",
			"install_folder", "RootDirPath", "uninstall_command", "UninstallString")
		row.copyTime(f, "installed", "InstallDate")
	case "shortcut":
		registryAddPath(f, row.text("LnkName"))
	}
	return []*record.Record{r}
}
