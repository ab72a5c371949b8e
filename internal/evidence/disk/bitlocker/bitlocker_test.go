package bitlocker

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/disktest"
)

// The sample's publisher zeroed its unused sectors, and hashed the noise that those decrypt to.
func TestTheWholeVolumeIsAsCryptsetupGivesIt(t *testing.T) {
	const sample = "more-formats/bitlocker/cryptsetup-aes-xts-128.img"
	want := map[string]string{}
	for _, row := range corpus.Table(t, "more-formats/expected.tsv") {
		if row["path"] == sample {
			want[row["field"]] = row["value"]
		}
	}
	v, err := Open(bytes.NewReader(corpus.Read(t, sample)))
	if err != nil {
		t.Fatal(err)
	}
	s, err := v.sectors([]string{"\t" + strings.ReplaceAll(want["recovery_password"], "-", " ")})
	if s == nil {
		t.Fatalf("it stays locked: %v", err)
	}
	s.errZeroed = nil
	plain, sum := v.arrange(s), sha256.New()
	_, err = io.Copy(sum, io.NewSectionReader(plain, 0, plain.Size()))
	if got := fmt.Sprintf("%x", sum.Sum(nil)); err != nil || got != want["decrypted_sha256"] {
		t.Errorf("got %s, %v", got, err)
	}
}

// FuzzMetadata starts past the checksum.
func FuzzMetadata(f *testing.F) {
	image := bytes.NewReader(disktest.BitLocker(bytes.Repeat([]byte{1}, 16<<10), true))
	seed, err := Open(image)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed.block)
	f.Fuzz(func(t *testing.T, block []byte) {
		v := *seed
		v.block = append(block, make([]byte, max(0, 64+48-len(block)))...)
		v.RecoveryKeys()
		if plain, _ := v.Unlock(nil); plain != nil {
			disktest.Exercise(t, plain)
		}
	})
}

func FuzzVolume(f *testing.F) {
	disktest.Fuzz(f, disktest.BitLocker(make([]byte, 8<<10), true), func(t *testing.T, damaged disk.Media) {
		if v, err := Open(damaged); err == nil {
			if plain, _ := v.Unlock(nil); plain != nil {
				disktest.Exercise(t, plain)
			}
		}
	})
}
