// Package account knows Windows' own accounts and groups by SID, whatever language names them.
package account

import (
	"strings"
)

// AnyDomain starts the SID of an account that each domain or computer has for itself, and its RID ends it:
// Administrator is S-1-5-21-*-500 and Domain Admins is S-1-5-21-*-512. A name does not tell the domain's own numbers.
const AnyDomain = "S-1-5-21-*-"

// The accounts under which Windows runs its services.
const (
	System         = "S-1-5-18"
	LocalService   = "S-1-5-19"
	NetworkService = "S-1-5-20"
)

// WellKnownSID gives the SID of one of Windows' own accounts or groups, or "" for any other name.
// It takes name, DOMAIN\name and name@domain in any language and letter case. See AnyDomain for those that have no fixed SID.
func WellKnownSID(name string) string {
	domain, user, qualified := strings.Cut(strings.TrimSpace(name), `\`)
	if !qualified {
		user, domain, _ = strings.Cut(domain, "@")
	}
	sid := sidsByName[fold(user)]
	if ofAuthority(sid) && domain != "" && !IsAuthority(domain) {
		return "" // anyone may call a user System
	}
	return sid
}

// Relative gives a domain's or a computer's SID in the form that WellKnownSID gives, and any other as it is.
func Relative(sid string) string {
	if !strings.HasPrefix(sid, "S-1-5-21-") {
		return sid
	}
	return AnyDomain + sid[strings.LastIndexByte(sid, '-')+1:]
}

// Names gives what Windows calls a well-known SID, English first, or nil. The caller must not change the list.
func Names(sid string) []string { return names[Relative(sid)] }

// IsAuthority reports whether a domain is NT AUTHORITY in some language.
func IsAuthority(domain string) bool { return isAuthority[fold(domain)] }

var isAuthority = func() map[string]bool {
	folded := map[string]bool{}
	for _, name := range authorities {
		folded[fold(name)] = true
	}
	return folded
}()

// InEnglish spells an account of NT AUTHORITY as English Windows does, and any other as it is.
func InEnglish(name string) string {
	if sid := WellKnownSID(name); ofAuthority(sid) && strings.Contains(name, `\`) {
		return authorities[0] + `\` + names[sid][0]
	}
	return name
}

func ofAuthority(sid string) bool {
	return strings.HasPrefix(sid, "S-1-5-") && strings.Count(sid, "-") == 3
}

// fold ignores letter case, and the shape of an apostrophe, which differs between releases of Windows.
func fold(name string) string { return strings.ReplaceAll(strings.ToLower(name), "’", "'") }

var sidsByName = func() map[string]string {
	sids := map[string]string{}
	for sid, translations := range names {
		for _, name := range translations {
			sids[fold(name)] = sid
		}
	}
	return sids
}()

// IsEveryones reports whether a group is Users or Domain Users, which every new account joins.
func IsEveryones(group string) bool {
	return group == "S-1-5-32-545" || Relative(group) == AnyDomain+"513"
}
