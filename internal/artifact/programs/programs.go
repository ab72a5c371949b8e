// Package programs knows the parts that well-known programs play: which start everything, which do what they are told, and which
// belong to an administrator's or a responder's ordinary work.
package programs

import (
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/dfa"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// Stem is a program's name in lower case, without its folder or .exe.
func Stem(path string) string {
	return strings.TrimSuffix(strings.ToLower(strings.Trim(winpath.Base(path), `" `)), ".exe")
}

type set map[string]bool

func setOf(stems string) set {
	s := set{}
	for stem := range strings.FieldsSeq(stems) {
		s[stem] = true
	}
	return s
}

var (
	hubs = setOf(`system registry smss csrss wininit winlogon services lsass svchost explorer userinit runonce sihost taskeng
		taskhost taskhostw taskhostex runtimebroker dllhost wmiprvse scrcons wsmprovhost winrshost spoolsv searchindexer dwm logonui
		consent ctfmon startmenuexperiencehost shellexperiencehost searchapp searchui openwith
		systemd init kthreadd cron crond atd sshd sshd-session login gnome-shell gnome-terminal-server containerd-shim`)
	shells = setOf(`cmd powershell pwsh powershell_ise wscript cscript mshta rundll32 regsvr32 msbuild installutil regasm regsvcs cmstp hh
		forfiles pcalua wmic sh bash dash zsh ksh ash busybox perl ruby sudo su`)
	utilities = setOf(`net net1 sc at schtasks reg regedit whoami hostname ipconfig systeminfo nltest tasklist taskkill netstat netsh
		ping arp route nslookup quser qwinsta query klist setspn dsquery csvde ldifde certutil bitsadmin curl wget ftp tar ssh scp mstsc
		winrs runas cmdkey vssadmin wbadmin bcdedit wevtutil auditpol ntdsutil esentutl diskshadow fsutil icacls cacls takeown attrib
		xcopy robocopy makecab expand findstr msiexec mmc notepad taskmgr gpresult fodhelper eventvwr sdclt computerdefaults
		id uname cat ls ps find grep chmod chown cp mv rm nc ncat crontab systemctl useradd usermod passwd base64 insmod modprobe`)
	// Windows and .NET start these for whatever runs.
	helpers    = setOf(`conhost werfault wermgr csc cvtres splwow64 chcp mode timeout`)
	webServers = setOf(`w3wp httpd apache2 nginx php php-cgi php-fpm umworkerprocess ws_tomcatservice caddy lighttpd`)
	servers    = setOf(`java javaw node sqlservr sqlagent mysqld postgres mongod redis-server dns inetinfo`)
	browsers   = setOf(`chrome msedge microsoftedge microsoftedgecp browser_broker firefox iexplore brave opera vivaldi`)
	documents  = setOf(`winword excel powerpnt outlook olk mspub msaccess visio onenote eqnedt32 wordpad acrord32 acrobat foxitreader
		thunderbird teams ms-teams slack winrar 7zfm 7zg`)
	terminals  = setOf(`windowsterminal openconsole code devenv tmux screen`)
	installers = setOf(`msiexec trustedinstaller tiworker wuauclt wusa dismhost setuphost mpsigstub mousocoreworker drvinst
		googleupdate microsoftedgeupdate officeclicktorun choco winget dpkg apt apt-get yum dnf unattended-upgrade`)
	agents = setOf(`ccmexec agentexecutor microsoft.management.services.intunewindowsagent gpscript monitoringhost healthservice
		windowsazureguestagent waappagent collectguestlogs gc_worker amazon-ssm-agent ssm-agent-worker ec2launch vmtoolsd vboxservice
		msmpeng mpcmdrun mssense senseir sensecm compattelrunner taniumclient ltsvc ninjarmmagent pdqinventory-scanner-1 nessus-agent-module
		qualysagent splunkd wazuh-agent chef-client puppet salt-minion`)
	collectors = setOf(`kape gkape dumpit winpmem magnetramcapture ramcapture64 cylr velociraptor uac avml thor64 thor64-lite`)
)

// IsHub reports whether a program starts things for everyone, so that being its child says nothing. A copy in another folder is none.
func IsHub(path string) bool { return hubs[Stem(path)] && inSystem(path) }

// IsShell reports whether a program runs whatever it is given.
func IsShell(path string) bool { return shells[Stem(path)] || strings.HasPrefix(Stem(path), "python") }

// IsTool reports whether a program is a shell, or one of the system's utilities that people and scripts call on purpose.
func IsTool(path string) bool { return IsShell(path) || utilities[Stem(path)] }

// IsHelper reports whether the system starts a program by itself for another.
func IsHelper(path string) bool { return helpers[Stem(path)] && inSystem(path) }

// IsStock reports whether a file is one of the well-known programs that come with the system, in its own folder.
func IsStock(path string) bool {
	return (IsTool(path) || hubs[Stem(path)] || helpers[Stem(path)]) && inSystem(path)
}

// IsWebServer reports whether a program answers web requests.
func IsWebServer(path string) bool {
	stem := Stem(path)
	return webServers[stem] || strings.HasPrefix(stem, "tomcat") || stem == "java"
}

// IsServer reports whether a program answers requests from the network.
func IsServer(path string) bool { return IsWebServer(path) || servers[Stem(path)] }

// IsBrowser reports whether a program is a web browser.
func IsBrowser(path string) bool { return browsers[Stem(path)] }

// OpensDocuments reports whether people open mail, documents or archives in a program.
func OpensDocuments(path string) bool { return documents[Stem(path)] }

// IsTerminal reports whether a program holds shells that have nothing else to do with each other.
func IsTerminal(path string) bool { return terminals[Stem(path)] }

var remoteTools = map[string]string{
	"anydesk": "AnyDesk", "teamviewer": "TeamViewer",
	"srmanager": "Splashtop", "srserver": "Splashtop", "srservice": "Splashtop", "srfeature": "Splashtop", "sragent": "Splashtop",
}

// RemoteTool names the remote access tool that a program is part of, as that tool's records do, or gives "".
func RemoteTool(path string) string {
	// Their parts and custom builds add to the name: TeamViewer_Desktop, AnyDesk-1a2b_msi.
	stem := Stem(path)
	if end := strings.IndexAny(stem, "_- "); end > 0 {
		stem = stem[:end]
	}
	return remoteTools[stem]
}

// IsInstaller reports whether a program installs or updates software.
func IsInstaller(path string) bool { return installers[Stem(path)] && IsInstalled(path) }

// IsAgent reports whether a program manages, monitors or protects hosts.
func IsAgent(path string) bool { return agents[Stem(path)] && IsInstalled(path) }

var collectorName = dfa.MustCompile(`(?i)ftk ?imager|accessdata|winpmem|velociraptor|\bdumpit\b|` +
	`magnet ?(?:ram|response|acquire)|f-response`)

// IsCollector reports whether a program, driver or service is one with which responders collect evidence.
func IsCollector(name string) bool { return collectors[Stem(name)] || collectorName.MatchString(name) }

var (
	systemFolder = dfa.MustCompile(`^\\(?:win(?:dows|nt)\\(?:` +
		`(?:system32|syswow64|sysnative|winsxs|servicing|systemapps|microsoft\.net)\\|` +
		`(?:explorer|regedit|notepad|hh|splwow64)\.exe$)|(?:usr\\)?(?:s?bin|lib|lib64|libexec)\\)`)
	productFolder = dfa.MustCompile(`^\\(?:progra(?:m files|~\d)[^\\]*|programdata\\(?:microsoft|chocolatey)|` +
		`windows\\(?:ccm|ltsvc|softwaredistribution)|windowsazure|packages\\plugins|opt|snap)\\`)
)

// inSystem gives a bare name the benefit of the doubt.
func inSystem(path string) bool {
	p := winpath.Parse(path)
	return !p.IsFull() || systemFolder.MatchString(p.Rest)
}

// IsProduct reports whether a file lies where installers put products.
func IsProduct(path string) bool { return productFolder.MatchString(winpath.Parse(path).Rest) }

// IsInstalled reports whether a file lies where the system or an installer keeps programs, and only an administrator can write.
func IsInstalled(path string) bool {
	return inSystem(path) || IsProduct(path)
}

var userFolder = dfa.MustCompile(`^\\(?:users|documents and settings|programdata|perflogs|temp|tmp|windows\\(?:temp|tasks)|` +
	`\$recycle\.bin|home|var\\tmp|dev\\shm)\\`)

// IsInUserFolder reports whether a file lies where a user can write.
func IsInUserFolder(path string) bool {
	return userFolder.MatchString(winpath.Parse(path).Rest) && !IsInstalled(path)
}

// CodeEndings lists how the names of programs, libraries and scripts end.
var CodeEndings = strings.Fields(`.exe .dll .sys .scr .cpl .ocx .com .msi .ps1 .psm1 .bat .cmd .vbs .vbe .js .jse .wsf .hta .chm .sct .lnk
	.jar .py .sh .aspx .asp .ashx .jsp .php .ko .so`)

var codeExtensions = strings.ReplaceAll(strings.Join(CodeEndings, "|"), ".", "")

var (
	codeName   = dfa.MustCompile(`(?i)\.(?:` + codeExtensions + `)$`)
	codeInLine = dfa.MustCompile(`(?i)"([^"<>|]+\.(?:` + codeExtensions + `))"|` +
		`([^\s"'<>|&,;=()]+\.(?:` + codeExtensions + `))(?:[\s"',;&)]|$)`)
)

// IsCode reports whether a file's name is that of a program, library or script.
func IsCode(path string) bool { return codeName.MatchString(path) }

// maxCommand is the longest command line that Windows runs.
const maxCommand = 32 << 10

// CodeIn lists the scripts, libraries and programs that a shell's command line names, apart from the system's own.
func CodeIn(command string) (files []string) {
	if !IsShell(winpath.Parse(winpath.Program(command)).Rest) {
		return nil
	}
	for _, match := range codeInLine.FindAllStringSubmatch(command[:min(len(command), maxCommand)], 16) {
		file := strings.TrimPrefix(match[1]+match[2], `.\`)
		// A name that ends in .com is far more often a site's, and a pattern names no one file.
		isSite := strings.Contains(file, "://") || strings.HasSuffix(strings.ToLower(file), ".com")
		if !IsStock(file) && !isSite && !strings.ContainsAny(winpath.Base(file), "*?") {
			files = append(files, file)
		}
	}
	return files
}

var savedAs = dfa.MustCompile(`\b(?:wget(?:\.exe)?"?\s(?:[^|;&]*\s)?(?:-[a-z]*O|--output-document)|` +
	`curl(?:\.exe)?"?\s(?:[^|;&]*\s)?(?:-[a-zA-Z]*o|--output))[\s=]*["']?((?:/|[A-Za-z]:\\)[^\s"';|&]+)`)

// SavedBy gives the full path under which a command has curl or wget save a file, or "".
func SavedBy(command string) string {
	if !strings.Contains(command, "curl") && !strings.Contains(command, "wget") {
		return ""
	}
	match := savedAs.FindStringSubmatch(command[:min(len(command), maxCommand)])
	if match == nil || strings.HasPrefix(match[1], "/dev/") && !strings.HasPrefix(match[1], "/dev/shm/") {
		return ""
	}
	return match[1]
}
