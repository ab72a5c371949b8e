package crash_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/testkit/reporttest"
)

const binaryVariable = "DAUBERT_TEST_MOUNTING_BINARY"

// mountingUser runs the test again in a user and mount namespace of its own. Only there is inside true.
func mountingUser(t *testing.T) (u user, inside bool) {
	if binary := os.Getenv(binaryVariable); binary != "" {
		u = user{reporttest.User{T: t, Binary: binary, Folder: t.TempDir(), Home: t.TempDir()}}
		u.Write("passphrase", []byte("correct horse\n"))
		u.Must(os.Mkdir(u.Path("tmp"), 0o755))
		t.Setenv("TMPDIR", u.Path("tmp"))
		return u, true
	}
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), binaryVariable+"="+reporttest.NewUser(t).Binary)
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := again.CombinedOutput()
	if again.ProcessState == nil {
		t.Skipf("this machine gives no user namespace to mount a small disk in: %v", err)
	} else if err != nil || !bytes.Contains(output, []byte("--- PASS: "+t.Name())) {
		t.Fatalf("%v\n%s", err, output)
	}
	return u, false
}

// mount puts a disk at a folder of the test's own. resize takes tmpfs's options.
func (u user) mount(folder, options string) (resize func(options string)) {
	u.Must(os.MkdirAll(u.Path(folder), 0o755))
	u.Must(syscall.Mount("tmpfs", u.Path(folder), "tmpfs", 0, options))
	u.Cleanup(func() { u.Must(syscall.Unmount(u.Path(folder), syscall.MNT_DETACH)) })
	return func(options string) { u.Must(syscall.Mount("", u.Path(folder), "", syscall.MS_REMOUNT, options)) }
}

const roomy = "size=64m,nr_inodes=1000"

// saysFull wants a process to have failed, to have named the cause, and to have claimed nothing.
func (u user) saysFull(p *process) {
	u.Helper()
	code, told := p.wait(), p.messages.String()
	if code <= 0 || code > 2 || !strings.Contains(told, "no space left on device") || strings.Contains(told, "damaged") {
		u.Errorf("on a full disk, %v", p)
	}
	if p.Args[1] != "hook" { // it tells a model, who can make no room
		u.Contains(told, "make room")
	}
}

func TestATriageOnAFullDiskResumes(t *testing.T) {
	u, inside := mountingUser(t)
	if !inside {
		return
	}
	evidence := u.demo()
	want := u.findings("whole")
	// Each disk grows until the run gets through, so most runs resume one that was cut short.
	for disk, limits := range map[string]func(step int) string{
		"bytes": func(step int) string { return fmt.Sprintf("nr_inodes=1000,size=%dk", 4+12*step*step) },
		"files": func(step int) string { return fmt.Sprintf("size=64m,nr_inodes=%d", 2+step) },
	} {
		resize, folder, step := u.mount(disk, limits(0)), disk+"/c", 0
		for ; ; step++ {
			resize(limits(step))
			p := u.command("triage", evidence, "--case", folder).start()
			if p.wait() == 0 {
				break
			}
			u.saysFull(p)
			if p.out.Len() > 0 || t.Failed() {
				t.Fatalf("at %s, %v", limits(step), p)
			}
			if p := u.command("verify", folder).start(); p.wait() != 0 && !noCaseYet.MatchString(p.messages.String()) {
				u.saysFull(p)
			}
		}
		if step < 5 {
			t.Errorf("%s was full only %d times", disk, step)
		}
		resize(roomy)
		u.isWhole(folder, want)
	}
}

// A limit on the size of files stands in for a quota: SQLite gives either as an error of the disk.
func TestARefusedWriteIsNotTakenForDamage(t *testing.T) {
	u := newUser(t)
	triage := []string{"triage", u.host("WS01"), "--case", "c"}
	_, told := u.Exec(1, "sh", append([]string{"-c", `ulimit -f 80 && exec "$0" "$@"`, u.Binary}, triage...)...)
	u.Contains(told, "quota", "make room")
	u.Lacks(told, "damaged")
	u.Run(0, triage...)
	u.Run(0, "verify", "c")
}

