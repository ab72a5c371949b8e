package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/daubert-dfir/daubert/internal/base/words"
)

const (
	maxFolders = 8  // working folders that one statement may have
	maxRounds  = 32 // rounds of a loop that are judged beforehand, if all are judged at run time
)

// walker follows one shell through its statements.
type walker struct {
	*analyzer
	// rechecked walkers go on with a variable's latest value. The others forget a value that is in doubt.
	rechecked bool
	vars      map[string]string
	doubtful  map[string]bool
	params    []string // $0 and on; nil if unknown
	dirs      []string // every folder that the shell may be in
	functions map[string]*function
	// changed and visited log assignments and folders, so that a branch can tell what it did.
	changed, visited []string
	conditional      int
}

type function struct {
	body            *syntax.Stmt
	called, running bool
}

func (a *analyzer) script(text, dir string, params []string, rechecked bool) {
	if len(text) > MaxText || bracketDepth(text) > 16*maxNesting {
		a.tooLarge()
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		a.hazard("syntax", "the text is not valid bash: "+err.Error(), "check the quotes and brackets")
		return
	}
	if strings.ContainsRune(text, 0) || !rechecked && strings.Contains(text, "\r") {
		// Shells disagree on these, so the text that was judged might not be the text that runs.
		a.hazard("syntax", "the text holds a NUL or a carriage return", `remove it, or write it as $'\r'`)
	}
	w := &walker{analyzer: a, rechecked: rechecked, params: params, dirs: []string{dir},
		vars: map[string]string{"IFS": " \t\n", "?": "0"}, doubtful: map[string]bool{}, functions: map[string]*function{}}
	if a.Home != "" {
		w.vars["HOME"] = a.Home
	}
	w.stmts(file.Stmts)
	for _, name := range slices.Sorted(maps.Keys(w.functions)) {
		if f := w.functions[name]; !f.called {
			w.invoke(f, nil)
		}
	}
}

