title: Antivirus detected a hacking tool
id: 424bc210-d9fd-4fc5-b749-1c96a7817f4f
description: Defender matched a utility that intruders bring with them. Who put it there decides what it means.
author: Daubert
level: medium
precedence: -1
tags: [attack.resource-development, attack.t1588.002]
logsource: {product: windows, category: antivirus}
detection:
  threat:
    Signature|startswith: ['HackTool:', 'VirTool:', 'RemoteAccess:', 'MonitoringTool:']
  condition: threat
falsepositives:
  - Administrators' and testers' toolkits
  - Licence cracks and key generators
next_step: Identify the account that wrote the file and look for signs that it ran.
---
title: Intrusion tool was on the host
id: d9835bb5-89bf-5c8c-9ce4-a7cac0a515bd
description: A file bears the name of a tool for mapping, escalating, moving or tunnelling in a network. This shows that it was there, not
  that it ran.
author: Daubert
level: medium
tags: [attack.resource-development, attack.t1588.002]
outcome: dropped
logsource: {product: daubert, category: any_file}
detection:
  tool:
    name|startswith:
      ['sharphound', 'bloodhound', 'adfind', 'powerview.', 'powersploit', 'powerup.', 'powercat', 'winpeas', 'seatbelt.', 'crackmapexec',
       'netexec', 'wmiexec', 'smbexec', 'atexec', 'juicypotato', 'godpotato', 'sweetpotato', 'roguepotato', 'printspoofer', 'meterpreter',
       'cobaltstrike', 'chisel.exe', 'ligolo', 'frpc.', 'revsocks', 'nbtscan', 'masscan', 'fscan.', 'fscan64', 'kportscan', 'nlbrute',
       'xmrig', 'edrsandblast', 'defendercontrol', 'dcontrol.', 'pchunter']
    name|endswith: ['.exe', '.dll', '.sys', '.ps1', '.bat', '.zip', '.7z', '.rar']
  filter_installed:
    path|contains: '\Program Files'
  condition: tool and not filter_installed
falsepositives:
  - An authorised penetration test
  - An administrator's own tools
next_step: Check Prefetch and the process events for whether it ran.
