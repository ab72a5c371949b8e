# The Sleuth Kit. Its -o is an offset.
? >-
  mmls mmstat mmcat img_stat img_cat fsstat ils istat icat ffind blkcat blkls blkstat blkcalc jls jcat usnjls pstat tsk_gettimes
  tsk_imageinfo
: {text: -o -f -i -b -z -P -k, disks: true, harmless: all}
fls: {text: -o -f -i -b -m -z -s -P -B -k, disks: true, harmless: all}
ifind: {text: -o -f -i -b -d -n -p -z -P -B, disks: true, harmless: all}
fcat: {operands: text read, text: -o -f -i -b -P -B, disks: true, harmless: all}
tsk_recover: {operands: read... write, text: -o -f -i -b -d -P -B -k, disks: true, harmless: -aevV}
tsk_comparedir: {text: -o -f -i -b -n, disks: true, harmless: all}
tsk_loaddb: {text: -i -b -z, write: -d, needs: -d, hint: name the database with -d in the work folder, disks: true, harmless: -akhvV}
sigfind: {text: -b -o -t, disks: true, harmless: all}
sorter: {text: -o -f -i -b -m, write: -d, disks: true, harmless: -EehlsUvV, read: -a -c -C -n -x}
mactime: {operands: text, read: -b -p -g, text: -z, modes: [{when: -i, operands: text write}], harmless: -dhymV}
hfind: {operands: read text, text: -i, read: -f, switch: -c -a, modes: [{when: -i -c -a, operands: write}], harmless: -eqV}
fiwalk: {write: -X -A -T, runs: -c, alters: -X0, disks: true, harmless: -IgOzMmZxdfv, text: -C -n -G -S, read: -a}
blkid: {text: -o -s -O -S -t -u -n, write: -c --cache-file, alters: -g, disks: true, harmless: -dklpiD --probe}

# libyal
? >-
  ewfinfo evtxinfo evtinfo regfinfo lnkinfo sccainfo esedbinfo pffinfo msiecfinfo olecfinfo vshadowinfo bdeinfo fvdeinfo luksdeinfo
  fsapfsinfo fsextinfo fshfsinfo fsxfsinfo fsfatinfo fsntfsinfo vhdiinfo vmdkinfo qcowinfo smrawinfo vslvminfo vsgptinfo sigscan
: {text: -o -p -r -E -F -f -d, write: -B, disks: true, harmless: -aceikmsvAH}
ewfverify: {text: -d -f -p -A, write: -l, harmless: -qvwx}
evtxexport evtexport regfexport msiecfexport: {text: -c -f -m -t -K, read: -p -r -s -S, write: -l, harmless: -Tv}
ewfexport ewfrecover:
  dash: true
  into: -t
  write: -l
  text: -b -B -c -d -f -o -p -S -A
  needs: -t
  hint: name the target with -t in the work folder
  harmless: -qsuvwx
esedbexport pffexport olecfexport: {here: true, into: -t, write: -l, text: -c -f -m -T, harmless: -dqv}
affinfo affcat: {harmless: all}
qemu-img:
  operands: text read
  text: -f -O -o --output -F -t -l -S -r -m --size --start-offset --max-length
  needs: info convert map compare measure
  hint: only info, convert, map, compare and measure are allowed
  runs: --image-opts --target-image-opts --object
  write: -T --trace
  forbid: ^(nbd|ssh|json|iscsi|rbd):|data_file=
  modes: [{when: convert, operands: text read... write}]
  harmless: -cnpqsCUW --backing-chain --salvage
  read: -B

