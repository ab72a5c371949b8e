title: Account created from the command line
id: 9053b290-b99d-413d-aaff-433926c7c706
description: A command created a user account, the simplest way to keep access.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.t1136.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: ['\net.exe', '\net1.exe']
      CommandLine|re|i: '\suser\s.*/add'
    - CommandLine|contains: 'New-LocalUser'
  condition: command
falsepositives:
  - Deployment scripts
  - An administrator at work
next_step: Confirm the account with its creator and check its groups.
---
title: User account named like a computer
id: 4da97ba1-f241-412d-9f1d-24dc05647f18
description: A user account was created with, or renamed to, a name ending in a dollar sign. Such names are left out of listings and alerts.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.stealth, attack.t1136.001, attack.t1564.002]
logsource: {product: windows, service: security}
detection:
  account:
    EventID: 4720
    TargetUserName|endswith: '$'
  renamed:
    EventID: 4781
    NewTargetUserName|endswith: '$'
  was_machine:
    OldTargetUserName|endswith: '$'
  filter_homegroup:
    TargetUserName: 'HomeGroupUser$'
  condition: (account or (renamed and not was_machine)) and not filter_homegroup
falsepositives:
  - Trust accounts made by old migration tools
next_step: Disable the account and review its logons.
---
title: User account created
id: ced07de6-45cf-4874-ba48-eaada3956614
description: A user, not Windows setup, created an account. It is the simplest way to keep access, and matters when nobody asked for it.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.t1136.001]
logsource: {product: windows, service: security}
detection:
  create:
    EventID: 4720
    SubjectUserSid|startswith: ['S-1-5-21-', 'S-1-12-']
  filter_setup:
    SubjectUserName|startswith: 'defaultuser'
  condition: create and not filter_setup
falsepositives:
  - Routine onboarding
next_step: Confirm the account against a request.
---
title: Account creation
id: 458dcf62-6e51-4db5-b41d-6e6f5d05a886
name: account_creation
author: Daubert
logsource: {product: windows, service: security}
detection:
  create:
    EventID: [4720, 4741]
  filter_setup:
    TargetUserName|startswith: 'defaultuser'
  condition: create and not filter_setup
---
title: Account deletion
id: b705810f-2bf6-40ff-bd19-6627255d8016
name: account_deletion
author: Daubert
logsource: {product: windows, service: security}
detection:
  delete:
    EventID: [4726, 4743]
  condition: delete
---
title: Account created and soon deleted
id: f8e1c38b-1d2d-4f3c-85ae-7c31b04d0f85
description: An account existed for less than an hour, which suggests that it was made for one job and then hidden.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.stealth, attack.t1136, attack.t1070.009]
correlation:
  type: temporal_ordered
  rules: [account_creation, account_deletion]
  group-by: [TargetSid]
  timespan: 1h
falsepositives:
  - A corrected mistake
  - Automated tests
next_step: Review the logons of the account while it existed.
---
title: Account named to look like a built-in one
id: 68cb994d-f480-4988-8671-771b6f6d1acf
description: A user created an account whose name imitates one of Windows's own.
author: Daubert
level: medium
precedence: -1
tags: [attack.persistence, attack.stealth, attack.t1136.001, attack.t1036.010]
logsource: {product: windows, service: security}
detection:
  create:
    EventID: 4720
    TargetUserName|re|i|expand:
      - 'utility.?account|^default.?(account|user)|^(support_|help.?assistant|krbtgt|%SYSTEM%|%Guest%)[_\d]*$'
      - '^(admin[il1]strat[o0]r|%Administrator%).+'
  filter_setup:
    SubjectUserSid: 'S-1-5-18'
  condition: create and not filter_setup
falsepositives:
  - Administrators who name a second account after the built-in one
next_step: Confirm the account with its creator and review its groups and logons.
---
title: Computer account created by a user
id: 4bea7465-e616-40e4-bc02-0dd2593481d0
description: Any user may create a few computer accounts by default, and several privilege escalations start with one.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1136.002]
logsource: {product: windows, service: security}
detection:
  create:
    EventID: 4741
  filter_system:
    SubjectUserName|endswith: '$'
  condition: create and not filter_system
falsepositives:
  - Joining a computer to the domain
next_step: Check that a real computer of that name exists.
---
title: Local account is named to stay unseen
id: f58244d2-beb1-5e0d-86ff-9d0fcee6cccb
description: The account's name ends in a dollar sign, which hides it from net user, or imitates a built-in account.
author: Daubert
level: medium
tags: [attack.persistence, attack.stealth, attack.t1136.001, attack.t1564.002]
logsource: {product: daubert, category: sam_account}
detection:
  account:
    rid|gte: 1000
    disabled: false
  name:
    - user|endswith: '$'
    - user:
        ['DefaultAccount', 'DefaultAcount', 'WDAGUtilityAccount', 'WDAGUtilltyAccount', 'Administrat0r', 'Adminstrator',
         'support_388945a0']
      administrator: true
  filter_windows:
    user: 'HomeGroupUser$'
  condition: account and name and not filter_windows
falsepositives:
  - A product's service account
next_step: Check when the account was made and where it has logged on.
---
title: Account made or given rights in PowerShell
id: 028d1847-041c-424f-a94c-8843c2383db5
description: A command creates a local account, adds one to an administrative group, or weakens an account's Kerberos settings.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.t1136.001, attack.t1098]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  gate:
    - ScriptBlockText|contains: &gate
        ['New-LocalUser', 'GroupMember', 'Set-ADAccountControl', 'DelegateToAccount', 'ServicePrincipalNames', 'Set-DomainObject',
         'Add-DomainObjectAcl']
    - Payload|contains: *gate
    - Data|contains: *gate
  text:
    - ScriptBlockText|re|i|expand: &text
        - 'New-LocalUser\s+(-Name\s+)?["\'']?\w+["\'']?\s+-(No)?Password|CommandInvocation\(New-LocalUser\)'
        - 'Add-(Local|AD)GroupMember\s[^\n]*(%Administrators%|%Domain Admins%|%Enterprise Admins%|%Remote Desktop Users%)'
        - 'Set-ADAccountControl\s[^\n]*-(DoesNotRequirePreAuth|TrustedForDelegation|TrustedToAuthForDelegation)[\s:]+\$true'
        - 'Set-ADAccountControl\s[^\n]*-(AllowReversiblePasswordEncryption|UseDESKeyOnly)[\s:]+\$true'
        - 'Set-AD(Computer|User)\s[^\n]*-(PrincipalsAllowedToDelegateToAccount|ServicePrincipalNames)'
        - '(Set-DomainObject|Add-DomainObjectAcl)\s+-'
    - Payload|re|i|expand: *text
    - Data|re|i|expand: *text
  condition: powershell and gate and text
falsepositives:
  - Provisioning scripts
next_step: Check the account with its owner.
