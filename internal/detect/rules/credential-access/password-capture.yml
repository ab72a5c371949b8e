title: Clear-text password caching switched on
id: 27ec12d7-1616-4f9d-b172-9df1f82018b8
description: With UseLogonCredential set, Windows keeps passwords in memory in clear text for the next dump.
author: Daubert
level: high
tags: [attack.credential-access, attack.defense-impairment, attack.t1003.001, attack.t1112]
logsource: {product: windows, category: registry_set}
detection:
  value:
    TargetObject|endswith: '\WDigest\UseLogonCredential'
    Details: ['DWORD (0x00000001)', 1]
  condition: value
falsepositives:
  - A legacy application that needs digest authentication
next_step: Remove the value and reset the accounts that logged on since.
---
title: Logon protection weakened from the command line
id: 968765e2-1c50-4df5-8602-45cc501d51e6
description: A command turns on clear-text password caching, turns off LSASS protection or arranges for LSASS to be dumped on exit.
author: Daubert
level: high
tags: [attack.credential-access, attack.defense-impairment, attack.t1003.001, attack.t1112]
logsource: {product: windows, category: process_creation}
detection:
  write:
    CommandLine|contains: [' add ', 'Set-ItemProperty', 'New-ItemProperty']
  value:
    CommandLine|re|i: ['UseLogonCredential.*(/d|-value)\s+"?(0x0*)?1', 'RunAsPPL.*(/d|-value)\s+"?0\b', 'SilentProcessExit\\lsass']
  condition: write and value
falsepositives:
  - Compatibility work on a legacy application
next_step: Restore the value and look for an LSASS dump after the next logon.
---
title: Library registered to receive passwords
id: e185a281-c3f9-4f88-86ee-3777e87f6b61
description: Security packages, password filters and network providers see passwords in clear text as people log on or change them.
author: Daubert
level: medium
tags: [attack.credential-access, attack.persistence, attack.t1556.002, attack.t1547.005, attack.t1556.008]
logsource: {product: windows, category: registry_set}
detection:
  value:
    TargetObject|endswith:
      ['\Lsa\Security Packages', '\Lsa\OSConfig\Security Packages', '\Lsa\Notification Packages', '\Lsa\Authentication Packages',
       '\NetworkProvider\ProviderPath']
  filter_setup:
    Image|endswith: ['\msiexec.exe', '\tiworker.exe', '\poqexec.exe', '\services.exe', '\lsass.exe', '\drvinst.exe']
  condition: value and not filter_setup
falsepositives:
  - Password policy, single sign-on and VPN products
next_step: Check the signature of each library that the value names.
---
title: Network traffic capture started
id: cd22a650-99fa-46ec-8d92-66d3efe0f41d
description: A built-in tool began recording packets, which can expose passwords and session tokens.
author: Daubert
level: medium
role: administration
tags: [attack.credential-access, attack.t1040]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\netsh.exe'
      CommandLine|contains|all: ['trace', 'start', 'capture']
    - Image|endswith: '\pktmon.exe'
      CommandLine|contains: ' start'
  condition: command
falsepositives:
  - Network troubleshooting
next_step: Find the capture file and ask the account's owner why it was made.
---
title: Traffic captured by a tool or script
id: cf2cd9ac-ab2e-5e10-bb51-d31055225a68
description: A command or script records network traffic.
author: Daubert
level: low
role: administration
tags: [attack.credential-access, attack.discovery, attack.t1040]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text 'Add-NetEventPacketCaptureProvider'
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: '(tshark|dumpcap|windump)\S*\s+-i\s|pktmon\S*\s+filter\s+add'
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and not filter_module
falsepositives:
  - Troubleshooting
next_step: Find the capture file.
