title: Failed logon in syslog
id: 94def400-235d-5ce4-90dd-3fe202102539
name: failed_syslog_logon
author: Daubert
logsource: {product: daubert, category: syslog}
detection:
  failure:
    event: 'logon_failed'
    source_ip|exists: true
  condition: failure
---
title: SSH client named an account that does not exist
id: 7afdd1ec-83ec-5197-8ae3-4283641ffec9
name: unknown_ssh_user
author: Daubert
logsource: {product: daubert, category: syslog}
detection:
  failure:
    event: 'invalid_user'
    source_ip|exists: true
  condition: failure
---
title: SSH logon with a password from inside
id: 89da18fc-e1c2-5519-a2f0-783627dd4f20
name: ssh_password_logon
author: Daubert
logsource: {product: daubert, category: syslog}
detection:
  logon:
    event: 'logon'
    method|startswith: ['password', 'keyboard-interactive']
    source_ip_network: internal
  condition: logon
---
title: Failed logon in btmp
id: 479f385b-12d0-5db7-ba22-9a0d0ef1f556
name: btmp_failure
author: Daubert
logsource: {product: daubert, category: utmp}
detection:
  failure:
    failed|exists: true
    source_ip|exists: true
  condition: failure
---
title: Password guessing over SSH
id: 62fa5a47-3b5a-5a25-a590-625bdc44354e
name: ssh_guessing
description: One address failed to log on many times in a short while. Every server that faces the internet sees this.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [failed_syslog_logon, unknown_ssh_user]
  group-by: [source_ip]
  timespan: 10m
  condition: {gte: 10}
falsepositives:
  - A script with an old password
  - A vulnerability scanner
next_step: Check whether the address ever logged on.
---
title: SSH logon succeeded after password guessing
id: 5bfd9e66-c552-5067-af75-4b5fc6eb73a6
description: An address that had failed many times then logged on with a password.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.initial-access, attack.t1110.001, attack.t1078]
correlation:
  type: temporal_ordered
  rules: [ssh_guessing, public_ssh_password_logon]
  group-by: [source_ip]
  timespan: 1h
falsepositives:
  - Many users behind one address
  - A script whose password was then corrected
next_step: Reset the account and review its shell history and sudo commands.
---
title: Many failed logons from one address in btmp
id: f50148da-fd07-5414-9186-5ceed750d20c
description: The record of failed logons holds many from one address in a short while.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [btmp_failure]
  group-by: [source_ip]
  timespan: 10m
  condition: {gte: 10}
falsepositives:
  - A script with an old password
next_step: Search wtmp for a logon from the same address.
---
title: Failed SQL Server logon
id: 9ade9b60-a219-4d06-b472-8b701b903c50
name: failed_sql_logon
author: Daubert
logsource: {product: windows, service: application}
detection:
  failure:
    - Provider_Name|startswith: 'MSSQL'
      EventID: 18456
    - Provider_Name|startswith: 'MSSQL'
      EventID: 33205
      Data|contains: 'action_id:LGIF'
  condition: failure
---
title: Failed SSH logon
id: 828e6e1d-8d44-491a-8afe-e6d4d443e67e
name: failed_ssh_logon
author: Daubert
logsource: {product: windows}
detection:
  failure:
    - Channel: 'OpenSSH/Operational'
      EventID: 4
      payload|contains: ['Failed password', 'Invalid user']
    - Channel: 'Security'
      EventID: 4625
      ProcessName|endswith: '\sshd.exe'
  condition: failure
---
title: Password guessing against SQL Server
id: b39cb842-ba19-409e-baf5-1700990b53d2
description: SQL Server refused many logons in a short time. A guessed administrator logon leads to commands on the host.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [failed_sql_logon]
  group-by: [Computer]
  timespan: 2m
  condition: {gte: 5}
falsepositives:
  - An application with an outdated connection string
next_step: Check the client address and whether a logon then succeeded.
---
title: Password guessing against SSH
id: 371978f6-f461-4375-8d3e-5cde99c2c10e
description: The OpenSSH server refused many logons in a short time.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [failed_ssh_logon]
  group-by: [Computer]
  timespan: 5m
  condition: {gte: 5}
falsepositives:
  - An automated job with an old password
next_step: Look for an accepted logon from the same address.
