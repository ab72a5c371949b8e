title: Password given on a command line for another host
id: 832ff974-9103-4c43-a518-48146f0b2880
description: A command stores or passes a password for a remote desktop or another account, as scripts for lateral movement do.
author: Daubert
level: medium
role: administration
tags: [attack.initial-access, attack.t1078, attack.t1021.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\cmdkey.exe'
      CommandLine|contains|all: ['TERMSRV/', '/pass']
    - Image|endswith: '\runas.exe'
      CommandLine|contains: '/savecred'
    - Image|endswith: '\wmic.exe'
      CommandLine|contains|all: ['/user:', '/password:']
    - Image|endswith: ['\advancedrun.exe', '\nsudo.exe', '\nsudolc.exe', '\nsudolg.exe', '\powerrun.exe']
      CommandLine|contains: ['/RunAs', ' -U:', '/SW:']
  condition: command
falsepositives:
  - Administrators' connection scripts
next_step: Reset the account and review the target host.
---
title: Logon refused by an account restriction
id: 00e924a7-484d-4ac8-9982-2897b2809823
description: A logon was refused because the account is disabled, expired, or barred from this host or hour. The password may have been
  right.
author: Daubert
level: low
role: administration
tags: [attack.initial-access, attack.t1078]
logsource: {product: windows, service: security}
detection:
  refused:
    - EventID: 4625
      SubStatus: ['0xc0000072', '0xc000006f', '0xc0000070', '0xc0000193']
    - EventID: 4625
      Status: ['0xc000015b', '0xc0000413']
  filter_guest:
    TargetUserName_account: Guest
  condition: refused and not filter_guest
falsepositives:
  - A former employee's device
  - A user on the wrong computer
next_step: Find who used the account from that source.
---
title: Disabled SQL Server logon tried
id: a757b120-10a4-457c-a15e-b000690375fe
description: Someone tried a database logon that is disabled, most often sa.
author: Daubert
level: medium
role: administration
tags: [attack.initial-access, attack.credential-access, attack.t1078.001, attack.t1110.001]
logsource: {product: windows, service: application}
detection:
  failure:
    - Provider_Name|startswith: 'MSSQL'
      EventID: 18470
    - Provider_Name|startswith: 'MSSQL'
      EventID: 33205
      Data|contains: 'account is disabled'
  condition: failure
falsepositives:
  - An old application that still uses the logon
next_step: Check the client address and what else it tried.
---
title: Remote desktop logon from a public address
id: a230c9aa-f1c8-41b9-8eb5-af448854668a
description: Someone logged on interactively from outside the private address ranges.
author: Daubert
level: medium
tags: [attack.initial-access, attack.lateral-movement, attack.t1133, attack.t1021.001]
logsource: {product: windows, service: security}
detection:
  logon:
    EventID: 4624
    LogonType: 10
    IpAddress_network: any
  filter_private:
    IpAddress_network: internal
  condition: logon and not filter_private
falsepositives:
  - Cloud servers administered over the internet
next_step: Confirm the address with the account's owner and look for failed logons before it.
