package web

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/casefile/review"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// workbench is a responder at work on one case. Its steps run in order, in one browser.
type workbench struct {
	*browser
	c        *bench
	rejected []string
}

func TestWorkingACaseInTheBrowser(t *testing.T) {
	c := newBench(t)
	c.run("triage", corpus.Path(t, "intrusions", "szechuan-dc"), corpus.Path(t, "memory", "reveal-win10"), "--case", c.folder)
	address, stop := c.start(c.folder)
	w := &workbench{browser: newBrowser(t, address), c: c}
	w.keepsThePlace()
	w.filters()
	w.scrollsMillions()
	w.pivots()
	w.addsAndMarks()
	w.reviewsInBulk()
	w.writes()
	w.fitsAPhone()

	w.do(chromedp.Navigate("about:blank"))
	stop()
	w.open(c.serve(c.folder) + "#report")
	signed := []string{
		"The first logon <i>from outside</i>", "Our reading: <b>guessed</b>", "Szechuan <sauce>", "C137 & Sons", "2m30s ahead",
		"<u>the builders</u>",
	}
	w.shows("#report", signed...)
	w.counts("#key-state", 0)
	contents := must(report.Gather(c.open(), "test"))
	for _, id := range w.rejected {
		if state := contents.Assessments[id].Review.State; state != review.Rejected {
			t.Errorf("%s is %s", id, state)
		}
	}
	if page := string(must(os.ReadFile(c.page()))); !strings.Contains(page, "Szechuan &lt;sauce&gt;") {
		t.Error("the case's own page lacks the examiner's word")
	}
	c.run("verify", c.folder)
}

func (w *workbench) keepsThePlace() {
	w.goTo("F-999")
	w.shows("#missing", "no finding", "F-999")

	w.goTo("findings?attribution=unlinked")
	w.counts("#findings", 1)
	last := w.eval("listed.at(-1).id")
	for _, back := range []func(){func() { w.click(".current a.back") }, func() { w.eval("history.back()") }} {
		w.click(`#finding-rows a[href="#` + last + `"]`)
		w.counts("#"+last, 1)
		back()
		w.wait("location.hash === '#findings?attribution=unlinked' && scrollY > 500 && document.activeElement.textContent === '" + last + "'")
	}

	w.goTo(last)
	w.click(".current a.source")
	w.wait("document.querySelector('.current a.source').hash.startsWith('#" + last + "?record=')")
	w.counts("#drawer .hex", 1)
	w.eval("drawer.scrollTop = 300")
	w.press(kb.Escape)
	w.wait("!location.hash.includes('record')")
	w.click(".current a.source")
	w.counts("#drawer .hex", 1)
	w.wait("drawer.scrollTop === 0")
	w.press(kb.Escape)

	w.goTo("summary")
	w.counts("#summary", 1)
	more := w.eval("parseInt(all('#summary .more-findings').find((a) => a.checkVisibility()).textContent.slice(4)) + 5")
	w.eval("all('#summary .more-findings').find((a) => a.checkVisibility()).click()")
	w.shows("#filter-count", more+" of")

	w.goTo(w.eval("findings.find((f) => f.row.textContent.includes('no file backs')).id"))
	w.shows(".current .tree", "services.exe") // it cites only regions of memory

	w.goTo("evidence")
	w.wait(`parseFloat(all('.bars tr').find((row) => row.cells[0].textContent === 'Security').querySelector('.covered')` +
		`.getAttribute('width')) > 90`)
	w.shows(".bars tr:has(text.beyond)", "System")
}

// search types a filter in place of the last, and waits for its rows.
func (w *workbench) search(where, total string) {
	w.t.Helper()
	w.eval(`one('#search-form [name=where]').value = ''`)
	w.fill("#search-form [name=where]", where+kb.Enter)
	w.total(total)
}

func (w *workbench) total(text string) {
	w.t.Helper()
	w.wait(fmt.Sprintf("!document.querySelector('[aria-busy]') && one('#record-total').textContent.includes(%q)", text))
}

