// Package rulepack fetches SigmaHQ's release and keeps it for later runs.
//
// The zip is kept whole and read in place: no member's name ever becomes a path on this machine,
// and replacing the rules is one rename.
package rulepack

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/daubert-dfir/daubert/internal/base/bounded"
	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/base/home"
	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/detect/sigma"
)

// Latest is where SigmaHQ publishes all of its rules.
const Latest = "https://github.com/SigmaHQ/sigma/releases/latest/download/sigma_all_rules.zip"

// Limits on a pack. SigmaHQ's is about 4 MB, in 4,000 files that unpack to 10 MB.
const (
	maxZipSize      = 128 << 20
	maxUnpackedSize = 512 << 20
	maxMembers      = 100_000
	fetchTimeout    = 5 * time.Minute
)

// Name is what messages and cases call the installed pack.
const Name = "sigmahq"

const fileName = Name + ".zip"

// Installed gives the pack that Install kept, or nil if there is none.
func Installed() (*sigma.Origin, error) {
	path, err := home.Path(fileName)
	if err != nil {
		return nil, nil //nolint:nilerr // a user with no home has installed nothing
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	origin, err := Open(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; run `daubert rules update` again", path, err)
	}
	return &origin, nil
}

// Open reads a pack from the bytes of its zip.
func Open(content []byte) (sigma.Origin, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return sigma.Origin{}, fmt.Errorf("it is not a whole zip file (%w)", err)
	}
	var unpacked uint64
	for _, member := range archive.File {
		unpacked += min(member.UncompressedSize64, maxUnpackedSize+1)
	}
	if len(archive.File) > maxMembers || unpacked > maxUnpackedSize {
		return sigma.Origin{}, fmt.Errorf("it is past the limit of %d files or %s unpacked", maxMembers, words.Size(maxUnpackedSize))
	}
	return sigma.Origin{Name: Name, FS: archive, Path: "."}, nil
}

// Install keeps a pack for later runs, and returns where.
func Install(content []byte) (string, error) {
	path, err := home.Path(fileName)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, durable.Write(path, content, 0o644)
}

// Fetch reads a pack from a URL or a file.
func Fetch(ctx context.Context, from string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	body, err := open(ctx, from)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return bounded.ReadAll(body, maxZipSize)
}

func open(ctx context.Context, from string) (io.ReadCloser, error) {
	if !strings.HasPrefix(from, "http://") && !strings.HasPrefix(from, "https://") {
		return os.Open(strings.TrimPrefix(from, "file://"))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, from, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("the server answered %s", response.Status), response.Body.Close())
	}
	return response.Body, nil
}
