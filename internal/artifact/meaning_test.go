package artifact_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// The records are made from the declarations, so a new kind is tested as soon as it is declared. What its values mean is said here,
// in the sources' own terms, so that the declarations do not mark their own work.

const (
	failed = "failed"
	task   = `<Task><Triggers>%s</Triggers><Settings>%s</Settings><Actions><Exec><Command>C:\a.exe</Command></Exec></Actions></Task>`
)

// meanings gives what a value in a field of that name says of its record's action.
var meanings = map[[2]string]string{
	{"success", "false"}: failed, {"failed", "true"}: failed, {"state", "interrupted"}: failed, {"state", "SYN_SENT"}: failed,
	{"Keywords", "0x8010000000000000"}: failed, {"Status", "0xc000006a"}: failed, {"Error Code", "0x80070005"}: failed,
	{"seeded", "true"}: failed, {"Operation", "Deleted"}: failed,

	{"StartType", "demand start"}: event.Manual, {"StartType", "要求による開始"}: event.Manual,
	{"StartType", "disabled"}: event.Disabled,
	{"ServiceStartType", "3"}: event.Manual, {"ServiceStartType", "4"}: event.Disabled,
	{"AdditionalFields.ServiceStartType", "3"}: event.Manual, {"param3", "demand start"}: event.Manual,
	{"start", "manual"}: event.Manual, {"start", "disabled"}: event.Disabled, {"start", "SERVICE_DEMAND_START"}: event.Manual,
	{"enabled", "false"}: event.Disabled, {"triggers", "boot Enabled=false"}: event.Manual, {"state", "unknown"}: event.Manual,
	{"TaskContent", fmt.Sprintf(task, "", "")}:                                                    event.Manual,
	{"TaskContent", fmt.Sprintf(task, "<BootTrigger><Enabled>false</Enabled></BootTrigger>", "")}: event.Manual,
	{"AdditionalFields.TaskContent", fmt.Sprintf(task, "<BootTrigger/>", "<Enabled>0</Enabled>")}: event.Disabled,
	{"TaskContent", fmt.Sprintf(task, "<BootTrigger/>", "<Enabled>false</Enabled>")}:              event.Disabled,
	{"Initiated", "false"}: event.Inbound, {"Direction", "%%14592"}: event.Inbound,
	{"Initiated", "true"}: event.Outbound, {"Direction", "%%14593"}: event.Outbound,
}

// opposites holds what no sentence may say of a record with that meaning.
var opposites = map[string]*regexp.Regexp{
	event.Manual:   regexp.MustCompile(`by itself`),
	event.Disabled: regexp.MustCompile(`by itself`),
	event.Inbound:  regexp.MustCompile(`outbound`),
	event.Outbound: regexp.MustCompile(`inbound`),
}

// composed has values that a condition wants, and that no source file spells out whole.
var composed = []string{
	`HKLM\Software\Microsoft\Windows\CurrentVersion\Run\a`, `HKLM\System\CurrentControlSet\Services\a\Start`, `C:\a.exe:Zone.Identifier`,
	`HKLM\Software\Microsoft\Windows\CurrentVersion\Uninstall\a\DisplayName`, fmt.Sprintf(task, "<BootTrigger/>", ""), "203.0.113.9",
	`file:_C:\a.exe`, "200", "404", "",
}

// vocabulary gives the words that the parsers' sources hold, among which is every value that a mapping's condition compares with.
func vocabulary(t *testing.T) []string {
	own, _ := filepath.Glob("*.go")
	formats, _ := filepath.Glob("../format/*/*.go")
	words, literal := map[string]bool{}, regexp.MustCompile(`"([\w%-]{1,40})"`)
	for _, path := range append(own, formats...) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(path, "_test.go") {
			for _, match := range literal.FindAllSubmatch(text, -1) {
				words[string(match[1])] = true
			}
		}
	}
	return append(slices.Clone(composed), slices.Sorted(maps.Keys(words))...)
}

// spy is a record's fields, and notes those that are asked for.
type spy struct {
	record.Fields
	asked []string
}

func (s *spy) Find(key string) int {
	if !slices.Contains(s.asked, key) {
		s.asked = append(s.asked, key)
	}
	return s.Fields.Find(key)
}

func (s *spy) set(name, text string) {
	if i := s.Fields.Find(record.Key(name)); i >= 0 {
		s.Fields[i].Text = text
	} else {
		s.Fields = append(s.Fields, record.Field{Name: name, Text: text})
	}
}

func (s *spy) copy() *spy { return &spy{Fields: slices.Clone(s.Fields)} }

var noon = time.Date(2025, 3, 4, 12, 0, 0, 0, time.UTC)

func recordOf(d artifact.Declaration, fields *spy) *record.Record {
	return &record.Record{Kind: d.Kind.Name, Host: "PC1", Time: noon, Source: &record.Source{ID: "source"}, Lazy: fields}
}

// satisfy changes the fields that holds asks for until it holds: one to any word, or else to one that leads it to ask for more.
func satisfy(d artifact.Declaration, fields *spy, holds func(*record.Record) bool, words, settled []string) *spy {
	fields = fields.copy()
	if holds == nil || holds(recordOf(d, fields)) {
		return fields
	}
	for _, name := range fields.asked {
		if slices.Contains(settled, name) {
			continue
		}
		tried := fields.copy()
		for _, word := range words {
			tried.set(name, word)
			tried.asked = tried.asked[:0]
			if holds(recordOf(d, tried)) {
				return tried
			}
			if isNew := func(asked string) bool { return !slices.Contains(fields.asked, asked) }; slices.ContainsFunc(tried.asked, isNew) {
				if found := satisfy(d, tried, holds, words, append(slices.Clone(settled), fields.asked...)); found != nil {
					return found
				}
			}
		}
	}
	return nil
}

