- name: vol
  aliases: [vol.py, volatility3]
  purpose: Runs Volatility 3's plugins on a memory image, for processes, connections and injected code.
  example: vol -q --offline -s symbols -f memory.raw windows.pslist
  flags: {-f: the image, -r: the output's format, -o: an existing folder for dumped files, -s: folders of symbols, --offline: fetch no symbols, -p: folders of plugin code to load}
  caveats: ["These options go before the plugin's name.", "The sandbox has no network, so the kernel's symbols must be at hand.", "malfind also reports the code that browsers and .NET compile."]
  corroborate: [psscan against pslist, Prefetch, Sysmon]
- name: aeskeyfind
  help: -h
  purpose: Finds AES key schedules in a memory image.
  example: aeskeyfind -q memory.raw
  flags: {-t: how many wrong bits to tolerate, -q: show no progress}
  caveats: ["It does not say what a key is for, and most belong to TLS."]
  corroborate: [decrypting known data with the key]
- name: yara
  package: yara
  category: malware
  help: --help
  purpose: Matches files against YARA rules.
  example: yara -r -s rules.yar files
  flags: {-r: descend into folders, -s: print the matching strings and offsets, -m: print each rule's metadata, -C: the rules are compiled, -N: do not follow links, -a: give up after so many seconds}
  caveats: ["A match is as good as its rule: antivirus signatures and the page file match many.", "It does not look inside archives or packed programs.", "A number in place of a file scans a process of this machine."]
  corroborate: [the matched strings in context, evidence that the file ran]
- name: densityscout
  purpose: Ranks files by how evenly their bytes are spread, to find packed or encrypted programs.
  example: densityscout -pe -r -p 0.1 -o density.txt files
  flags: {-pe: only files that start as Windows programs do, -r: descend into folders, -p: print at once those under this density, -o: the output file, -s: only these extensions, -m: the measure (ABS or CHI)}
  caveats: ["Low density means high entropy: under 0.1 suggests packing.", "Installers and compressed resources score low too, and much malware is not packed."]
  corroborate: [pescan, yara, the file's signature]
- name: ent
  help: -u
  purpose: Measures a file's entropy and how random its bytes look.
  example: ent sample.bin
  flags: {-t: write CSV, -c: count each byte value}
  caveats: ["Compressed and encrypted data both come near 8 bits a byte; chi-square tells them apart better."]
  corroborate: [file, densityscout]
- name: clamscan
  purpose: Scans files with ClamAV's signatures.
  example: clamscan -r -i files
  flags: {-r: descend into folders, -i: print only detections, -d: the signatures to load, --remove: delete what it detects, --move: move what it detects}
  caveats: ["A file over its size limits can be reported as clean.", "It exits 1 when it detects something."]
  corroborate: [yara, Defender's logs]
- name: readpe
  help: --help
  purpose: Prints a Windows program's headers, sections, imports and exports.
  example: readpe -i sample.exe
  flags: {-H: the headers, -S: the sections, -i: the imports, -e: the exports, -f: the output's format}
  caveats: ["The compile time is easily forged, and in reproducible builds it is a hash.", "An import shows what a program can call, not what it did."]
  corroborate: [Amcache's link date, pescan]
- name: pescan
  help: --help
  purpose: Points out oddities in a Windows program, such as high entropy or TLS callbacks.
  example: pescan -v sample.exe
  flags: {-v: say more, -f: the output's format}
  caveats: ["Honest protected software has the same oddities."]
  corroborate: [yara, readpe]
- name: exiftool
  purpose: Reads the metadata of pictures, documents and programs.
  example: exiftool -a -G1 -json report.docx
  flags: {-a: keep tags that repeat, -G1: name each tag's group, -json: write JSON, -r: descend into folders, -TAG=VALUE: change the file}
  caveats: ["The System group describes this copy of the file, not the original.", "Authors and dates are whatever the writing program stored, often with no time zone."]
  corroborate: [the MFT, shortcuts]
- name: pdfid.py
  purpose: Counts the keywords in a PDF that can make it act, such as /JavaScript and /OpenAction.
  example: pdfid.py invoice.pdf
  flags: {-e: add dates and entropy, -d: write a disarmed copy beside the file}
  caveats: ["It does not look inside object streams, so a count of 0 means little where /ObjStm is not 0."]
  corroborate: [pdf-parser.py]
- name: pdf-parser.py
  purpose: Shows, searches and decodes the objects of a PDF.
  example: pdf-parser.py -O -s JavaScript invoice.pdf
  flags: {-s: search outside streams, -o: "an object's number, not an output file", -f: decode the stream, -d: write the stream to this file, -O: look inside object streams}
  caveats: ["An updated PDF holds several versions of one object."]
  corroborate: [pdfid.py, the processes that the reader started]
- name: hashdeep
  help: -h
  purpose: Hashes a tree of files, or audits it against an earlier list.
  example: hashdeep -r -l -c sha256 files
  flags: {-r: descend into folders, -c: the algorithms, -l: print relative paths, -k: the list of known hashes, -a: audit against that list, -x: print the files that are not in it}
  caveats: ["It covers content alone, not times or alternate streams.", "The order of lines differs between runs."]
  corroborate: [the collector's own hashes]
- name: ssdeep
  help: -h
  purpose: Computes fuzzy hashes, to find files that are nearly the same.
  example: ssdeep -r -d files
  flags: {-r: descend into folders, -d: compare all files with each other, -m: compare with the hashes in this file, -t: print only scores above this}
  caveats: ["A score is no probability, and 100 does not mean identical.", "Small, packed or very unequal files compare badly."]
  corroborate: [SHA-256, shared strings or imports]
- name: file
  help: --help
  purpose: Guesses a file's type from its first bytes.
  example: file -k sample.bin
  flags: {-b: leave out the name, -i: give a MIME type, -k: give every match, -z: look inside compressed files}
  caveats: ["A file can be valid as two types, and a header is easily forged."]
  corroborate: [a parser for that type]
- name: strings
  package: binutils
  category: text
  help: --help
  purpose: Prints the runs of readable characters in a file.
  example: strings -e l -t d sample.exe
  flags: {-e: "the encoding; l is the UTF-16 that Windows uses", -n: the least length, -t: print offsets in this base}
  caveats: ["One run finds either ASCII or UTF-16, so run it twice.", "A string in a file does not show that it was used."]
  corroborate: [network or process logs]
- name: xxd
  package: xxd
  category: text
  help: --help
  purpose: Prints bytes in hexadecimal.
  example: xxd -s 4096 -l 512 Security.evtx
  flags: {-s: the first byte, -l: the number of bytes, -r: turn a dump back into bytes}
  caveats: ["A second file name is an output, and is overwritten."]
  corroborate: [the format's parser at the same offset]
- name: jq
  help: --help
  purpose: Filters and reshapes JSON.
  example: jq -r .time events.jsonl
  flags: {-r: print strings bare, -c: one line for each result, -s: read all input as one list}
  caveats: ["Integers over 2^53, such as FILETIMEs and kernel addresses, may be rounded."]
  corroborate: [the unfiltered line]
- name: sqlite3
  package: sqlite3
  category: text
  help: --help
  purpose: Queries a SQLite database.
  example: sqlite3 -readonly -json History 'select url from urls'
  flags: {-readonly: open without writing, -json: write JSON, -csv: write CSV, -safe: refuse commands that touch other files}
  caveats: ["Opening a database merges its -wal file into it, so query a copy of both.", "immutable=1 ignores the -wal file and with it the newest rows.", "Deleted rows are not shown."]
  corroborate: [hindsight.py, sqlite-carver]
- name: 7z
  help: --help
  purpose: Lists and unpacks archives and many disk images.
  example: 7z x -ofiles collection.7z
  flags: {-o: "the output folder, with no space after it", -p: the password, -slt: list every detail, -y: answer yes to all}
  caveats: ["Times in a ZIP are often local, to two seconds.", "The commands a, d, u and rn change the archive."]
  corroborate: [7z t, the collector's own hashes]
- name: cabextract
  help: --help
  purpose: Lists and unpacks Microsoft cabinet files.
  example: cabextract -d files update.cab
  flags: {-l: list only, -t: test only, -d: the output folder, -F: only names that match}
  caveats: ["A cabinet's times have no zone."]
  corroborate: [7z l]
- name: tshark
  package: tshark
  category: network
  help: -h
  purpose: Decodes a packet capture with Wireshark's dissectors.
  example: tshark -n -r traffic.pcap -Y dns -T fields -e dns.qry.name
  flags: {-r: the capture, -n: look up no names, -Y: a display filter, -T: the output's format, -e: "a field to print, not a command", -z: a statistic, --export-objects: save transferred files, -X: load an extension such as a Lua script}
  caveats: ["Without -r it captures on this machine.", "Protocols are mostly recognised by port; -d corrects that."]
  corroborate: [Sysmon events 3 and 22, firewall logs]
- name: capinfos
  help: --help
  purpose: Gives a capture's period, size and number of packets.
  example: capinfos traffic.pcap
  flags: {-a: the first time, -e: the last time, -c: the number of packets, -l: the length at which packets were cut, -H: the file's hashes}
  caveats: ["Times are shown in this machine's zone, and come from the sensor's clock."]
  corroborate: [an event that a host logged too]
- name: editcap
  help: --help
  purpose: Cuts, splits or converts a capture into a new file.
  example: editcap -c 100000 traffic.pcap part.pcapng
  flags: {-A: keep packets from this time, -B: keep packets before this time, -c: split after so many packets, -F: the output's format, -d: drop duplicates}
  caveats: ["Frames are numbered anew, so cite the original.", "Times without a zone are read in this machine's."]
  corroborate: [capinfos on both files]
- name: mergecap
  help: --help
  purpose: Joins captures in order of time.
  example: mergecap -w all.pcapng first.pcap second.pcap
  flags: {-w: the output, -a: append in place of sorting, -F: the output's format}
  caveats: ["Sensors whose clocks differ give a false order."]
  corroborate: [capinfos on each input]
- name: tcpdump
  package: tcpdump
  category: network
  help: -h
  purpose: Prints or filters the packets of a capture.
  example: tcpdump -n -r traffic.pcap port 53
  flags: {-r: the capture, -w: write matching packets to this file, -c: stop after so many, -z: run a command on each finished file}
  caveats: ["Without -n it looks up every address, which can alert an intruder.", "Without -r it captures on this machine."]
  corroborate: [tshark]
- name: tcpflow
  help: -h
  purpose: Rebuilds each TCP stream of a capture as a file.
  example: tcpflow -r traffic.pcap -o flows
  flags: {-r: the capture, -o: the output folder, -a: also extract what the streams carry, -c: print in place of writing files}
  caveats: ["Lost packets leave holes, and TLS stays encrypted."]
  corroborate: [tshark --export-objects]
- name: ngrep
  help: -h
  purpose: Searches the content of packets for a pattern.
  example: ngrep -q -I traffic.pcap -W byline User-Agent
  flags: {-I: the capture, -O: write matching packets to this file, -i: ignore case, -q: print matches only, -K: send packets that end matching connections}
  caveats: ["It misses text that is split between packets, or compressed."]
  corroborate: [tcpflow and then grep]
- name: nfdump
  help: -h
  purpose: Filters and sums NetFlow records.
  example: nfdump -R flows -s dstip/bytes -n 20
  flags: {-r: one file, -R: a folder of files, -s: rank by this field, -n: how many to rank, -A: sum by these fields}
  caveats: ["Sampled flows miss short connections and understate volume.", "Behind NAT an address is not a host."]
  corroborate: [SRUM, firewall logs]
