package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// shell interprets a script, so that every program's arguments are known, expanded, before it starts.
type shell struct {
	order
	supervisor *line
	env        expand.Environ
	// substitutions holds the named pipes of <(...) and >(...).
	substitutions sync.Map
}

// substitutionName is how the judge is shown such a pipe, as Bash would name it.
const substitutionName = "/dev/fd/63"

func runScript(o order, supervisor *line) int {
	script, err := syntax.NewParser().Parse(strings.NewReader(o.Script), "")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 2
	}
	s := &shell{order: o, supervisor: supervisor, env: expand.ListEnviron(o.Env...)}
	s.noteDocuments(script)
	// ~ has to lead to evidence in the home folder, as the policy took it to. Programs get the scratch folder.
	env := expand.ListEnviron(append(o.Env, "HOME="+o.Home)...)
	runner, err := interp.New(interp.StdIO(os.Stdin, os.Stdout, os.Stderr), interp.Dir(o.Dir), interp.Env(env),
		interp.CallHandler(s.call), interp.ExecHandlers(s.exec), interp.OpenHandler(s.open), interp.ProcSubstHandler(s.substitute))
	if err == nil {
		err = runner.Run(context.Background(), script)
		runner.WaitBackground()
	}
	var status interp.ExitStatus
	if err != nil && !errors.As(err, &status) {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return int(status)
}

func (s *shell) noteDocuments(script *syntax.File) {
	for node := range syntax.Preorder(script) {
		if r, ok := node.(*syntax.Redirect); ok && slices.Contains([]syntax.RedirOperator{syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc}, r.Op) {
			s.supervisor.tell(report{Fed: true})
		}
	}
}

// call reports what echo and printf are about to write, by running them once more into a buffer.
func (s *shell) call(ctx context.Context, args []string) ([]string, error) {
	own := args
	for len(own) > 1 && (own[0] == "builtin" || own[0] == "command") {
		own = own[1:]
	}
	stdout := interp.HandlerCtx(ctx).Stdout
	switch {
	case own[0] != "echo" && own[0] != "printf", stdout == io.Writer(os.Stderr):
	case stdout != io.Writer(os.Stdout):
		s.supervisor.tell(report{Fed: true})
	default:
		var text strings.Builder
		call := &syntax.CallExpr{}
		for _, arg := range own {
			call.Args = append(call.Args, &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: arg}}})
		}
		rehearsal, err := interp.New(interp.StdIO(nil, &text, nil), interp.Dir(s.Dir), interp.Env(s.env))
		if err != nil {
			return nil, err
		}
		_ = rehearsal.Run(ctx, call) // the real one reports its own failure
		s.supervisor.tell(report{Echoed: text.String()})
	}
	return args, nil
}

func (s *shell) exec(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(ctx context.Context, args []string) error {
		hc, judged := interp.HandlerCtx(ctx), slices.Clone(args)
		for i, arg := range judged {
			if _, found := s.substitutions.Load(arg); found {
				judged[i] = substitutionName
			}
		}
		// If the script has changed PATH, a familiar name may be another program.
		if found, err := interp.LookPathDir(hc.Dir, hc.Env, args[0]); err == nil {
			if usual, _ := interp.LookPathDir(hc.Dir, s.env, args[0]); usual != found {
				judged[0] = found
			}
		}
		s.supervisor.ask(report{Step: &Step{Dir: hc.Dir, Argv: judged}})
		if hc.Env.Get("HOME").String() == s.Home {
			hc.Env = withHome{hc.Env, s.env.Get("HOME")}
		}
		return next(interp.WithHandlerContext(ctx, hc), args)
	}
}

type withHome struct {
	expand.Environ
	home expand.Variable
}

func (e withHome) Each(visit func(string, expand.Variable) bool) {
	e.Environ.Each(func(name string, value expand.Variable) bool {
		if name == "HOME" {
			value = e.home
		}
		return visit(name, value)
	})
}

// stream is one of the script's own outputs, opened by its name in /dev.
type stream struct {
	io.Reader
	io.Writer
}

func (stream) Close() error { return nil }

func (s *shell) open(ctx context.Context, path string, flag int, mode os.FileMode) (io.ReadWriteCloser, error) {
	hc := interp.HandlerCtx(ctx)
	switch path {
	case "/dev/stdout":
		return stream{hc.Stdin, hc.Stdout}, nil
	case "/dev/stderr":
		return stream{hc.Stdin, hc.Stderr}, nil
	}
	whole := path
	if !filepath.IsAbs(path) {
		whole = hc.Dir + "/" + path
	}
	if flag&(os.O_WRONLY|os.O_RDWR) != 0 {
		s.supervisor.ask(report{Step: &Step{Dir: hc.Dir, Write: whole}})
	} else {
		s.supervisor.ask(report{Step: &Step{Dir: hc.Dir, Read: whole}})
	}
	return interp.DefaultOpenHandler()(ctx, path, flag, mode)
}

func (s *shell) substitute(ctx context.Context, op syntax.ProcOperator) (*interp.ProcSubstFile, error) {
	file, err := interp.DefaultProcSubstHandler()(ctx, op)
	if err == nil {
		s.substitutions.Store(file.Path, true)
	}
	return file, err
}
