package hoststest

import (
	"path/filepath"
	"testing"
	"time"
)

// Intruder is the address from which the five-host intrusion comes.
const Intruder = "203.0.113.47"

// FiveHosts writes the evidence of an intrusion that goes from WS03 to WS05, APP01, FS01 and DC01, among
// six other machines. It is full of things that look like part of it, or that would put it out of order.
func FiveHosts(t testing.TB, folder string) {
	t.Helper()
	e := New(10, 6)
	ws03, ws05, admin := e.Named("WS03"), e.Named("WS05"), e.Named("ADMIN01")
	app, files, dc, sql := e.Named("APP01"), e.Named("FS01"), e.Named("DC01"), e.Named("SQL01")
	ws05.Name = "DESKTOP-7QK2"
	for _, m := range e.Machines {
		e.Install(m.System(), "CorpAgent", `"C:\Program Files\Corp IT\agent.exe"`)
	}
	e.Day()
	e.Day()
	ws05.Collect(t, filepath.Join(folder, "earlier", "DESKTOP-7QK2"))
	e.Rename(ws05, "WS05")
	e.Day()
	// The administrator fetches a patch in a way that a rule remarks on, long before the intrusion.
	e.Run(e.Desktop(admin.Desk, sql, Admin), `certutil.exe -urlcache -split -f http://patches.vendor.example/fix.exe C:\Users\Public\fix.exe`)
	for range 4 {
		e.Day()
	}
	e.SetClock(files, -3*time.Hour)

	e.Wait(time.Hour)
	shell := e.Plunder(e.Desktop(Outside(Intruder), ws03, "helpdesk"))
	e.Chore()
	e.signIn(ws03, ws03.User)
	e.Wait(10 * time.Minute)
	e.Run(e.Desktop(admin.Desk, ws05, Admin), "mmc.exe") // the administrator's first visit there, just before the intruder's
	e.Wait(time.Minute)
	shell = e.Plunder(e.Desktop(shell, ws05, "helpdesk"))

	e.Wait(10 * time.Minute)
	shell = e.Plunder(e.Implant(e.Map(shell, app, "svc-deploy")))

	e.Wait(10 * time.Minute)
	mapped := e.Map(shell, files, "svc-deploy")
	e.Connect(ws03, files, ws03.User) // from a compromised workstation, and nearer in time, but routine
	shell = e.Plunder(e.Implant(mapped))

	e.Wait(10 * time.Minute)
	e.Run(e.Desktop(admin.Desk, dc, Admin), "mmc.exe")
	e.Plunder(e.Desktop(shell, dc, Admin)) // with the administrator's own account
	e.Day()
	e.Collect(t, folder)
	ws03.Collect(t, filepath.Join(folder, "again", "WS03"))
}
