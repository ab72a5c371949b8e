package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// lazy keeps patterns from being compiled at the start of every daubert command.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// embedded judges the program text given to awk, sed, jq or eval.
func (in *invocation) embedded() {
	call := in.record()
	text := strings.Join(call.Scripts, "\n")
	for i, script := range call.Scripts {
		call.Scripts[i] = shown(script)
	}
	judge := map[string]func(string){"awk": in.awk, "sed": in.sed, "jq": in.jq, "eval": in.eval}[in.tool.Language]
	switch {
	case judge == nil || isUnknown(text):
	case isMarked(text):
		in.unresolved("the program that "+in.name+" runs", false)
	default:
		judge(text)
	}
}

// eval is refused in any case. Its text is followed so that the denial is complete.
func (in *invocation) eval(string) {
	in.script(strings.Join(in.operands, " "), in.dir, nil, in.Rechecked)
}

func (in *invocation) unsafeScript(what, hint string) {
	in.hazard("embedded-program", "the "+in.name+" program "+what, hint)
}

var jqEnvironment = lazy(`\$ENV\b|(^|[|(,:]\s*|^\s+)env\s*($|[|.),\[])`)

func (in *invocation) jq(text string) {
	if !in.Rechecked && jqEnvironment().MatchString(text) {
		in.unsafeScript("reads the environment, which may hold keys", "pass the value with --arg")
	}
}

// skipDelimited gives the text after the next unescaped delimiter. In a pattern, brackets hide a delimiter.
func skipDelimited(text string, delimiter byte, pattern bool) (rest string, closed bool) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == delimiter:
			return text[i+1:], true
		case c == '\\':
			i++
		case c == '[' && pattern:
			i += len(bracket().FindString(text[i+1:]))
		}
	}
	return "", false
}

var bracket = lazy(`^\^?\]?(\[:\w+:\]|\[\..*?\.\]|\[=.*?=\]|[^\]])*\]`)

var awkToken = lazy(`^(?s:[A-Za-z_]\w*|[0-9.]+|\|\||>>|\+\+|--|\\\n|.)`)

// awk looks for the ways out of an awk program: system, pipes, redirections and extensions.
func (in *invocation) awk(text string) {
	const hint = "print to standard output, and let the shell redirect or pipe it"
	var previous string
	var conditions []bool // for each open bracket, whether it follows if, while or for
	printDepth, getline, operand := -1, false, false
	for text != "" {
		token := awkToken().FindString(text)
		text = text[len(token):]
		isOperand, closed := false, true
		switch token {
		case " ", "\t", "\\\n":
			continue
		case "#":
			text = text[strings.IndexByte(text+"\n", '\n'):]
			continue
		case `"`:
			text, closed = skipDelimited(text, '"', false)
			isOperand = true
		case "/":
			if !operand {
				// Awks differ on whether brackets hide a slash, so what lies between the two readings must be harmless.
				early, _ := skipDelimited(text, '/', false)
				text, closed = skipDelimited(text, '/', true)
				closed = closed && !strings.ContainsAny(early[:max(len(early)-len(text), 0)], `>"#;{`)
				isOperand = true
			}
		case "(":
			conditions = append(conditions, previous == "if" || previous == "while" || previous == "for")
		case ")":
			if last := len(conditions) - 1; last >= 0 {
				isOperand, conditions = !conditions[last], conditions[:last]
			}
		case "print", "printf":
			printDepth = len(conditions)
		case "getline":
			getline, isOperand = true, true
		case "\n":
			if slices.Contains([]string{",", "&", "||", "?", ":", "\n"}, previous) {
				break
			}
			fallthrough
		case ";", "}":
			printDepth, getline = -1, false
		case ">", ">>":
			if printDepth == len(conditions) {
				in.awkFile(text, Write, hint)
			}
		case "<":
			if getline {
				in.awkFile(text, Read, "name the file as an argument")
			}
		case "system", "|", "@":
			in.unsafeScript("starts a command or loads code, with "+token, hint)
		case "ARGV", "SYMTAB", "ENVIRON":
			if token != "ENVIRON" && !strings.HasSuffix(previous, "=") || !in.Rechecked {
				in.unsafeScript("uses "+token, "pass values with -v, and files as arguments")
			}
			isOperand = true
		case "return", "else", "do", "in", "case", "exit":
		default:
			isOperand = slices.Contains([]string{"]", "++", "--"}, token) || token[0] == '_' || token[0] == '.' || isAlphanumeric(token[0])
		}
		if !closed {
			in.unsafeScript("has a string or pattern whose end is unclear", `close it, and write a slash in a pattern as \/`)
		}
		previous, operand = token, isOperand
	}
}

func isAlphanumeric(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }

var awkFileName = lazy(`^\s*"([^"\\]+)"[ \t]*($|[;})\n])`)

func (in *invocation) awkFile(text string, mode Mode, hint string) {
	if match := awkFileName().FindStringSubmatch(text); match != nil && !strings.HasPrefix(match[1], "/inet") {
		in.use(match[1], mode)
	} else {
		in.unsafeScript("opens a file whose name it computes, or a socket", hint)
	}
}

