title: Guest account enabled
id: 4893d6a7-9c53-4f9d-8c5c-fc8d8b04ca59
description: The built-in Guest account was switched on. It is rarely watched and makes a quiet way back in.
author: Daubert
level: high
tags: [attack.persistence, attack.privilege-escalation, attack.t1078.001]
logsource: {product: windows, service: security}
detection:
  enable:
    EventID: 4722
    TargetSid|endswith: '-501'
  condition: enable
falsepositives:
  - A kiosk or home file-sharing setup
next_step: Disable the account and check its groups and logons.
---
title: Built-in account enabled from the command line
id: a18292d5-9194-474b-81fa-056720898483
description: A command switched on Guest, Administrator or another default account.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.privilege-escalation, attack.t1078.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: ['\net.exe', '\net1.exe']
    CommandLine|contains|all: ['user', '/active:y']
    CommandLine_names: [Guest, Administrator, DefaultAccount]
  condition: command
falsepositives:
  - Deployment scripts that enable the local Administrator
next_step: Check the account's groups and later logons.
---
title: Guest account is an administrator
id: 192e90ae-93b9-59f9-9a1a-ce1b163d9f76
description: The built-in Guest account is in the Administrators group.
author: Daubert
level: high
tags: [attack.persistence, attack.privilege-escalation, attack.t1078.001, attack.t1098.007]
logsource: {product: daubert, category: sam_account}
detection:
  account:
    rid: 501
    administrator: true
  condition: account
falsepositives:
  - None in ordinary use
next_step: Check the account's last logon and when the group last changed.
---
title: Guest account is enabled
id: 8fd5a263-287d-5b9d-9cf0-5533ec4220f6
description: The built-in Guest account is enabled and has been used or has a password. Windows ships it disabled.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1078.001]
logsource: {product: daubert, category: sam_account}
detection:
  account:
    rid: 501
    disabled: false
  used:
    - last_logon|exists: true
    - password_set|exists: true
  condition: account and used
falsepositives:
  - File sharing without passwords at home
next_step: Check the account's groups and last logon.
---
title: Built-in administrator renamed or its password reset
id: 729b0dcb-fc91-4ad1-82db-fae94690f10e
description: A user renamed the built-in Administrator or reset its password, or that of krbtgt.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.t1098]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: [4724, 4781]
    TargetSid|endswith: ['-500', '-502']
  filter_system:
    - SubjectUserSid: 'S-1-5-18'
    - OldTargetUserName|fieldref: 'NewTargetUserName'
  condition: change and not filter_system
falsepositives:
  - Hardening
  - Planned password rotation
next_step: Confirm the change and review the account's next logons.
---
title: Built-in administrator's password changed in the SAM
id: e0cf7be5-3bca-44e0-aeda-58d1113d5a2b
description: The registry shows a password reset for the local Administrator. This shows even where account auditing is off.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.t1098]
logsource: {product: windows, category: registry_set}
detection:
  write:
    TargetObject|endswith: '\SAM\Domains\Account\Users\000001F4\ForcePasswordReset'
  condition: write
falsepositives:
  - Password rotation by LAPS or an administrator
next_step: Confirm the change and review the account's next logons.
---
title: Restore-mode administrator password set
id: dae2321e-2e22-41b1-890b-30f1eb5d0407
description: The Directory Services Restore Mode account is a local administrator of a domain controller that few people watch.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.t1098]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: 4794
  condition: change
falsepositives:
  - Scheduled rotation of that password
next_step: Confirm the change and check the DsrmAdminLogonBehavior value.
