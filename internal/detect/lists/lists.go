// Package lists holds, once each, the lists that several rules need. A rule tests one through a field with a suffix:
// "Image_program: shell" holds if Image ends in the name of a shell. docs/reference/rules.md shows them all.
package lists

import (
	"slices"
	"strings"
)

// staging folders are writable by all, and used by no installer.
var staging = []string{
	`\Users\Public\`, `%public%`, `\PerfLogs\`, `\$Recycle.Bin\`, `\Recycler\`, `\tsclient\`,
	`\Windows\Tasks\`, `\Windows\Debug\`, `\Windows\Fonts\`, `\Windows\Help\`, `\Windows\Tracing\`, `\Windows\addins\`, `\Windows\Media\`,
	`\Windows\Cursors\`, `\Windows\Repair\`, `\Windows\System32\spool\drivers\color\`, `\Windows\System32\Tasks\`,
	`\Windows\SysWOW64\Tasks\`,
}

// IsStaging reports whether a folder, written from the top of its drive and between backslashes, is itself a staging folder.
func IsStaging(folder string) bool {
	return slices.ContainsFunc(staging, func(known string) bool { return strings.EqualFold(known, folder) })
}

var folders = map[string][]string{
	"staging":   staging,
	"scratch":   {`:\Temp\`, `:\Tmp\`},
	"download":  {`\Downloads\`, `\Desktop\`},
	"writable":  slices.Concat(staging, []string{`\Users\`, `\ProgramData\`, `\Temp\`, `\Tmp\`}),
	"system":    {`:\Windows\System32\`, `:\Windows\SysWOW64\`, `:\Windows\WinSxS\`},
	"installed": {`:\Program Files\`, `:\Program Files (x86)\`, `:\ProgramData\Microsoft\Windows Defender`},
	"user_installed": {
		`\AppData\Local\Programs\`, `\AppData\Local\Microsoft\OneDrive\`, `\AppData\Local\Microsoft\Teams\`, `\AppData\Local\Google\`,
		`\AppData\Roaming\Spotify\`, `\AppData\Roaming\Zoom\`,
	},
}

var programs = map[string][]string{
	"powershell":  executables("powershell pwsh powershell_ise"),
	"shell":       executables("cmd powershell pwsh powershell_ise"),
	"script_host": executables("wscript cscript mshta"),
	"loader":      executables("rundll32 regsvr32"),
	"downloader":  executables("certutil bitsadmin"),
	"survey":      executables("whoami net net1 nltest systeminfo ipconfig tasklist quser hostname netstat"),
	// Documents with macros open in these. The rest of Office also saves attachments and uses WMI in its ordinary work.
	"macro_host": executables("winword excel powerpnt"),
	"office":     executables("winword excel powerpnt outlook mspub msaccess visio onenote eqnedt32 wordpad"),
	"browser":    executables("chrome msedge firefox iexplore brave opera vivaldi"),
	"web_server": executables("w3wp httpd nginx php-cgi umworkerprocess ws_tomcatservice"),
}

func executables(stems string) (names []string) {
	for stem := range strings.FieldsSeq(stems) {
		names = append(names, stem+".exe")
	}
	return names
}

var extensions = map[string][]string{
	"binary": {".exe", ".dll", ".scr"},
	// JavaScript is left to each rule, since browsers and Node.js keep thousands of such files.
	"script": {".ps1", ".bat", ".cmd", ".vbs", ".vbe", ".jse", ".wsf", ".hta"},
}

var loopback = []string{"127.0.0.0/8", "::1/128"}

var networks = map[string][]string{
	"any":      {"0.0.0.0/0", "::/0"},
	"loopback": loopback,
	"internal": slices.Concat(loopback, []string{
		"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16", "100.64.0.0/10", "224.0.0.0/4", "0.0.0.0/8",
		"255.255.255.255/32",
		"fc00::/7", "fe80::/10", "fec0::/10", "ff00::/8", "::/128",
	}),
}

// throwawaySites give storage, a tunnel or a name to anyone, at once and for nothing.
var throwawaySites = strings.Fields(`pastebin.com paste.ee hastebin.com rentry.co transfer.sh anonfiles.com temp.sh gofile.io 0x0.st
	catbox.moe bashupload.com webhook.site api.telegram.org cdn.discordapp.com mega.nz mega.co.nz .ngrok.io .ngrok-free.app .ngrok.app
	.trycloudflare.com .duckdns.org .ddns.net .hopto.org .zapto.org .no-ip.org .no-ip.biz .serveo.net .portmap.io .localtunnel.me
	.oast.fun .oastify.com .burpcollaborator.net .dnslog.cn .onion.ws`)

var mentions = map[string][]string{
	"throwaway_site": throwawaySites,
	// A stored command with one of these runs a script or fetches its code, where most name a program.
	"script": {
		"powershell", "pwsh", "cmd.exe", "cmd /", "%comspec%", "mshta", "wscript", "cscript", "regsvr32", "certutil", "bitsadmin",
		".vbs", ".ps1", ".hta", ".bat", "javascript:", "http://", "https://",
	},
}
