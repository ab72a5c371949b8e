title: Directory permissions or trust changed from the command line
id: e1a1d385-8acf-4914-910c-f685f7fb83e2
description: A command grants wide rights on a directory object, allows SID history across a trust, or sets the restore-mode password.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.t1098, attack.t1484.002]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\dsacls.exe'
      CommandLine|contains: [':GA', 'Replicating Directory', ':WD']
    - Image|endswith: '\netdom.exe'
      CommandLine|contains: ['enablesidhistory:y', 'quarantine:n']
    - CommandLine|contains|all: ['ntdsutil', 'dsrm']
    - Image|endswith: '\dnscmd.exe'
      CommandLine|contains: ['/enumrecords', '/zoneprint', '/zoneexport', 'globalqueryblocklist']
  condition: command
falsepositives:
  - Planned delegation
next_step: Compare the object's permissions with a backup.
---
title: Replication rights granted on the domain
id: 5141e104-5c67-478a-91de-19cc5932db8d
description: The permissions written to the domain object give an ordinary account the replication rights that DCSync needs.
author: Daubert
level: medium
tags: [attack.persistence, attack.credential-access, attack.t1098, attack.t1003.006]
logsource: {product: windows, service: security}
detection:
  grant:
    EventID: 5136
    ObjectClass: 'domainDNS'
    AttributeLDAPDisplayName: 'nTSecurityDescriptor'
    OperationType: '%%14674'
    AttributeValue|re|i: '1131f6ad-9c07-11d1-f79f-00c04fc2dcd2;;S-1-5-21-\d+-\d+-\d+-\d{4,}'
  condition: grant
falsepositives:
  - Setting up directory synchronisation
  - An unrelated edit where such an account already exists
next_step: Compare the old and new descriptors and remove the new entry.
---
title: AdminSDHolder changed
id: b369eb0e-de22-47ba-91ee-92996dc8d2ec
description: Permissions on AdminSDHolder are copied to every protected administrator each hour, so an entry there is a lasting backdoor.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1098]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: 5136
    ObjectDN|startswith: 'CN=AdminSDHolder,'
  condition: change
falsepositives:
  - Exchange or identity management setup
next_step: Compare the object's permissions with the default.
---
title: Permissions changed on a directory object
id: 8b368394-7f38-403e-b389-9417511600ee
description: The access list or owner of a directory object changed. Attackers use this to give a low account control of a high one.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.defense-impairment, attack.t1098, attack.t1222.001]
logsource: {product: windows, service: security}
detection:
  change:
    - EventID: 5136
      AttributeLDAPDisplayName: 'nTSecurityDescriptor'
    - EventID: 4662
      ObjectServer: 'DS'
      AccessMask: ['0x40000', '0x80000']
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: change and not filter_machine
falsepositives:
  - Delegating administration
  - Creating group policies
next_step: Compare the old and new descriptors and identify the account that gained rights.
---
title: Kerberos delegation granted
id: e9d0c416-34c7-4d49-b172-1c309b249147
description: An account was allowed to act as other users towards services, which can reach administrators' sessions.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.privilege-escalation, attack.t1098, attack.t1134]
logsource: {product: windows, service: security}
detection:
  grant:
    - EventID: 5136
      AttributeLDAPDisplayName: ['msDS-AllowedToActOnBehalfOfOtherIdentity', 'msDS-AllowedToDelegateTo']
    - EventID: [4738, 4742, 4741]
      UserAccountControl|contains: ['%%2093', '%%2098']
    - EventID: [4738, 4742]
      AllowedToDelegateTo|contains: '/'
  condition: grant
falsepositives:
  - Planned setup of a web or database service
next_step: Confirm the change and look for tickets requested through the delegation.
---
title: Key credential added to an account
id: b38f25e0-b447-4434-b721-f6ac944099cb
description: A key in msDS-KeyCredentialLink lets its holder log on as the account without the password.
author: Daubert
level: medium
tags: [attack.persistence, attack.credential-access, attack.t1098, attack.t1556]
logsource: {product: windows, service: security}
detection:
  write:
    EventID: 5136
    AttributeLDAPDisplayName: 'msDS-KeyCredentialLink'
    OperationType: '%%14674'
  filter_expected:
    - SubjectUserName|startswith: 'MSOL_'
    - SubjectUserName|endswith: '$'
  condition: write and not filter_expected
falsepositives:
  - Windows Hello for Business enrolment
next_step: Check who wrote the key and remove it if no device matches.
