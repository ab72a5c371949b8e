title: Antivirus detected a logon-screen backdoor
id: a2da7010-e13d-40ba-bc6d-8fd4b538198b
description: Defender saw an accessibility program being redirected, which offers a SYSTEM shell before anyone logs on.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.008]
logsource: {product: windows, category: antivirus}
detection:
  threat:
    - Signature|contains: ['AccessibilityEscalation', 'StickyKey']
    - Filename|contains: ['Execution Options\sethc.exe', 'Execution Options\utilman.exe']
  condition: threat
falsepositives:
  - An administrator recovering a lost password
next_step: Check the Debugger values and the hashes of sethc.exe and utilman.exe, then review remote desktop connections.
---
title: Logon-screen tool has a debugger
id: 593ce748-31ad-514b-812e-3117e482cc3b
description: Windows starts another program in place of an accessibility tool, as SYSTEM and before anyone has logged on.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.008, attack.t1546.012]
logsource: {product: daubert, category: autostart}
detection:
  entry:
    mechanism: 'ifeo'
    value_name: 'Debugger'
    target: ['sethc.exe', 'utilman.exe', 'osk.exe', 'magnify.exe', 'narrator.exe', 'displayswitch.exe', 'atbroker.exe']
  filter_switched_off:
    command|contains: 'systray.exe'
  condition: entry and not filter_switched_off
falsepositives:
  - A password reset that a technician never undid
next_step: Remove the value and review Remote Desktop connections since the key was written.
---
title: Accessibility program overwritten
id: 22d7def0-590c-4d27-b0ec-87f25a6a5d39
description: A program that can be started from the logon screen was replaced by something other than Windows servicing.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.008]
logsource: {product: windows, category: file_event}
detection:
  file:
    TargetFilename|re|i: ':\\Windows\\System32\\(sethc|utilman|osk|magnify|narrator|displayswitch|atbroker)\.exe$'
  filter_servicing:
    Image|endswith: ['\tiworker.exe', '\poqexec.exe', '\trustedinstaller.exe', '\setuphost.exe', '\wimserv.exe', '\dism.exe']
  condition: file and not filter_servicing
falsepositives:
  - An administrator recovering a lost password
next_step: Compare the file's hash with a clean copy and review remote desktop connections.
---
title: Compatibility fix applied to a logon-screen or system program
id: 4304c9e7-3ae9-403d-93e3-8fb8bdd096da
description: A shim that redirects files, injects a library or changes elevation was applied to one of Windows' own programs.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1546.011]
logsource: {product: windows, service: application-experience}
detection:
  fix:
    EventID: [500, 505]
    ExePath|contains: ':\Windows\System32\'
    FixName|contains: ['InjectDll', 'RedirectEXE', 'CorrectFilePaths', 'LoadLibraryRedirect', 'DisableNX']
  condition: fix
falsepositives:
  - Shims that an administrator deployed
next_step: List the databases in AppPatch\Custom.
---
title: Logon-screen backdoor set from the command line
id: 8d8dc875-fb66-49c8-9643-590aca115ef4
description: A command redirects or replaces an accessibility program, which then gives a SYSTEM shell before anyone logs on.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.008]
logsource: {product: windows, category: process_creation}
detection:
  target:
    CommandLine|contains: ['sethc.exe', 'utilman.exe', 'osk.exe', 'magnify.exe', 'narrator.exe', 'displayswitch.exe', 'atbroker.exe']
  change:
    - CommandLine|contains|all: ['Image File Execution Options', 'Debugger']
    - CommandLine|re|i: '\b(copy|move|ren|mklink|copy-item)\s'
  condition: target and change
falsepositives:
  - An administrator recovering a lost password
next_step: Undo the change and review remote desktop connections since.
---
title: Logon-screen backdoor used
id: 18cf1ffa-18f2-4b0a-820c-4035f3bfd7ef
description: A shell ran in place of an accessibility program, so someone had SYSTEM rights without logging on.
author: Daubert
level: critical
role: anchor
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.008]
logsource: {product: windows, category: process_creation}
detection:
  shell:
    - ParentImage|endswith: '\winlogon.exe'
      Image|endswith: ['\cmd.exe', '\powershell.exe', '\taskmgr.exe']
      CommandLine|contains: ['sethc', 'utilman', 'osk.exe', 'magnify', 'narrator', 'displayswitch']
    - Image|endswith: ['\sethc.exe', '\utilman.exe', '\osk.exe', '\magnify.exe', '\narrator.exe', '\displayswitch.exe', '\atbroker.exe']
      OriginalFileName: ['cmd.exe', 'powershell.exe', 'taskmgr.exe']
    - Image|endswith: ['\sethc.exe', '\utilman.exe', '\osk.exe', '\magnify.exe', '\narrator.exe', '\displayswitch.exe', '\atbroker.exe']
      Description: 'Windows Command Processor'
    - ParentImage|endswith: ['\sethc.exe', '\utilman.exe', '\osk.exe']
      Image|endswith: ['\whoami.exe', '\net.exe', '\cmd.exe', '\powershell.exe']
  condition: shell
falsepositives:
  - An administrator recovering a lost password
next_step: Review the shell's children and the remote desktop connections at that time.
