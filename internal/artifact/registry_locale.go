package artifact

import (
	"encoding/binary"
	"fmt"
	"path"

	"github.com/daubert-dfir/daubert/internal/format/codepage"
	"github.com/daubert-dfir/daubert/internal/format/hive"
)

// registryLocale gives the code page and zone in a SYSTEM hive.
func registryLocale(s *registryScan) (locale Locale) {
	locale.CodePage, _ = codepage.Parse(s.key(`Set\Control\Nls\CodePage`).Text("ACP")) // one that is not read tells nothing
	key := s.key(registryTimeZone)
	minutes := func(name string) (int, bool) {
		n, found := key.Value(name).Number()
		return int(int32(n)), found
	}
	bias, found := minutes("Bias")
	if !found {
		return locale
	}
	standard, _ := minutes("StandardBias")
	daylight, _ := minutes("DaylightBias")
	rule := "STD" + posixOffset(bias+standard)
	if start, end := posixDay(key.Value("DaylightStart")), posixDay(key.Value("StandardStart")); start != "" && end != "" {
		rule += "DST" + posixOffset(bias+daylight) + start + end
	}
	locale.Zone = &Zone{Name: key.Text("TimeZoneKeyName"), From: "the hive " + path.Base(s.in.Path), Rules: zoneRules(rule)}
	return locale
}

// posixOffset takes minutes west of UTC, as both Windows and POSIX count them.
func posixOffset(minutes int) string {
	sign := "+"
	if minutes < 0 {
		sign, minutes = "-", -minutes
	}
	return fmt.Sprintf("%s%d:%02d", sign, minutes/60, minutes%60)
}

// posixDay reads a TIME_FIELDS whose day is the week of the month. It gives "" where the clocks never change.
func posixDay(v *hive.Value) string {
	var at struct{ Year, Month, Week, Hour, Minute, Second, Millisecond, Weekday uint16 }
	if _, err := binary.Decode(v.Data(), binary.LittleEndian, &at); err != nil || at.Month == 0 {
		return ""
	}
	return fmt.Sprintf(",M%d.%d.%d/%d:%02d:%02d", at.Month, at.Week, at.Weekday, at.Hour, at.Minute, at.Second)
}
