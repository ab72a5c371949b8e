package artifact

import (
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const powershellHistorySample = "whoami\r\n\r\nif ($é) {`\n  dir ``\n  -Force }\r\nexit`"

func TestPowerShellHistory(t *testing.T) {
	const folder = "C/Users/Ann/AppData/Roaming/Microsoft/Windows/PowerShell/PSReadLine/"
	for _, content := range []string{powershellHistorySample, "\ufeff" + powershellHistorySample,
		string(wintype.EncodeUTF16("\ufeff" + powershellHistorySample))} {
		textLogWant(t, textLogRecords(t, folder+"Other Console_history.txt", content),
			"command=whoami|user=Ann|console=Other Console|time=|proves=",
			"command=if ($é) {\n  dir `\n  -Force }|line=3",
			"command=exit")
	}
	if r := textLogRecords(t, "ConsoleHost_history.txt",
		powershellHistorySample)[1]; powershellHistorySample[r.Offset:][:r.Length] != "if ($é) {`\n  dir ``\n  -Force }" {
		t.Errorf("the command is cited at %d+%d", r.Offset, r.Length)
	}
}

func FuzzPowerShellHistory(f *testing.F) {
	textLogFuzz(f, "powershell_history", "consolehost_history.txt", powershellHistorySample)
}
