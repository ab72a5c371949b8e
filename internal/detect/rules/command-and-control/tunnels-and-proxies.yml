title: Port proxy added with netsh
id: 1ad6f0e8-12ac-4ad7-a356-fb1c1f088944
description: Windows was told to relay a port to another address, which survives restarts and needs no extra program.
author: Daubert
level: medium
role: administration
tags: [attack.command-and-control, attack.t1090.001]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\netsh.exe'
    CommandLine|contains: ['portproxy', 'connectp', ' v4tov4']
  filter_read:
    CommandLine|contains: [' show ', ' delete ']
  condition: command and not filter_read
falsepositives:
  - Developers exposing a WSL or container port
next_step: List the proxies and check both ends.
---
title: Port proxy added in the registry
id: 8c29a52e-feae-4fc6-be94-5e07b93c851e
description: A port relay was stored in the registry, where it survives restarts.
author: Daubert
level: medium
role: administration
tags: [attack.command-and-control, attack.t1090.001]
logsource: {product: windows, category: registry_set}
detection:
  value:
    TargetObject|contains: '\Services\PortProxy\'
  condition: value
falsepositives:
  - Developers exposing a WSL or container port
next_step: Check both ends of the relay.
---
title: Proxy for web traffic set by a shell
id: 183d88b9-daa7-4943-9049-13d9af9b5b75
description: A script or command sent the user's web traffic through a proxy, or moved a protocol into the trusted zone.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1090, attack.t1557]
logsource: {product: windows, category: registry_set}
detection:
  value:
    - TargetObject|endswith: ['\Internet Settings\ProxyServer', '\Internet Settings\AutoConfigURL']
      Details|contains: ['.', ':']
    - TargetObject|contains: '\ZoneMap\ProtocolDefaults\http'
      Details: ['DWORD (0x00000000)', '0']
  by:
    - Image_program: [shell, script_host, reg.exe]
    - Image_under: [staging, scratch, '\Desktop\']
  condition: value and by
falsepositives:
  - Logon scripts that set the company's proxy
next_step: Check that the proxy is the company's.
---
title: Proxy or network provider changed
id: 73cdaea1-c6d6-48d3-bbb3-aad209e2a7dc
description: The user's web proxy was set, or a provider that sees all socket traffic was added.
author: Daubert
level: low
role: administration
tags: [attack.command-and-control, attack.t1090, attack.t1557]
logsource: {product: windows}
detection:
  change:
    - Channel: 'Microsoft-Windows-WinINet-Config/ProxyConfigChanged'
      EventID: 5600
      pwszProxy|contains: '.'
    - Channel: 'Microsoft-Windows-Winsock-WS2HELP/Operational'
      EventID: 1
  condition: change
falsepositives:
  - VPN clients and company proxies
next_step: Check that the proxy or provider is the company's.
---
title: Tunnel, paste or dynamic DNS site on a command line
id: ffdc0d58-b06a-4fa3-afa0-3b228ed7802d
description: A command names a throwaway hosting service of the kind that attackers use in place of their own servers.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1102, attack.t1568]
logsource: {product: windows, category: process_creation}
detection:
  site:
    CommandLine_mentions: throwaway_site
  filter_browser:
    Image_program: browser
  condition: site and not filter_browser
falsepositives:
  - Developers sharing a local service
  - Home labs
next_step: Search DNS and proxy logs for the name.
---
title: Tunnel, paste or dynamic DNS site looked up
id: 9b8d6803-b9f4-47a3-a1d9-97459e4ad3e8
description: A program other than a browser resolved a throwaway hosting service.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1102, attack.t1568]
logsource: {product: windows, category: dns_query}
detection:
  site:
    QueryName_domain: throwaway_site
  filter_clients:
    Image_program: [browser, msedgewebview2.exe, discord.exe, telegram.exe, megasync.exe, svchost.exe, msmpeng.exe]
  condition: site and not filter_clients
falsepositives:
  - Chat and file-sharing clients
  - Developer tunnels
next_step: Examine the program that asked.
---
title: Tunnelling tool or port forward started
id: 3a04d36f-6181-4597-a7b6-8211282d5f26
description: A tool was run that carries traffic through the firewall, giving outsiders a way to internal services.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.t1572, attack.t1090]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|endswith:
        ['\ngrok.exe', '\chisel.exe', '\frpc.exe', '\frps.exe', '\ligolo.exe', '\gost.exe', '\revsocks.exe', '\iox.exe', '\htran.exe',
         '\lcx.exe', '\socat.exe', '\tor.exe', '\3proxy.exe', '\ncat.exe', '\nc.exe', '\nc64.exe', '\dnscat.exe', '\iodine.exe']
    - Image|endswith: '\cloudflared.exe'
      CommandLine|contains: 'tunnel'
    - Image|endswith: ['\ssh.exe', '\plink.exe']
      CommandLine|re: '\s-[a-zA-Z]*R\s*\S*\d|:3389\b'
    - CommandLine|contains: [' R:socks', ' R:0.0.0.0:']
    - CommandLine|contains|all: [' -pw ', ' -R ']
  condition: tool
falsepositives:
  - Developers and administrators forwarding a port
next_step: Note the remote end and the forwarded port, and review logons from the loopback address.
---
title: Remote desktop port reached over loopback
id: 09513a60-f6cd-4247-a3fa-a499c08c950b
description: A local program connected to this host's own remote desktop port, as the end of a tunnel does.
author: Daubert
level: medium
tags: [attack.command-and-control, attack.lateral-movement, attack.t1572, attack.t1021.001]
logsource: {product: windows, category: network_connection}
detection:
  connection:
    DestinationPort: 3389
    DestinationIp_network: loopback
  condition: connection
falsepositives:
  - Access gateways and monitoring checks
next_step: Examine the program and its outside connections.
