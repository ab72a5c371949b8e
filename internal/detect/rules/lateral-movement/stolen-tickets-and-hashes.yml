title: Ticket requested with the options of an attack tool
id: 93b746ef-e2f9-4c56-8a4a-53a94deb7655
description: The request's options and encryption are those that Rubeus, Kekeo and Impacket send, and Windows itself does not.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.credential-access, attack.t1550.002, attack.t1558]
logsource: {product: windows, service: security}
detection:
  ticket:
    EventID: 4768
    TicketOptions: ['0x40800010', '0x50800000']
    TicketEncryptionType: '0x17'
  condition: ticket
falsepositives:
  - Java and Unix Kerberos clients
next_step: Examine the source host for the tool and reset the account.
---
title: Logon with replaced network credentials
id: 4aba94b6-f6a2-4bb9-9441-f3c88f37de8b
description: A session was made that keeps the local identity and uses other credentials on the network. Pass-the-hash tools create these.
author: Daubert
level: medium
tags: [attack.lateral-movement, attack.privilege-escalation, attack.t1550.002, attack.t1134.003]
logsource: {product: windows, service: security}
detection:
  logon:
    EventID: 4624
    LogonType: 9
    LogonProcessName: 'seclogo'
  condition: logon
falsepositives:
  - Administrators using runas /netonly
next_step: Note the outbound account and find where it logged on next.
---
title: Netlogon refused or allowed an insecure channel
id: e682c4b7-ed6b-4a27-b082-da7a04fea2c2
description: A machine account failed to set up its secure channel or used a vulnerable one. Zerologon attempts leave these events.
author: Daubert
level: low
tags: [attack.lateral-movement, attack.t1210]
logsource: {product: windows, service: system}
detection:
  channel:
    Provider_Name: 'NETLOGON'
    EventID: [5805, 5827, 5828, 5829]
  condition: channel
falsepositives:
  - A computer restored from an old image
  - Unpatched appliances
next_step: Check whether the account is a domain controller and whether its password changed then.
---
title: Hash or ticket given in place of a password
id: 728777f9-a46d-5a3b-abbc-ad43d1cfcd2b
description: The command logs on with a password hash or a stolen ticket.
author: Daubert
level: high
tags: [attack.lateral-movement, attack.credential-access, attack.t1550.002, attack.t1550.003]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['sekurlsa::pth', 'kerberos::ptt']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: &text_form
        - '\s(-H|-Hash|--?hashes)\s+([0-9a-f]{32})?:[0-9a-f]{32}\b|\s-u(sername)?\s[^\n]*\s-H(ash)?\s+[0-9a-f]{32}\b'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - An authorised penetration test
next_step: Reset the account, and find where it was used.
