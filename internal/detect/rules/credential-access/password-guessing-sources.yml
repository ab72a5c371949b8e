title: Failed logon from a public address
id: f6305554-f5e9-5a26-8b2c-00b78adceab6
name: failed_public_logon
author: Daubert
logsource: {product: windows, service: security}
detection:
  failure:
    EventID: 4625
    IpAddress_network: any
  filter_internal:
    IpAddress_network: internal
  condition: failure and not filter_internal
---
title: Desktop or network logon from a public address
id: 99f1eb26-232d-5411-88bf-b0cde7cd24b3
name: public_logon
author: Daubert
logsource: {product: windows, service: security}
detection:
  success:
    EventID: 4624
    LogonType: [3, 10]
    IpAddress_network: any
  filter_internal:
    IpAddress_network: internal
  condition: success and not filter_internal
---
title: Failed network logon with no address
id: d55d1881-1247-5564-8573-11aeb7a02c4a
name: failed_nameonly_logon
author: Daubert
logsource: {product: windows, service: security}
detection:
  failure:
    EventID: 4625
    LogonType: [3, 10]
    IpAddress: ['-', '']
  filter_machine:
    TargetUserName|endswith: '$'
  condition: failure and not filter_machine
---
title: Credentials supplied by a shell or a user's program
id: 14e3a340-8fe2-5398-a87d-325cc257580b
name: scripted_explicit_logon
author: Daubert
logsource: {product: windows, service: security}
detection:
  logon:
    EventID: 4648
  by:
    - ProcessName_program: [shell, script_host, loader]
    - ProcessName_under: writable
  filter_machine:
    SubjectUserName|endswith: '$'
  condition: logon and by and not filter_machine
---
title: Logon from a public address succeeded after repeated failures
id: 5955fea8-6d71-5a15-af9c-140764e26719
description: An address on the internet failed many times for an account and then logged on as it.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.initial-access, attack.t1110.001, attack.t1078]
correlation:
  type: temporal_ordered
  rules: [guessing_from_address, public_logon]
  group-by: [IpAddress, TargetUserName]
  timespan: 30m
falsepositives:
  - A remote worker's device that kept trying an old password
next_step: Block the address, reset the account and review everything that the new session did.
---
title: Slow password guessing from a public address
id: 91460514-a5a7-53a2-94da-8e03425a6c09
description: One address on the internet kept failing to log on through a day. A slow pace avoids lockouts.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [failed_public_logon]
  group-by: [IpAddress]
  timespan: 1d
  condition: {gte: 30}
falsepositives:
  - A remote worker's device that holds an old password
next_step: Look for a logon from the same address, and find out why the host faces the internet.
---
title: Password guessing from a source known only by name
id: 5b8fa6aa-1fbf-5755-86fe-85cddb9ba88f
description: >-
  Network logons kept failing with a workstation name and no address, as they do at remote desktop with Network Level Authentication.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [failed_nameonly_logon]
  group-by: [WorkstationName]
  timespan: 1h
  condition: {gte: 20}
falsepositives:
  - A computer that holds an old password
next_step: The client chooses that name. Find its address in RdpCoreTS event 131 or the firewall's log.
---
title: Script or tool tried many accounts within a minute
id: 989bd5b8-e106-53aa-ba5a-a6832c5f662a
description: A shell or a program in a user's folder supplied the credentials of one account after another.
author: Daubert
level: high
tags: [attack.credential-access, attack.t1110.003]
correlation:
  type: value_count
  rules: [scripted_explicit_logon]
  group-by: [SubjectUserName, ProcessName]
  timespan: 1m
  condition: {field: TargetUserName, gte: 5}
falsepositives:
  - An administrator's script that tests service accounts
next_step: Examine the process named in the events, and see which of the accounts then logged on.
---
title: Password guesser or cracker run
id: 4f6b512b-fb35-5d0a-b642-0ada2fbaef70
description: A command or script tries a list of passwords, or cracks hashes.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|contains: &text ['passwordspray', ' bruteuser ', 'hashcat.exe', 'kerbrute.exe']
    - ScriptBlockText|contains: *text
    - CommandLine|re|i: &text_form '(?s)foreach\s*\(\$(pass|user)\w*\s.{0,600}(LdapConnection|ValidateCredentials)'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: '\bfor\s+/f\s.*\bnet\s+use\s.*/user:'
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - A password audit
next_step: Read the controllers' logs for the failures, and for a success among them.
