package activity

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// readers gives, for each action that is read, its reader and the field without which it tells nothing.
var readers = map[event.Action]struct {
	read  func(*Collector, event.Event)
	needs event.Field
}{
	event.Logon:                {(*Collector).logon, event.UserName},
	event.CredentialsUsed:      {(*Collector).credentials, event.DestinationName},
	event.CredentialsChecked:   {(*Collector).ticket, event.UserName},
	event.TicketRequested:      {(*Collector).ticket, event.UserName},
	event.ShareAccessed:        {(*Collector).share, event.Share},
	event.RemoteDesktopStarted: {(*Collector).desktopClient, event.DestinationName},
	event.Connection:           {(*Collector).connection, event.Transport},
	event.Setting:              {(*Collector).setting, event.Value},
	event.HostRenamed:          {(*Collector).renamed, event.Previous},
	event.ClockSet:             {(*Collector).clockSet, event.Value},
	event.ProcessStarted:       {(*Collector).hash, event.ProcessHash},
	event.FilePresent:          {(*Collector).hash, event.FileHash},
	event.ServiceInstalled:     {(*Collector).service, event.Name},
	event.TaskRegistered:       {(*Collector).task, event.Program},
	event.AutostartSet:         {(*Collector).autostart, event.Trigger},
}

func isRead(m *event.Mapping) bool {
	reader, found := readers[m.Action]
	return found && m.Binds(reader.needs)
}

// Add takes one record, which it does not keep.
func (c *Collector) Add(r *record.Record) {
	if r.Recovered && artifact.NatureOf(r.Kind) != artifact.Telemetry {
		return // an event outlives the clearing of its log, but a recovered key is no longer a setting
	}
	for _, e := range c.events.ReadOnly(r, isRead) {
		if e.Succeeded() {
			readers[e.Action].read(c, e)
		}
	}
}

// Address gives the one spelling of another machine's address, or "" for anything else.
func Address(text string) string { return remote(event.Address(text)) }

func remote(address string) string {
	if address == "" || !event.IsRemote(address) {
		return ""
	}
	return address
}

// User is an account's name without its domain, which one logon's records spell in three ways, in lower case.
func User(account string) string { return strings.ToLower(event.NameOf(account)) }

// inbound notes a logon from another machine. One by a computer's account only tells whose the address is.
func (c *Collector) inbound(e event.Event, who account.Account, logonType LogonType, peer string) {
	given := e.Get(event.SourceIP)
	address := remote(given)
	switch {
	case address != given: // from the host itself
	case who.IsComputer() && address != "":
		c.note(e.Record, LogonPair{Type: PeerAddress, Address: address, Peer: strings.ToUpper(strings.TrimSuffix(who.Name, "$"))})
	case !who.IsComputer() && who.Name != "" && address+peer != "":
		c.note(e.Record, LogonPair{Type: logonType, Account: who.String(), Address: address, Peer: peer})
	}
}

// A session that is taken up again from afar is an unlock.
var logonTypes = map[string]LogonType{
	event.NetworkLogon: Network, event.SSH: SSH, event.RemoteDesktop: RemoteDesktop, event.Unlock: RemoteDesktop,
}

func (c *Collector) logon(e event.Event) {
	logonType, found := logonTypes[e.Get(event.LogonType)]
	if !found {
		return
	}
	switch who := account.Of(e); {
	case who.IsWindowsOwn():
	case logonType == RemoteDesktop: // its workstation is the host itself
		c.inbound(e, who, logonType, "")
	default:
		c.inbound(e, who, logonType, e.Get(event.SourceName))
	}
}

func (c *Collector) credentials(e event.Event) {
	peer, who := strings.TrimSuffix(e.Get(event.DestinationName), "$"), account.TargetOf(e)
	if peer == "" || strings.EqualFold(peer, "localhost") || who.Name == "" || who.IsComputer() {
		return
	}
	pair := LogonPair{Type: Credentials, Account: who.String(), Address: remote(e.Get(event.DestinationIP)), Peer: peer}
	c.note(e.Record, pair)
}

