package export

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/base/terminal"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/report"
)

type object = map[string]any

// IOCs writes the report's indicators as CSV.
func IOCs(w io.Writer, c *report.Contents) error {
	sheet, err := newSheet(w, "type", "value", "seen", "file", "first_seen", "hosts", "findings", "record", "assumed")
	if err != nil {
		return err
	}
	for _, i := range c.Indicators {
		hosts, findings := strings.Join(i.Hosts, " "), strings.Join(i.Findings, " ")
		err := sheet.row(string(i.Type), i.Value, i.Seen, i.File, record.FormatTime(i.First), hosts, findings, i.Record, i.Assumed.String())
		if err != nil {
			return err
		}
	}
	return sheet.finish(nil)
}

// uuid is the same for the same thing in the same case, so that a second import updates the first.
// It has the shape of version 4, which STIX and MISP ask for.
func uuid(c *report.Contents, parts ...string) string {
	b := sha256.Sum256([]byte(c.ID + "\x00" + strings.Join(parts, "\x00")))
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
}

// describe holds no text from the evidence, since platforms show descriptions as Markdown.
func describe(c *report.Contents, i answers.Indicator) string {
	return fmt.Sprintf("%s, %s: %s%s.", c.Name(), strings.Join(i.Findings, ", "), i.SeenInWords(), i.Assumed.Aside())
}

// actionable keeps a tool from blocking what no examiner has vouched for, or what was only named.
func actionable(c *report.Contents, i answers.Indicator) bool {
	return i.Seen != answers.Named &&
		slices.ContainsFunc(i.Findings, func(id string) bool { return c.Assessments[id].Review.State == review.Approved })
}

// MISP writes one event that is neither published nor shared.
func MISP(w io.Writer, c *report.Contents) error {
	const network, dropped = "Network activity", "Artifacts dropped"
	types := map[indicator.Type][2]string{
		indicator.IP: {"ip-dst", network}, indicator.Domain: {"domain", network}, indicator.URL: {"url", network},
		indicator.MD5: {"md5", dropped}, indicator.SHA1: {"sha1", dropped}, indicator.SHA256: {"sha256", dropped},
		indicator.Path: {"filename", dropped}, indicator.Registry: {"regkey", "Persistence mechanism"},
		indicator.Service: {"windows-service-name", dropped}, indicator.Task: {"windows-scheduled-task", dropped},
	}
	changed, attributes, tags := strconv.FormatInt(c.Audit.Last.Unix(), 10), []object{}, []object{}
	for _, i := range c.Indicators {
		attribute := object{
			"uuid": uuid(c, "attribute", string(i.Type), i.Value), "type": types[i.Type][0], "category": types[i.Type][1],
			"value": terminal.Safe(i.Value), "to_ids": actionable(c, i), "comment": describe(c, i), "timestamp": changed,
			"distribution": "5",
		}
		if i.First.Unix() > 0 {
			attribute["first_seen"] = i.First.UTC().Format("2006-01-02T15:04:05.000000-07:00")
		}
		attributes = append(attributes, attribute)
	}
	threat := "4" // undefined
	for _, t := range c.Techniques {
		tags = append(tags, object{"name": "attack." + strings.ToLower(t.ID)})
		threat = min(threat, "2")
		if t.Severity != "medium" {
			threat = "1"
		}
	}
	return report.WriteJSON(w, object{"Event": object{
		"uuid": uuid(c, "event"), "info": c.Name(), "date": c.Created.UTC().Format("2006-01-02"), "timestamp": changed,
		"threat_level_id": threat, "analysis": "1", "distribution": "0", "published": false, "Attribute": attributes, "Tag": tags,
	}})
}

// Navigator writes an ATT&CK Navigator layer, scored by severity. It names no tactic, since those differ between ATT&CK's versions.
func Navigator(w io.Writer, c *report.Contents) error {
	severities, colours := []string{"medium", "high", "critical"}, []string{"#ffe08a", "#ff9d5c", "#e5534b"}
	scores, legend := map[string]int{}, []object{}
	for i, severity := range severities {
		scores[severity], legend = i+1, append(legend, object{"label": severity, "color": colours[i]})
	}
	techniques, shown := []object{}, map[string]object{}
	for _, t := range c.Techniques {
		// A sub-technique is hidden until its parent is opened. Parents sort first.
		if parent, _, isSub := strings.Cut(t.ID, "."); isSub {
			if shown[parent] == nil {
				shown[parent] = object{"techniqueID": parent}
				techniques = append(techniques, shown[parent])
			}
			shown[parent]["showSubtechniques"] = true
		}
		var cited []string
		for _, e := range c.Timeline {
			if slices.Contains(t.Findings, e.Finding) {
				cited = append(cited, e.Finding+" ("+report.OutcomeInWords(e.Outcome)+")")
			}
		}
		shown[t.ID] = object{"techniqueID": t.ID, "score": scores[t.Severity], "comment": strings.Join(cited, ", ")}
		techniques = append(techniques, shown[t.ID])
	}
	return report.WriteJSON(w, object{
		"name": c.Name(), "domain": "enterprise-attack", "description": "Ledger head " + c.Head.Head,
		"versions": object{"layer": "4.5", "navigator": "5.2.0"}, "techniques": techniques, "legendItems": legend,
		"gradient": object{"colors": colours, "minValue": 1, "maxValue": len(colours)},
	})
}
