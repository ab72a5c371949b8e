title: Antivirus detected a credential theft tool
id: 8b1297d3-448a-4160-9f97-4b3fdb2f9318
description: Defender matched a tool or command that reads passwords and hashes. The detection alone does not show that any were taken.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.t1003.001, attack.t1003]
logsource: {product: windows, category: antivirus}
detection:
  threat:
    - Signature|contains:
        ['Mimikatz', 'Mikatz', 'Lsass', 'LaZagne', 'PWDump', 'Rubeus', 'Kekeo', 'Kerberoast', 'Wincred', 'SecretsDump', 'CredDump',
         'SamDump', 'RegistryExfil', 'Dumpert', 'NanoDump', 'PassView', 'PWS:', 'Stealer']
    - Filename|contains: ['mimikatz', 'sekurlsa', 'lazagne', 'pwdump', 'lsass.dmp']
  condition: threat
falsepositives:
  - An authorised penetration test
  - A password recovery utility used by support staff
next_step: Check the action that Defender took and whether the tool ran before it; if so, reset every account logged on to the host.
---
title: Mimikatz command on a command line
id: bbf81d41-2db9-4e66-989f-55d9f87f6e4e
description: A process was given Mimikatz module syntax, which reads or forges passwords, hashes and tickets whatever the program is called.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.t1003.001, attack.t1003]
logsource: {product: windows, category: process_creation}
detection:
  module:
    CommandLine|contains:
      ['sekurlsa::', 'lsadump::', 'kerberos::ptt', 'kerberos::golden', 'kerberos::list', 'kerberos::ptc', 'privilege::debug',
       'token::elevate', 'dpapi::masterkey', 'dpapi::cred', 'dpapi::chrome', 'vault::cred', 'misc::skeleton', 'misc::memssp',
       'misc::printnightmare', 'crypto::certificates', 'event::drop']
  filter_only_scheduled:
    Image|endswith: ['\at.exe', '\schtasks.exe', '\reg.exe']
  condition: module and not filter_only_scheduled
falsepositives:
  - An authorised penetration test
next_step: Treat every account logged on to the host as exposed until the output is found, and trace the parent process.
---
title: Credential theft tool started
id: 901d7ce1-1042-4535-892c-74c1d0c806ea
description: The name or version details of the program belong to a public tool for stealing passwords, hashes or tickets.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.t1003]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|re|i:
        - '\\(mimikatz|mimidogz|safetykatz|sharpkatz|pypykatz|kekeo|rubeus|lazagne|nanodump|dumpert|outflank-dumpert)[^\\]*\.exe$'
        - '\\(ppldump|sharpdump|sharpdpapi|sharpchrome|pwdump|fgdump|gsecdump|quarkspwdump|secretsdump)[^\\]*\.exe$'
        - '\\(handlekatz|createminidump|inveigh|kerbrute|certipy|whisker|krbrelay|petitpotam|spoolsample|ntlmrelayx)[^\\]*\.exe$'
    - Image|endswith: ['\wce.exe', '\wce64.exe']
    - OriginalFileName: ['mimikatz.exe', 'rubeus.exe', 'safetykatz.exe', 'sharpdpapi.exe', 'sharpdump.exe', 'inveigh.exe', 'kekeo.exe']
    - Company|contains: 'gentilkiwi'
  condition: tool
falsepositives:
  - An authorised penetration test
next_step: Collect the program and its output files, and reset the accounts that were logged on.
---
title: Credential theft tool named on a command line
id: 5d2c2475-01dd-4ba8-8263-ff69dbeb3fe1
description: A command names a public credential theft tool or its service. That shows intent or staging, not that the tool ran.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003]
logsource: {product: windows, category: process_creation}
detection:
  name:
    CommandLine|contains:
      ['mimikatz', 'mimilib', 'mimidrv', 'wceservice', 'wceaux', 'lazagne', 'pwdump', 'gsecdump', 'secretsdump', 'nanodump', 'safetykatz',
       'pypykatz', 'rubeus.exe']
  condition: name
