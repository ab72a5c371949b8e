package approval

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// TrustVariable names the environment variable that lists the fingerprints whose decisions count.
const TrustVariable = "DAUBERT_EXAMINER"

// trust is the keys whose decisions count, and who says so. It never comes from the key file, which can be swapped.
type trust struct {
	fingerprints []string
	source       string
}

type brokerStarted struct {
	examiner.Identity
	Fingerprint string `json:"fingerprint"`
}

// trustOf gives the keys that the environment names, or else that of the first broker that the case ever had.
// Only the first counts, because anyone with the account can append to the ledger.
func trustOf(c *casefile.Case) (trust, error) {
	if named := strings.Fields(strings.ToLower(strings.ReplaceAll(os.Getenv(TrustVariable), ",", " "))); len(named) > 0 {
		return trust{named, TrustVariable + " names"}, nil
	}
	t := trust{source: "this case is pinned to"}
	_, err := ledger.Read(c.Folder, func(e ledger.Entry) error {
		if e.Type != TypeBroker || t.fingerprints != nil {
			return nil
		}
		var first brokerStarted
		err := json.Unmarshal(e.Data, &first)
		t.fingerprints = []string{first.Identity.Fingerprint()}
		return err
	})
	return t, err
}

// UntrustedError means that a key is not one whose decisions count here.
type UntrustedError struct {
	key     examiner.Identity
	trusted trust
}

func (e *UntrustedError) Error() string {
	if len(e.trusted.fingerprints) == 0 {
		return "no broker has pinned an examiner's key in this case"
	}
	return fmt.Sprintf("the key of %s is %s, but %s %s",
		e.key.Name, e.key.Fingerprint(), e.trusted.source, strings.Join(e.trusted.fingerprints, ", "))
}

func (t trust) admit(key examiner.Identity) error {
	if !slices.Contains(t.fingerprints, key.Fingerprint()) {
		return &UntrustedError{key, t}
	}
	return nil
}
