// Package finding holds findings and their typed claims. Rules, models and people submit the same shape.
package finding

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
)

// Submission is a finding as it is put to the gate. Title, Summary and Severity are the submitter's
// interpretation; only the claims are checked.
type Submission struct {
	Title      string   `json:"title"`
	Summary    string   `json:"summary"`
	Severity   string   `json:"severity"`
	Techniques []string `json:"techniques"`
	Claims     []Claim  `json:"claims"`
	// Premises lists the findings that this one rests on, and Replaces one of the submitter's own.
	Premises []string `json:"premises,omitempty"`
	Replaces string   `json:"replaces,omitempty"`
}

// The verbs that take a Query in place of a record.
const (
	Counted artifact.Verb = "counted"
	Absent  artifact.Verb = "absent"
)

// Linked says that the claim's record follows from another.
const Linked artifact.Verb = "linked"

// Verbs lists what a claim can say.
var Verbs = []artifact.Verb{
	event.Recorded, event.Present, event.Executed, event.Stopped, event.Installed, event.Persisted, event.Loaded, event.Opened,
	event.Created, event.Changed, event.Cleared, event.Deleted, event.LoggedOn, event.Connected, Linked, Counted, Absent,
}

// Claim is one checkable statement.
type Claim struct {
	Says    artifact.Verb    `json:"says"`
	Subject string           `json:"subject,omitempty"`
	Record  string           `json:"record,omitempty"`
	Fields  map[string]Quote `json:"fields,omitempty"`
	Time    string           `json:"time,omitempty"`
	Host    string           `json:"host,omitempty"`
	Count   *int64           `json:"count,omitempty"`
	Query   *Query           `json:"query,omitempty"`
	// From is the record that a linked claim's record follows from by Relation. Via may show whose an address was.
	From     string        `json:"from,omitempty"`
	Relation link.Relation `json:"relation,omitempty"`
	Via      string        `json:"via,omitempty"`

	Judgement
}

// IsOfAbsence reports whether the claim is that there is no such record.
func (c *Claim) IsOfAbsence() bool {
	return c.Says == Absent || c.Says == Counted && c.Count != nil && *c.Count == 0
}

// Judgement is what the gate adds to a claim. Whatever a submitter puts here is dropped.
type Judgement struct {
	Verdict Verdict `json:"verdict,omitempty"`
	// Established is set if the claim is confirmed. Statement is its sentence, or else says what became of the claim.
	Established *Established `json:"established,omitempty"`
	Statement   string       `json:"statement,omitempty"`
	Checks      []Check      `json:"checks,omitempty"`
	// Sources lists the files that a query was run over. Members shows the first of the records
	// that it found, and MembersDigest is the SHA-256 of all their ids, sorted, one a line.
	Sources       []string `json:"sources,omitempty"`
	Members       []string `json:"members,omitempty"`
	MembersDigest string   `json:"members_digest,omitempty"`
	// Lookalike is a record that does not refute an absence, and may be what it denies. It is not stored.
	Lookalike string `json:"-"`
	// CountsCopies marks a count of the first release, which knew a copy only by an event's number. It is checked as it was made.
	CountsCopies bool `json:"counts_copies,omitempty"`
	// Corroborators lists what independent artifacts say of the claim.
	Corroborators []Corroborator `json:"witnesses,omitempty"`
}

// Query selects the records that a counted or absent claim is about.
type Query struct {
	Host   string           `json:"host,omitempty"`
	Kind   string           `json:"kind,omitempty"`
	From   string           `json:"from,omitempty"`
	To     string           `json:"to,omitempty"`
	Fields map[string]Quote `json:"fields,omitempty"`
	// Where is a filter that the records must pass as well.
	Where string `json:"where,omitempty"`
}

// Verdict is the gate's word on one claim.
type Verdict string

// The verdicts.
const (
	Supported    Verdict = "confirmed"
	Unconfirmed  Verdict = "unconfirmed"
	Overstated   Verdict = "overstated"
	Contradicted Verdict = "contradicted"
)

