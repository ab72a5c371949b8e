package review_test

import (
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/testkit/reporttest"
)

// intrusion has F-001, a program under a false name, and F-002, a task.
func intrusion(t *testing.T) reporttest.User {
	u := reporttest.NewUser(t)
	u.Sysmon("one/a.evtx", "WS01",
		reporttest.Start{`C:\Users\Public\svchost.exe`, "svchost.exe"},
		reporttest.Start{`C:\Windows\System32\schtasks.exe`, `schtasks /create /sc minute /tn Up /tr C:\Users\Public\up.exe`})
	u.Run(0, "triage", "one", "--case", "c")
	return u
}

func wantStates(u reporttest.User, states ...review.State) *report.Contents {
	u.Helper()
	c := u.Report()
	for i, want := range states {
		if got := c.Assessments[c.Findings[i].ID].Review.State; got != want {
			u.Errorf("%s is %s, want %s", c.Findings[i].ID, got, want)
		}
	}
	return c
}

func commit(u reporttest.User, write func(*casefile.Tx) error) {
	u.Helper()
	u.Setenv("DAUBERT_HOME", u.Home)
	c, err := casefile.Open(u.Path("c"))
	u.Must(err)
	defer c.Close()
	_, err = c.Commit("", write)
	u.Must(err)
}

func TestReviewsSurviveNewEvidenceAndNotAnEdit(t *testing.T) {
	u := intrusion(t)
	u.Contains(u.Run(0, "findings", "c"), "not reviewed")
	u.Review(0, "approve", "f-001")
	u.Review(0, "reject", "F-002", "-m", "our own task")
	u.Contains(u.Read("c/report.html"), "our own task")
	u.Sysmon("two/b.evtx", "WS02", reporttest.Start{`C:\Users\Public\lsass.exe`, "lsass.exe"})
	u.Run(0, "triage", "one", "two", "--case", "c")
	c := wantStates(u, review.Approved, review.Rejected, review.Unreviewed)
	if c.Assessments["F-002"].Counts || len(c.Pending()) != 1 {
		t.Errorf("the rejected finding counts, or %v are pending", c.Pending())
	}
	u.Contains(u.Run(0, "review", "c"), "1 finding to review: F-003")
	u.Contains(u.Run(0, "verify", "c", "--examiner-key", c.Reviews[0].Examiner.Fingerprint()), "(Examiner)")
	u.Contains(u.Run(4, "verify", "c", "--examiner-key", strings.Repeat("0", 64)), "review R-001 was signed by key")

	commit(u, func(tx *casefile.Tx) error {
		c.Findings[0].Severity = "critical"
		tx.PutFinding(c.Findings[0], "edited")
		return nil
	})
	wantStates(u, review.Void)
	u.Contains(u.Run(0, "findings", "c"), "changed since review")

	opened, err := casefile.Open(u.Path("c"))
	u.Must(err)
	defer opened.Close()
	key, err := examiner.Unlock("correct horse")
	u.Must(err)
	stale := review.Request{Action: review.Approve, Target: "F-001", Digest: c.Assessments["F-001"].Review.Digest}
	if _, err := review.Sign(opened, key, review.Request{Action: review.Approve, Target: "F-003"}, stale); err == nil ||
		!strings.Contains(err.Error(), "has changed") {
		t.Errorf("approving what was not seen: %v", err)
	}
	wantStates(u, review.Void, review.Rejected, review.Unreviewed)
}

func TestKnownGoodSuppressesAndNeverDeletes(t *testing.T) {
	u := intrusion(t)
	u.Contains(u.Review(0, "known-good", "AnyDesk.exe", "-m", "the parent of both"), "suppresses no finding")
	u.Contains(u.Review(0, "known-good", `c:\users\public\SVCHOST.exe`, "--host", "ws01", "-m", "our agent"), "F-001 is now: known good")
	for _, i := range wantStates(u, review.Suppressed, review.Unreviewed).Indicators {
		u.Lacks(i.Value+i.File, "svchost")
	}
	u.Contains(u.Run(0, "report", "c", "--format", "md"), "F-001", "| Examiner |", "our agent")
	u.Review(0, "withdraw", "R-002", "-m", "it is not")
	wantStates(u, review.Unreviewed)
	u.Contains(u.Review(1, "withdraw", "R-002", "-m", "again"), "not a review in force")
}

