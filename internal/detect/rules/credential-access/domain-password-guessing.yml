title: Failed Kerberos pre-authentication
id: 0fc11e37-0bc5-4706-9097-e288dc062055
name: failed_kerberos
author: Daubert
logsource: {product: windows, service: security}
detection:
  failure:
    EventID: [4771, 4768]
    Status: '0x18'
  filter_machine:
    TargetUserName|endswith: '$'
  condition: failure and not filter_machine
---
title: Kerberos request for an unknown or disabled account
id: 8919c886-0925-4624-b84d-ca9bb7944c82
name: unknown_kerberos_user
author: Daubert
logsource: {product: windows, service: security}
detection:
  failure:
    EventID: 4768
    Status: ['0x6', '0x12']
  filter_machine:
    TargetUserName|endswith: '$'
  condition: failure and not filter_machine
---
title: Failed NTLM validation
id: aee8bdc2-dbc9-44b3-a41c-3313b991958e
name: failed_ntlm
author: Daubert
logsource: {product: windows, service: security}
detection:
  failure:
    EventID: 4776
    Status: ['0xc000006a', '0xc0000064']
  filter_machine:
    TargetUserName|endswith: '$'
  condition: failure and not filter_machine
---
title: Kerberos password spraying
id: f3d38058-6bf3-480b-8faa-dbdbe840bbb4
description: One address gave a wrong password for many domain accounts.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.003]
correlation:
  type: value_count
  rules: [failed_kerberos]
  group-by: [IpAddress]
  timespan: 10m
  condition: {field: TargetUserName, gte: 5}
falsepositives:
  - A server that authenticates on behalf of many users
next_step: Find the tickets that were granted to the same address and reset those accounts.
---
title: Kerberos password guessing against one account
id: 752ee01e-3e4e-4c0f-87fa-3596313d33f6
description: One domain account failed Kerberos pre-authentication many times in a few minutes.
author: Daubert
level: medium
precedence: -1
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [failed_kerberos]
  group-by: [TargetUserName]
  timespan: 5m
  condition: {gte: 10}
falsepositives:
  - A mapped drive or task that holds an old password
next_step: Identify the source address and check whether a ticket was then granted.
---
title: NTLM password spraying
id: dd833851-cd1e-4108-9c6b-ada4e64c89fd
description: NTLM validation failed for many accounts from one workstation name, which the client supplies.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.003]
correlation:
  type: value_count
  rules: [failed_ntlm]
  group-by: [Workstation]
  timespan: 10m
  condition: {field: TargetUserName, gte: 5}
falsepositives:
  - A mail or proxy server that authenticates many users
next_step: Trace the source through the member server's failed logons.
---
title: NTLM password guessing against one account
id: 3c4ad380-7325-4f4d-baa5-79f1a084117a
description: NTLM validation failed many times for one account in a few minutes.
author: Daubert
level: medium
precedence: -1
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [failed_ntlm]
  group-by: [TargetUserName]
  timespan: 5m
  condition: {gte: 10}
falsepositives:
  - A service that holds an old password
next_step: Trace the source and check whether a validation then succeeded.
