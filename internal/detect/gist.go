package detect

import (
	"cmp"
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/query"
)

// gist tells one match from another by who did what, and where. It is stored with the hit.
type gist struct {
	// Signature is equal for records that say the same again, apart from generated ids.
	// Likeness is also equal if their texts differ only in numbers, as a job's do from one run to the next.
	Signature, Likeness uint64
	// Source is the address or name that it came from.
	Source string
	// Refused is set for a logon or web request that failed.
	Refused bool
}

var (
	whoAndWhere = []event.Field{
		event.UserName, event.UserID, event.LogonType, event.TargetUserName, event.TargetUserID, event.GroupName, event.GroupID,
		event.SourceName, event.DestinationIP, event.DestinationName, event.DestinationPort, event.DNSName, event.Share,
	}
	what = []event.Field{
		event.Executable, event.CommandLine, event.ParentExecutable, event.TargetExecutable, event.FilePath, event.URL, event.URLPath,
		event.RegistryPath, event.RegistryData, event.Script, event.Name, event.Command, event.Threat, event.Resource,
	}
)

func gistOf(r *record.Record) (g gist) {
	e, hasEvent := artifact.EventOf(r)
	failed := hasEvent && e.Outcome() == event.Failure
	category := e.Action.Category()
	isArrival := category == event.Authentication || e.Get(event.Direction) == event.Inbound
	// The source of what a host sends is that host.
	if isArrival || category != event.Network {
		g.Source = cmp.Or(e.Get(event.SourceIP), strings.ToLower(e.Get(event.SourceName)))
	}
	g.Refused = (category == event.Authentication || category == event.Web) && failed

	exact := g.Source + "\x00" + strconv.FormatBool(failed)
	for _, field := range whoAndWhere {
		exact += "\x00" + e.Get(field)
	}
	var texts []string
	for _, field := range what {
		texts = append(texts, e.All(field)...)
	}
	// An arrival's own text adds only its port and its process id.
	if !isArrival {
		for _, name := range artifact.Telling(r, query.TellingFields) {
			texts = append(texts, r.Get(name))
		}
	}
	text := withoutIDs(strings.ToLower(strings.Join(texts, "\x00")))
	exact = strings.ToLower(exact)
	g.Signature, g.Likeness = hashOf(exact, text), hashOf(exact, withoutNumbers(text))
	return g
}

func hashOf(exact string, text []byte) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(exact))
	hash.Write(text)
	return hash.Sum64()
}

// shortestID is longer than the numbers that people put in names, and than a part of an address.
const shortestID = 5

// withoutIDs drops the words that a machine makes up: long numbers, handles and GUIDs. text is in lower case.
func withoutIDs(text string) []byte {
	kept, inID := make([]byte, 0, len(text)), false
	for start := 0; start < len(text); {
		end := start
		for end < len(text) && (text[end] >= 'a' && text[end] <= 'z' || text[end] >= '0' && text[end] <= '9') {
			end++
		}
		word := strings.TrimPrefix(text[start:end], "0x")
		isHex := word != "" && strings.Trim(word, "0123456789abcdef") == ""
		inID = isHex && (inID && text[start-1] == '-' || len(word) >= shortestID && strings.ContainsAny(word, "0123456789"))
		if inID {
			start = end
		}
		end = min(end+1, len(text))
		kept, start = append(kept, text[start:end]...), end
	}
	return kept
}

// withoutNumbers keeps only the digits of addresses, which a dot joins to other digits.
func withoutNumbers(text []byte) []byte {
	isDigit := func(i int) bool { return i >= 0 && i < len(text) && text[i] >= '0' && text[i] <= '9' }
	kept := make([]byte, 0, len(text))
	for start := 0; start < len(text); {
		end := start
		for isDigit(end) {
			end++
		}
		switch {
		case end == start:
			end++
			kept = append(kept, text[start])
		case isDigit(start-2) && text[start-1] == '.', isDigit(end+1) && text[end] == '.':
			kept = append(kept, text[start:end]...)
		}
		start = end
	}
	return kept
}
