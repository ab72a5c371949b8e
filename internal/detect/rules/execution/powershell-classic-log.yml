title: Encoded command in the classic PowerShell log
id: c363e106-b49c-4e84-a473-78729fb99941
description: PowerShell was started with its command in base64. This log is kept even where process starts are not, but names no parent,
  so a management agent cannot be ruled out.
author: Daubert
level: medium
tags: [attack.execution, attack.stealth, attack.t1059.001, attack.t1027.010]
logsource: {product: windows, category: ps_classic_start}
detection:
  encoded:
    decoded_script|exists: true
    HostApplication|re|i: '\s[-/\x{2013}\x{2014}\x{2015}]+e(c|n[a-z]*)?\s'
  condition: encoded
falsepositives:
  - Management agents and editors that encode commands to avoid quoting
next_step: Read the record's decoded_script, and find the process that started PowerShell at that time.
