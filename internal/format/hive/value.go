package hive

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// Type is a value's declared type.
type Type uint32

// The types that Windows names.
const (
	None Type = iota
	String
	ExpandString
	Binary
	Dword
	DwordBigEndian
	Link
	MultiString
	Qword Type = 11
)

var typeNames = []string{
	"REG_NONE", "REG_SZ", "REG_EXPAND_SZ", "REG_BINARY", "REG_DWORD", "REG_DWORD_BIG_ENDIAN", "REG_LINK", "REG_MULTI_SZ",
	"REG_RESOURCE_LIST", "REG_FULL_RESOURCE_DESCRIPTOR", "REG_RESOURCE_REQUIREMENTS_LIST", "REG_QWORD",
}

func (t Type) String() string {
	if t <= Qword {
		return typeNames[t]
	}
	return fmt.Sprintf("0x%x", uint32(t))
}

const (
	valueHeaderSize = 20
	segmentSize     = 16344 // longer data is kept in segments of this size
	inlineData      = 1 << 31
)

// Value is a registry value. A nil Value is one that does not exist: it has no data.
type Value struct {
	Name string // empty for the key's default value
	Type Type
	Size int
	Key  *Key
	// Offset and Length give the value's cell, which holds its name and points to its data.
	Offset, Length int64

	cell     []byte
	data     []byte
	segments []int64 // where each stretch of data starts in the file
	haveData bool
}

// Values lists the key's values in the hive's order.
func (k *Key) Values() []*Value {
	if k == nil {
		return nil
	}
	count := int(le.Uint32(k.cell[36:]))
	if k.haveVals || count == 0 {
		return k.values
	}
	k.haveVals = true
	list, err := k.hive.cell(le.Uint32(k.cell[40:]), "", 4*count)
	if err != nil {
		k.hive.damaged(k, err)
		return nil
	}
	for i := range count {
		if v, err := k.readValue(le.Uint32(list[4*i:])); err != nil {
			k.hive.damaged(k, err)
		} else {
			k.values = append(k.values, v)
		}
	}
	return k.values
}

func (k *Key) readValue(offset uint32) (*Value, error) {
	if k.hive.claimed[offset] {
		return nil, fmt.Errorf("the value at offset %d is listed twice", fileOffset(offset))
	}
	cell, err := k.hive.cell(offset, "vk", valueHeaderSize)
	if err != nil {
		return nil, err
	}
	end := valueHeaderSize + int(le.Uint16(cell[2:]))
	if end > len(cell) {
		return nil, fmt.Errorf("the name of the value at offset %d overruns its cell", fileOffset(offset))
	}
	k.hive.claimed[offset] = true
	return &Value{
		Name: decodeName(cell[valueHeaderSize:end], cell[16]&1 != 0), Type: Type(le.Uint32(cell[12:])),
		Size: int(le.Uint32(cell[4:]) &^ inlineData), Key: k, Offset: fileOffset(offset), Length: int64(4 + len(cell)), cell: cell,
	}, nil
}

// Value gives the value with this name, in any letter case, or nil.
func (k *Key) Value(name string) *Value {
	for _, v := range k.Values() {
		if strings.EqualFold(v.Name, name) {
			return v
		}
	}
	return nil
}

// Text is the Text of the named value.
func (k *Key) Text(name string) string { return k.Value(name).Text() }

// Data gives the value's bytes, or nil if they cannot be read.
func (v *Value) Data() []byte {
	if v == nil {
		return nil
	}
	if !v.haveData {
		v.haveData = true
		if err := v.readData(); err != nil {
			v.data = nil
			v.Key.hive.damaged(v.Key, fmt.Errorf("the data of value %q: %w", v.Name, err))
		}
	}
	return v.data
}

func (v *Value) readData() error {
	if inline := le.Uint32(v.cell[4:])&inlineData != 0; inline || v.Size == 0 {
		if v.Size > 4 {
			return errors.New("it is too long to lie in the value's own cell")
		}
		v.data, v.segments = v.cell[8:8+v.Size], []int64{v.Offset + 12}
		return nil
	}
	h, offset := v.Key.hive, le.Uint32(v.cell[8:])
	cell, err := h.cell(offset, "", 0)
	switch {
	case err != nil:
		return err
	case len(cell) >= v.Size:
		v.data, v.segments = cell[:v.Size], []int64{fileOffset(offset) + 4}
		return nil
	case len(cell) < 8 || string(cell[:2]) != "db":
		return errors.New("it overruns its cell")
	}
	count := (v.Size + segmentSize - 1) / segmentSize
	if count > int(le.Uint16(cell[2:])) {
		return errors.New("it has too few segments")
	}
	list, err := h.cell(le.Uint32(cell[4:]), "", 4*count)
	if err != nil {
		return err
	}
	for i := range count {
		offset, size := le.Uint32(list[4*i:]), min(segmentSize, v.Size-len(v.data))
		segment, err := h.cell(offset, "", size)
		if err != nil {
			return err
		}
		v.data = append(v.data, segment[:size]...)
		v.segments = append(v.segments, fileOffset(offset)+4)
	}
	return nil
}

// Locate gives the place in the file of a stretch of Data, as far as it lies in one piece.
func (v *Value) Locate(start, length int) (offset, contiguous int64) {
	if len(v.segments) == 1 {
		return v.segments[0] + int64(start), int64(length)
	}
	within := start % segmentSize
	return v.segments[start/segmentSize] + int64(within), int64(min(length, segmentSize-within))
}

// Number gives the value of a DWORD or QWORD.
func (v *Value) Number() (n uint64, ok bool) {
	switch data := v.Data(); {
	case len(data) == 4 && v.Type == Dword:
		return uint64(le.Uint32(data)), true
	case len(data) == 4 && v.Type == DwordBigEndian:
		return uint64(binary.BigEndian.Uint32(data)), true
	case len(data) == 8 && v.Type == Qword:
		return le.Uint64(data), true
	}
	return 0, false
}

// IsText reports whether the value's type is one of text.
func (v *Value) IsText() bool {
	return v != nil && slices.Contains([]Type{String, ExpandString, Link, MultiString}, v.Type)
}

// Strings gives the items of a multi-string, or a string as one item. Empty items are left out.
func (v *Value) Strings() []string {
	if !v.IsText() {
		return nil
	}
	if v.Type == MultiString {
		return strings.FieldsFunc(string(wintype.AppendUTF16(nil, v.Data())), func(r rune) bool { return r == 0 })
	}
	if text := wintype.UTF16(v.Data()); text != "" {
		return []string{text}
	}
	return nil
}

// Text gives strings a line each, numbers in decimal and other data in hexadecimal.
func (v *Value) Text() string {
	if v.IsText() {
		return strings.Join(v.Strings(), "\n")
	}
	if n, ok := v.Number(); ok {
		return strconv.FormatUint(n, 10)
	}
	return hex.EncodeToString(v.Data())
}
