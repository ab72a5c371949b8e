package answers

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/query/linking"
)

// proof is how well a foothold is shown to exist, best first.
type proof int

const (
	recorded  proof = iota // the system recorded it
	commanded              // a command to make it ran
	removed                // security software acted on it
)

const (
	kindTask     = "scheduled task"
	kindService  = "service"
	kindWMI      = "WMI subscription"
	kindValue    = "registry value"
	kindAccount  = "account"
	kindEntry    = "start-up entry"
	kindCron     = "cron entry"
	kindKeys     = "SSH key in"
	kindWebShell = "web shell"
)

// foothold is a way to stay on a host or return to it.
type foothold struct {
	// kind is empty for one that only a rule names; name is then the rule's title.
	kind, name, host string
	// runs is what it starts, and changes what was done to an account.
	runs    string
	changes []string
	proof   proof
	// manual marks what does not start by itself, and undone what was deleted again. Neither will run again.
	manual, undone bool
	// inDomain marks an account that a command sought in the domain, and not on its host.
	inDomain          bool
	findings, records []string
}

// setUp lists all that the steps set up, each thing once, the best proved first.
func setUp(steps []*incident.Step, signs map[string]*sign) (all []*foothold) {
	byKey, told := map[[3]string]*foothold{}, map[string]bool{}
	shownBy := map[[3]string][]*incident.Step{}
	shells := webShells(steps, signs)
	for _, s := range steps {
		f := cmp.Or(footholdOf(s), commandedBy(s, signs))
		if shells[strings.ToLower(pageOf(s))] {
			f = &foothold{kind: kindWebShell, name: pageOf(s)}
		}
		// What planted a web shell left nothing else in place.
		if f == nil && s.Is(event.WebRequest) && len(shells) > 0 {
			for _, id := range s.Findings {
				told[id] = true
			}
		}
		if f == nil || f.name == "" {
			continue
		}
		f.host, f.findings, f.records = s.Host, s.Findings, s.Records[:1]
		if len(s.Destinations) > 0 && f.kind != kindAccount {
			f.host = s.Destinations[0].Name
		}
		for _, id := range s.Findings {
			told[id] = true
		}
		shownBy[f.key()] = append(shownBy[f.key()], s)
		if known := byKey[f.key()]; known != nil {
			known.merge(f)
		} else {
			byKey[f.key()], all = f, append(all, f)
		}
	}
	for key, own := range shownBy {
		byKey[key].undone = byKey[key].undone || areAllDeleted(own)
	}
	// The last word on a thing's state holds.
	for _, s := range steps {
		if f := stateOf(s); f != nil && byKey[f.key()] != nil {
			byKey[f.key()].manual = f.manual
		}
	}
	all = append(all, namedByRules(steps, signs, told)...)
	slices.SortStableFunc(all, func(a, b *foothold) int { return int(a.proof - b.proof) })
	return all
}

// areAllDeleted reports whether the registry lost each recorded copy of a thing, and no later command asked for it again.
func areAllDeleted(steps []*incident.Step) bool {
	var last *incident.Deletion
	for _, s := range steps {
		if s.Deleted != nil {
			last = s.Deleted
		} else if footholdOf(s) != nil || last != nil && s.Time.After(last.Time) {
			return false
		}
	}
	return last != nil
}

// stateOf gives the thing of which a step tells whether it starts by itself, or nil.
func stateOf(s *incident.Step) *foothold {
	f := footholdOf(s)
	if s.Is(event.ServiceChanged) {
		f = &foothold{kind: kindService, name: s.Get(event.Name)}
	} else if s.Is(event.TaskChanged) {
		f = &foothold{kind: kindTask, name: s.Get(event.Name)}
	}
	if f == nil || s.Get(event.State) == "" {
		return nil
	}
	f.host, f.manual = s.Host, f.manual || s.Get(event.State) != event.Automatic
	return f
}

