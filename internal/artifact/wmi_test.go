package artifact

import (
	"bytes"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

const (
	wmiSamplePath = "C/Windows/System32/wbem/Repository/OBJECTS.DATA"
	// Where the attacked host's two bindings lie.
	wmiIntruderBinding, wmiDefaultBinding = "1213948", "1357656"
)

func wmiSample(t *testing.T, change func(objects []byte, in *Input)) map[string]*record.Record {
	a, in := inputFrom(t, corpus.Path(t, "cases/aptsim-win10", wmiSamplePath), wmiSamplePath)
	objects := corpus.Read(t, "cases/aptsim-win10", wmiSamplePath)
	change(objects, in)
	in.Data = bytes.NewReader(objects)
	records := parseAll(t, a, in)
	if damage, _ := in.Remarks(); len(records) != 6 || damage != nil {
		t.Fatalf("%d records, damage %q", len(records), damage)
	}
	return mftByLocator(records)
}

func TestWMIFindsTheIntrudersSubscription(t *testing.T) {
	records := wmiSample(t, func([]byte, *Input) {})
	r := records[wmiIntruderBinding]
	prefetchWant(t, r, map[string]string{
		"type": "binding", "state": "live", "windows_default": "false", "namespace": `ROOT\subscription`,
		"consumer_name": "KillProcess", "consumer_class": "ActiveScriptEventConsumer", "script_engine": "VBScript",
		"query": "SELECT * FROM Win32_ProcessStartTrace WHERE ProcessName = 'procexp64.exe'",
		"sid":   "S-1-5-21-2212929841-2730996645-2649195864-1000",
	})
	if !strings.Contains(r.Get("script"), "oProcess.Terminate()") || !wmiKind.Shows[0].When(r) ||
		wmiKind.Shows[0].When(records[r.Get("consumer_offset")]) {
		t.Errorf("got %+v", r.Fields)
	}
	prefetchWant(t, records[wmiDefaultBinding], map[string]string{"windows_default": "true", "consumer_name": "SCM Event Log Consumer"})
}

func TestWMIRecoversWhatAPageNoLongerLists(t *testing.T) {
	records := wmiSample(t, func(objects []byte, _ *Input) { clear(objects[148*8192+16:][:5*16]) })
	r := records[wmiIntruderBinding]
	prefetchWant(t, r, map[string]string{"state": "deleted", "script_engine": "VBScript"})
	if !r.Recovered || wmiKind.Shows[0].When(r) || records[wmiDefaultBinding].Recovered {
		t.Errorf("got %+v", r)
	}
}

func TestWMIWithoutCompanionsSaysThatItCannotTell(t *testing.T) {
	r := wmiSample(t, func(_ []byte, in *Input) { clear(in.Companions) })[wmiIntruderBinding]
	prefetchWant(t, r, map[string]string{"state": "unknown", "namespace": "", "script_engine": "VBScript"})
}

func TestWMIBorrowedNameIsNoDefault(t *testing.T) {
	r := wmiSample(t, func(objects []byte, _ *Input) {
		copy(objects, bytes.ReplaceAll(objects, []byte("from MSFT_SCMEventLogEvent"), []byte("from Win32_SomethingElse__")))
	})[wmiDefaultBinding]
	prefetchWant(t, r, map[string]string{"windows_default": "false"})
}

func TestWMIFakeFailsAloud(t *testing.T) {
	a, in := inputOf(t, wmiSamplePath, bytes.Repeat([]byte("text"), 5000))
	if err := a.Each(t.Context(), in, nil); err == nil || !strings.Contains(err.Error(), "not a WMI repository") {
		t.Errorf("got %v", err)
	}
}
