// Package xlsx reads the cells of an Excel workbook as text.
package xlsx

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/bounded"
)

// MaxUnpacked bounds the XML of all sheets together, and their cells' text.
const MaxUnpacked = 128 << 20

// ErrNoWorkbook means that the file is some other zip, or none.
var ErrNoWorkbook = errors.New("it is not an xlsx workbook")

// Row is one row that is not empty. A formula gives the value that was last worked out.
type Row struct {
	Number int
	Cells  []string
}

// richText is a string, or runs of it in different fonts.
type richText struct {
	Plain string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (t richText) String() string {
	return strings.ReplaceAll(t.Plain+strings.Join(t.Runs, ""), "_x000D_", "")
}

type worksheet struct {
	Rows []struct {
		Number int `xml:"r,attr"`
		Cells  []struct {
			Place  string   `xml:"r,attr"`
			Type   string   `xml:"t,attr"`
			Value  string   `xml:"v"`
			Inline richText `xml:"is"`
		} `xml:"c"`
	} `xml:"sheetData>row"`
}

type workbook struct {
	shared struct {
		Strings []richText `xml:"si"`
	}
	// xmlLeft and textLeft are what remains of MaxUnpacked. A shared string counts each time that it is used.
	xmlLeft, textLeft int64
}

// Sheets gives the rows of each sheet, hidden ones too.
func Sheets(content []byte) (sheets [][]Row, err error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, ErrNoWorkbook
	}
	w := &workbook{xmlLeft: MaxUnpacked, textLeft: MaxUnpacked}
	var parts []*zip.File
	for _, file := range archive.File {
		if path.Dir(file.Name) == "xl/worksheets" && path.Ext(file.Name) == ".xml" {
			parts = append(parts, file)
		} else if strings.EqualFold(file.Name, "xl/sharedStrings.xml") {
			err = errors.Join(err, w.decode(file, &w.shared))
		}
	}
	if len(parts) == 0 || err != nil {
		return nil, cmp.Or(err, ErrNoWorkbook)
	}
	slices.SortFunc(parts, func(a, b *zip.File) int { return cmp.Or(len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name)) })
	for _, part := range parts {
		rows, err := w.rows(part)
		if err != nil {
			return nil, err
		}
		sheets = append(sheets, rows)
	}
	return sheets, nil
}

func (w *workbook) decode(file *zip.File, into any) error {
	// The zip reader refuses a member that is longer than it says.
	if file.UncompressedSize64 > uint64(w.xmlLeft) {
		return fmt.Errorf("unpacked, %w", bounded.TooLarge(MaxUnpacked))
	}
	w.xmlLeft -= int64(file.UncompressedSize64)
	member, err := file.Open()
	if err == nil {
		defer member.Close()
		err = xml.NewDecoder(member).Decode(into)
	}
	if err != nil {
		return fmt.Errorf("its part %s is damaged: %w", file.Name, err)
	}
	return nil
}

func (w *workbook) rows(part *zip.File) (rows []Row, err error) {
	var sheet worksheet
	if err := w.decode(part, &sheet); err != nil {
		return nil, err
	}
	number := 0
	for _, stored := range sheet.Rows {
		number = max(number+1, stored.Number)
		row, column := Row{Number: number}, -1
		for _, cell := range stored.Cells {
			column = max(column+1, columnOf(cell.Place))
			text := cell.Value + cell.Inline.String()
			if i, err := strconv.Atoi(cell.Value); cell.Type == "s" && err == nil && i >= 0 && i < len(w.shared.Strings) {
				text = w.shared.Strings[i].String()
			} else if cell.Type == "s" && text != "" {
				return nil, fmt.Errorf("its part %s is damaged: row %d names a string that it lacks", part.Name, number)
			}
			if text == "" {
				continue
			}
			gap := column - len(row.Cells)
			w.textLeft -= int64(len(text) + 16*gap)
			if w.textLeft < 0 {
				return nil, fmt.Errorf("unpacked, %w", bounded.TooLarge(MaxUnpacked))
			}
			row.Cells = append(append(row.Cells, make([]string, gap)...), text)
		}
		if len(row.Cells) > 0 {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// columnOf gives 0 for A7 and 26 for AA7. Excel's last column has three letters.
func columnOf(place string) int {
	column := 0
	for i := 0; i < min(len(place), 3) && place[i] >= 'A' && place[i] <= 'Z'; i++ {
		column = column*26 + int(place[i]-'A') + 1
	}
	return column - 1
}
