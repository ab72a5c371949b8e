package detect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

type (
	derivedFields = map[string]sigma.Derived
	recordTest    = func(record.View) bool
)

// artifactTargets lets a rule name any kind of record as {product: daubert, category: KIND}, or a
// family of kinds in the same way, and runs rules for Sigma's own log sources where their meaning carries.
// A log that sigmaTargets does not name reaches those through its events.
func artifactTargets() []*sigma.Target {
	native := sigmaTargets()
	targets := slices.Concat(native, serviceTargets(), []*sigma.Target{sigma.ECSTarget})
	for _, entry := range artifact.Catalogue() {
		kind := artifact.KindNamed(entry.Kind)
		if kind.Name == sigma.EventKind {
			continue
		}
		targets = append(targets, ownTarget(kind.Name, kind.Name, nil))
		mapped := slices.ContainsFunc(native, func(t *sigma.Target) bool { return t.Kind == kind.Name })
		if kind.IsLog() && !mapped {
			targets = append(targets, sigma.TranslatedTargets(kind, string(cmp.Or(entry.Platform, artifact.Windows)))...)
		}
	}
	for _, family := range families {
		for _, member := range family.members {
			targets = append(targets, ownTarget(family.category, member.kind, member.applies))
		}
	}
	return targets
}

type member struct {
	kind    string
	applies recordTest
}

// executions are the records that prove that the program at path ran.
var executions = []member{
	{"prefetch", func(v record.View) bool { return record.Get(v, "trace") == "" }}, {"bam", nil},
	{"userassist", func(v record.View) bool {
		return record.Get(v, "last_run") != "" && record.Get(v, "seeded") == "" &&
			!strings.HasSuffix(strings.ToLower(record.Get(v, "path")), ".lnk")
	}},
	{"srum", fieldIs("provider", "app_resources", "network_usage", "app_timeline")},
	{"defender_mplog", fieldIs("event", "behaviour", "process")},
	{"pca", fieldIs("type", "launch", "abnormal_exit", "installer_failed", "resolver_called")},
	{"timeline_activity", fieldIs("type", "opened", "in_use")},
}

var families = []struct {
	category string
	members  []member
}{
	{"any_execution", executions},
	{"any_file", []member{
		{"amcache", nil}, {"shimcache", nil}, {"recycle_bin", nil}, {"lnk", nil}, {"jumplist", nil}, {"recent_document", nil},
		{"mft", fieldIs("directory", "false")}, {"ntfs_index", fieldIs("directory", "false")}, {"browser", fieldIs("type", "download")},
		{"usn", closedAfter("FILE_CREATE", "RENAME_NEW_NAME", "FILE_DELETE")},
		{"defender_mplog", fieldIs("event", "flagged_file", "cloud_query")},
	}},
	{"any_original_name", []member{{"amcache", nil}, {"defender_mplog", fieldIs("event", "original_name")}}},
	{"any_task", []member{{"scheduled_task", fieldIs("outside_task_folder", "")}, {"task_cache", nil}}},
	{"any_linux_command", []member{
		{"shell_history", nil}, {"linux_audit", nil}, {"memory_command", pluginOf("linux")},
		{"syslog", fieldIs("event", "sudo", "cron_command")},
	}},
	{"any_linux_startup", []member{{"cron_job", nil}, {"systemd_unit", nil}, {"ssh_key", nil}}},
}

func fieldIs(name string, values ...string) recordTest {
	return func(v record.View) bool { return slices.Contains(values, record.Get(v, name)) }
}

func pluginOf(system string) recordTest {
	prefix := system + "."
	return func(v record.View) bool { return strings.HasPrefix(record.Get(v, "plugin"), prefix) }
}

// closedAfter picks the one journal record that sums up a change to a file.
func closedAfter(reasons ...string) recordTest {
	return func(v record.View) bool {
		has := func(reason string) bool { return record.Lists(v, "reasons", reason) }
		return has("CLOSE") && slices.ContainsFunc(reasons, has)
	}
}

func derive(field string, convert func(string) string) sigma.Derived {
	return sigma.Derived{From: []string{field}, Convert: func(values []string) string { return convert(values[0]) }}
}

// constant gives the same text for every record that has the field.
func constant(field, text string) sigma.Derived {
	return derive(field, func(string) string { return text })
}

// commandField names the field in which a kind's events find a command that was stored or typed, or gives "".
func commandField(kind string) string {
	for _, shown := range artifact.KindNamed(kind).Shows {
		for _, b := range shown.Fields {
			isCommand := b.Field == event.Command || b.Field == event.CommandLine && shown.Action == event.CommandEntered
			if isCommand && b.Origins != nil {
				return b.Origins[0]
			}
		}
	}
	return ""
}

