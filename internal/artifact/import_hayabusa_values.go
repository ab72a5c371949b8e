package artifact

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// hayabusaValue gives back the code that Hayabusa has put into words, so that rules meet the value as it was logged.
func hayabusaValue(id, field, text string) string {
	if restore := hayabusaValues()[id+" "+field]; restore != nil {
		return restore.Replace(text)
	}
	return text
}

const (
	hayabusaRights = "%%1537=DELETE|READ_CONTROL|WRITE_DAC|WRITE_OWNER|SYNCHRONIZE|ACCESS_SYS_SEC|%%4416=READ_DATA|WRITE_DATA|APPEND_DATA|" +
		"READ_EXTENDED_ATTRIBUTES|WRITE_EXTENDED_ATTRIBUTES|EXECUTE/TRAVERSE|DELETE_CHILD|READ_ATTRIBUTES|WRITE_ATTRIBUTES"
	accountFields = "DisplayName,HomeDirectory,HomePath,ScriptPath,ProfilePath,UserWorkstations,UserParameters,PasswordLastSet,AccountExpires"
)

// hayabusaWords lists, for the Security log's events and fields, each code with its words. Words alone have the next number.
var hayabusaWords = map[string]string{
	"4624 ElevatedToken,RestrictedAdminMode,VirtualAccount": "%%1842=YES|NO",
	"4624 ImpersonationLevel":                               "%%1832=IDENTIFICATION|IMPERSONATION|%%1840=DELEGATION",
	"4625 FailureReason": "%%2304=ERROR|ACCOUNT EXPIRED|NETLOGON NOT ACTIVE|ACCOUNT LOCKOUT|USER NOT GRANTED REQUESTED LOGON TYPE|" +
		"PW EXPIRED|ACCOUNT DISABLED|OUTSIDE AUTHORIZED HOURS|UNAUTHORIZED COMPUTER|BAD USER OR PW|DOMAIN_SID_INCONSISTENT|" +
		"SMARTCARD_LOGON_REQUIRED",
	"4625 Status": "0x0=SUCCESS|0xc000005e=NO LOGON SERVER|0xc000006d=BAD USER OR PW|0xc000006e=ACCOUNT RESTRICTION POLICY PREVENTED LOGON|" +
		"0xc000006f=OUTSIDE AUTHORIZED HOURS|0xc0000070=UNAUTHORIZED COMPUTER|0xc0000071=PW EXPIRED|0xc0000072=ACCOUNT DISABLED|" +
		"0xc00000dc=SERVER IN WRONG STATE|0xc0000133=CLOCK OUT OF SYNC WITH DC|0xc000015b=NO LOGON RIGHT|0xc000018c=TRUSTED DOMAIN FAILURE|" +
		"0xc0000192=NETLOGON SERVICE NOT STARTED|0xc0000193=ACCOUNT EXPIRED|0xc0000224=USER REQUIRED TO CHANGE PASSWORD|" +
		"0xc0000225=WINDOWS BUG|0xc0000234=ACCOUNT LOCKED|0xc00002ee=UNFINISHED CONTEXT DELETED|0xc0000413=BLOCKED BY AUTHENTICATION FIREWALL",
	"4625 SubStatus": "0x0=SUCCESS|0xc0000064=UNKNOWN USER|0xc000006a=WRONG PW|0xc0000073=NO TRANSLATIONS",
	"4674 AccessMask": hayabusaRights + "|%%4432=QUERY_KEY_VALUE|SET_KEY_VALUE|CREATE_SUBKEY|ENUMERATE_SUBKEYS|KEY_CHANGES_NOTIFICATION|" +
		"CREATE_LINK|%%7168=CONNECT_TO_SERVICE_CONTROLLER|CREATE_NEW_SERVICE|ENUM_SERVICES|LOCK_SERVICE_DB_FOR_EXCLUSIVE_ACCESS|" +
		"QUERY_SERVICE_DB_LOCK_STATE|SET_LAST_KNOWN_GOOD_STATE_OF_SERVICE_DB",
	"4688 MandatoryLabel": "S-1-16-0=UNTRUSTED|S-1-16-4096=LOW_INTEGRITY|S-1-16-8192=MEDIUM_INTEGRITY|S-1-16-8448=MEDIUM_HIGH_INTEGRITY|" +
		"S-1-16-12288=HIGH_INTEGRITY|S-1-16-16384=SYSTEM_INTEGRITY|S-1-16-20480=PROTECTED_PROCESS",
	"4688 TokenElevationType": "%%1936=FULL_TOKEN|ELEVATED_TOKEN|LIMITED_TOKEN",
	"4719 AuditPolicyChanges": "%%8448=Success Removed|Success Added|Failure Removed|Failure Added",
	"4719 CategoryId": "%%8272=System|Logon/Logoff|Object Access|Privilege Use|Detailed Tracking|Policy Change|Account Management|" +
		"DS Access|Account Logon",
	"4720,4741 " + accountFields: "%%1792=<value changed, but not displayed>|<value not set>|<never>",
	"4720,4741 LogonHours":       "%%1793=<value not set>|%%1797=All",
	"4720,4741 UserAccountControl": "%%2080=AccountDisabled|%%2082=PasswordNotRequired-Enabled|%%2084=NormalAccount-Enabled|" +
		"%%2087=WorkstationTrustAccount-Enabled",
	"5140,5145 AccessList": hayabusaRights,
	"5157 Direction":       "%%14592=Inbound|Outbound",
	"5157 LayerName":       "%%14610=Receive/Accept",
}

var hayabusaValues = sync.OnceValue(func() map[string]*strings.Replacer {
	byField := map[string]*strings.Replacer{}
	for scope, list := range hayabusaWords {
		var pairs [][]string
		var number int
		for entry := range strings.SplitSeq(list, "|") {
			code, text, hasCode := strings.Cut(entry, "=")
			if !hasCode {
				code, text = "%%"+strconv.Itoa(number+1), entry
			}
			number, _ = strconv.Atoi(strings.TrimPrefix(code, "%%"))
			pairs = append(pairs, []string{text, code})
		}
		// DELETE_CHILD must be tried before DELETE.
		slices.SortFunc(pairs, func(a, b []string) int { return cmp.Compare(len(b[0]), len(a[0])) })
		restore := strings.NewReplacer(slices.Concat(pairs...)...)
		ids, fields, _ := strings.Cut(scope, " ")
		for id := range strings.SplitSeq(ids, ",") {
			for field := range strings.SplitSeq(fields, ",") {
				byField[id+" "+field] = restore
			}
		}
	}
	return byField
})
