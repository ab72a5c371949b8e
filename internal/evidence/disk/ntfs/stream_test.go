package ntfs

import (
	"bytes"
	"testing"

	"www.velocidex.com/golang/go-ntfs/parser"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
)

func testVolume(content []byte) *Volume {
	return &Volume{media: bytes.NewReader(content), size: int64(len(content)), clusterSize: 4096}
}

func TestStreamOfManyPiecesAndOneThatIsLost(t *testing.T) {
	content := make([]byte, 101*4096)
	var parts []attribute
	for i := range int64(100) {
		content[(100-i)*4096] = byte(i)
		parts = append(parts, attribute{firstCluster: i, runs: []*parser.Run{{Offset: 100 - i, RelativeUrnOffset: 100 - i, Length: 1}}})
	}
	parts[0].size, parts[0].initialised = 101*4096, 101*4096
	stream, err := testVolume(content).stream(parts, "")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := disk.Bytes(stream, 99*4096, 1); err != nil || got[0] != 99 {
		t.Errorf("the last piece gave %v, %v", got, err)
	}
	if _, err := disk.Bytes(stream, 100*4096, 1); err == nil {
		t.Error("a part with no run was read")
	}
}

func TestUnwrittenTailReadsAsZeros(t *testing.T) {
	stale := attribute{size: 4, initialised: 2, runs: []*parser.Run{{Offset: 1, RelativeUrnOffset: 1, Length: 1}}}
	stream, err := testVolume(bytes.Repeat([]byte("x"), 8192)).stream([]attribute{stale}, "")
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := disk.Bytes(stream, 0, 4); string(got) != "xx\x00\x00" {
		t.Errorf("got %q", got)
	}
}

func TestAFileIsNeverCreditedToTheNewOccupantOfItsFolder(t *testing.T) {
	root := reference{rootEntry, 5}
	l := &lister{folders: map[int64]*folder{
		40: {link: link{root, "new"}, sequence: 2, inUse: true},
		41: {link: link{root, "deleted"}, sequence: 2},
		42: {link: link{reference{42, 1}, "loop"}, sequence: 1, inUse: true},
	}}
	for parent, want := range map[reference]string{
		{40, 2}: "new/", {40, 1}: "$OrphanFiles/", {41, 1}: "deleted/", {42, 1}: "$OrphanFiles/loop/",
	} {
		if got := l.pathOf(parent, 0); got != want {
			t.Errorf("%v: got %q, want %q", parent, got, want)
		}
	}
}
