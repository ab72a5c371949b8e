title: Linux host searched for keys or passwords
id: 671b011f-2b93-53e3-a5b1-404a51bc2c98
description: A command searches the disk, or shell history, for private keys, cloud credentials or passwords.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1552.001, attack.t1552.003, attack.t1552.004]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re:
      - '\bfind\s.*-i?name\s+["'']?\S*(id_rsa|id_ed25519|\.gnupg|\.netrc|credentials|[tT]okens?\b|\.kdbx|\.pgpass)'
      - '\bgrep\s+-\w*[rR]\w*\s+["'']?passw\w*["'']?\s+/(home|etc|var|root)?/?(\s|$)'
      - 'history\b.*\|\s*grep\s.*\bpass'
  condition: command
falsepositives:
  - An audit for stray secrets
next_step: Treat the secrets that the account could read as known.
---
title: Cloud or cluster credentials read on Linux
id: 3d164278-da83-5e88-ba71-e982bea80410
description: A typed command reads the host's role credentials, a service account's token or a user's private key.
author: Daubert
level: low
role: administration
tags: [attack.credential-access, attack.t1552.005, attack.t1552.007, attack.t1552.001]
logsource: {product: daubert, category: shell_history}
detection:
  command:
    command|re:
      - 'meta-data/iam/security-credentials|/service-accounts/\S+/token|serviceaccount/token'
      - '\bcat\s+\S*(\.aws/credentials|\.ssh/id_[a-z0-9]+)(\s|$)'
  condition: command
falsepositives:
  - Troubleshooting
next_step: Look in the provider's log for use of those credentials from elsewhere.
---
title: Linux process's memory read
id: ae1166be-5603-519f-a544-cdf90042f4ca
description: A command copies a process's memory, where passwords lie in the clear.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1003.007]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re: '\bdd\s.*if=/proc/\S+/mem\b|\bgcore\s.*(sshd|gnome-keyring|sssd)|mimipenguin'
  condition: command
falsepositives:
  - Debugging
next_step: Find which process it was.
---
title: Traffic captured on Linux
id: a6c38b77-24fa-5299-af65-dd47b97d3f7e
description: A command records network traffic.
author: Daubert
level: low
role: administration
tags: [attack.credential-access, attack.discovery, attack.t1040]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re: '(^|[;&|(]\s*|\bsudo\s+)(tcpdump|tshark|dumpcap)\s'
  condition: command
falsepositives:
  - Troubleshooting
next_step: Find the capture file.
---
title: Keystrokes or commands recorded on Linux
id: c6fbff20-a0c6-50ae-b60f-4689ebc779f7
description: A command has the shell or the logon modules record what others type, or traces the SSH server's reads.
author: Daubert
level: medium
tags: [attack.credential-access, attack.collection, attack.t1056.001]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - 'pam_tty_audit\.so.*log_passwd|PROMPT_COMMAND=.*\b(logger|tee|curl)\b|\btrap\s.*BASH_COMMAND.*>>'
      - '\bstrace\s.*(pgrep|pidof)\s.*sshd'
  condition: command
falsepositives:
  - Session auditing
next_step: Find where the recording goes.
---
title: Passwords tried or cracked from a Linux shell
id: 8d198465-e853-580b-8f66-54970c85ca70
description: A command runs a password guesser or cracker, or tries a list in a loop.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|re:
      - '(^|[;&|(]\s*|\bsudo\s+)(hydra|medusa|ncrack|patator|hashcat|john|kerbrute)\s+\S'
      - '\b(for|while)\s.*\bsshpass\s+-p\s*["''`$]'
  condition: command
falsepositives:
  - An authorised penetration test
next_step: Find the targets, and read their logs.
