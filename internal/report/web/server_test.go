package web

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// call sends a request with the token to the server at address. headers are names and values in turn.
func call(address, path, body string, headers ...string) (*http.Response, string) {
	base, token, _ := strings.Cut(address, "/?token=")
	request := must(http.NewRequest(map[bool]string{true: "GET", false: "POST"}[body == ""], base+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	return response, string(must(io.ReadAll(response.Body)))
}

func TestTheServerRefusesWhatItShould(t *testing.T) {
	c := newBench(t).triage("Sysmon.evtx", "Marked", start("WS", morning, 1, `C:\a.exe`, "marker"))
	must(examiner.Create("Test Examiner", passphrase))
	before, address := must(ledger.ReadCheckpoint(c.folder)), c.serve(c.folder)
	own := must(url.Parse(address))
	if own.Hostname() != "127.0.0.1" {
		t.Errorf("it listens at %s", address)
	}
	var granted grant
	_, unlocked := call(address, "/api/unlock", `{"passphrase":"`+passphrase+`"}`)
	check(t, json.Unmarshal([]byte(unlocked), &granted))
	approve := func(more string) string {
		return `{"grant":"` + granted.Secret + `","requests":[{"action":"approve","target":"F-001"` + more + `}]}`
	}
	for _, test := range []struct {
		path, body string
		headers    []string
		status     int
		says       string
	}{
		{"/", "", nil, 200, "marker"},
		{"/api/records?q=MARKER&where=host%3Dws&from=2024-05-17&column=CommandLine", "",
			[]string{"Host", "localhost:" + own.Port()}, 200, `"marker"`},
		{"/api/approvals", "", nil, 200, `"broker":false`},
		{"/", "", []string{"Authorization", ""}, 401, "token"},
		{"/?token=wrong", "", []string{"Authorization", ""}, 401, "token"},
		{"/api/records?" + own.RawQuery, "", []string{"Authorization", ""}, 401, "token"},
		{"/api/reviews", approve(""), []string{"Authorization", "Bearer wrong"}, 401, "token"},
		{"/", "", []string{"Host", "rebound.example:" + own.Port()}, 403, "answers only"},
		{"/api/reviews", approve(""), []string{"Origin", "http://127.0.0.1:1"}, 403, "other pages"},
		{"/api/reviews", approve(""), []string{"Origin", "null"}, 403, "other pages"},
		{"/api/reviews", strings.Replace(approve(""), granted.Secret, "", 1), nil, 403, "locked"},
		{"/api/unlock", `{"passphrase":"wrong"}`, nil, 400, "passphrase"},
		{"/api/reviews", approve(`,"digest":"stale"`), nil, 400, "changed"},
		{"/api/reviews", approve(`,"note":"` + strings.Repeat("x", maxRequest) + `"`), nil, 400, "1 MiB"},
		{"/api/examiner", `{"name":"Another","passphrase":"long enough"}`, nil, 400, "key"},
		{"/api/records?from=yesterday", "", nil, 400, "yesterday"},
		{"/api/records?row=-1", "", nil, 400, "row"},
		{"/api/records?tz=Nowhere", "", nil, 400, "Nowhere"},
		{"/api/records?where=Imagee%3Da", "", nil, 200, "the nearest is"},
		{"/api/records?q=EventID%3D1", "", nil, 200, "read as a filter"},
		{"/api/facet?field=host&limit=9999", "", nil, 400, "limit"},
		{"/api/lock", "{}", nil, 200, ""},
		{"/api/reviews", approve(""), nil, 403, "locked"},
		{"/api/record?id=none:1", "", nil, 400, "does not exist"},
		{"/ledger.jsonl", "", nil, 404, "not found"},
	} {
		response, body := call(address, test.path, test.body, test.headers...)
		if response.StatusCode != test.status || !strings.Contains(body, test.says) {
			t.Errorf("%s %v: %d %.200s", test.path, test.headers, response.StatusCode, body)
		}
		if policy := response.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") ||
			strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", test.path, policy)
		}
	}
	if after := must(ledger.ReadCheckpoint(c.folder)); after.Head != before.Head {
		t.Error("looking, or a refused request, wrote to the ledger")
	}
}
