title: Service installed to gain SYSTEM through a named pipe
id: 08afcf3b-c78c-504b-ab48-d9cf0a4c7b1b
description: The service does nothing but write to a pipe, so that the pipe's owner can take its SYSTEM token.
author: Daubert
level: high
role: anchor
precedence: 1
tags: [attack.privilege-escalation, attack.t1134.001, attack.t1569.002]
logsource: {product: windows}
detection:
  install:
    - Channel: 'System'
      Provider_Name: 'Service Control Manager'
      EventID: 7045
    - Channel: 'Security'
      EventID: 4697
  command:
    - ImagePath|re|i: &command
        - '/c\s+echo\s+\w{6,}\s*>\s*\\\\\.\\pipe\\[\w-]+"?\s*$'
        - 'rundll32\S*\s.*\\temp\\\w+\.dll"?,\w+\s+/p:\w+\s*$'
    - ServiceFileName|re|i: *command
  condition: install and command
falsepositives:
  - An authorised penetration test
next_step: The service is a means, not a foothold. Find the process that made the pipe, since it became SYSTEM.
---
title: Command wrote to a named pipe to hand over SYSTEM
id: f7d7f7d4-17d4-520e-9397-75afc04550bd
description: The command does nothing but write to a pipe, so that the pipe's owner can take its token.
author: Daubert
level: high
role: anchor
tags: [attack.privilege-escalation, attack.t1134.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|re|i:
      - '/c\s+echo\s+\w{6,}\s*>\s*\\\\\.\\pipe\\[\w-]+"?\s*$'
      - 'rundll32\S*\s.*\\temp\\\w+\.dll"?,\w+\s+/p:\w+\s*$'
  condition: command
falsepositives:
  - An authorised penetration test
next_step: The service is a means, not a foothold. Find the process that made the pipe, since it became SYSTEM.
