package agent

import (
	"time"

	"github.com/daubert-dfir/daubert/internal/agent/llm"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

const kindRequest, kindReply = "model_request", "model_reply"

// Request is one attempt to reach a model, as it was sent. Headers, and so keys, are not kept.
type Request struct {
	Call   string    `json:"call"`
	Time   time.Time `json:"time"`
	Role   string    `json:"role"`
	Task   string    `json:"task"`
	Model  string    `json:"model"`
	Server string    `json:"server"`
	Body   string    `json:"body,omitempty"`
}

// Reply is what came back. Status is 0 if nothing did.
type Reply struct {
	Status       int    `json:"status"`
	InputTokens  int64  `json:"input_tokens"`
	OutputTokens int64  `json:"output_tokens"`
	Estimated    bool   `json:"tokens_estimated,omitempty"`
	Error        string `json:"error,omitempty"`
	Body         string `json:"body,omitempty"`
}

// Exchange is a request with its reply, which is nil if the run was killed while it waited.
type Exchange struct {
	Request *Request `json:"request"`
	Reply   *Reply   `json:"reply"`
}

// Traffic lists all that was sent to models and received from them, oldest first.
func Traffic(snapshot casefile.Snapshot) (all []Exchange, err error) {
	requests, err := casefile.All[Request](snapshot, kindRequest)
	for i := 0; i < len(requests) && err == nil; i++ {
		all = append(all, Exchange{Request: requests[i]})
		all[i].Reply, err = casefile.Get[Reply](snapshot, kindReply, requests[i].Call)
	}
	return all, err
}

// recorder keeps a task's traffic in the case, and charges it to the budget.
type recorder struct {
	*work
	task, call string
}

func (r *recorder) Sending(body []byte) error {
	r.call = casefile.NewCall()
	r.record.Requests++
	entry := Request{Call: r.call, Time: time.Now().UTC(), Role: r.record.Role, Task: r.task, Model: r.model.Spec, Server: r.model.Server}
	request := entry
	request.Body = string(body)
	return r.keep("model.request", entry, kindRequest, request)
}

func (r *recorder) Received(o llm.Outcome) error {
	r.spent += o.Usage.Input + o.Usage.Output
	r.record.InputTokens += o.Usage.Input
	r.record.OutputTokens += o.Usage.Output
	entry := Reply{Status: o.Status, InputTokens: o.Usage.Input, OutputTokens: o.Usage.Output, Estimated: o.Usage.Estimated}
	if o.Err != nil {
		entry.Error = o.Err.Error()
	}
	if o.Pause > 0 {
		r.Say("%s: %v; trying again in %s", r.task, o.Err, o.Pause.Round(100*time.Millisecond))
	}
	reply := entry
	reply.Body = o.Body
	return r.keep("model.reply", entry, kindReply, reply)
}

func (r *recorder) keep(entryType string, entry any, kind string, document any) error {
	_, err := r.c.Commit(r.call, func(tx *casefile.Tx) error {
		tx.Put(entryType, entry, kind, r.call, document)
		tx.PutInvestigation(r.record)
		return nil
	})
	return err
}
