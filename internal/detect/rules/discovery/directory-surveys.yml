title: Directory mapping tool started
id: a53b859c-a058-4e13-b6a4-0aca7464b5e6
description: BloodHound or a similar tool was run to list the domain's users, rights and paths to administrator.
author: Daubert
level: high
tags: [attack.discovery, attack.t1087.002, attack.t1482, attack.t1069.002]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|re|i: '\\(sharphound|bloodhound|azurehound|soaphound|rusthound|sharpview|snaffler|sharpshares|adrecon)[^\\]*\.exe$'
    - OriginalFileName: ['sharphound.exe', 'sharpview.exe', 'snaffler.exe']
    - CommandLine|contains: ['Invoke-BloodHound', '-CollectionMethod']
  condition: tool
falsepositives:
  - An authorised security assessment
next_step: Find the output archive and assume that the domain's layout is known.
---
title: Directory queried in bulk from the command line
id: 6b18122b-c9e9-41c2-bf4d-0d2999fff0cb
description: A directory query tool was used to list or export accounts, computers or trusts.
author: Daubert
level: medium
role: administration
tags: [attack.discovery, attack.t1087.002, attack.t1018]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|endswith: ['\adfind.exe', '\dsquery.exe', '\ldifde.exe', '\csvde.exe']
    - CommandLine|contains: ['objectcategory=', 'trustdmp', 'samaccounttype=']
  condition: tool
falsepositives:
  - Administrators' reports
next_step: Find the output and ask the account's owner.
---
title: Directory searched for weak accounts in PowerShell
id: 980a272e-c4bb-41dc-a0e3-30c3004e8dc6
description: A query asks for accounts without pre-authentication, with delegation or with service names, or for the domain's trusts.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1087.002, attack.t1558.004, attack.t1615]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  gate:
    - ScriptBlockText|contains: &gate
        ['DoesNotRequirePreAuth', '1.2.840.113556.1.4.803', 'TrustedForDelegation', 'ServicePrincipalName', 'Get-ADTrust', 'Get-DomainGPO',
         'Get-NetGPO', 'Get-NetSession', 'Get-NetShare', 'Get-NetDomain', 'Find-Domain', 'Find-Interesting', 'Get-ObjectAcl',
         'Get-DomainSPNTicket', 'Get-DomainController']
    - Payload|contains: *gate
    - Data|contains: *gate
  text:
    - ScriptBlockText|re|i: &text
        - '-(LDAP)?Filter\s[^\n]*(DoesNotRequirePreAuth|TrustedForDelegation|ServicePrincipalName\s+-(ne|like))'
        - '1\.2\.840\.113556\.1\.4\.803:=(4194304|524288|16777216)'
        - 'CommandInvocation\(Get-ADTrust\)'
        - '\b(Get-(DomainGPO|NetGPO|NetSession|NetShare|NetDomain|ObjectAcl|DomainSPNTicket))\b'
        - '\b(Find-(DomainShare|DomainUserLocation|InterestingDomain\w+))\b'
    - Payload|re|i: *text
    - Data|re|i: *text
  condition: powershell and gate and text
falsepositives:
  - Security audits
next_step: Look for ticket requests for the accounts that it returned.
---
title: Domain surveyed from PowerShell
id: db4184a6-644e-4d4f-97a0-19a35d42aa3d
description: A script uses PowerView functions or directory filters that look for privileged, delegated or crackable accounts and trusts.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1087.002, attack.t1482, attack.t1069]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  text:
    - ScriptBlockText|contains: &text
        ['Get-DomainUser', 'Get-DomainGroup', 'Get-NetLoggedon', 'Get-DomainComputer', 'Get-DomainTrust', 'Get-NetUser', 'Get-NetComputer',
         'Get-NetGroupMember', 'Invoke-ShareFinder', 'Invoke-UserHunter', 'Find-LocalAdminAccess', 'GetAllTrustRelationships',
         'Forest]::GetCurrentForest', 'servicePrincipalName=\*', 'admincount=1', 'KerberosRequestorSecurityToken']
    - Payload|contains: *text
    - Data|contains: *text
  condition: powershell and text
falsepositives:
  - Administrators' audits
next_step: Find the output and ask the account's owner.
