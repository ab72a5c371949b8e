# Coreutils, text tools, hashing and archives.
? >-
  cat tac rev nl head tail wc od hexdump hd cmp comm fold fmt expand unexpand pr base32 base64 basenc sum cksum md5sum sha1sum
  sha224sum sha256sum sha384sum sha512sum shasum b2sum b3sum crc32 xxhsum zcat bzcat xzcat zstdcat lz4cat zipinfo lsar tsort ent
: {harmless: all}
basename dirname seq expr sleep yes tr numfmt factor cal uname whoami id nproc arch uptime free locale bc: {style: plain, operands: text}
ls dir stat du df readlink realpath lsattr getfacl namei: {operands: list, text: --format --printf --time-style --exclude, harmless: all}
getfattr: {operands: list, text: -n -e -m, harmless: all}
tree:
  operands: list
  text: -L -P -I -H -T
  write: -o
  alters: -R
  harmless: -acdfghilnpqrstuvxCDFJNQUX --du --si --inodes --prune --dirsfirst --noreport --timefmt --filelimit
date:
  operands: text
  text: -d --date
  optional: -I
  read: -f --file
  list: -r --reference
  alters: -s --set
  forbid: ^[0-9]{8,12}(\.[0-9]{2})?$
  hint: to convert a time, use date -u -d @SECONDS or -d YYYY-MM-DD
  harmless: all
cut: {text: -d -f -c -b --delimiter --fields --output-delimiter, harmless: all}
paste: {text: -d --delimiters, harmless: all}
join: {text: -t -e -o -1 -2 -j -a -v, harmless: all}
column: {text: -s -o -c -N --separator --output-separator, harmless: all}
strings srch_strings: {text: -n -t -e -s --bytes --radix --encoding, disks: true, harmless: all}
file:
  text: -e -F -P
  read: -m -f
  modes: [{when: -C --compile, here: true}]
  harmless: -bhiklnrszELNZ --brief --mime --mime-type --mime-encoding --extension --keep-going --dereference --special-files --uncompress
diff: {text: -I -x -U -C -W -F --label --exclude, harmless: all}
grep egrep fgrep zgrep zegrep zfgrep bzgrep xzgrep:
  operands: script read
  script: -e --regexp
  script_file: -f --file
  text: -A -B -C -m -d -D --include --exclude --exclude-dir --label --max-count --context --after-context --before-context
  modes: [{when: -r -R --recursive --dereference-recursive, searches: true}]
  harmless: all
rg:
  operands: script read
  searches: true
  script: -e --regexp
  script_file: -f --file
  text: >-
    -A -B -C -m -g -t -T -E -j -M -r --glob --iglob --type --encoding --replace --max-count --max-depth --context --color --sort
    --max-columns --max-filesize --after-context --before-context --type-not
  runs: --pre --hostname-bin
  modes: [{when: --files, operands: list}]
  harmless: >-
    -abchilnopqsuvwxzFHILNPSUV --text --binary --hidden --no-ignore --ignore-case --smart-case --fixed-strings --word-regexp
    --invert-match --only-matching --count --count-matches --files-with-matches --files-without-match --line-number --no-line-number
    --with-filename --no-filename --heading --no-heading --byte-offset --multiline --pcre2 --search-zip --json --null --stats
    --no-messages
sed:
  language: sed
  operands: script read
  script: -e --expression
  script_file: -f --file
  optional: -i --in-place
  text: -l --line-length
  forbid: ^(-[a-zA-Z]*i|--i[a-z-]*=)[^/]*/
  hint: give the script as an argument, and write the result to the work folder with >
  modes: [{when: -i --in-place, operands: script write}]
  harmless: -nrsuzE --quiet --silent --regexp-extended --separate --null-data --posix --sandbox
awk gawk mawk nawk:
  style: ordered
  language: awk
  operands: script read
  script: -e --source
  script_file: -f --file -E --exec
  text: -F -v --field-separator --assign
  runs: -i --include -l --load -D --debug -W
  alters: -o -p -d --pretty-print --profile --dump-variables
  forbid: ^/inet[46]?/
  hint: give the program as an argument, and write the result to the work folder with >
  harmless: -bcnrMNPS --posix --sandbox --csv
jq:
  operands: script read
  language: jq
  script_file: -f --from-file
  pair: --arg --argjson
  pair_read: --slurpfile --rawfile
  text: --indent
  read: -L
  harmless: all
sort:
  text: -k -t -S --key --field-separator --buffer-size --parallel
  write: -o --output -T --temporary-directory
  runs: --compress-program
  harmless: all
