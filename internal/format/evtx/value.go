package evtx

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// The types of value. typeArray is added to make an array of one.
const (
	typeNull       = 0x00
	typeString     = 0x01
	typeANSI       = 0x02
	typeInt8       = 0x03
	typeUint8      = 0x04
	typeInt16      = 0x05
	typeUint16     = 0x06
	typeInt32      = 0x07
	typeUint32     = 0x08
	typeInt64      = 0x09
	typeUint64     = 0x0a
	typeFloat32    = 0x0b
	typeFloat64    = 0x0c
	typeBool       = 0x0d
	typeBinary     = 0x0e
	typeGUID       = 0x0f
	typeSize       = 0x10
	typeFiletime   = 0x11
	typeSystemtime = 0x12
	typeSID        = 0x13
	typeHex32      = 0x14
	typeHex64      = 0x15
	typeBinXML     = 0x21
	typeXML        = 0x23
	typeArray      = 0x80
)

// value is the place and type of one value in its chunk. It is decoded only when it is asked for.
type value struct {
	start uint32
	size  uint16
	kind  byte
}

func (v value) bytes(chunk []byte) []byte { return chunk[v.start : v.start+uint32(v.size)] }
func (v value) empty() bool               { return v.size == 0 || v.kind == typeNull }

var fixedSizes = [typeArray]int{
	typeInt8: 1, typeUint8: 1, typeInt16: 2, typeUint16: 2, typeInt32: 4, typeUint32: 4, typeInt64: 8, typeUint64: 8,
	typeFloat32: 4, typeFloat64: 8, typeBool: 4, typeGUID: 16, typeFiletime: 8, typeSystemtime: 16, typeHex32: 4, typeHex64: 8,
}

// firstItem parts the first item of an array from the rest.
func (v value) firstItem(chunk []byte) (first, rest value) {
	kind, data := v.kind&^typeArray, v.bytes(chunk)
	size := fixedSizes[kind]
	switch kind {
	case typeString:
		for size = 2; size < len(data) && (data[size-2] != 0 || data[size-1] != 0); {
			size += 2
		}
	case typeANSI:
		size = bytes.IndexByte(data, 0) + 1
	case typeSID:
		size = wintype.SIDSize(data)
	case typeSize:
		size = 8 - len(data)%8
	}
	if size == 0 || size > len(data) {
		size = len(data)
	}
	return value{v.start, uint16(size), kind}, value{v.start + uint32(size), v.size - uint16(size), v.kind}
}

// appendValue writes the text that Event Viewer's XML shows. A value whose size does not fit its
// type is written as hexadecimal bytes, so that nothing is lost or guessed.
func appendValue(dst []byte, kind byte, b []byte, page codepage.Page) []byte {
	if kind == typeNull || len(b) == 0 {
		return dst
	}
	if kind >= typeArray || fixedSizes[kind] != 0 && fixedSizes[kind] != len(b) {
		kind = typeBinary
	}
	switch kind {
	case typeString, typeXML:
		for len(b) >= 2 && b[len(b)-1] == 0 && b[len(b)-2] == 0 {
			b = b[:len(b)-2]
		}
		return wintype.AppendUTF16(dst, b)
	case typeANSI:
		if b = bytes.TrimRight(b, "\x00"); codepage.IsASCII(b) {
			return append(dst, b...)
		}
		return append(dst, page.Decode(b)...)
	case typeInt8, typeInt16, typeInt32, typeInt64:
		unused := 64 - 8*len(b)
		return strconv.AppendInt(dst, int64(unsigned(b)<<unused)>>unused, 10)
	case typeUint8, typeUint16, typeUint32, typeUint64:
		n := unsigned(b)
		if n < 10 {
			return append(dst, '0'+byte(n))
		}
		return strconv.AppendUint(dst, n, 10)
	case typeHex32, typeHex64, typeSize:
		if len(b) <= 8 {
			return appendHex(dst, unsigned(b))
		}
	case typeFloat32:
		return strconv.AppendFloat(dst, float64(math.Float32frombits(le.Uint32(b))), 'f', -1, 32)
	case typeFloat64:
		return strconv.AppendFloat(dst, math.Float64frombits(le.Uint64(b)), 'f', -1, 64)
	case typeBool:
		return strconv.AppendBool(dst, unsigned(b) != 0)
	case typeGUID:
		return append(wintype.AppendGUID(append(dst, '{'), b), '}')
	case typeFiletime:
		if unsigned(b) == 0 {
			return append(dst, "1601-01-01T00:00:00.0000000Z"...)
		}
		return wintype.AppendTime(dst, wintype.Filetime(unsigned(b)))
	case typeSystemtime:
		u := func(i int) uint16 { return le.Uint16(b[2*i:]) }
		return fmt.Appendf(dst, "%04d-%02d-%02dT%02d:%02d:%02d.%03d0000Z", u(0), u(1), u(3), u(4), u(5), u(6), u(7))
	case typeSID:
		if wintype.SIDSize(b) > 0 {
			return wintype.AppendSID(dst, b)
		}
	}
	const digits = "0123456789ABCDEF"
	for _, c := range b {
		dst = append(dst, digits[c>>4], digits[c&15])
	}
	return dst
}

func appendHex(dst []byte, n uint64) []byte {
	dst = append(dst, '0', 'x')
	for shift := (bits.Len64(n|1) - 1) &^ 3; shift >= 0; shift -= 4 {
		dst = append(dst, "0123456789abcdef"[n>>shift&15])
	}
	return dst
}

func unsigned(b []byte) (n uint64) {
	switch len(b) {
	case 8:
		return le.Uint64(b)
	case 4:
		return uint64(le.Uint32(b))
	}
	for i, c := range b {
		n |= uint64(c) << (8 * i)
	}
	return n
}

func parseTime(text []byte) time.Time {
	t, _ := time.Parse(time.RFC3339Nano, string(text)) // a time that does not parse is no time
	return t.UTC()
}
