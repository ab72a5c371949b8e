package record

import (
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// View reads a record's fields by position, so that a parser can decode only those that are asked for.
type View interface {
	Len() int
	Name(i int) string
	// Find gives the position of the field whose name has this Key, or -1.
	Find(key string) int
	// IsList reports whether the field is a list, even one of a single item.
	IsList(i int) bool
	// IsBare reports whether the field is a number or a boolean, which JSON writes without quotes.
	IsBare(i int) bool
	// Count is the number of items in the field: 1 unless it is a list.
	Count(i int) int
	// Append adds the text of one item to dst.
	Append(dst []byte, i, item int) []byte
}

// Key is the form in which field names are compared: "Threat Name" and "threatname" are one field.
func Key(name string) string { return strings.ToLower(strings.ReplaceAll(name, " ", "")) }

// Get is the text of the named field, or "" if there is none. A list gives its first item.
func Get(v View, name string) string {
	i := Index(v, name)
	if i < 0 || v.Count(i) == 0 {
		return ""
	}
	return Item(v, i, 0)
}

// Item is the text of one item of field i.
func Item(v View, i, item int) string {
	switch v := v.(type) {
	case *Fields:
		if v.IsList(i) {
			return (*v)[i].Items[item]
		}
		return (*v)[i].Text
	case quickView:
		return v.Text(i, item)
	}
	return string(v.Append(nil, i, item))
}

// quickView is a View that can spare Index and Get their allocations.
type quickView interface {
	// FindName is Find for a name as it is spelled.
	FindName(name string) int
	Text(i, item int) string
}

// Index gives the position of the named field, or -1.
func Index(v View, name string) int {
	switch v := v.(type) {
	case *Fields:
		if isOneASCIIWord(name) { // Fields ignores letter case by itself
			return v.Find(name)
		}
	case quickView:
		return v.FindName(name)
	}
	return v.Find(Key(name))
}

func isOneASCIIWord(name string) bool {
	for i := range len(name) {
		if name[i] == ' ' || name[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Items gives the text of every item of field i, and none for the -1 of a field that was not found.
func Items(v View, i int) []string {
	if i < 0 {
		return nil
	}
	items := make([]string, v.Count(i))
	for item := range items {
		items[item] = Item(v, i, item)
	}
	return items
}

// Lists reports whether the field with this Key has the item.
func Lists(v View, key, item string) bool {
	i := v.Find(key)
	for n := 0; i >= 0 && n < v.Count(i); n++ {
		if Item(v, i, n) == item {
			return true
		}
	}
	return false
}

// maxShared is the longest text that shares memory with the record's others. Whoever keeps one of those keeps them all.
const maxShared = 256

type collector struct {
	text []byte
	// shared holds where each short text goes, and where it ends in text.
	shared []sharedText
}

type sharedText struct {
	into *string
	end  int
}

var collectors = sync.Pool{New: func() any { return new(collector) }}

// Collect decodes every field of v.
func Collect(v View) Fields {
	c := collectors.Get().(*collector)
	defer collectors.Put(c)
	c.text, c.shared = c.text[:0], c.shared[:0]
	fields := make(Fields, v.Len())
	for i := range fields {
		f := &fields[i]
		f.Name = v.Name(i)
		if !v.IsList(i) {
			f.Bare = v.IsBare(i)
			c.add(&f.Text, v, i, 0)
			continue
		}
		f.Items = make([]string, v.Count(i))
		for item := range f.Items {
			c.add(&f.Items[item], v, i, item)
		}
	}
	all, start := string(c.text), 0
	for _, text := range c.shared {
		*text.into, start = all[start:text.end], text.end
	}
	return fields
}

func (c *collector) add(into *string, v View, i, item int) {
	start := len(c.text)
	c.text = v.Append(c.text, i, item)
	if len(c.text)-start > maxShared {
		*into, c.text = string(c.text[start:]), c.text[:start]
	} else {
		c.shared = append(c.shared, sharedText{into, len(c.text)})
	}
}

// Field is one named value. It is a list if Items is not nil.
type Field struct {
	Name  string
	Text  string
	Items []string
	Bare  bool
}

// Fields is a flat, ordered set of decoded fields.
type Fields []Field

// AddText adds a text field, unless the text is empty.
func (f *Fields) AddText(name, text string) {
	if text != "" {
		*f = append(*f, Field{Name: name, Text: text})
	}
}

// AddInt adds a signed number.
func (f *Fields) AddInt(name string, n int64) {
	*f = append(*f, Field{Name: name, Text: strconv.FormatInt(n, 10), Bare: true})
}

// AddUint adds an unsigned number.
func (f *Fields) AddUint(name string, n uint64) {
	*f = append(*f, Field{Name: name, Text: strconv.FormatUint(n, 10), Bare: true})
}

// AddBool adds true or false.
func (f *Fields) AddBool(name string, b bool) {
	*f = append(*f, Field{Name: name, Text: strconv.FormatBool(b), Bare: true})
}

// AddTime adds a time, unless it is zero.
func (f *Fields) AddTime(name string, t time.Time) { f.AddText(name, FormatTime(t)) }

// AddList adds a list, unless it is empty.
func (f *Fields) AddList(name string, items []string) {
	if len(items) > 0 {
		*f = append(*f, Field{Name: name, Items: items})
	}
}

// Size is roughly the memory that the fields take.
func (f *Fields) Size() (bytes int) {
	const ofField = 64
	for _, field := range *f {
		bytes += ofField + len(field.Text)
		for _, item := range field.Items {
			bytes += len(item)
		}
	}
	return bytes
}

// Len implements View.
func (f *Fields) Len() int { return len(*f) }

// Name implements View.
func (f *Fields) Name(i int) string { return (*f)[i].Name }

// IsList implements View.
func (f *Fields) IsList(i int) bool { return (*f)[i].Items != nil }

// IsBare implements View.
func (f *Fields) IsBare(i int) bool { return (*f)[i].Bare }

// Find implements View.
func (f *Fields) Find(key string) int {
	for i := range *f {
		if name := (*f)[i].Name; len(name) >= len(key) && mayBeAlike(name, key) && HasKey(name, key) {
			return i
		}
	}
	return -1
}

// mayBeAlike rules out most names by their first and last letters. name is no shorter than key.
func mayBeAlike(name, key string) bool {
	return key == "" || mayFold(name[0], key[0]) && mayFold(name[len(name)-1], key[len(key)-1])
}

func mayFold(own, wanted byte) bool {
	return (own^wanted)&^0x20 == 0 || own == ' ' || own|wanted >= utf8.RuneSelf
}

// HasKey reports whether a field's name has this Key.
func HasKey(name, key string) bool {
	if len(name) > len(key) && strings.Contains(name, " ") {
		name = strings.ReplaceAll(name, " ", "")
	}
	return len(name) == len(key) && (name == key || strings.EqualFold(name, key))
}

// Count implements View.
func (f *Fields) Count(i int) int {
	if f.IsList(i) {
		return len((*f)[i].Items)
	}
	return 1
}

// Append implements View.
func (f *Fields) Append(dst []byte, i, item int) []byte {
	if f.IsList(i) {
		return append(dst, (*f)[i].Items[item]...)
	}
	return append(dst, (*f)[i].Text...)
}
