package activity

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

var noon = time.Date(2025, 3, 3, 12, 0, 0, 0, time.UTC)

// made reads "kind ¦ name=value ¦ ...". An event is of Security auditing unless it says otherwise.
func made(line string) *record.Record {
	parts := strings.Split(line, " ¦ ")
	r := &record.Record{Kind: parts[0], Host: "WS01", Time: noon}
	for _, part := range append(parts[1:], "Provider_Name=Microsoft-Windows-Security-Auditing", "Channel=Security") {
		name, value, _ := strings.Cut(part, "=")
		r.Fields.AddText(name, value)
	}
	return r
}

func TestWhatRecordsShow(t *testing.T) {
	const logon = `evtx ¦ EventID=4624 ¦ TargetDomainName=CORP ¦ `
	const share = `evtx ¦ EventID=5145 ¦ SubjectUserName=kim ¦ IpAddress=10.0.0.9 ¦ ShareName=`
	const sysmon = `Provider_Name=Microsoft-Windows-Sysmon ¦ Channel=Microsoft-Windows-Sysmon/Operational ¦ `
	md5, sha1 := strings.Repeat("A", 32), strings.Repeat("B", 40)
	for line, want := range map[string]string{
		logon + `TargetUserName=kim ¦ LogonType=3 ¦ IpAddress=::ffff:10.0.0.9 ¦ WorkstationName=-`:    `network CORP\kim 10.0.0.9`,
		logon + `TargetUserName=kim ¦ LogonType=3 ¦ IpAddress=- ¦ WorkstationName=WS09`:               `network CORP\kim WS09`,
		logon + `TargetUserName=kim ¦ LogonType=10 ¦ IpAddress=fe80::1%4 ¦ WorkstationName=WS01`:      `remote_desktop CORP\kim fe80::1`,
		logon + `TargetUserName=kim ¦ LogonType=7 ¦ IpAddress=127.0.0.1`:                              ``,
		logon + `TargetUserName=kim ¦ LogonType=3 ¦ IpAddress=::1 ¦ WorkstationName=WS01`:             ``,
		logon + `TargetUserName=ws09$ ¦ LogonType=3 ¦ IpAddress=10.0.0.9`:                             `peer_address 10.0.0.9 WS09`,
		logon + `TargetUserName=ANONYMOUS ¦ TargetUserSid=S-1-5-7 ¦ LogonType=3 ¦ IpAddress=10.0.0.9`: ``,
		logon + `TargetUserName=kim ¦ LogonType=3 ¦ IpAddress=10.0.0.9 ¦ Provider_Name=Another`:       ``,
		share + `\\*\C$`:     `admin_share kim 10.0.0.9`,
		share + `\\*\admin$`: `admin_share kim 10.0.0.9`,
		share + `\\*\IPC$`:   ``,
		share + `\\*\C$ ¦ Keywords=0x8010000000000000`:                          ``,
		`evtx ¦ EventID=4648 ¦ TargetUserName=kim ¦ TargetServerName=localhost`: ``,
		`evtx ¦ EventID=4648 ¦ TargetUserName=kim ¦ TargetServerName=fs01.corp`: `explicit_credentials kim ` +
			`fs01.corp`,
		`evtx ¦ EventID=4769 ¦ TargetUserName=kim@CORP ¦ ServiceName=FS01$ ¦ IpAddress=10.0.0.9 ¦ Status=0x0`: `kerberos_ticket CORP\kim ` +
			`10.0.0.9 FS01`,
		`evtx ¦ EventID=4769 ¦ TargetUserName=kim@CORP ¦ ServiceName=FS01$ ¦ IpAddress=10.0.0.9 ¦ Status=0x20`: ``,
		`evtx ¦ EventID=4768 ¦ TargetUserName=WS09$ ¦ ServiceName=krbtgt ¦ IpAddress=10.0.0.9 ¦ Status=0x0`:    `peer_address 10.0.0.9 WS09`,
		`syslog ¦ event=logon ¦ user=root ¦ source_ip=10.0.0.9`:                                                `ssh root 10.0.0.9`,
		`syslog ¦ event=logon ¦ user=system ¦ source_ip=10.0.0.9`:                                              `ssh system 10.0.0.9`,
		logon + `TargetUserName=kim ¦ LogonType=3 ¦ IpAddress=10.0.0.9 ¦ Channel=Application`:                  ``,
		`syslog ¦ event=logon_failed ¦ user=root ¦ source_ip=10.0.0.9`:                                         ``,
		`utmp ¦ type=user_process ¦ user=root ¦ source_ip=10.0.0.9 ¦ failed=true`:                              ``,
		`host_setting ¦ name=ip_address ¦ value=10.0.0.1, 10.0.0.2`: `own_address 10.0.0.1 ` +
			`own_address 10.0.0.2`,
		`evtx ¦ EventID=1 ¦ ` + sysmon + `Image=a.exe ¦ Hashes=MD5=` + md5 + `,SHA1=` + sha1 + `,IMPHASH=0C`: `hash sha1:` +
			strings.ToLower(sha1) + ` a.exe`,
		`evtx ¦ EventID=4698 ¦ TaskName=\Up ¦ TaskContent=<Exec><Command>"C:\a&amp;b.exe"</Command></Exec>`:      `task \Up C:\a&b.exe`,
		`evtx ¦ EventID=4616 ¦ PreviousTime=2025-03-03T12:00:00Z ¦ NewTime=2025-03-03T12:00:02Z`:                 ``,
		`evtx ¦ EventID=4616 ¦ PreviousTime=2025-03-03T12:00:00.5000000Z ¦ NewTime=2025-03-03T09:00:00.5000000Z`: `-3h0m0s`,
	} {
		var c Collector
		c.Add(made(line))
		s, got := c.Summary(), ""
		for _, trace := range s.Traces {
			got += fmt.Sprintln(trace.Type, trace.Account, trace.Address, trace.Peer)
		}
		for _, item := range s.Items {
			got += fmt.Sprintln(item.Kind, item.Name, item.Value)
		}
		for _, change := range s.Clock {
			got += fmt.Sprintln(change.To.Sub(change.From))
		}
		if got = strings.Join(strings.Fields(got), " "); got != want {
			t.Errorf("%s\ngives %q, want %q", line, got, want)
		}
	}
}

