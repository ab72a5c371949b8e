package evtx_test

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// notations is every way in which evtxexport spells a value differently from Event Viewer's XML.
var notations = []struct {
	name string
	same func(ours, theirs string) bool
}{
	{"GUIDs in upper case", func(ours, theirs string) bool {
		return len(ours) == 38 && ours[0] == '{' && strings.ToUpper(ours) == theirs
	}},
	{"hexadecimal padded with zeros", func(ours, theirs string) bool {
		return strings.HasPrefix(ours, "0x") && ours == "0x"+cmp.Or(strings.TrimLeft(strings.TrimPrefix(theirs, "0x"), "0"), "0")
	}},
	{"times with nine decimals, or three", func(ours, theirs string) bool {
		return len(ours) == 28 && (ours[:27]+"00Z" == theirs || ours == strings.TrimSuffix(theirs, "Z")+"0000Z")
	}},
	{"XML escapes, in UTF-16 text only", func(ours, theirs string) bool { return xmlEscapes.Replace(ours) == theirs }},
	{"fractions with an exponent and seven digits", func(ours, theirs string) bool {
		x, notOurs := strconv.ParseFloat(ours, 64)
		y, notTheirs := strconv.ParseFloat(theirs, 64)
		return notOurs == nil && notTheirs == nil && strings.Contains(theirs, "e") && math.Abs(x-y) <= 1e-6*math.Abs(x)
	}},
	{"negative numbers as a sign and the other bits", func(ours, theirs string) bool {
		n, err := strconv.ParseInt(ours, 10, 64)
		return err == nil && n < 0 && (theirs == fmt.Sprint("-", n&math.MaxInt32) || theirs == fmt.Sprint("-", n&math.MaxInt64))
	}},
}

var xmlEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// evtxexport stops with an error in the middle of some logs.
const unexported = "records that evtxexport fails on"

func TestValuesAgreeWithEvtxexport(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"cases/aptsim-win10", "cases/clean-win10"} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			compareWithEvtxexport(t, corpus.Files(t, folder, ".evtx"))
		})
	}
}

func compareWithEvtxexport(t *testing.T, paths []string) {
	tool, used, faults := corpus.Tool(t, "evtxexport"), map[string]int{}, 0
	for _, path := range paths {
		log, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		exported, gaveUp := exec.Command(tool, "-f", "xml", path).Output()
		reference := map[string]map[string][]string{}
		for text := string(exported); strings.Contains(text, "<Event "); {
			var event xmlNode
			event, text = readElement(t, text[strings.Index(text, "<Event "):], "")
			fields := flatten(event)
			reference[fields["EventRecordID"][0]] = fields
		}
		visitAll(t, opened(t, log), func(e *evtx.Event) {
			if e.Recovered {
				return
			}
			id := record.Get(e, "EventRecordID")
			if gaveUp != nil && reference[id] == nil {
				used[unexported]++
				return
			}
			for _, fault := range disagreements(e, reference[id], used) {
				if faults++; faults <= 20 {
					t.Errorf("%s: record %s: %.400s", path[strings.LastIndex(path, "/"):], id, fault)
				}
			}
			delete(reference, id)
		})
		if len(reference) > 0 {
			t.Errorf("%s: %d of evtxexport's records were not read", path, len(reference))
		}
	}
	t.Logf("%d disagreements; values by notation: %v", faults, used)
	if unread := used[unexported]; unread > 200 {
		t.Errorf("%d records were not compared", unread)
	}
	for _, n := range notations {
		if used[n.name] == 0 {
			t.Errorf("the notation %q excuses nothing", n.name)
		}
	}
}

// disagreements compares in both directions. An empty value and an absent one are the same, and
// evtxexport shows a lone line feed as empty.
func disagreements(e *evtx.Event, reference map[string][]string, used map[string]int) (faults []string) {
	same := func(ours, theirs string) bool {
		if ours == theirs {
			used["the same"]++
			return true
		}
		for _, n := range notations {
			if n.same(ours, theirs) {
				used[n.name]++
				return true
			}
		}
		return false
	}
	for i := range e.Len() {
		ours := slices.DeleteFunc(record.Items(e, i), func(s string) bool { return s == "" || s == "\n" })
		if theirs := reference[e.Name(i)]; !slices.EqualFunc(ours, theirs, same) {
			faults = append(faults, fmt.Sprintf("%s is %.150q, and evtxexport has %.150q", e.Name(i), ours, theirs))
		}
		delete(reference, e.Name(i))
	}
	for name := range reference {
		faults = append(faults, name+" is missing")
	}
	return faults
}

// xmlNode is an element as evtxexport prints it. That is indented but not always escaped, so no XML parser can read it.
type xmlNode struct {
	tag, text  string
	attributes [][2]string
	children   []xmlNode
}

func readElement(t *testing.T, text, indent string) (n xmlNode, rest string) {
	rest, found := strings.CutPrefix(text, indent+"<")
	if !found {
		t.Fatalf("no element at %.200q", text)
	}
	n.tag = rest[:strings.IndexAny(rest, " />")]
	for rest = rest[len(n.tag):]; rest[0] == ' '; {
		var name, value string
		name, rest, _ = strings.Cut(rest[1:], `="`)
		value, rest, _ = strings.Cut(rest, `"`)
		n.attributes = append(n.attributes, [2]string{name, value})
	}
	rest, hasContent := strings.CutPrefix(rest, ">")
	end := "</" + n.tag + ">\n"
	switch {
	case !hasContent:
		return n, rest[len("/>\n"):]
	case !strings.HasPrefix(rest, "\n"+indent+"  <") && !strings.HasPrefix(rest, "\n"+indent+end):
		n.text, rest, _ = strings.Cut(rest, end)
		return n, rest
	}
	for rest = rest[1:]; !strings.HasPrefix(rest, indent+end); {
		var child xmlNode
		child, rest = readElement(t, rest, indent+"  ")
		n.children = append(n.children, child)
	}
	return n, rest[len(indent+end):]
}

// flatten names an event's values as docs/reference/rules.md says.
func flatten(event xmlNode) map[string][]string {
	fields := map[string][]string{}
	add := func(name, text string, system bool) {
		if !system && evtx.IsSystemField(name) {
			name = evtx.ShadowPrefix + name
		}
		if text != "" {
			fields[name] = append(fields[name], text)
		}
	}
	var walk func(n xmlNode, name string, system bool)
	walk = func(n xmlNode, name string, system bool) {
		for _, a := range n.attributes {
			if a[0] == "Name" && (name == "Data" || name == "ComplexData") {
				name = a[1]
			} else if !strings.HasPrefix(a[0], "xmlns") {
				add(name+"_"+a[0], a[1], system)
			}
		}
		for _, child := range n.children {
			walk(child, name+"_"+child.tag, system)
		}
		add(name, n.text, system)
	}
	for _, section := range event.children {
		system, prefix := section.tag == "System", ""
		if !system && section.tag != "EventData" && section.tag != "UserData" {
			prefix = section.tag + "_"
		}
		if section.tag == "UserData" && len(section.children) == 1 {
			section = section.children[0]
		}
		for _, child := range section.children {
			walk(child, prefix+child.tag, system)
		}
		section.children = nil
		walk(section, section.tag, false)
	}
	return fields
}
