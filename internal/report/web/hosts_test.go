package web

import (
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/hoststest"
)

func TestFromThePathToTheBytesOfALogon(t *testing.T) {
	evidence, c := t.TempDir(), newBench(t)
	hoststest.FiveHosts(t, evidence)
	c.run("triage", evidence, "--case", c.folder)
	b := newBrowser(t, "file://"+c.page())
	b.press("h")
	b.shows("#hosts", "The trail begins on WS03", "first host, compromised", "not collected", "set back by 3 hours", "OneSyncHost")
	b.counts("#hosts .hop", 5)
	b.counts("#hosts .hop.uncertain", 2)
	b.counts("#host-rows > tr", 11)
	b.fill("#rare-filter [name=q]", "onesynchost")
	b.wait("location.hash === '#hosts?q=onesynchost'")
	b.shows("#rare-rows", "OneSyncHost")
	b.press("x")
	b.counts("#rare-rows > tr", 0)
	b.counts("#rare-none", 1)
	b.click("#hop-rows > tr:nth-child(3) a.cite")
	b.shows("#drawer", "svc-deploy", "Security.evtx")
	b.counts("#drawer .hex", 1)
}
