title: Logon process of a Kerberos attack tool registered
id: 9d3030ac-9740-4cb9-b0da-c4124a718615
description: A logon process was registered under the misspelt name that Rubeus uses to reach other users' tickets.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.t1558]
logsource: {product: windows, service: security}
detection:
  name:
    EventID: 4611
    LogonProcessName: 'User32LogonProcesss'
  condition: name
falsepositives:
  - An authorised penetration test
next_step: Find the process that ran as this account at that time and purge the host's tickets.
---
title: Kerberos attack arguments on a command line
id: 07e74cb9-5b1a-4e38-aa9b-44b6f73d6f4c
description: The arguments belong to tools such as Rubeus that roast, forge or inject Kerberos tickets.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.lateral-movement, attack.t1558, attack.t1550.003]
logsource: {product: windows, category: process_creation}
detection:
  arguments:
    CommandLine|contains:
      [' asktgt ', ' asktgs ', ' tgtdeleg', '/impersonateuser:', ' ptt /ticket', ' /rc4:', ' /aes256:',
       '.kirbi', '/altname:', 'find /vulnerable', 'GetUserSPNs']
  verb: # alone, since documents and web pages have these words in their names
    CommandLine|re|i: '(\.exe"?\s+|rubeus\s+|invoke-)(kerberoast|asreproast)([\s;"]|$)'
  condition: arguments or verb
falsepositives:
  - An authorised penetration test
next_step: Identify the targeted accounts and review their ticket requests on the domain controllers.
---
title: Service principal names listed or added
id: 38b1e5d6-80d6-4aa6-9607-e5071f188b38
description: Listing service principal names finds accounts whose tickets can be cracked offline, and adding one makes an account crackable.
author: Daubert
level: medium
role: administration
tags: [attack.credential-access, attack.t1558.003]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\setspn.exe'
    CommandLine|contains|windash: [' -q ', ' -a ', ' -s ']
  condition: command
falsepositives:
  - An administrator setting up Kerberos for a service
next_step: Check for a burst of service ticket requests from this host afterwards.
---
title: Ticket issued to a tool, or delegated for the administrator
id: 1d26ebfa-7fcd-4bd7-892b-447213957346
description: A ticket was requested with the options that Impacket sets and Windows does not, or a service obtained one in the built-in
  administrator's name.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1558, attack.t1550.003]
logsource: {product: windows, service: security}
detection:
  ticket:
    - EventID: 4768
      TicketOptions: '0x50800000'
      Status: '0x0'
      PreAuthType: ['2', '16']
    - EventID: 4769
      Status: '0x0'
      TransmittedServices|contains: '@'
      TargetUserName_account: Administrator
  condition: ticket
falsepositives:
  - Scanners and Linux tools built on Impacket
next_step: Identify the client address and the account that was impersonated.
---
title: Kerberos or NTLM replay or forgery reported
id: 448940da-e7ca-4eb0-bd37-012eae18ce16
description: Windows refused a ticket or logon that was replayed, or whose privilege data did not verify.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1558, attack.t1557.001]
logsource: {product: windows}
detection:
  report:
    - Channel: 'Security'
      EventID: 4649
    - Channel: 'Security'
      EventID: 4769
      Status: '0x1f'
    - Channel: 'System'
      Provider_Name|contains: 'Kerberos-Key-Distribution-Center'
      EventID: [38, 40, 41]
  condition: report
falsepositives:
  - Misconfigured load balancers
next_step: Identify the client and the account.
---
title: Service ticket with weak encryption
id: 39abde03-7ec1-40a8-a0d4-1b38ccb121be
name: weak_service_ticket
author: Daubert
logsource: {product: windows, service: security}
detection:
  ticket:
    EventID: 4769
    TicketEncryptionType: ['0x17', '0x1', '0x3']
    Status: '0x0'
  filter_service:
    - ServiceName|endswith: '$'
    - ServiceName|startswith: 'krbtgt'
    - TargetUserName|contains: '$@'
  condition: ticket and not filter_service
---
title: Crackable tickets requested for many services
id: 122e8e72-e6b2-4fe4-bf1f-3249946f4760
description: 'One address fetched RC4 tickets for many service accounts. This is Kerberoasting: the tickets are cracked offline for the
  passwords.'
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.t1558.003]
correlation:
  type: value_count
  rules: [weak_service_ticket]
  group-by: [IpAddress, TargetUserName]
  timespan: 1m
  condition: {field: ServiceName, gte: 10}
