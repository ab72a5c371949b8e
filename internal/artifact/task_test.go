package artifact

import (
	"reflect"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

const taskSample = `<?xml version="1.0" encoding="UTF-16"?>
<!-- exported -->
<Task xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Date>2024-01-02T03:04:05+02:00</Date><Author>Zoë</Author><URI>\Claimed</URI></RegistrationInfo>
  <Triggers><BootTrigger/><CalendarTrigger><ScheduleByWeek><DaysOfWeek><Monday/></DaysOfWeek>` +
	`<WeeksInterval>2</WeeksInterval></ScheduleByWeek></CalendarTrigger></Triggers>
  <Principals><Principal id="a"><UserId>other</UserId></Principal><Principal id="b"><UserId>S-1-5-18</UserId></Principal></Principals>
  <Settings><Hidden>true</Hidden></Settings>
  <Actions Context="b">
    <Exec><Command>"C:\a b\x.exe"</Command><Arguments>-y &gt; z</Arguments></Exec>
    <ComHandler><ClassId>{1}</ClassId><Data><![CDATA[<d>]]></Data></ComHandler>
  </Actions>
</Task>`

func TestTaskAgreesWithReference(t *testing.T) {
	prefetchExpected(t, "tasks", func(row corpus.Expectation, _ *Input, records []*record.Record) string {
		return records[0].Get(row.Field)
	})
}

func TestTaskInEveryEncoding(t *testing.T) {
	const name = "C/Windows/System32/Tasks/Folder/Real"
	a, in := inputOf(t, name, []byte(taskSample))
	want := parseAll(t, a, in)
	if len(want) != 2 || record.FormatTime(want[0].Time) != "2024-01-02T01:04:05Z" {
		t.Fatalf("got %+v", want)
	}
	prefetchWant(t, want[0], map[string]string{
		"task_name": `\Folder\Real`, "uri": `\Claimed`, "command_line": `"C:\a b\x.exe" -y > z`, "command": `"C:\a b\x.exe"`,
		"program": `C:\a b\x.exe`, "author": "Zoë",
		"sid": "S-1-5-18", "user": "", "hidden": "true", "enabled": "true", "triggers": "boot|calendar Monday WeeksInterval=2",
	})
	prefetchWant(t, want[1], map[string]string{"action": "com_handler", "classid": "{1}", "data": "<d>", "command": ""})
	for _, content := range [][]byte{
		[]byte("\ufeff" + taskSample), wintype.EncodeUTF16("\ufeff" + taskSample), []byte(strings.ReplaceAll(taskSample, "\n", "\r\n")),
	} {
		a, in := inputOf(t, name, content)
		if got := parseAll(t, a, in); !reflect.DeepEqual(got[0].Fields, want[0].Fields) {
			t.Errorf("got %+v", got[0].Fields)
		}
	}
}

func TestTaskPersistsOnlyWhereWindowsRunsIt(t *testing.T) {
	for name, want := range map[string]bool{"C/Windows/System32/Tasks/a": true, "loose.xml": true, "C/Users/a/Desktop/export.xml": false} {
		a, in := inputOf(t, name, []byte(taskSample))
		if got := taskKind.Shows[0].When(parseAll(t, a, in)[0]); got != want {
			t.Errorf("%s proves persistence: %v", name, got)
		}
	}
}

func TestTaskRefusals(t *testing.T) {
	if a := Identify("build.xml", []byte(`<Task><Actions/></Task>`)); a != nil {
		t.Errorf("unrelated XML is claimed by %s", a.Name)
	}
	for _, content := range []string{"text", "<html/>", taskSample[:400]} {
		a, in := inputOf(t, "C/Windows/System32/Tasks/a", []byte(content))
		if err := a.Each(t.Context(), in, nil); err == nil {
			t.Errorf("%q reads as a task", content)
		}
	}
}

func TestTaskJob(t *testing.T) {
	a, in := inputFrom(t, corpus.Path(t, "formats/tasks/wintask.job"), "C/Windows/Tasks/Update.job")
	prefetchWant(t, parseAll(t, a, in)[0], map[string]string{
		"task_name": `\Update`, "program": `C:\Program Files (x86)\Google\Update\GoogleUpdate.exe`, "arguments": "/ua /installsource scheduler",
		"last_run_local": "2013-08-24T12:42:00.112", "triggers": "calendar StartBoundary=2013-07-12T15:42:00 DaysInterval=1 Interval=PT60M",
	})
}

func TestTasksOfAWholeHost(t *testing.T) {
	const host = "cases/aptsim-win10"
	for _, file := range corpus.Files(t, host+"/C/Windows/System32/Tasks", "") {
		a, in := inputFrom(t, file, strings.TrimPrefix(file, corpus.Path(t, host)+"/"))
		for _, r := range parseAll(t, a, in) {
			if r.Get("command")+r.Get("classid") == "" || !taskKind.Shows[0].When(r) {
				t.Errorf("%s: %+v", in.Path, r.Fields)
			}
		}
	}
}
