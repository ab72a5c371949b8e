package artifact

import (
	"context"
	"fmt"
	"time"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/rotated"
	"github.com/daubert-dfir/daubert/internal/format/syslog"
)

// syslogSetTime gives a record the time of its stamp, and says what that rests on. With no year to be had, the time stays zero.
func syslogSetTime(ctx context.Context, in *Input, r *record.Record, stamp syslog.Stamp) (basis string) {
	switch {
	case stamp.Text == "":
		return ""
	case stamp.HasZone:
		r.Time = stamp.Clock.UTC()
		return ""
	case stamp.HasYear:
		return in.SetLocalTime(r, stamp.Clock)
	}
	calendar := syslogCalendar(ctx, in)
	year, stray := calendar.Year(r.Offset)
	if year == 0 {
		return "no time: the stamp has no year, and the file offers none; --year gives it"
	}
	digits := stamp.Clock.AddDate(year-stamp.Clock.Year(), 0, 0)
	if digits.Day() != stamp.Clock.Day() {
		return fmt.Sprintf("no time: %s points to %d, which has no such day", calendar.From, year)
	}
	if calendar.Assumed || stray {
		r.Assumed |= record.AssumedYear
	}
	counted := fmt.Sprintf("year %d counted from %s; ", year, calendar.From)
	// A full stamp in the file outweighs the examiner, but only the host's zone knows summer time.
	if zone := in.Locale.Zone; calendar.Zone != nil && (zone == nil || zone.From == "") {
		r.Time = localTo(calendar.Zone, digits)
		return counted + "time zone " + r.Time.In(calendar.Zone).Format("-07:00") + " from a full stamp in the file"
	}
	return counted + in.SetLocalTime(r, digits)
}

// syslogCalendar surveys the file once. A failure here is met again, and reported, by the reading of its lines.
func syslogCalendar(ctx context.Context, in *Input) *syslog.Calendar {
	if in.calendar != nil {
		return in.calendar
	}
	log, err := textLogOpen(ctx, in)
	if err != nil {
		return &syslog.Calendar{}
	}
	calendar := syslog.Survey(syslogLines(in, log.lines), syslogEnds(in, log.Modified))
	if ctx.Err() == nil {
		in.calendar = calendar
	}
	return calendar
}

// syslogEnds lists what may date a log's last line, the surest first.
func syslogEnds(in *Input, packed time.Time) []syslog.End {
	const day, year = 24 * time.Hour, 366 * 24 * time.Hour
	zone, _ := in.hostZone()
	written, writtenBy := packed, "the time in the file's gzip header"
	if packed.IsZero() {
		written, writtenBy = in.Modified, "the file's modification time ("+in.Modified.UTC().Format(time.DateOnly)+")"
	}
	if zone != nil && !written.IsZero() {
		written = localTo(time.UTC, written.In(zone))
	}
	dated, datedBy := in.Locale.Dated, "the last date in "+in.Locale.DatedBy
	return []syslog.End{
		{At: rotated.Date(in.Path), Before: year, After: 2 * day, Source: "the date in the file's name"},
		// A copy moves the file's time, but hardly to the very minute of its last line.
		{At: written, Before: 2 * time.Minute, After: 2 * time.Minute, Source: writtenBy},
		// Rotation keeps some months of a log, and the host may have run for weeks since anyone logged on.
		{At: dated, Before: year / 2, After: 45 * day, Source: datedBy},
		{At: in.Locale.Until, Before: year, Source: "the year that the examiner gave"},
		{At: written, Before: 3 * day, After: day, Source: writtenBy, Assumed: true},
		{At: dated, Before: year / 2, After: year / 2, Source: datedBy, Assumed: true},
		{At: written, Before: year, After: day, Assumed: true,
			Source: writtenBy + ", which is well after the last line, so the true year may be earlier"},
	}
}
