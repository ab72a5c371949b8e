package web

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile/examiner"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
	"github.com/daubert-dfir/daubert/internal/guard/approval"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// slash moves to the search box. chromedp types a key's character even if the page has taken the key.
const slash = "/" + kb.Backspace

// markedText decodes the bytes that the drawer highlights for a field, as UTF-16.
func (b *browser) markedText(field string) string {
	b.counts("#drawer .hex", 1)
	return b.eval(fmt.Sprintf(`new TextDecoder('utf-16le').decode(Uint8Array.from([...document.querySelectorAll('.codes mark[title=%s]')]
		.flatMap((m) => m.textContent.trim().split(' ')), (h) => parseInt(h, 16)))`, field))
}

func TestFromTheSummaryToTheBytesOfTheAttackedHost(t *testing.T) {
	c := newBench(t)
	c.run("triage", corpus.Path(t, "cases/aptsim-win10"), "--case", c.folder)
	if size := must(os.Stat(c.page())).Size(); size >= 5_000_000 {
		t.Errorf("the page has %d bytes", size)
	}
	r := c.explore()
	checkBytes(t, r, corpus.Path(t, "cases/aptsim-win10"))
	severe := slice.Filter(r.Findings, func(f *finding.Finding) bool { return f.Severity == "high" || f.Severity == "critical" })
	f := severe[slices.IndexFunc(severe, func(f *finding.Finding) bool { return f.Claims[0].Fields["CommandLine"] != nil })]
	cited := f.Records[0]

	b := newBrowser(t, "file://"+c.page())
	b.shows("#summary", r.Questions[0].Short, "ATT&CK matrix", "T1053.005")
	b.counts(".banner", 0)
	b.click(`.figures a[href*="counted=severe"]`)
	b.counts("#finding-rows > tr", len(severe))
	b.click(`#finding-rows a[href="#` + f.ID + `"]`)
	b.shows(".finding.current", f.Title, "Process tree", "Evidence graph", "by "+f.Rules[0].Author)
	b.click(".current a.source")
	if got := b.markedText("CommandLine"); got != f.Claims[0].Fields["CommandLine"][0] {
		t.Errorf("the highlighted bytes spell %q", got)
	}
	b.shows("#drawer", cited.Source.Path, cited.Source.SHA256, fmt.Sprint(cited.Offset), "fidelity", "evidence.sealed",
		fmt.Sprintf("Line %d: finding.status", judgedAt(f)))

	b.do(chromedp.Reload()) // the address alone brings back the finding and the record
	b.shows("#drawer", cited.ID())
	b.press(kb.Escape)
	b.wait("location.hash === '#" + f.ID + "'")
	b.press("j")
	b.wait("document.querySelector('.finding.current').id !== '" + f.ID + "'")
	b.press(slash + f.ID)
	b.counts("#finding-rows > tr", 1)
	b.press(kb.Escape + "j" + kb.Enter)
	b.counts("#"+f.ID, 1)

	b.press("i")
	b.click(".fold > summary")
	b.click(".fold[open] .row-link")
	b.counts("#drawer .hex", 1)
	b.press(kb.Escape)
	b.counts("#drawer", 0)

	b.press("2")
	b.counts("#timeline-rows > tr", len(r.Timeline))
	b.press("++")
	b.wait("document.querySelector('#timeline-rows > tr[hidden]') && document.querySelector('#timeline-rows > tr:not([hidden])')")
	b.press("0")
	b.counts("#timeline-rows > tr", len(r.Timeline))
	before := b.eval("getComputedStyle(document.body).backgroundColor")
	b.press("t")
	b.wait("getComputedStyle(document.body).backgroundColor !== '" + before + "'")
	b.tour()
	for _, tab := range []string{"#report", "#audit"} {
		b.click(`#tabs a[href="` + tab + `"]`)
		b.shows(tab, must(ledger.ReadCheckpoint(c.folder)).Head, r.Head.Signer())
	}
	if missing := b.eval(`[...document.querySelectorAll('a[data-record]')]` +
		`.map(recordOf).filter((id) => !data.exhibits[id])`); missing != "" {
		t.Errorf("these links open nothing: %s", missing)
	}
	c.run("verify", c.folder)
}

const passphrase = "correct horse"

func TestApprovingCommandsInTheLiveExplorer(t *testing.T) {
	c := newBench(t).demo()
	must(examiner.Create("Test Examiner", passphrase))
	b := newBrowser(t, c.serve(c.folder))
	b.shows(".banner", "Synthetic demo")
	b.tour()
	b.click(`#tabs a[href="#approvals"]`)
	b.click("#take-requests")
	b.fill("#signing [name=passphrase]", passphrase+kb.Enter)
	b.shows("#waiting", "No command is waiting")
	for _, approve := range []bool{true, false} {
		verdict, opened := make(chan approval.Verdict), c.open()
		go func() {
			v, _ := approval.Ask(t.Context(), opened,
				approval.Request{Call: "call", Command: fmt.Sprint("echo \u202e", approve), Reasons: []string{"it is unusual"}})
			verdict <- v
		}()
		b.shows("#waiting", fmt.Sprint("echo <U+202E>", approve), "it is unusual")
		b.click(fmt.Sprintf("[data-decide=%v]", approve))
		b.fill("#signing [name=note]", "seen <b>twice</b>")
		b.click("#signing .primary")
		if v := <-verdict; v.Approved != approve || !strings.Contains(v.Reason, "Test Examiner") {
			t.Errorf("approve %v gave %+v", approve, v)
		}
		b.counts("#signing", 0)
	}
	b.shows("#decided tr:first-child", "echo <U+202E>false", "denied by Test Examiner", "seen <b>twice</b>")
	b.shows("#decided tr:last-child", "echo <U+202E>true", "approved by Test Examiner")
	c.run("verify", c.folder)
}

