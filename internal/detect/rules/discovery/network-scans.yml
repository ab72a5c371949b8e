title: Network scanner started
id: 204e73f2-d37e-4ce6-8d82-b12988fad6fe
description: A tool for finding hosts and open ports was run. Intruders use these to choose where to go next.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1046, attack.t1018]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|re|i:
        - '\\(nbtscan|nmap|zenmap|masscan|rustscan|naabu|fscan|kscan|netscan)[^\\]*\.exe$'
        - '\\(advanced_(ip|port)_scanner|angryip|ipscan|portscan|kportscan|ladon)[^\\]*\.exe$'
    - Product|contains: ['Advanced IP Scanner', 'Advanced Port Scanner', 'SoftPerfect Network Scanner']
  condition: tool
falsepositives:
  - Network administrators taking an inventory
next_step: Note the ranges scanned and check those hosts for logons from this one.
---
title: Address range swept with a loop
id: 6a23ba7c-4754-47f4-b40f-4efabab9fa7b
description: A shell loop pings or looks up a run of addresses.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1018]
logsource: {product: windows, category: process_creation}
detection:
  command:
    CommandLine|contains: ['ping', 'nslookup', 'Test-Connection']
    CommandLine|re|i: ['for\s+/l\s.*\d+\.\d+\.\d+\.%', '\d\.\.25[45]']
  condition: command
falsepositives:
  - An administrator checking a subnet
next_step: Check the hosts that answered for logons from this one.
---
title: Service ticket for a computer
id: 0d5c6004-d4b5-414f-ad79-a0bd6217aab5
name: computer_ticket
author: Daubert
logsource: {product: windows, service: security}
detection:
  ticket:
    EventID: 4769
    ServiceName|endswith: '$'
    Status: '0x0'
  filter_machine:
    TargetUserName|contains: '$@'
  condition: ticket and not filter_machine
---
title: One user requested tickets for many computers
id: 327ea81d-7e72-4775-858c-098b68c7a547
description: One account reached for many computers within a minute, as session and share scanners do.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1018, attack.t1135]
correlation:
  type: value_count
  rules: [computer_ticket]
  group-by: [TargetUserName]
  timespan: 1m
  condition: {field: ServiceName, gte: 15}
falsepositives:
  - Inventory, patching and backup accounts
next_step: Examine the source host for a scanning tool.
---
title: Inbound connection refused by the firewall
id: f4e88264-3ab3-42bd-9f18-41120d5e5d6a
name: inbound_refused
logsource: {product: windows, service: security}
detection:
  drop:
    EventID: [5152, 5157]
    Direction: '%%14592'
    Protocol: 6
    DestPort|lt: 10000
  condition: drop
---
title: Port scan against this host
id: 17b92442-86ad-4d26-9b04-2abd7a69eaad
description: The firewall refused one address on many ports within a minute.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1046]
correlation:
  type: value_count
  rules: [inbound_refused]
  group-by: [SourceAddress]
  timespan: 1m
  condition: {field: DestPort, gte: 20}
falsepositives:
  - Vulnerability scanners
next_step: Identify the source host.
---
title: Connection to an administration port
id: 69b0087a-6663-4ebd-8cf0-6d53ec662e30
name: admin_connection
author: Daubert
logsource: {product: windows, category: network_connection}
detection:
  connection:
    Initiated: 'true'
    DestinationPort: [445, 3389, 5985]
  condition: connection
---
title: Many hosts contacted on administration ports
id: 1027cd20-080a-49a8-8890-0c650521f75f
description: One program reached file sharing or remote administration on many hosts within a minute.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1046, attack.t1018]
correlation:
  type: value_count
  rules: [admin_connection]
  group-by: [Image]
  timespan: 1m
  condition: {field: DestinationIp, gte: 10}
falsepositives:
  - Inventory, backup and deployment servers
next_step: Find the process behind the connections and check the hosts that answered.
---
title: DNS zone transfer refused
id: 8621c23a-bf93-4946-ada1-161180355b62
description: A host that is not a listed secondary asked for a whole zone, which would name every computer in it.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1018]
outcome: blocked
logsource: {product: windows, service: dns-server}
detection:
  refusal:
    EventID: 6004
  condition: refusal
falsepositives:
  - A new secondary server that has not been authorised yet
next_step: Identify the requesting address.
---
title: Script host or staged program asked for the host's public address
id: 0f3705bf-6128-487f-bdc3-dcac39d2235d
description: Malware often begins by asking a public service where it is.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1016.001]
logsource: {product: windows, category: dns_query}
detection:
  query:
    QueryName|endswith:
      ['ipify.org', 'ipinfo.io', 'ip-api.com', 'icanhazip.com', 'ifconfig.me', 'checkip.amazonaws.com', 'checkip.dyndns.org',
       'wtfismyip.com', 'ipecho.net']
  by:
    - Image_program: [script_host, loader, msbuild.exe, regasm.exe, installutil.exe]
    - Image_under: [staging, scratch]
  condition: query and by
falsepositives:
  - Inventory scripts
next_step: Review the process and its later connections.
---
title: Share opened by a user
id: 7a3d4ff8-f5df-4374-8038-6804cce91871
name: share_opened
logsource: {product: windows, service: security}
detection:
  open:
    EventID: [5140, 5145]
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: open and not filter_machine
---
title: One user opened many shares at once
id: 34b2cc6c-ef11-414c-9672-fdff058ab6b4
description: An account tried share after share within seconds, as tools that hunt for readable data do.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1135]
correlation:
  type: value_count
  rules: [share_opened]
  group-by: [SubjectUserName, IpAddress]
  timespan: 10s
  condition: {field: ShareName, gte: 10}
falsepositives:
  - Logon scripts that map many drives
next_step: Identify the source host and the files that were read.
---
title: Ports probed by a script
id: a651e247-ac93-5fdd-b3ee-5f3bc965b912
description: A command or script tries a list of ports.
author: Daubert
level: low
role: administration
tags: [attack.discovery, attack.t1046]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(?s)foreach\s*\(\$port\s.{0,300}(Sockets\.TcpClient|Test-NetConnection)'
        - '(^|[\s"])nmap\s+[-\d]|Invoke-Portscan'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - A connectivity test
next_step: Find which hosts answered.
---
title: Attempt to connect in the firewall's log
id: ebf3b7fe-3eb4-4137-b36d-c0b5a2a78efd
name: inbound_dropped
author: Daubert
logsource: {product: daubert, category: firewall_log}
detection:
  dropped:
    action: DROP
    direction: inbound
    tcp_flags: S
  condition: dropped
---
title: Port scan in the firewall's log
id: 351d4cf2-afe5-41a0-9908-c6bff0db7b9b
description: Windows Firewall dropped one address's attempts on many ports within a minute.
author: Daubert
level: medium
tags: [attack.discovery, attack.t1046]
correlation:
  type: value_count
  rules: [inbound_dropped]
  group-by: [source_ip]
  timespan: 1m
  condition: {field: destination_port, gte: 20}
falsepositives:
  - Vulnerability scanners
next_step: Identify the source host.
