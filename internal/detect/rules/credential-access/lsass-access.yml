title: LSASS memory opened by injected code or a dump routine
id: 37d87946-3c7b-45f5-91a6-acb98e1219f6
description: LSASS was opened for reading from code that belongs to no file, or through the library that writes memory dumps.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.t1003.001]
logsource: {product: windows, category: process_access}
detection:
  target:
    TargetImage|endswith: '\lsass.exe'
    GrantedAccess|re|i: '[13579bdf][0-9a-f]$'
  dump:
    CallTrace|contains: ['dbghelp.dll', 'dbgcore.dll', 'comsvcs.dll']
  unbacked:
    CallTrace|contains: 'UNKNOWN(0' # frames in the kernel start with F
  managed:
    - CallTrace|contains: ['\Microsoft.NET\', '\assembly\', 'coreclr.dll']
    - GrantedAccess: ['0x1410', '0x410']
  filter_installed:
    - SourceImage_under: [installed, ':\Windows\CCM\', ':\WindowsAzure\', ':\Windows\System32\drivers\']
    - SourceImage|endswith: ['\werfault.exe', '\wermgr.exe']
  condition: target and (dump or (unbacked and not managed)) and not filter_installed
falsepositives:
  - Security products that inject their own code
  - A crash dump taken by support staff
next_step: Examine the source process and reset the accounts that were logged on.
---
title: LSASS memory opened by an unexpected program
id: 216bb254-95bd-4731-9e8d-d7039ccba61c
description: A script host, or a program outside the system and installation folders, got the right to read the memory that holds logon
  secrets.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003.001]
logsource: {product: windows, category: process_access}
detection:
  target:
    TargetImage|endswith: '\lsass.exe'
    GrantedAccess|re|i: '[13579bdf][0-9a-f]$'
  script:
    SourceImage_program: [shell, script_host, loader, taskmgr.exe, rdrleakdiag.exe]
  installed:
    SourceImage_under: [system, installed, ':\Windows\Sysmon', ':\WindowsAzure\']
  filter_listing:
    - GrantedAccess: ['0x1410', '0x410']
      SourceImage_program: [powershell, taskmgr.exe, procexp.exe, procexp64.exe]
    - GrantedAccess: ['0x1410', '0x410']
      SourceImage|contains: ['\AppData\', '\Windows\Temp\', '\Windows\Installer\', '\ProgramData\Package Cache\']
    - SourceImage|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
    - SourceImage_under: user_installed
  condition: target and (script or not installed) and not filter_listing
falsepositives:
  - Process viewers and updaters that open every process
next_step: Check the source program's signature and whether it wrote a dump file.
---
title: Thread started inside LSASS by another process
id: 70dba4b5-1597-4e8f-839d-c672ba61f0bf
description: Code was run inside the process that holds logon secrets, as hash dumpers and skeleton keys do.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.privilege-escalation, attack.t1003.001, attack.t1055]
logsource: {product: windows, category: create_remote_thread}
detection:
  target:
    TargetImage|endswith: '\lsass.exe'
  filter_installed:
    - SourceImage_under: [installed, ':\Windows\CCM\', ':\WindowsAzure\', ':\Windows\System32\drivers\']
    - SourceImage|endswith: ['\csrss.exe', '\wininit.exe']
  condition: target and not filter_installed
falsepositives:
  - Endpoint security agents
next_step: Capture memory before a restart, and examine the source process.
---
title: Audited read of LSASS memory
id: 87fdb79e-0f26-4e43-b62e-57b9f37663a3
description: Object auditing shows a script host or an unfamiliar program asking to read the memory of LSASS.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003.001]
logsource: {product: windows, service: security}
detection:
  target:
    EventID: [4656, 4663]
    ObjectName|endswith: '\lsass.exe'
    ObjectType: 'Process'
    AccessMask|re|i: '[13579bdf][0-9a-f]$'
  script:
    ProcessName_program: [shell, script_host, rundll32.exe, taskmgr.exe, rdrleakdiag.exe]
  installed:
    ProcessName_under: [system, installed, ':\Windows\Sysmon', ':\WindowsAzure\']
  filter_listing:
    - AccessMask: ['0x1410', '0x410']
      ProcessName_program: [powershell, taskmgr.exe, procexp.exe, procexp64.exe]
    - ProcessName|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
    - ProcessName_under: user_installed
  condition: target and (script or not installed) and not filter_listing
falsepositives:
  - Process viewers and security agents in unusual folders
next_step: Check the program's signature and look for a dump file written at that time.
---
title: Unsigned library loaded into LSASS
id: f5b4af86-d831-4122-8309-cb2890f560a6
description: Unsigned code inside LSASS can record every password that the host sees.
author: Daubert
level: medium
tags: [attack.credential-access, attack.persistence, attack.t1556.002, attack.t1547.008]
logsource: {product: windows, category: image_load}
detection:
  load:
    Image|endswith: '\lsass.exe'
    Signed: 'false'
  condition: load
falsepositives:
  - Smart card or password filter software that is not signed
next_step: Collect the library and find the registry value or process that loaded it.
---
title: Security process crashed
id: 074006c2-0229-4d89-ba01-3df07e6354d7
description: LSASS, the event log or Defender's engine crashed, which failed injection and exploits can cause.
author: Daubert
level: medium
tags: [attack.credential-access, attack.defense-impairment, attack.t1003.001, attack.t1685]
logsource: {product: windows, service: application}
detection:
  crash:
    Provider_Name: 'Application Error'
    EventID: 1000
  process:
    - Data: ['lsass.exe', 'MsMpEng.exe', 'svchost.exe_EventLog']
    - AppName: ['lsass.exe', 'MsMpEng.exe']
  condition: crash and process
falsepositives:
  - Faulty updates and authentication plug-ins
next_step: Read the faulting module's name and look for a crash dump.
---
title: Credential or dump libraries loaded by an unlikely program
id: 879d2e37-3979-49cd-ab8d-2062052cea75
description: A script host or a program in a scratch folder loaded the library for memory dumps, the credential vault or offline hives.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003.001, attack.t1555.004]
logsource: {product: windows, category: image_load}
detection:
  load:
    ImageLoaded|endswith: ['\dbgcore.dll', '\vaultcli.dll', '\offreg.dll']
  by:
    - Image|endswith: ['\wscript.exe', '\cscript.exe', '\regsvr32.exe', '\installutil.exe']
    - Image_under: [staging, scratch]
  filter_installer:
    Image|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
  condition: load and by and not filter_installer
falsepositives:
  - Portable diagnostic tools
next_step: Look for a dump file and for reads of LSASS by the same process.