# Registry, logs and other Windows artifacts
rip regripper: {style: words, read: -r, name: -p -f -plugin -file, text: -s -u, alters: -uP -update, harmless: -a -aT -c -d -g -l}
hivexget hivexml reglookup reglookup-timeline reglookup-recover: {operands: read text, text: -p -t, harmless: all}
ntfsinfo ntfsls dumpe2fs: {harmless: all}
evtx_info evtx_templates lnkparse amcache: {}
ntfscat: {operands: read text, text: -a -n -i, disks: true, harmless: all}
plistutil: {read: -i --infile, write: -o --outfile, text: -f --format, harmless: -d}
evtx_dump: {text: -o --format -t --threads --events, write: -f --output}
analyzemft: {read: -f --file, write: -o --output -b --bodyfile -c --csvtimefile}
usnparser usn: {read: -f --file, write: -o --outfile}
readpst: {here: true, into: -o, write: -d, text: -t -j -a -C -L -c, harmless: -DMSbekmqruw}
rifiuti rifiuti-vista: {write: -o --output, text: -t -l -f, harmless: -nxz --xml --no-heading --localtime}
hindsight: {here: true, read: -i --input -c --cache, into: -o --output, write: -l --log --temp_dir, text: -b -f -t --format --timezone}
? >-
  amcacheparser appcompatcacheparser bstrings evtxecmd jlecmd lecmd mftecmd pecmd rbcmd recentfilecacheparser recmd rla sbecmd
  sqlecmd srumecmd sumecmd wxtcmd
: style: words
  read: -f -d -m -r --bn --maps --fs --fr --appids
  text: --dt --inc --exc --sd --ed --de --do --bdl --kn --vn --sa --sk --sv --ls --lr -k --ds --tdt --ss --base64 --minsize --cp --user
  write: --csv --csvf --json --jsonf --xml --xmlf --html --body --bodyf --dd --dumpto --saveto --out -o
  network: --sync
  forbid: ^@
  hint: give the options on the command line, and have a person update maps and batch files
  harmless: >-
    -q -i --all --mp --nl --debug --trace --dedupe --pretty --ld --fd --withdir --sn --fl --at --fls --blf --fj --met --details --literal
    --nd --regex --recover --ca --cn --nop --co
hayabusa:
  operands: text
  read: -d --directory -f --file -r --rules -c --rules-config -G --GeoIP --geo-ip
  write: -o --output -H --HTML-report --html-report
  text: -m -p -k -t --min-level --profile --keyword --regex
  forbid: ^(update-rules|level-tuning|set-default-profile|config-critical-systems)$
  hint: have a person update or tune the rules
  harmless: >-
    -abenqsvwxACDEFJKLMNOPQRSTUX --no-wizard --clobber --quiet --quiet-errors --verbose --no-color --no-summary --multiline --sort
    --proven-rules --enable-noisy-rules --enable-deprecated-rules --eid-filter --exclude-status --exclude-tag --include-tag --include-eid
    --include-computer --time-offset --timeline-start --timeline-end --output-type --UTC --utc --ISO-8601 --iso-8601 --RFC-3339 --rfc-3339
  here: true
chainsaw:
  operands: text read
  read: -s --sigma -m --mapping -r --rule
  text: -e --regex -t --tau --from --to --timezone --extension --kind --level --status --timestamp --column-width --num-threads
  write: -o --output
  modes: [{when: search, operands: text text read}]
  harmless: -ijq --csv --json --jsonl --log --full --local --metadata --no-banner --skip-errors --load-unknown --ignore-case

# Memory and timelines
vol vol3 volatility volatility3:
  operands: text
  read: -f --file -s --symbol-dirs --single-location --yara-file --yara-compiled-file --strings-file
  text: -r --renderer --pid --offset --key --virtaddr --physaddr --profile --yara-rules --yara-string --filters --name
  switch: --dump
  into: -o --output-dir -D --dump-dir
  write: -l --log --cache-path --save-config --output-file
  runs: -p --plugin-dirs --plugins -c --config -e --extend
  alters: -w --write --clear-cache
  network: -u --remote-isf-url
  needs_unconfined: --offline
  forbid: (?i)^\w*volshell$
  modes:
    - {matching: '(?i)^[^/]*dump[^/]*$|^--(write|record)-config|^--create-bodyfile|(layer|config)writer|module_?extract|recoverfs', here: true}
  harmless: >-
    -hqv --quiet --parallelism --hide-columns --recurse --physical --wide --insensitive --ignore-case --max-size --base --address --pids
    --filter --find --pattern --inode --type --threads --module --full --include-corrupt --show-free --no-registry --decorate-comm
