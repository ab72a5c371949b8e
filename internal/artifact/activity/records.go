package activity

import (
	"html"
	"net/netip"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

const (
	auditing  = "Microsoft-Windows-Security-Auditing"
	sysmon    = "Microsoft-Windows-Sysmon"
	sessions  = "Microsoft-Windows-TerminalServices-LocalSessionManager"
	rdpClient = "Microsoft-Windows-TerminalServices-ClientActiveXCore"
)

// events gives, for each event id that is read, its provider and its reader. Readers name fields by their record.Key.
var events = map[string][]struct {
	provider string
	read     func(*Collector, *record.Record)
}{
	"4624": {{auditing, (*Collector).logon}},
	"4648": {{auditing, (*Collector).credentials}},
	"4768": {{auditing, (*Collector).ticket}},
	"4769": {{auditing, (*Collector).ticket}},
	"5140": {{auditing, (*Collector).share}},
	"5145": {{auditing, (*Collector).share}},
	"21":   {{sessions, (*Collector).session}},
	"25":   {{sessions, (*Collector).session}},
	"1024": {{rdpClient, (*Collector).desktopClient}},
	"3":    {{sysmon, (*Collector).connection}},
	"1":    {{sysmon, (*Collector).process}, {"Microsoft-Windows-Kernel-General", (*Collector).clockSet}},
	"4616": {{auditing, (*Collector).clockSet}},
	"4697": {{auditing, (*Collector).serviceInstalled}},
	"7045": {{"Service Control Manager", (*Collector).serviceInstalled}},
	"4698": {{auditing, (*Collector).taskCreated}},
	"6011": {{"EventLog", (*Collector).renamed}},
	"6013": {{"EventLog", (*Collector).uptime}},
}

// Add takes one record, which it does not keep.
func (c *Collector) Add(r *record.Record) {
	if r.Recovered && r.Kind != "evtx" {
		return // an event outlives the clearing of its log, but a recovered key is no longer a setting
	}
	switch r.Kind {
	case "evtx":
		for _, event := range events[string(c.bytes(r, "eventid"))] {
			if string(c.bytes(r, "provider_name")) == event.provider {
				event.read(c, r)
			}
		}
	case "syslog":
		if r.Get("event") == "logon" {
			c.inbound(r, SSH, r.Get("user"), r.Get("source_ip"), r.Get("source_host"), "")
		}
	case "utmp":
		if r.Get("type") == "user_process" && r.Get("failed") == "" {
			c.inbound(r, SSH, r.Get("user"), r.Get("source_ip"), "", "")
		}
	case "linux_audit":
		if r.Get("type") == "USER_LOGIN" && r.Get("success") == "true" {
			c.inbound(r, SSH, r.Get("user"), r.Get("source_ip"), "", "")
		}
	case "host_setting":
		c.setting(r)
	case "service":
		c.install(r, Service, r.Get("service_name"), strings.TrimSpace(r.Get("command")+" "+r.Get("service_dll")))
	case "scheduled_task", "task_cache":
		c.install(r, Task, r.Get("task_name"), r.Get("program"))
	case "autostart":
		c.install(r, Autostart, r.Get("mechanism"), r.Get("command"))
	case "amcache":
		if sha1 := r.Get("sha1"); sha1 != "" {
			c.install(r, Hash, "sha1:"+strings.ToLower(sha1), r.Get("path"))
		}
	}
}

// bytes gives a field's first item, valid until the next call.
func (c *Collector) bytes(r *record.Record, key string) []byte {
	view := r.View()
	c.buffer = c.buffer[:0]
	if i := view.Find(key); i >= 0 && view.Count(i) > 0 {
		c.buffer = view.Append(c.buffer, i, 0)
	}
	return c.buffer
}

// text gives the first of these fields that is set. Windows writes a dash for none.
func (c *Collector) text(r *record.Record, keys ...string) string {
	for _, key := range keys {
		if text := c.bytes(r, key); len(text) > 0 && string(text) != "-" {
			return string(text)
		}
	}
	return ""
}

// Address gives the one spelling of another machine's address, or "" for anything else.
func Address(text string) string {
	if text == "" {
		return ""
	}
	address, err := netip.ParseAddr(strings.TrimSpace(text))
	if address = address.Unmap().WithZone(""); err != nil || address.IsLoopback() || address.IsUnspecified() || address.IsMulticast() {
		return ""
	}
	return address.String()
}

func qualified(domain, user string) string {
	if domain == "" || user == "" || strings.ContainsAny(user, `@\`) {
		return user
	}
	return domain + `\` + user
}

// User is an account's name without its domain, which one logon's records spell in three ways, in lower case.
func User(account string) string {
	user, _, _ := strings.Cut(account[strings.LastIndexByte(account, '\\')+1:], "@")
	return strings.ToLower(user)
}

// inbound notes a logon from another machine. One by a computer's account only tells whose the address is.
func (c *Collector) inbound(r *record.Record, way Way, account, address, peer, session string) {
	address = Address(address)
	switch computer, isComputer := strings.CutSuffix(User(account), "$"); {
	case isComputer && address != "":
		c.note(r, Route{Way: PeerAddress, Address: address, Peer: strings.ToUpper(computer)}, "")
	case !isComputer && account != "" && address+peer != "":
		c.note(r, Route{Way: way, Account: account, Address: address, Peer: peer}, session)
	}
}

func (c *Collector) logon(r *record.Record) {
	var way Way
	var peer string
	switch string(c.bytes(r, "logontype")) {
	case "3", "8":
		way, peer = Network, c.text(r, "workstationname")
	case "10", "12", "7": // a session that is taken up again from afar is an unlock; its workstation is the host itself
		way = RemoteDesktop
	case "2", "11":
		way = Console
	default:
		return
	}
	sid := c.text(r, "targetusersid")
	if sid != "" && sid != "S-1-0-0" && !strings.HasPrefix(sid, "S-1-5-21-") && !strings.HasPrefix(sid, "S-1-12-") {
		return // anonymous, or one of Windows' own
	}
	account, address := qualified(c.text(r, "targetdomainname"), c.text(r, "targetusername")), c.text(r, "ipaddress")
	if way == Console {
		c.note(r, Route{Way: way, Account: account}, "")
	} else if address == "" || Address(address) != "" {
		c.inbound(r, way, account, address, peer, c.text(r, "targetlogonid"))
	}
}

func (c *Collector) credentials(r *record.Record) {
	target := c.text(r, "targetservername")
	if target == "" || strings.EqualFold(target, "localhost") {
		return
	}
	if account := qualified(c.text(r, "targetdomainname"), c.text(r, "targetusername")); account != "" && !strings.HasSuffix(User(account), "$") {
		c.note(r, Route{Way: Credentials, Account: account, Address: Address(c.text(r, "ipaddress")), Peer: strings.TrimSuffix(target, "$")}, c.text(r, "subjectlogonid"))
	}
}

func (c *Collector) ticket(r *record.Record) {
	if status := c.text(r, "status"); strings.Trim(status, "0x") != "" {
		return
	}
	account := qualified(c.text(r, "targetdomainname"), c.text(r, "targetusername"))
	if computer, isComputer := strings.CutSuffix(c.text(r, "servicename"), "$"); isComputer || strings.HasSuffix(User(account), "$") {
		if address := c.text(r, "ipaddress"); Address(address) != "" {
			c.inbound(r, Ticket, account, address, computer, "")
		}
	}
}

func (c *Collector) share(r *record.Record) {
	name := c.bytes(r, "sharename")
	if name = name[max(0, len(name)-len(`\ADMIN$`)):]; strings.EqualFold(string(name), `\ADMIN$`) || len(name) > 2 && name[len(name)-1] == '$' && name[len(name)-3] == '\\' {
		if keywords := c.text(r, "keywords"); !strings.HasPrefix(keywords, "0x801") { // a refusal
			c.inbound(r, AdminShare, qualified(c.text(r, "subjectdomainname"), c.text(r, "subjectusername")), c.text(r, "ipaddress"), "", c.text(r, "subjectlogonid"))
		}
	}
}

func (c *Collector) session(r *record.Record) {
	c.inbound(r, RemoteDesktop, c.text(r, "user"), c.text(r, "address"), "", "")
}

func (c *Collector) desktopClient(r *record.Record) {
	if target := c.text(r, "value"); target != "" {
		c.note(r, Route{Way: DesktopClient, Peer: target}, "")
	}
}

func (c *Collector) connection(r *record.Record) {
	// For UDP, and for what it receives, Sysmon does not reliably say which end is the host.
	if string(c.bytes(r, "initiated")) == "true" && string(c.bytes(r, "protocol")) == "tcp" {
		c.own(r, c.text(r, "sourceip"))
	}
}

func (c *Collector) own(r *record.Record, text string) {
	if address := Address(text); address != "" {
		c.note(r, Route{Way: OwnAddress, Address: address}, "")
	}
}

func (c *Collector) setting(r *record.Record) {
	switch r.Get("name") {
	case "ip_address":
		for address := range strings.SplitSeq(r.Get("value"), ",") {
			c.own(r, address)
		}
	case "time_zone":
		c.note(r, Route{Way: Zone, Peer: r.Get("value")}, "")
	}
}

func data(r *record.Record) []string { return record.Items(r.View(), r.View().Find("data")) }

func (c *Collector) renamed(r *record.Record) {
	if names := data(r); len(names) >= 2 && names[0] != "" {
		c.note(r, Route{Way: Renamed, Peer: names[0]}, "")
	}
}

// uptime reads the zone from the System log's daily entry, which gives it as "300 Eastern Standard Time".
func (c *Collector) uptime(r *record.Record) {
	if values := data(r); len(values) >= 7 {
		if _, zone, found := strings.Cut(values[6], " "); found {
			c.note(r, Route{Way: Zone, Peer: zone}, "")
		}
	}
}

func (c *Collector) clockSet(r *record.Record) {
	from, _ := time.Parse(time.RFC3339Nano, c.text(r, "previoustime", "oldtime"))
	to, _ := time.Parse(time.RFC3339Nano, c.text(r, "newtime"))
	if record.Plausible(from) && record.Plausible(to) && to.Sub(from).Abs() >= MinClockChange {
		c.addClockChange(ClockChange{r.Host, from.UTC(), to.UTC(), clip(c.text(r, "processname")), r.Place()})
	}
}

// process notes a program's hash. It prefers SHA-1, which Amcache has too.
func (c *Collector) process(r *record.Record) {
	hashes := c.text(r, "hashes")
	for _, algorithm := range [...]string{"SHA1=", "SHA256=", "MD5="} {
		if _, rest, found := strings.Cut(hashes, algorithm); found {
			hash, _, _ := strings.Cut(rest, ",")
			c.install(r, Hash, strings.ToLower(algorithm[:len(algorithm)-1]+":"+hash), c.text(r, "image"))
			return
		}
	}
}

func (c *Collector) serviceInstalled(r *record.Record) {
	c.install(r, Service, c.text(r, "servicename"), c.text(r, "imagepath", "servicefilename"))
}

func (c *Collector) taskCreated(r *record.Record) {
	_, command, _ := strings.Cut(c.text(r, "taskcontent"), "<Command>")
	command, _, _ = strings.Cut(command, "</Command>")
	c.install(r, Task, c.text(r, "taskname"), strings.Clone(strings.Trim(html.UnescapeString(command), `" `)))
}
