title: Service host saved a file named as remote dump tools name hives
id: 48336a91-3835-51c6-892c-913373a892f9
description: >-
  A service host wrote a file of eight random letters in a Windows folder, as the Remote Registry service does when a tool has it save the
  SAM.
author: Daubert
level: high
tags: [attack.credential-access, attack.t1003.002, attack.t1003.004]
logsource: {product: windows, category: file_event}
detection:
  file:
    Image|endswith: '\svchost.exe'
    TargetFilename|endswith: '.tmp'
    TargetFilename|re: '(?i::\\Windows\\(System32|Temp)\\)[A-Za-z]{8}\.tmp$'
  filter_numbered: # Windows' own end in up to four hexadecimal digits
    TargetFilename|re: '[A-F]{4}\.tmp$'
  condition: file and not filter_numbered
falsepositives:
  - None known
next_step: Find the network logon of that second, and treat local and cached passwords as known.
---
title: Boot key read through the Remote Registry service
id: 56eda843-43ad-5082-9b71-45f7e2f3cc2c
description: A user had a service host open the keys that hold the boot key, which decrypts the SAM and the logon authority's secrets.
author: Daubert
level: high
tags: [attack.credential-access, attack.t1003.002, attack.t1003.004]
logsource: {product: windows, service: security}
detection:
  open:
    EventID: [4656, 4663]
    ObjectName|endswith: ['\Lsa\JD', '\Lsa\Skew1', '\Lsa\GBG']
    ProcessName|endswith: '\svchost.exe'
    SubjectUserSid|startswith: 'S-1-5-21-'
  condition: open
falsepositives:
  - A scanner that walks the whole registry
next_step: Find the logon with this id, and treat local and cached passwords as known.
---
title: Registry pipe opened
id: a1563eb7-7e4e-55f9-9608-fc8c357a5bec
name: registry_pipe
author: Daubert
logsource: {product: windows, service: security}
detection:
  pipe:
    EventID: 5145
    RelativeTargetName: 'winreg'
  condition: pipe
---
title: File named like a saved hive opened on an administrative share
id: 9aa2a3c4-f2f1-51f0-8869-c88c767ae081
name: saved_hive_fetched
author: Daubert
logsource: {product: windows, service: security}
detection:
  file:
    EventID: 5145
    ShareName|endswith: ['ADMIN$', 'C$']
    RelativeTargetName|re|i: '(^|\\)([a-z]{8}\.tmp|(sam|security)(\.\w+)?|[^\\]+\.(save|hive?))$'
  condition: file
---
title: Registry saved remotely and fetched
id: 8dc62589-3741-5a3c-a58c-a1af4b901384
description: One account opened the remote registry and at once fetched, from an administrative share, a file named like a saved hive.
author: Daubert
level: high
role: anchor
precedence: 1
tags: [attack.credential-access, attack.t1003.002, attack.t1003.004]
correlation:
  type: temporal_ordered
  rules: [registry_pipe, saved_hive_fetched]
  group-by: [IpAddress, SubjectUserName]
  timespan: 30s
falsepositives:
  - A backup script that copies hives over the network
next_step: Treat local, cached and service passwords as known, and collect the source host.
---
title: Remote Registry service enabled
id: e4153328-efa6-5caf-9403-cbea0087e235
description: The start type of the Remote Registry service changed. Dump tools enable it for a moment and disable it again.
author: Daubert
level: low
role: administration
tags: [attack.credential-access, attack.t1003.002, attack.t1112]
logsource: {product: windows, service: system}
detection:
  change:
    Provider_Name: 'Service Control Manager'
    EventID: 7040
    param4: 'RemoteRegistry'
  condition: change
falsepositives:
  - A vulnerability scanner
  - An inventory tool
next_step: See who was logged on over the network at that time.
