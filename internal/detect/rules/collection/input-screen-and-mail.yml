title: Keyboard input taken over by a staged program
id: 0bdf7aed-f946-4ad9-9e45-1a3e0f4368d1
description: A program in a user's scratch folder registered with DirectInput, which lets it read keys while in the background.
author: Daubert
level: medium
tags: [attack.collection, attack.t1056.001]
logsource: {product: windows, category: registry_set}
detection:
  value:
    TargetObject|contains: '\DirectInput\MostRecentApplication\'
    Image_under: [staging, scratch, '\Desktop\', '\AppData\Local\Temp\']
  condition: value
falsepositives:
  - Portable games
next_step: Collect the program and look for a file of keystrokes.
---
title: Credentials or screen contents gathered in PowerShell
id: b64c00a5-46dc-4687-9f8a-4daf5c57b68d
description: A script prompts for and checks a password, reads the password vault, logs keys or captures the screen.
author: Daubert
level: medium
tags: [attack.collection, attack.credential-access, attack.t1056.002, attack.t1113, attack.t1555.004]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  text:
    - ScriptBlockText|contains: &text ['GetAsyncKeyState', '.CopyFromScreen(', 'Credentials.PasswordVault']
    - Payload|contains: *text
    - Data|contains: *text
  prompt:
    - ScriptBlockText|contains|all: &prompt ['PromptForCredential', 'GetNetworkCredential']
    - Payload|contains|all: *prompt
    - Data|contains|all: *prompt
  condition: powershell and (text or prompt)
falsepositives:
  - Helpdesk and test scripts
next_step: Read the script to see where the results were sent.
---
title: Screen, sound or mail gathered from the command line
id: 948c23b2-3961-4cfc-bae9-8fe64cd97917
description: A command records the screen or microphone without a window, or copies a mailbox file.
author: Daubert
level: medium
tags: [attack.collection, attack.t1113, attack.t1123, attack.t1114.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\psr.exe'
      CommandLine|contains|all: ['/start', '/gui 0']
    - Image|endswith: '\soundrecorder.exe'
      CommandLine|contains: '/FILE'
    - Image|endswith: '\ffmpeg.exe'
      CommandLine|contains: 'gdigrab'
      Image_under: writable
    - Image_program: [shell, xcopy.exe, esentutl.exe]
      CommandLine|contains: ['.pst', '.ost']
      CommandLine|re|i: '(copy|esentutl)\b.*\.[po]st\b'
    - Image|endswith: '\nmcap.exe'
      CommandLine|contains: '/capture'
  condition: command
falsepositives:
  - Support staff who record a problem
  - Mailbox migration
next_step: Find the output file and whether it left the host.
---
title: Mailbox exported or forwarded
id: 415f3275-54be-4757-a83d-ea45e4ce49a5
description: An Exchange command exported a mailbox or set up forwarding. ProxyShell also writes web shells through exports.
author: Daubert
level: medium
role: administration
tags: [attack.collection, attack.t1114.002, attack.t1114.003]
logsource: {product: windows, service: msexchange-management}
detection:
  command:
    Data|contains: ['New-MailboxExportRequest', 'ForwardingSmtpAddress', 'Mailbox Import Export', 'Install-TransportAgent']
  condition: command
falsepositives:
  - Legal discovery
  - A leaver's mailbox being redirected
next_step: Check the destination path or address and who ran the command.
---
title: Browser started to be driven or to load an extension
id: d16d0cbd-77ae-48b2-a947-a5128f0e8a0a
description: A shell started a browser with its debugging port on the user's profile, with an unpacked extension, or unseen to save a page.
author: Daubert
level: medium
tags: [attack.collection, attack.t1185, attack.t1176.001, attack.t1539]
logsource: {product: windows, category: process_creation}
detection:
  browser:
    Image|endswith: ['\chrome.exe', '\msedge.exe', '\brave.exe', '\opera.exe', '\vivaldi.exe']
    ParentImage_program: [shell, script_host]
  option:
    - CommandLine|contains: '--load-extension='
    - CommandLine|contains|all: ['--headless', '--dump-dom']
    - CommandLine|contains|all: ['--remote-debugging-port', 'User Data']
  condition: browser and option
falsepositives:
  - Web developers and automated tests
next_step: Check the extension folder and treat the user's sessions as stolen.
---
title: Microphone or camera used by a shell or staged program
id: 59c803b7-d0bc-5a0f-ab49-eb01a161d497
description: Windows noted that a shell, a script host or a program in a staging folder began to use the microphone or camera.
author: Daubert
level: medium
tags: [attack.collection, attack.t1123, attack.t1125]
logsource: {product: windows, category: registry_set}
detection:
  use:
    TargetObject|contains: ['\ConsentStore\microphone\NonPackaged\', '\ConsentStore\webcam\NonPackaged\']
    TargetObject|endswith: '\LastUsedTimeStart'
  by: # the key is the program's path, with # for each backslash
    TargetObject|contains: [':#Windows#System32#', ':#Windows#SysWOW64#', '#Temp#', '#Users#Public#', '#Downloads#']
  condition: use and by
falsepositives:
  - A portable meeting client
next_step: Look for the recording, and for what controls the process.
---
title: Script showed a password prompt
id: b3b7bbff-f555-5a14-ae47-3a9a41b3ecff
description: A shell or script host loaded Windows' password dialog. An intruder uses it to ask the user for their password.
author: Daubert
level: low
role: administration
tags: [attack.collection, attack.credential-access, attack.t1056.002]
logsource: {product: windows, category: image_load}
detection:
  load:
    Image_program: [powershell, script_host]
    ImageLoaded|endswith: '\wincredui.dll'
  condition: load
falsepositives:
  - Get-Credential in an administrator's script
next_step: Ask the user what the prompt said, and read the script.
---
title: Clipboard read by a script
id: 7ed7c51c-0438-5083-86b4-3440c74895a7
description: A command or script reads the clipboard.
author: Daubert
level: low
role: administration
tags: [attack.collection, attack.t1115]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['Get-Clipboard', 'Clipboard]::GetText']
    - ScriptBlockText|contains: *text
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and not filter_module
falsepositives:
  - A convenience script
next_step: See where the text went.
