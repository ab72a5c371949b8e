package artifact

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
)

// Decoding is what a field's code means. It is shown beside the raw value, which alone is evidence.
type Decoding struct {
	Field   string `json:"field"`
	Meaning string `json:"meaning"`
}

// Decoded gives the meaning of each logon type, status code, access mask and %% code in a record, in the order of its fields.
func Decoded(r *record.Record) (all []Decoding) {
	view := r.View()
	for i := 0; r.Kind == windowsKind && i < view.Len(); i++ {
		if meaning := Decode(r, view.Name(i), strings.Join(record.Items(view, i), "; ")); meaning != "" {
			all = append(all, Decoding{view.Name(i), meaning})
		}
	}
	return all
}

// Decode gives the meaning of one field's text, or "" if it has none that is known.
func Decode(r *record.Record, field, text string) string {
	decode, hasMessages := decoders[field], strings.Contains(text, "%%") || field == "Properties"
	if r.Kind != windowsKind || decode == nil && !hasMessages {
		return ""
	}
	// Other providers give these names and numbers to codes of their own.
	if provider := r.Get("Provider_Name"); provider != Auditing && provider != Sysmon {
		return ""
	} else if hasMessages {
		return decodeMessages(text)
	}
	if n, isNumber := codeIn(text); isNumber {
		return decode(r, n)
	}
	return ""
}

func codeIn(text string) (uint32, bool) {
	base := 10
	digits, isHex := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), "0x")
	if isHex {
		base = 16
	}
	n, err := strconv.ParseUint(digits, base, 32)
	return uint32(n), err == nil
}

func from(table map[uint32]string) func(*record.Record, uint32) string {
	return func(_ *record.Record, code uint32) string { return table[code] }
}

var decoders = map[string]func(*record.Record, uint32) string{
	"LogonType": from(logonTypeNames), "Status": decodeStatus, "SubStatus": decodeStatus,
	"TicketEncryptionType": from(encryptionTypes), "PreAuthType": from(preAuthentications), "Protocol": from(ipProtocols),
	"ServiceStartType": from(startTypes), "AccessMask": decodeAccess,
	"GrantedAccess": func(_ *record.Record, mask uint32) string { return processRights.name(mask) },
	"OldUacValue":   func(_ *record.Record, mask uint32) string { return accountFlags.name(mask) },
	"NewUacValue":   func(_ *record.Record, mask uint32) string { return accountFlags.name(mask) },
}

const noError = "no error"

func decodeStatus(r *record.Record, code uint32) string {
	switch r.Get(EventIDField) {
	case "4689": // a program's own exit code
		return ""
	case "4768", "4769", "4770", "4771", "4772":
		return kerberosErrors[code]
	}
	return ntStatuses[code]
}

func decodeAccess(r *record.Record, mask uint32) string {
	if r.Get("ObjectServer") == "DS" {
		return directoryRights.name(mask)
	}
	return rightsByObject[r.Get("ObjectType")].name(mask)
}

// flags names the bits of a mask, from the lowest.
type flags struct {
	bits []string
	// all is the mask that holds every right, if these are rights.
	all uint32
}

var standardRights = map[int]string{
	16: "delete", 17: "read permissions", 18: "change permissions", 19: "take ownership", 20: "synchronise", 24: "access auditing",
	25: "get the most allowed", 28: "do anything", 29: "execute", 30: "write", 31: "read",
}

// name keeps the bits that it does not know as a number, so that nothing is lost.
func (f flags) name(mask uint32) string {
	if f.all != 0 && mask == f.all {
		return "do anything"
	}
	var names []string
	for bit := range 32 {
		name := ""
		if bit < len(f.bits) {
			name = f.bits[bit]
		} else if f.all != 0 {
			name = standardRights[bit]
		}
		if mask&(1<<bit) != 0 && name != "" {
			names, mask = append(names, name), mask&^(1<<bit)
		}
	}
	if len(names) > 0 && mask != 0 {
		names = append(names, fmt.Sprintf("%#x", mask))
	}
	return strings.Join(names, " + ")
}

var messageCode = regexp.MustCompile(`%%\d+|\{[0-9A-Fa-f-]{36}\}`)

// decodeMessages reads a value that is nothing but codes and ids. Other text, such as a batch file's %%1, is left alone.
func decodeMessages(text string) string {
	if len(text) > 4096 || strings.Trim(messageCode.ReplaceAllString(text, ""), " \t\r\n,;-") != "" {
		return ""
	}
	var meanings []string
	known := false
	for _, code := range messageCode.FindAllString(text, -1) {
		number, _ := codeIn(strings.TrimPrefix(code, "%%"))
		meaning := cmp.Or(messages[number], accountChange(number), controlRights[strings.ToLower(strings.Trim(code, "{}"))])
		meanings, known = append(meanings, cmp.Or(meaning, code)), known || meaning != ""
	}
	if !known {
		return ""
	}
	return strings.Join(meanings, " + ")
}

// accountChange reads the codes of an account's flags: from 2048 one for each that was turned off, and from 2080 for each turned on.
func accountChange(code uint32) string {
	const first, each = 2048, 32
	bit := int(code-first) % each
	if code < first || code >= first+2*each || bit >= len(accountFlags.bits) {
		return ""
	} else if code < first+each {
		return accountFlags.bits[bit] + " (off)"
	}
	return accountFlags.bits[bit] + " (on)"
}
