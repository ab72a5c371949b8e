title: Firewall let the internet reach a service for administration
id: eb6b1bd8-273d-419b-a930-932ea203491f
description: Windows Firewall allowed a connection from a public address to Remote Desktop, file sharing, WinRM, SSH or a database.
author: Daubert
level: low
role: administration
tags: [attack.initial-access, attack.t1133]
logsource: {product: daubert, category: firewall_log}
detection:
  allowed:
    action: [ALLOW, OPEN-INBOUND]
    direction: inbound
    protocol: TCP
    destination_port: [22, 135, 445, 1433, 3389, 5985, 5986]
  inside:
    source_ip_network: [internal, loopback]
  condition: allowed and not inside
falsepositives:
  - A network that uses public addresses inside
next_step: Look for logons from that address, and take the service off the internet.
---
title: File server or directory used from a public address
id: aeda453e-c140-46c5-a649-8ab92dfe616e
description: User Access Logging shows an account that used a share or the directory from outside the private networks.
author: Daubert
level: low
role: administration
tags: [attack.initial-access, attack.t1133, attack.t1078]
logsource: {product: daubert, category: user_access}
detection:
  client:
    role: ['File Server', 'Active Directory Domain Services']
    source_ip_network: any
  inside:
    source_ip_network: [internal, loopback]
  condition: client and not inside
falsepositives:
  - A network that uses public addresses inside, as most do with IPv6
next_step: Ask the account's owner, and look for logons on those days.
