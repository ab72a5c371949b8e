title: Library planted where Windows will load it
id: 5e667023-0c92-4da6-b3be-7c1d816e19b6
description: A library was written under a name that a Windows service looks for, or into a look-alike system folder.
author: Daubert
level: medium
tags: [attack.execution, attack.stealth, attack.t1574.001]
outcome: dropped
logsource: {product: windows, category: file_event}
detection:
  name:
    - TargetFilename|contains: ':\Windows\'
      TargetFilename|endswith:
        ['\wlbsctrl.dll', '\TSMSISrv.dll', '\TSVIPSrv.dll', '\oci.dll', '\WptsExtensions.dll', '\ualapi.dll', '\phoneinfo.dll',
         '\WindowsCoreDeviceInfo.dll', '\SprintCSP.dll', '\wow64log.dll', '\wbem\wbemcomn.dll', '\System32\ntwdblib.dll',
         '\sysprep\cryptbase.dll', '\System32\dismcore.dll']
    - TargetFilename|contains: [':\Windows \', '.exe.local\']
  condition: name
falsepositives:
  - Oracle client software, for oci.dll
next_step: Collect the library and restart nothing until it is removed.
---
title: Windows library's name written beside a user's files
id: 62d8cc96-3253-4750-9396-e64eaece379f
description: A shell or archiver wrote a library with the name of one of Windows' own into a writable folder, where a program beside it
  would load it first.
author: Daubert
level: medium
tags: [attack.execution, attack.t1574.001]
logsource: {product: windows, category: file_event}
detection:
  file:
    TargetFilename|endswith:
      ['\version.dll', '\winmm.dll', '\wininet.dll', '\winhttp.dll', '\cryptbase.dll', '\cryptsp.dll', '\dwmapi.dll', '\uxtheme.dll',
       '\wtsapi32.dll', '\userenv.dll', '\secur32.dll', '\sspicli.dll', '\netutils.dll', '\propsys.dll', '\profapi.dll', '\mpsvc.dll',
       '\mpclient.dll', '\amsi.dll', '\mscoree.dll', '\wbemcomn.dll', '\edputil.dll']
    TargetFilename_under: writable
  by:
    - Image_program: [shell, script_host, macro_host, certutil.exe, curl.exe, xcopy.exe]
    - Image: 'System'
  condition: file and by
falsepositives:
  - Game modifications and portable software
next_step: Collect the library and the programs in its folder.
---
title: Windows program copied out of its folder and run
id: 59149be4-0047-4efb-9516-86908d41bc5f
description: One of Windows' own programs ran from a writable folder. Intruders move them there to have them load a library planted beside
  them.
author: Daubert
level: medium
tags: [attack.execution, attack.t1574.001, attack.t1036.005]
logsource: {product: windows, category: process_creation}
detection:
  program:
    Product|contains: 'Operating System'
    Company: 'Microsoft Corporation'
    Image_under: [staging, scratch, '\AppData\Roaming\', '\Desktop\', '\Music\', '\Pictures\']
  filter_installer:
    - Image|re|i: '(setup|install|update|upgrade|unins|redist)[^\\]*$|\.tmp$'
    - Image|endswith: ['\dismhost.exe']
    - OriginalFileName|startswith: 'wextract'
  condition: program and not filter_installer
falsepositives:
  - Portable tool kits
  - Installers that bring a Windows program along
next_step: List the libraries in the program's folder.
---
title: Unsigned library loaded from a staging folder
id: d9134071-a84a-4a16-9b3b-448cbed08867
description: Unsigned code was loaded from a folder that installed software does not use.
author: Daubert
level: medium
tags: [attack.execution, attack.t1574.001, attack.t1129]
logsource: {product: windows, category: image_load}
detection:
  load:
    Signed: 'false'
    ImageLoaded|endswith: ['.dll', '.cpl', '.ocx', '.xll', '.wll']
    ImageLoaded_under: staging
  condition: load
falsepositives:
  - Portable tools kept in a scratch folder
next_step: Collect the library and the program that loaded it.
