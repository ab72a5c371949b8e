// Package crash_test kills the program, fills its disk, and runs many of it at once. docs/reference/cases.md has the promises.
package crash_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/testkit/reporttest"
)

// user has a temporary folder of their own, so that what is left in it shows.
type user struct{ reporttest.User }

func newUser(t *testing.T) user {
	u := user{reporttest.NewUser(t)}
	u.Must(os.Mkdir(u.Path("tmp"), 0o755))
	t.Setenv("TMPDIR", u.Path("tmp"))
	return u
}

// process is one daubert. Its output can be read once wait has returned.
type process struct {
	*exec.Cmd
	out, messages strings.Builder
	ended         chan struct{}
}

func (u user) command(arguments ...string) *process {
	p := &process{Cmd: exec.CommandContext(u.Context(), u.Binary, arguments...), ended: make(chan struct{})}
	p.Dir, p.Env, p.Stdout, p.Stderr = u.Folder, append(os.Environ(), "DAUBERT_HOME="+u.Home), &p.out, &p.messages
	return p
}

func (p *process) start() *process {
	err := p.Start()
	go func() {
		defer close(p.ended)
		if err != nil {
			p.messages.WriteString(err.Error())
		} else {
			_ = p.Wait() // wait gives the exit code
		}
	}()
	return p
}

// wait gives the exit code, which is -1 after a kill.
func (p *process) wait() int {
	<-p.ended
	return p.ProcessState.ExitCode()
}

func (p *process) over() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *process) String() string {
	return fmt.Sprintf("%q gave %d:\n%.1000s%s", p.Args[1:], p.wait(), &p.out, &p.messages)
}

// demo triages the demo's intrusion without a break, into the case "whole".
func (u user) demo() (evidence string) {
	u.Run(0, "demo", "--case", "whole")
	return u.Path("whole/synthetic-evidence")
}

// host writes the log of a host with one program that the rules report.
func (u user) host(name string) (folder string) {
	u.Sysmon(name+"/logs/s.evtx",
		name, reporttest.Start{`C:\Users\Public\lsass.exe`, "lsass on-" + name}, reporttest.Start{`C:\Windows\notepad.exe`, "notepad"})
	return name + "/logs"
}

// findings gives all that is stored of each finding, but for when it was judged.
func (u user) findings(folder string) (all []string) {
	u.Helper()
	text, _ := u.Exec(0, u.Binary, "findings", folder, "--json")
	for line := range strings.Lines(text) {
		var f map[string]json.RawMessage
		u.Must(json.Unmarshal([]byte(line), &f))
		delete(f, "history")
		delete(f, "as_of")
		content, err := json.Marshal(f)
		u.Must(err)
		all = append(all, string(content))
	}
	return all
}

// isWhole wants the case to verify, to have these findings, and to have nothing left over.
func (u user) isWhole(folder string, want []string) {
	u.Helper()
	have := u.findings(folder)
	if len(have) != len(want) || len(want) == 0 {
		u.Fatalf("%s has %d findings, and an unbroken run %d", folder, len(have), len(want))
	}
	for i := range want {
		if have[i] != want[i] {
			u.Fatalf("%s has the finding\n%s\nand an unbroken run\n%s", folder, have[i], want[i])
		}
	}
	told := u.Run(0, "verify", folder)
	u.Contains(told, "Verified")
	u.Lacks(told, "nobody signed")
	u.isTidy(folder)
}

func (u user) isTidy(folders ...string) {
	u.Helper()
	for _, folder := range append(folders, "tmp") {
		u.Must(filepath.WalkDir(u.Path(folder), func(path string, _ fs.DirEntry, err error) error {
			if durable.IsScratch(filepath.Base(path)) {
				u.Errorf("%s is left over", path)
			}
			return err
		}))
	}
}

var noCaseYet = regexp.MustCompile(`is not a case yet|is not a case: it has no case.json`)

// raisesNoAlarm wants a case in any state to verify, unless it has not been made.
func (u user) raisesNoAlarm(folder string) {
	u.Helper()
	if p := u.command("verify", folder).start(); p.wait() != 0 && (p.wait() != 1 || !noCaseYet.MatchString(p.messages.String())) {
		u.Fatal(p)
	}
}

// A write leaves its mark in the case, and exits with 0 once it is acknowledged.
type write func(u user, mark string) *process

func review(u user, mark string) *process {
	return u.command("review", "c", "note", "F-001", "-m", mark, "--passphrase-file", "passphrase", "--examiner", "Examiner")
}

func hook(u user, mark string) *process {
	p := u.command("hook", "claude-code", "--case", "c")
	event := fmt.Sprintf(`{"tool_name":"Bash","tool_use_id":%q,"tool_input":{"command":"ls"},"cwd":%q}`, mark, u.Path("c/work"))
	p.Stdin = strings.NewReader(event)
	return p
}

func run(u user, mark string) *process { return u.command("run", "c", "--", "echo "+mark) }

func submit(u user, mark string) *process {
	p := u.command("submit", "c", "-")
	p.Stdin = strings.NewReader(submission(mark))
	return p
}

func submission(title string) string {
	return fmt.Sprintf(`{"title":%q,"claims":[{"says":"counted","count":2,"query":{"host":"WS01","kind":"evtx","fields":{"EventID":"1"}}}]}`,
		title)
}

// stored gives the text in which each kind of write has to show.
func (u user) stored() map[string]string {
	findings := u.Run(0, "findings", "c", "--json")
	return map[string]string{
		"review": u.Run(0, "review", "c", "--json"), "hook": u.Run(0, "ledger", "c", "--type", "policy", "--json"),
		"run": u.Run(0, "search", "c", "run-", "--json", "--limit", "0"), "submit": findings, "mcp": findings,
	}
}

// keeps wants each mark, which starts with its kind, in the case c.
func (u user) keeps(marks []string) {
	u.Helper()
	stored := u.stored()
	for _, mark := range marks {
		if kind, _, _ := strings.Cut(mark, "-"); !strings.Contains(stored[kind], mark+`"`) {
			u.Errorf("%s was acknowledged and is lost", mark)
		}
	}
}

// server is a daubert that answers line by line.
type server struct {
	*process
	in      io.WriteCloser
	answers *bufio.Reader
}

func (u user) serve(arguments ...string) *server {
	s := &server{process: u.command(arguments...)}
	answers, stdout, err := os.Pipe()
	u.Must(err)
	defer stdout.Close()
	s.in, err = s.StdinPipe()
	u.Must(err)
	s.Stdout, s.answers = stdout, bufio.NewReader(answers)
	s.start()
	u.Cleanup(func() { _, _ = s.wait(), answers.Close() })
	return s
}

func (u user) mcp() *server {
	s := u.serve("mcp", "c")
	_, err := s.ask("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	u.Must(err)
	_, err = fmt.Fprintln(s.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	u.Must(err)
	return s
}

var errRefused = errors.New("the server refused")

func (s *server) ask(method, parameters string) (answer string, err error) {
	_, err = fmt.Fprintf(s.in, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, parameters)
	for err == nil && !strings.Contains(answer, `"id":1,`) {
		answer, err = s.answers.ReadString('\n')
	}
	if err == nil && (strings.Contains(answer, `"isError":true`) || !strings.Contains(answer, `"result":`)) {
		err = fmt.Errorf("%w: %s", errRefused, answer)
	}
	return answer, err
}

func (s *server) call(tool, arguments string) (string, error) {
	return s.ask("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
}
