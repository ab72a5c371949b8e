// Package bundle packs a verified case and its reports into a signed zip file, and verifies one.
package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/artifact/source"
	"github.com/daubert-dfir/daubert/internal/base/build"
	"github.com/daubert-dfir/daubert/internal/base/durable"
	"github.com/daubert-dfir/daubert/internal/casefile"
	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/evidence"
	"github.com/daubert-dfir/daubert/internal/report"
	"github.com/daubert-dfir/daubert/internal/report/web"
)

// Format is the version of the bundle that this build writes. docs/formats/case-format.md specifies it.
const Format = 1

const (
	certificateName = "certificate.json"
	signatureName   = "certificate.sig"
	caseFolder      = "case/"
	evidenceFolder  = "evidence/"
	signedPrefix    = "daubert bundle 1\n"
)

// ErrUnverified means that a case was not bundled because it does not verify.
var ErrUnverified = errors.New("the case does not verify, so it cannot be certified")

// Certificate lists a bundle's files. It is signed with the key that signed the ledger's head.
type Certificate struct {
	Format       int               `json:"bundle_format"`
	Case         string            `json:"case"`
	Made         time.Time         `json:"made"`
	Version      string            `json:"version"`
	Head         string            `json:"head"`
	WithEvidence bool              `json:"with_evidence"`
	PublicKey    ed25519.PublicKey `json:"public_key"`
	Files        []File            `json:"files"`
}

// File is one member of a bundle.
type File struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// bundled is the data of a casefile.TypeBundled entry. Through it, the head vouches for the documents beside the case.
type bundled struct {
	WithEvidence bool              `json:"with_evidence"`
	Documents    map[string]string `json:"documents"`
}

// Options says how to bundle a case.
type Options struct {
	WithEvidence bool
	// Evidence lists where to look for the evidence first.
	Evidence []string
	// Timestamp, if set, is the address of an RFC 3161 authority.
	Timestamp string
	Progress  source.Progress
}

// Made is a bundle that has been written: the head and the signers to pin it by.
type Made struct {
	Head    string
	Signers []string
}

// prepare verifies the case, and gives its present contents. It renews the case's own report if need be.
func (o Options) prepare(ctx context.Context, c *casefile.Case) (result *audit.Result, contents *report.Contents, err error) {
	if result, err = audit.Case(ctx, c.Folder, audit.Pins{Evidence: o.Evidence}, o.Progress); err != nil {
		return nil, nil, err
	} else if !result.Verified {
		return nil, nil, fmt.Errorf("%w: %s", ErrUnverified, result.Failures[0])
	}
	head, err := c.Sign()
	if err == nil && (!result.ReportIsPresent || head.Signer() != result.Signers[len(result.Signers)-1]) {
		_, head, err = web.Publish(ctx, c, casefile.NewCall(), build.Version, o.Evidence)
	}
	if err == nil {
		contents, err = report.Gather(c.At(head, o.Evidence), build.Version)
	}
	return result, contents, err
}

// Write verifies the case from scratch, records the bundle in its ledger, and writes it as a zip file.
func (o Options) Write(ctx context.Context, w io.Writer, c *casefile.Case) (*Made, error) {
	result, contents, err := o.prepare(ctx, c)
	if err != nil {
		return nil, err
	}
	documents, err := o.documents(contents, result)
	if err != nil {
		return nil, err
	}
	head, page, err := o.log(c, documents)
	if err != nil {
		return nil, err
	}
	if o.Timestamp != "" {
		if documents[timestampName], err = requestTimestamp(ctx, o.Timestamp, head.Head); err != nil {
			return nil, fmt.Errorf("the timestamp authority: %w", err)
		}
	}
	if outdated, err := c.Outdated(); err != nil || outdated {
		return nil, cmp.Or(err, errors.New("evidence was added to the case while it was being checked; export it again"))
	}
	p := &packer{ctx: ctx, zip: zip.NewWriter(w),
		Certificate: Certificate{Format, c.ID, time.Now().UTC(), contents.Version, head.Head, o.WithEvidence, head.PublicKey, nil}}
	documents[caseFolder+casefile.ReportName] = page
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		p.add(name, p.Made, bytes.NewReader(documents[name]))
	}
	p.addCase(c, head)
	if o.WithEvidence {
		o.Progress.Start("Packing", result.Bytes)
		p.addEvidence(c, o)
	}
	chain, err := ledger.ReadTo(c.Folder, head, func(ledger.Entry) error { return nil })
	if err != nil {
		return nil, err
	}
	return &Made{head.Head, chain.Signers}, p.certify()
}

func (o Options) documents(contents *report.Contents, result *audit.Result) (map[string][]byte, error) {
	documents := map[string][]byte{"CERTIFICATE.txt": certificateText(contents, result, o.WithEvidence)}
	writers := map[string]func(io.Writer) error{"report.md": contents.Markdown, "report.docx": contents.DOCX, "report.json": contents.JSON}
	for name, write := range writers {
		var content bytes.Buffer
		if err := write(&content); err != nil {
			return nil, err
		}
		documents[name] = content.Bytes()
	}
	return documents, nil
}

