package artifact

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/jumplist"
	"github.com/daubert-dfir/daubert/internal/format/lnk"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const jumplistMaxSize = 64 << 20

var jumplistKind = &Kind{
	Name:      "jumplist",
	About:     "One item of a program's jump list: a file, folder or address that it opened for a user, or a task that it offers.",
	Time:      "When the item was last used. Custom lists keep no such time.",
	TimeLabel: "last used",
	Caveat: "It does not prove that the item ran. A program writes its own custom list, and Windows fills Explorer's list with the " +
		"standard folders when it makes a profile.",
	Mechanism: "Explorer",
	Fields: slices.Concat([]FieldDoc{
		{"list", "automatic or custom."},
		{"app_id", "The program's id, from the file's name."},
		{"application", "The program, for the ids of a few that come with Windows."},
		{"stream", "The entry's number in an automatic list, in hexadecimal."},
		{"category", "The heading above it in a custom list."},
		{"mru_position", "Its place in an automatic list; 0 is the most recent."},
		{"last_used", "When it was last used."},
		{"access_count", "How often it was used (Windows 10 and later)."},
		{"pinned", "Whether it is pinned."},
		{"listed_path", "What the list's index calls the item, if that differs from path."},
	}, lnkFields),
	Summary: []string{"path", "arguments", "application", "user"},
	Shows: []event.Mapping{
		{Action: event.FileOpened, When: jumplistShowsUse, Outcome: event.Unknown, Worked: lnkSawTarget, Fields: bind(
			event.FilePath.From("path"), event.FileName.From("name"), event.UserName.From("user"), event.ProcessName.From("application"),
			event.Package.By(jumplistUnnamedApplication, "app_id"),
		)},
		{Action: event.FilePresent, When: not(jumplistShowsUse), Timing: event.Untimed, Outcome: event.Unknown, Worked: lnkSawTarget,
			Fields: bind(event.FilePath.From("path"), event.FileName.From("name"), event.UserName.From("user"))},
	},
}

const jumplistExplorer = "Windows Explorer"

// jumplistShowsUse is false for what a program lists of its own accord, and for what is pinned in Explorer, as in every new profile.
func jumplistShowsUse(r *record.Record) bool {
	return r.Get("list") == "automatic" && (r.Get("pinned") != "true" || r.Get("application") != jumplistExplorer)
}

func jumplistUnnamedApplication(r *record.Record) string {
	if r.Get("application") != "" {
		return ""
	}
	return r.Get("app_id")
}

var (
	jumplistName         = regexp.MustCompile(`(?i)(?:^|/)(?:([[:xdigit:]]{1,16})|[^/]*)\.(automatic|custom)destinations-ms$`)
	jumplistApplications = map[string]string{
		"1b4dd67f29cb1962": jumplistExplorer, "f01b4d95cf55d32a": jumplistExplorer, "5f7b5f1e01b83767": "Quick Access",
		"7e4dca80246863e3": "Control Panel", "9b9cdc69c1c24e2b": "Notepad", "918e0ecb43d17e23": "Notepad", "469e4a7982cea4d4": "WordPad",
		"12dc1ea8e34b5a6": "Paint", "1bc392b8e104a00e": "Remote Desktop Connection", "28c8b86deab549a1": "Internet Explorer",
		"590aee7bdd69b59b": "Windows PowerShell", "ccba5a5986c77e43": "Microsoft Edge", "74d7f43c1561fc1e": "Windows Media Player",
	}
)

var _ = register(&Artifact{
	Name: "jumplist", Title: "Jump lists", Version: 1, Platform: Windows, Kinds: []*Kind{jumplistKind},
	Recognise: func(_ string, head []byte) bool {
		return jumplist.IsCustom(head) || jumplistIsCompound(head) && bytes.Contains(head, wintype.EncodeUTF16("DestList\x00"))
	},
	Promised: jumplistName.MatchString,
	Parse:    jumplistParse,
})

func jumplistIsCompound(head []byte) bool {
	return bytes.HasPrefix(head, []byte(jumplist.CompoundSignature))
}

func jumplistParse(_ context.Context, in *Input, emit Emit) error {
	content, err := ReadAll(in.Data, jumplistMaxSize)
	if err != nil || len(bytes.TrimLeft(content, "\x00")) == 0 {
		return err
	}
	var appID, form string
	if found := jumplistName.FindStringSubmatch(strings.ToLower(in.Path)); found != nil {
		appID, form = found[1], found[2]
	}
	parse := jumplist.ParseCustom
	if jumplistIsCompound(content) || form == "automatic" && !jumplist.IsCustom(content) {
		form, parse = "automatic", jumplist.ParseAutomatic
	} else {
		form = "custom"
	}
	list, err := parse(content, in.Locale.CodePage)
	if err != nil {
		return err
	}
	for _, err := range list.Damage {
		in.Damaged("%v", err)
	}
	cited := map[int64]bool{}
	for _, entry := range list.Entries {
		if cited[entry.Offset] {
			in.Damaged("two entries share the bytes at offset %d", entry.Offset)
			continue
		}
		cited[entry.Offset] = true
		r := jumplistRecord(entry)
		in.markCodePage(r, entry.Link != nil && entry.Link.InCodePage)
		r.Fields.AddText("list", form)
		r.Fields.AddText("app_id", appID)
		r.Fields.AddText("application", jumplistApplications[appID])
		r.Fields.AddText("user", in.Profile())
		if err := emit(r); err != nil {
			return err
		}
	}
	return nil
}

func jumplistRecord(entry jumplist.Entry) *record.Record {
	r := &record.Record{Kind: jumplistKind.Name, Offset: entry.Offset, Length: entry.Length}
	link, use := cmp.Or(entry.Link, &lnk.Link{}), cmp.Or(entry.Use, &jumplist.Use{})
	path := cmp.Or(link.Target(), use.Path)
	lnkAddPath(&r.Fields, path)
	r.Fields.AddText("stream", entry.Stream)
	r.Fields.AddText("category", entry.Category)
	if entry.Use != nil {
		if record.Plausible(use.LastUsed) {
			r.Time = use.LastUsed
		}
		r.Fields.AddInt("mru_position", int64(use.Position))
		r.Fields.AddTime("last_used", r.Time)
		if use.Count > 0 {
			r.Fields.AddUint("access_count", uint64(use.Count))
		}
		r.Fields.AddBool("pinned", use.Pinned)
		if use.Path != path {
			r.Fields.AddText("listed_path", use.Path)
		}
	}
	lnkAdd(&r.Fields, link)
	lnkAddTracker(&r.Fields, cmp.Or(link.Tracker, use.Tracker))
	return r
}
