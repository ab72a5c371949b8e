title: Unfamiliar package loaded by the logon authority
id: 875bdc28-be7c-4a31-b3d2-e1c2c22d621f
description: LSASS loaded a security package that Windows does not ship. Such a package sees passwords in clear text.
author: Daubert
level: medium
tags: [attack.persistence, attack.credential-access, attack.t1547.005, attack.t1556.002]
logsource: {product: windows, service: security}
detection:
  load:
    EventID: 4622
    SecurityPackageName|contains: '.dll'
  filter_windows:
    SecurityPackageName|re|i:
      - '\\system32\\(lsasrv|negoexts|kerberos|msv1_0|tspkg|pku2u|cloudap|wdigest|schannel|livessp|credssp|sfapm|pwdssp|wsauth)\.dll'
  condition: load and not filter_windows
falsepositives:
  - Smart card, single sign-on and virtualisation products
next_step: Check the named library's signature.
---
title: Winlogon starts an added program
id: f346011e-c881-5612-aea9-773f12d34c37
description: The shell or the program that sets up each session has been replaced or added to with a script or a file outside the
  installation folders.
author: Daubert
level: high
tags: [attack.persistence, attack.privilege-escalation, attack.t1547.004]
logsource: {product: daubert, category: autostart}
detection:
  entry:
    mechanism: 'winlogon'
  odd:
    - payload_place: ['staging', 'scratch', 'temporary', 'download', 'profile']
    - conduct: ['hostile', 'masquerade']
  condition: entry and odd
falsepositives:
  - A kiosk that runs its own shell
next_step: Collect the file and compare the key with that of a sound host.
---
title: Logon authority loads a library from an odd place
id: dfb12551-d888-5fe0-9383-a4891781d304
description: A package that sees every password is loaded from a writable folder, or bears the name of a password logger.
author: Daubert
level: high
tags: [attack.persistence, attack.credential-access, attack.t1547.005, attack.t1556.002]
logsource: {product: daubert, category: autostart}
detection:
  entry:
    mechanism: ['lsa_package', 'network_provider']
  odd:
    - payload_place: ['staging', 'scratch', 'temporary', 'download', 'profile', 'share']
    - command|contains: ['mimilib', 'nppspy']
  condition: entry and odd
falsepositives:
  - A password filter under test
next_step: Collect the library and treat every password used on the host since then as known.
---
title: Windows loads code from a writable folder at start-up
id: cfc0f15b-360c-50ef-aa3e-b3e057e5c3d9
description: A rarely used load point names a file in a folder that users can write to.
author: Daubert
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1546, attack.t1547]
logsource: {product: daubert, category: autostart}
detection:
  entry:
    mechanism:
      ['appinit', 'appcert', 'print_monitor', 'print_processor', 'netsh_helper', 'time_provider', 'dns_plugin', 'autodial', 'boot_execute',
       'office_test', 'dotnet_profiler', 'telemetry_controller', 'group_policy_extension', 'remote_desktop', 'logon_script']
  odd:
    - payload_place: ['staging', 'scratch', 'temporary', 'download', 'profile']
    - conduct: ['hostile', 'masquerade']
  condition: entry and odd
falsepositives:
  - A developer's profiler
  - An installer that has not finished