log2timeline:
  here: true
  into: --storage-file --storage_file
  write: >-
    --logfile --log-file --log_file --temporary-directory --temporary_directory --profiling-directory --profiling_directory
    --status-view-file --status_view_file
  read: -f --filter-file --filter_file --file-filter --file_filter --yara-rules --yara_rules
  text: -z --timezone --parsers --partitions --hashers --vss-stores --vss_stores --status-view --status_view --artifact-filters --workers
  modes: [{when: --storage-file --storage_file, operands: read}, {matching: \.(plaso|dump)$, operands: write read}]
  harmless: >-
    -hquV --quiet --unattended --info --no-dependencies-check --status-view-interval --language --process-memory-limit
    --worker-memory-limit --no-vss --vss-only --volumes --volume --credential --codepage --preferred-year --single-process --archives
    --sector-size --artifact-definitions --hasher-file-size-limit
psort psteal:
  operands: read text
  read: --source
  text: >-
    -o --output-format --output_format -z --output-time-zone --output_time_zone --fields --slice --parsers --partitions --status-view
    --status_view
  write: >-
    -w --write --storage-file --storage_file --logfile --log-file --log_file --temporary-directory --temporary_directory
    --status-view-file --status_view_file --profiling-directory --profiling_directory
  network: --server --opensearch-server --opensearch_server --virustotal-api-key --virustotal_api_key --viper-host --nsrlsvr-host
  forbid: ^(\S*=|-o)?(opensearch|elastic|timesketch|nsrlsvr|viper|virustotal)\w*$
  hint: write to a file in the work folder with -w
  modes: [{when: --analysis, operands: write text, here: true}]
  harmless: >-
    -hquV --quiet --unattended --info --no-dependencies-check --status-view-interval --language --process-memory-limit
    --worker-memory-limit --no-vss --vss-only --volumes --volume --credential --codepage --preferred-year --single-process --archives
    --sector-size -a --include-all --dynamic-time --additional-fields --slicer --slice-size --tagging-file --hashers --vss-stores
  here: true
pinfo:
  text: --output-format --output_format --sections --report
  write: -w --write --logfile --log-file --log_file
  harmless: -hv --verbose --compare
image_export:
  here: true
  into: -w --write
  write: --logfile --log-file --log_file
  read: -f --filter-file --filter_file
  text: -x --extensions --names --partitions
  harmless: >-
    -hqu --quiet --unattended --no-vss --vss-stores --volumes --signatures --date-filter --artifact-filters --no-hashes
    --include-duplicates

# Network captures
tshark:
  dash: true
  operands: text
  read: -r --read-file -K -H
  text: >-
    -Y -R -e -E -T -z -c -d -t -u -O -j -J -F -f -S --display-filter -o -s -M -U --read-filter --log-level --log-fatal --log-domains
    --log-debug --log-noisy --export-objects
  switch: -G
  write: -w --export-tls-session-keys --temp-dir --log-file
  runs: -X -C
  network: -i --interface -N -D -L
  needs: -r --read-file -G
  forbid: (?i)nameres\.|_?debug_file|lua_script|extcap\.
  writes_matching: '(?s)^--export-objects=[^,]*,(.+)'
  hint: read a capture with -r FILE, without live capture, name lookups or Lua
  harmless: -lnqxPQV --print --hexdump --color --no-duplicate-keys
tcpdump:
  dash: true
  operands: text
  read: -r -F -V
  text: -c -s -C -G -W -T -E -y -Z
  write: -w
  runs: -z
  network: -i --interface -D
  needs: -r -V
  needs_unconfined: -n
  hint: read a capture with -nr FILE
  harmless: -bdeflqtuvxAKNOSUX# --count --number --print --micro --nano --time-stamp-precision
capinfos captype:
  harmless: -abcdeiklmnoqrstuxyzABCDEFHIKLMNQRST
  write: --log-file
  text: --log-level --log-fatal --log-domains --log-debug --log-noisy
editcap:
  operands: read write text
  text: >-
    -A -B -c -C -D -E -F -i -s -S -t -T -w -a -I -o --seed --inject-secrets --capture-comment --log-level --log-fatal --log-domains
    --log-debug --log-noisy
  dash: true
  harmless: -drvLV --discard-all-secrets --discard-capture-comment
  write: --log-file
