package evtx

import (
	"encoding/hex"
	"slices"
	"testing"
)

func TestValuesAsEventViewerShowsThem(t *testing.T) {
	for _, c := range []struct {
		kind  byte
		bytes string
		want  []string
	}{
		{typeString, "4100e9003dd800de0000", []string{"Aé😀"}},
		{typeString, "410000004200", []string{"A\x00B"}},
		{typeANSI, "4180e900", []string{"A€é"}},
		{typeInt8, "ff", []string{"-1"}},
		{typeInt32, "00000080", []string{"-2147483648"}},
		{typeUint64, "ffffffffffffffff", []string{"18446744073709551615"}},
		{typeUint32, "010203", []string{"010203"}}, // the wrong size for its type
		{typeHex32, "00000000", []string{"0x0"}},
		{typeHex64, "e703000000000080", []string{"0x80000000000003e7"}},
		{typeSize, "10000000", []string{"0x10"}},
		{typeBool, "02000000", []string{"true"}},
		{typeFloat32, "0000c03f", []string{"1.5"}},
		{typeGUID, "2596845478549449a5ba3e3b0328c30d", []string{"{54849625-5478-4994-a5ba-3e3b0328c30d}"}},
		{typeFiletime, "01803ed5deb19d01", []string{"1970-01-01T00:00:00.0000001Z"}},
		{typeFiletime, "0000000000000000", []string{"1601-01-01T00:00:00.0000000Z"}},
		{typeSystemtime, "e8070500050011000d002d0001000700", []string{"2024-05-17T13:45:01.0070000Z"}},
		{typeSID, "010100000000000512000000", []string{"S-1-5-18"}},
		{typeSID, "0105000000000005", []string{"0105000000000005"}},
		{typeArray | typeString, "4100000000004200", []string{"A", "", "B"}},
		{typeArray | typeUint16, "01000200", []string{"1", "2"}},
		{typeArray | typeSID, "010100000000000512000000010100000000000100000000", []string{"S-1-5-18", "S-1-1-0"}},
	} {
		data, _ := hex.DecodeString(c.bytes)
		var got []string
		for rest := (value{0, uint16(len(data)), c.kind}); rest.size > 0; {
			first := rest
			rest = (value{})
			if c.kind >= typeArray {
				first, rest = first.firstItem(data)
			}
			got = append(got, string(appendValue(nil, first.kind, first.bytes(data), 0)))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("type %#x, %s: got %q, want %q", c.kind, c.bytes, got, c.want)
		}
	}
}
