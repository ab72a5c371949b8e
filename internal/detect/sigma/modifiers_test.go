package sigma

import (
	"encoding/base64"
	"strings"
	"testing"
	"unicode"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

func b64(text string) string  { return base64.StdEncoding.EncodeToString([]byte(text)) }
func wide(text string) string { return string(wintype.EncodeUTF16(text)) }

func TestSelections(t *testing.T) {
	type events []string // each is pairs with " & " between
	for _, c := range []struct {
		selection string
		yes, no   events
	}{
		{`{A: whoami}`, events{"A=whoami", "a=WHOAMI", "A=x & A=whoami"}, events{"A=whoami2", "A=a whoami", "B=whoami"}},
		{`{A: ÉCOLE}`, events{"A=école"}, events{"A=ecole"}},
		{`{A: [x, y], B: z}`, events{"A=x & B=z", "A=y & B=z"}, events{"A=x", "A=z & B=z"}},
		{`[{A: x}, {B: y}]`, events{"A=x", "B=y"}, events{"A=y"}},
		{`{ThreatName: x}`, events{"Threat Name=x"}, events{"Threat=x"}},
		{`{'Data[2]': b}`, events{"Data=a & Data=b"}, events{"Data=b & Data=a"}},
		{`{A: 0x10}`, events{"A=0x10", "A=16"}, events{"A=10"}},
		{`{A: '16'}`, events{"A=16"}, events{"A=0x10"}},
		{`{A: true}`, events{"A=true"}, events{"A=false"}},
		{`{Level: High}`, events{"Level=4 & Data_Level=High"}, events{"Level=4"}},

		{`{A: 'a*c'}`, events{"A=ac", "A=a\nb c", "A=acac"}, events{"A=acb", "A=bac"}},
		{`{A: 'a?c'}`, events{"A=abc", "A=aéc", "A=a😀c"}, events{"A=ac", "A=abbc"}},
		{`{A: '*'}`, events{"A=", "A=x"}, events{"B=x"}},
		{`{A: 'a\*\?'}`, events{"A=a*?"}, events{"A=abc"}},
		{`{A: 'C:\Temp\\*'}`, events{`A=C:\Temp\x`}, events{`A=C:\Temp*`}},
		{`{A: '\\\\host\'}`, events{`A=\\host\`}, events{`A=\host\`}},

		{`{A: ''}`, events{"A="}, events{"A= ", "B="}},
		{`{A: null}`, events{"B=x"}, events{"A=", "A=null"}},
		{`{A: 'null'}`, events{"A=null"}, events{"B=x"}},
		{`{A|exists: true}`, events{"A=", "A=x"}, events{"B=x"}},
		{`{A|exists: false}`, events{"B=x"}, events{"A="}},

		{`{A|contains: bc}`, events{"A=abcd", "A=BC"}, events{"A=b c", "A=b & A=c"}},
		{`{A|contains: 'b*d'}`, events{"A=abcde"}, events{"A=db"}},
		{`{A|startswith: ab}`, events{"A=abc"}, events{"A=cab"}},
		{`{A|endswith: '\net.exe'}`, events{`A=C:\NET.EXE`}, events{`A=C:\net.exe.bak`, `A=C:\dotnet.exe`}},
		{`{A|contains|all: [a, b]}`, events{"A=ba"}, events{"A=aa"}},
		{`{A|cased: Ab}`, events{"A=Ab"}, events{"A=ab"}},
		{`{A|contains|cased: É}`, events{"A=xÉ"}, events{"A=xé"}},
		{`{A|neq: [x, y]}`, events{"A=z"}, events{"A=X", "A=y"}},
		{`{A|contains|windash: ' -enc '}`, events{"A=p -enc x", "A=p /ENC x", "A=p –enc x", "A=p —enc x", "A=p ―enc x"},
			events{"A=p _enc x"}},
		{`{A|contains: ' -enc '}`, events{"A=p -enc x"}, events{"A=p /enc x"}},
		{`{A|expand: '100\%'}`, events{"A=100%"}, events{`A=100\%`}},

		{`{A|re: 'ab+c'}`, events{"A=xabbcx"}, events{"A=ABC", "A=ac"}},
		{`{A|re|i: '^ab+c$'}`, events{"A=ABBC"}, events{"A=x\nabc"}},
		{`{A|re|m: '^abc$'}`, events{"A=x\nabc\ny"}, events{"A=xabc"}},
		{`{A|re|s: 'a.c'}`, events{"A=a\nc"}, events{"A=ac"}},
		{`{A|re: 'a.c'}`, events{"A=abc"}, events{"A=a\nc"}},
		{`{A|re: '(foo|\d{3})x?'}`, events{"A=foo", "A=123"}, events{"A=12x"}},

		{`{A|base64: whoami}`, events{"A=" + b64("whoami")}, events{"A=whoami"}},
		{`{A|base64offset|contains: 'http://'}`, events{"A=" + b64("http://x"), "A=" + b64("1http://"), "A=" + b64("12http://xy")},
			events{"A=" + b64("https:/")}},
		{`{A|wide|base64offset|contains: IEX}`, events{"A=" + b64(wide("IEX x")), "A=" + b64(wide(";IEX")), "A=" + b64(wide("a;IEX("))},
			events{"A=" + b64("IEX x")}},
		{`{A|utf16le|base64: ü}`, events{"A=" + b64("\xfc\x00")}, events{"A=" + b64("ü")}},
		{`{A|utf16be|base64: ab}`, events{"A=" + b64("\x00a\x00b")}, events{"A=" + b64(wide("ab"))}},
		{`{A|utf16|base64: ab}`, events{"A=" + b64("\xff\xfea\x00b\x00")}, events{"A=" + b64(wide("ab"))}},
		{`{A|windash|base64: '-x'}`, events{"A=" + b64("-x"), "A=" + b64("/x"), "A=" + b64("–x")}, events{"A=" + b64("+x")}},

		{`{A|lt: 10}`, events{"A=9", "A=-1", "A=0x9"}, events{"A=10", "A=x", "A=", "B=1"}},
		{`{A|lte: 10}`, events{"A=10"}, events{"A=10.5"}},
		{`{A|gt: 10}`, events{"A=11", "A=0x10"}, events{"A=10", "A=Inf"}},
		{`{A|gte: 10}`, events{"A=10"}, events{"A=9"}},
		{`{A|cidr: 10.0.0.0/8}`, events{"A=10.2.3.4", "A=::ffff:10.0.0.1"}, events{"A=110.0.0.1", "A=-"}},
		{`{A|cidr: 'fe80::/10'}`, events{"A=fe80::1%12", "A=FE80:0:0:0:0:0:0:1"}, events{"A=::1"}},
		{`{A|minute: 45}`, events{"A=2024-05-17T13:45:01.1Z", "A=2024-05-17 13:45:01.123"}, events{"A=2024-05-17T13:46:45Z", "A=45"}},
		{`{A|hour|gte: 22}`, events{"A=2024-05-17T23:00:00Z"}, events{"A=2024-05-23T13:00:00Z"}},
		{`{A|day: 17}`, events{"A=2024-05-17T13:45:01Z"}, events{"A=2024-05-18T17:17:17Z"}},
		{`{A|week: 20}`, events{"A=2024-05-17T13:45:01Z"}, events{"A=2024-05-20T13:45:01Z"}},
		{`{A|month: 5}`, events{"A=2024-05-17T13:45:01Z"}, events{"A=2024-06-05T05:05:05Z"}},
		{`{A|year|lt: 2020}`, events{"A=2019-05-17T13:45:01Z"}, events{"A=2024-05-17T13:45:01Z", "A=never"}},

		{`{A|fieldref: B}`, events{"A=x & B=X"}, events{"A=B", "A=x & B=y", "C=x"}},
		{`{A|fieldref|endswith: B}`, events{"A=xy & B=y"}, events{"A=xy & B=x"}},
		{`{A|fieldref|neq: B}`, events{"A=x & B=y"}, events{"A=x & B=x"}},

		{`[mimikatz, 'lsadump::']`, events{"A=run MIMIKATZ now", "B=x & B=lsadump::sam", "A=é mimi\u212aatz"},
			events{"mimikatz=x", "A=mimi & B=katz", "A=é"}},
		{`[ab, 'q*j']`, events{"A=xaby", "A=qxj"}, events{"A=q & B=j"}},
		{`[пароль, secret]`, events{"A=ПАРОЛЬ", "A=Secret"}, events{"A=паро"}},
		{`{'|all': [first, second]}`, events{"A=first & B=second"}, events{"A=first"}},
	} {
		engine := engineOf(t, rule("r", "service: security", "s: "+c.selection+", condition: s"))
		for want, list := range map[string]events{"r": c.yes, "": c.no} {
			for _, pairs := range list {
				if got := fired(engine, security("1", strings.Split(pairs, " & ")...)); got != want {
					t.Errorf("%s on %q: fired %q, want %q", c.selection, pairs, got, want)
				}
			}
		}
	}
}

func TestConditions(t *testing.T) {
	for condition, want := range map[string]func(a, b, c, hidden bool) bool{
		"sel_a or sel_b and c":             func(a, b, c, _ bool) bool { return a || b && c },
		"(sel_a or sel_b) and c":           func(a, b, c, _ bool) bool { return (a || b) && c },
		"not sel_a and sel_b":              func(a, b, _, _ bool) bool { return !a && b },
		"NOT(sel_a AND not sel_b) or _x":   func(a, b, _, x bool) bool { return !a || b || x },
		"c and not 1 of sel_*":             func(a, b, c, _ bool) bool { return c && !a && !b },
		"all of sel* or not all of *_*":    func(a, b, _, x bool) bool { return a && b || !a || !b || !x },
		"all of them":                      func(a, b, c, _ bool) bool { return a && b && c },
		"1 of them":                        func(a, b, c, _ bool) bool { return a || b || c },
		"[sel_a and sel_b, c and not  _x]": func(a, b, c, x bool) bool { return a && b || c && !x },
	} {
		engine := engineOf(t, rule("r", "service: security", "sel_a: {A: 1}, sel_b: {B: 1}, c: {C: 1}, _x: {X: 1}, condition: "+condition))
		for bits := range 16 {
			pair := func(name string, bit int) string { return name + "=" + string(rune('0'+bits>>bit&1)) }
			got := fired(engine, security("1", pair("A", 0), pair("B", 1), pair("C", 2), pair("X", 3))) == "r"
			if got != want(bits&1 != 0, bits&2 != 0, bits&4 != 0, bits&8 != 0) {
				t.Errorf("%s with %04b: got %v", condition, bits, got)
			}
		}
	}
}

func TestPrefilterKnowsEveryLetterThatFoldsToASCII(t *testing.T) {
	var want, got string
	for r := rune(0x80); r <= unicode.MaxRune; r++ {
		if (folding{letterCase: true}).rune(r) < 0x80 {
			want += string(r)
		}
	}
	for _, letter := range foldToASCII {
		got += string(letter)
	}
	if got != want {
		t.Errorf("got %+q, want %+q", got, want)
	}
}