mergecap: {dash: true, write: -w --log-file, text: -F -s -I --log-level --log-fatal --log-domains --log-debug --log-noisy, harmless: -avV}
tcpflow:
  operands: text
  here: true
  read: -r -R
  into: -o
  write: -X -w
  text: -e -E -x -S -F -b -d -f -m
  network: -i
  alters: -T
  needs: -r
  hint: read a capture with -r FILE, and run nothing on its flows
  modes: [{when: -c -C, operands: text}]
  harmless: -agpqsvBDIPZ
  forbid: (_cmd|py_\w+)=|^(-[a-zA-Z]*[eE])?python$
ngrep:
  operands: text
  read: -I -F
  write: -O
  text: -W -A -n -c -s -P -S
  network: -d -K
  needs: -I
  hint: read a capture with -I FILE
  harmless: -eilpqtvwxCDNTX
nfdump:
  operands: text
  read: -r -R -M -f -C -G -v -E
  write: -w
  text: -o -s -n -c -t -A -O
  alters: -i -J -j
  network: -D
  harmless: -abgqyzBINTXZ
zeek:
  operands: runs
  here: true
  read: -r --readfile -s --rulefile
  text: -f
  write: -w -U -t --writefile --status-file --tracefile -H --save-seeds
  runs: -e --exec -p --prefix -d --debug-script -X --zeekygen -j --jobs
  network: -i --iface -F --force-dns -P --prime-dns
  needs: -r --readfile
  hint: read a capture with -r FILE and no scripts
  harmless: -abCDQ --no-checksums --bare-mode
zeek-cut: {operands: text, harmless: -cCdmMnu, text: -F -D -U}

# Carving, scanning and documents
bulk_extractor: {write: -o, text: -e -E -x -f -j -S -G -g -Y -M -C, read: -F -r -w -b, runs: -P, switch: -R, disks: true}
foremost: {here: true, into: -o, read: -i -c, text: -t -b -k -s, disks: true, harmless: -adqvwQT}
scalpel: {here: true, into: -o, read: -i -c, disks: true, harmless: -bdnpruvO, write: -t, text: -m -q -s}
photorec: {style: slashes, here: true, into: /d, write: /logname, read: /cmd, switch: /log /debug, operands: text, disks: true}
binwalk:
  into: -C --directory
  write: -f --log
  text: -y -x -o -l -R -d -j -n
  runs: -D --dd
  modes: [{when: -e --extract -z --carve -J --save, here: true}]
  harmless: -bcqrtvABEIMNWXZ --signature --entropy --opcodes --matryoshka --quiet --term
  read: -m --magic
yara yara64 yr:
  text: -d -t -i -p -a -l -z --define --tag --identifier --threads --timeout
  forbid: ^(fmt|fix|compile)$
  harmless: >-
    -cefgmnrswCDLNS --count --recursive --fast-scan --negate --no-warnings --no-follow-symlinks --compiled-rules --scan-list --print-meta
    --print-strings --print-tags --print-namespace
yarac: {operands: read... write, text: -d --define --max-strings-per-rule, harmless: -w --no-warnings --fail-on-warnings}
clamscan:
  read: -d --database -f --file-list
  write: -l --log --copy --tempdir
  alters: --remove --move
  hint: scan only, or keep a copy with --copy=FOLDER
  harmless: >-
    -airovz --recursive --infected --no-summary --quiet --stdout --allmatch --detect-pua --max-filesize --max-scansize --exclude --include
  runs: --bytecode-unsigned
densityscout: {style: words, write: -o, text: -s -p -l -g, harmless: -pe -r}
exiftool:
  style: words
  text: -d -dateformat -c -p -x -ext -charset -lang -sep -i -fileorder
  runs: -if -if1 -if2 -if3 -if4 -if5 -config -@ -api -execute -stay_open -use -userparam
  alters: -w -w! -w+ -textout -tagout -o -out -srcfile -efile
  forbid: (?i)[$@]\{[^}]*;|^-[\w:-]*(filename|directory|hardlink|symlink|testname)#?[+^-]?[=<]|>[\w:-]*(filename|directory|link)#?$|^-(w|textout|tagout|efile|if|execute)[\d!+]+$
  hint: print the tags, and filter or save them with the shell
  modes:
    - {matching: '(?i)^-[^=<]*[=<]|^-(tagsfromfile|addtagsfromfile|geotag|overwrite_original|delete_original|restore_original)', operands: write}
  harmless: all
