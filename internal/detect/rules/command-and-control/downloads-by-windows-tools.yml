title: Program or script fetched with curl or wget
id: 3d5515a0-e58f-4d8e-b12b-0735d5f7ee49
description: A web client saved something executable into a scratch folder, or fetched it from a bare address.
author: Daubert
level: medium
role: administration
tags: [attack.command-and-control, attack.t1105]
logsource: {product: windows, category: process_creation}
detection:
  client:
    Image|endswith: ['\curl.exe', '\wget.exe']
    CommandLine|re|i: '\.(exe|dll|ps1|bat|vbs|hta|msi)\b.*\.(exe|dll|ps1|bat|vbs|hta|msi)\b'
  odd:
    - CommandLine_under: [staging, scratch, '\ProgramData\', '\Windows\Temp\']
    - CommandLine|re|i: '://\d+\.\d+\.\d+\.\d+'
  condition: client and odd
falsepositives:
  - Installation scripts
next_step: Collect the file and check whether it ran.
---
title: File downloaded with a built-in Windows tool
id: 0df61e0f-28af-4e5f-b46d-cd99b1aee334
description: A signed Windows program that is not meant for downloading was given a web address, to slip past controls.
author: Daubert
level: high
tags: [attack.command-and-control, attack.t1105]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|endswith: '\certutil.exe'
      CommandLine|contains: ['urlcache', 'verifyctl']
    - Image|endswith: ['\desktopimgdownldr.exe', '\imewdbld.exe', '\certoc.exe', '\configsecuritypolicy.exe']
    - Image|endswith: '\certreq.exe'
      CommandLine|contains|windash: '-Post'
    - Image|endswith: '\mpcmdrun.exe'
      CommandLine|contains: 'DownloadFile'
    - OriginalFileName: 'certutil.exe'
      CommandLine|contains: 'urlcache'
  address:
    CommandLine|contains: ['http://', 'https://', 'ftp://']
  filter_revocation:
    CommandLine|contains: ['.crl', '.crt', '.cer']
  condition: tool and address and not filter_revocation
falsepositives:
  - An administrator's improvised download
next_step: Collect the destination file and search other hosts for the address.
---
title: BITS used from the command line to fetch or run a file
id: 6aff54eb-c2ec-4e18-adc1-241143103829
description: A background transfer job was created by hand. Such jobs survive restarts and can start a program when they finish.
author: Daubert
level: medium
role: administration
tags: [attack.command-and-control, attack.persistence, attack.t1105, attack.t1197]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\bitsadmin.exe'
      CommandLine|contains: ['/transfer', '/addfile', '/SetNotifyCmdLine']
    - CommandLine|contains: 'Start-BitsTransfer'
  condition: command
falsepositives:
  - Scripts that copy large files
next_step: Read the job's address and destination in the BITS log.
---
title: BITS transfer of a script or from a throwaway site
id: 83fa7646-320b-448b-b592-b159b34ab68c
description: A background transfer fetched a script, copied a local program, or used a paste site, a tunnel or a code-sharing address.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.persistence, attack.t1105, attack.t1197]
logsource: {product: windows, service: bits-client}
detection:
  transfer:
    EventID: 59
  address:
    - url_mentions: throwaway_site
    - url|contains: ['githubusercontent.com', '/wp-content/']
    - url|re|i: '^[a-z]:\\.*\.exe$'
    - url_extension: [script, '.scr', '.sct']
  condition: transfer and address
falsepositives:
  - Deployment scripts that fetch from code-sharing sites
next_step: Collect the destination file and search other hosts for the address.
---
title: Old network client used to fetch commands
id: 5734ce7b-e2d3-4375-88ef-24544ec6e4ab
description: Finger, TFTP or a scripted FTP session was used. These are hardly needed today, and few proxies watch them.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1105, attack.t1071.002]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\finger.exe'
      CommandLine|contains: '@'
    - Image|endswith: '\tftp.exe'
      CommandLine|contains: [' get ', ' put ']
    - Image|endswith: '\ftp.exe'
      CommandLine|contains|windash: '-s:'
      CommandLine_under: writable
    - CommandLine|contains|all: ['echo', 'ftp', '-s:']
    - CommandLine|contains|all: ['/dev/tcp/']
      Image|endswith: ['\bash.exe', '\wsl.exe']
    - Image|endswith: ['\bash.exe', '\wsl.exe']
      CommandLine|contains|all: ['socat', 'exec:']
  condition: command
falsepositives:
  - Legacy file transfer jobs
