package account

import (
	"cmp"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// Account is as much of an account as a record gives.
type Account struct {
	Name   string `json:"name,omitempty"`
	Domain string `json:"domain,omitempty"`
	SID    string `json:"sid,omitempty"`
}

// Of gives the account that acted, or that logged on.
func Of(e event.Event) Account {
	return Account{e.Get(event.UserName), e.Get(event.UserDomain), e.Get(event.UserID)}
}

// TargetOf gives the account that was changed, or whose credentials were given.
func TargetOf(e event.Event) Account {
	return Account{e.Get(event.TargetUserName), e.Get(event.TargetUserDomain), e.Get(event.TargetUserID)}
}

// Parse reads name, DOMAIN\name or name@domain.
func Parse(text string) Account {
	return Account{Name: event.NameOf(text), Domain: event.DomainOf(text)}
}

// String is DOMAIN\name, or as much of that as is known, or else the SID.
func (a Account) String() string {
	if a.Name == "" || a.Domain == "" {
		return cmp.Or(a.Name, a.SID)
	}
	return a.Domain + `\` + a.Name
}

// IsZero reports whether nothing is known of the account.
func (a Account) IsZero() bool { return a.Name == "" && a.SID == "" }

// IsComputer reports whether it is a machine's account.
func (a Account) IsComputer() bool { return strings.HasSuffix(a.Name, "$") }

// virtualDomains hold the accounts that Windows makes up for its services and desktops.
var virtualDomains = map[string]bool{
	"nt service": true, "nt virtual machine": true, "window manager": true, "font driver host": true, "iis apppool": true,
}

// IsPerson reports whether the account has a password that someone knows: it is a host's, a domain's or Entra's, and no machine's.
func (a Account) IsPerson() bool {
	switch {
	case a.IsZero() || a.IsComputer():
		return false
	case a.SID != "":
		return strings.HasPrefix(a.SID, "S-1-5-21-") || strings.HasPrefix(a.SID, "S-1-12-")
	}
	return !IsAuthority(a.Domain) && !virtualDomains[fold(a.Domain)] && !ofAuthority(WellKnownSID(a.String()))
}

// IsWindowsOwn reports whether Windows made the account for itself, so that it stands for no person and no other machine.
// A bare name does not tell: Linux may have a user named system.
func (a Account) IsWindowsOwn() bool {
	if a.SID == "" {
		return a.Name != "" && a.Domain != "" && !a.IsComputer() && !a.IsPerson()
	}
	return !(Account{SID: a.SID}).IsPerson()
}

// HasWindowsName reports whether it is named as one of Windows' own accounts, whose names logs translate.
func (a Account) HasWindowsName() bool { return Account{Name: a.Name, Domain: a.Domain}.IsWindowsOwn() }

// IsSystem reports whether it is the account under which Windows itself runs.
func (a Account) IsSystem() bool { return cmp.Or(a.SID, WellKnownSID(a.String())) == System }

// Same goes by the SIDs where both have one. A domain's short name cannot be told from its DNS name, so those two never conflict.
func (a Account) Same(b Account) bool {
	sid, other := a.fixedSID(), b.fixedSID()
	if sid != "" && other != "" {
		return sid == other
	}
	comparable := a.Domain != "" && b.Domain != "" && strings.Contains(a.Domain, ".") == strings.Contains(b.Domain, ".")
	return a.Name != "" && fold(a.Name) == fold(b.Name) && (!comparable || fold(a.Domain) == fold(b.Domain))
}

// Conflicts reports whether the two are known to be different accounts.
func (a Account) Conflicts(b Account) bool {
	comparable := a.Name != "" && b.Name != "" || a.fixedSID() != "" && b.fixedSID() != ""
	return comparable && !a.Same(b)
}

func (a Account) fixedSID() string {
	if a.SID != "" || !IsAuthority(a.Domain) {
		return a.SID
	}
	return WellKnownSID(a.String())
}

// Directory gives each account one identity, however the records spell it. The zero value is ready.
type Directory struct {
	bySID map[string]Account
	// byName holds every spelling that came with a SID. A renamed host or a new domain gives one account several.
	byName map[string][]Account
}

// Learn takes an account that a record gives with both its name and its SID.
func (d *Directory) Learn(a Account) {
	if a.Name == "" || a.SID == "" || a.IsComputer() && a.SID == System {
		return // SYSTEM goes by its machine's name in the audit log
	}
	if d.bySID == nil {
		d.bySID, d.byName = map[string]Account{}, map[string][]Account{}
	}
	// The latest spelling is the one that people know, and a domain's short name the one that they use.
	if known := d.bySID[a.SID]; known.Domain == "" || a.Domain != "" && !strings.Contains(a.Domain, ".") {
		d.bySID[a.SID] = a
	}
	d.byName[fold(a.Name)] = slice.With(d.byName[fold(a.Name)], a)
}

// Resolve fills in what an account lacks. A name that several accounts bear stays as it is.
func (d *Directory) Resolve(a Account) Account {
	if a.HasWindowsName() {
		return cmp.Or(d.bySID[cmp.Or(a.SID, WellKnownSID(a.String()))], a)
	}
	if a.SID == "" {
		var sids []string
		for _, known := range d.byName[fold(a.Name)] {
			if (Account{known.Name, known.Domain, ""}).Same(a) {
				sids = slice.With(sids, known.SID)
			}
		}
		if len(sids) != 1 {
			return a
		}
		a.SID = sids[0]
	}
	// A person's account keeps the name that it bore at the time.
	if a.Name != "" && a.Domain != "" && !strings.Contains(a.Domain, ".") {
		return a
	}
	return cmp.Or(d.bySID[a.SID], a)
}
