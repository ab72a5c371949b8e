title: Scheduled task holds an attacker's command
id: 76515a11-fa14-58d6-a595-1191e34ee65c
description: A task decodes or downloads code, steals credentials, or starts a program that poses as part of Windows. This does not show
  that the task ran.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.execution, attack.privilege-escalation, attack.t1053.005]
logsource: {product: daubert, category: any_task}
detection:
  task:
    conduct: ['hostile', 'masquerade']
  filter_managed: # management agents and administrators schedule these too
    conduct: 'hostile'
    command_line|re|i: '\s[-/]e[a-z]*\s+["'']?[a-z0-9+/]{40}|\b(ssh|plink)(\.exe)?"?\s|vssadmin|bitsadmin|https://'
  condition: task and not filter_managed
falsepositives:
  - A management product that encodes its scripts
next_step: Decode the command, collect what it names and check the task's last run.
---
title: Scheduled task starts a script or a staged program
id: d1911936-97ff-58d0-9629-9a6a6f38f46d
description: A task names a file in a folder that anyone can write to, or a script in a user's profile. This does not show that the task
  ran.
author: Daubert
level: medium
tags: [attack.persistence, attack.execution, attack.privilege-escalation, attack.t1053.005]
logsource: {product: daubert, category: any_task}
detection:
  staged:
    payload_place: ['staging', 'scratch', 'temporary']
  script:
    conduct: ['script', 'launcher']
    payload_place: 'profile'
    command_line|contains: ['\AppData\', 'AppData%']
  filter_compatibility:
    program|endswith: 'pcalua.exe'
    task_name|startswith: '\{'
  filter_installer:
    payload_place: 'temporary'
    conduct: 'direct'
    command_line|contains: ['setup', 'install', 'update', 'cleanup']
  condition: (staged or script) and not 1 of filter_*
falsepositives:
  - An administrator's own script
  - An installer that resumes after a restart
next_step: Collect the file, and check the task's author and last run.
---
title: Task among Windows' own runs code from elsewhere
id: ad81461b-faa5-5675-b048-879b754022a4
description: A task lies in the folder of Windows' own tasks, yet runs something from a user's folder, a share or a script from outside
  Windows.
author: Daubert
level: medium
tags: [attack.persistence, attack.stealth, attack.t1053.005, attack.t1036.004]
logsource: {product: daubert, category: any_task}
detection:
  folder:
    task_name|startswith: '\Microsoft\Windows\'
  foreign:
    - payload_place: ['profile', 'download', 'share', 'other']
    - payload_place: 'installed'
      conduct: 'script'
      command_line|contains: 'ProgramData'
  condition: folder and foreign
falsepositives:
  - A vendor that files its task there
next_step: Compare the task with that of a sound host, and collect the file.
---
title: Scheduled task is hidden from Windows' own tools
id: ab0c2ae9-2f00-5f04-be69-b0879ff2bf73
description: The task's security descriptor has been deleted from the registry. It still runs, but no listing shows it. That takes SYSTEM's
  rights.
author: Daubert
level: high
role: anchor
tags: [attack.persistence, attack.stealth, attack.t1053.005, attack.t1564]
logsource: {product: daubert, category: task_cache}
detection:
  task:
    sd_missing: true
    action: 'exec'
  filter_stale:
    stale: true
  condition: task and not filter_stale
falsepositives:
  - A registry that was damaged by a failed upgrade
next_step: Collect the task's program, and delete its keys under TaskCache.
---
title: Task or Run value in memory runs a hostile command or staged file
id: 63fa5f70-bb87-5aac-b462-3a0d51246387
description: It starts again at logon or on a schedule.
author: Daubert
level: high
tags: [attack.persistence, attack.t1053.005, attack.t1547.001]
logsource: {product: daubert, category: memory_autostart}
detection:
  entry:
    - conduct: ['hostile', 'masquerade']
    - payload_place: 'staging'
  condition: entry
falsepositives:
  - An administrator's script
next_step: Read the whole entry from the hive on disk, and find who made it.
---
title: Scheduled task registered with a script or staged program
id: 3fadd9a8-09f7-48b5-8c3c-e425e0fc7672
description: A task was created or changed to run a shell, a script or something in a scratch folder.
author: Daubert
level: medium
tags: [attack.persistence, attack.execution, attack.t1053.005]
logsource: {product: windows, service: security}
detection:
  task:
    - EventID: 4698
      TaskContent|re|i|expand:
        - '<Command>[^<]*(cmd(\.exe)?"?<|powershell|pwsh|mshta|[wc]script|regsvr32)'
        - '<Command>[^<]*(rundll32|certutil|%comspec%|\\te?mp\\|%staging%|\.(bat|vbs|ps1))'
    - EventID: 4702
      TaskContentNew|re|i|expand:
        - '<Command>[^<]*(cmd(\.exe)?"?<|powershell|pwsh|mshta|[wc]script|regsvr32)'
        - '<Command>[^<]*(rundll32|certutil|%comspec%|\\te?mp\\|%staging%|\.(bat|vbs|ps1))'
  filter_windows:
    TaskName|startswith: '\Microsoft\'
    SubjectUserName|endswith: '$'
  condition: task and not filter_windows
falsepositives:
  - Administrators' maintenance jobs
  - Management agents
next_step: Read the task's action and find the logon session that made it.
---
title: Scheduled task created to run a script or staged program
id: a2add8f1-f9db-4cfd-be77-a29bd3cd2ae1
description: A task was set to run a shell, a script or something in a scratch folder, or to run as SYSTEM or every few minutes.
author: Daubert
level: medium
precedence: -1
tags: [attack.persistence, attack.execution, attack.privilege-escalation, attack.t1053.005]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\schtasks.exe'
    CommandLine|contains|windash: ['-create', '-change']
  payload:
    - CommandLine_under: [staging, scratch, '\AppData\Roaming\', '\AppData\Local\Temp\', '\Windows\Temp\']
    - CommandLine_mentions: script
    - CommandLine|contains: 'rundll32'
    - CommandLine|re|i|expand: ['/sc\s+minute', '/ru\s+"?([^"\\/]+\\)?%SYSTEM%']
  filter_installed:
    CommandLine|re|i: '/tr\s+["''\\]*[a-z]:\\program files'
  condition: command and payload and not filter_installed
falsepositives:
  - Administrators' maintenance jobs
  - Installers
next_step: Read the task's action and check whether it has run.
---
title: Job scheduled with at.exe
id: 7ac92477-82bf-4681-840a-f04a610c5cd2
description: The obsolete at command was asked to schedule a job, which would run as SYSTEM. Current Windows versions refuse it.
author: Daubert
level: medium
role: administration
tags: [attack.persistence, attack.execution, attack.privilege-escalation, attack.t1053.002]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\at.exe'
    CommandLine|re|i: '\d:\d\d'
  condition: command
falsepositives:
  - Very old maintenance scripts
next_step: Check whether a matching At task exists and whether its program ran.
---
title: BITS job created by a script or command
id: ca8213aa-00b5-484f-903e-98f880bb851f
description: A shell or bitsadmin created a background transfer job.
author: Daubert
level: medium
tags: [attack.persistence, attack.command-and-control, attack.t1197, attack.t1105]
logsource: {product: windows, service: bits-client}
detection:
  job:
    - EventID: 3
      processPath_program: [powershell, script_host, bitsadmin.exe, rundll32.exe]
    - EventID: [3, 59]
      jobTitle: 'BITS Transfer'
    - EventID: 59
      name: 'BITS Transfer'
  condition: job
falsepositives:
  - Scripts that copy large files
next_step: Find the job's address in the events with the same job id.
---
title: Scheduled task runs encoded or fetched code, or a tunnel
id: 23bc0905-7914-5adb-9fe0-ff8853558715
description: The task runs an encoded command, fetches code, opens a tunnel or deletes shadow copies.
author: Daubert
level: high
tags: [attack.persistence, attack.execution, attack.t1053.005]
logsource: {product: daubert, category: any_task}
detection:
  task:
    conduct: 'hostile'
    command_line|re|i: '\s[-/]e[a-z]*\s+["'']?[a-z0-9+/]{40}|\b(ssh|plink)(\.exe)?"?\s|vssadmin|bitsadmin|https://'
  condition: task
falsepositives:
  - A management agent's task
next_step: Decode the command, and see whether other hosts have the same task.
---
title: Scheduled task made by a command
id: 14365d0e-c750-54da-9322-aff93879bdd0
description: A command or script registers a task.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.execution, attack.t1053.005]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form 'Register-ScheduledTask\s+[-$"\w]|PS_ScheduledTask[^\n]*RegisterBy'
    - ScriptBlockText|re|i: *text_form
    - CommandLine|re|i: 'schtasks\S*\s.*[-/]create\b'
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - Installers and administration
next_step: Read what the task runs.
---
title: BITS job in the queue runs a command
id: 67d75db6-9dd5-4924-8bb0-3926adf3cd6d
description: A background transfer starts a program when it ends or fails, and again until the job is completed.
author: Daubert
level: low
role: administration
tags: [attack.persistence, attack.t1197]
logsource: {product: daubert, category: bits_job}
detection:
  job:
    command|exists: true
  condition: job
falsepositives:
  - Updaters that install what they have fetched
next_step: Check the program, and cancel the job if it is not known.
---
title: BITS job in the queue runs a shell, a script or a dropped program
id: 3f259329-8cec-4972-b453-ef21a7c47b87
description: A background transfer starts a shell or script, or a program in a folder that any user can write to.
author: Daubert
level: high
tags: [attack.persistence, attack.t1197]
logsource: {product: daubert, category: bits_job}
detection:
  job:
    - conduct: [hostile, masquerade, script, launcher]
    - payload_place: [staging, scratch, temporary, download]
  condition: job
falsepositives:
  - A deployment script that installs what it has fetched
next_step: Collect what the command runs, and cancel the job.
