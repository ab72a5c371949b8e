package sweep

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/base/injection"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// Every sentence here is plain text that may hold values from the evidence or the list.

// OutdatedNotice is what to say of a sweep that is Outdated.
const OutdatedNotice = "Evidence was added after this sweep, which did not search it. Sweep the list again."

// Summary is the result in a sentence.
func (s *Sweep) Summary() string {
	seen, hosts := s.Seen(), map[string]bool{}
	for _, r := range seen {
		for _, h := range r.Hosts {
			hosts[h.Host] = true
		}
	}
	text := fmt.Sprintf("%s of %s seen", words.Number(len(seen)), words.Count(len(s.Results), "indicator"))
	if len(hosts) > 0 {
		text += ", on " + words.Count(len(hosts), "host")
	}
	text += ". Searched: " + words.Count(s.Records, "record")
	if s.Hosts > 0 {
		text += " of " + words.Count(s.Hosts, "host")
	}
	if len(s.Unused) > 0 {
		text += ". Not used: " + words.Count(len(s.Unused), "entry") + " of the list"
	}
	return text + "."
}

// HostNames names at most so many of the hosts, and counts the rest.
func (r Result) HostNames(most int) string {
	var names []string
	for _, h := range r.Hosts {
		names = append(names, h.Host)
	}
	return few(names, most)
}

// Remarks gives the line of the list, what the list says of the indicator, and how it was sought.
func (r Result) Remarks() string {
	parts := []string{fmt.Sprint("line ", r.Line), r.Description, r.Note}
	return strings.Join(slices.DeleteFunc(parts, func(text string) bool { return text == "" }), "; ")
}

// Amount says in how many records and files the indicator was seen.
func (r Result) Amount() string {
	var parts []string
	if r.Count > 0 {
		parts = append(parts, words.Count(r.Count, "record"))
	}
	if r.FileCount > 0 {
		parts = append(parts, words.Count(r.FileCount, "file"))
	}
	return strings.Join(parts, ", ")
}

func few(names []string, most int) string {
	shown := slices.Clone(names)
	for i := range min(len(names), most) {
		shown[i] = screened(names[i])
	}
	return words.List(shown, most)
}

const withheld = "[quarantined text]"

// screened withholds text that is aimed at a model, since reports get pasted into them.
func screened(text string) string {
	if _, found := injection.Text([]byte(text)); found {
		return withheld
	}
	return text
}

const mostNamed = 5

func limitsOf(s *Sweep, c *casefile.Coverage) (limits []string) {
	say := func(applies bool, format string, args ...any) {
		if applies {
			limits = append(limits, fmt.Sprintf(format, args...))
		}
	}
	missed := func(types ...indicator.Type) bool {
		return slices.ContainsFunc(s.Results, func(r Result) bool { return !r.Seen && slices.Contains(types, r.Type) })
	}
	var lost, skipped []string
	for _, p := range c.Problems {
		lost = append(lost, p.Path)
	}
	for _, source := range c.Lost() {
		lost = append(lost, source.Place())
	}
	for _, p := range c.Skipped {
		skipped = append(skipped, p.Path)
	}
	unread := 0
	for _, collection := range c.Collections {
		unread += collection.UnreadCount
	}
	say(true, "Not seen means in no parsed record, within the periods that the logs cover. Encoded and compressed text is not searched.")
	say(len(casefile.Unfinished(c.Runs)) > 0, "A triage had not finished, so some evidence may not have been searched.")
	say(len(lost) > 0, "%s could not be read in full: %s.", words.Count(len(lost), "file"), few(lost, mostNamed))
	say(len(skipped) > 0, "Triage left out %s: %s.", words.Count(len(skipped), "file"), few(skipped, mostNamed))
	say(unread > 0, "No parser reads %s, whose contents were not searched.", words.Count(unread, "file"))
	limits = append(limits, notCollected(c)...)
	say(missed(indicator.MD5, indicator.SHA1, indicator.SHA256),
		"A hash is seen only where something logged it, as Sysmon, Defender and Amcache (SHA-1) do, or as the SHA-256 of a sealed or "+
			"parsed file.")
	if missed(indicator.IP, indicator.Domain, indicator.URL) {
		blind := withoutConnections(c)
		say(len(blind) > 0, "No connections or name lookups were logged (by a sensor, the firewall's auditing or the DNS client) on %s.",
			few(blind, mostNamed))
	}
	say(missed(indicator.URL), "A URL is seen only where its path was logged too. To find lookups and connections, list its host as well.")
	say(missed(indicator.Registry), "Of a registry hive, only the keys that triage extracts are searched.")
	say(slices.ContainsFunc(s.Results, func(r Result) bool {
		return slices.ContainsFunc(r.Records, func(shown Sighting) bool { return !shown.Reread })
	}), "The evidence was not at hand, so some records are shown as the case stored them, and were not read again.")
	return limits
}

// notCollected speaks once of the hosts that lack the same artifacts.
func notCollected(c *casefile.Coverage) (sentences []string) {
	lacking := map[string][]string{}
	for _, h := range c.Hosts {
		if missing := strings.Join(h.Missing, ", "); missing != "" {
			lacking[missing] = append(lacking[missing], h.Name)
		}
	}
	for i, missing := range slices.Sorted(maps.Keys(lacking)) {
		if i == mostNamed {
			return append(sentences, "Other hosts lack artifacts too; the case's coverage lists them.")
		}
		sentences = append(sentences, "Not in the evidence of "+few(lacking[missing], mostNamed)+": "+missing+".")
	}
	return sentences
}

func withoutConnections(c *casefile.Coverage) (hosts []string) {
	for _, h := range c.NamedHosts() {
		logged := slices.ContainsFunc(h.Spans, func(span casefile.Span) bool {
			hasPeers := artifact.MayShowWith(span.Kind, span.Channel, span.EventID, event.Connection, event.DestinationIP)
			return artifact.NatureOf(span.Kind) == artifact.Telemetry && (hasPeers || span.MayShow(event.DNSQuery))
		})
		if !logged && h.Platform == artifact.Windows {
			hosts = append(hosts, h.Name)
		}
	}
	return hosts
}
