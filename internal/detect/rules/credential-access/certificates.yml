title: Certificate exported with its private key
id: f7e0186b-0984-4660-881f-3f107a3b6783
description: A private key lets its holder log on or sign as the certificate's owner, even after a password change.
author: Daubert
level: medium
role: administration
tags: [attack.credential-access, attack.t1649, attack.t1552.004]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\certutil.exe'
      CommandLine|contains|windash: ['-exportPFX', '-backupKey']
    - CommandLine|contains: 'Export-PfxCertificate'
  condition: command
falsepositives:
  - Moving a certificate between servers
  - A planned backup of the certification authority
next_step: Identify the certificate and revoke it if the export was not planned.
---
title: Certificate authority's policy loosened from the command line
id: 65bc42b5-bc42-432e-b0a1-4d267ec894e0
description: A command lets requesters name any identity, switches off a check of the authority, or backs up its key.
author: Daubert
level: medium
role: administration
tags: [attack.credential-access, attack.t1649]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\certutil.exe'
    CommandLine|contains:
      ['+EDITF_ATTRIBUTESUBJECTALTNAME2', '-IF_ENFORCEENCRYPTICERTREQUEST', 'DisableExtensionList', 'AuditFilter 0', ' -backup ']
  condition: command
falsepositives:
  - Planned work on the authority
next_step: Review the certificates issued since.
---
title: Certificate requested for another identity
id: bbaa89e0-1f0a-423d-b4cf-23bc2355ced0
description: A certificate request carries its own alternative user name. On a weak template this gives a logon as any account.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1649]
logsource: {product: windows, service: security}
detection:
  request:
    EventID: [4886, 4887]
    Attributes|contains: 'upn='
  condition: request
falsepositives:
  - Enrolment agents and mobile device management
next_step: Compare the requester with the name in the request and revoke the certificate if they differ.
---
title: Certification authority backed up or reconfigured
id: 6dfa680b-cb8f-4452-b445-a092e079ebe5
description: The certification authority's keys were backed up, or its permissions, auditing or responder settings changed. Its key can
  forge any logon.
author: Daubert
level: medium
role: administration
tags: [attack.credential-access, attack.t1649]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: [4876, 4877, 4882, 4885, 4890, 4896, 4900, 5122, 5123, 5124]
  condition: change
falsepositives:
  - Planned backups and maintenance of the authority
next_step: Confirm the work with its owners and find any backup files.
---
title: Certificate template changed
id: d94249ca-cfdb-4bd4-a2b0-29780aca2436
description: A template's naming rules, purposes or permissions changed. A loose template lets any user get an administrator's certificate.
author: Daubert
level: medium
role: administration
tags: [attack.credential-access, attack.t1649]
logsource: {product: windows, service: security}
detection:
  change:
    - EventID: 4899
    - EventID: 5136
      ObjectClass: 'pKICertificateTemplate'
  condition: change
falsepositives:
  - Planned work on the certificate service
next_step: Check whether requesters can now supply their own subject, and list certificates issued since.
