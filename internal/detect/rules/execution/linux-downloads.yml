title: Linux download made executable in a temporary folder
id: 69b1a488-25ed-591a-b3d9-ce5f3cbddb44
description: One command fetches a file into a temporary folder and makes it executable or runs it.
author: Daubert
level: medium
tags: [attack.execution, attack.command-and-control, attack.t1105, attack.t1059.004]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '\b(curl|wget|tftp)\s.*/(tmp|dev/shm)/.*(chmod\s+([ua]?\+x|7\d\d)|[;&]\s*(ba)?sh\s)'
      - '\bcd\s+(/var)?/(tmp|dev/shm)\b.*\b(curl|wget|tftp)\s.*(chmod\s+([ua]?\+x|7\d\d)|[;&]\s*(ba)?sh\s)'
  condition: command
falsepositives:
  - An installation script
next_step: Collect the file, and search the other evidence for the address.
---
title: Linux download piped to an interpreter
id: 111a7ac5-2dfc-58cc-b8e5-84d3fb8e0e1b
description: A script was fetched and run without being saved.
author: Daubert
level: low
role: administration
tags: [attack.execution, attack.command-and-control, attack.t1059.004, attack.t1105]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '\b(curl|wget)\s.*\|\s*(sudo\s+(-\w+\s+)?)?(/\S*/)?((ba|da|z)?sh|python[\d.]*|perl)\b'
      - 'sh\s+(-c\s+["'']?\$|<)\((curl|wget)\s'
  condition: command
falsepositives:
  - A vendor's installation instructions
next_step: Check whose the address is.
---
title: Linux file fetched from a bare address or throwaway site
id: 42611728-6af8-57c9-9b30-079122c38002
description: A file was fetched from a public IP address, or from a site that hosts anything for anyone.
author: Daubert
level: medium
tags: [attack.execution, attack.command-and-control, attack.t1105]
logsource: {product: daubert, category: any_linux_command}
detection:
  client:
    command|contains: ['curl ', 'wget ']
  site:
    - command|re: '(wget\s.*|curl\s.*-\w*[oO]\s.*)\b\d+\.\d+\.\d+\.\d+(:\d+)?/\S|curl\s.*\b\d+\.\d+\.\d+\.\d+(:\d+)?/\S+\s+-\w*[oO]'
    - command_mentions: throwaway_site
  filter_private:
    command|re: '[/\s](10|127|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))\.\d'
  condition: client and site and not filter_private
falsepositives:
  - A test of a server by its address
next_step: Search the other evidence for the address, and find the file.
---
title: Linux command decodes text and runs it
id: fb69c975-d37e-549b-9059-37bcc148b7f5
description: Encoded text is decoded and piped to an interpreter, which hides the command from a reader.
author: Daubert
level: medium
tags: [attack.execution, attack.stealth, attack.t1059.004, attack.t1140, attack.t1027]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '(base64\s+(-d|--decode)|b64decode|xxd\s+-r)[^|]*\|\s*(sudo\s+)?(/\S*/)?((ba|da|z)?sh|python[\d.]*|perl)\b'
      - 'python[\d.]*\s+-c\s.*exec\(.*b64decode'
  condition: command
falsepositives:
  - A provisioning tool that avoids quoting
next_step: Decode the text.
---
title: Cron ran a download or a file in a temporary folder
id: 50457550-d33f-5937-93db-795ccc70e055
description: A scheduled job runs what it fetches, or a hidden file in a temporary folder, as miners and bots do to come back.
author: Daubert
level: high
tags: [attack.execution, attack.persistence, attack.t1053.003, attack.t1105]
logsource: {product: daubert, category: syslog}
detection:
  job:
    event: 'cron_command'
    command|re:
      - '\b(curl|wget)\s.*\|\s*(/\S*/)?(ba|da)?sh\b'
      - '(^|[;&|]\s*|\b(ba)?sh\s+)(/dev/shm/|(/var)?/tmp/\.)'
  condition: job
falsepositives:
  - A home-made update job
next_step: Find the crontab, and when it was changed.
