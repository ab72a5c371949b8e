title: Service of a remote execution tool left behind
id: 32ed5f2a-ebe8-5cb2-9a83-a19abe0409ac
description: PsExec and its imitators copy a service program into the Windows folder. This one was not removed.
author: Daubert
level: medium
role: administration
tags: [attack.execution, attack.lateral-movement, attack.t1569.002, attack.t1021.002]
logsource: {product: daubert, category: service}
detection:
  tool:
    - service_name|startswith: ['PSEXESVC', 'PAExec', 'RemComSvc', 'csexecsvc', 'winexesvc', 'BTOBTO']
    - service_name|re: '^[A-Za-z]{4}$'
      command|re: '^%systemroot%\\[A-Za-z]{8}\.exe$'
  condition: tool
falsepositives:
  - Administrators' and responders' own use of PsExec
next_step: Find the network logon at the time when the key was written.
---
title: Remote execution service ran
id: 100619aa-de38-50d9-ab49-76196f44a0cd
description: The service half of PsExec or an imitator ran, so someone ran commands on this host through it.
author: Daubert
level: medium
role: administration
tags: [attack.execution, attack.lateral-movement, attack.t1569.002, attack.t1021.002]
logsource: {product: daubert, category: any_execution}
detection:
  service:
    name|startswith: ['psexesvc', 'paexec-', 'remcomsvc', 'csexecsvc', 'winexesvc', 'xcmdsvc']
  condition: service
falsepositives:
  - Administrators' and responders' own use of PsExec
next_step: List the programs that started within seconds of each run.
---
title: Remote execution service installed
id: 059dade0-6335-46f6-b499-56ee63371c7b
description: The service that PsExec or a similar tool uses was installed, so someone ran commands with SYSTEM rights available.
author: Daubert
level: medium
role: administration
tags: [attack.execution, attack.lateral-movement, attack.t1569.002, attack.t1021.002]
logsource: {product: windows}
detection:
  install:
    - Channel: 'System'
      Provider_Name: 'Service Control Manager'
      EventID: 7045
    - Channel: 'Security'
      EventID: 4697
  name:
    - ServiceName|contains: ['PSEXESVC', 'PAExec', 'RemComSvc', 'winexesvc', 'csexecsvc']
    - ImagePath|contains: 'PSEXESVC'
    - ServiceFileName|contains: 'PSEXESVC'
  condition: install and name
falsepositives:
  - Administrators
  - The responder's own collection
next_step: Find the logon just before it to learn the source and the account.
---
title: Pipe of a remote execution tool created
id: 3c38c449-8330-4ba4-acd6-bff966f583c8
description: A pipe was used that belongs to PsExec or an imitator, whatever the service is called.
author: Daubert
level: medium
tags: [attack.execution, attack.lateral-movement, attack.t1569.002, attack.t1021.002]
logsource: {product: windows, category: pipe_created}
detection:
  pipe:
    - PipeName|endswith: ['-stdin', '-stdout', '-stderr']
    - PipeName|startswith: ['\RemCom_', '\PSEXESVC', '\PAExec', '\csexecsvc']
  condition: pipe
falsepositives:
  - Administrators
  - The responder's own collection
next_step: Review the processes that the pipe's owner started.
---
title: PsExec or a similar tool started
id: 81ed40a8-6977-4ad6-9f53-bfd28ed337ea
description: A tool that runs commands through a temporary service was used, on this host or against another.
author: Daubert
level: medium
role: administration
tags: [attack.execution, attack.lateral-movement, attack.t1569.002, attack.t1021.002]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|endswith: ['\psexec.exe', '\psexec64.exe', '\paexec.exe', '\remcom.exe', '\csexec.exe', '\winexe.exe']
    - OriginalFileName: ['psexec.c', 'paexec.exe']
    - CommandLine|contains: 'accepteula'
      CommandLine|re|i: '\s(-s|\\\\\S+)\s.*(cmd|powershell)'
  condition: tool
falsepositives:
  - Administrators
  - The responder's own collection
