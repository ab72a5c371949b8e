title: Files packed on Linux
id: 2224a189-b898-5fb6-bf49-d59bef254aef
description: A typed command makes an archive.
author: Daubert
level: informational
role: administration
tags: [attack.collection, attack.t1560.001]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '\btar\s+-?[a-z]*c[a-z]*\s|\b(zip|gzip)\s+\S|\b7za?\s+a\s|\b(import|from)\s+(gzip|bz2|zipfile|tarfile)\b'
  condition: command
falsepositives:
  - A backup
next_step: See whether the archive then left the host.
---
title: Screen or clipboard captured on Linux
id: 1942e627-bb00-5664-9ee4-f8ad6e76e296
description: A command saves the screen or reads the clipboard.
author: Daubert
level: low
tags: [attack.collection, attack.t1113, attack.t1115]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re: '\bxwd\s+-root|\bimport\s+-window\s+root|\bxclip\s.*-o\b'
  condition: command
falsepositives:
  - A user who takes a screenshot
next_step: Find the saved file.
