package report

import (
	"archive/zip"
	"cmp"
	"embed"
	"encoding/xml"
	"fmt"
	"io"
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
		`<w:titlePg/></w:sectPr></w:body></w:document>`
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
			docxParagraph(&out, b, i+1 < len(blocks) && blocks[i+1].style == quote)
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

func bookmarkName(id string) string { return escaped(strings.ReplaceAll(id, "-", "_")) }

// bookmark takes its number from its place in the document, which no other has.
func bookmark(out *strings.Builder, id string) {
	fmt.Fprintf(out, `<w:bookmarkStart w:id="%d" w:name="%s"/><w:bookmarkEnd w:id="%[1]d"/>`, out.Len(), bookmarkName(id))
}

func docxLink(id, run string) string {
	return `<w:hyperlink w:anchor="` + bookmarkName(id) + `">` + run + `</w:hyperlink>`
}

func docxLead(lead string) string {
	if lead == "" {
		return ""
	}
	return styledRun(strongStyle, lead+" ")
}

func citationRun(text string) string { return styledRun("Citation", text) }

func docxCitation(ids []string) string {
	return citation(ids, func(id string) string { return docxLink(id, citationRun(id)) }, citationRun)
}

func docxParagraph(out *strings.Builder, b block, keepWithNext bool) {
	fmt.Fprintf(out, `<w:p><w:pPr><w:pStyle w:val="%s"/>`, b.style)
	if keepWithNext {
		out.WriteString(`<w:keepNext/>`)
	}
	out.WriteString(`</w:pPr>`)
	run := styledRun("", b.text)
	if b.style == entry {
		run = docxLink(b.anchor, run)
	} else if b.anchor != "" {
		bookmark(out, b.anchor)
	}
	out.WriteString(docxLead(b.lead) + run)
	if len(b.cites) > 0 {
		out.WriteString(citationRun(" [") + docxCitation(b.cites) + citationRun("]"))
	}
	out.WriteString(`</w:p>`)
}

func docxTable(out *strings.Builder, t *table) {
	name, look := "ReportTable", `w:firstRow="1" w:firstColumn="0" w:val="0020"`
	if t.isPicture {
		name = "Picture"
	} else if t.header == nil {
		look = `w:firstRow="0" w:firstColumn="1" w:val="0080"`
	}
	fmt.Fprintf(out, `<w:tbl><w:tblPr><w:tblStyle w:val="%s"/><w:tblW w:w="%d" w:type="dxa"/>`+
		`<w:tblLayout w:type="fixed"/><w:tblLook %s/></w:tblPr><w:tblGrid>`, name, textWidth, look)
	for _, percent := range t.widths {
		fmt.Fprintf(out, `<w:gridCol w:w="%d"/>`, textWidth*percent/100)
	}
	out.WriteString(`</w:tblGrid>`)
	if t.header != nil {
		docxRow(out, t.headings(), `<w:tblHeader/>`, "TableHeading")
	}
	for _, row := range t.rows {
		docxRow(out, row, "", "TableText")
	}
	// Two tables with nothing between them would merge.
	out.WriteString(`</w:tbl><w:p><w:pPr><w:pStyle w:val="TableEnd"/></w:pPr></w:p>`)
}

func docxRow(out *strings.Builder, row []cell, properties, paragraphStyle string) {
	out.WriteString(`<w:tr><w:trPr><w:cantSplit/>` + properties + `</w:trPr>`)
	for _, c := range row {
		fmt.Fprintf(out, `<w:tc><w:tcPr><w:gridSpan w:val="%d"/></w:tcPr>`, c.span)
		if len(c.lines) == 0 {
			c.lines = []line{{}} // Word refuses a cell without a paragraph
		}
		for _, l := range c.lines {
			look := cmp.Or(c.look, paragraphStyle)
			if l.style == verbatimStyle {
				look, l.style = l.style, "" // LibreOffice drops a character style's font inside a table
			}
			out.WriteString(`<w:p><w:pPr><w:pStyle w:val="` + look + `"/></w:pPr>`)
			if l.style == anchorStyle {
				bookmark(out, l.text)
			}
			out.WriteString(docxLead(l.lead) + styledRun(l.style, l.text) + docxCitation(l.cites) + `</w:p>`)
		}
		out.WriteString(`</w:tc>`)
	}
	out.WriteString(`</w:tr>`)
}
