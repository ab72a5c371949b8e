package query

import (
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/event"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

// TellingFields is how many of its fields a record is known by.
const TellingFields = 4

// tasksAndServices lists the events whose name is that of a task, a service or a subscription.
var tasksAndServices = []event.Action{
	event.ServiceInstalled, event.ServiceChanged, event.TaskRegistered, event.TaskChanged, event.TaskDeleted, event.WMISubscribed,
	event.ProcessStarted, event.Other,
}

// Mentions lists, in lower case, the files and tasks that a record names, apart from Windows' everyday programs.
func Mentions(r *record.Record) []string {
	names := namesIn(winpath.Base(artifact.MainFact(r).Subject))
	for _, field := range artifact.Telling(r, TellingFields) {
		names = append(names, namesIn(r.Get(field))...)
	}
	if e, _ := artifact.EventOf(r); e.Is(tasksAndServices...) {
		for _, name := range e.All(event.Name) {
			names = append(names, strings.ToLower(winpath.Base(name)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// IsFileName reports whether one of those is a file's.
func IsFileName(name string) bool { return fileNamesIn(name, 1) != nil }

var taskName = regexp.MustCompile(`(?i)[/-]tn\s+(?:"([^"]+)"|(\S+))`)

// maxTextExamined keeps a script of a megabyte from slowing the search for names in it.
const maxTextExamined = 4096

func namesIn(text string) (names []string) {
	text = strings.ToLower(text[:min(len(text), maxTextExamined)])
	for _, name := range fileNamesIn(text, 16) {
		if !slices.Contains(everydayPrograms, name) {
			names = append(names, strings.TrimLeft(name, "_"))
		}
	}
	if !strings.Contains(text, "tn") {
		return names
	}
	if task := taskName.FindStringSubmatch(text); task != nil {
		names = append(names, winpath.Base(task[1]+task[2]))
	}
	return names
}

var everydayPrograms = strings.Fields(`cmd.exe powershell.exe pwsh.exe conhost.exe explorer.exe rundll32.exe regsvr32.exe reg.exe net.exe
	net1.exe sc.exe schtasks.exe wscript.exe cscript.exe mshta.exe msiexec.exe wmic.exe services.exe lsass.exe 7z.exe curl.exe ntdll.dll
	kernel32.dll`)

var registryKey = regexp.MustCompile(`(?i)"HK(?:LM|CU|U|EY_\w+)(\\[^"]+)"|\bHK(?:LM|CU|U|EY_\w+)(\\\S+)`)

// RegistryKeyOf gives the key that a process's command line names, in lower case and without its root.
func RegistryKeyOf(r *record.Record) string {
	start, _ := artifact.EventOf(r, event.ProcessStarted)
	if match := registryKey.FindStringSubmatch(start.Get(event.CommandLine)); match != nil {
		return strings.ToLower(match[1] + match[2])
	}
	return ""
}
