title: Security service disabled
id: 518732c7-181e-4e0d-a887-0ed0c116ce12
description: The start type of the event log, firewall, antivirus or Sysmon service was set to disabled.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, service: system}
detection:
  change:
    Provider_Name: 'Service Control Manager'
    EventID: 7040
    # The event has the start type only as a word in the host's language.
    param3:
      ['disabled', 'deaktiviert', 'désactivé*', 'deshabilitad?', 'disabilitat?', 'desativad?', 'desactivad?', 'desabilitad?', 'отключен*',
       'вимкнен*', 'wyłączon?', 'uitgeschakeld', 'inaktivera?', 'deaktiveret', 'deaktivert', 'ei käytössä', 'poistettu käytöstä',
       'letiltva', 'zakázáno', 'devre d*', '無効', '禁用', '已禁用', '停用', '已停用', '사용 안 함']
    param4: ['EventLog', 'WinDefend', 'MpsSvc', 'Sense', 'Sysmon', 'Sysmon64', 'wscsvc', 'netprofm'] # the event log waits for the last at boot
  condition: change
falsepositives:
  - Replacing the antivirus product
next_step: Find who changed it and treat the time since as unobserved.
---
title: Sysmon stopped or reconfigured
id: ce29f1cd-afb1-4b3c-9e73-b176f959d01b
description: Sysmon stopped or took a new configuration, which changes what it records.
author: Daubert
level: low
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, service: sysmon}
detection:
  change:
    - EventID: 16
    - EventID: 4
      State: 'Stopped'
  condition: change
falsepositives:
  - Installing or tuning Sysmon
next_step: Compare the configuration with the approved one.
---
title: Sysmon's driver unloaded
id: e0fa378c-38dd-416c-b73f-503711fb51f3
description: The file system filter that feeds Sysmon was unloaded, so later activity is missing from its log.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, service: system}
detection:
  unload:
    Provider_Name: 'Microsoft-Windows-FilterManager'
    EventID: 1
    DeviceName|startswith: 'Sysmon'
  condition: unload
falsepositives:
  - Upgrading or removing Sysmon
next_step: Note the start of the gap and use other artifacts for the time after it.
---
title: Security or logging service stopped from the command line
id: 65628461-3a30-4bbe-bec5-86e19bc6375a
description: A command tried to stop, disable or kill antivirus, an endpoint agent or the event log.
author: Daubert
level: high
role: administration
tags: [attack.defense-impairment, attack.impact, attack.t1685, attack.t1489]
logsource: {product: windows, category: process_creation}
detection:
  action:
    CommandLine|re|i:
      - '\b(sc|net1?)(\.exe)?"?\s+(stop|delete|pause)\s'
      - '\bsc(\.exe)?"?\s+config\s.*disabled'
      - 'taskkill|Stop-Service|Stop-Process|pskill|pssuspend'
  target:
    CommandLine|re|i:
      - '[\s"''](windefend|wdnissvc|wdfilter|sense|msmpeng|mpssvc|wscsvc|eventlog|sysmon(64|drv)?)\b'
      - '[\s"''](csfalcon\w*|sentinelagent|cbdefense|savservice|sepmasterservice|mcshield|ekrn|mbamservice)\b'
  condition: action and target
falsepositives:
  - An upgrade script for the product
next_step: Check whether the service stopped and treat the gap as unobserved time.
---
title: Sysmon unloaded or removed
id: 736c1262-f2ee-4841-93a2-01b758a3394d
description: Sysmon's driver was unloaded or the tool uninstalled, so later activity is missing from its log.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\fltmc.exe'
      CommandLine|contains: 'unload'
    - Image|endswith: ['\sysmon.exe', '\sysmon64.exe']
      CommandLine|contains|windash: ' -u'
  condition: command
falsepositives:
  - Upgrading Sysmon
