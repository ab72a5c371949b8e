package tool

import (
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

func TestMemoryTools(t *testing.T) {
	c, _ := triagetest.Case(t, corpus.Path(t, "memory", "reveal-win10"))
	m := sit(t, c, Options{})
	m.wants("memory_processes", `{"where":["ppid=3692"]}`, "net.exe", `"second_hand":true`, "!wordpad")
	m.wants("memory_network", `{"pid":2416}`, "45.9.74.32", "8888", `"total":1,`)
	m.wants("memory_command_lines", `{"text":"3435.dll"}`, "-windowstyle hidden", `"total":2,`)
	m.wants("memory_modules", `{"pid":2416,"text":"davclnt"}`, "davclnt.dll")
	m.wants("memory_malfind", `{}`, `"total":12,`, "thunderbird", "Browsers, .NET and antivirus")

	c, _ = triagetest.Case(t, corpus.Path(t, "memory", "srl2018-wkstn05-win7", "netscan.txt"))
	var offered []string
	for _, tool := range sit(t, c, Options{}).tools {
		if strings.HasPrefix(tool.Name, "memory_") {
			offered = append(offered, tool.Name)
		}
	}
	if !slices.Equal(offered, []string{"memory_network"}) {
		t.Errorf("a case of sockets alone offers %q", offered)
	}
}
