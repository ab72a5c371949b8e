title: Remote desktop logon through a tunnel
id: a9b794d7-ee5e-43d1-8789-3e357ae06047
description: A remote desktop session came from this host's own loopback address, so it was carried in by a tunnel.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.command-and-control, attack.t1021.001, attack.t1572]
logsource: {product: windows}
detection:
  logon:
    - Channel: 'Security'
      EventID: 4624
      LogonType: 10
      IpAddress_network: loopback
    - Channel: 'Microsoft-Windows-TerminalServices-RemoteConnectionManager/Operational'
      EventID: 1149
      Param3: ['127.0.0.1', '::1', '::%16777216']
    - Channel: 'Microsoft-Windows-TerminalServices-LocalSessionManager/Operational'
      EventID: [21, 25]
      Address: ['127.0.0.1', '::%16777216']
  condition: logon
falsepositives:
  - Access gateways that run on the host
  - An administrator's SSH tunnel
next_step: Find the process that was connected to port 3389 at that time.
---
title: Remote desktop session opened
id: d97d85c9-6c9d-4479-b0c5-ce7169e8e5ac
description: A user logged on or reconnected through remote desktop. It places an account and a source address on the timeline.
author: Daubert
level: informational
tags: [attack.lateral-movement, attack.t1021.001]
logsource: {product: windows}
detection:
  session:
    Channel: 'Microsoft-Windows-TerminalServices-LocalSessionManager/Operational'
    EventID: [21, 25]
    Address|contains: '.'
  condition: session
falsepositives:
  - Routine remote work
next_step: Check that the address is one that this user works from.
---
title: Remote desktop settings changed in the registry
id: 9d66a40b-3ad4-4ed0-be19-38da4bd44ccf
description: Remote desktop was enabled, moved to another port, opened to shadowing or given a different service library.
author: Daubert
level: medium
role: administration
tags: [attack.lateral-movement, attack.defense-impairment, attack.t1021.001, attack.t1112]
logsource: {product: windows, category: registry_set}
detection:
  value:
    - TargetObject|endswith: ['\fDenyTSConnections', '\RDP-Tcp\UserAuthentication', '\fSingleSessionPerUser']
      Details: ['DWORD (0x00000000)', 0]
    - TargetObject|endswith:
        ['\RDP-Tcp\PortNumber', '\Terminal Services\Shadow', '\TermService\Parameters\ServiceDll', '\RDP-Tcp\InitialProgram']
  filter_servicing:
    Image|endswith: ['\tiworker.exe', '\poqexec.exe', '\svchost.exe']
  condition: value and not filter_servicing
falsepositives:
  - An administrator enabling remote desktop
next_step: Review remote desktop logons after this time.
---
title: Remote desktop switched on from the command line
id: cca30a84-3f48-47a4-9bf0-d949ac18dc75
description: A command enabled remote desktop, opened it in the firewall or changed how it authenticates.
author: Daubert
level: medium
role: administration
tags: [attack.lateral-movement, attack.defense-impairment, attack.t1021.001, attack.t1112]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains: 'fDenyTSConnections'
      CommandLine|re|i: '(/d|-value)\s+"?0'
    - CommandLine|contains|all: ['rdtoggle', 'SetAllowTSConnections']
    - CommandLine|contains|all: ['RDP-Tcp', ' add ']
    - Image|endswith: '\netsh.exe'
      CommandLine|contains|all: ['firewall', 'enable']
      CommandLine|contains:
        ['remote desktop', 'remotedesktop', 'bureau à distance', 'escritorio remoto', 'desktop remoto', 'de trabalho remot',
         'рабочий стол', 'рабочим столом', 'pulpit zdalny', 'extern bureaublad', 'fjärrskrivbord', '远程桌面', '遠端桌面', 'リモート デスクトップ',
         '원격 데스크톱']
    - Image|endswith: '\netsh.exe'
      CommandLine|contains|all: ['firewall', '3389']
  condition: command
falsepositives:
  - Server build scripts
next_step: Review remote desktop logons after this time.
---
title: Remote desktop session taken over
id: e6ded3e4-4830-4c02-91c2-68c237a5eb04
description: Tscon run as SYSTEM attaches another user's session without their password, and silent shadowing watches one without consent.
author: Daubert
level: high
role: anchor
tags: [attack.lateral-movement, attack.t1563.002]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|contains|all: ['tscon', '/dest:rdp']
  condition: command
falsepositives:
  - Test automation that keeps a desktop unlocked
next_step: Identify the session's owner and review what was done in their name.
---
title: Remote desktop client asked for an internal channel
id: 1dbcd389-df70-466b-a5a7-8c81ee6e7411
description: A client bound the channel that the BlueKeep exploit and its scanners use.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.initial-access, attack.t1210, attack.t1190]
logsource: {product: windows}
detection:
  channel:
    Channel: 'Microsoft-Windows-RemoteDesktopServices-RdpCoreTS/Operational'
    EventID: 148
    ChannelName: 'MS_T120'
  condition: channel
falsepositives:
  - A vulnerability scanner
next_step: Check the host's patches, and look for a crash or new SYSTEM process at that time.
---
title: Remote desktop session shadowed or moved by SYSTEM
id: 17c9492f-dd9a-561c-8d48-fd8745b10aad
description: A session was watched without its user's consent, or SYSTEM connected it elsewhere, which needs no password.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.t1563.002]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\tscon.exe'
      IntegrityLevel: 'System'
    - CommandLine|contains|all: ['/shadow:', 'noConsentPrompt']
  condition: command
falsepositives:
  - A help desk
  - A test machine that keeps its desktop unlocked
next_step: Find whose session it was, and what was done in it afterwards.
