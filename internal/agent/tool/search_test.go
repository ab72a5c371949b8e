package tool

import (
	"slices"
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

func TestTheToolsTakeTheExaminersQuestions(t *testing.T) {
	logon := func(second int, id uint16, user, address string) evtx.Draft {
		return draft(second, auditing, "Security", id, "TargetUserName", user, "TargetLogonId", evtx.Hex64(0x1000+second), "LogonType", 10,
			"IpAddress", address, "SubStatus", "0xc000006a")
	}
	m := sit(t, caseOf(t,
		logon(0, 4625, "kim", "203.0.113.9"), logon(1, 4625, "kim", "203.0.113.9"), logon(2, 4625, "lee", "10.0.0.5"),
		logon(3, 4624, "kim", "203.0.113.9"), draft(60, auditing, "Security", 4634, "TargetUserName", "kim", "TargetLogonId", evtx.Hex64(0x1003)),
		start(70, "powershell.exe", 8, 4, "powershell -enc dwBoAG8AYQBtAGkAIAAvAGEAbABsAA=="), start(71, "a.exe", 9, 4, "a.exe this and that"),
		draft(80, auditing, "Security", 5024),
	), Options{})
	m.wants("search", `{"where":"event.action=logon and (user.name=lee or not source.ip in 10.0.0.0/8 and event.outcome=success)"}`,
		`"total":2`, "Logon failed: lee, over Remote Desktop, from 10.0.0.5, wrong password")
	m.wants("search", `{"where":"CommandLine~this and that"}`, `"total":1`, "read as one test")
	m.wants("search", `{"where":"TargetUsrName!=kim"}`, `nearest is \"TargetUserName`)
	m.wants("search", `{"text":"EventID=4625"}`, `"total":3`, "read as a filter")
	m.wants("search", `{"text":"203.0.113[.]9"}`, `"total":3`)
	m.wants("search", `{"text":"powershell"}`, `"decoded_script":["whoami /all"]`)
	m.wants("events", `{"event_id":5024}`, "firewall service", `!"fields":{}`)
	m.refuses("search", `{"where":"(EventID"}`, "character 9")
	id := m.wants("timeline", `{"from":"2024-05-17","fold":true}`, `"total":7`, `"count":2,"last":"2024-05-17T09:00:01Z"`).column("id")[0]
	m.wants("get_record", `{"id":"`+id+`"}`, `"decoded":{"LogonType":"Remote Desktop","SubStatus":"wrong password"}`)
	m.wants("sessions", `{"text":"203.0"}`, `"total":1`, `"started":"2024-05-17T09:00:03Z","ended":"2024-05-17T09:01:00Z"`, "2 failed")
	counted := m.ask("count_by", `{"field":"source.ip, event.outcome","where":"event.action=logon"}`)
	if got := counted.column("with"); !slices.Equal(got, []string{"[failure]", "[failure]", "[success]"}) || counted.column("count")[0] != "2" {
		t.Errorf("%s", counted.text)
	}
}

// Every request of a model carries them all.
func TestTheToolsTakeLittleOfTheContext(t *testing.T) {
	total := 0
	for _, tool := range registry {
		total += len(tool.Name) + len(tool.Description) + size(tool.Input)
	}
	t.Log(total, "bytes")
	if total >= 24_000 {
		t.Errorf("names, descriptions and input schemas take %d bytes", total)
	}
}
