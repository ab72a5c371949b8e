package artifact

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/hive"
)

// registryArea names a part of the registry wherever a hive keeps it. A key pattern starts with one.
type registryArea = string

const (
	registrySystem   registryArea = "System"   // the root of a SYSTEM hive
	registrySet      registryArea = "Set"      // its current control set
	registryMachine  registryArea = "Machine"  // the root of a SOFTWARE hive
	registrySoftware registryArea = "Software" // the same, a user's Software key, and the Wow6432Node of either
	registryUser     registryArea = "User"     // the root of NTUSER.DAT
	registryClasses  registryArea = "Classes"  // a user's classes, and their Wow6432Node
	registrySAM      registryArea = "SAM"
	registrySecurity registryArea = "Security"
	registryAmcache  registryArea = "Amcache"
	// registryUserSoftware is a user's Software key that was saved as a hive of its own.
	registryUserSoftware registryArea = "UserSoftware"
)

// registryMarks are keys by which a hive's role is told. The role with the most wins, so that one
// stray or planted key does not change it.
var registryMarks = []struct {
	role registryArea
	keys []string
}{
	{registrySAM, []string{`SAM\Domains`, `SAM\Domains\Account`, `SAM\Domains\Builtin`}},
	{registrySecurity, []string{`Policy\PolAdtEv`, `Policy\Secrets`, `Policy\PolRevision`, `RXACT`}},
	{registrySystem, []string{`Select`, `ControlSet001`, `ControlSet002`, `MountedDevices`, `Setup`, `RNG`, `WPA`}},
	{registryAmcache, []string{
		`Root\File`, `Root\Programs`, `Root\InventoryApplicationFile`, `Root\InventoryApplication`, `Root\InventoryDriverBinary`,
		`Root\DeviceCensus`,
	}},
	{registryMachine, []string{
		`Microsoft`, `Policies`, `Classes`, `Wow6432Node`, `Microsoft\Windows NT\CurrentVersion\ProfileList`,
		`Microsoft\Windows NT\CurrentVersion\Schedule`, `Microsoft\Windows NT\CurrentVersion\Image File Execution Options`,
		`Microsoft\Windows NT\CurrentVersion\Svchost`, `Microsoft\Cryptography`,
	}},
	{registryUserSoftware, []string{
		`Microsoft`, `Policies`, `Classes`, `Wow6432Node`, `AppDataLow`,
		`Microsoft\Windows\CurrentVersion\Explorer\UserAssist`, `Microsoft\Windows\CurrentVersion\Explorer\MountPoints2`,
	}},
	{registryUser, []string{`Software`, `Software\Microsoft`, `Control Panel`, `Environment`, `AppEvents`, `Keyboard Layout`, `Console`}},
	{registryClasses, []string{
		`Local Settings`, `Local Settings\Software`, `Local Settings\MuiCache`, `CLSID`, `VirtualStore`, `ms-settings`,
	}},
}

// registryPlace is where a hive belongs in the registry.
type registryPlace struct {
	role       registryArea // empty if unknown
	mount      string       // such as HKLM\SYSTEM; empty if unknown
	areas      map[registryArea][]*hive.Key
	controlSet *hive.Key
	user, sid  string
}

func registryRole(root *hive.Key) (role registryArea) {
	if strings.HasSuffix(strings.ToLower(root.Name), "_classes") {
		return registryClasses
	}
	best := 0
	for _, marks := range registryMarks {
		score := 0
		for _, key := range marks.keys {
			if root.Key(key) != nil {
				score++
			}
		}
		if score > best {
			role, best = marks.role, score
		}
	}
	return role
}

