package evidence

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/daubert-dfir/daubert/internal/base/words"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/ntfs"
	"github.com/daubert-dfir/daubert/internal/evidence/disk/vss"
)

// readShadows adds the files of each shadow copy that differ from the next copy's, or from the live ones.
func (d *diskReader) readShadows(file *File, live []ntfs.File, volume *diskVolume) {
	name := joinPath(d.at.name, volume.label)
	opened, err := d.container(d.tree.Base, file.Address, vssLayer)
	if err != nil {
		d.problem(name, err)
		return
	}
	for _, fault := range opened.faults {
		d.problem(name, fault)
	}
	newer := live
	for _, shadow := range opened.shadows {
		folder := "VSS" + strconv.Itoa(shadow.Number)
		inner := file.inner(vssLayer, vssLayer+":"+strconv.Itoa(shadow.Number), shadow.Size())
		streams, err := d.listShadow(inner, shadow)
		if err != nil {
			d.problem(joinPath(name, folder), err)
		}
		layers, changed := withStep(inner.Layers, ntfsLayer), changedFamilies(streams, newer)
		kept := 0
		for _, stream := range streams {
			if changed[family(stream.Path)] && !stream.Deleted && stream.Unreadable == "" {
				volume.shadows.make(folder).place(ntfsFile(inner, layers, stream))
				kept++
			}
		}
		volume.note("%s is the shadow copy of %s made at %s (%s); only what has changed since is listed: %s",
			folder, volume.name(), words.Time(shadow.Created), shadow.ID, words.Count(kept, "file"))
		newer = streams
	}
}

func (d *diskReader) listShadow(file *File, shadow *vss.Copy) ([]ntfs.File, error) {
	if len(file.Layers) >= maxLayers {
		return nil, errTooDeep
	}
	opened, err := d.container(d.tree.Base, file.Address, ntfsLayer)
	if err != nil {
		return nil, err
	}
	return opened.ntfs.ListRewritten(d.ctx, shadow.Differs)
}

// companionSuffix is what tells a hive's or a database's logs from it.
var companionSuffix = regexp.MustCompile(`\.log[12]?$|-(?:wal|journal)$`)

// family names a file together with those that are read along with it.
func family(file string) string {
	file = strings.ToLower(file)
	folder, name := path.Split(file)
	return folder + companionSuffix.ReplaceAllString(name, "")
}

func changedFamilies(streams, newer []ntfs.File) map[string]bool {
	layouts := make(map[string]uint64, len(newer))
	for _, stream := range newer {
		if !stream.Deleted {
			layouts[stream.Path] = stream.Layout
		}
	}
	changed := map[string]bool{}
	for _, stream := range streams {
		if !stream.Deleted && (stream.Rewritten || layouts[stream.Path] != stream.Layout) {
			changed[family(stream.Path)] = true
		}
	}
	return changed
}

var shadowPath = regexp.MustCompile(`^(partition\d+/)?VSS(\d{1,9})/(.+)$`)

// linkShadows gives each file of a shadow copy the next version of itself.
func (c *collector) linkShadows() {
	type version struct {
		*File
		number int
	}
	versions := map[string][]version{}
	for _, file := range c.Files {
		if !strings.Contains(file.Path, "VSS") {
			continue
		}
		if parts := shadowPath.FindStringSubmatch(file.Path); parts != nil {
			number, _ := strconv.Atoi(parts[2]) // the pattern admits only digits
			key := strings.ToLower(parts[1] + parts[3])
			versions[key] = append(versions[key], version{file, number})
		}
	}
	if len(versions) == 0 {
		return
	}
	live := map[string]*File{}
	for _, file := range c.Files {
		if key := strings.TrimPrefix(strings.ToLower(file.Path), "c/"); versions[key] != nil && !file.Deleted {
			live[key] = file
		}
	}
	for key, all := range versions {
		slices.SortFunc(all, func(a, b version) int { return cmp.Compare(b.number, a.number) })
		newer := live[key]
		for _, v := range all {
			v.Newer, newer = newer, v.File
		}
	}
}

func openShadow(copies []*vss.Copy, number string) (*vss.Copy, error) {
	for _, shadow := range copies {
		if strconv.Itoa(shadow.Number) == number {
			return shadow, nil
		}
	}
	return nil, fmt.Errorf("the volume has no shadow copy %s", number)
}