// ownTarget offers a kind's own fields, and those that docs/reference/host-rules.md says are worked out from them.
func ownTarget(category, kind string, applies recordTest) *sigma.Target {
	fields := derivedFields{
		"path_place":        derive("path", placeOf),
		"path_masquerade":   derive("path", func(path string) string { return strconv.FormatBool(masquerades(path)) }),
		"service_dll_place": derive("service_dll", placeOf),
	}
	if command := commandField(kind); command != "" {
		fields["conduct"] = derive(command, conductOf)
		fields["payload_place"] = derive(command, func(line string) string {
			payload, _ := payloadOf(line)
			return placeOf(payload)
		})
	}
	return &sigma.Target{Product: "daubert", Category: category, Kind: kind, Mapping: &sigma.Mapping{
		Name: kind, Applies: applies, Fields: fields, Open: true, Complete: true,
	}}
}

// sigmaTargets are closed mappings: a rule that needs a parent, a user or the writing program cannot fire on them.
// What a task or an autostart would run is not offered as a process, since it may never have run.
func sigmaTargets() (targets []*sigma.Target) {
	add := func(kind string, applies recordTest, fields derivedFields, categories ...string) {
		for _, category := range categories {
			mapping := &sigma.Mapping{Name: kind + " as " + category, Applies: applies, Fields: fields}
			targets = append(targets, &sigma.Target{Category: category, Kind: kind, Mapping: mapping})
		}
	}
	for _, ran := range executions {
		add(ran.kind, ran.applies, derivedFields{"Image": derive("path", programPath)}, "process_creation")
	}
	typed := derivedFields{"CommandLine": sigma.From("command"), "Image": derive("command", ImageOf)}
	add("defender_mplog", fieldIs("event", "command_line"), typed, "process_creation")
	add("run_command", func(v record.View) bool { return strings.Contains(record.Get(v, "command"), " ") }, typed, "process_creation")
	for _, kind := range []string{"powershell_history", "powershell_transcript"} {
		add(kind, func(v record.View) bool { return startsProgram(record.Get(v, "command")) }, typed, "process_creation")
		targets = append(targets, typedAsScriptBlock(kind))
	}
	add("defender_mplog", fieldIs("event", "detection", "remediation"), derivedFields{
		"Signature": sigma.From("threat"), "Filename": derive("path", winpath.OnDrive),
	}, "antivirus")

	// Triage adds a process's parent before it matches.
	add("memory_process", pluginOf("windows"), derivedFields{
		"Image": derive("path", winpath.OnDrive), "CommandLine": sigma.From("command"), "ProcessId": sigma.From("pid"),
		"ParentImage": derive("parent_path", winpath.OnDrive), "ParentCommandLine": sigma.From("parent_command"),
		"ParentProcessId": sigma.From("ppid"),
	}, "process_creation")
	add("memory_command", pluginOf("windows"), derivedFields{
		"Image": derive("command", ImageOf), "CommandLine": sigma.From("command"), "ProcessId": sigma.From("pid"),
	}, "process_creation")

	file := derivedFields{"TargetFilename": derive("path", winpath.OnDrive)}
	add("usn", isUsersFile(closedAfter("FILE_CREATE")), file, "file_event")
	add("mft", isUsersFile(fieldIs("directory", "false")), file, "file_event")
	add("usn", isUsersFile(closedAfter("FILE_DELETE")), file, "file_delete")
	add("recycle_bin", nil, file, "file_delete")

	add("registry_value", isChangedSetting, valueSet("details"), "registry_set", "registry_event")
	add("autostart", isAddedAutostart, valueSet("command"), "registry_set", "registry_event")
	return append(targets, webServer())
}

// webServer gives a request IIS's names. Published rules seek a path in the query's field as often as a query, so it has both.
func webServer() *sigma.Target {
	url, query, agent := sigma.From("url", "decoded_url"), sigma.From("url", "decoded_url", "url_query"), sigma.From("user_agent")
	return &sigma.Target{Category: "webserver", Kind: "web_access", Mapping: &sigma.Mapping{
		Name: "web_access as webserver", Open: true, Complete: true,
		Fields: derivedFields{
			"c-ip": sigma.From("source_ip"), "cs-username": sigma.From("user"), "cs-host": sigma.From("site"),
			"cs-method": sigma.From("method"), "cs-uri": url, "c-uri": url, "cs-uri-query": query, "c-uri-query": query,
			"cs-uri-stem": sigma.From("url_path"), "c-uri-stem": sigma.From("url_path"), "cs-version": sigma.From("protocol"),
			"sc-status": sigma.From("status"), "sc-bytes": sigma.From("size"), "cs-referer": sigma.From("referrer"),
			"cs-user-agent": agent, "c-useragent": agent, "cs-cookie": sigma.From("cookie"),
			"s-ip": sigma.From("server_ip"), "s-port": sigma.From("server_port"),
		},
	}}
}

