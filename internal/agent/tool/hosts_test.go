package tool

import (
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/hoststest"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

func TestHostsToolGivesThePathWithRecordsToCite(t *testing.T) {
	evidence := t.TempDir()
	hoststest.FiveHosts(t, evidence)
	c, _ := triagetest.Case(t, evidence)
	m := sit(t, c, Options{})
	path := m.wants("hosts", `{}`, "begins on WS03", "to DC01.corp.example", "set back by 3 hours", "!quarantined", "!withheld")
	if path.Total != 6 {
		t.Errorf("the first host and five hops are %d items", path.Total)
	}
	records, _ := path.Data[2]["records"].([]any)
	m.wants("get_record", `{"id":"`+records[0].(string)+`"}`, "helpdesk", "WS05")
	m.wants("hosts", `{"section":"ranking","text":"desktop-7qk2"}`, "WS05.corp.example: compromised", `"total":1`)
	m.wants("hosts", `{"section":"rare","limit":1}`, "on 2 of 11 hosts", "OneSyncHost")
	m.wants("hosts", `{"section":"logons","text":"svc-app"}`, "APP01.corp.example to SQL01.corp.example", "records: 32")

	small := sit(t, c, Options{Budget: 600})
	for _, section := range []string{"path", "ranking", "rare"} {
		small.pages("hosts", `"section":"`+section+`"`)
	}
}