// rows counts a filter's records on the command line.
func (w *workbench) rows(where string) string {
	return words.Count(strings.Count(w.c.run("search", w.c.folder, "--where", where, "--json", "--limit", "0"), `{"id":`), "row")
}

func (w *workbench) filters() {
	w.click(`#tabs a[href="#records"]`)
	w.total("rows")
	w.shows("#not-drawn", "earlier") // one record of 2014 does not squeeze it
	w.wait("all('.grid-rows > *').length < 60")
	w.search("EventID = = 4624", "")
	w.shows("#search-problem", "character 11", "^")

	w.eval("window.working = fetch, window.fetch = () => Promise.reject(new Error('down'))")
	w.search("EventID = 4624", "")
	w.shows("#search-problem", "does not answer")
	w.eval("window.fetch = window.working")
	w.click("#search-form button")
	w.total(w.rows("EventID = 4624"))

	w.click(`.facet[data-field="user.name"] li:first-child [title="Without these"]`)
	w.shows("#chips", "user.name != ")
	w.total(w.rows("EventID = 4624 and " + w.eval("one('.chip code').textContent")))
	// The timer that notes the row may run after the address has changed, and before the view has.
	w.eval("addEventListener('popstate', () => noteInAddress({ row: '1' }), { once: true }), history.back()")
	w.counts(".chip", 0)
	w.total(w.rows("EventID = 4624"))

	w.search("EventID in (36888, 36874)", w.rows("EventID in (36888, 36874)"))
	w.press("f")
	w.total("folded from")
	repeats := w.eval("one('.repeats').textContent.slice(1)")
	w.click(".repeats")
	w.total(repeats + " rows")

	const guesses = "EventID = 4625 and WorkstationName = kali"
	w.goTo("records?where=" + url.QueryEscape(guesses))
	w.total(w.rows(guesses))
	w.drag("#histogram", 0.3, 0.6)
	w.counts(".chip.period", 1)
	w.total(w.rows(guesses + w.eval("` and time >= ${recordParams.get('from')} and time <= ${recordParams.get('to')}`")))

	w.fill("#add-column", "SubStatus"+kb.Enter)
	w.shows("#grid", "SubStatus", "0xc000006a")
	w.eval("one('#zone').value = 'America/Denver', one('#zone').dispatchEvent(new Event('change', {bubbles: true}))")
	w.shows(".grid-rows", "2020-09-18 21:21:", "-06:00")
	w.eval("grid.scroller.focus()")
	w.press(kb.End)
	w.wait("location.hash.includes('row=' + (grid.total - 1))")
	cursor := w.eval("grid.row(grid.cursor).id")
	w.do(chromedp.Reload()) // the address alone brings all of it back
	w.shows(".grid-rows > .cursor", "2020-09-18 21:21:", "0xc000006a")
	w.wait("grid.row(grid.cursor).id === '" + cursor + "'")
	w.goTo("records?tz=")
}

// scrollsMillions gives the grid more rows than a browser's tallest element could hold.
func (w *workbench) scrollsMillions() {
	w.total("rows")
	w.eval(`(() => {
		const rows = (offset) => Array.from({length: 200}, (_, i) => ({id: '', count: 1, cells: [['number ' + (offset + i) + '.']]}));
		grid.load({total: 5e6, offset: 0, rows: rows(0)}, async (offset) => rows(offset), 0);
		grid.scroller.scrollTop = 1e9;
	})()`)
	w.shows(".grid-rows", "number 4999999.")
	w.eval("grid.scrollTo(2500000), grid.scroller.dispatchEvent(new WheelEvent('wheel', {deltaY: 72}))")
	w.shows(".grid-rows > :first-child", "number 2500003.")
}

