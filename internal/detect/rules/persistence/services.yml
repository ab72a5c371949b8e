title: Service or logon screen started a program from an odd place
id: eed673f2-6383-48e8-9f79-361a0beffb5c
description: The service manager ran a program from a user's or scratch folder, or the logon process started an interactive shell.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1543.003, attack.t1546.008]
logsource: {product: windows, category: process_creation}
detection:
  chain:
    - ParentImage|endswith: '\services.exe'
      Image_under: [staging, scratch, download, '\AppData\Roaming\', '\ADMIN$\']
    - ParentImage|endswith: '\winlogon.exe'
      Image_program: [shell, mshta.exe]
      IntegrityLevel: 'System'
  condition: chain
falsepositives:
  - Portable tools that install a temporary service
  - Hosts whose shell is a console
next_step: Collect the program and find who registered it.
---
title: Service holds an attacker's command
id: 0bd3b19b-3044-5c16-9fac-89f3a0c45531
description: A service runs a one-off shell command, decodes or downloads code, or starts a program that poses as part of Windows.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.privilege-escalation, attack.t1543.003, attack.t1569.002]
logsource: {product: daubert, category: service}
detection:
  command:
    - conduct: ['hostile', 'masquerade']
    - command|contains: ['%COMSPEC% /', '\ADMIN$\']
    - failure_command|contains: [' -enc ', ' -encodedcommand ', 'downloadstring']
    - failure_command_under: staging
  condition: command
falsepositives:
  - Remote administration products that wrap commands in services
next_step: Decode the command and look for a logon just before the key was written.
---
title: Service runs from a writable folder
id: d92ec7a5-0f92-598c-9b2a-7d46a4c45e98
description: A service's program or library lies where users can write, or the service is a script.
author: Daubert
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1543.003]
logsource: {product: daubert, category: service}
detection:
  program:
    - payload_place: ['staging', 'scratch']
    - service_dll_place: ['staging', 'scratch', 'temporary', 'download', 'profile']
    - payload_place: ['temporary', 'download', 'profile', 'share']
      type: ['own_process', 'shared_process']
      start: 'automatic'
    - conduct: 'script'
  filter_driver:
    type|endswith: 'driver'
    start: ['manual', 'disabled']
  filter_installed:
    command|contains: '\Program Files'
  condition: program and not 1 of filter_*
falsepositives:
  - A portable tool that installs its service in place
next_step: Collect the file and check its signature.
---
title: Driver loaded from a temporary folder
id: 546eff19-2138-5f46-bba7-966c74be8384
description: A kernel driver was registered from a folder that users can write to.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.privilege-escalation, attack.t1543.003]
logsource: {product: daubert, category: service}
detection:
  driver:
    type|endswith: 'driver'
    payload_place: ['staging', 'scratch', 'temporary', 'download']
  condition: driver
falsepositives:
  - Hardware utilities and forensic tools that unpack a driver
next_step: Look the driver up in a list of vulnerable drivers.
---
title: Service in memory runs a hostile command or staged file
id: 9faf6efa-695e-5a69-bafc-d9ecfc43f9df
description: Remote execution tools and backdoors install such services.
author: Daubert
level: high
tags: [attack.persistence, attack.t1543.003]
logsource: {product: daubert, category: memory_service}
detection:
  service:
    - conduct: ['hostile', 'masquerade']
    - payload_place: 'staging'
    - service_dll_place: 'staging'
  condition: service
falsepositives:
  - A responder's or administrator's tool
next_step: Find event 7045 for it, and the logon just before.
---
title: Service installed from an unusual place
id: 45ca263c-dae1-470e-9b5a-150cb6cb9b37
description: A new service runs from a user-writable folder, a share or straight from the Windows folder.
author: Daubert
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1543.003]
logsource: {product: windows}
detection:
  install:
    - Channel: 'System'
      Provider_Name: 'Service Control Manager'
      EventID: 7045
    - Channel: 'Security'
      EventID: 4697
  place:
    - ImagePath|re|i|expand: &place
        - '%staging%|\\(users|te?mp)\\|^"?\\\\\w'
        - '^"?(%systemroot%|%windir%|[a-z]:\\windows|[a-z]:\\programdata|[a-z]:)\\[^\\]+\.exe|\\cmd\.exe|^[^\\]+\.exe$'
    - ServiceFileName|re|i|expand: *place
  filter_sysmon:
    ServiceName: ['Sysmon', 'Sysmon64']
  condition: install and place and not filter_sysmon
