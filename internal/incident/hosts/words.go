package hosts

import (
	"fmt"

	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

// InWords names a logon type for people.
func InWords(logonType activity.LogonType) string {
	return map[activity.LogonType]string{
		activity.Network: "network logon", activity.RemoteDesktop: "Remote Desktop", activity.SSH: "SSH",
		activity.AdminShare:  "administrative share",
		activity.Credentials: "explicit credentials", activity.DesktopClient: "Remote Desktop client", activity.Ticket: "Kerberos ticket",
	}[logonType]
}

// Means says how and as whom the hop was made.
func (h Hop) Means() string {
	if h.Account == "" {
		return "by " + InWords(h.LogonType)
	}
	return "by " + InWords(h.LogonType) + " as " + h.Account
}

// Sentence tells the hop.
func (h Hop) Sentence() string {
	from := h.From
	if h.Address != "" && h.Address != h.From {
		from += " (" + h.Address + ")"
	}
	return fmt.Sprintf("%s: from %s to %s, %s.", words.Time(h.Time)+h.Assumed.Aside(), from, h.To, h.Means())
}

func idsOf(signs []*Sign) (ids []string) {
	seen := map[string]bool{}
	for _, s := range signs {
		if !seen[s.ID] {
			seen[s.ID], ids = true, append(ids, s.ID)
		}
	}
	return ids
}
