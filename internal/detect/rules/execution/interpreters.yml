title: Interpreter started a web server or listener
id: 7675b050-5625-562d-bce8-a5bf22ec2d27
description: One line of Python, PHP or PowerShell serves files or takes commands over the network.
author: Daubert
level: medium
tags: [attack.execution, attack.exfiltration, attack.t1059.006, attack.t1059.001, attack.t1048.003]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form 'New-Object\s+(System\.)?Net\.HttpListener'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: '-m\s+(http\.server|SimpleHTTPServer|pyftpdlib|uploadserver)|php(\.exe)?"?\s+-S\s+0\.0\.0\.0'
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - A developer
next_step: Find which folder was served, and who connected.
---
title: Script run by a shell or script host
id: 9173e074-efd9-533a-b88b-564da849eb96
description: A shell started a script host on a file, or PowerShell with its execution policy lifted.
author: Daubert
level: informational
role: administration
tags: [attack.execution, attack.t1059.001, attack.t1059.005, attack.t1059.007, attack.t1059.010]
logsource: {product: windows, category: process_creation}
detection:
  command:
    ParentImage_program: shell
    CommandLine|re|i:
      - '[wc]script\S*\s.*\.(vbs|js|wsf)\b'
      - '(autoit3|autohotkey)\S*\s.*\.(au3|ahk|a3x)\b'
      - 'powershell\S*\s.*-e(p|x\w*)\s+bypass'
  condition: command
falsepositives:
  - Logon scripts and administration
next_step: Read the script.
