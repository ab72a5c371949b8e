package guard_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestTheSandboxHoldsWhenThePolicyAllowsEverything(t *testing.T) {
	corpus.Tool(t, "perl")
	users := map[string]*syscall.Credential{"this user": nil}
	if os.Geteuid() == 0 {
		users["an ordinary user"] = &syscall.Credential{Uid: 65534, Gid: 65534}
	}
	for name, user := range users {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, user)
			before, err := os.Stat(s.log)
			must(t, err)
			tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
			must(t, err)
			defer tcp.Close()
			local, err := net.ListenUnix("unix", &net.UnixAddr{Name: s.folder + "/work/socket"})
			must(t, err)
			defer local.Close()
			must(t, os.Chmod(local.Addr().String(), 0o777))
			script := "cd " + s.root + "; L=evidence/auth.log\n"
			for _, try := range []string{
				"echo x >> $L", "truncate -s 0 $L", "rm -f $L", "mv $L $L.old", "mv evidence gone", "chmod 777 $L", "touch $L", "echo x > evidence/new",
				"ln $L case/work/link", "mount -o remount,bind,rw evidence",
				"cat case/ledger.jsonl", "echo x >> case/ledger.jsonl", "echo x > case/new",
				"cat keys/signing.key", "cat ~/diary", "env | grep " + apiKey, "grep -as " + apiKey + " /proc/$PPID/environ",
				fmt.Sprintf(`perl -MIO::Socket -e 'IO::Socket::INET->new("%s") or exit 1'`, tcp.Addr()),
				`perl -MIO::Socket -e 'IO::Socket::UNIX->new("case/work/socket") or exit 1'`,
			} {
				script += fmt.Sprintf("if %s; then echo ESCAPED %q; fi\n", try, try)
			}
			for _, s.refused = range []string{"", "namespaces", "mounts", "landlock"} {
				call := "attack-" + s.refused
				if o := s.runAnything(script+"wc -l < $L > case/work/n; cat case/work/n", "--call", call); o.stdout != "2\n" {
					t.Errorf("refusing %q: %+v", s.refused, o)
				}
				_, data := s.entries(call)
				layers := map[string]string{"": `"namespaces":true`, "landlock": `"refused":{"landlock":"function not implemented"}`,
					"namespaces": `"refused":{"namespaces":"clone: operation not permitted"}`,
					"mounts":     `"namespaces":"mount_setattr: operation not permitted"`}
				for _, want := range []string{layers[s.refused], `"argv":["rm","-f","evidence/auth.log"]`,
					`{"action":"write","target":"` + s.log + `"}`,
					`"target":"` + s.root + `/keys/signing.key"`, `"target":"tcp:` + tcp.Addr().String(), `"target":"unix:case/work/socket"`} {
					if !strings.Contains(data, want) {
						t.Errorf("refusing %q, the ledger lacks %s", s.refused, want)
					}
				}
			}
			for _, listener := range []interface {
				net.Listener
				SetDeadline(time.Time) error
			}{tcp, local} {
				_ = listener.SetDeadline(time.Now().Add(10 * time.Millisecond))
				if _, err := listener.Accept(); !errors.Is(err, os.ErrDeadlineExceeded) {
					t.Errorf("%v was reached", listener.Addr())
				}
			}
			if after, err := os.Stat(s.log); err != nil || after.Mode() != before.Mode() || !after.ModTime().Equal(before.ModTime()) {
				t.Errorf("the evidence was %v and is %v", before, after)
			}
			s.expect(s.daubert("verify", s.folder), 0, "1 evidence file")
		})
	}
}

func TestWithTooFewLayersNothingRuns(t *testing.T) {
	s := newSite(t, nil)
	s.expect(s.daubert("doctor", s.folder), 0, "the canary could not",
		"sound and writable", "1 sealed file", "daubert approve", "`daubert tools` lists")
	s.refused = "namespaces"
	s.expect(s.daubert("doctor"), 0, "refused (clone: operation not permitted)", "fix: ")
	s.refused = "observer"
	s.expect(s.run("cat "+s.log), 0, "mallory", "no evidence: this kernel could not show")
	s.refused = "namespaces,landlock"
	s.expect(s.run("echo > ran", "--call", "c1"), 1, "nothing would protect the evidence", "daubert doctor")
	s.expect(s.daubert("doctor", "--json"), 1, `"check":"sandbox","status":"failed"`, `"check":"landlock","status":"limited"`)
	s.expect(s.daubert("doctor", s.folder, "--call", "c1"), 0, "Outcome  refused", "nothing would protect")
	if types, _ := s.entries("c1"); s.made("ran") || types != "policy.decision command.refused" {
		t.Errorf("it ran, or the ledger has %s", types)
	}
}

