package incident_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/testkit/scenetest"
)

const anyDesk = `"C:\Program Files (x86)\AnyDesk\AnyDesk.exe" --service`

func logAnyDesk(h *scenetest.Host, lines ...string) {
	for _, line := range lines {
		h.Wait(time.Second)
		text := fmt.Sprintf("   info %s       gsvc   4628   3528   23   %s\r\n", h.Now.Format("2006-01-02 15:04:05.000"), line)
		h.Append(h.Name+"/C/ProgramData/AnyDesk/ad_svc.trace", []byte(text))
	}
}

func callAnyDesk(h *scenetest.Host, id, address string, then ...string) {
	logAnyDesk(h, "anynet.any_socket - Client-ID: "+id+" (FPR: 67a8dcc336a1).",
		"anynet.any_socket - Logged in from "+address+":41314 on relay ad3345a7.")
	logAnyDesk(h, then...)
	h.Wait(time.Minute)
}

const (
	admitted = "app.session - 3: Authenticated with correct passphrase."
	refused  = "app.session - 3: Passphrase not accepted."
	closed   = "app.session - 5: Session closed by remote side"
)

func TestARemoteAccessSessionIsTheWayIn(t *testing.T) {
	const helpDesk = "192.0.2.44"
	for name, c := range map[string]struct {
		parent string
		call   func(h *scenetest.Host)
		wayIn  bool
	}{
		"under the tool":          {anyDesk, func(h *scenetest.Host) { callAnyDesk(h, "111222333", intruder, admitted) }, true},
		"only the call is logged": {anyDesk, func(h *scenetest.Host) { callAnyDesk(h, "111222333", intruder) }, true},
		"the list has the answer": {`C:\Windows\explorer.exe`, func(h *scenetest.Host) {
			row := "Incoming    " + h.Now.Format("2006-01-02, 15:04") + "    Passwd    111222333    111222333\r\n"
			h.Append(h.Name+"/C/ProgramData/AnyDesk/connection_trace.txt", []byte(row))
			callAnyDesk(h, "111222333", intruder)
		}, true},
		"it was refused": {anyDesk, func(h *scenetest.Host) { callAnyDesk(h, "111222333", intruder, refused) }, false},
		"it had ended":   {anyDesk, func(h *scenetest.Host) { callAnyDesk(h, "111222333", intruder, admitted, closed) }, false},
		"the help desk looks on": {`C:\Windows\explorer.exe`, func(h *scenetest.Host) {
			callAnyDesk(h, "999888777", helpDesk, admitted)
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(true)
			parent := h.LogOn(clerk, 2, "-", h.Name).Running(c.parent)
			callAnyDesk(h, "999888777", helpDesk, admitted, closed)
			h.Wait(3 * day)
			c.call(h)
			dump, survey := parent.Run("cmd.exe").DumpLSASS(), parent.Run("nltest.exe /domain_trusts")
			got := triage(t, h.Scene)
			got.wantIncidents(1)
			got.wantSteps(dump.Trail)
			got.wantNotIn(got.answer("entry")+got.indicators(), helpDesk)
			if !c.wayIn {
				got.wantNotIn(got.answer("entry")+got.indicators(), intruder)
				return
			}
			got.wantSteps(survey.Trail)
			got.wantIn(got.answer("entry"), "hrough AnyDesk from "+intruder, "111222333")
			got.wantIn(got.indicators(), intruder)
		})
	}
}

func TestARemoteAccessSessionAloneIsNoIncident(t *testing.T) {
	h := newHost(true)
	desktop := h.LogOn(clerk, 2, "-", h.Name).Running(`C:\Windows\explorer.exe`)
	callAnyDesk(h, "111222333", intruder, admitted)
	desktop.Run("cmd.exe").Run("ipconfig.exe /all")
	triage(t, h.Scene).wantNothingFound()
}
