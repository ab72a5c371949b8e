title: Remote access product installed as a service
id: be641825-0f88-4884-974b-8ca49e352fb4
description: A remote control product was installed. Intruders use these as backdoors that antivirus accepts.
author: Daubert
level: low
role: administration
tags: [attack.command-and-control, attack.t1219]
logsource: {product: windows, service: system}
detection:
  install:
    Provider_Name: 'Service Control Manager'
    EventID: 7045
    ImagePath|contains:
      ['AnyDesk', 'ScreenConnect', 'TeamViewer', 'AteraAgent', 'Splashtop', 'RustDesk', 'MeshAgent', 'tacticalrmm', 'rutserv',
       'client32.exe', 'SimpleHelp', 'tvnserver']
  condition: install
falsepositives:
  - The organisation's own support tool
next_step: Check that the product is approved and read its connection log.
---
title: Remote access product set up silently
id: 13f38b15-8141-4a55-ab80-b92d7278e0e8
description: A remote control product was installed or given a password without any window, as scripts of ransomware crews do.
author: Daubert
level: medium
role: administration
tags: [attack.command-and-control, attack.t1219]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|contains: ['anydesk', 'rustdesk']
    CommandLine|re|i: '--(set-password|password|silent|start-with-win)'
  condition: command
falsepositives:
  - The support team's deployment script
next_step: Read the product's connection log for the remote party.
---
title: Developer tunnel opened
id: fafc949e-270b-45b6-8a64-d5edbd6e8b33
description: An editor or its tunnel client offered this host to the internet through Microsoft's relay.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1219.001, attack.t1572]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: ['\code.exe', '\code-tunnel.exe']
      CommandLine|contains|all: [' tunnel', '--accept-server-license-terms']
    - Image|endswith: '\devtunnel.exe'
      CommandLine|contains: ' host'
  condition: command
falsepositives:
  - Developers who work remotely
next_step: Ask the user, and find the account that the tunnel is bound to.
---
title: Remote access product ran from a staging folder
id: a4a68678-3275-5dd8-a7da-ab946483fb91
description: A remote control program ran from a folder where nobody installs software.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1219]
logsource: {product: daubert, category: any_execution}
detection:
  tool:
    name|startswith:
      ['anydesk', 'rustdesk', 'meshagent', 'client32', 'ammyy', 'aa_v3', 'rutserv', 'dwagent', 'screenconnect', 'teamviewer.', 'winvnc']
    path_place: ['staging', 'scratch']
  condition: tool
falsepositives:
  - A help desk session
next_step: Collect the product's own logs, which name the other end.
---
title: Remote access product fetched or started by a script
id: ef529d77-477d-5dca-aa13-aacc3e226620
description: A command or script downloads, installs or starts a product that gives control of the desktop.
author: Daubert
level: low
role: administration
tags: [attack.command-and-control, attack.t1219]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(Start-Process|-OutFile|msiexec)[^\n]*(TeamViewer|AnyDesk|LogMeIn|GoToAssist|ScreenConnect|Ammyy|RemotePC|NetSupport)'
        - '(Start-Process|-OutFile|msiexec)[^\n]*(UltraViewer|UltraVNC|RustDesk|Splashtop|QuickAssist|AteraAgent|MeshAgent)'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - The organisation's own support tool
next_step: Check that the organisation uses this product, and whose account it joins.
---
title: Another machine connected through a remote access product
id: 3071b88f-7504-42df-8b27-fab02f06c3b1
description: AnyDesk, TeamViewer or Splashtop logged an incoming call or session.
author: Daubert
level: low
role: administration
tags: [attack.command-and-control, attack.t1219]
logsource: {product: daubert, category: remote_access}
detection:
  incoming:
    event: [session, request]
  condition: incoming
falsepositives:
  - The help desk, or a user who works from home
next_step: Ask whose the other machine's id and address are, and see what ran during the session.
---
title: File moved through a remote access product
id: cee77b8a-5579-4dd2-a32a-5cd034180443
description: A file was copied to or from this host in a remote session.
author: Daubert
level: low
role: administration
tags: [attack.command-and-control, attack.t1219, attack.t1105]
logsource: {product: daubert, category: remote_access}
detection:
  moved:
    event: [file_received, file_sent, transfer]
  condition: moved
falsepositives:
  - The help desk, or a user who works from home
next_step: Find out what the file held, and whose session it was.
---
title: Program or script put in a staging folder through a remote access product
id: e1714162-1b64-4604-992b-4bb96e6a12d8
description: The other end of a remote session copied code to a folder where nobody installs software.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1105, attack.t1219]
logsource: {product: daubert, category: remote_access}
detection:
  received:
    event: file_received
    path_extension: [binary, script]
    path_under: [staging, scratch]
  condition: received
falsepositives:
  - A technician who brings their own tools
next_step: Collect the file, and see whether it ran.
