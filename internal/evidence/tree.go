// Package evidence shows folders, archives and images as read-only trees of files, one for each
// host, and seals what arrives.
package evidence

import (
	"io"
	"time"
)

// Tree is everything under one path that the user gave.
type Tree struct {
	// Base is the folder that Items and addresses start from: the path itself, or its parent if it is a file.
	Base string
	// Items lists every file on the examiner's disk that the tree is made of, sorted. These get sealed.
	Items       []Item
	Collections []*Collection
	// Problems lists evidence that could not be opened. Each makes a run exit 3.
	Problems []Problem
	// Skipped lists what was left alone on purpose, such as a symbolic link.
	Skipped []Problem
	// Assumed tells the examiner of names that were read in a code page that nobody gave.
	Assumed []string
}

// Item is one file on the examiner's disk.
type Item struct {
	Path    string // from Base, with slashes
	Size    int64
	ModTime time.Time
	// PartOf is set for a later segment or part: the item that addresses name in its place.
	PartOf string
}

// Problem names something that could not be read, why, and what to do about it.
type Problem struct {
	Path  string `json:"path"`
	Cause string `json:"cause"`
	Hint  string `json:"hint,omitempty"`
	// Target is what a skipped link says, where that is known. It is never opened.
	Target string `json:"-"`
}

// Collection is the files of one host, or a folder of loose files.
type Collection struct {
	// Name is where the collection lies in the tree, with slashes; "" at the top. It is unique in the tree.
	Name string
	// Volume is set when the files keep the layout of one host's disks. Loose files may come from any hosts.
	Volume bool
	// HostName is what the collector wrote down about the host, if anything.
	HostName string
	// Notes tells the examiner about the container: its acquisition hash, files that the collector left out.
	Notes []string
	Files []*File // sorted by Path
}

// File is one stream of bytes in a collection.
type File struct {
	// Path is unique in the collection and has slashes. On a volume it starts with the drive letter
	// where that is known: "C/Windows/System32/config/SAM", "C/$Extend/$UsnJrnl:$J".
	Path string
	Size int64
	// Modified is the time that its folder, archive or Linux file system gives the file. It is zero on NTFS.
	Modified time.Time
	// Layers names the containers around the file, outermost first.
	Layers []string
	// Address is what Opener.Open takes. Its first element is an Item's path; a file with no other is that item.
	// Cases store addresses, so their form must not change.
	Address []string
	// Deleted marks a file whose directory entry was deleted; its bytes may since have been overwritten.
	Deleted bool
	// Newer is set for a file in a shadow copy: the same file in the next copy that has it, or on the live volume.
	Newer *File
}

// Reader is an open file. ReadAt may be called from several goroutines at once.
//
// A reader with holes also has NextData(offset int64) (start, end int64), as disk.Sparse describes.
type Reader interface {
	io.ReaderAt
	io.Closer
	Size() int64
}
