package incident

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/base/dfa"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
	"github.com/daubert-dfir/daubert/internal/query/linking"
)

// item is something on one host that can become a step: a process, a session, or any other event, which is an act.
// It holds only what is needed to propose links. The gate reads the records.
type item struct {
	key     string
	records []string
	at      time.Time
	action  event.Action
	outcome event.Outcome
	timing  event.Timing
	user    account.Account

	// For a process or a session, itself. For an act, the one that did it, if the record says.
	process *query.Process
	session *query.Session
	isAct   bool
	// launchedIn is the session of the child through which a process without a logged start was found.
	launchedIn *query.Session

	things      []linking.Thing
	names, runs []string
	// command is what the act runs or sets up, and writes the file that it wrote.
	command, writes string
	// target is the process that it injects into, and changed the account that it changes or uses.
	target  *query.Process
	changed account.Account
	// The other machine of a logon, connection or request.
	peer, peerName, port, ownPort string
	outbound, administers         bool
	// foothold and newest are as isFoothold and isNewest say.
	foothold, newest bool

	findings []*finding.Finding
	// submitted is set if a finding without weight cites it.
	submitted bool
	// unresolved is set for an act until it is indexed.
	unresolved *actIDs
}

// actIDs is how an act names its processes and its session.
type actIDs struct {
	actor, victim query.ProcessRef
	session       query.SessionRef
}

func (i *item) is(actions ...event.Action) bool { return slices.Contains(actions, i.action) }
func (i *item) isProcess() bool                 { return !i.isAct && i.process != nil }
func (i *item) isSession() bool                 { return !i.isAct && i.process == nil }

// hasActor reports whether the item names a process that acts for itself.
func (i *item) hasActor() bool {
	return i.process != nil && i.process.Executable != "" && !isHub(i.process)
}

// consequential lists the actions that are followed although no rule matched them. The rest are far too many to hold.
var consequential = slices.Concat(event.Persistence, event.IAM.Actions(), []event.Action{
	event.ThreadInjected, event.CommandEntered, event.CredentialsUsed, event.Connection, event.RemoteDesktopStarted, event.DNSQuery,
	event.FileCreated, event.FileDownloaded, event.FileOpened, event.FileDeleted, event.ServiceChanged, event.TaskChanged, event.TaskDeleted,
	event.ProgramInstalled, event.LogCleared, event.ThreatDetected, event.ThreatStopped, event.HostRenamed,
})

// isAct is false for what the history holds, and for what no link could use.
func isAct(e event.Event) bool {
	switch e.Action {
	case event.Boot, event.ProcessEnded, event.Logoff, event.AccountPresent:
		return false
	case event.ProcessStarted:
		return query.ActorOf(e).IsZero() || e.Get(event.Name) != ""
	case event.Logon:
		return e.Outcome() == event.Failure || !e.Succeeded() && e.Get(event.LogonType) != event.RemoteTool
	case event.FileCreated:
		return isOfNote(e.Get(event.FilePath))
	case event.FileDeleted:
		// The recycle bin holds what a person deleted. Programs delete files all the time.
		return artifact.NatureOf(e.Record.Kind) == artifact.Trace || programs.IsCode(e.Get(event.FilePath))
	case event.ShareAccessed:
		return query.Administers(e) || !everyonesShare.MatchString(e.Get(event.Share))
	case event.MemberAdded:
		return !account.IsEveryones(e.Get(event.GroupID))
	case event.Connection:
		return linking.Peer(e) != "" && e.Get(event.LogonType) != event.RemoteTool
	}
	return true
}

var (
	// Each of a domain's computers opens these without anyone's meaning to.
	everyonesShare = dfa.MustCompile(`(?i)\\(?:ipc\$|sysvol|netlogon|print\$)$`)
	// Windows asks these about certificates and updates from inside whatever program makes a secure connection.
	platformName   = dfa.MustCompile(`(?i)(?:^|\.)(?:windowsupdate|microsoft|msftncsi|msftconnecttest)\.com\.?$|^(?:ocsp|crl\d?)\.`)
	archiveEndings = strings.Fields(".zip .7z .rar .cab .tar .gz .tgz .iso .dmp")
	endingsOfNote  = slices.Concat(archiveEndings, programs.CodeEndings)
)

// isOfNote reports whether a new file is code or an archive, other than what PowerShell writes whenever it starts or compiles.
func isOfNote(path string) bool {
	folder, name := strings.ToLower(strings.TrimSuffix(path, winpath.Base(path))), strings.ToLower(winpath.Base(path))
	compiled := strings.HasSuffix(folder, `\temp\`+strings.TrimSuffix(name, ".dll")+`\`)
	shortcut := strings.HasSuffix(name, ".lnk") && !strings.HasSuffix(folder, `\startup\`)
	probe := strings.HasPrefix(name, "__psscriptpolicytest")
	return slices.Contains(archiveEndings, filepath.Ext(name)) || programs.IsCode(name) && !compiled && !shortcut && !probe
}

func actOf(e event.Event) *item {
	id := e.Record.ID()
	a := &item{
		key: id, records: []string{id}, at: e.Time(), action: e.Action, outcome: e.Outcome(), timing: e.Timing, user: account.Of(e), isAct: true,
		things: linking.Things(e), names: linking.Names(e), runs: linking.Runs(e), writes: linking.Writes(e), changed: account.TargetOf(e),
		command: words.Clip(cmp.Or(linking.CommandIn(e), e.Get(event.Command)), maxField),
		peer:    linking.Peer(e), peerName: e.Get(event.SourceName), administers: e.Action == event.ShareAccessed && query.Administers(e),
		unresolved: &actIDs{actor: query.ActorOf(e), session: query.SessionOf(e)},
	}
	if e.Action == event.HostRenamed {
		a.names = []string{strings.ToLower(e.Get(event.Previous))}
	}
	a.foothold = isFoothold(e)
	a.newest = a.foothold && isNewest(e)
	if linking.Injects(e) {
		a.unresolved.victim = query.TargetOf(e)
	}
	a.outbound = isOutbound(e.Action, e.Get(event.Direction))
	if a.outbound {
		a.peerName, a.port, a.ownPort = e.Get(event.DestinationName), e.Get(event.DestinationPort), e.Get(event.SourcePort)
	}
	return a
}
