package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/llm"
	"github.com/daubert-dfir/daubert/internal/agent/tool"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
)

// assignment is one task, which gets a context of its own.
type assignment struct {
	name, system string
	// opening states the task in about so many bytes, and lists the records that it names.
	opening func(room int) (text string, records []string, err error)
	wants   func(*tool.Tool) bool
	steps   int
	// ending is the tool that ends the task. conclude takes its arguments, and may send them back with an objection.
	ending   llm.Tool
	conclude func(ctx context.Context, v *conversation, arguments json.RawMessage, insists bool) (objection string, err error)
	// isMoot, if set, tells whether there is nothing to do once the task's turn has come.
	isMoot func() (bool, error)
	// openEnded is set for work that has no natural end: plain text ends it too, and an end under pressure leaves it unfinished.
	openEnded bool
}

const (
	// maxStrikes is how many replies in a row may bring nothing new.
	maxStrikes = 3
	maxCalls   = 8
	// lastSteps is the replies that a model gets once it is told to close.
	lastSteps = 2
)

// conversation is an assignment under way.
type conversation struct {
	*work
	*assignment
	memory
	messages []llm.Message

	session *tool.Session
	tools   []llm.Tool
	// submitted is the finding of the call under way, and attempt its place in a chain of corrections.
	submitted *finding.Finding
	attempt   int

	left, strikes int
	made          map[string]bool // the calls whose results are in the context
	barred        []string
	// pressure is the limit for which the model was told to close.
	pressure string
	ended    bool
}

// converse works on one of the remaining tasks, with its share of what is left of the budgets.
func (w *work) converse(ctx context.Context, a *assignment, remaining int) (err error) {
	if a.isMoot != nil {
		if moot, err := a.isMoot(); moot || err != nil {
			w.task(a.name).Done = moot
			return err
		}
	}
	v := &conversation{work: w, assignment: a, left: a.steps, made: map[string]bool{}}
	if err := v.resume(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, v.session.Close()) }()
	if w.record.Role == casefile.Skeptic {
		remaining = 1 // its short tasks are done properly, the most severe first
	}
	tokenShare, timeShare := w.spent+(w.tokens-w.spent)/int64(remaining), time.Now().Add(time.Until(w.deadline)/time.Duration(remaining)*4/5)
	for {
		if err := v.answerCalls(ctx); err != nil || w.task(a.name).Done {
			return err
		}
		if v.ended || v.left == 0 {
			return stop{fmt.Errorf("it reached %s", v.pressure)}
		}
		if w.size(v.request())+w.model.Output() > w.model.Context && len(v.messages) > 1 {
			if err := v.startAfresh(); err != nil {
				return err
			}
		}
		switch size := int64(w.size(v.request())); {
		case w.spent+size > w.tokens:
			return halt{fmt.Errorf("the token budget ran out (--max-tokens %d)", w.Limits.Tokens)}
		case v.left <= lastSteps:
			v.press(fmt.Sprintf("its limit of %s", words.Count(a.steps, "step")))
		case w.spent+(lastSteps+1)*size > tokenShare:
			v.press("its share of the token budget")
		case time.Now().After(timeShare):
			v.press("its share of the time budget")
		}
		if err := v.step(ctx); err != nil {
			return err
		}
	}
}

func (v *conversation) press(limit string) {
	if v.pressure == "" {
		v.pressure, v.left = limit, min(v.left, lastSteps)
	}
	if v.left > 1 && v.openEnded {
		v.tell("Your time is nearly up. Submit what you have found now, with " + recordFinding + ".")
	} else {
		v.tell("Your time is up. End with " + v.ending.Name + ".")
	}
}

// tell adds our own words to the turn that awaits a reply.
func (v *conversation) tell(text string) {
	if last := &v.messages[len(v.messages)-1]; !strings.HasSuffix(last.Text, text) {
		last.Text = strings.TrimSpace(last.Text + "\n" + text)
	}
}

func (v *conversation) request() llm.Request {
	r := llm.Request{System: v.system, Messages: v.messages, Tools: v.tools, Narrowed: v.narrowed()}
	for _, t := range v.tools {
		switch isEnding := t.Name == v.ending.Name; {
		case v.pressure != "" && !isEnding && t.Name != recordFinding:
		case v.pressure == "" && len(v.Notes) == 0 && (isEnding && v.name != narrativeTask || t.Name == recordFinding): // look before concluding
		case !isEnding && slices.Contains(v.barred, t.Name):
		default:
			continue
		}
		r.Barred = append(r.Barred, t.Name)
	}
	return r
}

