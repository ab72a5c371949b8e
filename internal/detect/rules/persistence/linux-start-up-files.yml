title: Linux start-up entry opens a shell to another machine
id: b0367e51-493f-5856-a18f-2b01015b2f7f
description: A cron job, a unit or an SSH key's command hands a shell to a network connection, or runs code from a bare address.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.command-and-control, attack.t1053.003, attack.t1543.002, attack.t1059.004]
logsource: {product: daubert, category: any_linux_startup}
detection:
  shell:
    - command|re: &shell
        - 'sh\s+-i\b.*/dev/(tcp|udp)/|/dev/(tcp|udp)/.*\b(sh\s+-i|0[<>]&)'
        - '\b(nc|ncat|netcat)\s.*-[a-z]*[ec]\s+(/\S*/)?(ba)?sh\b|\bmkfifo\s.*sh\s+-i.*\|\s*nc\s|\bsocat\s.*\b(?i:exec):\S*sh\b'
        - 'socket.*\b(dup2|pty\.spawn)\b'
    - script|re: *shell
  fetch:
    command|re: '\b(curl|wget)\s[^|]*\b\d+\.\d+\.\d+\.\d+[^|]*\|\s*(/\S*/)?(ba|da)?sh\b'
  filter_private:
    command|re: '[/\s](10|127|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))\.\d'
  condition: shell or fetch and not filter_private
falsepositives:
  - An authorised penetration test
next_step: Collect the file, block the address, and find the session that was open when the file was written.
---
title: Linux start-up entry runs a download or a temporary file
id: faff9bba-ea8e-5315-ac4e-137e4832f6b2
description: A cron job, a unit or an SSH key's command runs what it fetches or decodes, or a file in a temporary folder.
author: Daubert
level: high
tags: [attack.persistence, attack.execution, attack.t1053.003, attack.t1543.002]
logsource: {product: daubert, category: any_linux_startup}
detection:
  fetched:
    - command|re: &fetched
        - '(?m)^[^#\n]*\b(curl|wget)\s[^|\n]*\|\s*(/\S*/)?((ba|da)?sh|python[\d.]*|perl)\s*($|[;>&"'')]|-s?\s|-$)'
        - '(?m)^[^#\n]*\bbase64\s+(-d|--decode)[^|\n]*\|\s*(/\S*/)?(ba|da)?sh\b'
    - script|re: *fetched
  saved:
    command|re: '\b(curl|wget)\s.*(chmod\s+([ua]?\+x|7\d\d)|[;&]\s*(ba)?sh\s)|sh\s+(-c\s+["'']?\$|<)\((curl|wget)\s'
  temporary:
    command|re: '(^|[;&|]\s*|\b(nohup|exec|(ba|da)?sh|python[\d.]*|perl)\s+(-c\s+)?["'']?)(/dev/shm|/run/shm|(/var)?/tmp)/'
  condition: fetched or saved or temporary
falsepositives:
  - A home-made update job
next_step: Collect the file and what it runs, and find the session that was open when it was written.
---
title: Linux start-up entry runs a hidden file
id: dc308755-5c3a-5acf-9ec3-a754e7b5bd45
description: The program of a cron job or a unit has a name that starts with a dot, or lies in such a folder outside anyone's home.
author: Daubert
level: medium
tags: [attack.persistence, attack.stealth, attack.t1053.003, attack.t1543.002, attack.t1564.001]
logsource: {product: daubert, category: any_linux_startup}
detection:
  hidden:
    program|re: '/\.[^/]+$|^/(etc|usr|lib|var/(lib|spool|log)|boot|dev)(/.*)?/\.\w'
  filter_tools:
    program|contains: ['/.venv/', '/.local/', '/.bin/', '/.nvm/', '/.rbenv/', '/.pyenv/', '/.acme.sh/']
  condition: hidden and not filter_tools
falsepositives:
  - A user's own script
next_step: Collect the program.
---
title: systemd unit that the distribution did not bring
id: 7b55c5bf-24e7-516a-9e32-4258eab2dd35
description: A unit among the administrator's or a user's own starts a shell, an interpreter, or a program outside the packages' folders.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1543.002]
logsource: {product: daubert, category: systemd_unit}
detection:
  added:
    file|re: '^/(etc|home|root)/'
    setting: 'ExecStart'
    program|re: '^/(usr/local|opt|home|root|srv|var|etc)/|/((ba|da)?sh|python[\d.]*|perl)$'
  condition: added
falsepositives:
  - Software that was installed by hand
next_step: Check that someone asked for the service.
---
title: Newest SSH key of an account
id: eb05b932-e302-5525-a8ed-193f92cbcd5b
description: Whoever holds this key can log on. It stands last in its file, where a new one is put.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1098.004]
logsource: {product: daubert, category: ssh_key}
detection:
  key:
    last|exists: true
  condition: key
falsepositives:
  - The key of the account's owner
next_step: Ask whose key it is, and search the logons for its fingerprint.
---
title: SSH key for a server's own account
id: 8931ed8d-e8c5-5e9f-a11c-dbf25a1eb117
description: An account that only runs a web or database server has a key, as it does after an exploit of that server.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1098.004]
logsource: {product: daubert, category: ssh_key}
detection:
  key:
    file|re: '^/(var/www|var/lib/(redis|mysql|nginx|tomcat\d*)|usr/share/(httpd|nginx|tomcat\d*)|usr/s?bin|bin|dev|nonexistent)/\.ssh/'
  condition: key
falsepositives:
  - A deployment that logs on as the server's account
next_step: Ask whose key it is, and search the logons for its fingerprint.
---
title: Library in ld.so.preload
id: 164d86e4-4d62-521b-95fe-ca0310074779
description: The loader puts a library into every program. No distribution does so, and rootkits do.
author: Daubert
level: high
tags: [attack.persistence, attack.stealth, attack.t1574.006, attack.t1014]
logsource: {product: daubert, category: preload}
detection:
  entry:
    libraries|exists: true
  filter_products: # monitoring agents, allocators, and the Raspberry Pi's memory routines
    libraries|re: '^/(usr/|lib|opt/|\$LIB/)[^\s:]*(snoopy|oneagentproc|libarmmem|jemalloc|tcmalloc|launcher\.preload|libesets_pac)[^\s:]*$'
  condition: entry and not filter_products
falsepositives:
  - A monitoring or security agent
next_step: Collect the library, and trust no listing made on the running host.
