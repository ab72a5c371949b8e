// Package wmi finds event subscriptions, live and deleted, in the WMI repository of Windows XP and later.
package wmi

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
)

const (
	maxObjectSize = 16 << 20
	maxKeptBytes  = 256 << 20
	maxClassSize  = 32 * PageSize
)

var le = binary.LittleEndian

// Role is the part that an object plays in a subscription.
type Role string

// A binding joins a filter, which says when, to a consumer, which says what to do.
const (
	Filter    Role = "filter"
	Consumer  Role = "consumer"
	Binding   Role = "binding"
	namespace Role = "namespace"
)

// Object is one instance.
type Object struct {
	// Offset and Length cover its bytes in its first page. A longer object goes on where the mapping says.
	Offset, Length int64
	Role           Role
	Class          string
	Namespace      string // known for live objects, if there is an index
	// Properties holds what is set, as text. Without the class's definition it is nil, and Strings stands in.
	Properties map[string]string
	Strings    []string
	// Live and Deleted are both false when there is no mapping to tell.
	Live, Deleted bool
	Truncated     bool

	address address
	digest  [sha256.Size]byte
}

// Repository is the files of one repository. Only Objects is required.
type Repository struct {
	Objects  *io.SectionReader // OBJECTS.DATA
	Index    *io.SectionReader // INDEX.BTR
	Mappings [][]byte          // MAPPING1.MAP and its fellows
}

// Result is what a repository holds.
type Result struct {
	Objects []*Object // in the order of the file
	Mapped  bool      // a sound mapping told live from deleted
	// MissingPages counts the pages in use that lie past the end of OBJECTS.DATA.
	MissingPages int
}

// HasObjects reports whether head starts with a page's table of objects.
func HasObjects(head []byte) bool {
	table := slots(head)
	return len(table) > 0 && table[0].offset == 16*int64(len(table)+1)
}

type reader struct {
	Repository
	mapping   *mapping
	logical   map[int64]int64 // by physical page
	catalogue catalogue
	kept      int
}

// Subscriptions reads every filter, consumer and binding. Stale copies of an object count once.
func (repo Repository) Subscriptions(ctx context.Context) (*Result, error) {
	r := &reader{Repository: repo, mapping: newestMapping(repo.Mappings), logical: map[int64]int64{}}
	r.catalogue = catalogue{map[string][]class{}, map[string][]layout{}}
	result := &Result{Mapped: r.mapping != nil}
	if result.Mapped {
		for logical, physical := range r.mapping.objects {
			r.logical[physical] = int64(logical)
			if physical != pageMask && (physical+1)*PageSize > r.Objects.Size() {
				result.MissingPages++
			}
		}
	}
	if err := r.readClasses(ctx); err != nil {
		return nil, err
	}
	objects, err := r.readInstances(ctx)
	if err == nil {
		err = r.nameNamespaces(ctx, objects)
	}
	if err != nil {
		return nil, err
	}
	seen := map[[sha256.Size]byte]bool{}
	for _, o := range objects {
		seen[o.digest] = seen[o.digest] || o.Live
	}
	for _, o := range objects {
		if o.Role != namespace && (o.Live || !seen[o.digest]) {
			result.Objects = append(result.Objects, o)
			seen[o.digest] = true
		}
	}
	return result, nil
}

// readPage gives nil for a page past the end of the file.
func readPage(file *io.SectionReader, number int64, page []byte) ([]byte, error) {
	if (number+1)*PageSize > file.Size() {
		return nil, nil
	}
	if n, err := file.ReadAt(page, number*PageSize); n < PageSize {
		return nil, fmt.Errorf("reading page %d of the WMI repository: %w", number, cmp.Or(err, io.ErrUnexpectedEOF))
	}
	return page, nil
}

