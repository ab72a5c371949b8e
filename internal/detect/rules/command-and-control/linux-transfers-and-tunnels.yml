title: File copied to or from another host on Linux
id: b8478d01-32a4-5c49-b79f-6848bc7bbf2a
description: A typed command copies or downloads a file.
author: Daubert
level: informational
role: administration
tags: [attack.command-and-control, attack.t1105]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re:
      - '\b(scp|sftp|rsync)\s.*[\w\]]:[/~\w.]'
      - '\bwget\s.*https?://|\bcurl\s+(.*\s)?-\w*[oO]\s'
  condition: command
falsepositives:
  - Routine administration
next_step: Check whose the other host is.
---
title: Tunnel or listener opened on Linux
id: c3a57c74-b184-5230-95a5-2860bd59e07d
description: A command opens a way in from outside, or a proxy through this host.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1572, attack.t1090]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '\bssh\s+(.*\s)?-[a-zA-Z]*R\s*\S*\d|\b(chisel\s+(client|server)|ngrok\s+(tcp|http)|frpc\s+-c|gs-netcat\s)'
      - '\b(cloudflared\s+tunnel\s.*--url|devtunnel\s+host|code\s+tunnel)|\bproxychains4?\s|\bsocat\s+(?i:tcp4?-listen)'
  condition: command
falsepositives:
  - A developer's tunnel
next_step: Find the other end, and what came through.