// Check is one validator's result.
type Check struct {
	Validator string `json:"validator"`
	Result    Result `json:"result"`
	Reason    string `json:"reason,omitempty"`
}

// Result is how a validator ended.
type Result string

// The results. A hard fail contradicts the claim. A soft fail leaves it unproved, or only flags it.
const (
	Pass          Result = "pass"
	HardFail      Result = "hard_fail"
	SoftFail      Result = "soft_fail"
	NotApplicable Result = "not_applicable"
)

// Corroborator is a record of another mechanism that agrees or conflicts with a claim.
type Corroborator struct {
	Record    string `json:"record"`
	Mechanism string `json:"mechanism"`
	Agrees    bool   `json:"agrees"`
	// Fields holds the record's values that were compared.
	Fields map[string]string `json:"fields"`
	Note   string            `json:"note"`
}

// Status says how well a finding is proved.
type Status string

// The statuses.
const (
	Eliminated Status = "eliminated"
	Hypothesis Status = "hypothesis"
	Inferred   Status = "inferred"
	Confirmed  Status = "confirmed"
)

// Rank orders statuses, from 0 for eliminated.
func (s Status) Rank() int { return map[Status]int{Hypothesis: 1, Inferred: 2, Confirmed: 3}[s] }

// Proved reports whether every claim was re-read from the evidence.
func (s Status) Proved() bool { return s == Inferred || s == Confirmed }

// The outcomes of what a finding describes. A process can start and its purpose still be blocked.
const (
	OutcomeExecuted  = "executed"
	OutcomeAttempted = "attempted"
	OutcomeBlocked   = "blocked"
	OutcomeDropped   = "dropped"
	OutcomeUnknown   = "unknown"
)

// Finding is a submission with the gate's result.
type Finding struct {
	ID string `json:"id"`
	// Headline is written by code from the main claim.
	Headline string    `json:"headline"`
	Status   Status    `json:"status"`
	Author   string    `json:"author"`
	Host     string    `json:"host"`
	Time     time.Time `json:"time,omitzero"`
	Submission
	// Unseen lists the cited records that no tool had returned to the model that submitted it.
	Unseen []string `json:"unseen,omitempty"`

	// Checks holds the results of the validators that look at the finding as a whole.
	Checks []Check `json:"checks,omitempty"`
	// Gate is the version of the gate that judged it, and AsOf the length of the ledger when it did.
	AsOf          int64    `json:"as_of"`
	Gate          int      `json:"gate"`
	Reasons       []string `json:"reasons"`
	Outcome       string   `json:"outcome"`
	Corroboration string   `json:"corroboration"`
	// FormerOutcome is the one that an earlier release gave, if this one gives another. Reviews stay bound to it.
	FormerOutcome string `json:"former_outcome,omitempty"`
	// Accounts and Indicators are taken from the confirmed claims' records.
	Accounts   []string    `json:"accounts,omitempty"`
	Indicators []Indicator `json:"indicators,omitempty"`
	ReplacedBy string      `json:"replaced_by,omitempty"`
	Detection
	Attribution
	History []Change `json:"history"`
	// Records holds, in full, every record that a claim cites. CorroboratingRecords holds the corroborating ones.
	Records              []*record.Record `json:"records"`
	CorroboratingRecords []*record.Record `json:"witness_records,omitempty"`
}

// Detection is what only Daubert's own detections can say about a finding.
type Detection struct {
	// Key stays the same when triage runs again, so that the finding keeps its id.
	Key   string `json:"key,omitempty"`
	Rules []Rule `json:"rules,omitempty"`
	// Matches counts the records that matched, of which the claims cite every unlike one, unless Uncited says otherwise.
	Matches int      `json:"matches,omitempty"`
	Uncited *Uncited `json:"uncited,omitempty"`
	// Expected is the outcome that the rules state, where the verb alone would overstate it.
	Expected string `json:"stated_outcome,omitempty"`
	// Leads lists related records. They are context, not claims.
	Leads []Lead `json:"leads,omitempty"`
	// Quarantined holds text from the evidence that is aimed at a model.
	Quarantined []Indicator `json:"quarantined,omitempty"`
}

