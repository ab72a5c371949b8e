package web

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/meanwhile"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/incident/answers"
	"github.com/daubert-dfir/daubert/internal/incident/hosts"
	"github.com/daubert-dfir/daubert/internal/report"
)

//go:embed assets/*.css assets/*.js templates
var files embed.FS

func joined(names string) string {
	var text strings.Builder
	for name := range strings.FieldsSeq(names) {
		content, err := files.ReadFile("assets/" + name)
		if err != nil {
			panic(err) // a name below is misspelt
		}
		// A browser hashes the text after it has turned CRLF, which a checkout on Windows may have, into LF.
		text.WriteString(strings.ReplaceAll(string(content), "\r\n", "\n"))
	}
	return text.String()
}

// assets are a page's script and style. Only a live page has those that call its server.
type assets struct{ script, style string }

func assetsWith(scripts, styles string) assets {
	return assets{
		"'use strict';\n" + joined("base.js findings.js chart.js timeline.js trees.js graph.js drawer.js "+scripts+" main.js"),
		joined("base.css report.css explorer.css hosts.css incident.css narrow.css " + styles + " print.css"),
	}
}

func assetsOf(live bool) assets {
	if live {
		return assetsWith("live.js signing.js picking.js approvals.js zone.js grid.js facets.js histogram.js records.js pivots.js", "live.css")
	}
	return assetsWith("", "")
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/*.html"))
})

// opening runs before the body is parsed, so that a browser never lays out all views at once.
const opening = "document.documentElement.classList.add('explorer')"

// policy lets the page run its own script and style, and load nothing. Only a live page may call its server.
func policy(live bool) string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	a := assetsOf(live)
	text := "default-src 'none'; script-src " + hash(opening) + " " + hash(a.script) +
		"; style-src " + hash(a.style) +
		"; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
	if live {
		text += "; connect-src 'self'"
	}
	return text
}

var functions = template.FuncMap{
	"time": func(t time.Time) string {
		if t.IsZero() {
			return "no time"
		}
		return words.TimeCell(t)
	},
	"iso":    record.FormatTime,
	"join":   strings.Join,
	"base":   filepath.Base,
	"words":  func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
	"number": func(n int64) string { return words.Number(n) },
	"count":  func(n int, noun string) string { return words.Count(n, noun) },
	"way":    hosts.InWords,
	"state":  answers.StateInWords,
	"ids":    func(findings []string) string { return strings.Join(findings, "_") }, // an address need not escape it
	"next":   func(i int) int { return i + 1 },
	"clip":   words.Clip,
	"paper":  func(c *report.Contents) template.HTML { return template.HTML(c.Paper()) },
	"record": func(id string) template.URL { return template.URL("#?record=" + url.QueryEscape(id)) },
}

// Page gives a case's report as one offline page, with casefile.HeadMark where the ledger's head goes.
func Page(ctx context.Context, c *casefile.Case, contents *report.Contents, places []string) (casefile.Page, error) {
	v := newView(contents)
	v.Dated = stepsOf(contents) != nil
	framing := meanwhile.Do(v.frame)
	r, err := Explore(ctx, c, contents, places)
	if err != nil {
		return nil, err
	}
	return r.fill(framing)
}

// Renew brings the case's own report.html up to date.
func Renew(ctx context.Context, c *casefile.Case, version string, places []string) error {
	_, _, err := Publish(ctx, c, casefile.NewCall(), version, places)
	return err
}

// Publish is Renew as part of a call. It gives the report's contents, and the head that it prints.
func Publish(ctx context.Context, c *casefile.Case, call, version string, places []string) (*report.Contents, ledger.Checkpoint, error) {
	defer c.LockReport()()
	head, err := c.Sign()
	if err != nil {
		return nil, head, err
	}
	// Another process may have added evidence.
	now, err := c.Reloaded()
	if err != nil {
		return nil, head, err
	}
	then := c.At(head, places)
	then.Manifest = now.Manifest
	contents, err := report.Gather(then, version)
	if err != nil {
		return nil, head, err
	}
	page, err := Page(ctx, then, contents, nil)
	if err == nil {
		head, err = c.WriteReport(call, page, then.Written(page, "html", version))
	}
	return contents, head, err
}

func (r *Report) render(v *view) (casefile.Page, error) {
	v.Dated = r.Explorer.Activity != nil
	return r.fill(v.frame)
}

// HTML writes the report as one offline page, for a reader outside the case.
func (r *Report) HTML(w io.Writer) error {
	page, err := r.render(newView(r.Contents))
	if err == nil {
		_, err = w.Write(withHead(page, r.Head.Head))
	}
	return err
}
