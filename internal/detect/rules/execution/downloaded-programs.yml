title: Program started from a download or desktop folder
id: 26e688b8-d1ce-5737-be08-69260b11960c
description: A program ran from where a browser or a mail client saves files. It matters if it then acts as no installer does.
author: Daubert
level: low
tags: [attack.execution, attack.t1204.002]
logsource: {product: windows, category: process_creation}
detection:
  program:
    Image|re|i: '\\(downloads|desktop)\\([^\\]+\\)?[^\\]+$'
  filter_installer:
    Image|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
  condition: program and not filter_installer
falsepositives:
  - An installer or a portable tool that the user fetched
next_step: Find where the file came from, and what it started or contacted.
---
title: Downloaded program started a shell
id: f452b087-5a0e-5ada-9164-91795c99f57e
description: A program in a download or desktop folder, not named as an installer, started a shell or script host.
author: Daubert
level: medium
tags: [attack.execution, attack.t1204.002, attack.t1059]
logsource: {product: windows, category: process_creation}
detection:
  chain:
    ParentImage|re|i: '\\(downloads|desktop)\\([^\\]+\\)?[^\\]+$'
    Image_program: [shell, script_host]
  filter_installer:
    ParentImage|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
  condition: chain and not filter_installer
falsepositives:
  - A portable terminal, editor or repair tool
next_step: Read what the shell ran, and find where the program came from.
---
title: Downloaded program wrote code elsewhere
id: 448bfe49-d2a4-5009-931a-fa1479a594cc
description: A program in a download or desktop folder, not named as an installer, put a program or script straight into a shared folder.
author: Daubert
level: medium
tags: [attack.execution, attack.t1204.002, attack.t1105]
logsource: {product: windows, category: file_event}
detection:
  write:
    Image|re|i: '\\(downloads|desktop)\\([^\\]+\\)?[^\\]+$'
    TargetFilename_extension: [binary, script]
  place: # installers make a folder of their own
    - TargetFilename_under: staging
    - TargetFilename|re|i: '\\(te?mp|programdata|roaming|local|windows|system32|syswow64)\\[^\\]+$'
  filter_installer:
    Image|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
  condition: write and place and not filter_installer
falsepositives:
  - A portable tool that unpacks a helper
next_step: Collect both files, and see whether the new one ran.
