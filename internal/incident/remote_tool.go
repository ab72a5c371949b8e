package incident

import (
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/programs"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/link"
	"github.com/daubert-dfir/daubert/internal/query"
)

// controllerOf links an item to the session of a remote access tool in which it was done.
// What Explorer starts may be the work of whoever sits there, so it is not put down to a peer that has long been coming.
func (v *visit) controllerOf(i *item) *item {
	s := v.history.Controller(v.name, i.at)
	if s == nil {
		return nil
	}
	session := v.sessionItem(s)
	if i.isProcess() && !isUnderTool(i.process) && v.usedBefore(sourceOf(s.SourceIP, s.SourceName), session) {
		return nil
	}
	return v.firstCause(link.RemoteTool, []*item{session}, i)
}

// takeFromTool adds what a session's other records say: one has the address, and another that it was let in.
func (s *Step) takeFromTool(session *query.Session) {
	if !session.Unanswered {
		s.Outcome = event.Success
	}
	for field, value := range map[event.Field]string{event.SourceIP: session.SourceIP, event.LogonMethod: session.Method} {
		if value != "" {
			s.Fields[field.String()] = finding.Screen(words.Clip(value, maxField))
		}
	}
}

func isUnderTool(p *query.Process) bool {
	return p.Parent != nil && programs.RemoteTool(p.Parent.Executable) != ""
}

// sessionAbove links a tool's child to its session. The tool serves everyone, unless it was only just brought.
func (v *visit) sessionAbove(i *item) *item {
	if !isUnderTool(i.process) {
		return nil
	}
	session, tool := v.controllerOf(i), i.process.Parent
	brought := !programs.IsInstalled(tool.Executable) && !tool.Started.IsZero() && i.at.Sub(tool.Started) <= lookBack
	if session != nil && brought && v.join(link.Parent, v.processItem(tool), i) {
		v.climb(v.processItem(tool))
	}
	return session
}

// effectsOfControl takes what the tool started or moved, and of what Explorer started, the shells and what stands out.
func (v *visit) effectsOfControl(i *item) {
	s := i.session
	isNew := !v.usedBefore(sourceOf(s.SourceIP, s.SourceName), i)
	for _, p := range v.startedBetween(s.Started, s.ToolEnd()) {
		// Much that a tool starts is its own parts.
		wanted := programs.IsTool(p.Executable) || v.isNotable(v.processItem(p)) || isUnderTool(p) && !programs.IsInstalled(p.Executable)
		if wanted && (isNew || isUnderTool(p)) && programs.RemoteTool(p.Executable) == "" {
			v.follow(link.RemoteTool, i, v.processItem(p))
		}
	}
	for _, a := range between(v.acts, s.Started, s.ToolEnd()) {
		if a.is(event.FileCreated, event.FileAccessed) && a.process == nil {
			v.follow(link.RemoteTool, i, a)
		}
	}
}
