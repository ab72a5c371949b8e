title: PowerShell stager of an attack framework
id: fd1381ff-d8c2-5bbe-9e86-c5e381e1e38e
description: The command has the form with which attack frameworks unpack their implant and run it in memory.
author: Daubert
level: high
role: anchor
tags: [attack.execution, attack.stealth, attack.t1059.001, attack.t1620]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '\[IntPtr\]::Size\s+-eq\s+4.{0,400}-w(indowstyle)?\s+hidden.{0,300}(FromBase64String|scriptblock)'
        - '-w\w*\s+(hidden|1)\s.{0,200}scriptblock\]::create\(.{0,200}GzipStream.{0,200}FromBase64String'
        - 'DeflateStream.{0,200}FromBase64String.*Assembly\]::Load\(.{0,80}EntryPoint\.Invoke'
        - 'IO\.MemoryStream\(,\[Convert\]::FromBase64String\("H4sI[^"]+"\)\);IEX\s*\(New-Object IO\.StreamReader'
        - 'IEX\s*\(New-Object Net\.Webclient\)\.DownloadString\(''http://127\.0\.0\.1:\d+/''\)'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i:
        - '\s-noP\s+-sta\s+-w\s+1\s+-enc\s+[a-z0-9+/]{200}'
        - '\s-nop\s+-w\s+hidden\s+-e(nc(odedcommand)?)?\s+(JABzAD0ATgBlAHcALQBPAGIAagBlAGMAdAAgAEkATwAu|aQBmACgAWwBJAG4AdABQAHQAcgBd)'
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - An authorised penetration test
next_step: Decode the payload for its server, capture memory, and follow the process and its connections.
---
title: Service starts a hidden PowerShell payload
id: 1177077f-02b0-57eb-9d59-9ae7a1bf29f1
description: >-
  The service's command is a hidden PowerShell with its code encoded in the line, as frameworks make to run an implant on another host.
author: Daubert
level: high
role: anchor
precedence: 1
tags: [attack.execution, attack.lateral-movement, attack.t1569.002, attack.t1543.003, attack.t1059.001]
logsource: {product: windows}
detection:
  install:
    - Channel: 'System'
      Provider_Name: 'Service Control Manager'
      EventID: 7045
    - Channel: 'Security'
      EventID: 4697
  command:
    - ImagePath|re|i: &command 'powershell.*\s-w\w*\s+(h\w*|1)\s.*(-e\w*\s+[a-z0-9+/]{100}|FromBase64String)'
    - ServiceFileName|re|i: *command
  condition: install and command
falsepositives:
  - An authorised penetration test
next_step: Find the network logon of that second, and decode the payload for its server.
---
title: PowerShell decrypts a download and runs it
id: f62e0d9e-56a3-5f82-8ab9-fa4a1726f829
description: A script fetches bytes, undoes a cipher on them and runs the result, so that the code is never on disk or readable on the wire.
author: Daubert
level: high
tags: [attack.execution, attack.command-and-control, attack.t1059.001, attack.t1071.001]
logsource: {product: windows, category: ps_script}
detection:
  fetch:
    ScriptBlockText|contains|all: ['.DownloadData(', '-bxor']
  run:
    ScriptBlockText|re|i: '\|\s*(iex|Invoke-Expression)\b'
  condition: fetch and run
falsepositives:
  - An authorised penetration test
next_step: Take the address from the script, and follow the process.