// step gets one reply. Its calls are stored before any is run.
func (v *conversation) step(ctx context.Context) error {
	request := v.request()
	reply, err := v.model.Ask(ctx, request, &recorder{work: v.work, task: v.name})
	var failure *llm.Failure
	switch {
	case errors.As(err, &failure) && failure.Overflow && v.model.Shrink(failure):
		v.Say("%s: the context overflowed; going on with %s tokens", v.name, words.Number(v.model.Context))
		return errors.Join(v.equip(), v.startAfresh())
	case failure != nil:
		return halt{failure}
	case err != nil:
		return err
	}
	v.left, v.barred = v.left-1, nil
	v.density = min(max(float64(reply.Usage.Input)/float64(v.model.Size(request)), 1), 2)
	switch {
	case reply.Declined:
		return stop{errors.New("the model declined to answer")}
	case reply.Garbled || len(reply.Calls) == 0 && strings.TrimSpace(reply.Text) == "":
		v.tell("Your reply was cut off or was not valid JSON, so nothing was run. Make one short call.")
		return v.strike("its replies were cut off or were not valid JSON")
	}
	v.messages = append(v.messages, reply.Message, llm.Message{})
	if len(reply.Calls) > 0 {
		return v.remember(3)
	}
	v.tell("Go on with a tool, or end with " + v.ending.Name + ".")
	if v.openEnded && len(v.Notes) > 0 {
		words, _ := json.Marshal(reply.Text)
		_, err = v.end(ctx, words, true)
	} else {
		err = v.strike("it answered in prose and called no tool")
	}
	return errors.Join(err, v.remember(3))
}

func (v *conversation) strike(cause string) error {
	if v.strikes++; v.strikes >= maxStrikes {
		return stop{errors.New(cause)}
	}
	return nil
}

// answerCalls runs those of the last reply's calls that have no result yet.
func (v *conversation) answerCalls(ctx context.Context) error {
	if len(v.messages) < 2 {
		return nil
	}
	calls, turn := v.messages[len(v.messages)-2].Calls, &v.messages[len(v.messages)-1]
	if len(turn.Results) == len(calls) {
		return nil
	}
	before := len(v.made)
	for i := len(turn.Results); i < len(calls); i++ {
		result := refuse(fmt.Sprintf("only %d calls of a reply are run", maxCalls))
		if i < maxCalls {
			var err error
			if result, err = v.answer(ctx, calls[i]); err != nil {
				return err
			}
		}
		result.Call = llm.Call{ID: calls[i].ID, Name: calls[i].Name}
		turn.Results = append(turn.Results, result)
		if i < maxCalls || i == len(calls)-1 {
			if err := v.remember(1); err != nil {
				return err
			}
		}
	}
	if len(v.made) > before || v.ended {
		v.strikes = 0
		return nil
	}
	return v.strike("it went round in a loop, repeating its calls")
}

func refuse(why string) llm.Result {
	text, _ := json.Marshal(map[string]string{"error": why})
	return llm.Result{Text: string(text), Failed: true}
}

func (v *conversation) answer(ctx context.Context, call llm.Call) (llm.Result, error) {
	var arguments any
	_ = json.Unmarshal(call.Arguments, &arguments) // so that spacing and order do not hide a repeat
	compact, _ := json.Marshal(arguments)
	signature := call.Name + " " + string(compact)
	// What is submitted may fare differently once more has been read.
	if slices.Contains([]string{recordFinding, "explain_finding", tool.CloseLead.Name}, call.Name) {
		signature += fmt.Sprint(" ", len(v.Shown))
	}
	repeated := v.made[signature]
	if repeated && call.Name != v.ending.Name {
		v.barred = append(v.barred, call.Name)
		return refuse("you have made this very call, and its result is above; do something else"), nil
	}
	v.made[signature] = true
	if call.Name == v.ending.Name {
		return v.end(ctx, call.Arguments, repeated)
	}
	if !slices.ContainsFunc(v.tools, func(t llm.Tool) bool { return t.Name == call.Name }) {
		return refuse("you have no such tool"), nil
	}
	v.submitted = nil
	result, err := v.session.Call(ctx, call.Name, call.Arguments)
	if err != nil {
		return llm.Result{}, err
	}
	v.show(result.Records)
	note := call.Name + " " + words.Clip(string(compact), 120)
	if f := v.submitted; f != nil {
		note, result.JSON = v.judged(f, result.JSON)
	}
	v.Notes = append(v.Notes, note)
	v.Latest = call.Name + " returned " + string(result.JSON)
	return llm.Result{Text: string(result.JSON), Failed: result.Failed}, nil
}

// mayRetry counts a conclusion that falls short, and reports whether it is to be sent back.
func (v *conversation) mayRetry(insists bool) bool {
	v.Objections++
	return v.Objections < v.Limits.Iterations && v.left > 0 && !insists
}

func (v *conversation) end(ctx context.Context, arguments json.RawMessage, insists bool) (llm.Result, error) {
	objection, err := v.conclude(ctx, v, arguments, insists)
	if err != nil || objection != "" {
		return refuse(objection), err
	}
	v.ended, v.task(v.name).Done = true, v.pressure == "" || !v.openEnded
	return llm.Result{Text: `{"noted":true}`}, nil
}
