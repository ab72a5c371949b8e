package web

import (
	"context"
	"errors"
	"net/http"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
	"github.com/daubert-dfir/daubert/internal/incident/examine"
)

// signedRequest is the body of every call that needs the examiner's key.
type signedRequest struct {
	Passphrase string `json:"passphrase"`
	examine.Request
	// Name is for a new key. ID and Approve answer a waiting command.
	Name    string `json:"name"`
	ID      string `json:"id"`
	Approve bool   `json:"approve"`
}

// withKey unlocks the key for one act and does not keep it: the token alone signs nothing.
// One request unlocks at a time, since each takes much memory.
func (l *Live) withKey(r *http.Request, act func(*examiner.Key, signedRequest) (any, error)) (any, error) {
	var request signedRequest
	if err := decode(r, &request); err != nil {
		return nil, err
	}
	l.signing.Lock()
	defer l.signing.Unlock()
	key, err := examiner.Unlock(request.Passphrase)
	var result any
	if err == nil {
		result, err = act(key, request)
	}
	if err != nil {
		return nil, refusal{err}
	}
	return result, nil
}

type keyHolder struct {
	Name string `json:"name,omitempty"`
}

func examinerKey(*http.Request) (any, error) {
	identity, err := examiner.Public()
	if errors.Is(err, examiner.ErrNoKey) {
		err = nil
	}
	return keyHolder{identity.Name}, err
}

func makeExaminerKey(r *http.Request) (any, error) {
	var request signedRequest
	if err := decode(r, &request); err != nil {
		return nil, err
	}
	key, err := examiner.Create(request.Name, request.Passphrase)
	if err != nil {
		return nil, refusal{err}
	}
	return keyHolder{key.Name}, nil
}

func (l *Live) review(r *http.Request) (any, error) {
	return l.withKey(r, func(key *examiner.Key, request signedRequest) (any, error) {
		// Opening it again brings the evidence that a later triage has added to the manifest.
		c, err := casefile.Open(l.c.Folder)
		if err != nil {
			return nil, err
		}
		defer c.Close()
		ctx := context.WithoutCancel(r.Context()) // a closed tab must not leave the report behind the review
		plan, err := examine.Prepare(ctx, c, l.places, request.Request)
		if err != nil {
			return nil, err
		}
		signed, err := plan.Sign(ctx, key)
		if len(signed) > 0 {
			err = errors.Join(err, Renew(ctx, c, l.version, l.places))
		}
		return signed, err
	})
}

type waitingList struct {
	Waiting []approval.Waiting `json:"waiting"`
	// Broker is set if a broker takes requests. Without one, a command that needs approval is denied at once.
	Broker bool `json:"broker"`
}

func (l *Live) waiting(r *http.Request) (any, error) {
	calls, err := approval.Pending(r.Context(), l.c)
	list := waitingList{append([]approval.Waiting{}, calls...), err == nil}
	if errors.Is(err, approval.ErrNoBroker) {
		err = nil
	}
	return list, err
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
