package artifact

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/format/task"
)

const taskMaxSize = 4 << 20

// taskStore matches the folders from which Task Scheduler runs tasks, and captures the task's name.
var taskStore = regexp.MustCompile(`(?i)^(?:./)?(?:windows|winnt)/(?:(?:system32|syswow64)/tasks(/.+)|tasks(/[^/]+)\.job)$`)

var taskKind = &Kind{
	Name:      "scheduled_task",
	About:     "One action of a scheduled task, from its XML or .job file.",
	Time:      "The registration date that the task's author gave, if it names a time zone. Most do not, and then the record has no time.",
	TimeLabel: "registered, by its author's word",
	Caveat: "It does not prove that the task ran or that its program exists. Whoever makes a task chooses its author and date. " +
		"Windows runs XML tasks from the registry's TaskCache, which can differ from the file.",
	Mechanism: "Task Scheduler", NoPeriod: true,
	Fields: []FieldDoc{
		{"task_name", "The task's folder and name: from the file's place in the Tasks folder, else from uri, else the file's name."},
		{"uri", "The name that the task gives itself."},
		{"action", "exec, com_handler, send_email or show_message."},
		{"command_line", "command and arguments together."},
		{"command", "The program as the task spells it, without its arguments."},
		{"program", "The same without quotes."},
		{"arguments", "What is passed to it."},
		{"working_directory", "Where the program starts."},
		{"classid", "The COM class of a com_handler action."},
		{"data", "What is passed to that class."},
		{"trigger_types", "What starts the task: boot, logon, time, calendar, event, idle, registration and others."},
		{"triggers", "Each trigger with its settings. Times without a zone are the host's local time."},
		{"user", "The account or group that the task runs as, if given by name."},
		{"sid", "The same, if given by SID."},
		{"run_level", "LeastPrivilege or HighestAvailable."},
		{"logon_type", "How the account is logged on."},
		{"author", "Who the task says made it."},
		{"registered", "When the task says it was made, as written. Without a zone it is the host's local time."},
		{"last_run_local", "When a .job task last ran, in the host's local time."},
		{"description", "The task's description."},
		{"security_descriptor", "Who may see and change the task."},
		{"enabled", "Whether the task may run."},
		{"hidden", "Whether Task Scheduler's window hides the task."},
		{"outside_task_folder",
			"True for a file on a volume that lies where Windows does not run tasks from, such as an export or a template."},
	},
	Summary: []string{"task_name", "command_line", "classid"},
	Nature:  State,
	Shows: []event.Mapping{{Action: event.TaskRegistered, Timing: event.Claimed, When: fieldIs("outside_task_folder", ""), Fields: bind(
		event.Program.From("program"), event.Name.From("task_name"), event.Module.From("classid"), event.Command.From("command_line"),
		event.Trigger.From("trigger_types"), event.State.By(taskFileState, "enabled"),
	)}},
}

// taskState tells whether a task starts by itself: it must be enabled, and have a trigger that is.
func taskState(enabled bool, triggers []string) string {
	isOn := func(trigger string) bool { return !triggerOff.MatchString(trigger) }
	switch {
	case !enabled:
		return event.Disabled
	case slices.ContainsFunc(triggers, isOn):
		return event.Automatic
	}
	return event.Manual
}

var triggerOff = regexp.MustCompile(`(?i) Enabled=(?:false|0)(?: |$)`)

func taskFileState(r *record.Record) string {
	return taskState(r.Get("enabled") != "false", record.Items(r.View(), record.Index(r.View(), "triggers")))
}

// taskStateIn reads the XML that an event holds. An export may have cut it short, and then it tells nothing.
func taskStateIn(xml string) string {
	t, err := task.ParseXML([]byte(xml))
	if err != nil {
		return ""
	}
	return taskState(t.Enabled, taskTriggers(t))
}

func taskTriggers(t *task.Task) (triggers []string) {
	for _, trigger := range t.Triggers {
		triggers = append(triggers, trigger.String())
	}
	return triggers
}

var _ = register(&Artifact{
	Name: "tasks", Title: "Scheduled tasks", Version: 1, Platform: Windows, Kinds: []*Kind{taskKind},
	Recognise: func(_ string, head []byte) bool { return task.IsXML(head) || task.IsJob(head) },
	Signed:    true,
	// Tasks have no extension. The folder is open to all users, and attackers drop other files there.
	Promised: func(name string) bool {
		return taskStore.MatchString(name) && (path.Ext(name) == "" || path.Ext(name) == ".job")
	},
	Parse: taskParse,
})

func taskParse(_ context.Context, in *Input, emit Emit) error {
	content, err := ReadAll(in.Data, taskMaxSize)
	if err != nil {
		return err
	}
	parse := task.ParseXML
	if task.IsJob(content) {
		parse = task.ParseJob
	}
	t, err := parse(content)
	if t == nil {
		return err
	}
	if err != nil {
		in.Damaged("%v", err)
	}
	name, stored := cmp.Or(t.URI, path.Base(in.Path)), taskStore.FindStringSubmatch(in.Path)
	if stored != nil {
		name = strings.ReplaceAll(stored[1]+stored[2], "/", `\`)
	}
	if len(t.Actions) == 0 {
		t.Actions = []task.Action{{}}
	}
	for i, action := range t.Actions {
		// A record draws on the whole file, so it cites the whole file.
		r := &record.Record{Kind: taskKind.Name, Length: int64(len(content)), Locator: strconv.Itoa(i + 1)}
		if registered, err := time.Parse(time.RFC3339, t.Registered); err == nil && record.Plausible(registered) {
			r.Time = registered.UTC()
		}
		r.Fields.AddText("task_name", name)
		r.Fields.AddText("uri", t.URI)
		taskAddAction(&r.Fields, action)
		taskAddSettings(&r.Fields, t)
		if stored == nil && in.Drive() != "" {
			r.Fields.AddBool("outside_task_folder", true)
		}
		if err := emit(r); err != nil {
			return err
		}
	}
	return nil
}

func taskAddAction(f *record.Fields, a task.Action) {
	f.AddText("action", a.Type)
	f.AddText("command_line", strings.TrimSpace(a.Command+" "+a.Arguments))
	f.AddText("command", a.Command)
	program := a.Command
	if quoted, ok := strings.CutPrefix(program, `"`); ok {
		program, _, _ = strings.Cut(quoted, `"`)
	}
	f.AddText("program", program)
	f.AddText("arguments", a.Arguments)
	f.AddText("working_directory", a.WorkingDirectory)
	f.AddText("classid", a.ClassID)
	f.AddText("data", a.Data)
}

func taskAddSettings(f *record.Fields, t *task.Task) {
	var types []string
	for _, trigger := range t.Triggers {
		types = slice.With(types, trigger.Type)
	}
	f.AddList("trigger_types", types)
	f.AddList("triggers", taskTriggers(t))
	if strings.HasPrefix(t.Principal, "S-1-") {
		f.AddText("sid", t.Principal)
	} else {
		f.AddText("user", t.Principal)
	}
	f.AddText("run_level", t.RunLevel)
	f.AddText("logon_type", t.LogonType)
	f.AddText("author", t.Author)
	f.AddText("registered", t.Registered)
	f.AddText("last_run_local", t.LastRun)
	f.AddText("description", t.Description)
	f.AddText("security_descriptor", t.SecurityDescriptor)
	f.AddBool("enabled", t.Enabled)
	f.AddBool("hidden", t.Hidden)
}
