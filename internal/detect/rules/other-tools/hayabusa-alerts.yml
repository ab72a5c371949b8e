title: Hayabusa reported a critical alert
id: 6f1d3c0a-52b7-5e0c-8a47-3d9b1c7e2f61
description: A saved Hayabusa timeline holds alerts of its highest levels. The rules behind them were not run here.
author: Daubert
level: medium
logsource: {product: daubert, category: hayabusa_alert}
detection:
  alert:
    level: [critical, emergency]
  condition: alert
falsepositives:
  - Whatever the Hayabusa rule lists
next_step: Add the event logs that Hayabusa read, and give its Sigma rules with --rules.
---
title: Hayabusa reported a high alert
id: 0b8e7a44-9c15-5d3f-b2a6-71e4c5d90a38
description: A saved Hayabusa timeline holds alerts of level high. The rules behind them were not run here.
author: Daubert
level: low
logsource: {product: daubert, category: hayabusa_alert}
detection:
  alert:
    level: high
  condition: alert
falsepositives:
  - Whatever the Hayabusa rule lists
next_step: Add the event logs that Hayabusa read, and give its Sigma rules with --rules.
