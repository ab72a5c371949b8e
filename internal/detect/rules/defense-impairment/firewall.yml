title: Firewall profile switched off
id: 31441a79-34d9-495c-9b76-5e17327c2a5c
description: A Windows firewall profile was disabled.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1686.003]
logsource: {product: windows}
detection:
  change:
    - Channel: 'Microsoft-Windows-Windows Firewall With Advanced Security/Firewall'
      EventID: [2003, 2082]
      SettingType: 1
      SettingValueString: 'No'
    - Channel: 'Security'
      EventID: 4950
      SettingType|contains: 'Enable Windows'
      SettingValue: 'No'
  condition: change
falsepositives:
  - Troubleshooting
  - Installing another firewall
next_step: Check the modifying program and review inbound connections since.
---
title: Firewall opened for any program or one in a staging folder
id: 85cc3e06-f867-4a86-98f6-f5786cbf6b29
description: An allow rule was added for a program in a staging folder, or by hand for all programs and ports.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.t1686.003]
logsource: {product: windows, service: firewall-as}
detection:
  rule:
    EventID: [2004, 2071, 2097]
    Action: 3
  staged:
    ApplicationPath_under: [staging, scratch]
  wide:
    Protocol: 256
    ModifyingApplication|endswith: ['\mmc.exe', '\netsh.exe', '\WmiPrvSE.exe', '\powershell.exe']
  has_program:
    ApplicationPath|contains: '.'
  condition: rule and (staged or (wide and not has_program))
falsepositives:
  - An administrator testing connectivity
next_step: Check the rule's program, ports and author.
---
title: Firewall switched off from the command line
id: 7d5e141e-ab58-4bde-8a07-c671257c78e4
description: A command turned off the Windows firewall.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1686.003]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\netsh.exe'
      CommandLine|re|i: 'firewall\s+set\s.*(state\s+off|opmode\s+(mode=)?disable)'
    - CommandLine|contains: 'Set-NetFirewallProfile'
      CommandLine|re|i: '-Enabled\s+\$?(false|0)'
  condition: command
falsepositives:
  - Troubleshooting
  - Lab build scripts
next_step: Turn it back on and review inbound connections since.
---
title: Firewall opened from the command line
id: e0471c3d-8827-42f7-b71c-af787acb95f9
description: A command added a firewall rule that allows traffic.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1686.003]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\netsh.exe'
      CommandLine|contains|all: ['firewall', ' add ']
    - CommandLine|contains: 'New-NetFirewallRule'
  condition: command
falsepositives:
  - Installers of network software
next_step: Check the program and port that the rule allows.
---
title: Firewall opened for remote access by a command
id: ef223456-6205-461e-8de0-a1bd49d0bc89
description: A command added an inbound rule for the port of SSH, remote desktop, SMB or a common reverse shell.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1686.003, attack.t1021]
logsource: {product: windows, service: firewall-as}
detection:
  rule:
    EventID: [2004, 2071, 2097]
    Action: 3
    Direction: 1
    LocalPorts: ['22', '23', '445', '3389', '4444', '5900']
    ModifyingApplication|endswith: ['\netsh.exe', '\powershell.exe', '\wmiprvse.exe']
    ModifyingUser|startswith: 'S-1-5-21-'
  condition: rule
falsepositives:
  - Administrators who set up remote access
next_step: Check the rule with the host's owner and review later logons.
