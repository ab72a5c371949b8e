package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
)

const (
	approvalPoll = 200 * time.Millisecond
	// An answer that comes sooner than this after its question was meant for an earlier one.
	readingTime = time.Second
)

var errGone = errors.New("that call no longer waits")

// approver puts waiting calls to the person at the terminal, one at a time.
type approver struct {
	*app
	c     *casefile.Case
	key   *examiner.Key
	typed chan string
}

func (a *app) approveAtTerminal(ctx context.Context, c *casefile.Case, keys keyOptions) error {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return hinted(errors.New("there is no terminal to ask at"), "a script can use --broker, --list, --allow and --deny")
	}
	key, err := a.examinerKey(ctx, keys)
	if err != nil {
		return err
	}
	if broker, err := approval.Listen(c, key.Identity); errors.Is(err, approval.ErrRunning) {
		a.say("joined the broker that was already running")
	} else if err != nil {
		return err
	} else {
		defer broker.Close()
	}
	a.say("waiting for calls as %s, key %s; Ctrl-C ends it", key.Name, key.Fingerprint())
	p := approver{a, c, key, make(chan string)}
	go func() {
		defer close(p.typed)
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			p.typed <- lines.Text()
		}
	}()
	for err == nil {
		err = p.next(ctx)
	}
	if errors.Is(err, io.EOF) || ctx.Err() != nil {
		return nil
	}
	return err
}

// listen waits a moment for a line.
func (p approver) listen(ctx context.Context) (line string, got bool, err error) {
	select {
	case line, got = <-p.typed:
		if !got {
			err = io.EOF
		}
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(approvalPoll):
	}
	return line, got, err
}

func (p approver) next(ctx context.Context) error {
	waiting, err := approval.Pending(ctx, p.c)
	if err != nil {
		return err
	}
	if len(waiting) == 0 {
		_, _, err := p.listen(ctx)
		return err
	}
	p.showWaiting(waiting[0])
	if err := p.out.Flush(); err != nil {
		return err
	}
	approve, reason, err := p.answer(ctx, waiting[0].ID)
	if errors.Is(err, errGone) {
		fmt.Fprintln(p.messages)
		p.say("%v", err)
		return nil
	} else if err != nil {
		return err
	}
	if err := approval.Decide(ctx, p.c, p.key, waiting[0].ID, approve, reason); err != nil {
		p.say("the decision was not taken: %v", err)
	} else {
		p.say("%s", decided(approve))
	}
	return nil
}

func (p approver) answer(ctx context.Context, id string) (approve bool, reason string, err error) {
	const question = "approve it? y or n, then a reason if you like: "
	fmt.Fprint(p.messages, "\a")
	p.ask(question)
	for asked := time.Now(); ; {
		line, got, err := p.listen(ctx)
		if err != nil {
			return false, "", err
		}
		if !got {
			if waiting, err := approval.Pending(ctx, p.c); err != nil {
				return false, "", err
			} else if !slices.ContainsFunc(waiting, func(w approval.Waiting) bool { return w.ID == id }) {
				return false, "", errGone
			}
			continue
		}
		word, reason, _ := strings.Cut(strings.TrimSpace(line), " ")
		word = strings.ToLower(strings.TrimRight(word, ",.:"))
		switch {
		case time.Since(asked) < readingTime:
			p.say("that was typed before this call could be read, and is ignored")
		case word == "y" || word == "yes":
			return true, reason, nil
		case word == "n" || word == "no":
			return false, reason, nil
		}
		p.ask(question)
	}
}
