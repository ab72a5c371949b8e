package web

import (
	"errors"
	"net/http"
	"slices"

	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
)

type approvalList struct {
	Waiting []approval.Waiting `json:"waiting"`
	// Decided is given only if it is asked for.
	Decided []*approval.Outcome `json:"decided,omitempty"`
	// Broker is set if a broker takes requests. Without one, a command that needs approval is denied at once.
	Broker bool `json:"broker"`
}

func (l *Live) approvals(r *http.Request) (any, error) {
	calls, err := approval.Pending(r.Context(), l.c)
	if err != nil && !errors.Is(err, approval.ErrNoBroker) {
		return nil, err
	}
	list := approvalList{Waiting: append([]approval.Waiting{}, calls...), Broker: err == nil}
	if r.FormValue("decided") == "" {
		return list, nil
	}
	list.Decided, err = l.decided()
	return list, err
}

// decided gives the latest first. The page keeps asking, so the ledger is read only when it has grown.
func (l *Live) decided() ([]*approval.Outcome, error) {
	const most = 200
	l.recalling.Lock()
	defer l.recalling.Unlock()
	head, err := l.c.Head()
	if err != nil || head.Head == l.recalledAt {
		return l.recalled, err
	}
	all, err := approval.History(l.c.Folder)
	if err != nil {
		return nil, err
	}
	l.recalled, l.recalledAt = nil, head.Head
	for _, o := range slices.Backward(all) {
		if (o.Decision != nil || o.Unanswered != "") && len(l.recalled) < most {
			l.recalled = append(l.recalled, o)
		}
	}
	return l.recalled, nil
}

func (l *Live) decide(r *http.Request) (any, error) {
	return l.withKey(r, func(key *examiner.Key, request signedRequest) (any, error) {
		return struct{}{}, approval.Decide(r.Context(), l.c, key, request.ID, request.Approve, request.Note)
	})
}

// takeRequests starts a broker. That pins the examiner's key in the ledger, so opening the page does not do it.
func (l *Live) takeRequests(r *http.Request) (any, error) {
	return l.withKey(r, func(key *examiner.Key, _ signedRequest) (any, error) {
		broker, err := approval.Listen(l.c, key.Identity)
		if err == nil {
			l.broker = broker
		}
		return struct{}{}, err
	})
}
