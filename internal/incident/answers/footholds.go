package answers

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// proof is how well a foothold is shown to exist, best first.
type proof int

const (
	recorded  proof = iota // the system recorded it
	commanded              // a command to make it ran
	removed                // security software acted on it
)

const (
	kindTask    = "scheduled task"
	kindService = "service"
	kindWMI     = "WMI subscription"
	kindValue   = "registry value"
	kindAccount = "account"
	kindEntry   = "start-up entry"
)

// foothold is a way to stay on a host or return to it.
type foothold struct {
	// kind is empty for one that only a rule names; name is then the rule's title.
	kind, name, host string
	// runs is what it starts, and changes what was done to an account.
	runs              string
	changes           []string
	proof             proof
	findings, records []string
}

func footholds(signs []*sign) (all []*foothold) {
	known := accountsIn(signs)
	for _, s := range signs {
		found := s.footholds(known)
		for _, f := range found {
			f.host, f.findings = s.host, []string{s.id}
			if i := slices.IndexFunc(all, f.same); i >= 0 {
				all[i].merge(f)
			} else {
				all = append(all, f)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *foothold) int { return int(a.proof - b.proof) })
	return all
}

func (s *sign) footholds(accounts *account.Directory) (found []*foothold) {
	for _, f := range s.facts {
		made := cmp.Or(persisted(f), accountChange(f, accounts))
		if made == nil && f.says == artifact.Executed && s.is("persistence") {
			made = fromCommand(CommandOf(f.Record))
		}
		if made != nil {
			made.records = []string{f.ID()}
			if made.proof == commanded && s.outcome == finding.OutcomeBlocked {
				made.proof = removed
			}
			found = append(found, made)
		}
	}
	if len(found) == 0 && s.is("persistence") {
		found = []*foothold{{name: cmp.Or(s.staying, s.headline), runs: s.quote(), proof: commanded}}
		if s.outcome == finding.OutcomeBlocked {
			found[0].proof = removed
		}
	}
	return found
}

func (f *foothold) same(other *foothold) bool {
	return f.kind == other.kind && f.host == other.host &&
		strings.EqualFold(strings.TrimLeft(f.name, `\`), strings.TrimLeft(other.name, `\`))
}

func (f *foothold) merge(other *foothold) {
	if other.proof < f.proof {
		f.name, f.proof, f.runs, f.changes = other.name, other.proof, cmp.Or(other.runs, f.runs), nil
	}
	if other.proof == f.proof {
		f.changes = with(f.changes, other.changes...)
	}
	f.runs, f.findings = cmp.Or(f.runs, other.runs), with(f.findings, other.findings...)
	f.records = with(f.records, other.records...)
}

func persisted(f fact) *foothold {
	if f.says != artifact.Persisted {
		return nil
	}
	e := f.event
	name, runs := e.Get(event.Name), cmp.Or(e.Get(event.Command), e.Get(event.Program))
	switch {
	case e.Is(event.ServiceInstalled) && name != "":
		return &foothold{kind: kindService, name: name, runs: cmp.Or(e.Get(event.Module), runs)}
	case e.Is(event.TaskRegistered) && name != "":
		return &foothold{kind: kindTask, name: name, runs: runs}
	case e.Is(event.WMISubscribed):
		name = cmp.Or(name, f.subject)
		name = strings.Trim(name[strings.LastIndex(name, "=")+1:], `\" `)
		return &foothold{kind: kindWMI, name: name, runs: cmp.Or(runs, e.Get(event.Module))}
	case e.Get(event.RegistryPath) != "":
		return &foothold{kind: kindValue, name: strings.TrimSuffix(e.Get(event.RegistryPath), `\`), runs: runs}
	}
	return &foothold{kind: kindEntry, name: f.subject, runs: e.Get(event.Command)}
}

// accountsIn learns the accounts that cited records name, since a group's event often has only the SID.
func accountsIn(signs []*sign) *account.Directory {
	known := &account.Directory{}
	for _, s := range signs {
		for _, f := range s.facts {
			known.Learn(account.TargetOf(f.event))
			known.Learn(account.Of(f.event))
		}
	}
	return known
}

func accountChange(f fact, known *account.Directory) *foothold {
	change := map[event.Action]string{
		event.AccountCreated: "created", event.AccountEnabled: "enabled", event.MemberAdded: "added to " + f.event.Get(event.GroupName),
	}[f.event.Action]
	if change == "" || !f.event.Succeeded() {
		return nil
	}
	changed := account.TargetOf(f.event)
	if f.event.Is(event.MemberAdded) {
		changed = known.Resolve(changed)
	}
	return &foothold{kind: kindAccount, name: cmp.Or(changed.Name, changed.SID), changes: []string{change}}
}

var argument = regexp.MustCompile(`(?:"(?:\\"[^\s]|[^"])*"|[^\s"])+`)

// arguments splits a Windows command line well enough to read the names in it.
func arguments(command string) []string {
	words := argument.FindAllString(words.Clip(command, 8192), -1)
	for i, word := range words {
		if len(word) > 1 && word[0] == '"' && word[len(word)-1] == '"' {
			words[i] = word[1 : len(word)-1]
		}
	}
	return words
}

func programOf(word string) string {
	return strings.TrimSuffix(strings.ToLower(winpath.Base(word)), ".exe")
}

// fromCommand reads what one of Windows' own tools was told to set up, also where a shell or PsExec passed it on.
func fromCommand(command string) *foothold {
	words := arguments(command)
	for i := range words {
		if f := fromTool(programOf(words[i]), words[i+1:]); f != nil && f.name != "" {
			f.proof = commanded
			return f
		}
	}
	return nil
}

func fromTool(program string, words []string) *foothold {
	find := func(option string) int {
		return slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(strings.TrimLeft(word, "/-"), option) })
	}
	word := func(i int) string { return strings.Join(words[min(i, len(words)):min(i+1, len(words))], "") }
	after := func(option string) string {
		if i := find(option); i >= 0 {
			return word(i + 1)
		}
		return ""
	}
	switch net := program == "net" || program == "net1"; {
	case program == "schtasks" && find("create") >= 0:
		return &foothold{kind: kindTask, name: after("tn"), runs: after("tr")}
	case program == "sc":
		return &foothold{kind: kindService, name: after("create"), runs: after("binpath=")}
	case program == "new-service":
		return &foothold{kind: kindService, name: after("name"), runs: after("binarypathname")}
	case program == "register-scheduledtask":
		return &foothold{kind: kindTask, name: after("taskname")}
	case program == "reg" && find("add") == 0:
		return &foothold{kind: kindValue, name: strings.TrimSuffix(word(1)+`\`+after("v"), `\`), runs: after("d")}
	case net && find("user") == 0 && find("add") > 0:
		return &foothold{kind: kindAccount, name: word(1), changes: []string{"created"}}
	case net && find("user") == 0 && find("active:yes") > 0:
		return &foothold{kind: kindAccount, name: word(1), changes: []string{"enabled"}}
	case net && (find("localgroup") == 0 || find("group") == 0) && find("add") > 2:
		return &foothold{kind: kindAccount, name: word(2), changes: []string{"added to " + word(1)}}
	}
	return nil
}

func (f *foothold) label() string {
	return "the " + f.kind + " " + words.Clip(f.name, 200) + " on " + f.host
}

func (f *foothold) cite(text string) Statement {
	return Statement{Text: words.Sentence(text), Quote: words.Clip(f.runs, 400), Findings: f.findings, Records: f.records}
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
	switch {
	case f.kind == "":
		return f.cite("On " + f.host + ", look for what this left in place, and remove it: " + f.name + ".")
	case f.kind == kindAccount:
		return f.cite("Disable " + f.label() + ", and undo what was done to it (" + words.List(f.changes, 4) + ").")
	case f.proof == removed:
		return f.cite("Check that " + f.label() + " is gone.")
	}
	return f.cite("Keep a copy of " + f.label() + ", if it is there, and remove it.")
}
