package shellitem

import (
	"strings"

	"github.com/daubert-dfir/daubert/internal/format/cursor"
)

const (
	storeSignature = "1SPS"
	namedSet       = "d5cdd505-2e9c-101b-9397-08002b2cf9ae"
)

// Property names a value in a property store.
type Property struct {
	Set string
	ID  uint32
	// Name stands for ID in the set of named properties.
	Name string
}

// Properties that say what an item or a shortcut is.
var (
	Title       = Property{Set: "f29f85e0-4ff9-1068-ab91-08002b27b3d9", ID: 2}
	ParsingPath = Property{Set: "28636aa6-953d-11d2-b5d6-00c04fd918d0", ID: 30}
	CreatorSID  = Property{Set: "46588ae2-4cbc-4338-bbfc-139326986dce", ID: 4}
	displayName = Property{Set: "b725f130-47ef-101a-a5f1-02608c9eebac", ID: 10}
	appID       = Property{Set: "9f4c2855-9f79-4b39-a8d0-e1d42de1d5f3", ID: 5}
	searchKey   = Property{Set: namedSet, Name: "AutolistCacheKey"}
)

// ParseProperties gives the text values of the serialised property store that starts b.
func ParseProperties(b []byte) map[Property]string {
	const wideString, basicString = 0x1f, 0x08
	properties := map[Property]string{}
	for store := cursor.At(b, 0); ; {
		set := cursor.At(store.Bytes(int(store.Uint32())-4), 0)
		if string(set.Bytes(4)) != storeSignature {
			return properties
		}
		for guid := set.GUID(); set.Err() == nil; {
			value := cursor.At(set.Bytes(int(set.Uint32())-4), 0)
			property := Property{Set: guid, ID: value.Uint32()}
			value.Bytes(1)
			if guid == namedSet {
				property = Property{Set: guid, Name: strings.TrimRight(value.UTF16(int(property.ID)), "\x00")}
			}
			if kind := value.Uint32(); kind == wideString || kind == basicString {
				value.Bytes(4)
				properties[property] = value.UTF16Z()
			}
		}
	}
}
