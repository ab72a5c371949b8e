package artifact

import (
	"context"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/lastlog"
	"github.com/daubert-dfir/daubert/internal/format/textlines"
)

var lastlogKind = &Kind{
	Name:  "lastlog",
	About: "One account's last logon at a terminal, from Linux's lastlog.",
	Time:  "When it logged on.",
	Caveat: "Each logon overwrites the one before, and commands run over SSH with no terminal leave none. " +
		"Only a logon from another machine is an event, since nothing here tells when one at the console ended.",
	Mechanism: "Linux's last logons", NoPeriod: true,
	Fields: []FieldDoc{
		{"uid", "The account's number"},
		{"user", "Its name, if the host's etc/passwd was collected"},
		{"terminal", "The terminal"},
		{"source_host", "The client's name or address, or a display"},
		{"source_ip", "The client's address"},
	},
	Summary: []string{"user", "uid", "source_host", "terminal"},
	Nature:  Log,
	Shows: []event.Mapping{{Action: event.Logon, When: has("source_ip"), Fields: bind(
		event.UserName.From("user"), event.SourceIP.From("source_ip"), event.LogonType.Is(event.SSH),
	)}},
}

var _ = register(&Artifact{
	Name: "lastlog", Title: "Linux's last logons (lastlog)", Version: 1, Platform: Linux, Kinds: []*Kind{lastlogKind},
	// There is no signature, and the program that prints the file has the same name.
	Recognise: func(file string, _ []byte) bool {
		return file == "lastlog" || strings.HasSuffix("/"+file, "/log/lastlog")
	},
	Companions: func(file string) []string { return []string{path.Join(file, "../../../etc/passwd")} },
	Parse:      lastlogParse,
})

// lastlogParse tries each length of entry that fits the file's own, and takes the one that leaves fewest damaged.
func lastlogParse(ctx context.Context, in *Input, emit Emit) error {
	size, fewest := int64(0), int64(0)
	for _, candidate := range lastlog.Sizes {
		unsound := min(in.Data.Size()%candidate, 1)
		err := lastlogEach(ctx, in.Data, candidate, func(_ int64, _ lastlog.Entry, sound bool) error {
			if !sound {
				unsound++
			}
			return nil
		})
		if err != nil {
			return err
		}
		if size == 0 || unsound < fewest {
			size, fewest = candidate, unsound
		}
	}
	if rest := in.Data.Size() % size; rest > 0 {
		in.Damaged("its last %d bytes are less than an entry", rest)
	}
	names, err := lastlogAccounts(in)
	if err != nil {
		return err
	}
	return lastlogEach(ctx, in.Data, size, func(offset int64, e lastlog.Entry, sound bool) error {
		if !sound {
			in.Damaged("the entry at offset %d is damaged", offset)
			return nil
		}
		r := record.Record{Kind: lastlogKind.Name, Time: e.Time, Offset: offset, Length: size}
		r.Fields.AddInt("uid", offset/size)
		r.Fields.AddText("user", names[strconv.FormatInt(offset/size, 10)])
		r.Fields.AddText("terminal", e.Terminal)
		r.Fields.AddText("source_host", e.Host)
		r.Fields.AddText("source_ip", event.Address(e.Host))
		return emit(&r)
	})
}

// lastlogEach visits the entries that hold anything. A directory's accounts have high numbers, which make the file a vast hole.
func lastlogEach(ctx context.Context, data Data, size int64, visit func(offset int64, e lastlog.Entry, sound bool) error) error {
	chunk := make([]byte, 256*size)
	for start := int64(0); start < data.Size() && ctx.Err() == nil; start += int64(len(chunk)) {
		if sparse, hasHoles := data.(Sparse); hasHoles {
			next, _ := sparse.NextData(start)
			start = next - next%size
		}
		n, err := data.ReadAt(chunk, start)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		for at := int64(0); at+size <= int64(n); at += size {
			e, sound := lastlog.Decode(chunk[at : at+size])
			if sound && e.Time.IsZero() {
				continue
			}
			if err := visit(start+at, e, sound); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// lastlogAccounts gives each number's first name in etc/passwd.
func lastlogAccounts(in *Input) (names map[string]string, err error) {
	names = map[string]string{}
	for _, passwd := range in.Companions {
		err = textlines.Each(io.NewSectionReader(passwd, 0, passwd.Size()), func(line textlines.Line) error {
			if columns := strings.Split(line.Text, ":"); len(columns) > 2 && names[columns[2]] == "" {
				names[columns[2]] = columns[0]
			}
			return nil
		})
	}
	return names, err
}
