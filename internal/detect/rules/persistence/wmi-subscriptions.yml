title: WMI subscription runs a script or command
id: 9d573165-dc23-5875-9314-e6709c577973
description: A permanent subscription runs code as SYSTEM whenever its event occurs. Windows ships none that does this, and little software
  adds one.
author: Daubert
level: high
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.003]
logsource: {product: daubert, category: wmi_subscription}
detection:
  binding:
    type: 'binding'
  code:
    - consumer_class: 'ActiveScriptEventConsumer'
    - conduct: ['hostile', 'masquerade', 'script', 'launcher']
    - payload_place: ['staging', 'scratch', 'temporary', 'download', 'profile']
  filter_windows:
    windows_default: true
  filter_installed:
    - command|contains: '\Program Files'
    - script_file|contains: '\Program Files'
    - consumer_name|startswith: 'DellCommand'
  condition: binding and code and not 1 of filter_*
falsepositives:
  - Hardware and management agents
next_step: Read the consumer and the filter's query, then remove all three parts.
---
title: Deleted WMI consumer that held code
id: 7af152a3-6a3d-532c-998b-69f469b50c01
description: The repository's free space holds a consumer with a script or command. It was removed, or is an earlier version of a live one.
author: Daubert
level: low
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.003]
logsource: {product: daubert, category: wmi_subscription}
detection:
  consumer:
    type: 'consumer'
    state: 'deleted'
    consumer_class: ['ActiveScriptEventConsumer', 'CommandLineEventConsumer']
  filter_windows:
    windows_default: true
  condition: consumer and not filter_windows
falsepositives:
  - Hardware and management agents
next_step: Read the script or command, and search for its binding.
---
title: WMI subscription that runs code registered
id: d7622a82-2a22-4927-ba71-eed7e1f44343
description: A permanent WMI subscription was bound to a script or command, which runs as SYSTEM whenever its trigger fires.
author: Daubert
level: high
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.003]
logsource: {product: windows, service: wmi}
detection:
  binding:
    EventID: 5861
    CONSUMER|contains: ['ActiveScriptEventConsumer', 'CommandLineEventConsumer']
  filter_windows_sample:
    CONSUMER|contains: 'BVTConsumer'
    PossibleCause|contains: 'KernCap.vbs'
  condition: binding and not filter_windows_sample
falsepositives:
  - Hardware vendors' management agents
next_step: Read the consumer's script or command in the event and remove the binding.
---
title: WMI subscription recorded by Sysmon
id: db759d97-2e83-4a6b-98f7-7ae550910e55
description: A WMI filter, consumer or binding was created. Together they run code as SYSTEM whenever a trigger fires.
author: Daubert
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.003]
logsource: {product: windows, category: wmi_event}
detection:
  change:
    Operation: ['Created', 'Modified']
  filter_windows:
    - Name|contains: 'SCM Event Log'
    - Consumer|contains: 'SCM Event Log'
  condition: change and not filter_windows
falsepositives:
  - Management and monitoring agents
next_step: Read the consumer's destination and the filter's query.
---
title: WMI event subscription made from the command line
id: 83027a7e-eb63-4616-afc7-7dede49e47c7
description: A command sets up a permanent WMI subscription, which runs code as SYSTEM without a file in any start-up location.
author: Daubert
level: high
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.003]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains: ['ActiveScriptEventConsumer', 'CommandLineEventConsumer', '__FilterToConsumerBinding']
      CommandLine|re|i: 'create|Set-WmiInstance|New-CimInstance'
    - Image|endswith: '\mofcomp.exe'
      CommandLine_under: [staging, scratch]
  condition: command
falsepositives:
  - Monitoring software being installed
next_step: List the filters and consumers in root\subscription and read their actions.
---
title: WMI subscription created in PowerShell
id: 214b4a6d-4f42-40c7-8245-f2157454dec7
description: A script builds a permanent WMI consumer that runs a command or script.
author: Daubert
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.003]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  consumer:
    - ScriptBlockText|contains: &consumer ['ActiveScriptEventConsumer', 'CommandLineEventConsumer']
    - Payload|contains: *consumer
    - Data|contains: *consumer
  create:
    - ScriptBlockText|contains: &create ['Set-WmiInstance', 'New-CimInstance', 'CreateInstance']
    - Payload|contains: *create
    - Data|contains: *create
  condition: powershell and consumer and create
falsepositives:
  - Monitoring scripts
next_step: List the filters and consumers in root\subscription and read their actions.
---
title: Registry permissions opened up through WMI
id: 55dc6e25-8f5c-4957-b72e-a48fc2531076
description: A script rewrites the permissions of registry keys through WMI, which can leave a way to read password hashes remotely later.
author: Daubert
level: medium
tags: [attack.persistence, attack.defense-impairment, attack.t1112]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  text:
    - ScriptBlockText|contains: &text ['Add-RemoteRegBackdoor', 'Get-RemoteMachineAccountHash', 'Set-RemoteWMI']
    - Payload|contains: *text
    - Data|contains: *text
  provider:
    - ScriptBlockText|contains|all: &provider ['StdRegProv', 'SetSecurityDescriptor']
    - Payload|contains|all: *provider
    - Data|contains|all: *provider
  condition: powershell and (text or provider)
falsepositives:
  - Hardening scripts
next_step: Compare the permissions of the winreg, SAM and SECURITY keys with a clean host.
