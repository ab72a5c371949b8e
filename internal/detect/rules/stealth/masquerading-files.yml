title: Shell wrote a program into a Windows folder
id: 11617990-f3d4-4182-9460-0da2df31baeb
description: A shell or a user's program put an executable directly in the Windows or System32 folder, where it looks as if it belongs.
author: Daubert
level: medium
tags: [attack.stealth, attack.command-and-control, attack.t1036.005, attack.t1105]
outcome: dropped
logsource: {product: windows, category: file_event}
detection:
  file:
    TargetFilename|re|i: '^[a-z]:\\Windows\\(System32\\|SysWOW64\\)?[^\\]+\.(exe|dll)$'
  by:
    - Image_program: [shell, script_host, wusa.exe]
    - Image_under: [staging, scratch, '\Desktop\']
  filter_sysmon:
    TargetFilename|contains: '\Sysmon'
  condition: file and by and not filter_sysmon
falsepositives:
  - Administrators installing tools by hand
  - Driver installers
next_step: Check the file's signature and whether it ran.
---
title: File with a system program's name lay in the wrong folder
id: e8b5ca71-2561-532c-9b1b-225120c8869f
description: A file bears the name of a core part of Windows, or a misspelling of one, in a folder where Windows keeps no copy of it.
author: Daubert
level: high
tags: [attack.stealth, attack.t1036.005]
logsource: {product: daubert, category: any_file}
detection:
  file:
    name|endswith: '.exe'
    path_masquerade: true
  condition: file
falsepositives:
  - A copy that someone made to examine it
next_step: Collect the file or look up its hash, and check Prefetch for whether it ran.
---
title: Program lay in a staging folder
id: 6d0a73ef-2442-5454-9877-e1f28fbfdeb1
description: Windows took stock of a program without a publisher in a folder that anyone can write to and no installer uses.
author: Daubert
level: medium
tags: [attack.stealth, attack.command-and-control, attack.t1036, attack.t1105]
logsource: {product: daubert, category: amcache}
detection:
  file:
    entry_type: 'file'
    name|endswith: '.exe'
    path_place: 'staging'
  filter_named:
    publisher|exists: true
  filter_deleted:
    path|contains: '\$Recycle.Bin\'
  condition: file and not 1 of filter_*
falsepositives:
  - A portable program that users share
next_step: Look up the hash, and check Prefetch for whether it ran.
---
title: Program with a one-letter name lay in a temporary folder
id: 1bc47fae-0064-5e97-b268-63320cfa1ab4
description: Intruders shorten the names of the tools that they copy in. This shows that the file was there, not that it ran.
author: Daubert
level: medium
tags: [attack.stealth, attack.command-and-control, attack.t1036, attack.t1105]
logsource: {product: daubert, category: any_file}
detection:
  file:
    name|endswith: '.exe'
    name|re|i: '^[a-z0-9]\.exe$'
    path_place: ['scratch', 'staging']
  condition: file
falsepositives:
  - A developer's test program
next_step: Collect the file or look up its hash, and check Prefetch for whether it ran.
---
title: Dual-use tool was renamed
id: 75770d96-8eb0-5541-af74-33337086c4eb
description: A program's own version information names a tool that intruders favour, and its file has another name.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1036.003]
logsource: {product: daubert, category: any_original_name}
detection:
  tool:
    original_name|startswith:
      ['psexec', 'psexesvc', 'procdump', 'mimikatz', 'rubeus', 'adfind', 'rclone', 'plink', 'sdelete', 'nircmd', 'paexec']
  filter_same:
    name|contains: ['psexe', 'procdump', 'mimikatz', 'rubeus', 'adfind', 'rclone', 'plink', 'sdelete', 'nircmd', 'paexec']
  filter_installed:
    path_place: 'installed'
  filter_deleted:
    name|startswith: '$R'
  condition: tool and not 1 of filter_*
falsepositives:
  - A product that bundles the tool under its own name
next_step: Check Prefetch for when the file ran, and what ran with it.
---
title: Program poses as a document
id: 9b75052f-e1d4-54e3-b9b7-31c760b32ba3
description: A program or script has a document's extension before its own, or a character that reverses its name.
author: Daubert
level: medium
tags: [attack.stealth, attack.execution, attack.t1036.007, attack.t1204.002]
logsource: {product: daubert, category: any_file}
detection:
  double:
    name|endswith: ['.exe', '.scr', '.pif', '.com', '.vbs', '.hta', '.bat', '.cmd']
    name|contains: ['.pdf.', '.doc.', '.docx.', '.xls.', '.xlsx.', '.jpg.', '.png.', '.txt.', '.rtf.']
    name|re|i: '\.(pdf|docx?|xlsx?|jpg|png|txt|rtf)\.\w{3}$'
  reversed:
    name|contains: "\u202E"
    name|endswith: ['.exe', '.scr', '.com', '.vbs', '.js', '.hta', '.lnk']
  filter_installed:
    path_place: ['installed', 'system']
  condition: (double or reversed) and not filter_installed
falsepositives:
  - A self-extracting archive of a document
next_step: Find how the file arrived and whether it ran.
---
title: Windows program's name given to a file in a writable folder
id: a67dd179-5c87-474c-8616-d4661d7137f1
description: A file outside the Windows folder was named like a core Windows program, or named to look like a document.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1036.005]
logsource: {product: windows, category: file_event}
detection:
  name:
    - TargetFilename|endswith:
        ['\svchost.exe', '\lsass.exe', '\csrss.exe', '\smss.exe', '\services.exe', '\winlogon.exe', '\wininit.exe', '\spoolsv.exe',
         '\taskhostw.exe', '\dllhost.exe', '\rundll32.exe', '\lsm.exe']
      TargetFilename_under: writable
    - TargetFilename|endswith: ['.exe', '.scr', '.hta', '.js', '.vbs']
      TargetFilename|re|i: '\.(pdf|docx?|xlsx?|pptx?|rtf|jpe?g|png)\s*\.(exe|scr|hta|vbs)$'
    - TargetFilename|contains: ['[U+202E]']
    - TargetFilename|endswith: ['.doc', '.pdf', '.txt', '.jpg', '.png', '.docx', '.xls']
      TargetFilename|re|i: '\x{202e}'
  filter_servicing:
    - Image|endswith:
        ['\tiworker.exe', '\poqexec.exe', '\trustedinstaller.exe', '\msiexec.exe', '\svchost.exe', '\services.exe', '\drvinst.exe',
         '\setuphost.exe', '\msmpeng.exe', '\dism.exe', '\dismhost.exe', '\wimserv.exe', '\dockerd.exe', '\wbengine.exe']
    - TargetFilename|contains: ['\System32\', '\SysWOW64\', '\WinSxS\']
  condition: name and not filter_servicing
falsepositives:
  - Backups and images of a system, unpacked by hand
next_step: Hash the file and find what wrote it.
---
title: Windows program copied under another name
id: e4ad1349-9571-5535-83af-50f8cfb6fdb9
description: A command copies a shell or script host out of its folder, or gives a file the name of a core Windows program.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1036.003]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(copy|Copy-Item)\s[^\n]{0,60}(\\(cmd|powershell|[wc]script|mshta|rundll32|certutil)\.exe|ComSpec%?)["'']?\s+[^\s&|]'
        - '(copy|Copy-Item)\s[^\n]*\s[^\n]*\\(svchost|lsass|csrss|winlogon|taskhostw)\.exe'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Building a recovery image
next_step: Look for the copy being run.
