package weblog

import (
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

func TestLines(t *testing.T) {
	const stamp = " [04/Mar/2025:11:15:00 +0200] "
	at := time.Date(2025, 3, 4, 9, 15, 0, 0, time.UTC)
	for text, want := range map[string]Request{
		`a.example:443 2001:db8::1 - Jo Doe` + stamp + `"GET /a b?c=d HTTP/2.0" 200 5 "-" "x \"y\"" 0.1`: {
			Site: "a.example:443", Client: "2001:db8::1", User: "Jo Doe", Method: "GET", Path: "/a b", Query: "c=d", Protocol: "HTTP/2.0",
			Status: "200", Size: "5", UserAgent: `x \"y\"`, Rest: "0.1",
		},
		`192.0.2.1 - -` + stamp + `"GET /\" 404 0 \" HTTP/1.1" 200 -`: {
			Client: "192.0.2.1", Method: "GET", Path: `/\" 404 0 \"`, Protocol: "HTTP/1.1", Status: "200",
		},
		`192.0.2.1, 10.0.0.1 - -` + stamp + `"\x16\x03" 400 0`: {
			Client: "192.0.2.1", ForwardedFor: "192.0.2.1, 10.0.0.1", Path: `\x16\x03`, Status: "400", Size: "0",
		},
		`10.0.0.1 - -` + stamp + `"GET / HTTP/1.1" 200 5 "-" "x" "192.0.2.1, 10.0.0.2"`: {
			Client: "10.0.0.1", Method: "GET", Path: "/", Protocol: "HTTP/1.1", Status: "200", Size: "5", UserAgent: "x",
			ForwardedFor: "192.0.2.1, 10.0.0.2",
		},
		"#Software: Microsoft HTTP API 2.0\n#Fields: date time c-ip c-port s-ip s-port cs-version cs-method cs-uri streamid sc-status " +
			"s-siteid s-reason s-queuename\n2025-03-04 09:15:00 192.0.2.1 5 10.0.0.1 80 HTTP/1.1 GET /../a?b - 403 - Forbidden -": {
			Client: "192.0.2.1", ServerAddress: "10.0.0.1", ServerPort: "80", Protocol: "HTTP/1.1", Method: "GET", Path: "/../a", Query: "b",
			Status: "403", Rest: "c-port=5 s-reason=Forbidden",
		},
		"192.0.2.1, -, 3/4/2025, 9:15:00, W3SVC1, WEB01, 10.0.0.1, 15, 163, 3223, 200, 0, GET, /a.asp, b=c, d,": {
			Local: true, Client: "192.0.2.1", Site: "W3SVC1", Computer: "WEB01", ServerAddress: "10.0.0.1", Size: "3223", Status: "200",
			Method: "GET", Path: "/a.asp", Query: "b=c, d", Rest: "time-taken=15 cs-bytes=163 sc-win32-status=0",
		},
		"#Fields: time c-ip\n#Date: 2025-03-04 00:00:00\n" +
			"#Fields: time cs-uri-stem c-ip cs(User-Agent) time-taken\n09:15:00 /a\u3000b - x+y 7": {
			Path: "/a\u3000b", UserAgent: "x y", Rest: "time-taken=7",
		},
	} {
		var reader Reader
		var got Request
		lines := strings.Split(text, "\n")
		for _, line := range lines {
			got, _ = reader.Read(line)
		}
		if want.Time = at; got != want {
			t.Errorf("%s\n got %+v\nwant %+v", text, got, want)
		}
	}
}

func TestTheFilesDayTellsHowIISWroteADate(t *testing.T) {
	reader := Reader{Day: time.Date(2025, 4, 3, 0, 0, 0, 0, time.UTC)}
	for _, date := range []string{"4/3/2025", "03/04/2025", "03.04.2025", "2025-04-03", "04/03/25"} {
		got, _ := reader.Read("192.0.2.1, -, " + date + ", 0:00:00, W3SVC1, WEB01, 10.0.0.1, 15, 163, 3223, 200, 0, GET, /, -,")
		if !got.Time.Equal(reader.Day) {
			t.Errorf("%s is read as %s", date, got.Time)
		}
	}
}

func TestMessages(t *testing.T) {
	at := time.Date(2025, 3, 4, 21, 15, 0, 0, time.UTC)
	for text, want := range map[string]Message{
		"[Tue Mar 04 21:15:00.000000 2025] [core:error] [pid 8:tid 9] [client 2001:db8::1:443] gone": {
			Server: Apache, Module: "core", Level: "error", PID: "8", Client: "2001:db8::1", Text: "[client 2001:db8::1:443] gone",
		},
		"[Tue Mar 04 21:15:00 2025] [error] [client 2001:db8::1:443] gone": {
			Server: Apache, Level: "error", Client: "2001:db8::1:443", Text: "[client 2001:db8::1:443] gone",
		},
		`2025/03/04 21:15:00 [error] 4#4: *2 "/, client: ::2, server: " failed, client: ::1, server: a, request: "GET /a b HTTP/1.1"`: {
			Server: Nginx, Level: "error", PID: "4", Client: "::1", Method: "GET", URL: "/a b",
			Text: `"/, client: ::2, server: " failed, client: ::1, server: a, request: "GET /a b HTTP/1.1"`,
		},
		"04-Mar-2025 21:15:00.000 SEVERE [main] org.a.B.c failed\n\tat org.a.B": {
			Server: Tomcat, Level: "SEVERE", Module: "org.a.B.c", Text: "failed\n\tat org.a.B",
		},
		"Mar 04, 2025 9:15:00 PM org.a.B c\nINFO: started": {Server: Tomcat, Module: "org.a.B", Text: "INFO: started"},
	} {
		want.Clock, want.Length = at, int64(len(text))
		if got := messagesIn(t, text); len(got) != 1 || got[0] != want {
			t.Errorf("%s\n got %+v\nwant %+v", text, got, want)
		}
	}
	got := messagesIn(t, "[Tue Mar 04 21:15:00 2025] [notice] up\nsh: 1: x: not found\nsh: 1: y: not found\n")
	if len(got) != 2 || !got[1].Clock.IsZero() || got[1].Text != "sh: 1: x: not found\nsh: 1: y: not found" {
		t.Errorf("a program's output is read as %+v", got)
	}
}

func messagesIn(t *testing.T, text string) (messages []Message) {
	err := ReadMessages(textlines.All(strings.NewReader(text)), func(m Message) error {
		messages = append(messages, m)
		return nil
	})
	if err != nil {
		t.Log(err)
	}
	return messages
}

func FuzzReadMessages(f *testing.F) {
	f.Add("[Tue Mar 04 21:15:00 2025] [a:b] [pid 1] [client ::1:2] c\nd\n2025/03/04 21:15:00 [e] 4#4: f, client: ::1, server: a")
	f.Fuzz(func(t *testing.T, text string) {
		for _, m := range messagesIn(t, text) {
			if m.Length <= 0 || m.Offset+m.Length > int64(len(text)) {
				t.Error(m)
			}
		}
	})
}

func TestOtherW3CLogsAreNotTaken(t *testing.T) {
	for _, columns := range []string{"date time action protocol src-ip dst-ip", "date time c-ip cs-method cs-uri-stem x-fullpath"} {
		if Resembles([]string{"#Version: 1.0", "#Fields: " + columns}) {
			t.Error(columns)
		}
	}
}

func TestUnescape(t *testing.T) {
	if got := Unescape("/a+b%2f?c=d+%7C%zz%41%4"); got != "/a+b/?c=d |%zzA%4" {
		t.Error(got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`a, b - - [04/Mar/2025:11:15:00 +0200] "GET /?%41 HTTP/1.1" 200 5 "-" "x"` + "\n#Fields: date time cs-uri\n2025-03-04 09:15:00 /")
	f.Add("::1, -, 3/4/2025, 9:15:00, W3SVC1, A, ::1, 1, 1, 3, 200, 0, GET, /, -,")
	f.Fuzz(func(t *testing.T, text string) {
		var reader Reader
		for line := range strings.SplitSeq(text, "\n") {
			if r, _ := reader.Read(line); len(r.URL()) > len(line) {
				t.Error(Unescape(r.URL()))
			}
		}
	})
}
