title: Account added to a privileged group from the command line
id: 45d36249-2e51-452c-a215-ca71ac824096
description: A command put an account into an administrators or remote desktop group.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.privilege-escalation, attack.t1098.007]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains|all: ['group', '/add']
    - CommandLine|contains: ['Add-LocalGroupMember', 'Add-ADGroupMember']
  group:
    - CommandLine|contains: 'admin'
    - CommandLine_names:
        [Administrators, Domain Admins, Enterprise Admins, Schema Admins, Remote Desktop Users, Remote Management Users, Backup Operators]
  condition: command and group
falsepositives:
  - Deployment scripts
  - Support staff granting access
next_step: Confirm the change and review the account's logons.
---
title: Account added to local administrators
id: dca0c970-df4b-444c-8c9c-179422b7eb5e
description: A user made an account an administrator of this host. Additions by Windows setup are left out.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.privilege-escalation, attack.t1098.007]
logsource: {product: windows, service: security}
detection:
  add:
    EventID: 4732
    TargetSid: 'S-1-5-32-544'
  filter_setup:
    - SubjectUserSid: 'S-1-5-18'
    - SubjectUserName|startswith: 'defaultuser'
    - MemberSid|endswith: '-512'
  condition: add and not filter_setup
falsepositives:
  - Support staff granting rights
  - Joining a domain
next_step: Confirm the change and review the member's logons.
---
title: Account added to local administrators by the system
id: 93159f8c-f3ba-4642-aa62-5aa4f87689ae
description: SYSTEM made an account an administrator. Windows setup and group policy do this, and so does an attacker who already runs as
  SYSTEM.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1098.007]
logsource: {product: windows, service: security}
detection:
  add:
    EventID: 4732
    TargetSid: 'S-1-5-32-544'
    SubjectUserSid: 'S-1-5-18'
  condition: add
falsepositives:
  - Windows setup
  - Group policy or device management
next_step: Check whether the time matches the installation or a policy refresh.
---
title: Account given remote access through a group
id: f664f769-9342-4476-949b-413278274f66
description: An account joined the group that allows remote desktop or remote management logons.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.lateral-movement, attack.t1098.007, attack.t1021.001]
logsource: {product: windows, service: security}
detection:
  add:
    EventID: 4732
    TargetSid: ['S-1-5-32-555', 'S-1-5-32-580', 'S-1-5-32-562']
  filter_setup:
    SubjectUserSid: 'S-1-5-18'
  condition: add and not filter_setup
falsepositives:
  - Support staff granting remote access
next_step: Confirm the change and review the member's remote logons.
---
title: Local administrators changed in the SAM
id: 030a4d04-4d8e-40ff-8136-4926a66457eb
description: The registry record of the Administrators group was rewritten, so its members changed. This shows even where account auditing
  is off.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.privilege-escalation, attack.t1098.007]
logsource: {product: windows, category: registry_set}
detection:
  write:
    TargetObject|endswith: '\SAM\Domains\Builtin\Aliases\00000220\C'
  condition: write
falsepositives:
  - Support staff granting rights
  - Group policy that manages the group
next_step: List the group's members and look for an account created at the same time.
---
title: Member added to a privileged domain group
id: a7839ddf-7c1e-4cf2-beab-d7bc732bafd9
description: An account joined a group that controls the domain or leads straight to that control.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.privilege-escalation, attack.t1098.007]
logsource: {product: windows, service: security}
detection:
  add:
    EventID: [4728, 4732, 4756]
  group:
    - TargetSid|re|i: '^S-1-5-21-.*-(512|516|518|519|520|526|527)$'
    - TargetSid: ['S-1-5-32-548', 'S-1-5-32-549', 'S-1-5-32-550', 'S-1-5-32-551']
    - TargetUserName: ['DnsAdmins', 'Organization Management', 'Exchange Windows Permissions', 'Exchange Trusted Subsystem', 'ESX Admins']
  filter_setup:
    SubjectUserSid: ['S-1-5-18', 'S-1-5-7']
  condition: add and group and not filter_setup
falsepositives:
  - An approved promotion of an administrator
next_step: Confirm the change against a request, and review what the new member did next.
---
title: Group membership added
id: c5d20a61-6e51-49d9-a46d-8cefa7be3961
name: group_addition
author: Daubert
logsource: {product: windows, service: security}
detection:
  add:
    EventID: [4728, 4732, 4756]
  filter_setup:
    SubjectUserSid: ['S-1-5-18', 'S-1-5-7']
  condition: add and not filter_setup
---
title: Group membership removed
id: f6268e0a-88c1-4a19-a84d-f1fadfcd7bdd
name: group_removal
author: Daubert
logsource: {product: windows, service: security}
detection:
  remove:
    EventID: [4729, 4733, 4757]
  condition: remove
---
title: Group membership granted and quickly taken away
id: 49f7fb46-6dc9-4bff-8d1e-977f74d70408
description: An account held a group membership for only minutes, which is long enough to use it and short enough to escape reviews.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.t1098.007]
correlation:
  type: temporal_ordered
  rules: [group_addition, group_removal]
  group-by: [MemberSid, TargetSid]
  timespan: 15m
falsepositives:
  - Just-in-time administration
  - A corrected mistake
next_step: Review the member's logons between the two changes.
---
title: One account added to many groups at once
id: b0789654-204c-4df2-81ac-6dd5d34c43f9
description: An account gained many memberships within a minute.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.t1098.007]
correlation:
  type: value_count
  rules: [group_addition]
  group-by: [MemberSid]
  timespan: 1m
  condition: {field: TargetSid, gte: 5}
falsepositives:
  - Provisioning a new employee from a template
next_step: List the groups and the access that they give.
