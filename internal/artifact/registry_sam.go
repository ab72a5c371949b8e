package artifact

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/format/hive"
	"github.com/daubert-dfir/daubert/internal/format/sam"
)

var registryAccountKind = &Kind{
	Name:      "sam_account",
	About:     "A local account. Password hashes are never read.",
	Time:      "When the key that lists the account's name was last written: its creation, unless it was renamed or Windows was upgraded.",
	Caveat:    "Logons with a Microsoft account may not be counted, and last_logon does not say from where or of what type.",
	Mechanism: "Security Account Manager",
	Fields: registryFields([]FieldDoc{
		{"user", "The account's name."},
		{"sid", "Its security identifier."},
		{"rid", "The last part of sid."},
		{"logon_rid", "The identity that a logon receives, if it is not rid. This is the mark of RID hijacking."},
		{"full_name", "The owner's name."},
		{"comment", "The account's description."},
		{"groups", "The local groups that list it."},
		{"administrator", "Whether the Administrators group lists it, under whatever name."},
		{"disabled", "Whether it is disabled."},
		{"locked_out", "Whether it is locked out."},
		{"password_not_required", "Whether its password may be blank."},
		{"password_never_expires", "Whether its password never expires."},
		{"last_logon", "The latest logon."},
		{"last_failed_logon", "The latest wrong password."},
		{"password_set", "When the password last changed."},
		{"expires", "When the account expires."},
		{"logon_count", "How many logons were counted."},
		{"failed_logon_count", "How many wrong passwords were given since the last logon."},
	}),
	Summary: []string{"user", "groups", "last_logon"},
	Shows: []event.Mapping{{Action: event.AccountPresent, Timing: event.AtOrBefore, Fields: bind(
		event.TargetUserName.From("user"), event.TargetUserID.From("sid"),
	)}},
}

var registryGroupKind = &Kind{
	Name:      "sam_group",
	About:     "A local group that has members.",
	Time:      "When the group last changed, as by gaining or losing a member.",
	Caveat:    "It does not say which member was added last, or by whom.",
	Mechanism: "Security Account Manager",
	Fields: registryFields([]FieldDoc{
		{"group", "The group's name."},
		{"rid", "Its relative identifier; 544 is Administrators."},
		{"comment", "Its description."},
		{"members", "The security identifiers of its members, those of a domain too."},
	}),
	Summary: []string{"group", "members"},
}

func (s *registryScan) eachGroup(visit func(*hive.Value, sam.Group)) {
	for _, v := range s.values(`SAM\SAM\Domains\*\Aliases\*`, "C") {
		group, err := sam.ParseGroup(v.Data())
		s.damaged(v, err)
		visit(v, group)
	}
}

func registryGroups(s *registryScan) {
	s.eachGroup(func(v *hive.Value, group sam.Group) {
		if len(group.Members) > 0 {
			r := registryFromValue(registryGroupKind, v)
			r.Fields.AddText("group", group.Name)
			r.Fields.AddUint("rid", uint64(group.RID))
			r.Fields.AddText("comment", group.Comment)
			r.Fields.AddList("members", group.Members)
			s.send(r)
		}
	})
}

func registryAccounts(s *registryScan) {
	const administratorsRID = 544
	groups, administrators := map[string][]string{}, map[string]bool{}
	s.eachGroup(func(_ *hive.Value, group sam.Group) {
		for _, member := range group.Members {
			groups[member] = append(groups[member], group.Name)
			administrators[member] = administrators[member] || group.RID == administratorsRID
		}
	})
	domain := s.key(`SAM\SAM\Domains\Account`)
	domainSID, names := sam.DomainSID(domain.Value("V").Data()), map[string]*hive.Key{}
	for _, k := range domain.Key(`Users\Names`).Subkeys() {
		names[strings.ToLower(k.Name)] = k
	}
	for _, k := range domain.Key("Users").Subkeys() {
		rid, err := strconv.ParseUint(k.Name, 16, 32)
		if err != nil {
			continue
		}
		account, err := sam.ParseAccount(k.Value("F").Data(), k.Value("V").Data())
		if err != nil {
			s.in.Damaged("the record of account %d: %v", rid, err)
			continue
		}
		r, sid := registryFromKey(registryAccountKind, k), fmt.Sprintf("%s-%d", domainSID, rid)
		r.Time = cmp.Or(names[strings.ToLower(account.Name)], &hive.Key{}).Written
		r.Fields.AddText("user", account.Name)
		if domainSID != "" {
			r.Fields.AddText("sid", sid)
			r.Fields.AddList("groups", groups[sid])
			r.Fields.AddBool("administrator", administrators[sid])
		}
		r.Fields.AddUint("rid", rid)
		if uint64(account.RID) != rid {
			r.Fields.AddUint("logon_rid", uint64(account.RID))
		}
		r.addAccount(account)
		s.send(r)
	}
}

func (r registryRecord) addAccount(a sam.Account) {
	f := &r.Fields
	f.AddText("full_name", a.FullName)
	f.AddText("comment", a.Comment)
	f.AddBool("disabled", a.Flags&sam.Disabled != 0)
	f.AddBool("locked_out", a.Flags&sam.LockedOut != 0)
	f.AddBool("password_not_required", a.Flags&sam.PasswordNotRequired != 0)
	f.AddBool("password_never_expires", a.Flags&sam.PasswordNeverExpires != 0)
	registryAddTime(f, "last_logon", a.LastLogon)
	registryAddTime(f, "last_failed_logon", a.LastFailed)
	registryAddTime(f, "password_set", a.PasswordSet)
	registryAddTime(f, "expires", a.Expires)
	f.AddInt("logon_count", int64(a.Logons))
	f.AddInt("failed_logon_count", int64(a.FailedLogons))
}
