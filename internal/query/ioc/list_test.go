package ioc

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const (
	md5       = "9e107d9d372bb6826bd81d3542a419d6"
	sha1      = "2fd4e1c67a2d28fced849ee1bb76e7391b93eb12"
	sha256Sum = "d7a8fbb307d7809469ca9abcb0082e4f8d5651e46d3cdb762d02d0bf37c9e592"
)

func TestOneValueInEachSpelling(t *testing.T) {
	for want, spellings := range map[string][]string{
		"ip 192.0.2.7": {
			"192.0.2.7", "192[.]0[.]2[.]7", "192(.)0{.}2[dot]7", "192.0.2 [.] 7", "192.000.002.007", "192.0.2.7:443",
			"192.0.2.7[:]443", "192.0.2.7/32",
			"::ffff:192.0.2.7", "0:0:0:0:0:FFFF:C000:207", `"192.0.2.7"`, `192\.0\.2\.7`, "192.0.\u200b2.7\u00a0", `="192.0.2.7"`,
			"192.0.2.7.", "**192.0.2.7**",
		},
		"ip 192.0.2.0/24": {"192.0.2.0/24", "192.0.2.9/24", "192.0.2.*", "::ffff:192.0.2.0/120"},
		"ip 2001:db8::1": {"2001:0DB8:0000:0000:0000:0000:0000:0001", "[2001:db8::1]:443", "[2001:db8::1]",
			"2001[:]db8[:][:]1", "2001:db8::1%4"},
		"ip 2001:db8::/32": {"2001:db8::/32"},
		"domain evil.com": {"EVIL.com", "evil[.]com", "evil(dot)com", "*.evil.com", ".evil.com", "evil.com.", "evil.com/",
			"evil.com:8080", "@evil.com", "*@evil.com"},
		"domain evil.co.za":     {"evil.co.za"},
		"domain dc1.corp.local": {"dc1.corp.local"},
		"url https://evil.com/A?b=1": {"hxxps://evil[.]com/A?b=1", "hXXps[:]//evil.com/A?b=1", "hxxps[://]evil[.]com[/]A?b=1",
			"<https://evil.com/A?b=1>"},
		"url evil.com/a.php":            {"evil[.]com/a.php"},
		"email kim@evil.com":            {"Kim[at]evil[.]com", "kim [@] evil.com", "mailto:kim@evil.com"},
		"md5 " + md5:                    {strings.ToUpper(md5), "0x" + md5},
		"sha1 " + sha1:                  {sha1},
		"sha256 " + sha256Sum:           {sha256Sum},
		"file evil.exe":                 {"evil.exe", "evil[.]exe", "evil.exe."},
		"file loot.7z":                  {"loot.7z"},
		`path C:\Program Files\a b.exe`: {`"C:\Program Files\a b.exe"`},
		"path /tmp/.x/kworker":          {"/tmp/.x/kworker"},
		`registry HKCU:\Software\Evil`:  {`HKCU:\Software\Evil`},
		"text Invoke-Mimikatz":          {"Invoke-Mimikatz"},
		"text sekurlsa::logonpasswords": {"sekurlsa::logonpasswords"},
		"text -enc":                     {"'-enc"},
	} {
		for _, spelling := range spellings {
			if i, err := Parse(spelling, ""); err != nil || string(i.Type)+" "+i.Value != want {
				t.Errorf("%q: got %s %s, %v; want %s", spelling, i.Type, i.Value, err, want)
			}
		}
	}
}

