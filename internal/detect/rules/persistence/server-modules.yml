title: SQL Server allowed or asked to run system commands
id: 2422c4d7-1faa-46b7-bc7c-d39264e673a0
description: A feature that lets database users run code on the host was switched on or called.
author: Daubert
level: medium
tags: [attack.persistence, attack.execution, attack.t1505.001, attack.t1059.003]
logsource: {product: windows, service: application}
detection:
  source:
    Provider_Name|startswith: 'MSSQL'
    EventID: [15457, 15281, 33205, 8128]
  feature:
    Data|contains: ['xp_cmdshell', 'Ole Automation Procedures', 'sp_OACreate', 'clr enabled', 'sp_procoption']
  condition: source and feature
falsepositives:
  - Maintenance jobs that rely on xp_cmdshell
next_step: Find the database logon responsible and the processes that SQL Server started.
---
title: Mail transport agent list edited by hand
id: c78334bb-1050-482f-a907-81101d381684
description: Exchange's list of transport agents was written by an editor or shell. An agent can read and alter all mail.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1505.002]
logsource: {product: windows, category: file_event}
detection:
  file:
    TargetFilename|endswith: '\TransportRoles\Shared\agents.config'
  filter_exchange:
    Image|contains: ['Exchange', '\w3wp.exe', 'ExSetup']
  condition: file and not filter_exchange
falsepositives:
  - An administrator repairing the list
next_step: Compare the list with the approved agents and check each library.
---
title: Web server module or logging changed
id: fdc235f5-c060-4cdd-bf67-9c77230c7422
description: IIS recorded a new module from outside its own folders, or that request logging was switched off.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.t1505.004, attack.t1685.001]
logsource: {product: windows, service: iis-configuration}
detection:
  event:
    EventID: 29
  change:
    - Configuration|contains: '/globalModules/add'
      NewValue_under: writable
    - Configuration|endswith: '@dontLog'
      NewValue: 'true'
  condition: event and change
falsepositives:
  - Installation of a web product
next_step: Collect the module and check its signature.
---
title: SQL Server told to trust or start foreign code
id: cecd3322-a15e-478b-bee5-c4325206c1a7
description: A statement loads an unsafe assembly, marks a database trustworthy, adds a start-up procedure or schedules a system command.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1505.001]
logsource: {product: windows, service: application}
detection:
  source:
    Provider_Name|startswith: 'MSSQL'
    EventID: [33205, 5084, 15457]
  statement:
    Data|contains:
      ['CREATE ASSEMBLY', 'TRUSTWORTHY ON', 'sp_addextendedproc', 'CmdExec', 'sp_addsrvrolemember', 'sp_addlinkedsrvlogin',
       'Ad Hoc Distributed Queries', 'external scripts enabled', 'xp_dirtree', 'xp_regwrite']
  condition: source and statement
falsepositives:
  - Deployment of a database application
next_step: Ask the database administrator, and list assemblies and jobs.
---
title: Web server module installed from the command line
id: 3305ba57-81d2-4c79-9820-2a199b65d559
description: A native module was added to IIS, where it sees every request and can act as a backdoor.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.t1505.004]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\appcmd.exe'
      CommandLine|re|i: '(install|add)\s+module'
    - CommandLine|contains: 'New-WebGlobalModule'
  filter_setup:
    ParentImage|endswith: ['\iissetup.exe', '\msiexec.exe']
  condition: command and not filter_setup
falsepositives:
  - Installing an IIS extension
next_step: Check the module's signature and origin.
---
title: DNS server plug-in set or loaded
id: b2713fce-67f0-4ed3-8637-70e36c915463
description: The DNS service was told to load a library, which runs as SYSTEM on what is usually a domain controller.
author: Daubert
level: high
tags: [attack.persistence, attack.execution, attack.t1543.003, attack.t1574.001]
logsource: {product: windows}
detection:
  plugin:
    - Channel: 'DNS Server'
      EventID: [150, 770, 771]
    - Channel: 'Microsoft-Windows-DNSServer/Audit'
      EventID: 541
      Setting: 'ServerLevelPluginDll'
  condition: plugin
falsepositives:
  - A DNS filtering product that installs a plug-in
next_step: Collect the library and review the members of DnsAdmins.
---
title: Server extended or its web folder written by a command
id: 892c5c3b-a8e6-51ac-9e8f-c9b116f388ab
description: A command copies files to a web server's root, or adds a module or mail agent.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1505.003, attack.t1505.002, attack.t1505.004]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['Install-TransportAgent ', 'New-WebGlobalModule ']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: &text_form '(copy|Copy-Item)\S*\s[^\n]*\\inetpub\\wwwroot'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and not filter_module
falsepositives:
  - A deployment
next_step: Compare the files with the release that was meant to be there.
