- name: mmls
  help: -h
  purpose: Lists the partitions of a disk image, with the gaps between them.
  example: mmls disk.E01
  flags: {-t: the kind of partition table, -B: add each length in bytes, -a: allocated partitions only, -A: unallocated space only}
  caveats: ["Offsets are in sectors, which the other Sleuth Kit tools take with -o; libyal tools want bytes.", "It fails on an image of a single volume, which has no table: try fsstat."]
  corroborate: [fsstat at each offset, disktype]
- name: mmcat
  help: -h
  purpose: Writes one partition's bytes to standard output.
  example: mmcat disk.E01 2 > volume.raw
  flags: {-t: the kind of partition table, -o: the sector at which the table's own volume starts}
  caveats: ["The number is the row in the output of mmls, not the system's partition number."]
  corroborate: [the length that mmls gives]
- name: img_stat
  help: -h
  purpose: Gives an image's container format, size and sector size.
  example: img_stat disk.E01
  flags: {-t: print only the format, -i: force the format}
  caveats: ["A container that it does not know is reported as raw.", "A hash that it prints is the stored one, and was not computed again."]
  corroborate: [ewfverify, qemu-img info]
- name: fsstat
  help: -h
  purpose: Describes a file system, with its type, serial number, cluster size and layout.
  example: fsstat -o 2048 disk.E01
  flags: {-o: "the volume's offset in sectors, not an output file", -t: print only the type, -f: force the type}
  caveats: ["An encrypted volume and a wrong offset both fail as an unknown file system."]
  corroborate: [the volume serial numbers in shortcuts and Prefetch files]
- name: fls
  help: -h
  purpose: Lists the names in a file system, deleted ones too, or writes them as a body file.
  example: 'fls -r -m C: -o 2048 disk.E01 > body.txt'
  flags: {-o: "the volume's offset in sectors, not an output file", -r: descend into folders, -p: print whole paths, -d: deleted names only, -m: "write a body file, with this prefix on each path", -l: add times and sizes}
  caveats: ["A name marked (realloc) points at an entry that another file now uses, so its times and content are not its own.", "It does not descend into deleted folders."]
  corroborate: [istat on the entry, the USN journal]
- name: icat
  help: -h
  purpose: Writes a file's content to standard output, by its entry number.
  example: icat -o 2048 disk.E01 0 > MFT
  flags: {-o: "the volume's offset in sectors, not an output file", -r: try to recover a deleted file, -s: include the slack, -h: leave out the holes of a sparse file}
  caveats: ["A deleted file's clusters may hold another file's data by now, and no warning says so.", "An alternate data stream needs the whole address, such as 64-128-5."]
  corroborate: [blkstat on its clusters, a hash recorded by Amcache or Sysmon]
- name: istat
  help: -h
  purpose: Shows one entry's times, attributes and clusters.
  example: istat -z UTC -o 2048 disk.E01 5
  flags: {-o: the volume's offset in sectors, -z: the time zone, -r: show runs in place of every cluster}
  caveats: ["Without -z, times are in the zone of the examiner's machine.", "Any program can set the $STANDARD_INFORMATION times; installers and archivers do so innocently."]
  corroborate: [the $FILE_NAME times, the USN journal]
- name: ifind
  help: -h
  purpose: Finds the entry that has a given path or that owns a given cluster.
  example: ifind -o 2048 -n Windows/System32/config/SYSTEM disk.E01
  flags: {-n: look up a path, -d: look up a cluster, -a: "all entries, not only the first", -o: the volume's offset in sectors}
  caveats: ["A deleted entry may still claim a cluster that a live file has since taken."]
  corroborate: [ffind, istat]
- name: ffind
  help: -h
  purpose: Finds the names that point at an entry.
  example: ffind -a -o 2048 disk.E01 64
  flags: {-a: every name, -d: deleted names only, -o: the volume's offset in sectors}
  caveats: ["Hard links give one file several names, and only the first is shown without -a."]
  corroborate: [istat]
- name: ils
  help: -h
  purpose: Lists metadata entries, by default those of deleted files.
  example: ils -m -o 2048 disk.E01
  flags: {-e: every entry, -p: entries that no name points at, -m: write a body file, -o: the volume's offset in sectors}
  caveats: ["Entries are soon used again, so a missing one proves nothing."]
  corroborate: [fls -d, the USN journal]
- name: blkls
  help: -h
  purpose: Writes a volume's unallocated clusters to standard output, for carving.
  example: blkls -o 2048 disk.E01 > free.raw
  flags: {-s: slack only, -a: allocated clusters, -e: every cluster, -o: the volume's offset in sectors}
  caveats: ["Offsets in the output are not offsets in the image; blkcalc converts them.", "TRIM often leaves an SSD's free space all zeros."]
  corroborate: [blkcalc and then ifind]
- name: blkcat
  help: -h
  purpose: Writes given clusters of a volume to standard output.
  example: blkcat -h -o 2048 disk.E01 4 1
  flags: {-h: as a hex dump, -a: as text, -o: the volume's offset in sectors}
  caveats: ["Addresses count clusters, while -o counts sectors."]
  corroborate: [ifind -d for the owner]
- name: tsk_recover
  help: -h
  purpose: Copies files out of an image into a folder, by default only the deleted ones.
  example: tsk_recover -e -o 2048 disk.E01 files
  flags: {-e: all files, -a: live files only, -d: start at this folder's entry, -o: "the volume's offset in sectors, not an output folder"}
  caveats: ["The copies carry the time of copying.", "A recovered file may be partly overwritten."]
  corroborate: [istat for the original times, file on each copy]
- name: tsk_gettimes
  help: -h
  purpose: Writes a body file for every file system in an image.
  example: tsk_gettimes disk.E01 > body.txt
  flags: {-m: add each file's MD5, -s: the clock's error in seconds}
  caveats: ["FAT keeps local time with no zone."]
  corroborate: [fls -m on each volume]
- name: mactime
  category: timeline
  help: -x
  purpose: Sorts a body file into a timeline.
  example: mactime -b body.txt -d -y
  flags: {-b: the body file, -d: write CSV, -y: write ISO 8601 times in UTC, -z: "the time zone, which -y ignores"}
  caveats: ["Times are cut to seconds, which hides both the order of events and the zeroed fractions that some timestomping leaves.", "A file keeps only the latest of each of its times."]
  corroborate: [the USN journal, event logs]
- name: usnjls
  help: -h
  purpose: Lists the NTFS change journal straight from an image.
  example: usnjls -l -o 2048 disk.E01 ENTRY
  flags: {-l: every field, -m: write for a timeline, -o: the volume's offset in sectors}
  caveats: ["Records hold a name and a parent's number, but no path and no process.", "The journal wraps, often within days."]
  corroborate: [the MFT, Sysmon events 11 and 23]
- name: sigfind
  help: " "
  purpose: Finds sectors that hold given bytes at a given offset, such as lost boot sectors.
  example: sigfind -t ntfs disk.raw
  flags: {-t: a known signature, -o: the offset within each block, -b: the block size, -l: the bytes are little-endian}
  caveats: ["Two bytes match by chance once in 65,536 random sectors."]
  corroborate: [fsstat at the sector found]
- name: hfind
  category: hashing
  help: -h
  purpose: Looks hashes up in an indexed list, such as the NSRL.
  example: hfind -f hashes.txt known.md5
  flags: {-i: build the index for this kind of list, -f: read the hashes from a file, -q: print only 1 or 0}
  caveats: ["The index is written beside the list.", "A known file is not a harmless one: the NSRL holds hacking tools too."]
  corroborate: [the file's path and signature]
- name: ewfinfo
  help: -h
  purpose: Prints what an E01 image records about its acquisition.
  example: ewfinfo disk.E01
  flags: {-e: the sectors that could not be read, -i: the acquisition's details, -m: the medium's details, -d: the date format}
  caveats: ["Names and notes are whatever the person acquiring typed.", "It prints the stored hash without checking it."]
  corroborate: [ewfverify, the acquisition log]
- name: ewfverify
  help: -h
  purpose: Hashes the content of an E01 image and compares that with the hash stored in it.
  example: ewfverify -d sha256 disk.E01
  flags: {-d: compute this hash besides MD5, -l: write a log to this file, -q: print less}
  caveats: ["The hash is of the disk inside, so it differs from that of the .E01 file.", "A match shows that the image is whole, not that nobody made it anew."]
  corroborate: [the hash in the chain of custody]
- name: ewfexport
  help: -h
  purpose: Converts an E01 image to raw, or to another EWF layout.
  example: ewfexport -u -f raw -t disk disk.E01
  flags: {-t: "the output's name, or - for standard output", -f: the output's format, -u: ask no questions, -o: the first byte, -B: the number of bytes}
  caveats: ["Without -u it waits for answers.", "The output takes the disk's full size."]
  corroborate: [the output's MD5 against ewfinfo]
- name: ewfmount
  help: -h
  purpose: Shows an E01 image as a raw file, through FUSE.
  example: ewfmount disk.E01 mountpoint
  flags: {-f: show a raw disk or logical files, -X: options for FUSE}
  caveats: ["The sandbox forbids mounting. The Sleuth Kit and Daubert read E01 images directly."]
  corroborate: [ewfverify]
- name: vshadowinfo
  help: -h
  purpose: Lists the shadow copies of an NTFS volume, with their creation times.
  example: vshadowinfo -o 1048576 disk.raw
  flags: {-o: the volume's offset in bytes, -a: add the allocation of blocks}
  caveats: ["It needs a raw image.", "Since Windows 8 a copy made for System Restore may hold users' files only in part."]
  corroborate: [volsnap events in the System log]
- name: bdeinfo
  help: -h
  purpose: Describes a BitLocker volume and its key protectors.
  example: bdeinfo -o 1048576 disk.raw
  flags: {-o: the volume's offset in bytes, -r: the recovery password, -p: the password, -s: the startup key's file}
  caveats: ["A password on the command line is written to the case's ledger."]
  corroborate: [the protector's id in the directory that escrows recovery keys]
- name: qemu-img
  help: --help
  purpose: Describes and converts virtual disks.
  example: qemu-img convert -f vmdk -O raw disk.vmdk disk.raw
  flags: {-f: the input's format, -O: the output's format, -p: show progress}
  caveats: ["An image can name any file as its backing file, and convert will read that.", "check -r, commit, rebase and resize change the image."]
  corroborate: [qemu-img compare, mmls on the result]
- name: disktype
  purpose: Recognises the partition tables, file systems and boot code in an image.
  example: disktype disk.raw
  caveats: ["It goes by signatures, so remains of an earlier format show beside the present one."]
  corroborate: [mmls, fsstat]
- name: dc3dd
  help: --help
  purpose: Copies a device or file, hashing as it goes.
  example: dc3dd if=disk.raw hof=copy.raw hash=sha256 log=copy.log
  flags: {if=: the input, of=: the output, hof=: an output that is read back and verified, hash=: the algorithm, log=: the log file, wipe=: overwrite this device}
  caveats: ["Swapping if= and of= destroys the source.", "Unreadable sectors become zeros; only the log says so."]
  corroborate: [a second hash by another program]
- name: photorec
  category: carving
  help: --help
  purpose: Carves files out of an image by their content, with no need of a file system.
  example: photorec /d carved /cmd disk.raw search
  flags: {/d: "the output folder's name, to which it adds .1, .2 and so on", /log: write photorec.log in the working folder}
  caveats: ["Without /cmd it is interactive.", "Carved files have no path or file system times, and a fragmented one may hold another's data.", "Over a whole volume it also returns live files, so a carved file need not have been deleted."]
  corroborate: [ifind on the offsets in its report.xml, hashes of live files]
- name: testdisk
  help: --help
  purpose: Finds lost partitions and repairs partition tables and boot sectors.
  example: testdisk /list disk.raw
  flags: {/list: print the partitions and exit, /log: write testdisk.log in the working folder}
  caveats: ["Its menus write to the image. Repair a copy."]
  corroborate: [sigfind, fsstat at the offset found]
- name: foremost
  help: -h
  purpose: Carves files by their headers, footers and inner structure.
  example: foremost -t jpg,pdf -i free.raw -o carved
  flags: {-i: the input, -o: an empty output folder, -t: the types to carve, -w: write only the audit file, -q: look only at the start of each sector}
  caveats: ["It takes a file to be in one piece.", "It reads raw data, so it finds little in an E01."]
  corroborate: [the offsets in audit.txt, photorec]
- name: scalpel
  help: -h
  purpose: Carves files by the headers and footers in a configuration file.
  example: scalpel -c scalpel.conf -o carved free.raw
  flags: {-c: the configuration, -o: an empty output folder, -p: only list what would be carved, -b: keep files that have no footer}
  caveats: ["The stock configuration has every type turned off.", "It does not check that what it carved is a valid file."]
  corroborate: [file on each result, foremost]
- name: bulk_extractor
  package: bulk-extractor
  category: carving
  purpose: Scans any data for addresses, URLs, card numbers and other features, inside compressed data too.
  example: bulk_extractor -o features disk.E01
  flags: {-o: the output folder, -e: turn a scanner on, -x: turn a scanner off, -E: run only this scanner, -R: scan a folder's files}
  caveats: ["A feature has an offset but no owner or time; many come from software's own files and from antivirus signatures."]
  corroborate: [ifind on the offset, browser history]
