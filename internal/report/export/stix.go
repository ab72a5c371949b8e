package export

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/report"
)

func stixTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// STIX writes a STIX 2.1 bundle: the indicators, the techniques, and a report that holds them together.
func STIX(w io.Writer, c *report.Contents) error {
	var objects []object
	var members []string
	add := func(sort, key string, o object) string {
		id := sort + "--" + uuid(c, sort, key)
		o["type"], o["spec_version"], o["id"], o["created"], o["modified"] = sort, "2.1", id, stixTime(c.Created), stixTime(c.Audit.Last)
		if len(objects) > 0 {
			o["created_by_ref"], members = objects[0]["id"], append(members, id)
		}
		objects = append(objects, o)
		return id
	}
	add("identity", "", object{"name": "Daubert", "identity_class": "system"})
	for _, i := range c.Indicators {
		from, sort := i.First, "malicious-activity"
		if from.Unix() <= 0 {
			from = c.Created
		}
		if !actionable(c, i) {
			sort = "anomalous-activity"
		}
		add("indicator", string(i.Type)+" "+i.Value, object{
			"name": terminal.Safe(words.Clip(i.Value, 200)), "description": describe(c, i), "indicator_types": []string{sort},
			"pattern": pattern(i), "pattern_type": "stix", "valid_from": stixTime(from),
		})
	}
	for _, t := range c.Techniques {
		add("attack-pattern", t.ID, object{
			"name": t.ID, "description": c.Name() + ", " + strings.Join(t.Findings, ", ") + ".",
			"external_references": []object{{"source_name": "mitre-attack", "external_id": t.ID}},
		})
	}
	if len(members) > 0 {
		add("report", "", object{
			"name": c.Name(), "description": "Ledger head " + c.Head.Head, "report_types": []string{"indicator"},
			"published": stixTime(c.Audit.Last), "object_refs": members,
		})
	}
	return report.WriteJSON(w, object{"type": "bundle", "id": "bundle--" + uuid(c, "bundle", c.Head.Head), "objects": objects})
}

var literalEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func literal(text string) string { return "'" + literalEscapes.Replace(text) + "'" }

const taskTree = `HKEY_LOCAL_MACHINE\SOFTWARE\Microsoft\Windows NT\CurrentVersion\Schedule\TaskCache\Tree\`

var hiveNames = map[string]string{
	"HKLM": "HKEY_LOCAL_MACHINE", "HKCU": "HKEY_CURRENT_USER", "HKU": "HKEY_USERS", "HKCR": "HKEY_CLASSES_ROOT",
}

func pattern(i answers.Indicator) string {
	value, last := i.Value, strings.LastIndexAny(i.Value, `\/`)
	property := map[indicator.Type]string{
		indicator.IP: "ipv4-addr:value", indicator.Domain: "domain-name:value", indicator.URL: "url:value", indicator.Path: "file:name",
		indicator.Registry: "windows-registry-key:key",
		indicator.MD5:      "file:hashes.MD5", indicator.SHA1: "file:hashes.'SHA-1'", indicator.SHA256: "file:hashes.'SHA-256'",
		indicator.Service: "process:extensions.'windows-service-ext'.service_name", indicator.Task: "windows-registry-key:key",
	}[i.Type]
	switch {
	case i.Type == indicator.IP && strings.Contains(value, ":"):
		property = "ipv6-addr:value"
	case i.Type == indicator.Task:
		value = taskTree + strings.TrimLeft(value, `\`)
	case i.Type == indicator.Path && last >= 0:
		return fmt.Sprintf("[file:name = %s AND file:parent_directory_ref.path = %s]", literal(value[last+1:]), literal(value[:last]))
	case i.Type == indicator.Registry && strings.Contains(value, `\`):
		// The last part may name a key or a value.
		if hive, rest, _ := strings.Cut(value, `\`); hiveNames[strings.ToUpper(hive)] != "" {
			value = hiveNames[strings.ToUpper(hive)] + `\` + rest
		}
		last = strings.LastIndex(value, `\`)
		return fmt.Sprintf("[%s = %s] OR [%[1]s = %[3]s AND windows-registry-key:values[*].name = %[4]s]", property, literal(value),
			literal(value[:last]), literal(value[last+1:]))
	}
	return "[" + property + " = " + literal(value) + "]"
}
