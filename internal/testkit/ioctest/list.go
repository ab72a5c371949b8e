// Package ioctest makes up lists of indicators for benchmarks.
package ioctest

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
)

// present is what the corpus's hosts hold: traces of the attack, and a few things that are all over their logs, as a client's list has.
//
//go:embed testdata/present.txt
var present string

// List is a seeded list of n indicators, one a line, in the mix of a threat report. All but those present are made up.
// Its names and folders are of the words that Windows itself uses, which a filter finds hardest to rule out.
func List(n int) string {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string {
		all := strings.Fields(words)
		return all[random.IntN(len(all))]
	}
	name := func() string {
		const words = "win update service host micro soft secure cloud system net data sync office defender log mail driver task check user"
		return pick(words) + pick(words) + pick(words+" 32 64")
	}
	hash := func(digits int) string {
		return fmt.Sprintf("%016x%016x%016x%016x", random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64())[:digits]
	}
	domain := func() string { return name() + "[.]" + pick("com com net org ru xyz info") }
	file := func() string { return name() + pick(".exe .exe .dll .ps1 .bat") }
	lines := strings.Fields(present)
	for known := map[string]bool{}; len(lines) < n; {
		var line string
		switch share := random.IntN(100); {
		case share < 22:
			line = fmt.Sprintf("%d.%d.%d[.]%d", 11+random.IntN(212), random.IntN(256), random.IntN(256), 1+random.IntN(254))
		case share < 23:
			line = fmt.Sprintf("%d.%d.%d.0/%s", 11+random.IntN(212), random.IntN(256), 16*random.IntN(16), pick("24 24 22 20"))
		case share < 25:
			line = fmt.Sprintf("2a0%x:%x::%x", random.IntN(16), 256+random.IntN(60000), 1+random.IntN(4000))
		case share < 45:
			line = domain()
		case share < 53:
			line = "hxxps://" + domain() + "/" + name() + "/" + file()
		case share < 83:
			line = hash([]int{32, 40, 64, 64}[random.IntN(4)])
		case share < 85:
			line = name() + "[at]" + domain()
		case share < 92:
			line = file()
		case share < 98:
			line = pick(`C:\Windows\Temp\ C:\ProgramData\ C:\Users\Public\ C:\Windows\System32\ %APPDATA%\Microsoft\`) + file()
		default:
			line = pick(`HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Run\ HKLM\SYSTEM\CurrentControlSet\Services\`) + name()
		}
		if !known[line] {
			known[line] = true
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
