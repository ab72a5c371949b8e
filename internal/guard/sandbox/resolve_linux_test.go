package sandbox

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestPathsResolveAsTheKernelResolvesThem(t *testing.T) {
	b, random, self := newBench(t, omissions{}), rand.New(rand.NewPCG(5, 7)), task(os.Getpid())
	t.Chdir(b.work)
	for name, target := range map[string]string{
		"up": "..", "far": b.evidence, "own": "/proc/self/cwd", "log": "far/log", "loop": "loop", "gone": "nowhere",
	} {
		must(t, os.Symlink(target, name))
	}
	parts, opened := strings.Fields("up far own log loop gone . .. .. work case evidence"), 0
	for range 3000 {
		path := b.work
		for range 1 + random.IntN(5) {
			path += "/" + parts[random.IntN(len(parts))]
		}
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			continue
		}
		want, err := self.descriptor(int32(fd))
		must(t, err)
		must(t, unix.Close(fd))
		if got, err := self.resolve(path); err != nil || got.path != want || got.missing {
			t.Fatalf("%s: %+v, %v; the kernel opens %s", path, got, err, want)
		}
		opened++
	}
	if opened < 300 {
		t.Errorf("only %d paths led anywhere", opened)
	}
}