// example makes a record that shows the declaration's event, as a success if it can be one.
func example(d artifact.Declaration, random *rand.Rand, words []string) *spy {
	fields := &spy{}
	for _, b := range d.Fields {
		for _, origin := range b.Origins {
			fields.set(origin, fmt.Sprintf(`C:\Users\Public\%x.exe`, random.Uint32()))
		}
	}
	for name, text := range d.Header {
		fields.set(name, text)
	}
	if fields = satisfy(d, fields, d.When, words, nil); fields == nil {
		return nil
	}
	worked := func(r *record.Record) bool { return d.Worked == nil || d.Worked(r) && (d.When == nil || d.When(r)) }
	if done := satisfy(d, fields, worked, words, nil); done != nil {
		return done
	}
	return fields
}

// factsOf gives what the declaration's event proves, with the gate's sentence for each.
func factsOf(d artifact.Declaration, r *record.Record) (facts []event.Fact, sentences []string) {
	for _, fact := range artifact.Facts(r) {
		if fact.Event.Action == d.Action {
			claim := finding.Claim{Says: fact.Says, Subject: fact.Subject}
			facts, sentences = append(facts, fact), append(sentences, claim.OnFact(fact, noon).Sentence())
		}
	}
	return facts, sentences
}

// checkAgainstEvent holds each sentence against its own event's outcome, state and timing.
func checkAgainstEvent(t *testing.T, name string, fact event.Fact, sentence string) {
	e := fact.Event
	var wrong bool
	switch e.Outcome() {
	case event.Success:
		wrong = (fact.Says == event.Stopped) != e.Is(event.ThreatStopped)
	case event.Blocked:
		wrong = fact.Says != event.Stopped
	default:
		wrong = true
	}
	wrong = wrong || e.Get(event.State) != event.Automatic && (fact.Says == event.Persisted || strings.Contains(sentence, "by itself"))
	wrong = wrong || e.Timing != event.Exact && strings.Contains(sentence, " at 2025")
	wrong = wrong || e.Timing == event.Untimed && strings.Contains(sentence, "2025")
	wrong = wrong || e.Is(event.FileOpened, event.ModuleLoaded) && regexp.MustCompile(`was (present|written)`).MatchString(sentence)
	if wrong || strings.Contains(sentence, "  ") || !slices.Contains(finding.Verbs, fact.Says) {
		t.Errorf("%s, whose event is %v, proves %s: %s", name, e.Fields(), fact.Says, sentence)
	}
}

func TestNoSentenceSaysTheOppositeOfItsRecord(t *testing.T) {
	random, words := rand.New(rand.NewPCG(15, 2027)), vocabulary(t)
	proved, met := map[event.Verb]int{}, map[[2]string]int{}
	for _, d := range artifact.Declarations() {
		name := fmt.Sprint(d.Kind.Name, " ", d.Header["Provider_Name"], " ", d.Header["EventID"], " ", d.Action)
		if len(d.Verbs()) == 0 {
			continue
		}
		fields := example(d, random, words)
		if fields == nil {
			t.Errorf("%s: no record was found that shows it; add the value that its condition wants to composed", name)
			continue
		}
		check := func(fields *spy) ([]event.Fact, []string) {
			facts, sentences := factsOf(d, recordOf(d, fields))
			for i, fact := range facts {
				proved[fact.Says]++
				checkAgainstEvent(t, name, fact, sentences[i])
			}
			return facts, sentences
		}
		fields.asked = nil
		check(fields)
		read := slices.Clone(fields.asked)
		// Whatever its fields hold, a sentence follows its event.
		for range 30 {
			shaken := fields.copy()
			shaken.set(read[random.IntN(len(read))], words[random.IntN(len(words))])
			check(shaken)
		}
		for value, meaning := range meanings {
			documented := slices.ContainsFunc(d.Kind.Fields, func(f artifact.FieldDoc) bool { return f.Name == value[0] })
			if !slices.Contains(read, record.Key(value[0])) && (!documented || meaning == failed) {
				continue
			}
			spoiled := fields.copy()
			spoiled.set(value[0], value[1])
			met[value]++
			facts, sentences := check(spoiled)
			for i, fact := range facts {
				if meaning == failed && !isAside(d, value) || meaning != failed && opposites[meaning].MatchString(sentences[i]) {
					t.Errorf("%s with %s %q, which means %s, proves %s: %s", name, value[0], value[1], meaning, fact.Says, sentences[i])
				}
			}
		}
	}
	for _, verb := range finding.Verbs {
		if proved[verb] == 0 && !slices.Contains([]event.Verb{event.Recorded, finding.Linked, finding.Counted, finding.Absent}, verb) {
			t.Errorf("no record proved %s", verb)
		}
	}
	t.Logf("sentences by verb: %v; %d of %d meanings were met", proved, len(met), len(meanings))
}

// isAside reports whether a failure is that of another of the record's events than the declaration's, or the field means something else.
func isAside(d artifact.Declaration, value [2]string) bool {
	switch value[0] {
	case "state":
		return !d.Kind.MayShow(map[string]event.Action{"interrupted": event.FileDownloaded, "SYN_SENT": event.Connection}[value[1]])
	case "Error Code":
		return d.Action == event.ThreatDetected
	}
	// A client that was refused had connected.
	return d.Action == event.Connection && d.Kind.MayShow(event.Logon) && d.Kind != artifact.Event
}