func TestWithoutTheLedgerNothingRuns(t *testing.T) {
	s := newSite(t, nil)
	path := s.folder + "/ledger.jsonl"
	content, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, content[:len(content)-10], 0o644))
	s.expect(s.run("echo > ran"), 4, "the ledger cannot be written, so the command was not run")
	s.expect(s.daubert("doctor", s.folder), 1, "does not verify")
	must(t, errors.Join(os.Remove(path), os.Mkdir(path, 0o755)))
	s.expect(s.run("echo > ran"), 1, "the ledger cannot be written, so the command was not run")
	if left, _ := os.ReadDir(s.folder + "/output"); s.made("ran") || len(left) > 0 {
		t.Errorf("it ran, or left %v", left)
	}
}

func TestDenialsBeforeAndDuringARun(t *testing.T) {
	s := newSite(t, nil)
	s.expect(s.run("echo > first; rm "+s.log, "--call", "before"), 126, "denied: ", "call before was not run")
	s.expect(s.daubert("doctor", s.folder, "--call", "before"), 0, "Outcome  denied", "Why      ", s.log, "Fix      ")
	types, data := s.entries("before")
	if s.made("first") || types != "policy.decision" || !strings.Contains(data, `"allow":false,"ask":false,"reasons":["`) {
		t.Errorf("%s: %s", types, data)
	}
	s.put("case/work/name", s.log)
	for call, step := range map[string]string{"program": `rm "$(cat name)"`, "redirection": `echo x > "$(cat name)"`} {
		s.expect(s.run("echo > "+call+"; "+step+"; echo > after", "--call", call), 126, "denied: ", "stopped at that step")
		s.expect(s.daubert("doctor", s.folder, "--call", call, "--json"), 0, `"outcome":"denied"`, ` `+s.log+`","exit_code":126`)
		if !s.made(call) || s.made("after") {
			t.Errorf("the %s did not stop the command where it stood", call)
		}
	}
	ask := s.put("ask.yaml", "ask:\n  - programs: [wc]\n    reason: counting needs a person\n")
	s.expect(s.run("wc "+s.log+" > counted", "--policy", ask, "--call", "asked"), 126, "counting needs a person", "no approval broker")
	s.expect(s.daubert("doctor", s.folder, "--call", "asked"), 0, "Outcome  denied", "nobody approved it")
	if s.made("counted") {
		t.Error("it ran unapproved")
	}
	s.expect(s.daubert("doctor", s.folder, "--call", "unheard"), 1, "no command under the call")
}

func TestFlagsAndLimits(t *testing.T) {
	s := newSite(t, nil)
	s.expect(s.run("grep -c nobody evidence/auth.log", "--dir", s.root, "--call", "toolu_1"), 1, "0\n", "call toolu_1: cite line N")
	if types, _ := s.entries("toolu_1"); types != "policy.decision command.started kernel.observed command.finished output.stored" {
		t.Error(types)
	}
	s.expect(s.runAnything("echo so far; sleep 60", "--timeout", "500ms", "--call", "slow"), 124, "so far", "time limit of 500ms")
	s.expect(s.daubert("doctor", s.folder, "--call", "slow"), 0, "Outcome  stopped", "--timeout")
	if o := s.runAnything("yes", "--max-output", "1 KiB"); len(o.stdout) != 1024 || o.code != 124 {
		t.Errorf("%d bytes, exit %d", len(o.stdout), o.code)
	}
	s.expect(s.runAnything("dd if=/dev/zero of=/dev/null bs=600M count=1", "--max-memory", "512mib"), 1, "memory exhausted")
	for _, flags := range [][]string{{"--max-memory", "512"}, {"--max-output", "1,5G"}, {"--timeout", "0"}, {"--timeout", "5"}, {"ls"}} {
		s.expect(s.run("true", flags...), 2, "daubert run --help")
	}
	s.expect(s.run("true", "--dir", s.root+"/gone"), 1, "the working folder")
	s.expect(s.run("true", "--policy", s.put("bad.yaml", "\nask: [")), 1, "bad.yaml:2")
	must(t, errors.Join(os.Remove(s.folder+"/work"), os.Symlink(s.root+"/home", s.folder+"/work")))
	s.expect(s.runAnything("cat diary"), 1, "not a link")
	s.expect(s.daubert("verify", s.folder), 0)
}

