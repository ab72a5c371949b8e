package crash_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
)

// browse asks the explorer at address, which the test's own `daubert serve` printed.
func browse(address, path string) (string, error) {
	base, token, _ := strings.Cut(strings.TrimSpace(address), "/?token=")
	request, err := http.NewRequest(http.MethodGet, base+path, nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", path, response.Status, body)
	}
	return string(body), err
}

func TestEverythingUsesOneCaseAtOnce(t *testing.T) {
	u := newUser(t)
	u.Run(0, "triage", u.host("WS01"), "--case", "c")
	u.Review(0, "approve", "F-001")
	added := []string{u.host("WS02"), u.host("WS03")}
	address, err := u.serve("serve", "c").answers.ReadString('\n')
	u.Must(err)
	agent := u.mcp()

	succeed := func(p *process) error {
		if p.start().wait() != 0 || strings.Contains(p.out.String()+p.messages.String(), "nobody signed") {
			return fmt.Errorf("%v", p)
		}
		return nil
	}
	jobs := map[string]func(mark string) error{
		"mcp": func(mark string) error {
			_, err := agent.call("record_finding", submission(mark))
			return err
		},
		"page": func(string) error {
			_, err := browse(address, "/")
			return err
		},
		"verify": func(string) error { return succeed(u.command("verify", "c")) },
		"search": func(string) error { return succeed(u.command("search", "c", "lsass")) },
		"sweep": func(string) error {
			p := u.command("sweep", "c", "-")
			p.Stdin = strings.NewReader("203.0.113.9\n")
			return succeed(p)
		},
		"report": func(string) error { return succeed(u.command("report", "c", "-o", "c/report.html")) },
	}
	writes := map[string]write{"review": review, "hook": hook, "run": run, "submit": submit}
	for kind, write := range writes {
		jobs[kind] = func(mark string) error { return succeed(write(u, mark)) }
	}
	var marks []string
	for round, evidence := range added {
		triage := u.command("triage", evidence, "--case", "c").start()
		var working sync.WaitGroup
		for kind, job := range jobs {
			mark := fmt.Sprint(kind, "-", round)
			if writes[kind] != nil || kind == "mcp" {
				marks = append(marks, mark)
			}
			working.Go(func() {
				// Each goes on for as long as the triage does, up to a limit that bounds the test under load.
				for i := 0; i == 0 || i < 5 && !triage.over(); i++ {
					if err := job(strings.Repeat("again ", i) + mark); err != nil {
						t.Error(err)
					}
				}
			})
		}
		working.Wait()
		if triage.wait() != 0 {
			t.Fatal(triage)
		}
	}

	u.keeps(marks)
	u.Contains(u.Run(0, "verify", "c"), "Verified: 3 evidence files")
	u.Contains(u.Read("c/report.html"), "review-0", "review-1", "WS03")
	// An id that was handed out twice would hide one finding under another.
	submitted, _ := u.Exec(0, u.Binary, "ledger", "c", "--type", "finding.submitted", "--json")
	if have, want := len(u.findings("c")), strings.Count(submitted, "\n"); have != want {
		t.Errorf("the case has %d findings of the %d that were submitted", have, want)
	}

	late := u.Record("on-WS03")
	id, _ := json.Marshal(late)
	for path, want := range map[string]string{
		"/": "WS03", "/api/records?q=on-WS03": late, "/api/record?id=" + url.QueryEscape(late): "on-WS03",
	} {
		answer, err := browse(address, path)
		u.Must(err)
		u.Contains(answer, want)
	}
	for _, call := range [][3]string{
		{"case_summary", `{}`, "WS03"}, {"search", `{"text":["on-WS03"]}`, late}, {"get_record", `{"id":` + string(id) + `}`, "on-WS03"},
		{"list_findings", `{"host":"WS03"}`, "lsass.exe"},
		{
			"record_finding",
			`{"title":"Late","claims":[{"says":"executed","subject":"lsass.exe","record":` + string(id) + `}]}`,
			`"accepted":true`,
		},
	} {
		answer, err := agent.call(call[0], call[1])
		u.Must(err)
		u.Contains(answer, call[2])
	}
}

// Both start where there is neither a case nor a key, with evidence of the same name.
func TestOfTwoTriagesAtOnceOneIsRefusedOrBothAreKept(t *testing.T) {
	u := newUser(t)
	evidence := []string{u.host("WS01"), u.host("WS02")}
	for round := range 3 {
		folder := fmt.Sprint("c", round)
		runs := []*process{u.command("triage", evidence[0], "--case", folder).start(), u.command("triage", evidence[1], "--case", folder).start()}
		u.raisesNoAlarm(folder)
		if min(runs[0].wait(), runs[1].wait()) != 0 {
			t.Fatal(runs)
		}
		for i, p := range runs {
			if p.wait() != 0 {
				u.Contains(p.messages.String(), "another triage")
				u.Run(0, "triage", evidence[i], "--case", folder)
			}
		}
		u.Contains(u.Run(0, "findings", folder), "WS01", "WS02")
		u.Contains(u.Run(0, "verify", folder), "Verified: 2 evidence files")
	}
}
