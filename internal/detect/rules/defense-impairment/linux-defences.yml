title: Linux security agent, policy or logging switched off
id: 6685abb5-068f-50aa-915b-a54e840be005
description: A command stops a security agent or the logs, or lifts a kernel protection.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685, attack.t1685.004]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '\bsetenforce\s+(0|[Pp]ermissive)|SELINUX=disabled|\baa-(teardown|disable)\b|randomize_va_space=0'
      - '\bsystemctl\s+(stop|disable|mask)\s+(--now\s+)?(apparmor|falcon|cbdaemon|cbagent|mdatp|wazuh|osquery|sentinel)'
      - '\bsystemctl\s+(stop|disable|mask)\s+(--now\s+)?(r?syslog|systemd-journald)'
      - '\bservice\s+(apparmor|falcon\S*|cbdaemon|r?syslogd?)\s+stop|\bmdatp\s+config\s.*disabled'
  condition: command
falsepositives:
  - Troubleshooting
next_step: Treat the time until it was restored as unlogged.
---
title: Linux logging reconfigured from the shell
id: aae3c822-daec-5423-91eb-759395ae1e54
description: A command drops audit rules, or edits the configuration of auditing or the system's logs.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1685, attack.t1685.004]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '(>|\btee\s+(-a\s+)?|\b(cp|mv|install|ln)\s[^|;]*\s|\bsed\s+-i.*\s)\s*/etc/(audit|audisp|libaudit|r?syslog|systemd/journald)'
      - '\bauditctl\s+-[DWd]\b'
  condition: command
falsepositives:
  - Routine administration
  - A restart of the audit service
next_step: Compare the file with that of a like host.
---
title: Linux firewall switched off or emptied
id: 9e7f7fdd-e8f4-56b4-b894-877db863b4a8
description: A command stops the firewall or removes all its rules.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1686]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '\bufw\s+(disable|logging\s+off|(--force\s+)?reset)|\bip6?tables\s+(-F|--flush)\s*($|[;&])|\bnft\s+flush\s+ruleset'
      - '\bsystemctl\s+(stop|disable|mask)\s+(--now\s+)?(ufw|firewalld|iptables|nftables)|\bservice\s+(ufw|iptables|pf)\s+stop'
  condition: command
falsepositives:
  - Troubleshooting
next_step: See what connected afterwards.
---
title: Linux firewall rule changed
id: b0c32845-245a-54cd-b1f8-6f526d9ce18e
description: A command adds or removes a firewall rule.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1686]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re:
      - '\bip6?tables\s+(-t\s+\w+\s+)?-[AIDP]\s|\bufw\s+(allow|deny|delete|insert|prepend)\s|\bfirewall-cmd\s.*--(add|remove)-'
      - '(>|\btee\s+(-a\s+)?|\b(cp|mv|install|ln)\s[^|;]*\s|\bsed\s+-i.*\s)\s*/etc/(ufw/|default/ufw)'
  condition: command
falsepositives:
  - Routine administration
next_step: Check what the rule lets in or keeps out.
---
title: Linux system log erased
id: f3f1a84a-c8fd-5b76-b59d-885bebbc458e
description: A command deletes or empties a current system log. Rotation removes only old ones.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.t1685.006]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '(\b(rm|shred|unlink|truncate)\s[^|;]*|(^|[^>])>\s*)/var/log/(messages|syslog|system\.log|security|cron|journal/\S*|\*)($|[\s;])'
      - '\bjournalctl\s.*--vacuum-(time=(0|1s)|size=[01]K?)\b'
  condition: command
falsepositives:
  - Freeing a full disk
  - Preparing an image
next_step: Look for the lines on a log server, in the journal and in rotated copies.
---
title: Linux shell history switched off
id: c93180af-736e-51e0-88a5-13c504da53d4
description: A command stops the shell from recording, or clears what it has recorded.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.stealth, attack.t1690, attack.t1070.003]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '\bset\s+\+o\s+history|\bhistory\s+-c\b|\bunset\s+HIST(FILE|SIZE)|>\s*"?\$HISTFILE'
      - '\bHIST(FILE=["'']?/dev/null|(FILE)?SIZE=0\b|IGNORE=["'']?\*)'
  condition: command
falsepositives:
  - Someone about to type a password
  - Preparing an image
next_step: Look in the audit log for what the session did next.
---
title: Linux file made immutable, or open to all
id: 2c932afb-9c52-502a-86a8-5b219537836c
description: A command locks a file against change, unlocks one, or lets everyone write to it.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1222.002]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re: '\bchattr\s+(-R\s+)?[-+][ia]+\s|\bchmod\s+(-R\s+)?(0?777|[ao]\+w)\s'
  condition: command
falsepositives:
  - Routine administration
next_step: Check which file it is. Malware locks its cron entries and keys.
---
title: Linux file's owner or permissions changed
id: 772b5f60-a0fa-5772-8d53-252fa03ac6d6
description: A typed command changes who owns a file or who may use it.
author: Daubert
level: informational
role: administration
tags: [attack.defense-impairment, attack.t1222.002]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '\bchown\s+\S|\bchmod\s+(-R\s+)?[0-7]{3}\s'
  condition: command
falsepositives:
  - Routine administration
next_step: Check which file it is.
---
title: Root certificate installed on Linux
id: e96c0bcf-b398-5cb8-935d-8fbaf6055e6d
description: A command makes the host trust another certificate authority.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1553.004]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '\bupdate-ca-(certificates|trust)\b|\btrust\s+anchor\s'
  condition: command
falsepositives:
  - Installing the organisation's own authority
next_step: Check whose certificate it is.
---
title: Journal entry changed after it was written
id: c2a02330-53bd-50f6-9a11-e987caa21aa9
description: A value in the systemd journal no longer has the hash that was stored with it, so it is not what was logged.
author: Daubert
level: low
tags: [attack.defense-impairment, attack.t1685.006]
logsource: {product: daubert, category: syslog}
detection:
  entry:
    altered|exists: true
  condition: entry
falsepositives:
  - Someone disguised names or addresses before sharing the file
  - A fault of the disk
next_step: Trust no address or name in these entries, and compare them with a copy on a log server.
