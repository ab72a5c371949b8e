package ntfs

import (
	"bytes"
	"errors"

	"www.velocidex.com/golang/go-ntfs/parser"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/format/budget"
)

const (
	inUseFlag, directoryFlag      = 1, 2
	compressedFlag, encryptedFlag = 0x0001, 0x4000
	reparsePointType, endType     = 0xc0, 0xffffffff
	bitmapType                    = 0xb0
	dosNamespace                  = 2
	// readsPerRecord is several times what the library needs for the fullest record.
	readsPerRecord = 4096
)

var (
	profile      = parser.NewNTFSProfile()
	errUnused    = errors.New("the MFT entry was never used")
	errMalformed = errors.New("the MFT entry is malformed")
)

// reference points to an MFT entry as it was during one use of its slot.
type reference struct {
	number   int64
	sequence uint16
}

// meets reports whether the reference still means the entry now in the slot. Deletion adds one to the sequence.
func (r reference) meets(sequence uint16, inUse bool) bool {
	return r.sequence == sequence || !inUse && r.sequence+1 == sequence
}

type link struct {
	parent reference
	name   string
}

// attribute is a stream, or one piece of a stream that spans several entries.
type attribute struct {
	name              string
	size, initialised int64
	resident          bool
	content           []byte
	firstCluster      int64
	runs              []*parser.Run
	flags             uint64
	unitShift         uint16
	// atClusterZero tells the first run of $Boot from a hole, which the library reports alike.
	atClusterZero bool
}

// record is what one MFT entry says about names and data.
type record struct {
	sequence                  uint16
	inUse, directory, reparse bool
	base                      reference // zero unless this entry continues another
	links                     []link
	data, list, bitmap        []attribute
}

// parseRecord decodes an entry with the library. The result does not point into raw.
func parseRecord(raw []byte) (*record, error) {
	if !bytes.HasPrefix(raw, []byte("FILE")) {
		if disk.IsZero(raw) {
			return nil, errUnused
		}
		return nil, errMalformed
	}
	var fixed *budget.Reader
	stored := budget.NewReader(bytes.NewReader(raw), readsPerRecord)
	err := stored.Guard(func() error {
		reader, err := parser.FixUpDiskMFTEntry(profile.MFT_ENTRY(stored, 0))
		fixed = budget.NewReader(reader, readsPerRecord)
		return err
	})
	if err != nil {
		return nil, err
	}
	r := &record{}
	return r, fixed.Guard(func() error { return r.decode(profile.MFT_ENTRY(fixed, 0)) })
}

func (r *record) decode(entry *parser.MFT_ENTRY) error {
	flags, base := parser.ParseUint16(entry.Reader, profile.Off_MFT_ENTRY_Flags), entry.Base_record_reference()
	r.sequence = entry.Sequence_value()
	r.inUse, r.directory = flags&inUseFlag != 0, flags&directoryFlag != 0
	r.base = reference{int64(base & (1<<48 - 1)), uint16(base >> 48)}
	used := int64(entry.Mft_entry_size())
	for offset := int64(entry.Attribute_offset()); offset+4 <= used; {
		a := parser.NewNTFS_ATTRIBUTE(entry.Reader, offset, profile)
		kind, length := a.Type().Value, int64(a.Length())
		if kind == endType {
			break
		}
		if length < 24 || offset+length > used || a.IsResident() && int64(a.Content_offset())+int64(a.Content_size()) > length {
			return errMalformed
		}
		switch kind {
		case parser.ATTR_TYPE_FILE_NAME:
			if name := profile.FILE_NAME(entry.Reader, offset+int64(a.Content_offset())); name.NameType().Value != dosNamespace {
				r.links = append(r.links, link{reference{int64(name.MftReference()), name.Seq_num()}, name.Name()})
			}
		case parser.ATTR_TYPE_DATA:
			r.data = append(r.data, decodeAttribute(a))
		case parser.ATTR_TYPE_ATTRIBUTE_LIST:
			r.list = append(r.list, decodeAttribute(a))
		case bitmapType:
			if !r.directory {
				r.bitmap = append(r.bitmap, decodeAttribute(a))
			}
		case reparsePointType:
			r.reparse = true
		}
		offset += length
	}
	return nil
}

func decodeAttribute(a *parser.NTFS_ATTRIBUTE) attribute {
	decoded := attribute{name: a.Name(), size: a.DataSize(), resident: a.IsResident(), flags: uint64(*a.Flags())}
	if decoded.resident {
		decoded.content = make([]byte, min(decoded.size, maxRecordSize))
		n, _ := a.Reader.ReadAt(decoded.content, a.Offset+int64(a.Content_offset())) // the budget reader keeps the error
		decoded.content = decoded.content[:n]
		return decoded
	}
	decoded.initialised, decoded.firstCluster = int64(a.Initialized_size()), int64(a.Runlist_vcn_start())
	decoded.runs, decoded.unitShift = a.RunList(), a.Compression_unit_size()&0xff
	decoded.atClusterZero = parser.ParseUint8(a.Reader, a.Offset+int64(a.Runlist_offset()))>>4 != 0
	return decoded
}
