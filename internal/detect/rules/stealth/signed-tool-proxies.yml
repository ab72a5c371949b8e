title: Signed Windows tool used to run other code
id: e0376d55-2a25-46f3-8086-d2759a97b12e
description: A trusted program was started with the arguments that make it run someone else's code, to get round application control.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1218, attack.t1202]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    - Image|endswith: '\cmstp.exe'
      CommandLine|contains: '.inf'
    - Image|endswith: '\odbcconf.exe'
      CommandLine|contains: ['regsvr', '.rsp']
    - Image|endswith: '\mavinject.exe'
      CommandLine|contains: 'INJECTRUNNING'
    - Image|endswith: '\pcalua.exe'
      CommandLine|contains: ' -a'
    - Image|endswith: '\wuauclt.exe'
      CommandLine|contains|all: ['UpdateDeploymentProvider', ':\Users\']
    - Image|endswith: '\msdt.exe'
      CommandLine|contains: ['IT_BrowseForFile', 'ms-msdt:']
    - Image|endswith: ['\infdefaultinstall.exe', '\msxsl.exe', '\dnx.exe', '\rcsi.exe']
    - CommandLine|contains|all: ['SyncAppvPublishingServer', ';']
    - CommandLine|contains|all: ['pubprn', 'script:']
    - Image|endswith: '\wmic.exe'
      CommandLine|re|i: '/format:\s*"?(http|\\\\|\S*\.xsl)'
    - Image|endswith: '\hh.exe'
      CommandLine_under: [download, '\Temp\']
    - Image|endswith: '\hh.exe'
      CommandLine|contains: 'http'
    - Image|endswith: '\control.exe'
      CommandLine|re|i: '\\(users|programdata|temp)\\.*\.(cpl|dll)'
    - Image|endswith: '\register-cimprovider.exe'
      CommandLine|contains: '-path'
    - ParentImage|endswith: ['\ftp.exe', '\pcalua.exe', '\scriptrunner.exe', '\pcwrun.exe']
      Image_program: [shell, script_host]
    - Image|endswith: '\desktopimgdownldr.exe'
      CommandLine|contains: 'lockscreenurl'
    - Image|endswith: '\conhost.exe'
      CommandLine|contains|all: ['--headless', 'powershell']
    - Image|endswith: '\explorer.exe'
      CommandLine|re|i: '/root,\s*"?[^"]*\.(exe|bat|vbs|hta)\b'
    - ParentImage|endswith: '\forfiles.exe'
      Image|endswith: ['\powershell.exe', '\mshta.exe', '\wscript.exe', '\rundll32.exe']
  condition: tool
falsepositives:
  - Rare administrative or vendor use of the same options
next_step: Identify the file or command that the arguments point to.
---
title: '.NET tool ran code from a user-writable folder'
id: 5b24e008-69b8-43b4-a2a9-5dc45e232cd3
description: A .NET build or registration tool was given a file in a scratch folder, and runs the code inside it.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1127.001, attack.t1218.004]
logsource: {product: windows, category: process_creation}
detection:
  tool:
    Image|endswith: ['\msbuild.exe', '\installutil.exe', '\regasm.exe', '\regsvcs.exe', '\microsoft.workflow.compiler.exe']
  odd:
    - CommandLine_under: [staging, scratch, '\Windows\Temp\']
    - CommandLine|contains: '/LogToConsole=false'
    - Image|endswith: '\msbuild.exe'
      CommandLine|re|i: '\.(xml|txt)"?\s*$'
  condition: tool and odd
falsepositives:
  - Developers and installers working from temporary folders
next_step: Collect the project file or assembly.
---
title: Installer package run from the web
id: 90ce40e2-5eca-4b7b-bd6d-fba90d690a40
description: Windows Installer was given a web address or a disguised package.
author: Daubert
level: medium
tags: [attack.stealth, attack.command-and-control, attack.t1218.007, attack.t1105]
logsource: {product: windows, category: process_creation}
detection:
  command:
    Image|endswith: '\msiexec.exe'
    CommandLine|re|i: ['[-/](i|package)\s*"?https?://', '[-/]i\s+\S+\.(png|jpg|txt)\b', '\s[-/][yz]\s+"?\S*\\(users|temp)\\']
  condition: command
falsepositives:
  - Software deployment from a vendor's address
next_step: Check the address and the product that was installed.
---
title: Helper option used to start another program
id: 82d1ee02-ceb9-4905-ac0f-d80a0d5c05fd
description: A signed program was given an option that makes it start a command of the caller's choice, so that the command seems to come
  from it.
author: Daubert
level: medium
precedence: -1
tags: [attack.stealth, attack.t1202, attack.t1218]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains: ['--gpu-launcher=', '--utility-cmd-prefix=', '--renderer-cmd-prefix=']
    - Image|endswith: ['\ssh.exe', '\scp.exe', '\sftp.exe']
      CommandLine|contains: ['ProxyCommand', 'LocalCommand']
      CommandLine|re|i: 'command[= ]+["\'']?\S*(cmd|powershell|mshta|rundll32|calc|[wc]script)\b'
    - Image|endswith: ['\scp.exe', '\sftp.exe']
      CommandLine|re|i: '\s-[SD]\s+"?(cmd|powershell)'
    - Image|endswith: '\ssh.exe'
      CommandLine|contains: 'PKCS11Provider'
      CommandLine|re|i: 'provider="?\\\\'
    - Image|endswith: '\conhost.exe'
      CommandLine|re|i: 'conhost(\.exe)?"?\s+(--headless\s+)?"?\S*(cmd|powershell|mshta|calc|wscript|rundll32|curl)\b'
    - Image|endswith: '\forfiles.exe'
      CommandLine|contains: ['\system32', '\windows ']
      CommandLine|re|i: '/m\s+\w+\.exe\s+/c\s'
    - Image|endswith: '\scriptrunner.exe'
      CommandLine|contains: '-appvscript'
    - Image|endswith: '\wlrmdr.exe'
      CommandLine|contains|all: [' -a ', ' -u ']
      CommandLine|re|i: '\s-u\s+\S+\.exe'
    - Image|endswith: '\settingsynchost.exe'
      CommandLine|contains: 'LoadAndRunDiagScript'
    - Image|endswith: ['\ttdinject.exe', '\tttracer.exe', '\runexehelper.exe', '\runscripthelper.exe', '\mftrace.exe', '\xbootmgrsleep.exe']
      CommandLine|contains: ['.exe ', '.exe"', 'surfacecheck']
      CommandLine|re|i: '\s.*\.(exe|txt)\b'
    - Image|endswith: '\pcwrun.exe'
      CommandLine|contains: ['../', '$(']
    - Image|endswith: '\vshadow.exe'
      CommandLine|contains: '-exec'
    - Image|endswith: '\msdeploy.exe'
      CommandLine|contains: 'runCommand'
    - Image|endswith: '\dxcap.exe'
      CommandLine|contains: ' -c '
    - Image|endswith: '\vsdiagnostics.exe'
      CommandLine|contains: '/launch:'
    - Image|endswith: '\devtoolslauncher.exe'
      CommandLine|contains: 'LaunchFor'
    - Image|endswith: ['\cdb.exe', '\ntsd.exe']
      CommandLine|contains: [' -cf ', ' -pd ']
    - Image|endswith: '\xbootmgr.exe'
      CommandLine|contains: ['-callBack', '-preTraceCmd']
    - Image|endswith: '\appvlp.exe'
      CommandLine|contains: ['.bat', 'powershell', 'cmd.exe']
    - Image|endswith: '\diskshadow.exe'
      CommandLine|contains: 'exec '
  condition: command
falsepositives:
  - Developers who debug or trace a program
next_step: Review the child process and what started the helper.
---
title: Helper option used to load a library
id: 59a0f193-f1f6-42c6-aea9-8c4ba35b96fb
description: A signed program was told to load a library or add-in of the caller's choice, which then runs under its name.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1218, attack.t1129]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - Image|endswith: '\certoc.exe'
      CommandLine|contains: 'LoadDLL'
    - Image|endswith: '\addinutil.exe'
      CommandLine_under: [download, '\Temp\']
    - Image|endswith: '\addinutil.exe'
      CommandLine|contains: '-AddinRoot:.'
    - Image|endswith: '\rasautou.exe'
      CommandLine|contains|all: [' -d ', ' -p ']
    - Image|endswith: '\coregen.exe'
      CommandLine|contains: ' /L '
    - Image|endswith: ['\procdump.exe', '\procdump64.exe']
      CommandLine|contains|windash: ' -md '
    - Image|endswith: '\odbcconf.exe'
      CommandLine|contains|all: ['INSTALLDRIVER', '\Users\']
    - Image|endswith: ['\extexport.exe', '\acccheckconsole.exe', '\vsls-agent.exe', '\presentationhost.exe', '\wfc.exe']
      CommandLine_under: writable
    - Image|endswith: '\msbuild.exe'
      CommandLine|contains|all: ['/logger:', '\Temp\']
    - Image|endswith: '\xwizard.exe'
      CommandLine|contains: 'RunWizard {0'
    - Image|endswith: '\wuauclt.exe'
      CommandLine|contains: 'UpdateDeploymentProvider'
      CommandLine|re|i: 'provider\s+"?([a-z]:\\(programdata|temp|users)|\\\\)'
    - Image|endswith: '\rundll32.exe'
      CommandLine|re|i: 'shell32(\.dll)?"?,\s*(#44|Control_RunDLL)\s+"?(\S*\\(users|programdata|temp)\\|\w+\.dll\s*$)'
      CommandLine|contains: 'shell32'
    - Image|endswith: '\msdt.exe'
      CommandLine|contains|all: ['PCWDiagnostic', ' -af ']
    - Image|endswith: '\microsoft.workflow.compiler.exe'
    - Image|endswith: '\regasm.exe'
      CommandLine|re|i: 'regasm(\.exe)?"?\s+(/u\s+)?[\w-]+\.dll\s*$'
    - Image|endswith: '\regsvcs.exe'
      CommandLine|re|i: 'regsvcs(\.exe)?"?\s+[\w-]+\.dll\s*$'
  condition: command
falsepositives:
  - Developers who test an add-in
next_step: Collect the library and check its signature.
---
title: Signed Windows script used to run other code
id: 84de5169-868e-4ee8-a0e3-98f546f2be83
description: One of the scripts that Microsoft signs was called in a way that makes it run the caller's code, which passes application
  control.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1216]
logsource: {product: windows, category: process_creation}
detection:
  command:
    - CommandLine|contains: ['CL_Invocation', 'CL_Mutexverifiers', 'CL_LoadAssembly', 'RegSnapin', 'LoadAssemblyFromPath', '-VsWherePath']
    - CommandLine|contains|all: ['pester.bat', ';']
    - CommandLine|contains|all: ['pubprn', 'script:']
    - CommandLine|contains|all: ['SyncAppvPublishingServer.vbs', ';']
    - CommandLine|contains|all: ['manage-bde.wsf']
      CommandLine|contains: ['comspec', 'copy ']
    - CommandLine|contains|all: ['winrm', 'invoke', 'Create', 'Win32_']
    - CommandLine|contains|all: ['winrm', '-format:pretty']
      CommandLine|contains: 'cscript'
      CommandLine|re|i: '\\(users|temp|programdata)\\\S*cscript'
  condition: command
falsepositives:
  - Troubleshooting by hand
next_step: Review the child processes and the rest of the command line.
---
title: Windows program that starts no shells started one
id: 8191a7d3-26c7-4774-9d32-a2b24b44c9f8
description: A Windows utility with a narrow job started a shell, a script host or a program in a writable folder. It was probably used as a
  cover.
author: Daubert
level: medium
tags: [attack.stealth, attack.t1218, attack.t1202]
logsource: {product: windows, category: process_creation}
detection:
  parent:
    ParentImage_program:
      [downloader, atbroker.exe, stordiag.exe, workfolders.exe, wab.exe, ie4uinit.exe, iediagcmd.exe, provlaunch.exe, customshellhost.exe,
       offlinescannershell.exe, setres.exe, sigverif.exe, eudcedit.exe, iscsicpl.exe, odbcad32.exe, colorcpl.exe, write.exe, winhlp32.exe,
       extexport.exe, verclsid.exe, xwizard.exe, wlrmdr.exe, presentationhost.exe, installutil.exe, regasm.exe, regsvcs.exe,
       infdefaultinstall.exe, finger.exe, mavinject.exe, rasautou.exe, pcwrun.exe, sdbinst.exe, wbemtest.exe, mspaint.exe, charmap.exe,
       dns.exe, ismserv.exe, dfsrs.exe, lsaiso.exe, searchfilterhost.exe, fontdrvhost.exe]
  child:
    - Image_program: [shell, script_host, calc.exe, whoami.exe, regsvr32.exe]
    - Image_under: [staging, scratch, download, '\AppData\Local\Temp\']
  condition: parent and child
falsepositives:
  - Vendor extensions of the utility
next_step: Read the parent's command line and review the child.
