title: SQL Server started in single-user mode
id: 98d2ad1f-5dc8-4a22-a69a-b100d17d0290
description: In single-user mode any local administrator becomes a database administrator.
author: Daubert
level: medium
role: administration
tags: [attack.privilege-escalation, attack.t1078.003]
logsource: {product: windows, service: application}
detection:
  start:
    Provider_Name|startswith: 'MSSQL'
    EventID: 17115
    Data|re|i: '(?m)^\s*[-/]m\s*$'
  condition: start
falsepositives:
  - Recovering a lost sa password
  - Applying an update
next_step: Find who restarted the service and which logons were changed.
---
title: Account added itself to a group
id: e4f50da3-8e67-47ea-95b6-393aefa89547
description: The account that made the change is the one that gained the membership, as when delegated rights are abused.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.t1098.007]
logsource: {product: windows, service: security}
detection:
  add:
    EventID: [4728, 4732, 4756]
    MemberSid|fieldref: 'SubjectUserSid'
  condition: add
falsepositives:
  - An administrator adding their own account
next_step: Check how the account got the right to change this group.
---
title: Powerful user right assigned
id: b3e3b5fb-3ae7-4efc-add7-a606d2955a95
description: An account got a right that amounts to control of the host, or the right to log on remotely.
author: Daubert
level: medium
role: administration
tags: [attack.privilege-escalation, attack.persistence, attack.t1134, attack.t1098]
logsource: {product: windows, service: security}
detection:
  right:
    - EventID: 4704
      PrivilegeList|contains:
        ['SeDebug', 'SeTcb', 'SeCreateToken', 'SeLoadDriver', 'SeTakeOwnership', 'SeBackup', 'SeRestore', 'SeEnableDelegation',
         'SeImpersonate']
    - EventID: 4717
      AccessGranted|contains: 'SeRemoteInteractiveLogonRight'
  filter_setup:
    SubjectUserSid: 'S-1-5-18'
  condition: right and not filter_setup
falsepositives:
  - Installing backup or database software
next_step: Confirm the change and identify the account by its SID.
---
title: SID history added to an account
id: cfe27193-5966-422f-9ed7-63e7521ae20f
description: An account was given another identity's SID, and with it that identity's rights, without joining any group.
author: Daubert
level: medium
tags: [attack.privilege-escalation, attack.t1134.005]
logsource: {product: windows, service: security}
detection:
  history:
    - EventID: [4765, 4766]
    - EventID: [4738, 4742]
      SidHistory|contains: 'S-1-5-'
    - EventID: 5136
      AttributeLDAPDisplayName: 'sIDHistory'
  condition: history
falsepositives:
  - A domain migration
next_step: Check which SID was added and clear it if there is no migration.
---
title: Sensitive group policy changed
id: f2f00498-ba22-43ec-bbab-05137a35449f
description: A default domain policy, or another policy's scripts, tasks or rights, changed. One policy can run code on every computer in
  the domain.
author: Daubert
level: medium
role: administration
tags: [attack.privilege-escalation, attack.defense-impairment, attack.t1484.001]
logsource: {product: windows, service: security}
detection:
  change:
    - EventID: 5136
      ObjectClass: 'groupPolicyContainer'
      AttributeLDAPDisplayName: ['gPCMachineExtensionNames', 'gPCUserExtensionNames', 'gPCFileSysPath']
    - EventID: 5136
      ObjectDN|startswith: ['CN={31B2F340-016D-11D2-945F-00C04FB984F9}', 'CN={6AC1786C-016F-11D2-945F-00C04FB984F9}']
    - EventID: 5145
      ShareName|endswith: '\SYSVOL'
      RelativeTargetName|endswith: ['ScheduledTasks.xml', 'scripts.ini', 'GptTmpl.inf', 'Groups.xml']
      AccessList|contains: '%%4417'
  condition: change
falsepositives:
  - Routine policy administration
next_step: Open the policy and read the tasks, scripts and group settings that changed.
---
title: Domain trust created or changed
id: fe1d4875-9c5e-4f7b-8473-07a0593825d1
description: A trust lets another domain's accounts into this one.
author: Daubert
level: medium
role: administration
tags: [attack.privilege-escalation, attack.defense-impairment, attack.t1484.002]
logsource: {product: windows, service: security}
detection:
  trust:
    EventID: [4706, 4707, 4716, 4865, 4866, 4867]
  filter_password_roll:
    SubjectUserSid: 'S-1-5-7'
  condition: trust and not filter_password_roll
falsepositives:
  - A merger or migration
next_step: Confirm the trust with the directory team and check that SID filtering is on.
