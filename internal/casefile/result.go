package casefile

import (
	"bytes"
	"context"
	"errors"
	"unicode/utf8"

	"github.com/daubert-dfir/daubert/internal/casefile/ledger"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// JSON is the stream of an output that holds a proxied result as it came. Its Stdout holds the text in that.
const JSON = "json"

// maxInline is the size up to which a result lies in its document, which spares the syncs that files cost.
const maxInline = 32 << 10

// NewResult makes an output of streams that are already in memory. Put it with Tx.PutOutput.
func (c *Case) NewResult(ctx context.Context, from Provenance, host string, streams map[string][]byte) (*Pending, error) {
	p := &Capture{c: c, output: newOutput()}
	o := p.output
	o.Inline = map[string]string{}
	for stream, content := range streams {
		switch {
		case len(content) == 0:
		case len(content) <= maxInline && utf8.Valid(content):
			o.Inline[stream], o.Seals[stream] = string(content), &evidence.Seal{Size: int64(len(content)), SHA256: ledger.Digest(content)}
		default:
			file, err := p.create(stream)
			if err == nil {
				_, err = file.Write(content)
			}
			if err != nil {
				p.Discard()
				return nil, errors.Join(errors.New("storing the result"), err)
			}
		}
	}
	return p.prepare(ctx, from, host)
}

// InFile reports whether a stream lies at File, and not in the output's document.
func (o *Output) InFile(stream string) bool { return o.Inline[stream] == "" }

type inlineReader struct{ *bytes.Reader }

func (inlineReader) Close() error { return nil }

func (o *Output) openInline(stream string) (evidence.Reader, error) {
	content := []byte(o.Inline[stream])
	if ledger.Digest(content) != o.Seals[stream].SHA256 {
		return nil, errors.Join(evidence.ErrChanged, errors.New("the stored result does not give its hash"))
	}
	return inlineReader{bytes.NewReader(content)}, nil
}
