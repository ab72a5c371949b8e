package weblog

import (
	"net/netip"
	"regexp"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

// The servers whose error logs are read.
const (
	Apache = "apache"
	Nginx  = "nginx"
	Tomcat = "tomcat"
)

// Message is one entry of an error log. One with no Server is what the server's programs printed between its own entries.
type Message struct {
	Offset, Length int64
	// Clock holds the digits of the host's local time.
	Clock                      time.Time
	Server, Level, Module, PID string
	Client, Method, URL        string
	Text                       string
}

var errorForms = []struct {
	server, layout string
	line           *regexp.Regexp
}{
	{Apache, "Mon Jan _2 15:04:05 2006", regexp.MustCompile(`^\[(?P<stamp>\w{3} \w{3} [ \d]\d [\d:.]+ \d{4})\] ` +
		`\[(?:(?P<module>[\w.-]*):)?(?P<level>\w+)\] (?:\[pid (?P<pid>\d+)[^\]]*\] )?`)},
	{Nginx, "2006/01/02 15:04:05", regexp.MustCompile(`^(?P<stamp>\d{4}/\d\d/\d\d [\d:]{8}) ` +
		`\[(?P<level>\w+)\] (?P<pid>\d+)#\d+: (?:\*\d+ )?`)},
	{Tomcat, "02-Jan-2006 15:04:05", regexp.MustCompile(`^(?P<stamp>\d\d-\w{3}-\d{4} [\d:.]+) (?P<level>\S+) \[.*?\] (?P<module>\w+\.\S+) ?`)},
	// Before version 8, the level and the text are on the next line.
	{Tomcat, "Jan 2, 2006 3:04:05 PM", regexp.MustCompile(`^(?P<stamp>\w{3} \d\d?, \d{4} [\d:]+ [AP]M) (?P<module>\w+\.\S+) \S+$`)},
}

var (
	apacheClient = regexp.MustCompile(`\[(?:client|remote) ([\da-fA-F.:]+)\]`)
	// A client can put these words in its path, which comes before them, and in its headers, where a quote is escaped.
	nginxClient = regexp.MustCompile(`^.*, client: ([\da-fA-F.:]+), server: [^",]*(?:, request: "([A-Z]+) ([^"]*?)(?: HTTP/[\d.]+)?"|$)`)
)

// ParseMessage reads a line that starts an entry.
func ParseMessage(line string) (m Message, found bool) {
	for _, form := range errorForms {
		parts := form.line.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		part := func(name string) string {
			if i := form.line.SubexpIndex(name); i >= 0 {
				return parts[i]
			}
			return ""
		}
		clock, err := time.Parse(form.layout, part("stamp"))
		m = Message{Clock: clock, Server: form.server, Level: part("level"), Module: part("module"), PID: part("pid"), Text: line[len(parts[0]):]}
		m.findClient()
		return m, err == nil
	}
	return m, false
}

func (m *Message) findClient() {
	switch m.Server {
	case Nginx:
		if found := nginxClient.FindStringSubmatch(m.Text); found != nil {
			m.Client, m.Method, m.URL = found[1], found[2], found[3]
		}
	case Apache:
		found := apacheClient.FindStringSubmatch(m.Text)
		if found == nil {
			return
		}
		m.Client = found[1]
		// Since version 2.4, which also logs its process id, a port follows the address.
		if colon := strings.LastIndexByte(m.Client, ':'); colon > 0 && m.PID != "" {
			if _, err := netip.ParseAddr(m.Client[:colon]); err == nil {
				m.Client = m.Client[:colon]
			}
		}
	}
}

// ReadMessages visits the entries in order. Lines without a stamp continue one of Tomcat's, and elsewhere make an entry of their own.
func ReadMessages(lines textlines.Source, visit func(Message) error) error {
	var m Message
	var text []string
	flush := func() error {
		done := m
		done.Text = strings.TrimPrefix(strings.Join(text, "\n"), "\n")
		if m, text = (Message{}), nil; done.Length == 0 {
			return nil
		}
		return visit(done)
	}
	err := lines(func(line textlines.Line) error {
		if strings.TrimSpace(line.Text) == "" {
			return nil
		}
		next, stamped := ParseMessage(line.Text)
		if !stamped {
			next = Message{Text: line.Text}
		}
		if stamped || m.Length == 0 || m.Length > maxMessage || m.Server == Apache || m.Server == Nginx {
			if err := flush(); err != nil {
				return err
			}
			m = next
			m.Offset = line.Offset
		}
		m.Length, text = line.Offset+line.Length-m.Offset, append(text, next.Text)
		return nil
	})
	if flushErr := flush(); flushErr != nil {
		return flushErr
	}
	return err
}

// An application may print megabytes between two stamps. Past this, its lines start another entry.
const maxMessage = 64 << 10
