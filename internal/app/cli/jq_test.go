package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/query/filter"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// jqRecords gives each record that parse printed as its id, its time, and its values in lower case by the names of their fields.
const jqRecords = `[inputs | {id, time, v: (reduce (
		(.fields | to_entries[] | .key |= (ascii_downcase | split(" ") | join(""))), (.events[]? | to_entries[]), ({host, kind} | to_entries[])
	) as $f ({}; .[$f.key] += [$f.value | if type == "array" then .[] else . end | tostring | select(. != "") | ascii_downcase]))}]`

const jqHelpers = `def bare: if startswith("\"") or startswith("'") then .[1:] | bare elif endswith("\"") or endswith("'") then .[:-1] | bare else . end;
	def of($field): .v[$field] // [];
	def number: if startswith("0x") then .[2:] | explode | select(length > 0 and all(. >= 48 and . <= 57 or . >= 97 and . <= 102))
		| reduce .[] as $c (0; . * 16 + $c - (if $c > 57 then 87 else 48 end)) else select(test("^-?[0-9]+([.][0-9]+)?$")) | tonumber end;
	def groups($fields): [.[] | . as $r | [$fields[] as $f | $r | of($f) | map(bare) | unique] | select(any(length > 0))
		| map(if length > 0 then . else [""] end) | combinations | {values: ., time: ($r.time[:19]? // null)}]
		| group_by(.values) | map([.[0].values, length, (map(.time // empty) | min // "", max // "")]);`

// oracle writes each random filter twice: in our language, and in jq's.
type oracle struct {
	*rand.Rand
	records []struct {
		Time string
		V    map[string][]string
	}
}

func inJSON(value any) string { return string(marshal(value)) }

// jq 1.6 changes the case of ASCII alone, and rounds large numbers.
var suitsJQ = regexp.MustCompile(`^[ -~]{1,200}$`)

var largeNumber, smallNumber = regexp.MustCompile(`^\d{15}|e\+`), regexp.MustCompile(`^(\d{1,9}|0x[0-9a-f]{1,8})$`)

// sample gives a field of some record and one of its values.
func (o oracle) sample() (field, value string) {
	for {
		values := o.records[o.IntN(len(o.records))].V
		field = slices.Sorted(maps.Keys(values))[o.IntN(len(values))]
		if len(values[field]) == 0 || field == "event" {
			continue
		}
		if value = values[field][o.IntN(len(values[field]))]; suitsJQ.MatchString(value) && !largeNumber.MatchString(value) {
			return field, value
		}
	}
}

func (o oracle) filter(depth int) (ours, jq string) {
	if choice := o.IntN(5); depth > 0 && choice < 4 {
		a, aJQ := o.filter(depth - 1)
		if choice == 0 {
			return "NOT (" + a + ")", "(" + aJQ + " | not)"
		}
		b, bJQ := o.filter(depth - 1)
		word := []string{" and ", " or "}[choice%2]
		return "(" + a + word + b + ")", "(" + aJQ + word + bJQ + ")"
	}
	field, value := o.sample()
	some := func(test string, args ...any) string {
		return fmt.Sprintf("(of(%s) | any(%s))", inJSON(field), fmt.Sprintf(test, args...))
	}
	at, sign := o.records[o.IntN(len(o.records))].Time, []string{"<", "<=", ">", ">="}[o.IntN(4)]
	switch choice := o.IntN(8); {
	case choice < 4 && smallNumber.MatchString(value):
		return filter.Write(field, sign, value), some("number %s (%s | number)", sign, inJSON(value))
	case choice == 0 && at != "":
		return filter.Write("time", sign, at[:19]), fmt.Sprintf("(.time != null and .time[:19] %s %q)", sign, at[:19])
	case choice == 1:
		field = []string{"source.ip", "destination.ip"}[o.IntN(2)]
		first := []string{"10", "127", "172", "192"}[o.IntN(4)]
		return field + " in " + first + ".0.0.0/8", some(`startswith("%s.")`, first)
	case choice == 2:
		_, other := o.sample()
		return fmt.Sprintf("%s in (%s, %s)", filter.Quote(field), filter.Quote(other), filter.Quote(value)),
			some("bare | . == (%s | bare) or . == (%s | bare)", inJSON(value), inJSON(other))
	case choice < 6:
		start := o.IntN(len(value))
		value = value[start : start+1+o.IntN(len(value)-start)]
		ours, jq = filter.Write(field, "~", strings.ToUpper(value)), some("contains(%s)", inJSON(value))
	default:
		ours, jq = filter.Write(strings.ToUpper(field), "=", value), some("bare == (%s | bare)", inJSON(value))
	}
	if o.IntN(3) == 0 {
		return strings.Replace(strings.Replace(ours, " ~ ", " !~ ", 1), strings.ToUpper(field)+" = ", field+" != ", 1), "(" + jq + " | not)"
	}
	return ours, jq
}

