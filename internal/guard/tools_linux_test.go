package guard_test

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/guard"
	"github.com/daubert-dfir/daubert/internal/guard/policy"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestRealToolsGiveWhatTheyGiveOutside(t *testing.T) {
	for _, tool := range []string{"mmls", "fls", "icat", "regripper", "yara", "tshark"} {
		corpus.Tool(t, tool)
	}
	image, pcap := corpus.Path(t, "formats/disk/derived/gpt-ntfs.raw"), corpus.Path(t, "formats/pcap/dns-txt-c2.pcap")
	split, hive := corpus.Path(t, "formats/disk/derived/aptsim-mbr-ntfs.E01"), corpus.Path(t, "formats/registry/sam-2/SAM")
	s := newSite(t, nil, image, pcap, split, hive)
	rules := s.put("case/work/hello.yar", `rule greeting { strings: $a = "Hello world" condition: $a }`)
	hello := fmt.Sprintf("icat -o 128 %[1]s $(ifind -o 128 -n Hello.txt.txt %[1]s)", image)
	// RegRipper prints some lines in a new order each time.
	sorted := func(text string) []string { return slices.Sorted(strings.Lines(text)) }
	for _, c := range []struct{ command, holds, status string }{
		{"mmls " + image, "Basic data partition", "inferred"},
		{"fls -r -p -o 2048 " + split + " | grep -i prefetch", "AT.EXE-92F2B09E.pf", "inferred"},
		{hello, "world", "inferred"},
		{"regripper -r " + hive + " -p samparse", "Administrator [500]", "inferred"},
		{"tshark -r " + pcap + " -Y 'dns && udp' -T fields -e ip.src -e dns.qry.type -e frame.protocols", "eth:ethertype:ip:udp:dns", "inferred"},
		{"yara -s " + rules + " " + image, "0x", "hypothesis"}, // the rule's text comes from work/
	} {
		outside, err := exec.Command("bash", "-c", c.command).Output()
		must(t, err)
		var o outcome
		for _, s.refused = range []string{"namespaces", ""} {
			if o = s.run(c.command); o.code != 0 || !slices.Equal(sorted(o.stdout), sorted(string(outside))) {
				t.Fatalf("%s, refusing %q: exit %d\n%.500s\n%s", c.command, s.refused, o.code, o.stdout, o.stderr)
			}
		}
		number := slices.IndexFunc(strings.Split(o.stdout, "\n"), func(line string) bool { return strings.Contains(line, c.holds) })
		if number < 0 {
			t.Fatalf("%s does not print %q:\n%.1000s", c.command, c.holds, o.stdout)
		}
		if f := s.submit(quoting(s.line(o, number+1), strings.Split(o.stdout, "\n")[number])); f.Status != c.status {
			t.Errorf("%s: %+v", c.command, f)
		}
	}
	extracted := fmt.Sprintf("%x", sha256.Sum256([]byte(s.run(hello+" > hello; cat hello").stdout)))
	isExtracted := func(e corpus.Expectation) bool { return e.Field == "sha256@128:Hello.txt.txt" && e.Value == extracted }
	if !slices.ContainsFunc(corpus.Expected(t, "disk"), isExtracted) {
		t.Errorf("icat extracted a file with the hash %s", extracted)
	}
	s.expect(s.run("icat -o 128 "+image+" 0", "--call", "binary"), 0, "FILE0", "it is not text")
	s.expect(s.daubert("verify", s.folder), 0)
}

func TestRunFromGo(t *testing.T) {
	s := newSite(t, nil)
	builtIn, err := policy.Load("")
	must(t, err)
	result, err := guard.Run(t.Context(), s.open(), guard.Command{Policy: builtIn, Text: "cat " + s.log + " absent"})
	must(t, err)
	lines, more, err := result.Lines(t.Context(), 1)
	must(t, err)
	stderr, err := result.Text(casefile.Stderr, 1000)
	if err != nil || result.ExitCode != 1 || !more || lines[0].ID() != result.Output.ID+":1" ||
		!strings.HasSuffix(lines[0].Get("text"), "4022 ssh2") || !strings.Contains(stderr, "absent") {
		t.Errorf("%+v %v %q %v", result, lines, stderr, err)
	}
	result, err = guard.Run(t.Context(), s.open(), guard.Command{Policy: builtIn, Text: "rm " + s.log})
	if err != nil || !result.Denied || result.ExitCode != guard.ExitDenied || len(result.Reasons) == 0 || result.Output != nil {
		t.Errorf("%+v %v", result, err)
	}
}

func TestAToolFromAVirtualEnvironment(t *testing.T) {
	environment := t.TempDir()
	if said, err := exec.Command(corpus.Tool(t, "python3"), "-m", "venv", "--without-pip", environment).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	python := environment + "/bin/python"
	s := newSite(t, nil)
	script := s.put("rules/scan.py", `import os, sqlite3, sys
sqlite3.connect("new.db").execute("create table t (x)")
print(open(sys.argv[1]).read().split()[8], sys.prefix != sys.base_prefix, os.environ["MODE"], os.access(__file__, os.W_OK))`)
	tool := guard.Tool{Argv: []string{python, script, s.log}, ReadOnly: []string{s.root + "/rules"}, Env: []string{"MODE=quick"}}
	tool.Call = "adapter"
	result, err := guard.RunTool(t.Context(), s.open(), tool)
	must(t, err)
	stdout, _ := result.Text(casefile.Stdout, 1000)
	stderr, _ := result.Text(casefile.Stderr, 1000)
	if stdout != "mallory True quick False\n" || result.Output.SHA256 != ledger.Digest([]byte(stdout)) || result.Output.NotEvidence != "" {
		t.Errorf("%q %q %+v", stdout, stderr, result.Output.Provenance)
	}
	types, data := s.entries("adapter")
	if !strings.HasPrefix(types, "command.started kernel.observed") || !strings.Contains(data, result.Output.SHA256) {
		t.Errorf("%s: %s", types, data)
	}
	if result, err = guard.RunTool(t.Context(), s.open(), guard.Tool{Argv: []string{"no-such-tool"}}); err != nil || result.ExitCode != 127 {
		t.Errorf("%+v %v", result, err)
	}
}

// BenchmarkRun is a whole `daubert run` process: policy, ledger, sandbox and stored output.
func BenchmarkRun(b *testing.B) {
	s := newSite(b, nil)
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		s.expect(s.run("wc -l "+s.log), 0)
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
}
