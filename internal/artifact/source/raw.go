package source

import (
	"crypto/sha256"
	"fmt"
	"path"

	"github.com/daubert-dfir/daubert/internal/artifact"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// Raw describes a file of the collection that no parser reads. It has no id until it is hashed and Identify is called.
func (c *Collection) Raw(file *evidence.File) *Source {
	s := &Source{
		Artifact: artifact.RawFile.Name, Version: artifact.RawFile.Version, Size: file.Size, Root: c.Root, Collection: c.Name,
		Inner: file.Path, Address: file.Address, Volume: c.Volume, Deleted: file.Deleted, Host: c.Host,
	}
	if s.Path, s.Layers = file.Path, file.Layers; !c.Volume {
		s.Path = path.Join(c.Name, file.Path)
	}
	return s
}

// Identify derives the id from the file's place and hash, and those of its companions.
func (s *Source) Identify() {
	identity := fmt.Sprintf("%s\x00%s\x00%s\x00%s", s.Root, s.Collection, s.Inner, s.SHA256)
	for _, companion := range s.Companions {
		identity += "\x00" + companion.SHA256
	}
	s.ID = fmt.Sprintf("%.6x", sha256.Sum256([]byte(identity)))
}

// Reader is the file itself.
func (o *Open) Reader() evidence.Reader { return o.readers[0] }
