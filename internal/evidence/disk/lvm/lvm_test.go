package lvm

import (
	"bytes"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/testkit/disktest"
)

const sample = `vg { extent_size = 8 physical_volumes { pv0 { id = "a-b" pe_start = 1 } } logical_volumes { lv { status = ["VISIBLE"]
segment1 { start_extent = 0 extent_count = 2 type = "striped" stripe_size = 1 stripes = ["pv0", 0, "pv0", 1] } } } }`

func volumesOf(text string) []Volume {
	top, err := parse(text)
	if err != nil {
		return nil
	}
	group, err := describe(top, map[string]disk.Media{"ab": bytes.NewReader(make([]byte, 64<<10))})
	if err != nil {
		return nil
	}
	return group.Volumes
}

func TestAThinVolumeIsRefused(t *testing.T) {
	if got := volumesOf(sample); len(got) != 1 || got[0].Err != nil || got[0].Media.Size() != 8192 {
		t.Fatalf("got %v", got)
	}
	if got := volumesOf(strings.Replace(sample, "striped", "thin", 1))[0]; got.Media != nil || !strings.Contains(got.Err.Error(), `"thin"`) {
		t.Errorf("got %v", got)
	}
}

// FuzzMetadata starts past the checksum.
func FuzzMetadata(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		for _, volume := range volumesOf(text) {
			if volume.Media != nil {
				disktest.Exercise(t, volume.Media)
			}
		}
	})
}

func FuzzLabel(f *testing.F) {
	image, _ := disktest.LVM(map[string][]byte{"lv": make([]byte, 256<<10)})
	disktest.Fuzz(f, image, func(t *testing.T, damaged disk.Media) {
		if group, err := Open(damaged, nil); err == nil && len(group.Volumes) != 1 {
			t.Fatalf("damage passed the checksums: %v", group)
		}
	})
}
