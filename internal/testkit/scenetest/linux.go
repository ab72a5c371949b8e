package scenetest

import (
	"fmt"
	"path"
	"strings"
	"time"
)

// Audit is whether a Linux host runs auditd, and in which format.
type Audit string

// Only an enriched log has the names of accounts.
const (
	NoAudit  Audit = "no auditd"
	Raw      Audit = "raw auditd"
	Enriched Audit = "enriched auditd"
)

// Server is a Linux host. Its logs are written in the order of the calls.
type Server struct {
	*Scene
	Name  string
	Audit Audit

	pids, sessions, serial int
}

// Linux adds a server.
func (s *Scene) Linux(name string, audit Audit) *Server {
	s.Append(name+"/etc/hostname", []byte(name+"\n"))
	return &Server{Scene: s, Name: name, Audit: audit, pids: 2000}
}

func (h *Server) nextPID() int {
	h.pids++
	return h.pids
}

// Syslog adds a line to a file in /var/log.
func (h *Server) Syslog(file, tag, message string) {
	stamp := h.tick().Format("2006-01-02T15:04:05.000000-07:00")
	h.Append(h.Name+"/var/log/"+file, fmt.Appendf(nil, "%s %s %s: %s\n", stamp, h.Name, tag, message))
}

// audit adds an event, whose lines are each a type and its fields. names is what enrichment adds to the first.
func (h *Server) audit(names string, lines ...string) {
	if h.Audit == NoAudit {
		return
	}
	h.serial++
	at := h.tick()
	for i, line := range lines {
		kind, fields, _ := strings.Cut(line, " ")
		if i == 0 && h.Audit == Enriched {
			fields += "\x1d" + names
		}
		h.Append(h.Name+"/var/log/audit/audit.log",
			fmt.Appendf(nil, "type=%s msg=audit(%d.%03d:%d): %s\n", kind, at.Unix(), at.Nanosecond()/1e6, h.serial, fields))
	}
}

// Guess logs wrong passwords over SSH, two seconds apart.
func (h *Server) Guess(times int, user, address string) {
	for range times {
		pid := h.nextPID()
		h.Syslog("auth.log", fmt.Sprintf("sshd[%d]", pid), fmt.Sprintf("Failed password for %s from %s port %d ssh2", user, address, 40000+pid))
		h.audit(`UID="root" AUID="unset"`, fmt.Sprintf(`USER_LOGIN pid=%d uid=0 auid=4294967295 ses=4294967295 `+
			`msg='op=login acct="%s" exe="/usr/sbin/sshd" hostname=? addr=%s terminal=sshd res=failed'`, pid, user, address))
		h.Wait(2 * time.Second)
	}
}

// Shell is a session on a Server.
type Shell struct {
	*Server
	user                 string
	session, daemon, pid int
}

// SSH logs on with a password.
func (h *Server) SSH(user, address string) *Shell {
	h.sessions++
	s := &Shell{Server: h, user: user, session: h.sessions, daemon: h.nextPID()}
	tag := fmt.Sprintf("sshd[%d]", s.daemon)
	h.Syslog("auth.log", tag, fmt.Sprintf("Accepted password for %s from %s port %d ssh2", user, address, 40000+s.daemon))
	h.Syslog("auth.log", tag, fmt.Sprintf("pam_unix(sshd:session): session opened for user %s(uid=1000) by (uid=0)", user))
	h.audit(s.names()+` ID="`+user+`"`, fmt.Sprintf(`USER_LOGIN pid=%d uid=0 auid=1000 ses=%d `+
		`msg='op=login id=1000 exe="/usr/sbin/sshd" hostname=%[3]s addr=%[3]s terminal=/dev/pts/0 res=success'`, s.daemon, s.session, address))
	s.pid = s.exec(h.nextPID(), "/usr/bin/bash")
	return s
}

func (s *Shell) names() string { return fmt.Sprintf(`UID="%s" AUID="%[1]s"`, s.user) }

// exec audits a program's start, and gives its id.
func (s *Shell) exec(parent int, arguments ...string) (pid int) {
	pid = s.nextPID()
	program, listed := arguments[0], fmt.Sprint("EXECVE argc=", len(arguments))
	if !path.IsAbs(program) {
		program = "/usr/bin/" + program
	}
	for i, argument := range arguments {
		listed += fmt.Sprintf(" a%d=%X", i, argument)
	}
	s.audit(s.names(), fmt.Sprintf(`SYSCALL arch=c000003e syscall=59 success=yes exit=0 ppid=%d pid=%d auid=1000 uid=1000 euid=1000 tty=pts0 `+
		`ses=%d comm="%s" exe="%s" key="exec"`, parent, pid, s.session, path.Base(program), program), listed, `CWD cwd="/home/`+s.user+`"`)
	return pid
}

// Enter types a command, and lets twenty seconds pass.
func (s *Shell) Enter(arguments ...string) {
	s.enter(arguments)
	s.Wait(20 * time.Second)
}

func (s *Shell) enter(arguments []string) (pid int) {
	var typed []string
	for _, argument := range arguments {
		if strings.Contains(argument, " ") {
			argument = `"` + argument + `"`
		}
		typed = append(typed, argument)
	}
	s.Append(s.Name+"/home/"+s.user+"/.bash_history", fmt.Appendf(nil, "#%d\n%s\n", s.Now.Unix(), strings.Join(typed, " ")))
	pid = s.exec(s.pid, arguments...)
	if arguments[0] != "sudo" {
		return pid
	}
	s.Syslog("auth.log", "sudo",
		fmt.Sprintf("  %s : TTY=pts/0 ; PWD=/home/%[1]s ; USER=root ; COMMAND=/usr/bin/%s", s.user, strings.Join(typed[1:], " ")))
	pid = s.exec(pid, arguments[1:]...)
	s.Syslog("auth.log", "sudo", "pam_unix(sudo:session): session closed for user root")
	return pid
}

// AddUser makes an account with sudo.
func (s *Shell) AddUser(name string) {
	pid := s.enter([]string{"sudo", "useradd", "-m", name})
	s.Syslog("auth.log", fmt.Sprintf("useradd[%d]", pid),
		fmt.Sprintf("new user: name=%s, UID=1005, GID=1005, home=/home/%[1]s, shell=/bin/bash, from=/dev/pts/0", name))
	s.audit(s.names()+` ID="`+name+`"`, fmt.Sprintf(`ADD_USER pid=%d uid=0 auid=1000 ses=%d `+
		`msg='op=adding user id=1005 exe="/usr/sbin/useradd" hostname=? addr=? terminal=pts/0 res=success'`, pid, s.session))
	s.Wait(20 * time.Second)
}

// Exit ends the session.
func (s *Shell) Exit() {
	s.Syslog("auth.log", fmt.Sprintf("sshd[%d]", s.daemon), "pam_unix(sshd:session): session closed for user "+s.user)
}

// Cron runs a job of root's.
func (h *Server) Cron(command string) {
	h.sessions++
	job, pid := &Shell{Server: h, user: "root", session: h.sessions}, h.nextPID()
	h.Syslog("syslog", fmt.Sprintf("CRON[%d]", pid), "(root) CMD ("+command+")")
	job.exec(job.exec(pid, "sh", "-c", command), strings.Fields(command)...)
}
