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
---
title: Firewall rule changed by a command
id: 20dfb265-3919-5d3a-918a-2d1e2012cbfe
description: A shell, netsh or WMI added or changed a firewall rule.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1686.003]
logsource: {product: windows, service: firewall-as}
detection:
  rule:
    EventID: [2004, 2005, 2071, 2073, 2097, 2099]
    ModifyingApplication_program: [shell, script_host, netsh.exe, wmiprvse.exe]
  condition: rule
falsepositives:
  - An installer or an administrator
next_step: Check the port and the program that the rule names.
---
title: Firewall rules wiped or its default opened
id: f8e38df1-bdfb-5b9c-a336-f5f2a125ddbd
description: The firewall was reset, lost all its rules, or was told to let in whatever no rule stops.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1686.003]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form '-DefaultInboundAction\s+Allow'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: 'advfirewall\s+(reset|set\s.*\sallowinbound|firewall\s+delete\s+rule\s+(name=)?all)'
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Troubleshooting
next_step: See what connected afterwards.
---
title: Firewall setting or rule changed by a script
id: 3650c9b6-f11e-57ea-bdfa-165e9bd92b0b
description: A command or script changes a firewall rule or profile.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1686.003]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(New|Set|Disable|Remove)-NetFirewallRule\s+-'
        - '(FirewallPolicy|WindowsFirewall)\\\w+Profile.*EnableFirewall'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: 'netsh\S*\s+(adv)?firewall\s+(firewall\s+)?(set|delete)\s'
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - An installer or an administrator
next_step: Check what the change lets in.
---
title: Security product's traffic blocked
id: f0af221e-1baf-5757-93bb-2883b4cd4409
description: A firewall, name or bandwidth rule cuts a security agent off from its console, so that it runs on and reports nothing.
author: Daubert
level: high
tags: [attack.defense-impairment, attack.t1685, attack.t1686.003]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(action=block|-Action\s+Block)[^\n]*(MsSense|MsMpEng|SenseIR|CSFalcon|SentinelAgent)'
        - '(MsSense|MsMpEng|SenseIR|CSFalcon|SentinelAgent)[^\n]*(action=block|-Action\s+Block)'
        - '(?s)New-NetQosPolicy\s.{0,200}(MsSense|MsMpEng|SenseIR|CSFalcon|SentinelAgent)'
        - 'Add-DnsClientNrptRule\s[^\n]*security\.microsoft\.com[^\n]*(127\.0\.0\.1|0\.0\.0\.0)'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - A test of the agent
next_step: Remove the rule, and trust no silence in the console since then.
