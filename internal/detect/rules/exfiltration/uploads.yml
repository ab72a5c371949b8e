title: Data sent out from PowerShell
id: 5eaa49a3-4419-446e-a411-f8e8a82bb044
description: A script uploads a file, posts to a chat service, or runs what a DNS text record holds.
author: Daubert
level: medium
tags: [attack.exfiltration, attack.t1048.003, attack.t1041, attack.t1071.004]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  gate:
    - ScriptBlockText|contains: &gate ['UploadFile', '-InFile', 'api.telegram.org', 'discord.com/api/webhooks', '-Type TXT', 'q=txt']
    - Payload|contains: *gate
    - Data|contains: *gate
  text:
    - ScriptBlockText|re|i: &text
        ['\.UploadFile\(\s*["''](ftp|http)://', '(Invoke-WebRequest|Invoke-RestMethod|\biwr|\birm)\s[^\n]*http://[^\n]*-InFile\s',
         'api\.telegram\.org/bot|discord\.com/api/webhooks',
         '(\biex\b|Invoke-Expression)[^\n]*(-Type TXT|q=txt)|(-Type TXT|q=txt)[^\n]*(\biex\b|Invoke-Expression)']
    - Payload|re|i: *text
    - Data|re|i: *text
  condition: powershell and gate and text
falsepositives:
  - Scripts that deliver reports
next_step: Identify the file and the receiver.
---
title: Bulk transfer tool ran from a writable folder
id: 48c8db22-ee51-5720-bb05-2a3c92231bbf
description: A tool that copies whole folders to cloud storage ran from outside the installation folders. This does not show that anything
  was sent.
author: Daubert
level: medium
tags: [attack.exfiltration, attack.t1567.002]
logsource: {product: daubert, category: any_execution}
detection:
  tool:
    name: ['rclone.exe', 'megacmd.exe', 'megaclient.exe', 'megatools.exe', 'restic.exe']
    path_place: ['staging', 'scratch', 'temporary', 'download', 'windows', 'system']
  condition: tool
falsepositives:
  - An administrator's backup job
next_step: Look in SRUM for how many bytes it sent, and collect its configuration file.
---
title: Bulk transfer tool sent files out
id: 3815f39e-5509-4eeb-96ad-aa6983db4e68
description: A command-line tool was told to copy local files to remote storage.
author: Daubert
level: medium
tags: [attack.exfiltration, attack.t1567.002, attack.t1048]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\rclone.exe'
      CommandLine|contains: [' copy', ' sync', ' move']
    - CommandLine|contains|all: ['--transfers', '--multi-thread-streams']
    - Image|endswith: ['\megacmd.exe', '\mega-put.exe', '\megatools.exe']
    - Image|endswith: '\curl.exe'
      CommandLine|re: '\s(-T|--upload-file)\s|\s(-F|--data-binary)\s+"?(\w+=)?@'
    - CommandLine|contains: '.UploadFile('
  condition: command
falsepositives:
  - Backup jobs
  - Developers uploading builds
next_step: Read the tool's configuration for the destination and check network volumes.
---
title: Data posted or mailed by a script
id: bf802a02-a566-5243-ba6a-87a117b0f065
description: A script posts data to a web server, uploads a file or mails an attachment.
author: Daubert
level: low
role: administration
tags: [attack.exfiltration, attack.t1048.003, attack.t1567]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - 'Invoke-(WebRequest|RestMethod)\s[^\n]*-Method\s+"?(POST|PUT)|Send-MailMessage\s[^\n]*-Attachments|\.UploadFile\('
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Reporting and monitoring scripts
next_step: Check whose the address is, and what was sent.
