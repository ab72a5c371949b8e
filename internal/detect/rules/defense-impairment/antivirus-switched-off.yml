title: Antivirus detected tampering with security settings
id: a622d101-4005-4369-bbb8-d19e21782f26
description: Defender matched a file or behaviour that weakens the host's protection.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, category: antivirus}
detection:
  threat:
    Signature|contains: ['SettingsModifier:', 'Tamper', 'DisableDefender', 'DefenderControl', 'KillAV', 'AmsiBypass', 'VulnerableDriver']
  condition: threat
falsepositives:
  - Tweaking utilities that switch Defender off
  - Licence cracks
next_step: Compare Defender's present settings and exclusions with policy.
---
title: Defender protection switched off
id: 31d1aaaf-6d2f-4c02-ba31-b28610da7da8
description: Defender reported that real-time protection or scanning was turned off.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, service: windefend}
detection:
  disabled:
    EventID: [5001, 5010, 5012]
  condition: disabled
falsepositives:
  - Installing another antivirus product
  - A user troubleshooting
next_step: Find who was logged on and what was written or run while it was off.
---
title: Tamper protection stopped a change to Defender
id: 476d8c4f-9dfb-44df-a0bc-29e333c8a1ff
description: Something tried to change a protected Defender setting and was refused.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1685]
outcome: blocked
logsource: {product: windows, service: windefend}
detection:
  block:
    EventID: 5013
  condition: block
falsepositives:
  - Group policy or management tools that set the same values
next_step: Look for the process that made the attempt at that time.
---
title: Defender weakened in the registry
id: 074f8eb5-8274-4b81-84ed-ae7a0b9fa290
description: A program other than Defender wrote a value that disables it or exempts something from scanning.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, category: registry_set}
detection:
  value:
    - TargetObject|contains: '\Windows Defender\Exclusions\'
    - TargetObject|contains: '\Windows Defender\'
      TargetObject|endswith:
        ['\DisableAntiSpyware', '\DisableAntiVirus', '\DisableRealtimeMonitoring', '\DisableBehaviorMonitoring',
         '\DisableOnAccessProtection', '\DisableIOAVProtection']
      Details: ['DWORD (0x00000001)', 1]
  filter_own:
    Image|endswith: ['\msmpeng.exe', '\svchost.exe']
  condition: value and not filter_own
falsepositives:
  - Installing another antivirus product
  - Image build scripts
next_step: Identify the writing process and restore the value.
---
title: Defender switched off from the command line
id: c011456c-05f8-4dcf-823a-c827fd3a5d89
description: A command tried to turn off Defender's protection or remove its signatures.
author: Daubert
level: high
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains: 'Set-MpPreference'
      CommandLine|re|i:
        - '-(Disable(Realtime|Behavior|IOAV|Script|BlockAt|Intrusion)\w*|drtm)[\s:]+(\$?true|1)'
        - 'DefaultAction\s+(6|allow)'
    - CommandLine|contains|all: ['Windows Defender', ' add ']
      CommandLine|re|i: 'Disable(AntiSpyware|AntiVirus|Realtime\w+|Behavior\w+|OnAccess\w+).*/d\s+"?(0x0*)?1'
    - CommandLine|contains|all: ['MpCmdRun', 'RemoveDefinitions', '-All']
    - CommandLine|re|i: '(Uninstall-WindowsFeature|Disable-Feature).*Windows-Defender'
  condition: command
falsepositives:
  - Building a lab or virtual desktop image
  - Installing another antivirus product
next_step: Check Defender's log for the effect and review what ran next.
---
title: Defender feature weakened from the command line
id: 9b8c6bd5-2c33-4baf-b38a-99a9d4d3be5d
description: A command turned off one of Defender's secondary protections, such as cloud lookups or folder protection.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|contains: 'Set-MpPreference'
    CommandLine|re|i: ['\s(disabled?|neversend)\b', '-Disable\w+[\s:]+(\$?true|1)', '-MAPSReporting\s+0']
  condition: command
falsepositives:
  - Performance tuning on build machines
next_step: Compare Defender's settings with policy.
---
title: Defender refused a change to its settings
id: ab50d0ce-b136-52bb-b8eb-58ba44affaa5
description: Defender's self-protection stopped a program from writing an exclusion or switching protection off.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
outcome: blocked
logsource: {product: daubert, category: defender_mplog}
detection:
  denied:
    event: 'denied'
  change:
    - key_path|contains: '\Windows Defender\Exclusions'
    - value: ['DisableAntiSpyware', 'DisableRealtimeMonitoring', 'TamperProtection']
  condition: denied and change
falsepositives:
  - An installer that tries to exclude its own folder
next_step: Find the process by its id, and look at the path that it tried to exclude.
---
title: Defender told to allow threats or stop a scan engine
id: 108160af-33a4-42fe-a84c-e762777da594
description: Defender recorded that threats of some level are now allowed, or that one of its guards was switched off.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, service: windefend}
detection:
  change:
    EventID: 5007
    NewValue|contains:
      ['ThreatIDDefaultAction', 'ThreatSeverityDefaultAction', 'DisableBehaviorMonitoring = 0x1', 'DisableScriptScanning = 0x1',
       'DisableIOAVProtection = 0x1']
  filter_strict:
    NewValue|re: 'DefaultAction.* = 0x[0-3]$'
  condition: change and not filter_strict
falsepositives:
  - An administrator who is troubleshooting
next_step: Find the command or policy that made the change.
---
title: Threat restored from quarantine
id: a6ebe468-73c2-4cdf-854f-90745a9b9d2f
description: Someone took back a file that Defender had removed.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, service: windefend}
detection:
  restore:
    EventID: 1009
  condition: restore
falsepositives:
  - A file that was wrongly detected
next_step: Collect the file and ask the user.
---
title: Script scanning or logging bypassed in PowerShell
id: e58c9bac-ec1a-4b8a-b858-7824f63a765e
description: A script reaches into PowerShell's internals to switch off antivirus scanning or logging for its session.
author: Daubert
level: high
role: anchor
tags: [attack.defense-impairment, attack.execution, attack.t1685, attack.t1059.001]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  text:
    - ScriptBlockText|contains: &text
        ['amsiInitFailed', 'Automation.AmsiUtils', 'AmsiScanBuffer', 'cachedGroupPolicySettings', 'PSEtwLogProvider']
    - Payload|contains: *text
    - Data|contains: *text
  filter_product: # security products' own scripts name what they look for
    Path_under: installed
  condition: powershell and text and not filter_product
falsepositives:
  - Security research
next_step: Read the script blocks before it; later ones may be missing.
