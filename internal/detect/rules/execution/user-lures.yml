title: Run box used to fetch or decode code
id: 8004a5f1-0c79-4ca8-b45f-223b025573a0
description: The history of the Run box holds a command that downloads or decodes code, as fake verification pages and remote keystrokes
  enter.
author: Daubert
level: medium
tags: [attack.execution, attack.t1204.004]
logsource: {product: windows, category: registry_set}
detection:
  entry:
    TargetObject|contains: '\Explorer\RunMRU\'
    Details|contains: ['powershell', 'mshta', 'curl', 'msiexec', 'rundll32', 'certutil', 'bitsadmin', 'cmd']
  payload:
    Details|contains: ['http', ' -enc', ' -w h', ' -w 1', 'iex', 'FromBase64']
  condition: entry and payload
falsepositives:
  - Administrators who paste an installer's command
next_step: Ask the user where the command came from.
---
title: Lure command pasted into the Run box
id: f8072a57-7a5b-41d4-8273-55d8f76bd261
description: Explorer started a shell whose command ends in the words of a fake verification page, which hide the real command in the Run
  box.
author: Daubert
level: high
role: anchor
tags: [attack.execution, attack.t1204.004, attack.t1059.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    ParentImage|endswith: '\explorer.exe'
    Image_program: [shell, script_host, curl.exe, conhost.exe, msiexec.exe]
    CommandLine|contains: ['not a robot', 'captcha', 'Verification ID', 'verify you are', 'Ray ID']
  condition: command
falsepositives:
  - None known
next_step: Ask the user which page gave the command, and review the child processes.
---
title: Script run from inside an archive
id: 65b24101-b687-460b-bcad-c41d9600c42d
description: A script was opened straight from a zip file or a mail attachment, as phishing asks its victims to do.
author: Daubert
level: medium
tags: [attack.execution, attack.t1204.002, attack.t1566.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image_program: [script_host, powershell.exe]
    CommandLine|contains: ['\Temp\Temp1_', '\Temp\7zO', '\Temp\Rar$', '.zip\', '\Content.Outlook\']
  condition: command
falsepositives:
  - Installers that ship as a zipped script
next_step: Collect the archive and find the message that brought it.
---
title: Office program started a shell or script host
id: 01a1d339-e934-4275-9c7b-2eea07d53a4f
description: A document caused a command interpreter or a proxy for code to run, as malicious macros and exploits do.
author: Daubert
level: high
tags: [attack.execution, attack.initial-access, attack.t1204.002, attack.t1566.001]
logsource: {product: windows, category: process_creation}
detection:
  chain:
    - ParentImage_program: [office, acrord32.exe, acrobat.exe, foxitreader.exe]
      Image_program:
        [shell, script_host, downloader, regsvr32.exe, msbuild.exe, installutil.exe, regasm.exe, wmic.exe, schtasks.exe, curl.exe,
         msdt.exe, cmstp.exe, forfiles.exe]
    - ParentImage|endswith: '\eqnedt32.exe'
    - ParentImage_program: macro_host
      Image|endswith: '\rundll32.exe'
      CommandLine_under: writable
  filter_crash:
    Image|endswith: '\werfault.exe'
  condition: chain and not filter_crash
falsepositives:
  - Business macros and add-ins that call scripts
next_step: Find the document that was open and where it came from.
---
title: Command pasted into the Run dialog fetches code
id: e58aca59-5547-57d3-af6e-f5801fa2d70f
description: Fake verification pages tell a visitor to paste such a command.
author: Daubert
level: high
tags: [attack.execution, attack.initial-access, attack.t1204.004]
logsource: {product: daubert, category: run_command}
detection:
  command:
    - conduct: 'hostile'
    - conduct: ['launcher', 'script']
      command|contains: ['http://', 'https://', 'not a robot', 'captcha']
    - command|startswith: ['msiexec', 'curl']
      command|contains: ['http://', 'https://']
  condition: command
falsepositives:
  - An administrator who pasted an installer's one-line command
next_step: Look at the browser's history just before, and at what ran just after.
---
title: Shortcut runs an attacker's command
id: 7286a562-29d8-5681-a748-922c73af3ac9
description: A shortcut decodes or downloads code, hides its arguments behind blanks, or carries data after its end for a shell to unpack.
author: Daubert
level: high
role: anchor
tags: [attack.execution, attack.initial-access, attack.t1204.002]
logsource: {product: daubert, category: lnk}
detection:
  command:
    conduct: ['hostile', 'masquerade']
  shell:
    conduct: ['launcher', 'script']
  hidden:
    - arguments_padding|gte: 50
    - appended_bytes|gte: 4096
    - arguments|contains: ['http://', 'https://']
      window: 'minimised'
  condition: command or (shell and hidden)
falsepositives:
  - A shortcut that an administrator made for an installer script
next_step: Decode the arguments, and find how the shortcut arrived and whether its target ran.
