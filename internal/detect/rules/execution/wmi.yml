title: Registry or service changed through WMIC
id: 5c7263d3-3fd6-460c-81f9-96636e1ae25c
description: WMIC wrote to the registry, made a service or changed an account, which hides the change behind the WMI service.
author: Daubert
level: medium
role: administration
tags: [attack.execution, attack.t1047, attack.t1112]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\wmic.exe'
    CommandLine|contains: ['stdregprov', 'service', 'useraccount']
    CommandLine|re|i: 'stdregprov.*\scall\s+(set|create|delete)|service\s.*call\s+(create|change)\b|useraccount\s.*\s(set|rename)\s'
  condition: command
falsepositives:
  - Old administration scripts
next_step: Check the value, service or account that the command names.
---
title: Shell started through WMI
id: 40e78887-c92d-4ab7-a4b9-b4ab2135fc2a
description: The WMI provider host ran a shell or a program from a writable folder. Remote execution through WMI looks like this on the
  target.
author: Daubert
level: medium
tags: [attack.execution, attack.lateral-movement, attack.t1047, attack.t1021.003]
logsource: {product: windows, category: process_creation}
detection:
  parent:
    ParentImage|endswith: ['\wmiprvse.exe', '\scrcons.exe']
  child:
    - Image_program: [shell, script_host, loader, survey, msbuild.exe, schtasks.exe, reg.exe]
    - Image_under: writable
  filter_management:
    - CommandLine|contains: ['\CCM\', '\ccmcache\']
    - Image|endswith: '\dismhost.exe'
  condition: parent and child and not filter_management
falsepositives:
  - Configuration Manager and monitoring agents
next_step: Find the network logon just before it to learn the source host.
---
title: Process created with WMIC
id: 99f7860e-d37f-4fd2-8357-dc79c8371860
description: WMIC was asked to start a process, here or on another host, which hides the true parent.
author: Daubert
level: medium
role: administration
tags: [attack.execution, attack.t1047]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains|all: ['process', 'call', 'create']
      Image|endswith: '\wmic.exe'
    - CommandLine|contains|all: ['Win32_Process', 'Create']
      CommandLine|contains: ['Invoke-WmiMethod', 'Invoke-CimMethod']
  condition: command
falsepositives:
  - Administration scripts
next_step: Read the command and examine the target host.
---
title: Office program loaded WMI or script engines
id: dd6e545b-37d4-447b-bbab-253f0f018002
description: A macro can use WMI or the task scheduler to start a process that does not show Office as its parent.
author: Daubert
level: low
tags: [attack.execution, attack.t1047, attack.t1204.002]
logsource: {product: windows, category: image_load}
detection:
  load:
    Image_program: macro_host
    ImageLoaded|endswith: ['\wbemdisp.dll', '\taskschd.dll']
  condition: load
falsepositives:
  - Add-ins that query the system
next_step: Look for a process started by WMI or a task in the next seconds.
---
title: Process started through WMI or with a stolen token in PowerShell
id: 2283eb35-6ea8-4226-a019-36bfff53b3c2
description: A script creates a process through WMI, or calls the functions that take another process's token or hook the keyboard.
author: Daubert
level: medium
tags: [attack.execution, attack.t1047, attack.t1134.001]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  gate:
    - ScriptBlockText|contains: &gate
        ['Win32_Process', 'DuplicateToken', 'SetWindowsHookEx', 'CreateProcessWithToken', 'NtUnmapViewOfSection', 'QueueUserAPC']
    - Payload|contains: *gate
    - Data|contains: *gate
  text:
    - ScriptBlockText|re|i: &text
        ['(Invoke-WmiMethod|Invoke-CimMethod)\s[^\n]*Win32_Process\s[^\n]*Create', '\[wmiclass\][^\n]*Win32_Process["'']\)\.Create',
         '(?s)DuplicateToken.*(winlogon|lsass)', 'SetWindowsHookEx|CreateProcessWithToken|NtUnmapViewOfSection|QueueUserAPC']
    - Payload|re|i: *text
    - Data|re|i: *text
  condition: powershell and gate and text
falsepositives:
  - Administration scripts
next_step: Read the whole script and review the process that it started.
---
title: WMI queried on another host
id: 4a4488a7-bb2d-5ac1-83cd-6b46c2c438a0
description: A command or script used WMI on another computer.
author: Daubert
level: low
role: administration
tags: [attack.execution, attack.lateral-movement, attack.t1047]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form '(Invoke-WmiMethod|Get-WmiObject|Invoke-CimMethod)\s[^\n]*-ComputerName\s'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: 'wmic\S*\s.*/node:'
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Inventory and administration
next_step: Read that computer's logons for the same second.
---
title: WMI queried with WMIC
id: d79997e4-4090-541d-ac7f-f839a2f79620
description: WMIC read something about the host.
author: Daubert
level: informational
role: administration
tags: [attack.execution, attack.t1047]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|re|i: 'wmic(\.exe)?"?\s+\w+\s.*\b(get|list)\b|wmic(\.exe)?"?\s+\w+\s+(get|list)\b'
  condition: command
falsepositives:
  - Inventory and administration
next_step: See who ran it, and what else that session did.
---
title: WMI's host loaded an unsigned library from its own folder
id: 6f4963e8-2a82-5bb4-943f-82e4f69fa64c
description: A library planted beside the WMI provider host runs as soon as anyone queries WMI, also from another computer.
author: Daubert
level: medium
tags: [attack.execution, attack.stealth, attack.t1047, attack.t1574.001]
logsource: {product: windows, category: image_load}
detection:
  load:
    Image|endswith: '\wmiprvse.exe'
    ImageLoaded|contains: '\wbem\'
    Signed: 'false'
  condition: load
falsepositives:
  - A hardware vendor's provider
next_step: Find who wrote the file.
---
title: Program started through WMI
id: 4905e94f-42b3-5540-85ee-543df36f12ef
description: WMI's provider host started a program, as it does for a local or remote call to create a process.
author: Daubert
level: low
role: administration
tags: [attack.execution, attack.t1047]
logsource: {product: windows, category: process_creation}
detection:
  chain:
    ParentImage|endswith: '\wmiprvse.exe'
  filter_helpers:
    Image|endswith: ['\werfault.exe', '\conhost.exe', '\dismhost.exe', '\mofcomp.exe', '\csc.exe']
  condition: chain and not filter_helpers
falsepositives:
  - Software deployment and inventory
next_step: Find the network logon of that second, and where the program came from.
