title: Linux start-up entry given a download or a temporary file
id: 2b68c67c-6804-537b-aad2-54e7f0ec2e13
description: >-
  A command writes, into cron, a unit or a shell profile, a line that fetches code, opens a socket or runs from a temporary folder.
author: Daubert
level: high
tags: [attack.persistence, attack.t1053.003, attack.t1543.002, attack.t1546.004]
logsource: {product: daubert, category: any_linux_command}
detection:
  entry:
    command|re:
      - '\|\s*crontab\s'
      - '(>|\btee\s+(-a\s+)?)\s*\S*(/etc/cron|/spool/cron|/systemd/|/rc\.local|\.bashrc|\.bash_profile|/etc/profile)'
  payload:
    command|re:
      - '\b(curl|wget)\s[^|]*\|\s*(ba)?sh\b|/dev/tcp/'
      - '(\*\s+(root\s+)?|@reboot\s+|ExecStart=)(/dev/shm/|(/var)?/tmp/)'
  condition: entry and payload
falsepositives:
  - A provisioning script
next_step: Read the entry, and remove it once it is collected.
---
title: Cron job, timer or at job set from the shell
id: 41ccd1ad-2def-555d-b971-0689503ef727
description: A command schedules a job.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.execution, attack.t1053.003, attack.t1053.002, attack.t1053.006]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '\bcrontab\s+(-u\s+\S+\s+)?(-e\b|-\s*$|-\)|[/.\w])'
      - '(>|\btee\s+(-a\s+)?|\b(cp|mv|install|ln)\s[^|;]*\s|\bsed\s+-i.*\s)\s*(/etc/cron|/var/spool/cron)'
      - '\|\s*at\s+(now|\d)|\bsystemd-run\s.*--on-|\bsystemctl\s+(enable|start)\s.*\.timer'
  condition: command
falsepositives:
  - Routine administration
next_step: Read the job.
---
title: Crontab replaced
id: c9997667-d7e6-5c9c-8eef-f126205f8495
description: An account's scheduled jobs were changed.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.execution, attack.t1053.003]
logsource: {product: daubert, category: syslog}
detection:
  change:
    event: 'crontab_changed'
  condition: change
falsepositives:
  - Routine administration
next_step: Read the crontab, and the cron lines that follow in the log.
---
title: Linux service or boot script written or enabled
id: bf3e8c9c-b977-50a1-ad5d-efebeac6dba8
description: A command writes a unit or a boot script, or enables a service.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1543.002, attack.t1037.004]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '(>|\btee\s+(-a\s+)?|\b(cp|mv|install|ln)\s[^|;]*\s|\bsed\s+-i.*\s)\s*\S*(/systemd/(system|user)/|/etc/init\.d/|/etc/rc\.)'
      - '\bsystemctl\s+(--user\s+)?enable\s|\bupdate-rc\.d\s|\bchkconfig\s+--add'
  condition: command
falsepositives:
  - Installing software
next_step: Read what the unit or script starts.
---
title: Shell profile or trap set from the shell
id: 971142e5-5eb4-510b-9e61-9a5a76924352
description: A command adds to a file that every new shell runs, or has the shell run something on a signal.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1546.004, attack.t1546.005]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re:
      - '(>|\btee\s+(-a\s+)?)\s*\S*(\.(bash|z?sh)rc|\.bash_(profile|login|logout)|\.profile|/etc/profile|/bash\.bashrc)'
      - '(^|sh -c '')trap\s+["''].*\s(EXIT|DEBUG|SIGINT)\b'
  condition: command
falsepositives:
  - A tool's installer that extends the path
next_step: Read the added line.
---
title: Linux authentication module changed from the shell
id: e8986cad-66f3-52e8-b1d0-09e8f66e857a
description: A command edits the rules for logging on, or replaces one of their modules, which can admit any password or record each.
author: Daubert
level: medium
tags: [attack.persistence, attack.credential-access, attack.t1556.003]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re: '(>|\btee\s+(-a\s+)?|\b(cp|mv|install|ln)\s[^|;]*\s|\bsed\s+-i.*\s)\s*\S*(/etc/pam\.d/|/security/pam_\w+\.so)\S*\s*$'
  condition: command
falsepositives:
  - Setting up a directory or a second factor
next_step: Compare the files with the package's.
---
title: Audited write to a Linux start-up file or SSH keys
id: 815a4769-1ae4-5b46-ac2b-e1aab5ac6d0c
description: The audit log shows a shell, an interpreter or a download tool making a file that grants access or runs at start-up.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1098.004, attack.t1053.003, attack.t1543.002]
logsource: {product: daubert, category: linux_audit}
detection:
  write:
    paths|contains: ['/authorized_keys', '/etc/cron', '/var/spool/cron/', '/etc/systemd/system/', '/etc/ld.so.preload', '/etc/sudoers']
    details|contains: 'nametype=CREATE'
    executable|re: '/((ba|da|z)?sh|tee|cp|mv|curl|wget|perl|php[\d.]*|redis-server)$'
  condition: write
falsepositives:
  - Configuration management
next_step: Read the file, and find the session.
