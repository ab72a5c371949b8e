package triage

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/account"
	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
)

// statistics notes what a source covers, as its records go by.
type statistics struct {
	spans    map[string]*openSpan
	accounts map[hostAccount]bool
	settings map[string]string
	activity activity.Collector
	key      []byte
}

type hostAccount struct{ host, name string }

// openSpan is a span with what its records may show, which spares most records being read as events.
type openSpan struct {
	casefile.Span
	hasStarts, hasAccounts, hasSettings bool
}

var accountActions = []event.Action{event.Logon, event.AccountCreated, event.AccountPresent}

const maxAccounts = 5000

func (st *statistics) add(r *record.Record) {
	st.activity.Add(r)
	if r.Recovered {
		return // leftovers say nothing of which period is covered
	}
	if st.spans == nil {
		st.spans, st.accounts, st.settings = map[string]*openSpan{}, map[hostAccount]bool{}, map[string]string{}
	}
	span := st.spanOf(r, false)
	if span.hasStarts && artifact.IsLoggedAtBoot(r) {
		span = st.spanOf(r, true)
	}
	if span.hasAccounts {
		st.noteAccountIn(r)
	}
	if span.hasSettings {
		setting, _ := artifact.EventOf(r, event.Setting)
		st.settings[setting.Get(event.Name)] = setting.Get(event.Value)
	}
	at := r.Time
	if !record.Plausible(at) {
		at = time.Time{}
	}
	span.Widen(1, at, at)
}

// noteAccountIn notes an account that was made, is on file, or is a person's and logged on.
func (st *statistics) noteAccountIn(r *record.Record) {
	e, found := artifact.EventOf(r, accountActions...)
	switch {
	case !found || !e.Succeeded():
	case !e.Is(event.Logon):
		st.noteAccount(hostAccount{r.Host, e.Get(event.TargetUserName)})
	case account.Of(e).IsPerson():
		st.noteAccount(hostAccount{r.Host, e.Get(event.UserName)})
	}
}

func (st *statistics) noteAccount(a hostAccount) {
	if a.name != "" && len(st.accounts) < maxAccounts {
		st.accounts[a] = true
	}
}

func (st *statistics) sortedAccounts() []hostAccount {
	return slices.SortedFunc(maps.Keys(st.accounts), func(a, b hostAccount) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.host, b.host))
	})
}

func (st *statistics) spanOf(r *record.Record, atBoot bool) *openSpan {
	st.key = append(append(append(append(st.key[:0], r.Host...), 0xff), r.Kind...), 0xff)
	st.key = artifact.AppendLog(st.key, r)
	if atBoot {
		st.key = append(st.key, 1)
	}
	span := st.spans[string(st.key)]
	if span == nil {
		span = &openSpan{Span: casefile.Span{Host: r.Host, Kind: r.Kind, AtBoot: atBoot}}
		span.Channel, span.EventID = artifact.LogOf(r)
		span.hasStarts = span.MayShow(event.ProcessStarted)
		span.hasAccounts = span.MayShow(accountActions...)
		// A log tells of settings as they once were.
		span.hasSettings = span.MayShow(event.Setting) && !artifact.KindNamed(r.Kind).IsLog()
		st.spans[string(st.key)] = span
	}
	return span
}

func (st *statistics) merge(other statistics) {
	st.activity.Merge(&other.activity)
	if st.spans == nil {
		st.spans, st.accounts, st.settings = other.spans, other.accounts, other.settings
		return
	}
	for key, span := range other.spans {
		if own := st.spans[key]; own != nil {
			own.Widen(span.Count, span.First, span.Last)
		} else {
			st.spans[key] = span
		}
	}
	for _, a := range other.sortedAccounts() {
		st.noteAccount(a)
	}
	maps.Copy(st.settings, other.settings)
}

func (st *statistics) describe(s *casefile.Source) {
	for _, key := range slices.SortedFunc(maps.Keys(st.spans), cmp.Compare) {
		if st.spans[key].Count > 0 {
			s.Spans = append(s.Spans, st.spans[key].Span)
		}
	}
	s.Settings, s.Activity, s.AccountsOn = st.settings, st.activity.Summary(), map[string][]string{}
	for _, a := range st.sortedAccounts() {
		s.AccountsOn[a.host] = append(s.AccountsOn[a.host], a.name)
	}
}
