title: Encoded PowerShell command with no parent recorded
id: e6951739-8c27-4fa0-931d-1c77bb9e6356
description: PowerShell was given its command in base64. Windows before 10 does not log the parent's name, so a management agent cannot be
  ruled out.
author: Daubert
level: medium
tags: [attack.execution, attack.t1059.001, attack.t1027.010]
logsource: {product: windows, service: security}
detection:
  command:
    EventID: 4688
    ParentProcessName: null
    CommandLine|contains: 'powershell'
    CommandLine|re|i: '\s[-/]e(c|n[a-z]*)?\s+["'']?[a-z0-9+/]{20,}'
  condition: command
falsepositives:
  - Management agents
next_step: Decode the command.
---
title: Encoded PowerShell command
id: 92e19d8e-5e35-4673-bc58-3ab1260955c5
description: PowerShell was given its commands in base64, which hides them from casual review.
author: Daubert
level: medium
tags: [attack.execution, attack.stealth, attack.t1059.001, attack.t1027.010]
logsource: {product: windows, category: process_creation}
detection:
  program:
    - CommandLine|contains: ['powershell', 'pwsh']
    - OriginalFileName: 'powershell.exe'
  encoded:
    CommandLine|re|i: '\s[-/]e(c|n[a-z]*)?\s+["'']?[a-z0-9+/]{20,}'
  filter_agents:
    ParentImage|endswith: ['\ccmexec.exe', '\gc_worker.exe', '\code.exe', '\ssm-document-worker.exe']
  condition: program and encoded and not filter_agents
falsepositives:
  - Management agents and editors that encode commands to avoid quoting
next_step: Decode the text as UTF-16 and read it.
---
title: PowerShell command downloads and runs code
id: e402352a-33e1-4704-983f-56e4e34b8aa3
description: One command line fetches content and executes it, in a hidden window or from an unprotected address. The payload need never
  touch the disk.
author: Daubert
level: high
tags: [attack.execution, attack.command-and-control, attack.t1059.001, attack.t1105]
logsource: {product: windows, category: process_creation}
detection:
  fetch:
    CommandLine|contains:
      ['DownloadString', 'DownloadData', 'Net.WebClient', 'Invoke-WebRequest', 'Invoke-RestMethod', 'iwr ', 'irm ', 'XmlHttp']
  run:
    CommandLine|re|i: '\biex\b|Invoke-Expression|Assembly\]::Load'
  covert:
    CommandLine|re|i: 'http://|://\d+\.\d+\.|\s-w\w*\s+(h|1)|\s-nop\s'
  condition: fetch and run and covert
falsepositives:
  - Install one-liners for developer tools
