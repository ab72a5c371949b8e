package bundle

import (
	"archive/zip"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/base/fspath"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
)

// maxCertificate leaves room for over a million files.
const maxCertificate = 256 << 20

// opened is a bundle that is being checked.
type opened struct {
	Certificate
	members   map[string]*zip.File
	scratch   string
	vouched   map[string]bool // the members that the check of the case covers
	timestamp []byte
	failures  []string
}

func (o *opened) fail(format string, args ...any) {
	o.failures = append(o.failures, "bundle: "+fmt.Sprintf(format, args...))
}

// Verify checks a bundle's certificate and files, and then the case in it, which it unpacks into a temporary folder.
// It checks the evidence and the claims if the evidence is inside or pins says where it is. An error means that it could not check.
func Verify(ctx context.Context, path string, pins audit.Pins, progress source.Progress) (*audit.Result, error) {
	o := &opened{members: map[string]*zip.File{}, vouched: map[string]bool{}}
	archive, err := zip.OpenReader(path)
	if unopened := new(fs.PathError); errors.As(err, &unopened) {
		return nil, err
	} else if err != nil {
		o.fail("%s is not a whole zip file: %v", path, err)
		return o.refusal(), nil
	}
	defer archive.Close()
	if err := o.readCertificate(archive.File, pins.Keys); err != nil || o.failures != nil {
		return o.refusal(), err
	}
	scratch, err := durable.NewFolder("", "bundle")
	if err != nil {
		return nil, err
	}
	defer scratch.Remove()
	o.scratch = scratch.Path
	if err := o.unpack(ctx, progress); err != nil || o.failures != nil {
		return o.refusal(), err
	}
	folder := filepath.Join(o.scratch, caseFolder)
	if !casefile.Exists(folder) {
		o.fail("it holds no case")
		return o.refusal(), nil
	}
	pins.WithoutEvidence = !o.WithEvidence && len(pins.Evidence) == 0
	if pins.WithoutEvidence && pins.Rerun {
		return nil, errors.New("--rerun needs the evidence, which this bundle lacks; give it with --evidence")
	}
	if err := o.readTimestampFile(); err != nil {
		return nil, err
	}
	if err := o.survey(folder); err != nil {
		return nil, err
	}
	result, err := audit.Case(ctx, folder, pins, progress)
	if err != nil {
		return nil, err
	}
	// The scratch folder is about to go, so name the place in the bundle.
	for i, place := range result.Places {
		if inside, within := fspath.Inner(place, o.scratch); within {
			result.Places[i] = filepath.Join(path, inside)
		}
	}
	o.checkHead(folder)
	o.checkTimestamp(result, pins.TimestampRoots)
	result.Failures = append(result.Failures, o.failures...)
	result.Verified = len(result.Failures) == 0
	return result, nil
}

func (o *opened) refusal() *audit.Result {
	return &audit.Result{Failures: o.failures, Notes: []string{}, Signers: []string{}}
}

func (o *opened) small(name string) []byte {
	member := o.members[name]
	delete(o.members, name)
	if member == nil || member.UncompressedSize64 > maxCertificate {
		o.fail("%s is missing, or larger than 256 MiB", name)
		return nil
	}
	r, err := member.Open()
	var content []byte
	if err == nil {
		defer r.Close()
		content, err = io.ReadAll(r)
	}
	if err != nil {
		o.fail("%s is damaged: %v", name, err)
	}
	return content
}

// readCertificate checks the signature, and the signer if keys are given, before anything is unpacked.
func (o *opened) readCertificate(members []*zip.File, keys []string) error {
	for _, member := range members {
		if o.members[member.Name] != nil {
			o.fail("%s is in it twice", member.Name)
		} else if !strings.HasSuffix(member.Name, "/") {
			o.members[member.Name] = member
		}
	}
	content, signature := o.small(certificateName), o.small(signatureName)
	err := json.Unmarshal(content, &o.Certificate)
	switch {
	case o.failures != nil:
	case o.Format > Format:
		return fmt.Errorf("the bundle is of format %d, and this daubert reads up to %d; use a newer one", o.Format, Format)
	case err != nil || len(o.PublicKey) != ed25519.PublicKeySize ||
		!ed25519.Verify(o.PublicKey, append([]byte(signedPrefix), content...), signature):
		o.fail("%s has been edited: its signature does not hold", certificateName)
	case len(keys) > 0 && !slices.Contains(keys, ledger.Fingerprint(o.PublicKey)):
		o.fail("%s was signed by key %s, which is not the one given with --key", certificateName, ledger.Fingerprint(o.PublicKey))
	}
	return nil
}

