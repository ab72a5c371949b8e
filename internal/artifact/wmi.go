package artifact

import (
	"cmp"
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/wmi"
)

const wmiMaxMappingSize = 64 << 20

var wmiKind = &Kind{
	Name: "wmi_subscription",
	About: "One part of a WMI event subscription: a filter (when), a consumer (what to do), or the binding that joins them. " +
		"A binding repeats the fields of both.",
	Time: "None. The repository's stamps count up from when the service started, and do not tell when an object was made.",
	Caveat: "It does not prove that the consumer ever ran. A filter or consumer without a binding does nothing. " +
		"Without a MAPPING file, live objects cannot be told from deleted ones, and state says unknown.",
	Mechanism: "WMI repository",
	Fields: []FieldDoc{
		{"type", "binding, consumer or filter."},
		{"state", "live; deleted, for an object or an earlier version of one that was recovered from free space; or unknown."},
		{"windows_default", "True for the SCM Event Log and BVT subscriptions, if their content is as Windows ships it."},
		{"namespace", "Where a live object is, such as ROOT\\subscription. It needs INDEX.BTR."},
		{"sid", "The account that made the object."},
		{"consumer_name", "The consumer's name."},
		{"consumer_class", "Its class, such as CommandLineEventConsumer or ActiveScriptEventConsumer."},
		{"command", "The command line that it runs."},
		{"program", "The program that it starts."},
		{"script", "The script that it runs."},
		{"script_file", "The script file that it runs."},
		{"script_engine", "The script's language."},
		{"consumer_properties", "Its other properties, as name=value."},
		{"filter_name", "The filter's name."},
		{"query", "The events that it waits for, in WQL."},
		{"event_namespace", "The namespace of those events."},
		{"consumer_offset", "In a binding, where its consumer lies in the file. It is missing if the consumer is, or if several bear the name."},
		{"filter_offset", "The same for its filter."},
		{"strings", "The object's printable text, when its class's definition is lost."},
		{"truncated", "True for an object longer than a page whose later pages could not be found."},
	},
	Summary: []string{"type", "consumer_name", "filter_name", "command", "query"},
	Nature:  State,
	Shows: []event.Mapping{{Action: event.WMISubscribed, When: wmiIsInForce, Fields: bind(
		event.Program.From("program"), event.Module.From("script_file"), event.Name.From("consumer_name"), event.Trigger.From("filter_name"),
		event.Command.From("command"), event.Script.From("script"), event.UserID.From("sid"),
		event.State.Via(lookUp(map[string]string{"live": event.Automatic}), "state"),
	)}},
}

var _ = register(&Artifact{
	Name: "wmi", Title: "WMI repository", Version: 1, Platform: Windows, Kinds: []*Kind{wmiKind},
	Recognise: func(name string, head []byte) bool { return path.Base(name) == "objects.data" && wmi.HasObjects(head) },
	Promised: func(name string) bool {
		return name == "objects.data" || path.Base(name) == "objects.data" && strings.Contains(name, "repository/")
	},
	Companions: wmiCompanions,
	Parse:      wmiParse,
	Reread:     wmiReread,
})

// wmiCompanions lists the index, then the mappings.
func wmiCompanions(objects string) (paths []string) {
	for _, name := range []string{"index.btr", "mapping1.map", "mapping2.map", "mapping3.map"} {
		paths = append(paths, path.Join(path.Dir(objects), name))
	}
	return paths
}

func wmiOpen(in *Input) (wmi.Repository, error) {
	repository := wmi.Repository{Objects: io.NewSectionReader(in.Data, 0, in.Data.Size())}
	for i, name := range wmiCompanions(strings.ToLower(in.Path)) {
		switch data := in.Companions[name]; {
		case data == nil:
		case i == 0:
			repository.Index = io.NewSectionReader(data, 0, data.Size())
		case data.Size() <= wmiMaxMappingSize:
			content, err := ReadAll(data, wmiMaxMappingSize)
			if err != nil {
				return repository, err
			}
			repository.Mappings = append(repository.Mappings, content)
		}
	}
	return repository, nil
}

func wmiParse(ctx context.Context, in *Input, emit Emit) error {
	repository, err := wmiOpen(in)
	if err != nil {
		return err
	}
	result, err := repository.Subscriptions(ctx)
	if err != nil {
		return err
	}
	if !result.Mapped {
		in.Note("no sound MAPPING file came with it, so live subscriptions cannot be told from deleted ones")
	}
	if result.MissingPages > 0 {
		in.Damaged("it is cut off: %d pages that are in use lie past its end", result.MissingPages)
	} else if in.Data.Size()%wmi.PageSize != 0 {
		in.Damaged("it is cut off inside a page")
	}
	targets := wmi.NewTargets(result.Objects)
	for _, o := range result.Objects {
		if err := emit(wmiRecord(o, targets)); err != nil {
			return err
		}
	}
	return nil
}