next_step: Note the start of the gap and use other artifacts for the time after it.
---
title: Security process opened to be stopped or dumped
id: 5ac472eb-fe4c-47cc-a499-cc4c0c8afa68
description: A program outside the installed software asked for the right to suspend, end or write to Defender or Sysmon.
author: Daubert
level: medium
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows, category: process_access}
detection:
  open:
    TargetImage|endswith: ['\msmpeng.exe', '\mssense.exe', '\sysmon.exe', '\sysmon64.exe']
    GrantedAccess: ['0x1fffff', '0x1f3fff', '0x800', '0x801', '0x1']
  by:
    - SourceImage_under: [staging, scratch, '\Desktop\']
    - SourceImage|endswith: '\werfaultsecure.exe'
  condition: open and by
falsepositives:
  - Process viewers run from a download
next_step: Check that the security service kept logging.
---
title: Security product or its task removed or disabled
id: 89db5307-4109-4ea8-aec2-f10d4c424b9c
description: A command uninstalls a security product, or stops a task or service that Windows uses for protection or recovery.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685, attack.t1489]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\wmic.exe'
      CommandLine|contains: ['uninstall', 'terminate', 'stopservice', 'changestartmode', ' delete']
      CommandLine|re|i:
        - 'antivirus|defend|sophos|sentinel|crowdstrike|falcon|symantec|mcafee|\beset'
        - 'kaspersky|carbon|cylance|malwarebytes|endpoint|security|sysmon|eventlog'
    - Image|endswith: '\schtasks.exe'
      CommandLine|contains: ['/disable', '/delete']
      CommandLine|re|i: '\\(Windows Defender|SystemRestore|WindowsBackup|BitLocker|ExploitGuard)\\'
    - CommandLine|contains: 'Disable-ComputerRestore'
    - Image|endswith: '\vssadmin.exe'
      CommandLine|contains|all: ['resize', 'shadowstorage']
      CommandLine|re|i: 'maxsize=\d{1,3}mb'
    - Image|endswith: '\werfaultsecure.exe'
      CommandLine|contains|all: [' /pid ', ' /encfile ']
  condition: command
falsepositives:
  - A planned change of antivirus product
next_step: Check that the protection is back, and review the rest of the session.
---
title: Linux auditing or protection switched off
id: 26cbc5c1-696f-5610-8857-cd75fa984556
description: The command stops the audit daemon or the system log, or deletes the audit rules.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: daubert, category: any_linux_command}
detection:
  command:
    command|contains: ['auditd', 'auditctl', 'rsyslog']
    command|re:
      - 'systemctl\s+(disable|mask)\s+(--now\s+)?(auditd|rsyslog)'
      - '(systemctl\s+stop|killall|pkill)\s+auditd|service\s+auditd\s+stop|auditctl\s+-e\s*0'
  condition: command
falsepositives:
  - Troubleshooting
next_step: Treat the logs as silent from then on, and find when they resume.
---
title: Protection or logs changed from PowerShell
id: bc444bb0-ead5-41e5-bff2-cf2f89aebf03
description: A script disables Defender or the firewall, adds an exclusion, or clears logs or command history.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685, attack.t1685.005]
logsource: {product: windows}
detection:
  powershell:
    Channel: ['Microsoft-Windows-PowerShell/Operational', 'PowerShellCore/Operational', 'Windows PowerShell']
    EventID: [400, 800, 4103, 4104]
  gate:
    - ScriptBlockText|contains: &gate ['MpPreference', 'EventLog', 'NetFirewallProfile', 'History']
    - Payload|contains: *gate
    - Data|contains: *gate
  text:
    - ScriptBlockText|re|i: &text
        - '(Set|Add)-MpPreference\s[^\n]*-(Disable\w+\s+(\$true|1)|Exclusion\w+\s|\w+DefaultAction\s)'
        - 'ParameterBinding\((Set|Add)-MpPreference\): name="(Disable|Exclusion)'
        - 'Clear-EventLog(\s+-?\w|\))'
        - 'Set-NetFirewallProfile\s[^\n]*-Enabled\s+\$?false'
        - 'HistorySaveStyle\s+SaveNothing'
        - '(Remove-Item|\bdel|\brm)\s[^\n]*HistorySavePath'
    - Payload|re|i: *text
    - Data|re|i: *text
  condition: powershell and gate and text
falsepositives:
  - Build and clean-up scripts
next_step: Check the setting's present state and what ran next.
---
title: Security feature or agent removed by a script
id: f5e78d36-d4f8-5b33-9089-0abd3d6c9df1
description: A command or script stops a security vendor's service, removes Defender, or turns off a web server's log.
author: Daubert
level: medium
role: administration
tags: [attack.defense-impairment, attack.t1685]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(\sstop\s|Stop-Service|Remove-Service)[^\n]*(McAfee|Sophos|Symantec|Trellix|CrowdStrike|Cylance|Kaspersky)'
        - 'Disable-WindowsOptionalFeature\s[^\n]*Defender|Set-MpPreference\s+-(drtm|dbm|dscrptsc|dbaf)\s+(\$true|1)'
        - 'Set-WebConfigurationProperty\s[^\n]*dontLog[^\n]*true'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Changing antivirus products
next_step: Treat the time since as unwatched.
