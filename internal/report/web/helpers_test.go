package web

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bench is the real program, a home of its own and a case folder.
type bench struct {
	t               testing.TB
	program, folder string
}

func newBench(t testing.TB) *bench {
	program := corpus.Binary(t)
	t.Setenv("DAUBERT_HOME", t.TempDir())
	return &bench{t, program, filepath.Join(t.TempDir(), "case")}
}

func (b *bench) run(args ...string) string {
	b.t.Helper()
	out, err := exec.Command(b.program, args...).CombinedOutput()
	if err != nil {
		b.t.Fatalf("daubert %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

func (b *bench) demo() *bench {
	b.run("demo", "--case", b.folder)
	return b
}

func (b *bench) page() string { return filepath.Join(b.folder, casefile.ReportName) }

func (b *bench) open() *casefile.Case {
	c := must(casefile.Open(b.folder))
	b.t.Cleanup(func() { c.Close() })
	return c
}

func (b *bench) explore() *Report {
	c := b.open()
	return must(Explore(b.t.Context(), c, must(report.Gather(c, "test")), nil))
}

func (b *bench) serve(path string) string {
	address, _ := b.start(path)
	return address
}

// start runs `daubert serve` and gives the address that it prints.
func (b *bench) start(path string) (address string, stop func()) {
	server := exec.Command(b.program, "serve", path)
	out := must(server.StdoutPipe())
	check(b.t, server.Start())
	stop = sync.OnceFunc(func() {
		if err := errors.Join(server.Process.Signal(os.Interrupt), server.Wait()); err != nil {
			b.t.Errorf("serve did not end cleanly: %v", err)
		}
	})
	b.t.Cleanup(stop)
	return strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n'))), stop
}

var morning = time.Date(2024, 5, 17, 9, 0, 0, 0, time.UTC)

func start(host string, at time.Time, pid int, image, command string) evtx.Draft {
	return evtx.Draft{Time: at, Provider: artifact.Sysmon, Channel: artifact.Sysmon + "/Operational", Computer: host, EventID: 1,
		Data: []evtx.Data{
			{Name: "ProcessGuid", Value: fmt.Sprintf("{%d}", pid)}, {Name: "ProcessId", Value: pid}, {Name: "Image", Value: image},
			{Name: "CommandLine", Value: command}, {Name: "User", Value: `CORP\kim`}, {Name: "Large", Value: uint64(133908455300649391)},
			{Name: "ParentProcessGuid", Value: fmt.Sprintf("{parent of %d}", pid)}, {Name: "ParentImage", Value: `C:\Windows\explorer.exe`},
		}}
}

const markerRule = `title: %q
author: %q
level: high
tags: [attack.execution, attack.t1059]
logsource: {product: windows, category: process_creation}
detection: {marked: {CommandLine|contains: marker}, condition: marked}
`

// triage writes events to a log of this name, and triages it with one rule, which fires on "marker".
func (b *bench) triage(name, ruleText string, events ...evtx.Draft) *bench {
	evidence, rules := b.t.TempDir(), b.t.TempDir()
	var log bytes.Buffer
	check(b.t, evtx.Write(&log, events))
	check(b.t, os.WriteFile(filepath.Join(evidence, name), log.Bytes(), 0o644))
	check(b.t, os.WriteFile(filepath.Join(rules, "rule.yml"), fmt.Appendf(nil, markerRule, ruleText, ruleText), 0o644))
	b.run("triage", evidence, "--case", b.folder, "--no-builtin-rules", "--rules", rules)
	return b
}

// browser is a headless Chromium. The test fails if a page writes to the console or asks for anything outside its origin.
type browser struct {
	t   *testing.T
	ctx context.Context
	// opened holds the addresses that the test went to, without their tokens.
	opened sync.Map
}

func newBrowser(t *testing.T, address string) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(corpus.Tool(t, "chromium")),
		chromedp.WindowSize(1400, 900),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	b := &browser{t: t, ctx: ctx}
	check(t, chromedp.Do(ctx))
	console, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	var watching sync.WaitGroup
	var sawPage bool
	watching.Go(func() {
		for message, err := range console {
			// Chromium notes each request that the server refuses, which the page then explains.
			if err == nil && !strings.Contains(message.Text, "status of 400") {
				t.Errorf("console: %s %s", message, message.URL)
			}
		}
	})
	watching.Go(func() {
		for event, err := range requests {
			if err == nil && b.isOwn(event.Request.URL) {
				sawPage = true
			} else if err == nil && !strings.HasPrefix(event.Request.URL, "data:") {
				t.Errorf("the page asked for %s", event.Request.URL)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		stop()
		watching.Wait()
		if !sawPage {
			t.Error("no request was seen, so the watch on the network does not work")
		}
	})
	b.open(address)
	return b
}

func (b *browser) open(address string) {
	own, _, _ := strings.Cut(address, "?token")
	b.opened.Store(own, true)
	b.do(chromedp.Navigate(address))
}

func (b *browser) isOwn(address string) bool {
	for own := range b.opened.Range {
		if strings.HasPrefix(address, own.(string)) {
			return true
		}
	}
	return false
}

// goTo sets the address after its #.
func (b *browser) goTo(place string) {
	b.t.Helper()
	b.eval(fmt.Sprintf("location.hash = %q, route()", place))
}

const patience = time.Minute

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	check(b.t, chromedp.Do(ctx, steps...))
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.wait(fmt.Sprintf("document.querySelector(%q)?.checkVisibility()", selector))
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func (b *browser) fill(selector, text string) {
	b.t.Helper()
	b.click(selector)
	b.press(text)
}

func (b *browser) press(keys string) { b.t.Helper(); b.do(chromedp.KeyEvent(keys)) }

func (b *browser) eval(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	check(b.t, err)
	return text
}

// wait polls from outside, so that it outlasts a reload.
func (b *browser) wait(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if holds {
			return
		} else if time.Now().After(deadline) {
			b.t.Fatalf("%s never held (%v) at %s", condition, err, b.eval("location.hash"))
		}
	}
}

// shows waits until an element is visible and holds each of the texts.
func (b *browser) shows(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.wait(fmt.Sprintf("[...document.querySelectorAll(%q)].some((e) => e.checkVisibility() && e.innerText.includes(%+q))", selector,
			text))
	}
}

func (b *browser) counts(selector string, n int) {
	b.t.Helper()
	b.wait(fmt.Sprintf("[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).length === %d", selector, n))
}

// tour opens every section.
func (b *browser) tour() {
	b.t.Helper()
	for _, view := range strings.Fields(b.eval(`[...document.querySelectorAll('#tabs a')].map((a) => a.hash).join(' ')`)) {
		b.click(`#tabs a[href="` + view + `"]`)
		b.counts(view+".view", 1)
	}
}