func (o *opened) unpack(ctx context.Context, progress source.Progress) error {
	var total int64
	for _, file := range o.Files {
		total += file.Size
	}
	progress.Start("Unpacking", total)
	for _, want := range o.Files {
		member := o.members[want.Path]
		delete(o.members, want.Path)
		local, err := filepath.Localize(want.Path)
		switch {
		case err != nil:
			o.fail("%q cannot be the name of a file in it", want.Path)
		case member == nil:
			o.fail("%s has been removed", want.Path)
		case member.UncompressedSize64 != uint64(want.Size):
			o.fail("%s has been changed: it has %d bytes, and the certificate says %d", want.Path, member.UncompressedSize64, want.Size)
		default:
			if err := o.extract(ctx, member, filepath.Join(o.scratch, local), want); err != nil {
				return fmt.Errorf("unpacking the bundle (TMPDIR sets where): %w", err)
			}
		}
		progress.Advance(want.Size)
	}
	for _, name := range slices.Sorted(maps.Keys(o.members)) {
		o.fail("%s has been added: the certificate does not list it", name)
	}
	return nil
}

func (o *opened) extract(ctx context.Context, member *zip.File, path string, want File) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	var have File
	r, err := member.Open()
	if err == nil {
		defer r.Close()
		have, err = copyHashed(ctx, file, want.Path, r)
	}
	if unwritten := new(fs.PathError); errors.As(err, &unwritten) || ctx.Err() != nil {
		return errors.Join(err, file.Close())
	}
	if err != nil || have != want {
		o.fail("%s has been changed: it does not have the hash in the certificate", want.Path)
	}
	return file.Close()
}

func (o *opened) readTimestampFile() error {
	file, err := os.Open(filepath.Join(o.scratch, timestampName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	o.vouched[timestampName] = true
	o.timestamp, err = io.ReadAll(io.LimitReader(file, maxTimestamp))
	return err
}

// survey notes which members belong to the case.
func (o *opened) survey(folder string) error {
	c, err := casefile.Open(folder)
	if err != nil {
		return nil // audit.Case names the cause
	}
	defer c.Close()
	outputs, _ := outputFiles(c.SnapshotAt(math.MaxInt64)) // likewise
	fixed := []string{casefile.ManifestName, casefile.StoreName, casefile.ReportName, ledger.FileName, ledger.CheckpointName}
	for _, name := range slices.Concat(outputs, fixed) {
		o.vouched[caseFolder+name] = true
	}
	if o.WithEvidence {
		return o.adoptEvidence(c)
	}
	return nil
}

// adoptEvidence points the unpacked manifest's hint, which nothing signs, at the unpacked evidence.
func (o *opened) adoptEvidence(c *casefile.Case) error {
	packed := map[string]string{}
	for _, file := range o.Files {
		packed[file.Path] = file.SHA256
	}
	for _, root := range c.Evidence {
		root.FromCase = "../" + evidenceFolder + root.Name
		for _, file := range root.Files {
			name := evidenceFolder + root.Name + "/" + file.Path
			o.vouched[name] = true
			if packed[name] != file.SHA256 {
				o.fail("%s is missing, or is not the file that was sealed", name)
			}
		}
	}
	manifest, err := json.Marshal(c.Manifest)
	return errors.Join(err, os.WriteFile(filepath.Join(c.Folder, casefile.ManifestName), manifest, 0o600))
}

// checkHead ties the certificate to the ledger, so that pinning the head also pins the reports.
func (o *opened) checkHead(folder string) {
	var last ledger.Entry
	chain, err := ledger.Read(folder, func(e ledger.Entry) error {
		last = e
		return nil
	})
	if err != nil {
		return // audit.Case has named the cause
	}
	var entry bundled
	isBundling := last.Type == casefile.TypeBundled && json.Unmarshal(last.Data, &entry) == nil
	sameHead := chain.Head == o.Head && chain.PublicKey.Equal(o.PublicKey)
	if !isBundling || !sameHead || entry.WithEvidence != o.WithEvidence {
		o.fail("%s was not made with this ledger: its head, key or kind differs", certificateName)
		return
	}
	for _, file := range o.Files {
		if !o.vouched[file.Path] && entry.Documents[file.Path] != file.SHA256 {
			o.fail("%s is not a document that the ledger records", file.Path)
		}
		delete(entry.Documents, file.Path)
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Documents)) {
		o.fail("%s has been removed", name)
	}
}