func TestABusyPairIsThinnedAlikeInAnyOrder(t *testing.T) {
	var records []*record.Record
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 5000 {
		r := made(fmt.Sprintf("syslog ¦ event=logon ¦ user=u%d ¦ source_ip=10.0.0.9", min(1, i%1000)))
		r.Offset, r.Time = int64(i), noon.Add(time.Duration(i+random.IntN(2))*time.Minute)
		records = append(records, r)
	}
	var want []byte
	for range 5 {
		var whole Collector
		for rest := records; len(rest) > 0; {
			var part Collector
			n := min(len(rest), 1+random.IntN(1500))
			for _, r := range rest[:n] {
				part.Add(r)
			}
			whole.Merge(&part)
			rest = rest[n:]
		}
		s := whole.Summary()
		if rare, busy := s.Traces[0], s.Traces[1]; len(rare.Seen) != 5 || busy.Count != 4995 || len(busy.Seen) > SSH.room() ||
			busy.Seen[0].Time.After(noon.Add(2*time.Minute)) {
			t.Fatalf("the rare pair has %d sightings, and the busy one %d of %d", len(rare.Seen), len(busy.Seen), busy.Count)
		}
		got, err := json.Marshal(s)
		if err != nil || want != nil && string(got) != string(want) {
			t.Fatalf("%v: %s\nwant %s", err, got, want)
		}
		want = got
		random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
	}
}

func TestASummaryIsBoundedAndSaysWhatItDropped(t *testing.T) {
	var c Collector
	const pairs, each = maxPairsOfType + 10, 8
	r := &record.Record{Host: "WS01"}
	for i := range pairs * each {
		r.Time = noon.Add(time.Duration(i) * time.Second)
		c.note(r, LogonPair{Type: Network, Account: fmt.Sprint(i % pairs)})
	}
	c.note(r, LogonPair{Type: RemoteDesktop, Account: strings.Repeat("é", 1000)})
	s, sightings := c.Summary(), 0
	for _, trace := range s.Traces {
		sightings += len(trace.Seen)
	}
	if last := s.Traces[len(s.Traces)-1]; len(s.Traces) != maxPairsOfType+1 || s.Dropped != 10*each || sightings > maxSightings ||
		len(last.Account) > maxText+len("…") {
		t.Errorf("%d pairs with %d sightings, and %d dropped", len(s.Traces), sightings, s.Dropped)
	}
}
