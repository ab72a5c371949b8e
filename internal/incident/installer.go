package incident

import (
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
)

func installation(v *visit, i *item) ([]string, string) {
	// Anyone can hand msiexec a package, so only what it leaves among the installed programs is put down to it.
	records, name := startedBy(i, func(p *query.Process) bool {
		return (i.isAct || p != i.process) && programs.IsInstaller(p.Executable)
	})
	product := len(i.runs) > 0 && !slices.ContainsFunc(i.runs, func(file string) bool { return !programs.IsProduct(file) })
	ordinary := len(i.findings) > 0 && v.weights[i.findings[0]].Role == finding.Administration
	if records != nil && (programs.Stem(name) != "msiexec" || product || programs.IsProduct(i.writes) || ordinary) {
		return records, name
	}
	isSettingUp := func(p *query.Process) bool { return v.installs[p] != nil && i.at.Sub(p.Started) <= setupTime }
	if setup := ancestorOf(i, isSettingUp); setup != nil {
		return v.installs[setup].records, winpath.Base(setup.Executable)
	}
	installed := v.near(i, reconfiguration, event.ProgramInstalled, func(a *item) bool { return a.timing == event.Exact && len(a.names) > 0 })
	if installed == nil || !product {
		return nil, ""
	}
	return installed.records, "the package " + installed.names[0]
}

// A backdoor copies itself and a library or two. A product has more files than that.
const fewestProductFiles = 5

// findSetupPrograms knows a maker's own installer by what it does, since anything can be called setup.exe: it or its helpers enter a
// product in Windows' list, or fill a folder of products.
func (v *visit) findSetupPrograms() {
	v.installs = map[*query.Process]*item{}
	written := map[*query.Process]int{}
	for _, a := range v.acts {
		if programs.IsCode(a.writes) && programs.IsProduct(a.writes) {
			written[a.process]++
		}
		if a.action != event.ProgramInstalled && written[a.process] < fewestProductFiles {
			continue
		}
		for p := a.process; maySetUp(p) && a.at.Sub(p.Started) <= setupTime && v.installs[p] == nil; p = p.Parent {
			v.installs[p] = a
		}
	}
}

// maySetUp is false for what starts an installer and has other business.
func maySetUp(p *query.Process) bool {
	return p != nil && !isHub(p) && !programs.IsTool(p.Executable) && !programs.IsServer(p.Executable) && !isDeliverer(p)
}
