title: Host made to authenticate to another
id: 55099271-4e05-4389-ab43-a8a5a8c17f5e
description: A Windows tool was used to send this account's NTLM response to a chosen address.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1187]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\rpcping.exe'
      CommandLine|contains: 'NTLM'
    - Image|endswith: '\certutil.exe'
      CommandLine|contains|all: ['syncwithWU', '\\\\']
    - Image|endswith: '\rundll32.exe'
      CommandLine|contains: 'DavSetCookie'
      CommandLine|re|i: 'https?://(?:[1-9]\d?|1[0-9]{2}|2\d\d)\.\d+\.\d+\.\d+.*(pipe|spoolss|srvsvc)'
  condition: command
falsepositives:
  - Tests of RPC connectivity
next_step: Identify the receiving host and reset the account.
---
title: Management pipe opened with a tool's access mask
id: 9fc0e9cc-4308-4741-8f61-afa519eb21ba
description: A remote user opened a pipe for printing, accounts or services with bare read and write rights, as Impacket does and Windows
  does not.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1187]
logsource: {product: windows, service: security}
detection:
  pipe:
    EventID: 5145
    RelativeTargetName: ['spoolss', 'netdfs', 'samr', 'svcctl', 'atsvc', 'winreg']
    AccessMask: '0x3'
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: pipe and not filter_machine
falsepositives:
  - Linux print clients and scanners
next_step: Look for an outgoing logon of this computer's account just after.
---
title: Pipe used to force authentication was opened
id: 95ebf70a-e3e1-48f0-a733-c502609ead5e
description: A remote client opened a pipe that PetitPotam and similar tools use to make a server authenticate to them.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1187]
logsource: {product: windows, service: security}
detection:
  pipe:
    - EventID: 5145
      RelativeTargetName: ['efsrpc', 'FssagentRpc']
    - EventID: 5145
      RelativeTargetName: ['lsarpc', 'netdfs', 'spoolss']
      SubjectUserSid: 'S-1-5-7'
  condition: pipe
falsepositives:
  - Remote use of the Encrypting File System
  - Management of DFS or shadow copies
next_step: Check whether this host then authenticated to the source address.
---
title: Administrator logged on with Kerberos over loopback
id: a07c67fc-5dca-4cb9-8a96-faf7554741b1
description: The built-in Administrator logged on with Kerberos over the loopback address from a network port, as local relay attacks
  arrange.
author: Daubert
level: medium
tags: [attack.credential-access, attack.privilege-escalation, attack.t1557.001, attack.t1068]
logsource: {product: windows, service: security}
detection:
  logon:
    EventID: 4624
    LogonType: 3
    AuthenticationPackageName: 'Kerberos'
    IpAddress: '127.0.0.1'
    TargetUserSid|endswith: '-500'
  filter_no_port:
    IpPort: 0
  condition: logon and not filter_no_port
falsepositives:
  - Management software on a domain controller that connects to itself as Administrator
next_step: Look for a service created in that session and for new delegation settings on this computer.
