title: Boot protection weakened
id: 48257138-70d0-4f2c-9023-d89f9f920b3f
description: The boot settings were changed to allow unsigned drivers or to start in safe mode, where security tools do not run.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1553.006, attack.t1688]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\bcdedit.exe'
      CommandLine|re|i: 'testsigning\s+(on|yes)|nointegritychecks\s+(on|yes)|disable_integrity_checks|set\s.*safeboot'
    - Image|endswith: '\reg.exe'
      CommandLine|contains|all: ['add', '\SafeBoot\']
  condition: command
falsepositives:
  - Driver development
  - Troubleshooting
next_step: Check for new drivers and for services registered to start in safe mode.
---
title: Root certificate installed from the command line
id: f68e865b-4619-4058-9b19-389786a1d611
description: A new trusted root lets its holder intercept encrypted traffic and sign code that the host accepts.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1553.004]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\certutil.exe'
    CommandLine|contains|all: ['addstore', 'root']
  condition: command
falsepositives:
  - Company proxies
  - Development certificates
next_step: Identify the certificate and remove it if nobody owns it.
---
title: Trust in signatures or script scanning redirected
id: 8c5a7425-bdfd-4f22-90cb-6a58845a5c93
description: A library that checks signatures or scans scripts was replaced by a shell or a program in a writable folder.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.t1553.003, attack.t1685]
logsource: {product: windows, category: registry_set}
detection:
  value:
    TargetObject|contains:
      ['\CryptSIPDllVerifyIndirectData\', '\CryptSIPDllGetSignedDataMsg\', '\Providers\Trust\FinalPolicy\', '\AMSI\Providers\']
  by:
    - Image_program: [shell, script_host, reg.exe]
    - Image_under: [staging, scratch, '\Desktop\']
  condition: value and by
falsepositives:
  - Security products installed by script
next_step: Collect the library and restore the value.
---
title: Root certificate added by a shell or staged program
id: b283b7a4-1c91-4664-9cc9-c99f7e6dc801
description: A new authority is trusted for every signature and web site on this host.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.t1553.004]
logsource: {product: windows, category: registry_set}
detection:
  value:
    TargetObject|contains: '\SystemCertificates\Root\Certificates\'
    TargetObject|endswith: '\Blob'
  by:
    - Image_program: [script_host, reg.exe]
    - Image_under: [staging, scratch, '\Desktop\']
  condition: value and by
falsepositives:
  - Scripts that deploy the company's authority
next_step: Export the certificate and check its issuer.
---
title: System file's ownership or permissions taken
id: a9d37bcb-590c-4c34-a26d-bfca1970045e
description: A command took control of a protected Windows program, the step before replacing it.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1222.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: ['\takeown.exe', '\icacls.exe', '\cacls.exe']
    CommandLine|re|i: '\\system32\\[^\\]+\.(exe|dll)'
    CommandLine|contains: ['/f ', '/grant', '/setowner']
  condition: command
falsepositives:
  - An administrator repairing a damaged file
next_step: Compare the file's hash with a clean copy.
---
title: Program or script written to a hidden stream
id: 7608e6f1-9d33-4984-9f5e-6a6ff4d20e62
description: A file was given an alternate data stream that is named like a program or script.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.t1564.004]
logsource: {product: windows, category: create_stream_hash}
detection:
  stream:
    TargetFilename|contains: ':'
    TargetFilename|re|i: '\\[^\\:]+:[^\\:]+\.(exe|dll|ps1|vbs|js|bat|hta)$'
  condition: stream
falsepositives:
  - Backup tools that keep metadata in streams
next_step: Collect the stream.
---
title: File's ownership or permissions changed by a command
id: 15caa4d7-fbf7-5d21-922d-171c1bd18076
description: A command takes a file, grants rights on it or lifts its protection.
author: Daubert
level: informational
role: administration
tags: [attack.defense-impairment, attack.t1222.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|re|i: '\btakeown\S*\s|\bi?cacls\S*\s.*/(grant|setowner|deny|reset)|\battrib\S*\s+-[rhs]\s|SymlinkEvaluation\s+R2'
  condition: command
falsepositives:
  - Installers and administration
next_step: Check which file it is.
---
title: Mark of the web removed or avoided
id: a31e37e4-c58f-5dca-93b7-803da76aa6d4
description: A command unblocks a downloaded file, or mounts a disk image, whose files carry no mark.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1553.005]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form 'Unblock-File\s|Mount-DiskImage\s[^\n]*\.(iso|img)\b|Remove-Item\s[^\n]*Zone\.Identifier'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Installing a module or from an image
next_step: Find where the file came from.
---
title: Root certificate installed by a script
id: c9c6c497-2d40-55ad-9816-874f47b9fbf8
description: A script makes the host trust another certificate authority.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1553.004]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form '(Import-Certificate|Move-Item)\s[^\n]*Cert:\\\w+\\Root'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Installing the organisation's own authority
next_step: Check whose certificate it is.
