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
  filter_tools: # compilers, installers and bundled programs clean up while they run
    path|contains: ['/go-build', '/_MEI', '/.mount_', '/pip-', '/ansible']
  condition: process and not filter_tools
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
---
title: Linux file's times set by hand
id: 45e151b8-50c4-5ecf-94d0-e779f6ed51ee
description: A command gives a file a chosen time, or that of another file.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1070.006]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '\btouch\s+(-\w+\s+)*-[acm]*[trd]\s'
  condition: command
falsepositives:
  - A build or backup script that keeps a marker file
next_step: Compare the file's change time, which touch cannot set.
---
title: Linux file shredded or removed from a temporary folder
id: 9fc93ceb-13ad-5869-87e4-132887c57d19
description: A typed command destroys a file, or removes one from a temporary folder.
author: Daubert
level: low
role: administration
tags: [attack.stealth, attack.t1070.004]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '\bshred\s|\brm\s+-\w*f\w*\s+(/var)?/(tmp|dev/shm)/'
  condition: command
falsepositives:
  - Tidying up
next_step: Look for the command that made the file.
---
title: Linux shell or process disguised
id: e6f223bc-9c55-57ae-82ee-448ed38a3374
description: A command copies a shell under another name, gives a process a false name, or hides one behind a mount.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1036.003, attack.t1036.005]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '\bcp\s+((/usr)?/bin/(ba|da)?sh|\$\(which\s+(ba)?sh\))\s'
      - '\bexec\s+-a\s+["'']?\[|\bmount\s+(-B|--bind|-o\s+bind)\s.*\s/proc/[\d$]'
  condition: command
falsepositives:
  - Building a chroot
next_step: Read the commands around it, and find how that session began.
---
title: Text decoded in a Linux shell
id: 49773e32-0908-59c0-91f5-fd46b7e88542
description: A typed command decodes base64 or hexadecimal.
author: Daubert
level: informational
role: administration
tags: [attack.stealth, attack.t1140]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '\bbase64\s+(-d|--decode)|b64decode|decode_base64|\bxxd\s+-r'
  condition: command
falsepositives:
  - Reading a secret or a certificate
next_step: Decode the text.
---
title: Code compiled in a Linux temporary folder
id: 93b4123d-0abd-55ff-9807-917bf7350d71
description: A compiler was run on a file in a temporary folder, as exploits are built on their target.
author: Daubert
level: low
tags: [attack.stealth, attack.t1027.004]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '\b(gcc|cc|clang|g\+\+)\s.*/(tmp|dev/shm)/'
  condition: command
falsepositives:
  - A developer
next_step: Collect the source.
