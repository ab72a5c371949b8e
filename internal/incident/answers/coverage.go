package answers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/expected"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// reach says for which periods a host's main logs speak.
func reach(h *casefile.Host) string {
	var periods []string
	for _, log := range h.Logs {
		name := artifact.CoreLogTitle(log.Kind, log.Channel)
		form := "the %s covers %s to %s"
		if log.Imported {
			form = "an export of the %s, which may have been filtered, runs from %s to %s"
		}
		if name != "" && !log.First.IsZero() {
			periods = append(periods, fmt.Sprintf(form, name, words.TimeCell(log.First), words.Time(log.Last))+log.Assumed.Aside())
		}
	}
	if len(periods) == 0 {
		return "On " + h.Name + ", none of the main logs is in the evidence."
	}
	return "On " + h.Name + ", " + strings.Join(periods, "; ") + "."
}

const maxHostsNamed, maxFilesNamed = 10, 5

func (a *analysis) bounds() (points []Statement) {
	for _, h := range a.Coverage.Hosts[:min(len(a.Coverage.Hosts), maxHostsNamed)] {
		text := reach(h)
		if logsNoCommands(h) {
			text += " Neither process auditing nor Sysmon recorded what was run there, so most rules about commands had nothing to read."
		}
		points = append(points, Statement{Text: text})
	}
	if more := len(a.Coverage.Hosts) - len(points); more > 0 {
		points = append(points, Statement{Text: "The coverage section gives the periods of " + words.Count(more, "more host") + "."})
	}
	return points
}

// lacking names the missing artifacts, or those of them that are wanted.
func (a *analysis) lacking(wanted ...string) (settle []string) {
	for _, h := range a.Coverage.Hosts {
		missing := slice.Filter(h.Missing, func(name string) bool { return len(wanted) <= 0 || slices.Contains(wanted, name) })
		if len(missing) > 0 && len(settle) < maxHostsNamed {
			settle = append(settle, fmt.Sprintf("From %s: %s.", h.Name, words.List(missing, len(missing))))
		}
	}
	return settle
}

func (a *analysis) records() (n int64) {
	for _, file := range a.files {
		n += file.Records
	}
	return n
}

// unread names what the answers cannot speak for: files that were damaged, and those that look like evidence and that no parser reads.
func (a *analysis) unread() (text string) {
	var lost, unknown []string
	for i, file := range a.files {
		// A damaged image or archive is listed once for each of its faults.
		isRepeat := i > 0 && file.Source == "" && file.Path == a.files[i-1].Path
		if !isRepeat && (file.Status == source.Failed || file.Status == source.Partial) {
			lost = append(lost, finding.Screen(file.Path))
		}
	}
	for _, file := range a.Coverage.UnreadEvidence() {
		unknown = append(unknown, finding.Screen(file.String()))
	}
	if len(unknown) > 0 {
		text = fmt.Sprintf(" Daubert did not read %s that may be evidence: %s.", words.Count(len(unknown), "file"),
			words.List(unknown, maxFilesNamed))
	}
	if len(lost) > 0 {
		text += fmt.Sprintf(" %s could not be read in full: %s.", words.Count(len(lost), "file"), words.List(lost, maxFilesNamed))
	}
	return text
}

func showsStartUp(h *casefile.Host) bool {
	return h.Platform == artifact.Windows &&
		(!slices.Contains(h.Missing, expected.SystemHive) || !slices.Contains(h.Missing, expected.SoftwareHive))
}
