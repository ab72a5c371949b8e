package detect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/detect/lists"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

const (
	scriptExtensions = `bat|cmd|ps1|vbs|vbe|js|jse|wsf|hta|scr`
	codeExtension    = `\.(?:exe|dll|` + scriptExtensions + `|ocx|cpl)`
)

var (
	// launchers run whatever their arguments name.
	launchers = strings.Fields(`cmd %comspec% powershell pwsh wscript cscript mshta rundll32 regsvr32 conhost forfiles pcalua msbuild
		installutil regasm`)
	// windowsTools lie in System32, so that a command that names one without a folder tells its image.
	windowsTools = strings.Fields(`cmd wscript cscript mshta rundll32 regsvr32 forfiles pcalua reg net net1 sc at schtasks certutil
		bitsadmin curl netsh wevtutil vssadmin wbadmin bcdedit fsutil auditpol ntdsutil esentutl nltest whoami systeminfo cmdkey msiexec
		taskkill takeown icacls attrib setspn dsquery cipher`)

	scriptName    = regexp.MustCompile(`(?i)\.(?:` + scriptExtensions + `|pif)$`)
	codeName      = regexp.MustCompile(`(?i)` + codeExtension + `$`)
	anyNameLoader = regexp.MustCompile(`(?i)rundll32|regsvr32|[wc]script|mshta|msbuild`)
	pathInLine    = regexp.MustCompile(`(?i)(?:\b[a-z]:|%\w+%|\\\\[\w.$@-]+)\\(?:[^"'<>|&,:*?]*?` + codeExtension + `\b|[^\s"'<>|&,]+)`)
	redirection   = regexp.MustCompile(`\d?>>?\s*(?:"[^"]*"|[^\s&|]+)`)
	cleanUp       = regexp.MustCompile(`(?i)/c\s+"?(?:del|rmdir|rd|erase)\s[^&|]*$`)

	// hostileConduct is what software that starts by itself has no ordinary reason to do.
	hostileConduct = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`(?:powershell|pwsh).*\s[-/]e[a-z]*\s+["']?[a-z0-9+/]{40}`,
		`frombase64string|\.downloadstring|\.downloaddata|net\.sockets\.tcpclient|reflection\.assembly\]::load\(`,
		`(?:powershell|pwsh).*(?:\biex\b|invoke-expression)`,
		`mshta(?:\.exe)?"?\s+["']?(?:https?:|javascript:|vbscript:|about:)`,
		`rundll32.*(?:javascript:|runhtmlapplication|comsvcs.*(?:minidump|#24))`,
		`regsvr32.*(?:scrobj|[-/]i:\s*"?http)`,
		`certutil.*\s[-/](?:urlcache|decode)|bitsadmin.*\s/transfer|wmic.*/format:\s*"?http`,
		`sekurlsa::|lsadump::|privilege::debug|invoke-mimikatz`,
		`\b(?:nc|nc64|ncat)(?:\.exe)?"?\s.*-[ec]\s+"?(?:cmd|powershell)`,
		`>\s*\\\\\.\\pipe\\|\\\\(?:127\.0\.0\.1|localhost)\\(?:admin|c)\$\\`,
		`\b(?:ssh|plink)(?:\.exe)?"?\s.*(?-i:-[fNT]*R)\s*\S*\d`,
		`vssadmin.*delete\s+shadows.*/all|stratum\+(?:tcp|ssl):`,
		lists.Fill(`\bnet1?(?:\.exe)?\s+(?:user|localgroup\s+"?%Administrators%"?)\s.*\s/add`),
		`conhost(?:\.exe)?"?\s+--headless.*(?:https?:|\s-e)|(?:\w\^){4}`,
	}, "|"))
)

func stemOf(program string) string {
	return strings.TrimSuffix(strings.ToLower(winpath.Base(program)), ".exe")
}

// payloadOf gives the file whose code a command line runs: its program, or what that program is told to launch.
func payloadOf(command string) (payload string, launched bool) {
	program := winpath.Program(command)
	if !slices.Contains(launchers, stemOf(program)) || masquerades(program) || cleanUp.MatchString(command) {
		return program, false
	}
	_, arguments, _ := strings.Cut(command, program)
	for _, path := range pathInLine.FindAllString(redirection.ReplaceAllString(arguments, ""), 4) {
		// A shell's arguments also name folders and data; the others run a file of any name.
		if !slices.Contains(launchers, stemOf(path)) && (codeName.MatchString(path) || anyNameLoader.MatchString(command)) {
			return path, true
		}
	}
	return program, true
}

// conductOf says how a command line runs its code: hostile, masquerade, script, launcher or direct.
func conductOf(command string) string {
	switch payload, launched := payloadOf(command); {
	case hostileConduct.MatchString(command[:min(len(command), maxCommandExamined)]):
		return "hostile"
	case masquerades(payload):
		return "masquerade"
	case scriptName.MatchString(payload):
		return "script"
	case launched:
		return "launcher"
	}
	return "direct"
}

// maxCommandExamined is the longest command line that Windows runs.
const maxCommandExamined = 32 << 10

// ImageOf gives the full path of a command line's program, or "" if that is not known.
func ImageOf(command string) string {
	program := winpath.Program(command)
	switch stem := stemOf(program); {
	case strings.ContainsAny(program, `\/`):
		return programPath(program)
	case stem == "powershell":
		return `C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe`
	case stem == "wmic":
		return `C:\Windows\System32\wbem\wmic.exe`
	case slices.Contains(windowsTools, stem):
		return `C:\Windows\System32\` + stem + ".exe"
	}
	return ""
}

// programPath spells a program's path as Sysmon would, and gives "" for any other file.
func programPath(path string) string {
	if !strings.HasSuffix(strings.ToLower(path), ".exe") {
		return ""
	}
	return winpath.OnDrive(path)
}
