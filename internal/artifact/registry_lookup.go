package artifact

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/format/hive"
)

// registryMaxShown bounds the text of one value's data.
const registryMaxShown = 1 << 20

const registryKeyTime = "When the key was last written. Any of its values may have changed then, " +
	"so this one was set at or before that time."

var registryKeyKind = &Kind{
	Name:      "registry_key",
	About:     "A registry key. Any key can be looked up by its path; a few whose names matter are always recorded.",
	Time:      "When the key, any of its values or its list of subkeys last changed.",
	TimeLabel: "key last written",
	Caveat:    "The time does not say what changed, and a program can set it.",
	Mechanism: "Registry",
	Fields: registryFields([]FieldDoc{
		{"key_name", "The last part of key_path."},
		{"subkey_count", "How many keys it holds."},
		{"value_count", "How many values it holds."},
	}),
	Summary: []string{"key_path"},
	Shows: []event.Mapping{{Action: event.RegistryChanged, Fields: bind(
		event.RegistryPath.From("key_path"), event.UserName.From("user"), event.UserID.From("sid"),
	)}},
}

var registryValueKind = &Kind{
	Name: "registry_value",
	About: "A registry value. Any value can be looked up by its key's path; " +
		"security settings that intruders change are always recorded.",
	Time:      registryKeyTime,
	TimeLabel: "key last written",
	Caveat:    "It does not say who set the value, or that Windows obeyed it.",
	Mechanism: "Registry",
	Fields: registryFields([]FieldDoc{
		{"value_name", "The value's name, or (Default)."},
		{"value_type", "Such as REG_SZ or REG_DWORD."},
		{"value_data", "Text, a decimal number, a list for REG_MULTI_SZ, or else hexadecimal."},
		{"details", "The data as Sysmon's Details field spells it, such as DWORD (0x00000001)."},
		{"value_size", "The data's size in bytes."},
		{"truncated", "True if value_data was cut to its first 1,048,576 bytes."},
		{"withheld", "True if the data is left out because it can hold a password, a hash or a key."},
	}),
	Summary: []string{"key_path", "value_name", "value_data"},
	Shows: []event.Mapping{{Action: event.RegistrySet, Timing: event.AtOrBefore, Fields: bind(
		event.RegistryPath.By(registryValuePath, "key_path"), event.RegistryData.From("details"), event.UserName.From("user"),
		event.UserID.From("sid"),
	)}},
}

