package sigma

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// EventKind is the kind of record that Windows event logs yield.
const EventKind = "evtx"

type logSource struct{ product, category, service string }

func parseLogSource(top entries) (logSource, error) {
	if top.get("logsource") == nil {
		return logSource{}, errors.New("it has no logsource")
	}
	keys, err := mapping(top.get("logsource"))
	if err != nil {
		return logSource{}, fmt.Errorf("logsource: %w", err)
	}
	text := func(key string) string { return strings.ToLower(keys.text(key)) }
	source := logSource{text("product"), text("category"), text("service")}
	if source == (logSource{}) {
		return source, errors.New("its logsource has no product, category or service")
	}
	return source, nil
}

func (s logSource) String() string {
	return strings.Join(slices.DeleteFunc([]string{s.product, s.category, s.service}, func(s string) bool { return s == "" }), "/")
}

// Target is a set of records that stands for a Sigma log source.
type Target struct {
	// Product is windows unless it is set. A rule names a Category or a Service.
	Product, Category, Service string
	// Kind is the kind of record: EventKind unless it is set.
	Kind string
	// Channel, Provider and EventIDs select events. A trailing * in Channel matches any ending.
	Channel, Provider string
	EventIDs          []int
	// Applies, if set, limits the target to some of those records.
	Applies func(record.View) bool
	// Mapping, if set, presents the records under the field names of another log.
	Mapping *Mapping
	// AsEvent offers the records also to rules that name their channel in their detection. Mapping must supply it.
	AsEvent bool

	translates string // the kind of record whose events this target is given
}

// Mapping translates one log's fields into another's. A field that it cannot supply is unknown: a
// rule fires only if it would whatever that field held, since a filter that cannot be evaluated
// would otherwise never filter.
type Mapping struct {
	Name string
	// Applies, if set, limits the mapping to some records.
	Applies func(record.View) bool
	// Fields is keyed by Sigma's name for each field.
	Fields map[string]Derived
	// Open lets fields that are not in Fields be read under their own names.
	Open bool
	// Complete is set when the mapping only adds to a record, so that a field that is absent is known to be.
	Complete bool
	// Listed, if set, is the key of a list whose items, as LINE.name=value, stand for the fields that the record lacks.
	Listed string
}

// Derived is one translated field.
type Derived struct {
	// From names the record's fields. If the first is absent or empty, the field is unknown.
	From []string
	// Convert, if set, makes the value from those fields; "" is unknown. Without it each is an item, of which any may match.
	Convert func(values []string) string
}

// From makes a Derived that only renames.
func From(fields ...string) Derived { return Derived{From: fields} }

func (t *Target) kind() string { return cmp.Or(t.Kind, EventKind) }

func (t *Target) takes(v record.View) bool {
	return (t.Applies == nil || t.Applies(v)) && (t.Mapping == nil || t.Mapping.Applies == nil || t.Mapping.Applies(v))
}

// String names the records, for people.
func (t *Target) String() string {
	if t.Channel == "" {
		return t.kind()
	}
	return strings.TrimSpace(t.Channel + " " + strings.Trim(fmt.Sprint(t.EventIDs), "[]"))
}

func (t *Target) serves(s logSource) bool {
	if s.product != "" && s.product != cmp.Or(t.Product, "windows") {
		return false
	}
	if s.category != "" {
		return s.category == t.Category
	}
	return s.service == t.Service
}

func (t *Target) hasChannel(channel string) bool {
	if prefix, open := strings.CutSuffix(t.Channel, "*"); open {
		channel = channel[:min(len(channel), len(prefix))]
		return strings.EqualFold(channel, prefix)
	}
	return t.Channel == "" || strings.EqualFold(t.Channel, channel)
}

// anyEvent is the target of rules that name their channel in their detection.
var anyEvent = &Target{}

const (
	mw              = "Microsoft-Windows-"
	sysmon          = mw + "Sysmon"
	sysmonChannel   = sysmon + "/Operational"
	auditing        = mw + "Security-Auditing"
	defenderChannel = mw + "Windows Defender/Operational"
)

var sysmonCategories = map[string][]int{
	"process_creation": {1}, "file_change": {2}, "network_connection": {3}, "sysmon_status": {4, 16},
	"process_termination": {5}, "driver_load": {6}, "image_load": {7}, "create_remote_thread": {8},
	"raw_access_thread": {9}, "process_access": {10}, "file_event": {11}, "registry_event": {12, 13, 14},
	"registry_add": {12}, "registry_delete": {12}, "registry_set": {13}, "registry_rename": {14},
	"create_stream_hash": {15}, "pipe_created": {17, 18}, "wmi_event": {19, 20, 21}, "dns_query": {22},
	"file_delete": {23, 26}, "clipboard_capture": {24}, "clipboard_change": {24}, "process_tampering": {25},
	"file_delete_detected": {26}, "file_block_executable": {27}, "file_block_shredding": {28},
	"file_executable_detected": {29}, "sysmon_error": {255},
}

// sysmonEventTypes parts event 12, which logs both the making and the removal of keys and values.
var sysmonEventTypes = map[string]string{"registry_add": "Create", "registry_delete": "Delete"}

