package artifact

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/bits"
	"github.com/daubert-dfir/daubert/internal/format/ese"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

var bitsKind = &Kind{
	Name:       "bits_job",
	About:      "One file of a job in the queue of the Background Intelligent Transfer Service, or a job that has none.",
	Time:       "When the job last changed.",
	TimeFields: []string{"created", "modified"},
	Caveat: "A job that was completed or cancelled leaves the queue, and deleted rows are not recovered. " +
		"Until then, what has arrived lies at `temporary_path`, and `path` may not exist. Browsers and updaters use BITS all day.",
	Mechanism: "BITS",
	Fields: []FieldDoc{
		{"job", "The job's name, which its maker chooses"},
		{"job_id", "Its id"},
		{"description", "Its description"},
		{"type", "`download`, `upload` or `upload_reply`"},
		{"job_state", "`queued`, `connecting`, `transferring`, `suspended`, `error`, `transient_error`, `transferred`, " +
			"`acknowledged` or `cancelled`"},
		{"priority", "`foreground`, `high`, `normal` or `low`"},
		{"sid", "The account that owns it"},
		{"program", "The program that BITS starts when the job ends or fails"},
		{"command", "Its command line"},
		{"created", "When the job was made"},
		{"modified", "When it last changed"},
		{"url", "The remote address"},
		{"path", "The local file"},
		{"temporary_path", "Where a download lies until the job is completed"},
		{"transferred", "How many bytes have been moved"},
		{"size", "How many there are, if that is known"},
	},
	Summary: []string{"job", "command", "url", "path", "job_state"},
	Nature:  State,
	Shows: []event.Mapping{
		{Action: event.AutostartSet, Timing: event.AtOrBefore, When: has("command"), Fields: bind(
			event.Name.From("job"), event.Program.From("program"), event.Command.From("command"), event.UserID.From("sid"),
			event.State.Via(bitsState, "job_state"),
		)},
		{Action: event.FileDownloaded, Timing: event.AtOrBefore, When: bitsMoves("download"), Outcome: event.Unknown,
			Worked: fieldIs("job_state", "acknowledged"), Fields: bitsTransfer},
		{Action: event.FileAccessed, Timing: event.AtOrBefore, When: bitsMoves("upload", "upload_reply"), Outcome: event.Unknown,
			Worked: fieldIs("job_state", "transferred", "acknowledged"), Fields: bitsTransfer},
	},
}

var (
	bitsTransfer = bind(event.FilePath.From("path"), event.URL.From("url"), event.UserID.From("sid"))
	bitsName     = regexp.MustCompile(`^qmgr(?:\.db|\d\.dat)$`)
)

func bitsMoves(types ...string) func(*record.Record) bool {
	return func(r *record.Record) bool { return r.Get("url") != "" && slices.Contains(types, r.Get("type")) }
}

// bitsState says whether a job's command is still to come. BITS runs it again until the job is completed or cancelled.
var bitsState = lookUp(map[string]string{
	"queued": event.Automatic, "connecting": event.Automatic, "transferring": event.Automatic, "transferred": event.Automatic,
	"error": event.Automatic, "transient_error": event.Automatic, "suspended": event.Manual,
	"acknowledged": event.Disabled, "cancelled": event.Disabled,
})

var bitsArtifact = register(&Artifact{
	Name: "bits", Title: "BITS queue", Version: 1, Platform: Windows, Kinds: []*Kind{bitsKind},
	Recognise: func(file string, head []byte) bool {
		return bits.IsQueue(head) || ese.HasSignature(head) && strings.Contains(path.Base(file), "qmgr")
	},
	Promised: func(file string) bool { return bitsName.MatchString(path.Base(file)) },
	Parse:    bitsParse,
})

func isBITSQueue(db *ese.Database) bool { return db.Table("Jobs") != nil && db.Table("Files") != nil }

