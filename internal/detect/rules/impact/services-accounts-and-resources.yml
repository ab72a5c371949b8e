title: Service stop or process kill command
id: e996d088-3242-4508-b08b-0c0de825780e
name: stop_command
author: Daubert
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: ['\net.exe', '\sc.exe']
      CommandLine|contains: ' stop '
    - Image|endswith: '\taskkill.exe'
      CommandLine|contains: '/im'
  condition: command
---
title: Many services or programs stopped in a burst
id: 001ca291-25f3-466a-a93e-61b3ceb8e6f8
description: Many different services or programs were stopped within minutes. Ransomware does this to unlock databases and backups.
author: Daubert
level: medium
role: administration
tags: [attack.impact, attack.t1489]
correlation:
  type: value_count
  rules: [stop_command]
  group-by: [Computer]
  timespan: 2m
  condition: {field: CommandLine, gte: 12}
falsepositives:
  - Upgrade and shutdown scripts
next_step: Check whether database, mail or backup services were among them.
---
title: Account disabled, deleted or reset by a user
id: dc6a93cf-5603-4dec-8c2d-cfa6bb98fe12
name: account_taken_away
logsource: {product: windows, service: security}
detection:
  change:
    EventID: [4724, 4725, 4726]
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: change and not filter_machine
---
title: Many accounts reset, disabled or deleted at once
id: 51b303a9-ba2e-4e89-b0d1-207ffcee1ac2
description: One user took away many accounts within a minute, which locks their owners out.
author: Daubert
level: medium
role: administration
tags: [attack.impact, attack.t1531]
correlation:
  type: value_count
  rules: [account_taken_away]
  group-by: [SubjectUserName]
  timespan: 1m
  condition: {field: TargetUserName, gte: 15}
falsepositives:
  - Bulk provisioning or clean-up
next_step: Ask the account's owner, and restore the accounts.
---
title: Cryptocurrency miner started
id: f6649132-39cd-4b81-a547-e7ea51a084d5
description: The command line holds a mining pool address or miner options. Miners often arrive through the same hole as worse things.
author: Daubert
level: high
role: anchor
tags: [attack.impact, attack.t1496.001]
logsource: {product: windows, category: process_creation}
detection:
  miner:
    - CommandLine|contains: ['stratum+tcp://', 'stratum+ssl://', '--donate-level', '--coin=monero']
    - Image|endswith: '\xmrig.exe'
  condition: miner
falsepositives:
  - A user mining on purpose
next_step: Find how the miner was installed and what keeps it running.
---
title: Service or program stopped by a command
id: 18939aee-8797-5040-abf8-04301e97152e
description: A command stops a service or kills a program.
author: Daubert
level: informational
role: administration
tags: [attack.impact, attack.t1489]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|re|i: '\b(sc|net1?)(\.exe)?"?\s+stop\s|taskkill\S*\s.*/im\s'
  condition: command
falsepositives:
  - Installers and administration
next_step: Check what was stopped.
---
title: Host shut down or restarted by a command
id: 864912e1-f04a-5287-a64f-7169844bf31a
description: A command stops or restarts the host, or logs its user off.
author: Daubert
level: informational
role: administration
tags: [attack.impact, attack.t1529]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|re|i: '\bshutdown(\.exe)?"?\s+[-/][srl]\b'
  condition: command
falsepositives:
  - Maintenance
next_step: Memory from before this time is gone.
---
title: Account deleted or its password set by a command
id: 1fcbfc55-40d7-5f31-bb17-469e87b0ec9e
description: A command deletes an account or sets its password, which can lock its owner out.
author: Daubert
level: low
role: administration
tags: [attack.impact, attack.t1531]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['Remove-ADGroupMember ', 'Remove-LocalUser ']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: '\bnet1?(\.exe)?"?\s+user\s+\S+\s+(/del|[^\s/>|&]+\s*$)'
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and not filter_module
falsepositives:
  - Administration
next_step: Check that someone asked for it.
---
title: Logon notice or wallpaper set by a script
id: d300faca-810e-5690-9e55-512b3f0847ee
description: A command or script sets the text or picture that users see first. Ransomware leaves its demand there.
author: Daubert
level: low
role: administration
tags: [attack.impact, attack.t1491.001]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(\sadd\s|(Set|New)-Item)[^\n]*(LegalNotice(Caption|Text))'
        - '(?s)SystemParametersInfo.{0,600}Wallpaper'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Branding and legal notices
next_step: Read the text, or look at the picture.
