package admit

import (
	"context"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/config"
	"github.com/daubert-dfir/daubert/internal/agent/proxy/wire"
	"github.com/daubert-dfir/daubert/internal/guard/policy"
)

// The commands here are only judged.
func TestVerdicts(t *testing.T) {
	builtIn, err := policy.Load("")
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	j := &Judge{
		Policy: builtIn, Scope: policy.Scope{Case: root + "/case", Work: root + "/case/work", Evidence: []string{root + "/evidence"}},
		Backend: &config.Backend{
			Name: "sift", Ask: config.List{"carve", "mail://*"}, PlainTools: config.List{"explain"},
			Resources:  config.List{"file:*", "mail:*", "doc://open/*"},
			Programs:   config.List{"fls", "/bin/grep", "rm", "cat"},
			ShellTools: map[string]config.ShellTool{"shell": {Command: "script"}, "exe": {Binary: "program", Args: "argv"}},
		},
	}
	for call, want := range map[string]string{
		`run_command {"command":["fls","-o","2048","@/d.E01"],"purpose":"; rm"}`: "allow",
		`run_command {"command":["grep","a; rm -r @","@/log"]}`:                  "allow",
		`any {"binary":"fls","extra_args":["-r","@/d.E01"]}`:                     "allow",
		`shell {"script":"fls @/d.E01 | grep x"}`:                                "allow",
		`explain {"command":"rm -r @"}`:                                          "allow",
		`other {"extra_args":["-x"],"command":null}`:                             "allow",
		`carve {}`:                                       "ask",
		`carve {"command":"rm @/log"}`:                   "evidence-read-only",
		`run_command {"command":["rm","@/log"]}`:         "evidence-read-only",
		`any {"binary":"rm","extra_args":["@/log"]}`:     "evidence-read-only",
		`any {"command":"rm","args":["@/log"]}`:          "evidence-read-only",
		`any {"COMMAND":"cat x > @/log"}`:                "evidence-read-only",
		`any {"cmd":"rm log","cwd":"@"}`:                 "evidence-read-only",
		`exe {"program":"rm","argv":["@/log"]}`:          "evidence-read-only",
		`shell {"script":"rm $(cat list)"}`:              "unresolved",
		`shell {"script":"cat 'open"}`:                   "syntax",
		`shell {"script":"strings @/log"}`:               "allowed-programs",
		`shell {"other":"fls"}`:                          "shape",
		`run_command {}`:                                 "shape",
		`run_command ["fls"]`:                            "shape",
		`any {"command":[]}`:                             "shape",
		`any {"command":["fls",null]}`:                   "shape",
		`any {"command":{"run":"fls"}}`:                  "shape",
		`any {"binary":"fls","extra_args":"-r"}`:         "shape",
		`any {"binary":"fls","command":"rm @/log"}`:      "shape",
		`any {"command":"fls","Command":"rm @/log"}`:     "shape",
		`any {"command":null,"comm\u0061nd":"rm @/log"}`: "shape",
		`any {},"arguments":{"command":"rm @/log"}`:      "shape",
		`file://@/log`:                                   "allow", `file:///etc/shadow`: "blocked-input", `file:///%65tc/shadow`: "blocked-input",
		`mail://1`: "ask", `doc://shut/1`: "allowed-resources", `doc://open/%2e%2e/shut`: "shape",
	} {
		name, arguments, isTool := strings.Cut(strings.ReplaceAll(call, "@", root+"/evidence"), " ")
		v := j.Resource(context.Background(), name, nil)
		if isTool {
			params, _ := wire.ParseObject([]byte(`{"arguments":` + arguments + `}`))
			v = j.Tool(context.Background(), name, params)
		}
		got := "\n" + strings.Join(v.Reasons(), "\n")
		if v.Allow() != (want == "allow") || v.Ask() != (want == "ask") || !v.Allow() && !strings.Contains(got, "\n"+want) {
			t.Errorf("%s: want %s, got %s", call, want, got)
		}
	}
}
