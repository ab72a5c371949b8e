// Package webshell finds what no single line of an access log shows: a script that is used as a shell, and an attack that a page
// obeyed. The built-in rules say what each request looks like. This package weighs that against all of the host's other traffic.
package webshell

import (
	"hash/fnv"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
)

// mark is what the rules say of a request.
type mark uint8

const (
	// payload is a command or an exploit that was answered.
	payload mark = 1 << iota
	// command is a payload that is a shell command.
	command
	// misplaced is a script with a web shell's name, or where a site keeps only data.
	misplaced
	// plants is a request that can put code on the server, and console one that does so through the site's own management pages.
	plants
	console
)

// marks is keyed by the names of built-in rules.
var marks = map[string]mark{
	"web_command": command | payload | plants, "web_exploit": payload | plants, "web_product_exploit": plants, "web_put": plants,
	"web_installer": plants | console, "web_console": plants | console, "web_shell_place": misplaced,
}

type request struct {
	id, client, page string
	// query and referrer are without the page and the site.
	query, referrer string
	at              time.Time
	// size is -1 if the log has none.
	size                          int
	post, put, answered, signedIn bool
	mark                          mark
}

var script = regexp.MustCompile(`^(.*?\.(?:php\d?|phtml|phar|as[hmp]x|asp|jsp[xf]?|cfm|cgi|pl))(?:[/;]|$)`)

// pageOf drops what follows a script's name, which the script is only handed.
func pageOf(urlPath string) (page string, isScript bool) {
	page = strings.ToLower(urlPath)
	if isAsset(page) || !strings.Contains(page, ".") {
		return page, false
	}
	if found := script.FindStringSubmatch(page); found != nil {
		return found[1], true
	}
	return page, false
}

var assetEndings = strings.Fields(".css .js .png .jpg .jpeg .gif .svg .ico .webp .woff .woff2 .ttf .map")

// isAsset reports whether a browser fetches a file by itself, to show a page.
func isAsset(page string) bool { return slices.Contains(assetEndings, path.Ext(page)) }

func (t *traffic) requestOf(e event.Event) (r request, isScript bool) {
	r = request{
		id: e.Record.ID(), client: e.Get(event.SourceIP), at: e.Time(), size: -1, post: e.Get(event.Method) == "POST",
		put: e.Get(event.Method) == "PUT", signedIn: e.Get(event.UserName) != "",
	}
	// A script that opens a shell runs until the gateway gives up on it.
	r.answered = strings.HasPrefix(e.Get(event.Status), "2") || e.Get(event.Status) == "504"
	r.mark = t.marked[r.id]
	r.page, isScript = pageOf(e.Get(event.URLPath))
	_, r.query, _ = strings.Cut(e.Get(event.URL), "?")
	if size, err := strconv.Atoi(e.Get(event.ResponseSize)); err == nil {
		r.size = size
	}
	if _, address, found := strings.Cut(e.Get(event.Referrer), "://"); found {
		address, _, _ = strings.Cut(address, "?")
		_, address, _ = strings.Cut(address, "/")
		r.referrer, _ = pageOf("/" + address)
	}
	return r, isScript
}

const (
	// An intruder may come from a few addresses. A script that more ask for is part of the site.
	maxClients = 5
	// Of the requests to one page, this many of the first and of the last are kept.
	kept = 32
	// No site has this many pages. Those that are met later are not examined.
	maxPages = 200_000
	// Nobody asks for this many pages in a minute by hand.
	toolsPace = 30
)

// visits is some of the answered requests to one page.
type visits struct {
	requests []request
	clients  []string
}

func inOrder(a, b request) int { return a.at.Compare(b.at) }

func (v *visits) add(r request) {
	if v.isCommon() {
		return
	}
	if v.clients, v.requests = slice.With(v.clients, r.client), append(v.requests, r); v.isCommon() {
		v.requests = nil
	} else if len(v.requests) > 4*kept {
		slices.SortStableFunc(v.requests, inOrder)
		v.requests = slices.Delete(v.requests, kept, len(v.requests)-kept)
	}
}

func (v *visits) isCommon() bool { return len(v.clients) > maxClients }

// traffic is what one pass over a host's requests keeps.
type traffic struct {
	marked map[string]mark // by record
	start  time.Time
	// clients stops growing once the site is shown to be busy.
	clients []string
	// answered holds the pages that the server has, other than assets.
	answered map[string]bool
	// scripts is keyed by page, and attacks by client and page.
	scripts, attacks map[string]*visits
	// pace counts each client's requests for pages in each minute.
	pace map[uint64]int
	// consoles holds the times at which code was put on the server through a console.
	consoles []time.Time
}

// With this many clients, a page that only a few of them ask for stands out.
const busy = 20

func minuteOf(client string, at time.Time) uint64 {
	digest := fnv.New64a()
	digest.Write([]byte(client))
	return digest.Sum64() + uint64(at.Unix()/60)
}

// byHand reports whether a request came at a person's pace. A scan's first and last minutes are short, so those beside it count too.
func (t *traffic) byHand(r request) bool {
	minute := minuteOf(r.client, r.at)
	return max(t.pace[minute-1], t.pace[minute], t.pace[minute+1]) < toolsPace
}

func (t *traffic) add(e event.Event) error {
	r, isScript := t.requestOf(e)
	if r.at.IsZero() || isAsset(r.page) && r.mark == 0 {
		return nil
	}
	if t.start.IsZero() || r.at.Before(t.start) {
		t.start = r.at
	}
	if len(t.clients) < busy {
		t.clients = slice.With(t.clients, r.client)
	}
	t.pace[minuteOf(r.client, r.at)]++
	if r.mark&console != 0 {
		t.consoles = append(t.consoles, r.at)
	}
	if !r.answered || r.put {
		return nil
	}
	if len(t.answered) < maxPages {
		t.answered[r.page] = true
	}
	// A folder's index is a script too, if it takes a POST.
	if isScript || r.mark&misplaced != 0 || r.post && strings.HasSuffix(r.page, "/") {
		note(t.scripts, r.page, r)
	}
	if r.mark&payload != 0 {
		note(t.attacks, r.client+" "+r.page, r)
	}
	return nil
}

func note(all map[string]*visits, key string, r request) {
	if all[key] == nil && len(all) < maxPages {
		all[key] = &visits{}
	}
	if all[key] != nil {
		all[key].add(r)
	}
}
