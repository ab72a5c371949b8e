package artifact

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

func logged(provider, channel, id string, pairs ...string) *record.Record {
	r := &record.Record{Kind: windowsKind}
	for pair := range slices.Chunk(append([]string{"Provider_Name", provider, ChannelField, channel, EventIDField, id}, pairs...), 2) {
		r.Fields.AddText(pair[0], pair[1])
	}
	return r
}

func securityEvent(id string, pairs ...string) *record.Record {
	return logged(Auditing, SecurityChannel, id, pairs...)
}

func TestRecordsInWords(t *testing.T) {
	for want, r := range map[string]*record.Record{
		`Logon: CORP\kim, over Remote Desktop, from 203.0.113.9`: securityEvent("4624", "TargetUserName", "kim", "TargetDomainName", "CORP",
			"LogonType", "10", "IpAddress", "203.0.113.9", "WorkstationName", "THIS-HOST"),
		"Logon failed: kim, over the network, from 203.0.113.9 (kali), account locked out": securityEvent("4625", "TargetUserName", "kim",
			"LogonType", "3", "IpAddress", "203.0.113.9", "WorkstationName", "kali", "Status", "0xC0000234", "SubStatus", "0x0"),
		"Kerberos pre-authentication failed: kim, wrong password": securityEvent("4771", "TargetUserName", "kim", "Status", "0x18"),
		`Process start: svchost -k x, image C:\Temp\svchost.exe, as kim`: securityEvent("4688", "NewProcessName", `C:\Temp\svchost.exe`,
			"CommandLine", "svchost\r\n -k x", "SubjectUserName", "kim"),
		`Access to a process: lsass.exe, by a.exe, right to read memory + query limited information`: logged(Sysmon, SysmonChannel, "10",
			"SourceImage", "a.exe", "TargetImage", "lsass.exe", "GrantedAccess", "0x1010"),
		"Account lockout: kim, from WS07": securityEvent("4740", "TargetUserName", "kim", "TargetDomainName", "WS07"),
		"Backup: Volume C":                logged("Backup", ApplicationChannel, "1", "Volume", "C"),
		// Anyone can write to Application under any provider's name.
		"Security-Auditing: TargetUserName kim": logged(Auditing, ApplicationChannel, "4740", "TargetUserName", "kim"),
	} {
		if got := Describe(r); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestEveryActionHasWords(t *testing.T) {
	for _, kind := range kinds {
		for _, m := range kind.Shows {
			if actionWordings[m.Action].title == "" && m.Action != event.Other {
				t.Errorf("%s has no entry in actionWordings", m.Action)
			}
		}
	}
}

func TestCodesAreDecodedAndNothingElseIs(t *testing.T) {
	for want, r := range map[string]*record.Record{
		"[{LogonType network} {ImpersonationLevel impersonation}]": securityEvent("4624", "LogonType", "3", "ImpersonationLevel", "%%1833"),
		"[{AccessMask write data + delete + 0x400} {AccessList delete + %%9}]": securityEvent("4663", "ObjectType", "File",
			"AccessMask", "0x10402", "AccessList", "%%1537\r\n\t\t%%9\r\n"),
		"[{UserAccountControl account disabled (off) + password never expires (on)}]": securityEvent("4738",
			"UserAccountControl", "\r\n\t\t%%2048\r\n\t\t%%2089"),
		"[{AccessMask use an extended right} {Properties use an extended right + replicate all changes, with secrets}]": securityEvent("4662",
			"ObjectServer", "DS", "AccessMask", "0x100", "Properties", "%%7688 {1131F6AD-9c07-11d1-f79f-00c04fc2dcd2}"),
		"[{Status no such user}]": securityEvent("4768", "Status", "0x6", "CommandLine", "for %%1833 in (x)"),
		"[]":                      logged(windowsPrefix+"Shell-Core", "Shell", "62170", "LogonType", "8", "Reason", "%%1833"),
	} {
		if got := fmt.Sprint(Decoded(r)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestOnlyTheSameActionIsARepeat(t *testing.T) {
	essence := func(r *record.Record) []byte { return Word(r, Events(r)).AppendEssence(nil, Describe(r)) }
	run := func(pid, command string) []byte {
		return essence(securityEvent("4688", "NewProcessId", pid, "CommandLine", command))
	}
	other := func(fifth string) []byte {
		return essence(logged("A", "B", "1", "a", "1", "b", "2", "c", "3", "d", "4", "e", fifth))
	}
	long := strings.Repeat("x", 2000)
	if !bytes.Equal(run("1", long), run("2", long)) || bytes.Equal(run("1", long+"a"), run("1", long+"b")) || bytes.Equal(other("a"), other("b")) {
		t.Error("a process id parts repeats, or a value that the words leave out does not")
	}
}