// typedAsScriptBlock shows a typed command as the event that PowerShell writes for it when script logging is on.
func typedAsScriptBlock(kind string) *sigma.Target {
	return &sigma.Target{Category: "ps_script", Kind: kind, AsEvent: true, Mapping: &sigma.Mapping{
		Name: kind + " as event 4104", Open: true, Complete: true,
		Fields: derivedFields{
			"Channel": constant("command", "Microsoft-Windows-PowerShell/Operational"), "EventID": constant("command", "4104"),
			"ScriptBlockText": sigma.From("command"),
		},
	}}
}

// startsProgram tells a command line from PowerShell's own statements.
func startsProgram(command string) bool {
	first, _, _ := strings.Cut(strings.ToLower(command), " ")
	return ImageOf(command) != "" || strings.HasSuffix(first, ".exe")
}

// shippedFolders also has the profiles of Windows XP, whose layout no rule's filter knows.
var shippedFolders = []string{
	"windows", "winnt", "windows.old", "$windows.~bt", "$windows.~ws", "$winreagent", "recovery", "boot",
	"system volume information", "documents and settings",
}

// isUsersFile leaves out the files that Windows and installers bring: file rules excuse those by the program that wrote them.
func isUsersFile(applies recordTest) recordTest {
	return func(v record.View) bool {
		path := record.Get(v, "path")
		if path == "" || !applies(v) {
			return false
		}
		belowDrive := strings.ToLower(path[strings.IndexByte(path, '\\')+1:])
		top, _, _ := strings.Cut(strings.TrimPrefix(belowDrive, `windows\temp`), `\`)
		return !slices.Contains(shippedFolders, top) && placeOf(path) != installed
	}
}

func valueSet(data string) derivedFields {
	return derivedFields{
		"TargetObject": {From: []string{"key_path", "value_name"}, Convert: func(values []string) string {
			return either(strings.HasPrefix(values[0], "HK"), values[0]+`\`+cmp.Or(values[1], "(Default)"), "")
		}},
		"Details":   sigma.From(data),
		"EventType": constant("key_path", "SetValue"),
	}
}

// stockSettings lists the values that a host has without anyone's having set them. None means any.
// A rule about the setting of such a value would fire on every host.
var stockSettings = map[string][]string{
	"portnumber": {"3389"}, "securitylayer": nil, "userauthentication": nil, "fdenytsconnections": nil, "fsinglesessionperuser": {"1"},
	"negotiate": {"0"}, "nullsessionpipes": nil, "restrictanonymous": nil, "legalnoticecaption": nil, "legalnoticetext": nil,
	"disablerestrictedadmin": {"1"}, "executionpolicy": nil, "filteradministratortoken": nil, "lsacfgflags": nil, "runasppl": nil,
	"cachedlogonscount": nil, "defaultusername": nil, "autoadminlogon": {"0"}, "loadappinit_dlls": {"0"}, "proxyenable": nil,
	"eulaaccepted": nil,
}

func isChangedSetting(v record.View) bool {
	key, data := strings.ToLower(record.Get(v, "key_path")), strings.ToLower(record.Get(v, "value_data"))
	stock, listed := stockSettings[strings.ToLower(record.Get(v, "value_name"))]
	switch {
	case listed:
		return stock != nil && !slices.Contains(stock, data)
	case strings.HasSuffix(key, `\user shell folders`):
		return !strings.HasSuffix(data, `\programs\startup`)
	}
	// Defender writes its own key itself, as when another antivirus takes over.
	return !strings.Contains(key, `\software\microsoft\windows defender`) || strings.Contains(key, `\exclusions\paths`)
}

// isAddedAutostart leaves out the entries that Windows and installed programs bring, which were not set in a rule's sense.
func isAddedAutostart(v record.View) bool {
	command := record.Get(v, "command")
	payload, launched := payloadOf(command)
	switch place := placeOf(payload); record.Get(v, "mechanism") {
	case "office_test", "dns_plugin":
		return true
	case "com_server", "safe_mode_shell", "ifeo":
		return false
	default:
		return slices.Contains([]string{staging, scratch, download}, place) || launched && conductOf(command) == "hostile"
	}
}
