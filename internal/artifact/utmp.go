package artifact

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/rotated"
	"github.com/daubert-dfir/daubert/internal/format/utmp"
)

var utmpKind = &Kind{
	Name:  "utmp",
	About: "One logon, logoff, boot or failed logon in Linux's wtmp, utmp or btmp.",
	Time:  "When it happened, by the host's clock.",
	Caveat: "Commands run over SSH with no terminal leave no record, and each terminal window leaves one. " +
		"Only the file's name shows that a record is a failure. " +
		"A zeroed record in wtmp or btmp may have been wiped, and makes the file partial.",
	Mechanism: "Linux logon records",
	Fields: []FieldDoc{
		{"type", "`user_process` (a logon), `dead_process` (its end), `login_process`, `init_process`, `boot`, `run_level`, `new_time`, " +
			"`old_time`, `accounting` or `empty`"},
		{"failed", "Present for a failed logon: the file is a btmp, or sshd marked the record as one"},
		{"user", "The account; in a failure, whatever was typed"},
		{"terminal", "The terminal"},
		{"terminal_id", "Its short id"},
		{"pid", "The process id"},
		{"source_host", "The client's name or address, or a display; for a boot, the kernel's version"},
		{"source_ip", "The client's address"},
	},
	Summary: []string{"type", "user", "source_host", "terminal"},
	Nature:  Log,
	Shows: []event.Mapping{
		{Action: event.Logon, When: utmpIsLogon, Outcome: event.Failure, Worked: fieldIs("failed", ""), Fields: bind(
			event.UserName.From("user"), event.SourceIP.From("source_ip"), event.PID.From("pid"),
			event.LogonType.By(linuxLogonType, "source_ip"),
		)},
		{Action: event.Logoff, When: fieldIs("type", "dead_process"), Fields: bind(event.PID.From("pid"))},
		{Action: event.Boot, When: fieldIs("type", "boot"), Fields: bind()},
		{Action: event.Connection, When: has("source_ip"), Fields: bind(event.SourceIP.From("source_ip"), event.Direction.Is(event.Inbound))},
	},
}

var utmpNames = map[string]bool{"wtmp": true, "btmp": true, "utmp": true}

var _ = register(&Artifact{
	Name:     "utmp",
	Title:    "Linux logon records (wtmp, btmp, utmp)",
	Version:  1,
	Platform: Linux,
	Kinds:    []*Kind{utmpKind},
	Recognise: func(_ string, head []byte) bool {
		// There is no signature, so under another name every record must be sound, and two must be dated and on a terminal.
		head = rotated.Head(head)
		layout, sound, unsound := utmp.Detect(head)
		if sound < 2 || unsound > 0 {
			return false
		}
		telling := 0
		for ; len(head) >= layout.Size; head = head[layout.Size:] {
			if entry, _ := layout.Decode(head); entry.Type != utmp.Empty && entry.Terminal != "" && entry.Time.Year() >= 1995 {
				telling++
			}
		}
		return telling >= 2
	},
	Promised: func(file string) bool {
		// logrotate's own settings for these files have the same names.
		return utmpNames[rotated.Name(file)] && path.Base(path.Dir(file)) != "logrotate.d"
	},
	Parse: func(ctx context.Context, in *Input, emit Emit) error { return utmpParse(ctx, in, 0, emit) },
	Names: func(ctx context.Context, in *Input) (names HostNames, err error) {
		err = utmpParse(ctx, in, in.Data.Size()-HeadSize, names.date)
		return names, err
	},
	Reread: func(ctx context.Context, in *Input, locator string) (found *record.Record, err error) {
		offset, err := strconv.ParseInt(locator, 10, 64)
		if err != nil || offset < 0 {
			return nil, ErrNoRecord
		}
		err = utmpParse(ctx, &Input{Path: in.Path, Data: in.Data}, offset, func(r *record.Record) error {
			if r.Place() == locator {
				found = r.Keep()
			}
			return ErrNoRecord
		})
		if found != nil {
			return found, nil
		} else if err == nil {
			err = ErrNoRecord
		}
		return nil, err
	},
})

// utmpParse emits the records that start at or after from.
func utmpParse(ctx context.Context, in *Input, from int64, emit Emit) error {
	log, err := rotated.Open(in.Data, in.Data.Size())
	if err != nil {
		return err
	}
	reader := bufio.NewReaderSize(log, 64<<10)
	head, err := reader.Peek(HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	layout, sound, unsound := utmp.Detect(head)
	if sound == 0 && unsound > 0 {
		return errors.New("it does not hold Linux logon records of 384 or 400 bytes")
	}
	failures := strings.Contains(strings.ToLower(path.Base(in.Path)), "btmp")
	// Only utmp reuses its slots. The others are only added to.
	isLog := failures || strings.Contains(textLogName(in), "wtmp")
	raw := make([]byte, layout.Size)
	for offset := int64(0); ctx.Err() == nil; offset += int64(layout.Size) {
		n, err := io.ReadFull(reader, raw)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			if len(bytes.Trim(raw[:n], "\x00")) > 0 {
				in.Damaged("its last %d bytes are less than a record", n)
			}
			return nil
		} else if err != nil {
			return err
		}
		if offset < from {
			continue
		}
		entry, ok := layout.Decode(raw)
		if !ok {
			in.Damaged("the record at offset %d is damaged", offset)
			continue
		}
		if isLog && entry.Time.IsZero() && (entry.Type == utmp.Empty || entry.Type == utmp.UserProcess) {
			in.Damaged("the record at offset %d is zeroed, as after a crash or a wipe", offset)
		}
		r := record.Record{Kind: utmpKind.Name, Time: entry.Time, Offset: offset, Length: int64(layout.Size), Layers: log.Layers}
		r.Fields.AddText("type", entry.Type.String())
		if entry.Type != utmp.Empty && failures || entry.Type == utmp.LoginProcess && entry.Terminal == "ssh:notty" {
			r.Fields.AddBool("failed", true)
		}
		r.Fields.AddText("user", entry.User)
		r.Fields.AddText("terminal", entry.Terminal)
		r.Fields.AddText("terminal_id", entry.ID)
		r.Fields.AddInt("pid", int64(entry.PID))
		r.Fields.AddText("source_host", entry.Host)
		if entry.Address.IsValid() {
			r.Fields.AddText("source_ip", entry.Address.String())
		}
		if err := emit(&r); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func utmpIsLogon(r *record.Record) bool {
	return r.Get("type") == utmp.UserProcess.String() || r.Get("failed") != ""
}
