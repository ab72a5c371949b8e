package evidence

import (
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/daubert-dfir/daubert/internal/evidence/disk"
	"github.com/daubert-dfir/daubert/internal/format/unpack"
)

var (
	packedTarName = regexp.MustCompile(`\.(?:tar\.(?:gz|xz|bz2|zst)|tgz|txz|tbz2?|tzst)$`)
	// plainOnly is evidence whose parser, unlike that of a log, does not unpack it.
	plainOnly = strings.Fields(".evtx .csv .json .jsonl .xml .pcap .pcapng .journal")
)

// recogniseCompressed opens only what no parser would. A rotated log stays as it is. name is in lower case.
func recogniseCompressed(file disk.Media, format *unpack.Format, name string) (string, error) {
	layer, err := recogniseHead(format.Head(whole(file), disk.HeadSize), disk.MaxSize)
	inner := strings.TrimSuffix(name, path.Ext(name))
	if layer != ordinaryFile || packedTarName.MatchString(name) || slices.Contains(plainOnly, path.Ext(inner)) {
		return format.Name, nil
	}
	return ordinaryFile, err
}

// loadCompressed inflates the whole stream once, since only its end tells its size.
func (o *Opener) loadCompressed(c *container, format *unpack.Format, base, item string) error {
	outermost, err := o.open(base, []string{item})
	if err != nil {
		return err
	}
	source, limit := c.readers[0], expansionLimit(outermost.Size())
	if err := outermost.Close(); err != nil {
		return err
	}
	content, reader := o.spools.open(c, base, unknownSize, func() (io.Reader, error) { return format.Open(whole(source)) })
	c.readers = append(c.readers, reader)
	switch err := content.fill(limit + 1); {
	case err == nil:
		return expansionFault(limit)
	case errors.Is(err, io.EOF), errors.Is(err, gzip.ErrHeader) && content.filled.Load() > 0: // padding after the stream
	case content.filled.Load() == 0:
		return wrapDamage("the "+format.Name+" stream is cut off or damaged", err)
	default:
		c.faults = append(c.faults, wrapDamage("the "+format.Name+" stream is cut off or damaged", err))
	}
	content.size = content.filled.Load()
	c.media = content
	return nil
}
