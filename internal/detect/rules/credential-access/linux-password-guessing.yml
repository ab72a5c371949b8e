title: Failed logon in the audit log
id: 811985ce-da1a-5610-b08b-dd231394dabd
name: failed_audit_logon
author: Daubert
logsource: {product: daubert, category: linux_audit}
detection:
  failure:
    type: ['USER_LOGIN', 'USER_AUTH']
    success: 'false'
    source_ip|exists: true
  condition: failure
---
title: Password refused by a local service or su
id: dbeece43-6c7c-5afe-b819-9e14a8b05748
name: failed_local_password
author: Daubert
logsource: {product: daubert, category: syslog}
detection:
  failure:
    event: ['authentication_failed', 'su_failed']
  filter_ssh:
    process|startswith: 'sshd'
  condition: failure and not filter_ssh
---
title: SSH logon with a password from a public address
id: 4e1e42d7-c706-5285-afd0-d44072918fb7
name: public_ssh_password_logon
author: Daubert
logsource: {product: daubert, category: syslog}
detection:
  logon:
    event: 'logon'
    method|startswith: ['password', 'keyboard-interactive']
    source_ip_network: any
  filter_internal: # scanners try default passwords, and then log on with their own
    source_ip_network: internal
  condition: logon and not filter_internal
---
title: Password guessing in the Linux audit log
id: c8f1fafe-7593-5735-a83a-9c95707d56e7
description: One address failed to authenticate many times in a few minutes.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [failed_audit_logon]
  group-by: [source_ip]
  timespan: 10m
  condition: {gte: 20}
falsepositives:
  - A vulnerability scanner
  - A script that holds an old password
next_step: Look for a logon from the same address.
---
title: Password guessing against a Linux service or su
id: 309ca7af-c18b-59dd-9aed-c70c119a9246
description: A service other than SSH, or su, refused many passwords in a few minutes.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [failed_local_password]
  group-by: [process]
  timespan: 5m
  condition: {gte: 15}
falsepositives:
  - A mail client that holds an old password
next_step: Find the source or the session, and see whether it then got in.
---
title: SSH logon from inside followed failed attempts
id: 1ba79749-a457-508c-9a8e-a51ea394fe65
description: An internal address failed many times and then logged on with a password.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.001, attack.t1078]
correlation:
  type: temporal_ordered
  rules: [ssh_guessing, ssh_password_logon]
  group-by: [source_ip]
  timespan: 1h
falsepositives:
  - A vulnerability scanner that has credentials
next_step: Find out whose the address is, and review the session.
