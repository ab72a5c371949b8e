package crash_test

import (
	"errors"
	"os"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// These windows are too narrow for random kills to meet often, so the tests lay out what a kill in each leaves.

func (u user) begin(folder string, synthetic bool) (c *casefile.Case, end func()) {
	u.Setenv("DAUBERT_HOME", u.Home)
	c, release, err := casefile.Begin(u.Path(folder), synthetic)
	u.Must(err)
	return c, func() {
		u.Must(c.Close())
		release()
	}
}

func TestAHalfMadeCaseSaysSoAndIsFinished(t *testing.T) {
	u := newUser(t)
	const folder = "c"
	made := []string{casefile.ManifestName, "ledger.lock", ledger.CheckpointName, casefile.StoreName}
	for _, steps := range []int{0, 1, 3, 4} {
		u.Must(os.RemoveAll(u.Path(folder)))
		_, end := u.begin(folder, true)
		end()
		key, err := ledger.LoadKey(u.Home + "/signing.key")
		u.Must(errors.Join(err, os.Remove(u.Path(folder+"/"+ledger.FileName)), os.Remove(u.Path(folder+"/"+ledger.CheckpointName))))
		u.Must(ledger.Start(u.Path(folder), key))
		for _, name := range made[steps:] {
			u.Must(os.RemoveAll(u.Path(folder + "/" + name)))
		}
		u.Contains(u.Run(1, "verify", folder), "is not a case")
		if p := hook(u, "early").start(); p.wait() != 2 {
			t.Errorf("nothing may come before the case's first entry: %v", p)
		}
		u.Run(0, "demo", "--case", folder)
		u.Run(0, "verify", folder)
	}
	u.Must(errors.Join(os.Remove(u.Path("c/"+ledger.FileName)), os.Remove(u.Path("c/"+ledger.CheckpointName))))
	u.Contains(u.Run(4, "verify", "c"), "is missing")
}

func TestEvidenceThatWasSealedAndNotListedIsNotForgotten(t *testing.T) {
	u := newUser(t)
	first, second := u.host("WS01"), u.host("WS02")
	c, end := u.begin("c", false)
	roots, err := source.ScanRoots(t.Context(), &evidence.Opener{}, []string{u.Path(first)})
	u.Must(err)
	u.Must(c.Seal("", roots)) // of no file yet
	placed := u.Read("c/" + casefile.ManifestName)
	file, err := evidence.OpenFile(roots[0].Base, "s.evtx")
	u.Must(err)
	roots[0].Seals["s.evtx"], err = evidence.NewSeal(t.Context(), file, func(int64) {})
	u.Must(errors.Join(err, file.Close(), c.Seal("", roots)))
	end()
	u.Write("c/"+casefile.ManifestName, []byte(placed))

	u.Contains(u.Run(0, "findings", "c"), "No triage has finished")
	u.Contains(u.Run(0, "report", "c", "--format", "md"), roots[0].Seals["s.evtx"].SHA256)
	u.Run(0, "triage", second, "--case", "c")
	u.Contains(u.Run(0, "verify", "c"), "Verified: 2 evidence files")
	u.Contains(u.Run(0, "triage", first, "--case", "c"), "WS01")
	u.Contains(u.Run(0, "verify", "c"), "Verified: 2 evidence files")
}

func TestEvidenceThatWasListedAndNotSealedLeavesTheReportTrue(t *testing.T) {
	u := newUser(t)
	u.Run(0, "triage", u.host("WS01"), "--case", "c")
	c, end := u.begin("c", false)
	u.Must(c.Seal("", []*source.Root{{Name: "unsealed", Tree: &evidence.Tree{Base: u.Path(u.host("WS02"))}}}))
	end()
	u.Contains(u.Read("c/"+casefile.ManifestName), "unsealed")

	u.Contains(u.Run(0, "verify", "c", "--json"), `"report_is_present":true`)
	u.Lacks(u.Run(0, "report", "c", "--format", "md"), "unsealed")
}

func TestALaterTriageDoesNotHideAnUnfinishedOne(t *testing.T) {
	u := newUser(t)
	paths, err := source.Resolve([]string{u.Path(u.host("WS01"))})
	u.Must(err)
	c, end := u.begin("c", false)
	_, err = c.Commit("cut", func(tx *casefile.Tx) error {
		tx.PutRun(&casefile.Run{Call: "cut", Paths: paths})
		return nil
	})
	u.Must(err)
	u.Contains(u.Run(1, "triage", paths[0], "--case", "c"), "another triage is running")
	end()
	u.Run(0, "triage", u.host("WS02"), "--case", "c")
	for _, command := range [][]string{
		{"findings", "c"}, {"search", "c", "nothing"}, {"coverage", "c"}, {"hosts", "c"}, {"verify", "c"}, {"report", "c", "--format", "md"},
	} {
		u.Contains(u.Run(0, command...), "has not finished")
	}
	u.Run(0, "triage", paths[0], "--case", "c")
	u.Lacks(u.Run(0, "findings", "c"), "has not finished")
}

func TestATornLedgerLineIsKeptAsData(t *testing.T) {
	u := newUser(t)
	u.Run(0, "triage", u.host("WS01"), "--case", "c")
	u.Write("c/"+ledger.FileName, []byte(u.Read("c/"+ledger.FileName)+`{"seq":`))
	u.Contains(u.Run(0, "verify", "c"), "7 bytes that nobody signed")
	key, err := ledger.LoadKey(u.Home + "/signing.key")
	u.Must(err)
	writer, err := ledger.Begin(u.Path("c"), key)
	u.Must(err)
	u.Lacks(u.Run(0, "verify", "c"), "nobody signed") // they could be this writer's
	writer.Close()
	if p := hook(u, "next").start(); p.wait() != 0 {
		t.Fatal(p)
	}
	u.Contains(u.Run(0, "ledger", "c", "--type", ledger.TypeRecovered), `"size":7`)
	u.Lacks(u.Run(0, "verify", "c"), "nobody signed")
}