func registryPlaceOf(h *hive.Hive, in *Input) registryPlace {
	p := registryPlace{role: registryRole(h.Root)}
	p.areas = map[registryArea][]*hive.Key{p.role: {h.Root}}
	bothWidths := func(k *hive.Key) []*hive.Key { return []*hive.Key{k, k.Key("Wow6432Node")} }
	switch p.role {
	case registrySystem:
		p.mount, p.controlSet = `HKLM\SYSTEM`, registryControlSet(h.Root, in)
		p.areas[registrySet] = []*hive.Key{p.controlSet}
	case registryMachine:
		p.mount, p.areas[registrySoftware] = `HKLM\SOFTWARE`, bothWidths(h.Root)
	case registrySAM, registrySecurity:
		p.mount = `HKLM\` + strings.ToUpper(p.role)
	case registryUser:
		p.areas[registrySoftware], p.areas[registryClasses] = bothWidths(h.Root.Key("Software")), bothWidths(h.Root.Key(`Software\Classes`))
		p.mount = p.findOwner(h, in)
	case registryUserSoftware:
		p.areas[registrySoftware], p.areas[registryClasses] = bothWidths(h.Root), bothWidths(h.Root.Key("Classes"))
		p.mount = p.findOwner(h, in) + `\Software`
	case registryClasses:
		p.areas[registryClasses] = bothWidths(h.Root)
		p.mount = p.findOwner(h, in) + "_Classes"
	}
	return p
}

func registryControlSet(root *hive.Key, in *Input) *hive.Key {
	number, _ := root.Key("Select").Value("Current").Number()
	if set := root.Key(fmt.Sprintf("ControlSet%03d", number)); set != nil {
		return set
	}
	for _, set := range root.Subkeys() {
		if strings.HasPrefix(strings.ToLower(set.Name), "controlset") {
			in.Note("the Select key names no control set that exists, so %s is taken as the current one", set.Name)
			return set
		}
	}
	return nil
}

var (
	registryAccountSID = regexp.MustCompile(`^S-1-(5-(19|20|(21|80|82)-[-\d]+)|12-1-[-\d]+)$`)
	// registryProfile finds the profile's name in the path that a hive was loaded from.
	registryProfile = regexp.MustCompile(`(?i)\\([^\\]+)\\ntuser\.dat$`)
)

// findOwner sets the user and the SID of a user's hive, and gives its key under HKU.
func (p *registryPlace) findOwner(h *hive.Hive, in *Input) string {
	if name := strings.ToLower(h.Header.Name); name == "default" || strings.HasSuffix(name, `config\default`) {
		p.sid = "S-1-5-18"
		return `HKU\.DEFAULT`
	}
	sids := h.Root.FullControl()
	if sid, _, found := strings.Cut(h.Root.Name, "_"); found && registryAccountSID.MatchString(sid) {
		sids = []string{sid}
	}
	sids = slices.DeleteFunc(sids, func(sid string) bool { return !registryAccountSID.MatchString(sid) })
	if len(sids) == 1 {
		p.sid = sids[0]
	}
	p.user = in.Profile()
	if found := registryProfile.FindStringSubmatch(h.Header.Name); p.user == "" && found != nil {
		p.user = found[1]
	}
	return `HKU\` + cmp.Or(p.sid, p.user, "Unknown")
}

// keys gives the keys that match patterns, each an area and then a path for hive.Key.Glob.
func (p *registryPlace) keys(patterns ...string) (keys []*hive.Key) {
	for _, pattern := range patterns {
		area, below, _ := strings.Cut(pattern, `\`)
		for _, root := range p.areas[area] {
			keys = append(keys, root.Glob(below)...)
		}
	}
	return keys
}

// key gives the first key that matches, or nil.
func (p *registryPlace) key(pattern string) *hive.Key {
	if keys := p.keys(pattern); len(keys) > 0 {
		return keys[0]
	}
	return nil
}

// values gives the values that have one of names, in the keys that match pattern. No names means all.
func (p *registryPlace) values(pattern string, names ...string) (values []*hive.Value) {
	for _, k := range p.keys(pattern) {
		for _, v := range k.Values() {
			if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, v.Name) }) {
				values = append(values, v)
			}
		}
	}
	return values
}

// keyPath spells a key as the running system would, and reports whether it is in the current control set.
func (p *registryPlace) keyPath(k *hive.Key) (path string, current bool) {
	path = k.Path()
	for above := k; above != nil && !current; above = above.Parent {
		current = above == p.controlSet
		if current {
			path = "CurrentControlSet" + path[len(above.Name):]
		}
	}
	if p.mount != "" && path != "" {
		return p.mount + `\` + path, current
	}
	return cmp.Or(p.mount, path, `\`), current
}

// registryRoots rewrites the ways in which people and tools spell the top of a path.
var registryRoots = []struct {
	spelling *regexp.Regexp
	root     string
}{
	{regexp.MustCompile(`(?i)^(computer\\|registry::)`), ``},
	{regexp.MustCompile(`(?i)^(hkey_local_machine|hklm|registry\\machine):?\\`), `HKLM\`},
	{regexp.MustCompile(`(?i)^(hkey_users|hku|registry\\user):?\\`), `HKU\`},
	{regexp.MustCompile(`(?i)^(hkey_current_user|hkcu):?\\`), `HKU\*\`},
	{regexp.MustCompile(`(?i)^(hkey_classes_root|hkcr):?\\`), `HKCR\`},
	{regexp.MustCompile(`(?i)^registry\\a\\[^\\]+\\`), ``},
}

// relative turns a path as someone typed it into one from the hive's root. It fails for a path into another hive.
func (p *registryPlace) relative(root *hive.Key, typed string) (path string, ok bool) {
	parts := strings.FieldsFunc(strings.Trim(typed, " \t\r\n\"'[]"), func(r rune) bool { return r == '\\' })
	path = strings.Join(parts, `\`) + `\`
	for _, r := range registryRoots {
		path = r.spelling.ReplaceAllLiteralString(path, r.root)
	}
	cut := func(prefix string) bool {
		found := len(path) >= len(prefix) && strings.EqualFold(path[:len(prefix)], prefix)
		if found {
			path = path[len(prefix):]
		}
		return found
	}
	switch first, _, _ := strings.Cut(path, `\`); {
	case cut(`HKU\`):
		if !strings.HasPrefix(p.mount, `HKU\`) {
			return "", false
		}
		owner, rest, _ := strings.Cut(path, `\`)
		owner, classes := strings.CutSuffix(strings.ToUpper(owner), "_CLASSES")
		path = rest
		if classes {
			path = `Software\Classes\` + rest
		}
		mine := owner == "*" || owner == p.sid || strings.EqualFold(owner, p.user) || p.sid == "" && strings.HasPrefix(owner, "S-1-") ||
			strings.HasPrefix(strings.ToUpper(p.mount)+`\`, `HKU\`+owner+`\`) || strings.EqualFold(p.mount, `HKU\`+owner+"_Classes")
		ok = mine && cut(map[registryArea]string{registryClasses: `Software\Classes\`, registryUserSoftware: `Software\`}[p.role])
	case cut(`HKCR\`):
		if p.role == registryMachine {
			path = `Classes\` + path
		}
		ok = p.role == registryMachine || p.role == registryClasses
	case first == "HKLM":
		ok = p.mount != "" && cut(p.mount+`\`)
	default:
		ok = true
		if root.Key(first) == nil {
			cut(registryLastPart(p.mount) + `\`) // SYSTEM\Select
		}
	}
	if p.controlSet != nil && cut(`CurrentControlSet\`) {
		path = p.controlSet.Name + `\` + path
	}
	return strings.TrimSuffix(path, `\`), ok
}