// log ledgers the bundle, and gives the case's own report as it is at that head.
func (o Options) log(c *casefile.Case, documents map[string][]byte) (head ledger.Checkpoint, page []byte, err error) {
	defer c.LockReport()()
	if page, err = c.ReadReport(casefile.ReportName); err != nil {
		return head, nil, err
	}
	entry := bundled{o.WithEvidence, map[string]string{}}
	for name, content := range documents {
		entry.Documents[name] = ledger.Digest(content)
	}
	head, err = c.Commit(casefile.NewCall(), func(tx *casefile.Tx) error {
		tx.Log(casefile.TypeBundled, entry)
		return nil
	})
	return head, page, err
}

// packer remembers its first failure, and does nothing after it.
type packer struct {
	Certificate
	ctx context.Context
	zip *zip.Writer
	err error
}

func (p *packer) add(name string, modified time.Time, content io.Reader) (file File) {
	var member io.Writer
	if p.err == nil {
		member, p.err = p.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: modified})
	}
	if p.err == nil {
		file, p.err = copyHashed(p.ctx, member, name, content)
		p.Files = append(p.Files, file)
	}
	return file
}

func copyHashed(ctx context.Context, w io.Writer, name string, content io.Reader) (File, error) {
	file, digest := File{Path: name}, sha256.New()
	for {
		n, err := io.CopyN(io.MultiWriter(w, digest), content, 16<<20)
		file.Size += n
		if errors.Is(err, io.EOF) {
			file.SHA256 = hex.EncodeToString(digest.Sum(nil))
			return file, nil
		} else if err = errors.Join(err, ctx.Err()); err != nil {
			return file, err
		}
	}
}

func (p *packer) addJSON(name string, value any) {
	content, err := json.Marshal(value)
	p.err = errors.Join(p.err, err)
	p.add(name, p.Made, bytes.NewReader(append(content, '\n')))
}

func (p *packer) addFile(name, path string, limit int64) {
	file, err := os.Open(path)
	p.err = errors.Join(p.err, err)
	if err == nil {
		defer file.Close()
		p.add(name, p.Made, io.LimitReader(file, limit))
	}
}

// addCase packs the case as it was at head, whatever other processes have added since.
func (p *packer) addCase(c *casefile.Case, head ledger.Checkpoint) {
	p.addJSON(caseFolder+casefile.ManifestName, c.Manifest)
	p.addJSON(caseFolder+ledger.CheckpointName, head)
	p.addFile(caseFolder+ledger.FileName, filepath.Join(c.Folder, ledger.FileName), head.Size)
	outputs, err := outputFiles(c.SnapshotAt(head.Entries))
	p.err = errors.Join(p.err, err)
	for _, name := range outputs {
		p.addFile(caseFolder+name, filepath.Join(c.Folder, filepath.FromSlash(name)), 1<<62)
	}
	scratch, err := durable.NewFolder(c.Folder, ".bundle")
	p.err = errors.Join(p.err, err)
	if err != nil {
		return
	}
	defer scratch.Remove()
	store := filepath.Join(scratch.Path, casefile.StoreName)
	p.err = errors.Join(p.err, c.CopyStore(store))
	if p.err == nil {
		p.addFile(caseFolder+casefile.StoreName, store, 1<<62)
	}
}

// outputFiles names the files that hold what outside commands printed.
func outputFiles(snapshot casefile.Snapshot) (names []string, err error) {
	outputs, err := snapshot.Outputs()
	for _, o := range outputs {
		for _, stream := range slices.Sorted(maps.Keys(o.Seals)) {
			if o.InFile(stream) {
				names = append(names, o.File(stream))
			}
		}
	}
	return names, err
}

func (p *packer) addEvidence(c *casefile.Case, o Options) {
	for _, root := range c.Evidence {
		base, lost := c.Locate(root, o.Evidence)
		for _, sealed := range root.Files {
			var r evidence.Reader
			p.err = errors.Join(p.err, lost)
			if p.err == nil {
				r, p.err = evidence.OpenFile(base, sealed.Path)
			}
			if p.err != nil {
				return
			}
			file := p.add(evidenceFolder+root.Name+"/"+sealed.Path, sealed.Modified, io.NewSectionReader(r, 0, sealed.Size))
			p.err = errors.Join(p.err, r.Close())
			if p.err == nil && file.SHA256 != sealed.SHA256 {
				p.err = fmt.Errorf("%w: %s", evidence.ErrChanged, sealed.Path)
			}
			o.Progress.Advance(sealed.Size)
		}
	}
}

func (p *packer) certify() error {
	var certificate bytes.Buffer
	path, err := casefile.KeyPath()
	if err = errors.Join(p.err, err, report.WriteJSON(&certificate, p.Certificate)); err != nil {
		return err
	}
	key, err := ledger.LoadKey(path)
	if err != nil {
		return err
	}
	signature := ed25519.Sign(key, append([]byte(signedPrefix), certificate.Bytes()...))
	p.add(certificateName, p.Made, &certificate)
	p.add(signatureName, p.Made, bytes.NewReader(signature))
	return errors.Join(p.err, p.zip.Close())
}
