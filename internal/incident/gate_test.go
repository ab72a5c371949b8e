package incident_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/testkit/scenetest"
	"github.com/daubert-dfir/daubert/internal/verify"
)

// claimed is a link that is true or false by the way its scene was written.
type claimed struct {
	relation      link.Relation
	cause, effect trail
	why           string
}

// episode is one visit to a host. All use the same ids, account and file names, and differ in their folders, addresses and SIDs.
func episode(h, next *scenetest.Host, n int, random *rand.Rand) (truths, lies []claimed) {
	address, folder := fmt.Sprint("203.0.113.", 10+n), fmt.Sprintf(`C:\Data\d%d\`, n)
	pause := func() { h.Wait(time.Duration(3+random.IntN(20)) * time.Second) }
	truth := func(relation link.Relation, cause, effect trail) {
		truths = append(truths, claimed{relation, cause, effect, "true"})
	}
	lie := func(why string, relation link.Relation, cause, effect trail) {
		lies = append(lies, claimed{relation, cause, effect, why})
	}
	const backwards, otherFolder, otherAddress = "the effect before the cause", "a file of that name elsewhere", "another address"
	h.NextPID = 4000

	early := h.LogOn(admin, scenetest.Network, address, "-")
	early.LogOff()
	pause()
	failures := h.Guess(1, admin.Name, address, "-")
	s := h.Desktop(admin, address)
	truth(link.Guessed, failures, s.Trail)
	truth(link.Address, early.Trail, s.Trail)
	lie(backwards, link.Guessed, failures, early.Trail)

	shell, victim := s.Explorer.Run("cmd.exe"), s.Explorer.Run("notepad.exe")
	sibling, before, victimBefore := shell.Run("cmd.exe /k"), shell.Run(folder+"tool.exe"), victim.Connect("192.0.2.1", 443)
	pause()
	written := shell.Create(folder + "tool.exe")
	tool := shell.Run(folder + "tool.exe")
	call := tool.Connect(fmt.Sprint("198.51.100.", 10+n), 443)
	truth(link.Session, s.Trail, shell.Trail)
	truth(link.Parent, shell.Trail, tool.Trail)
	truth(link.Process, tool.Trail, call)
	truth(link.Dropped, written, tool.Trail)
	truth(link.Same, before.Trail, tool.Trail)
	lie("the sibling", link.Parent, sibling.Trail, tool.Trail)
	lie("the grandparent", link.Parent, s.Explorer.Trail, tool.Trail)
	lie("the sibling", link.Process, before.Trail, call)
	lie("the child", link.Process, tool.Run("hostname.exe").Trail, call)
	lie("the parent", link.Process, shell.Trail, call)
	lie("another session of the account", link.Session, early.Trail, shell.Trail)
	lie(backwards, link.Parent, tool.Trail, shell.Trail)
	lie(backwards, link.Dropped, written, before.Trail)
	for _, other := range []string{folder + `old\tool.exe`, "D" + folder[1:] + "tool.exe"} {
		namesake := shell.Run(other)
		lie(otherFolder, link.Dropped, written, namesake.Trail)
		lie(otherFolder, link.Same, tool.Trail, namesake.Trail)
	}

	script := shell.Create(folder + "job.ps1")
	truth(link.Dropped, script, shell.Run("powershell.exe -File "+folder+"job.ps1").Trail)
	if h.Sysmon {
		lie(otherFolder, link.Dropped, script, shell.Run("powershell.exe -File job.ps1").Trail[1:])
	}

	injection := tool.Inject(victim)
	pause()
	truth(link.Injected, injection, victim.Connect("192.0.2.2", 443))
	lie(backwards, link.Injected, injection, victimBefore)
	lie("the injector", link.Injected, injection, tool.Connect("192.0.2.2", 443))

	name, program := fmt.Sprint("sync", n), folder+"sync.exe"
	earlyStart := h.Services.Run(program)
	pause()
	command := shell.Run("sc.exe create " + name + " binPath= " + program)
	service := s.InstallService(name, program, "auto")
	truth(link.Named, command.Trail, service)
	truth(link.SoleSession, s.Trail, service)
	truth(link.Launched, service, h.Services.Run(program).Trail)
	lie(backwards, link.Launched, service, earlyStart.Trail)
	lie(otherFolder, link.Launched, service, h.Services.Run(folder+`old\sync.exe`).Trail)
	lie("a start by hand", link.Launched, service, s.Explorer.Run(program).Trail)
	lie("a session that has ended", link.SoleSession, early.Trail, service)
	lie(otherFolder, link.Named, shell.Run(`cmd.exe /c echo > `+folder+"run.bat").Trail, h.Svchost.Create(`C:\Scripts\run.bat`))
	pause()
	lie(backwards, link.Named, shell.Run("sc.exe query "+name).Trail, service)

	made := scenetest.Numbered("support", uint32(2000+n))
	creation := s.Manage(4720, made)
	truth(link.Account, creation, h.LogOn(made, scenetest.Network, address, "-").Trail)

	h.NextPID = tool.PID
	tool.End()
	pause()
	successor := s.Explorer.Run(tool.Command)
	lie("the id after its reuse", link.Process, tool.Trail, successor.Connect("192.0.2.3", 443))
	h.NextPID = 5000
	lie("the id after its reuse", link.Parent, tool.Trail, successor.Run("hostname.exe").Trail)

	// The owner comes in under the same account while the guessing goes on, and both use Network Level Authentication.
	failures = h.Guess(1, admin.Name, "-", fmt.Sprint("kali", n))
	front, ownersFront := h.LogOn(admin, scenetest.Network, "-", fmt.Sprint("kali", n)), h.LogOn(admin, scenetest.Network, "-", "ADMIN01")
	owner := h.Desktop(admin, office)
	lie(otherAddress, link.Guessed, failures, owner.Trail)
	lie(otherAddress, link.Guessed, failures, ownersFront.Trail)
	lie(otherAddress, link.Address, front.Trail, owner.Trail)
	lie(otherAddress, link.Address, s.Trail, owner.Trail)
	lie("a second open session", link.SoleSession, s.Trail, owner.InstallService("backup", `C:\Backup\agent.exe`, "auto"))
	lie("a second open session", link.Session, s.Trail, owner.Explorer.Run("cmd.exe").Trail)
	lie("a second open session", link.Named, shell.Run("schtasks.exe /query /tn nightly").Trail, owner.RegisterTask("nightly", "backup.exe"))
	lie(backwards, link.SoleSession, owner.Trail, service)
	s.LogOff()
	pause()
	lie("a session that has ended", link.SoleSession, s.Trail, owner.InstallService("print", `C:\Print\agent.exe`, "auto"))
	ownersService := owner.InstallService("scan", `C:\Scan\agent.exe`, "auto")
	truth(link.SoleSession, owner.Trail, ownersService)
	owner.LogOff()

	remote := h.LogOn(admin, scenetest.Network, address, "-")
	copied := remote.WriteToShare("ADMIN$", name+".exe", address)
	truth(link.Dropped, copied, h.Services.Run(`C:\Windows\`+name+".exe").Trail)
	lie(otherFolder, link.Dropped, copied, h.Services.Run(folder+name+".exe").Trail)
	remote.LogOff()

	departure := successor.Connect(next.Address, 445)
	arrival, stranger := next.LogOn(clerk, scenetest.Network, h.Address, "-"), next.LogOn(clerk, scenetest.Network, office, "-")
	truth(link.Hop, departure, arrival.Trail)
	lie(otherAddress, link.Hop, departure, stranger.Trail)
	return truths, lies
}

// episodes crosses each episode's causes with the others' effects: on another host, in another boot, or after the ids were reused.
func episodes(scene *scenetest.Scene, random *rand.Rand) (truths, lies []claimed) {
	hosts := []*scenetest.Host{scene.Windows("SRV01", "10.1.0.10"), scene.Windows("SRV02", "10.1.0.11")}
	var earlier [][]claimed
	for n := range 16 {
		h := hosts[n%2]
		if scene.Wait(2 * time.Hour); random.IntN(2) == 0 {
			h.Boot()
		}
		own, ownLies := episode(h, hosts[1-n%2], n, random)
		truths, lies = append(truths, own...), append(lies, ownLies...)
		for _, other := range earlier {
			for i, l := range own {
				lies = append(lies, claimed{l.relation, l.cause, other[i].effect, "an earlier visit"})
				lies = append(lies, claimed{l.relation, other[i].cause, l.effect, "a later visit"})
			}
		}
		earlier = append(earlier, own)
	}
	return truths, lies
}

func TestNoFalseLinkPassesTheGateAndEveryTrueOneDoes(t *testing.T) {
	refused := map[link.Relation]int{}
	for seed, sysmon := range []bool{true, false} {
		scene := scenetest.New(sysmon)
		truths, lies := episodes(scene, rand.New(rand.NewPCG(uint64(seed), 14)))
		c := triage(t, scene)
		gate, err := verify.NewGate(c.c, nil)
		must(t, err)
		defer gate.Close()
		all := slices.DeleteFunc(slices.Concat(truths, lies), func(l claimed) bool { return len(l.cause) == 0 || len(l.effect) == 0 })
		slices.SortStableFunc(all, func(a, b claimed) int { return strings.Compare(a.effect[0].Computer, b.effect[0].Computer) })
		wrong := map[string]int{}
		for _, l := range all {
			passed := c.passes(gate, l)
			if (passed > 0) != (l.why == "true") {
				wrong[fmt.Sprintf("%s (%s, events %d and %d)", l.relation, l.why, l.cause[0].EventID, l.effect[0].EventID)]++
			} else if passed == 0 {
				refused[l.relation] += len(l.cause) * len(l.effect)
			}
		}
		for sort, n := range wrong {
			t.Errorf("with Sysmon %v, the gate misjudges %d links of the sort %s", sysmon, n, sort)
		}
	}
	total := 0
	for _, relation := range link.Relations() {
		// Package verify tries requests, with a web server's log, and remote_tool_test.go a tool's sessions.
		if total += refused[relation]; refused[relation] == 0 && relation != link.Request && relation != link.RemoteTool {
			t.Errorf("no false %s link was tried", relation)
		}
	}
	if t.Logf("%d false links were refused", total); total < 10_000 {
		t.Error("that is too few")
	}
}

// passes counts the pairs of records, one of each end, that the gate links.
func (c *triaged) passes(gate *verify.Gate, l claimed) (n int) {
	for _, cause := range l.cause {
		for _, effect := range l.effect {
			from, to := c.ids[cause.Key()], c.ids[effect.Key()]
			if from == "" || to == "" {
				c.t.Fatalf("the case lacks %s or %s", cause.Key(), effect.Key())
			}
			_, holds, err := gate.Link(c.t.Context(), finding.Link{Relation: l.relation, From: from, Record: to})
			if must(c.t, err); holds {
				n++
			}
		}
	}
	return n
}
