title: Antivirus detected a downloader
id: 8479acf6-8258-457f-9014-3bad9bd2674f
description: Defender matched a file or command whose job is to fetch more malware.
author: Daubert
level: high
precedence: -1
tags: [attack.command-and-control, attack.t1105]
logsource: {product: windows, category: antivirus}
detection:
  threat:
    - Signature|contains: ['Downloader', 'Dropper', 'Donoff']
    - Filename|re|i: 'CmdLine:.*(urlcache|/transfer|downloadstring|downloadfile|https?://)'
  condition: threat
falsepositives:
  - A malicious attachment that was saved and never opened
next_step: Take the address and destination from the detection and check whether the destination file exists or ran.
---
title: Service process wrote a program or script
id: df9d8b26-0737-4400-b49c-fdd8e275e2b9
description: A database, system service or Windows utility that has no reason to write code left some on disk.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1105, attack.t1190]
logsource: {product: windows, category: file_event}
detection:
  write:
    Image|endswith:
      ['\sqlservr.exe', '\lsass.exe', '\dns.exe', '\finger.exe', '\esentutl.exe', '\desktopimgdownldr.exe', '\certoc.exe', '\ftp.exe',
       '\tftp.exe', '\wmic.exe']
    TargetFilename_extension: [binary, script]
  filter_native_code:
    TargetFilename|contains: '\xtp\'
  condition: write and not filter_native_code
falsepositives:
  - Database deployment scripts
next_step: Collect the file and find the request that caused it.
---
title: Program or script dropped by an Office program or script host
id: 00bfc765-660b-4e5f-9d0b-cbcbc8af3d13
description: A document viewer or script host wrote something executable into a user-writable folder.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.execution, attack.t1105, attack.t1204.002]
outcome: dropped
logsource: {product: windows, category: file_event}
detection:
  writer:
    Image_program: [script_host, macro_host, eqnedt32.exe, certutil.exe, regsvr32.exe, acrord32.exe, hh.exe]
  file:
    TargetFilename_extension: [binary, script, '.sct']
    TargetFilename_under: writable
  filter_cache:
    TargetFilename|contains: '\assembly\'
  condition: writer and file and not filter_cache
falsepositives:
  - Add-in updates
  - Administrators' scripts
next_step: Collect the file and check whether it ran.
---
title: PowerShell command downloads a file
id: 28d8c9b6-2155-4eb4-8f07-b3427ce4cd7e
description: A command line uses PowerShell to fetch something from the network.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.execution, attack.t1105, attack.t1059.001]
logsource: {product: windows, category: process_creation}
detection:
  fetch:
    - CommandLine|contains: ['.DownloadFile', '.DownloadString', '.DownloadData']
    - CommandLine|contains: ['Invoke-WebRequest', 'iwr ', 'Invoke-RestMethod', 'irm ']
      CommandLine|re|i: '\s-o(utf\w*)?\s|\biex\b'
  condition: fetch
falsepositives:
  - Installation and update scripts
next_step: Collect the destination file and check the address.
---
title: Script or program downloaded from a bare address or throwaway site
id: 40e4277b-2c21-547e-99d1-92ded55344f9
description: A browser fetched code from a public IP address, a paste site, a tunnel or an anonymous file host.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.initial-access, attack.t1105, attack.t1189]
logsource: {product: daubert, category: browser}
detection:
  download:
    type: 'download'
    name_extension: [binary, script, '.msi', '.js', '.lnk', '.iso']
  site:
    - url|re: '^\w+://\d+\.\d+\.\d+\.\d+[:/]'
    - url|re|i|expand: '^\w+://([^/]*%throwaway_site%|([^/]*\.)?file\.io)[:/]'
  filter_private:
    url|re: '^\w+://(10|127|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))\.'
  condition: download and site and not filter_private
falsepositives:
  - A file that a colleague shared that way
next_step: Check Prefetch for whether the file ran, and search other hosts for the address.
---
title: Program fetched into a staging folder in PowerShell
id: 28e99598-0751-4713-9d06-ccd9fd17b57f
description: A script downloads a program or script from a bare address, or into a folder that intruders stage tools in.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1105]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  gate:
    - ScriptBlockText|contains: &gate ['DownloadFile', '-OutFile']
    - Payload|contains: *gate
    - Data|contains: *gate
  text:
    - ScriptBlockText|re|i|expand: &text
        ['(DownloadFile|Invoke-WebRequest|\biwr|\bwget|\bcurl)[^\n]*https?://\d+\.\d+\.\d+\.\d+[^\n]*\.(exe|dll|ps1|bat|vbs|hta)\b',
         '(DownloadFile|-OutFile)[^\n]*(%staging%|\$env:public\\)[^\n]*\.(exe|dll|ps1|bat|vbs|hta)\b']
    - Payload|re|i|expand: *text
    - Data|re|i|expand: *text
  condition: powershell and gate and text
falsepositives:
  - Administrators who fetch an installer
next_step: Collect the file and search for the address.
---
title: File downloaded or copied in by a script
id: 152369df-3c6a-5369-ae74-6fa19a1806b3
description: A command or script saves a file from the web, or copies one over SSH.
author: Daubert
level: low
role: administration
tags: [attack.command-and-control, attack.t1105]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text '.DownloadFile('
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: &text_form '(Invoke-WebRequest|\biwr)\s[^\n]*-OutFile\s'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: '\b(p?scp|sftp)(\.exe)?"?\s.*@\S+:|certutil\S*\s.*-urlcache\s.*http'
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and not filter_module
falsepositives:
  - Installation and update scripts
next_step: Check whose the address is, and whether the file ran.
