// Package admit judges a proxied tool call or resource read, with the policy that judges commands.
package admit

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/config"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/wire"
	"github.com/daubert-dfir/daubert/internal/guard/policy"
)

// Judge holds what one back end's calls are judged by.
type Judge struct {
	Backend *config.Backend
	Policy  *policy.Policy
	// Scope is never Rechecked: the back end expands and runs a command, out of our sight.
	Scope policy.Scope
}

// Verdict gathers every reason against a call.
type Verdict struct{ denials, questions []string }

// Allow means that the call may go ahead at once.
func (v *Verdict) Allow() bool { return len(v.denials)+len(v.questions) == 0 }

// Ask means that nothing forbids the call, but that a person must approve it.
func (v *Verdict) Ask() bool { return len(v.denials) == 0 && len(v.questions) > 0 }

// Reasons gives the denials or, if there are none, the questions.
func (v *Verdict) Reasons() []string {
	if len(v.denials) > 0 {
		return v.denials
	}
	return append([]string{}, v.questions...)
}

// Deny adds a reason.
func (v *Verdict) Deny(rule, cause, hint string) {
	v.denials = append(v.denials, policy.Reason{Rule: rule, Cause: cause, Hint: hint}.String())
}

func (v *Verdict) add(d policy.Decision, err error) {
	switch {
	case err != nil:
		v.Deny("policy", err.Error(), "the examiner must correct the policy")
	case d.Ask:
		v.questions = append(v.questions, d.Strings()...)
	case !d.Allow:
		v.denials = append(v.denials, d.Strings()...)
	}
}

func (j *Judge) begin(name string, allowed config.List, key string, params wire.Object) *Verdict {
	v := &Verdict{}
	if !allowed.Admits(name) {
		v.Deny("allowed-"+key, fmt.Sprintf("%.200s is not among the %s that %s may be asked for", name, key, j.Backend.Name),
			"the examiner can add it to `"+key+"` in the proxy's configuration")
	}
	if j.Backend.Ask.Matches(name) {
		question := policy.Reason{Rule: "ask", Cause: name + " needs approval", Hint: "a person must approve it with `daubert approve`"}
		v.questions = append(v.questions, question.String())
	}
	v.refuseRepeats(params, "name", "uri", "arguments")
	return v
}

func (v *Verdict) refuseRepeats(o wire.Object, names ...string) {
	for _, name := range names {
		if o.Repeats(name) {
			v.Deny("shape", name+" is given twice, and the server might read the other one", "give it once")
		}
	}
}

// Tool judges tools/call. tool is the back end's own name for it.
func (j *Judge) Tool(ctx context.Context, tool string, params wire.Object) *Verdict {
	v := j.begin(tool, j.Backend.Tools, "tools", params)
	arguments, err := wire.ParseObject(params.Get("arguments"))
	if err != nil {
		v.Deny("shape", "arguments is not an object", "pass the arguments by name")
		return v
	}
	c := j.commandIn(tool, arguments, v)
	if c == nil {
		return v
	}
	scope := j.Scope
	scope.Dir = c.dir
	if !filepath.IsAbs(c.dir) {
		scope.Dir = filepath.Join(scope.Work, c.dir)
	}
	var d policy.Decision
	if c.argv != nil {
		d, err = j.Policy.Argv(ctx, scope, c.argv)
	} else {
		d, err = j.Policy.Command(ctx, scope, c.text)
	}
	v.add(d, err)
	for _, program := range d.Programs {
		allowed := j.Backend.Programs
		byPath := slices.ContainsFunc(allowed, func(path string) bool { return filepath.Base(path) == program })
		if !byPath && !allowed.Admits(program) {
			v.Deny("allowed-programs", program+" is not among the programs of "+j.Backend.Name, "use one of: "+strings.Join(allowed, ", "))
		}
	}
	return v
}

// Resource judges resources/read. A file: URI is also judged as a read of that file.
func (j *Judge) Resource(ctx context.Context, uri string, params wire.Object) *Verdict {
	v := j.begin(uri, j.Backend.Resources, "resources", params)
	plain, _ := url.PathUnescape(uri)
	patterned := j.Backend.Resources != nil || j.Backend.Ask != nil
	if patterned && slices.Contains(strings.Split(strings.ReplaceAll(plain, `\`, "/"), "/"), "..") {
		v.Deny("shape", "the URI holds .., so no pattern can be matched against it", "spell the whole path")
	}
	if !strings.HasPrefix(strings.ToLower(strings.TrimSpace(uri)), "file:") {
		return v
	}
	if parsed, err := url.Parse(uri); err != nil || parsed.Path == "" || parsed.Host != "" && parsed.Host != "localhost" {
		v.Deny("shape", "the URI names no file of this machine", "write it as file:///PATH")
	} else {
		v.add(j.Policy.Read(ctx, j.Scope, parsed.Path))
	}
	return v
}
