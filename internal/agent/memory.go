package agent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/agent/llm"
	"github.com/daubert-dfir/daubert/internal/agent/tool"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

const kindMemory, kindMessage = "model_memory", "model_message"

// memory is what a conversation keeps in the case, beside its messages, to outlive a kill or a full context.
type memory struct {
	Length int `json:"length"`
	// Shown lists the records that the model has been given, and so may cite, the latest last.
	Shown []string `json:"shown,omitempty"`
	// Notes has a line for each call, and Latest is the last result.
	Notes  []string `json:"notes,omitempty"`
	Latest string   `json:"latest,omitempty"`
	// Objections counts the conclusions that were sent back.
	Objections int `json:"objections,omitempty"`
}

func (v *conversation) key() string { return v.record.Key + "/" + v.name }

// remember stores the conversation, of which the last few messages have changed.
func (v *conversation) remember(changed int) error {
	v.Length = len(v.messages)
	_, err := v.c.Commit(v.record.Key, func(tx *casefile.Tx) error {
		for i := v.Length - changed; i < v.Length; i++ {
			tx.Put("model.message", nil, kindMessage, fmt.Sprint(v.key(), "/", i), v.messages[i])
		}
		tx.Put("model.progress", map[string]any{"task": v.name}, kindMemory, v.key(), v.memory)
		if v.ended || v.submitted != nil {
			tx.PutInvestigation(v.record)
		}
		return nil
	})
	return err
}

// resume takes up the stored conversation, or opens one.
func (v *conversation) resume() error {
	snapshot, err := v.c.Snapshot()
	if err != nil {
		return err
	}
	stored, err := casefile.Get[memory](snapshot, kindMemory, v.key())
	if err != nil {
		return err
	}
	v.memory = *cmp.Or(stored, &memory{})
	for i := range v.Length {
		message, err := casefile.Get[llm.Message](snapshot, kindMessage, fmt.Sprint(v.key(), "/", i))
		if message == nil {
			return cmp.Or(err, fmt.Errorf("%w: a message of %s is missing", casefile.ErrDamaged, v.key()))
		}
		v.messages = append(v.messages, *message)
	}
	if err := v.equip(); err != nil {
		return err
	}
	if v.Length > 1 {
		v.tell(fmt.Sprintf("The work was paused. Go on, in at most %d more turns.", v.left))
	} else if err := v.startAfresh(); err != nil {
		return errors.Join(err, v.session.Close())
	}
	return nil
}

// resultBudget is the tokens that one result may take.
func (v *conversation) resultBudget() int {
	return min(max(v.model.Context/10, tool.MinBudget), tool.DefaultBudget)
}

// essentials are offered however small the context is.
var essentials = []string{"search", "get_record", recordFinding}

// preferred come next, before the tools for one sort of artifact.
var preferred = []string{"trace", "timeline", "count_by", "incidents", "get_finding", "close_lead"}

// equip opens the tools, and offers as many as take no more than a fifth of the context.
func (v *conversation) equip() error {
	session, err := tool.Open(v.c, tool.Options{Author: v.author(), Places: v.Places, Yara: v.Yara, Budget: v.resultBudget(), Admit: v.admit})
	if err != nil {
		return err
	}
	if v.session != nil {
		err = v.session.Close()
	}
	v.session, v.tools = session, nil
	session.Show(v.Shown...)
	rank := func(t *tool.Tool) int {
		return slices.Index([]bool{slices.Contains(essentials, t.Name), slices.Contains(preferred, t.Name), true}, true)
	}
	for _, t := range slices.SortedStableFunc(slices.Values(session.Tools()), func(a, b *tool.Tool) int { return rank(a) - rank(b) }) {
		more := append(v.tools, offer(t))
		if v.wants(t) && t.Name != v.ending.Name && (rank(t) == 0 || v.model.Size(llm.Request{Tools: more}) <= v.model.Context/5) {
			v.tools = more
		}
	}
	v.tools = append(v.tools, v.ending)
	return err
}

func (v *conversation) show(records []string) {
	v.session.Show(records...)
	v.Shown = append(slices.DeleteFunc(v.Shown, func(id string) bool { return slices.Contains(records, id) }), records...)
}

// startAfresh replaces the messages with the task and a recap. Dropping only some would break the vendors' signed thinking.
func (v *conversation) startAfresh() error {
	room := min(v.model.Context/4, 20_000)
	text, records, err := v.opening(room)
	if err != nil {
		return err
	}
	v.show(records)
	if len(v.Notes) > 0 {
		first := len(v.Notes) - 1
		for size := 0; first > 0 && size < room/2; first-- {
			size += len(v.Notes[first])
		}
		text += "\n\nYour context was full and has been cleared. Your last calls were:\n" + strings.Join(v.Notes[first:], "\n")
		if llm.Tokens(len(v.Latest)) <= v.resultBudget()*5/4 {
			text += "\n" + v.Latest
		}
	}
	text += fmt.Sprintf("\n\nYou have at most %s.", words.Count(v.left, "turn"))
	v.messages, v.made = []llm.Message{{Text: text}}, map[string]bool{}
	return v.remember(1)
}
