title: Password changed by a different account
id: c971562d-451f-4317-a162-7d239ede3f8a
description: One account changed another's password by proving the old one. Mimikatz can do this with only the hash.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.t1098]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: 4723
  filter_own:
    - TargetSid|fieldref: 'SubjectUserSid'
    - SubjectUserSid: ['S-1-5-18', 'S-1-5-7']
  condition: change and not filter_own
falsepositives:
  - A user changing the password of their second account
next_step: Ask the account's owner whether they made the change.
---
title: SQL Server role or logon changed
id: cab2c09b-d6d6-44bf-9358-ba9df33e156d
description: SQL Server's audit shows a new role member or logon, or an enabled one. The sysadmin role can run commands on the host.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.t1098]
logsource: {product: windows, service: application}
detection:
  audit:
    Provider_Name|startswith: 'MSSQL'
    EventID: 33205
    Data|re|i: ['action_id:(APRL|LGEA|PWR)\b', 'statement:\s*create\s+(login|user)\s']
  condition: audit
falsepositives:
  - Database administration
next_step: Read the statement and confirm it with the database's owner.
---
title: Account's SAM record edited directly
id: dc81e664-3c9b-4e75-8bed-4bc27c3ddd9d
description: A program other than LSASS wrote to an account's record in the SAM. This can give a harmless account the Administrator's
  identity.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.privilege-escalation, attack.t1098, attack.t1078.003]
logsource: {product: windows, category: registry_set}
detection:
  write:
    TargetObject|contains: '\SAM\SAM\Domains\Account\Users\'
    TargetObject|endswith: ['\F', '\V']
  filter_lsass:
    Image|endswith: '\lsass.exe'
  condition: write and not filter_lsass
falsepositives:
  - Offline password reset tools
next_step: Compare the identifier inside the F value with the key's name.
---
title: Account logs on under another's identifier
id: 6792b2ea-c445-5368-9cf5-59ff21e0208f
description: The account's record was edited so that a logon receives another account's rights. This is RID hijacking.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.privilege-escalation, attack.t1098]
logsource: {product: daubert, category: sam_account}
detection:
  account:
    logon_rid|exists: true
  condition: account
falsepositives:
  - A damaged SAM hive
next_step: Disable the account and review its logons, which appear under the other identity.
---
title: Account flags changed by a user
id: 4eb08236-d262-42f4-87c1-e6a947339484
description: A user changed whether an account may be delegated or needs a smart card.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1098]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: 4738
    UserAccountControl|contains: ['%%2062', '%%2060']
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: change and not filter_machine
falsepositives:
  - Routine account administration
next_step: Check the change with the account's owner.
---
title: Account's password protection weakened
id: 73990fda-260d-4ecb-a667-58b0b2c8412b
description: An account was set to skip pre-authentication, use DES, store a reversible password or need none. Each makes the password easy
  to get.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.credential-access, attack.t1098, attack.t1556.005]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: 4738
    UserAccountControl|contains: ['%%2096', '%%2095', '%%2091', '%%2082']
  filter_setup:
    SubjectUserSid: 'S-1-5-18'
  condition: change and not filter_setup
falsepositives:
  - Accounts for old Unix systems and appliances
next_step: Undo the setting and reset the password.
---
title: Account's password set never to expire
id: c2f65144-6cba-4a69-8000-79fbef1a7d91
description: A password that never expires keeps stolen access alive.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1098]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: 4738
    UserAccountControl|contains: '%%2089'
  filter_setup:
    SubjectUserSid: 'S-1-5-18'
  condition: change and not filter_setup
falsepositives:
  - Creating a service account
next_step: Check that the account is a documented service account.
---
title: Service name or logon script set on a user
id: cf02257e-71b6-4f5e-ba91-7722a1b5c2c5
description: A service principal name makes a user's password crackable, a mapped certificate logs on as them, and a logon script runs as
  them.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.credential-access, attack.t1098, attack.t1558.003]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: 5136
    ObjectClass: 'user'
    AttributeLDAPDisplayName: ['servicePrincipalName', 'scriptPath', 'altSecurityIdentities', 'msTSInitialProgram']
    OperationType: '%%14674'
  condition: change
falsepositives:
  - Setting up a service account or a logon script
next_step: Confirm the change and look for ticket requests for this account.
---
title: Service name added to a computer by a user
id: 12ac08d4-f071-4b62-9300-ac7163dc4c25
description: A user wrote a service principal name of a computer account. Relay and delegation attacks need one.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.t1098, attack.t1558.003]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: 5136
    ObjectClass: 'computer'
    AttributeLDAPDisplayName: ['servicePrincipalName', 'dNSHostName']
    OperationType: '%%14674'
  filter_expected:
    - SubjectUserName|endswith: '$'
    - SubjectUserSid: ['S-1-5-18', 'S-1-5-7']
    - AttributeValue|startswith: ['HOST/', 'RestrictedKrbHost/', 'TERMSRV/', 'WSMAN/', 'MSSQLSvc/']
  condition: change and not filter_expected
falsepositives:
  - Registration of a web or database service
next_step: Check the name with the computer's owner, and its delegation settings.
---
title: Account changed or made by a script
id: 02b55b2f-7c8c-59af-b674-a1462733b2a8
description: A script makes, renames or resets an account, or adds one to a group.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1098, attack.t1136]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text
        ['New-LocalUser ', 'New-ADUser ', 'Rename-LocalUser ', 'Set-LocalUser ', 'Set-ADAccountPassword ', 'Add-ADGroupMember ',
         'Add-LocalGroupMember ']
    - ScriptBlockText|contains: *text
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and not filter_module
falsepositives:
  - Administration
next_step: Check that someone asked for it.
