title: Code compiled from a scratch folder by hand
id: 5f96b1ee-0c4d-4218-b4a1-bce1984f2e0e
description: A shell ran one of the compilers that ship with Windows. Source code passes filters that would stop a program.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1027.004]
logsource: {product: windows, category: process_creation}
detection:
  compiler:
    Image|endswith: ['\csc.exe', '\vbc.exe', '\jsc.exe', '\ilasm.exe']
    ParentImage_program: [script_host, macro_host, cmd.exe, wmiprvse.exe]
  odd:
    - CommandLine_under: [staging, scratch, '\AppData\Local\Temp\', '\Windows\Temp\']
    - Image|endswith: ['\jsc.exe']
  filter_generated:
    CommandLine|contains: '.cmdline'
  condition: compiler and odd and not filter_generated
falsepositives:
  - Developers and build scripts
next_step: Collect the source file and the output.
---
title: Obfuscated command line
id: c3f644c1-df49-4982-8750-aeac5eabf245
description: The command is broken up with escape characters, substrings or character codes, or unpacks itself, so that it cannot be read or
  matched.
author: Daubert
level: medium
precedence: -1
tags: [attack.stealth, attack.execution, attack.t1027.010, attack.t1059]
logsource: {product: windows, category: process_creation}
detection:
  shell:
    Image_program: [shell, script_host, rundll32.exe]
  trick:
    CommandLine|re|i:
      - '(\w\^+){4}\w'
      - '(\w`\w.*){4}'
      - '(%\w+:~-?\d+,\d+%.*){4}'
      - '(\[char\]\s*\d+.*){4}'
      - '(\{\d+\}){4}.*-f'
      - '(''\s*\+\s*''.*){6}'
      - 'FromBase64String|\s-bxor\s'
  condition: shell and trick
falsepositives:
  - Build tools that generate heavily escaped commands
next_step: Reconstruct the command from its child processes or the script block log.
---
title: Obfuscated PowerShell script
id: b11e7f07-092f-45b7-bbe7-2137367368aa
description: The script is assembled from fragments and character codes so that it cannot be read or matched.
author: Daubert
level: medium
tags: [attack.stealth, attack.execution, attack.t1027.010, attack.t1059.001]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  text:
    - ScriptBlockText|re|i: &text
        - '(''\)?\+\(?''[^'']{1,6}){8}'
        - '(\{\d+\}){5}["'']\s*-f'
        - '(\[char\]\s*\d+\s*\+\s*){6}'
        - '\$(shellid|pshome|env:comspec)\[\d+(,\d+)*\]\s*(\+|-join)'
    - Payload|re|i: *text
    - Data|re|i: *text
  condition: powershell and text
falsepositives:
  - Commercial scripts protected against copying
next_step: Read the later script blocks, where the plain text usually appears.
---
title: Password-protected archive unpacked from the command line
id: 21c9c032-261d-479e-8b2a-62d750115911
description: A password on the command line keeps an archive's contents from antivirus until the moment they are needed.
author: Daubert
level: medium
precedence: -1
tags: [attack.stealth, attack.t1140, attack.t1027.013]
outcome: dropped
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|endswith: ['\7z.exe', '\7za.exe', '\7zr.exe', '\rar.exe', '\unrar.exe', '\winrar.exe']
    - OriginalFileName: ['7z.exe', '7za.exe']
  extract:
    CommandLine|re|i: '\s[ex]\s'
    CommandLine|contains: ' -p'
  condition: tool and extract
falsepositives:
  - Scripts that unpack protected vendor or payroll files
next_step: Use the password to open a copy of the archive and check what it holds.
---
title: Data decoded with certutil
id: ee253788-55af-4bb2-be34-d551cc26d4bd
description: Certutil converted a file to or from text, a common way to carry a program past filters.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1140]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\certutil.exe'
    CommandLine|contains|windash: [' -decode', ' -encode']
  condition: command
falsepositives:
  - Converting certificates between formats
next_step: Collect both files and identify the decoded one.
---
title: Text encoded or hidden by a script
id: 0af0da56-4730-54ef-8171-a5feb82c1428
description: A script builds text from base64, character codes or invisible characters.
author: Daubert
level: informational
role: administration
tags: [attack.stealth, attack.t1027, attack.t1140]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['::FromBase64String(', '[char]0x200', '[char[]](']
    - ScriptBlockText|contains: *text
  condition: command_or_script and text
falsepositives:
  - Scripts that carry certificates or binary data
next_step: Decode the text.