next_step: Search for the server and collect what was fetched.
---
title: Windows tool with no need of the web given an address
id: b7fa782f-f39f-4536-ad21-0ff36f338d54
description: A Microsoft program that works on local files was handed a web address. Many of them fetch it, which hides the download behind
  a trusted name.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1105, attack.t1218]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|endswith:
        ['\ieexec.exe', '\installutil.exe', '\presentationhost.exe', '\ngen.exe', '\xwizard.exe', '\datasvcutil.exe',
         '\gfxdownloadwrapper.exe', '\msoxmled.exe', '\ecmangen.exe', '\vslaunchbrowser.exe', '\devinit.exe', '\certutil.exe',
         '\cmdl32.exe', '\regasm.exe', '\msbuild.exe', '\mmc.exe', '\wmic.exe', '\control.exe', '\replace.exe', '\expand.exe',
         '\extrac32.exe', '\esentutl.exe', '\findstr.exe', '\xsd.exe']
    - Image|endswith: '\rundll32.exe'
      CommandLine|contains: ['ImageView_Fullscreen', 'GenerateTypeLib']
    - Image|endswith: '\msiexec.exe'
      CommandLine|contains: 'TRANSFORMS='
  address:
    CommandLine|contains: ['http://', 'https://', 'ftp://']
    CommandLine|re|i:
      - '(\.exe"?|^\w+|-url|fullscreen|typelib)\s+"?(https?|ftp)://|(/z|/uri:|transforms="?|-i |/open |\sopen )(https?|ftp)://'
  condition: tool and address
falsepositives:
  - Developer tools pointed at a web service
next_step: Search for the address and look for the file in the INetCache folder.
---
title: Office program told to fetch a program or script
id: 8d70bb9b-7b6b-4b07-99a7-5e414f18b6d3
description: An Office program was started from a shell with a web address, and saves whatever is there into its cache.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1105, attack.t1221]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image_program: [macro_host, msaccess.exe, mspub.exe, visio.exe, winproj.exe, outlook.exe, protocolhandler.exe, msohtmed.exe]
    ParentImage_program: [shell, script_host]
    CommandLine|contains: ['http://', 'https://', 'ftp://']
  filter_sharepoint:
    CommandLine|contains: '.sharepoint.com/'
  condition: command and not filter_sharepoint
falsepositives:
  - Scripts that open documents on SharePoint
next_step: Search for the address and look for the file in the INetCache folder.
---
title: Program copied with a tool that is not meant for it
id: b9f19fa0-b1e7-4140-babd-90d8c75e74c0
description: A printing, packing or database tool moved a program or reached into a share, as is done to avoid the usual copy commands.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1105, attack.t1570]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith:
        ['\esentutl.exe', '\extrac32.exe', '\expand.exe', '\replace.exe', '\print.exe', '\diantz.exe', '\makecab.exe', '\printbrm.exe',
         '\findstr.exe']
      CommandLine|contains: [' \\\\', '"\\\\']
      CommandLine|re|i: '\.(exe|dll|bat|ps1|vbs)\b'
    - Image|endswith: '\print.exe'
      CommandLine|contains|windash: '-D:'
      CommandLine|contains: ['.exe', '.dll', '.dit', '\config\']
      CommandLine|re|i: '[-/]d:\S+\.\w+\s'
    - Image|endswith: '\esentutl.exe'
      CommandLine|contains|windash: ' -y '
      CommandLine|re|i: '\s[-/]y\s.*\.(exe|dll|vbs|ps1|bat)\b'
    - Image|endswith: '\extrac32.exe'
      CommandLine|contains|windash: ' -C '
    - Image|endswith: '\bcp.exe'
      CommandLine|contains: ' queryout '
      CommandLine|re|i: 'queryout\s.*\.(exe|dll|ps1|bat)\b'
    - Image|endswith: '\colorcpl.exe'
      CommandLine|re|i: 'colorcpl\S*\s+\S.*\.(exe|dll|txt)\b'
  condition: command
falsepositives:
  - Driver packages unpacked from a share
next_step: Collect the source and the destination file.
---
title: BITS job in the queue uses a bare address or a throwaway site
id: 713d7a8c-be2a-4b7b-b1ab-b3851ad72c88
description: A background transfer names its server only by address, or uses a paste site or a tunnel.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1105, attack.t1197]
logsource: {product: daubert, category: bits_job}
detection:
  address:
    - url|re|i: '^https?://(\d+\.\d+\.\d+\.\d+|\[[\da-f:]+\])(:\d+)?/'
    - url_mentions: throwaway_site
  filter_update_cache:
    url|re|i: '^https?://[^/]+/(filestreamingservice|data/[\da-f]{16}|Content/[\da-f]{2}|(NOCERT_)?SMS_\w+\$?|CCM_\w+|[cd]/msdownload)/'
  condition: address and not filter_update_cache
falsepositives:
  - Internal update servers that are set up by address
next_step: Collect the file and its temporary copy, and search other hosts for the address.
