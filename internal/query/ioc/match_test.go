package ioc

import (
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

func TestTokenBoundariesAndNotations(t *testing.T) {
	for _, test := range []struct {
		given     string
		in, notIn []string
	}{
		{"10.0.0.1",
			[]string{
				"10.0.0.1", "from 10.0.0.1.", "10.0.0.1:445", `\\10.0.0.1\c$`, "::ffff:10.0.0.1", "0:0:0:0:0:ffff:a00:1",
				"10.0.0.12;10.0.0.1", "source:10.0.0.1", "u=http%3a%2f%2f10.0.0.1/", "to%2010.0.0.1", "10.0.0.1.txt",
			},
			[]string{
				"10.0.0.12", "110.0.0.1", "10.0.0.1.5", "1.10.0.0.1", "v10.0.0.1", "10.0.0.1.in-addr.arpa", "10.0.0.1a", "::ffff:a00:12",
			}},
		{"172.16.0.0/12", []string{"172.31.255.1", "::ffff:ac10:1"}, []string{"172.32.0.1", "172.16.0"}},
		{"2001:db8::1",
			[]string{
				"2001:DB8:0:0:0:0:0:1", "[2001:0db8::0001]:80", "addr:2001:db8::1", "2001:db8::1%12",
				"2001:db8::1:49152", "to 2001:db8::1.",
			},
			[]string{"2001:db8::12", "2001:db8::1:2", "2001:db8::1g"}},
		{"::1", []string{"::1", "0:0:0:0:0:0:0:1"}, []string{"fe80::1", "std::1x"}},
		{"evil.com",
			[]string{"EVIL.COM", "a.b.evil.com.", "https://evil.com/x", "kim@evil.com", "%2fevil.com", "a\nevil.com\t"},
			[]string{"notevil.com", "not-evil.com", "evil.com.au", "evil.community", "evil.com-cdn.net"}},
		{"bücher.example", []string{"xn--bcher-kva.example", "BÜCHER.example"}, []string{"bucher.example"}},
		{"http://evil.com/a/", []string{"https://evil.com:443/a", "curl evil.com/a/b.exe", "evil.com/a?x"},
			[]string{"evil.com/ab", "x.evil.com/a", "evil.com/a.php", "evil.com:81/a"}},
		{"kim@evil.com", []string{"<Kim@evil.com>"}, []string{"jo.kim@evil.com", "kim@evil.com.au"}},
		{sha1, []string{"SHA1=" + strings.ToUpper(sha1) + ",MD5=", "0000" + sha1, sha1 + ".exe"}, []string{sha1 + "0", "a" + sha1}},
		{"evil.exe", []string{`C:\x\Evil.exe -a`, "EVIL.EXE-1A2B3C4D.pf", "file:_evil.exe"},
			[]string{"devil.exe", "not_evil.exe", "evil.exe.config"}},
		{"Отчёт.doc", []string{`C:\ОТЧЁТ.DOC`}, []string{"мойотчёт.doc"}},
		{`C:\Windows\Temp\a.exe`,
			[]string{
				`"c:\windows\temp\A.EXE" -x`, `\VOLUME{01d8-a2}\WINDOWS\TEMP\A.EXE`, `\Device\HarddiskVolume3\Windows\Temp\a.exe`,
				`%SystemRoot%\Temp\a.exe`,
				`\SystemRoot\Temp\a.exe`, `C:\\Windows\\Temp\\a.exe`, "file:///C:/Windows/Temp/a.exe", `file:_C:\Windows\Temp\a.exe`,
				`\\ws01\C$\Windows\Temp\a.exe`,
			},
			[]string{`D:\Windows\Temp\a.exe`, `C:\old\Windows\Temp\a.exe`, `C:\Temp\a.exe`, `C:\Windows\Temp\a.exe2`, "a.exe"}},
		{`C:\Windows\a.exe`, []string{`%windir%\a.exe`}, []string{`%temp%\a.exe`}},
		{`%APPDATA%\x\a.exe`, []string{`C:\Users\kim\AppData\Roaming\x\a.exe`, `%appdata%\x\a.exe`}, []string{`C:\x\a.exe`}},
		{`C:\Users\<user>\Music\a.exe`, []string{`C:\Users\kim\Music\a.exe`}, []string{`C:\Users\kim\MyMusic\a.exe`}},
		{`C:\ProgramData\Evil\`, []string{`C:\ProgramData\Evil\a.dll`}, []string{`C:\ProgramData\Evil-2`}},
		{`\\files\share\a.exe`, []string{`copy \\FILES\share\a.exe .`}, []string{`\\oldfiles\share\a.exe`}},
		{"/tmp/.x/run", []string{"sh /tmp/.x/run &"}, []string{"/var/tmp/.x/run"}},
		{`HKEY_CURRENT_USER\Software\Run\Updater`,
			[]string{
				`HKU\S-1-5-21-1\Software\Run\Updater`, `\REGISTRY\USER\S-1-5-18\SOFTWARE\Run\Updater`,
				`reg add "HKCU\Software\Run" /f /v "Updater" /d x`, `HKCU:\Software\Run -Name Updater`,
			},
			[]string{`HKLM\Software\Run\Updater`, `HKCU\Software\Run\Updater2`}},
		{`HKLM\SYSTEM\CurrentControlSet\Services\Evil`, []string{`\REGISTRY\MACHINE\SYSTEM\ControlSet001\Services\Evil\Start`}, nil},
		{`HKCR\evilfile\shell`, []string{`HKLM\SOFTWARE\Classes\evilfile\shell`, `HKU\S-1-5_Classes\evilfile\shell`, `HKCR\evilfile\shell`},
			[]string{`HKLM\evilfile\shell`}},
		{`say "PsExec"`, []string{`SAY "psexec"x`}, []string{`essay "psexec"`}},
	} {
		i, err := Parse(test.given, "")
		if err != nil {
			t.Fatal(test.given, err)
		}
		m := i.Matcher()
		for _, value := range slices.Concat(test.in, test.notIn) {
			want := slices.Contains(test.in, value)
			if m.In(strings.ToLower(value)) != want {
				t.Errorf("%s in %q: want %v", test.given, value, want)
			}
			line, _ := (&record.Record{Source: &record.Source{}, Fields: record.Fields{{Name: "f", Text: value}}}).MarshalJSON()
			folded := strings.Map(func(r rune) rune {
				if r >= 'A' && r <= 'Z' {
					return r | 0x20
				}
				return r
			}, string(line))
			if want && !slices.ContainsFunc(m.Needles(), func(needle string) bool { return strings.Contains(folded, needle) }) {
				t.Errorf("%s: none of %q is in %q", test.given, m.Needles(), value)
			}
		}
	}
}