// namedByRules lists the findings about persistence whose records do not say what they left in place.
func namedByRules(steps []*incident.Step, signs map[string]*sign, told map[string]bool) (found []*foothold) {
	byKey := map[[3]string]*foothold{}
	for _, step := range steps {
		for _, id := range step.Findings {
			s := signs[id]
			// An at job runs once, and the changes of an account are told with it.
			if s == nil || told[id] || !s.is("persistence") || slices.Contains(s.techniques, "T1053.002") || step.Action.Category() == event.IAM {
				continue
			}
			if s.weight.Role == finding.Consequence || s.outcome == finding.OutcomeAttempted || severity.Rank(s.Severity) < severity.Rank("medium") {
				continue
			}
			f := &foothold{name: cmp.Or(s.staying, s.headline), host: s.host, runs: cmp.Or(s.quote(), step.Subject()), proof: commanded}
			f.findings, f.records = []string{id}, step.Records[:1]
			if s.outcome == finding.OutcomeBlocked {
				f.proof = removed
			}
			told[id] = true
			key := [3]string{f.host, f.name, f.runs}
			if known := byKey[key]; known != nil {
				known.merge(f)
			} else {
				byKey[key], found = f, append(found, f)
			}
		}
	}
	return found
}

// The at command names its jobs so, and they run once.
var atJob = regexp.MustCompile(`^\\?At\d+$`)

