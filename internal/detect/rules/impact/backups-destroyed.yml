title: Shadow copies or backups deleted
id: 0f5526bc-a4bc-4163-87cd-995af1b832b4
description: A command tried to destroy the host's restore points or backups, which ransomware does just before encrypting.
author: Daubert
level: high
tags: [attack.impact, attack.t1490]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains|all: ['vssadmin', 'delete', 'shadows']
    - CommandLine|contains|all: ['shadowcopy', 'delete']
    - CommandLine|contains|all: ['Win32_ShadowCopy', 'Remove-']
    - Image|endswith: '\wbadmin.exe'
      CommandLine|contains|all: 'delete'
      CommandLine|contains: ['catalog', 'systemstatebackup', ' backup']
  filter_rotation: # backup jobs remove one copy or the oldest
    CommandLine|re|i: '/oldest|/shadow=|-deleteOldest|-keepVersions:0*[1-9]'
  condition: command and not filter_rotation
falsepositives:
  - An administrator freeing disk space
  - Backup software pruning old copies
next_step: Isolate the host now and check for encryption in progress.
---
title: Shadow copies deleted from PowerShell
id: 680182b8-c141-46a9-a2c1-918580954cdb
description: A script removes the host's shadow copies, which ransomware does just before encrypting.
author: Daubert
level: high
tags: [attack.impact, attack.t1490]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  gate:
    - ScriptBlockText|contains: &gate 'Win32_ShadowCopy'
    - Payload|contains: *gate
    - Data|contains: *gate
  text:
    - ScriptBlockText|re|i: &text 'Win32_ShadowCopy["'']?\s*\|[^\n]{0,60}(Remove-|\.Delete\()'
    - Payload|re|i: *text
    - Data|re|i: *text
  condition: powershell and gate and text
falsepositives:
  - Backup scripts pruning old copies
next_step: Isolate the host now and check for encryption in progress.
---
title: Windows recovery switched off
id: 6ac93213-8564-4a08-9b5a-898e1817e8e9
description: The boot settings were changed so that Windows will not offer repair, a usual step of ransomware.
author: Daubert
level: medium
tags: [attack.impact, attack.t1490]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\bcdedit.exe'
    CommandLine|re|i: 'recoveryenabled\s+(no|off)|ignoreallfailures'
  condition: command
falsepositives:
  - Building kiosks and virtual desktop images
next_step: Isolate the host and review the parent process.
---
title: Backup catalogue deleted
id: 41864030-457c-4e2b-840c-c9bc9cd2238c
description: Windows Backup's catalogue was deleted, so its backups cannot be found for a restore.
author: Daubert
level: medium
role: administration
tags: [attack.impact, attack.t1490]
logsource: {product: windows, service: application}
detection:
  delete:
    Provider_Name: 'Microsoft-Windows-Backup'
    EventID: 524
  condition: delete
falsepositives:
  - An administrator resetting a damaged catalogue
next_step: Find the wbadmin command and check for encryption.
---
title: Restore points or backup files given up
id: 7cef8abf-1806-55b3-8cfd-b1fba9b93220
description: A command turns off System Restore, shrinks or deletes shadow storage, or deletes backup files by type.
author: Daubert
level: medium
role: administration
tags: [attack.impact, attack.t1490]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form '\\SystemRestore\W[^\n]*(/disable|DisableSR|DisableConfig)|resize\s+shadowstorage|"delete shadows all"'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: '\bdel\s+/s\s.*\*\.(vhd|bak|bkf|wbcat)\b'
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Freeing disk space
  - Preparing an image
next_step: Check that backups elsewhere are whole.