falsepositives:
  - A monitoring system in a domain that still uses RC4
next_step: Reset the listed service accounts with long passwords and examine the source host.
---
title: Crackable ticket requested for a service account
id: 14b11705-2165-4c00-b1e9-bfaa875081f5
description: A user fetched an RC4 ticket for a service that runs under a user account. Such a ticket can be cracked offline.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1558.003]
logsource: {product: windows, service: security}
detection:
  ticket:
    EventID: 4769
    TicketEncryptionType: ['0x17', '0x1', '0x3']
    Status: '0x0'
  filter_service:
    - ServiceName|endswith: '$'
    - ServiceName|startswith: 'krbtgt'
    - TargetUserName|contains: '$@'
  condition: ticket and not filter_service
falsepositives:
  - Service accounts that have never been set up for AES
next_step: Check whether this user normally reaches the service and how strong its password is.
---
title: Ticket issued without pre-authentication
id: 03bf85b8-5112-4306-bfd8-a84d7e45e60f
description: The domain controller handed out material encrypted with an account's password to a caller who proved nothing. It can be
  cracked offline.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1558.004]
logsource: {product: windows, service: security}
detection:
  ticket:
    EventID: 4768
    PreAuthType: 0
    Status: '0x0'
  condition: ticket
falsepositives:
  - Old Unix or appliance accounts that need the setting
next_step: Require pre-authentication on the account and reset its password.
---
title: Service ticket requested with a hand-typed realm
id: f6d2e243-bc44-4a6b-9957-795cb971a683
description: Windows writes the realm in capitals. A lower-case realm suggests a ticket that was forged with a tool.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1558.001]
logsource: {product: windows, service: security}
detection:
  ticket:
    EventID: 4769
    Status: '0x0'
    TargetDomainName|re: '^[a-z0-9-]+(\.[a-z0-9-]+)+$'
  condition: ticket
falsepositives:
  - Non-Windows Kerberos clients
next_step: Check whether a ticket-granting ticket was ever issued to this account and address.
---
title: Crackable tickets requested in a burst
id: 7e8b4f96-e79b-5845-b329-e327cd98295e
description: One account got weakly encrypted tickets for several service accounts within seconds, faster than a person opens applications.
author: Daubert
level: high
tags: [attack.credential-access, attack.t1558.003]
correlation:
  type: value_count
  rules: [weak_service_ticket]
  group-by: [IpAddress, TargetUserName]
  timespan: 5s
  condition: {field: ServiceName, gte: 4}
falsepositives:
  - A monitoring tool in a domain that still uses RC4
next_step: Reset those service accounts' passwords, and collect the source host.
---
title: Ticket for a service account
id: 18118265-4a03-5f61-9bc5-013d1c69bbc8
name: user_service_ticket
author: Daubert
logsource: {product: windows, service: security}
detection:
  ticket:
    EventID: 4769
    TicketEncryptionType: ['0x11', '0x12']
    Status: '0x0'
  filter_service:
    - ServiceName|endswith: '$'
    - ServiceName|startswith: 'krbtgt'
    - TargetUserName|contains: '$@'
  condition: ticket and not filter_service
---
title: Tickets requested for many service accounts
id: 517dfad9-089e-546d-ade0-8cb230423e75
description: One account got tickets for many service accounts at once. Strong encryption slows cracking, but does not stop it.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1558.003]
correlation:
  type: value_count
  rules: [user_service_ticket]
  group-by: [IpAddress, TargetUserName]
  timespan: 30s
  condition: {field: ServiceName, gte: 10}
falsepositives:
  - A database administrator who queries every server
next_step: Check whether the account then used those services, and how strong their passwords are.
---
title: Service tickets requested by a script
id: 3fa8632b-a235-5f31-8933-4437d4a64ef4
description: A command asks for service tickets by name, or for the accounts that need no pre-authentication, to crack them offline.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1558.003, attack.t1558.004]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text
        ['KerberosRequestorSecurityToken', 'Get-DomainSPNTicket', 'Request-SPNTicket', '-PreauthNotRequired', 'Get-ASREPHash']
    - ScriptBlockText|contains: *text
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - A test of a service name
next_step: Find the tickets in the controller's events 4769 and 4768.
