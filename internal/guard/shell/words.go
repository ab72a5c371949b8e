package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Variables that the shell changes by itself.
var volatile = []string{
	"_", "OLDPWD", "RANDOM", "SRANDOM", "SECONDS", "LINENO", "OPTIND", "PIPESTATUS", "FUNCNAME", "DIRSTACK", "UID", "EUID", "PPID",
}

func (w *walker) value(name string) string {
	value, known := w.vars[name]
	index, err := strconv.Atoi(name)
	switch {
	case name == "PWD" && len(w.dirs) == 1 && !known:
		return w.dirs[0]
	case err == nil && w.params != nil && !slices.ContainsFunc(w.params[:min(index, len(w.params))], isUnknown):
		if index < len(w.params) {
			return w.params[index]
		}
		return ""
	case known && name != "PWD" && !slices.Contains(volatile, name) && !strings.HasPrefix(name, "BASH"):
		return value
	}
	return w.unknown()
}

// environment shows a walker's variables to the expander.
type environment struct {
	*walker
	dir string
}

func (e environment) Each(func(string, expand.Variable) bool) {}

func (e environment) Get(name string) expand.Variable {
	switch {
	case (name == "@" || name == "*") && e.params != nil:
		return expand.Variable{Set: true, Kind: expand.Indexed, List: e.params[1:]}
	case name == "PWD":
		return expand.Variable{Set: true, Kind: expand.String, Str: e.dir}
	case strings.HasPrefix(name, "HOME "):
		return expand.Variable{} // ~user: the expander looks the user up
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: e.value(name)}
}

func (w *walker) config() *expand.Config {
	config := &expand.Config{Env: environment{w, w.dirs[0]}}
	config.ReadDir2 = func(dir string) ([]fs.DirEntry, error) {
		if !w.spend(0) || isMarked(dir) {
			return nil, fs.ErrNotExist
		}
		return os.ReadDir(dir)
	}
	return config
}

// fields expands words into arguments, and follows the commands inside them.
func (w *walker) fields(words []*syntax.Word) (fields []string) {
	for _, word := range words {
		if text := word.Lit(); text != "" && !strings.ContainsAny(text, `\{*?[~`+marks) {
			fields = append(fields, text)
			continue
		}
		plain := &syntax.Word{Parts: w.simplify(word.Parts, false)}
		if w.isShiftingGlob(plain) {
			w.unresolved("what "+source(word)+" matches", w.rechecked)
		}
		for field, err := range expand.FieldsSeq(w.config(), plain) {
			if err != nil {
				w.hazard("syntax", source(word)+" cannot be expanded: "+err.Error(), "write the value out")
				break
			}
			if w.words+len(fields) > maxWords {
				w.tooLarge()
				return nil
			}
			fields = append(fields, w.settle(field))
		}
	}
	if !w.spend(len(fields)) {
		return nil
	}
	return fields
}

// settle keeps text from posing as something that will be judged again.
func (w *walker) settle(text string) string {
	if w.rechecked {
		return text
	}
	return strings.ReplaceAll(text, later, never)
}

// isShiftingGlob finds a relative pattern whose matches may differ at run time: its folder is in doubt,
// or an earlier command may have made a file whose name is a flag.
func (w *walker) isShiftingGlob(word *syntax.Word) bool {
	if w.rechecked {
		return false
	}
	text, err := expand.Pattern(w.config(), word)
	if err != nil || strings.HasPrefix(text, "/") || text == "[" {
		return err != nil
	}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '*', '?', '[':
			writes := slices.ContainsFunc(w.Accesses, func(a Access) bool {
				path, dir := filepath.Clean(a.Path)+"/", w.dirs[0]+"/"
				return a.Mode == Write && (strings.HasPrefix(path, dir) || strings.HasPrefix(dir, path))
			})
			return len(w.dirs) > 1 || writes && (i == 0 || strings.ContainsAny(text[:1], "-{"))
		}
	}
	return false
}

// literal expands a word that is neither split nor matched against files.
func (w *walker) literal(word *syntax.Word) string {
	text, err := expand.AssignValue(w.config(), &syntax.Word{Parts: w.simplify(word.Parts, true)})
	if err != nil {
		return w.unknown()
	}
	return w.settle(text)
}

// inspect follows the commands inside a word whose value does not matter.
func (w *walker) inspect(word *syntax.Word) {
	if word != nil {
		w.simplify(word.Parts, true)
	}
}

// simplify follows the commands inside a word, and replaces each part that the expander could not get right by its value or a mark.
func (w *walker) simplify(parts []syntax.WordPart, quoted bool) []syntax.WordPart {
	w.nesting++
	defer func() { w.nesting-- }()
	if w.nesting > maxNesting {
		w.tooLarge()
		return nil
	}
	simple := make([]syntax.WordPart, len(parts))
	for i, part := range parts {
		text := w.unknown()
		switch p := part.(type) {
		case *syntax.Lit:
			if i == 0 && (strings.HasPrefix(p.Value, "~+") || strings.HasPrefix(p.Value, "~-") || strings.HasPrefix(p.Value, "~0")) {
				break
			}
			simple[i] = p
		case *syntax.SglQuoted:
			simple[i] = p
		case *syntax.DblQuoted:
			simple[i] = &syntax.DblQuoted{Parts: w.simplify(p.Parts, true)}
		case *syntax.ParamExp:
			if w.isKnown(p, quoted) {
				simple[i] = p
			}
		case *syntax.CmdSubst:
			w.subshell().stmts(p.Stmts)
			if p.TempFile || p.ReplyVar {
				w.unsupported(source(p))
			}
			text = w.output(p, quoted)
		case *syntax.ProcSubst:
			w.subshell().stmts(p.Stmts)
			text = "/dev/stdin"
			if p.Op == syntax.CmdOut {
				text = "/dev/stdout"
			}
		case *syntax.ArithmExp:
			text = w.arithmetic(p.X)
		case *syntax.ExtGlob:
			if strings.ContainsAny(p.Pattern.Value, "$`<>") {
				w.unsupported(source(p))
			}
		}
		if simple[i] == nil {
			simple[i] = &syntax.SglQuoted{Value: text}
		}
	}
	return simple
}

