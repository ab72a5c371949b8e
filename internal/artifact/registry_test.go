package artifact

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/hivetest"
)

// registryWhole parses a file that must show no damage, and whose fields must be declared and not repeat.
func registryWhole(t *testing.T, a *Artifact, in *Input) []*record.Record {
	t.Helper()
	records := parseAll(t, a, in)
	if damage, _ := in.Remarks(); len(damage) > 0 {
		t.Errorf("%s: %q", in.Path, damage)
	}
	for _, r := range records {
		for i, f := range r.Fields {
			if r.Fields.Find(f.Name) != i || !slices.ContainsFunc(KindNamed(r.Kind).Fields, func(d FieldDoc) bool { return d.Name == f.Name }) {
				t.Fatalf("%s: field %s of %s is undeclared or repeated", in.Path, f.Name, r.Kind)
			}
		}
	}
	return records
}

func registryCorpus(t *testing.T, path string) []*record.Record {
	t.Helper()
	a, in := inputFrom(t, corpus.Path(t, path), path)
	return registryWhole(t, a, in)
}

func registryBuilt(t *testing.T, keys hivetest.Keys) []*record.Record {
	t.Helper()
	a, in := inputOf(t, "exhibit.bin", hivetest.Build(keys))
	return registryWhole(t, a, in)
}

// registryMatching gives the records that fit "kind|field=value|...". A list's items are joined by commas.
func registryMatching(records []*record.Record, want string) []*record.Record {
	parts := strings.Split(want, "|")
	return slice.Filter(records, func(r *record.Record) bool {
		return r.Kind == parts[0] && !slices.ContainsFunc(parts[1:], func(part string) bool {
			name, value, _ := strings.Cut(part, "=")
			if i := r.Fields.Find(name); i >= 0 {
				return strings.Join(record.Items(&r.Fields, i), ",") != value
			}
			return name == "time" && record.FormatTime(r.Time) != value || name != "time" && value != ""
		})
	})
}

func registryExpect(t *testing.T, records []*record.Record, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if n := len(registryMatching(records, want)); n != 1 {
			t.Errorf("%d records fit %s", n, want)
		}
	}
}

func registryLookUp(t *testing.T, a *Artifact, in *Input, key string) (records []*record.Record) {
	t.Helper()
	if err := a.Lookup(t.Context(), in, key, func(r *record.Record) error { records = append(records, r); return nil }); err != nil {
		t.Fatal(err)
	}
	return records
}