func TestMarksMatchWholeWords(t *testing.T) {
	for _, test := range []struct {
		value, text string
		want        bool
	}{
		{"anydesk", `C:\Program Files\AnyDesk\x.exe`, true}, {"10.0.0.1", "10.0.0.15", false}, {"desk.exe", "AnyDesk.exe", false},
		{`C:\Tools\`, `c:\tools\a.exe`, true}, {"admin", "admin2 admin", true}, {"svc", "svc_backup", false},
		{"good.example", "http://good.example.evil.com/", false}, {"good.example", "http://good.example@evil.com/", false},
		{"good.example", "http://a.good.example/x", true}, {"AnyDesk.exe", "AnyDesk.exe.bat", false}, {"anydesk", "AnyDesk.exe", true},
		{`C:\Tools`, `C:\Tools\..\Users\Public\a.exe`, false},
	} {
		if got := (&review.Review{Target: test.value}).Covers("WS01", test.text); got != test.want {
			t.Errorf("%q in %q: %v", test.value, test.text, got)
		}
	}
	if (&review.Review{Target: "abc", Host: "WS02"}).Covers("WS01", "abc") {
		t.Error("a mark for one host covers another")
	}
}

func TestBadReviewsAreRefused(t *testing.T) {
	u := intrusion(t)
	guess := u.Submit(map[string]any{"title": "A guess"})
	u.Contains(u.Review(1, "approve", guess), "approval cannot stand in for proof")
	u.Contains(u.Review(1, "approve", "F-001", "F-099"), "no finding F-099")
	u.Contains(u.Review(2, "reject", "F-001"), "needs -m")
	u.Contains(u.Review(2, "bless", "F-001"), "none of approve")
	u.Contains(u.Review(1, "known-good", `C:\`, "-m", "all"), "nearly anything")
	u.Contains(u.Review(1, "known-good", "tool", "--host", "WS09", "-m", "ours"), "WS09")
	u.Review(0, "note", guess, "-m", "worth a look")
	u.Write("passphrase", []byte("a wrong one"))
	u.Contains(u.Review(1, "approve", "F-001"), "passphrase is wrong")
	if c := u.Report(); len(c.Reviews) != 1 {
		t.Errorf("%d reviews were stored", len(c.Reviews))
	}
}

// Any process of the account can write the ledger. That must not be enough to make or revive an approval.
func TestTheLedgersKeyCannotApprove(t *testing.T) {
	u := intrusion(t)
	u.Review(0, "approve", "F-001")
	u.Review(0, "reject", "F-001", "-m", "on second thoughts")
	signed := u.Report().Reviews
	commit(u, func(tx *casefile.Tx) error {
		tx.Put(review.TypeSigned, nil, review.Kind, "R-003", signed[0])
		forged := *signed[0]
		forged.ID, forged.Target, forged.Ledger = "R-004", "F-002", tx.NextEntry()
		tx.Put(review.TypeSigned, nil, review.Kind, forged.ID, forged)
		return nil
	})
	wantStates(u, review.Rejected, review.Unreviewed)
	u.Contains(u.Run(4, "verify", "c"), "review R-003", "review R-004: the examiner's signature does not hold")
}

func TestTheExaminersActsOnTheCommandLine(t *testing.T) {
	u := intrusion(t)
	record := u.Record("schtasks")
	u.Contains(u.Review(0, "add", record, "--title", "The task <b>went</b> in"), "F-003 is now: approved")
	u.Contains(u.Review(0, "intruder", "F2", "-m", "not ours"), "incident I-1 has")
	u.Review(0, "amend", "F1-F2", "--severity", "critical")
	u.Contains(u.Review(0, "answer", "summary", "-m", "A task was made.", "--cite", "F1", "F2"), "summary, citing F-001 F-002")
	u.Review(0, "clock", "ws01", "--offset", "-1h")
	u.Contains(u.Run(0, "case", "c", "--client", "Example Ltd", "--name", "Tasks", "--passphrase-file", "passphrase"), "Client     Example Ltd")
	u.Contains(u.Run(0, "case", "c", "--name", "", "--passphrase-file", "passphrase"), "Name       -", "Example Ltd")
	u.Contains(u.Read("c/report.html"), "The task &lt;b&gt;went", "offset -1h0m0s", "Example Ltd")
	u.Contains(u.Run(0, "findings", "c"), "critical")
	u.Contains(u.Review(2, "approve", "F1", "--title", "x"), "takes no --title")
	u.Contains(u.Review(2, "add", record), "needs --title")
	u.Run(0, "verify", "c")

	// The examiner's signature covers the new wording too.
	amendment := *u.Report().Reviews[2]
	amendment.Severity = "low"
	if amendment.Action != review.Amend || amendment.Holds(u.Report().ID) {
		t.Errorf("%+v holds", amendment)
	}
}
