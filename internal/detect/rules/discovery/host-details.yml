title: System details listed
id: f21e154d-1300-5064-9aa3-90ccc61ad5b9
description: A command or script shows the version of Windows or the hardware.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1082]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text
        ['Win32_OperatingSystem', 'Get-ComputerInfo', 'Get-HotFix', 'MachineGuid', 'SystemBiosVersion', 'gatherNetworkInfo']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i:
        - '(^|[\\\s])(hostname|systeminfo)(\.exe)?"?(\s|$)'
        - 'wmic\S*\s.*\b(os|cpu|bios|baseboard|computersystem|qfe|diskdrive)\s+(get|list)'
        - 'query\s.*Windows NT\\CurrentVersion"?\s+/v'
  condition: command_or_script and text
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Logged-on users listed
id: ba6c6e83-ea1e-564c-8754-76d8439fb25c
description: A command or script asks who the user is, or who else is logged on.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1033]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['WindowsIdentity]::GetCurrent() |', 'Environment]::UserName', 'Get-NetLoggedon', 'Invoke-UserHunter']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: '\b(whoami|quser|qwinsta)(\.exe)?"?(\s|$)|\bquery(\.exe)?"?\s+(user|session)'
  condition: command_or_script and text
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Processes listed
id: 630228c1-5cc9-51e7-94e3-ecab1bf4b1dc
description: A command or script lists running processes.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1057]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(^|[\s"])Get-Process\s*($|[|>"])'
        - 'Get-(WmiObject|CimInstance)\s+(-Class\w*\s+)?Win32_Process\b'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: '\btasklist(\.exe)?"?(\s|$)|wmic\S*\s+process\s+(get|list)'
  condition: command_or_script and text
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Services or drivers listed
id: 99f7da90-c556-5773-9b60-b1a2fc6210e7
description: A command or script lists services or drivers.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1007, attack.t1652]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form '(^|[\s"])Get-Service\s*($|[|>"])'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: '\bsc(\.exe)?"?\s+(query|qc)|tasklist\S*\s+/svc|\bdriverquery\b|\bnet1?(\.exe)?"?\s+start\s*($|>)'
  condition: command_or_script and text
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Registry queried
id: e73821e2-9e99-5040-a5a1-0af5c7190487
description: A command or script reads the registry.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1012]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form 'Get-(Item|ChildItem)\s+(-Path\s+)?["'']?HK(LM|CU|CR):'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: '\breg(\.exe)?"?\s+query\s'
  condition: command_or_script and text
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Installed or security software listed
id: 6eff91a8-0306-5586-a3c4-8be7c9eb839f
description: A command or script lists installed programs, or the state of the antivirus or the firewall.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1518, attack.t1518.001]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text
        ['Get-MpComputerStatus', 'Get-MpThreat', 'Get-NetFirewallProfile', 'CurrentVersion\Uninstall\', 'AntiVirusProduct']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: 'wmic\S*\s.*(product|MSFT_MpPreference)\s+(get|list)|advfirewall\s+(firewall\s+)?show|fltmc\S*\s*($|\|)'
  condition: command_or_script and text
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Language, place or time asked for
id: 60a2ec1e-514b-5b96-b6e9-0f9bf8f9c84f
description: A command or script asks for the host's language, country or time zone.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1614, attack.t1124]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text
        ['Get-WinSystemLocale', 'Get-WinUserLanguageList', 'Get-WinHomeLocation', 'Get-TimeZone', '\Nls\Language', '\International\Geo']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i:
        - '\bnet1?(\.exe)?"?\s+time\b|w32tm\S*\s+/(tz|stripchart)|/Get-Intl|OSLanguage|TimeZoneInformation|ipinfo\.io|ip-api\.com'
  condition: command_or_script and text
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Drives or devices listed
id: 36e63b72-e5ee-5e7a-8b87-4977e0a68c90
description: A command or script lists drives, printers or attached devices.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1120, attack.t1680]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['Win32_PnPEntity', 'Get-PnpDevice', 'Win32_LogicalDisk']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: 'fsinfo\s+drives|logicaldisk\s+(get|list)'
  condition: command_or_script and text
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Virtual machine checked for
id: 4ab93664-667a-57c7-8348-364fcd94992f
description: A command or script reads the details that tell a virtual machine from a real one.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1497.001]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - 'MSAcpi_ThermalZoneTemperature'
        - '(?s)Win32_ComputerSystem.{0,400}(vmware|virtualbox)'
    - ScriptBlockText|re|i: *text_form
  condition: command_or_script and text
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Folders listed in depth
id: d9038d46-6176-5618-8d97-63a4fbc0c8d2
description: A command or script lists a folder and all below it.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1083]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form '(Get-ChildItem|\bgci|\bls)\s+(-Path\s+)?(\S+\s+)?-Recurse\b'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: '\bdir\s+(\S+\s+)*/s\b|\btree(\.com)?\s.*/f\b|\bwhere(\.exe)?"?\s+/r\s'
  condition: command_or_script and text
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Browser's history or bookmarks looked for
id: a5679ce0-f5aa-5cbb-b449-70a79c6f5ad7
description: A command or script looks for a browser's history or bookmarks.
author: Daubert
level: low
tags: [attack.discovery, attack.t1217]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(where|dir|Get-ChildItem|Get-Content|type)\b[^\n]*(places\.sqlite|[\s\\]Bookmarks\b|\\Favorites\b|\\Default\\History)'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
---
title: Event logs searched
id: 4e9a789a-3378-5c41-a849-12bf8325a344
description: A command or script reads event logs.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1654]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form 'Get-(WinEvent|EventLog)\s[^\n]*Security'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: 'wevtutil\S*\s+(qe|epl|el)\b'
  condition: command_or_script and text
falsepositives:
  - Administration, inventory and logon scripts
next_step: See who ran it, and what else that session did.