// output gives what $(pwd) and $(echo WORD) print. Any other command's output is unknown.
func (w *walker) output(c *syntax.CmdSubst, quoted bool) string {
	if len(c.Stmts) != 1 || len(c.Stmts[0].Redirs) > 0 {
		return w.unknown()
	}
	call, ok := c.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) > 2 || !isConstant(call) {
		return w.unknown()
	}
	text := w.unknown()
	switch words := w.fields(call.Args); {
	case slices.Equal(words, []string{"pwd"}):
		text = w.value("PWD")
	case len(words) == 2 && words[0] == "echo" && echoesAsIs(words[1]):
		text = words[1]
	}
	if !quoted && strings.ContainsAny(text, w.value("IFS")+"*?[") {
		return w.unknown()
	}
	return text
}

func echoesAsIs(word string) bool {
	return word != "" && word[0] != '-' && !strings.ContainsAny(word, "\\\n")
}

func isConstant(call *syntax.CallExpr) bool {
	for node := range syntax.Preorder(call) {
		switch node.(type) {
		case *syntax.CallExpr, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		default:
			return false
		}
	}
	return true
}

// isKnown reports whether the expander can be trusted with a parameter, and follows the commands inside it.
func (w *walker) isKnown(p *syntax.ParamExp, quoted bool) bool {
	if p.Param == nil {
		w.unsupported(source(p))
		return false
	}
	name := p.Param.Value
	value := w.value(name)
	if (name == "@" || name == "*") && w.params != nil {
		value = strings.Join(w.params[1:], " ")
	}
	var operands []*syntax.Word
	if p.Repl != nil {
		operands = []*syntax.Word{p.Repl.Orig, p.Repl.With}
	}
	whole := !p.Excl && p.Index == nil && p.Slice == nil
	known := whole && (quoted || !isMarked(w.value("IFS")))
	if p.Excl || p.Exp != nil && p.Exp.Op == syntax.OtherParamOps {
		w.unresolved(source(p), w.rechecked) // bash evaluates the value
		known = false
	}
	if index, ok := p.Index.(*syntax.Word); !ok || index.Lit() != "@" && index.Lit() != "*" {
		w.arithmetic(p.Index)
	}
	if p.Slice != nil {
		w.arithmetic(p.Slice.Offset)
		w.arithmetic(p.Slice.Length)
	}
	if p.Exp != nil {
		operands = append(operands, p.Exp.Word)
		if p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull {
			w.set(name, w.unknown())
			known = false
		}
	}
	for _, operand := range operands {
		if operand != nil && operand.Lit() == "" {
			w.inspect(operand)
			known = false
		}
	}
	if isMarked(value) {
		plain := len(operands) == 0 && !p.Length
		return known && plain && (quoted || !strings.Contains(value, beneath)) && value != w.unknown()
	}
	return known
}

// restsOnDoubt finds a word that uses a variable which may have another value at run time.
func (w *walker) restsOnDoubt(word *syntax.Word) bool {
	for node := range syntax.Preorder(word) {
		if p, ok := node.(*syntax.ParamExp); ok && p.Param != nil && w.doubtful[p.Param.Value] {
			return true
		}
	}
	return false
}

// arithmetic gives the value of an expression over known numbers. Bash runs commands that other values hold.
func (w *walker) arithmetic(expr syntax.ArithmExpr) string {
	if expr == nil {
		return ""
	}
	known := true
	var targets []syntax.ArithmExpr
	syntax.Walk(expr, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.BinaryArithm:
			if op := n.Op.String(); strings.HasSuffix(op, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, op) {
				targets = append(targets, n.X)
			}
		case *syntax.UnaryArithm:
			if n.Op == syntax.Inc || n.Op == syntax.Dec {
				targets = append(targets, n.X)
			}
		case *syntax.Word:
			text := w.literal(n)
			if syntax.ValidName(text) {
				text = w.value(text)
			}
			_, err := strconv.ParseInt(text, 0, 64)
			known = known && err == nil
			return false
		}
		return true
	})
	for _, target := range targets {
		if word, ok := target.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
			w.set(word.Lit(), w.unknown())
		}
	}
	if !known {
		w.unresolved("the arithmetic "+source(&syntax.ArithmExp{X: expr}), w.rechecked)
	} else if len(targets) == 0 {
		if number, err := expand.Arithm(w.config(), expr); err == nil {
			return strconv.Itoa(number)
		}
	}
	return w.unknown()
}
