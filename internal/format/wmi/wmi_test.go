package wmi

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/daubert-dfir/daubert/internal/format/wintype"
	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
)

func numbers(values ...int) (b []byte) {
	for _, value := range values {
		b = le.AppendUint32(b, uint32(value))
	}
	return b
}

func heapString(text string) []byte { return []byte("\x00" + text + "\x00") }

// sampleClass defines a class whose property at index, the last, is a string.
func sampleClass(name, parent, property string, index int) []byte {
	h := heapString(name)
	lookup := numbers(1, len(h), len(h)+len(property)+2)
	h = slices.Concat(h, heapString(property), numbers(typeString), []byte{byte(index), 0}, numbers(4*index))
	valuesSize := 1 + 4*(index+1)
	return slices.Concat(numbers(len(parent)), wintype.EncodeUTF16(parent), make([]byte, 13), numbers(0, valuesSize, 4, 4),
		lookup, make([]byte, valuesSize), numbers(topBit+len(h)), h)
}

// sampleRepository is in XP's form. It holds a consumer of a class of its own, whose script goes on in
// a page that lies before its first.
func sampleRepository(script string) (objects, mapping []byte) {
	h := slices.Concat(heapString("Custom"), heapString("name"), []byte{1}, wintype.EncodeUTF16(script+"\x00"))
	body := slices.Concat(make([]byte, 6), numbers(8, 14, 4), []byte{1}, numbers(topBit+len(h)), h)
	records := [][]byte{
		sampleClass("__EventConsumer", "", "Name", 0), sampleClass("Custom", "__EventConsumer", "ScriptText", 1),
		slices.Concat(wintype.EncodeUTF16(hashes("Custom")[1]), make([]byte, 16), numbers(4+len(body)), body),
	}
	var table, data []byte
	for i, record := range records {
		table, data = append(table, numbers(i+1, 64+len(data), len(record), 0)...), append(data, record...)
	}
	logical := slices.Concat(table, make([]byte, 16), data, make([]byte, 2*PageSize))
	return slices.Concat(logical[PageSize:2*PageSize], logical[:PageSize]),
		numbers(mappingStart, 7, 2, 2, 1, 0, 0, mappingEnd, mappingStart, 7, 0, 0, 0, mappingEnd)
}

func section(b []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(b), 0, int64(len(b)))
}

func TestLongScriptOfADerivedConsumer(t *testing.T) {
	script := strings.Repeat("скрипт ", 800)
	objects, mapping := sampleRepository(script)
	older := numbers(mappingStart, 6, 0, 0, 0, mappingEnd, mappingStart, 6, 0, 0, 0, mappingEnd)
	for _, mappings := range [][][]byte{{older, mapping, mapping[:30]}, nil} {
		result, err := Repository{Objects: section(objects), Mappings: mappings}.Subscriptions(t.Context())
		if err != nil || len(result.Objects) != 1 {
			t.Fatalf("got %+v, %v", result, err)
		}
		o, mapped := result.Objects[0], mappings != nil
		got := o.Properties["ScriptText"]
		rightScript := got != "" && (got == script) == mapped && strings.HasPrefix(script, got)
		if o.Role != Consumer || o.Class != "Custom" || o.Live != mapped || o.Truncated == mapped || !rightScript {
			t.Errorf("mapped %v: got %+v", mapped, o)
		}
	}
}

func TestWindowsOwnConsumersHaveLayouts(t *testing.T) {
	objects := corpus.Read(t, "cases/aptsim-win10/C/Windows/System32/wbem/Repository/OBJECTS.DATA")
	r := &reader{Repository: Repository{Objects: section(objects)}, catalogue: catalogue{map[string][]class{}, map[string][]layout{}}}
	if err := r.readClasses(t.Context()); err != nil {
		t.Fatal(err)
	}
	for i, wanted := range []string{"ScriptText", "CommandLineTemplate", "Filename", "SourceName", "SMTPServer"} {
		if !slices.ContainsFunc(r.catalogue.layoutsOf(standardConsumers[i], 0), func(l layout) bool {
			for _, p := range l.properties {
				if p.name == wanted {
					return true
				}
			}
			return false
		}) {
			t.Errorf("no layout of %s has %s", standardConsumers[i], wanted)
		}
	}
}

func TestParseReference(t *testing.T) {
	for path, want := range map[string]Reference{
		`__EventFilter.Name="a=b.c:d"`:                         {"", "__EventFilter", "a=b.c:d"},
		`\\.\root\subscription:Custom.Name="say \"a\\b\""`:     {`root\subscription`, "Custom", `say "a\b"`},
		`//host.example/root/default:ActiveScriptConsumer="x"`: {`root\default`, "ActiveScriptConsumer", "x"},
	} {
		if got := ParseReference(path); got != want {
			t.Errorf("%s: got %+v", path, got)
		}
	}
}

func FuzzSubscriptions(f *testing.F) {
	objects, mapping := sampleRepository("script")
	f.Add(objects[PageSize:][:512], mapping, numbers(activeIndex, 0, 0, 0, 1))
	f.Fuzz(func(t *testing.T, page, mapping, index []byte) {
		indexInstances(index, map[address]string{})
		objects := slices.Concat(make([]byte, PageSize), page, make([]byte, PageSize))
		result, err := Repository{section(objects), section(index), [][]byte{mapping}}.Subscriptions(t.Context())
		if err != nil {
			return
		}
		for _, o := range result.Objects {
			if o.Length <= 0 || o.Offset+o.Length > int64(len(objects)) {
				t.Fatalf("%+v lies outside the file", o)
			}
		}
	})
}
