package cli

import (
	"cmp"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/words"
)

// shownZone is --tz: the zone in which people are shown times, and type them. JSON stays UTC.
type shownZone struct{ location *time.Location }

func (z *shownZone) Type() string { return "string" }

func (z *shownZone) String() string {
	if z.location == nil {
		return ""
	}
	return z.location.String()
}

func (z *shownZone) Set(name string) (err error) {
	z.location, err = artifact.ParseZone(name)
	return err
}

// timed gives --tz to a command that shows times, and to those under it.
func timed(command func(*app) *cobra.Command) func(*app) *cobra.Command {
	return func(a *app) *cobra.Command {
		cmd := command(a)
		cmd.PersistentFlags().Var(&a.tz, "tz", "show times in this `ZONE`, such as Europe/Berlin or +02:00; JSON stays UTC")
		return cmd
	}
}

func (a *app) zone() *time.Location { return cmp.Or(a.tz.location, time.UTC) }

// time writes t for a table. A local time has its offset, since the hour in which clocks go back comes twice.
func (a *app) time(t time.Time) string {
	if cell := words.TimeCell(t); a.zone() == time.UTC || cell == "-" {
		return cell
	}
	return t.In(a.zone()).Format(time.DateTime + " -07:00")
}

// recorded writes a time from the evidence for a table, with what was assumed of it.
func (a *app) recorded(t time.Time, assumed record.Assumed) string {
	return a.time(t) + assumed.Aside()
}

// moment writes t for a sentence.
func (a *app) moment(t time.Time) string {
	if a.zone() == time.UTC {
		return words.Time(t)
	}
	return a.time(t)
}

var timeInSentence = regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC`)

// local adds the local time after each that a sentence has. It replaces none, since the sentence may quote evidence or be signed.
func (a *app) local(sentence string) string {
	if a.zone() == time.UTC {
		return sentence
	}
	return timeInSentence.ReplaceAllStringFunc(sentence, func(text string) string {
		t, err := time.Parse(time.DateTime+" UTC", text)
		if err != nil {
			return text
		}
		return text + " [" + a.time(t) + "]"
	})
}

// exactTime writes t with all of its precision.
func (a *app) exactTime(t time.Time) string {
	if a.zone() == time.UTC {
		return record.FormatTime(t)
	}
	return t.In(a.zone()).Format(time.RFC3339Nano) + " (" + record.FormatTime(t) + ")"
}
