package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net/http"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/incident/examine"
)

// keyRequest is the body of a call that makes or unlocks the examiner's key.
type keyRequest struct {
	Name       string `json:"name"`
	Passphrase string `json:"passphrase"`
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
	var request keyRequest
	if err := decode(r, &request); err != nil {
		return nil, err
	}
	key, err := examiner.Create(request.Name, request.Passphrase)
	if err != nil {
		return nil, refusal{err}
	}
	return keyHolder{key.Name}, nil
}

// grant lets the page that gave the passphrase use the key. The token alone signs nothing: an agent may read it off the terminal.
type grant struct {
	Secret  string `json:"secret"`
	Seconds int    `json:"seconds"`
}

// unlock takes one request at a time, since each needs much memory.
func (l *Live) unlock(r *http.Request) (any, error) {
	var request keyRequest
	if err := decode(r, &request); err != nil {
		return nil, err
	}
	l.signing.Lock()
	defer l.signing.Unlock()
	examiner.ShieldProcess()
	if _, err := l.keeper.Unlock(request.Passphrase); err != nil {
		return nil, refusal{err}
	}
	l.granted = rand.Text()
	return grant{l.granted, int(examiner.UnlockedFor.Seconds())}, nil
}

func (l *Live) lock(*http.Request) (any, error) {
	l.keeper.Lock()
	return struct{}{}, nil
}

// signedRequest is the body of every call that needs the examiner's key.
type signedRequest struct {
	Grant    string            `json:"grant"`
	Requests []examine.Request `json:"requests"`
	// These answer a waiting command.
	ID      string `json:"id"`
	Approve bool   `json:"approve"`
	Note    string `json:"note"`
}

func (l *Live) withKey(r *http.Request, act func(*examiner.Key, signedRequest) (any, error)) (any, error) {
	var request signedRequest
	if err := decode(r, &request); err != nil {
		return nil, err
	}
	l.signing.Lock()
	defer l.signing.Unlock()
	key, _, err := l.keeper.Key()
	if err != nil || subtle.ConstantTimeCompare([]byte(request.Grant), []byte(l.granted)) != 1 {
		return nil, examiner.ErrLocked
	}
	result, err := act(key, request)
	if err != nil {
		return nil, refusal{err}
	}
	return result, nil
}

// signedReviews has a warning if something failed after they were signed. As an error, that would have them signed twice.
type signedReviews struct {
	Reviews []*review.Review `json:"reviews"`
	Warning string           `json:"warning,omitempty"`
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
		plan, err := examine.Prepare(ctx, c, l.places, request.Requests...)
		if err != nil {
			return nil, err
		}
		signed, err := plan.Sign(ctx, key)
		if len(signed) == 0 {
			return nil, err
		}
		if err := errors.Join(err, Renew(ctx, c, l.version, l.places)); err != nil {
			return signedReviews{signed, err.Error()}, nil
		}
		return signedReviews{Reviews: signed}, nil
	})
}

// markCover is what a known-good mark would cover.
type markCover struct {
	Summary  string           `json:"summary"`
	Findings []coveredFinding `json:"findings"`
}

type coveredFinding struct {
	review.Covered
	Fate string `json:"fate"`
}

func (l *Live) cover(r *http.Request) (any, error) {
	l.reading.Lock()
	defer l.reading.Unlock()
	if err := l.refresh(); err != nil {
		return nil, err
	}
	book := &review.Book{Reviews: l.contents.Reviews}
	preview := book.Preview(r.FormValue("value"), r.FormValue("host"), l.contents.Findings)
	cover := markCover{preview.Summary(), []coveredFinding{}}
	for _, covered := range preview {
		cover.Findings = append(cover.Findings, coveredFinding{covered, covered.Fate()})
	}
	return cover, nil
}
