title: LSASS looked up or dumped with a debugging tool
id: 46afc3a6-9951-4965-8df9-83fdf783e866
description: A command finds LSASS's process id or points a debugger at it, the step before its memory is dumped.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003.001, attack.t1057]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith:
        ['\findstr.exe', '\find.exe', '\tasklist.exe', '\adplus.exe', '\cdb.exe', '\ntsd.exe', '\windbg.exe', '\dump64.exe',
         '\dumpminitool.exe', '\createdump.exe', '\wmic.exe']
      CommandLine|contains: 'lsass'
    - Image_program: powershell
      CommandLine|contains: 'lsass'
      CommandLine|re|i: '(get-process|\bps|\bgps)\s+(-name\s+)?["\'']?lsass'
    - Image|endswith: '\dumpminitool.exe'
      CommandLine|contains: 'Full'
    - Image|endswith: '\wbadmin.exe'
      CommandLine|contains: 'ntds.dit'
  condition: command
falsepositives:
  - Troubleshooting of logon problems
next_step: Look for a dump file written soon after.
---
title: Hive or memory dump written by a shell or system tool
id: 35c7aae7-bbdc-4184-ab0b-8d7b75cfda33
description: A tool that is used to save credentials wrote a hive or a memory dump into a writable folder.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003.002, attack.t1003.001]
logsource: {product: windows, category: file_event}
detection:
  file:
    - Image_program: [powershell, rundll32.exe, wscript.exe, cscript.exe, rdrleakdiag.exe]
      TargetFilename|endswith: ['.dmp', '.dump']
    - Image|endswith: ['\reg.exe', '\esentutl.exe']
      TargetFilename|endswith: ['.hiv', '.hive', '.save', '\SYSTEM', '\SECURITY']
  place:
    TargetFilename_under: writable
  condition: file and place
falsepositives:
  - Troubleshooting and backups by hand
next_step: Identify the file's content and reset the accounts in it.
---
title: Credential dump file written
id: 4d591b95-d041-49d9-ab99-28219fa2a8a4
description: A file was created with a name that LSASS dumps, exported tickets or password loggers use.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.t1003.001]
logsource: {product: windows, category: file_event}
detection:
  name:
    - TargetFilename|re|i: '\\lsass[^\\]*\.(dmp|dump|zip|bin|rar)$'
    - TargetFilename|endswith: ['.kirbi', '\mimilsa.log', '\kiwissp.log', '\dumpert.dmp', '\mimidrv.sys', '\mimilib.dll', '\wceaux.dll']
  filter_crash:
    Image|endswith: ['\werfault.exe', '\wermgr.exe']
  condition: name and not filter_crash
falsepositives:
  - A crash dump of LSASS taken by support staff
next_step: Secure the file as evidence and check whether it was copied off the host.
---
title: Exit monitor fired for LSASS
id: 4f8c783b-d01c-48a4-aa4e-2fbe86ac3a21
description: Windows reported a monitored exit of LSASS. Tools fake this to make error reporting write a dump of it.
author: Daubert
level: high
tags: [attack.credential-access, attack.t1003.001]
logsource: {product: windows, service: application}
detection:
  report:
    Provider_Name: 'Microsoft-Windows-ProcessExitMonitor'
    EventID: [3000, 3001]
    param1|endswith: '\lsass.exe'
  condition: report
falsepositives:
  - A support engineer investigating LSASS crashes
next_step: Find the dump folder named under SilentProcessExit and examine the process in the event.
---
title: LSASS memory dump requested on a command line
id: 2da06e2b-b91d-4e54-a990-b2a578d2d2d0
description: A command asks for a memory dump of the process that holds logon secrets, or uses a dumping trick that only attackers need.
author: Daubert
level: high
role: anchor
precedence: -1
tags: [attack.credential-access, attack.t1003.001]
logsource: {product: windows, category: process_creation}
detection:
  by_name:
    CommandLine|contains: 'lsass'
    CommandLine|re|i: '(procdump|\s[-/]m[amp]\s|\.dmp|minidump|dumpit|createdump)'
  comsvcs:
    CommandLine|contains: 'comsvcs'
    CommandLine|re|i: '(minidump|#\+?0*24|#-\d+|\sfull)'
  leak_tool:
    CommandLine|contains|all: ['rdrleakdiag', 'fullmemdmp']
  sql_dumper:
    Image|endswith: '\sqldumper.exe'
    CommandLine|contains: ['0x0110', '0x01100:40']
  tracer:
    CommandLine|contains|all: ['tttracer', '-dumpfull']
  filter_error_reporting:
    Image|endswith: ['\werfault.exe', '\wermgr.exe']
  condition: (by_name or comsvcs or leak_tool or sql_dumper or tracer) and not filter_error_reporting
falsepositives:
  - A support engineer debugging LSASS at Microsoft's request
next_step: Find the dump file, check whether it left the host, and reset the accounts that were logged on.
---
title: Full process memory dump taken with ProcDump
id: 102b8688-5def-44f2-b8b7-08b4379047bd
description: ProcDump wrote out a process's whole memory. Given a process id, it can dump LSASS without naming it.
author: Daubert
level: medium
role: administration
tags: [attack.credential-access, attack.t1003.001]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|contains: '\procdump'
    - OriginalFileName: 'procdump'
  full:
    CommandLine|contains|windash: [' -ma ', ' -mp ', ' -mm ']
  condition: tool and full
falsepositives:
  - Developers and support staff debugging a crash
next_step: Resolve the process id to a program and find the dump file.
---
title: Dump of credentials was on the host
id: c45cfba0-31a2-518c-b5cd-52f0ee8bb7fa
description: A file is named like a dump of LSASS or an exported Kerberos ticket, or a copy of the directory database lay in a staging
  folder.
author: Daubert
level: high
tags: [attack.credential-access, attack.t1003.001, attack.t1003.003]
logsource: {product: daubert, category: any_file}
detection:
  dump:
    name|startswith: 'lsass'
    name|endswith: ['.dmp', '.dump', '.zip', '.7z', '.rar']
  tickets:
    name|endswith: ['.kirbi', 'mimilsa.log', 'kiwissp.log']
  database:
    name: 'ntds.dit'
    path_place: ['staging', 'scratch', 'temporary', 'download']
  filter_crash:
    - path|contains: ['\CrashDumps\', '\WER\']
    - name|re|i: '^lsass\.exe\.(\d+|protected)\.'
  condition: (dump or tickets or database) and not filter_crash
falsepositives:
  - A dump that support staff asked for
next_step: Treat the accounts in it as known, and find where the file went.
