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

// census notes what a source covers, as its records go by.
type census struct {
	spans    map[string]*casefile.Span
	accounts map[string]bool
	settings map[string]string
	activity activity.Collector
	key      []byte
}

const maxAccounts = 5000

// startUpPrograms are logged as event 4688 on every boot, before the audit policy is read.
var startUpPrograms = strings.Fields("registry smss.exe autochk.exe csrss.exe wininit.exe winlogon.exe services.exe lsass.exe lsm.exe lsaiso.exe " +
	"poqexec.exe setupcl.exe ngciso.exe wpbbin.exe")

func (c *census) add(r *record.Record) {
	if c.activity.Add(r); r.Recovered {
		return // leftovers say nothing of which period is covered
	}
	if c.spans == nil {
		c.spans, c.accounts, c.settings = map[string]*casefile.Span{}, map[string]bool{}, map[string]string{}
	}
	span := c.spanOf(r, false)
	switch {
	case span.Channel == "Security" && span.EventID == "4688":
		if name := strings.ToLower(winpath.Base(r.Get("NewProcessName"))); name == "" || slices.Contains(startUpPrograms, name) {
			span = c.spanOf(r, true)
		}
	case span.Channel == "Security" && (span.EventID == "4624" || span.EventID == "4720"):
		if !strings.HasPrefix(r.Get("TargetUserSid"), "S-1-5-21-") && span.EventID == "4624" {
			break
		}
		c.noteAccount(r.Get("TargetUserName"))
	case r.Kind == "sam_account":
		c.noteAccount(r.Get("user"))
	case r.Kind == "host_setting":
		c.settings[r.Get("name")] = r.Get("value")
	}
	at := r.Time
	if !record.Plausible(at) {
		at = time.Time{}
	}
	span.Widen(1, at, at)
}

func (c *census) noteAccount(name string) {
	if name != "" && len(c.accounts) < maxAccounts {
		c.accounts[name] = true
	}
}

func (c *census) spanOf(r *record.Record, atBoot bool) *casefile.Span {
	c.key = append(append(append(append(c.key[:0], r.Host...), 0xff), r.Kind...), 0xff)
	if view := r.View(); r.Kind == artifact.Event.Name {
		for _, name := range [...]string{"channel", "eventid"} {
			if i := view.Find(name); i >= 0 {
				c.key = view.Append(c.key, i, 0)
			}
			c.key = append(c.key, 0xff)
		}
	}
	if atBoot {
		c.key = append(c.key, 1)
	}
	span := c.spans[string(c.key)]
	if span == nil {
		span = &casefile.Span{Host: r.Host, Kind: r.Kind, AtBoot: atBoot}
		if r.Kind == artifact.Event.Name {
			span.Channel, span.EventID = r.Get("Channel"), r.Get("EventID")
		}
		c.spans[string(c.key)] = span
	}
	return span
}

func (c *census) merge(other census) {
	if c.activity.Merge(&other.activity); c.spans == nil {
		c.spans, c.accounts, c.settings = other.spans, other.accounts, other.settings
		return
	}
	for key, span := range other.spans {
		if own := c.spans[key]; own != nil {
			own.Widen(span.Count, span.First, span.Last)
		} else {
			c.spans[key] = span
		}
	}
	for _, name := range slices.Sorted(maps.Keys(other.accounts)) {
		c.noteAccount(name)
	}
	maps.Copy(c.settings, other.settings)
}

func (c *census) describe(s *casefile.Source) {
	for _, key := range slices.SortedFunc(maps.Keys(c.spans), cmp.Compare) {
		if c.spans[key].Count > 0 {
			s.Spans = append(s.Spans, *c.spans[key])
		}
	}
	s.Accounts, s.Settings, s.Activity = slices.Sorted(maps.Keys(c.accounts)), c.settings, c.activity.Summary()
}
