package answers

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/query"
)

// wayIn is how an incident began.
type wayIn struct {
	// short is the method in a few words, and text a sentence with who, where and when.
	short, text string
	// known is false if the trail begins with the intruder already inside.
	known bool
	steps []*incident.Step
	// closing is what to do so that it cannot happen again.
	closing string
}

// wayIn tries each way of telling how the intruder came, and else says where the trail begins.
func (e *extent) wayIn() wayIn {
	e = e.opening()
	first := e.firstAction()
	for _, tell := range []func(*incident.Step) wayIn{e.byRequest, e.byLogon, e.byCarrier, e.byDownload, byLure} {
		if way := tell(first); way.known {
			return way
		}
	}
	text := "The trail begins on " + first.Host + at(first) + ": " + first.Text
	if parent := first.Get(event.ParentExecutable); parent != "" {
		text += ", started by " + winpath.Base(parent)
	}
	text += "." + cmp.Or(e.earlierThan(first), " What led to that is not in the evidence.")
	return wayIn{short: cannotTell, text: text, steps: []*incident.Step{first}}
}

// earlierThan names the process that did a step, if its start is not in the evidence.
func (e *extent) earlierThan(step *incident.Step) string {
	running := e.first(func(s *incident.Step) bool {
		pid, command := s.Get(event.PID), s.Command()
		byID := pid != "" && (pid == step.Get(event.PID) || pid == step.Get(event.ParentPID))
		isIt := byID || command != "" && sameCommand(command, step.Command())
		return s.Action == event.ProcessRan && s.Time.IsZero() && s.Host == step.Host && isIt
	})
	if running == nil || step.Time.IsZero() {
		return ""
	}
	return " That came from " + cmp.Or(running.Program(), "a process") + ", which was already running. " +
		"Its start is not in the evidence, so the intrusion may have begun earlier."
}

// sameCommand passes over quotes, which some logs drop, and the end, which some cut.
func sameCommand(a, b string) bool {
	plain := func(command string) string {
		return words.Clip(strings.TrimSpace(strings.ReplaceAll(command, `"`, "")), 200)
	}
	return strings.EqualFold(plain(a), plain(b))
}

// firstAction gives the earliest step that shows the intruder at work, or else the earliest of any sort.
func (e *extent) firstAction() *incident.Step {
	return e.steps[max(0, slices.IndexFunc(e.steps, func(s *incident.Step) bool { return isAction(s) && !s.Carrier }))]
}

func at(s *incident.Step) string {
	if s.Time.IsZero() {
		return ""
	}
	return " at " + s.When(s.Time)
}

func (e *extent) first(test func(*incident.Step) bool) *incident.Step {
	if i := slices.IndexFunc(e.steps, test); i >= 0 {
		return e.steps[i]
	}
	return nil
}

func (e *extent) byLogon(action *incident.Step) wayIn {
	logon := e.first(func(s *incident.Step) bool {
		arrives := s.Is(event.Logon) || s.IsOfRemoteTool() && s.Outcome == event.Unknown
		return arrives && s.Source != nil && (!isAction(action) || action.Time.IsZero() || s.Time.Sub(action.Time) <= query.LogDelay)
	})
	if logon == nil {
		return wayIn{}
	}
	if logon.IsOfRemoteTool() {
		return byRemoteTool(logon)
	}
	front := logon
	logon = cmp.Or(e.desktopAfter(front), front)
	who, from := logon.Account.String(), logon.From()
	if name := front.Get(event.SourceName); front != logon && name != "" && front.Peer() == "" {
		from += ", a machine that called itself " + name + ","
	}
	way := wayIn{known: true, steps: slice.With([]*incident.Step{logon}, front)}
	means := logon.Means()
	way.short = fmt.Sprintf("By logging on as %s %s from %s", who, means, logon.From())
	way.text = fmt.Sprintf("Someone logged on to %s as %s %s from %s%s. How they came by the credentials is not in the evidence.",
		logon.Host, who, means, from, at(logon))
	guess := e.first(func(s *incident.Step) bool {
		return s.Outcome == event.Failure && s.Action.Category() == event.Authentication && s.Host == logon.Host && !s.Time.After(logon.Time)
	})
	if guess != nil {
		way.steps = append(way.steps, guess)
		way.short = fmt.Sprintf("By guessing the password of %s %s, from %s", who, means, logon.From())
		way.text = fmt.Sprintf("Someone guessed the password of %s, and logged on to %s %s from %s%s.", who, logon.Host, means, from, at(logon))
	}
	if event.IsPublic(logon.Peer()) {
		way.closing = fmt.Sprintf("Stop %s from taking logons %s from the internet. "+
			"Put them behind a VPN, with a second factor and a lockout policy.", logon.Host, means)
	} else if !logon.Source.Known {
		way.closing = fmt.Sprintf("Find out what %s is, from the VPN, DHCP and firewall logs, and limit who can log on to %s %s.",
			logon.From(), logon.Host, means)
	}
	return way
}