next_step: Collect the file and check its signature.
---
title: Rarely used start-up location changed
id: 951a96be-e756-4f67-92fc-d6a68c172b9b
description: A registry value that loads code at boot, logon or program start was written by something other than Windows setup.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1547, attack.t1546]
logsource: {product: windows, category: registry_set}
detection:
  value:
    - TargetObject|endswith:
        ['\Winlogon\Shell', '\Winlogon\Userinit', '\Winlogon\Taskman', '\AppInit_DLLs', '\UserInitMprLogonScript',
         '\Session Manager\BootExecute', '\Windows\Load', '\Command Processor\AutoRun', '\ServerLevelPluginDll', '\COR_PROFILER_PATH',
         '\DirectoryServiceExtPt', '\LsaDbExtPt', '\Shell Folders\Startup']
    - TargetObject|contains:
        ['\AppCertDlls\', '\Winlogon\Notify\', '\Office test\Special\Perf', '\Microsoft\NetSh\', '\AppCompatFlags\Custom\',
         '\AppCompatFlags\InstalledSDB\']
    - TargetObject|re|i: ['\\Print\\Monitors\\.*\\Driver$', '\\TimeProviders\\.*\\DllName$']
    - TargetObject|endswith: ['\StubPath', '\SCRNSAVE.EXE']
      Details_under: writable
    - TargetObject|endswith: ['\StubPath', '\SCRNSAVE.EXE']
      Details_mentions: script
  filter_setup:
    - Image|endswith: ['\tiworker.exe', '\poqexec.exe', '\msiexec.exe']
    - Details: ['explorer.exe', '(Empty)', 'C:\Windows\system32\userinit.exe,']
    - Details|endswith: '\Start Menu\Programs\Startup'
  filter_windows_monitors:
    Image|endswith: '\spoolsv.exe'
    Details: ['localspl.dll', 'tcpmon.dll', 'usbmon.dll', 'WSDMon.dll', 'APMon.dll', 'FXSMON.DLL', 'AppMon.dll']
  condition: value and not filter_setup and not filter_windows_monitors
falsepositives:
  - Security, printing and accessibility software
next_step: Collect the file that the value names and identify the writing process.
---
title: Load point set by a shell or staged program
id: d36e1d80-1fda-4418-90b1-dac96bac1d30
description: A shell, registry tool or program in a scratch folder wrote a value that makes Windows, Office or .NET load code by itself.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1547, attack.t1546, attack.t1137]
logsource: {product: windows, category: registry_set}
detection:
  value:
    - TargetObject|endswith:
        ['\StubPath', '\SCRNSAVE.EXE', '\AutodialDLL', '\ServiceDll', '\AeDebug\Debugger', '\Hangs\Debugger', '\ReflectDebugger',
         '\DbgManagedDebugger', '\COR_PROFILER', '\APPDOMAIN_MANAGER_ASM', '\DOTNET_STARTUP_HOOKS', '\Winlogon\MPNotify',
         '\Winlogon\AppSetup', '\StartupPrograms', '\SetupExecute', '\Setup\CmdLine', '\Common Startup', '\Windows\Run', '\StartExe',
         '\LoadMacroProviderOnBoot', '\Outlook\Security\Level', '\EnableUnsafeClientMailRules', '\LoadAppInit_DLLs']
    - TargetObject|contains:
        ['\TelemetryController\', '\Print Processors\', '\RunOnceEx\', '\Outlook\WebView\', '\Outlook\Today\', '\Control\SafeBoot\',
         '\Authentication\Credential Providers\', '\Winlogon\GPExtensions\', '\ExtensionInstallForcelist\', '\Terminal Server\AddIns\',
         '\ShellServiceObjectDelayLoad\', '\Control Panel\Cpls\', '\Provisioning\Commands\', '\Schedule\TaskCache\Tasks\']
    - TargetObject|contains: '\CLSID\'
      TargetObject|endswith: ['\InprocServer32\(Default)', '\LocalServer32\(Default)']
      TargetObject|startswith: 'HKU'
  by:
    - Image_program: [shell, script_host, macro_host, reg.exe]
    - Image_under: [staging, scratch, '\Desktop\']
  filter_installer:
    Image|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
  condition: value and by and not filter_installer
falsepositives:
  - Deployment scripts
next_step: Collect the file that the value names.
---
title: Load point named in a registry command
id: eb9d2f53-268c-41fd-a3af-4e74478285d1
description: A command writes a rarely used value that makes Windows, Office or .NET load code by itself.
author: Daubert
level: medium
tags: [attack.persistence, attack.t1547, attack.t1546]
logsource: {product: windows, category: process_creation}
detection:
  write:
    CommandLine|contains: [' add ', 'Set-ItemProperty', 'New-ItemProperty', 'setx ']
  value:
    CommandLine|contains:
      ['SCRNSAVE.EXE', 'StubPath', 'AutodialDLL', 'COR_PROFILER', 'AppCertDlls', 'BootExecute', '\TimeProviders\', '\Print Processors',
       'Office test', '\TelemetryController', 'Security Packages', 'Notification Packages', 'Authentication Packages',
       '\Command Processor', '\Outlook\WebView', '\NetworkProvider', 'Common Startup', '\Accessibility\ATs', 'ReflectDebugger']
  condition: write and value
falsepositives:
  - Deployment scripts
next_step: Collect the file that the command names.
