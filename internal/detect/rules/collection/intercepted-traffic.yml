title: Wildcard or proxy name added to the domain's DNS
id: 70786ff3-391d-45de-b78e-d5d389341c4e
description: A record was made that answers for every unknown name, or for proxy discovery, and so draws other hosts' logons.
author: Daubert
level: medium
tags: [attack.collection, attack.t1557]
logsource: {product: windows, service: security}
detection:
  record:
    EventID: [5136, 5137]
    ObjectClass: 'dnsNode'
    ObjectDN|startswith: ['DC=\*,', 'DC=wpad,']
  condition: record
falsepositives:
  - A planned proxy
next_step: Remove the record and check the address that it gives.
---
title: Logon from a host with an attack system's default name
id: 80452ffd-32de-4629-952a-84ae552210f7
description: The client gave the default name of a penetration testing system.
author: Daubert
level: medium
tags: [attack.collection, attack.t1557.001, attack.t1550.002]
logsource: {product: windows, service: security}
detection:
  logon:
    - EventID: [4624, 4625]
      WorkstationName: ['kali', 'parrot', 'commando', 'nmap']
    - EventID: 4776
      Workstation: ['kali', 'parrot', 'commando', 'nmap']
    - EventID: [4778, 4779]
      ClientName: ['kali', 'parrot']
  condition: logon
falsepositives:
  - Vulnerability scanners
next_step: Identify the source address.
