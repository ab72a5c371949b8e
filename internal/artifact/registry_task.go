package artifact

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/format/hive"
	"github.com/daubert-dfir/daubert/internal/format/taskcache"
)

var registryTaskKind = &Kind{
	Name:      "task_cache",
	About:     "One action of a scheduled task in the registry's TaskCache, from which Windows runs it even if its XML file is gone.",
	Time:      "When the task was last registered or changed; failing that, when its key was last written.",
	Caveat:    "last_run says that Task Scheduler tried to start the task, not that its program ran. Windows 7 keeps no actions here.",
	Mechanism: "Task Scheduler",
	Fields: registryFields([]FieldDoc{
		{"task_name", "The task's folder and name."},
		{"task_id", "The GUID that joins the Tasks and Tree keys."},
		{"action", "exec, com_handler, send_email or show_message."},
		{"command_line", "command and arguments together."},
		{"command", "The program as the task spells it, without its arguments."},
		{"program", "The same without quotes."},
		{"arguments", "What is passed to it."},
		{"working_directory", "Where the program starts."},
		{"classid", "The COM class of a com_handler action."},
		{"data", "What is passed to that class."},
		{"trigger_types", "boot or logon, if the task is listed as starting then."},
		{"author", "Who the task says made it."},
		{"description", "The task's description."},
		{"last_run", "When the task was last started."},
		{"last_success", "When it last finished well."},
		{"last_result", "The result code of the last start."},
		{"sd_missing", "True if the task's Tree key has no SD value while others have one. " +
			"Such a task runs but is hidden from schtasks and Task Scheduler."},
		{"tree_missing", "True if no Tree key names the task, which also hides it."},
		{"index", "The Tree key's Index value. Zero hides the task."},
	}),
	Summary: []string{"task_name", "command_line", "classid"},
	Nature:  State,
	Shows: []event.Mapping{{Action: event.TaskRegistered, Timing: event.AtOrBefore, Fields: bind(
		event.Program.From("program"), event.Name.From("task_name"), event.Module.From("classid"), event.Command.From("command_line"),
		event.Trigger.From("trigger_types"),
	)}},
}

func registryTasks(s *registryScan) {
	cache := s.key(`Machine\Microsoft\Windows NT\CurrentVersion\Schedule\TaskCache`)
	tree, keepsSD := map[string]*hive.Key{}, false // Windows 7 keeps no SD values at all
	for k := range cache.Key("Tree").Walk() {
		tree[strings.ToLower(k.Text("Id"))] = k
		keepsSD = keepsSD || k.Value("SD") != nil
	}
	triggers := map[string][]string{}
	for _, trigger := range []string{"boot", "logon"} {
		for _, k := range cache.Key(trigger).Subkeys() {
			triggers[strings.ToLower(k.Name)] = append(triggers[strings.ToLower(k.Name)], trigger)
		}
	}
	for _, k := range cache.Key("Tasks").Subkeys() {
		listed := tree[strings.ToLower(k.Name)]
		actions, history := s.taskDetails(k)
		for i, action := range actions {
			r := registryFromKey(registryTaskKind, k).nth(i)
			r.Time = cmp.Or(history.Registered, k.Written)
			_, treeName, _ := strings.Cut(listed.Path(), `\Tree`)
			r.Fields.AddText("task_name", cmp.Or(k.Text("Path"), treeName, k.Text("URI")))
			r.Fields.AddText("task_id", k.Name)
			r.addTaskAction(action)
			r.Fields.AddList("trigger_types", triggers[strings.ToLower(k.Name)])
			r.copyText(k, "author", "Author", "description", "Description")
			registryAddTime(&r.Fields, "last_run", history.LastRun)
			registryAddTime(&r.Fields, "last_success", history.LastSuccess)
			if !history.LastRun.IsZero() {
				r.Fields.AddText("last_result", fmt.Sprintf("0x%x", history.LastResult))
			}
			r.Fields.AddBool("sd_missing", listed != nil && keepsSD && len(listed.Value("SD").Data()) == 0)
			r.Fields.AddBool("tree_missing", listed == nil)
			if index, ok := listed.Value("Index").Number(); ok {
				r.Fields.AddUint("index", index)
			}
			s.send(r)
		}
	}
}

// taskDetails gives at least one action, which is blank if the key has none.
func (s *registryScan) taskDetails(k *hive.Key) (actions []taskcache.Action, history taskcache.History) {
	var err error
	if v := k.Value("Actions"); len(v.Data()) > 0 {
		actions, err = taskcache.ParseActions(v.Data())
		s.damaged(v, err)
	}
	if v := k.Value("DynamicInfo"); len(v.Data()) > 0 {
		history, err = taskcache.ParseHistory(v.Data())
		s.damaged(v, err)
	}
	if len(actions) == 0 {
		actions = []taskcache.Action{{}}
	}
	return actions, history
}

func (r registryRecord) addTaskAction(a taskcache.Action) {
	r.Fields.AddText("action", a.Type)
	r.Fields.AddText("command_line", strings.TrimSpace(a.Program+" "+a.Arguments))
	r.Fields.AddText("command", a.Program)
	if strings.HasPrefix(a.Program, `"`) {
		a.Program = registryProgram(a.Program)
	}
	r.Fields.AddText("program", a.Program)
	r.Fields.AddText("arguments", a.Arguments)
	r.Fields.AddText("working_directory", a.WorkingDirectory)
	if a.Class != "" {
		r.Fields.AddText("classid", "{"+strings.ToUpper(a.Class)+"}")
	}
	r.Fields.AddText("data", a.Data)
}