func TestEvidenceStaysText(t *testing.T) {
	const hostile = "</script><script>window.owned=1</script><img src=x " +
		"onerror=window.owned=1><!--\"'\u202eexe.txt\x1b[2J\u200b\U000E0041<ledger-head/>"
	c := newBench(t).triage("<img src=x onerror=window.owned=1>\u202egpj.evtx", hostile,
		start("WS"+hostile, morning, 7, `C:\`+hostile+".exe", "marker "+hostile))
	submission := filepath.Join(t.TempDir(), "finding.json")
	check(t, os.WriteFile(submission,
		[]byte(`{"title":"PROSE <script>window.owned=1</script>","summary":"PROSE `+
			`\u202e","severity":"critical","claims":[{"says":"recorded","record":"`+
			c.explore().Findings[0].Claims[0].Record+`","fields":{"ProcessId":7}}]}`), 0o644))
	c.run("verify", c.folder)
	c.run("submit", c.folder, submission)
	exported := filepath.Join(t.TempDir(), "report.json")
	c.run("report", c.folder, "--format", "json", "-o", exported)
	c.run("report", c.folder, "--format", "html", "-o", c.page())
	for name, address := range map[string]string{"file": "file://" + c.page(), "live": c.serve(c.folder), "exported": c.serve(exported)} {
		t.Run(name, func(t *testing.T) {
			b := newBrowser(t, address)
			b.tour()
			if name == "live" {
				b.press(slash + "onerror" + kb.Enter)
				b.shows(".grid-rows", "</script>")
				b.click(`.facet[data-field="process.executable"] li .tool`)
				b.shows("#chips", "<U+202E>")
				b.wait("!document.querySelector('[aria-busy]') && grid.total === 1")
				b.click(".grid-rows .time")
				b.shows("#record-context .tree", "<U+202E>")
				b.click("#drawer .buttons button")
				b.shows("#signing-subject", "</script>")
				b.press(kb.Escape)
			}
			b.eval("location.hash = 'F-002'")
			b.shows(".current .reading", "PROSE <script>")
			b.eval("location.hash = 'F-001'")
			b.click("#F-001 a.source")
			b.shows("#drawer", "<script>window.owned=1</script>", "<U+202E>gpj.evtx", "<U+001B>[2J<U+200B><U+E0041>", "133908455300649391")
			if got := b.markedText("Image"); got != `C:\`+hostile+".exe" {
				t.Errorf("the highlighted bytes spell %q", got)
			}
			for _, harm := range []string{
				"window.owned", "document.images.length", "document.scripts.length !== 3",
				`/[\p{Cf}\x1b]/u.test(document.documentElement.outerHTML)`,
				"[...document.querySelectorAll('#summary, #incidents, #timeline, #leads, #response, " +
					"h2')].find((e) => e.textContent.includes('PROSE'))?.outerHTML.slice(0, 40)",
			} {
				if got := b.eval("(" + harm + ") || ''"); got != "" {
					t.Errorf("%s gives %s", harm, got)
				}
			}
		})
	}
}

func TestThousandsOfFindingsGiveAUsablePage(t *testing.T) {
	const hosts, each = 200, 10
	var events []evtx.Draft
	for i := range hosts * each {
		events = append(events,
			start(fmt.Sprintf("WS%03d", i%hosts), morning.Add(time.Duration(i)*time.Hour), i, fmt.Sprintf(`C:\tool%d.exe`, i),
				fmt.Sprintf("marker job%dx", i)))
	}
	c := newBench(t).triage("ForwardedEvents.evtx", "Marked", events...)
	if size := must(os.Stat(c.page())).Size(); size > 20<<20 {
		t.Errorf("the page has %d bytes", size)
	}
	b := newBrowser(t, "file://"+c.page())
	b.tour()
	b.press("4")
	b.shows("#filter-count", "2,000 findings")
	b.counts("#finding-rows > tr", 200)
	b.click("#more-findings")
	b.counts("#finding-rows > tr", 400)
	b.press(slash + "job1999x")
	b.counts("#finding-rows > tr", 1)
	b.click("#finding-rows > tr:not([hidden]) a")
	b.click(".current a.source")
	b.shows("#drawer", "marker job1999x", "SHA-256")
}

func TestACaseWithoutFindingsSaysSo(t *testing.T) {
	b := newBrowser(t, "file://"+newBench(t).triage("Sysmon.evtx", "Marked", start("WS", morning, 1, `C:\a.exe`, "a")).page())
	b.tour()
	b.press("4")
	b.shows("#findings", "There are no findings")
	b.press("5")
	b.shows("#processes", "no tree to draw")
}
