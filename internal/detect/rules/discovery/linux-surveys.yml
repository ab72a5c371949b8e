title: Linux system details listed
id: e65b5ee9-326a-5de4-8d93-24a9cf9d7529
description: A typed command shows the kernel, the release or the hardware.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1082]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re:
      - '(^|[;&|(]\s*|\bsudo\s+)(uname\s+-|(hostname|hostnamectl|lsmod|lscpu|dmidecode|lsb_release)\b)'
      - '\bcat\s+/etc/\w+-release|/sys/class/dmi/id/'
  condition: command
falsepositives:
  - Routine administration
next_step: Read the commands around it, and find how that session began.
---
title: Linux accounts or groups listed
id: 76630e97-b93a-5fea-8ca2-90aec734f894
description: A typed command lists accounts and groups, or who is logged on.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1087.001, attack.t1069.001, attack.t1033]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re:
      - '\b(cat|grep)\s.*/etc/(passwd|group|sudoers)\b|\bgetent\s+(passwd|group)|\bldapsearch\s'
      - '(^|[;&|(]\s*|\bsudo\s+)(whoami|id|groups|who|users|lastlog)(\s|;|$)'
  condition: command
falsepositives:
  - Routine administration
next_step: Read the commands around it, and find how that session began.
---
title: Linux network settings or neighbours listed
id: 6ed5a16b-cb9c-5fc3-b0b8-58fc838a9f74
description: A typed command shows addresses, routes or the hosts nearby.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1016, attack.t1018]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '(^|[;&|(]\s*|\bsudo\s+)(ifconfig\b|arp\s+-|ip\s+(a|addr|r|route|n|neigh\w*)(\s|$)|netstat\s+-r)'
  condition: command
falsepositives:
  - Routine administration
next_step: Read the commands around it, and find how that session began.
---
title: Linux connections or processes listed
id: db878af1-56bb-502a-b420-40a7fcd083ce
description: A typed command lists connections or running processes.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1049, attack.t1057]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '(^|[;&|(]\s*|\bsudo\s+)(netstat\b|ss\s+-|lsof\s+-i|sockstat\b|ps\s+(aux|-ef))'
  condition: command
falsepositives:
  - Routine administration
next_step: Read the commands around it, and find how that session began.
---
title: Linux password policy read
id: da386ec5-1c2a-5e26-9918-9d9c3ded8c94
description: A typed command reads the rules for passwords.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1201]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '\b(cat|grep)\s.*/etc/(login\.defs|security/pwquality|pam\.d/)|\bchage\s+-l'
  condition: command
falsepositives:
  - Routine administration
next_step: Read the commands around it, and find how that session began.
---
title: Linux language or virtual machine checked
id: 30d53de4-6058-5d82-9e1d-bc01c8490501
description: A typed command asks for the host's language, or whether it is a virtual machine.
author: Daubert
level: informational
role: administration
tags: [attack.discovery, attack.t1614.001, attack.t1497.001]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '(^|[;&|(]\s*|\bsudo\s+)(locale(ctl)?|systemd-detect-virt|virt-what)\b|/etc/(default/locale|locale\.conf)'
  condition: command
falsepositives:
  - Routine administration
next_step: Read the commands around it, and find how that session began.
---
title: Network scanned from Linux
id: 2227b6f4-fd08-55c3-906a-fdaf7dfbc5ca
description: A command scans ports or sweeps a range of addresses.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1046, attack.t1018]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '(^|[;&|(]\s*|\bsudo\s+)(nmap|masscan|zmap|fscan|pnscan)\s+\S'
      - '\bfor\s.*(seq\s|\{\d+\.\.\d+\}).*(\bping\s+-|/dev/tcp/|\bnc\s+-\w*z)'
  condition: command
falsepositives:
  - An administrator or an authorised scanner
next_step: Find which hosts answered, and read their logs.
---
title: Scanner or password cracker installed as a package
id: cdc20b70-e372-5dc2-b3ec-a77d02d26a26
description: The package tools installed a program for scanning networks or guessing passwords.
author: Daubert
level: low
role: administration
tags: [attack.discovery, attack.t1046]
logsource: {product: daubert, category: package_log}
detection:
  package:
    installed: ['nmap', 'masscan', 'zmap', 'hydra', 'medusa', 'john', 'hashcat', 'proxychains', 'proxychains4']
  condition: package
falsepositives:
  - An administrator's own tests
next_step: Find the session that installed it.
