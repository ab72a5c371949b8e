package artifact

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/lnk"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func TestJumplistEqualsLibolecf(t *testing.T) {
	for _, want := range corpus.Expected(t, "jumplist") {
		records := registryCorpus(t, want.Path)
		switch want.Field {
		case "lnk_streams":
			if strconv.Itoa(len(records)) != want.Value || len(registryMatching(records, "jumplist|last_used=")) > 0 {
				t.Errorf("%s: %d entries, want %s, each with a time", want.Path, len(records), want.Value)
			}
		case "status": // no reference tool reads custom lists, so count their shortcuts
			if n := strings.Count(string(corpus.Read(t, want.Path)), lnk.Signature); len(records) != n {
				t.Errorf("%s: %d entries, want %d", want.Path, len(records), n)
			}
		default:
			registryExpect(t, records, "jumplist|stream="+strings.Split(want.Field, "_")[1]+"|path="+want.Value)
		}
	}
}

func TestJumplistUnderAnotherName(t *testing.T) {
	for file, want := range map[string]string{
		"9d1f905ce5044aee.automaticDestinations-ms": "jumplist|list=automatic|url=http://support.microsoft.com/kb/3124263",
		"368d807282ccde9d.customDestinations-ms":    "jumplist|list=custom|category=My Category 1|title=My Title",
	} {
		a, in := inputOf(t, "carved.bin", corpus.Read(t, "formats/jumplist", file))
		registryExpect(t, registryWhole(t, a, in), want)
	}
}

func TestJumplistBadInput(t *testing.T) {
	for _, name := range []string{"1.automaticDestinations-ms", "1.customDestinations-ms"} {
		if a, in := inputOf(t, name, nil); len(registryWhole(t, a, in)) > 0 {
			t.Errorf("an empty %s has entries", name)
		}
		if a, in := inputOf(t, name, []byte("some other text")); a.Each(t.Context(), in, nil) == nil {
			t.Errorf("a fake %s was accepted", name)
		}
	}
	whole := corpus.Read(t, "formats/jumplist/1b4dd67f29cb1962.automaticDestinations-ms")
	a, in := inputOf(t, "cut", whole[:len(whole)-1024])
	if err := a.Each(t.Context(), in, nil); err == nil || !strings.Contains(err.Error(), "directory") {
		t.Errorf("a list that has lost its directory gives %v", err)
	}
	a, in = inputOf(t, "damaged", bytes.Replace(whole, []byte(lnk.Signature), make([]byte, len(lnk.Signature)), 1))
	records := parseAll(t, a, in)
	if damage, _ := in.Remarks(); len(damage) != 1 || len(records) != 7 {
		t.Errorf("a list with one damaged shortcut gives %d entries and %q", len(records), damage)
	}
}