func byRemoteTool(session *incident.Step) wayIn {
	tool, from := session.Program(), session.From()
	way := wayIn{known: true, steps: []*incident.Step{session}, short: "Through " + tool + " from " + from}
	if id := session.Get(event.SourceName); id != "" && id != from {
		from += ", which " + tool + " knows as " + id + ","
	}
	way.text = fmt.Sprintf("Someone connected to %s through %s from %s%s.", session.Host, tool, from, at(session))
	if session.Outcome != event.Success {
		way.text += " Its logs do not say that they were let in, but " + tool + " then started their commands."
	} else if method := session.Get(event.LogonMethod); method != "" {
		way.text += fmt.Sprintf(" Its log gives the means as %q.", method)
	}
	way.closing = fmt.Sprintf("Remove %s from %s or, if it is approved, change its passwords, revoke its tokens and limit who may connect.",
		tool, session.Host)
	return way
}

// byCarrier tells of a program that was made to act for the intruder before anything else happened.
func (e *extent) byCarrier(action *incident.Step) wayIn {
	carrier := e.first(func(s *incident.Step) bool { return s.Carrier && s.Host == action.Host })
	if carrier == nil {
		return wayIn{}
	}
	isIts := func(s *incident.Step) bool {
		pids := []string{s.Get(event.PID), s.Get(event.ParentPID)}
		return s != carrier && s.Host == carrier.Host && slices.Contains(pids, carrier.Get(event.PID))
	}
	effect := e.first(func(s *incident.Step) bool { return isIts(s) && isAction(s) })
	if effect == nil || effect.Time.Sub(action.Time) > time.Minute && !action.Is(event.FileCreated, event.FileDownloaded, event.WebRequest) {
		return wayIn{}
	}
	compiled := compilesPage(effect)
	effect = cmp.Or(e.first(func(s *incident.Step) bool { return isIts(s) && isAction(s) && !compilesPage(s) }), effect)
	program, way := carrier.Program(), wayIn{known: true, steps: []*incident.Step{effect}}
	then := fmt.Sprintf(" The first sign is%s, when %s.", at(effect), effect.Text)
	switch {
	case programs.OpensDocuments(program):
		way.short = "Through a file or message that was opened in " + program
		way.text = fmt.Sprintf("A file or message that was opened in %s on %s ran the intruder's code%s.%s",
			program, carrier.Host, under(effect), then)
		way.closing = "Find the file that was opened in " + program + " and how it arrived, and take it out of other mailboxes and shares."
		way.steps = append(way.steps, carrier)
	case programs.IsBrowser(program):
		way.short = "Through the browser " + program
		way.text = fmt.Sprintf("The browser %s on %s started the intruder's code%s.%s", program, carrier.Host, under(effect), then)
		way.closing = "Find the site in the history of " + program + ", and block it."
	default:
		caller := e.first(func(s *incident.Step) bool {
			return s.Host == carrier.Host && (s.Action == event.WebRequest || isIts(s) && s.Action == event.Connection && !s.IsOutbound())
		})
		from := ""
		if caller != nil && caller.Peer() != "" {
			from = " from " + caller.Peer()
			way.steps = append(way.steps, caller)
			if port := caller.Get(event.DestinationPort); port != "" {
				then = " That address had connected to it on port " + port + "." + then
			}
		}
		way.short = "Probably by exploiting " + program + from
		way.text = fmt.Sprintf("%s on %s was made to act for the intruder, probably by an exploit%s.%s", program, carrier.Host, from, then)
		way.closing = fmt.Sprintf("Keep %s on %s off the network until it has been patched or replaced.", program, carrier.Host)
		if compiled {
			way.text += " The server had just compiled a page, which may be a web shell."
			way.closing += " Look for a web shell among its pages, and keep a copy of its Temporary ASP.NET Files."
		}
	}
	return way
}

