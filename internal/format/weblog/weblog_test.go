package weblog

import (
	"strings"
	"testing"
	"time"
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
	f.Fuzz(func(t *testing.T, text string) {
		var reader Reader
		for line := range strings.SplitSeq(text, "\n") {
			if r, _ := reader.Read(line); len(r.URL()) > len(line) {
				t.Error(Unescape(r.URL()))
			}
		}
	})
}
