package record

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/terminal"
)

func sample() *Record {
	r := &Record{
		Kind: "evtx", Time: time.Date(2022, 3, 10, 21, 59, 3, 516350700, time.FixedZone("", 3600)), Host: "WS01", Offset: 4608,
		Length: 16, Recovered: true,
		Source: &Source{ID: "3f9a", Path: `C/a"b.evtx`, SHA256: "ab", Layers: []string{"zip"}, Inputs: []string{"a.LOG1"}},
		Layers: []string{"replay"},
	}
	r.Fields.AddUint("Big", 133908455300649391)
	r.Fields.AddInt("Small", -1)
	r.Fields.AddBool("On", true)
	r.Fields.AddText("Threat Name", `C:\x.exe`)
	r.Fields.AddList("Data", []string{"a", ""})
	r.Fields.AddText("left out", "")
	r.Fields.AddTime("left out", time.Time{})
	r.Fields.AddList("left out", nil)
	return r
}

func TestJSONShape(t *testing.T) {
	const want = `{"id":"3f9a:4608","kind":"evtx","time":"2022-03-10T20:59:03.5163507Z","host":"WS01","recovered":true,` +
		`"source":{"path":"C/a\"b.evtx","sha256":"ab","offset":4608,"length":16,"layers":["zip","replay"],"inputs":["a.LOG1"]},` +
		`"fields":{"Big":133908455300649391,"Small":-1,"On":true,"Threat Name":"C:\\x.exe","Data":["a",""]}}`
	if got := new(Encoder).Append(nil, sample()); string(got) != want {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
	var back Record
	if err := json.Unmarshal([]byte(want), &back); err != nil {
		t.Fatal(err)
	}
	if got := new(Encoder).Append(nil, &back); string(got) != want || back.Get("threatname") != `C:\x.exe` {
		t.Errorf("read back as %s", got)
	}
	if err := json.Unmarshal([]byte(`{"id":"nocolon"}`), &back); err == nil || !strings.Contains(err.Error(), "SOURCE:LOCATOR") {
		t.Errorf("a bad id gives %v", err)
	}
}

func TestAnyTextSurvivesAndCannotSteerATerminal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{
		"plain text ", "a", `\`, `"`, "\n", "\r", "\t", "\x00", "\x1b", "\x1f", " ", "!", "#", "[", "]", "~", "\x7f", "\u009b", "\u202e",
		"\u2028", "é", "😀", "\xff",
	}
	var encoder Encoder
	for range 5000 {
		var text string
		for range 1 + random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		line := encoder.Append(nil,
			&Record{Source: &Source{ID: "s", Path: text}, Host: text, Locator: text, Fields: Fields{{Name: text, Items: []string{text}}}})
		var back Record
		want := string([]rune(text))
		if err := json.Unmarshal(line, &back); err != nil || strings.ContainsFunc(string(line), terminal.Steers) ||
			back.Host != want || back.Locator != want || back.Source.Path != want ||
			!reflect.DeepEqual(back.Fields, Fields{{Name: want, Items: []string{want}}}) {
			t.Fatalf("%q became %s: %v", text, line, err)
		}
	}
}

func TestTimesKeepTheirPrecision(t *testing.T) {
	for nanoseconds, want := range map[int]string{0: "01Z", 100_000_000: "01.1000000Z", 123456789: "01.123456789Z"} {
		if got := FormatTime(time.Date(2024, 5, 17, 13, 45, 1, nanoseconds, time.UTC)); got != "2024-05-17T13:45:"+want {
			t.Errorf("got %s, want it to end in %s", got, want)
		}
	}
	r := sample()
	r.Time = time.Date(30828, 1, 1, 0, 0, 0, 0, time.UTC)
	if strings.Contains(string(new(Encoder).Append(nil, r)), `"time"`) {
		t.Error("a time that RFC 3339 cannot express was written")
	}
}

func TestKeepOutlivesTheParser(t *testing.T) {
	reused := Fields{{Name: "A", Text: "first"}}
	kept := (&Record{Lazy: &reused}).Keep()
	reused[0].Text = "second"
	if kept.Get("a") != "first" || kept.Get("b") != "" {
		t.Errorf("got %v", kept.Fields)
	}
}

func TestMoments(t *testing.T) {
	for text, want := range map[string]string{
		"2024-05-17":                    "2024-05-17T00:00:00Z 24h0m0s",
		" 2024/5/7 3:04 ":               "2024-05-07T03:04:00Z 1m0s",
		"2024.05.17 13:45:01 UTC":       "2024-05-17T13:45:01Z 1s",
		"2024-05-17t13:45:01,25z":       "2024-05-17T13:45:01.25Z 10ms",
		"2024-05-17T13:45:01+02:00":     "2024-05-17T11:45:01Z 1s",
		"2024-05-17 13:45-05":           "2024-05-17T18:45:00Z 1m0s",
		"2024-05-17T13:45:01.1234567Z":  "2024-05-17T13:45:01.1234567Z 100ns",
		"01/02/2024":                    "put the year first",
		"2024-02-30":                    "no date or time of the calendar",
		"2024-05-17 13:45 Europe/Paris": "is not a time",
	} {
		m, err := ParseMoment(text)
		if got := m.Start.Format(time.RFC3339Nano) + " " + m.Width.String(); err == nil && got != want ||
			err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
	if _, to, err := ParsePeriod("", "2024-05-17"); err != nil || FormatTime(to) != "2024-05-17T23:59:59.999999999Z" {
		t.Errorf("the day ends at %v, %v", to, err)
	}
	if _, _, err := ParsePeriod("2024-05-18", "2024-05-17"); err == nil {
		t.Error("a period may end before it starts")
	}
}
