package tool

import (
	"slices"
	"testing"
)

func TestSweepIsStoredOnceAndItsRecordsAreCitable(t *testing.T) {
	c := caseOf(t, start(1, "curl.exe", 8, 4, "curl https://a.evil.com/x"), start(2, "ping.exe", 12, 4, "ping 10.0.0.12"))
	m := sit(t, c, Options{Budget: MinBudget})
	var statuses []string
	for _, page := range m.pages("sweep", `"indicators":"10.0.0.1\nevil[.]com\n10.0.0.999\n/etc/passwd","limit":1`) {
		statuses = append(statuses, page.column("status")[0][:4])
	}
	if !slices.Equal(statuses, []string{"seen", "not ", "not ", "not "}) {
		t.Errorf("got %q", statuses)
	}
	m.wants("sweep", `{}`, `"total":1`, "S-001", "1 of 3 indicators seen")
	first := m.wants("sweep", `{"sweep":"s-001"}`, `"value":"evil.com"`, "Not seen means", "not a valid one")
	if id := first.Data[0]["records"].([]any)[0].(string); !m.Shown(id) {
		t.Errorf("%s is not citable", id)
	}
	m.refuses("sweep", `{"sweep":"S-009"}`, "no current sweep")
	m.refuses("sweep", `{"indicators":"10.0.0.999"}`, "line 1")
	mustVerify(t, c)
}