falsepositives:
  - An analyst searching for these names
  - An authorised penetration test
next_step: Look for the named file on disk and in Prefetch before concluding that it ran.
---
title: Credential theft tool was on the host
id: c1ff0f5b-f861-51b2-9715-5f533041ff74
description: A file bears the name of a tool that steals passwords. This shows that it was there, not that it ran.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.resource-development, attack.t1003, attack.t1588.002]
outcome: dropped
logsource: {product: daubert, category: any_file}
detection:
  tool:
    name|startswith:
      ['mimikatz', 'mimidrv', 'mimilib', 'safetykatz', 'sharpkatz', 'pypykatz', 'kekeo', 'rubeus', 'lazagne', 'nanodump',
       'outflank-dumpert', 'ppldump', 'sharpdpapi', 'pwdump', 'fgdump', 'gsecdump', 'quarkspwdump', 'secretsdump', 'inveigh', 'kerbrute',
       'invoke-mimikatz', 'invoke-kerberoast', 'webbrowserpassview', 'mailpv', 'netpass']
    name|endswith: ['.exe', '.dll', '.sys', '.ps1', '.bat', '.zip', '.7z', '.rar']
  condition: tool
falsepositives:
  - An authorised penetration test
  - An analyst's own collection of tools
next_step: Check Prefetch and the process events for whether it ran.
---
title: Service of a credential theft tool installed
id: e5efd08c-e3a4-4628-9fc7-3e68bd09d397
description: The service or driver belongs to Mimikatz or another hash dumper.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.persistence, attack.t1003, attack.t1543.003]
logsource: {product: windows}
detection:
  install:
    - Channel: 'System'
      Provider_Name: 'Service Control Manager'
      EventID: 7045
    - Channel: 'Security'
      EventID: 4697
  name:
    ServiceName|contains: ['mimidrv', 'mimikatz', 'wceservice', 'pwdump', 'gsecdump', 'cachedump', 'fgexec', 'KrbSCM']
  condition: install and name
falsepositives:
  - An authorised penetration test
next_step: Reset the accounts that were logged on and collect the service's file.
---
title: Credential theft script in PowerShell
id: 42074177-9bec-49ea-b344-1f8526508ba3
description: PowerShell handled code from a public credential theft module, or code that dumps LSASS.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.execution, attack.t1003.001, attack.t1558.003, attack.t1059.001]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  name:
    - ScriptBlockText|contains: &name
        ['Invoke-Mimikatz', 'sekurlsa::', 'lsadump::', 'Out-Minidump', 'Invoke-Kerberoast', 'Invoke-DCSync', 'Invoke-WCMDump',
         'Invoke-NinjaCopy', 'Invoke-PowerDump', 'Get-PassHashes', 'Invoke-Inveigh', 'Invoke-Rubeus', 'Get-VaultCredential',
         'Get-Keystrokes', 'DomainPasswordSpray', 'Invoke-SessionGopher']
    - Payload|contains: *name
    - Data|contains: *name
  dump:
    - ScriptBlockText|contains|all: &dump ['MiniDumpWriteDump', 'lsass']
    - Payload|contains|all: *dump
    - Data|contains|all: *dump
  filter_product: # security products' own scripts name what they look for
    Path_under: installed
  condition: powershell and (name or dump) and not filter_product
falsepositives:
  - An authorised penetration test
  - A security script that lists these names
next_step: Read the whole script block and reset the accounts that were logged on.
---
title: Password or privilege audit script in PowerShell
id: 9677bc70-f8fb-5757-b2ba-651da11beb18
description: The script reads password hashes or stored passwords, or looks for ways to gain rights. Auditors use it too.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003.006, attack.t1552.006]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['Get-ADReplAccount', 'Get-GPPPassword', 'Invoke-AllChecks']
    - ScriptBlockText|contains: *text
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - A password or hardening audit
next_step: Ask whether an audit was planned, and find its output.