// bracketDepth bounds how deep the parser would recurse.
func bracketDepth(text string) (deepest int) {
	depth := 0
	for _, c := range []byte(text) {
		switch c {
		case '(', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}

func (w *walker) unknown() string {
	if w.rechecked {
		return later
	}
	return never
}

func (w *walker) stmts(list []*syntax.Stmt) {
	for _, stmt := range list {
		w.stmt(stmt, false)
	}
}

func (w *walker) subshell() *walker {
	child := *w
	child.vars, child.doubtful = maps.Clone(w.vars), maps.Clone(w.doubtful)
	child.changed, child.visited = nil, nil
	child.conditional++
	return &child
}

// maybe follows statements that might not run, or not to their end.
func (w *walker) maybe(follow func()) {
	dirs, changed, visited := w.dirs, len(w.changed), len(w.visited)
	w.conditional++
	follow()
	w.conditional--
	for _, name := range w.changed[changed:] {
		w.doubtful[name] = true
		if !w.rechecked {
			delete(w.vars, name)
		}
	}
	if len(w.visited) > visited {
		w.setDirs(slices.Concat(dirs, w.visited[visited:]))
	}
}

// repeat follows a loop's body until another round could show nothing new.
func (w *walker) repeat(follow func()) {
	for {
		vars, dirs, params := maps.Clone(w.vars), w.dirs, len(w.params)
		w.maybe(follow)
		settled := maps.Equal(vars, w.vars) && slices.Equal(dirs, w.dirs) && params == len(w.params)
		if w.rechecked || w.spent || settled {
			return
		}
	}
}

func (w *walker) setDirs(dirs []string) {
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	if len(dirs) > maxFolders || slices.ContainsFunc(dirs, isUnknown) {
		dirs = []string{w.unknown()}
	}
	w.dirs = dirs
}

// stmt follows one statement. What follows a guarded statement runs only if it succeeds.
func (w *walker) stmt(stmt *syntax.Stmt, guarded bool) {
	w.nesting++
	defer func() { w.nesting-- }()
	if stmt == nil || !w.spend(0) {
		return
	}
	if stmt.Background || stmt.Coprocess {
		w = w.subshell()
	}
	for _, redirect := range stmt.Redirs {
		w.redirect(redirect)
	}
	if len(stmt.Redirs) > 0 && !w.rechecked { // a redirection that fails skips the command
		w.maybe(func() { w.command(stmt.Cmd, false) })
		return
	}
	w.command(stmt.Cmd, guarded && !stmt.Negated)
}

func (w *walker) command(command syntax.Command, guarded bool) {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		w.simple(c, guarded)
	case *syntax.BinaryCmd:
		w.binary(c)
	case *syntax.Block:
		w.stmts(c.Stmts)
	case *syntax.Subshell:
		w.subshell().stmts(c.Stmts)
	case *syntax.IfClause:
		w.maybe(func() {
			for ; c != nil; c = c.Else {
				w.stmts(c.Cond)
				w.maybe(func() { w.stmts(c.Then) })
			}
		})
	case *syntax.WhileClause:
		w.repeat(func() { w.stmts(c.Cond); w.stmts(c.Do) })
	case *syntax.ForClause:
		w.loop(c)
	case *syntax.CaseClause:
		w.inspect(c.Word)
		for _, item := range c.Items {
			for _, pattern := range item.Patterns {
				w.inspect(pattern)
			}
			w.maybe(func() { w.stmts(item.Stmts) })
		}
	case *syntax.FuncDecl:
		w.define(c)
	case *syntax.DeclClause:
		w.declare(c)
	case *syntax.TimeClause:
		w.stmt(c.Stmt, false)
	case *syntax.TestClause:
		w.test(c)
	case *syntax.ArithmCmd:
		w.builtin("((")
		w.arithmetic(c.X)
	case *syntax.LetClause:
		w.builtin("let")
		for _, expr := range c.Exprs {
			w.arithmetic(expr)
		}
	case *syntax.CoprocClause:
		w.subshell().stmt(c.Stmt, false)
		w.unsupported("coproc")
	default:
		w.unsupported(source(c))
	}
}

func (w *walker) unsupported(what string) {
	w.hazard("shell-feature", what+" hides what later commands do", "write the commands out plainly")
}

// builtin notes a part of the shell's grammar that acts as a command.
func (w *walker) builtin(name string) {
	if w.isNew(name) {
		w.Calls = append(w.Calls, Call{Program: name, Argv: []string{name}, Described: true})
	}
}

// chain flattens a run of one operator, so that a long pipeline does not count as nesting.
func chain(c *syntax.BinaryCmd) []*syntax.Stmt {
	list := []*syntax.Stmt{c.Y}
	for {
		left, ok := c.X.Cmd.(*syntax.BinaryCmd)
		if !ok || left.Op != c.Op || c.X.Negated || len(c.X.Redirs) > 0 {
			list = append(list, c.X)
			slices.Reverse(list)
			return list
		}
		c = left
		list = append(list, left.Y)
	}
}

func (w *walker) binary(c *syntax.BinaryCmd) {
	list := chain(c)
	last := len(list) - 1
	switch c.Op {
	case syntax.AndStmt:
		before := w.dirs
		w.stmt(list[0], true)
		w.maybe(func() {
			for _, stmt := range list[1:] {
				w.stmt(stmt, true)
			}
		})
		if !w.rechecked {
			w.setDirs(slices.Concat(before, w.dirs))
		}
	case syntax.OrStmt:
		w.stmt(list[0], false)
		for _, stmt := range list[1:] {
			w.maybe(func() { w.stmt(stmt, false) })
		}
	default:
		for _, stmt := range list[:last] {
			w.subshell().stmt(stmt, false)
		}
		w.maybe(func() { w.stmt(list[last], false) }) // some shells run the last stage themselves
	}
}

func (w *walker) loop(c *syntax.ForClause) {
	switch loop := c.Loop.(type) {
	case *syntax.CStyleLoop:
		w.arithmetic(loop.Init)
		w.repeat(func() { w.arithmetic(loop.Cond); w.stmts(c.Do); w.arithmetic(loop.Post) })
	case *syntax.WordIter:
		items := w.fields(loop.Items)
		if w.rechecked && len(items) > maxRounds {
			w.unresolved("the later rounds of the loop over "+loop.Name.Value, true)
			items = items[:maxRounds]
		}
		if len(items) == 0 || c.Select {
			items = []string{w.unknown()}
		}
		for _, item := range items {
			round := func() { w.set(loop.Name.Value, item); w.stmts(c.Do) }
			if isUnknown(item) {
				w.repeat(round)
			} else {
				w.maybe(round)
			}
		}
	}
}

func (w *walker) define(c *syntax.FuncDecl) {
	if c.Name == nil {
		w.unsupported("a function without a name")
		return
	}
	name := c.Name.Value
	if w.conditional > 0 || w.functions[name] != nil || lookup(name) != nil || strings.Contains(name, "/") {
		w.hazard("shell-feature", "the function "+name+" replaces another command, or is defined inside one",
			"define it once, at the top, under a name of its own")
	}
	w.functions[name] = &function{body: c.Body}
}

func (w *walker) invoke(f *function, argv []string) {
	if f.running {
		w.hazard("shell-feature", "the function "+argv[0]+" calls itself", "use a loop")
		return
	}
	outer := w.params
	f.called, f.running, w.params = true, true, argv
	w.maybe(func() { w.stmt(f.body, false) })
	f.running, w.params = false, outer
}

func (w *walker) redirect(r *syntax.Redirect) {
	descriptor := ""
	if r.N != nil {
		if descriptor = r.N.Value; strings.HasPrefix(descriptor, "{") {
			w.set(strings.Trim(descriptor, "{}"), w.unknown())
		}
	}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if r.Hdoc != nil {
			w.inspect(r.Hdoc)
		}
		return
	case syntax.WordHdoc:
		w.inspect(r.Word)
		return
	}
	// What is opened as descriptor 1 or 2 can be opened again, for writing, as /dev/stdout or /dev/stderr.
	output := descriptor == "1" || descriptor == "2"
	mode := Write
	if r.Op == syntax.RdrIn && !output {
		mode = Read
	}
	for _, target := range w.fields([]*syntax.Word{r.Word}) {
		if (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && strings.Trim(target, "0123456789-") == "" {
			if (output || r.Op == syntax.DplOut) && !slices.Contains([]string{"1", "2", "-"}, target) {
				w.unresolved("the file behind descriptor "+target, w.rechecked)
			}
			continue
		}
		if isUnknown(target) {
			w.unresolved("the redirection to "+source(r.Word), w.rechecked)
		}
		for _, dir := range w.dirs {
			w.touch(Access{Program: "the redirection " + r.Op.String(), Path: target, Mode: mode}, dir)
		}
	}
}

func source(node syntax.Node) string {
	var text strings.Builder
	if err := syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, node); err != nil {
		return "a word"
	}
	return words.Clip(text.String(), 80)
}
