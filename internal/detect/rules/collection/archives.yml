title: Protected archive unpacked into a staging folder
id: 89a8e9da-45b1-461b-a771-4593a48fc62d
description: Files from a password-protected archive were put in a shared scratch folder, where intruders gather tools and loot.
author: Daubert
level: medium
tags: [attack.collection, attack.command-and-control, attack.t1074.001, attack.t1105]
outcome: dropped
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|endswith: ['\7z.exe', '\7za.exe', '\7zr.exe', '\rar.exe', '\unrar.exe', '\winrar.exe']
    - OriginalFileName: ['7z.exe', '7za.exe']
  extract:
    CommandLine|re|i: '\s[ex]\s'
    CommandLine|contains: ' -p'
  place:
    CommandLine|re|i: '\s(-o)?"?[a-z]:\\(te?mp|perflogs|programdata|users\\public|windows\\temp)\\?"?(\s|$)'
  condition: tool and extract and place
falsepositives:
  - An administrator unpacking a vendor's protected download
next_step: List the folder's contents and check which files ran.
---
title: Archive made in a staging folder
id: 28b62a8a-924b-4f20-b673-d42fa828d29c
description: Files were packed into a scratch or public folder, where data is gathered before it is taken.
author: Daubert
level: medium
role: administration
tags: [attack.collection, attack.t1074.001, attack.t1560.001]
logsource: {product: windows, category: process_creation}
detection:
  pack:
    - Image|endswith: ['\7z.exe', '\7za.exe', '\rar.exe', '\winrar.exe']
      CommandLine|re|i: '\sa\s'
    - CommandLine|contains: 'Compress-Archive'
    - Image|endswith: '\tar.exe'
      CommandLine|re|i: '\s-?c\w*f\s'
    - Image|endswith: '\makecab.exe'
  place:
    CommandLine_under: [staging, scratch]
  condition: pack and place
falsepositives:
  - Support staff bundling logs
next_step: Find the archive, list its contents and look for an upload.
---
title: Files packed into a password-protected archive
id: 3d8ca54a-3b7c-492e-b74b-7579534a92f8
description: An archiver was told to encrypt what it packed, which is how data is prepared for theft. It does not show that anything left.
author: Daubert
level: medium
tags: [attack.collection, attack.t1560.001]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|endswith: ['\7z.exe', '\7za.exe', '\7zr.exe', '\rar.exe', '\winrar.exe']
    - OriginalFileName: ['7z.exe', '7za.exe']
    - Description: 'Command line RAR'
  pack:
    CommandLine|re|i: '\sa\s'
    CommandLine|contains: [' -p', ' -hp']
  condition: tool and pack
falsepositives:
  - Backup scripts
  - Staff sending confidential files
next_step: Open a copy with the password to learn what it holds, and look for an upload.
---
title: Files packed by a command
id: 0bb15f96-fce7-5a72-a51f-6124eb9080f0
description: A command or script makes an archive.
author: Daubert
level: low
role: administration
tags: [attack.collection, attack.t1560.001]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['Compress-Archive ', 'ZipFile]::CreateFromDirectory']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: '\b(rar|winrar|7z[ar]?|winzip\d*)(\.exe)?"?\s+(-min\s+-)?[au]\s'
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and not filter_module
falsepositives:
  - Backups and builds
next_step: See whether the archive then left the host.
---
title: Documents gathered by type
id: eeae964f-b9b5-5a9b-8416-2391a4b6edf0
description: A command or script walks a folder tree and copies the documents in it.
author: Daubert
level: low
role: administration
tags: [attack.collection, attack.t1119, attack.t1005]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form '-Recurse\s[^\n]*\*\.(docx?|xlsx?|pdf)[^\n]*Copy-Item'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: '\bfor\s+/r\s.*\*\.(docx?|xlsx?|pdf).*\bcopy\s|(xcopy|robocopy)\S*\s.*\*\.(docx?|xlsx?|pdf).*\s/[se]\b'
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - A backup or migration script
next_step: Find where the copies went.