uniq: {operands: read write, text: -f -s -w --skip-fields --skip-chars --check-chars, harmless: all}
shuf: {text: -n -i, write: -o --output, harmless: all}
xxd:
  dash: true
  style: exact
  operands: read write
  switch: -ps -b -e -i -p -r -u -a -C -E -d
  text: -c -cols -g -groupsize -l -len -s -seek -o -offset -n -name -R
  disks: true
  harmless: -autoskip -bits -include -plain -revert
iconv: {text: -f -t --from-code --to-code, write: -o --output, harmless: all}
dos2unix unix2dos:
  operands: write
  modes: [{when: -n --newfile, operands: read write}, {when: -i --info, operands: read}]
  forbid: ^(-o|--oldfile)$
  harmless: -b -f -k -m -q -r -s -u -v -ul -ub -ascii -iso
  style: exact
split:
  operands: read into
  here: true
  text: -a -b -C -l -n -t --bytes --lines --number --suffix-length --additional-suffix --line-bytes --separator
  runs: --filter
  harmless: all
xmllint:
  style: words
  text: --xpath --encode
  write: --output -o
  runs: --shell
  network: --loaddtd --valid --noent --xinclude --postvalid --dtdattr --dtdvalid --dtdvalidfpi
  harmless: --format --noout --nonet --html --recover --noblanks --nowarning --c14n --huge
csvcut csvgrep csvlook csvsort csvstat csvjson csvformat csvstack csvjoin in2csv:
  text: -c -C -d -D -m -r -e
  alters: --write-sheets
  harmless: all
pv: {text: -s -L -N -B, write: -o --output -P --pidfile -U --store-and-forward, harmless: -abceflnpqrtW, alters: -R --remote}
openssl:
  style: words
  operands: text read
  needs: x509 pkcs7 pkcs12 asn1parse crl dgst enc base64 md5 sha1 sha256 sha512 version
  hint: only x509, pkcs7, pkcs12, asn1parse, crl, enc, base64 and the digests are allowed
  read: -in
  write: -out -writerand -CAserial
  alters: -CAcreateserial
  runs: -engine -provider -provider-path -config
  harmless: >-
    -noout -text -inform -outform -subject -issuer -dates -serial -fingerprint -pubkey -modulus -ext -nameopt -print-certs -info -nodes
    -nokeys -nocerts -passin -pass -i -dump -offset -length -strparse -md5 -sha1 -sha256 -sha512 -r -hex -binary -d -e -a -base64 -k -iv
    -md -nosalt -nopad -pbkdf2 -iter -rc4 -aes-128-cbc -aes-256-cbc -aes-128-ecb -aes-256-ecb
md5deep sha1deep sha256deep hashdeep: {text: -c -o -j -p -i -I, read: -k -m -x -M -X -f, write: -W, harmless: -abdelnqrstuvwzESZ}
ssdeep: {text: -t, read: -m -k, harmless: all}
rhash:
  write: -o --output -l --log -u --update --bt-batch
  text: -p --printf
  alters: -e --embed-crc --torrent
  harmless: -acrvCHM --all --check --recursive --crc32 --md5 --sha1 --sha256 --sha512 --bsd --simple --sfv --skip-ok

mkdir: {operands: write, text: -m --mode, harmless: all}
touch: {operands: write, text: -d -t --date, list: -r --reference, harmless: all}
truncate: {operands: write, text: -s --size, list: -r --reference, harmless: all}
fallocate: {operands: write, text: -l -o, harmless: all}
tee sponge mkfifo chmod chown chgrp chattr setfacl setfattr: {operands: write, alters: --restore -L, harmless: all}
mktemp: {operands: write, into: -p, needs: -p, alters: --tmpdir -t, hint: use mktemp -p . to stay in the work folder, harmless: all}
rm unlink: {operands: remove, harmless: all}
shred: {operands: write, text: -n -s, harmless: all}
rmdir: {operands: remove, alters: -p --parents, harmless: all}
cp:
  operands: read... target
  target: -t --target-directory
  text: -S --suffix --no-preserve --sparse
  alters: -s --symbolic-link -l --link
  forbid: ^(-[a-zA-Z]*S|--suffix=).*/
  hint: make a real copy, or use the file by its own path
  harmless: all
mv: {operands: remove... target, target: -t --target-directory, text: -S --suffix, harmless: all}
ln link:
  operands: write
  here: true
  write: -t --target-directory
  text: -S --suffix
  alters: -s --symbolic
  hint: 'a link can carry later writes out of the work folder: use the file by its own path, or copy it'
  harmless: all
