package bench

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestAnswersAreMarked(t *testing.T) {
	const report = `{"questions": [
		{"id": "compromise", "certainty": "possible", "short": "Possibly. Yes"},
		{"id": "start", "short": "2025-03-04 09:15:00, or 2025-03-05 00:00:00"},
		{"id": "entry", "short": "RDP", "answer": {"text": "By kim.", "quote": "a.exe"}, "points": [{"text": "From 203.0.113.9"}],
		 "would_settle": ["VPN"]}],
		"indicators": [{"value": "a.example", "why": "b.example"}], "remediation": [{"text": "Reset", "quote": "krbtgt"}]}`
	for wanted, fault := range map[string]string{
		`compromise: yes`:  `says "Possibly. Yes"`,
		`compromise: none`: `says "Possibly. Yes"`,
		`start: [2025-03-04 09:15:00, '2025-03-04 09:15:00']`:      "",
		`start: ['2025-03-04 09:15:01', '2025-03-06 00:00:00']`:    `says "2025-03-04 09:15:00, or 2025-03-05 00:00:00"`,
		`entry: {has: [rdp, 'kim\. A', 113.9], lacks: [vpn]}`:      "",
		`entry: {has: [rdp.*kim], lacks: [KIM]}`:                   "lacks /rdp.*kim/, has /KIM/",
		`indicators: {has: ['^a\.example$'], lacks: [b\.example]}`: "",
		`remediation: {has: [reset krbtgt]}`:                       "",
		`motive: {has: [money]}`:                                   "the report has no such question",
	} {
		var answers Answers
		if err := yaml.Unmarshal([]byte(wanted), &answers); err != nil {
			t.Fatal(wanted, err)
		}
		marks, err := answers.markReport([]byte(report))
		if err != nil || marks[0].Fault != fault || marks[0].Right != (fault == "") {
			t.Errorf("%s: %+v, %v", wanted, marks, err)
		}
	}
}

func TestFaultyAnswersNameTheirCause(t *testing.T) {
	for wanted, cause := range map[string]string{
		`compromise: maybe`: "neither yes nor none", `start: [2025-03-04]`: "two times", `entry: {hass: [a]}`: "neither has nor lacks",
		`entry: {has: ['(']}`: "missing closing", `[entry]`: "must map",
	} {
		if err := yaml.Unmarshal([]byte(wanted), new(Answers)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", wanted, err)
		}
	}
}
