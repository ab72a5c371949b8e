package sigma

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

func folderOf(files map[string]string) Origin {
	folder := fstest.MapFS{}
	for name, text := range files {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return Origin{Name: "rules", FS: folder, Path: "."}
}

func loaded(t testing.TB, origins ...Origin) *Set {
	t.Helper()
	set, err := Load(origins, nil)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// loadText loads documents as one file.
func loadText(t testing.TB, documents ...string) *Set {
	t.Helper()
	return loaded(t, folderOf(map[string]string{"r.yml": strings.Join(documents, "\n---\n")}))
}

func engineOf(t testing.TB, documents ...string) *Engine {
	t.Helper()
	set := loadText(t, documents...)
	if len(set.Rejected) > 0 {
		t.Fatalf("rejected: %+v", set.Rejected)
	}
	return set.Compile()
}

// rule is a document whose title and name are both name. detection is the inside of a flow mapping.
func rule(name, logSource, detection string) string {
	return "title: " + name + "\nname: " + name + "\nlogsource: {product: windows, " + logSource + "}\ndetection: {" + detection + "}"
}

// eventOf makes a record from "Name=value" pairs. A name that repeats makes a list.
func eventOf(channel, provider, id string, pairs ...string) *record.Fields {
	fields := record.Fields{{Name: "Channel", Text: channel}, {Name: "Provider_Name", Text: provider},
		{Name: "EventID", Text: id, Bare: true}}
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		if i := fields.Find(record.Key(name)); i >= 0 {
			fields[i].Items = append(record.Items(&fields, i), text)
		} else {
			fields = append(fields, record.Field{Name: name, Text: text})
		}
	}
	return &fields
}

func security(id string, pairs ...string) *record.Fields {
	return eventOf("Security", "Microsoft-Windows-Security-Auditing", id, pairs...)
}

func fromSysmon(id string, pairs ...string) *record.Fields {
	return eventOf("Microsoft-Windows-Sysmon/Operational", "Microsoft-Windows-Sysmon", id, pairs...)
}

// fired gives the titles of the rules that match, with spaces between.
func fired(e *Engine, v record.View) string {
	var titles []string
	for _, m := range e.NewMatcher().Match(EventKind, v) {
		titles = append(titles, m.Rule.Title)
	}
	return strings.Join(titles, " ")
}
