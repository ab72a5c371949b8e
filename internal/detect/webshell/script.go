package webshell

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

const (
	// What is planted is tried within this time. A request that is no known way to plant, or another client's, must be nearer.
	plantedWithin, justBefore = time.Hour, 10 * time.Minute
	// A browser fetches a page's styles and scripts within this time.
	loading = 5 * time.Second
	// No more scripts than this are looked into further. A site that has more has been deployed anew.
	maxSearches = 500
)

// use is how a script that only a few clients ask for was used.
type use struct {
	// requests is in order of time. commands and posts are those of them that gave it work.
	requests, commands, posts []request
	first                     request
	misplaced                 bool
	// asShell is set if it took commands as a shell does, and commanded if it seems to have obeyed. Either that or its posts show work.
	asShell, commanded, worked bool
}

// An injection goes into a parameter that the page has for another purpose.
var shellsParameter = regexp.MustCompile(`(?i)(?:^|&)(?:c|cmd|exec|command|shell|run|\d)=`)

func (x *examination) useOf(requests []request) use {
	u := use{requests: requests, first: requests[0], misplaced: requests[0].mark&misplaced != 0}
	u.commands = slice.Filter(requests, func(r request) bool { return r.mark&command != 0 && x.byHand(r) })
	// A tunnel is as quick as a scanner, but a scanner does not keep to one odd script.
	u.posts = slice.Filter(requests, func(r request) bool { return r.post && (u.misplaced || x.byHand(r)) })
	u.asShell = len(u.commands) > 0 && (u.misplaced || shellsParameter.MatchString(u.commands[0].query))
	distinct, _ := queries(u.commands)
	switch sizes := answers(u.commands); {
	case len(sizes) == 0:
		u.commanded = len(distinct) >= atWork
	case u.asShell: // it has no page around its output, which may be a word
		u.commanded = min(len(distinct), len(sizes)) >= 3
	default:
		u.commanded = wereObeyed(u.commands)
	}
	u.worked = u.commanded || keptPosting(u.posts)
	return u
}

// cited gives the requests that show the use: those that gave work, after their client's first look. A scanner's look is none.
func (u use) cited() []request {
	work := slices.Concat(u.commands, u.posts)
	if len(work) == 0 {
		return u.requests[:1]
	}
	slices.SortStableFunc(work, inOrder)
	look := slices.IndexFunc(u.requests, func(r request) bool { return r.client == work[0].client })
	return ends(slice.With([]request{u.requests[look]}, work...))
}

// isLinked reports whether clients come to a script from the site's other pages, as every other request to a form does.
func (x *examination) isLinked(u use) bool {
	linked := slice.Filter(u.requests, func(r request) bool { return r.referrer != r.page && x.answered[r.referrer] })
	return 3*len(linked) >= len(u.requests)
}

// wasGuessed reports whether a scanner only hit upon a script's name. A site that answers any name gives them all one size.
func (x *examination) wasGuessed(u use) bool {
	return !x.byHand(u.first) || x.guessed[u.first.client] >= atWork || u.first.size >= 0 && x.sizes[u.first.size] > 1
}

// deservesSearch reports whether what came before a script's first request could make a finding of it.
func (x *examination) deservesSearch(u use) bool {
	isProducts := func(r request) bool { return r.mark&plants != 0 && r.mark&payload == 0 }
	switch {
	case slices.ContainsFunc(u.requests, isProducts), x.searches == maxSearches:
		return false
	case u.worked && u.first.size < 0 && x.guessed[u.first.client] >= atWork: // with no sizes, a site that answers any name looks the same
		return false
	case u.worked:
		return u.misplaced || !x.isLinked(u)
	case x.wasGuessed(u), x.isLinked(u):
		return false
	}
	return u.misplaced || x.followsConsole(u.first.at)
}

// weighScript gives the rule that a script's use meets, or nil, and the requests that show it.
func (x *examination) weighScript(requests []request) (found *rule, cited []request, err error) {
	u := x.useOf(requests)
	if !x.deservesSearch(u) {
		return nil, nil, nil
	}
	around, err := x.surroundings(u.first)
	if err != nil || around.isPage && !u.misplaced {
		return nil, nil, err
	}
	if u.misplaced && around.plantings == nil {
		around.plantings = around.lastPost
	}
	planted, isNew := around.plantings != nil, x.isNew(u.first)
	switch {
	case u.worked && (u.misplaced || planted), u.commanded && (isNew || u.asShell):
		found = &inUse
	case planted && u.misplaced, around.byConsole && u.asShell:
		found = &plantedAndRun
	case u.commanded && answers(u.commands) == nil, u.worked && isNew && isLikeOutput(u.posts):
		found = &newAndLone
	case u.worked && !u.commanded && len(x.clients) == busy && !u.posts[0].signedIn:
		found = &lone
	case around.byConsole:
		found = &afterConsole
	}
	return found, slices.Concat(u.cited(), around.plantings), nil
}

// isNew reports whether a busy site had run for a day without a script.
func (x *examination) isNew(first request) bool {
	return len(x.clients) == busy && first.at.Sub(x.start) > 24*time.Hour
}

func (x *examination) followsConsole(at time.Time) bool {
	i, _ := slices.BinarySearchFunc(x.consoles, at.Add(-plantedWithin), time.Time.Compare)
	return i < len(x.consoles) && !x.consoles[i].After(at)
}

// surroundings is what happened around a script's first request.
type surroundings struct {
	// plantings holds the last few requests that can have put it there, and lastPost its client's last POST to another page, if any.
	plantings, lastPost []request
	byConsole           bool
	// isPage is set if its client went on to fetch styles or scripts, which a web shell has none of, or if it is a console's own.
	isPage bool
}

func (x *examination) surroundings(first request) (s surroundings, err error) {
	const mostCited = 4
	x.searches++
	err = x.scan(casefile.Query{From: first.at.Add(-plantedWithin), To: first.at.Add(loading)}, func(e event.Event) error {
		r, _ := x.requestOf(e)
		own, before := r.client == first.client, first.at.Sub(r.at)
		if own && before <= 0 && (strings.HasSuffix(r.page, ".css") || strings.HasSuffix(r.page, ".js")) {
			s.isPage = true
		}
		if r.mark&console != 0 && strings.HasPrefix(first.page, path.Dir(r.page)+"/") {
			s.isPage = true
		}
		byConsole := r.mark&console != 0 && (own || before <= justBefore)
		switch {
		case before < 0 || r.page == first.page && !r.put:
		case byConsole, own && r.mark&plants != 0 && (r.mark&payload == 0 || x.byHand(r)):
			s.plantings, s.byConsole = append(s.plantings, r), s.byConsole || byConsole
		case own && r.post && before <= justBefore && e.Outcome() != event.Failure && (s.lastPost == nil || !r.at.Before(s.lastPost[0].at)):
			s.lastPost = []request{r}
		}
		return nil
	})
	slices.SortStableFunc(s.plantings, inOrder)
	// Another client's doing, such as a deployment, explains nothing once the script's own client has done the like.
	if last := lastOf(s.plantings, first.client); last > 0 {
		s.plantings = append(slice.Filter(s.plantings[:last], func(r request) bool { return r.client == first.client }), s.plantings[last:]...)
	}
	s.plantings = s.plantings[max(0, len(s.plantings)-mostCited):]
	return s, err
}

func lastOf(requests []request, client string) int {
	for i, r := range slices.Backward(requests) {
		if r.client == client {
			return i
		}
	}
	return -1
}