// fill takes all of a disk's room but for spare bytes.
func (u user) fill(name string, spare int64) {
	if err := os.WriteFile(u.Path(name), make([]byte, 16<<20), 0o644); err == nil {
		u.Fatal("the disk is not full")
	}
	u.Must(os.Truncate(u.Path(name), max(0, u.size(name)-spare)))
}

func TestWritesOnAFullDiskAreRefusedOrKept(t *testing.T) {
	u, inside := mountingUser(t)
	if !inside {
		return
	}
	u.mount("c", "size=8m")
	u.Run(0, "triage", u.host("WS01"), "--case", "c")
	var marks []string
	refused := 0
	for _, spare := range []int64{0, 36 << 10, 80 << 10, 2 << 20} {
		for kind, write := range map[string]write{"review": review, "hook": hook, "run": run, "submit": submit} {
			u.fill("c/filler", spare)
			mark := fmt.Sprint(kind, "-", spare)
			if p := write(u, mark).start(); p.wait() == 0 || strings.Contains(p.messages.String(), "the review is signed") {
				marks = append(marks, mark)
			} else {
				u.saysFull(p)
				refused++
			}
		}
	}
	if refused < 4 || len(marks) < 4 {
		t.Errorf("%d writes were refused, and %q were not", refused, marks)
	}

	// A server has the store open already, and tries again and again.
	s := u.mcp()
	_, err := s.call("record_finding", submission("mcp-before"))
	u.Must(err)
	u.fill("c/filler", 0)
	for range 5 {
		if _, err := s.call("search", `{"text":["lsass"]}`); err == nil || !strings.Contains(err.Error(), "no space left") {
			t.Errorf("a call that cannot be ledgered gave %v", err)
		}
	}
	head, err := ledger.ReadCheckpoint(u.Path("c"))
	if unsigned := u.size("c/"+ledger.FileName) - head.Size; err != nil || unsigned != 0 {
		t.Errorf("the failed writes left %d bytes, %v", unsigned, err)
	}
	u.Must(os.Remove(u.Path("c/filler")))
	_, err = s.call("record_finding", submission("mcp-after"))
	u.Must(err)
	u.keeps(append(marks, "mcp-before", "mcp-after"))
	u.Contains(u.Run(0, "verify", "c"), "Verified")
	u.isTidy("c")

	u.mount("out", "size=16k")
	u.Write("out/report.html", []byte("the old one"))
	p := u.command("report", "c", "-o", "out/report.html").start()
	u.saysFull(p)
	u.Contains(u.Read("out/report.html"), "the old one")
	u.isTidy("out")
}

func TestAFullTemporaryFolderIsNotTakenForDamage(t *testing.T) {
	u, inside := mountingUser(t)
	if !inside {
		return
	}
	// A member this large is unpacked into a file.
	starts := make([]reporttest.Start, 600)
	for i := range starts {
		starts[i] = reporttest.Start{`C:\Windows\notepad.exe`, strings.Repeat("a", 8000)}
	}
	u.Sysmon("s.evtx", "WS01", append(starts, reporttest.Start{`C:\Users\Public\lsass.exe`, "lsass"})...)
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	member, err := archive.Create("s.evtx")
	u.Must(err)
	_, _ = member.Write([]byte(u.Read("s.evtx")))
	u.Must(archive.Close())
	u.Write("evidence/logs.zip", packed.Bytes())
	u.Run(0, "triage", "evidence", "--case", "whole")

	resize := u.mount("tmp", "size=1m")
	for _, command := range [][]string{{"triage", "evidence", "--case", "c"}, {"verify", "whole"}} {
		p := u.command(command...).start()
		u.saysFull(p)
		u.Contains(p.messages.String(), "TMPDIR")
	}
	resize(roomy)
	u.Run(0, "triage", "evidence", "--case", "c")
	u.isWhole("c", u.findings("whole"))
}