next_step: Establish who ran it and against which host.
---
title: Command run by a remote execution service
id: cc4535d0-a2a1-4f8b-8e15-3a36c7c4b90b
description: The service half of PsExec or a similar tool started, or ran a command for its client.
author: Daubert
level: medium
role: administration
tags: [attack.execution, attack.lateral-movement, attack.t1569.002, attack.t1021.002]
logsource: {product: windows, category: process_creation}
detection:
  service:
    - Image|endswith: ['\psexesvc.exe', '\remcomsvc.exe', '\winexesvc.exe', '\csexecsvc.exe']
    - ParentImage|endswith: ['\psexesvc.exe', '\remcomsvc.exe', '\winexesvc.exe', '\csexecsvc.exe']
    - ParentImage|contains: '\PAExec-'
    - OriginalFileName: 'psexesvc.exe'
  condition: service
falsepositives:
  - Administrators
  - The responder's own collection
next_step: Find the logon just before it to learn the source and the account.
---
title: Service installed that runs a command or script
id: 75edb25e-16bb-4700-b019-8c8f6debddbe
description: A new service runs a one-off shell command, writes to a pipe or starts from an administrative share. Attack frameworks get
  SYSTEM this way.
author: Daubert
level: high
tags: [attack.execution, attack.persistence, attack.privilege-escalation, attack.t1569.002, attack.t1543.003]
logsource: {product: windows}
detection:
  install:
    - Channel: 'System'
      Provider_Name: 'Service Control Manager'
      EventID: 7045
    - Channel: 'Security'
      EventID: 4697
  command:
    - ImagePath|re|i: '%comspec%|\bcmd(\.exe)?"?\s+/|powershell|mshta|\\\\\.\\pipe\\|\\admin\$\\|regsvr32|rundll32|^cmd(\.exe)?$'
    - ServiceFileName|re|i: '%comspec%|\bcmd(\.exe)?"?\s+/|powershell|mshta|\\\\\.\\pipe\\|\\admin\$\\|regsvr32|rundll32|^cmd(\.exe)?$'
  filter_installed:
    - ImagePath|re|i: '^"?[a-z]:\\program files'
    - ServiceFileName|re|i: '^"?[a-z]:\\program files'
  condition: install and command and not filter_installed
falsepositives:
  - Remote administration products that wrap commands in services
next_step: Decode the command and find the logon just before it.
---
title: Shell started as a service
id: 78423119-9bf0-486c-b975-3f8961c75071
description: The service manager started a shell or script host directly. Real services are programs of their own.
author: Daubert
level: medium
precedence: -1
tags: [attack.execution, attack.persistence, attack.t1569.002, attack.t1543.003]
logsource: {product: windows, category: process_creation}
detection:
  chain:
    ParentImage|endswith: '\services.exe'
    Image_program: [shell, script_host, regsvr32.exe]
  condition: chain
falsepositives:
  - Scripts that an administrator wrapped as a service
next_step: Find the service in the System log and who installed it.
---
title: Service's permissions rewritten by a user
id: d43a1194-8099-4b7a-a6e9-8acb72c6586a
description: A user changed who may control a service, which can hide it or hand it to an ordinary account.
author: Daubert
level: medium
role: administration
tags: [attack.execution, attack.t1574.011, attack.t1564]
logsource: {product: windows, service: security}
detection:
  change:
    - EventID: 4674
      ObjectServer: 'SC Manager'
      ObjectType: 'SERVICE OBJECT'
      AccessMask|re: '^\s*(%%1539|262144)\s*$'
    - EventID: 4670
      ObjectType: 'Key'
      ObjectName|contains: '\Services\'
      ProcessName_program: [shell, script_host, regedit.exe, regini.exe]
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: change and not filter_machine
falsepositives:
  - Hardening scripts
next_step: Read the descriptor with sc sdshow.
---
title: Service made or started by a command
id: 2bf4a355-881f-51eb-ae86-de2e78bac5c8
description: A command makes or starts a service.
author: Daubert
level: informational
role: administration
tags: [attack.execution, attack.t1569.002]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|re|i: '\bsc(\.exe)?"?\s+(create|start)\s'
  condition: command
falsepositives:
  - Installers and administration
next_step: Read what the service runs.
