package detect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/daubert-dfir/daubert/internal/format/winpath"
)

var (
	// coreNames are programs that only Windows ships, and lookalikes are what is made to pass for them.
	coreNames = strings.Fields(`svchost.exe lsass.exe csrss.exe smss.exe services.exe winlogon.exe wininit.exe spoolsv.exe taskhostw.exe
		taskhost.exe dllhost.exe conhost.exe rundll32.exe lsm.exe wmiprvse.exe runtimebroker.exe sihost.exe dwm.exe ctfmon.exe explorer.exe
		userinit.exe`)
	lookalikes = strings.Fields(`scvhost.exe svch0st.exe svhost.exe svchosts.exe svchost32.exe svchost64.exe svcchost.exe svchot.exe
		lsasss.exe lsas.exe 1sass.exe isass.exe lssas.exe csrsss.exe cssrs.exe crss.exe winlogin.exe winlog0n.exe expl0rer.exe explorar.exe
		rundl132.exe dllhost32.exe`)
	// homesOfCoreNames matches where Windows keeps those programs, on this volume or in a copy of one, and where servicing unpacks them.
	homesOfCoreNames = regexp.MustCompile(strings.Join([]string{
		`\\win(?:dows|nt)\\(?:sys(?:tem32|wow64|arm32|chpe32|native)\\(?:wbem\\|dllcache\\)?[^\\]+|explorer\.exe)$`,
		`\\(?:winsxs|servicing|softwaredistribution|servicepackfiles|cbstemp|i386|amd64|windows\.old|containers|windowsfilter)\\`,
		`\\\$(?:windows|winre|nt|hf_mig|getcurrent)|_microsoft-windows-`,
		`\\progra(?:m files|~\d)`, // some products name a program of their own so
	}, "|"))
)

// masquerades reports whether a file bears the name of a core part of Windows where Windows keeps no copy of it.
func masquerades(path string) bool {
	name := strings.ToLower(strings.Trim(winpath.Base(path), `" `))
	if slices.Contains(lookalikes, name) {
		return true
	}
	if !slices.Contains(coreNames, name) {
		return false
	}
	path = strings.ToLower(winpath.OnDrive(path))
	return path != "" && !homesOfCoreNames.MatchString(path)
}

// Imitated gives the core Windows program whose name this one is a slip of the pen away from, or "".
// sure is set for the misspellings that no honest program has.
func Imitated(name, path string) (core string, sure bool) {
	name = strings.ToLower(name)
	known, place := slices.Contains(lookalikes, name), placeOf(path)
	if !known && (slices.Contains(coreNames, name) || place == system || place == installed || !strings.HasSuffix(name, ".exe")) {
		return "", false
	}
	plain, nearest := strings.NewReplacer("0", "o", "1", "l", "5", "s", "rn", "m", "vv", "w").Replace(name), 3
	for _, candidate := range coreNames {
		distance := min(levenshtein.ComputeDistance(name, candidate), levenshtein.ComputeDistance(plain, candidate))
		if swapsNeighbours(name, candidate) {
			distance = 1
		}
		// Many honest names are near a short one, or near a plain word.
		telling := len(candidate) >= len("lsass.exe") && !slices.Contains([]string{"service.exe", "taskhostex.exe", "explore.exe"}, name)
		if distance < nearest && (known || telling && distance <= 1) {
			core, nearest = candidate, distance
		}
	}
	return core, known
}

func swapsNeighbours(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
