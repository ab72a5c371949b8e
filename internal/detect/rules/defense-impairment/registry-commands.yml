title: Registry changed by a command
id: 1e289dc2-09e6-56ca-8a1d-b0ae22ba1c3c
description: A command or script writes to the registry, or deletes from it.
author: Daubert
level: informational
role: administration
tags: [attack.defense-impairment, attack.t1112]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form '(Set|New|Remove)-ItemProperty\s[^\n]*HK(LM|CU|EY_)'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: '\breg(\.exe)?"?\s+(add|delete|import)\s'
  condition: command_or_script and text
falsepositives:
  - Installers, logon scripts and administration
next_step: Check which value it is.
---
title: Policy set in the registry by a command
id: 16ac4736-c46e-50dc-af2f-0d3b1894e87b
description: A command writes a policy value straight to the registry. Malware does so to take away tools, warnings and updates.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1112]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form '(\sadd\s|(Set|New)-Item)[^\n]*(\\Policies\\(Explorer|System|Microsoft\\Windows))'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Hardening and kiosk scripts
next_step: Check what the value takes away.
---
title: Logging or script scanning changed by a registry command
id: 98eb3ca7-afb0-5bcb-9676-c5f23d3828d6
description: A command changes the values that govern tracing, script scanning, Defender's rules or who may read a log.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685, attack.t1685.001]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(\sadd\s|(Set|New)-Item)[^\n]*(ETWEnabled|AmsiEnable|\\Autologger\\|ChannelAccess|CustomSD|\\WINEVT\\Channels)'
        - '(\sadd\s|(Set|New)-Item)[^\n]*(\\Windows Defender[\\"]|\\Services\\EventLog"?\s)'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Hardening scripts
next_step: Check whether the value weakens or strengthens it.
---
title: NTLM weakened by a shell or staged program
id: dce0535b-ece1-50d9-b0d1-a21edb63e4a4
description: A script or tool changed the settings that keep NTLM from sending responses that are easy to crack.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.credential-access, attack.t1112, attack.t1689]
logsource: {product: windows, category: registry_set}
detection:
  value:
    - TargetObject|endswith: '\Lsa\LmCompatibilityLevel'
      Details: ['DWORD (0x00000000)', 'DWORD (0x00000001)', 'DWORD (0x00000002)']
    - TargetObject|endswith: '\MSV1_0\RestrictSendingNTLMTraffic'
      Details: 'DWORD (0x00000000)'
  by:
    - Image_program: [shell, script_host, loader, reg.exe]
    - Image_under: [staging, scratch, download]
  condition: value and by
falsepositives:
  - A script for an old device
next_step: See whether the values were put back within seconds, as theft tools do.
