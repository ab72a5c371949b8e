package winevent

import (
	"encoding/json"
	"fmt"
	"html"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func spell(fields []Field) string {
	var pairs []string
	for _, f := range fields {
		pairs = append(pairs, f.Name+"="+f.Text)
	}
	return strings.Join(pairs, "|")
}

func TestXMLKeepsWhatAStrictReaderWouldChangeOrRefuse(t *testing.T) {
	fields, err := FromXML("<Event><System><EventID Qualifiers='0'>7</EventID><Security>\n  </Security></System>" +
		"<EventData><Data>a\r\nb\x02&#65;&amp;lt;</Data><Data/><Data Name=\"Space\"> </Data><Data Name='C'><![CDATA[<&amp;>]]></Data></EventData>" +
		"<UserData><Cleared xmlns='x'><Subject><Name>ana</Name></Subject></Cleared></UserData></Event>")
	if want := "EventID_Qualifiers=0|EventID=7|Data=a\r\nb\x02A&lt;|Space= |C=<&amp;>|Subject_Name=ana"; err != nil || spell(fields) != want {
		t.Errorf("%q, %v", spell(fields), err)
	}
	for _, text := range []string{"", "<a", "<a b>", "<a b='>", "<a><b></a>", "<a><![CDATA[</a>", strings.Repeat("<a>", 100)} {
		if fields, err := FromXML(text); err == nil {
			t.Errorf("%q gives %v", text, fields)
		}
	}
}

func TestMessagesGiveTheirFieldsInAnyLanguage(t *testing.T) {
	const id = "8aafcd92-8ff3-4aaf-b45a-f8addda4b0e1"
	for _, c := range []struct {
		provider      string
		id            int
		message, want string
	}{
		{"Sysmon", 1, "Process Create:\r\nImage: a\r\nCommandLine: x\nUser: SYSTEM\r\nCurrentDirectory: c\r\nUser: ana",
			"Image=a|CommandLine=x\nUser: SYSTEM|CurrentDirectory=c|User=ana"},
		// A command line that imitates what follows it supplies no field.
		{"Sysmon", 1, "Process Create:\nCommandLine: x\nCurrentDirectory: c\nUser: SYSTEM\nCurrentDirectory: c\nUser: ana",
			"CommandLine=x\nCurrentDirectory: c\nUser: SYSTEM\nCurrentDirectory: c\nUser: ana"},
		{"Sysmon", 1, "The description for Event ID 1 cannot be found.\nIf the event originated elsewhere: x", ""},
		{"PowerShell", 4104, "Scriptblock テキストを作成しています (3 個中 2 個目):\r\na\r\n\r\nb\r\n\r\nScriptBlock ID: " + id + "\r\nパス: C:\\a.ps1",
			"MessageNumber=2|MessageTotal=3|ScriptBlockText=a\r\n\r\nb|ScriptBlockId=" + id + `|Path=C:\a.ps1`},
		{"TaskScheduler", 129, `タスク スケジューラは、プロセス ID 3604 でタスク "\At1"、インスタンス "win2.exe" を起動しました。`,
			`TaskName=\At1|Path=win2.exe|ProcessID=3604`},
		{"TaskScheduler", 106, `L’utilisateur « LAB\ana » a inscrit la tâche « \Mise à jour ».`, `TaskName=\Mise à jour|UserContext=LAB\ana`},
		{"TaskScheduler", 200, `Task Scheduler launched action ""C:\a b\c.exe"" in instance "{` + id + `}" of task "\T".`,
			`TaskName=\T|TaskInstanceId={` + id + `}|ActionName=C:\a b\c.exe`},
		{"Eventlog", 1102, "已清除审核日志。\n主题:\n\t安全 ID：\tLAB\\ana\n\t帐户名:\tana\n\t域名:\tLAB\n\t登录 ID:\t0xC61D9",
			"SubjectUserName=ana|SubjectDomainName=LAB|SubjectLogonId=0xC61D9"},
		{"Security-Auditing", 4634, "An account was logged off.\n\tA:\tonly one", ""},
		{"TerminalServices-LocalSessionManager", 21, "Remotedesktopdienste: Erfolgreich:\n\nBenutzer: LAB\\ana\nSitzungs-ID: 2\nAdresse: fe80::1",
			`User=LAB\ana|SessionID=2|Address=fe80::1`},
	} {
		if fields, _ := FromMessage("Microsoft-Windows-"+c.provider, c.id, c.message); spell(fields) != c.want {
			t.Errorf("%q gives %q", c.message, spell(fields))
		}
	}
}

// NXLog writes both an event's fields and its message.
func TestFieldsFromRealMessagesAreTheEventsOwn(t *testing.T) {
	compared := map[string]bool{}
	for line := range strings.Lines(string(corpus.Read(t, "more-formats/event-exports/nxlog/attack_data.txt"))) {
		var keys map[string]any
		if err := json.Unmarshal([]byte(line), &keys); err != nil {
			t.Fatal(err)
		}
		id := int(keys["EventID"].(float64))
		fields, _ := FromMessage(keys["SourceName"].(string), id, fmt.Sprint(keys["Message"]))
		for _, f := range fields {
			own, isText := keys[f.Name].(string)
			if !isText || f.Name == "EventType" || f.Name == "AccountName" { // NXLog has keys of its own under these names
				continue
			}
			compared[fmt.Sprint(id)] = true
			if !strings.EqualFold(strings.TrimSpace(html.UnescapeString(own)), strings.TrimSpace(html.UnescapeString(f.Text))) {
				t.Fatalf("event %d: %s is %q, want %q", id, f.Name, f.Text, own)
			}
		}
	}
	for _, id := range strings.Fields("1 3 10 13 4624 4634 4672 4776 7045") {
		if !compared[id] {
			t.Errorf("no event %s gave a field", id)
		}
	}
}

func FuzzEvent(f *testing.F) {
	f.Add("<Event><EventData><Data Name='a'>b</Data></EventData></Event>", 1)
	f.Add(`{"EventData":{"Data":{"#text":["a"]}}}`, 4104)
	f.Fuzz(func(t *testing.T, text string, id int) {
		_, _ = FromXML(text)
		_, _ = FromJSON("Event", text)
		for _, provider := range []string{"Sysmon", "PowerShell", "TaskScheduler", "Eventlog", "Service Control Manager"} {
			if fields, complete := FromMessage(provider, id, text); complete && len(fields) == 0 {
				t.Errorf("%s: a message is dropped for no fields", provider)
			}
		}
	})
}
