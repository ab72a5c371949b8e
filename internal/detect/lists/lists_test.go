package lists

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestExpand(t *testing.T) {
	for _, c := range []struct{ field, values, key, items string }{
		{"ParentImage_program", "loader,reg.exe", "ParentImage|endswith", `\rundll32.exe,\regsvr32.exe,\reg.exe`},
		{"process.command_line_under", `download,\AppData\`, "process.command_line|contains", `\Downloads\,\Desktop\,\AppData\`},
		{"IpAddress_network", "loopback", "IpAddress|cidr", "127.0.0.0/8,::1/128"},
		{"User_account", "S-1-5-21-*-502", "User", `krbtgt,*\krbtgt,krbtgt@*`},
		// A record's own fields may end in the same words.
		{"user_domain", "CORP", "", ""}, {"program", "shell", "", ""}, {"file_extension", ".exe", "", ""},
	} {
		key, items, err := Expand(c.field, strings.Split(c.values, ","))
		if err != nil || key != c.key || strings.Join(items, ",") != c.items {
			t.Errorf("%s: %s gives %s: %q, %v", c.field, c.values, key, items, err)
		}
	}
	if _, _, err := Expand("Image_under", []string{"staging", "scrach"}); err == nil || !strings.Contains(err.Error(), "scrach") {
		t.Errorf("a misspelt list gives the error %v", err)
	}
}

func TestFill(t *testing.T) {
	expression := regexp.MustCompile(`(?i)^` + Fill(`%comspec% %scratch% %Domain Admins%`) + `$`)
	for text, want := range map[string]bool{
		`%comspec% :\temp\ Admins. del dominio`: true, `%comspec% :\temp\ Adminsx del dominio`: false,
		`%comspec% :\x\ Domain Admins`: false,
	} {
		if expression.MatchString(text) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
}

func TestManualNamesEveryList(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/reference/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, lists := range []map[string][]string{folders, programs, extensions, networks, mentions} {
		names = slices.AppendSeq(names, maps.Keys(lists))
	}
	for suffix := range suffixes {
		names = append(names, "_"+suffix)
	}
	for _, name := range names {
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("docs/reference/rules.md does not name %s", name)
		}
	}
}
