title: Start-up location written by a script
id: eea0a48f-1f2c-5598-9ad0-af38a37bdd0b
description: A command or script writes to the registry or makes a shortcut, and names a place from which Windows starts programs.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1547.001, attack.t1547.004, attack.t1547.014]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text
        ['\CurrentVersion\Run', '\Policies\Explorer\Run', '\Winlogon\Notify', '\Active Setup\Installed', 'Shell Folders',
         '\Programs\Startup', 'BootExecute', 'BootVerificationProgram', 'StartupPrograms', '\Print\Monitors']
    - ScriptBlockText|contains: *text
  action:
    - CommandLine|contains: &action [' add ', 'Set-ItemProperty', 'New-ItemProperty', 'CreateShortcut']
    - ScriptBlockText|contains: *action
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and action and not filter_module
falsepositives:
  - Installers and logon scripts
next_step: Read what the entry starts.
---
title: Logon authority given a library by a script
id: bce49496-3fe7-5219-be8c-e03a487ce01e
description: A command or script adds a library that the logon authority loads, and that may see every password.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1547.005, attack.t1547.008, attack.t1556.002]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(\sadd\s|(Set|New)-Item)[^\n]*((Security|Notification|Authentication) Packages|LsaDbExtPt|DirectoryServiceExtPt)'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - A password filter or smart card product
next_step: Collect the library.
---
title: Code hooked to an event by a registry command
id: 04c87535-f944-5148-a5f1-fc064861e67e
description: A command or script has Windows run code when a program starts, hangs or connects.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1546]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(\sadd\s|(Set|New)-Item)[^\n]*(AutodialDLL|\\Command Processor|\\Hangs\b|ClxDllPath|Terminal Server\\AddIns)'
        - '(\sadd\s|(Set|New)-Item)[^\n]*(\\AppCompatFlags\\(Custom|InstalledSDB)|HKCU:?\\Software\\Classes\\CLSID\\)'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - A debugger or an add-on
next_step: Read what the value names.
---
title: Profile, shim or WMI class installed by a command
id: 74d5c405-c9b6-56f3-b190-289b69b0ce50
description: A command adds to PowerShell's profile, or installs a compatibility database or a WMI definition.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1546.013, attack.t1546.011, attack.t1546.003]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form '(Add|Set)-Content\s+(-Path\s+)?\$profile\b'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: 'sdbinst\S*\s.*\.sdb|mofcomp\S*\s.*\.mof'
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Installers
  - A user who sets up a prompt
next_step: Read the file.
---
title: Office given an add-in or template by a script
id: 8aae7889-d338-5844-aa4c-78fb7b58af45
description: A command or script puts code where Office loads it at every start.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1137]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(\sadd\s|-Item|\bcopy\s)[^\n]*(Office test\\|\\Outlook\\WebView|\\XLSTART|\\Word\\Startup|\\Microsoft\\Addins\\|VbaProject\.OTM)'
        - '\.RegisterXLL\(|(?s)Normal\.dotm.*VBProject'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - An add-in's installer
next_step: Collect the file.