func wmiReread(ctx context.Context, in *Input, locator string) (*record.Record, error) {
	if in.subscriptions == nil {
		var all []*record.Record
		err := wmiParse(ctx, in, func(r *record.Record) error {
			all = append(all, r)
			return nil
		})
		if err != nil {
			return nil, err
		}
		in.subscriptions = all
	}
	for _, r := range in.subscriptions {
		if r.Place() == locator {
			return r.Keep(), nil
		}
	}
	return nil, ErrNoRecord
}

func wmiRecord(o *wmi.Object, targets wmi.Targets) *record.Record {
	r := &record.Record{Kind: wmiKind.Name, Offset: o.Offset, Length: o.Length, Recovered: o.Deleted}
	f := &r.Fields
	f.AddText("type", string(o.Role))
	switch {
	case o.Live:
		f.AddText("state", "live")
	case o.Deleted:
		f.AddText("state", "deleted")
	default:
		f.AddText("state", "unknown")
	}
	f.AddText("namespace", o.Namespace)
	f.AddText("sid", o.Properties["CreatorSID"])
	var consumer, filter *wmi.Object
	switch o.Role {
	case wmi.Consumer:
		consumer = o
		wmiAddConsumer(f, o)
	case wmi.Filter:
		filter = o
		wmiAddFilter(f, o)
	default:
		consumer, filter = wmiTarget(f, targets, o, "Consumer"), wmiTarget(f, targets, o, "Filter")
		wmiAddConsumer(f, consumer)
		wmiAddFilter(f, filter)
	}
	f.AddBool("windows_default", wmiIsDefault(consumer, filter))
	f.AddList("strings", o.Strings)
	if o.Truncated || consumer != nil && consumer.Truncated {
		f.AddBool("truncated", true)
	}
	return r
}

// wmiTarget gives the object that a binding refers to or, failing that, as much as the reference says.
func wmiTarget(f *record.Fields, targets wmi.Targets, binding *wmi.Object, property string) *wmi.Object {
	if target := targets.Of(binding, property); target != nil {
		f.AddInt(strings.ToLower(property)+"_offset", target.Offset)
		return target
	}
	ref := wmi.ParseReference(binding.Properties[property])
	return &wmi.Object{Class: ref.Class, Properties: map[string]string{"Name": ref.Name}}
}

func wmiAddConsumer(f *record.Fields, o *wmi.Object) {
	rest := maps.Clone(o.Properties)
	take := func(name string) string {
		delete(rest, name)
		return o.Properties[name]
	}
	take("CreatorSID")
	f.AddText("consumer_name", take("Name"))
	f.AddText("consumer_class", o.Class)
	command, program := take("CommandLineTemplate"), take("ExecutablePath")
	f.AddText("command", cmp.Or(command, program))
	f.AddText("program", cmp.Or(strings.Trim(program, `"`), wmiProgram(command)))
	f.AddText("script", take("ScriptText"))
	f.AddText("script_file", cmp.Or(take("ScriptFilename"), take("ScriptFileName")))
	f.AddText("script_engine", take("ScriptingEngine"))
	var others []string
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		others = append(others, name+"="+rest[name])
	}
	f.AddList("consumer_properties", others)
}

func wmiProgram(command string) string {
	end := " "
	command, quoted := strings.CutPrefix(strings.TrimSpace(command), `"`)
	if quoted {
		end = `"`
	}
	program, _, _ := strings.Cut(command, end)
	return program
}

func wmiAddFilter(f *record.Fields, o *wmi.Object) {
	f.AddText("filter_name", o.Properties["Name"])
	f.AddText("query", o.Properties["Query"])
	f.AddText("event_namespace", o.Properties["EventNamespace"])
}

// wmiDefaults are the subscriptions that Windows ships. Intruders borrow their names, so the content must agree too.
var wmiDefaults = []struct{ class, consumer, command, folder, filter, query string }{
	{"NTEventLogEventConsumer", "SCM Event Log Consumer", "", "", "SCM Event Log Filter", "select * from MSFT_SCMEventLogEvent"},
	{
		"CommandLineEventConsumer", "BVTConsumer", "cscript KernCap.vbs", `C:\tools\kernrate`, "BVTFilter",
		`SELECT * FROM __InstanceModificationEvent WITHIN 60 WHERE TargetInstance ISA "Win32_Processor" AND TargetInstance.LoadPercentage > 99`,
	},
}

// wmiIsDefault judges a consumer, a filter or both.
func wmiIsDefault(consumer, filter *wmi.Object) bool {
	for _, d := range wmiDefaults {
		sameConsumer := consumer == nil || consumer.Class == d.class && consumer.Properties["Name"] == d.consumer &&
			consumer.Properties["CommandLineTemplate"] == d.command && consumer.Properties["ExecutablePath"] == "" &&
			strings.ReplaceAll(consumer.Properties["WorkingDirectory"], `\\`, `\`) == d.folder
		if sameConsumer && (filter == nil || filter.Properties["Name"] == d.filter && filter.Properties["Query"] == d.query) {
			return true
		}
	}
	return false
}

// wmiIsInForce wants a live binding: a filter or consumer alone does nothing.
func wmiIsInForce(r *record.Record) bool { return r.Get("type") == string(wmi.Binding) && !r.Recovered }