func TestRegistryRealHives(t *testing.T) {
	for path, wants := range map[string][]string{
		"win7/SYSTEM": {
			"host_setting|name=computer_name|value=WKS-WIN732BITA|control_set=ControlSet001",
			"host_setting|name=time_zone|value=Eastern Standard Time",
			"host_setting|name=product_type|value=workstation", "host_setting|name=prefetch_enabled|value=true",
			`service|service_name=rdyboost|start=boot|type=kernel_driver|program=System32\drivers\rdyboost.sys`,
			`shimcache|path=c:\faac5ebcd01b1cd43f09f4\mrtstub.exe|position=303|time=2011-12-07T16:44:28Z`,
			"usb_device|bus=USBSTOR|serial=AA951D0000007252|drive_letters=E:|first_installed=2011-04-01T04:52:38.6860000Z",
		},
		"win10-1709/SYSTEM": {
			`bam|path=\Device\HarddiskVolume2\Windows\explorer.exe|time=2020-04-19T09:09:30.7182054Z|stale=true`, "shimcache|position=1023",
			"usb_device|product=Cruzer|last_removed=2020-03-17T14:23:45.5046900Z",
			"autostart|mechanism=print_monitor|program=localspl.dll|target=Local Port",
		},
		"dirty-system/SYSTEM": {"host_setting|name=computer_name|value=DESKTOP-PM6C56D|stale="},
		"win7/NTUSER.DAT": {
			`autostart|program=%ProgramFiles%\Windows Sidebar\Sidebar.exe|user=vibranium|` +
				`key_path=HKU\S-1-5-21-2036804247-3058324640-2116585241-1673\Software\Microsoft\Windows\CurrentVersion\Run`,
			"userassist|name=Windows Explorer.lnk|run_count=4|time=2012-04-04T15:44:37.1910000Z", "registry_key|key_name=##controller#public",
		},
		"ntuser-xp/NTUSER.DAT": {
			`shellbag|path=C:\Documents and Settings\Administrator\My Documents|user=joe`, "typed_path|url=http://firefox.com/|mru_position=0",
		},
		"ntuser-software-subtree/ntuser_software_partial": {
			`shellbag|path=\\vmware-host\Shared Folders\SharedWithVM`, "run_command|command=winver|mru_position=24|time=",
			`recent_document|list=open_save|shell_path=Desktop\My Computer\Desktop\vmmem.dmp|time=2019-05-16T13:29:10.5568061Z`,
		},
		"sam-security/SAM": {
			"sam_account|user=Preston|sid=S-1-5-21-1760460187-1592185332-161725925-1000|groups=Administrators,Users|administrator=true|" +
				"logon_count=4",
			"sam_account|user=Guest|disabled=true|administrator=false|last_logon=",
		},
		"sam-2/SAM": {"sam_group|group=Users|members=S-1-5-21-727398572-3617256236-2003601904-513"},
	} {
		registryExpect(t, registryCorpus(t, "formats/registry/"+path), wants...)
	}
}

func TestRegistryShellbagsAgreeWithSBECmd(t *testing.T) {
	records := registryMatching(registryCorpus(t, "formats/registry/win10-user/UsrClass.dat"), "shellbag")
	rows := strings.Split(strings.TrimSpace(string(corpus.Read(t, "formats/registry/win10-user/SBECmd-output-UsrClass.csv"))), "\n")[1:]
	if len(records) != len(rows) {
		t.Errorf("%d shellbags, want %d", len(records), len(rows))
	}
	for _, row := range rows {
		cells := strings.Split(row, ",")
		want := fmt.Sprintf("shellbag|value_name=%s|mru_position=%s|shell_path=%s|child_count=%s|mft_entry=%s|mft_sequence=%s",
			cells[1], cells[3], cells[4], cells[7], cells[12], cells[13])
		// SBECmd gives every top-level bag the node slot 0, though regfexport shows the same numbers as we do.
		if cells[0] != "BagMRU" {
			want += "|node_slot=" + strings.TrimPrefix(cells[2], "0")
		}
		found := registryMatching(records, want)
		if len(found) != 1 || !strings.HasSuffix(found[0].Get("key_path"), cells[0]) {
			t.Errorf("%d shellbags fit %s", len(found), row)
			continue
		}
		// The published output has its three columns of target times blank, so they are not compared.
		for field, column := range map[string]int{"key_written": 11, "first_interacted": 15, "last_interacted": 16} {
			if got := strings.Replace(found[0].Get(field), "T", " ", 1); got[:min(len(got), 19)] != cells[column] {
				t.Errorf("%s: %s is %q, want %q", cells[4], field, got, cells[column])
			}
		}
	}
}

func TestRegistryDirtyHives(t *testing.T) {
	a, in := inputFrom(t, corpus.Path(t, "formats/registry/dirty-system/SYSTEM"), "C/Windows/System32/config/SYSTEM")
	if r := registryLookUp(t, a, in, "Select")[0]; !slices.Equal(r.Layers, []string{"transaction log replay (LOG1, LOG2)"}) {
		t.Errorf("layers are %q", r.Layers)
	}
	if names, err := a.HostNames(t.Context(), in); err != nil || names.Latest != "DESKTOP-PM6C56D" || !names.Own || names.At.Year() != 2018 {
		t.Errorf("names are %+v, %v", names, err)
	}
	clear(in.Companions)
	r := registryWhole(t, a, in)[0]
	if _, notes := in.Remarks(); r.Get("stale") != "true" || r.Layers != nil || !strings.Contains(fmt.Sprint(notes), "stale") {
		t.Errorf("without logs: %+v, %q", r, notes)
	}
	if a := Identify("system.log1", corpus.Read(t, "formats/registry/dirty-system/SYSTEM.LOG1")[:HeadSize]); a != nil {
		t.Errorf("%s claims a transaction log", a.Name)
	}
}