// sed reads a script command by command, for those that run programs or open files.
func (in *invocation) sed(text string) {
	for text != "" {
		command, closed := text[0], true
		text = text[1:]
		line, afterLine, _ := strings.Cut(text, "\n")
		switch command {
		case '/':
			text, closed = skipDelimited(text, '/', true)
		case '\\', 's', 'y':
			if closed = text != ""; !closed {
				break
			}
			delimiter := text[0]
			if text, closed = skipDelimited(text[1:], delimiter, command != 'y'); closed && command != '\\' {
				text, closed = skipDelimited(text, delimiter, false)
				text = strings.TrimLeft(text, "gpiImM0123456789 \t") // the flags e and w read as the commands do
			}
		case 'e':
			in.unsafeScript("runs a command, with e", "pipe sed's output to the command")
			text = afterLine
		case 'w', 'W':
			in.use(strings.TrimLeft(line, " \t"), Write)
			text = afterLine
		case 'r', 'R':
			in.use(strings.TrimLeft(line, " \t"), Read)
			text = afterLine
		case 'a', 'i', 'c':
			text, _ = skipDelimited(text, '\n', false)
		case '#':
			text = afterLine
		case ':', 'b', 't', 'T', 'v':
			text = strings.TrimLeft(text, " \t")
			text = text[strings.IndexAny(text+";", "; \t\n}"):]
		default:
			closed = strings.IndexByte("0123456789$,~+!IM{};= \t\ndDgGhHlnNpPqQxzF", command) >= 0
		}
		if !closed {
			in.unsafeScript("cannot be read", "check its syntax")
			return
		}
	}
}

var (
	sqlEscape = lazy(`(?i)\b(attach|vacuum\b[^;]*\binto|` +
		`(writefile|readfile|load_extension|edit|fsdir|zipfile|fts3_tokenizer)\b["'\x60\]]?\s*[(/-])`)
	sqlNoise  = lazy(`(?s)'[^']*'|"[^"]*"|\x60[^\x60]*\x60|\[[^\]]*\]|--[^\n]*|/\*.*?\*/`)
	sqlChange = lazy(`(?i)\b(insert|update|delete|drop|create|alter|vacuum|reindex|analyze|replace\s+into)\b|` +
		`\bpragma\b[^;]*(=|checkpoint|optimize|vacuum|(_mode|_version|_id|_size)\s*\()`)
	sqlReadOnly = lazy(`^file:[^?]*\?(.*&)?(mode=ro|immutable=1)(&|$)`)
)

var harmlessDotCommands = []string{".tables", ".schema", ".fullschema", ".indexes", ".indices", ".dump", ".headers", ".header", ".mode",
	".separator", ".width", ".nullvalue", ".dbinfo", ".databases", ".recover", ".sha3sum", ".timer", ".print", ".quit", ".exit", ".help"}

// sqlite judges `sqlite3 DATABASE SQL...`. Merely opening a database can rewrite it, unless it is read-only.
func (in *invocation) sqlite() {
	if len(in.operands) < 2 && !in.has("-safe -version -help") {
		in.unsafeScript("would come from standard input, which cannot be judged", "pass the SQL as an argument, or add -safe")
	}
	if len(in.operands) == 0 {
		return
	}
	call := in.record()
	call.Scripts = append(call.Scripts, in.operands[1:]...)
	changes := len(in.operands) < 2
	for i, script := range call.Scripts {
		call.Scripts[i] = shown(script)
		if strings.Contains(script, beneath) {
			in.unresolved("the SQL that "+in.name+" runs", false)
		}
		changes = in.sql(script) || changes
	}
	database, mode := in.operands[0], Write
	if in.has("-readonly") || sqlReadOnly().MatchString(database) || in.Rechecked && !changes {
		mode = Read
	}
	if rest, isURI := strings.CutPrefix(database, "file:"); isURI {
		if database, _, _ = strings.Cut(rest, "?"); strings.Contains(database, "%") && mode == Write {
			in.unresolved("the database "+database, false)
		}
	}
	if database != ":memory:" {
		in.use(database, mode)
	}
}

// isPlainFile reports whether sqlite3 takes a word as a file's name just as it stands, and not as a pipe or an option.
func isPlainFile(word string) bool {
	return strings.IndexAny(word, "|-") != 0 && !strings.ContainsAny(word, `'"\`)
}

// sql judges one argument of sqlite3, and reports whether it may change the database.
func (in *invocation) sql(text string) (changes bool) {
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || words[0][0] != '.' || slices.Contains(harmlessDotCommands, words[0]):
		case len(words) == 2 && (words[0] == ".output" || words[0] == ".once") && isPlainFile(words[1]):
			in.use(words[1], Write)
		default:
			in.unsafeScript("uses "+words[0]+", which can open files or start programs", "use SELECT, and let the shell redirect the output")
		}
	}
	bare := sqlNoise().ReplaceAllStringFunc(text, func(noise string) string {
		if strings.ContainsAny(noise[:1], "\"`[") && !strings.ContainsAny(noise, " %") { // a quoted name can still be called
			return noise
		}
		return " "
	})
	if found := sqlEscape().FindString(bare); found != "" {
		in.unsafeScript("uses "+strings.TrimRight(found, "( ")+", which opens other files", "use SELECT, and let the shell redirect the output")
	}
	return sqlChange().MatchString(bare)
}
