package shellitem

import (
	"bytes"
	"encoding/hex"
	"slices"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

func sized(parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return append(le.AppendUint16(nil, uint16(len(body)+2)), body...)
}

func raw(digits string) []byte {
	b, _ := hex.DecodeString(digits)
	return b
}

func wide(s string) []byte { return wintype.EncodeUTF16(s + "\x00") }

// folder is a directory with a short name, and a long one in an extension block of the given version.
func folder(version byte) []byte {
	afterTimes := map[byte]int{3: 4, 7: 22, 8: 26, 9: 30}[version]
	block := sized([]byte{version, 0}, raw("0400efbe61580060"+"00000000"), make([]byte, afterTimes), wide("Long näme"), []byte{24, 0})
	if version >= 7 {
		copy(block[20:], raw("2a00000000000300"))
	}
	return sized(raw("3100"+"00000000"+"00000000"+"1000"), []byte("LONGNA~1\x00\x00"), block)
}

var (
	computer = sized(raw("1f50e04fd020ea3a6910a2d808002b30309d"))
	drive    = sized([]byte("/C:\\"), make([]byte, 19))
)

func TestEachExtensionVersion(t *testing.T) {
	for _, version := range []byte{3, 7, 8, 9} {
		items, err := ParseList(slices.Concat(computer, drive, folder(version), []byte{0, 0}), 0)
		if err != nil || ShellPath(items) != `My Computer\C:\Long näme` || FilePath(items) != `C:\Long näme` {
			t.Fatalf("version %d: %+v, %v", version, items, err)
		}
		if got := items[2]; !got.Created.Equal(time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)) || (got.MFTEntry == 42) != (version >= 7) {
			t.Errorf("version %d: %+v", version, got)
		}
	}
}

func TestItemsOfEachType(t *testing.T) {
	for want, item := range map[Item][]byte{
		// The Desktop's GUID starts with a colon, where a drive has its own.
		{Type: Folder, Name: "Desktop"}:         sized(raw("2e803accbfb42cdb4c42b0297fe99a87c641")),
		{Type: Drive, Name: "E:"}:               sized(raw("1f002f0010b7a6f51900"), []byte("/E:\\"), make([]byte, 60)),
		{Type: Network, Name: `\\srv\c$`}:       sized(raw("c30181"), []byte("\\\\srv\\c$\x00Microsoft Network\x00")),
		{Type: URI, Name: "ftp://example.test"}: sized(raw("618000000000"), wide("ftp://example.test")),
		{Type: ControlPanel, Name: "Programs"}:  sized(raw("01008421de3908000000")),
		{Type: Archived, Name: "inner"}: sized([]byte{0x52}, make([]byte, 33), wide("N/A"), make([]byte, 40),
			raw("0500000000000000"), wide("inner"), wide("")),
		{Type: Device, Name: "Phone"}:                sized(raw("2e00000006203108"), make([]byte, 30), wide("Phone")),
		{Type: Unknown, Name: "[unknown item 0x09]"}: sized(raw("09000000")),
	} {
		if items, err := ParseList(item, 0); err != nil || len(items) != 1 || items[0].Type != want.Type || items[0].Name != want.Name {
			t.Errorf("got %+v (%v), want %+v", items, err, want)
		}
	}
}

func TestDamageGivesNoFalsePath(t *testing.T) {
	if items, err := ParseList(slices.Concat(drive, folder(9)[:30]), 0); err == nil || len(items) != 1 {
		t.Errorf("a cut list gave %+v, %v", items, err)
	}
	if items, _ := ParseList(slices.Concat(drive, sized(raw("09000000")), folder(9)), 0); FilePath(items) != "" {
		t.Errorf("a path was made through an unknown item: %s", FilePath(items))
	}
	if !fatTime(0x0000_585f).IsZero() {
		t.Error("31 February was accepted")
	}
}

func FuzzParseList(f *testing.F) {
	f.Add(slices.Concat(computer, drive, folder(9), sized(raw("000000002000000031535053"), bytes.Repeat([]byte{9}, 40))))
	f.Fuzz(func(t *testing.T, b []byte) {
		items, _ := ParseList(b, 0)
		if slices.ContainsFunc(items, func(item Item) bool { return item.Name == "" }) {
			t.Errorf("an item has no name: %+v", items)
		}
	})
}