const (
	registryNT       = `Software\Microsoft\Windows NT\CurrentVersion\`
	registryWindows  = `Software\Microsoft\Windows\CurrentVersion\`
	registryExplorer = registryWindows + `Explorer\`
	registryPolicies = `Software\Policies\Microsoft\`
)

// registryWatched lists key patterns, each with the values that are always recorded. None means all.
var registryWatched = [][]string{
	{`Software\Microsoft\Windows Defender`, "DisableAntiSpyware", "DisableAntiVirus", "PUAProtection"},
	{`Software\Microsoft\Windows Defender\Exclusions\*`},
	{`Software\Microsoft\Windows Defender\Features`, "TamperProtection"},
	{`Software\Microsoft\Windows Defender\Real-Time Protection`},
	{`Software\Microsoft\Windows Defender\Spynet`, "SpyNetReporting", "SubmitSamplesConsent"},
	{registryPolicies + `Windows Defender\**`},
	{registryPolicies + `Windows\PowerShell\**`},
	{registryPolicies + `Windows NT\Terminal Services`},
	{registryPolicies + `Windows NT\SystemRestore`},
	{registryPolicies + `WindowsFirewall\*`, "EnableFirewall"},
	{registryPolicies + `FVE`},
	{`Software\Microsoft\PowerShell\1\ShellIds\*`, "ExecutionPolicy"},
	{`Software\Microsoft\.NETFramework`, "ETWEnabled"},
	{`Software\Microsoft\Windows Script\Settings`, "AmsiEnable"},
	{`Software\Microsoft\Office\*\*\Security`, "VBAWarnings", "AccessVBOM"},
	{`Software\Sysinternals\*`, "EulaAccepted"},
	{registryWindows + `Policies\System`, "EnableLUA", "ConsentPromptBehaviorAdmin", "PromptOnSecureDesktop",
		"LocalAccountTokenFilterPolicy",
		"FilterAdministratorToken", "DisableTaskMgr", "DisableRegistryTools", "LegalNoticeCaption", "LegalNoticeText"},
	{registryExplorer + `User Shell Folders`, "Startup", "Common Startup"},
	{registryWindows + `Internet Settings`, "ProxyEnable", "ProxyServer", "AutoConfigURL"},
	{registryNT + `Winlogon`, "AutoAdminLogon", "DefaultUserName", "DefaultPassword", "CachedLogonsCount"},
	{registryNT + `Winlogon\SpecialAccounts\UserList`},
	{registryNT + `Windows`, "LoadAppInit_DLLs", "RequireSignedAppInit_DLLs"},
	{registryNT + `SilentProcessExit\*`, "ReportingMode", "LocalDumpFolder", "DumpType"},
	{`Set\Control\SecurityProviders\WDigest`, "UseLogonCredential", "Negotiate"},
	{`Set\Control\Lsa`, "RunAsPPL", "LsaCfgFlags", "DisableRestrictedAdmin", "DsrmAdminLogonBehavior", "LmCompatibilityLevel", "NoLmHash",
		"RestrictAnonymous", "LimitBlankPasswordUse"},
	{`Set\Control\Terminal Server`, "fDenyTSConnections", "fSingleSessionPerUser"},
	{`Set\Control\Terminal Server\WinStations\RDP-Tcp`, "PortNumber", "UserAuthentication", "SecurityLayer"},
	{`Set\Services\PortProxy\*\*`},
	{`Set\Services\SharedAccess\Parameters\FirewallPolicy\*`, "EnableFirewall"},
	{`Set\Services\LanmanServer\Parameters`, "SMB1", "AutoShareWks", "AutoShareServer", "NullSessionPipes"},
	{`Set\Services\LanmanServer\Shares`},
	{`User\Network\*`, "RemotePath"},
}

func registryWatchedValues(s *registryScan) {
	for _, watched := range registryWatched {
		for _, v := range s.values(watched[0], watched[1:]...) {
			s.sendValue(v)
		}
	}
}

func registryWatchedKeys(s *registryScan) {
	// MiniNt stops the Security log; the others name the shares that a user has opened.
	s.sendKey(s.key(`Set\Control\MiniNt`))
	for _, k := range s.keys(registryExplorer + `MountPoints2\*`) {
		if strings.HasPrefix(k.Name, "##") {
			s.sendKey(k)
		}
	}
}

// registryLookup emits a key, its values and its subkeys, or the one value that the path ends in.
// It emits nothing for a path that this hive does not hold.
func registryLookup(ctx context.Context, in *Input, typed string, emit Emit) error {
	s, err := registryOpen(ctx, in, emit)
	if err != nil {
		return err
	}
	// A slash is an ordinary character in a name, so it parts names only if nothing is found otherwise.
	if !s.lookUp(typed) {
		s.lookUp(strings.ReplaceAll(typed, "/", `\`))
	}
	return s.finish()
}

func (s *registryScan) lookUp(typed string) (found bool) {
	path, ok := s.relative(s.hive.Root, typed)
	if !ok {
		return false
	}
	if k := s.hive.Root.Key(path); k != nil {
		s.sendKeyAndValues(k)
		for _, subkey := range k.Subkeys() {
			s.sendKey(subkey)
		}
		return true
	}
	// A value's name can hold backslashes, as Defender's exclusions do.
	for k := s.hive.Root; k != nil; {
		for _, v := range k.Values() {
			if strings.EqualFold(registryValueName(v), path) {
				s.sendValue(v)
				return true
			}
		}
		var name string
		name, path, ok = strings.Cut(path, `\`)
		if !ok {
			break
		}
		k = k.Key(name)
	}
	return false
}

func (s *registryScan) sendKeyAndValues(k *hive.Key) {
	s.sendKey(k)
	for _, v := range k.Values() {
		s.sendValue(v)
	}
}

func (s *registryScan) sendKey(k *hive.Key) {
	if k == nil {
		return
	}
	r := registryFromKey(registryKeyKind, k)
	r.Fields.AddText("key_name", k.Name)
	r.Fields.AddInt("subkey_count", int64(len(k.Subkeys())))
	r.Fields.AddInt("value_count", int64(len(k.Values())))
	s.send(r)
}

func registryValueName(v *hive.Value) string { return cmp.Or(v.Name, "(Default)") }

func (s *registryScan) sendValue(v *hive.Value) {
	r := registryFromValue(registryValueKind, v)
	r.Locator = fmt.Sprintf("%s.%d.%d", r.Kind, v.Key.Offset, v.Offset)
	r.Fields.AddText("value_name", registryValueName(v))
	r.Fields.AddText("value_type", v.Type.String())
	r.Fields.AddInt("value_size", int64(v.Size))
	if s.isSecret(v) {
		r.Fields.AddBool("withheld", true)
		s.send(r)
		return
	}
	text, details := v.Text(), "Binary Data"
	truncated := len(text) > registryMaxShown
	if truncated {
		text = strings.ToValidUTF8(text[:registryMaxShown], "")
	}
	switch n, isNumber := v.Number(); {
	case isNumber:
		r.Fields.AddUint("value_data", n)
		details = fmt.Sprintf("DWORD (0x%08x)", n)
		if v.Type == hive.Qword {
			details = fmt.Sprintf("QWORD (0x%08x-0x%08x)", n>>32, uint32(n))
		}
	case v.Type == hive.MultiString && !truncated:
		r.Fields.AddList("value_data", v.Strings())
	default:
		r.Fields.AddText("value_data", text)
		if v.IsText() && v.Type != hive.MultiString {
			details = cmp.Or(text, "(Empty)")
		}
	}
	r.Fields.AddText("details", details)
	if truncated {
		r.Fields.AddBool("truncated", true)
	}
	s.send(r)
}

var (
	// registrySecretValue also knows the names that SAM and SECURITY use, for parts of them that were saved alone.
	registrySecretValue = regexp.MustCompile(`(?i)password|^(V|F|SupplementalCredentials|ResetData|NL\$.*)$`)
	registrySecretKey   = regexp.MustCompile(`(?i)^(CurrVal|OldVal|PolEKList|PolSecretEncryptionKey)$`)
)

func (s *registryScan) isSecret(v *hive.Value) bool {
	if v.Size == 0 || v.Size == 4 && v.Type == hive.Dword {
		return false
	}
	if s.role == registrySAM || s.role == registrySecurity || registrySecretKey.MatchString(v.Key.Name) {
		return true
	}
	if len(v.Name) == 1 { // lists of recent items also name their values by letter
		return s.role == "" && registrySecretValue.MatchString(v.Name)
	}
	return registrySecretValue.MatchString(v.Name)
}
