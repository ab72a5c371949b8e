title: Program that needs no network made a connection
id: 8a8b28b7-fe51-4021-a744-437e7d8ed866
description: A Windows accessory or core process opened a connection of its own, which suggests that other code runs inside it.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.t1055, attack.t1071]
logsource: {product: windows, category: network_connection}
detection:
  connection:
    Initiated: 'true'
    Protocol: 'tcp'
    Image|endswith:
      ['\notepad.exe', '\write.exe', '\charmap.exe', '\winlogon.exe', '\csrss.exe', '\dwm.exe', '\gpupdate.exe', '\sethc.exe',
       '\utilman.exe', '\osk.exe', '\odbcconf.exe', '\mavinject.exe', '\finger.exe', '\addinutil.exe', '\aspnet_compiler.exe', '\cmd.exe']
  filter_services:
    - DestinationPort: [88, 135, 389, 445, 636, 3268]
    - Image|endswith: ['\notepad.exe', '\winlogon.exe']
      DestinationPort: [80, 443]
    - DestinationPort|gte: 49152
  condition: connection and not filter_services
falsepositives:
  - Files opened from a web folder
next_step: Capture the process's memory and search for the address.
---
title: Thread injected from code that belongs to no file
id: 00d74e48-c1a1-415e-aec6-a71909192786
description: One process started a thread in another, in bare memory or at the library loader. This is classic code injection.
author: Daubert
level: medium
precedence: -1
tags: [attack.privilege-escalation, attack.stealth, attack.t1055]
logsource: {product: windows, category: create_remote_thread}
detection:
  start:
    - StartModule: ['', '-']
    - StartFunction|startswith: 'LoadLibrary'
  script:
    SourceImage_program: [shell, script_host, loader, office, msbuild.exe]
  installed:
    SourceImage_under: [system, installed]
  filter_console:
    - StartFunction: 'CtrlRoutine'
    - SourceImage: '<unknown process>'
  condition: (script or (start and not installed)) and not filter_console
falsepositives:
  - Debuggers, antivirus and accessibility software
next_step: Capture the target's memory and examine the source program.
---
title: Process opened with full rights by injected code
id: 6ce02736-32a7-4db3-a586-70431ed69d69
description: Code outside any loaded file opened another process with the rights needed to write and run code in it.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.stealth, attack.t1055]
logsource: {product: windows, category: process_access}
detection:
  open:
    GrantedAccess: ['0x1fffff', '0x1f3fff', '0x1f1fff', '0x1f0fff', '0x143a', '0x147a']
    CallTrace|contains: 'UNKNOWN(0' # frames in the kernel start with F
  filter_runtime:
    - CallTrace|contains: ['\Microsoft.NET\', '\assembly\', 'coreclr.dll']
    - SourceImage_under: installed
  filter_user_software:
    - SourceImage|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
    - SourceImage_under: user_installed
    - SourceImage|endswith: ['\procexp.exe', '\procexp64.exe']
  condition: open and not filter_runtime and not filter_user_software
falsepositives:
  - Programs with just-in-time compilers that manage child processes
next_step: Capture the memory of both processes.
---
title: Script host or Office program opened another process to write to it
id: f9234a4f-87e2-4ca4-93ba-4f5c32b53dfe
description: A script host, loader or Office program asked for the rights to write into a long-running Windows process and start a thread
  there.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.t1055.001, attack.t1055.002]
logsource: {product: windows, category: process_access}
detection:
  open:
    TargetImage|endswith:
      ['\explorer.exe', '\winlogon.exe', '\spoolsv.exe', '\services.exe', '\lsass.exe', '\svchost.exe', '\runtimebroker.exe']
    GrantedAccess: ['0x1fffff', '0x1f3fff', '0x1f1fff', '0x1f0fff', '0x143a', '0x147a', '0x43a', '0x2a']
    SourceImage_program: [script_host, macro_host, regsvr32.exe, msbuild.exe, installutil.exe]
  filter_own_child:
    CallTrace|contains: ['shell32.dll', 'windows.storage.dll']
  condition: open and not filter_own_child
falsepositives:
  - Accessibility and automation add-ins
next_step: Capture the target's memory and read the script or document.
---
title: Downloaded program injected a thread into Windows
id: 750714fe-3054-57d9-80dc-8cb9d899baf2
description: A program in a download or desktop folder started a thread, in code that no file backs, inside one of Windows' own processes.
author: Daubert
level: high
tags: [attack.privilege-escalation, attack.stealth, attack.t1055.002]
logsource: {product: windows, category: create_remote_thread}
detection:
  thread:
    SourceImage_under: download
    TargetImage|contains: ':\Windows\'
    StartModule: ['', '-']
  condition: thread
falsepositives:
  - A debugger or a game trainer
next_step: Capture memory, and follow what the target process did afterwards.
---
title: Injection tool or script used
id: 95b0fbed-1de2-5472-9f09-6abbea0c69d7
description: A command or script puts code into another process, or starts one from a file that it then changes.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.stealth, attack.t1055]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text
        ['/INJECTRUNNING', 'herpaderp', 'Start-Hollow', 'Invoke-PSInject', 'Invoke-DllInjection', 'Invoke-ReflectivePEInjection',
         'lsa /inject']
    - ScriptBlockText|contains: *text
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Application virtualisation
  - An authorised penetration test
next_step: Capture memory, and follow the target process.
---
title: Process injection tool started
id: fdb5f959-5bf5-5140-a3d8-73528f233a60
description: The program exists to run code under the name or inside the memory of another.
author: Daubert
level: high
role: anchor
tags: [attack.privilege-escalation, attack.stealth, attack.t1055]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    Image|re|i: '\\(process_?(herpaderping|ghosting|doppelganging|hollowing)|poolparty|threadlessinject)[^\\]*\.exe$'
  condition: tool
falsepositives:
  - An authorised penetration test
next_step: Capture memory, and follow the process that it made or entered.
