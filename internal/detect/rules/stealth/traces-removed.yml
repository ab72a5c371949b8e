title: Program deletes itself after a delay
id: 26021e11-c0b4-4b2b-8b75-6062ca1d7568
description: A program in a scratch folder left behind a shell that waits and then deletes an executable.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1070.004]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\cmd.exe'
    CommandLine|contains: 'del '
    CommandLine|re|i: '(ping|timeout|choice)\s.*&\s*del\s.*\.exe'
    ParentImage_under: [staging, scratch, '\Desktop\', '\AppData\Roaming\']
  filter_installer:
    ParentImage|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
  condition: command and not filter_installer
falsepositives:
  - Uninstallers
next_step: Recover the file, and review what it did.
---
title: Event log or history file deleted by a shell
id: 0d81be94-fcb8-46c2-978d-06ab33999293
description: A shell or staged program deleted event logs, Prefetch files, web server logs or PowerShell's history.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1070.004, attack.t1070.003]
logsource: {product: windows, category: file_delete}
detection:
  file:
    - TargetFilename|contains: '\winevt\Logs\'
      TargetFilename|endswith: '.evtx'
    - TargetFilename|contains: '\Prefetch\'
      TargetFilename|endswith: '.pf'
    - TargetFilename|endswith: '\ConsoleHost_history.txt'
  by:
    - Image_program: [shell, script_host]
    - Image_under: [staging, scratch]
  condition: file and by
falsepositives:
  - Clean-up before an image is captured
next_step: Recover the files from a shadow copy.
---
title: System clock changed by a user's program
id: 3d8a5998-ade2-4804-8e61-7f8d20c1ed12
description: A shell or script set the clock, so times recorded after it may mislead.
author: Daubert
level: medium
role: administration
tags: [attack.stealth, attack.t1070.006]
logsource: {product: windows, service: security}
detection:
  change:
    EventID: 4616
    ProcessName_program: [shell, script_host, wmic.exe]
  condition: change
falsepositives:
  - An administrator correcting the time
next_step: Note the offset and apply it when reading later events.
---
title: File system journal or traces wiped
id: 71d1bb2c-52b5-416f-8c84-2daee6c6fc98
description: A command deleted the change journal, Prefetch files or command history, or overwrote deleted data.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1070.004, attack.t1070.003]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\fsutil.exe'
      CommandLine|contains: 'deletejournal'
    - Image|endswith: '\cipher.exe'
      CommandLine|contains|windash: ' -w:'
    - Image|endswith: ['\sdelete.exe', '\sdelete64.exe']
    - CommandLine|re|i: '\b(del|erase|remove-item|rm)\s.*(\\prefetch\\|ConsoleHost_history|\.evtx)'
  condition: command
falsepositives:
  - Disk clean-up before imaging or disposal
next_step: Image the disk now and look in shadow copies for the lost records.
---
title: Event written by hand to a system log
id: 6deb7b7d-ac91-49a1-bcc7-11188b06fceb
description: The eventcreate tool put text into the System log. Such an entry proves only that someone typed it.
author: Daubert
level: medium
role: administration
tags: [attack.stealth, attack.t1070]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\eventcreate.exe'
    CommandLine|re|i: '/l\s+"?system'
  condition: command
falsepositives:
  - Scripts that log their progress
next_step: Do not rely on the resulting event, and review the parent process.
---
title: PowerShell history was switched off or erased
id: 7caf41c6-cbe9-5013-b6a6-b7b4a1fe79f7
description: A command stops PowerShell from saving what is typed, or deletes what it saved.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1070.003]
logsource: {product: daubert, category: powershell_history}
detection:
  command:
    - command|contains|all: ['HistorySaveStyle', 'SaveNothing']
    - command|contains: ['HistorySavePath', 'ConsoleHost_history']
      command|re|i: '^\s*(remove-item|rm|del|ri|clear-content)\s'
  condition: command
falsepositives:
  - A user who had typed a password
next_step: Read the commands before it, and look for the rest in the PowerShell log.
---
title: Script or program was deleted from a staging folder
id: 6f1823c0-18a5-53bc-9035-447ef4c4aa8e
description: Code from a folder that anyone can write to was moved to the recycle bin, where its content may still be.
author: Daubert
level: low
tags: [attack.stealth, attack.t1070.004]
logsource: {product: daubert, category: recycle_bin}
detection:
  file:
    name_extension: [binary, script, '.js', '.dmp']
    path_place: ['staging', 'scratch']
  condition: file
