title: User's process started a SYSTEM shell
id: f01cdee7-1404-41ac-b014-7f4c5bf633ba
description: A shell runs as SYSTEM although its parent belongs to an ordinary account, so a token was taken or the parent is false.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.t1134.002, attack.t1134.004]
logsource: {product: windows, category: process_creation}
detection:
  shell:
    Image_program: [shell, whoami.exe]
    IntegrityLevel: 'System'
    ParentUser|contains: '\'
  filter_service:
    - ParentUser_account: [SYSTEM, LOCAL SERVICE, NETWORK SERVICE, ANONYMOUS LOGON]
    - ParentUser|re|i: '^(nt[ -]|autori|zarz|iis |window manager|font driver)|\$$'
  condition: shell and not filter_service
falsepositives:
  - Administration tools that run commands as SYSTEM
next_step: Collect the parent program.
---
title: Logon or service process opened by an unfamiliar program
id: 734741e9-06d0-4b6e-b9ed-c11ba451068e
description: A program in a user-writable folder opened a SYSTEM process with rights to take its token or write to it.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.t1134.001]
logsource: {product: windows, category: process_access}
detection:
  open:
    TargetImage|endswith: ['\winlogon.exe', '\services.exe', '\wininit.exe', '\spoolsv.exe', '\svchost.exe']
    SourceImage_under: writable
    GrantedAccess: ['0x1fffff', '0x1f3fff', '0x1f1fff', '0x143a', '0x1440', '0x40']
  filter_installed:
    SourceImage_under: installed
  filter_user_software:
    - SourceImage|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
    - SourceImage_under: user_installed
    - SourceImage|endswith: ['\procexp.exe', '\procexp64.exe']
  condition: open and not filter_installed and not filter_user_software
falsepositives:
  - Process viewers and installers
next_step: Check whether a SYSTEM process started from it just afterwards.
---
title: Token theft tool started
id: 18376e52-85f6-4edb-86f5-dfaaf59a3192
description: The program belongs to the Potato family or a similar tool that turns a service account into SYSTEM.
author: Daubert
level: high
role: anchor
tags: [attack.privilege-escalation, attack.t1134.001]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|re|i:
        - '\\([^\\]*(juicy|rogue|rotten|sweet|god|bad|efs|hot|local|generic)potato)[^\\]*\.exe$'
        - '\\(printspoofer|roguewinrm|tokenvator|incognito)[^\\]*\.exe$'
    - OriginalFileName|endswith: ['Potato.exe', 'PotatoNG.exe', 'PrintSpoofer.exe']
  condition: tool
falsepositives:
  - An authorised penetration test
next_step: Find how the service account was first taken over.
---
title: Service account's process started a SYSTEM shell
id: 763cf4e1-218f-4a69-b96c-eacc204ed5bd
description: A process that runs as a restricted service or web account created a shell as SYSTEM, so it has stolen a token.
author: Daubert
level: high
role: anchor
tags: [attack.privilege-escalation, attack.t1134.002]
logsource: {product: windows, category: process_creation}
detection:
  chain:
    Image_program: [shell, whoami.exe]
    IntegrityLevel: 'System'
    User_account: SYSTEM
  service:
    - ParentUser_account: [NETWORK SERVICE, LOCAL SERVICE]
    - ParentUser|contains: ['IIS APPPOOL', 'NT SERVICE\']
  filter_brokers:
    ParentImage|endswith: ['\wmiprvse.exe', '\svchost.exe']
  condition: chain and service and not filter_brokers
falsepositives:
  - Security agents that launch helpers
next_step: Examine the parent and how it was started.
---
title: Interactive SYSTEM shell opened
id: 6a8120f1-8387-4d56-a150-3d14e6103f2d
description: A bare command prompt or PowerShell started as SYSTEM, or a user's program started one. It is the usual proof of a successful
  escalation.
author: Daubert
level: medium
precedence: -2
tags: [attack.privilege-escalation, attack.t1134.002]
logsource: {product: windows, category: process_creation}
detection:
  shell:
    Image_program: shell
    IntegrityLevel: 'System'
  odd:
    - CommandLine|re|i: '^"?(\S*\\)?(cmd|powershell)(\.exe)?"?\s*$'
    - ParentImage|contains: '\Users\'
  filter_installed:
    ParentImage_under: [installed, '\AppData\Local\Temp\', ':\WindowsAzure\', ':\Windows\CCM\']
  condition: shell and odd and not filter_installed
falsepositives:
  - Administrators using PsExec or a remote support tool
next_step: Trace the parent and review the shell's children.
---
title: Debug privilege enabled by an unfamiliar program
id: 9b96a2a7-6476-4a0d-a896-70b54fcbed3a
description: A program outside the installation folders enabled or used a privilege that opens every process.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.t1134]
logsource: {product: windows, service: security}
detection:
  privilege:
    - EventID: 4703
      EnabledPrivilegeList|contains: 'SeDebugPrivilege'
    - EventID: [4673, 4674]
      PrivilegeList|contains: 'SeDebugPrivilege'
    - EventID: 4673
      Service: 'LsaRegisterLogonProcess()'
  place:
    ProcessName_under: [staging, scratch, download, '\Device\Mup\']
  filter_user_software:
    - ProcessName|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
    - ProcessName_under: user_installed
  condition: privilege and place and not filter_user_software
falsepositives:
  - Debuggers and process viewers run from a user's folder
next_step: Check the program's signature and what it opened next.
---
title: Token or parent borrowed by a script or tool
id: 76b646d6-e139-5426-956e-31b55e330ab9
description: A command or script takes another process's token, or starts a process under a false parent.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.t1134.001, attack.t1134.002, attack.t1134.004]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text
        ['Get-System -', 'Potato.exe', 'ImpersonateNamedPipeClient', 'CreateProcessFromParent', 'PROC_THREAD_ATTRIBUTE_PARENT_PROCESS',
         'sid::add']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: &text_form 'NSudo\w*\.exe[^\n]*-U:[TS]'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - A deployment script that shows a window to the user
next_step: See what ran with the new rights.
