title: Sacrificial process started without arguments
id: 3da12f55-cc81-4463-8fa7-b164ac174035
description: A helper that does nothing without arguments was started with none. Implants start these to inject code into.
author: Daubert
level: medium
tags: [attack.stealth, attack.privilege-escalation, attack.t1055.012, attack.t1055]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image_program: [loader, dllhost.exe, werfault.exe, regasm.exe, regsvcs.exe, svchost.exe]
    CommandLine|re|i: '^"?([a-z]:\\[^"]*\\)?(rundll32|regsvr32|dllhost|werfault|regasm|regsvcs|svchost)(\.exe)?"?\s*$'
  condition: command
falsepositives:
  - A user running the program by mistake
next_step: Examine the parent process and any connections made by the child.
---
title: Shellcode in memory that no file backs
id: ac541ca2-e605-5b85-897b-a5302bc6b5db
description: The region starts as position-independent attack code does.
author: Daubert
level: high
role: anchor
tags: [attack.stealth, attack.t1055]
logsource: {product: daubert, category: memory_region}
detection:
  region: {content: 'shellcode'}
  condition: region
falsepositives:
  - A packer or copy protection
next_step: Dump the region with malfind --dump, and scan it with YARA.
---
title: Program image in memory that no file backs
id: dd46e714-22da-5afd-b2b3-e0001e18b605
description: A whole program was mapped without the loader, as reflective injection does.
author: Daubert
level: high
role: anchor
tags: [attack.stealth, attack.t1055, attack.t1620]
logsource: {product: daubert, category: memory_region}
detection:
  region: {content: 'program_header'}
  condition: region
falsepositives:
  - A packed program, or an antivirus emulator
next_step: Dump the region with malfind --dump, and scan it with YARA.
---
title: Executable memory that no file backs, with nothing telling in it
id: ccf8d77c-161c-54de-9f43-c80736302e73
description: Just-in-time compilers and antivirus make such regions. Only their first bytes were seen.
author: Daubert
level: informational
tags: [attack.stealth, attack.t1055]
logsource: {product: daubert, category: memory_region}
detection:
  region: {plugin|exists: true}
  telling: {content: ['shellcode', 'program_header']}
  condition: region and not telling
falsepositives:
  - Browsers, .NET and antivirus
next_step: Look closer only if the process is suspect for another reason.
---
title: Process image replaced after it started
id: 47ee6864-3c7d-4f84-bc7c-01ea229890d2
description: Sysmon saw a process whose code in memory no longer matches its file, as in hollowing.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1055.012]
logsource: {product: windows, category: process_tampering}
detection:
  tamper:
    Type|contains: 'replaced'
  filter_installed:
    Image_under: [installed, '\AppData\Local\Programs\']
  condition: tamper and not filter_installed
falsepositives:
  - Browsers and packed or self-updating programs
next_step: Capture the process's memory and examine its parent.
---
title: File transaction used by a program in a writable folder
id: 62c216d1-6ee9-473f-a407-b48e5af0a67d
description: Transacted file writes are rare outside Windows servicing. Process doppelganging uses one to run code that is never saved.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1055.013]
logsource: {product: windows, service: security}
detection:
  transaction:
    EventID: 4985
    ProcessName_under: writable
  filter_installed:
    ProcessName_under: installed
  filter_user_software:
    - ProcessName|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
    - ProcessName_under: user_installed
  condition: transaction and not filter_installed and not filter_user_software
falsepositives:
  - Installers run from a temporary folder
next_step: Collect the program and examine the processes that it started.
---
title: PowerShell script loads code into memory
id: f419bd2a-9cd0-4e9e-8050-7860a72f67df
description: A script allocates executable memory, or loads an assembly from encoded bytes, so that its payload leaves no file.
author: Daubert
level: medium
tags: [attack.stealth, attack.execution, attack.t1620, attack.t1059.001]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  text:
    - ScriptBlockText|re|i: &text
        - '(?s)VirtualAlloc.*(CreateThread|CreateRemoteThread|GetDelegateForFunctionPointer)'
        - 'WriteProcessMemory'
        - 'Assembly\]::Load\(.{0,40}FromBase64String'
        - '["'']TVqQAAMAAAAEAAAA'
    - Payload|re|i: *text
    - Data|re|i: *text
  gate:
    - ScriptBlockText|contains: &gate ['VirtualAlloc', 'WriteProcessMemory', 'FromBase64String', 'TVqQAAMAAAAEAAAA']
    - Payload|contains: *gate
    - Data|contains: *gate
  condition: powershell and text and gate
falsepositives:
  - Management scripts that embed helper libraries
next_step: Extract the embedded bytes and identify them.
---
title: Script host or loader took in the .NET runtime or a script engine
id: 8b1b21fb-1c5a-4db8-aab3-fac57cc5095b
description: A program that runs scripts loaded .NET, or a program that runs none loaded a script engine. Both are ways to run code that
  leaves no file.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1620, attack.t1220, attack.t1218.010]
logsource: {product: windows, category: image_load}
detection:
  load:
    - Image_program: [script_host, wmic.exe, msxsl.exe]
      ImageLoaded|endswith: ['\clr.dll', '\mscorwks.dll']
    - Image|endswith: ['\regsvr32.exe', '\cmstp.exe']
      ImageLoaded|endswith: ['\scrobj.dll', '\jscript.dll', '\vbscript.dll']
    - Image|endswith: '\wmic.exe'
      ImageLoaded|endswith: ['\jscript.dll', '\wshom.ocx']
    - Image|endswith: ['\winlogon.exe', '\services.exe']
      ImageLoaded|endswith: '\clr.dll'
  condition: load
falsepositives:
  - Logon scripts that use .NET collections
next_step: Read the command line and the script.
