title: Startup shortcut starts a script or a staged program
id: 52a7d621-9d6e-52ba-8b95-901a8b4fee4d
description: A shortcut in a Startup folder names a file in a folder that anyone can write to, or a script in a user's application data.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1547.001, attack.t1547.009]
logsource: {product: daubert, category: lnk}
detection:
  startup:
    startup: true
  odd:
    - path_place: ['staging', 'scratch', 'temporary']
    - payload_place: ['staging', 'scratch', 'temporary']
    - path_masquerade: true
    - path|contains: '\AppData\'
      name_extension: [script, '.js']
    - conduct: ['script', 'launcher']
      payload_place: 'profile'
  condition: startup and odd
falsepositives:
  - A user's own script
next_step: Collect the target and check when the shortcut was made.
---
title: Script or program lies in a Startup folder
id: c81f6ccf-a161-57be-9963-e202f85b162b
description: Windows starts whatever is in this folder at logon. Installers put shortcuts there, and rarely code.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1547.001]
logsource: {product: daubert, category: any_file}
detection:
  file:
    path|contains: '\Start Menu\Programs\Startup\'
    name|endswith: ['.exe', '.scr', '.vbs', '.vbe', '.js', '.jse', '.wsf', '.hta', '.jar', '.ps1']
  condition: file
falsepositives:
  - An administrator's logon script
next_step: Collect the file and check when it was created.
---
title: Script or program placed in a Startup folder
id: fcd2c2ef-ba11-4a9a-9984-00805501957b
description: A file in a Startup folder runs at logon. Honest software puts shortcuts there, through its installer.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1547.001]
outcome: dropped
logsource: {product: windows, category: file_event}
detection:
  place:
    TargetFilename|contains: '\Programs\Startup\'
  odd:
    - TargetFilename_extension: [binary, script, '.js', '.jar']
    - Image_program: [shell, script_host, macro_host, winrar.exe]
    - Image: 'System'
  condition: place and odd
falsepositives:
  - A user adding their own script
next_step: Collect the file and identify the process that wrote it.
---
title: Start-up file of Office, PowerShell or SSH written
id: 13f34573-5cac-4b14-88ef-452ac9698251
description: A file was written that a trusted program loads at start, or that grants SSH access.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1137, attack.t1546.013, attack.t1098.004]
outcome: dropped
logsource: {product: windows, category: file_event}
detection:
  file:
    - TargetFilename|re|i: '\\(Word\\STARTUP|XLSTART)\\[^~\\][^\\]*\.(wll|xll|dotm|xlam|xlsm)$'
    - TargetFilename|endswith: ['\VbaProject.OTM', 'PowerShell\v1.0\profile.ps1', '\administrators_authorized_keys']
  filter_installer:
    Image|endswith: ['\msiexec.exe', '\outlook.exe']
  condition: file and not filter_installer
falsepositives:
  - Users customising their tools
next_step: Read the file and identify the process that wrote it.
---
title: Add-in, template or start-up script written by a shell
id: 9468501c-c4ff-494d-b09b-b24a525b7cd7
description: A shell or staged program wrote a file that Office, Python, SSH, group policy or the scheduler loads by itself.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1137.001, attack.t1137.006, attack.t1546.013]
logsource: {product: windows, category: file_event}
detection:
  file:
    - TargetFilename|endswith: ['\Normal.dotm', '.wll', '.xll', '.xlam', '.ppam']
      TargetFilename|contains: '\AppData\Roaming\Microsoft\'
    - TargetFilename|contains: '\AppPatch\Custom\'
      TargetFilename|endswith: '.sdb'
    - TargetFilename|contains:
        ['\GroupPolicy\Machine\Scripts\', '\GroupPolicy\User\Scripts\', '\Windows\Setup\Scripts\', '\System32\Tasks\',
         '\System32\wbem\mof\']
    - TargetFilename|endswith: ['\.ssh\authorized_keys', '\sitecustomize.py']
  by:
    - Image_program: [shell, script_host]
    - Image_under: [staging, scratch, '\Desktop\']
    - Image: 'System'
  condition: file and by
falsepositives:
  - Deployment scripts
next_step: Collect the file and read its code.
---
title: Logon script set in a user's environment
id: 3c52c05c-ea57-53b6-acd6-526d90c47fe8
description: UserInitMprLogonScript runs a command at each logon. Administrators use group policy for this instead.
author: Daubert
level: high
tags: [attack.persistence, attack.privilege-escalation, attack.t1037.001]
logsource: {product: daubert, category: autostart}
detection:
  entry:
    value_name: 'UserInitMprLogonScript'
  condition: entry
falsepositives:
  - A logon script from an old network client
next_step: Collect what the command names and look at what happened when the key was last written.
---
title: Logon script set from the command line
id: ca8b85fd-1d34-44c0-bc8c-db59e71382f8
description: The UserInitMprLogonScript value was set, which runs a command at each logon and is almost never used honestly.
author: Daubert
level: high
tags: [attack.persistence, attack.t1037.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|contains: 'UserInitMprLogonScript'
  filter_read:
    CommandLine|contains: [' query ', ' delete ']
  condition: command and not filter_read
falsepositives:
  - Old per-user logon scripts
next_step: Collect what the value names and remove it.
