title: Failed logon
id: e69194cc-da12-4f48-861c-2f5781aa3769
name: failed_logon
author: Daubert
logsource: {product: windows, service: security}
detection:
  failure:
    EventID: 4625
  condition: failure
---
title: Failed logon from the network
id: 8866c998-2320-4d66-9e98-ed7b5d228e1c
name: failed_remote_logon
author: Daubert
logsource: {product: windows, service: security}
detection:
  failure:
    EventID: 4625
  filter_local:
    - IpAddress_network: loopback
    - IpAddress: ['-', '']
  filter_machine:
    TargetUserName|endswith: '$'
  condition: failure and not filter_local and not filter_machine
---
title: Logon from the network
id: 81b0f7f8-0d10-426e-863a-37583dfff869
name: remote_logon
author: Daubert
logsource: {product: windows, service: security}
detection:
  success:
    EventID: 4624
    LogonType: [3, 8, 10]
  filter_local:
    - IpAddress_network: loopback
    - IpAddress: ['-', '']
  condition: success and not filter_local
---
title: Logon with typed credentials
id: 7d41c61a-1051-4264-b326-bd125f229ac0
name: explicit_logon
author: Daubert
logsource: {product: windows, service: security}
detection:
  logon:
    EventID: 4648
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: logon and not filter_machine
---
title: Account locked out
id: 6f2723f5-f45d-4061-9f26-ff79f41ec146
name: lockout
author: Daubert
logsource: {product: windows, service: security}
detection:
  lockout:
    EventID: 4740
  condition: lockout
---
title: Remote desktop connection accepted
id: 267a2922-fe66-48e5-a77d-e611ff96d7ff
name: rdp_connection
author: Daubert
logsource: {product: windows}
detection:
  connection:
    Channel: 'Microsoft-Windows-RemoteDesktopServices-RdpCoreTS/Operational'
    EventID: [131, 140]
  condition: connection
---
title: Many failed logons from one address
id: 65b96c49-c3d3-47da-a532-2daf2e53d768
name: guessing_from_address
author: Daubert
correlation:
  type: event_count
  rules: [failed_remote_logon]
  group-by: [IpAddress, TargetUserName]
  timespan: 10m
  condition: {gte: 20}
---
title: Logon succeeded after repeated failures
id: 6288b7aa-8b83-494e-846e-4e79edcfe368
description: One address failed many times for an account and then logged on as it. The password may have been guessed.
author: Daubert
level: medium
tags: [attack.credential-access, attack.initial-access, attack.t1110.001, attack.t1078]
correlation:
  type: temporal_ordered
  rules: [guessing_from_address, remote_logon]
  group-by: [IpAddress, TargetUserName]
  timespan: 30m
falsepositives:
  - A device that kept trying an old password until someone updated it
next_step: Reset the account and review everything that the new session did.
---
title: Password spraying against many accounts
id: 5a934cdf-7613-4293-b3b1-0e7369438b95
description: Logons failed for many different accounts from one source in a short time.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.003]
correlation:
  type: value_count
  rules: [failed_logon]
  group-by: [IpAddress]
  timespan: 10m
  condition: {field: TargetUserName, gte: 5}
falsepositives:
  - A gateway or terminal server shared by many users
  - A vulnerability scanner
next_step: Look for a successful logon from the same source and reset that account.
---
title: Password guessing against one account
id: f08f2b1a-a0db-4d1d-9c61-319fc2fc6619
description: One account failed to log on many times in a few minutes.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [failed_logon]
  group-by: [TargetUserName]
  timespan: 2m
  condition: {gte: 8}
falsepositives:
  - A service or phone that holds an old password
next_step: Identify the source and check whether a logon then succeeded.
---
title: One user tried the credentials of many accounts
id: 79e7b3b7-77c9-461e-b4e7-5edb61fe5abb
description: One account supplied credentials for many others, as seen on the host from which a spray is run.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.003]
correlation:
  type: value_count
  rules: [explicit_logon]
  group-by: [SubjectUserName]
  timespan: 10m
  condition: {field: TargetUserName, gte: 8}
falsepositives:
  - An administrator's script that tests service accounts
  - A federation server or gateway that logs its users on
next_step: Examine the process named in the events.
---
title: Several accounts locked out together
id: cde56225-6642-481d-b28c-d152f0aae80b
description: Many lockouts in a short time usually follow a spray that went too fast.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110]
correlation:
  type: value_count
  rules: [lockout]
  group-by: [Computer]
  timespan: 15m
  condition: {field: TargetUserName, gte: 4}
falsepositives:
  - A faulty application after a password change
next_step: Find the calling computer named in the events.
---
title: Burst of remote desktop connections
id: 351ee352-ca57-4ec9-858b-d3837b28e541
description: The remote desktop service took many connections in a short time, as it does under password guessing or scanning.
author: Daubert
level: medium
tags: [attack.credential-access, attack.lateral-movement, attack.t1110.001, attack.t1021.001]
correlation:
  type: event_count
  rules: [rdp_connection]
  group-by: [Computer]
  timespan: 2m
  condition: {gte: 20}
falsepositives:
  - A busy terminal server at the start of the day
  - A load balancer's health checks
next_step: Check whether the port faces the internet and whether any logon succeeded.