// Uncited is the matches that are like none that a claim cites: further refused attempts, or informational context.
type Uncited struct {
	Count int `json:"count"`
	// Source is set if they all came from one address or name.
	Source string `json:"source,omitempty"`
}

// Rule is a rule behind a finding. Its author stays with it, as the rules' licence asks.
type Rule struct {
	ID             string   `json:"id"`
	Title          string   `json:"title"`
	Level          string   `json:"level"`
	Author         string   `json:"author"`
	Tags           []string `json:"tags,omitempty"`
	FalsePositives []string `json:"benign_causes,omitempty"`
	NextStep       string   `json:"next_step,omitempty"`
	// Role is what a match means by itself. It is empty for an outside rule that does not say.
	Role Role `json:"role,omitempty"`
}

// Lead is a record worth looking at beside a finding.
type Lead struct {
	// Relation is how it bears on the finding: parent, child, file, persistence, address, logon, or string for one in a memory image.
	Relation string    `json:"relation"`
	Record   string    `json:"record"`
	Time     time.Time `json:"time,omitzero"`
	Gist     string    `json:"gist"`
}

// Indicator is a value worth searching other hosts for.
type Indicator struct {
	Type   indicator.Type `json:"type"`
	Value  string         `json:"value"`
	Record string         `json:"record"`
	Field  string         `json:"field,omitempty"`
}

// Change is one step in a finding's history.
type Change struct {
	Time   time.Time `json:"time"`
	Status Status    `json:"status"`
	Reason string    `json:"reason"`
	// Ledger is the number of the entry that records it.
	Ledger int64 `json:"ledger"`
}

// Stands reports whether the finding is proved and has not been replaced.
func (f *Finding) Stands() bool { return f.Status.Proved() && f.ReplacedBy == "" }

// Cited gives the cited or corroborating record with this id, or nil.
func (f *Finding) Cited(id string) *record.Record {
	for _, records := range [][]*record.Record{f.Records, f.CorroboratingRecords} {
		for _, r := range records {
			if r.ID() == id {
				return r
			}
		}
	}
	return nil
}

// Quote is a field's whole value or a part of it. It is several when each must be in a list field.
type Quote []string

// MarshalJSON writes a single quote as a string.
func (q Quote) MarshalJSON() ([]byte, error) {
	if len(q) == 1 {
		return json.Marshal(q[0])
	}
	return json.Marshal([]string(q))
}

// UnmarshalJSON reads text, a number, a boolean or a list of those, keeping a number's digits.
func (q *Quote) UnmarshalJSON(data []byte) error {
	items := []json.RawMessage{data}
	if data[0] == '[' {
		items = nil
		if err := json.Unmarshal(data, &items); err != nil {
			return err
		}
	}
	*q = Quote{}
	for _, item := range items {
		text := strings.TrimSuffix(string(item), ".0") // as a spreadsheet or a float writes a whole number
		if item[0] == '"' || item[0] == '{' || item[0] == '[' || text == "null" {
			text = ""
			if err := json.Unmarshal(item, &text); err != nil {
				return errQuote
			}
		}
		*q = append(*q, text)
	}
	return nil
}

// InStoryOrder sorts findings by host and then by time, those without a time last.
func InStoryOrder(a, b *Finding) int {
	untimed := func(f *Finding) int {
		if record.Plausible(f.Time) {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(a.Host, b.Host), untimed(a)-untimed(b), a.Time.Compare(b.Time))
}

// ByID indexes findings.
func ByID(findings []*Finding) map[string]*Finding {
	byID := make(map[string]*Finding, len(findings))
	for _, f := range findings {
		byID[f.ID] = f
	}
	return byID
}

// Asserted spells the claims without what the gate made of them, for comparison.
func (f *Finding) Asserted() string {
	claims := slices.Clone(f.Claims)
	for i := range claims {
		claims[i].Judgement = Judgement{}
	}
	text, _ := json.Marshal(claims) // claims are plain data
	return string(text)
}
