title: Service permissions rewritten
id: 679be345-bb12-4f8d-8dd3-08df95f5bce0
description: A service's security descriptor was replaced, which can hide it or let any user control services.
author: Daubert
level: medium
role: administration
tags: [attack.stealth, attack.persistence, attack.t1574.011, attack.t1543.003]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\sc.exe'
      CommandLine|contains: 'sdset'
    - Image|endswith: '\reg.exe'
      CommandLine|contains|all: ['add', '\Services\', '\Security']
    - Image|endswith: '\subinacl.exe'
      CommandLine|contains: '/service'
    - CommandLine|contains|all: ['Set-Service', '-SecurityDescriptorSddl']
  condition: command
falsepositives:
  - Installers that protect their own service
next_step: Decode the descriptor and examine the service.
---
title: Library loaded from a staging folder into a process
id: 46622b56-8692-5d71-8f67-b1009690e7e0
description: The file lies where every user may write and no installer does.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1574.001]
logsource: {product: daubert, category: memory_module}
detection:
  module: {path_place: 'staging'}
  program: {path|endswith: '.exe'}
  condition: module and not program
falsepositives:
  - A portable tool with its own libraries
next_step: Dump the library with dlllist --dump, and check its signature.
---
title: Windows library's name loaded from the wrong folder
id: 8ec6cbf4-43ea-407f-94a8-6f19f9c31ac6
description: A library named like one of Windows's own was loaded, unsigned, from another folder. This is DLL side-loading.
author: Daubert
level: medium
precedence: -1
tags: [attack.stealth, attack.execution, attack.t1574.001]
logsource: {product: windows, category: image_load}
detection:
  name:
    ImageLoaded|re|i:
      - '\\(version|winmm|wininet|winhttp|cryptbase|cryptsp|dwmapi|uxtheme|wtsapi32|userenv)\.dll$'
      - '\\(secur32|sspicli|netutils|propsys|profapi|dbgcore|mpsvc|mpclient|dismcore|ntwdblib)\.dll$'
      - '\\(wow64log|comctl32|elsext|shcore|oleacc|wwlib|msimg32|iphlpapi|edputil|mscoree|srrstr)\.dll$'
    Signed: 'false'
  filter_home:
    ImageLoaded|re|i: '^[a-z]:\\windows\\((system32|syswow64)\\(dism\\)?[^\\]+$|winsxs\\)'
  filter_installed:
    ImageLoaded|contains: [':\Program Files\', ':\Program Files (x86)\', '\SoftwareDistribution\', '\$WINDOWS.~BT\']
  condition: name and not filter_home and not filter_installed
falsepositives:
  - Games and portable programs that ship wrapper libraries
next_step: Collect the library and the program beside it.
---
title: Windows program loaded an unsigned library from a writable place
id: 3245459b-1288-42dd-b253-4da656326b6b
description: A Windows service or helper loaded unsigned code from a user-writable folder, or under a name that Windows looks for and does
  not ship.
author: Daubert
level: medium
tags: [attack.stealth, attack.execution, attack.t1574.001]
logsource: {product: windows, category: image_load}
detection:
  load:
    Image_under: system
    Signed: 'false'
  place:
    - ImageLoaded_under: writable
    - ImageLoaded|endswith:
        ['\wlbsctrl.dll', '\TSMSISrv.dll', '\TSVIPSrv.dll', '\oci.dll', '\WptsExtensions.dll', '\ualapi.dll', '\phoneinfo.dll',
         '\WindowsCoreDeviceInfo.dll', '\SprintCSP.dll']
  filter_installer:
    - Image|endswith: ['\msiexec.exe', '\powershell.exe', '\sdiagnhost.exe']
    - ImageLoaded_under: installed
  condition: load and place and not filter_installer
falsepositives:
  - Installers
  - Shell extensions installed per user
next_step: Collect the library and find what wrote it.
---
title: Unquoted service path intercepted
id: 3bbfcade-7d8e-498f-a3b2-34af1612da3d
description: A program named Program.exe ran from the root of a drive, where Windows looks first when a service's path is not quoted.
author: Daubert
level: high
tags: [attack.stealth, attack.execution, attack.t1574.009]
logsource: {product: windows, category: process_creation}
detection:
  program:
    Image|re|i: '^[a-z]:\\program(\.exe| files\\common\.exe)$'
  condition: program
falsepositives:
  - A developer's test build
next_step: Collect the program and quote the service's path.
---
title: Driver loaded from a writable folder
id: 2ffce556-954f-4544-8bdf-3a97462944fb
description: The kernel loaded a driver from a user's or scratch folder, which is how vulnerable drivers are brought along.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1014, attack.t1068]
logsource: {product: windows, category: driver_load}
detection:
  driver:
    ImageLoaded_under: [staging, scratch, download, '\AppData\Roaming\']
  condition: driver
falsepositives:
  - Hardware monitors and firmware updaters
next_step: Hash the driver and look it up.
---
title: Disk read directly by a shell or staged program
id: f48c009a-cbdb-42f3-817b-2c95cc80e58c
description: A program read the volume below the file system, which gets at locked files such as the hives and the directory database.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1006, attack.t1003.002]
logsource: {product: windows, category: raw_access_thread}
detection:
  by:
    - Image_program: [powershell, script_host, rundll32.exe]
    - Image_under: [staging, scratch]
  device:
    Device|contains: 'Harddisk'
  condition: by and device
falsepositives:
  - Forensic collectors and disk tools
next_step: Look for copies of SAM, SYSTEM or ntds.dit written at that time.
---
title: Library or profiler set to load into other programs
id: 5fdfd3f0-f629-59e3-91b8-9188db7071ba
description: A command plants a library under a name that Windows looks for, has .NET load one, or repoints a service in the registry.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1574.001, attack.t1574.012, attack.t1574.011]
logsource: {product: windows}
detection:
  command_or_script:
    EventID: [1, 4104, 4688]
  text:
    - CommandLine|re|i: &text_form
        - '(COR_PROFILER(_PATH)?|DOTNET_STARTUP_HOOKS)["'']?\s*(=|-Value|-PropertyType)'
        - '\bcopy\s[^\n]*\\(amsi|ualapi|wlbsctrl|oci|version|wbemcomn|WptsExtensions)\.dll'
        - '\sadd\s[^\n]*\\Services\\[^\n]*/v\s+ImagePath'
    - ScriptBlockText|re|i: *text_form
  filter_module:
    EventID: 4104
    Path_under: [system, installed]
  condition: command_or_script and text and not filter_module
falsepositives:
  - A performance monitoring agent
next_step: Collect the library or program.
