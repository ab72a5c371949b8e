title: Drive searched for keys, vaults or documents
id: 5a8d7efd-aefd-46a2-9d42-f2668a3ae0b9
description: A recursive search asked for private keys, password vaults or files named after passwords.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1552.004, attack.t1119, attack.t1083]
logsource: {product: windows, category: process_creation}
detection:
  search:
    CommandLine|contains: ['dir ', 'findstr', 'where ', 'Get-ChildItem', 'gci ']
    CommandLine|re|i: '\s(/s|/si|/r|-r|-recurse)\b'
  wanted:
    CommandLine|contains:
      ['.kdbx', 'id_rsa', '.ppk', '\*.pfx', '\*.pem', '\*pass', '\*cred', 'unattend.xml', 'sysprep.inf', 'Groups.xml', '.rdg']
  condition: search and wanted
falsepositives:
  - Audits for stray secrets
next_step: Find which of the files were then opened or copied.
---
title: Stored secrets read or copied by a command
id: 71e50d0d-8068-4a4e-beb4-e2ccad85da4a
description: A command reads or copies cloud keys, shell history, protected credential files or cached domain logons.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1552.001, attack.t1552.003, attack.t1555.004]
logsource: {product: windows, category: process_creation}
detection:
  store:
    CommandLine|contains:
      ['\.aws\credentials', '\.azure\', '\gcloud\credentials', 'ConsoleHost_history', '\Microsoft\Protect\', '\Microsoft\Credentials\',
       '\Panther\unattend', '\FileZilla\sitemanager', '\FileZilla\recentservers', 'confCons.xml', 'SECURITY\Cache',
       'SECURITY\Policy\Secrets']
    CommandLine|re|i: '\b(type|copy|xcopy|robocopy|findstr|more|cat|gc|get-content|copy-item|select-string|query|save|export)(\.exe)?"?\s'
  condition: store
falsepositives:
  - Users who move their own profile
next_step: Rotate the secrets that the file holds.
---
title: Private key opened by a credential theft tool or shell
id: 12eb8cc3-52b3-43ae-8d51-f259ee5dc4d0
description: The certificate log shows a script host or Mimikatz acquiring a certificate's private key.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1552.004]
logsource: {product: windows}
detection:
  key:
    Channel: 'Microsoft-Windows-CAPI2/Operational'
    EventID: 70
    EventAuxInfo_ProcessName|contains: ['mimikatz', 'SharpDPAPI', 'rundll32', 'wscript', 'mshta']
  condition: key
falsepositives:
  - Scripts that sign or authenticate with a certificate
next_step: Identify the certificate and revoke it if it was exported.
---
title: Files or registry searched for passwords
id: 9280e9d1-abc7-437e-a2c3-36171f76ee21
description: A command searches for stored passwords, for example in Group Policy preferences or unattended setup files.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1552.001, attack.t1552.002]
logsource: {product: windows, category: process_creation}
detection:
  files:
    - Image|endswith: '\findstr.exe'
      CommandLine|contains: ['cpassword', 'unattend']
    - Image|endswith: '\findstr.exe'
      CommandLine|re|i: '\s[-/]s\w*\s.*passw'
  registry:
    - Image|endswith: '\reg.exe'
      CommandLine|contains|all: ['query', '/f', 'passw']
    - Image|endswith: '\reg.exe'
      CommandLine|contains: ['DefaultPassword', '\SimonTatham\PuTTY\Sessions', '\WinVNC', '\WinSCP 2\Sessions']
  condition: files or registry
falsepositives:
  - An administrator or auditor looking for exposed secrets
next_step: Repeat the search to see what it found, and rotate those secrets.
---
title: Secrets or start-up folders reached over a share
id: 904aa66f-0f6b-4341-bc95-74176db5e5ca
description: A remote user opened another profile's credential files, or wrote into a Startup or task folder, through an administrative
  share.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1552.001, attack.t1080, attack.t1039]
logsource: {product: windows, service: security}
detection:
  share:
    EventID: 5145
    ShareName|re|i: '\\(admin|[a-z])\$$'
  file:
    - RelativeTargetName|contains:
        ['\Microsoft\Protect\', '\Microsoft\Credentials', '\Microsoft\Vault', '\Login Data', '\logins.json', '\key4.db', '.kdbx',
         '\unattend.xml', 'ConsoleHost_history']
    - RelativeTargetName|contains: ['\Programs\Startup\', 'System32\Tasks\', '\wwwroot\']
      AccessList|contains: '%%4417'
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: share and file and not filter_machine
falsepositives:
  - Profile migration and backup
next_step: Identify the source host and reset the credentials in those files.
---
title: Passwords or keys searched for by a script
id: 2efd03f4-e55c-5643-9e6b-d96326503ab9
description: A command or script searches files for passwords, lists stored credentials or exports private keys.
author: Daubert
level: low
role: administration
tags: [attack.credential-access, attack.t1552.001, attack.t1552.004]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['Export-PfxCertificate ', 'Export-AADIntADFS', 'crypto::certificates']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: &text_form
        - 'Select-String\s[^\n]*["''\s]passw|findstr\S*\s+/si\s+pass|(\bdir|Get-ChildItem)\s[^\n]*\\Microsoft\\Credentials'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    - {EventID: 4104, Path_under: [system, installed]}
    - {EventID: 4104, ScriptBlockText|contains: 'Export-ModuleMember'}
  condition: command_or_script and text and not filter_module
falsepositives:
  - An audit for stray secrets
  - Moving a certificate
next_step: Treat what it could find as known.
