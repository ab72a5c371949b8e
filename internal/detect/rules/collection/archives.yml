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