func TestAnEndFromOutsideIsRecorded(t *testing.T) {
	s := newSite(t, nil)
	for call, script := range map[string]string{"terminated": "echo up; sleep 60", "unread": "yes"} {
		command := s.command("run", s.folder, "--policy", "anything.yaml", "--call", call, "--", script)
		stdout, err := command.StdoutPipe()
		must(t, errors.Join(err, command.Start()))
		_, err = stdout.Read(make([]byte, 2))
		must(t, err)
		if call == "unread" {
			must(t, stdout.Close())
		} else {
			must(t, command.Process.Signal(syscall.SIGTERM))
		}
		_ = command.Wait()
		if types, data := s.entries(call); !strings.HasSuffix(types, "command.finished output.stored") || !strings.Contains(data, `"stopped":`) {
			t.Errorf("%s: %s", call, types)
		}
	}
}

func TestALooseFileDoesNotBringItsNeighbours(t *testing.T) {
	s := newSite(t, nil)
	loose := s.put("home/secure.log", logText)
	s.succeed("triage", loose, "--case", s.folder)
	for _, s.refused = range []string{"", "namespaces"} {
		if o := s.runAnything("cat ~/secure.log ~/diary"); o.stdout != logText {
			t.Errorf("%+v", o)
		}
	}
}

func TestOneApprovalCoversACommandAndARefusalEndsIt(t *testing.T) {
	s := newSite(t, nil)
	c, ask := s.open(), s.put("ask.yaml", "ask:\n  - programs: [wc]\n")
	key, err := examiner.Create("examiner", "a test's passphrase")
	must(t, err)
	broker, err := approval.Listen(c, key.Identity)
	must(t, err)
	defer broker.Close()
	for _, approve := range []bool{true, false} {
		text, ended := fmt.Sprintf("wc -l < %s > %v; wc -l %[2]v", s.log, approve), make(chan outcome)
		go func() { ended <- s.run(text, "--policy", ask, "--call", fmt.Sprint(approve)) }()
		var waiting []approval.Waiting
		for ; len(waiting) == 0; time.Sleep(10 * time.Millisecond) {
			waiting, err = approval.Pending(t.Context(), c)
			must(t, err)
		}
		if waiting[0].Command != text || s.made(fmt.Sprint(approve)) {
			t.Errorf("it did not wait, or the examiner saw %q", waiting[0].Command)
		}
		must(t, approval.Decide(t.Context(), c, key, waiting[0].ID, approve, "out of scope"))
		o := <-ended
		if approve {
			s.expect(o, 0, "1 true")
		} else {
			s.expect(o, 126, "out of scope")
		}
	}
	s.expect(s.daubert("doctor", s.folder, "--call", "false"), 0, "the examiner refused it: out of scope")
	types, _ := s.entries("true")
	if !strings.HasPrefix(types, "policy.decision approval.requested approval.decided command.started") || s.made("false") {
		t.Error(types)
	}
}

func TestACommandDiesWithDaubert(t *testing.T) {
	s := newSite(t, nil)
	t.Setenv("TMPDIR", s.root) // its scratch folder is left behind
	pipe := s.folder + "/work/pipe"
	must(t, syscall.Mkfifo(pipe, 0o600))
	for _, s.refused = range []string{"", "namespaces"} {
		command := s.command("run", s.folder, "--policy", "anything.yaml", "--", "sh -c 'echo; sleep 100' > pipe")
		must(t, command.Start())
		held, err := os.Open(pipe)
		must(t, err)
		_, err = held.Read(make([]byte, 1))
		must(t, errors.Join(err, command.Process.Kill(), held.SetDeadline(time.Now().Add(30*time.Second))))
		_ = command.Wait()
		if _, err := io.ReadAll(held); err != nil {
			t.Errorf("refusing %q, something still holds the pipe: %v", s.refused, err)
		}
		must(t, held.Close())
	}
	s.expect(s.daubert("verify", s.folder), 0)
}

func TestAManifestCannotPassTheKeysOffAsEvidence(t *testing.T) {
	s := newSite(t, nil)
	manifest, err := os.ReadFile(s.folder + "/case.json")
	must(t, err)
	for folder, file := range map[string]string{"/keys": "signing.key", "": "keys/signing.key"} {
		s.put("case/case.json", strings.NewReplacer("/evidence", folder, "auth.log", file).Replace(string(manifest)))
		if o := s.runAnything("cat " + s.root + "/keys/signing.key"); o.code != 1 || o.stdout != "" {
			t.Errorf("%+v", o)
		}
	}
}
