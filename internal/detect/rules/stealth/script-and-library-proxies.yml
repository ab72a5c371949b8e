title: Library run from a web folder
id: 4c4a286a-9601-449b-b216-4119047c142d
description: A program or library was run straight from a WebDAV address, so that nothing is saved to disk first.
author: Daubert
level: high
role: anchor
tags: [attack.stealth, attack.t1218.011, attack.t1105]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|contains: ['@SSL', '@80\', '@8080\', '\DavWWWRoot\']
    CommandLine|re|i: '\\\\[\w.-]+(@\w+)*\\.*\.(dll|hta|vbs|js|ps1|bat|cpl|scr)\b'
  runner:
    Image_program: [shell, script_host, loader, control.exe]
  filter_sharepoint:
    CommandLine|contains: '.sharepoint.com'
  condition: command and runner and not filter_sharepoint
falsepositives:
  - Tools run from an intranet WebDAV share
next_step: Search for the server and review the WebClient cache.
---
title: Help file or console opened from a download folder
id: b16ee209-491f-4afe-8453-79318952c80e
description: A compiled help file, console or ClickOnce link from outside was opened. Each can carry script that runs with the user's
  rights.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1218.001, attack.t1218.014]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\hh.exe'
      CommandLine_under: [staging, scratch, '\AppData\']
    - Image|endswith: '\hh.exe'
      CommandLine|contains: '-decompile'
    - Image|endswith: '\mmc.exe'
      CommandLine_under: [staging, scratch, '\Downloads\', '\AppData\Local\Temp\']
      CommandLine|contains|all: '.msc'
    - Image|endswith: '\mshta.exe'
      ParentImage_program: [shell, script_host]
      CommandLine|contains: '.hta'
      CommandLine|re|i: '\s"?[\w .-]+\.hta"?\s*$'
    - Image_program: [shell, script_host]
      CommandLine|contains: 'ms-appinstaller:'
  condition: command
falsepositives:
  - Manuals that came with downloaded software
next_step: Collect the file and review the child processes.
---
title: Mshta ran remote or inline script
id: 2ed0c1f3-0479-4c3e-b07e-93dcafc7f83c
description: Mshta was given a web address or script text, and runs it with the user's full rights outside the browser.
author: Daubert
level: high
role: anchor
tags: [attack.stealth, attack.execution, attack.t1218.005, attack.t1059.005]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\mshta.exe'
    CommandLine|re|i:
      - 'https?://[\w-]+\.'
      - '(javascript|vbscript|about):.*(powershell|GetObject|RegRead|eval\(|chr\()'
  condition: command
falsepositives:
  - Old intranet applications
next_step: Search for the address and review mshta's child processes.
---
title: HTML application run from a user-writable folder
id: 75540500-663b-4a78-90de-d99e71c9b6a1
description: An HTA file from a user's folders was opened. It runs as a program, not as a page.
author: Daubert
level: medium
precedence: -1
tags: [attack.stealth, attack.t1218.005]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\mshta.exe'
    CommandLine_under: writable
  condition: command
falsepositives:
  - Vendor setup screens
next_step: Read the file and review mshta's child processes.
---
title: Regsvr32 ran a scriptlet
id: 1874aec6-f2d0-4f00-83fd-ad4966363433
description: Regsvr32 was pointed at a scriptlet or a web address, which runs script inside a signed program.
author: Daubert
level: high
role: anchor
tags: [attack.stealth, attack.t1218.010]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains|all: ['scrobj', 'i:']
    - Image|endswith: '\regsvr32.exe'
      CommandLine|contains: ['http://', 'https://', '.sct']
  condition: command
falsepositives:
  - Old applications that register script components
next_step: Collect the scriptlet and review child processes and connections.
---
title: Library loaded from a staging folder or under a false extension
id: bea5289f-893b-497c-b1e7-cdc6bff75293
description: Rundll32 or regsvr32 loaded code from a scratch folder, a share or a file not named as a library.
author: Daubert
level: medium
precedence: -1
tags: [attack.stealth, attack.t1218.011, attack.t1218.010]
logsource: {product: windows, category: process_creation}
detection:
  loader:
    Image_program: loader
  odd:
    - CommandLine_under: [staging, scratch, download, '\AppData\Local\Temp\', '\AppData\Roaming\']
    - CommandLine|contains: ' \\\\'
    - CommandLine|re|i: ['\.(txt|dat|png|jpg|gif|log|bin|tmp|db|pdf)"?\s*,\s*[#\w]', '\\programdata\\[^\\]+\.\w+']
  filter_shell:
    CommandLine|contains:
      ['zzzzInvokeManagedCustomActionOutOfProc', 'OpenAs_RunDLL', 'ImageView_Fullscreen', 'PrintUIEntry', 'cryptext.dll', 'NotifyShims',
       'DelNodeRunDLL32', 'DavSetCookie']
  condition: loader and odd and not filter_shell
falsepositives:
  - Installers that work from a temporary folder
next_step: Collect the file and find what wrote it.
---
title: Rundll32 used to launch other content
id: eee29134-e9d4-40d2-88d9-befd9d1e63ff
description: Rundll32 called a Windows library function whose only effect is to start another program, script or setup file.
author: Daubert
level: medium
precedence: -1
tags: [attack.stealth, attack.t1218.011]
logsource: {product: windows, category: process_creation}
detection:
  program:
    Image|endswith: '\rundll32.exe'
  function:
    - CommandLine|contains:
        ['javascript:', 'vbscript:', 'RunHTMLApplication', 'LaunchINFSection', 'RegisterOCX', 'RouteTheCall', 'LaunchApplication',
         'ShellExec_RunDLL', 'OpenURL', 'FileProtocolHandler', 'PrintHTML', ' -sta ', 'SetupInfObjectInstallAction']
    - CommandLine|contains|all: ['InstallHinfSection', '\Users\']
  filter_link:
    CommandLine|re|i: 'FileProtocolHandler\s+"?(https?|mailto):'
  condition: program and function and not filter_link
falsepositives:
  - Applications that open links this way
next_step: Identify what the arguments point to.
---
title: Mshta ran a short script or an internal application
id: f7274228-6f3a-5013-a719-4bb5e22e3690
description: Mshta was given script on its command line, or an application on a share or an intranet host.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1218.005]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\mshta.exe'
    CommandLine|contains: ['http://', 'https://', 'javascript:', 'vbscript:', 'about:', ' \\\\']
  condition: command
falsepositives:
  - A batch file that shows a message or asks for elevation
  - An in-house application
next_step: Read the script, and see what mshta started.