sqlite3:
  style: words
  language: sqlite
  write_hint: add -readonly, or copy the database to the work folder
  script: -cmd
  text: -separator -newline -nullvalue -vfs -mmap -maxsize
  runs: -init -nonce -unsafe-testing
  switch: -readonly -safe
  hint: pass the SQL as an argument
  harmless: >-
    -header -noheader -csv -json -line -list -column -box -table -tabs -markdown -html -quote -ascii -batch -bail -echo -nofollow -version
    -help
  pair: -lookaside -pagecache
  forbid: ^--?A
oleid olemeta oletimes oledir olemap mraptor pdfinfo pdffonts readelf size readpe pescan pehash pestr: {harmless: all}
nm: {harmless: all, runs: --plugin, forbid: ^@}
trid diec: {}
olevba:
  text: -z -p -f -l
  harmless: >-
    -acdjrt --analysis --code --decode --deobf --reveal --json --triage --detailed --attr --relaxed --hex --show-pcode --no-pcode --no-xlm
  write: --decrypted_dir
oleobj rtfobj: {into: -d, text: -l -s -z -f, operands: write, modes: [{when: -d, operands: read}], harmless: -rv}
oledump emldump base64dump:
  text: -s --select -n -C -E -f
  runs: -p --plugins --plugindir -D --decoders --decoderdir -P --preprocess --postprocess
  forbid: ^@
  harmless: -acdeijqruvxAHIMSTV --dump --vbadecompress --vbadecompresscorrupt --decompress --storages --jsonoutput --yarastrings
  read: -y --yara
pdfid:
  write: -o --output
  runs: -p --plugins -S --select
  modes: [{when: -d --disarm, operands: write}]
  forbid: ^@
  harmless: -aeflnsv --all --extra --force --nozero
pdf-parser:
  text: -s -o -r -t -e -k --search --object --searchstream --reference --type --key
  write: -d --dump -x --extract
  runs: --decoders --decoderdir
  harmless: -acfjnvwHO --filter --raw --stats --objstm --content --hash --regex --unfiltered
  read: -y --yara
pdftotext:
  dash: true
  write_hint: name an output after the PDF (- prints it)
  style: exact
  operands: read... write
  text: -f -l -r -x -y -W -H -enc -eol -upw -opw -fixed -colspacing
  harmless: -layout -raw -nodiag -htmlmeta -tsv -nopgbrk -bbox -bbox-layout -cropbox -q
objdump: {text: -j -M -m -b, runs: --plugin, harmless: all, forbid: ^@}
capa: {read: -r --rules -s --signatures, text: -t -f -b, harmless: -jqv}
floss: {text: -n -f --only --no, harmless: -jqv}
last lastb: {operands: text, read: -f --file, text: -n -s -t, network: -d --dns, harmless: all}
utmpdump: {write: -o --output, harmless: -fr}
journalctl:
  operands: text
  read: -D --directory --file --root
  text: -u -o -S -U -p -n -g -t --unit --output --since --until --grep --cursor -F --field
  write: --cursor-file
  alters: >-
    --rotate --flush --sync --vacuum-size --vacuum-time --vacuum-files --setup-keys --update-catalog --relinquish-var
    --smart-relinquish-var --image
  needs: --file -D --directory --root
  hint: read a journal from the evidence with --file or -D
  harmless: >-
    -abeklmqrx --all --utc --no-pager --no-hostname --reverse --quiet --merge --dmesg --list-boots --boot --header --verify --lines
    --priority --identifier --facility --output-fields
ausearch aureport:
  style: exact
  operands: text
  read: -if --input
  write: --checkpoint
  needs: -if --input
  hint: read a log from the evidence with -if
  harmless: all
