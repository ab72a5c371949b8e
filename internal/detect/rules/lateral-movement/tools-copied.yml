title: Remote session or WMI consumer wrote a program to disk
id: 2fb90268-ff9a-4169-9e45-3e6a98e89823
description: A program arrived through PowerShell remoting or WMI.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.t1570, attack.t1021.006]
logsource: {product: windows, category: file_event}
detection:
  write:
    Image|endswith: ['\wsmprovhost.exe', '\winrshost.exe', '\scrcons.exe']
    TargetFilename|endswith: ['.exe', '.sys', '.vbs', '.hta', '.bat', '.scr']
  filter_servicing:
    TargetFilename|endswith: '\DismHost.exe'
  condition: write and not filter_servicing
falsepositives:
  - Configuration management
next_step: Find the logon that opened the session and its source.
---
title: Program or script written to an administrative share
id: 6e3d3577-231e-4b92-b8c9-f6efd25e5ddd
description: A remote client wrote something executable through a hidden system share, the usual step before running it.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.t1570, attack.t1021.002]
logsource: {product: windows, service: security}
detection:
  write:
    EventID: 5145
    ShareName|re|i: '\\(admin|[a-z])\$$'
    RelativeTargetName_extension: [binary, script, '.sys', '.lnk']
    AccessList|contains: '%%4417'
  condition: write
falsepositives:
  - Software deployment
  - Administrators copying tools
next_step: Collect the file and look for a service or task that starts it.
---
title: Executable written by a remote client
id: 4a11f949-7751-44e7-b41c-fa1057227e98
description: The kernel's file server or the remote desktop client wrote a program into a system or start-up folder on behalf of another
  host.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.t1570]
outcome: dropped
logsource: {product: windows, category: file_event}
detection:
  write:
    - Image: 'System'
      TargetFilename_extension: [binary, script]
      TargetFilename|contains: [':\Windows\', '\Users\Public\', '\ProgramData\']
    - Image|endswith: '\mstsc.exe'
      TargetFilename|contains: '\Startup\'
  condition: write
falsepositives:
  - Software deployment
next_step: Find the network logon at that time and check whether the file ran.
