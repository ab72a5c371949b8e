- name: MFTECmd
  category: file-system
  purpose: Turns $MFT, $J, $Boot or $SDS into a table.
  example: MFTECmd -f MFT --csv out
  flags: {-f: the input, --csv: the output folder, --csvf: the output's name, --body: a folder for a body file, --bdl: the drive letter for that, --de: show one entry in full, --at: always give the $FILE_NAME times}
  caveats: ["A $FILE_NAME time is left empty where it equals the $STANDARD_INFORMATION one.", "Its timestomping columns are also true of many installed and unpacked files."]
  corroborate: [the USN journal, istat]
- name: EvtxECmd
  category: event-log
  purpose: Turns event logs into one table, with common columns filled by its maps.
  example: EvtxECmd -d Logs --csv out
  flags: {-f: one log, -d: a folder of logs, --csv: the output folder, --inc: only these event ids, --exc: all but these event ids}
  caveats: ["The PayloadData columns mean something else for each event, and are empty without a map. Payload holds the whole event.", "An event id means nothing without its provider."]
  corroborate: [evtxexport, gaps in the record numbers]
- name: AmcacheParser
  category: registry
  purpose: Lists the programs and drivers in Amcache.hve, with their SHA-1.
  example: AmcacheParser -f Amcache.hve -i --csv out
  flags: {-f: the hive, -i: include the files of installed programs, --csv: the output folder, --nl: go on without the transaction logs}
  caveats: ["An entry shows that a file was present, not that it ran.", "The hash covers only about the first 30 MB of a file."]
  corroborate: [Prefetch, Security event 4688, Sysmon event 1]
- name: AppCompatCacheParser
  category: registry
  purpose: Lists the ShimCache of a SYSTEM hive.
  example: AppCompatCacheParser -f SYSTEM --csv out
  flags: {-f: the hive, --csv: the output folder, -c: one control set, --nl: go on without the transaction logs}
  caveats: ["The time is the file's modification time, not a time of running.", "On Windows 10 and later an entry does not prove that the file ran.", "The cache is saved at shutdown, so the last session is missing."]
  corroborate: [Prefetch, Amcache, BAM]
- name: RECmd
  category: registry
  purpose: Searches hives, or extracts many keys at once from a batch file.
  example: RECmd -d config --bn batch.reb --csv out
  flags: {-f: one hive, -d: a folder of hives, --bn: the batch file, --kn: show this key, --csv: the output folder, --nl: go on without the transaction logs}
  caveats: ["Keys have a time of last writing, and values have none.", "Without the .LOG1 and .LOG2 files the newest changes may be missing."]
  corroborate: [rip.pl, Sysmon event 13]
- name: rla
  category: registry
  purpose: Replays a hive's transaction logs into a clean copy, for tools that cannot.
  example: rla -f SYSTEM --out clean
  flags: {-f: one hive, -d: a folder of hives, --out: the output folder}
  caveats: ["The copy is derived: it has another hash, and replay can overwrite deleted keys."]
  corroborate: [the same key in the original hive]
- name: SBECmd
  category: registry
  purpose: Lists the folders that a user browsed, from shell bags.
  example: SBECmd -d hives --csv out
  flags: {-d: a folder that holds UsrClass.dat or NTUSER.DAT, --csv: the output folder}
  caveats: ["A bag shows that the shell handled a folder, not that a file in it was opened.", "Most of its times are the folder's own, not those of the visit."]
  corroborate: [shortcuts, jump lists]
- name: LECmd
  purpose: Decodes shortcuts, with the target's path, times, volume and machine.
  example: LECmd -d Recent --csv out
  flags: {-f: one file, -d: a folder, --csv: the output folder, --all: try files of any extension}
  caveats: ["The source times are those of the .lnk file where it lies now, so copying changes them.", "Saving a file can make a shortcut without anyone opening it."]
  corroborate: [jump lists, RecentDocs, the MFT]
- name: JLECmd
  purpose: Decodes jump lists, which hold the files that each application opened.
  example: JLECmd -d AutomaticDestinations --csv out
  flags: {-f: one file, -d: a folder, --csv: the output folder, --ld: more of each shortcut}
  caveats: ["The application's name is looked up from an id, and may be missing.", "An application writes its custom list itself."]
  corroborate: [shortcuts, Prefetch]
- name: RBCmd
  purpose: Decodes Recycle Bin records into the original path, size and time of deletion.
  example: RBCmd -d Recycle.Bin --csv out
  flags: {-f: one $I or INFO2 file, -d: a folder, --csv: the output folder}
  caveats: ["Shift+Delete and most programs bypass the bin.", "The folder's SID names an account, not a person."]
  corroborate: [the matching $R file, the USN journal]
- name: WxTCmd
  purpose: Turns Windows Timeline's ActivitiesCache.db into tables of the programs and files that a user had open.
  example: WxTCmd -f ActivitiesCache.db --csv out
  flags: {-f: the database, --csv: the output folder, --dt: the format of times, --temp: a writable folder for its copy (from release 2026.10)}
  caveats: ["Releases before 2026.10 open the database in place and merge its -wal file into it. Give them a copy.", "Recent rows may be only in the -wal file, so keep that beside it.", "A row may have been synchronised from another device, and Windows 11 records much less."]
  corroborate: [UserAssist, jump lists, Prefetch]
- name: SQLECmd
  purpose: Recognises known SQLite databases and runs stock queries on them.
  example: SQLECmd -d profile --csv out
  flags: {-f: one database, -d: a folder, --csv: the output folder, --hunt: recognise databases by content and not by name}
  caveats: ["A database that no map fits gives no rows.", "Opening a database can change it, so give it copies."]
  corroborate: [sqlite3 with a query of your own]
- name: bstrings
  category: text
  purpose: Finds ASCII and UTF-16 strings, with stock patterns for addresses, paths and the like.
  example: bstrings -f pagefile.sys --lr ipv4
  flags: {-f: the input, --ls: strings that hold this text, --lr: strings that match this pattern, -m: the least length, --off: add offsets, -o: the output file}
  caveats: ["Version numbers match the pattern for addresses."]
  corroborate: [the bytes around the offset]
- name: rip.pl
  aliases: [regripper]
  help: -h
  purpose: Runs RegRipper's plugins, each of which reports on some keys of a hive.
  example: rip.pl -r SYSTEM -p services
  flags: {-r: the hive, -p: one plugin, -f: a profile of plugins, -a: every plugin for this kind of hive, -d: say whether the hive is dirty, -l: list the plugins}
  caveats: ["It does not replay transaction logs, so a dirty hive lacks its newest changes.", "Debian names the command regripper."]
  corroborate: [RECmd, regfexport]
- name: regfexport
  help: -h
  purpose: Prints the keys and values of a hive.
  example: regfexport -K Select SYSTEM
  flags: {-K: only this key, -c: the code page of ASCII text, -l: write a log to this file}
  caveats: ["It does not replay transaction logs.", "A hive on disk has no CurrentControlSet; the Select key says which one it was."]
  corroborate: [RECmd]
- name: reglookup
  package: reglookup
  category: registry
  help: " "
  purpose: Prints a hive as one line for each key and value, which suits grep.
  example: reglookup -p /Select SYSTEM
  flags: {-p: only under this path, -t: only values of this type, -i: give values their key's time, -s: add owners and permissions}
  caveats: ["With -i a value seems to have a time, but any change to its key sets that.", "Odd bytes and commas are written as %XX."]
  corroborate: [regfexport]
- name: samdump2
  help: -h
  purpose: Extracts local accounts' password hashes from the SYSTEM and SAM hives.
  example: samdump2 SYSTEM SAM
  flags: {-o: the output file, -d: print each step}
  caveats: ["It cannot read the AES format of Windows 10 1607 and later, and prints the empty password's hash instead.", "The hashes are credentials, and a command's output is kept in the case."]
  corroborate: [the password's last change in the SAM]
- name: evtxexport
  help: -h
  purpose: Prints the records of an event log, and can recover some from its slack.
  example: evtxexport -f xml -m all Security.evtx
  flags: {-f: text or xml, -m: "items, recovered or all", -p: where the message files are, -l: write a log to this file}
  caveats: ["The text form numbers the fields and does not name them.", "A recovered record may be a stale copy of a live one."]
  corroborate: [EvtxECmd, evtxinfo for the count]
- name: evtxinfo
  help: -h
  purpose: Counts an event log's records and says whether it is damaged.
  example: evtxinfo Security.evtx
  flags: {-c: the code page of ASCII text}
  caveats: ["A log copied from a running system is normally marked dirty, which is no sign of tampering."]
  corroborate: [Security event 1102 and System event 104]
- name: esedbexport
  help: -h
  purpose: Writes each table of an ESE database, such as SRUM or WebCache, to a file.
  example: esedbexport -t srum SRUDB.dat
  flags: {-t: "the output folder's name, to which it adds .export", -T: only this table, -m: tables or all}
  caveats: ["It does not replay the database's logs.", "SRUM sums by the hour, and its tables refer to programs and users by number."]
  corroborate: [Prefetch, firewall or proxy logs]
- name: sccainfo
  package: libscca-utils
  category: windows
  help: -h
  purpose: Prints a Prefetch file's run count, last run times and loaded files.
  example: sccainfo CMD.EXE-4A81B364.pf
  flags: {-v: explain on standard error}
  caveats: ["Only the last eight runs have times, and only one before Windows 8.", "Servers have Prefetch off by default, so its absence says little."]
  corroborate: [Security event 4688, Sysmon event 1, BAM]
- name: lnkinfo
  package: liblnk-utils
  category: windows
  help: -h
  purpose: Prints one shortcut's target, arguments, times and volume.
  example: lnkinfo report.lnk
  flags: {-c: the code page of ASCII text}
  caveats: ["The times are the target's, as of the shortcut's last update; a crafted shortcut can hold any."]
  corroborate: [LECmd, the MFT]
- name: hindsight.py
  aliases: [hindsight]
  purpose: Puts a Chromium profile's history, downloads, cookies, cache and storage on one timeline.
  example: hindsight.py -i Default -o chrome -f jsonl -l hindsight.log --temp_dir copies
  flags: {-i: the profile's folder, -o: the output's name without extension, -f: the output's format, -t: the time zone shown, -l: the log file, --temp_dir: where it copies databases to, --nocopy: open the databases in place}
  caveats: ["By default the log and the copies go beside the program, where the sandbox cannot write.", "A visit may be a redirect or be synchronised from another device.", "History is kept for about 90 days, and private windows leave none."]
  corroborate: [Zone.Identifier streams, proxy and DNS logs]
- name: pffexport
  help: -h
  purpose: Writes the messages and attachments of a PST or OST file to folders.
  example: pffexport -m all -t mail outlook.ost
  flags: {-t: the output folder's name, -m: "items, recovered or all", -f: the format of bodies}
  caveats: ["An OST holds only what was synchronised.", "Attachments come out as they were, malware included."]
  corroborate: [the mail server's message trace]
- name: readpst
  help: -h
  purpose: Converts a PST file to mbox or to one file for each message.
  example: readpst -e -D -o mail archive.pst
  flags: {-o: an existing output folder, -e: one .eml file a message, -D: include deleted items, -r: keep the tree of folders}
  caveats: ["Messages are rebuilt from their properties, so their DKIM signatures rarely hold."]
  corroborate: [pffexport]
- name: log2timeline.py
  aliases: [log2timeline]
  purpose: Runs Plaso's parsers over an image or folder, into a storage file.
  example: log2timeline.py --unattended --partitions all --vss-stores none --storage-file host.plaso disk.E01
  flags: {--storage-file: the output, --parsers: which parsers to run, --partitions: which partitions, --vss-stores: which shadow copies, --unattended: ask no questions}
  caveats: ["A whole disk takes hours.", "Files that it failed on show only in pinfo's warnings."]
  corroborate: [a dedicated parser for each event that matters]
- name: psort.py
  aliases: [psort]
  purpose: Sorts, filters and exports the events in a Plaso storage file.
  example: psort.py -o json_line -w events.jsonl host.plaso
  flags: {-o: "the output's format, not a path", -w: an output file that does not exist yet, --slice: only the minutes around this time}
  caveats: ["The l2tcsv format cuts times to seconds.", "One record gives several events, which do not corroborate each other."]
  corroborate: [the original artifact]
