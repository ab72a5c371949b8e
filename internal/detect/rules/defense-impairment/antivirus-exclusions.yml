title: Defender exclusion added
id: 233cdc0e-265d-4fb1-b09b-0291aa979097
description: Defender's configuration gained an exclusion, so that place is no longer scanned.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, service: windefend}
detection:
  change:
    EventID: 5007
    NewValue|contains: ['\Exclusions\Paths\', '\Exclusions\Processes\', '\Exclusions\Extensions\']
  condition: change
falsepositives:
  - Developers and server roles excluding busy folders
next_step: Examine what the excluded place holds.
---
title: Defender exclusion added from the command line
id: 41a02efb-7ce0-4f4a-9b61-725fb45efa86
description: A command tried to exempt a path, process or file type from scanning, which clears the ground for tools.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains|all: ['Windows Defender\Exclusions', 'add']
    - CommandLine|contains|all: ['-MpPreference', '-Exclusion']
    - CommandLine|contains|all: ['MSFT_MpPreference', 'Exclusion']
  filter_remove:
    CommandLine|contains: 'Remove-MpPreference'
  condition: command and not filter_remove
falsepositives:
  - Developers and installers excluding build or database folders
next_step: Check whether the exclusion took effect, and examine what the excluded place holds.
---
title: Other antivirus product's exclusions changed from the command line
id: 2e27e47f-ca07-4ac0-aa20-2feb81d558fc
description: A command wrote to the scan exclusions of a third-party antivirus product instead of using its console.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, category: process_creation}
detection:
  write:
    CommandLine|contains: [' add ', '-ItemProperty']
  vendor:
    CommandLine|contains:
      ['McAfee', 'Trellix', 'Symantec', 'TrendMicro', 'Sophos', 'Kaspersky', '\ESET', 'Bitdefender', 'Malwarebytes', 'Avast']
  setting:
    CommandLine|contains: ['Exclu', 'Exception', 'NoScan', 'Whitelist']
  condition: write and vendor and setting
falsepositives:
  - A deployment script for that product
next_step: Examine what the excluded place holds.
---
title: Defender does not scan a whole drive, a staging folder or all programs
id: 2de0e4d6-93c7-5c38-b0ad-cd457c37716e
description: An exclusion in force is wide enough to hide any tool.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: daubert, category: defender_mplog}
detection:
  excluded:
    event: 'exclusion'
  wide:
    - exclusion|re|i:
        - '^([a-z]:|[a-z]:\\(users(\\public)?|programdata|perflogs|te?mp|windows(\\temp|\\tasks)?))\\?\*?$'
        - '^(%(temp|appdata|public|programdata)%)\\?\*?$'
    - exclusion_type: 'extension'
      exclusion: ['exe', '.exe', 'dll', '.dll', 'ps1', '.ps1']
    - exclusion_type: 'process'
      exclusion|endswith: ['powershell.exe', 'rundll32.exe', 'regsvr32.exe', '\cmd.exe']
  condition: excluded and wide
falsepositives:
  - A developer or analyst who excluded a working drive
next_step: Find when the exclusion first appears, and list the programs in that place.
