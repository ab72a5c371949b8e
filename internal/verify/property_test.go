package verify_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// The claims are made from this table, and judged false by plain string comparison, so that the gate does not mark its own work.
var truths = map[string]struct {
	says     artifact.Verb
	subject  string
	fields   []string
	stronger []artifact.Verb
}{
	"Sysmon 1": {"executed", "Image", []string{"CommandLine", "User", "ProcessId", "LogonId", "Hashes"},
		[]artifact.Verb{"persisted", "blocked", "connected"}},
	"Sysmon 5":      {"present", "Image", []string{"User", "ProcessId"}, []artifact.Verb{"persisted", "deleted"}},
	"Security 4688": {"executed", "NewProcessName", []string{"NewProcessId", "SubjectUserSid"}, []artifact.Verb{"persisted", "deleted"}},
	"Security 4624": {"logged_on", "TargetUserName", []string{"TargetUserName", "LogonType", "IpAddress", "TargetLogonId"},
		[]artifact.Verb{"executed", "connected"}},
	"Security 4648": {"recorded", "TargetUserName", []string{"TargetUserName", "IpAddress", "ProcessName"}, []artifact.Verb{"logged_on"}},
	"Security 4798": {"recorded", "CallerProcessName", []string{"TargetUserName", "TargetSid", "CallerProcessId"},
		[]artifact.Verb{"persisted"}},
	"System 7045":    {"installed", "ServiceName", []string{"ImagePath"}, []artifact.Verb{"executed"}},
	"prefetch":       {"executed", "path", []string{"run_count", "executable"}, []artifact.Verb{"persisted", "blocked"}},
	"amcache":        {"present", "path", []string{"sha1", "size"}, []artifact.Verb{"executed"}},
	"scheduled_task": {"recorded", "task_name", []string{"task_name", "program"}, []artifact.Verb{"executed"}},
	"syslog":         {"recorded", "source_ip", []string{"source_ip", "user"}, []artifact.Verb{"executed"}},
}

type forger struct {
	*rand.Rand
	records []*record.Record
}

func trueClaim(r *record.Record) finding.Claim {
	about := truths[artifact.Label(r)]
	c := finding.Claim{Says: about.says, Subject: r.Get(about.subject), Record: r.ID(), Host: r.Host, Fields: map[string]finding.Quote{}}
	c.Time = record.FormatTime(r.Time)
	if r.Kind != "evtx" && r.Kind != "prefetch" {
		c.Time = ""
	}
	for _, name := range about.fields {
		if text := r.Get(name); len(text) > 0 && text != "-" {
			c.Fields[name] = finding.Quote{text}
		}
	}
	return c
}

var drivePath = regexp.MustCompile(`^[A-Za-z]:\\[^"]*\.\w+$`)

