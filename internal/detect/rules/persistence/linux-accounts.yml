title: Linux account given user id 0
id: 54d51167-68a9-506b-9654-9047a2440ddf
description: An account other than root has root's user id, and so all of its rights.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.privilege-escalation, attack.t1136.001]
logsource: {product: daubert, category: syslog}
detection:
  account:
    event: ['user_added', 'user_changed']
    uid: 0
  filter_root:
    user: 'root'
  condition: account and not filter_root
falsepositives:
  - An old habit of keeping a second root account
next_step: Lock the account, and find the session in which it was made.
---
title: Linux account added to an administrators' group
id: 46406fbc-c8b0-54bc-aab6-14fb93947fea
description: An account joined a group whose members can become root.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.privilege-escalation, attack.t1098.007]
logsource: {product: daubert, category: syslog}
detection:
  member:
    event: 'group_member_added'
    group: ['sudo', 'wheel', 'admin', 'root']
  filter_cloud:
    user: ['ubuntu', 'debian', 'ec2-user', 'centos', 'cloud-user', 'azureuser', 'vagrant']
  condition: member and not filter_cloud
falsepositives:
  - A new administrator
next_step: Confirm the change with its owner, and review the account's logons.
---
title: Linux account created with a shell
id: 14bca387-eb06-50cd-a531-624d554ff0a8
description: A new account can log on.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1136.001]
logsource: {product: daubert, category: syslog}
detection:
  account:
    event: 'user_added'
  filter_service:
    shell|endswith: ['nologin', '/false']
  condition: account and not filter_service
falsepositives:
  - A new user
  - A package's own account
next_step: Find the sudo command or session that made it.
---
title: SSH key or sudo right added from the shell
id: 0792c51a-867d-5c92-81a4-8c5b49471aef
description: The command appends to authorized_keys or to the sudo rules.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1098.004, attack.t1548.003]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|contains: ['authorized_keys', '/etc/sudoers']
    command|re: '(>|tee\s+(-a\s+)?)\s*\S*(authorized_keys|/etc/sudoers)'
  condition: command
falsepositives:
  - Ordinary administration
next_step: Check whose key or account it is.
---
title: Linux account made from the shell
id: 0e125667-7178-5fbc-af1d-9679ef8aa99b
description: A command adds an account.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1136.001]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re: '\b(useradd|adduser)\s+\S|\bldapadd\s'
  condition: command
falsepositives:
  - Routine administration
next_step: Check that someone asked for the account.
---
title: Linux account given a password, shell or group
id: dda8d55f-b51d-5834-911d-e3eff6c7b5b1
description: A command changes what an account may do, or lets it log on.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1098, attack.t1078.003]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re: '\busermod\s|\bchsh\s+-|\bchpasswd\b|\buseradd\s.*\s(-p|--password)\s'
  condition: command
falsepositives:
  - Routine administration
next_step: Check whether the account then logged on.
