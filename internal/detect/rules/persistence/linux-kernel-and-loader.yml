title: Kernel module loaded from a temporary or home folder
id: d1b9acb4-3042-55fe-92d1-760f6a9dbf11
description: >-
  A module was loaded from a folder that no package uses. It can hide files, processes and connections from every tool on the host.
author: Daubert
level: high
tags: [attack.persistence, attack.stealth, attack.t1547.006, attack.t1014]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re: '\binsmod\s+(/tmp/|/var/tmp/|/dev/shm/|/home/|\S*/\.\w)'
  condition: command
falsepositives:
  - A driver developer
next_step: Capture memory, and trust no listing made on the running host.
---
title: Kernel module loaded by hand
id: dbff072c-fa48-5998-a6f6-61d4d8b3b2af
description: A module was loaded from the shell.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.stealth, attack.t1547.006, attack.t1014]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re: '\b(insmod|modprobe)\s+[^-\s]'
  condition: command
falsepositives:
  - Setting up a driver or a container host
next_step: Check that a package owns the module.
---
title: Kernel took an unsigned or outside module
id: 77984f01-d611-58e5-aeae-e76c79e14aff
description: The kernel reported a module that did not come with it.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.stealth, attack.t1547.006, attack.t1014]
logsource: {product: daubert, category: syslog}
detection:
  message:
    process: 'kernel'
    message|contains: ['loading out-of-tree module', 'module verification failed']
  condition: message
falsepositives:
  - Graphics, storage and virtual machine drivers
next_step: Check that a package owns the module.
---
title: Library preloaded into Linux programs
id: df36ea1c-e5e8-52df-b94c-d9c1deb24f3d
description: A command has the loader put a library into every program, or one from a temporary folder into some, as rootkits do.
author: Daubert
level: high
tags: [attack.persistence, attack.stealth, attack.t1574.006, attack.t1014]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '(>|\btee\s+(-a\s+)?)\s*/etc/ld\.so\.preload'
      - 'LD_PRELOAD=["'']?(/var)?/(tmp|dev/shm)/'
  condition: command
falsepositives:
  - A monitoring agent
next_step: Collect the library, and trust no listing made on the running host.