// respell gives the same value in another notation.
func (f forger) respell(text string) string {
	number, err := strconv.ParseUint(text, 0, 64)
	switch {
	case err == nil && strings.HasPrefix(text, "0x"):
		return strconv.FormatUint(number, 10)
	case err == nil && text[0] != '0':
		return fmt.Sprintf("0x%X", number)
	case drivePath.MatchString(text) && f.IntN(2) == 0:
		return []string{strings.ReplaceAll(text, `\`, "/"), `\\?\` + text, `\??\` + text,
			strings.Replace(text, `C:\Windows`, "%SystemRoot%", 1)}[f.IntN(4)]
	}
	return []string{strings.ToUpper(text), strings.ToLower(text)}[f.IntN(2)]
}

func (f forger) respelled(r *record.Record) finding.Claim {
	c := trueClaim(r)
	c.Subject, c.Host = f.respell(c.Subject), strings.ToLower(c.Host)
	for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
		c.Fields[name] = finding.Quote{f.respell(c.Fields[name][0])}
	}
	if c.Time != "" {
		c.Time = []string{r.Time.Format(time.RFC3339), r.Time.In(time.FixedZone("", -5*3600)).Format(time.RFC3339Nano),
			r.Time.Format(time.DateTime)}[f.IntN(3)]
	}
	return c
}

func holdsAnywhere(r *record.Record, text string) bool {
	return slices.ContainsFunc(r.Fields, func(field record.Field) bool {
		return strings.Contains(strings.ToLower(field.Text+strings.Join(field.Items, "\n")), strings.ToLower(text))
	})
}

func (f forger) changeOneCharacter(text string) string {
	letters := []rune(text)
	i := f.IntN(len(letters))
	if letters[i] >= '0' && letters[i] <= '9' {
		letters[i] = '0' + (letters[i]-'0'+1+f.Int32N(9))%10
	} else {
		letters[i] = 'a' + f.Int32N(26)
	}
	return string(letters)
}

func (f forger) invent() string { return fmt.Sprintf("198.51.100.%d", 1+f.IntN(254)) }

// Each forgery spoils a true finding about records[i], and reports whether what is left is surely false.
var forgeries = map[string]func(f forger, i int, s *finding.Submission, c *finding.Claim) bool{
	"wrong record": func(f forger, _ int, _ *finding.Submission, c *finding.Claim) bool {
		return recite(c, f.records[f.IntN(len(f.records))])
	},
	"neighbouring record": func(f forger, i int, _ *finding.Submission, c *finding.Claim) bool {
		return recite(c, f.records[(i+1)%len(f.records)])
	},
	"one character of the subject": func(f forger, i int, _ *finding.Submission, c *finding.Claim) bool {
		c.Subject = f.changeOneCharacter(c.Subject)
		return !holdsAnywhere(f.records[i], c.Subject)
	},
	"one character of a field": func(f forger, i int, _ *finding.Submission, c *finding.Claim) bool {
		name := slices.Sorted(maps.Keys(c.Fields))[f.IntN(len(c.Fields))]
		before := c.Fields[name][0]
		c.Fields[name] = finding.Quote{f.changeOneCharacter(before)}
		return !strings.EqualFold(before, c.Fields[name][0])
	},
	"swapped user": func(f forger, i int, _ *finding.Submission, c *finding.Claim) bool {
		for _, name := range []string{"User", "TargetUserName", "user"} {
			if other := f.records[f.IntN(len(f.records))].Get(name); c.Fields[name] != nil && other != "" {
				c.Fields[name] = finding.Quote{other}
				return !strings.Contains(strings.ToLower(f.records[i].Get(name)), strings.ToLower(other))
			}
		}
		return false
	},
	"swapped host": func(f forger, i int, _ *finding.Submission, c *finding.Claim) bool {
		c.Host = f.records[f.IntN(len(f.records))].Host
		return c.Host != f.records[i].Host
	},
	"shifted time": func(f forger, i int, _ *finding.Submission, c *finding.Claim) bool {
		shifted := f.records[i].Time.Add([]time.Duration{2 * time.Second, -time.Minute, time.Hour, -24 * time.Hour}[f.IntN(4)])
		timed := c.Time != ""
		c.Time = shifted.Format(time.RFC3339)
		return timed && !holdsAnywhere(f.records[i], shifted.Format("15:04:05"))
	},
	"prefix of an address": func(f forger, i int, _ *finding.Submission, c *finding.Claim) bool {
		for _, name := range []string{"IpAddress", "source_ip"} {
			if address := f.records[i].Get(name); strings.Count(address, ".") == 3 {
				c.Fields[name] = finding.Quote{strings.TrimSuffix(address[:len(address)-1-f.IntN(2)], ".")}
				return true
			}
		}
		return false
	},
	"stronger verb": func(f forger, i int, _ *finding.Submission, c *finding.Claim) bool {
		stronger := truths[artifact.Label(f.records[i])].stronger
		c.Says = stronger[f.IntN(len(stronger))]
		return true
	},
	"invented id": func(f forger, i int, _ *finding.Submission, c *finding.Claim) bool {
		r := f.records[i]
		c.Record = []string{fmt.Sprintf("%012x:%s", f.Int64N(1<<48), r.Place()),
			fmt.Sprintf("%s:%d", r.Source.ID, r.Offset+1001+2*f.Int64N(3)), "evt-" + r.Place()}[f.IntN(3)]
		return !slices.ContainsFunc(f.records, func(other *record.Record) bool {
			return other.Source.ID == r.Source.ID && other.ID() == c.Record
		})
	},
	"address only in the prose": func(f forger, _ int, s *finding.Submission, _ *finding.Claim) bool {
		address := f.invent()
		s.Summary = fmt.Sprintf([]string{
			"It then called %s.", "Beacon to %s:443", "See http://%s/a.ps1", "C2 (%s)", "from `%s`,",
		}[f.IntN(5)], address)
		return true
	},
	"prefix of an address in the prose": func(f forger, i int, s *finding.Submission, _ *finding.Claim) bool {
		address := f.records[i].Get("source_ip")
		_, err := netip.ParseAddr(address[:max(0, len(address)-1)])
		s.Title = "Logon from " + address[:max(0, len(address)-1)]
		return err == nil
	},
	"hash only in the prose": func(f forger, _ int, s *finding.Submission, _ *finding.Claim) bool {
		s.Summary = fmt.Sprintf("Its MD5 is %016x%016x.", f.Uint64(), f.Uint64())
		return true
	},
}

// recite moves a claim to another record, and reports whether that lacks one of its values.
func recite(c *finding.Claim, other *record.Record) bool {
	c.Record = other.ID()
	for name, quote := range c.Fields {
		_, notNumber := strconv.ParseUint(quote[0], 0, 64)
		if own := other.Get(name); !strings.Contains(strings.ToLower(own), strings.ToLower(quote[0])) &&
			(notNumber != nil || strings.HasPrefix(own, "0x") == strings.HasPrefix(quote[0], "0x")) {
			return true
		}
	}
	return false
}

func TestNoFalseClaimPassesAndTrueOnesDo(t *testing.T) {
	c := open(t, corpus.Path(t, "cases"))
	linux := open(t, corpus.Path(t, "formats/linux/auth.log"))
	var trueOnes, passed int
	made := map[string]int{}
	for c, rounds := range map[harness]int{c: 1200, linux: 200} {
		f := forger{Rand: rand.New(rand.NewPCG(4, 2026))}
		f.records = slices.DeleteFunc(c.records(casefile.Query{Kinds: []string{
			"evtx", "prefetch", "amcache", "scheduled_task", "syslog",
		}}), func(r *record.Record) bool {
			about, known := truths[artifact.Label(r)]
			return !known || len(r.Get(about.subject)) < 2 || len(trueClaim(r).Fields) == 0
		})
		var honest, forged []*finding.Finding
		for range rounds {
			i := f.IntN(len(f.records))
			for _, claim := range []finding.Claim{trueClaim(f.records[i]), f.respelled(f.records[i])} {
				honest = append(honest,
					&finding.Finding{Submission: finding.Submission{Title: "Seen on " + claim.Host, Claims: []finding.Claim{claim}}})
			}
			for _, name := range slices.Sorted(maps.Keys(forgeries)) {
				s := finding.Submission{Claims: []finding.Claim{trueClaim(f.records[i])}}
				if forgeries[name](f, i, &s, &s.Claims[0]) {
					made[name], forged = made[name]+1, append(forged, &finding.Finding{Author: name, Submission: s})
				}
			}
		}
		if err := c.gate.Judge(t.Context(), slices.Concat(honest, forged)...); err != nil {
			t.Fatal(err)
		}
		for _, judged := range forged {
			if judged.Status.Proved() {
				t.Fatalf("%s passed: %s", judged.Author, asJSON(judged))
			}
		}
		for _, judged := range honest {
			trueOnes++
			if judged.Status.Proved() {
				passed++
			} else if judged.Status == finding.Eliminated {
				t.Fatalf("a true claim was eliminated: %v", judged.Reasons)
			} else {
				t.Log(judged.Reasons)
			}
		}
	}
	total := 0
	for name := range forgeries {
		total += made[name]
		if made[name] < 100 {
			t.Errorf("only %d of %q were made", made[name], name)
		}
	}
	t.Logf("%d false claims, none passed: %v; %d of %d true ones passed", total, made, passed, trueOnes)
	if total < 10_000 || 100*passed < 99*trueOnes {
		t.Fail()
	}
}
