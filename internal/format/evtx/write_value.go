package evtx

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

// The types of value that Go lacks.
type (
	// Hex32 is a number that is shown in hexadecimal, such as a status code.
	Hex32 uint32
	// Hex64 is a number that is shown in hexadecimal, such as a logon id.
	Hex64 uint64
	// GUID is written like {54849625-5478-4994-A5BA-3E3B0328C30D}.
	GUID string
	// SID is written like S-1-5-18.
	SID string
)

// stored is a value as a record holds it.
type stored struct {
	kind  byte
	bytes []byte
}

func storeNumber(kind byte, n uint64) (stored, error) {
	return stored{kind, le.AppendUint64(nil, n)[:fixedSizes[kind]]}, nil
}

func store(value any) (stored, error) {
	switch v := value.(type) {
	case string:
		return stored{typeString, wintype.EncodeUTF16(v)}, nil
	case []string:
		var b []byte
		for _, item := range v {
			b = append(append(b, wintype.EncodeUTF16(item)...), 0, 0)
		}
		return stored{typeString | typeArray, b}, nil
	case []byte:
		return stored{typeBinary, v}, nil
	case bool:
		if v {
			return storeNumber(typeBool, 1)
		}
		return storeNumber(typeBool, 0)
	case time.Time:
		return storeNumber(typeFiletime, wintype.Ticks(v))
	case float64:
		return storeNumber(typeFloat64, math.Float64bits(v))
	case int:
		if v != int(int32(v)) {
			return stored{}, fmt.Errorf("%d needs more than the 32 bits of an int; use int64", v)
		}
		return storeNumber(typeInt32, uint64(v))
	case int32:
		return storeNumber(typeInt32, uint64(v))
	case int64:
		return storeNumber(typeInt64, uint64(v))
	case uint8:
		return storeNumber(typeUint8, uint64(v))
	case uint16:
		return storeNumber(typeUint16, uint64(v))
	case uint32:
		return storeNumber(typeUint32, uint64(v))
	case uint64:
		return storeNumber(typeUint64, v)
	case Hex32:
		return storeNumber(typeHex32, uint64(v))
	case Hex64:
		return storeNumber(typeHex64, uint64(v))
	case GUID:
		return storeGUID(string(v))
	case SID:
		return storeSID(string(v))
	}
	return stored{}, fmt.Errorf("a value of type %T cannot be stored", value)
}

func storeGUID(text string) (stored, error) {
	if text == "" {
		return stored{kind: typeGUID}, nil
	}
	b, err := hex.DecodeString(strings.ReplaceAll(strings.Trim(text, "{}"), "-", ""))
	if err != nil || len(b) != 16 {
		return stored{}, fmt.Errorf("%q is not a GUID", text)
	}
	slices.Reverse(b[:4])
	slices.Reverse(b[4:6])
	slices.Reverse(b[6:8])
	return stored{typeGUID, b}, nil
}

func storeSID(text string) (stored, error) {
	if text == "" {
		return stored{kind: typeSID}, nil
	}
	rest, ok := strings.CutPrefix(text, "S-1-")
	parts := strings.Split(rest, "-")
	b := []byte{1, byte(len(parts) - 1), 0, 0}
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 10, 32)
		if !ok || err != nil || i > 15 {
			return stored{}, fmt.Errorf("%q is not a SID", text)
		}
		b = le.AppendUint32(b, uint32(n))
		if i == 0 {
			slices.Reverse(b[4:]) // the authority alone is big-endian
		}
	}
	return stored{typeSID, b}, nil
}
