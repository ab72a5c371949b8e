package artifact

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/hive"
)

var registryHostKind = &Kind{
	Name:      "host_setting",
	About:     "One fact about the host, from its SYSTEM or SOFTWARE hive.",
	Time:      registryKeyTime,
	Caveat:    "It is the setting when the hive was collected. A setting that Windows leaves at its default may have no record.",
	Mechanism: "Registry",
	Fields: registryFields([]FieldDoc{
		{"name", "One of " + registrySettingNames() + "."},
		{"value", "The setting. A switch is true or false; product_type is workstation, server or domain_controller; " +
			"utc_offset_minutes is east of UTC."},
		{"value_name", "The registry value that it comes from."},
		{"value_data", "What that value holds, if it differs from value."},
	}),
	Summary: []string{"name", "value"},
	Shows: []event.Mapping{
		{Action: event.Setting, Timing: event.AtOrBefore, Fields: bind(event.Name.From("name"), event.Value.From("value"))},
	},
}

const (
	registryComputerName = `Set\Control\ComputerName\ComputerName`
	registryTimeZone     = `Set\Control\TimeZoneInformation`
	registryTCP          = `Set\Services\Tcpip\Parameters`
	registryCryptography = `Machine\Microsoft\Cryptography`
	registryVersion      = `Machine\Microsoft\Windows NT\CurrentVersion`
)

// registrySettings lists each setting's key pattern and value. An empty text gives no record.
var registrySettings = []struct {
	name, key, value string
	text             func(*hive.Value) string
}{
	{"computer_name", registryComputerName, "ComputerName", (*hive.Value).Text},
	{"host_name", registryTCP, "Hostname", (*hive.Value).Text},
	{"domain", registryTCP, "Domain", (*hive.Value).Text},
	{"time_zone", registryTimeZone, "TimeZoneKeyName", (*hive.Value).Text},
	{"time_zone", registryTimeZone, "StandardName", registryOldTimeZone},
	{"utc_offset_minutes", registryTimeZone, "ActiveTimeBias", registryUTCOffset},
	{"product_type", `Set\Control\ProductOptions`, "ProductType", registryProductType},
	{"architecture", registrySession + `\Environment`, "PROCESSOR_ARCHITECTURE", (*hive.Value).Text},
	{"prefetch_enabled", registrySession + `\Memory Management\PrefetchParameters`, "EnablePrefetcher", registryBit(1, true)},
	{"last_access_updates", `Set\Control\FileSystem`, "NtfsDisableLastAccessUpdate", registryBit(1, false)},
	{"last_shutdown", `Set\Control\Windows`, "ShutdownTime", func(v *hive.Value) string { return registryTimeText(registryFiletime(v)) }},
	{"ip_address", registryTCP + `\Interfaces\*`, "IPAddress", registryAddresses},
	{"ip_address", registryTCP + `\Interfaces\*`, "DhcpIPAddress", registryAddresses},
	{"product_name", registryVersion, "ProductName", (*hive.Value).Text},
	{"display_version", registryVersion, "DisplayVersion", (*hive.Value).Text},
	{"build_number", registryVersion, "CurrentBuildNumber", (*hive.Value).Text},
	{"system_root", registryVersion, "SystemRoot", (*hive.Value).Text},
	{"installed", registryVersion, "InstallDate", func(v *hive.Value) string { return registryTimeText(registryUnixTime(v)) }},
	{"registered_owner", registryVersion, "RegisteredOwner", (*hive.Value).Text},
	{"user_profile", registryVersion + `\ProfileList\*`, "ProfileImagePath", (*hive.Value).Text},
	{"machine_guid", registryCryptography, "MachineGuid", (*hive.Value).Text},
	{"command_line_auditing", `Machine\Microsoft\Windows\CurrentVersion\Policies\System\Audit`, "ProcessCreationIncludeCmdLine_Enabled",
		registryBit(1, true)},
	{"script_block_logging", `Machine\Policies\Microsoft\Windows\PowerShell\ScriptBlockLogging`, "EnableScriptBlockLogging",
		registryBit(1, true)},
}

func registrySettingNames() string {
	var names []string
	for i, setting := range registrySettings {
		if i == 0 || registrySettings[i-1].name != setting.name {
			names = append(names, setting.name)
		}
	}
	return strings.Join(names, ", ")
}

func registryHostSettings(s *registryScan) {
	for _, setting := range registrySettings {
		for _, v := range s.values(setting.key, setting.value) {
			text := setting.text(v)
			if text == "" {
				continue
			}
			r := registryFromValue(registryHostKind, v)
			r.Fields.AddText("name", setting.name)
			r.Fields.AddText("value", text)
			r.Fields.AddText("value_name", v.Name)
			if data := v.Text(); data != text {
				r.Fields.AddText("value_data", data)
			}
			s.send(r)
		}
	}
}

func registryOldTimeZone(v *hive.Value) string {
	if v.Key.Text("TimeZoneKeyName") != "" {
		return ""
	}
	return v.Text()
}

func registryUTCOffset(v *hive.Value) string {
	if bias, ok := v.Number(); ok {
		return strconv.Itoa(-int(int32(bias)))
	}
	return ""
}

func registryProductType(v *hive.Value) string {
	names := map[string]string{"winnt": "workstation", "servernt": "server", "lanmannt": "domain_controller"}
	if name, ok := names[strings.ToLower(v.Text())]; ok {
		return name
	}
	return v.Text()
}

// registryBit reads a switch that is on when a bit is set, or when it is clear.
func registryBit(bit uint64, onWhenSet bool) func(*hive.Value) string {
	return func(v *hive.Value) string {
		if n, ok := v.Number(); ok {
			return strconv.FormatBool((n&bit != 0) == onWhenSet)
		}
		return ""
	}
}

func registryAddresses(v *hive.Value) string {
	if text := strings.Join(v.Strings(), ", "); text != "0.0.0.0" {
		return text
	}
	return ""
}

func registryUnixTime(v *hive.Value) time.Time {
	if seconds, _ := v.Number(); seconds > 0 && seconds < 1<<32 {
		return time.Unix(int64(seconds), 0).UTC()
	}
	return time.Time{}
}

func registryTimeText(t time.Time) string {
	if !record.Plausible(t) {
		return ""
	}
	return record.FormatTime(t)
}

func registryNames(ctx context.Context, in *Input) (HostNames, error) {
	s, err := registryOpen(ctx, in, nil)
	if err != nil {
		return HostNames{}, err
	}
	names := HostNames{Latest: s.key(registryComputerName).Text("ComputerName"), Own: true}
	if names.Latest == "" {
		return HostNames{MachineGUID: s.key(registryCryptography).Text("MachineGuid")}, nil
	}
	names.Locale = registryLocale(s)
	// The header's time is often unset, but Windows writes these keys at each start or shutdown.
	for _, k := range s.keys(registryComputerName, `Set\Control`, `Set\Control\Lsa`, `Set\Control\Windows`) {
		if record.Plausible(k.Written) && k.Written.After(names.At) {
			names.At = k.Written
		}
	}
	return names, nil
}
