title: Antivirus detected a change to the hosts file
id: 3cc227fd-b5ff-4dfc-be3f-9d19d9697c1c
description: Defender found entries in the hosts file that redirect well-known names. Malware does this to cut off updates or divert users.
author: Daubert
level: medium
tags: [attack.impact, attack.t1565.001]
outcome: executed
logsource: {product: windows, category: antivirus}
detection:
  threat:
    - Signature|contains: 'HostsFileHijack'
    - Filename|endswith: '\drivers\etc\hosts'
  condition: threat
falsepositives:
  - Privacy tools that block telemetry
  - A developer's test entries
next_step: Read the hosts file and find which process last wrote it.
---
title: Hosts file changed from the command line
id: efa27b4b-a839-4b10-99d2-8355ca902c71
description: A command wrote to the hosts file, which can redirect or block any name.
author: Daubert
level: medium
role: administration
tags: [attack.impact, attack.t1565.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|contains: '\drivers\etc\hosts'
    CommandLine|re|i: '>|Add-Content|Set-Content|Out-File|\bcopy\s'
  condition: command
falsepositives:
  - Developers adding test names
next_step: Read the file and compare it with a clean copy.
---
title: Hosts file written by an editor or shell
id: 5151265a-2ae7-4536-8fba-89cdff626959
description: The hosts file was rewritten by hand or by a script. It can redirect or block any name.
author: Daubert
level: medium
role: administration
tags: [attack.impact, attack.t1565.001]
logsource: {product: windows, category: file_event}
detection:
  file:
    TargetFilename|endswith: '\drivers\etc\hosts'
  by:
    - Image_program: [shell, script_host]
    - Image|contains: ['notepad', '\Users\']
  condition: file and by
falsepositives:
  - Developers adding test names
next_step: Read the file and compare it with a clean copy.
