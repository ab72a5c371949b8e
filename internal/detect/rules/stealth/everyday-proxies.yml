title: Package or library run through a Windows tool
id: beb6f808-7ae7-595e-8b7f-d81384692bab
description: An installer package was run quietly, or a library outside the Windows and program folders was registered or called.
author: Daubert
level: informational
role: administration
tags: [attack.stealth, attack.t1218.007, attack.t1218.010, attack.t1218.011]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\msiexec.exe'
      CommandLine|re|i: '\s[-/]q.*\.msi\b|\.msi\b.*\s[-/]q|\s[-/][yz]\s'
    - Image_program: [loader, control.exe]
      CommandLine|re|i: '\s.*[a-z]:\\[^"]*\.(dll|cpl|ocx|inf)\b'
  filter_installed:
    CommandLine|re|i: '\s.*:\\(windows\\(system32|syswow64)|program files)'
  condition: command and not filter_installed
falsepositives:
  - Software deployment
next_step: Check where the file came from.
---
title: Package installed or assembly run from a script
id: a89578ae-60a3-5974-9242-a03a8515b247
description: A command or script installs a package through WMI, or has a .NET installer tool run an assembly.
author: Daubert
level: low
role: administration
tags: [attack.stealth, attack.t1218.007, attack.t1218.004, attack.t1218.009]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - 'Win32_Product\s[^\n]*Install\b'
        - '\b(InstallUtil|RegAsm|RegSvcs)\.exe'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Software deployment
next_step: Check where the file came from.
---
title: Compiled help file opened by a shell, or started a program
id: 29918adc-5363-599c-9bb0-00fa0886aaf9
description: A help file can hold script. This one was opened from a command line, or started a shell.
author: Daubert
level: medium
precedence: 1
tags: [attack.stealth, attack.execution, attack.t1218.001]
logsource: {product: windows, category: process_creation}
detection:
  chain:
    - Image|endswith: '\hh.exe'
      ParentImage_program: [shell, script_host]
      CommandLine|contains: '.chm'
    - ParentImage|endswith: '\hh.exe'
      Image_program: [shell, script_host, loader]
  condition: chain
falsepositives:
  - A product's help that launches a tool
next_step: Collect the help file, and find where it came from.
---
title: Stylesheet with script run
id: 22b65e2c-327c-5411-a5f3-cdd88dca35c3
description: WMIC or msxsl was given a stylesheet of its own, which can hold script.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1220]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|re|i: 'msxsl\S*\s.*\.xsl|wmic\S*\s.*/format:\s*"?(https?:|[^"]*\.xsl)'
  condition: command
falsepositives:
  - An old inventory script
next_step: Collect the stylesheet.
---
title: Project built or script compiled by hand
id: 6a3f39f1-c76c-5dee-a6bf-270bb9473e4e
description: The .NET Framework's own build tools, which every Windows has, were run on a project or source file.
author: Daubert
level: informational
role: administration
tags: [attack.stealth, attack.t1127.001, attack.t1027.004]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|re|i: 'Framework(64)?\\v[\d.]+\\(msbuild|jsc|csc)\.exe"?\s.*\.(csproj|proj|js|cs)\b'
  condition: command
falsepositives:
  - A developer
next_step: Read the project or source.
