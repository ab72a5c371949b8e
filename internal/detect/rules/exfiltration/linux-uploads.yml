title: File uploaded from a Linux shell
id: b77e3c86-3877-554c-9ab5-cea9bd20f175
description: A typed command sends a file to a web server or cloud storage, or pipes an archive or a file to the network.
author: Daubert
level: medium
tags: [attack.exfiltration, attack.t1048, attack.t1567]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re:
      - '\bcurl\s(.*\s)?(-T|--upload-file|(-F|--form)\s+["'']?\w+=@\S+|--data-binary\s+["'']?@\S+)(\s|$)'
      - '\bwget\s.*--post-file|\brclone\s+(copy|sync|move)\s'
      - '\b(tar|mysqldump|pg_dump|cat)\s.*\|\s*(nc|ncat|socat)\s|\b(nc|ncat)\s[^|;]*\d\s*<\s*[/\w]'
      - '\b(dig|nslookup|host)\s.*\$\(.*(base64|base32|xxd)'
  condition: command
falsepositives:
  - Sending logs to a vendor
  - A deployment
next_step: Find what the file held, and whose the address is.
---
title: Files served or streamed from a Linux shell
id: c48c181d-a258-5c83-8995-9f8ed2a8d8de
description: A typed command serves a folder over the web, or streams an archive through SSH.
author: Daubert
level: low
role: administration
tags: [attack.exfiltration, attack.t1048]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '-m\s+(http\.server|SimpleHTTPServer)|\btar\s.*\|\s*ssh\s|\bssh\s.*\btar\s+-?\w*c'
  condition: command
falsepositives:
  - Moving files between servers
next_step: Find which files, and who fetched them.
