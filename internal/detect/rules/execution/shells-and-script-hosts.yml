title: Batch file from a download folder run with full rights
id: 696a8f2f-47fe-4f47-b32b-dc2e40cda526
description: Someone started a batch file from Downloads or a public folder as an administrator.
author: Daubert
level: medium
tags: [attack.execution, attack.t1059.003, attack.t1204.002]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\cmd.exe'
    ParentImage|endswith: '\explorer.exe'
    IntegrityLevel: 'High'
    CommandLine|re|i|expand: '(\\downloads\\|%staging%)[^"]*\.(bat|cmd)\b'
  condition: command
falsepositives:
  - A user installing a tool that ships as a script
next_step: Read the script and review the processes that it started.
---
title: Script run from a user-writable folder
id: c900651f-3c55-4ec9-8247-82909466ec34
description: Windows Script Host was started on a file in a download, temporary or public folder, as phishing attachments are.
author: Daubert
level: medium
tags: [attack.execution, attack.t1059.007, attack.t1059.005]
logsource: {product: windows, category: process_creation}
detection:
  host:
    Image|endswith: ['\wscript.exe', '\cscript.exe']
  place:
    CommandLine_under: [staging, scratch, download, '\AppData\', '\ProgramData\', '\Windows\Temp\']
  script:
    CommandLine|re|i: ['\.(js|jse|vbs|vbe|wsf|wsh)\b', '/e:(jscript|vbs)']
  condition: host and place and script
falsepositives:
  - Installers and logon scripts that unpack to a temporary folder
next_step: Read the script and review its child processes.
---
title: Calculator started by a script or system program
id: 06d3dadc-06f3-4ed9-8cbe-c7a1dc2c1746
description: People start the calculator from the desktop. When a loader or service starts it, it is the usual stand-in for a payload in a
  test or an exploit.
author: Daubert
level: medium
tags: [attack.execution, attack.t1059, attack.t1218]
logsource: {product: windows, category: process_creation}
detection:
  chain:
    Image|endswith: '\calc.exe'
    ParentImage_program:
      [script_host, loader, macro_host, wmiprvse.exe, wmic.exe, services.exe, dllhost.exe, mmc.exe, msiexec.exe, msbuild.exe, forfiles.exe,
       pcalua.exe, ftp.exe, hh.exe, cmstp.exe, taskeng.exe, conhost.exe, spoolsv.exe, lsass.exe, winlogon.exe, control.exe, bash.exe]
  condition: chain
falsepositives:
  - An authorised test
next_step: Find what made the parent start it.
---
title: Shell reads its commands from a pipe, file or the registry
id: ad51a7af-f25c-4a95-a3a4-666d90ea46e2
description: The commands are not on the command line. They come from a download, a hidden stream, the clipboard, a variable or the
  registry.
author: Daubert
level: medium
tags: [attack.execution, attack.t1059.003, attack.t1027.011]
logsource: {product: windows, category: process_creation}
detection:
  shell:
    Image_program: [shell, script_host]
  source:
    - CommandLine|contains: ['curl', 'finger', 'nslookup', 'wget']
      CommandLine|re|i: '(curl|finger|nslookup|wget)\b.*\|\s*(cmd|powershell)(\.exe)?\s*(-|"|$)'
    - CommandLine|contains: '<'
      CommandLine|re|i: '(cmd|powershell)(\.exe)?"?\s+-\s*<'
    - CommandLine|contains: ['iex', 'Invoke-Expression']
      CommandLine|re|i:
        - '(\biex\b|Invoke-Expression).{0,60}(\bgp\s|Get-ItemProperty|\$env:\w+\s*\)?"?$|Get-Clipboard|-Stream\s|Resolve-DnsName|nslookup)'
    - CommandLine|contains: '.RegRead('
  condition: shell and source
falsepositives:
  - Installers that pipe a script to a shell
next_step: Recover the commands from the source that the line names.
---
title: Interpreter ran inline code that is packed or fetched
id: d2ea06f9-b422-4295-bad3-90b3da52b5a2
description: Python, Node or a similar interpreter was given code on its command line that decodes or downloads more code and runs it.
author: Daubert
level: medium
tags: [attack.execution, attack.t1059.006, attack.t1027]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith:
      ['\python.exe', '\pythonw.exe', '\python3.exe', '\py.exe', '\node.exe', '\php.exe', '\perl.exe', '\ruby.exe', '\deno.exe']
    CommandLine|contains: ['b64decode', 'base64', 'urlopen', 'fromCharCode', 'fsockopen', 'zlib.decompress']
    CommandLine|re|i: '\s-(c|e|r|-eval)\s.*(exec|eval)\s*\('
  condition: command
falsepositives:
  - Bootstrap commands of developer tools
next_step: Decode the argument and review the connections.
---
title: SQL Server started a shell
id: d167e42d-ad08-4d52-af2d-0988086c55b5
description: The database engine ran an operating system command, usually through xp_cmdshell.
author: Daubert
level: medium
tags: [attack.execution, attack.persistence, attack.t1059.003, attack.t1505.001]
logsource: {product: windows, category: process_creation}
detection:
  chain:
    ParentImage|endswith: '\sqlservr.exe'
    Image_program: [shell, script_host, downloader, survey, rundll32.exe]
  condition: chain
falsepositives:
  - Maintenance jobs that rely on xp_cmdshell
next_step: Find the database logon that issued it and disable xp_cmdshell.
---
title: Script host started a shell or proxy
id: 150c9913-668d-42df-80ff-047594f3e220
description: A script, HTML application or help file launched PowerShell or another way to run code, a common second stage of malware.
author: Daubert
level: medium
precedence: -1
tags: [attack.execution, attack.t1059.005, attack.t1059]
logsource: {product: windows, category: process_creation}
detection:
  chain:
    - ParentImage|endswith: ['\wscript.exe', '\cscript.exe', '\regsvr32.exe']
      Image_program: [powershell, downloader, mshta.exe, rundll32.exe, schtasks.exe]
    - ParentImage|endswith: ['\mshta.exe', '\hh.exe', '\cmstp.exe', '\msxsl.exe', '\wmic.exe', '\odbcconf.exe']
      Image_program:
        [shell, script_host, loader, downloader, msbuild.exe, installutil.exe, regasm.exe, regsvcs.exe, wmic.exe, schtasks.exe, curl.exe,
         msxsl.exe, cmstp.exe, hh.exe, forfiles.exe]
    - ParentImage_program: loader
      Image_program: [shell, script_host, schtasks.exe]
  condition: chain
falsepositives:
  - Logon and installer scripts
next_step: Read the parent's script and the child's command line.
---
title: Reverse shell on a command line
id: fd465f44-178e-43dd-85d8-04e4420ac15f
description: The command is built to connect a command interpreter to a network socket.
author: Daubert
level: high
role: anchor
tags: [attack.execution, attack.command-and-control, attack.t1059.001, attack.t1095]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains: ['powercat ', 'Invoke-PowerShellTcp', 'ConPtyShell']
    - CommandLine|contains|all: ['Sockets.TcpClient', 'GetStream']
      CommandLine|re|i: '\biex\b|Invoke-Expression|RedirectStandardInput|scriptblock'
    - CommandLine|re|i: ['\s\d{2,5}\s.*-e\s+"?(cmd|powershell)\b', '\s-e\s+"?(cmd|powershell)\S*\s.*\s\d{2,5}\s*$']
    - CommandLine|contains|all: ['socket', 'subprocess', 'connect(']
  condition: command
falsepositives:
  - An authorised penetration test
next_step: Block the address and check whether the connection was made.
---
title: Attack framework or exploit tool started
id: c73c882f-c0ee-40a7-aceb-c52ac0c9b7e1
description: The program's name or version details belong to a public offensive tool.
author: Daubert
level: high
role: anchor
tags: [attack.execution, attack.resource-development, attack.t1059, attack.t1588.002]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|re|i:
        - '\\(crackmapexec|netexec|sharpwmi|winpwnage|sharpmove|sharprdp)[^\\]*\.exe$'
        - '\\(sharpersist|sharpgpoabuse|sharpexec|evil-winrm|wmiexec|smbexec|atexec|dcomexec)[^\\]*\.exe$'
        - '\\(meterpreter|gruntstager|akagi|uacme|winpeas|edrsandblast|phant0m)[^\\]*\.exe$'
    - Image|endswith: '\sharpup.exe'
    - OriginalFileName:
        ['sharpwmi.exe', 'sharpmove.exe', 'sharprdp.exe', 'sharpersist.exe', 'sharpup.exe', 'akagi.exe', 'winpeas.exe', 'gruntstager.exe']
  condition: tool
falsepositives:
  - An authorised penetration test
next_step: Collect the program and trace the account that ran it.
---
title: Script host opened a script in a staging folder
id: 884fedc2-49ad-51af-bc97-3a19438d8612
description: In its first seconds a script host opened a script in a folder that anyone can write to, which usually means that it ran it.
author: Daubert
level: medium
tags: [attack.execution, attack.t1059]
logsource: {product: daubert, category: prefetch}
detection:
  host:
    name: ['powershell.exe', 'pwsh.exe', 'wscript.exe', 'cscript.exe', 'mshta.exe']
    filenames|re|i:
      - '^\\[^\\]+(\\harddiskvolume\d+)?\\(users\\public(\\[^\\]+)?|tmp)\\[^\\]+\.(ps1|vbs|vbe|js|jse|wsf|hta)$'
      - '^\\[^\\]+(\\harddiskvolume\d+)?\\(perflogs|programdata|windows\\tasks)\\[^\\]+\.(ps1|vbs|vbe|js|jse|wsf|hta)$'
  condition: host
falsepositives:
  - An administrator's own script
next_step: Collect the script. The run that opened it is one of run_times, not always the last.
---
title: SQL Server ran an intruder's command
id: 6e50d78b-7547-5f11-bfd0-4f4cac035264
description: The database server started a shell to learn who it is, fetch code or add an account. Its own jobs copy and list files.
author: Daubert
level: high
role: anchor
tags: [attack.execution, attack.t1059.003, attack.t1505.001]
logsource: {product: windows, category: process_creation}
detection:
  parent:
    ParentImage|endswith: '\sqlservr.exe'
  command:
    - Image_program: [downloader, mshta.exe, nltest.exe]
    - CommandLine|contains: ['certutil', 'bitsadmin', 'mshta', 'nltest', 'DownloadString', 'DownloadFile', 'whoami /priv', 'whoami /all']
    - CommandLine|re|i: '\bnet1?\s+(user|localgroup|group)\s|\s-e(nc\w*)?\s+[a-z0-9+/]{40}|://\d+\.\d+\.\d+\.\d+'
  condition: parent and command
falsepositives:
  - An administrator who tests xp_cmdshell
next_step: Find the SQL logon or the web request behind it.