func (w *workbench) pivots() {
	const remote = "EventID = 4624 and LogonType = 10 and source.ip = 194.61.24.102"
	w.search(remote, w.rows(remote))
	w.press(kb.Home + kb.Enter)
	w.shows("#drawer", "Session of", "194.61.24.102")
	w.counts(`#drawer [data-name="LogonType"] .meaning`, 1)
	opened := w.eval("recordShown")
	for _, name := range []string{"The minute around it", "Its logon session"} {
		w.shows("#pivots", name)
		before := w.eval("grid.total")
		w.eval(fmt.Sprintf("all('#pivots a').find((a) => a.textContent === %q).click()", name))
		w.wait("grid.total !== " + before + " && grid.row(grid.cursor)?.id === '" + opened + "'")
	}
	w.wait("recordParams.get('where').includes('logon.id in')")
	w.eval("grid.scroller.focus()")
	w.press(kb.ArrowDown) // the open record follows the cursor
	w.wait("recordShown !== '" + opened + "' && recordShown === grid.row(grid.cursor).id")
	w.goTo("records?record=" + opened)
	w.click(`#drawer tr[data-name="source.ip"] [title^="The same value"]`)
	w.total(w.rows("source.ip = 194.61.24.102 or * = 194.61.24.102"))

	w.search("kind = memory_process and name = net.exe", "rows")
	w.press(kb.Home + kb.Enter)
	w.shows("#record-context .tree", "powershell.exe", "net.exe")
	w.press(kb.Escape)
	w.counts("#drawer", 0)
}

// act types into the open dialog's fields, given as names and texts in turn, and signs.
func (w *workbench) act(typed ...string) {
	w.t.Helper()
	for i := 0; i < len(typed); i += 2 {
		w.fill("#signing [name="+typed[i]+"]", typed[i+1])
	}
	w.click("#signing .primary")
	w.wait("!signing.open || !one('#signing-error').hidden && !signingForm.inert")
	if w.eval("signing.open") == "true" {
		w.t.Fatalf("it was not signed: %s", w.eval("one('#signing-error').textContent"))
	}
}

func (w *workbench) addsAndMarks() {
	w.search("EventID = 1149 and source.ip = 194.61.24.102", "rows")
	w.press(kb.Home)
	w.do(chromedp.KeyEvent(kb.ArrowDown, chromedp.KeyModifiers(chromedp.ModifierShift)))
	w.shows("#chosen", "2 chosen")
	w.click("#chosen [data-key=a]")
	w.shows("#signing", "2 records", "for 5 minutes")
	w.fill("#signing [name=title]", "The first logon <i>from outside</i>")
	w.press(kb.Escape)
	w.counts("#signing", 0)
	w.click("#chosen [data-key=a]") // Esc has not dropped the title
	w.act("examiner", "Test Examiner", "passphrase", passphrase, "again", passphrase)
	w.shows("#toast", "Signed as R-001")
	w.shows("#key-state", "Key unlocked")
	w.wait("all('.grid-rows .id').filter((a) => a.textContent === one('#toast .id').textContent).length > 0")

	w.search("EventID = 4624 and LogonType = 2 and user.name = Administrator and day = 2020-09-17", "rows")
	w.press(kb.Home)
	w.eval("viewKeys.records.m()") // chromedp would also type the key into the dialog
	w.act("note", "nobody was in the building")
	w.wait("location.hash.startsWith('#I-')")
	w.shows(".incident .anchor", "2020-09-17")
	w.click(`#tabs a[href="#case"]`)
	w.click("#signed .withdraw")
	w.act("note", "it was the administrator after all")
	w.counts("#signed .withdraw", 1)
}

