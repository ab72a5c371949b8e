title: Linux logs or shell history erased
id: a6488dc0-d234-5dc8-8a33-226da1fd704f
description: The command empties a logon record or an authentication log, or stops the shell from keeping its history.
author: Daubert
level: medium
tags: [attack.stealth, attack.defense-impairment, attack.t1685.006, attack.t1070.003]
logsource: {product: daubert, category: any_linux_command}
detection:
  history:
    - command|contains: ['unset HISTFILE', 'HISTFILE=/dev/null', 'HISTSIZE=0', 'HISTFILESIZE=0']
    - command|contains: '_history'
      command|re: '(\b(rm|shred|ln|truncate)\s[^|;]*|[^>]>\s*\S*)\.(bash|zsh)_history'
  logs:
    command|contains: '/var/log/'
    command|re:
      - '(\b(rm|shred|truncate|sed\s+-i)\s[^|;]*|(^|[^>])>\s*)/var/log/(wtmp|btmp|lastlog|auth\.log|secure|audit/audit\.log)($|[\s;*])'
  condition: history or logs
falsepositives:
  - A script that prepares a machine image
next_step: Compare wtmp, the authentication log and the audit log for entries that only one has.
---
title: Linux process runs from a temporary folder and has deleted its file
id: d9930a9e-e4f6-522a-81b0-a0ec3e7f354d
description: Malware removes its file once it has started, so that only memory holds it.
author: Daubert
level: high
role: anchor
tags: [attack.stealth, attack.t1070.004]
logsource: {product: daubert, category: memory_process}
detection:
  process:
    path|startswith: ['/dev/shm/', '/run/shm/', '/tmp/', '/var/tmp/']
    deleted: 'true'
  condition: process
falsepositives:
  - An installer or a build that cleans up after itself
next_step: Recover the program with linux.elfs --dump.
---
title: Linux process runs from shared memory, a hidden temporary folder or no file at all
id: 3fff882e-4a50-5a4c-906e-052ea9d031ca
description: Installed software does not start from these places.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1620, attack.t1564.001]
logsource: {product: daubert, category: memory_process}
detection:
  process:
    path|startswith: ['/dev/shm/', '/run/shm/', '/tmp/.', '/var/tmp/.', '/memfd:']
  filter:
    path|startswith: ['/tmp/.mount_', '/memfd:runc']
  condition: process and not filter
falsepositives:
  - A container runtime or a self-extracting program
next_step: Recover the program with linux.elfs --dump.
