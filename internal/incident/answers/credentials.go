package answers

import (
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/dfa"
	"github.com/daubert-dfir/daubert/internal/base/severity"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/incident"
)

// credentials is what the intruder did to come by more of them. Each sort calls for other resets.
type credentials struct {
	// theft went after what a host stores, and stopped is such theft that security software blocked.
	theft, stopped []*sign
	// roasting asked a controller for tickets to crack, which takes nothing that it stores. services are their accounts.
	roasting []*sign
	services []string
	guessed  []string
	forging  []*incident.Step
}

var stealing = []string{"T1003", "T1552", "T1555", "T1649"}

func (e *extent) findCredentials() {
	isGuessing := false
	for _, s := range e.members {
		isGuessing = isGuessing || s.shows("T1110")
		switch {
		case !s.is("credential-access") || s.weight.Role == finding.Consequence:
		case s.shows(stealing...) && s.outcome == finding.OutcomeBlocked:
			e.stopped = append(e.stopped, s)
		case !s.tookEffect():
		case s.shows(stealing...):
			e.theft = append(e.theft, s)
		case slices.Contains(s.techniques, "T1558.003") || slices.Contains(s.techniques, "T1558.004"):
			e.roasting = append(e.roasting, s)
		}
	}
	roasting := idsOf(e.roasting)
	var guessed roll
	for _, s := range e.steps {
		switch {
		case s.Is(event.TicketRequested) && slices.ContainsFunc(s.Findings, func(id string) bool { return slices.Contains(roasting, id) }):
			e.services = with(e.services, s.Subject())
		case isGuessing && s.Outcome == event.Failure && s.Action.Category() == event.Authentication && s.Account.Name != "":
			guessed.note(s.Account.Name, s.Account.Name, s)
		case s.Is(event.ProcessStarted, event.CommandEntered) && forgesDomainTicket(s.Command()):
			e.forging = append(e.forging, s)
		}
	}
	e.guessed = namesOf(guessed.list)
}

// isPlainTheft is false where only a weak rule speaks of theft, as one does that knows no more than a tool's name.
func isPlainTheft(s *sign) bool {
	return len(s.rules) == 0 || slices.ContainsFunc(s.rules, isSureOfTheft)
}

func isSureOfTheft(r finding.Rule) bool {
	return slices.Contains(r.Tags, "attack.credential-access") && severity.Rank(r.Level) >= severity.Rank("high")
}

var credentialStores = map[string]string{
	"attack.t1003.001": "LSASS's memory", "attack.t1003.002": "the SAM", "attack.t1003.003": "the domain's database",
	"attack.t1003.004": "the LSA secrets", "attack.t1003.006": "the domain's database", "attack.t1003.008": "the shadow file",
}

// storesDumped names what the thefts were aimed at. A rule with several techniques does not say which of them it met.
func storesDumped(thefts []*sign) (stores []string) {
	for _, s := range thefts {
		for _, rule := range slice.Filter(s.rules, isSureOfTheft) {
			if techniques := slice.Filter(rule.Tags, func(tag string) bool { return strings.HasPrefix(tag, "attack.t1") }); len(techniques) == 1 {
				stores = with(stores, credentialStores[techniques[0]])
			}
		}
	}
	return stores
}

var goldenTicket = dfa.MustCompile(`(?i)(?:kerberos::|\s)golden\s.*/(?:krbtgt|rc4|aes128|aes256):|ticketer.*\s-(?:nthash|aeskey)\s`)

// forgesDomainTicket reports whether a command is given krbtgt's key. A ticket for one service takes that service's key instead.
func forgesDomainTicket(command string) bool {
	command = strings.ToLower(command)
	return goldenTicket.MatchString(command) && !strings.Contains(command, "/service:") && !strings.Contains(command, " -spn ")
}

// attacks tells each sort, to follow "The intruder". What was blocked is not among them.
func (c *credentials) attacks() (told []Statement) {
	if len(c.guessed) > 1 {
		told = append(told, Statement{Text: "tried passwords for at least " + words.Count(len(c.guessed), "account")})
	}
	if plain := slice.Filter(c.theft, isPlainTheft); len(plain) > 0 {
		text := "went after the credentials stored on " + words.List(hostsOf(plain), maxNamed)
		if stores := storesDumped(plain); len(stores) > 0 {
			text += " (seeking to dump " + words.List(stores, len(stores)) + ")"
		}
		told = append(told, Statement{Text: text, Findings: idsOf(plain)})
	}
	if len(c.roasting) > 0 {
		told = append(told, Statement{Text: "asked for Kerberos tickets from which passwords can be cracked", Findings: idsOf(c.roasting)})
	}
	if len(c.forging) > 0 {
		told = append(told, cite("ran a command to forge Kerberos tickets with the domain's key", c.forging...))
	}
	return told
}
