title: Account hidden from the logon screen
id: bab5abbf-e48d-4ebc-b122-e63fbf47bcfb
description: An account was hidden from the logon screen, or a user with a dollar sign was written straight into the SAM.
author: Daubert
level: medium
tags: [attack.stealth, attack.persistence, attack.t1564.002, attack.t1136.001]
logsource: {product: windows, category: registry_event}
detection:
  value:
    - TargetObject|contains: '\Winlogon\SpecialAccounts\UserList\'
      Details: ['DWORD (0x00000000)', 0]
    - TargetObject|contains: '\SAM\Domains\Account\Users\Names\'
      TargetObject|endswith: ['$', '$\(Default)']
  condition: value
falsepositives:
  - Vendors that hide their service accounts
next_step: Check the named account's groups and logons.
---
title: Hidden PowerShell started with every safeguard off
id: c7bcc758-03cc-493b-a447-ba2ccfcd85df
description: PowerShell was started without a window or profile and with its options cut short, as launchers of attack frameworks write
  them.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1564.003, attack.t1059.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|contains: [' -nop ', ' -noni ', ' -noP -']
    CommandLine|re|i: '\s-w(in?)?\s+(hid\w*|h|1)\s'
  program:
    CommandLine|contains: 'powershell'
  condition: command and program
falsepositives:
  - Logon scripts
next_step: Read the command and review the parent.
---
title: Executable content hidden in an alternate data stream
id: 1916c63d-6fbc-4cb5-b13c-a854ad2405d1
description: A command runs or writes a program or script inside a stream attached to another file, where listings do not show it.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1564.004]
logsource: {product: windows, category: process_creation}
detection:
  stream:
    - CommandLine|re|i: '\\[^\\\s:"]+\.\w{2,4}:[\w-]+\.(exe|dll|vbs|js|ps1|bat|hta)\b'
    - Image|re|i: '\\[^\\]+:[^\\]+$'
  condition: stream
falsepositives:
  - Backup tools that handle streams
next_step: Extract the stream and identify its contents.
---
title: Program or script hidden with attrib
id: 3d923a9f-2d46-4b32-bb95-613382e3eaa0
description: An executable file was given the hidden attribute, so that Explorer does not show it.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1564.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\attrib.exe'
    CommandLine|contains: '+h'
    CommandLine|re|i: '\.(exe|dll|bat|ps1|vbs|js|scr)\b'
  condition: command
falsepositives:
  - Installers that hide their helper files
next_step: Examine the file that the command names.
---
title: Alternate data stream read or written by a file tool
id: 3cb6a0ce-8af6-48b1-8566-c4bd26833d69
description: A command names a hidden stream of a file. Explorer and most listings do not show what is kept there.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1564.004]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    Image_program:
      [downloader, esentutl.exe, extrac32.exe, expand.exe, print.exe, diantz.exe, makecab.exe, printbrm.exe, findstr.exe, reg.exe,
       regedit.exe, regini.exe, tar.exe, wscript.exe, cscript.exe, rundll32.exe, forfiles.exe, control.exe, mavinject.exe, sc.exe]
    CommandLine|contains: ':'
  stream:
    CommandLine|re|i: '(\\[\w.$-]{2,}|[\s"][\w-]+\.\w{2,4}|\\\w):[\w-]+\.(exe|dll|vbs|js|ps1|bat|hta|cab|reg|ini|zip|tar|txt)\b'
  condition: tool and stream
falsepositives:
  - Scripts that read their own streams
next_step: List the streams of the file with dir /r and collect them.
---
title: File, window or account hidden by a command
id: 89ae3a88-0c03-5158-9986-06da000ed109
description: A command hides a file, a window or an account, or writes to a hidden stream.
author: Daubert
level: low
role: administration
tags: [attack.stealth, attack.t1564.001, attack.t1564.002, attack.t1564.003, attack.t1564.004]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '\.Attributes\s*=\s*["''](Hidden|System)|Start-Process\s[^\n]*-WindowStyle\s+Hidden|(Set|Add)-Content\s[^\n]*-Stream\s'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i:
        - 'attrib\S*\s.*\+[hs]\b|\sadd\s.*(ShowSuperHidden|SpecialAccounts)|conhost\S*\s+--headless|::\$index_allocation'
        - '>\s*\S+\.\w{3}:\w+\.\w{3}\b'
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Logon scripts and installers
next_step: Check what was hidden.
