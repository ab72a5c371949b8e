package container

import (
	"debug/elf"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/agent/proxy/config"
	"github.com/daubert-dfir/daubert/internal/guard/sandbox"
)

// holder gives the mounts and the entry point that make this binary a container's first process.
// A build that is linked to the C library brings it along, since the image may have another or none.
func holder() (mounts []config.Mount, entry []string, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	mapped, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return nil, nil, fmt.Errorf("containers need Linux: %w", err)
	}
	folder := path.Dir(sandbox.HolderPath)
	mounts, entry = []config.Mount{{Source: self, Target: sandbox.HolderPath}}, []string{sandbox.HolderPath}
	for line := range strings.Lines(string(mapped)) {
		_, file, _ := strings.Cut(strings.TrimSpace(line), " /")
		file = "/" + file
		if !strings.Contains(file, ".so") || slices.ContainsFunc(mounts, func(m config.Mount) bool { return m.Source == file }) {
			continue
		}
		name := libraryName(file)
		if name == "" {
			continue
		}
		mounts = append(mounts, config.Mount{Source: file, Target: path.Join(folder, name)})
		if strings.HasPrefix(path.Base(file), "ld-") {
			entry = []string{path.Join(folder, name), "--library-path", folder, sandbox.HolderPath}
		}
	}
	return mounts, entry, nil
}

func libraryName(file string) string {
	library, err := elf.Open(file)
	if err != nil {
		return ""
	}
	defer library.Close()
	names, _ := library.DynString(elf.DT_SONAME)
	return append(names, path.Base(file))[0]
}
