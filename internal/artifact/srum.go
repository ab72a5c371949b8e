package artifact

import (
	"context"
	"encoding/binary"
	"errors"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/slice"
	"github.com/daubert-dfir/daubert/internal/format/ese"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

var srumKind = &Kind{
	Name: "srum",
	About: "One row of the System Resource Usage Monitor's database: what one application used, for one user, in about an hour. " +
		"Every column that has a value is a field, under its own name in snake_case; the most useful are listed here.",
	Time:      "When the row was written, about once an hour and at shutdown. The activity came before that. An `id_map` row has no time.",
	TimeLabel: "hourly row written",
	Caveat: "The time is not when a program started, and the network rows name no addresses. " +
		"The last hour is often still in the registry or in the database's logs, which are not read. " +
		"The application and SID come from the `id_map` rows that `app_id` and `user_id` point to.",
	Mechanism: "SRUM",
	Fields: []FieldDoc{
		{"provider", "`app_resources`, `network_usage`, `connectivity`, `app_timeline`, `push_notifications`, `energy_usage`, " +
			"`energy_usage_long_term`, `energy_estimate`, `virtual_fuel`, `id_map` or `other`"},
		{"table", "The table's name in the database"},
		{"app", "The application as SRUM spells it: a path, a service, a package or a timeline entry"},
		{"path", "The program's path, if `app` is one"},
		{"name", "The program's file name"},
		{"sid", "The account's SID"},
		{"user", "The account's name, for the three built-in service accounts"},
		{"app_id", "The `id_index` of the application"},
		{"user_id", "The `id_index` of the account"},
		{"id_index", "In `id_map`, the number by which other rows refer to this one"},
		{"bytes_sent", "Bytes sent over the network"},
		{"bytes_recvd", "Bytes received"},
		{"interface_luid", "The network interface"},
		{"connect_start_time", "When the network was joined"},
		{"connected_time", "For how many seconds"},
		{"foreground_bytes_read", "Bytes read from disk while in the foreground"},
		{"foreground_bytes_written", "Bytes written while in the foreground"},
		{"end_time", "In `app_timeline`, the end of the activity"},
		{"duration_ms", "Its length"},
	},
	Summary: []string{"provider", "app", "sid", "bytes_sent"},
	Shows: []event.Mapping{{Action: event.ProcessRan, Timing: event.Untimed,
		When: fieldIs("provider", "app_resources", "network_usage", "app_timeline"), Fields: bind(
			event.Executable.From("path"), event.ProcessName.From("name"), event.UserName.From("user"), event.UserID.From("sid"),
		)}},
}

const srumIDTable = "SruDbIdMapTable"

var (
	srumProviders = map[string]string{
		srumIDTable:                                "id_map",
		"{D10CA2FE-6FCF-4F6D-848E-B2E99266FA89}":   "app_resources",
		"{973F5D5C-1D90-4944-BE8E-24B94231A174}":   "network_usage",
		"{DD6636C4-8929-4683-974E-22C046A43763}":   "connectivity",
		"{5C8CF1C7-7257-4F13-B223-970EF5939312}":   "app_timeline",
		"{D10CA2FE-6FCF-4F6D-848E-B2E99266FA86}":   "push_notifications",
		"{FEE4E14F-02A9-4550-B5CE-5FA2DA202E37}":   "energy_usage",
		"{FEE4E14F-02A9-4550-B5CE-5FA2DA202E37}LT": "energy_usage_long_term",
		"{DA73FB89-2BEA-4DDC-86B8-6E048C6DA477}":   "energy_estimate",
		"{7ACBBAA3-D029-4BE4-9A7A-0885927F1D8F}":   "virtual_fuel",
	}
	srumAccounts = map[string]string{"S-1-5-18": "SYSTEM", "S-1-5-19": "LOCAL SERVICE", "S-1-5-20": "NETWORK SERVICE"}
	// PACKAGE!APP!PROGRAM!LINK TIME!CHECKSUM!SERVICE
	srumTimelineApp = regexp.MustCompile(`^[^!]*![^!]*!(.+)!\d{4}/\d\d/\d\d:[\d:]+![\da-f]+!`)
)

var srumArtifact = register(&Artifact{
	Name:     "srum",
	Title:    "System Resource Usage Monitor",
	Version:  1,
	Platform: Windows,
	Kinds:    []*Kind{srumKind},
	// Every ESE database starts alike. Under any other name, IdentifyDatabase finds it.
	Recognise: func(file string, head []byte) bool {
		return ese.HasSignature(head) && strings.Contains(path.Base(file), "sru")
	},
	Promised: func(file string) bool { return path.Base(file) == "srudb.dat" },
	Parse:    srumParse,
	Reread:   srumReread,
})

type srumDatabase struct {
	*ese.Database
	// ids holds each application's name and each account's SID.
	ids map[uint32]string
}

func srumOpen(data Data, damaged func(error)) (*srumDatabase, error) {
	db, err := ese.Open(data, data.Size(), damaged)
	if err != nil {
		return nil, err
	}
	table := db.Table(srumIDTable)
	if table == nil {
		return nil, errors.New("it is an ESE database, but has no " + srumIDTable + " as SRUM's does")
	}
	s := &srumDatabase{db, map[uint32]string{}}
	return s, db.Each(table, func(row ese.Row) error {
		if index := eseValue(table, row, "IdIndex"); len(index) == 4 {
			s.ids[binary.LittleEndian.Uint32(index)], _ = srumIdentity(table, row)
		}
		return nil
	})
}

// tables gives the id map and the providers' tables.
func (s *srumDatabase) tables() []*ese.Table {
	return slice.Filter(s.Tables, func(t *ese.Table) bool { return t.Name == srumIDTable || strings.HasPrefix(t.Name, "{") })
}

func srumParse(ctx context.Context, in *Input, emit Emit) error {
	s, err := srumOpen(in.Data, func(err error) { in.Damaged("%v", err) })
	if err != nil {
		return err
	}
	eseNoteDirty(in, s.Database)
	for _, table := range s.tables() {
		names := eseFieldNames(table)
		err := s.Each(table, func(row ese.Row) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return emit(s.record(table, names, row))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func srumReread(_ context.Context, in *Input, locator string) (*record.Record, error) {
	offset, err := strconv.ParseInt(locator, 10, 64)
	if err != nil || strconv.FormatInt(offset, 10) != locator {
		return nil, ErrNoRecord
	}
	s, err := srumOpen(in.Data, func(error) {})
	if err != nil {
		return nil, err
	}
	for _, table := range s.tables() {
		if row, ok, err := s.At(table, offset); err != nil {
			return nil, err
		} else if ok {
			return s.record(table, eseFieldNames(table), row), nil
		}
	}
	return nil, ErrNoRecord
}

// srumIdentity reads a row of the id map.
func srumIdentity(table *ese.Table, row ese.Row) (identity string, isSID bool) {
	const sidType, longestPath = 3, 64 << 10
	blob := eseValue(table, row, "IdBlob")
	if idType := eseValue(table, row, "IdType"); len(idType) > 0 && idType[0] == sidType {
		return wintype.SID(blob), true
	}
	return wintype.UTF16(blob[:min(len(blob), longestPath)]), false
}

func (s *srumDatabase) record(table *ese.Table, names []string, row ese.Row) *record.Record {
	r := &record.Record{Kind: srumKind.Name, Offset: row.Offset, Length: row.Length, Fields: make(record.Fields, 0, len(names)+7)}
	provider, known := srumProviders[table.Name]
	if !known {
		provider = "other"
	}
	r.Fields.AddText("provider", provider)
	r.Fields.AddText("table", strings.ToValidUTF8(table.Name, "\ufffd"))
	resolve := func(column string) string {
		if id := eseValue(table, row, column); len(id) == 4 {
			return s.ids[binary.LittleEndian.Uint32(id)]
		}
		return ""
	}
	app, sid := resolve("AppId"), resolve("UserId")
	if table.Name == srumIDTable {
		if identity, isSID := srumIdentity(table, row); isSID {
			sid = identity
		} else {
			app = identity
		}
	}
	r.Fields.AddText("app", app)
	if found := srumTimelineApp.FindStringSubmatch(app); found != nil {
		r.Fields.AddText("name", found[1])
	} else if strings.HasPrefix(app, `\`) || strings.Index(app, `:\`) == 1 {
		r.Fields.AddText("path", app)
		r.Fields.AddText("name", app[strings.LastIndexByte(app, '\\')+1:])
	}
	r.Fields.AddText("sid", sid)
	r.Fields.AddText("user", srumAccounts[sid])
	for i, column := range table.Columns {
		switch value := row.Values[i]; {
		case value == nil || column.Name == "IdBlob":
		case column.Name == "TimeStamp" && len(value) == 8:
			r.Time = eseTime(column, value)
		default:
			eseAddColumn(&r.Fields, names[i], column, value)
		}
	}
	return r
}
