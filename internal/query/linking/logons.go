package linking

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/query"
)

func isLogon(e event.Event) bool { return e.Action == event.Logon && e.Succeeded() }

func session(p pair) Proof {
	own, other := query.SessionOf(p.from), query.SessionOf(p.to)
	found := p.History.Session(own)
	if found == nil || found != p.History.Session(other) || !slices.Contains(found.IDs, other.ID) {
		return Proof{}
	}
	return recorded(other.ID)
}

// RemoteDelay is how long after a network logon the one request that it was made for can be logged.
const RemoteDelay = time.Minute

// soleSession joins a logon with what a log records without a logon id, such as a new service or an opened file.
func soleSession(p pair) Proof {
	if !isLogon(p.from) || query.SessionOf(p.to).ID != "" || !p.follows(forever) || p.to.Is(event.Logon, event.Connection) {
		return Proof{}
	}
	own := p.History.Opened(p.From.Host, p.From.ID())
	open := Candidates(p.History, p.To.Host, p.To.Time, p.to.Action, account.Of(p.to))
	// A second session from the same source is the same person's.
	rival := func(s *query.Session) bool { return s != own && (s.SourceIP == "" || s.SourceIP != own.SourceIP) }
	if !slices.Contains(open, own) || slices.ContainsFunc(open, rival) {
		return Proof{}
	}
	return circumstantial(own.User.String())
}

// remoteTool joins a remote access tool's session with what the tool then started or moved, or Explorer started at the console.
func remoteTool(p pair) Proof {
	own := p.History.Opened(p.From.Host, p.From.ID())
	if own == nil || !p.dated() || own != p.History.Controller(p.To.Host, p.To.Time) {
		return Proof{}
	}
	byTool := p.to.Action.Category() == event.File && p.to.Get(event.ProcessName) == own.Tool
	atDesktop := false
	if started := p.History.Process(query.ActorOf(p.to)); p.to.Is(event.ProcessStarted) && started != nil && started.Parent != nil {
		byTool = programs.RemoteTool(started.Parent.Executable) == own.Tool
		atConsole := started.Session == nil || started.Session.SourceIP == ""
		atDesktop = !own.Unanswered && atConsole && started.Parent.Name() == "explorer.exe"
	}
	if !byTool && !atDesktop {
		return Proof{}
	}
	return circumstantial(cmp.Or(own.SourceIP, own.SourceName, own.Tool))
}

// Candidates lists the sessions that could have done an action: its account's or, if it names no person, anyone's.
// Services, tasks and accounts can also be managed over the network.
func Candidates(h *query.History, host string, at time.Time, action event.Action, by account.Account) []*query.Session {
	remote := action.Category() == event.Configuration || action.Category() == event.IAM
	by = h.Accounts.Resolve(by)
	open := slice.Filter(h.Open(host, at, RemoteDelay), func(s *query.Session) bool {
		return s.User.IsPerson() && (s.IsDesktop() || remote) && (!by.IsPerson() || by.Same(h.Accounts.Resolve(s.User)))
	})
	// Whoever has just come over the network to administer accounts for it better than an idle desktop, and that better than passing traffic.
	for _, likelier := range []func(*query.Session) bool{
		func(s *query.Session) bool { return !s.IsDesktop() && s.Administers },
		func(s *query.Session) bool { return !s.IsDesktop() && at.Sub(s.Started) <= atOnce },
		(*query.Session).IsDesktop,
	} {
		if some := slice.Filter(open, likelier); len(some) > 0 {
			return some
		}
	}
	return open
}

// Remote execution tools install their service within this time of logging on.
const atOnce = 5 * time.Second

// Peer gives the other machine's address in a logon, connection or request, or "".
func Peer(e event.Event) string {
	address := e.Get(event.SourceIP)
	if e.Is(event.RemoteDesktopStarted, event.CredentialsUsed) || e.Action == event.Connection && e.Get(event.Direction) != event.Inbound {
		address = e.Get(event.DestinationIP)
	}
	if !event.IsRemote(address) {
		return ""
	}
	return address
}

// DesktopDelay is how long a desktop's logon can follow the network logon that Network Level Authentication makes for it.
const DesktopDelay = 30 * time.Second

func address(p pair) Proof {
	if peer := Peer(p.to); peer != "" && (peer == Peer(p.from) || slices.Contains(p.from.All(event.DNSAnswers), peer)) {
		return recorded(peer)
	}
	// A client chooses its own name, so that is no identifier.
	name := p.to.Get(event.SourceName)
	unaddressed := Peer(p.from) == "" && Peer(p.to) == ""
	if unaddressed && name != "" && strings.EqualFold(name, p.from.Get(event.SourceName)) && !query.SameHost(name, p.To.Host) {
		return circumstantial(name)
	}
	front := isLogon(p.from) && p.from.Get(event.LogonType) == event.NetworkLogon && Peer(p.from) == ""
	if front && isLogon(p.to) && p.to.Get(event.LogonType) == event.RemoteDesktop && p.From.Host == p.To.Host &&
		p.follows(DesktopDelay) && account.Of(p.from).Same(account.Of(p.to)) && p.sameClient() {
		return circumstantial(Peer(p.to))
	}
	return Proof{}
}

