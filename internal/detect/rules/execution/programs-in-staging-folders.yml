title: Program run from a staging folder
id: b389c99b-97a1-42ae-9046-c4d402af5fa2
description: A program ran from a folder that anyone can write to and no software is installed in, or from a remote desktop client's drive.
author: Daubert
level: medium
tags: [attack.execution, attack.stealth, attack.t1204.002, attack.t1036]
logsource: {product: windows, category: process_creation}
detection:
  place:
    - Image_under: staging
    - Image|re|i: '^[a-z]:\\(programdata|users\\[^\\]+\\appdata(\\roaming|\\local)?)\\[^\\]+$'
  condition: place
falsepositives:
  - Portable tools that an administrator left in the Public folder
next_step: Check the program's hash and signature, and find what wrote it.
---
title: Script started a program from a temporary folder
id: f983fadb-22e3-474b-8f09-fd3b9026e971
description: A script host or Office program ran a program from the user's temporary or roaming folder, the last step of most droppers.
author: Daubert
level: medium
tags: [attack.execution, attack.t1204.002, attack.t1059]
logsource: {product: windows, category: process_creation}
detection:
  chain:
    ParentImage_program: [script_host, loader, macro_host, powershell.exe]
    Image|contains: ['\AppData\Local\Temp\', '\AppData\Roaming\']
  filter_installers:
    Image|re|i: '(setup|install|update|dismhost)[^\\]*$'
  condition: chain and not filter_installers
falsepositives:
  - Scripts that download and start an installer
next_step: Collect the program and read the parent's script.
---
title: Program with a one- or two-letter name ran from a temporary folder
id: 47930d0d-6b2e-570a-8f56-00e4d921e9a3
description: Intruders shorten the names of the tools that they copy in. Installers do not.
author: Daubert
level: medium
tags: [attack.execution, attack.stealth, attack.t1204.002, attack.t1036]
logsource: {product: daubert, category: any_execution}
detection:
  program:
    path_place: ['scratch', 'staging']
    name|re|i: '^[a-z0-9]{1,2}\.exe$'
  filter_archiver:
    name: ['7z.exe', 'jq.exe']
  condition: program and not filter_archiver
falsepositives:
  - A developer's test program
next_step: Find the file's hash in Amcache or Defender's log, and look at what ran next.
---
title: Program ran straight from a drive's temporary folder
id: 5312723f-0574-5dfe-82ed-0944b634402a
description: A program that is not named like an installer ran from the top of a shared temporary folder.
author: Daubert
level: low
tags: [attack.execution, attack.t1204.002]
logsource: {product: daubert, category: any_execution}
detection:
  program:
    name|endswith: '.exe'
    path_place: 'scratch'
  filter_installer:
    name|contains: ['setup', 'install', 'update', 'redist', 'mpam-', 'mpsigstub']
  condition: program and not filter_installer
falsepositives:
  - Administrators who keep their tools there
next_step: Find the file's hash in Amcache, and who was logged on.
---
title: Process runs from a staging folder
id: ff0f3f2f-5195-5543-99b1-cb9166b19781
description: Its file lies where every user may write and no installer does.
author: Daubert
level: low
tags: [attack.execution, attack.t1204.002]
logsource: {product: daubert, category: memory_process}
detection:
  process: {path_place: ['staging', 'scratch']}
  condition: process
falsepositives:
  - A portable tool, perhaps the one that captured memory
next_step: Take the file from the disk or the image, and check its signature.
