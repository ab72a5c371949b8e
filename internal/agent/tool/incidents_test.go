package tool

import (
	"fmt"
	"testing"
)

func TestAModelReadsALinkAndClaimsIt(t *testing.T) {
	c := caseOf(t, start(0, "a.exe", 8, 4, "a.exe"), start(1, "lsass.exe", 12, 8, "lsass.exe"), start(2, "b.exe", 16, 12, "b.exe"))
	m := sit(t, c, Options{Budget: MinBudget})
	m.wants("incidents", `{}`, `"incident":"I-1"`)
	m.refuses("incidents", `{"id":"I-2"}`, "no incident")
	var joined map[string]any
	for _, page := range m.pages("incidents", `"id":"I-1"`) {
		for _, part := range page.Data {
			if part["part"] == "link" {
				joined = part
			}
		}
	}
	claim := fmt.Sprintf(`{"title":"It started it","claims":[{"says":"linked","from":%q,"relation":%q,"record":%q}]}`,
		joined["from"], joined["relation"], joined["record"])
	m.wants("record_finding", claim, `"accepted":true`)
	m.wants("get_finding", `{"id":1}`, `"attribution":"incident"`, "I-1")

	other := sit(t, c, Options{})
	other.Show(joined["record"].(string))
	other.wants("record_finding", claim, `"accepted":false`, fmt.Sprint("no tool returned record ", joined["from"]))
	mustVerify(t, c)
}
