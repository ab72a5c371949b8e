package artifact

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

const (
	attackedLogs = "cases/aptsim-win10/C/Windows/System32/winevt/Logs/"
	sysmonFileAt = attackedLogs + "Microsoft-Windows-Sysmon%4Operational.evtx"
	desktopLogAt = attackedLogs + "Microsoft-Windows-TerminalServices-LocalSessionManager%4Operational.evtx"
)

type shownFields = map[event.Field]string

// sameEvents has one record from each source of a process start and of a logon.
var sameEvents = []struct {
	file, locator string
	action        event.Action
	want          shownFields
}{
	{sysmonFileAt, "581416", event.ProcessStarted, shownFields{
		event.Executable: `C:\Windows\System32\schtasks.exe`, event.PID: "9440", event.ParentPID: "7796", event.UserName: "TestUser",
		event.UserDomain: "DESKTOP-TMKU40H", event.SessionID: "0x2c929", event.Integrity: "high",
		event.ProcessGUID: "e4421c3a-6697-622a-0d04-000000000300", event.ParentExecutable: `C:\Windows\System32\cmd.exe`,
	}},
	{attackedLogs + "Security.evtx", "15688", event.ProcessStarted, shownFields{
		event.Executable: `C:\Windows\System32\lsass.exe`, event.PID: "768", event.ParentPID: "572", event.UserName: "",
		event.UserID: "S-1-5-18", event.SessionID: "0x3e7", event.Integrity: "system", event.ParentExecutable: `C:\Windows\System32\wininit.exe`,
	}},
	{"formats/linux/audit_enriched.log", "3371", event.ProcessStarted, shownFields{
		event.Executable: "/usr/bin/id", event.PID: "2219", event.ParentPID: "2176", event.UserName: "root", event.SessionID: "0x8",
		event.CommandLine: "id",
	}},
	{"memory/reveal-win10/pstree.txt", "1097", event.ProcessStarted, shownFields{
		event.Executable: `C:\Windows\system32\lsass.exe`, event.PID: "636", event.ParentPID: "492",
		event.CommandLine: `C:\Windows\system32\lsass.exe`,
	}},
	{attackedLogs + "Security.evtx", "328768", event.Logon, shownFields{
		event.UserName: "TestUser", event.UserDomain: "DESKTOP-TMKU40H", event.LogonType: event.Console, event.SourceIP: "127.0.0.1",
		event.SessionID: "0x84762", event.LinkedSessionID: "0x84842",
	}},
	{desktopLogAt, "19120", event.Logon, shownFields{
		event.UserName: "TestUser", event.UserDomain: "DESKTOP-TMKU40H", event.LogonType: event.Console, event.SourceIP: "",
	}},
	{"formats/linux/auth.log", "455", event.Logon, shownFields{
		event.UserName: "ubuntu", event.LogonType: event.SSH, event.SourceIP: "85.245.107.41", event.LogonMethod: "publickey",
	}},
	{"formats/linux/wtmp", "4224", event.Logon, shownFields{event.UserName: "mic", event.LogonType: event.SSH, event.SourceIP: "192.168.1.2"}},
}

func TestEverySourceGivesTheSameEvent(t *testing.T) {
	proved := map[event.Action]event.Fact{
		event.ProcessStarted: {Says: event.Executed, Role: event.Executable}, event.Logon: {Says: event.LoggedOn, Role: event.UserName},
	}
	for _, test := range sameEvents {
		a, in := inputFrom(t, corpus.Path(t, test.file), test.file)
		in.Modified = time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC) // a text log takes its year from this
		r, err := a.Record(t.Context(), in, test.locator)
		if err != nil {
			t.Fatal(test.file, err)
		}
		e, _ := EventOf(r)
		if e.Action != test.action || !e.Succeeded() || e.Timing != event.Exact || e.Time().IsZero() {
			t.Fatalf("%s shows %+v", test.file, e)
		}
		for field, want := range test.want {
			if got := e.Get(field); got != want {
				t.Errorf("%s: %s is %q, want %q", test.file, field, got, want)
			}
		}
		if got, want := Facts(r)[0], proved[test.action]; got.Says != want.Says || got.Role != want.Role {
			t.Errorf("%s proves %s of its %s", test.file, got.Says, got.Role)
		}
	}
}

func TestARecordsJSONHasItsEvents(t *testing.T) {
	files := map[string]bool{attackedLogs + "System.evtx": true}
	for _, test := range sameEvents {
		files[test.file] = true
	}
	var encoder Encoder
	for file := range files {
		a, in := inputFrom(t, corpus.Path(t, file), file)
		err := a.Each(t.Context(), in, func(r *record.Record) error {
			r.Source = &record.Source{ID: "source"}
			line := encoder.Append(nil, r)
			var got struct{ Events []map[string]any }
			if err := json.Unmarshal(line, &got); err != nil || !reflect.DeepEqual(got.Events, decodedEvents(r)) {
				t.Fatalf("%s (%v)\nwant %v", line, err, decodedEvents(r))
			}
			return nil
		})
		if err != nil {
			t.Fatal(file, err)
		}
	}
}

// A filter warns of any other word, and a pass that asks for one action must miss none of its events.
func TestEventsKeepToTheirVocabulariesAndAreFoundByAction(t *testing.T) {
	vocabularies := event.Vocabularies()
	for _, test := range sameEvents {
		a, in := inputFrom(t, corpus.Path(t, test.file), test.file)
		err := a.Each(t.Context(), in, func(r *record.Record) error {
			for _, e := range Events(r) {
				if !slices.Contains(EventsOf(r, e.Action), e) || !slices.Contains(vocabularies["event.action"], string(e.Action)) {
					t.Fatalf("%s: its %s is not found", test.file, e.Action)
				}
				for _, field := range []event.Field{event.LogonType, event.Direction, event.State} {
					if value := e.Get(field); value != "" && !slices.Contains(vocabularies[field.String()], value) {
						t.Fatalf("%s: %s is %q", test.file, field, value)
					}
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(test.file, err)
		}
	}
}

func decodedEvents(r *record.Record) (events []map[string]any) {
	for _, e := range Events(r) {
		fields := map[string]any{}
		for _, field := range e.Fields() {
			fields[field.Name] = strings.ToValidUTF8(field.Text, "\ufffd")
			var items []any
			for _, item := range field.Items {
				items = append(items, item)
				fields[field.Name] = items
			}
		}
		events = append(events, fields)
	}
	return events
}
