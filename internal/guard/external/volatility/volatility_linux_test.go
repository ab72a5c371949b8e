package volatility_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/casefile/finding"
	"github.com/daubert-dfir/daubert/internal/guard/external/volatility"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

// examiner runs the real binary in a folder that has evidence/ws01.mem.
type examiner struct {
	*testing.T
	folder, binary string
}

func newExaminer(t *testing.T, image string) examiner {
	t.Parallel()
	e := examiner{t, t.TempDir(), corpus.Binary(t)}
	e.write("evidence/ws01.mem", strings.Repeat("\x00", 64)+image+strings.Repeat("\x00", 8192))
	return e
}

func (e examiner) write(name, content string) {
	path := filepath.Join(e.folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		e.Fatal(err)
	}
	if err := corpus.WriteProgram(path, []byte(content)); err != nil {
		e.Fatal(err)
	}
}

func (e examiner) run(code int, arguments ...string) string {
	e.Helper()
	stdout, stderr := corpus.Run(e.T, e.folder, []string{"DAUBERT_HOME=" + filepath.Join(e.folder, "home")}, code, e.binary, arguments...)
	return stdout + stderr
}

func (e examiner) want(text string, parts ...string) {
	e.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			e.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (e examiner) findings() (all []*finding.Finding) {
	for decoder := json.NewDecoder(strings.NewReader(e.run(0, "findings", "case", "--json"))); decoder.More(); {
		if all = append(all, &finding.Finding{}); decoder.Decode(all[len(all)-1]) != nil {
			e.Fatal("findings are not JSON")
		}
	}
	return all
}

// replay stands in for Volatility with recorded output, which it finds in the folder of symbols. faults are shell cases.
func (e examiner) replay(faults string) []string {
	for plugin, file := range map[string]string{
		"info": "windows_info", "pslist": "pslist", "psscan": "pslist", "pstree": "pstree",
		"netscan": "netscan", "cmdline": "cmdline", "malfind": "malfind",
	} {
		e.write("recorded/"+plugin, string(corpus.Read(e.T, "memory", "reveal-win10", file+".txt")))
	}
	e.write("recorded/dlllist", "PID\tProcess\tBase\tSize\tName\tPath\tLoadTime\n4\tSystem\t0x1\t0x1\ta.dll\tC:\\Windows\\a.dll\tN/A\n")
	e.write("recorded/svcscan",
		"Order\tStart\tState\tName\tDisplay\tBinary\n1\tSERVICE_AUTO_START\tSERVICE_RUNNING\ta\ta\tC:\\Windows\\a.exe\n")
	e.write("vol", `#!/bin/sh
head -c 1 "$8" >/dev/null
case ${11} in
`+faults+`
windows.malware.*) echo "vol: error: argument PLUGIN: invalid choice ${11}" >&2; exit 2;;
*) cat "${10}/$(echo "${11}" | cut -d. -f2)" 2>/dev/null || printf '\n[]\n';;
esac
`)
	return []string{"triage", "evidence", "--case", "case", "--volatility", "./vol", "--symbols", "recorded"}
}

const windowsKernel = "RSDS0123456789abcdef\x01\x00\x00\x00ntkrnlmp.pdb\x00"

func TestAnImageIsReadOnceAndItsFindingsVerify(t *testing.T) {
	e := newExaminer(t, windowsKernel+"GET http://45.9.74.32:8888/3435.dll\x00 and not 45.9.74.321")
	triage := e.replay("")
	e.run(0, triage...)
	f := e.findings()[0]
	if f.Severity != "high" || f.Host != "ws01" || f.Status != finding.Inferred || !f.Records[0].SecondHand {
		t.Errorf("the first finding is %+v", f)
	}
	strung := slices.DeleteFunc(f.Leads, func(l finding.Lead) bool { return l.Relation != "string" })
	if len(strung) != 1 || !strings.Contains(strung[0].Gist, "GET http://45.9.74.32:8888/3435.dll") {
		t.Errorf("the image's strings are %+v", strung)
	}
	e.want(e.run(0, "search", "case", "smartscreen", "--kind", "memory_region"), "smartscreen") // under malfind's older name

	e.write("vol", "#!/bin/sh\nexit 9\n")
	before := len(e.findings())
	e.run(0, triage...)
	if len(e.findings()) != before {
		t.Error("the second run changed the findings")
	}
	e.run(0, "verify", "case")

	stored := filepath.Join("case", f.Records[0].Source.Path)
	content, _ := os.ReadFile(filepath.Join(e.folder, stored))
	e.write(stored, strings.ReplaceAll(string(content), "45.9.74.32", "45.9.74.33"))
	e.want(e.run(4, "verify", "case"), f.Records[0].Source.Path)
}

func TestAPluginThatFailsIsAGapAndIsTriedAgain(t *testing.T) {
	e := newExaminer(t, windowsKernel)
	said := e.run(3, append(e.replay(`*netscan*) printf '\n[]\n';;
*psscan*) printf 'Traceback (most recent call last):\nKeyError: 7\n' >&2; exit 1;;
*svcscan*) sleep 600;;`), "--plugin-timeout", "4s")...)
	e.want(said, "windows.netscan: it gave no rows, which is inconclusive", "check that the symbols fit",
		"windows.psscan: the plugin crashed: KeyError: 7", ".stderr", "windows.svcscan: it was stopped", "--plugin-timeout", "web folder")
	e.run(0, e.replay("")...)
	if all := e.findings(); len(all) != 2 || !slices.ContainsFunc(all[0].Claims, func(c finding.Claim) bool { return c.Says == "connected" }) {
		t.Errorf("the finding did not gain its connection: %+v", all)
	}
}

func TestEveryPluginRunsThoughTheProcessesLookQuiet(t *testing.T) {
	e := newExaminer(t, windowsKernel)
	triage := e.replay(`*pstree*) grep -v '45.9.74.32' "${10}/pstree";;`)
	e.want(e.run(0, triage...), "web folder")
}

func TestWithoutVolatilityTheRestOfTheCaseCompletes(t *testing.T) {
	e := newExaminer(t, windowsKernel)
	e.write("evidence/psscan.txt", string(corpus.Read(t, "memory", "srl2018-wkstn05-win7", "psscan.txt")))
	e.want(e.run(3, "triage", "evidence", "--case", "case", "--volatility", "./absent"),
		"ws01.mem: Volatility 3 is missing", "pip install volatility3", "WMI")
	// An image that was not read has no host yet.
	triage := e.replay("")
	triage[1] = "evidence/ws01.mem"
	e.run(3, append(triage, "--host", "FINANCE-7")...)
	e.want(e.run(0, "findings", "case", "--json"), `"host":"FINANCE-7"`)
}

func TestRealVolatilityOnWhatItCannotRead(t *testing.T) {
	program, e := corpus.Tool(t, "vol"), newExaminer(t, "Linux version 6.1.0-0-amd64 (builder) #1 SMP\n")
	e.write("evidence/photo.raw", strings.Repeat("no image ", 1000))
	e.want(e.run(3, "triage", "evidence", "--case", "case", "--volatility", program),
		"ws01.mem: Volatility has no symbols for its kernel, Linux 6.1.0-0-amd64", "dwarf2json", "photo.raw: it is not a memory image")
}

func TestRealVolatilityHasEveryPlugin(t *testing.T) {
	t.Parallel()
	help, _ := corpus.Run(t, t.TempDir(), []string{"HOME=" + t.TempDir()}, 0, corpus.Tool(t, "vol"), "-h")
	for _, playbook := range volatility.Playbooks {
		for _, p := range slices.Concat([]volatility.Plugin{playbook.Probe}, playbook.Plugins) {
			if !slices.Contains(strings.Fields(help), p.Classes[0]) {
				t.Errorf("Volatility has no %s", p.Classes[0])
			}
		}
	}
}

func TestSymbolsAreFetchedOnlyWhenAskedFor(t *testing.T) {
	program, clang, linker, e := corpus.Tool(t, "vol"), corpus.Tool(t, "clang"), corpus.Tool(t, "lld-link"), newExaminer(t, "")
	// A real program and its real PDB, under the kernel's name.
	e.write("k.c", "struct _EPROCESS { int id; } first; int start(void) { return first.id; }")
	corpus.Run(t, e.folder, nil, 0, clang, "--target=x86_64-pc-windows-msvc", "-g", "-gcodeview", "-c", "k.c", "-o", "k.obj")
	corpus.Run(t, e.folder, nil, 0, linker, "k.obj",
		"/debug", "/entry:start", "/subsystem:native", "/pdb:k.pdb", "/pdbaltpath:ntkrnlmp.pdb", "/out:k.exe")
	build := strings.Fields(e.run(0, "symbols", "k.exe", "--list"))[1]
	routes := http.NewServeMux()
	routes.HandleFunc("/ntkrnlmp.pdb/"+strings.ReplaceAll(build, "-", "")+"/ntkrnlmp.pdb", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(e.folder, "k.pdb"))
	})
	routes.HandleFunc("/portal/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>Sign in")) })
	server := httptest.NewServer(routes)
	defer server.Close()
	fetch := func(code int, path string) string {
		return e.run(code, "symbols", "k.exe", "--symbols", "s", "--volatility", program, "--server", server.URL+path)
	}
	e.want(fetch(1, "/other"), "the server does not have them")
	e.want(fetch(1, "/portal"), "is not a PDB file")
	file := "s/windows/ntkrnlmp.pdb/" + build + ".json.xz"
	e.want(fetch(0, ""), file)
	content, _ := corpus.Run(t, e.folder, nil, 0, corpus.Tool(t, "xz"), "-dc", file)
	guid, _, _ := strings.Cut(build, "-")
	e.want(content, "_EPROCESS", `"GUID": "`+guid, `"database": "ntkrnlmp.pdb"`)
}