var serviceChannels = map[string][]string{
	"application":            {"Application"},
	"application-experience": {mw + "Application-Experience/*"},
	"applocker":              {mw + "AppLocker/*"},
	"appmodel-runtime":       {mw + "AppModel-Runtime/Admin"},
	"appxdeployment-server":  {mw + "AppXDeploymentServer/Operational"},
	"appxpackaging-om":       {mw + "AppxPackaging/Operational"},
	"bitlocker":              {mw + "BitLocker/BitLocker Management"},
	"bits-client":            {mw + "Bits-Client/Operational"},
	"capi2":                  {mw + "CAPI2/Operational"},
	"certificateservicesclient-lifecycle-system": {mw + "CertificateServicesClient-Lifecycle-System/Operational"},
	"codeintegrity-operational":                  {mw + "CodeIntegrity/Operational"},
	"dhcp":                                       {mw + "DHCP-Server/Operational"},
	"diagnosis-scripted":                         {mw + "Diagnosis-Scripted/Operational"},
	"dns-client":                                 {mw + "DNS Client Events/Operational", mw + "DNS-Client/Operational"},
	"dns-server":                                 {"DNS Server"},
	"dns-server-analytic":                        {mw + "DNS-Server/Analytical", mw + "DNSServer/Analytical"},
	"dns-server-audit":                           {mw + "DNS-Server/Audit", mw + "DNSServer/Audit"},
	"driver-framework":                           {mw + "DriverFrameworks-UserMode/Operational"},
	"firewall-as":                                {mw + "Windows Firewall With Advanced Security/Firewall"},
	"hyper-v-worker":                             {mw + "Hyper-V-Worker*"},
	"iis-configuration":                          {"Microsoft-IIS-Configuration/Operational"},
	"kernel-event-tracing":                       {mw + "Kernel-EventTracing*"},
	"kernel-shimengine":                          {mw + "Kernel-ShimEngine/*"},
	"ldap":                                       {mw + "LDAP-Client/Debug"},
	"ldap_debug":                                 {mw + "LDAP-Client/Debug"},
	"lsa-server":                                 {mw + "LSA/Operational"},
	"microsoft-servicebus-client":                {"Microsoft-ServiceBus-Client*"},
	"msexchange-management":                      {"MSExchange Management"},
	"ntfs":                                       {mw + "Ntfs/Operational"},
	"ntlm":                                       {mw + "NTLM/Operational"},
	"openssh":                                    {"OpenSSH/Operational"},
	"powershell":                                 {mw + "PowerShell/Operational", "PowerShellCore/Operational"},
	"powershell-classic":                         {"Windows PowerShell"},
	"printservice-admin":                         {mw + "PrintService/Admin"},
	"printservice-operational":                   {mw + "PrintService/Operational"},
	"security":                                   {"Security"},
	"security-mitigations":                       {mw + "Security-Mitigations*"},
	"sense":                                      {mw + "SENSE/Operational"},
	"servicebus-client":                          {"Microsoft-ServiceBus-Client*"},
	"shell-core":                                 {mw + "Shell-Core/Operational"},
	"smbclient-connectivity":                     {mw + "SmbClient/Connectivity"},
	"smbclient-security":                         {mw + "SmbClient/Security"},
	"smbserver-connectivity":                     {mw + "SMBServer/Connectivity"},
	"sysmon":                                     {sysmonChannel},
	"system":                                     {"System"},
	"taskscheduler":                              {mw + "TaskScheduler/Operational"},
	"terminalservices-localsessionmanager":       {mw + "TerminalServices-LocalSessionManager/Operational"},
	"vhdmp":                                      {mw + "VHDMP*"},
	"windefend":                                  {defenderChannel},
	"wmi":                                        {mw + "WMI-Activity/Operational"},
}

// eventTargets lists where each of Sigma's Windows log sources is found among events.
var eventTargets = func() (targets []*Target) {
	for category, ids := range sysmonCategories {
		t := &Target{Category: category, Channel: sysmonChannel, Provider: sysmon, EventIDs: ids}
		if verb := sysmonEventTypes[category]; verb != "" {
			t.Applies = func(v record.View) bool { return strings.HasPrefix(record.Get(v, "EventType"), verb) }
		}
		targets = append(targets, t)
	}
	for service, channels := range serviceChannels {
		for _, channel := range channels {
			targets = append(targets, &Target{Service: service, Channel: channel})
		}
	}
	for _, channel := range serviceChannels["powershell"] {
		targets = append(targets,
			&Target{Category: "ps_module", Channel: channel, EventIDs: []int{4103}},
			&Target{Category: "ps_script", Channel: channel, EventIDs: []int{4104}})
	}
	for category, id := range map[string]int{"ps_classic_start": 400, "ps_classic_provider_start": 600, "ps_classic_script": 800} {
		targets = append(targets, &Target{Category: category, Channel: "Windows PowerShell", EventIDs: []int{id}})
	}
	return append(targets, mappedTargets...)
}()

// aim finds the targets of a rule among those given.
func (r *Rule) aim(targets []*Target) error {
	if len(r.targets) > 0 && (r.source.product == "" || r.source.product == "windows") {
		for _, t := range targets {
			if t.AsEvent {
				r.targets = append(r.targets, t)
			}
		}
		return nil
	}
	r.targets = nil
	for _, t := range targets {
		if t.serves(r.source) && (r.source.category != "" || t.Service != "" || t.Category == "" && t.Product == r.source.product) {
			r.targets = append(r.targets, t)
		}
	}
	switch {
	case len(r.targets) > 0:
		return nil
	case r.source.product == "windows" && (r.source.category == "file_access" || r.source.category == "file_rename"):
		return skipped("log source %s exists only as a live ETW trace, which no event log keeps", r.source)
	}
	return skipped("log source %s is not one that Daubert reads", r.source)
}
