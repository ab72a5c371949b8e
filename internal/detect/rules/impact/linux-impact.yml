title: Miner set up on Linux
id: 0411edfe-d87f-5060-84a6-a0a5779d8852
description: A command gives a program a mining pool or the options of a miner.
author: Daubert
level: high
role: anchor
tags: [attack.impact, attack.t1496.001]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re: '\s(-o|--url)[\s=]+stratum\d?\+(tcp|ssl|tls)://|\s--donate-level[\s=]\d|\s--coin[\s=]monero'
  filter_ordinary:
    command|re: '^(sudo\s+)?(grep|pgrep|pkill|ps)\s'
  condition: command and not filter_ordinary
falsepositives:
  - Mining that the owner allows
next_step: Find how the session began, and the cron job or unit that restarts the miner.
---
title: Linux host shut down or restarted
id: 5726147f-eb2f-55b6-a30f-0917a5d127ca
description: A typed command stops or restarts the host.
author: Daubert
level: informational
role: administration
tags: [attack.impact, attack.t1529]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '(^|[;&|(]\s*|\bsudo\s+)(shutdown\s+-|(reboot|halt|poweroff)(\s|$))|>\s*/proc/sysrq-trigger'
  condition: command
falsepositives:
  - Maintenance
next_step: Memory from before this time is gone.
---
title: Linux service or process stopped
id: 72df436c-061b-5878-a2ba-25029b39487b
description: A typed command stops a service or kills processes by name.
author: Daubert
level: informational
role: administration
tags: [attack.impact, attack.t1489]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '\bsystemctl\s+stop\s|\b(killall|pkill)\s|\bkill\s.*\$\((pgrep|pidof)'
  condition: command
falsepositives:
  - Maintenance
next_step: Check what was stopped.
---
title: Linux files encrypted from the shell
id: 155aec02-eff3-5a08-8a64-eddb094dd811
description: A typed command encrypts a file with a password.
author: Daubert
level: low
role: administration
tags: [attack.impact, attack.t1486]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '\bopenssl\s+(enc|rsautl|pkeyutl)\s.*-(aes|encrypt)|gpg\s.*\s(-c|--symmetric)\s|ccencrypt\s'
  condition: command
falsepositives:
  - An encrypted backup
next_step: Check whether the original was then deleted.
---
title: Linux disk or root folder wiped
id: 94c4691b-c9e4-5e8b-84c0-12b36bff45ca
description: A command overwrites a disk, or deletes everything from the root.
author: Daubert
level: medium
tags: [attack.impact, attack.t1485, attack.t1561.001]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re: '--no-preserve-root|\bdd\s.*if=/dev/(zero|u?random)\s.*of=/(dev/(sd|nvme|vd|xvd)|var/log/)'
  condition: command
falsepositives:
  - Retiring a disk
next_step: Stop the host and image it.
