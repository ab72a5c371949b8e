package finding

// Agreement is how a comparison of two artifacts came out.
type Agreement string

// The four outcomes. Only the first two say anything about the host.
const (
	Agrees          Agreement = "agrees"
	Conflicts       Agreement = "conflicts"
	AbsenceExpected Agreement = "absence_expected"
	CannotTell      Agreement = "cannot_tell"
)

// Comparison is one cross-check of one subject. One that conflicts is a contradiction.
type Comparison struct {
	Check   string    `json:"check"`
	Host    string    `json:"host"`
	Subject string    `json:"subject"`
	Outcome Agreement `json:"outcome"`
	Detail  string    `json:"detail"`
	// Resolution says, of a conflict, what can still be relied on.
	Resolution string `json:"resolution,omitempty"`
	// Records were re-read from the evidence.
	Records []string `json:"records"`
}

// Tally counts the outcomes of one check on one host.
type Tally struct {
	Check           string `json:"check"`
	Title           string `json:"title"`
	Agrees          int    `json:"agrees"`
	Conflicts       int    `json:"conflicts"`
	AbsenceExpected int    `json:"absence_expected"`
	CannotTell      int    `json:"cannot_tell"`
	// Lacks names the evidence without which the check could tell nothing.
	Lacks string `json:"lacks,omitempty"`
}

// CrossChecks is what comparing one host's artifacts with each other gave.
type CrossChecks struct {
	Host    string  `json:"host"`
	Tallies []Tally `json:"tallies"`
	// Contradictions holds the first conflicts of each check; the tallies count them all.
	Contradictions []Comparison `json:"contradictions"`
	// OnFindings holds the other comparisons whose subject a finding is about.
	OnFindings []Comparison `json:"on_findings"`
}
