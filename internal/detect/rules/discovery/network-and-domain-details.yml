title: Network settings listed
id: aac9b2ab-fdc9-594a-802d-a52a9c4fe222
description: A command or script shows addresses, routes or wireless networks, or tests the way to the internet.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1016]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['Get-NetIPConfiguration', 'Get-NetRoute', 'Get-DnsClientCache', 'Test-NetConnection']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i:
        - '\b(ipconfig|nbtstat|getmac)(\.exe)?"?(\s|$)|\broute(\.exe)?"?\s+print|netsh\S*\s.*\sshow\s|\bnet1?(\.exe)?"?\s+config\b'
        - '\bping\S*\s.*\b(8\.8\.8\.8|1\.1\.1\.1)\b'
  condition: command_or_script and text
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Connections or sessions listed
id: f680b39c-e5f0-50d9-9285-71c353b6ad26
description: A command or script lists the host's connections, or the sessions on a server.
author: Daubert
level: low
role: administration
tags: [attack.discovery, attack.t1049]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['Get-NetTCPConnection', 'Get-SmbSession', 'Get-NetSession', 'NetSessionEnum']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: '\bnetstat(\.exe)?"?(\s|$)|\bnet1?(\.exe)?"?\s+(sessions?\b|use\s*$)'
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and not filter_module
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Other computers listed
id: 9cdb4f0b-ae90-57ce-a592-d18c9d4201b5
description: A command or script lists the domain's computers or the hosts nearby.
author: Daubert
level: low
role: administration
tags: [attack.discovery, attack.t1018]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text
        ['Get-ADComputer ', 'Get-DomainComputer', 'Get-NetComputer', 'DomainController -', 'objectCategory=computer', 'ds_computer',
         '_ldap._tcp.']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: '\bnet1?(\.exe)?"?\s+(view\s*($|/)|group\s.*domain co)|nltest\S*\s+/(dclist|dsgetdc)|\barp(\.exe)?"?\s+[-/]a'
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and not filter_module
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Shares listed
id: ee3cd75f-f944-53a5-a52d-fb6e5ba77069
description: A command or script lists shared folders.
author: Daubert
level: low
role: administration
tags: [attack.discovery, attack.t1135]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['Get-SmbShare', 'ShareFinder', 'Find-DomainShare', 'Get-NetShare', 'SharpShares', 'Snaffler']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: '\bnet1?(\.exe)?"?\s+(view\s+\\\\|share\s*$)|\bdir\s+\\\\\S+\\(c|admin)\$\s*$'
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and not filter_module
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Groups or their members listed
id: dddd9639-f5f1-538b-b4c8-07b396a78850
description: A command or script lists groups, their members, or the hosts on which an account is an administrator.
author: Daubert
level: low
role: administration
tags: [attack.discovery, attack.t1069.001, attack.t1069.002]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text
        ['Get-LocalGroup', 'Get-ADGroup', 'Get-ADPrincipalGroupMembership', 'Get-DomainGroup', 'Get-NetGroup', 'Get-NetLocalGroup',
         'Find-LocalAdminAccess', 'Invoke-EnumerateLocalAdmin', 'Find-GPOComputerAdmin', 'Win32_Group', 'objectCategory=group']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: '\bnet1?(\.exe)?"?\s+(local)?group(\s+("[^"]+"|[^\s/]+))?(\s+/do\w*)?"?\s*$|wmic\S*\s+group\s|whoami\S*\s+/groups'
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and not filter_module
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Accounts listed
id: 16478c59-75b0-5230-96a4-d2da7480a557
description: A command or script lists local or domain accounts.
author: Daubert
level: low
role: administration
tags: [attack.discovery, attack.t1087.001, attack.t1087.002]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text
        ['Get-LocalUser', 'Get-ADUser ', 'Get-ADObject ', '[adsisearcher]', 'DirectoryServices.DirectorySearcher', 'Win32_UserAccount']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: '\bnet1?(\.exe)?"?\s+users?(\s+[^\s/]+)?(\s+/do\w*)?"?\s*$|\suserenum\s'
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and not filter_module
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Password or group policy read
id: 84e27669-50cd-5550-901a-cb0b6d80bedc
description: A command or script reads the rules for passwords, or the policies that apply.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1201, attack.t1615]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['Get-ADDefaultDomainPasswordPolicy', 'Get-DomainPolicy', 'Get-GPO ', 'Get-GPResultantSetOfPolicy']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: '\bnet1?(\.exe)?"?\s+accounts(\s+/do\w*)?\s*$|\bgpresult\b|secedit\S*\s+/export'
  condition: command_or_script and text
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Domain trusts listed
id: bb3b2133-79fc-5e28-be37-426c6c46ae53
description: A command or script lists the domain's trusts.
author: Daubert
level: low
role: administration
tags: [attack.discovery, attack.t1482]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text
        ['trustedDomain', 'trustdmp', 'Get-ADTrust', 'Get-ForestTrust', 'Get-NetForestTrust', 'Get-NetDomainTrust']
    - ScriptBlockText|contains: *text
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and not filter_module
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Shares or sessions listed over the network
id: 03a00bf0-ab55-51ea-bc45-979d6748d353
description: A user on another computer opened the pipe through which this host's shares and sessions are listed.
author: Daubert
level: low
role: administration
tags: [attack.discovery, attack.t1135, attack.t1049]
logsource: {product: windows, service: security}
detection:
  pipe:
    EventID: 5145
    RelativeTargetName: 'srvsvc'
  filter_machine:
    - SubjectUserName|endswith: '$'
    - IpAddress_network: loopback
  condition: pipe and not filter_machine
falsepositives:
  - Explorer and administration tools
next_step: See whether the same source asked many hosts.
---
title: Accounts or groups listed over the network
id: bbdc3df0-b9d9-5075-a47d-354428524d14
description: A user on another computer opened the pipe through which this host's accounts and groups are listed.
author: Daubert
level: low
role: administration
tags: [attack.discovery, attack.t1087.002, attack.t1069.002]
logsource: {product: windows, service: security}
detection:
  pipe:
    EventID: 5145
    RelativeTargetName: 'samr'
  filter_machine:
    - SubjectUserName|endswith: '$'
    - IpAddress_network: loopback
  condition: pipe and not filter_machine
falsepositives:
  - Explorer and administration tools
next_step: See whether the same source asked many hosts.
