title: Program is started in place of another or when it exits
id: 1e67e0fa-bfe2-5429-8f6a-427c21c53a8a
description: A debugger or exit monitor is registered for a program, so that other code runs whenever it starts or ends.
author: Daubert
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.012]
logsource: {product: daubert, category: autostart}
detection:
  entry:
    mechanism: ['ifeo', 'silent_process_exit']
    value_name: ['Debugger', 'MonitorProcess']
  filter_usual:
    - payload_place: 'installed'
      command|contains: ['Program Files', '%ProgramFiles']
    - command|contains: ['procexp', 'vsjitdebugger', 'systray.exe', 'taskkill.exe', 'ProcessHacker', 'SystemInformer']
    - target|startswith: 'Your Image File Name'
  condition: entry and not filter_usual
falsepositives:
  - A developer's debugger
  - A tool that blocks a program by this means
next_step: Collect the named program and find who wrote the key.
---
title: User's own COM class or file handler runs staged code
id: 3e566613-ea63-53ed-a060-bcf4025f3f09
description: A user's registry overrides a class that Windows opens by itself. This gives persistence, or elevation without a prompt.
author: Daubert
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.015, attack.t1548.002]
logsource: {product: daubert, category: autostart}
detection:
  com:
    mechanism: 'com_server'
  odd:
    - payload_place: ['staging', 'scratch']
    - conduct: ['hostile', 'masquerade']
    - key_path|endswith: '\ScriptletURL'
  handler:
    mechanism: 'file_handler'
    key_path|contains: ['\ms-settings\', '\mscfile\']
  condition: (com and odd) or handler
falsepositives:
  - A portable program that registers its components
next_step: Collect the file and find which program opens that class.
---
title: Debugger attached to a program's start or exit
id: ace17ce5-a49d-493b-9521-359a37f38435
description: Windows will run another program whenever the named one starts or exits.
author: Daubert
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.012]
logsource: {product: windows, category: registry_set}
detection:
  value:
    - TargetObject|contains: '\Image File Execution Options\'
      TargetObject|endswith: ['\Debugger', '\VerifierDlls']
    - TargetObject|contains: '\SilentProcessExit\'
      TargetObject|endswith: '\MonitorProcess'
  condition: value
falsepositives:
  - Developers
  - Process Explorer replacing Task Manager
next_step: Collect the program that the value names.
---
title: COM class redirected for one user
id: 0108c22d-ecf3-4529-82e0-225fdc76bc8b
description: A per-user COM registration points at a scriptlet or a scratch folder, so trusted programs will load it.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1546.015]
logsource: {product: windows, category: registry_set}
detection:
  class:
    - TargetObject|contains: '\CLSID\'
      TargetObject|re|i: '\\(InprocServer32|LocalServer32)\\\(Default\)$'
      Details_under: [staging, scratch, download, '\Temp\']
    - TargetObject|contains: '\CLSID\'
      TargetObject|re|i: '\\(InprocServer32|LocalServer32)\\\(Default\)$'
      Details|contains: ['scrobj.dll', 'powershell.exe']
    - TargetObject|contains: '\CLSID\'
      Details|re|i: '\\(programdata|roaming)\\[^\\]+\.dll$'
    - TargetObject|contains: '\CLSID\'
      TargetObject|re|i: '\\(ScriptletURL|TreatAs)\\'
      TargetObject|startswith: 'HKU'
  filter_installer:
    Image|endswith: ['\msiexec.exe', '\tiworker.exe']
  condition: class and not filter_installer
falsepositives:
  - Per-user installers that work from temporary folders
next_step: Collect the file and find which program uses the class.
---
title: File type or protocol handed to a script or staged program
id: ac126978-9254-451f-8543-b758f05f7e5a
description: Opening a common kind of file now runs a shell command or a program in a scratch folder.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1546.001]
logsource: {product: windows, category: registry_set}
detection:
  key:
    TargetObject|contains: '\shell\open\command'
    TargetObject|re|i: '\\(txtfile|exefile|comfile|lnkfile|piffile|htmlfile|inifile|regfile|https?|\.\w{2,4})\\shell\\open\\command'
  payload:
    - Details_under: [staging, scratch, '\AppData\Local\Temp\']
    - Details|contains: ['powershell', 'cmd.exe', 'mshta', 'wscript', '.bat', '.vbs', '.ps1']
  condition: key and payload
falsepositives:
  - Power users who customise their editors
next_step: Read the command and restore the association.
---
title: Debugger or load point registered from the command line
id: 9c29a42f-6adf-44e4-8cc1-3258410c930f
description: A command attached code to another program's start or exit, or to a Windows load point.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1546.012, attack.t1546]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains|all: ['Image File Execution Options', 'Debugger', 'add']
    - CommandLine|contains|all: ['SilentProcessExit', 'MonitorProcess']
    - CommandLine|contains|all: ['AppInit_DLLs', 'add']
    - Image|endswith: '\netsh.exe'
      CommandLine|contains|all: ['add', 'helper']
    - CommandLine|contains|all: ['\Print\Monitors', 'add']
    - CommandLine|contains: 'serverlevelplugindll'
    - Image|endswith: '\sdbinst.exe'
      CommandLine_under: writable
  condition: command
falsepositives:
  - Developers setting a debugger
next_step: Collect the file that the value names.
---
title: Start-up folder, file type or user's COM class changed by a command
id: 0b3d7229-2d66-4317-9099-016767ea3914
description: A command puts a file into a Startup folder, moves that folder, or changes what opens a file type or serves a COM class.
author: Daubert
level: medium
precedence: -1
tags: [attack.persistence, attack.t1547.001, attack.t1546.001, attack.t1546.015]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains: '\Programs\Startup'
      CommandLine|re|i: '(\b(copy|move|xcopy|copy-item|move-item)\s|>).*\\Programs\\Startup'
    - CommandLine|contains|all: ['Shell Folders', 'Startup']
      CommandLine|contains: [' add ', 'Set-ItemProperty', 'New-ItemProperty']
    - CommandLine|contains|all: ['\CLSID\', 'InprocServer32']
      CommandLine|contains: [' add ', 'Set-ItemProperty', 'New-ItemProperty']
      CommandLine|re|i: 'hkcu|hkey_current_user'
    - Image|endswith: '\cmd.exe'
      CommandLine|contains: ['assoc ', 'ftype ']
      CommandLine|re|i: '\bassoc\s+\.\w+=\w|\bftype\s+\w+=.*(cmd|powershell|mshta|\\temp\\)'
  condition: command
falsepositives:
  - Deployment scripts
next_step: Collect the file that the command names.
