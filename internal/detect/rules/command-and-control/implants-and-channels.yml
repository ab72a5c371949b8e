title: Antivirus detected a backdoor or remote-control implant
id: 24547c74-e2ed-4a4c-ba27-8ce0f4bc790f
description: Defender matched a backdoor, a reverse shell or the agent of an attack framework. These give an operator hands-on control.
author: Daubert
level: high
role: anchor
precedence: -1
tags: [attack.command-and-control, attack.execution, attack.t1071, attack.t1059]
logsource: {product: windows, category: antivirus}
detection:
  threat:
    Signature|contains:
      ['Backdoor:', 'Meterpreter', 'Metasploit', 'Swrort', 'Rozena', 'CobaltStrike', 'Cobalt', 'Sliver', 'Havoc', 'BruteRatel', 'Empire',
       'Covenant', 'PoshC2', 'ReverseShell', 'Powercat', 'AsyncRAT', 'Remcos', 'Quasar', 'NanoCore']
  condition: threat
falsepositives:
  - An authorised red team exercise
  - A malware sample kept by an analyst
next_step: Find the process that wrote the file and look for outbound connections around the time of detection.
---
title: Web client run with a made-up browser identity
id: f1d71cf8-808b-45a2-8694-f156b630e36f
description: A command-line web client was told to present itself as something else, as malware does to blend in or to be recognised by its
  server.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1071.001]
logsource: {product: windows, category: process_creation}
detection:
  client:
    Image|endswith: ['\curl.exe', '\wget.exe']
  agent:
    CommandLine|re: '\s(-A|-U|--user-agent)[\s="]'
  filter_installed:
    ParentImage_under: installed
  condition: client and agent and not filter_installed
falsepositives:
  - Developers testing a site
next_step: Search the proxy's logs for the same user agent and address.
---
title: Web client brought along and run from a user's folder
id: 2d03036e-d33e-4206-af3d-12fc3278bfa2
description: A private copy of curl or wget ran from a download or scratch folder instead of the installed one. Toolkits carry their own.
author: Daubert
level: medium
precedence: -1
tags: [attack.command-and-control, attack.t1071.001, attack.t1105]
logsource: {product: windows, category: process_creation}
detection:
  client:
    Image|endswith: ['\curl.exe', '\wget.exe']
    Image_under: [staging, scratch, download, '\Temp\']
  filter_git:
    Image|contains: ['\mingw64\', '\usr\bin\']
  condition: client and not filter_git
falsepositives:
  - Portable developer tools
next_step: Check the addresses requested and what arrived with the program.
---
title: Windows helper connected to the internet
id: cb1ce620-05d0-4063-b5ca-a1315636b05f
description: A program that has no reason to use the network reached a public address, so it is probably running someone else's code.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.stealth, attack.t1071, attack.t1218]
logsource: {product: windows, category: network_connection}
detection:
  connection:
    Initiated: 'true'
    Image_program:
      [script_host, regsvr32.exe, certutil.exe, msbuild.exe, installutil.exe, regasm.exe, regsvcs.exe, cmstp.exe, wmic.exe, eqnedt32.exe,
       calc.exe, hh.exe, msxsl.exe]
  filter_private:
    DestinationIp_network: internal
  condition: connection and not filter_private
falsepositives:
  - Certificate revocation checks
  - Old scripts that call web services
next_step: Check the address and the process's command line.
---
title: Data carried in DNS queries
id: 461e98e2-03e7-493d-a9ae-dcf284a7f8b0
description: A shell or lookup tool asked for a name whose first label is a long run of encoded data.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1071.004, attack.t1048.003]
logsource: {product: windows, category: dns_query}
detection:
  query:
    Image_program: [shell, script_host, nslookup.exe, ping.exe]
    QueryName|re|i: '^[a-z0-9+=_-]{45,}\.'
  condition: query
falsepositives:
  - Reputation lookups by scripts
next_step: Decode the labels and block the domain.
---
title: Named pipe of an attack framework
id: f4139f02-ab09-4d15-b8dd-94cab0c91ae8
description: The pipe's name is a default of Cobalt Strike, a credential dumper or a privilege escalation tool.
author: Daubert
level: high
role: anchor
tags: [attack.command-and-control, attack.lateral-movement, attack.t1071, attack.t1570]
logsource: {product: windows, category: pipe_created}
detection:
  name:
    PipeName|re|i:
      - '^\\(msagent_[0-9a-f]{2,4}|MSSE-\d+-server|postex_(ssh_)?[0-9a-f]{4}|status_[0-9a-f]{2}|gruntsvc)$'
      - '^\\(lsadump|cachedump|wceservicepipe|kekeo_.*|RoguePotato.*|.+\\pipe\\(spoolss|srvsvc|epmapper))$'
  condition: name
falsepositives:
  - An authorised red team exercise
next_step: Capture the memory of the process that owns the pipe.
---
title: Network shell or listener in PowerShell
id: 8e055a83-2926-4301-bda1-1c003715463b
description: A script reads from a socket or pipe and runs what it receives, or serves a pipe of its own.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.execution, attack.t1095, attack.t1059.001]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  socket:
    - ScriptBlockText|contains: &socket ['Sockets.TcpClient', 'Sockets.TcpListener']
    - Payload|contains: *socket
    - Data|contains: *socket
  run:
    - ScriptBlockText|re|i: &run '\biex\b|Invoke-Expression|RedirectStandardInput'
    - Payload|re|i: *run
    - Data|re|i: *run
  pipe:
    - ScriptBlockText|contains: &pipe 'NamedPipeServerStream'
    - Payload|contains: *pipe
    - Data|contains: *pipe
  condition: powershell and ((socket and run) or pipe)
