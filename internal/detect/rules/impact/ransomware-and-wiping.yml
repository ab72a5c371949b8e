title: Disk or data wiped by a command
id: 535e1ede-ce17-4c55-8c97-ac058f5c3740
description: A command zeroes a file, formats a volume without asking or deletes a whole drive's files.
author: Daubert
level: medium
tags: [attack.impact, attack.t1485, attack.t1561.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\fsutil.exe'
      CommandLine|contains: 'setZeroData'
    - Image|endswith: '\cmd.exe'
      CommandLine|contains: ['del ', 'rd ', 'rmdir ']
      CommandLine|re|i: '\b(del|rd|rmdir)(\s+/\w)*\s+/s(\s+/\w)*\s+"?[a-z]:\\(\*(\.\w+|\.\*)?)?"?(\s|$)'
    - Image|endswith: '\cipher.exe'
      CommandLine|contains|windash: ' -w:'
    - Image|endswith: '\format.com'
      CommandLine|contains|all: ['/y', '/q']
    - Image_program: [shell, script_host]
      CommandLine|contains: 'PhysicalDrive0'
      CommandLine|re|i: 'write'
  condition: command
falsepositives:
  - Disk preparation scripts
next_step: Isolate the host and check its backups.
---
title: Antivirus detected ransomware
id: c0217f32-9cc9-4f33-88e7-e29af367fef1
description: Defender matched a ransomware family. Even a stopped sample means that someone could deliver it to this host.
author: Daubert
level: critical
role: anchor
tags: [attack.impact, attack.t1486]
logsource: {product: windows, category: antivirus}
detection:
  threat:
    - Signature|startswith: 'Ransom:'
    - Signature|contains: ['Ransomware', 'FileCoder', 'Behavior:Win32/Ransom']
  condition: threat
falsepositives:
  - A malware sample kept by an analyst
  - A ransom note restored from an old backup
next_step: Isolate the host, then check shares and other hosts for encrypted files and for the same path.
---
title: Ransom note written
id: c791d42a-68f7-4587-bb12-5a1753237089
name: ransom_note
author: Daubert
logsource: {product: windows, category: file_event}
detection:
  note:
    TargetFilename|endswith: ['.txt', '.hta', '.html']
    TargetFilename|re|i:
      - '\\[^\\]*(how[ _-]?to[ _-]?(decrypt|recover|restore)|(decrypt|restore|recover)[ _-]?(my|your)?[ _-]?files)[^\\]*$'
      - '\\[^\\]*(files[ _-]?(are[ _-]?)?encrypted|ransom[ _-]?note)[^\\]*$'
  condition: note
---
title: Ransom notes written in many folders
id: c3c67b6e-2992-4da4-8ce5-4f186bd81035
description: One program wrote files named like ransom notes in many places, so encryption was probably under way.
author: Daubert
level: critical
role: anchor
tags: [attack.impact, attack.t1486]
correlation:
  type: value_count
  rules: [ransom_note]
  group-by: [Image]
  timespan: 10m
  condition: {field: TargetFilename, gte: 10}
falsepositives:
  - Restoring a backup that holds old notes
next_step: Isolate the host, capture its memory before shutdown, and collect the writing program.
---
title: Disk encryption started with a password from the command line
id: 0c89bccb-038d-482e-9c3f-6fcd8fe3de73
description: BitLocker was turned on with a password, which some extortion crews use in place of their own encryptor.
author: Daubert
level: medium
role: administration
tags: [attack.impact, attack.t1486]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\manage-bde.exe'
      CommandLine|contains: ' -on '
      CommandLine|re|i: '\s-(pw|password)\b'
    - CommandLine|contains|all: ['Enable-BitLocker', '-PasswordProtector']
  condition: command
falsepositives:
  - An administrator encrypting a data drive
next_step: Secure the recovery key before the host restarts.
