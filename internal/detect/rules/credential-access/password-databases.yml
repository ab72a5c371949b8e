title: Copy of a credential database written
id: 649a103b-60de-4aa6-9ae4-0833066128d8
description: A file named like the directory database or the SAM appeared outside its home folder.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003.003, attack.t1003.002]
logsource: {product: windows, category: file_event}
detection:
  name:
    TargetFilename|re|i: '\\(ntds\.dit|sam(\.(save|hiv|hive|bak))?|security\.(save|hiv|hive))$'
  filter_home:
    TargetFilename|contains:
      ['\System32\config\', '\Windows\NTDS\', '\WinSxS\', '\$WINDOWS.~BT\', '\Containers\', '\windowsfilter\', '\Windows\servicing\']
  condition: name and not filter_home
falsepositives:
  - Backup software
  - A responder's collection
next_step: Identify the writing process and where the copy went next.
---
title: Directory database copied to an unusual folder
id: 0d5058f5-3088-403a-a0b2-a528b16fa4c6
description: The database engine created or attached a copy of ntds.dit outside its home, as install-from-media does.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003.003]
logsource: {product: windows, service: application}
detection:
  copy:
    Provider_Name: 'ESENT'
    EventID: [216, 325, 326, 327]
    Data|contains: 'ntds.dit'
  odd:
    - EventID: 325
    - Data_under: writable
    - Data|contains: '$SNAP_'
  condition: copy and odd
falsepositives:
  - Preparing a new domain controller
  - Backup software that mounts snapshots
next_step: Find the copy and the account that ran ntdsutil at that time.
---
title: Registry hive with password hashes saved
id: d0a85e44-99ca-41f8-b642-61981c8ad8e6
description: The SAM or SECURITY hive was exported. With the SYSTEM hive it yields local password hashes and service secrets offline.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.t1003.002, attack.t1003.004]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|contains: ['save', 'export']
    CommandLine|re|i: '\breg(\.exe)?"?\s+(save|export)\s+"?(hklm|hkey_local_machine)\\+(sam|security)\\?"?\s'
  filter_backup:
    CommandLine|re|i: '(sam|security)\\?"?\s.*(\\Program Files|backup|regback)'
  condition: command and not filter_backup
falsepositives:
  - A backup script
  - A responder collecting hives
next_step: Find the saved files and who took them, then rotate local and service account passwords.
---
title: Credential database copied from disk or a shadow copy
id: 7ba1a342-54f8-4838-bdf4-49b3246ecf68
description: A command reads the directory database or the SAM, which Windows keeps locked, by way of a shadow copy or a raw copy.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.t1003.003, attack.t1003.002]
logsource: {product: windows, category: process_creation}
detection:
  store:
    CommandLine|contains: ['ntds.dit', '\system32\config\sam', '\system32\config\security', '/config/sam', '/config/security']
  copy:
    CommandLine|contains: ['HarddiskVolumeShadowCopy', 'copy ', 'copy.exe', 'Copy-Item', ' /vss', ' /y ', 'NinjaCopy']
  condition: store and copy
falsepositives:
  - Backup or migration work on a domain controller
  - A responder collecting hives
next_step: Find the copy; if it is ntds.dit, plan a reset of every domain password and of krbtgt twice.
---
title: Directory database exported with ntdsutil
id: 087a3556-044a-4968-aebc-95ec2dde9a77
description: Install-from-media or a snapshot produces a copy of every domain password hash.
author: Daubert
level: high
tags: [attack.credential-access, attack.t1003.003]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|endswith: ['\ntdsutil.exe', '\dsdbutil.exe']
    - CommandLine|contains: 'ntdsutil'
  export:
    CommandLine|contains: ['ifm', 'create full']
  condition: tool and export
falsepositives:
  - Preparing a new domain controller from media
next_step: Confirm the change with the directory team and find where the output folder went.
---
title: Shadow copy created from the command line
id: 5ffe38cf-45a0-40ea-b874-9c6dce5c2182
description: A shadow copy gives access to locked files such as the SAM and the directory database.
author: Daubert
level: medium
role: administration
tags: [attack.credential-access, attack.t1003.003]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: ['\vssadmin.exe', '\wmic.exe']
      CommandLine|contains|all: ['shadow', 'create']
    - Image|endswith: '\diskshadow.exe'
      CommandLine|contains|windash: ' -s'
    - CommandLine|contains|all: ['ntdsutil', 'snapshot']
    - CommandLine|contains|all: ['mklink', 'HarddiskVolumeShadowCopy']
  condition: command
falsepositives:
  - Backup scripts
  - A responder collecting locked files
