title: Run key holds an attacker's command
id: afb1b8ba-2647-5ec0-9a74-579c784be871
description: A value that Windows runs at logon decodes or downloads code, or starts a program that poses as part of Windows.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.privilege-escalation, attack.t1547.001]
logsource: {product: daubert, category: autostart}
detection:
  entry:
    mechanism: ['run', 'run_once', 'active_setup', 'command_processor', 'screensaver']
    conduct: ['hostile', 'masquerade']
  condition: entry
falsepositives:
  - An administrator's logon script that was packed into one line
next_step: Decode the command, collect the file that it names and look at what happened when the key was last written.
---
title: Run key starts a script or a staged program
id: 270cd3be-0e05-5816-9be4-f4cb6bce7c73
description: A value that Windows runs at logon names a file in a folder that anyone can write to, or a script in a user's profile.
author: Daubert
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1547.001]
logsource: {product: daubert, category: autostart}
detection:
  staged:
    mechanism: ['run', 'active_setup', 'command_processor', 'screensaver']
    payload_place: ['staging', 'scratch', 'temporary']
  staged_once:
    mechanism: 'run_once'
    payload_place: 'staging'
  script:
    mechanism: ['run', 'active_setup', 'screensaver']
    conduct: ['script', 'launcher']
    payload_place: ['profile', 'download']
  condition: staged or staged_once or script
falsepositives:
  - A portable program that registers itself wherever it was first started
  - A user's own script
next_step: Collect the file, and check Prefetch for whether it has run.
---
title: Run key starts a program from a user's folder
id: 16d29354-5b3b-5984-b43c-5e0b85f7db90
description: A program outside the usual installation folders starts at logon. Many chat and sync clients do, and so does malware that has
  no administrator's rights.
author: Daubert
level: low
tags: [attack.persistence, attack.privilege-escalation, attack.t1547.001]
logsource: {product: daubert, category: autostart}
detection:
  entry:
    mechanism: 'run'
    payload_place: ['profile', 'download', 'share']
  filter_usual:
    command|contains:
      ['\AppData\Local\Microsoft\OneDrive\', '\AppData\Local\Microsoft\Teams\', '\AppData\Local\Microsoft\WindowsApps\',
       '\AppData\Local\Microsoft\EdgeUpdate\', '\AppData\Local\Google\', '\AppData\Local\Programs\']
  condition: entry and not filter_usual
falsepositives:
  - Software that installs itself for one user
next_step: Check the program's signature and ask whether the user installed it.
---
title: Run key points at a script or staging folder
id: 65213236-ded2-48d0-b4a5-7fbd32a42763
description: Something that starts at logon is a script, a shell or a file in a scratch folder, or was registered by a script.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1547.001]
logsource: {product: windows, category: registry_set}
detection:
  key:
    TargetObject|contains: ['\CurrentVersion\Run', '\Policies\Explorer\Run']
  payload:
    - Details_under: [staging, scratch, '\Temp\']
    - Details_mentions: script
    - Details|contains: 'rundll32'
    - Details|re|i: '\\(programdata|roaming)\\[^\\]+\.exe'
    - Image_program: [shell, script_host, loader, office, reg.exe]
    - Image_under: [staging, scratch, '\AppData\Roaming\', '\Desktop\']
  filter_cleanup:
    TargetObject|contains: '\RunOnce\'
    Details|contains: [' /c del ', ' /c rmdir ', '\Package Cache\']
  filter_user_software:
    - Details_under: user_installed
    - TargetObject|contains: '\RunOnce\'
      Details|contains: 'DelNodeRunDLL32'
    - TargetObject|contains: '\RunOnce\'
      Image|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
  condition: key and payload and not filter_cleanup and not filter_user_software
falsepositives:
  - Portable utilities
  - Administrators' logon scripts
next_step: Collect the file and identify the process that wrote the value.
---
title: Run key set from the command line
id: 048f90a1-8cc8-4d73-841d-43466eb7d9e2
description: A command registered something to start at every logon.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1547.001]
logsource: {product: windows, category: process_creation}
detection:
  write:
    CommandLine|contains: [' add ', 'Set-ItemProperty', 'New-ItemProperty']
  key:
    - CommandLine|contains: ['\CurrentVersion\Run', '\Policies\Explorer\Run']
    - CommandLine|contains: '\Winlogon'
      CommandLine|re|i: '\s"?(shell|userinit)"?\s'
  condition: write and key
falsepositives:
  - Installers and logon scripts
next_step: Collect the program that the value names and check whether it has run.
---
title: Start-up entry or task made in PowerShell
id: b5fdcf38-6ea4-4691-a3f6-18f2eeeb3aa2
description: A script writes a Run key or other load point, or makes a task that runs a shell.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1547.001, attack.t1053.005, attack.t1546.012]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  gate:
    - ScriptBlockText|contains: &gate
        ['CurrentVersion\Run', '\Winlogon', 'Image File Execution', 'ScheduledTaskAction', 'UserInitMprLogonScript', '\Programs\Startup',
         'ms-settings\', 'mscfile\']
    - Payload|contains: *gate
    - Data|contains: *gate
  text:
    - ScriptBlockText|re|i|expand: &text
        - '(Set|New)-ItemProperty\s[^\n]*(CurrentVersion\\Run|Image File Execution Options[^\n]*Debugger)'
        - '(Set|New)-ItemProperty\s[^\n]*(Winlogon[^\n]*\b(Userinit|Shell)\b|UserInitMprLogonScript)'
        - 'ParameterBinding\((Set|New)-ItemProperty\): name="(Literal)?Path"; value="[^"]*CurrentVersion\\Run'
        - 'New-ScheduledTaskAction\s[^\n]*(mshta|regsvr32|rundll32|calc|cmd\.exe|-enc|hidden|%staging%|%scratch%)'
        - 'ParameterBinding\(New-ScheduledTaskAction\): name="Execute"; value="[^"]*(mshta|regsvr32|calc|cmd\.exe)'
        - 'Copy-Item\s[^\n]*\\Programs\\Startup'
        - 'New-Item\w*\s[^\n]*(ms-settings|mscfile)\\shell\\open'
    - Payload|re|i|expand: *text
    - Data|re|i|expand: *text
  condition: powershell and gate and text
falsepositives:
  - Deployment scripts
next_step: Collect what the entry runs.
