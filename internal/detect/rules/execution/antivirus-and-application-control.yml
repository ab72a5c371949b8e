title: Antivirus detected malware
id: c2ac9426-bbfb-4f28-81ba-2028639ce1a5
description: Defender matched a malicious file or behaviour. It may be a stray download or one piece of a larger intrusion.
author: Daubert
level: medium
precedence: -1
tags: [attack.execution, attack.resource-development, attack.t1204.002, attack.t1588.001]
logsource: {product: windows, category: antivirus}
detection:
  threat:
    Signature|contains: ':'
  filter_unwanted:
    Signature|startswith: ['PUA:', 'Adware:', 'Misleading:', 'Program:', 'App:']
  condition: threat and not filter_unwanted
falsepositives:
  - The EICAR test file
  - A machine-learning verdict on newly built software
next_step: Check that the action succeeded, and find where the file came from and whether it ran first.
---
title: Antivirus detected unwanted software
id: e6a0323f-f48b-440a-b032-175e42ab2b61
description: Defender matched adware or a bundled installer. It seldom belongs to an intrusion, but scanners and miners are filed here too.
author: Daubert
level: low
tags: [attack.execution, attack.t1204.002]
logsource: {product: windows, category: antivirus}
detection:
  threat:
    Signature|startswith: ['PUA:', 'Adware:', 'Misleading:', 'Program:', 'App:']
  condition: threat
falsepositives:
  - Free installers that carry advertising
next_step: Check the name for scanners, miners and remote access tools.
---
title: Defender failed to remove a threat
id: 20647a4a-4b48-4f2f-b3b6-6d6f4575da90
description: Defender reported a critical failure while cleaning, so the threat may still be active.
author: Daubert
level: high
tags: [attack.execution, attack.t1204.002]
logsource: {product: windows, service: windefend}
detection:
  failure:
    EventID: 1119
  condition: failure
falsepositives:
  - A file on read-only or disconnected media
next_step: Check whether the file still exists and is running, and collect it.
---
title: Attack surface reduction stopped an action
id: edd4b8c2-74c5-4020-b31f-a3a77ae21b2f
description: A Defender attack surface reduction rule stopped behaviour that malware relies on, such as an Office program starting a child.
author: Daubert
level: medium
tags: [attack.execution, attack.t1204.002]
outcome: blocked
logsource: {product: windows, service: windefend}
detection:
  block:
    EventID: 1121
  filter_lsass_readers:
    ID: '9E6C4E1F-7D60-472F-BA1A-A39EF669E4B2'
  condition: block and not filter_lsass_readers
falsepositives:
  - Business macros and management agents that break the rule
next_step: Look up the rule's id and review the process and path in the event.
---
title: Third-party antivirus reported a threat
id: fd31e265-5658-44e1-abe7-357b4736a1db
description: An antivirus product other than Defender logged a detection in the Application log.
author: Daubert
level: medium
tags: [attack.execution, attack.t1204.002]
logsource: {product: windows, service: application}
detection:
  product:
    Provider_Name|contains:
      ['Symantec', 'McLogEvent', 'McAfee', 'Sophos', 'Trend Micro', 'ESET', 'Kaspersky', 'Malwarebytes', 'SentinelOne', 'Bitdefender']
  text:
    Data|contains: ['Security Risk Found', 'Trojan', 'Backdoor', 'Ransom.', 'HackTool', 'Mimikatz', 'is infected', 'Virus/spyware']
  condition: product and text
falsepositives:
  - The EICAR test file
  - Unwanted but harmless software
next_step: Read the product's own log for the path, the action and the account.
---
title: Application control stopped a staged program or script
id: 5052108f-b1f3-41b2-8306-8775939edd63
description: AppLocker blocked, or would have blocked, a file in a folder that intruders use for their tools.
author: Daubert
level: medium
tags: [attack.execution, attack.t1204.002]
logsource: {product: windows, service: applocker}
detection:
  block:
    EventID: [8003, 8004, 8006, 8007]
  suspect:
    - FilePath_under: [staging, '%OSDRIVE%\TEMP\', '%WINDIR%\TASKS\']
    - FilePath|contains: ['MIMIKATZ', 'PSEXE']
  condition: block and suspect
falsepositives:
  - Portable tools kept in a scratch folder
next_step: Collect the file and find what wrote it.
---
title: Windows reported an attempt to exploit a known flaw
id: 450cd296-cbfa-4920-aba8-57504a65eb16
description: A patched Windows component recognised input crafted for a specific vulnerability.
author: Daubert
level: medium
tags: [attack.execution, attack.privilege-escalation, attack.t1203, attack.t1068]
logsource: {product: windows}
detection:
  report:
    Channel: ['Application', 'System']
    Provider_Name: ['Microsoft-Windows-Audit-CVE', 'Audit-CVE']
  condition: report
falsepositives:
  - A vulnerability scanner
  - Rare malformed certificates
next_step: Read the CVE number in the event and find the process or client responsible.