// sameClient is false if the account's last network logon before a desktop's bears another workstation's name than the cause does.
// The owner may well log on while someone else is guessing.
func (p pair) sameClient() bool {
	name := ""
	for _, s := range p.History.Around(p.To.Host, p.To.Time, DesktopDelay) {
		isFront := s.Type == event.NetworkLogon && !s.Started.After(p.To.Time) && (s.SourceIP == "" || s.SourceIP == Peer(p.to))
		if isFront && s.User.Same(account.Of(p.to)) {
			name = s.SourceName
		}
	}
	return name == "" || strings.EqualFold(name, p.from.Get(event.SourceName))
}

// GuessDelay is how long after a failure a success can still be the end of the same guessing.
const GuessDelay = time.Hour

func guessed(p pair) Proof {
	failed := p.from.Is(event.Logon, event.CredentialsChecked) && p.from.Outcome() == event.Failure
	if !failed || !isLogon(p.to) || !p.follows(GuessDelay) {
		return Proof{}
	}
	peer, name := Peer(p.from), p.from.Get(event.SourceName)
	sameName := strings.EqualFold(p.from.Get(event.UserName), p.to.Get(event.UserName))
	switch {
	case peer != "" && peer == Peer(p.to):
		return recorded(peer)
	case peer != "" && Peer(p.to) != "", name == "", query.SameHost(name, p.To.Host):
		return Proof{}
	case strings.EqualFold(name, p.to.Get(event.SourceName)):
		return recorded(name)
	case p.to.Get(event.LogonType) == event.RemoteDesktop && p.follows(DesktopDelay) && sameName && p.sameClient():
		// With Network Level Authentication the failures bear only a workstation's name, and the desktop's logon only an address.
		return circumstantial(name)
	}
	return Proof{}
}

func madeAccount(p pair) Proof {
	made := account.TargetOf(p.from)
	if !p.from.Is(event.AccountCreated, event.AccountEnabled) || !p.from.Succeeded() || !isLogon(p.to) || !p.follows(forever) {
		return Proof{}
	}
	if !made.Same(account.Of(p.to)) {
		return Proof{}
	}
	return recorded(made.String())
}

const (
	// ClockSkew is how far Kerberos lets the clocks of a domain differ.
	ClockSkew = 5 * time.Minute
	// WidestSkew allows for a clock that is set to the wrong zone.
	WidestSkew = 24 * time.Hour
)

func hop(p pair) Proof {
	source := p.From.Host
	if source == p.To.Host || !p.dated() || p.delay().Abs() > WidestSkew {
		return Proof{}
	}
	arrives := p.to.Is(event.Logon, event.CredentialsChecked, event.TicketRequested, event.ShareAccessed)
	switch {
	case p.runsRemotely(), arrives && p.sameConnection():
		return recorded(source)
	case arrives && p.mayHaveOpened():
		return circumstantial(source)
	}
	return Proof{}
}

// aimed reports whether the cause names or addresses the host of the effect.
func (p pair) aimed() bool {
	return query.SameHost(p.from.Get(event.DestinationName), p.To.Host) || p.belongs(p.from.Get(event.DestinationIP), p.To.Host) ||
		Holds(strings.ToLower(CommandIn(p.from)), query.ShortHost(p.To.Host))
}

// runsRemotely reports whether a command names both another host and a program, not the system's own, that then starts there.
func (p pair) runsRemotely() bool {
	program := p.to.Get(event.Executable)
	if p.to.Action != event.ProcessStarted || p.delay() < -ClockSkew || programs.IsStock(program) {
		return false
	}
	return p.aimed() && Holds(strings.ToLower(CommandIn(p.from)), strings.ToLower(winpath.Base(program)))
}

// connects reports whether the cause is a connection from the address that the effect came from.
func (p pair) connects() bool {
	return p.from.Action == event.Connection && p.from.Get(event.Direction) == event.Outbound && p.from.Get(event.SourceIP) == Peer(p.to)
}

func (p pair) sameConnection() bool {
	port := p.from.Get(event.SourcePort)
	return p.connects() && p.delay().Abs() <= ClockSkew && port != "" && port == p.to.Get(event.SourcePort)
}

// mayHaveOpened reports whether the effect came from the cause's host, and the account or the time agrees.
func (p pair) mayHaveOpened() bool {
	user := account.Of(p.from)
	if p.from.Action == event.CredentialsUsed {
		user = account.TargetOf(p.from)
	}
	sameUser := user.Name != "" && strings.EqualFold(user.Name, p.to.Get(event.UserName)) || user.Same(account.Of(p.to))
	peer, name, soon := Peer(p.to), p.to.Get(event.SourceName), p.delay().Abs() <= ClockSkew
	comesFrom := p.connects() || query.SameHost(name, p.From.Host) || p.belongs(peer, p.From.Host)
	switch {
	case !isLogon(p.to):
		return comesFrom && soon
	case comesFrom:
		return sameUser || soon && (p.aimed() || p.connects())
	}
	// WinRM and some others log no source at all.
	return peer+name == "" && p.aimed() && sameUser && p.delay().Abs() <= DesktopDelay
}

// belongs reports whether Via shows an address to be a host's: in its own settings or connections, or in a logon by its account or name.
func (p pair) belongs(address, host string) bool {
	return address != "" && p.Via != nil && slices.ContainsFunc(artifact.Events(p.Via), func(e event.Event) bool {
		own := p.Via.Host == host && e.Get(event.Direction) == event.Outbound
		setting := p.Via.Host == host && e.Action == event.Setting && Holds(e.Get(event.Value), address)
		computer := account.Of(e).IsComputer() && query.SameHost(e.Get(event.UserName), host)
		return setting || e.Get(event.SourceIP) == address && (own || computer || query.SameHost(e.Get(event.SourceName), host))
	})
}
