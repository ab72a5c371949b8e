title: Browser or Windows secrets read by another program
id: 33178726-80c3-483b-b7ab-63753af8653e
description: File auditing shows something other than the browser opening its saved passwords.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1555.003]
logsource: {product: windows, service: security}
detection:
  read:
    EventID: [4663, 4656]
    ObjectName|endswith: ['\Login Data', '\logins.json', '\key4.db', '\key3.db', '\cookies.sqlite', '\signons.sqlite']
  filter_owner:
    - ProcessName_under: installed
    - ProcessName|endswith:
        ['\chrome.exe', '\msedge.exe', '\firefox.exe', '\brave.exe', '\opera.exe', '\searchprotocolhost.exe', '\svchost.exe']
  condition: read and not filter_owner
falsepositives:
  - Backup, search and antivirus software in unusual folders
next_step: Examine the program and have the user change saved passwords.
---
title: Credential Manager contents backed up
id: 8b9ca752-1b41-4e4e-bcce-c4f919d5178c
description: All of a user's saved credentials were written to a backup file, which can be restored and read elsewhere.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1555.004]
logsource: {product: windows, service: security}
detection:
  backup:
    EventID: 5376
  condition: backup
falsepositives:
  - A user moving to a new computer
next_step: Ask the user, and rotate the saved credentials if they did not do it.
---
title: Password manager or remote access program opened for reading
id: 91266ee1-995d-4dc4-ad0f-b749e8db5b1a
description: A shell or a program in a user-writable folder got access to the memory of a program that holds passwords.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1555.005]
logsource: {product: windows, category: process_access}
detection:
  open:
    TargetImage|endswith: ['\keepass.exe', '\keepassxc.exe', '\1password.exe', '\bitwarden.exe', '\teamviewer.exe', '\mstsc.exe']
    GrantedAccess|re|i: '[2367abef][0-9a-f]$'
  by:
    - SourceImage_program: [shell, script_host, rundll32.exe]
    - SourceImage_under: [staging, scratch, download, '\Temp\']
  condition: open and by
falsepositives:
  - Process viewers and updaters
next_step: Examine the source program and change the passwords that the target held.
---
title: Saved web password read from the vault
id: 0d9988f0-2962-4eab-9646-086872fd5754
description: A user's program read a saved web password from the Windows vault.
author: Daubert
level: low
tags: [attack.credential-access, attack.t1555.004]
logsource: {product: windows, service: security}
detection:
  read:
    EventID: 5382
    SchemaFriendlyName: 'Windows Web Password Credential'
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: read and not filter_machine
falsepositives:
  - Browsers and the Credential Manager panel
next_step: Identify the process by its id and ask the user.
---
title: Saved credentials listed or exported
id: e7d2fc73-bbb0-4a5e-a2bb-8a3091264106
description: A built-in tool was asked for saved credentials, wireless keys or web server passwords.
author: Daubert
level: medium
role: administration
tags: [attack.credential-access, attack.t1555.004, attack.t1555]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: ['\cmdkey.exe', '\vaultcmd.exe']
      CommandLine|contains|windash: ' -list'
    - Image|endswith: '\netsh.exe'
      CommandLine|contains|all: ['wlan', 'key=', 'clear']
    - CommandLine|contains|all: ['keymgr', 'KRShowKeyMgr']
    - Image|endswith: '\appcmd.exe'
      CommandLine|contains|all: ['list', '/text:']
      CommandLine|re|i: '(password|apppool.*/text:\*|vdir.*/text:\*)'
  condition: command
falsepositives:
  - Support staff troubleshooting a saved logon
next_step: List what the account had saved and rotate it.
---
title: Browser password store copied
id: 912e1e15-1ee8-4e39-9966-c1520b5bce36
description: A command copies or archives the files in which browsers keep passwords and cookies.
author: Daubert
level: high
tags: [attack.credential-access, attack.t1555.003]
logsource: {product: windows, category: process_creation}
detection:
  store:
    CommandLine|contains: ['\Login Data', '\logins.json', '\key4.db', '\Network\Cookies', '\cookies.sqlite']
  copy:
    CommandLine|contains: ['copy', 'esentutl', 'Compress-Archive', '7z', 'rar.exe']
  condition: store and copy
falsepositives:
  - A profile migration script
  - A responder's collection
next_step: Have the user change saved passwords and end their web sessions.
---
title: Browser profile or stored passwords taken by a script
id: 6d69ddbc-3c64-5484-bc59-f92c3e99aa8d
description: A command or script copies a browser's profile, reads its cookies, or runs a tool that shows stored passwords.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1555.003, attack.t1555.004, attack.t1539]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text
        ['WebBrowserPassView', 'SharpChrom', 'SharpWeb', 'firefox_decrypt', 'moz_cookies', 'encrypted_value', '/listcreds:']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: &text_form
        - 'Copy-Item\s[^\n]*(\\Firefox\\Profiles|\\User Data\\Default|key4\.db|logins\.json)|lazagne\S*\s+(all|browsers)'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Moving a user to a new computer
next_step: Treat the passwords and sessions in that profile as known.