falsepositives:
  - An administrator who tidied up
next_step: Collect the file that content_file names.
---
title: Executable's creation time set back
id: 5ecb595f-8777-47c7-a9dc-2093d71e7530
description: A script or a program in a user-writable folder changed the creation time of an executable, so that it blends in with older
  files.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1070.006]
logsource: {product: windows, category: file_change}
detection:
  change:
    TargetFilename_extension: [binary, '.sys', '.aspx', '.ps1']
  by:
    - Image_program: [shell, script_host, rundll32.exe]
    - Image_under: [staging, scratch, '\Desktop\', '\AppData\Roaming\']
  filter_user_software:
    - Image|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
    - Image_under: user_installed
  condition: change and by and not filter_user_software
falsepositives:
  - Installers and archivers that restore file times
next_step: Trust the previous time in the event and examine the file.
---
title: Traces hidden in PowerShell
id: c43666ca-13f5-4634-aff9-e6a7c29072d3
description: A script sets a file's times to a fixed date, clears logs, drops the command history or stores code in a hidden stream.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1070.006, attack.t1690, attack.t1564.004]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  gate:
    - ScriptBlockText|contains: &gate
        ['CreationTime', 'LastWriteTime', 'wevtutil', 'ClearLog', 'Remove-EventLog', 'psreadline', '-Stream', 'Clear-WinEvent']
    - Payload|contains: *gate
    - Data|contains: *gate
  text:
    - ScriptBlockText|re|i: &text
        ['\.(CreationTime|LastWriteTime)(Utc)?\s*=\s*\(?\s*(Get-Date\s+)?["'']\d', 'wevtutil(\.exe)?\s+(cl|clear-log)\s',
         'GlobalSession\.ClearLog\(', 'Remove-Module\s+psreadline\s*$', '(Set|Add)-Content\s[^\n]*-Stream\s+\S+\.(exe|ps1|dll)']
    - Payload|re|i: *text
    - Data|re|i: *text
  condition: powershell and gate and text
falsepositives:
  - Build scripts that fix file times
next_step: Compare the file's two sets of times in the MFT, and read the whole script.
---
title: Traces of a user's activity removed from the registry
id: 3efafbc6-938f-45ad-8510-17e55332f65c
description: A shell or registry tool deleted the history of the Run box or of remote desktop connections.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1070.007, attack.t1070]
logsource: {product: windows, category: registry_event}
detection:
  value:
    TargetObject|contains:
      ['\Explorer\RunMRU', '\Terminal Server Client\Servers', '\Terminal Server Client\Default', '\Explorer\UserAssist']
    EventType|startswith: 'Delete'
    Image_program: [shell, script_host, reg.exe]
  condition: value
falsepositives:
  - Privacy clean-up scripts
next_step: Recover the keys from hive logs or a shadow copy.
---
title: PowerShell history or file times changed by a script
id: 1c420c0f-4222-5438-a3f2-0c3f716f76a8
description: A command stops or erases PowerShell's history, or sets a file's time to a fixed date.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1070.003, attack.t1070.006, attack.t1690]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - 'HistorySaveStyle\s+SaveNothing|AddToHistoryHandler\s*\{\s*(return\s+)?\$false|Remove-Item\s[^\n]*HistorySavePath'
        - '\.Last(Access|Write)Time\s*=\s*["'']\d'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Someone who typed a password by mistake
next_step: Look in script block logs for what was done.
---
title: Files, shares or accounts removed by a command
id: c45def5d-ae2b-5534-8f73-67a5ecd8c213
description: A command removes temporary files, the recycle bin, a share, a mapped drive or an account.
author: Daubert
level: informational
role: administration
tags: [attack.stealth, attack.t1070.004, attack.t1070.005, attack.t1070.009]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form 'Remove-Item\s[^\n]*(\$env:TEMP|\\prefetch\\)|Remove-SmbShare\s|Clear-History'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: '\b(del|erase|rd|rmdir)\s+/[fsq].*(\\temp\\|%temp%|\$recycle\.bin)|\bnet1?(\.exe)?"?\s+(share|use|user)\s.*/del'
  condition: command_or_script and text
falsepositives:
  - Clean-up scripts
next_step: Look for what made the thing that was removed.
