package incident_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/hivetest"
	"github.com/daubert-dfir/daubert/internal/testkit/scenetest"
)

// These scenes have no record of processes in the logs, only the traces that Windows keeps anyway.

func (c *triaged) story() (text string) {
	for _, s := range c.steps() {
		if s.Outcome != event.Failure {
			text += s.Text + " " + s.Command() + "\n"
		}
	}
	return text
}

func TestPrefetchShowsThatTheIntrudersServiceRan(t *testing.T) {
	h := newHost(false)
	breakIn(h).InstallService("sync", `C:\Apps\sync.exe`, "auto")
	h.Append(h.Name+"/C/PECmd_Output.csv", []byte(`ExecutableName,Hash,RunCount,LastRun,FilesLoaded
SYNC.EXE,1A2B3C4D,3,2025-03-05 08:00:00,\VOLUME{01d0-aa}\APPS\SYNC.EXE
SYNC.EXE,5E6F7A8B,9,2025-03-09 08:00:00,\VOLUME{01d0-aa}\OTHER\SYNC.EXE
`))
	c := triage(t, h.Scene)
	c.wantIn(c.question("last").Short, "2025-03-05 08:00:00")
	c.wantIn(c.indicators(), `C:\Apps\sync.exe executed`)
}

func TestTheRegistryShowsWhatWasOpenedAndWhatStartsTheIntrudersFile(t *testing.T) {
	h := newHost(false)
	opened := func(path string) string {
		return fmt.Sprintf(`[F00000000][T%016X][O00000000]*%s`, wintype.Ticks(h.Now), path)
	}
	before := opened(`C:\Shared\rota.xlsx`)
	h.Wait(time.Hour)
	s := breakIn(h)
	s.InstallService("sync", `C:\Apps\sync.exe`, "auto")
	during := opened(`C:\Finance\plans.xlsx`)
	h.Wait(time.Minute)
	s.LogOff()
	h.Wait(time.Hour)
	h.Append(h.Name+"/C/Users/Administrator/NTUSER.DAT", hivetest.Build(hivetest.Keys{
		`Software\Microsoft\Office\16.0\Excel\File MRU`:      {"Item 1": opened(`C:\Shared\leave.xlsx`), "Item 2": during, "Item 3": before},
		`Software\Microsoft\Windows\CurrentVersion\Run`:      {"SyncTray": `C:\Apps\sync.exe`, "Chat": `C:\Other\sync.exe`},
		`Software\Microsoft\Windows\CurrentVersion\Explorer`: {},
	}))
	c := triage(t, h.Scene)
	c.wantIn(c.answer("data"), "plans.xlsx")
	c.wantIn(c.answer("persistence"), "SyncTray")
	c.wantNotIn(c.story(), "rota.xlsx", "leave.xlsx", "Chat")
	c.wantNotIn(c.indicators(), "plans.xlsx")
}

func TestAJumpListShowsWhatWasOpenedInTheSession(t *testing.T) {
	const list = "C/Users/Administrator/AppData/Roaming/Microsoft/Windows/Recent/AutomaticDestinations/9b9cdc69c1c24e2b.automaticDestinations-ms"
	content := corpus.Read(t, "intrusions", "szechuan-dc", list)
	alone := scenetest.New(false)
	alone.Append("SRV01/"+list, content)
	isDocument := func(path string) bool { return filepath.Ext(winpath.Base(path)) != "" && !programs.IsCode(path) }
	var opened event.Event
	for _, r := range triage(t, alone).records {
		if e, _ := artifact.EventOf(r, event.FileOpened); e.Record != nil && e.Succeeded() && isDocument(e.Get(event.FilePath)) {
			opened = e
		}
	}
	if opened.Record == nil {
		t.Fatal("the list has no document")
	}
	for name, isTheirs := range map[string]bool{"Administrator": true, "clerk": false} {
		scene := scenetest.New(false)
		scene.Now = opened.Time().Add(-10 * time.Minute)
		h := scene.Windows("SRV01", "10.1.0.10")
		h.Append("SRV01/"+list, content)
		h.Guess(30, name, intruder, "-")
		h.Desktop(scenetest.User(name), intruder)
		if c := triage(t, scene); isTheirs {
			c.wantIn(c.answer("data"), opened.Get(event.FilePath))
		} else {
			c.wantNotIn(c.story(), opened.Get(event.FilePath))
		}
	}
}

