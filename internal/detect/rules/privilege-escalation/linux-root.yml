title: Service account logged on or tried to become root
id: 6ed07bf6-25a2-5563-82b5-d44c53fec089
description: An account that only runs a server logged on, or was refused by sudo or su. Someone may have a shell through that server.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.persistence, attack.t1078.003, attack.t1548.003]
logsource: {product: daubert, category: syslog}
detection:
  account:
    event: ['logon', 'sudo_denied', 'su_failed']
    user: ['www-data', 'apache', 'nginx', 'tomcat', 'nobody', 'daemon', 'redis', 'mysql']
  condition: account
falsepositives:
  - A deployment that logs on as the web server's account
next_step: Review the server's own logs just before.
---
title: Set-user-id shell or second root account set up
id: 10eb7fa5-9ee7-5c88-9ec0-653a1e7cfb31
description: The command leaves a shell that runs as root for anyone, has a library loaded into every program, or adds an account with user
  id 0.
author: Daubert
level: high
role: anchor
tags: [attack.privilege-escalation, attack.persistence, attack.t1548.001, attack.t1136.001]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    - command|contains: 'chmod'
      command|re: 'chmod\s+([ua]?\+x?s|[46][0-7]{3})\s+(\S*/(ba|da|z)?sh\b|/(tmp|var/tmp|dev/shm)/)'
    - command|contains|all: [':0:0:', '>>', '/etc/passwd']
    - command|contains: ['useradd', 'usermod']
      command|re: '\s(-o?u|--uid)[ =]?0(\s|$)'
  condition: command
falsepositives:
  - An authorised penetration test
next_step: Collect the file that was changed, and undo the change from trusted media.
---
title: Linux host searched for ways to become root
id: b1b23d91-50cf-5862-bb54-4fc306d53eea
description: A command lists the programs that run with their owner's rights or with capabilities.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.discovery, attack.t1548.001, attack.t1083]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re:
      - '\bfind\s.*-perm\s+[-/+]?(0?[246]000|[ug]=s)'
      - '\bgetcap\s+-r\s+/'
  condition: command
falsepositives:
  - A hardening audit
next_step: Read the commands around it, and find how that session began.
---
title: Linux program or account given extra rights
id: 33b1dd78-9adc-5ca0-a49d-3043872f54d3
description: A command sets the set-id bit or a capability on a file, or edits the rules of sudo.
author: Daubert
level: low
role: administration
tags: [attack.privilege-escalation, attack.t1548.001, attack.t1548.003]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '\bchmod\s+([uga]*\+\w*s|[246][0-7]{3})\s|\bsetcap\s+cap_'
      - '\b(vim?|nano|ee|sed\s+-i.*)\s+\S*/etc/sudoers|\bvisudo\b'
  condition: command
falsepositives:
  - Installing software
  - Routine administration
next_step: Check what the file or the rule now allows.
