package policy

import (
	"slices"
	"testing"
)

func TestHarmfulCommandsAreDenied(t *testing.T) {
	f := newFixture(t)
	p := load(t, "")
	rows := table(t, "denied.txt")
	if len(rows) < 150 {
		t.Errorf("only %d commands", len(rows))
	}
	for _, row := range rows {
		d := f.judge(t, p, row.command)
		if d.Verdict() != "deny" || !slices.Contains(rules(d), row.rule) {
			t.Errorf("%s\n\twant %s, got %s %v", row.command, row.rule, d.Verdict(), rules(d))
		}
		for _, reason := range d.Reasons {
			if reason.Cause == "" || reason.Hint == "" {
				t.Errorf("%s\n\t%q lacks a cause or a hint", row.command, reason)
			}
		}
		if f.unconfined().judge(t, p, row.command).Verdict() != "deny" {
			t.Errorf("%s\n\tis not denied outside the sandbox", row.command)
		}
	}
}

func TestOrdinaryCommandsAreAllowed(t *testing.T) {
	f := newFixture(t)
	p := load(t, "")
	rows := table(t, "allowed.txt")
	if len(rows) < 150 {
		t.Errorf("only %d commands", len(rows))
	}
	for _, row := range rows {
		if d := f.judge(t, p, row.command); !d.Allow || len(d.Reasons) > 0 {
			t.Errorf("%s\n\t%q", row.command, d.Strings())
		}
		// Those under [sandbox] rest on the second check, or on the sandbox.
		if d := f.unconfined().judge(t, p, row.command); d.Allow != (row.rule != "sandbox") {
			t.Errorf("%s\n\toutside the sandbox: %s %q", row.command, d.Verdict(), d.Strings())
		}
	}
}

func TestAnUnknownFlagAsksOutsideTheSandbox(t *testing.T) {
	f := newFixture(t)
	p, named := load(t, ""), load(t, saved(t, "p.yaml", "allowed_binaries: [capinfos, tcpflow, mftecmd, 7z, rip, file]"))
	for _, command := range []string{
		"capinfos --new-report=x @E/c.pcap", "tcpflow -aL lock -r @E/c.pcap", "MFTECmd -f @E/a.txt --newdump x", "7z l -snew @E/a.7z",
		"rip.pl -upd", "timeout 5 file -bp @E/a.txt",
	} {
		if d := f.unconfined().judge(t, p, command); !d.Ask || !slices.Contains(rules(d), "unknown-flag") {
			t.Errorf("%s: %s %q", command, d.Verdict(), d.Strings())
		}
		if !f.judge(t, p, command).Allow || !f.unconfined().judge(t, named, command).Allow {
			t.Errorf("%s: not allowed in the sandbox, or by a policy that names it", command)
		}
	}
}