func bitsParse(_ context.Context, in *Input, emit Emit) error {
	head := make([]byte, 16)
	if n, _ := in.Data.ReadAt(head, 0); ese.HasSignature(head[:n]) { // a failure is met again below
		return bitsParseDatabase(in, emit)
	}
	content, err := ReadAll(in.Data, 64<<20)
	if err != nil {
		return err
	}
	jobs, damage := bits.ReadQueue(content)
	for _, job := range jobs {
		if err := bitsEmit(job, int64(job.Offset), int64(job.Length), emit); err != nil {
			return err
		}
	}
	return damage
}

func bitsParseDatabase(in *Input, emit Emit) error {
	db, err := ese.Open(in.Data, in.Data.Size(), func(err error) { in.Damaged("%v", err) })
	if err != nil {
		return err
	}
	if !isBITSQueue(db) {
		return errors.New("it is an ESE database, but has no tables Jobs and Files as that of BITS does")
	}
	eseNoteDirty(in, db)
	type fileRow struct {
		bits.File
		offset, length int64
	}
	files, jobs := db.Table("Files"), db.Table("Jobs")
	unclaimed := map[string]fileRow{}
	err = db.Each(files, func(row ese.Row) error {
		file, err := bits.ReadFile(eseValue(files, row, "Blob"))
		if id := eseValue(files, row, "Id"); err != nil || len(id) != 16 {
			in.Damaged("the row of Files at offset %d is no job's file", row.Offset)
		} else {
			unclaimed[wintype.GUID(id)] = fileRow{file, row.Offset, row.Length}
		}
		return nil
	})
	if err != nil {
		return err
	}
	err = db.Each(jobs, func(row ese.Row) error {
		job, err := bits.ReadJob(eseValue(jobs, row, "Blob"))
		if err != nil {
			in.Damaged("the row of Jobs at offset %d: %v", row.Offset, err)
		}
		if job.ID == "" {
			return nil
		}
		for _, id := range job.FileIDs {
			if file, found := unclaimed[id]; found {
				job.Files = append(job.Files, file.File)
				delete(unclaimed, id)
			} else {
				in.Damaged("the file %s of the job %s is not in the table Files", id, job.ID)
			}
		}
		return bitsEmit(job, row.Offset, row.Length, emit)
	})
	for _, id := range slices.Sorted(maps.Keys(unclaimed)) {
		if file := unclaimed[id]; err == nil {
			err = bitsEmit(bits.Job{Files: []bits.File{file.File}}, file.offset, file.length, emit)
		}
	}
	return err
}

func bitsEmit(job bits.Job, offset, length int64, emit Emit) error {
	// The parameters are meant to be a whole command line, but are often only the arguments.
	command := job.NotifyCommandLine
	if !strings.EqualFold(winpath.Base(winpath.Program(command)), winpath.Base(job.NotifyProgram)) {
		command = strings.TrimSpace(job.NotifyProgram + " " + command)
	}
	if len(job.Files) == 0 {
		job.Files = []bits.File{{}}
	}
	for i, file := range job.Files {
		r := record.Record{
			Kind: bitsKind.Name, Time: job.Modified, Offset: offset, Length: length, Locator: fmt.Sprintf("%d.%d", offset, i), Recovered: job.Stale,
		}
		textLogFields(&r.Fields, bitsKind.Fields, map[string]string{
			"job": job.Name, "job_id": job.ID, "description": job.Description, "type": job.Type, "job_state": job.State, "priority": job.Priority,
			"sid": job.Owner, "program": job.NotifyProgram, "command": command, "created": record.FormatTime(job.Created),
			"modified": record.FormatTime(job.Modified), "url": file.URL, "path": file.Path, "temporary_path": file.TemporaryPath,
		}, nil)
		if file.URL != "" {
			r.Fields.AddInt("transferred", file.Transferred)
		}
		if file.URL != "" && file.Size >= 0 {
			r.Fields.AddInt("size", file.Size)
		}
		if err := emit(&r); err != nil {
			return err
		}
	}
	return nil
}
