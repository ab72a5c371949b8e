title: Directory secrets replicated by a user account
id: 7cd93dbf-a9d5-4cae-adde-f40c67a32665
description: An account that is not a domain controller used replication rights. This is DCSync, which returns any account's password hash.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.t1003.006]
logsource: {product: windows, service: security}
detection:
  rights:
    EventID: 4662
    Properties|contains: '1131f6ad-9c07-11d1-f79f-00c04fc2dcd2' # the one right that gives secrets
  filter_expected:
    - SubjectUserName|endswith: '$'
    - SubjectUserName|startswith: ['MSOL_', 'AAD_']
    - SubjectUserSid: 'S-1-5-18'
    - SubjectUserName|re|i: 'sync|aad|azure|entra|connect|svc|service'
  condition: rights and not filter_expected
falsepositives:
  - Directory synchronisation accounts with custom names
  - Password audit tools
next_step: Find the source of the logon session and, unless it is approved, reset krbtgt twice and all privileged accounts.
---
title: Domain backup key for protected data read
id: 8a17e44d-ec91-4485-9089-67585808ab82
description: The domain's DPAPI backup key decrypts every user's saved secrets and cannot be rotated in a supported way.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.t1003.004, attack.t1555]
logsource: {product: windows, service: security}
detection:
  read:
    EventID: 4662
    ObjectType: 'SecretObject'
    ObjectName|contains: 'BCKUPKEY'
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: read and not filter_machine
falsepositives:
  - A planned export for disaster recovery
next_step: Identify the session's source and treat all users' saved secrets as exposed.
---
title: Roaming keys read from the directory
id: c63126f4-3dbe-4205-9abb-3ea9eee12064
description: A user's query touched the attributes that hold other users' roaming master keys and saved credentials.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1555, attack.t1552.004]
logsource: {product: windows, service: security}
detection:
  read:
    EventID: 4662
    Properties|contains:
      ['b3f93023-9239-4f7c-b99c-6745d87adbc2', 'b8dfa744-31dc-4ef1-ac7c-84baf7ef9da7', 'b7ff5a38-0818-42b0-8110-d3d154c97f24']
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: read and not filter_machine
falsepositives:
  - Directory browsers and exports that ask for every attribute
next_step: Find the source of the logon session and what else it read.
---
title: Domain backup key service reached by a user
id: 95990624-ac16-489d-8cf8-671459078c03
description: A user asked the domain controller to unlock a protected-data master key. Windows does this after a password reset, and so do
  tools that decrypt saved secrets.
author: Daubert
level: low
tags: [attack.credential-access, attack.t1555]
logsource: {product: windows, service: security}
detection:
  pipe:
    EventID: 5145
    RelativeTargetName: 'protected_storage'
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: pipe and not filter_machine
falsepositives:
  - A user whose password was reset
next_step: Check that the source is the user's own computer.
---
title: Directory replicated by a service account or without its secrets
id: 8ec1bec3-2693-56be-82a9-2025140efcaa
description: An account that is no controller replicated the directory. It is named like a service, or the event shows no right to secrets.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003.006]
logsource: {product: windows, service: security}
detection:
  rights:
    - EventID: 4662
      Properties|contains: ['1131f6aa-9c07-11d1-f79f-00c04fc2dcd2', '89e95b76-444d-4c62-991a-0facbeda640c']
    - EventID: 4662
      Properties|contains: '1131f6ad-9c07-11d1-f79f-00c04fc2dcd2'
      SubjectUserName|re|i: 'sync|aad|azure|entra|connect|svc|service'
  filter_expected:
    - SubjectUserName|endswith: '$'
    - SubjectUserName|startswith: ['MSOL_', 'AAD_']
    - SubjectUserSid: 'S-1-5-18'
  condition: rights and not filter_expected
falsepositives:
  - Password synchronisation to a cloud directory
  - Profile import by SharePoint
next_step: Check that the logon came from the synchronisation server, and that it does this round the clock.
