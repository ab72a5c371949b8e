package answers

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/base/dfa"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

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

var domainSwitch = regexp.MustCompile(`(?i)\s/dom(?:ain)?\b`)

// fromCommand reads what one of Windows' own tools was told to set up, also where a shell or PsExec passed it on.
func fromCommand(command string) *foothold {
	words := arguments(command)
	for i := range words {
		if f := fromTool(programs.Stem(words[i]), words[i+1:]); f != nil && f.name != "" {
			f.proof = commanded
			f.inDomain = f.kind == kindAccount && domainSwitch.MatchString(command)
			return f
		}
	}
	return fromShell(command)
}

var (
	redirected  = dfa.MustCompile(`(?:>|\btee\s+(?:-a\s+)?)\s*([~/$.][^\s"';|&]+)`)
	enabledUnit = dfa.MustCompile(`\bsystemctl\s+(?:--\S+\s+)*enable\s+(?:--\S+\s+)*(?:\S*/)?([\w@-]+)(\.[a-z]+)?`)
	intoCrontab = dfa.MustCompile(`\|\s*(?:sudo\s+)?(?:/usr/bin/)?crontab\b`)
)

// fromShell reads which of the files that Linux acts on by itself a command writes to.
func fromShell(command string) *foothold {
	f := &foothold{runs: command, proof: commanded}
	for _, match := range redirected.FindAllStringSubmatch(command, 8) {
		switch f.name = match[1]; {
		case strings.HasPrefix(f.name, "/etc/cron"), strings.HasPrefix(f.name, "/var/spool/cron/"):
			f.kind = kindCron
		case strings.Contains(f.name, "/systemd/") && strings.HasSuffix(f.name, ".service"):
			f.kind, f.name = kindService, path.Base(f.name)
		case f.name == "/etc/rc.local", f.name == "/etc/ld.so.preload":
			f.kind = kindEntry
		case strings.HasSuffix(f.name, "/authorized_keys"):
			f.kind = kindKeys
		default:
			continue
		}
		return f
	}
	if unit := enabledUnit.FindStringSubmatch(command); unit != nil {
		f.kind, f.name = kindService, unit[1]+cmp.Or(unit[2], ".service")
		return f
	}
	if intoCrontab.MatchString(command) {
		f.kind, f.name = kindCron, "crontab"
		return f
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
	// net takes its verbs in the plural too.
	net := func(verb string) bool {
		return (program == "net" || program == "net1") && (find(verb) == 0 || find(verb+"s") == 0)
	}
	switch {
	case program == "schtasks" && find("create") >= 0:
		return &foothold{kind: kindTask, name: after("tn"), runs: after("tr")}
	case program == "schtasks" && find("delete") >= 0:
		return &foothold{kind: kindTask, name: after("tn"), undone: true}
	case program == "sc" && find("delete") >= 0:
		return &foothold{kind: kindService, name: after("delete"), undone: true}
	case program == "sc":
		// Without a start type, a service starts only when it is told to.
		start := strings.ToLower(after("start="))
		automatic := strings.Contains(strings.ToLower(strings.Join(words, " ")), "start=auto")
		manual := start == "demand" || start == "disabled" || start == "" && !automatic
		return &foothold{kind: kindService, name: after("create"), runs: after("binpath="), manual: manual}
	case program == "new-service":
		return &foothold{kind: kindService, name: after("name"), runs: after("binarypathname")}
	case program == "register-scheduledtask":
		return &foothold{kind: kindTask, name: after("taskname")}
	case program == "reg" && find("add") == 0:
		return &foothold{kind: kindValue, name: strings.TrimSuffix(word(1)+`\`+after("v"), `\`), runs: after("d")}
	case program == "reg" && find("delete") == 0:
		return &foothold{kind: kindValue, name: strings.TrimSuffix(word(1)+`\`+after("v"), `\`), undone: true}
	case net("user") && max(find("delete"), find("del")) > 0:
		return &foothold{kind: kindAccount, name: word(1), undone: true}
	case net("user") && find("add") > 0:
		return &foothold{kind: kindAccount, name: word(1), changes: []string{"created"}}
	case net("user") && find("active:yes") > 0:
		return &foothold{kind: kindAccount, name: word(1), changes: []string{"enabled"}}
	case (net("localgroup") || net("group")) && find("add") > 2:
		return &foothold{kind: kindAccount, name: word(2), changes: []string{"added to " + word(1)}}
	}
	return nil
}

var accountInCommand = dfa.MustCompile(`(?i)\s(?:/user:|/u:|/u\s+|-u\s+|/ru\s+|-username\s+)["']?([\pL\d][^\s"']*)`)

// accountsNamedIn lists the accounts that a command was given to log on with.
func accountsNamedIn(command string) (found []account.Account) {
	for _, match := range accountInCommand.FindAllStringSubmatch(command, 4) {
		name, _, _ := strings.Cut(match[1], ":") // some tools take the password after it
		qualified := strings.Contains(match[0], ":") || strings.ContainsAny(name, `\@`)
		if a := account.Parse(name); qualified && len(a.Name) > 1 && !programs.IsCode(a.Name) && !strings.Contains(name, "/") {
			found = append(found, a)
		}
	}
	return found
}

var (
	webClients = []string{"curl", "wget", "nslookup"}
	// takesValue lists their options whose value could pass for a host's name.
	takesValue = strings.Fields("-o -O -A -H -T -d -F -b -c -e -u -K --output --user-agent --upload-file --data --config")
	webName    = dfa.MustCompile(`(?i)[\s"'](www\.(?:[a-z0-9-]+\.)+[a-z]{2,})\b`)
	hostName   = regexp.MustCompile(`(?i)^(?:[a-z0-9-]+\.)+[a-z]{2,}$`)
)

// namesRequested finds the bare host names that a web client was given, and those in any command that begin with www.
func namesRequested(program, command string) (found []string) {
	for _, name := range webName.FindAllStringSubmatch(command, 10) {
		found = append(found, strings.ToLower(name[1]))
	}
	words := arguments(command)
	for i := 1; i < len(words) && slices.Contains(webClients, programs.Stem(program)); i++ {
		if name, _, _ := strings.Cut(words[i], "/"); hostName.MatchString(name) && !slices.Contains(takesValue, words[i-1]) {
			found = append(found, strings.ToLower(name))
		}
	}
	return found
}

// packs reports whether a command puts files into an archive.
func packs(program, command string) bool {
	words, stem := arguments(strings.ToLower(command)), programs.Stem(program)
	switch {
	case slices.Contains([]string{"rar", "winrar", "7z", "7za", "7zr"}, stem):
		return len(words) > 1 && words[1] == "a"
	case stem == "tar":
		return len(words) > 1 && strings.Contains(words[1], "c") && !strings.HasPrefix(words[1], "--")
	}
	return stem == "zip" || slices.Contains(words, "compress-archive")
}
