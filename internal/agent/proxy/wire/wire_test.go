package wire

import (
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

func randomValue(r *rand.Rand, depth int) string {
	leaves := []string{"133908455300649391", "1.10", "-0", "1e400", `"<\ud800\u00e9\n"`, `"é"`, "null", "true"}
	if depth == 0 || r.IntN(3) == 0 {
		return leaves[r.IntN(len(leaves))]
	} else if r.IntN(2) == 0 {
		return "[" + randomValue(r, depth-1) + ", " + randomValue(r, depth-1) + "]"
	}
	return `{"z":` + randomValue(r, depth-1) + `,"a":` + randomValue(r, depth-1) + "}"
}

func TestValuesSurviveAnEdit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		value := randomValue(r, 4)
		m, err := Parse([]byte("{\n" + `"id":"7","result":{"b":` + value + `,"a":[` + "\r\n" + `]}}`))
		if err != nil {
			t.Fatal(err)
		}
		result, _ := ParseObject(m.Result)
		m.Result = result.With("c", json.RawMessage("1")).Raw()
		if got, want := string(m.Line()), `{"jsonrpc":"2.0","id":"7","result":{"b":`+value+`,"a":[  ],"c":1}}`+"\n"; got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestEvents(t *testing.T) {
	var got []string
	err := Events(strings.NewReader(": beat\n\nid: 1\ndata:\n\nevent: message\r\ndata: {\r\ndata:}\r\n\r\n"), func(data []byte) error {
		got = append(got, string(data))
		return nil
	})
	if err != nil || len(got) != 1 || got[0] != " {\n}\n" {
		t.Errorf("%q, %v", got, err)
	}
}

func TestDepth(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for value, fits := range map[string]bool{nested(MaxDepth - 1): true, nested(MaxDepth): false, `"\"` + nested(999) + `"`: true} {
		if _, err := Parse([]byte(`{"result":` + value + `}`)); (err == nil) != fits {
			t.Errorf("%.20s: %v", value, err)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestEndlessLineIsRefused(t *testing.T) {
	if err := Lines(endless{}, func([]byte) error { return io.EOF }); !errors.Is(err, ErrTooLong) {
		t.Error(err)
	}
}
