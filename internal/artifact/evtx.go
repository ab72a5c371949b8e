package artifact

import (
	"context"
	"errors"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

// Event is the kind of record that Windows event logs hold.
var Event = &Kind{
	Name:      windowsKind,
	About:     "One Windows event, with its System fields and its payload under their Windows names.",
	Time:      "TimeCreated: when the event was logged, by the host's own clock.",
	TimeLabel: "event logged",
	Caveat: "An event proves what its provider saw. A command line that names a program does not prove that the program ran, " +
		"a new service need not have started, and anyone on the host can write to the Application and System logs.",
	Mechanism: "the event's provider",
	Fields: []FieldDoc{
		{"Channel, Provider_Name, EventID, EventRecordID, Computer, ...", "The System element. An attribute is named Tag_Attribute."},
		{"(payload)", "EventData by each Name, and UserData by each element. One that has a System field's name gets the prefix Data_."},
		{"Data", "Unnamed Data elements, as a list."},
		{"RecordNumber, Values", "All that is left of a record whose template is lost: its number and its values, without names."},
		{JoinedScript, "On the first part of a script block (4104): the text of all its parts. After a missing part a new item starts."},
		{joinedFrom, "The locators of those parts in the same file."},
	},
	Summary: []string{
		"Threat Name", "CommandLine", "ScriptBlockText", "ServiceName", "ImagePath", "ServiceFileName", "TaskName", "CONSUMER",
		"TargetObject", "Details", "TargetFilename", "ImageLoaded", "PipeName", "QueryName", "SourceImage", "TargetImage",
		"DestinationIp", "DestinationPort", "DestAddress", "DestPort", "NewProcessName", "Image", "Path", "New Value",
		"TargetUserName", "MemberName", "MemberSid", "ShareName", "RelativeTargetName", "ObjectDN", "AttributeLDAPDisplayName",
		"ObjectName",
		"IpAddress", "LogonType", "Data_Channel", "SubjectUserName", "User", "Payload", "Data",
	},
	TypeFields:  []string{"Channel", "Provider_Name", "EventID"},
	NumberField: "EventRecordID",
	Nature:      Telemetry,
	Shows:       windowsMappings(),
	MechanismOf: func(r *record.Record) string { return providerMechanism(r.Get("Provider_Name")) },
}

var _ = register(&Artifact{
	Name: "evtx", Title: "Windows event logs", Version: 1, Platform: Windows, Kinds: []*Kind{Event},
	Recognise: func(_ string, head []byte) bool { return evtx.IsLog(head) },
	Signed:    true,
	Promised:  func(path string) bool { return strings.HasSuffix(path, ".evtx") },
	Split:     evtxSplit,
	Reread:    evtxReread,
	Names:     evtxNames,
})

const evtxChunksPerPart = 16

var evtxDecoders = sync.Pool{New: func() any { return evtx.NewDecoder() }}

func evtxBorrow(in *Input) (*evtx.Decoder, func()) {
	decoder := evtxDecoders.Get().(*evtx.Decoder)
	decoder.SetCodePage(in.Locale.CodePage)
	return decoder, func() { evtxDecoders.Put(decoder) }
}

func evtxFill(in *Input, r *record.Record, e *evtx.Event) *record.Record {
	*r = record.Record{
		Kind: Event.Name, Time: e.Time(), Host: e.Computer(),
		Offset: e.Offset, Length: int64(e.Length), Recovered: e.Recovered, Lazy: e,
	}
	in.markCodePage(r, e.InCodePage)
	return r
}

func evtxSplit(_ context.Context, in *Input) ([]Part, error) {
	log, err := evtx.Open(in.Data, in.Data.Size())
	if err != nil {
		return nil, err
	}
	if log.Dirty {
		in.Note("dirty: the log was in use when it was copied, so every chunk was read whatever its header says")
	}
	switch {
	case log.HeaderDamaged:
		in.Damaged("the file's header has been overwritten; its chunks were read without it")
	case log.Chunks() < log.HeaderChunks:
		in.Damaged("the file is cut off: its header lists %d chunks and it has room for %d", log.HeaderChunks, log.Chunks())
	}
	var parts []Part
	for first := 0; first < log.Chunks(); first += evtxChunksPerPart {
		parts = append(parts, func(_ context.Context, emit Emit) error {
			return evtxChunks(in, log, first, min(first+evtxChunksPerPart, log.Chunks()), emit)
		})
	}
	return append(parts, func(_ context.Context, emit Emit) error {
		decoder, done := evtxBorrow(in)
		defer done()
		var r record.Record
		return decoder.Carve(log, func(e *evtx.Event) error { return emit(evtxFill(in, &r, e)) })
	}), nil
}

func evtxChunks(in *Input, log *evtx.File, first, end int, emit Emit) error {
	decoder, done := evtxBorrow(in)
	defer done()
	var r record.Record
	for index := first; index < end; index++ {
		condition, err := decoder.Chunk(log, index, func(e *evtx.Event) error { return emit(evtxFill(in, &r, e)) })
		if err != nil {
			return err
		}
		for _, damage := range condition.Damage {
			in.Damaged("%s", damage)
		}
		if condition.BadChecksum && log.IsOpen(index) {
			in.Note("the checksum of chunk %d does not hold: it was being written when the log was copied, or was changed since", index)
		} else if condition.BadChecksum {
			in.Damaged("the checksum of chunk %d does not hold, so it was changed after Windows wrote it", index)
		}
	}
	return nil
}

func evtxReread(_ context.Context, in *Input, locator string) (*record.Record, error) {
	offset, err := strconv.ParseInt(locator, 10, 64)
	if err != nil || strconv.FormatInt(offset, 10) != locator {
		return nil, ErrNoRecord
	}
	log, err := evtx.Open(in.Data, in.Data.Size())
	if err != nil {
		return nil, err
	}
	decoder, done := evtxBorrow(in)
	defer done()
	event, err := decoder.At(log, offset)
	if errors.Is(err, evtx.ErrNoEvent) {
		return nil, ErrNoRecord
	} else if err != nil {
		return nil, err
	}
	return evtxFill(in, &record.Record{}, event).Keep(), nil
}

func evtxNames(_ context.Context, in *Input) (names HostNames, err error) {
	log, err := evtx.Open(in.Data, in.Data.Size())
	file := strings.ToLower(path.Base(in.Path))
	if err != nil || strings.Contains(file, "forwarded") {
		return names, err
	}
	decoder, done := evtxBorrow(in)
	defer done()
	tenures, err := decoder.Tenures(log)
	if err != nil || len(tenures) == 0 {
		return names, err
	}
	latest := tenures[len(tenures)-1]
	names.Latest, names.At = latest.Computer, latest.Until
	for _, earlier := range tenures[:len(tenures)-1] {
		names.Earlier = append(names.Earlier, earlier.Computer)
	}
	// Windows names a log after its channel. A log under another name may have been brought from elsewhere.
	names.Own = strings.Contains(strings.ToLower(in.Path), "winevt/logs/") && file == LogFile(latest.Channel)
	return names, nil
}
