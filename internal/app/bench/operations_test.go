package bench_test

import (
	"archive/zip"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

const (
	// Most recordings start with their author clearing the logs, which is no part of the operation.
	logsCleared = "T1685.005"
	// The lab's controller is attacked only in the recording of this technique.
	labController, replication = "MORDORDC", "T1003.006"
)

// holdsEvents is false for the recordings that are only a packet capture.
func holdsEvents(t *testing.T, path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasSuffix(f.Name, ".json") })
}

func namesTechnique(f *finding.Finding, label string) bool {
	same := func(id string) bool { return id != logsCleared && technique(id) == technique(label) }
	return f.To != finding.Explained && slices.ContainsFunc(f.Techniques, same)
}

func TestFindingsNameTheTechniquesOfOperations(t *testing.T) {
	operations := corpus.Table(t, "operations", "labels.tsv")
	var missed []string
	for _, operation := range operations {
		name, label := operation["path"], operation["techniques"]
		path := corpus.Path(t, "operations", name)
		if !holdsEvents(t, path) {
			missed = append(missed, name)
			continue
		}
		_, result := triagetest.Case(t, path)
		findings := atLeast("low", result.Findings)
		if !slices.ContainsFunc(findings, func(f *finding.Finding) bool { return namesTechnique(f, label) }) {
			missed = append(missed, name)
		}
		for _, f := range findings {
			untouched := strings.HasPrefix(f.Host, labController) && label != replication
			if untouched && incident.Weigh(f, review.Standing{}).IsSevere() {
				t.Errorf("%s: the attack never touched %s, which has %q", name, f.Host, f.Title)
			}
		}
	}
	named := len(operations) - len(missed)
	t.Logf("%d of %d named; missed: %q", named, len(operations), missed)
	if 100*named < 80*len(operations) {
		t.Error("want 80%")
	}
}
