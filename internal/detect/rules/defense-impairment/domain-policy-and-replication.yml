title: Computer posed as a domain controller
id: 2951b977-c824-4a81-8cb2-d0fcef848fa0
description: A user account gave a computer the service names of a domain controller. DCShadow does this to push unlogged changes.
author: Daubert
level: high
role: anchor
tags: [attack.defense-impairment, attack.t1207]
logsource: {product: windows, service: security}
detection:
  names:
    - EventID: 4742
      ServicePrincipalNames|contains: ['GC/', 'E3514235-4B06-11D1-AB04-00C04FC2DCD2/']
    - EventID: 5136
      AttributeLDAPDisplayName: 'servicePrincipalName'
      AttributeValue|startswith: ['GC/', 'E3514235-4B06-11D1-AB04-00C04FC2DCD2/']
  filter_controller:
    - SubjectUserName|endswith: '$'
    - SubjectUserSid: 'S-1-5-7'
  condition: names and not filter_controller
falsepositives:
  - Promotion of a real domain controller
next_step: Check whether the computer is a known controller and review replication metadata for changes from it.
---
title: Server registered in the replication topology
id: 4de328da-5e9d-4801-97ff-ab94aea3614e
description: A server object was added to or removed from the directory's sites, as a new or rogue domain controller needs.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.t1207]
logsource: {product: windows, service: security}
detection:
  object:
    - EventID: [5137, 5141]
      ObjectClass: ['server', 'nTDSDSA']
    - EventID: 4662
      Properties|contains: '9923a32a-3607-11d2-b9be-0000f87a36b2'
  filter_controller:
    SubjectUserName|endswith: '$'
  condition: object and not filter_controller
falsepositives:
  - Promoting or retiring a domain controller
next_step: Confirm the server with the directory team.
---
title: Password or lockout policy changed by a user
id: 53b79f90-2878-43f0-9a68-31c5a891e5e3
description: A user changed the password or lockout rules directly instead of through group policy, which can make guessing safe.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1484]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: 4739
    SubjectUserSid|startswith: 'S-1-5-21-'
  filter_setup:
    - SubjectUserName|endswith: '$'
    - SubjectUserName|startswith: 'defaultuser'
  condition: change and not filter_setup
falsepositives:
  - Unattended setup
  - An administrator using net accounts
next_step: Compare the new values with policy.
---
title: Domain-wide security setting changed in the directory
id: 8f3c4b7e-cea1-4cdc-95f3-44c06041fdf7
description: A user changed a setting that governs the whole domain, the rights that an extended right grants, or an account's hidden group.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1484, attack.t1098]
logsource: {product: windows, service: security}
detection:
  change:
    - EventID: 5136
      AttributeLDAPDisplayName:
        ['dSHeuristics', 'ms-DS-MachineAccountQuota', 'defaultSecurityDescriptor', 'localizationDisplayId', 'rightsGuid',
         'msDS-GroupMSAMembership', 'msDS-ManagedAccountPrecededByLink']
    - EventID: 5136
      AttributeLDAPDisplayName: 'primaryGroupID'
      AttributeValue: ['512', '516', '518', '519']
    - EventID: 5136
      ObjectClass: 'domainDNS'
      AttributeLDAPDisplayName: 'gPLink'
    - EventID: [4738, 4742]
      PrimaryGroupId: ['512', '518', '519']
    - EventID: [4713]
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: change and not filter_machine
falsepositives:
  - Planned hardening
  - Schema updates
next_step: Compare the old and new value, and ask the account's owner.