func (w *workbench) reviewsInBulk() {
	w.goTo("findings?attribution=unlinked&q=account+created&sort=time")
	w.counts("#findings", 1)
	ids := strings.Fields(w.eval("listed.map((f) => f.id).join(' ')"))
	w.rejected = ids[:len(ids)-1]
	w.click(`tr[data-id="` + ids[0] + `"] .pick input`)
	w.eval(`one('tr[data-id="` + ids[len(ids)-2] + `"] .pick input').dispatchEvent(new MouseEvent('click', {bubbles: true, shiftKey: true}))`)
	w.shows("#picked", words.Count(len(w.rejected), "finding")+" chosen")
	w.click("#picked [data-act=reject]")
	w.act("note", "<u>the builders</u>")
	w.shows("#toast", fmt.Sprintf("Signed %d reviews", len(w.rejected)))

	w.goTo("summary")
	for figure := range strings.FieldsSeq(w.eval(`all('.figures a[href^="#findings"], a.cell').map((a) =>
		a.hash.slice(1) + '|' + a.querySelector(a.matches('.cell') ? 'i' : 'b').textContent).slice(0, 6).join(' ')`)) {
		address, n, _ := strings.Cut(figure, "|")
		w.goTo(address)
		w.wait("drawn === location.hash && listed.length === " + n)
	}

	w.goTo(ids[len(ids)-1])
	w.click(".current [data-act=known_good]")
	w.fill("#signing [name=target]", "no-such-program.exe")
	w.shows("#signing-cover", "covers no match")
	w.eval("one('#signing [name=target]').value = ''")
	w.fill("#signing [name=target]", "coreupdater.exe")
	w.shows("#signing-cover", "is suppressed", `coreupdater.exe`)
	w.press(kb.Escape)
	w.click("#lock-key")
	w.click(".current [data-act=amend]")
	w.act("title", "Set up by the builders", "passphrase", passphrase)
	w.shows(".current .reading", "Set up by the builders", "AMENDED BY TEST EXAMINER")
}

func (w *workbench) writes() {
	w.click(`#tabs a[href="#case"]`)
	w.click("[data-act=answer][data-of=entry]")
	w.fill("#signing [name=note]", "It came from 203.0.113.9.")
	w.click("#signing .primary")
	w.shows("#signing-error", "203.0.113.9")
	w.eval("one('#signing [name=note]').value = ''")
	w.act("note", "Our reading: <b>guessed</b>, from 194.61.24.102.")
	w.click("[data-act=case]")
	w.act("name", "Szechuan <sauce>", "client", "C137 & Sons")
	w.click("[data-act=clock]")
	w.act("offset", "+2m30s")
	w.shows("#case", "Our reading: <b>guessed</b>", "Szechuan <sauce>", "2m30s ahead", "<u>the builders</u>")
	w.goTo("summary")
	w.shows("#summary", "Szechuan <sauce>", "Test Examiner writes: Our reading: <b>guessed</b>")
}

// fitsAPhone lets only the grid and the drawings scroll sideways.
func (w *workbench) fitsAPhone() {
	w.do(chromedp.EmulateViewport(390, 800))
	for view := range strings.FieldsSeq(w.eval("all('#tabs a').map((a) => a.hash.slice(1)).join(' ')") + " F-001") {
		w.goTo(view)
		w.counts("#"+view, 1)
		cut := w.eval(`all('#tabs a, .current :is(td, th, input, select, button, p, code)').filter((e) => !e.closest('#grid, .wide') &&
			e.checkVisibility() && e.getBoundingClientRect().right > 390).map((e) => e.outerHTML.slice(0, 80))[0] ?? ''`)
		if cut != "" || w.eval("document.documentElement.scrollWidth <= 390") != "true" {
			w.t.Errorf("%s is cut off at 390 pixels: %s", view, cut)
		}
	}
}

// drag moves the mouse across an element, between two shares of its width.
func (b *browser) drag(selector string, from, to float64) {
	var left, top, width float64
	must(fmt.Sscan(b.eval(fmt.Sprintf("((r) => [r.left, r.top, r.width].join(' '))(one(%q).getBoundingClientRect())", selector)),
		&left, &top, &width))
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, left+from*width, top+30, chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, left+to*width, top+30, chromedp.ButtonLeft))
}
