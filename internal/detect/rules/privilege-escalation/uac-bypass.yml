title: User Account Control weakened in the registry
id: 58f22777-4fff-44c4-9f2e-22ec0d66dff5
description: User Account Control was turned off, or local administrators were given full rights over the network.
author: Daubert
level: medium
role: administration
tags: [attack.privilege-escalation, attack.defense-impairment, attack.t1548.002, attack.t1112]
logsource: {product: windows, category: registry_set}
detection:
  value:
    - TargetObject|endswith: ['\System\EnableLUA', '\System\ConsentPromptBehaviorAdmin']
      Details: ['DWORD (0x00000000)', 0]
    - TargetObject|endswith: '\LocalAccountTokenFilterPolicy'
      Details: ['DWORD (0x00000001)', 1]
  condition: value
falsepositives:
  - Lab builds
  - Setting up remote management in a workgroup
next_step: Identify the writing process and restore the value.
---
title: Elevated file copy put a library into a Windows folder
id: dcbf9846-ce00-4bf6-8133-4c48afba6b6b
description: The COM helper that copies files with full rights wrote a library beside Windows' own programs, as bypasses of User Account
  Control do.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.t1548.002, attack.t1574.001]
logsource: {product: windows, category: file_event}
detection:
  write:
    Image|endswith: ['\dllhost.exe', '\wusa.exe']
    TargetFilename|contains: [':\Windows\System32\', ':\Windows\SysWOW64\', ':\Windows\ehome\', ':\Windows\Microsoft.NET\']
    TargetFilename|endswith: ['.dll', '.manifest']
  filter_drivers:
    TargetFilename|contains: ['\DriverStore\', '\spool\', '\config\']
  condition: write and not filter_drivers
falsepositives:
  - An administrator who copies a library with Explorer
next_step: Collect the library and see which program loaded it.
---
title: Self-elevating program loaded an unsigned library
id: cf31e2fd-10bd-4b9e-b9b0-8965f0a0a64a
description: A Windows program that gets full rights without a prompt loaded a library that nobody signed.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.t1548.002, attack.t1574.001]
logsource: {product: windows, category: image_load}
detection:
  load:
    Image|endswith:
      ['\sysprep.exe', '\cliconfg.exe', '\migwiz.exe', '\mcx2prov.exe', '\pkgmgr.exe', '\winsat.exe', '\consent.exe', '\dccw.exe',
       '\computerdefaults.exe', '\fodhelper.exe', '\sdclt.exe', '\wsreset.exe', '\iscsicpl.exe', '\systempropertiesadvanced.exe']
    Signed: 'false'
    ImageLoaded|endswith: '.dll'
  filter_installed:
    ImageLoaded|contains: [':\Program Files\', ':\Program Files (x86)\', '\assembly\', '\DriverStore\']
  condition: load and not filter_installed
falsepositives:
  - Input or graphics tools that load into every process
next_step: Collect the library and find what wrote it.
---
title: Handler hijacked to bypass User Account Control
id: c8eb12c0-03b0-4e80-a3a4-2a18e59e47be
description: A per-user registry key was set that self-elevating Windows programs consult, so they run the attacker's command without a
  prompt.
author: Daubert
level: high
role: anchor
tags: [attack.privilege-escalation, attack.t1548.002]
logsource: {product: windows, category: registry_event}
detection:
  key:
    TargetObject|re|i:
      - '(_Classes|\\Software\\Classes)\\(ms-settings|mscfile|exefile)\\(shell\\(open|runas)\\command|CurVer)'
      - '(_Classes|\\Software\\Classes)\\(Launcher\.SystemSettings)\\(shell\\(open|runas)\\command|CurVer)'
      - '(_Classes|\\Software\\Classes)\\(AppX82a6gwre4fdg3bt635tn5ctqjf8msdd2)\\(shell\\(open|runas)\\command|CurVer)'
      - '\\(Volatile )?Environment\\(windir|systemroot)$'
      - '\\App Paths\\control\.exe'
  user:
    TargetObject|startswith: ['HKU', 'HKCU', '\REGISTRY\USER']
  folder: # file managers take this one over for themselves
    TargetObject|re|i: '(_Classes|\\Software\\Classes)\\Folder\\shell\\(open|runas)\\command'
  payload:
    - Details_mentions: script
    - Details_under: [staging, scratch, '\Temp\']
    - Image_program: [shell, script_host, reg.exe]
  condition: (key or (folder and payload)) and user
falsepositives:
  - An authorised penetration test
next_step: Read the command in the value and find the elevated process that followed.
---
title: User Account Control bypass prepared from the command line
id: e735e417-ee23-46d9-b075-c21e43fdb5a3
description: A command writes a handler or variable that self-elevating Windows programs consult.
author: Daubert
level: high
role: anchor
tags: [attack.privilege-escalation, attack.t1548.002]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|re|i:
        - 'classes\\(ms-settings|mscfile|exefile|folder)\\shell\\(open|runas)\\command'
        - 'hkcu\S*\\environment"?\s.*\bwindir\b'
    - Image|endswith: '\wusa.exe'
      CommandLine|contains|all: ['/extract', '\Windows\']
  filter_read:
    CommandLine|contains: ' query '
  condition: command and not filter_read
falsepositives:
  - An authorised penetration test
next_step: Find the elevated process that followed.
---
title: Self-elevating program started an unexpected child
id: 9220873e-8d05-40d5-930c-c7c3e2c08dd7
description: A Windows program that elevates without a prompt started a shell or a user's program, which is how User Account Control is
  bypassed.
author: Daubert
level: high
role: anchor
tags: [attack.privilege-escalation, attack.t1548.002]
logsource: {product: windows, category: process_creation}
detection:
  parent:
    ParentImage|endswith:
      ['\fodhelper.exe', '\computerdefaults.exe', '\eventvwr.exe', '\sdclt.exe', '\wsreset.exe', '\slui.exe', '\changepk.exe',
       '\compmgmtlauncher.exe', '\cliconfg.exe', '\migwiz.exe', '\mcx2prov.exe', '\pkgmgr.exe', '\dccw.exe',
       '\systempropertiesadvanced.exe', '\winsat.exe']
  child:
    - Image_program: [shell, script_host, regsvr32.exe]
    - Image|contains: ['\Users\', '\Temp\']
  filter_servicing:
    Image|endswith: '\dismhost.exe'
  condition: parent and child and not filter_servicing
falsepositives:
  - An authorised penetration test
next_step: Check the user's registry for hijacked handlers and review what the child did.
---
title: Shell started by an elevated COM object or clean-up task
id: 0622040d-9ad2-4a15-a4d1-02c6b3d471d6
description: A COM surrogate or another elevation broker started a shell with high integrity, as several bypasses of User Account Control
  do.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.t1548.002]
logsource: {product: windows, category: process_creation}
detection:
  chain:
    - ParentImage|endswith:
        ['\dllhost.exe', '\control.exe', '\taskhostw.exe', '\cleanmgr.exe', '\dism.exe', '\sysprep.exe', '\msconfig.exe']
      Image_program: [shell, mshta.exe, wscript.exe]
      IntegrityLevel: 'High'
    - CommandLine|contains|all: ['cleanmgr.exe', '/autoclean']
      Image_program: [shell, script_host]
  condition: chain
falsepositives:
  - Settings pages that launch scripts
next_step: Find the medium-integrity process that ran just before.
---
title: Program run from a look-alike Windows folder
id: c1afaae7-0ea4-4447-9863-96bc1edd496e
description: The path has a space after Windows, a trick that makes a planted folder count as trusted.
author: Daubert
level: high
role: anchor
tags: [attack.privilege-escalation, attack.stealth, attack.t1548.002, attack.t1036.005]
logsource: {product: windows, category: process_creation}
detection:
  place:
    Image|contains: ':\Windows \'
  condition: place
falsepositives:
  - An authorised penetration test
next_step: Collect the folder's contents, above all its libraries.
---
title: User Account Control bypassed or weakened by a script
id: 9b077352-93c0-561e-baa1-d4c4716c6d3c
description: A script sets a handler that a self-elevating program runs, or turns off the prompts for elevation.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.t1548.002]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(\sadd\s|(Set|New)-Item)[^\n]*(Classes\\(ms-settings|mscfile|Folder|AppX82a6\w+)\\(shell\\open|CurVer))'
        - '(\sadd\s|(Set|New)-Item)[^\n]*((ConsentPromptBehaviorAdmin|PromptOnSecureDesktop)\W[^\n]*(-Value|/d)\s+0|UACDisableNotify)'
        - ':\\Windows \\System32'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Preparing a test machine
next_step: See what started elevated next.
---
title: Tool for bypassing User Account Control named
id: 35a5a2b9-f2a6-51f5-9389-76ebbbd44a3b
description: The command names a tool or script whose one purpose is to elevate without a prompt.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.t1548.002]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['Akagi64', 'Akagi32', 'UACBypass', 'BypassUAC']
    - ScriptBlockText|contains: *text
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - An authorised penetration test
next_step: See what started elevated next.