func under(s *incident.Step) string {
	if !s.Account.IsPerson() {
		return ""
	}
	return ", as " + s.Account.String()
}

var downloadFolder = regexp.MustCompile(`(?i)\\(?:downloads|content\.outlook|inetcache|temporary internet files)\\`)

// byDownload tells of a file that a user fetched and ran, before anything else happened.
func (e *extent) byDownload(action *incident.Step) wayIn {
	var download *incident.Step
	for _, s := range e.steps {
		saved := programs.IsBrowser(s.Program()) || programs.OpensDocuments(s.Program())
		fetched := s.Is(event.FileDownloaded) || s.Is(event.FileCreated) && saved
		switch {
		case s.Host != action.Host || s.Carrier:
		case fetched && (download == nil || download.Get(event.URL) == ""):
			download = s
		case s.Is(event.ProcessStarted, event.ProcessRan):
			return e.downloadOf(download, s)
		}
	}
	return wayIn{}
}

func (e *extent) downloadOf(download, run *incident.Step) wayIn {
	files := append([]string{run.Get(event.Executable)}, programs.CodeIn(run.Command())...)
	file, origin, way := "", "", wayIn{known: true, steps: []*incident.Step{run}}
	if i := slices.IndexFunc(files, downloadFolder.MatchString); i >= 0 {
		file = files[i]
	}
	if download != nil {
		file = cmp.Or(file, download.Get(event.FilePath))
		way.steps = append(way.steps, download)
		if address := download.Get(event.URL); address != "" {
			origin = " from " + address
		}
		if download.Account.IsPerson() && !download.Account.Same(run.Account) {
			origin += " by " + download.Account.String()
		}
	}
	if file == "" {
		return wayIn{}
	}
	way.short = "A user ran a download, " + winpath.Base(file)
	way.text = fmt.Sprintf("%s was downloaded%s, and was run on %s%s%s.", file, origin, run.Host, at(run), under(run))
	if download == nil {
		way.short = winpath.Base(file) + " was run from a download folder"
		way.text = fmt.Sprintf("%s was run from a download folder on %s%s%s.%s", file, run.Host, at(run), under(run), e.earlierThan(run))
	}
	way.closing = "Find out how " + winpath.Base(file) + " came to be downloaded, block where it came from, and look for other copies."
	return way
}

// byLure tells of a command that Explorer started, as it does a shortcut's or one that is pasted into the Run box, and that fetches code.
func byLure(first *incident.Step) wayIn {
	if !first.Is(event.ProcessStarted) || programs.Stem(first.Get(event.ParentExecutable)) != "explorer" || !programs.IsTool(first.Program()) {
		return wayIn{}
	}
	for sort, address := range indicator.InText(first.Command() + " " + withoutComments(first.Get(event.Script))) {
		if sort == indicator.URL {
			return wayIn{
				known: true, steps: []*incident.Step{first}, short: "Probably by a shortcut or pasted command, to fetch " + address,
				text: fmt.Sprintf("On %s%s, Explorer started %s%s, with a command to fetch %s. Probably the user opened a shortcut, "+
					"or pasted the command.", first.Host, at(first), first.Program(), under(first), address),
				closing: "Find the shortcut, message or page that led the user to " + address + ", block that, and look for others who got it.",
			}
		}
	}
	return wayIn{}
}