falsepositives:
  - Hardware utilities and forensic tools that load a temporary driver
next_step: Check the file's signature and who installed it.
---
title: Service pointed at a command or writable folder in the registry
id: 1fcd547f-92de-4dab-bda8-e1a75476e99a
description: A service's program, library or failure command now names a shell, a known tool or a file that users can write.
author: Daubert
level: medium
tags: [attack.persistence, attack.stealth, attack.t1543.003, attack.t1574.011]
logsource: {product: windows, category: registry_set}
detection:
  value:
    TargetObject|contains: '\Services\'
    TargetObject|endswith: ['\ImagePath', '\ServiceDll', '\FailureCommand']
  payload:
    - Details_mentions: script
    - Details|contains: ['\Users\', '\Temp\', '\TMP\', 'rundll32', '\ADMIN$\', '\pipe\', 'mimidrv', 'PSEXESVC']
  condition: value and payload
falsepositives:
  - Utilities that load a temporary driver
next_step: Collect the file and check whether the service started.
---
title: Service with an encoded name installed
id: 5b7396c8-87bf-40c0-914d-add76c2fbe11
description: A service's name is a long run of encoded text, which smuggles data in through the service manager.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1543.003, attack.t1027]
logsource: {product: windows}
detection:
  install:
    - Channel: 'System'
      EventID: 7045
    - Channel: 'Security'
      EventID: 4697
  name:
    ServiceName|re: '^[A-Za-z0-9+/=]{60,}$'
  condition: install and name
falsepositives:
  - None known
next_step: Decode the name and read the service's command.
---
title: Service created or repointed from the command line
id: 9c7012cc-e384-4009-a576-ab644d62391a
description: A service was made to run something from outside the installation folders, usually with SYSTEM rights.
author: Daubert
level: medium
role: administration
precedence: -1
tags: [attack.persistence, attack.privilege-escalation, attack.t1543.003]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\sc.exe'
      CommandLine|contains: ['binpath', 'command=']
    - CommandLine|contains: 'New-Service'
    - Image|endswith: '\reg.exe'
      CommandLine|contains|all: ['add', '\Services\']
      CommandLine|contains: ['ImagePath', 'ServiceDll', 'FailureCommand']
  filter_installed:
    - CommandLine|re|i:
        - '(binpath=|BinaryPathName)\s*["''\\]*([a-z]:\\program files|%programfiles)'
        - '(binpath=|BinaryPathName)\s*["''\\]*((%systemroot%|[a-z]:\\windows)?\\?system32\\(drivers\\|svchost))'
  condition: command and not filter_installed
falsepositives:
  - Administrators wrapping a script as a service
next_step: Collect the service's program and check whether it started.
---
title: Persistence or remote access set up from PowerShell
id: bf633c16-6290-4192-a28f-5b2fa9eedb3e
description: A session created a service or transfer job, rewrote a service's settings, added a file printer port or installed an SSH
  server.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.execution, attack.t1543.003, attack.t1197, attack.t1059.001]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  gate:
    - ScriptBlockText|contains: &gate ['Service', 'BitsTransfer', 'PrinterPort', 'OpenSSH.Server', 'sshd']
    - Payload|contains: *gate
    - Data|contains: *gate
  text:
    - ScriptBlockText|re|i: &text
        - '\bNew-Service\s+-\w'
        - 'CommandInvocation\((New-Service|Start-BitsTransfer)\)'
        - 'Start-BitsTransfer\s[^\n]*http'
        - 'Set-ItemProperty\s[^\n]*\\Services\\[^\n]*(ImagePath|FailureCommand|ServiceDll)'
        - 'Set-Service\s[^\n]*-SecurityDescriptorSddl'
        - 'Add-PrinterPort\s[^\n]*\.(dll|exe)'
        - 'Add-WindowsCapability\s[^\n]*OpenSSH\.Server'
        - '(Start|Set)-Service\s[^\n]*sshd'
    - Payload|re|i: *text
    - Data|re|i: *text
  condition: powershell and gate and text
falsepositives:
  - Administrators' setup scripts
next_step: Read the parameters and collect the file that they name.
