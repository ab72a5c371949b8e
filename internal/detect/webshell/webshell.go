package webshell

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/detect"
	"github.com/daubert-dfir/daubert/internal/query"
)

// Host is one host's stored records, with the built-in rules' matches on them.
type Host struct {
	Name    string
	Store   casefile.Snapshot
	Sources []*casefile.Source
	Hits    []*detect.Hit
	Reread  detect.Reread
}

type examination struct {
	Host
	traffic
	ctx context.Context
	// guessed counts the misplaced scripts that each client was the first to ask for, and sizes those that first gave each size.
	guessed  map[string]int
	sizes    map[int]int
	findings []*finding.Finding
	searches int
}

// Find proposes the findings that a host's access logs make as a whole.
func Find(ctx context.Context, host Host) ([]*finding.Finding, error) {
	x := &examination{Host: host, ctx: ctx, guessed: map[string]int{}, sizes: map[int]int{}, traffic: traffic{
		marked: map[string]mark{}, answered: map[string]bool{}, scripts: map[string]*visits{}, attacks: map[string]*visits{},
		pace: map[uint64]int{}, plantings: map[string][]time.Time{},
	}}
	for _, hit := range host.Hits {
		for _, m := range hit.Matches {
			if m.Rule.Builtin && marks[m.Rule.Name] != 0 {
				x.marked[hit.ID()] |= marks[m.Rule.Name]
			}
		}
	}
	if err := x.scan(casefile.Query{}, x.add); err != nil {
		return nil, err
	}
	maps.DeleteFunc(x.scripts, func(_ string, v *visits) bool { return v.isCommon() })
	for _, times := range x.plantings {
		slices.SortFunc(times, time.Time.Compare)
	}
	for _, v := range x.scripts {
		slices.SortStableFunc(v.requests, inOrder)
		if first := v.requests[0]; first.mark&misplaced != 0 {
			x.guessed[first.client]++
			x.sizes[first.size]++
		}
	}
	shells := map[string]bool{}
	for _, page := range slices.Sorted(maps.Keys(x.scripts)) {
		rule, cited, err := x.weighScript(x.scripts[page].requests)
		if err == nil && rule != nil {
			shells[page], err = rule.Role == finding.Anchor, x.propose(rule, page, cited)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(x.attacks)) {
		attacks := slice.Filter(x.attacks[key].requests, x.byHand)
		if !wereObeyed(attacks) || shells[attacks[0].page] {
			continue
		}
		slices.SortStableFunc(attacks, inOrder)
		if err := x.propose(&obeyed, key, ends(attacks)); err != nil {
			return nil, err
		}
	}
	return x.findings, nil
}

func (x *examination) scan(q casefile.Query, visit func(event.Event) error) error {
	q.Host, q.Kinds = x.Name, artifact.KindsWhere(func(k *artifact.Kind) bool { return k.ShowsOnly(event.WebRequest) })
	return query.Scan(x.ctx, x.Store, x.Sources, q, []event.Action{event.WebRequest}, visit)
}

// answers gives the sizes of the answers to some requests, each once and the least first.
func answers(requests []request) (sizes []int) {
	for _, r := range requests {
		if r.size >= 0 {
			sizes = append(sizes, r.size)
		}
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

func queries(requests []request) (distinct []string, longest int) {
	for _, r := range requests {
		distinct, longest = slice.With(distinct, r.query), max(longest, len(r.query))
	}
	return distinct, longest
}

// wereObeyed reports whether the answers to some attacks differ by more than a page's echo of them would explain.
// A page that ignores an attack answers alike each time, or in two ways: its usual one and its error.
func wereObeyed(attacks []request) bool {
	sizes := answers(attacks)
	distinct, longest := queries(attacks)
	if len(distinct) < 3 || len(sizes) < 3 {
		return false
	}
	sorts := 1
	for i := 1; i < len(sizes); i++ {
		if sizes[i]-sizes[i-1] > longest {
			sorts++
		}
	}
	// A short answer is no page, but a command's bare output.
	return sorts >= 3 || sorts == 2 && sizes[0] < bareOutput
}

const (
	// The frame of a page is longer than this.
	bareOutput = 200
	// So many requests are work, and no mere look.
	atWork = 4
	// What is planted is tried within this time. A request that is no known way to plant, or another client's, must be nearer.
	plantedWithin, justBefore = time.Hour, 10 * time.Minute
	// A browser fetches a page's styles and scripts within this time.
	loading = 5 * time.Second
	// No more scripts than this are looked into further. A site that has more has been deployed anew.
	maxSearches = 500
)

// isDriven reports whether requests kept handing a script something, and were answered as variously as commands are.
func isDriven(given []request) bool {
	sizes := answers(given)
	if len(sizes) == 0 { // as IIS logs by default
		return len(given) >= atWork
	}
	return len(sizes) >= atWork && sizes[len(sizes)-1]-sizes[0] > bareOutput
}

// isLinked reports whether clients come to a script from the site's other pages. A form that posts to itself is reached so every other time.
func (x *examination) isLinked(requests []request) bool {
	linked := slice.Filter(requests, func(r request) bool { return r.referrer != r.page && x.answered[r.referrer] })
	return 3*len(linked) >= len(requests)
}

// weighScript judges a script that only a few clients ask for, by its requests in order of time.
func (x *examination) weighScript(requests []request) (found *rule, cited []request, err error) {
	first := requests[0]
	isMisplaced := first.mark&misplaced != 0
	commands := slice.Filter(requests, func(r request) bool { return r.mark&command != 0 && x.byHand(r) })
	posts := slice.Filter(requests, func(r request) bool { return r.post && (isMisplaced || x.byHand(r)) })
	distinct, _ := queries(commands)
	commanded := wereObeyed(commands) || answers(commands) == nil && len(distinct) >= atWork
	driven := commanded || isDriven(posts)
	// A site that answers any name gives them all one size, and a scanner tries many.
	byGuess := !x.byHand(first) || x.guessed[first.client] >= atWork || first.size >= 0 && x.sizes[first.size] > 1
	mayBePlanted := isMisplaced || x.plantedBefore(first.client, first.at, plantedWithin) || x.plantedBefore("", first.at, justBefore)
	isProducts := slices.ContainsFunc(requests, func(r request) bool { return r.mark&plants != 0 && r.mark&payload == 0 })
	if isProducts || !driven && (byGuess || !mayBePlanted) || x.isLinked(requests) && !(isMisplaced && driven) || x.searches == maxSearches {
		return nil, nil, nil
	}
	around, err := x.surroundings(first)
	if err != nil || around.isPage && !isMisplaced {
		return nil, nil, err
	}
	uses := requests[:1]
	if driven {
		uses = slices.Concat(commands, posts)
		slices.SortStableFunc(uses, inOrder)
		// Its user's first look, but no scanner's.
		uses = slice.With([]request{requests[slices.IndexFunc(requests, func(r request) bool { return r.client == uses[0].client })]}, uses...)
	}
	if isMisplaced && around.plantings == nil {
		around.plantings = around.lastPost
	}
	cited, planted := slices.Concat(ends(uses), around.plantings), around.plantings != nil
	switch {
	case driven && (isMisplaced || planted), commanded && (x.isNew(first) || shellsParameter.MatchString(commands[0].query)):
		return &inUse, cited, nil
	case isMisplaced && planted:
		return &plantedAndRun, cited, nil
	case commanded && answers(commands) == nil, driven && x.isNew(first) && isLikeOutput(posts):
		return &newAndLone, cited, nil
	case driven && !commanded && len(x.clients) == busy && !posts[0].signedIn:
		return &lone, cited, nil
	case around.byConsole:
		return &afterConsole, cited, nil
	}
	return nil, nil, nil
}

// An injection goes into a parameter that the page has for another purpose.
var shellsParameter = regexp.MustCompile(`(?i)(?:^|&)(?:c|cmd|exec|command|shell|run|\d)=`)

// isNew reports whether a busy site had run for a day without a script.
func (x *examination) isNew(first request) bool {
	return len(x.clients) == busy && first.at.Sub(x.start) > 24*time.Hour
}

// isLikeOutput tells the answers of a shell, from one word to a whole file, from those of a service that a partner calls.
func isLikeOutput(posts []request) bool {
	sizes := answers(posts)
	return len(sizes) > 0 && sizes[len(sizes)-1] > 4*sizes[0] && !posts[0].signedIn
}

func (x *examination) plantedBefore(client string, at time.Time, within time.Duration) bool {
	times := x.plantings[client]
	i, _ := slices.BinarySearchFunc(times, at.Add(-within), time.Time.Compare)
	return i < len(times) && !times[i].After(at)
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

// ends gives the first and last few of some requests, and the first of each client.
func ends(requests []request) (some []request) {
	const few = 5
	var clients []string
	for i, r := range requests {
		if i < few || i >= len(requests)-few || !slices.Contains(clients, r.client) {
			some, clients = append(some, r), append(clients, r.client)
		}
	}
	return some
}

func (x *examination) propose(rule *rule, key string, cited []request) (err error) {
	records := make([]*record.Record, len(cited))
	for i, r := range cited {
		if records[i], err = x.Reread(x.ctx, r.id); err != nil {
			return err
		}
	}
	f := detect.FindingOf(rule.Rule, records)
	f.Key, f.Summary = detect.Key(x.Name, rule.ID, key), rule.summary
	if rule.Role == finding.Anchor {
		f.Expected = finding.OutcomeExecuted
	}
	x.findings = append(x.findings, f)
	return nil
}
