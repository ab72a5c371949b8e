package volatility

import "strings"

// Failure is why a run gave no result, and what to do about it.
type Failure struct{ Cause, Fix string }

func (f *Failure) Error() string { return f.Cause + "; " + f.Fix }

// ErrUnsatisfied is Volatility's one answer both to missing symbols and to a file that is no image.
var ErrUnsatisfied = &Failure{
	"Volatility found no kernel that it has symbols for",
	"check that the file is a whole memory image, and give Volatility its kernel's symbols",
}

// ErrNoPlugin means that Volatility does not know a plugin's name.
var ErrNoPlugin = &Failure{"this release of Volatility has no such plugin", "upgrade it with `pip install --upgrade volatility3`"}

// Diagnose finds the failure that Volatility's messages report, or gives nil.
func Diagnose(messages string) *Failure {
	has := func(text string) bool { return strings.Contains(messages, text) }
	switch {
	case has("Unsatisfied requirement"), has("Unable to validate the plugin requirements"):
		return ErrUnsatisfied
	case has("Volatility was unable to read a requested page"):
		return &Failure{
			"the plugin stopped at a page that the image lacks", "check that the image is whole; if it is, memory changed while it was copied",
		}
	case has("invalid choice"):
		return ErrNoPlugin
	case has("Volatility experienced"), has("Volatility encountered"),
		has("No further results will be produced"), has("Traceback (most recent call last)"):
		return &Failure{"the plugin crashed", "upgrade Volatility, check that the symbols fit the image, and run it again"}
	}
	return nil
}
