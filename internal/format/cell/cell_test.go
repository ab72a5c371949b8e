package cell

import (
	"testing"
	"time"
)

func TestTimesAsToolsAndSpreadsheetsSpellThem(t *testing.T) {
	want := time.Date(2024, 5, 3, 13, 45, 10, 0, time.UTC)
	for text, order := range map[string]Order{
		"2024-05-03 13:45:10.0000000": Unknown, "2024-05-03T15:45:10+02:00": Unknown,
		"2024/5/3 13:45:10 UTC": Unknown, "03.05.2024 13:45:10,0": Unknown,
		"Fri, 3 May 2024 08:45:10 -0500": Unknown, "May 3, 2024 1:45:10 PM": Unknown, "03-May-2024 13:45:10": Unknown,
		"5/3/2024 1:45:10 PM": MonthFirst, "05-03-2024 01:45:10.000 PM +00:00": MonthFirst, "03/05/2024 13:45:10": DayFirst,
		"2024-05-03 오후 1:45:10": Unknown, "2024/5/3 下午 01:45:10": Unknown, "2024. 05. 03. 13:45:10": Unknown, "3.5.2024 13.45.10": Unknown,
		"3/5/2024 1:45:10 p.\u00a0m.": DayFirst, "5/3/2024, 1:45:10.000\u202fPM": MonthFirst,
	} {
		if got, coarse, err := Time(text, func() Order { return order }); err != nil || coarse || !got.Equal(want) {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
	if got, _, _ := Time("2024-05-03 12:05:00 AM", nil); got.Hour() != 0 {
		t.Error(got)
	}
	for _, text := range []string{"03/05/2024 13:45:10", "45:10.1", "45415.57", "17.05.24 13:45:10", "2024-13-01", "soon"} {
		if got, _, err := Time(text, func() Order { return Mixed }); err == nil {
			t.Errorf("%s was taken for %v", text, got)
		}
	}
}

func TestWholeNumbers(t *testing.T) {
	for _, text := range []string{"1355264", "1,355,264", "1.355.264", "1 355 264", "1'355'264", "1355264.0", "1.355264E+06", "1.355.264,00"} {
		if n, err := Whole(text); err != nil || n != 1355264 {
			t.Errorf("%s: %d, %v", text, n, err)
		}
	}
	for _, text := range []string{"1.36E+06", "13,55", "-1", "x"} {
		if n, err := Whole(text); err == nil {
			t.Errorf("%s was taken for %d", text, n)
		}
	}
}