func TestRegistryShimCacheCitesItsEntries(t *testing.T) {
	const path = "formats/registry/win10-1709/SYSTEM"
	content := corpus.Read(t, path)
	for _, r := range registryMatching(registryCorpus(t, path), "shimcache") {
		if cited := string(content[r.Offset : r.Offset+r.Length]); !strings.HasPrefix(cited, "10ts"[:min(4, len(cited))]) {
			t.Fatalf("%s cites %q", r.Locator, cited)
		}
	}
}

var registrySystemKeys = hivetest.Keys{
	`Select`:                     {"Current": 2},
	`ControlSet001\Services\Old`: {"Type": 16, "ImagePath": "old.exe"},
	`ControlSet002\Services\New`: {
		"Type": 0x120, "Start": 2, "ImagePath": `C:\a b\svchost.exe -k x`, "ObjectName": "LocalSystem",
	},
	`ControlSet002\Services\New\Parameters`:       {"ServiceDll": `C:\n.dll`, `a\b`: "c", "Password": "hunter2"},
	`ControlSet002\Services\PortProxy\v4tov4\tcp`: {"0.0.0.0/80": "192.0.2.1/3389"},
	`ControlSet002\Control\Lsa`:                   {"Security Packages": []string{`""`, "mimilib"}, "RunAsPPL": 0},
}

func TestRegistryFollowsSelect(t *testing.T) {
	records := registryBuilt(t, registrySystemKeys)
	registryExpect(t, records, "service", "autostart", "autostart|mechanism=lsa_package|program=mimilib",
		`service|service_name=New|program=C:\a b\svchost.exe|service_dll=C:\n.dll|start=automatic|type=shared_process|account=LocalSystem|`+
			`key_path=HKLM\SYSTEM\CurrentControlSet\Services\New|control_set=ControlSet002`,
		"registry_value|value_name=0.0.0.0/80|value_data=192.0.2.1/3389", "registry_value|value_name=RunAsPPL|details=DWORD (0x00000000)")
}

