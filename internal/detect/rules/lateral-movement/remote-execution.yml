title: Pipes of a remote execution tool opened over the network
id: 0fffd7a8-7c5e-47f8-8263-d43deb41f1ad
description: A client opened the input and output pipes that PsExec and its imitators use, whatever the service is called.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.execution, attack.t1021.002, attack.t1569.002]
logsource: {product: windows, service: security}
detection:
  pipe:
    - EventID: 5145
      RelativeTargetName|endswith: ['-stdin', '-stdout', '-stderr']
    - EventID: 5145
      RelativeTargetName|startswith: ['RemCom_', 'PSEXESVC', 'PAExec']
  condition: pipe
falsepositives:
  - Administrators
  - The responder's own collection
next_step: Examine the source address and the commands that the service ran.
---
title: Services or tasks managed over the network
id: 69f35988-288d-4fef-a783-30af26e20844
description: A user on another host opened the pipe for controlling services or scheduled tasks.
author: Daubert
level: medium
role: administration
precedence: -1
tags: [attack.lateral-movement, attack.execution, attack.t1021.002, attack.t1569.002, attack.t1053.005]
logsource: {product: windows, service: security}
detection:
  pipe:
    EventID: 5145
    RelativeTargetName: ['svcctl', 'atsvc']
  filter_machine:
    - SubjectUserName|endswith: '$'
    - IpAddress_network: loopback
    - IpAddress: ['-', '']
  condition: pipe and not filter_machine
falsepositives:
  - Remote administration and monitoring
next_step: Look for a service or task created in the same seconds.
---
title: Remote management shell opened
id: a7d7a7d3-c9ae-4f48-a499-21a964d85a62
description: A client opened a WinRM shell on this host.
author: Daubert
level: low
role: administration
tags: [attack.lateral-movement, attack.t1021.006]
logsource: {product: windows}
detection:
  shell:
    Channel: 'Microsoft-Windows-WinRM/Operational'
    EventID: 91
  condition: shell
falsepositives:
  - Administrators and configuration tools
next_step: Match the time with a network logon to learn the source.
---
title: Script host connected to an administration port
id: 2c6b4740-b0f9-4584-b96b-22ad1275d4f1
description: A script host or a program in a writable folder connected to another computer's file sharing, remote desktop, Kerberos or
  management port.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.discovery, attack.t1021, attack.t1046]
logsource: {product: windows, category: network_connection}
detection:
  connection:
    Initiated: 'true'
    DestinationPort: [88, 135, 445, 3389, 5985, 5986]
  by:
    - Image_program: [script_host, loader]
    - Image_under: [staging, scratch, download]
    - Image|endswith: '\powershell.exe'
      DestinationPort: [88, 445, 3389]
  condition: connection and by
falsepositives:
  - Administrators' scripts
  - Portable remote desktop clients
next_step: Examine the destination host for a logon at that time.
---
title: Command run through Windows remote management
id: 4e52efb2-67a0-40b7-bff0-f1b681f96f8e
description: A remote PowerShell or WinRS session started a program on this host.
author: Daubert
level: medium
role: administration
tags: [attack.lateral-movement, attack.t1021.006]
logsource: {product: windows, category: process_creation}
detection:
  child:
    ParentImage|endswith: ['\wsmprovhost.exe', '\winrshost.exe']
  filter_helpers:
    Image|endswith: ['\conhost.exe', '\csc.exe', '\werfault.exe']
  condition: child and not filter_helpers
falsepositives:
  - Administrators and configuration tools such as Ansible
next_step: Find the network logon that opened the session.
---
title: DCOM object used to run code
id: 51775494-1331-4413-96e4-4382ec684088
description: A management console or HTML application was activated through COM, or the console started a shell. This runs code remotely
  without a service.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.t1021.003]
logsource: {product: windows, category: process_creation}
detection:
  chain:
    - ParentImage|endswith: '\mmc.exe'
      Image_program: [shell, script_host]
    - Image|endswith: ['\mshta.exe', '\mmc.exe']
      CommandLine|contains: '-Embedding'
  condition: chain