func (r *reader) eachPage(ctx context.Context, visit func(number int64, page []byte) error) error {
	buffer := make([]byte, PageSize)
	for number := range r.Objects.Size() / PageSize {
		page, err := readPage(r.Objects, number, buffer)
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = visit(number, page)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// continued gives size bytes of the object that starts rest, or fewer if its later pages are unknown. It puts them in buffer.
func (r *reader) continued(buffer []byte, physical int64, rest []byte, size int64) ([]byte, error) {
	b := append(buffer[:0], rest[:min(int64(len(rest)), size)]...)
	logical, mapped := r.logical[physical]
	for logical++; mapped && int64(len(b)) < size && logical < int64(len(r.mapping.objects)); logical++ {
		b = slices.Grow(b, PageSize)
		page, err := readPage(r.Objects, r.mapping.objects[logical], b[len(b):len(b)+PageSize])
		if page == nil {
			return b, err
		}
		b = b[:min(int64(len(b))+PageSize, size)]
	}
	return b, nil
}

func (r *reader) readClasses(ctx context.Context) error {
	found, buffer := false, make([]byte, maxClassSize+PageSize)
	err := r.eachPage(ctx, func(number int64, page []byte) error {
		found = found || HasObjects(page)
		table := slots(page)
		for i, s := range table {
			size := min(s.size, maxClassSize)
			if i < len(table)-1 {
				size = min(size, max(0, table[i+1].offset-s.offset))
			}
			b, err := r.continued(buffer, number, page[s.offset:], size)
			if err != nil {
				return err
			}
			if def, ok := parseClass(b); ok {
				r.catalogue.add(def)
			}
		}
		return nil
	})
	if err == nil && !found {
		return errors.New("it is not a WMI repository: no page holds a table of objects")
	}
	return err
}

// readInstances searches for the class hashes that start instances, since deleted ones are in no table.
func (r *reader) readInstances(ctx context.Context) (objects []*Object, err error) {
	roles := r.catalogue.roles()
	if len(roles) > maxClasses {
		return nil, fmt.Errorf("it defines %d classes of subscription, and the limit is %d", len(roles), maxClasses)
	}
	names, starts := map[string]string{}, map[uint64]bool{}
	for name := range roles {
		for _, hash := range hashes(name) {
			text := wintype.EncodeUTF16(hash)
			names[string(text)], starts[le.Uint64(text)] = name, true
		}
	}
	err = r.eachPage(ctx, func(number int64, page []byte) error {
		for at := 0; at < PageSize-64; at++ {
			// A hash that starts in the next 48 bytes covers the eight after them.
			if at%48 == 0 && !mayBeInHash(le.Uint64(page[at+48:])) {
				at += 47
				continue
			}
			// Four ASCII characters, none of them NUL, are rare enough to look up.
			start := le.Uint64(page[at:])
			if start&0xff80ff80ff80ff80 != 0 || !inHexRange(page[at]) || page[at+2] > 'F' || !starts[start] {
				continue
			}
			for _, hashSize := range []int{128, 64} {
				if name := names[string(page[at:min(at+hashSize, PageSize)])]; name != "" {
					o, err := r.object(number, page, at, hashSize, name)
					if err != nil {
						return err
					}
					if o != nil {
						o.Role = roles[name]
						objects = append(objects, o)
					}
					break
				}
			}
		}
		return nil
	})
	return objects, err
}

// mayBeInHash reports whether eight bytes are digits and capitals in UTF-16, from an even or an odd place.
func mayBeInHash(word uint64) bool {
	const units = 0x0001000100010001
	if word&0xff == 0 {
		word >>= 8
	}
	return word&(0xff80*units) == 0 && inHexRange(byte(word)) && inHexRange(byte(word>>16))
}

func inHexRange(c byte) bool { return c >= '0' && c <= 'F' }

// object decodes the instance at a place where its class's hash occurs, or gives nil if the hash is part of something else.
func (r *reader) object(number int64, page []byte, at, hashSize int, className string) (*Object, error) {
	c := &cursor{b: page[at:]}
	c.take(int64(hashSize) + 8)
	classStamp, body := c.number(8), c.b
	size := c.number(4)
	if c.short || size > maxObjectSize {
		return nil, nil
	}
	o := &Object{Offset: number*PageSize + int64(at), Length: min(int64(hashSize)+16+size, int64(PageSize-at))}
	body = body[:min(int64(len(body)), size)]
	if _, _, ok := parseInstance(body, size, className); !ok {
		return nil, nil
	}
	if logical, mapped := r.logical[number]; mapped {
		for _, s := range slots(page) {
			if s.offset == int64(at) {
				o.Live, o.address = true, address{logical, s.id}
			}
		}
	}
	o.Deleted = r.mapping != nil && !o.Live
	if o.Live {
		var err error
		if body, err = r.continued(nil, number, body, size); err != nil {
			return nil, err
		}
	}
	if r.kept += len(body) + 1024; r.kept > maxKeptBytes {
		return nil, fmt.Errorf("its subscriptions pass the limit of %d bytes", maxKeptBytes)
	}
	inst, name, _ := parseInstance(body, size, className)
	o.Class, o.digest = name, sha256.Sum256(body)
	o.Truncated = int64(len(body)) < size
	if o.Properties = r.catalogue.decode(className, classStamp, inst); o.Properties == nil {
		o.Strings = inst.strings()
	}
	return o, nil
}

// nameNamespaces works down from ROOT: each __NAMESPACE instance names a child of the namespace that holds it.
func (r *reader) nameNamespaces(ctx context.Context, objects []*Object) error {
	if r.mapping == nil || r.Index == nil {
		return nil
	}
	hashAt, buffer := map[address]string{}, make([]byte, PageSize)
	for _, number := range slices.Compact(slices.Sorted(slices.Values(r.mapping.index))) {
		page, err := readPage(r.Index, number, buffer)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		indexInstances(page, hashAt)
	}
	members := map[string][]*Object{}
	for _, o := range objects {
		if o.Live {
			members[hashAt[o.address]] = append(members[hashAt[o.address]], o)
		}
	}
	for queue := []string{"ROOT"}; len(queue) > 0; queue = queue[1:] {
		for _, hash := range hashes(queue[0]) {
			for _, o := range members[hash] {
				o.Namespace = queue[0]
				if o.Role == namespace {
					queue = append(queue, queue[0]+`\`+o.Properties["Name"])
				}
			}
			delete(members, hash)
		}
	}
	return nil
}