func TestRegistryLookupAsPeopleTypeIt(t *testing.T) {
	a, in := inputOf(t, "SYSTEM", hivetest.Build(registrySystemKeys))
	want := registryLookUp(t, a, in, `ControlSet002\Services\New`)
	registryExpect(t, want, "registry_key|key_name=New|value_count=4", "registry_key|key_name=Parameters",
		"registry_value|value_name=Start|value_data=2")
	for _, r := range want {
		if again, err := a.Record(t.Context(), in, r.Locator); err != nil || !reflect.DeepEqual(again, r) {
			t.Errorf("%s reads back as %+v, %v", r.Locator, again, err)
		}
	}
	for _, typed := range []string{
		`HKLM\SYSTEM\CurrentControlSet\Services\New`, `hkey_local_machine\system\currentcontrolset\services\new\`,
		`\CurrentControlSet\Services\New`,
		`Computer\HKEY_LOCAL_MACHINE\SYSTEM\ControlSet002\Services\New`, `HKLM:\System\CurrentControlSet\Services\New`,
		`SYSTEM\CurrentControlSet\Services\New`,
		`\REGISTRY\MACHINE\SYSTEM\ControlSet002\Services\New`, ` "HKLM\\SYSTEM\\CurrentControlSet\\Services\\New" `,
		`HKLM/SYSTEM/CurrentControlSet/Services/New`,
	} {
		if got := registryLookUp(t, a, in, typed); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %d records, want %d", typed, len(got), len(want))
		}
	}
	for _, typed := range []string{`HKLM\SOFTWARE\Select`, `HKCU\Select`, `Select\None`} {
		if got := registryLookUp(t, a, in, typed); len(got) > 0 {
			t.Errorf("%s gives %+v", typed, got[0])
		}
	}
	registryExpect(t, registryLookUp(t, a, in, `CurrentControlSet\Services\New\Parameters\A\B`), "registry_value",
		"registry_value|value_data=c")
	registryExpect(t, registryLookUp(t, a, in, `CurrentControlSet\Services\New\Parameters`),
		"registry_value|value_name=Password|withheld=true|value_data=|details=")
	registryExpect(t, registryLookUp(t, a, in, `ControlSet001\Services`),
		`registry_key|key_path=HKLM\SYSTEM\ControlSet001\Services\Old|control_set=`)
	for _, locator := range []string{"", "service.1", "registry_key.-5", "registry_value.4128.1", "nonsense"} {
		if _, err := a.Record(t.Context(), in, locator); !errors.Is(err, ErrNoRecord) {
			t.Errorf("locator %q gives %v", locator, err)
		}
	}
}

func TestRegistryLookupInUserHives(t *testing.T) {
	const sid = "S-1-5-21-3108415898-3717627687-3554049108-1000"
	for file, paths := range map[string]map[string]bool{
		"NTUSER.DAT": {`HKCU\Environment`: true, `HKU\` + sid + `\Environment`: true, `HKU\S-1-5-18\Environment`: false,
			`HKLM\SOFTWARE\Microsoft`: false},
		"UsrClass.dat": {`HKCU\Software\Classes\CLSID`: true, `HKU\` + sid + `_Classes\CLSID`: true, `HKCR\CLSID`: true, `HKCU\CLSID`: false},
	} {
		a, in := inputFrom(t, corpus.Path(t, "formats/registry/win10-user", file), file)
		for path, want := range paths {
			if got := len(registryLookUp(t, a, in, path)) > 0; got != want {
				t.Errorf("%s in %s: found is %v", path, file, got)
			}
		}
	}
}

func TestRegistryNeverShowsSecrets(t *testing.T) {
	for file, keys := range map[string][]string{
		"SAM":      {`HKLM\SAM\SAM\Domains\Account`, `SAM\Domains\Account\Users\000003E8`, `SAM\Domains\Account\Users\000001F4\V`},
		"SECURITY": {`Cache`, `Policy\PolEKList`, `HKLM\SECURITY\Policy\Secrets\DPAPI_SYSTEM\CurrVal`},
	} {
		a, in := inputFrom(t, corpus.Path(t, "formats/registry/sam-security", file), "renamed.bin")
		for _, key := range keys {
			records := registryLookUp(t, a, in, key)
			if len(registryMatching(records, "registry_value|withheld=true")) == 0 ||
				slices.ContainsFunc(records, func(r *record.Record) bool { return len(r.Get("value_data")) > 10 }) {
				t.Errorf("%s: nothing is withheld, or data is shown", key)
			}
		}
	}
	a, in := inputOf(t, "part.hiv", hivetest.Build(hivetest.Keys{`Users\000001F4`: {"V": []byte("a hash")}}))
	registryExpect(t, registryLookUp(t, a, in, `Users\000001F4`), "registry_value|withheld=true|value_data=")
}

func registrySoftwareKeys() hivetest.Keys {
	const nt, windows = `Microsoft\Windows NT\CurrentVersion`, `Microsoft\Windows\CurrentVersion`
	actions := slices.Concat([]byte("\x03\x00\x00\x00\x00\x00ff\x00\x00\x00\x00\x0e\x00\x00\x00"), wintype.EncodeUTF16("a b.exe"),
		[]byte("\x04\x00\x00\x00-\x00x\x00\x00\x00\x00\x00\x00\x00"))
	return hivetest.Keys{
		nt:                                    {"ProductName": "Windows 11 Pro", "InstallDate": 1700000000},
		windows + `\Run`:                      {"Up": `"C:\a b\u.exe" /s`, "\x00hidden": "mshta x.hta", "Blank": ""},
		windows + `\Run\OptionalComponents`:   {"Installed": "1"},
		windows + `\Policies\Explorer\Run`:    {"1": "p.exe"},
		`WOW6432Node\` + windows + `\RunOnce`: {"": `C:\w.bat`},
		nt + `\Winlogon`:                      {"Userinit": `C:\Windows\system32\userinit.exe,C:\x.exe,`, "DefaultPassword": "hunter2"},
		nt + `\Windows`:                       {"AppInit_DLLs": `a.dll "C:\b c.dll"`},
		nt + `\Image File Execution Options\sethc.exe`:    {"Debugger": "cmd.exe"},
		nt + `\Image File Execution Options\osk.exe\one`:  {"Debugger": "calc.exe"},
		nt + `\SilentProcessExit\notepad.exe`:             {"MonitorProcess": `C:\m.exe`},
		nt + `\Schedule\TaskCache\Tasks\{A}`:              {"Path": `\Hidden`, "Actions": actions},
		nt + `\Schedule\TaskCache\Tasks\{B}`:              {},
		nt + `\Schedule\TaskCache\Tasks\{C}`:              {"Path": `\Orphan`},
		nt + `\Schedule\TaskCache\Logon\{A}`:              {},
		nt + `\Schedule\TaskCache\Tree\Hidden`:            {"Id": "{a}", "Index": 2},
		nt + `\Schedule\TaskCache\Tree\Tools\Plain`:       {"Id": "{B}", "SD": []byte("descriptor")},
		`Microsoft\Active Setup\Installed Components\{1}`: {"StubPath": "s.exe"},
		`Microsoft\NetSh`:                                 {"n": "n.dll"},
		`Microsoft\Windows Defender\Exclusions\Paths`:     {`C:\Temp`: 0},
		`Policies\Microsoft\Windows Defender`:             {"DisableAntiSpyware": 1},
		`Select`:                                          {}, // planted
	}
}

func TestRegistrySoftwareHive(t *testing.T) {
	records := registryBuilt(t, registrySoftwareKeys())
	registryExpect(t, records,
		"host_setting|name=product_name|value=Windows 11 Pro", "host_setting|name=installed|value=2023-11-14T22:13:20Z",
		`autostart|mechanism=run|value_name=Up|program=C:\a b\u.exe|key_path=HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Run|`+
			`time=2024-03-01T12:00:00Z`,
		"autostart|value_name=\x00hidden|program=mshta", "autostart|mechanism=run|command=p.exe",
		`autostart|value_name=(Default)|key_path=HKLM\SOFTWARE\WOW6432Node\Microsoft\Windows\CurrentVersion\RunOnce`,
		`autostart|mechanism=winlogon|program=C:\x.exe`, `autostart|mechanism=appinit|program=C:\b c.dll`,
		"autostart|mechanism=ifeo|target=sethc.exe|command=cmd.exe", "autostart|mechanism=ifeo|target=osk.exe|command=calc.exe",
		"autostart|mechanism=silent_process_exit|target=notepad.exe", "autostart|mechanism=active_setup|program=s.exe",
		"autostart|mechanism=netsh_helper",
		`task_cache|task_name=\Hidden|command_line=a b.exe -x|command=a b.exe|program=a b.exe|sd_missing=true|trigger_types=logon`,
		`task_cache|task_name=\Tools\Plain|sd_missing=false|tree_missing=false`, `task_cache|task_name=\Orphan|tree_missing=true`,
		`registry_value|value_name=C:\Temp`, "registry_value|value_name=DisableAntiSpyware|value_data=1",
		"registry_value|value_name=DefaultPassword|withheld=true|value_data=")
	if n := len(registryMatching(records, "autostart")); n != 13 {
		t.Errorf("%d autostarts, want 13", n)
	}
}

func TestRegistryUserHive(t *testing.T) {
	const word = `Software\Microsoft\Office\16.0\Word`
	a, in := inputOf(t, "C/Users/kim/NTUSER.DAT", hivetest.Build(hivetest.Keys{
		`Environment`:           {"UserInitMprLogonScript": `C:\l.bat`},
		`Control Panel\Desktop`: {"SCRNSAVE.EXE": `C:\s.scr`},
		`Software\Microsoft\Windows\CurrentVersion\Group Policy\Scripts\Logon\0\0`: {"Script": `C:\a b.ps1`, "Parameters": "-q"},
		`Software\Microsoft\Terminal Server Client\Servers\dc1`:                    {"UsernameHint": `CORP\admin`},
		word + `\User MRU\AD_1\File MRU`: {
			"Item 1": `[F00000000][T01D0000000000000][O00000000]*C:\d.docx`,
		},
		word + `\Security\Trusted Documents\TrustRecords`: {"%USERPROFILE%/m.docm": append(make([]byte, 20), 0xff, 0xff,
			0xff, 0x7f)},
	}))
	registryExpect(t, registryWhole(t, a, in),
		`autostart|mechanism=logon_script|program=C:\l.bat|key_path=HKU\kim\Environment|user=kim`, "autostart|mechanism=screensaver",
		`autostart|program=C:\a b.ps1|command=C:\a b.ps1 -q`, `rdp_destination|destination=dc1|user_hint=CORP\admin`,
		"recent_document|list=office|name=d.docx|mru_position=0", `recent_document|path=%USERPROFILE%\m.docm|macros_enabled=true`)
}

func TestRegistryProgram(t *testing.T) {
	for command, want := range map[string]string{
		`C:\Program Files\A - B\x.exe -k y.exe`: `C:\Program Files\A - B\x.exe`, `"C:\a b\x.exe`: `C:\a b\x.exe`, `cmd /c x.exe`: `cmd`,
		`C:\Windows\System32\cmd /c x.exe`: `C:\Windows\System32\cmd`, `C:\Windows\rundll32 C:\x.dll,Run`: `C:\Windows\rundll32`,
		`%COMSPEC% /b /c x.bat`: `%COMSPEC%`, `rundll32.exe x.dll,Run`: `rundll32.exe`, `C:\a.com.d\x.EXE`: `C:\a.com.d\x.EXE`, ``: ``,
	} {
		if got := registryProgram(command); got != want {
			t.Errorf("%s starts %q, want %q", command, got, want)
		}
	}
}