next_step: Look for copies from HarddiskVolumeShadowCopy paths in the next minutes.
---
title: Password hash store opened by a shell or staged program
id: 0bd3fa29-8d43-4191-9b92-72b6ee074c28
description: Auditing shows a shell or a program in a scratch folder opening the stores that hold password hashes and keys.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003.002, attack.t1003.004, attack.t1552.004]
logsource: {product: windows, service: security}
detection:
  open:
    - EventID: [4656, 4663]
      ObjectName|endswith:
        ['\config\SAM', '\config\SECURITY', '\ntds.dit', '\REGISTRY\MACHINE\SAM', '\REGISTRY\MACHINE\SECURITY', '\Lsa\JD', '\Lsa\Skew1',
         '\Lsa\GBG']
    - EventID: [4656, 4663]
      ObjectName|contains: ['\SECURITY\Policy\Secrets', '\SECURITY\Cache', '\SAM\Domains\Account\Users']
  by:
    - ProcessName_program: [shell, script_host, reg.exe, esentutl.exe]
    - ProcessName_under: [staging, scratch, download]
  condition: open and by
falsepositives:
  - Backup and audit scripts
next_step: Look for copies of the store, and reset the accounts in it.
---
title: Credential store read over a share
id: cdc8f313-503f-4e31-ac01-ab80770abb07
description: A remote client touched a hive copy, an LSASS dump or the directory database through a share.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.t1003.002, attack.t1003.003]
logsource: {product: windows, service: security}
detection:
  file:
    - EventID: 5145
      RelativeTargetName|re|i:
        - '(^|\\)(ntds\.dit|lsass[^\\]*\.(dmp|zip)|(sam|security)\.(save|hiv|hive))$'
        - 'config\\(sam|security)$'
    - EventID: 5145
      ShareName|endswith: 'ADMIN$'
      RelativeTargetName|re: '^(SYSTEM32\\[A-Za-z]{8}\.tmp|(?i:sam))$'
  condition: file
falsepositives:
  - Backup software
  - A responder's remote collection
next_step: Examine the source host and reset the credentials that the file holds.
---
title: Linux password hashes copied or read
id: 853e405c-f515-50ac-9975-9076c77a5eb0
description: The command prints, copies or sends /etc/shadow.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003.008]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|contains: '/etc/shadow'
    command|re: '\b(cat|cp|scp|base64|unshadow|curl|nc|tar)\s[^|;]*/etc/shadow($|\s)'
  condition: command
falsepositives:
  - An administrator who was checking an account
  - A backup
next_step: Confirm it with the account's owner, and otherwise reset the passwords.
---
title: Credential store copied or read in PowerShell
id: 22ddd75c-71e8-44c1-af8f-b02040c2457d
description: A script copies hives, the directory database or browser passwords, reads managed passwords, or looks up LSASS.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003.002, attack.t1555.003, attack.t1552.006]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  gate:
    - ScriptBlockText|contains: &gate
        ['ntds.dit', 'config\SAM', 'hklm\sam', 'Login Data', 'cpassword', 'ms-Mcs-AdmPwd', 'lsass', 'Win32_ShadowCopy',
         'Export-PfxCertificate', 'Get-ADDBAccount', 'Get-BootKey', 'ProtectedData']
    - Payload|contains: *gate
    - Data|contains: *gate
  text:
    - ScriptBlockText|re|i: &text
        ['(Copy-Item|\bcopy|\bcp|::Copy\()[^\n]*(ntds\.dit|config\\SAM|Login Data)', 'reg(\.exe)?\s+save\s+hklm\\sam',
         '(findstr|Select-String)\s[^\n]*cpassword', '-Filter\s[^\n]*-Properties\s[^\n]*ms-Mcs-AdmPwd',
         'Get-Process\s+(-Name\s+)?["'']?lsass', 'Win32_ShadowCopy["'']?\)?\.Create\(', 'CommandInvocation\(Export-PfxCertificate\)',
         '(Get-ADDBAccount|Get-BootKey)\s+-', '(?s)Login Data.*ProtectedData\]::Unprotect']
    - Payload|re|i: *text
    - Data|re|i: *text
  condition: powershell and gate and text
falsepositives:
  - Backup scripts
  - Help desk tools that read local administrator passwords
next_step: Find the copies and reset the accounts in them.
---
title: Secrets of the registry saved or read
id: 7f06a4b3-6df2-57cc-9d97-a2a0e94f83e0
description: A command saves or reads a part of the registry that holds password hashes, cached logons or service secrets.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003.002, attack.t1003.004, attack.t1003.005]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|re|i: '\breg(\.exe)?"?\s+(save|export|query)\s+"?(hklm|hkey_local_machine)\\+(sam|security)\b'
  condition: command
falsepositives:
  - A backup script
  - A vulnerability scanner's agent
next_step: Find the saved file, and who read it.