func TestFiltersAndCountsAgreeWithJQ(t *testing.T) {
	t.Parallel()
	d, jq := desk{t, t.TempDir()}, corpus.Tool(t, "jq")
	home := []string{"DAUBERT_HOME=" + d.path("home")}
	run := func(program string, arguments ...string) string {
		stdout, _ := corpus.Run(t, d.folder, home, 0, program, arguments...)
		return stdout
	}
	write := func(name, content string) { d.must(os.WriteFile(d.path(name), []byte(content), 0o644)) }
	d.must(os.CopyFS(d.path("evidence"), os.DirFS(corpus.Path(t, "intrusions/mail-server-exploit/logs"))))
	write("evidence/audit.log", string(corpus.Read(t, "formats/linux/audit_enriched.log")))
	for i, file := range corpus.Files(t, "cases/aptsim-win10", ".pf")[:8] {
		content, err := os.ReadFile(file)
		d.must(err)
		write(fmt.Sprintf("evidence/%d.pf", i), string(content))
	}
	run("daubert", "triage", "evidence", "--case", "c")
	parsed := run("daubert", "parse", "evidence")
	write("parsed.jsonl", parsed)
	write("records.json", run(jq, "-nc", jqRecords, "parsed.jsonl"))
	o := oracle{Rand: rand.New(rand.NewPCG(16, 1))}
	content, err := os.ReadFile(d.path("records.json"))
	d.must(err)
	d.must(json.Unmarshal(content, &o.records))
	var records []*record.Record
	for line := range strings.Lines(parsed) {
		records = append(records, new(record.Record))
		d.must(json.Unmarshal([]byte(line), records[len(records)-1]))
	}

	const rounds = 32
	var filters, programs []string
	var fields [][]string
	for i := range rounds {
		ours, theirs := o.filter(i % 4)
		by := []string{[]string{"event.action", "user.name", "kind"}[i%3], ""}
		by[1], _ = o.sample()
		by = slices.Compact(by[i%2:])
		filters, fields = append(filters, ours), append(fields, by)
		programs = append(programs, fmt.Sprintf("(map(select(%s)) | {ids: map(.id) | sort, groups: groups(%s)})", theirs, inJSON(by)))
	}
	write("program.jq", jqHelpers+strings.Join(programs, ", "))
	answers, telling := json.NewDecoder(strings.NewReader(run(jq, "-c", "-f", "program.jq", "records.json"))), 0
	for i, text := range filters {
		var want struct {
			IDs    []string
			Groups []any
		}
		d.must(answers.Decode(&want))
		if len(want.IDs) > 0 && len(want.IDs) < len(records) {
			telling++
		}
		var listed, matched, counted, wantCounted []string
		for line := range strings.Lines(run("daubert", "search", "c", "--where", text, "--json", "--limit", "0")) {
			listed = append(listed, strings.SplitN(line, `"`, 5)[3])
		}
		where, err := filter.Parse(text)
		d.must(err)
		for _, r := range records {
			if where.Match(r) {
				matched = append(matched, r.ID())
			}
		}
		for line := range strings.Lines(run("daubert", "count", "c", "--where", text, "--json", "--by", strings.Join(fields[i], ","))) {
			var row countRow
			d.must(json.Unmarshal([]byte(line), &row))
			var values []string
			for _, name := range fields[i] {
				values = append(values, filter.Normal(row.Values[name]))
			}
			counted = append(counted, inJSON([]any{values, row.Count, row.First[:min(len(row.First), 19)], row.Last[:min(len(row.Last), 19)]}))
		}
		for _, group := range want.Groups {
			wantCounted = append(wantCounted, inJSON(group))
		}
		for what, pair := range map[string][2][]string{
			"search": {listed, want.IDs}, "Match": {matched, want.IDs}, "count by " + inJSON(fields[i]): {counted, wantCounted},
		} {
			if got, want := slices.Sorted(slices.Values(pair[0])), slices.Sorted(slices.Values(pair[1])); !slices.Equal(got, want) {
				t.Errorf("%s where %s: %d, and jq has %d\n%.400s\n%.400s", what, text, len(got), len(want), fmt.Sprint(got), fmt.Sprint(want))
			}
		}
	}
	if telling < rounds/2 {
		t.Errorf("only %d of the filters chose some records and not all", telling)
	}
}

func TestShowAndWhatIsAroundARecord(t *testing.T) {
	t.Parallel()
	d := desk{t, t.TempDir()}
	d.must(os.CopyFS(d.path("evidence"), os.DirFS(corpus.Path(t, "intrusions/mail-server-exploit/logs"))))
	d.must(os.WriteFile(d.path("evidence/other.evtx"), corpus.Read(t, "cases/aptsim-win10/C/Windows/System32/winevt/Logs/Security.evtx"), 0o644))
	d.expect(0, "findings", "triage", "evidence", "--case", "c")
	first := func(where string) string {
		return strings.SplitN(d.expect(0, `^\{"id"`, "search", "c", "--where", where, "--json", "--limit", "1"), `"`, 5)[3]
	}
	shell := first("event.action = process_started and process.executable ~ cmd.exe and EventID = 1")
	d.expect(0, `(?s)^Process start: .*SHA-256.*\nFields\n.*\nEvent\n.*\nProcess tree\n.*`+shell+`[^\n]*> `, "show", "c", shell)
	d.expect(0, `"description":"Process start.*"process_tree":\[.*"level":0,"record":"`+shell, "show", "c", shell, "--json")
	d.expect(0, shell+" <", "search", "c", "--around", shell, "--limit", "9")
	d.expect(0, "(?s)"+shell+".*daubert show", "search", "c", shell)
	d.expect(0, "WHAT IT SHOWS", "search", "c", "--around", "f-001")
	d.expect(2, "daubert findings", "show", "c", "F-001")
	d.expect(1, "does not exist", "show", "c", shell+"1")
	logon := first("EventID = 4624 and LogonType = 2 and user.name = TestUser")
	d.must(os.RemoveAll(d.path("evidence")))
	d.expect(0, `(?s)was not read again.*LogonType +2  \[interactive\].*\nSession\n.*TestUser +interactive`, "show", "c", logon)
}
