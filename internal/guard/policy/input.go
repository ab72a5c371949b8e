package policy

import (
	"path/filepath"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/guard/shell"
)

func item(key string, value *ast.Term) [2]*ast.Term { return ast.Item(ast.InternedTerm(key), value) }

func textItem(key, value string) [2]*ast.Term { return item(key, ast.StringTerm(value)) }

func terms(texts []string) []*ast.Term {
	list := make([]*ast.Term, len(texts))
	for i, text := range texts {
		list[i] = ast.StringTerm(text)
	}
	return list
}

func textsItem(key string, texts []string) [2]*ast.Term {
	return item(key, ast.ArrayTerm(terms(texts)...))
}

func hazardTerm(h shell.Hazard) *ast.Term {
	return ast.ObjectTerm(textItem("rule", h.Rule), textItem("cause", h.Cause), textItem("hint", h.Hint))
}

// describe gives the rules their input, and fills in what the decision reports. docs/reference/policy.md documents its shape.
func (l *layout) describe(analysis shell.Analysis, d *Decision) ast.Object {
	var calls, accesses, hazards []*ast.Term
	for _, call := range analysis.Calls {
		calls = append(calls, l.callTerm(call))
		d.Programs = slice.With(d.Programs, call.Program)
	}
	for _, access := range analysis.Accesses {
		accesses = append(accesses, l.accessTerm(access, d))
	}
	for _, hazard := range analysis.Hazards {
		hazards = append(hazards, hazardTerm(hazard))
	}
	slices.Sort(d.Reads)
	slices.Sort(d.Writes)
	d.Reads, d.Writes = slices.Compact(d.Reads), slices.Compact(d.Writes)
	return ast.NewObject(
		item("calls", ast.ArrayTerm(calls...)), item("accesses", ast.ArrayTerm(accesses...)), item("hazards", ast.ArrayTerm(hazards...)),
		textsItem("variables", analysis.Variables), textItem("work", l.work), item("sandboxed", ast.InternedTerm(l.sandboxed)))
}

func (l *layout) callTerm(call shell.Call) *ast.Term {
	flags := make([]string, len(call.Flags))
	for i, flag := range call.Flags {
		flags[i] = foldFlag(flag)
	}
	items := [][2]*ast.Term{textItem("program", call.Program), item("described", ast.InternedTerm(call.Described)),
		textsItem("argv", call.Argv), item("flags", ast.SetTerm(terms(flags)...)), textsItem("scripts", call.Scripts),
		textsItem("unknown_flags", call.UnknownFlags)}
	if call.Path != "" {
		// The link itself says where a program is installed, and its target says whether it is evidence or our own output.
		items = append(items, textItem("path", l.resolve(call.Path, false)), textItem("zone", l.zone(l.resolve(call.Path, true), false)))
	}
	if call.Refusal != nil {
		items = append(items, item("refusal", hazardTerm(*call.Refusal)))
	}
	return ast.ObjectTerm(items...)
}

func (l *layout) accessTerm(access shell.Access, d *Decision) *ast.Term {
	items := [][2]*ast.Term{textItem("program", access.Program), textItem("mode", string(access.Mode))}
	if path := filepath.ToSlash(access.Path); isStream(path, access.Mode) || l.sandboxed && path == substitution {
		return ast.ObjectTerm(append(items, textItem("path", path), textItem("zone", "stream"))...)
	}
	changes := access.Mode == shell.Write || access.Mode == shell.Remove
	path := l.resolve(access.Path, access.Mode != shell.Remove && access.Mode != shell.List)
	if changes {
		d.Writes = append(d.Writes, path)
	} else if l.stat(path).exists {
		d.Reads = append(d.Reads, path)
	}
	items = append(items, textItem("path", path), textItem("zone", l.zone(path, changes)))
	if held := l.held(path, access.Mode); held != "" {
		items = append(items, textItem("holds", held))
	}
	if access.Hint != "" {
		items = append(items, textItem("hint", access.Hint))
	}
	if access.Disks && isDisk(path) {
		items = append(items, item("disk", ast.InternedTerm(true)))
	}
	return ast.ObjectTerm(items...)
}
