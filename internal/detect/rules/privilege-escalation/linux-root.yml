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
title: Set-user-id shell or preloaded library set up
id: 10eb7fa5-9ee7-5c88-9ec0-653a1e7cfb31
description: The command leaves a shell that runs as root for anyone, has a library loaded into every program, or adds an account with user
  id 0.
author: Daubert
level: high
role: anchor
tags: [attack.privilege-escalation, attack.persistence, attack.t1548.001, attack.t1574.006]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    - command|contains: 'chmod'
      command|re: 'chmod\s+([ua]?\+x?s|[46][0-7]{3})\s+(\S*/(ba|da|z)?sh\b|/(tmp|var/tmp|dev/shm)/)'
    - command|contains: '/etc/ld.so.preload'
      command|re: '(>|tee\s+(-a\s+)?)\s*/etc/ld\.so\.preload'
    - command|contains|all: [':0:0:', '>>', '/etc/passwd']
    - command|contains: ['useradd', 'usermod']
      command|re: '\s(-o?u|--uid)[ =]?0(\s|$)'
  condition: command
falsepositives:
  - An authorised penetration test
next_step: Collect the file that was changed, and undo the change from trusted media.
