package artifact

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/ese"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

var userAccessKind = &Kind{
	Name: "user_access",
	About: "One row of a Windows Server's User Access Logging (SUM). A `client` is one account's use of one role from one address, " +
		"over a year. Every column that has a value is a field, under its own name in snake_case; the most useful are listed here.",
	Time:       "A client's or role's first access that year; for a name, when it was last seen; for a `system`, when the row was made.",
	TimeFields: []string{"insert_date", "last_access", "first_seen", "last_seen", "creation_time"},
	Caveat: "Between the first and the last access, only days are kept. It does not say what was done: any use of a share or a named pipe " +
		"counts for the File Server. The last day is often still in the database's logs, which are not read.",
	Mechanism: "User Access Logging",
	Fields: []FieldDoc{
		{"type", "`client`, `role_access`, `dns`, `virtual_machine`, `system`, `role` or `database`"},
		{"role", "The role's name, if it is one of Windows' own"},
		{"source_ip", "The client's address"},
		{"authenticated_user_name", "The account"},
		{"client_name", "The client's name, for the few roles that give it"},
		{"total_accesses", "How often it came"},
		{"insert_date", "Its first access"},
		{"last_access", "Its last"},
		{"days", "Each day on which it came, with the number of accesses"},
		{"first_seen", "When the role was first used"},
		{"last_seen", "When the role or name was last seen"},
		{"address", "In `dns`, the address that a name had"},
		{"host_name", "That name"},
		{"creation_time", "When the system was described"},
		{"system_dns_host_name", "The server's name then"},
	},
	Summary: []string{"type", "authenticated_user_name", "source_ip", "role", "total_accesses", "host_name", "address"},
	Shows: []event.Mapping{{Action: event.Connection, When: has("source_ip"), Times: []string{"last_access"}, Fields: bind(
		event.SourceIP.From("source_ip"), event.SourceName.From("client_name"), event.Direction.Is(event.Inbound),
		event.UserName.From("authenticated_user_name"), event.UserDomain.Via(event.DomainOf, "authenticated_user_name"),
	)}},
}

var (
	userAccessTables = map[string]string{
		"CLIENTS": "client", "ROLE_ACCESS": "role_access", "DNS": "dns", "VIRTUALMACHINES": "virtual_machine",
		"SYSTEM_IDENTITY": "system", "ROLE_IDS": "role", "CHAINED_DATABASES": "database",
	}
	// Only SystemIdentity.mdb names the roles, in the host's language, and it may not have been collected.
	userAccessRoles = map[string]string{
		"10a9226f-50ee-49d8-a393-9a501d47ce04": "File Server",
		"ad495fc3-0eaa-413d-ba7d-8b13fa7ec598": "Active Directory Domain Services",
		"c50fcc83-bc8d-4df5-8a3d-89d7f80f074b": "Active Directory Certificate Services",
		"b4cdd739-089c-417e-878d-855f90081be7": "Active Directory Rights Management Service",
		"48eed6b2-9cdc-4358-b5a5-8dea3b2f3f6a": "DHCP Server",
		"7cc4b071-292c-4732-97a1-cf9a7301195d": "FAX Server",
		"c23f1c6a-30a8-41b6-bbf7-f266563dfcd6": "FTP Server",
		"d6256cf7-98fb-4eb4-aa18-303f1da1f770": "Web Server",
		"910cbaf9-b612-4782-a21f-f7c75105434a": "BranchCache",
		"952285d9-edb7-4b6b-9d85-0c09e3da0bbd": "Remote Access",
		"bbd85b29-9dcc-4fd9-865d-3846dcba75c7": "Network Policy and Access Services",
		"7fb09bd3-7fe6-435e-8348-7d8aefb6cea3": "Print and Document Services",
		"4116a14d-3840-4f42-a67f-f2f9ff46eb4c": "Windows Deployment Services",
		"d8dc1c8e-ea13-49ce-9a68-c9dca8db8b33": "Windows Server Update Services",
	}
)

var userAccessArtifact = register(&Artifact{
	Name: "user_access", Title: "User Access Logging", Version: 1, Platform: Windows, Kinds: []*Kind{userAccessKind},
	// Under any other name, IdentifyDatabase finds it.
	Recognise: func(file string, head []byte) bool {
		return ese.HasSignature(head) && slices.Contains([]string{"current.mdb", "systemidentity.mdb"}, path.Base(file))
	},
	Promised: func(file string) bool {
		return strings.HasSuffix(path.Dir(file), "logfiles/sum") && path.Ext(file) == ".mdb"
	},
	Parse: userAccessParse,
})

func isUserAccessLog(db *ese.Database) bool {
	return db.Table("ROLE_ACCESS") != nil || db.Table("ROLE_IDS") != nil
}

func userAccessParse(ctx context.Context, in *Input, emit Emit) error {
	db, err := ese.Open(in.Data, in.Data.Size(), func(err error) { in.Damaged("%v", err) })
	if err != nil {
		return err
	}
	if !isUserAccessLog(db) {
		return errors.New("it is an ESE database, but has none of the tables of User Access Logging")
	}
	eseNoteDirty(in, db)
	for _, table := range db.Tables {
		if userAccessTables[table.Name] == "" {
			continue
		}
		names := eseFieldNames(table)
		err := db.Each(table, func(row ese.Row) error { return cmp.Or(ctx.Err(), emit(userAccessRecord(table, names, row))) })
		if err != nil {
			return err
		}
	}
	return nil
}

func userAccessRecord(table *ese.Table, names []string, row ese.Row) *record.Record {
	r := &record.Record{Kind: userAccessKind.Name, Offset: row.Offset, Length: row.Length}
	r.Fields.AddText("type", userAccessTables[table.Name])
	if role := eseValue(table, row, "RoleGuid"); len(role) == 16 {
		r.Fields.AddText("role", userAccessRoles[wintype.GUID(role)])
	}
	var days []string
	for i, column := range table.Columns {
		value := row.Values[i]
		if value == nil {
			continue
		}
		if column.Type == ese.DateTime && len(value) == 8 {
			r.Time = cmp.Or(r.Time, eseTime(column, value))
		}
		day, notDay := strconv.Atoi(strings.TrimPrefix(column.Name, "Day"))
		address, isAddress := netip.AddrFromSlice(value)
		switch {
		case notDay == nil && len(value) == 2:
			date := time.Date(r.Time.Year(), time.January, day, 0, 0, 0, 0, time.UTC)
			days = append(days, fmt.Sprintf("%s: %d", date.Format(time.DateOnly), binary.LittleEndian.Uint16(value)))
		case column.Name == "Address" && column.Type == ese.Binary && isAddress:
			r.Fields.AddText("source_ip", address.Unmap().String())
		default:
			eseAddColumn(&r.Fields, names[i], column, value)
		}
	}
	r.Fields.AddList("days", days)
	return r
}
