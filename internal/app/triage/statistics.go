package triage

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/activity"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// statistics notes what a source covers, as its records go by.
type statistics struct {
	spans    map[string]*casefile.Span
	accounts map[string]bool
	settings map[string]string
	activity activity.Collector
	key      []byte
}

const maxAccounts = 5000

// startUpPrograms are logged as event 4688 on every boot, before the audit policy is read.
var startUpPrograms = strings.Fields("registry smss.exe autochk.exe csrss.exe wininit.exe winlogon.exe services.exe lsass.exe " +
	"lsm.exe lsaiso.exe poqexec.exe setupcl.exe ngciso.exe wpbbin.exe")

func (st *statistics) add(r *record.Record) {
	st.activity.Add(r)
	if r.Recovered {
		return // leftovers say nothing of which period is covered
	}
	if st.spans == nil {
		st.spans, st.accounts, st.settings = map[string]*casefile.Span{}, map[string]bool{}, map[string]string{}
	}
	span := st.spanOf(r, false)
	switch {
	case span.Channel == "Security" && span.EventID == "4688":
		if name := strings.ToLower(winpath.Base(r.Get("NewProcessName"))); name == "" || slices.Contains(startUpPrograms, name) {
			span = st.spanOf(r, true)
		}
	case span.Channel == "Security" && (span.EventID == "4624" || span.EventID == "4720"):
		if !strings.HasPrefix(r.Get("TargetUserSid"), "S-1-5-21-") && span.EventID == "4624" {
			break
		}
		st.noteAccount(r.Get("TargetUserName"))
	case r.Kind == "sam_account":
		st.noteAccount(r.Get("user"))
	case r.Kind == "host_setting":
		st.settings[r.Get("name")] = r.Get("value")
	}
	at := r.Time
	if !record.Plausible(at) {
		at = time.Time{}
	}
	span.Widen(1, at, at)
}

func (st *statistics) noteAccount(name string) {
	if name != "" && len(st.accounts) < maxAccounts {
		st.accounts[name] = true
	}
}

func (st *statistics) spanOf(r *record.Record, atBoot bool) *casefile.Span {
	st.key = append(append(append(append(st.key[:0], r.Host...), 0xff), r.Kind...), 0xff)
	if view := r.View(); r.Kind == artifact.Event.Name {
		for _, name := range [...]string{"channel", "eventid"} {
			if i := view.Find(name); i >= 0 {
				st.key = view.Append(st.key, i, 0)
			}
			st.key = append(st.key, 0xff)
		}
	}
	if atBoot {
		st.key = append(st.key, 1)
	}
	span := st.spans[string(st.key)]
	if span == nil {
		span = &casefile.Span{Host: r.Host, Kind: r.Kind, AtBoot: atBoot}
		if r.Kind == artifact.Event.Name {
			span.Channel, span.EventID = r.Get("Channel"), r.Get("EventID")
		}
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
	for _, name := range slices.Sorted(maps.Keys(other.accounts)) {
		st.noteAccount(name)
	}
	maps.Copy(st.settings, other.settings)
}

func (st *statistics) describe(s *casefile.Source) {
	for _, key := range slices.SortedFunc(maps.Keys(st.spans), cmp.Compare) {
		if st.spans[key].Count > 0 {
			s.Spans = append(s.Spans, *st.spans[key])
		}
	}
	s.Accounts, s.Settings, s.Activity = slices.Sorted(maps.Keys(st.accounts)), st.settings, st.activity.Summary()
}
