package verify_test

import (
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/verify"
)

func TestIndicatorsFollowFromEvents(t *testing.T) {
	sysmon := "Channel=" + artifact.Sysmon + "/Operational|Provider_Name=" + artifact.Sysmon
	security := "Channel=Security|Provider_Name=" + artifact.Auditing
	ends := "|EventID=3|SourceIp=10.0.0.1|DestinationIp=10.0.0.2"
	for fields, want := range map[string]string{
		sysmon + ends + "|Initiated=true":                                               "ip 10.0.0.2",
		sysmon + ends + "|Initiated=false":                                              "ip 10.0.0.1, ip 10.0.0.2",
		security + "|EventID=4624|IpAddress=::ffff:203.0.113.9":                         "ip 203.0.113.9",
		security + `|EventID=4698|TaskName=\Up|TaskContent=<Command>C:\a.exe</Command>`: `task \Up, path C:\a.exe`,
		"Provider_Name=Microsoft-Windows-Bits-Client|EventID=59|url=http://a.example/x": "url http://a.example/x",
	} {
		r := &record.Record{Kind: artifact.Event.Name, Source: &record.Source{}}
		for field := range strings.SplitSeq(fields, "|") {
			name, text, _ := strings.Cut(field, "=")
			r.Fields.AddText(name, text)
		}
		var found []string
		for _, i := range verify.IndicatorsIn(r) {
			found = append(found, string(i.Type)+" "+i.Value)
		}
		if got := strings.Join(found, ", "); got != want {
			t.Errorf("%s: %q, want %q", fields, got, want)
		}
	}
}