func TestMemoryAloneShowsATreeAndItsConnections(t *testing.T) {
	scene := scenetest.New(false)
	scene.Append("SRV01/windows.pslist.csv", []byte(`TreeDepth,PID,PPID,ImageFileName,CreateTime,ExitTime
0,4,0,System,2025-03-03 06:00:00 UTC,
0,2000,1900,explorer.exe,2025-03-03 08:00:00 UTC,
0,2100,2400,notepad.exe,2025-03-03 08:30:00 UTC,
0,2200,2000,firefox.exe,2025-03-03 08:40:00 UTC,
0,2400,2000,quarterlyrepor,2025-03-03 10:00:00 UTC,
0,2500,2400,rundll32.exe,2025-03-03 10:05:00 UTC,
0,2600,2400,cmd.exe,2025-03-03 10:06:00 UTC,
`))
	scene.Append("SRV01/windows.cmdline.csv", []byte(`TreeDepth,PID,Process,Args
0,2400,quarterlyrepor,C:\Tools\quarterlyreport.exe
0,2500,rundll32.exe,rundll32.exe C:\Windows\System32\comsvcs.dll MiniDump 712 C:\Users\Public\l.dmp full
`))
	scene.Append("SRV01/windows.netscan.csv", []byte(`TreeDepth,Offset,Proto,LocalAddr,LocalPort,ForeignAddr,ForeignPort,State,PID,Owner,Created
0,0xe001,TCPv4,10.1.0.10,50123,198.51.100.7,443,ESTABLISHED,2400,quarterlyrepor,2025-03-03 10:01:00 UTC
0,0xe002,TCPv4,10.1.0.10,50124,192.0.2.80,443,ESTABLISHED,2200,firefox.exe,2025-03-03 10:02:00 UTC
`))
	c := triage(t, scene)
	c.wantIncidents(1)
	c.wantIn(c.story(), "quarterlyrepor", "cmd.exe", controlServer)
	// Notepad's parent had the id before.
	c.wantNotIn(c.story(), "notepad", "firefox", "explorer")
	c.wantIn(c.question("start").Short, "10:00:00")
}

// exported gives a Windows event as evtx_dump does.
func exported(r *record.Record) map[string]any {
	parts := map[bool]map[string]any{true: {}, false: {}}
	for _, field := range r.Fields {
		var value any = field.Text
		if field.Items != nil {
			value = field.Items
		}
		parts[artifact.IsBookkeeping(r, field.Name)][field.Name] = value
	}
	return map[string]any{"Event": map[string]any{"System": parts[true], "EventData": parts[false]}}
}

// The controller was built, renamed, promoted and filled with accounts in the 34 hours before the intrusion.
func TestARealControllerBeforeItsIntrusionHasNoIncident(t *testing.T) {
	before := time.Date(2020, 9, 19, 3, 15, 0, 0, time.UTC)
	whole := triageFolder(t, corpus.Path(t, "intrusions", "szechuan-dc", "C"))
	whole.wantIncidents(1)
	scene, written := scenetest.New(false), 0
	for _, r := range whole.records {
		if channel, _ := artifact.LogOf(r); channel != "" && r.Time.Before(before) {
			line, err := json.Marshal(exported(r))
			must(t, err)
			scene.Append("events.jsonl", append(line, '\n'))
			written++
		}
	}
	folder := scene.Write(t)
	sigma := []string{corpus.Path(t, "sigma", "rules"), corpus.Path(t, "sigma", "rules-emerging-threats"), corpus.Path(t, "sigma", "rules-threat-hunting")}
	for _, rules := range [][]string{nil, sigma} {
		c := triageFolder(t, folder, rules...)
		c.wantNothingFound()
		kinds := map[string]bool{}
		for _, e := range c.Explained {
			kinds[e.Kind] = true
		}
		if len(c.records) != written || !kinds["promotion"] {
			t.Errorf("%d of %d records were read, and the explanations are %v", len(c.records), written, slices.Collect(maps.Keys(kinds)))
		}
	}
}

func TestWhereOnlyTheRegistryShowsAServiceItsStartSaysWhetherItStays(t *testing.T) {
	h := newHost(true)
	shell := breakIn(h).Explorer.Run("cmd.exe")
	for _, service := range [][2]string{{"passing", "3"}, {"staying", "2"}} {
		key, program := `HKLM\System\CurrentControlSet\Services\`+service[0], `C:\Apps\`+service[0]+".exe"
		shell.Create(program)
		h.Services.Set(key+`\Start`, "DWORD (0x0000000"+service[1]+")")
		h.Services.Set(key+`\ImagePath`, program)
	}
	c := triage(t, h.Scene)
	c.wantIn(c.question("persistence").Short, "service staying")
	c.wantNotIn(c.question("persistence").Short, "passing")
}
