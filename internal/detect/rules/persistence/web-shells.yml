title: Antivirus detected a web shell
id: c3b6b6f8-3e18-496e-8185-9d539ab8a2ad
description: Defender matched a server-side script that gives remote control through the web server.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.t1505.003]
logsource: {product: windows, category: antivirus}
detection:
  threat:
    - Signature|contains:
        ['WebShell', 'Chopper', 'Backdoor:ASP', 'Backdoor:PHP', 'Backdoor:JSP', 'Backdoor:Java', 'Behinder', 'Godzilla', 'IISExchgDrop']
    - Filename|contains: ['\wwwroot\', '\HttpProxy\', '\htdocs\']
  condition: threat
falsepositives:
  - A security tester's collection of samples
  - A backup of a site that was compromised earlier
next_step: Search the web server's logs for requests to the file and for the request that created it.
---
title: Archive unpacked into a web server's folder
id: 6184c9a2-b8b4-43b8-89da-ae9a8dc75463
description: An archiver was told to put server-side scripts or password-protected content where the web server serves it. This is how web
  shells are planted.
author: Daubert
level: high
tags: [attack.persistence, attack.t1505.003]
outcome: dropped
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|endswith: ['\7z.exe', '\7za.exe', '\7zr.exe', '\rar.exe', '\unrar.exe', '\winrar.exe', '\tar.exe', '\expand.exe']
    - OriginalFileName: ['7z.exe', '7za.exe']
  place:
    CommandLine|contains: ['\inetpub\', '\wwwroot', '\htdocs', '\webapps']
  content:
    CommandLine|contains: ['.asp', '.ashx', '.jsp', '.php', ' -p']
  condition: tool and place and content
falsepositives:
  - A manual site deployment
next_step: Read the files and search the web server's logs for requests to them.
---
title: Web server started a shell
id: 883a3add-40b6-4cf0-97fc-eca7c7994836
description: A web server process ran a command interpreter or a discovery tool. This is what a web shell or an exploit looks like.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.initial-access, attack.t1505.003, attack.t1190]
logsource: {product: windows, category: process_creation}
detection:
  server:
    - ParentImage_program: web_server
    - ParentImage|re|i: '\\tomcat\d*w?\.exe$'
  child:
    Image_program: [shell, script_host, downloader, survey, wmic.exe, schtasks.exe]
  shell:
    Image|endswith: '\cmd.exe'
  helper: # the whole command is one of the programs that web applications call
    CommandLine|re|i:
      - '/c[\s"]+([a-z]:\\[^"&|]*\\)?(git|magick|convert|gswin\w+|ffmpeg|ffprobe|wkhtmlto\w+|pdfto\w+|soffice)(\.exe)?[\s"][^&|]*(2>&1)?"*$'
      - '/c[\s"]+([a-z]:\\[^"&|]*\\)?(rotatelogs|php-cgi|sendmail|mysqldump|mode|stty)(\.exe)?([\s"][^&|]*(2>&1)?"*)?$'
  condition: server and child and not (shell and helper)
falsepositives:
  - Web applications that call command-line tools
next_step: Match the time with the web server's log to find the page and the client.
---
title: Archiver or downloader touched a script in a web server's folder
id: 629d9715-fe8d-5bae-a12b-e125c6ad11d5
description: A program that unpacks or fetches files opened a server-side script under a web root. Web shells arrive this way.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1505.003]
outcome: dropped
logsource: {product: daubert, category: prefetch}
detection:
  tool:
    name: ['7z.exe', '7za.exe', 'rar.exe', 'unrar.exe', 'tar.exe', 'expand.exe', 'certutil.exe', 'curl.exe', 'wget.exe', 'bitsadmin.exe']
    filenames|re|i: '\\(inetpub\\wwwroot|htdocs|webapps\\root|owa\\auth)\\([^\\]+\\)?[^\\]+\.(aspx?|ashx|jspx?|php)$'
  condition: tool
falsepositives:
  - A deployment or backup of the site
next_step: Collect the script and search the web server's logs for requests to it.
---
title: Server-side script lies where a web server keeps none
id: 62bae9fb-a1b8-5f54-a669-bf2828a3b129
description: aspnet_client holds only files for browsers. A script there is almost always a web shell.
author: Daubert
level: high
tags: [attack.persistence, attack.t1505.003]
outcome: dropped
logsource: {product: daubert, category: any_file}
detection:
  file:
    path|contains: '\aspnet_client\'
    name|endswith: ['.aspx', '.ashx', '.asmx', '.asp']
  condition: file
falsepositives:
  - A developer's test page
next_step: Collect the script and search the web server's logs for requests to it.
---
title: Server-side script written by a web server or shell
id: fe07cc11-df8d-4fb8-91da-ab8bd32e364c
description: A page that can run code was written into a web root by the server itself or by a shell.
author: Daubert
level: high
tags: [attack.persistence, attack.t1505.003]
outcome: dropped
logsource: {product: windows, category: file_event}
detection:
  file:
    TargetFilename|endswith: ['.aspx', '.asp', '.ashx', '.asmx', '.jsp', '.jspx', '.php']
    TargetFilename|contains: ['\wwwroot\', '\HttpProxy\', '\webapps\', '\htdocs\', '\TEMPLATE\LAYOUTS\']
  writer:
    Image|endswith: ['\w3wp.exe', '\cmd.exe', '\certutil.exe', '\sqlservr.exe', '\msexchangemailboxreplication.exe', '\umworkerprocess.exe']
  condition: file and writer
falsepositives:
  - Content management systems that update themselves
  - Scripted deployments
next_step: Read the file and search the web server's logs for requests to it.
---
title: Web server started a shell whose command was not logged
id: 4c495372-90b2-5a76-a48a-670978ddd0c8
description: A web server's process started cmd.exe on a host that does not log command lines.
author: Daubert
level: high
tags: [attack.persistence, attack.t1505.003, attack.t1190]
logsource: {product: windows, service: security}
detection:
  start:
    EventID: 4688
    NewProcessName|endswith: '\cmd.exe'
    CommandLine: ['', null]
  server:
    - ParentProcessName_program: web_server
    - ParentProcessName|re|i: '\\tomcat\d*w?\.exe$'
  condition: start and server
falsepositives:
  - A web application that calls a helper program
next_step: Read the web log for that second, and see what the shell started.