func footholdOf(s *incident.Step) *foothold {
	name, runs, key := s.Get(event.Name), cmp.Or(s.Command(), s.Get(event.RegistryData)), s.Get(event.RegistryPath)
	service, value := linking.ServiceValue(key)
	isServiceCode := slices.Contains([]string{"imagepath", `parameters\servicedll`}, strings.ToLower(value))
	switch {
	case s.Is(event.ServiceInstalled):
		return &foothold{kind: kindService, name: name, runs: cmp.Or(s.Get(event.Module), runs)}
	case s.IsCronJob():
		file, _, _ := strings.Cut(name, ":")
		return &foothold{kind: kindCron, name: file, runs: runs}
	case s.Is(event.KeyAuthorized):
		return &foothold{kind: kindKeys, name: s.Subject(), runs: s.Get(event.Key)}
	case s.Is(event.TaskRegistered, event.TaskDeleted):
		return &foothold{kind: kindTask, name: name, runs: runs, undone: s.Action == event.TaskDeleted, manual: atJob.MatchString(name)}
	case s.Is(event.WMISubscribed):
		name = strings.Trim(name[strings.LastIndex(name, "=")+1:], `\" `)
		return &foothold{kind: kindWMI, name: name, runs: cmp.Or(runs, s.Get(event.Module))}
	case incident.SetsAutostart(s) && isServiceCode:
		return &foothold{kind: kindService, name: service, runs: runs}
	case incident.SetsAutostart(s) && key != "":
		return &foothold{kind: kindValue, name: strings.TrimSuffix(key, `\`), runs: runs}
	case s.Is(event.AutostartSet):
		return &foothold{kind: kindEntry, name: s.Subject(), runs: cmp.Or(runs, s.Get(event.Module))}
	case s.Is(event.FileCreated) && strings.Contains(strings.ToLower(s.Subject()), `\start menu\programs\startup\`):
		return &foothold{kind: kindEntry, name: s.Subject()}
	}
	return accountChange(s)
}

func accountChange(s *incident.Step) *foothold {
	f := &foothold{kind: kindAccount, name: cmp.Or(s.Target.Name, s.Target.SID)}
	switch {
	case s.Is(event.AccountCreated):
		f.changes = []string{created}
	case s.Is(event.AccountEnabled):
		f.changes = []string{enabled}
	case s.Is(event.PasswordSet):
		f.changes = []string{newPassword}
	case s.Is(event.MemberAdded) && !account.IsEveryones(s.Get(event.GroupID)):
		f.changes = []string{"added to " + s.Get(event.GroupName)}
	case s.Is(event.AccountDeleted):
		f.undone = true
	default:
		return nil
	}
	return f
}

const created, enabled, newPassword = "created", "enabled", "given a new password"

func commandedBy(s *incident.Step, signs map[string]*sign) *foothold {
	if !s.Is(event.ProcessStarted, event.CommandEntered) {
		return nil
	}
	var staying, blocked bool
	for _, id := range s.Findings {
		if sign := signs[id]; sign != nil {
			staying = staying || sign.is("persistence")
			blocked = blocked || sign.outcome == finding.OutcomeBlocked
		}
	}
	f := fromCommand(s.Command())
	if f == nil || f.kind == kindValue && !staying && !artifact.IsAutostart(f.name) {
		return nil
	}
	if blocked {
		f.proof = removed
	}
	return f
}

// key is equal for one thing, whatever root or letter case a log gives it.
func (f *foothold) key() [3]string {
	name := strings.ToLower(strings.TrimLeft(f.name, `\`))
	if f.kind == kindValue {
		name = linking.RegistryValue(f.name).Name
	}
	return [3]string{f.host, f.kind, name}
}

// merge takes a later step's word on the same thing.
func (f *foothold) merge(later *foothold) {
	f.findings, f.records = with(slices.Clone(f.findings), later.findings...), with(slices.Clone(f.records), later.records...)
	// A command to delete a host's account leaves the domain's of the same name.
	if later.undone && later.proof == commanded && f.inDomain && !later.inDomain {
		return
	}
	if f.undone = later.undone; later.undone {
		return
	}
	if later.proof < f.proof {
		f.name, f.proof, f.runs, f.changes, f.manual = later.name, later.proof, cmp.Or(later.runs, f.runs), nil, later.manual
	}
	if later.proof == f.proof {
		f.changes, f.manual = with(f.changes, later.changes...), f.manual || later.manual
	}
	f.runs = cmp.Or(f.runs, later.runs)
	// Making an account enables it and gives it a password.
	if slices.Contains(f.changes, created) {
		f.changes = slices.DeleteFunc(f.changes, func(change string) bool { return change == enabled || change == newPassword })
	}
}

// stays reports whether it will run again, or let the intruder back in.
// A link that is not read, or another unit, can start a systemd unit whose own file does not ask for it.
func (f *foothold) stays() bool {
	isUnit := f.kind == kindService && strings.HasSuffix(f.name, ".service")
	return !f.undone && (!f.manual || isUnit)
}

func (f *foothold) title() string {
	if f.kind == "" {
		return f.name
	}
	return "the " + f.kind + " " + words.Clip(winpath.Base(f.name), 60)
}

func (f *foothold) label() string {
	if f.inDomain {
		return "the domain account " + words.Clip(f.name, 200)
	}
	return "the " + f.kind + " " + words.Clip(f.name, 200) + " on " + f.host
}

func (f *foothold) cite(text string) Statement {
	return Statement{Text: words.Sentence(text), Quote: words.Clip(f.runs, 400), Findings: f.findings, Records: f.records}
}

// fate says what became of an account.
func (f *foothold) fate() string {
	changes := slices.Clone(f.changes)
	if f.undone {
		changes = append(changes, "deleted")
	}
	if f.proof == recorded {
		return "was " + words.List(changes, len(changes))
	}
	return "was named in commands to have it " + words.List(changes, len(changes))
}

func (f *foothold) statement() Statement {
	done := cmp.Or(words.List(f.changes, 4), "set up")
	asked := "A command was run to set up " + f.label() + "."
	if f.kind == kindAccount {
		asked = "A command was run to have " + f.label() + " " + done + "."
	}
	switch {
	case f.kind == "" && f.proof == removed:
		return f.cite("On " + f.host + ", blocked or removed by security software: " + f.name + ".")
	case f.kind == "":
		return f.cite("On " + f.host + ": " + f.name + ". The cited records do not show what it left in place.")
	case f.proof == recorded:
		return f.cite(f.label() + " was " + done + ".")
	case f.proof == removed:
		return f.cite(asked + " Security software blocked or removed it.")
	}
	return f.cite(asked + " The cited records do not show its result.")
}

func (f *foothold) remedy() Statement {
	opened := slices.Contains(f.changes, created) || slices.Contains(f.changes, enabled)
	switch {
	case f.kind == "":
		return f.cite("On " + f.host + ", look for what this left in place, and remove it: " + f.name + ".")
	case f.kind == kindAccount && f.proof != recorded:
		return f.cite("Check whether " + f.label() + " was " + words.List(f.changes, 4) + ", as a command asked. If so, undo that.")
	case f.kind == kindAccount && opened && !strings.EqualFold(f.name, "krbtgt"):
		return f.cite("Disable " + f.label() + ", which the intruder " + words.List(f.changes, 4) + ".")
	case f.kind == kindAccount:
		return f.cite("Undo what was done to " + f.label() + " (" + words.List(f.changes, 4) + "), and reset its password.")
	case f.proof == removed:
		return f.cite("Check that " + f.label() + " is gone.")
	}
	return f.cite("Keep a copy of " + f.label() + ", if it is there, and remove it.")
}
