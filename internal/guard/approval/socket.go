package approval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// Limits on what waits at a broker.
const (
	MaxCommand = 1 << 20 // bytes, with the reasons
	maxWaiting = 64
	maxMessage = 8 * MaxCommand // JSON writes a control character as six bytes
)

// ErrNoBroker means that nobody takes this case's approvals.
var ErrNoBroker = errors.New("no approval broker is running for this case")

// question is what a client sends, one to a connection. With neither field it asks what is waiting.
type question struct {
	Wait   *Waiting  `json:"wait,omitempty"`
	Decide *Decision `json:"decide,omitempty"`
}

type answer struct {
	Error    string    `json:"error,omitempty"`
	Waiting  []Waiting `json:"waiting,omitempty"`
	Decision *Decision `json:"decision,omitempty"`
}

// socketPath lies outside the case, whose own path may be too long for a socket or on a share that has none.
func socketPath(c *casefile.Case) (string, error) {
	place, err := filepath.EvalSymlinks(c.Folder)
	if err != nil {
		return "", err
	}
	folder, err := socketFolder()
	return filepath.Join(folder, ledger.Digest(frame(c.ID, place))[:20]+".sock"), err
}

func exchange(ctx context.Context, c *casefile.Case, q question) (answer, error) {
	path, err := socketPath(c)
	if err != nil {
		return answer{}, err
	}
	connection, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if ctx.Err() != nil && err != nil {
		return answer{}, ctx.Err()
	} else if err != nil {
		return answer{}, ErrNoBroker
	}
	defer connection.Close()
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
	var a answer
	if err = json.NewEncoder(connection).Encode(q); err == nil {
		err = json.NewDecoder(io.LimitReader(connection, maxWaiting*maxMessage)).Decode(&a)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return a, ctx.Err()
	case err != nil:
		return a, fmt.Errorf("the approval broker stopped without an answer (%w)", err)
	case a.Error != "":
		return a, errors.New(a.Error)
	}
	return a, nil
}
