package artifact

import (
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/hivetest"
)

func TestAmcacheBothLayouts(t *testing.T) {
	registryExpect(t, registryCorpus(t, "formats/registry/amcache-old/Amcache.hve"),
		`amcache|entry_type=file|path=C:\Program Files (x86)\Windows Kits\10\Debuggers\x86\logger.exe|`+
			`sha1=3c91a8f66cb3d4ffdb8382623cf1eab114a20904`,
		"amcache|entry_type=driver|name=bcmfn.sys|sha1=b682d88dafb083efe74a6853f6b90c7b8753ce73")
	registryExpect(t, registryCorpus(t, "cases/clean-win10/C/Windows/AppCompat/Programs/Amcache.hve"),
		`amcache|entry_type=driver|path=c:\windows\system32\drivers\isapnp.sys|signed=true`,
		"amcache|entry_type=program|product=Microsoft.WindowsAlarms")
	registryExpect(t, registryCorpus(t, "cases/aptsim-win10/C/Windows/AppCompat/Programs/Amcache.hve"),
		"amcache|name=microsoft.notes.exe|size=22528|link_date=2019-05-21T18:37:56Z")
}

func TestAmcacheWithOnlyInventoryApplicationFile(t *testing.T) {
	sha1 := strings.Repeat("0a", 20)
	registryExpect(t, registryBuilt(t, hivetest.Keys{
		`Root\InventoryApplicationFile\x`: {"LowerCaseLongPath": `c:\x.exe`, "FileId": "0000" + sha1, "Size": "0x10"},
	}), `amcache|path=c:\x.exe|name=x.exe|size=16|sha1=`+sha1)
}

func TestAmcacheIsToldByContent(t *testing.T) {
	for file, want := range map[string]string{"amcache-old/Amcache.hve": "amcache", "sam-2/SAM": "registry"} {
		for _, name := range []string{"amcache.hve", "sam"} {
			if a, _ := inputOf(t, name, corpus.Read(t, "formats/registry", file)); a.Name != want {
				t.Errorf("%s named %s goes to %s", file, name, a.Name)
			}
		}
	}
}
