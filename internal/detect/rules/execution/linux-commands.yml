title: Reverse shell in a Linux command
id: 3a9dd307-fd11-548f-bc07-fd45bec74511
description: The command joins a shell to a network connection.
author: Daubert
level: high
role: anchor
tags: [attack.execution, attack.command-and-control, attack.t1059.004]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    - command|contains: ['/dev/tcp/', '/dev/udp/']
      command|re: 'sh\s+-i|0[<>]&\d|<&\d+\s*>&\d'
    - command|re: '\b(nc|ncat|netcat)(\.\w+)?\s[^|;]*(-[a-z]*[ec]|--exec|--sh-exec)\s+\S*sh\b'
    - command|contains: ['mkfifo', 'mknod']
      command|re: 'sh\s+-i.*\|\s*(nc|ncat|netcat|telnet|openssl)\s'
    - command|contains: 'socat'
      command|re|i: 'exec:\W*\S*sh\b'
    - command|contains: ['socket', 'fsockopen']
      command|re: '(python|perl|ruby|php).*(dup2|pty\.spawn|sh -i)'
  condition: command
falsepositives:
  - An authorised penetration test
next_step: Search the other evidence for the address, and find what started the command.
---
title: Linux command fetches code from a bare address and runs it
id: c7a916ed-cfae-59b1-913e-9ca6ee8266fe
description: A download from a public IP address is piped to a shell or made executable.
author: Daubert
level: high
role: anchor
tags: [attack.execution, attack.command-and-control, attack.t1059.004, attack.t1105]
logsource: {product: daubert, category: any_linux_command}
detection:
  fetch:
    command|contains: ['curl', 'wget', 'tftp']
    command|re: '(curl|wget|tftp)\s[^|;]*\b\d+\.\d+\.\d+\.\d+\b.*(\|\s*(sudo\s+)?(ba|da|z)?sh\b|chmod\s+(\+x|7\d\d))'
  filter_private:
    command|re: '[/\s](10|127|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))\.\d'
  condition: fetch and not filter_private
falsepositives:
  - A provisioning script
next_step: Search the other evidence for the address, and look for new cron jobs and services.
---
title: Program run from shared memory or a hidden temporary folder
id: 332fc545-d0a6-5b0a-a2c6-7af32b8cba80
description: A command starts a file in /dev/shm, or in a hidden folder under /tmp.
author: Daubert
level: medium
tags: [attack.execution, attack.stealth, attack.t1059.004, attack.t1564.001]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|contains: ['/dev/shm/', '/tmp/.']
    command|re: '(^|[;&|]\s*|nohup\s+|\b(ba)?sh\s+)(/dev/shm/|(/var)?/tmp/\.)'
  filter_appimage:
    command|contains: '/tmp/.mount_'
  condition: command and not filter_appimage
falsepositives:
  - A build or test job that works in memory
next_step: Collect the file, from the running process if it has been deleted.
---
title: Intrusion tool or miner in a Linux command
id: 1fc7a584-de18-5c7d-b30a-93e8086d8178
description: The command names a tool for escalating privileges, stealing passwords or mining coins.
author: Daubert
level: medium
tags: [attack.execution, attack.resource-development, attack.t1588.002, attack.t1496]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|contains:
      ['linpeas', 'LinEnum', 'linux-exploit-suggester', 'pspy64', 'mimipenguin', 'dirtycow', 'dirtypipe', 'pwnkit', 'xmrig',
       'stratum+tcp://']
  filter_search:
    command|startswith: ['grep ', 'ps ', 'pgrep ', 'find ', 'pkill ']
  condition: command and not filter_search
falsepositives:
  - An authorised penetration test
  - An administrator who was looking for it
next_step: Read the commands around it, and find how that session began.
---
title: Linux shell opened through another program
id: 654e52cb-dd8e-5299-be1c-7321b13f934a
description: An interpreter or editor was made to start a shell, to get a terminal on a reverse shell or to escape a restriction.
author: Daubert
level: medium
tags: [attack.execution, attack.t1059.004, attack.t1059.006]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - 'pty\.spawn\('
      - '\b[gm]?awk\s.*system\(\W*/bin/(ba)?sh'
      - '\bfind\s.*-exec\s+/bin/(ba)?sh\s*(-p\s*)?\\?;'
      - '\b(vim?|emacs|perl|ruby)\s.*(:!|term\s+"|exec\s+")/bin/(ba)?sh'
  condition: command
falsepositives:
  - An administrator inside a container
next_step: Read the commands around it, and find how that session began.
---
title: Linux script run from a temporary folder
id: 87206d0d-d506-51e9-8cde-8b8403bad31b
description: A shell was given a script that lies in a temporary folder.
author: Daubert
level: low
tags: [attack.execution, attack.t1059.004]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '(^|[;&|]\s*|sudo\s+)(ba|da|z)?sh\s+(/var)?/tmp/\S'
  condition: command
falsepositives:
  - An installer or a configuration tool
next_step: Collect the script.
---
title: Linux service started or made for one command
id: ef2fd2b2-035a-51e7-80d1-5fe62116af29
description: A service was started by hand, or a command was run as a passing service.
author: Daubert
level: low
role: administration
tags: [attack.execution, attack.t1569.003]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '\bsystemctl\s+(--user\s+)?start\s|\bsystemd-run\s'
  condition: command
falsepositives:
  - Routine administration
next_step: Read the unit's ExecStart line.
