package verify

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/base/indicator"
	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

const maxIndicators = 40

// indicatorFields gives the type of indicator that a whole field is.
var indicatorFields = map[string]indicator.Type{
	"IpAddress": indicator.IP, "DestinationIp": indicator.IP, "DestAddress": indicator.IP,
	"source_ip": indicator.IP, "remote_ip": indicator.IP, "QueryName": indicator.Domain, "DestinationHostname": indicator.Domain,
	"url": indicator.URL, "sha1": indicator.SHA1, "sha256": indicator.SHA256,
	"TargetObject": indicator.Registry, "TaskName": indicator.Task, "task_name": indicator.Task, "service_name": indicator.Service,
}

var (
	commandFields = []string{"CommandLine", "ScriptBlockText", "ImagePath", "ServiceFileName", "Details", "Path", "command", "command_line"}
	urlInText     = regexp.MustCompile(`(?i)\b(?:https?|ftp)://[^\s"'<>()|;,]+`)
	addressInText = regexp.MustCompile(`(?:^|[^\w.])((?:\d{1,3}\.){3}\d{1,3})(?:$|[^\w.])`)
	hashInText    = regexp.MustCompile(`(?i)\b(md5|sha1|sha256)=([0-9a-f]{32,64})`)
	fileInText    = regexp.MustCompile(`(?i)\b[a-z]:\\[^\s"'<>|;*?]+\.(?:exe|dll|ps1|bat|cmd|vbs|js|hta|sys|scr|dmp|aspx?|jsp|php)\b`)
)

// particularsOf takes the accounts and indicators out of the records behind the confirmed claims.
func particularsOf(f *finding.Finding, claims []*claimCheck) (accounts []string, all []finding.Indicator) {
	for _, c := range claims {
		if c.Verdict != finding.Supported || c.record == nil {
			continue
		}
		if name := accountIn(c.record); name != "" && !slices.Contains(accounts, name) {
			accounts = append(accounts, name)
		}
		for _, i := range slices.Concat(f.Quarantined, subjectIndicators(c), IndicatorsIn(c.record)) {
			if len(all) < maxIndicators &&
				!slices.ContainsFunc(all, func(known finding.Indicator) bool { return strings.EqualFold(known.Value, i.Value) }) {
				all = append(all, i)
			}
		}
	}
	return accounts, all
}

// accountIn names the account that acted, or for a logon the one that logged on or tried to.
func accountIn(r *record.Record) string {
	pairs := [][2]string{{"", "User"}, {"SubjectDomainName", "SubjectUserName"}, {"", "Detection User"}}
	if artifact.IsEvent(r, artifact.Auditing, 4624, 4625, 4648, 4768, 4769, 4771, 4776) {
		pairs = [][2]string{{"TargetDomainName", "TargetUserName"}}
	}
	for _, pair := range pairs {
		if name := r.Get(pair[1]); name != "" && name != "-" {
			return strings.TrimLeft(r.Get(pair[0])+`\`+name, `-\`)
		}
	}
	return ""
}

func indicators(r *record.Record, sort indicator.Type, values ...string) (found []finding.Indicator) {
	for _, value := range values {
		if worthSeeking(sort, value) {
			found = append(found, finding.Indicator{Type: sort, Value: value, Record: r.ID()})
		}
	}
	return found
}

// subjectIndicators gives the file that a claim is about, with its hashes, or the service.
func subjectIndicators(c *claimCheck) (found []finding.Indicator) {
	switch {
	case len(c.facts) == 0 || c.Says == artifact.Blocked || indicatorFields[c.facts[0].Field] != "":
		return nil
	case c.facts[0].Field == "ServiceName":
		return indicators(c.record, indicator.Service, c.facts[0].Subject)
	case !winpath.Parse(c.facts[0].Subject).IsFull() || !worthSeeking(indicator.Path, c.facts[0].Subject):
		return nil
	}
	found = indicators(c.record, indicator.Path, c.facts[0].Subject)
	for _, match := range hashInText.FindAllStringSubmatch(c.record.Get("Hashes"), -1) {
		if !strings.HasPrefix(c.facts[0].Field, "Parent") {
			found = append(found, indicators(c.record, indicator.Type(strings.ToLower(match[1])), strings.ToLower(match[2]))...)
		}
	}
	return found
}

// IndicatorsIn gives the addresses, paths and names in a record that are worth seeking elsewhere.
func IndicatorsIn(r *record.Record) (found []finding.Indicator) {
	for _, field := range r.Fields {
		if sort := indicatorFields[field.Name]; sort != "" {
			found = append(found, indicators(r, sort, strings.TrimPrefix(field.Text, "::ffff:"))...)
		} else if slices.Contains(commandFields, field.Name) {
			found = append(found, indicators(r, indicator.URL, urlInText.FindAllString(field.Text, maxIndicators)...)...)
			found = append(found, indicators(r, indicator.Path, fileInText.FindAllString(field.Text, maxIndicators)...)...)
			for _, match := range addressInText.FindAllStringSubmatch(field.Text, maxIndicators) {
				found = append(found, indicators(r, indicator.IP, match[1])...)
			}
		}
	}
	return found
}

// worthSeeking leaves out what every host has.
func worthSeeking(sort indicator.Type, value string) bool {
	switch sort {
	case indicator.IP:
		address, err := netip.ParseAddr(value)
		return err == nil && address.IsGlobalUnicast()
	case indicator.Path:
		path := winpath.Parse(value).Rest
		return !strings.HasPrefix(path, `\windows\system32\`) && !strings.HasPrefix(path, `\windows\syswow64\`) &&
			path != `\windows\explorer.exe`
	}
	return value != "" && value != "-"
}