dd dcfldd dc3dd:
  style: keys
  read: if ifs vf
  write: of ofs hof hofs fhod phod log hlog mlog wipe hwipe hashlog md5log sha1log sha256log sha384log sha512log errlog verifylog
  forbid: ^\w+:=
  disks: true
  harmless: all

gzip gunzip bzip2 bunzip2 pigz unpigz:
  operands: remove
  write_hint: add -c, and redirect the output to the work folder
  text: -S --suffix -p -b
  modes: [{when: -c --stdout --to-stdout -l --list -t --test, operands: read}]
  harmless: -dfknqrvzN --decompress --force --keep --quiet --verbose --fast --best
xz unxz lzma unlzma:
  operands: remove
  write_hint: add -c, and redirect the output to the work folder
  text: -S --suffix -T --threads -C -F -M --check --format --memlimit
  runs: --files --files0
  modes: [{when: -c --stdout --to-stdout -l --list -t --test, operands: read}]
  harmless: -defkqvz --decompress --force --keep --quiet --verbose
zstd unzstd:
  operands: write
  write: -o --output-dir-flat --output-dir-mirror --trace
  runs: --filelist
  alters: --rm --train --train-cover --train-fastcover --train-legacy
  modes: [{when: -c --stdout -l --list -t --test -o, operands: read}]
  harmless: -dfkqrvz --decompress --force --keep --quiet --long --ultra
  text: -T -M
  read: -D
tar bsdtar:
  dash: true
  style: tar
  operands: text
  read: -f --file -X --exclude-from -C --directory
  text: -b -H -K -L -N -V --exclude --strip-components --format --newer --owner --group --mode --mtime
  switch: --checkpoint
  write: -g --listed-incremental --index-file --volno-file
  runs: >-
    -I -F -T --use-compress-program --to-command --checkpoint-action --info-script --new-volume-script --rsh-command --rmt-command
    --files-from -M --multi-volume
  alters: -P --absolute-names --remove-files --transform --xform --one-top-level --absolute-paths --atime-preserve
  forbid: ^(--file=|-\w*f)?[\w.@-]+:[/~\w]
  hint: use plain tar -tf, -xf or -cf on a local file
  modes:
    - {when: -c --create -r --append -u --update -A --catenate --concatenate, operands: read, write: -f --file}
    - {when: --delete, write: -f --file}
    - {when: -t --list -O --to-stdout -d --diff --compare}
    - {when: -x --extract --get, here: true, into: -C --directory}
  harmless: >-
    -ahijkmopvzJSZ --verbose --gzip --bzip2 --xz --zstd --wildcards --no-wildcards --ignore-case --anchored --no-anchored --full-time
    --utc --numeric-owner --no-same-owner --no-same-permissions --preserve-permissions --keep-old-files --skip-old-files --overwrite
    --ignore-zeros --sparse --xattrs --acls --totals --occurrence --warning
unzip:
  operands: read text
  here: true
  into: -d
  text: -P -O -I
  alters: '-: -T'
  forbid: ^-[a-zA-Z]*-[a-zA-Z]
  modes: [{when: -l -t -p -c -v -z -Z, operands: read text}]
  harmless: -abjnoquxCDLU
zip:
  dash: true
  operands: write read
  text: -P -n -t -s -Z
  switch: --test
  write: -O --out --output-file -b --temp-path -lf --logfile-path
  runs: -TT -T --unzip-command -@
  alters: -m --move
  harmless: -gijqruvxyDX
7z 7za 7zr 7zz:
  style: attached
  operands: text read text
  into: -o
  write: -w
  text: -p -t -m -x -i
  alters: -sdel -spf -snld
  runs: -sfx
  forbid: ^-u.*!
  modes: [{when: a u d rn, operands: text write read}, {when: -so}, {when: x e, here: true}, {when: h, operands: text read}]
  switch: -y -r -ao -an -ba -bb -bd -bs -bt -si -slt -scc -scs -scrc -ssc -spd -v
  network: -seml
unrar:
  style: attached
  operands: text read into
  into: -op
  alters: -ad1 -ad2 -ep3 -ilog -ola
  modes: [{when: l lb lt v vb vt t p, operands: text read text}, {when: x e, here: true}]
  switch: -y -r -o+ -o- -inul -idq
  text: -p -x
cabextract:
  here: true
  into: -d --directory
  text: -F --filter -e --encoding
  modes: [{when: -l --list -t --test -p --pipe, operands: read}]
  harmless: -fqsL
