package report

import (
	"archive/zip"
	"embed"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strings"
)

//go:embed docx/*.xml
var docxFiles embed.FS

// docxParts pairs each fixed part's name in the package with its file.
var docxParts = [][2]string{
	{"[Content_Types].xml", "types"}, {"_rels/.rels", "package_rels"}, {"word/_rels/document.xml.rels", "document_rels"},
	{"word/styles.xml", "styles"}, {"word/numbering.xml", "numbering"}, {"word/settings.xml", "settings"}, {"word/footer.xml", "footer"},
}

const (
	// textWidth is that of an A4 page within its margins, in twentieths of a point.
	textWidth = 9638
	docxStart = xml.Header + `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" ` +
		`xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><w:body>`
	docxEnd = `<w:sectPr><w:footerReference w:type="default" r:id="footer"/><w:pgSz w:w="11906" w:h="16838"/>` +
		`<w:pgMar w:top="1134" w:right="1134" w:bottom="1134" w:left="1134" w:header="567" w:footer="567" w:gutter="0"/>` +
		`</w:sectPr></w:body></w:document>`
)

// DOCX writes the report for Word and LibreOffice. All its looks are in named styles, so a firm can apply its own.
func (c *Contents) DOCX(w io.Writer) error {
	archive := zip.NewWriter(w)
	put := func(name string, content []byte) error {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: c.Audit.Last})
		if err == nil {
			_, err = part.Write(content)
		}
		return err
	}
	for _, part := range docxParts {
		content, err := docxFiles.ReadFile("docx/" + part[1] + ".xml")
		if err == nil {
			err = put(part[0], content)
		}
		if err != nil {
			return err
		}
	}
	var out strings.Builder
	out.WriteString(docxStart)
	blocks := c.document()
	for i, b := range blocks {
		if b.table != nil {
			docxTable(&out, b.table)
		} else {
			docxParagraph(&out, b, i, i+1 < len(blocks) && blocks[i+1].style == quote)
		}
	}
	if err := put("word/document.xml", []byte(out.String()+docxEnd)); err != nil {
		return err
	}
	return archive.Close()
}

func escaped(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder takes everything
	return out.String()
}

func styledRun(style, text string) string {
	if style != "" {
		style = `<w:rPr><w:rStyle w:val="` + style + `"/></w:rPr>`
	}
	return `<w:r>` + style + `<w:t xml:space="preserve">` + escaped(text) + `</w:t></w:r>`
}

func bookmark(id string) string { return escaped(strings.ReplaceAll(id, "-", "_")) }

func link(id string) string {
	return `<w:hyperlink w:anchor="` + bookmark(id) + `">` + styledRun("Citation", id) + `</w:hyperlink>`
}

func docxParagraph(out *strings.Builder, b block, number int, keepWithNext bool) {
	fmt.Fprintf(out, `<w:p><w:pPr><w:pStyle w:val="%s"/>`, b.style)
	if keepWithNext {
		out.WriteString(`<w:keepNext/>`)
	}
	out.WriteString(`</w:pPr>`)
	if b.anchor != "" {
		fmt.Fprintf(out, `<w:bookmarkStart w:id="%d" w:name="%s"/><w:bookmarkEnd w:id="%[1]d"/>`, number, bookmark(b.anchor))
	}
	if b.lead != "" {
		out.WriteString(styledRun(strongStyle, b.lead+" "))
	}
	out.WriteString(styledRun("", b.text))
	if len(b.cites) > 0 {
		between := func(text string) string { return styledRun("Citation", text) }
		out.WriteString(between(" [") + citation(b.cites, link, between) + between("]"))
	}
	out.WriteString(`</w:p>`)
}

var findingID = regexp.MustCompile(`^F-\d+$`)

func docxTable(out *strings.Builder, t *table) {
	look := `w:firstRow="1" w:firstColumn="0" w:val="0020"`
	if t.header == nil {
		look = `w:firstRow="0" w:firstColumn="1" w:val="0080"`
	}
	fmt.Fprintf(out, `<w:tbl><w:tblPr><w:tblStyle w:val="ReportTable"/><w:tblW w:w="%d" w:type="dxa"/>`+
		`<w:tblLayout w:type="fixed"/><w:tblLook %s/></w:tblPr><w:tblGrid>`, textWidth, look)
	for _, percent := range t.widths {
		fmt.Fprintf(out, `<w:gridCol w:w="%d"/>`, textWidth*percent/100)
	}
	out.WriteString(`</w:tblGrid>`)
	row := func(cells [][]line, properties, paragraphStyle string) {
		out.WriteString(`<w:tr><w:trPr><w:cantSplit/>` + properties + `</w:trPr>`)
		for i, cell := range cells {
			fmt.Fprintf(out, `<w:tc><w:tcPr><w:tcW w:w="%d" w:type="dxa"/></w:tcPr>`, textWidth*t.widths[i]/100)
			if len(cell) == 0 {
				cell = []line{{}} // Word refuses a cell without a paragraph
			}
			for _, l := range cell {
				run := styledRun(l.style, l.text)
				if findingID.MatchString(l.text) {
					run = link(l.text)
				}
				out.WriteString(`<w:p><w:pPr><w:pStyle w:val="` + paragraphStyle + `"/></w:pPr>` + run + `</w:p>`)
			}
			out.WriteString(`</w:tc>`)
		}
		out.WriteString(`</w:tr>`)
	}
	if t.header != nil {
		header := make([][]line, len(t.header))
		for i, text := range t.header {
			header[i] = []line{{text: text}}
		}
		row(header, `<w:tblHeader/>`, "TableHeading")
	}
	for _, cells := range t.rows {
		row(cells, "", "TableText")
	}
	// Two tables with nothing between them would merge.
	out.WriteString(`</w:tbl><w:p><w:pPr><w:pStyle w:val="TableEnd"/></w:pPr></w:p>`)
}