func TestAFaultyValueGetsItsCause(t *testing.T) {
	for value, cause := range map[string]string{
		"999.1.1.1": "not a valid", "10.0.0": "not a valid", "10.0.0.0/33": "not a valid", "2001:db8:::1": "not a valid",
		"0.0.0.0/0":         "wider than /8",
		"10.0.0.1-10.0.0.9": "as a network", md5[1:]: "31 hexadecimal", "1.23457E+31": "spreadsheet",
		"ab": "at least 3", "*.exe": "wildcard",
		`C:\`: "whole drive", `HKLM\`: "whole drive", "caf\ufffd.exe": "UTF-8", strings.Repeat("z", MaxLength+1): "limit of 4096",
	} {
		if i, err := Parse(value, ""); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q: got %+v, %v; want %q", value, i, err, cause)
		}
	}
}

// read gives each indicator as "TYPE VALUE", then each unused entry as "line N".
func read(t *testing.T, text string) string {
	t.Helper()
	l, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	var all []string
	for _, i := range l.Indicators {
		all = append(all, string(i.Type)+" "+i.Value)
	}
	for _, u := range l.Unused {
		all = append(all, fmt.Sprint("line ", u.Line))
	}
	return strings.Join(all, " | ")
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	const three = `ip 192.0.2.7 | domain evil.com | path C:\a b\x.exe`
	const csv = "Type,Value,Description\nip,192.0.2.7,\"see other.com,\nand 198.51.100.1\"\nDomain,evil[.]com,drop.exe\n" +
		"file,C:\\a b\\x.exe\n"
	for _, test := range [][2]string{
		{"192.0.2.7\nevil.com\nC:\\a b\\x.exe", three},
		{"# ours\r\n\r\n 192.0.2.7 # C2\r\n// more\r\n- evil.com\r\nEVIL[.]com\r\nC:\\a b\\x.exe the dropper\r\n", three},
		{"192.0.2.7\revil.com\rC:\\a b\\x.exe\r", three},
		{"192.0.2.7, evil.com\nC:\\a b\\x.exe", three},
		{`192.0.2.7;evil.com;"C:\a b\x.exe"`, three},
		{"IP: 192.0.2.7\ndomain evil.com\npath=C:\\a b\\x.exe", three},
		{"Indicators from our SOC\nAddresses:\nC2 server 192.0.2.7\nDomains\n2. evil.com (phishing)\nC:\\a b\\x.exe",
			three + " | line 1 | line 2 | line 4"},
		{csv, three},
		{"\ufeff" + strings.ToUpper(csv[:23]) + strings.ReplaceAll(csv[23:], "\n", "\r\n"), three},
		{string(wintype.EncodeUTF16("\ufeff#TYPE System.Object\n" + strings.ReplaceAll(csv, ",", "\t"))), three},
		{"sep=;\nIndicators;;\nFrom soc@client.com;;\n;;\n" + strings.ReplaceAll(csv, ",", ";") + ";;\n", three + " | line 2 | line 3"},
		{"Notes,Indicator Type,IOC\nb.exe,IPv4,192.0.2.7\nc.exe,FQDN,evil.com\nd.exe,,C:\\a b\\x.exe\ne.exe,ip,\n", three + " | line 5"},
		{"# first_seen,ioc_value,ioc_type\n2024-01-02,192.0.2.7:80,ip:port\n2024-01-02,evil.com,domain\n2024-01-02,C:\\a b\\x.exe,path\n",
			three},
		{"IP Address,Domain,File Path,Comment\n192.0.2.7,evil.com,N/A,b.exe\n,,C:\\a b\\x.exe,\n", three},
		{"\"Indicator\"\n\"192.0.2.7\"\n\"evil.com\"\n\"C:\\a b\\x.exe\"\n", three + " | line 1"},
		{"ip,192.0.2.7,b.exe\ndomain,evil.com,c.exe\npath,C:\\a b\\x.exe,d.exe\n", three},
		{"192.0.2.7;first seen in May\nevil.com;other.com\nC:\\a b\\x.exe;dropped by b.exe\n", three + " | line 2"},
		{"Typ;Wert;Beschreibung\nAdresse;192.0.2.7;böse\nName;evil.com;auch\nDatei;C:\\a b\\x.exe;Lader\n", three + " | line 1"},
		{"| Type | Indicator | Note |\n|---|:--|---|\n| IP | `192.0.2[.]7` | b.exe |\n| Domain | evil.com | |\n\nFiles:\n| Note | Path |" +
			"\n|-|-|\n| a, b | C:\\a b\\x.exe |\n| c | |",
			three + " | line 6 | line 10"},
		{"The source was 192.0.2.7.\nIt called home (to evil.com).\nC:\\a b\\x.exe.", three},
		{`["192.0.2.7", "evil.com", "C:\\a b\\x.exe"]`, three},
		{"// from the portal\n```json\n[\"192.0.2.7\", \"evil.com\",\n\"x\", \"C:\\\\a b\\\\x.exe\"]\n```", three + " | line 4"},
		{`{"Event":{"info":"x","Attribute":[{"type":"ip-dst|port","value":"192.0.2.7|80"},{"type":"domain","value":"evil.com"}],` +
			`"Object":[{"Attribute":[{"type":"filename","value":"C:\\a b\\x.exe"},` + "\n" +
			`{"type":"link","value":"https://vendor.com/a"}]}]}}`, three + " | line 2"},

		{"192.0.2.7\n192.0.2.777\n" + md5[2:] + "\nnet user backdoor\nmy file.exe",
			"ip 192.0.2.7 | text net user backdoor | file my file.exe | line 2 | line 3"},
		{"192.0.2.7 sent C:\\a.exe\nThen b.exe ran.\nThey dropped c.exe",
			"ip 192.0.2.7 | text Then b.exe ran. | file They dropped c.exe | line 1 | line 2 | line 3"},
		{"Indicator,Resolved IP,Comment\nevil.com,192.0.2.7,c2\nbad.com,,c2", "domain evil.com | ip 192.0.2.7 | domain bad.com"},
		{"IP;C2 name;Seen on;Reference\n192.0.2.7;evil.com, bad.com;10.0.0.1;https://vendor.com/a\n192.0.2.8;;10.0.0.2;",
			"ip 192.0.2.7 | domain evil.com | domain bad.com | ip 192.0.2.8 | line 2 | line 2"},
		{"ioc,note\n192.0.2.7 (C2),x", "ip 192.0.2.7"},
		{"192.0.2.7 resolved from evil.com", "ip 192.0.2.7 | line 1"},
		{"http://evil.com/a,b;c\nhttp://a.com/,http://b.com/", "url http://evil.com/a,b;c | url http://a.com/ | url http://b.com/"},
		{md5 + "  evil.exe", "md5 " + md5 + " | file evil.exe"},
		{`C:\a.exe, C:\b c.exe`, `path C:\a.exe | path C:\b c.exe`},
		{"type,value\nfilename,evil.com\nservice,Up.dater\nip,unknown host\ntask,\\Updater\nip,\"192.0.2.7, 192.0.2.8\"",
			"file evil.com | text Up.dater | text Updater | ip 192.0.2.7 | ip 192.0.2.8 | line 4"},
		{"type,value\nip,192.0.2.7\nip,\"192.0.2.8\nip,192.0.2.9", "ip 192.0.2.7 | line 3"},
	} {
		if got := read(t, test[0]); got != test[1] {
			t.Errorf("%q:\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}

func TestSTIX(t *testing.T) {
	for _, c := range []struct{ pattern, want string }{
		{`[ipv4-addr:value = '192.0.2.7' OR domain-name:value IN ('a.com', 'b.com')]`, "ip 192.0.2.7 | domain a.com | domain b.com"},
		{`[file:hashes.'SHA-256' = '` + sha256Sum + `' AND file:size = 12]`, "sha256 " + sha256Sum + " | line 2"},
		{`[file:name = 'it\'s OR [x].exe' AND file:parent_directory_ref.path = 'C:\\Temp']`, `path C:\Temp\it's OR [x].exe`},
		{`[windows-registry-key:key = 'HKEY_USERS\\S-1\\Run' AND windows-registry-key:values[*].name = 'Upd']`,
			`registry HKEY_USERS\S-1\Run\Upd`},
		{`[network-traffic:dst_ref.type = 'ipv4-addr' AND network-traffic:dst_ref.value ISSUBSET '192.0.2.0/24'] ` +
			`START t'2024-01-01T00:00:00Z' STOP t'2025-01-01T00:00:00Z'`, "ip 192.0.2.0/24"},
		{`[url:value != 'http://a.com/'] FOLLOWEDBY [file:name NOT IN ('a.exe')] OR [file:name MATCHES '^a']`, "line 2 | line 2 | line 2"},
		{`[process:command_line LIKE '%sekurlsa%']`, "text sekurlsa"},
		{`rule x {}`, "line 2"},
	} {
		pattern, want := c.pattern, c.want
		bundle := fmt.Sprintf(`{"type":"bundle","objects":[{"type":"identity","name":"a.com"},
{"type":"indicator","description":"c.com","pattern":%q}]}`, pattern)
		if got := read(t, bundle); got != want {
			t.Errorf("%s:\n got %s\nwant %s", pattern, got, want)
		}
	}
	got := read(t, `{"type":"bundle","objects":[
		{"type":"ipv6-addr","value":"2001:db8::1"}, {"type":"file","name":"a.exe","hashes":{"MD5":"`+md5+`"}}, `+
		`{"type":"mutex","name":"m.x1"},
		{"type":"observed-data","objects":{"0":{"type":"domain-name","value":"a.com"}}},
		{"type":"indicator","revoked":true,"pattern":"[url:value = 'http://a.com/']"},
		{"type":"indicator","pattern_type":"yara","pattern":"rule x {}"},
		{"type":"autonomous-system","number":1}]}`)
	if want := "ip 2001:db8::1 | md5 " + md5 + " | file a.exe | text m.x1 | domain a.com | line 4 | line 5 | line 6"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestAFileThatIsNoListGetsItsCause(t *testing.T) {
	for cause, content := range map[string]string{
		"workbook": "PK\x03\x04", "XML": "<?xml version", "save it as UTF-8": string(wintype.EncodeUTF16("evil.com\nb.com")),
		"line 2: the JSON": "{\"objects\":[\n{\"type\" 1", "nested deeper": strings.Repeat(`{"objects":`, 99),
		"100,000 entries": "[" + strings.Repeat(`"",`, MaxEntries+1) + `""]`, "64 MiB": strings.Repeat(" ", MaxSize+1),
	} {
		if _, err := Read(strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"type,value\nip,1.2.3.4/9\n", "a.com;x\nhxxp://[::1]:80/a b", `C:\a.exe, %temp%\*\b  HKCU\x\y`,
		`{"pattern":"[file:name IN ('a')]"}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		l, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, i := range l.Indicators {
			m := i.Matcher()
			if lower := strings.ToLower(text); m.In(lower) && m.Near(lower) < 0 {
				t.Errorf("%+v is in the text, but nowhere", i)
			}
			if slices.Contains(m.Needles(), "") {
				t.Errorf("%+v has an empty needle", i)
			}
		}
	})
}