func TestRegistryBadInput(t *testing.T) {
	a, in := inputOf(t, "C/Users/kim/NTUSER.DAT", []byte("no hive"))
	if err := a.Each(t.Context(), in, nil); err == nil || !strings.Contains(err.Error(), "not a registry hive") {
		t.Errorf("a fake gives %v", err)
	}
	a, in = inputOf(t, "SYSTEM", corpus.Read(t, "formats/registry/win7/SYSTEM")[:6<<20])
	records := parseAll(t, a, in)
	if damage, _ := in.Remarks(); len(registryMatching(records, "service")) == 0 || len(damage) == 0 {
		t.Errorf("half a hive gives %d records and %q", len(records), damage)
	}
}

func FuzzRegistry(f *testing.F) {
	f.Add(hivetest.Build(registrySystemKeys))
	f.Add(hivetest.Build(registrySoftwareKeys()))
	f.Fuzz(func(t *testing.T, content []byte) {
		_, in := inputOf(t, "ntuser.dat", content)
		places := map[string]bool{}
		_ = registryParse(t.Context(), in, func(r *record.Record) error {
			if places[r.Locator] || r.Offset+r.Length > int64(len(content)) {
				t.Errorf("%s is repeated or lies outside the file", r.Locator)
			}
			places[r.Locator] = true
			return nil
		})
	})
}