falsepositives:
  - Network test scripts
next_step: Note the address or pipe name and look for connections.
---
title: Shell or Explorer accepted a network connection
id: bb3291bb-b143-4df4-b417-d52dc80cb603
description: A program that never listens took an inbound connection, as with a bind shell or a shell object driven through DCOM.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.lateral-movement, attack.t1095, attack.t1021.003]
logsource: {product: windows, category: network_connection}
detection:
  inbound:
    Initiated: 'false'
    Protocol: 'tcp'
    Image_program: [shell, script_host, loader, explorer.exe, mmc.exe, excel.exe]
  filter_loopback:
    SourceIp_network: loopback
  condition: inbound and not filter_loopback
falsepositives:
  - Test scripts that serve a port
next_step: Identify the remote address and the processes started just afterwards.
---
title: Shell or staged program connected to a port of attack tools
id: f12f718d-eda7-4cd7-a647-a88c28cbc796
description: A shell, loader or program in a scratch folder connected to a port that reverse shells and Tor use by default.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1571, attack.t1095]
logsource: {product: windows, category: network_connection}
detection:
  connection:
    Initiated: 'true'
    DestinationPort: [1337, 4443, 4444, 4445, 5555, 6666, 9001, 9050, 31337, 50050]
  by:
    - Image_program: [shell, script_host, loader, msbuild.exe]
    - Image_under: [staging, scratch, download, '\Windows\Temp\']
  condition: connection and by
falsepositives:
  - Developers' test servers
next_step: Search for the address and review the process.
---
title: Downloaded program called out
id: 46526829-7c02-557e-8cb9-14308ebb6e81
description: A program in a download or desktop folder, neither an installer nor a known client, opened a connection.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1071, attack.t1204.002]
logsource: {product: windows, category: network_connection}
detection:
  connection:
    Initiated: 'true'
    Protocol: 'tcp'
    Image|re|i: '\\(downloads|desktop)\\([^\\]+\\)?[^\\]+$'
  filter_loopback:
    DestinationIp_network: loopback
  filter_client:
    - Image|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
    - Image_program: browser
    - Image|re|i: '\\(putty|kitty|winscp|filezilla|mobaxterm|anydesk|teamviewer|zoom|webex|procexp|autoruns|rufus)[^\\]*$'
  condition: connection and not 1 of filter_*
falsepositives:
  - A portable tool that checks for updates
next_step: Look up the address, and see what else the program did.
---
title: Script set its browser identity or asked for text records
id: 18d39d8c-fa52-5cf1-85bb-eab5a1448d5a
description: A script passes for another web client, or asks DNS for text records, which can carry commands.
author: Daubert
level: low
role: administration
tags: [attack.command-and-control, attack.t1071.001, attack.t1071.004]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form 'Invoke-(WebRequest|RestMethod)\s[^\n]*-UserAgent\s|Resolve-DnsName\s[^\n]*-type\s+"?TXT|dnscat'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Scripts that call web services or check mail settings
next_step: Check whose the address or domain is.
