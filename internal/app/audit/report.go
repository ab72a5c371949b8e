package audit

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/base/build"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/report/web"
)

const renewHint = "`daubert report CASE -o CASE/report.html` writes the present one"

// reportEntry is what the ledger says of one report.
type reportEntry struct {
	casefile.WrittenReport
	seq int64
	// head is set for the case's own report, which prints it.
	head string
}

func (e *reportEntry) records(content []byte) bool {
	if e.head == "" {
		return ledger.Digest(content) == e.SHA256
	}
	head := []byte(e.head)
	return bytes.Contains(content, head) && ledger.Digest(bytes.ReplaceAll(content, head, []byte(casefile.HeadMark))) == e.SHA256
}

// shows is the last line of the ledger that the report was made from.
func (e *reportEntry) shows() int64 {
	if e.AsOf == nil {
		return e.seq
	}
	return e.AsOf.Entries
}

// entryOf gives the last entry that records a report, or nil.
func (said *attested) entryOf(content []byte) *reportEntry {
	digest := ledger.Digest(content)
	for _, e := range slices.Backward(said.reports) {
		if content != nil && (e.SHA256 == digest || e.head != "") && e.records(content) {
			return e
		}
	}
	return nil
}

// changesAfter counts the documents that were stored after one line of the ledger, up to another.
func (said *attested) changesAfter(line, upTo int64) (n int) {
	for seq := range said.documents {
		if seq > line && seq <= upTo {
			n++
		}
	}
	return n
}

// ownReports is the case's report, and the one that is about to replace it. Either may be nil.
type ownReports struct{ next, present []byte }

func readOwnReports(c *casefile.Case) (own ownReports, err error) {
	// In this order, since the one becomes the other.
	if own.next, err = c.ReadReport(casefile.NextReportName); err == nil {
		own.present, err = c.ReadReport(casefile.ReportName)
	}
	return own, err
}

// shown is a report that the ledger records, under the name by which it was given.
type shown struct {
	name string
	*reportEntry
}

// checkOwnReport holds report.html to be the last that was written, or as recent.
func (a *Result) checkOwnReport(ctx context.Context, c *casefile.Case, said *attested, own ownReports) ([]shown, error) {
	const name = casefile.ReportName
	written := slice.Filter(said.reports, func(e *reportEntry) bool { return e.head != "" })
	last := &reportEntry{}
	if len(written) > 0 {
		last = written[len(written)-1]
	}
	e := said.entryOf(own.present)
	fault := "is not a report that the ledger records: it has been edited"
	switch {
	case own.present == nil && len(written) == 0:
		return nil, nil
	case e != nil && said.changesAfter(e.shows(), last.shows()) == 0:
		return []shown{{name, e}}, nil
	case (e != nil || own.present == nil) && own.next != nil && last.records(own.next):
		a.note("the writing of %s was cut short, and the present report is %s; %s", name, casefile.NextReportName, renewHint)
		return nil, nil
	case e != nil:
		fault = fmt.Sprintf("is an older report, of ledger line %d, and line %d records a later one; %s", e.seq, last.seq, renewHint)
	case own.present == nil:
		fault = fmt.Sprintf("is missing, and ledger line %d records it; %s", last.seq, renewHint)
	}
	again, err := readOwnReports(c)
	if err != nil {
		return nil, err
	} else if !bytes.Equal(again.present, own.present) || !bytes.Equal(again.next, own.next) {
		return nil, errOvertaken
	}
	if e != nil || !isPresentExport(ctx, c, own.present) {
		a.fail("%s %s", name, fault)
	}
	return nil, nil
}

// isPresentExport knows a page that could not be ledgered, as by a reader who is no signer, by writing it again.
func isPresentExport(ctx context.Context, c *casefile.Case, content []byte) bool {
	c, err := c.ForExport(nil)
	if content == nil || err != nil {
		return false
	}
	contents, err := report.Gather(c, build.Version)
	if err != nil {
		return false
	}
	page, err := web.Page(ctx, c, contents, nil)
	return err == nil && bytes.Equal(page.WithHead(contents.Head.Head), content)
}

// checkGivenReports holds each file to be a report that the ledger records.
func (a *Result) checkGivenReports(ctx context.Context, c *casefile.Case, said *attested, paths []string) (given []shown, err error) {
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if e := said.entryOf(content); e != nil {
			given = append(given, shown{path, e})
		} else if !isPresentExport(ctx, c, content) {
			a.fail("%s is not a report that the ledger records: it has been edited, or is another case's", path)
			continue
		}
		a.Reports = append(a.Reports, path)
	}
	return given, nil
}

// writeAgain compares a page with what the case gave at that line of the ledger, since whoever holds the key can ledger any page.
// It reports whether that was done.
func (a *Result) writeAgain(ctx context.Context, c *casefile.Case, said *attested, r shown) (compared bool, err error) {
	evidenceChanged, err := c.SnapshotAt(a.Entries).EvidenceChanged()
	if err != nil {
		return false, err
	}
	unchecked := func(reason string) (bool, error) {
		a.note("%s has its hash in the ledger, but could not be written again to compare, as %s; %s", r.name, reason, renewHint)
		return false, nil
	}
	switch {
	case r.AsOf == nil && said.firstBuild > 0 && r.seq > said.firstBuild:
		a.fail("%s: ledger line %d does not say what it was made from, as this release's lines do", r.name, r.seq)
		return false, nil
	case r.AsOf == nil:
		return unchecked("an earlier release wrote it")
	case r.WithoutEvidence:
		return unchecked("it was written without some of the evidence")
	case evidenceChanged > r.shows():
		return unchecked("evidence has been added since")
	}
	then := c.At(*r.AsOf, nil)
	contents, err := report.Gather(then, r.Version)
	if err != nil {
		return false, err
	}
	if r.Zone != "" {
		contents.Zone, _ = artifact.ParseZone(r.Zone) // without it the page differs
	}
	page, err := web.Page(ctx, then, contents, nil)
	if err != nil {
		return false, err
	}
	if r.head == "" {
		page = casefile.Page{page.WithHead(r.AsOf.Head)}
	}
	switch {
	case page.Digest() == r.SHA256:
	case r.Build != build.Name():
		return unchecked("another build wrote it, " + words.Clip(r.Build, 60))
	default:
		a.fail("%s is not the report that the case gives: it was replaced, and ledger line %d signed for it", r.name, r.seq)
	}
	return true, nil
}

func (a *Result) checkContents(ctx context.Context, c *casefile.Case, said *attested, reports []shown) error {
	for _, r := range reports {
		changes := said.changesAfter(r.shows(), a.Entries)
		if changes > 0 {
			a.note("%s shows the case up to ledger line %d, and %s came after it", r.name, r.shows(), words.Count(changes, "change"))
		}
		isOwn := r.name == casefile.ReportName
		if !isOwn && r.Format != "html" {
			continue
		}
		compared, err := a.writeAgain(ctx, c, said, r)
		if err != nil {
			return err
		}
		a.ReportIsPresent = a.ReportIsPresent || isOwn && compared && changes == 0
	}
	return nil
}
