package artifact

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// readVolatility gives each record as a line, and all that was said to be wrong.
func readVolatility(t *testing.T, name string, content []byte) (lines []string, records []*record.Record, faults string) {
	t.Helper()
	if Identify(name, content[:min(len(content), HeadSize)]) != Volatility {
		t.Fatalf("%s is not recognised: %.200q", name, content)
	}
	in := &Input{Path: name, Data: bytes.NewReader(content)}
	err := Volatility.Each(t.Context(), in, func(r *record.Record) error {
		line := r.Kind + " " + record.FormatTime(r.Time)
		for _, field := range r.Fields {
			line += " " + field.Name + "=" + field.Text
		}
		lines, records = append(lines, line), append(records, r.Keep())
		return nil
	})
	damage, _ := in.Remarks()
	if err != nil {
		damage = append(damage, err.Error())
	}
	return lines, records, strings.Join(damage, "\n")
}

func TestEveryRendererOfRealVolatilityReadsAlike(t *testing.T) {
	folder := t.TempDir()
	script, _ := filepath.Abs("testdata/render_volatility.py")
	corpus.Run(t, folder, []string{"HOME=" + folder}, 0, corpus.PythonOf(t, "vol"), script)
	region := "memory_region  plugin=windows.malfind pid=%d name=a.exe address=0x1000 bytes=fc4883e4f0e8c0000000616220636420" +
		strings.Repeat("00", 48) + " content=shellcode"
	for table, want := range map[string][]string{
		"pstree": {
			"memory_process 2024-05-17T13:45:01Z plugin=windows.pstree pid=4 ppid=0 name=System wow64=false address=0xffffc90c0345b041",
			`memory_process 2024-05-17T13:45:01Z plugin=windows.pstree pid=8 ppid=4 name=cmd.exe path=C:\é\cmd.exe command="C:\é\cmd.exe" /c a |` +
				` b; c,d \\srv\x` +
				"\necho \"e\" wow64=true address=0x10",
		},
		"malfind": {fmt.Sprintf(region, 8), fmt.Sprintf(region, 12)},
	} {
		for _, renderer := range []string{"QuickText", "PrettyText", "CSV", "Json", "JsonLines"} {
			content, _ := os.ReadFile(filepath.Join(folder, table+"."+renderer))
			if got, _, faults := readVolatility(t, "out", content); !slices.Equal(got, want) || faults != "" {
				t.Errorf("%s, %s: %s\n got %q\nwant %q", table, renderer, faults, got, want)
			}
		}
	}
}

func TestSavedVolatilityOutputHoweverItWasSaved(t *testing.T) {
	wide := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for name, rows := range map[string]int{
		"reveal-win10/pstree.txt": 109, "reveal-win10/cmdline.txt": 109, "reveal-win10/malfind.txt": 12, "reveal-win10/netscan.txt": 79,
		"reveal-win10/windows_info.txt": 24, "rocba-win10/pstree_head.jsonl": 232, "rocba-win10/malfind_head.jsonl": 5,
	} {
		content := corpus.Read(t, "memory", name)
		want, records, faults := readVolatility(t, "saved", content)
		if len(want) != rows || faults != "" {
			t.Errorf("%s: %d rows; %s", name, len(want), faults)
		}
		for _, r := range records {
			if cited := string(content[r.Offset:][:r.Length]); !strings.Contains(cited, r.Get("pid")) || !strings.Contains(cited, r.Get("name")) {
				t.Errorf("%s: %v is cited as %q", name, r.Fields, cited)
			}
		}
		throughPowerShell, _ := wide.String(strings.ReplaceAll(string(content), "\n", "\r\n"))
		for how, saved := range map[string]string{
			"UTF-16": throughPowerShell, "a title": "\ufeffCase 7, WS01\n\n" + string(content),
			"stderr": "Volatility 3 Framework 2.26.2\n\rProgress:  100.00\t\tPDB scanning finished   \r\nWARNING  volatility3.framework: old\n" +
				string(content),
		} {
			if got, _, faults := readVolatility(t, "saved", []byte(saved)); !slices.Equal(got, want) || faults != "" {
				t.Errorf("%s with %s: %d rows; %s", name, how, len(got), faults)
			}
		}
	}
}

func TestVolatilityOutputThatFailedSaysWhy(t *testing.T) {
	const banner, header = "Volatility 3 Framework 2.26.2\n", "\nPID\tPPID\tImageFileName\tCreateTime\tExitTime\n\n"
	for content, want := range map[string]string{
		banner + header: "no rows, which is inconclusive",
		"\n[]\n":        "no rows, which is inconclusive",
		"":              "holds no table",
		banner + "\nUnsatisfied requirement plugins.PsList.kernel.layer_name:\n":                        "no kernel that it has symbols for",
		banner + header + "4\t0\tSystem\tN/A\tN/A\n\nVolatility was unable to read a requested page:\n": "a page that the image lacks",
		banner + header + "8\t4\ta.exe\tN/A\tN/A\n":                                                     "the System process is missing",
		banner + header + "4\t0\tSystem\tN/A\tN/A\n8\t4\n":                                              "line 6: it is no row",
		"PID;PPID;ImageFileName;CreateTime\n4;0;System;01/02/2024 10:44\n":                              `CreateTime is "01/02/2024 10:44"`,
		"PID;PPID;ImageFileName;CreateTime;Offset(V)\n4;0;System;;2,0182E+14\n":                         "a spreadsheet may have changed it",
		"Volatility Foundation Volatility Framework 2.6\nOffset(V)  Name  PID\n":                        "Volatility 2",
	} {
		if _, _, faults := readVolatility(t, "pslist.txt", []byte(content)); !strings.Contains(faults, want) {
			t.Errorf("%q: want %q, got %q", content, want, faults)
		}
	}
}

func TestMemoryImagesAreToldFromOtherDumps(t *testing.T) {
	small := "PAGEDU64" + strings.Repeat("\x00", 0xf90) + "\x04\x00\x00\x00"
	core := "\x7fELF" + strings.Repeat("\x00", 12) + "\x04\x00"
	for _, c := range []struct {
		path, head string
		want       bool
	}{
		{"a.dmp", "PAGEDU64", true}, {"a", "EMiL\x01\x00\x00\x00", true}, {"a", core + "QEMU\x00", true}, {"ws01.vmem", "", true},
		{"ws01-memory.img", "", true},
		{"a.dmp", small, false}, {"core", core, false}, {"lsass.dmp", "MDMP", false}, {"program.bin", "", false},
		{"c/windows/memory.dmp", "PAGEDU64", false}, {"c/users/kim/photo.raw", "", false},
	} {
		if got := Identify(c.path, []byte(c.head)) == MemoryImage; got != c.want {
			t.Errorf("%s: got %v", c.path, got)
		}
	}
}