falsepositives:
  - Console snap-ins that call scripts
next_step: Find the network logon just before it.
---
title: Task, service or process created on another host
id: ea676021-7c52-415e-a932-66f7707aad71
description: A built-in tool was pointed at another computer to run something there.
author: Daubert
level: medium
role: administration
tags: [attack.lateral-movement, attack.execution, attack.t1021.002, attack.t1053.005, attack.t1569.002]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\schtasks.exe'
      CommandLine|re|i: '/(create|run|change)\b'
      CommandLine|contains: ' /s '
    - Image|endswith: '\sc.exe'
      CommandLine|re|i: '\\\\\S+\s+(create|config|start)'
    - Image|endswith: '\at.exe'
      CommandLine|contains: ' \\\\'
    - Image|endswith: '\wmic.exe'
      CommandLine|contains: '/node:'
    - Image|endswith: '\winrs.exe'
      CommandLine|contains|windash: ' -r:'
    - CommandLine|contains: ['Invoke-Command', 'Enter-PSSession']
      CommandLine|contains|all: '-ComputerName'
    - Image|endswith: '\reg.exe'
      CommandLine|re|i: '\sadd\s+"?\\\\'
  condition: command
falsepositives:
  - Remote administration
next_step: Examine the named host at the same time.
---
title: Remote launch of a DCOM shell object refused
id: 94e2aba0-f49f-442c-ba92-682599086673
description: Another host tried to activate one of the COM objects that can run commands, and was denied.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.t1021.003]
outcome: blocked
logsource: {product: windows, service: system}
detection:
  denied:
    Provider_Name: 'Microsoft-Windows-DistributedCOM'
    EventID: 10016
    param2: 'Remote'
    param4|contains:
      ['C08AFD90-F2A1-11D1-8455-00A0C91F3880', '9BA05972-F6A8-11CF-A442-00A0C90A8F39', '49B2791A-B1AE-4C90-9B8E-E860BA07F889']
  condition: denied
falsepositives:
  - Remote management tools with missing rights
next_step: Examine the source address and the account named in the event.
---
title: DCOM shell object created from PowerShell
id: 344ced0c-8e68-4208-a57e-0265c58889e1
description: A script creates one of the COM objects that can run commands on another computer.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.t1021.003]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  object:
    - ScriptBlockText|contains: &object
        ['MMC20.Application', 'C08AFD90-F2A1-11D1-8455-00A0C91F3880', '9BA05972-F6A8-11CF-A442-00A0C90A8F39']
    - Payload|contains: *object
    - Data|contains: *object
  remote:
    - ScriptBlockText|contains: &remote ['GetTypeFromProgID', 'GetTypeFromCLSID']
    - Payload|contains: *remote
    - Data|contains: *remote
  condition: powershell and object and remote
falsepositives:
  - Scripts that automate management consoles
next_step: Read the target's name in the script and examine that host.
---
title: Remote PowerShell session hosted
id: b9a6112e-660c-5feb-96ac-48da127b5feb
description: Another computer opened a PowerShell session on this one.
author: Daubert
level: low
role: administration
tags: [attack.lateral-movement, attack.t1021.006]
logsource: {product: windows, category: process_creation}
detection:
  host:
    Image|endswith: ['\wsmprovhost.exe', '\winrshost.exe']
  condition: host
falsepositives:
  - Remote administration
next_step: Find the network logon of that second.
---
title: Remote management enabled or used by a script
id: 2219986a-a011-53f5-8fe1-60c803ad7f8f
description: A command or script turns on PowerShell remoting, or opens a session on another computer.
author: Daubert
level: low
role: administration
tags: [attack.lateral-movement, attack.t1021.006]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form 'Enable-PSRemoting|(Invoke-Command|(Enter|New)-PSSession)\s[^\n]*-ComputerName\s|evil-winrm\s'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Remote administration
next_step: Read that computer's logons for the same second.