func (c *Collector) ticket(e event.Event) {
	who := account.Of(e)
	computer, isForComputer := strings.CutSuffix(e.Get(event.Name), "$")
	if (isForComputer || who.IsComputer()) && e.Get(event.SourceIP) != "" {
		c.inbound(e, who, Ticket, computer)
	}
}

func (c *Collector) share(e event.Event) {
	name, hidden := strings.CutSuffix(e.Get(event.Share), "$")
	name = name[strings.LastIndexByte(name, '\\')+1:]
	if hidden && (len(name) == 1 || strings.EqualFold(name, "ADMIN")) {
		c.inbound(e, account.Of(e), AdminShare, "")
	}
}

func (c *Collector) desktopClient(e event.Event) {
	if peer := e.Get(event.DestinationName); peer != "" && e.Timing == event.Exact {
		c.note(e.Record, LogonPair{Type: DesktopClient, Peer: peer})
	}
}

// For UDP, and for what it receives, a sensor does not reliably say which end is the host.
func (c *Collector) connection(e event.Event) {
	if e.Get(event.Direction) == event.Outbound && e.Get(event.Transport) == "tcp" {
		c.own(e, remote(e.Get(event.SourceIP)))
	}
}

func (c *Collector) own(e event.Event, address string) {
	if address != "" {
		c.note(e.Record, LogonPair{Type: OwnAddress, Address: address})
	}
}

func (c *Collector) setting(e event.Event) {
	switch name, value := e.Get(event.Name), e.Get(event.Value); {
	case name == "ip_address":
		for address := range strings.SplitSeq(value, ",") {
			c.own(e, Address(address))
		}
	case name == "time_zone" && value != "":
		c.note(e.Record, LogonPair{Type: Zone, Peer: value})
	}
}

func (c *Collector) renamed(e event.Event) {
	if former := e.Get(event.Previous); former != "" {
		c.note(e.Record, LogonPair{Type: Renamed, Peer: former})
	}
}

func (c *Collector) clockSet(e event.Event) {
	from, _ := time.Parse(time.RFC3339Nano, e.Get(event.Previous))
	to, _ := time.Parse(time.RFC3339Nano, e.Get(event.Value))
	if record.Plausible(from) && record.Plausible(to) && to.Sub(from).Abs() >= MinClockChange {
		c.addClockChange(ClockChange{e.Record.Host, from.UTC(), to.UTC(), clip(e.Get(event.Executable)), e.Record.Place()})
	}
}

// algorithms tells hashes by their lengths. SHA-1 comes first, since Amcache has no other.
var algorithms = []struct {
	prefix string
	digits int
}{{"sha1:", 40}, {"sha256:", 64}, {"md5:", 32}}

func (c *Collector) hash(e event.Event) {
	if e.Action == event.FilePresent && !artifact.KindNamed(e.Record.Kind).ListsPrograms {
		return
	}
	hashes := append(e.All(event.ProcessHash), e.All(event.FileHash)...)
	for _, algorithm := range algorithms {
		if i := slices.IndexFunc(hashes, func(hash string) bool { return len(hash) == algorithm.digits }); i >= 0 {
			c.install(e.Record, Hash, algorithm.prefix+strings.ToLower(hashes[i]), cmp.Or(e.Get(event.Executable), e.Get(event.FilePath)))
			return
		}
	}
}

func (c *Collector) service(e event.Event) {
	c.install(e.Record, Service, e.Get(event.Name), strings.TrimSpace(e.Get(event.Command)+" "+e.Get(event.Module)))
}

// The program may be a part of the task's whole definition, which is not worth keeping.
func (c *Collector) task(e event.Event) {
	c.install(e.Record, Task, e.Get(event.Name), strings.Clone(e.Get(event.Program)))
}

func (c *Collector) autostart(e event.Event) {
	c.install(e.Record, Autostart, e.Get(event.Trigger), e.Get(event.Command))
}