next_step: Search for the address on other hosts and read the script block log for what arrived.
---
title: PowerShell ran a script from a staging folder with policy bypassed
id: 6b23eb5d-7bfb-4816-ae2f-af974caf5d9d
description: The execution policy was overridden to run a script kept in a scratch or public folder.
author: Daubert
level: medium
tags: [attack.execution, attack.t1059.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image_program: powershell
    CommandLine|re|i: '\s[-/]e[xp]\w*\s+(bypass|unrestricted)'
  place:
    CommandLine_under: [staging, scratch]
  condition: command and place
falsepositives:
  - Administrators' ad hoc scripts
next_step: Read the script, or its text in the script block log.
---
title: Hidden PowerShell names a public address
id: 1d2fcf39-ee18-51f4-8385-93b59520f2a3
description: PowerShell was started without a window, with a bare internet address in its command.
author: Daubert
level: medium
tags: [attack.execution, attack.stealth, attack.t1059.001, attack.t1564.003]
logsource: {product: windows, category: process_creation}
detection:
  hidden:
    CommandLine|contains: ['powershell', 'pwsh']
    CommandLine|re: '(?i)\s[-/]w[a-z]*\s+["'']?(h[a-z]*|1)\b.*(//|\\\\)(\d{1,3}\.){3}\d{1,3}'
  private:
    CommandLine|re: '(//|\\\\)(10|127|169\.254|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d'
  condition: hidden and not private
falsepositives:
  - A script that reaches its own server by address
next_step: Look for the address in proxy and firewall logs.
---
title: PowerShell engine loaded by another program
id: dd973e50-f21b-40bb-be41-f76f11f66c8a
description: The PowerShell engine was loaded by a Windows helper or an unfamiliar program, which runs scripts without powershell.exe.
author: Daubert
level: medium
tags: [attack.execution, attack.stealth, attack.t1059.001, attack.t1055]
logsource: {product: windows, category: image_load}
detection:
  engine:
    ImageLoaded|endswith: ['\System.Management.Automation.dll', '\System.Management.Automation.ni.dll']
  host:
    - Image_program: [script_host, loader, office, notepad.exe, explorer.exe, spoolsv.exe, msbuild.exe, installutil.exe]
    - Image|contains: ['\Users\', '\Temp\']
  filter_powershell:
    Image|endswith: '\pwsh.exe'
  condition: engine and host and not filter_powershell
falsepositives:
  - Installers and tools that host PowerShell
next_step: Read the PowerShell logs for that time.
---
title: PowerShell hosted by a loader or launched hidden and encoded
id: 1d4c5026-c88c-4358-8b35-32f4ec4baa04
description: The engine started inside a program that is no PowerShell host, or with a hidden window and an encoded command.
author: Daubert
level: medium
tags: [attack.execution, attack.t1059.001, attack.t1027.010]
logsource: {product: windows, service: powershell-classic}
detection:
  start:
    EventID: 400
    Data|contains: 'HostApplication='
  host:
    Data|re|i:
      ['HostApplication=\S*\\(rundll32|regsvr32|msbuild|installutil|mshta|wscript|notepad|spoolsv)\.exe',
       'HostApplication=[^\n]*\s-w\w*\s+(h\w*|1)\s[^\n]*-e(c|n\w*)?\s+[a-z0-9+/]{20,}']
  condition: start and host
falsepositives:
  - Management agents
next_step: Decode the host's command line.
---
title: Attack framework script in PowerShell
id: e714202b-7a21-4d15-8cda-748247b5534a
description: PowerShell handled a function from PowerSploit, Empire, Nishang or a similar toolkit.
author: Daubert
level: high
role: anchor
tags: [attack.execution, attack.t1059.001]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  name:
    - ScriptBlockText|contains: &name
        ['Invoke-Shellcode', 'Invoke-ReflectivePEInjection', 'Invoke-DllInjection', 'Invoke-TokenManipulation', 'Invoke-PSInject',
         'Invoke-Empire', 'Invoke-PrivescCheck', 'Invoke-SMBExec', 'Invoke-WMIExec', 'Invoke-TheHash',
         'Invoke-BypassUAC', 'Invoke-Obfuscation', 'Invoke-PowerShellTcp', 'Invoke-Nightmare', 'Invoke-Phant0m', 'Invoke-BloodHound',
         'Install-ServiceBinary', 'New-ElevatedPersistenceOption', 'powercat -', 'function powercat', 'func_get_proc_address',
         'New-MachineAccount']
    - Payload|contains: *name
    - Data|contains: *name
  filter_product: # security products' own scripts name what they look for
    Path_under: installed
  condition: powershell and name and not filter_product
falsepositives:
  - An authorised penetration test
  - A security script that lists these names
next_step: Read the whole script block and find the process that ran it.
---
title: PowerShell script downloads or unpacks code and runs it
id: d11713bd-cebb-43ba-909e-cb84c8982d5d
description: A script passes downloaded or decoded text straight to the interpreter.
author: Daubert
level: medium
tags: [attack.execution, attack.command-and-control, attack.t1059.001, attack.t1105]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  gate:
    - ScriptBlockText|contains: &gate ['iex', 'Invoke-Expression']
    - Payload|contains: *gate
    - Data|contains: *gate
  text:
    - ScriptBlockText|re|i: &text
        - '(\biex\b|Invoke-Expression).{0,120}(DownloadString|FromBase64String|\biwr\b|\birm\b)'
        - '(\biex\b|Invoke-Expression).{0,120}(Invoke-WebRequest|Invoke-RestMethod|IO\.Compression)'
        - '(DownloadString|FromBase64String|\biwr\b|\birm\b|Invoke-WebRequest).{0,300}\|\s*(iex\b|Invoke-Expression)'
    - Payload|re|i: *text
    - Data|re|i: *text
  condition: powershell and gate and text
falsepositives:
  - Install one-liners for developer tools
next_step: Read the next script blocks, which hold the code that ran.
