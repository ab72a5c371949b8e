package ioc

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"
)

func workbook(t testing.TB, sheets ...string) string {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	parts := map[string]string{
		"xl/sharedStrings.xml": `<sst><si><t>Indicator</t></si><si><r><t>evil</t></r><r><t>[.]com</t></r></si><si><t>Resolved IP</t></si></sst>`,
	}
	for i, rows := range sheets {
		parts["xl/worksheets/sheet"+string(rune('1'+i))+".xml"] = "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"
	}
	for name, text := range parts {
		part, err := archive.Create(name)
		if err == nil {
			_, err = part.Write([]byte(text))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func inline(place, text string) string {
	return `<c r="` + place + `" t="inlineStr"><is><t>` + text + `</t></is></c>`
}

var firstSheet = `<row r="2">` + inline("B2", "Our indicators") + `</row>` +
	`<row r="4"><c r="B4" t="s"><v>0</v></c><c r="C4"/><c r="D4" t="s"><v>2</v></c></row>` +
	`<row r="5"><c r="B5" t="s"><v>1</v></c>` + inline("D5", "192.0.2.7\n192.0.2.8") + `</row>` +
	`<row r="9">` + inline("B9", "999.1.1.1") + `</row>`

func TestEverySheetOfAWorkbookIsRead(t *testing.T) {
	got := read(t, workbook(t, firstSheet, "", `<row>`+inline("A1", `C:\a b\x.exe`)+`</row>`))
	if want := `domain evil.com | ip 192.0.2.7 | ip 192.0.2.8 | path C:\a b\x.exe | line 2 | line 9`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for _, rows := range []string{`<row><c t="s"><v>7</v></c></row>`, `<row>`} {
		if _, err := Read(strings.NewReader(workbook(t, rows))); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%s: %v", rows, err)
		}
	}
}

func FuzzWorkbook(f *testing.F) {
	f.Add(firstSheet)
	f.Fuzz(func(t *testing.T, rows string) { _, _ = Read(strings.NewReader(workbook(t, rows))) })
}
