title: Transfer or administration tool run under another name
id: 4924879b-aea3-4084-a067-80530d5b14e5
description: A transfer, registry or dump tool carries another file name than it was built with, which defeats checks by name.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1036.003]
logsource: {product: windows, category: process_creation}
detection:
  original:
    OriginalFileName:
      ['curl.exe', 'ftp.exe', 'reg.exe', 'sc.exe', 'netsh.exe', 'nltest.exe', 'msbuild.exe', 'installutil.exe', 'cmstp.exe',
       'esentutl.exe', 'vssadmin.exe', 'wevtutil.exe', 'finger.exe', 'ntdsutil.exe', 'msdt.exe', 'plink', 'autoit3.exe']
  filter_own_name:
    - Image|endswith:
        ['\curl.exe', '\ftp.exe', '\reg.exe', '\sc.exe', '\netsh.exe', '\nltest.exe', '\msbuild.exe', '\installutil.exe', '\cmstp.exe',
         '\esentutl.exe', '\vssadmin.exe', '\wevtutil.exe', '\finger.exe', '\ntdsutil.exe', '\msdt.exe', '\plink.exe', '\autoit3.exe',
         '\autoit3_x64.exe']
    - Image_under: installed
  condition: original and not filter_own_name
falsepositives:
  - Products that bundle a tool under their own name
next_step: Hash the file and read its command line.
---
title: System program's name used outside the Windows folder
id: 13d9f19f-1fbc-4851-9f65-e14ed23777a5
description: A program carries the name of a core Windows process but ran from somewhere else, to pass unnoticed in a process list.
author: Daubert
level: high
role: anchor
tags: [attack.stealth, attack.t1036.005]
logsource: {product: windows, category: process_creation}
detection:
  name:
    Image|endswith:
      ['\svchost.exe', '\lsass.exe', '\csrss.exe', '\smss.exe', '\services.exe', '\winlogon.exe', '\wininit.exe', '\spoolsv.exe',
       '\taskhostw.exe', '\taskhost.exe', '\dllhost.exe', '\conhost.exe', '\rundll32.exe', '\lsm.exe', '\wmiprvse.exe',
       '\runtimebroker.exe', '\sihost.exe', '\dwm.exe', '\ctfmon.exe', '\wermgr.exe']
  filter_home:
    - Image|re|i:
        - '^(\\\\\?\\|\\\?\?\\)?([a-z]:\\win(dows|nt)|\\systemroot|\\device\\harddiskvolume\d+\\windows)\\(system32|syswow64|winsxs)\\'
    - Image|contains: ['\$WINDOWS.~BT\', '\SoftwareDistribution\', ':\Program Files']
  filter_servicing:
    Image|contains: [':\$WinREAgent\', ':\Windows\CbsTemp\', ':\Windows\UUS\', '\Docker\windowsfilter\']
  condition: name and not filter_home and not filter_servicing
falsepositives:
  - A Windows image mounted or being upgraded
next_step: Collect the file and find what wrote and started it.
---
title: Program with a deceptive name
id: 3d44a15a-10bd-43b4-a204-19a9229bbe2c
description: The program's name imitates a document or misspells a Windows process.
author: Daubert
level: high
tags: [attack.stealth, attack.t1036.007, attack.t1036.002]
logsource: {product: windows, category: process_creation}
detection:
  name:
    Image|re|i:
      - '\.(pdf|docx?|xlsx?|pptx?|rtf|txt|jpe?g|png)\s*\.(exe|scr|com|pif)$'
      - '\x{202e}'
      - '\\(svch0st|scvhost|svhost|svchosts|svchost32|lsasss|lssas|1sass|csrs|expl0rer|rundl132|winlogin)\.exe$'
  condition: name
falsepositives:
  - A file renamed by mistake
next_step: Collect the file and find where it came from.
---
title: Windows tool run under another name
id: d402282f-61d2-4c80-8db4-4689e713b7c3
description: The version details show a shell or administration tool, but the file has been renamed so that name-based controls miss it.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1036.003]
logsource: {product: windows, category: process_creation}
detection:
  original:
    - OriginalFileName:
        ['cmd.exe', 'powershell.exe', 'wscript.exe', 'cscript.exe', 'mshta.exe', 'rundll32.exe', 'regsvr32.exe', 'certutil.exe',
         'bitsadmin.exe', 'wmic.exe', 'schtasks.exe', 'net.exe', 'whoami.exe', 'adfind.exe', 'rclone.exe']
    - OriginalFileName: 'procdump'
  filter_own_name:
    Image|endswith:
      ['\cmd.exe', '\powershell.exe', '\wscript.exe', '\cscript.exe', '\mshta.exe', '\rundll32.exe', '\regsvr32.exe', '\certutil.exe',
       '\bitsadmin.exe', '\wmic.exe', '\schtasks.exe', '\net.exe', '\whoami.exe', '\adfind.exe', '\rclone.exe', '\procdump.exe',
       '\procdump64.exe', '\procdump64a.exe']
  condition: original and not filter_own_name
falsepositives:
  - Applications that bundle a renamed copy
next_step: Read the command line as that tool's and find who made the copy.
---
title: Core process started by the wrong parent
id: 47821560-b031-4e4e-9703-79e951b87a98
description: A Windows process that always has the same parent was started by something else, which suggests hollowing or a spoofed parent.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1036.005, attack.t1134.004]
logsource: {product: windows, category: process_creation}
detection:
  child:
    Image|endswith: ['\svchost.exe', '\lsass.exe', '\services.exe', '\wininit.exe']
    ParentImage|endswith: '.exe'
  filter_usual:
    ParentImage|endswith:
      ['\services.exe', '\wininit.exe', '\smss.exe', '\msmpeng.exe', '\mrt.exe', '\svchost.exe', '\rpcnet.exe', '\tiworker.exe',
       '\ngen.exe']
  condition: child and not filter_usual
falsepositives:
  - Security products that start helpers
  - A reused process id in the log
next_step: Examine the parent and the child's memory.
---
title: Core Windows process runs from the wrong folder
id: ba21745c-8fbf-5b17-a748-b37f3f6d0d08
description: The kernel's own record gives a folder where Windows keeps no such program.
author: Daubert
level: high
role: anchor
tags: [attack.stealth, attack.t1036.005]
logsource: {product: daubert, category: memory_process}
detection:
  process: {path_masquerade: 'true'}
  condition: process
falsepositives:
  - A product that names its own program so
next_step: Take the file from the disk or the image, and check its signature.
