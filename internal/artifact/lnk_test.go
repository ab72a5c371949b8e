package artifact

import (
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestLnkEqualsLnkinfo(t *testing.T) {
	for _, want := range corpus.Expected(t, "lnk") {
		field, value := want.Field, strings.NewReplacer(" bytes", "", ".0000000Z", "Z").Replace(want.Value)
		if field == "status" { // lnkinfo garbles a lone surrogate, which UTF-8 can only mark
			field, value = "path", "C:\\test\\unicode_U+0000d800_\ufffd.exe"
		}
		registryExpect(t, registryCorpus(t, want.Path), "lnk|"+field+"="+value)
	}
}

func TestLnkInStartupWithAPayload(t *testing.T) {
	content := append(corpus.Read(t, "formats/lnk/NeroInfoTool.lnk"), make([]byte, lnkMaxRead)...)
	a, in := inputOf(t, "C/Users/kim/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup/x.lnk", content)
	registryExpect(t, registryWhole(t, a, in),
		"lnk|startup=true|user=kim|appended_bytes=4194304|volume_serial=70ECFA33|mac_address=70:5a:b6:16:a5:f3|"+
			`command="C:\Program Files (x86)\Nero\Nero 9\Nero InfoTool\InfoTool.exe" -ScParameter=30002`)
}

func TestLnkBadInput(t *testing.T) {
	a, in := inputOf(t, "fake.lnk", []byte("text"))
	if err := a.Each(t.Context(), in, nil); err == nil || !strings.Contains(err.Error(), "not a Windows shortcut") {
		t.Errorf("a fake gives %v", err)
	}
	a, in = inputOf(t, "carved.bin", corpus.Read(t, "formats/lnk/NeroInfoTool.lnk")[:1000])
	registryExpect(t, parseAll(t, a, in), "lnk|name=InfoTool.exe|appended_bytes=")
	if damage, _ := in.Remarks(); len(damage) != 1 {
		t.Errorf("a cut shortcut gives %q", damage)
	}
}
