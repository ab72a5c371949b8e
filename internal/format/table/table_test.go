package table

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/daubert-dfir/daubert/internal/testkit/property"
)

var byName = Reader{IsHeader: func(c Columns) bool { return c.Has("name", "value") }, Children: "kids"}

func read(r Reader, file []byte) (rows []Row, err error) {
	_, err = r.Each(bytes.NewReader(file), func(row Row) error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

func TestEveryFormGivesTheSameRowsAndTheirBytes(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("a{}[],;\t\"\\\n é😀"))), 1, 5).Draw(t, "values")
		text := bytes.NewBufferString(rapid.SampledFrom([]string{"", "A title, and more\n\n", "[+] started\n"}).Draw(t, "banner"))
		var objects []map[string]string
		for _, value := range values {
			objects = append(objects, map[string]string{"Name": "row", "Value": value})
		}
		switch form := rapid.SampledFrom([]rune(",;\tla")).Draw(t, "form"); form {
		case 'l':
			for _, object := range objects {
				_ = json.NewEncoder(text).Encode(object)
			}
		case 'a':
			array, _ := json.MarshalIndent(objects, "", "  ")
			text.Write(array)
		default:
			w := csv.NewWriter(text)
			w.Comma, w.UseCRLF = form, rapid.Bool().Draw(t, "crlf")
			_ = w.WriteAll([][]string{{"Name", "Value"}, {"", ""}})
			for _, value := range values {
				_ = w.WriteAll([][]string{{"row", value}})
			}
		}
		pair := rapid.SampledFrom([][2]encoding.Encoding{
			{unicode.UTF8, unicode.UTF8}, {unicode.UTF8BOM, unicode.UTF8},
			{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
			{unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
		}).Draw(t, "encoding")
		file, _ := pair[0].NewEncoder().Bytes(text.Bytes())
		rows, err := read(byName, file)
		if err != nil || len(rows) != len(values) || byName.Header(file) == nil {
			t.Fatalf("%d rows, %v, from %q", len(rows), err, text)
		}
		for i, row := range rows {
			cited, _ := pair[1].NewDecoder().String(string(file[row.Offset:][:row.Length]))
			if row.Get("value") != values[i] || !strings.HasPrefix(cited, "row") && !json.Valid([]byte(cited)) {
				t.Fatalf("row %d is %q, cited as %q", i, row.Cells, cited)
			}
		}
	})
}

func TestChildrenAreRowsWithTheirOwnBytes(t *testing.T) {
	file := []byte(`{"name":"a","value":18446744073709551615,"kids":[{"name":"b","value":null,"kids":[]}, {"name":"c","value":[1]}]}`)
	rows, err := read(byName, file)
	if err != nil || len(rows) != 3 || rows[0].Get("value") != "18446744073709551615" || rows[1].Get("value") != "" {
		t.Fatal(rows, err)
	}
	if cited := string(file[rows[2].Offset:][:rows[2].Length]); cited != `{"name":"c","value":[1]}` {
		t.Errorf("the last row is cited as %s", cited)
	}
}

func TestDamageCostsOnlyItsRow(t *testing.T) {
	for _, file := range []string{
		"name,value\na\nb,2\nname,value\n",
		"{\"name\":\"b\",\"value\":2}\n{\"name\":\"a\",\"val\n",
		"\n{\"name\":\"a\",\"val\n{\"name\":\"b\",\"value\":2}\n",
	} {
		var damaged []int
		r := byName
		r.Damaged = func(line int, _ error) { damaged = append(damaged, line) }
		if rows, err := read(r, []byte(file)); err != nil || len(rows) != 1 || rows[0].Get("name") != "b" || !slices.Equal(damaged, []int{2}) {
			t.Errorf("%q: %v, %v, damaged %v", file, rows, err, damaged)
		}
		if _, err := read(byName, []byte(file)); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%q: %v", file, err)
		}
	}
}

func TestAnotherTableHasNoHeader(t *testing.T) {
	for _, file := range []string{"", "a,b\n1,2\n", `{"a":1}`, "[]"} {
		if _, err := read(byName, []byte(file)); !errors.Is(err, ErrNoHeader) || byName.Header([]byte(file)) != nil {
			t.Errorf("%q: %v", file, err)
		}
	}
}

func TestSkimmingAndPassingOverChangeNoCell(t *testing.T) {
	for _, file := range []string{
		`{"name":"a","value":1}` + "\n" + `{"name":"b"}` + "\n" + `{"Value":"x\ty","name":"keep"}` + "\n" + `{"name":"keep","value":[1, 2]}`,
		"name,value\na,1\nb,\nkeep,x\ty\nkeep,\"[1,2]\"\n",
	} {
		reader := Reader{IsHeader: byName.IsHeader, Skim: true, Wanted: func(_ int64, text string) bool { return !strings.Contains(text, "b") }}
		var values []string
		_, err := reader.Each(strings.NewReader(file), func(row Row) error {
			values = append(values, row.Get("missing", "value"))
			return nil
		})
		if !slices.Equal(values, []string{"1", "x\ty", "[1,2]"}) || err != nil {
			t.Errorf("%q gives %q, %v", file, values, err)
		}
	}
}
