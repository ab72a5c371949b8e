# The package webshell knows the rules that have a name here, and weighs their matches against the rest of the log.
title: Web request gave a script a command, and was answered
id: 73024c6a-943a-4d18-8dec-c769723af2c4
name: web_command
description: A parameter of a server-side script was a shell command, and the server answered. This is how a web shell is used, though a
  page also answers when it ignores the parameter.
author: Daubert
level: medium
tags: [attack.initial-access, attack.persistence, attack.t1190, attack.t1505.003]
logsource: {category: webserver}
detection:
  answered:
    status|startswith: '2'
    url_query|contains: '='
  command:
    decoded_url|re|i:
      - '[?&][^=&]*=([^&]*[;|`(]\s*)?(whoami|ipconfig|ifconfig|systeminfo|netstat|nltest)(\.exe)?($|[&; ])'
      - '[?&][^=&]*=([^&]*[;|`(]\s*)?((cmd|powershell)(\.exe)? [-/]|(/bin/)?(ba)?sh -[ci]|net1? (user|localgroup|group|view)\b)'
      - '[?&][^=&]*=([^&]*[;|`(]\s*)?((wget|curl) (-|https?:)|certutil(\.exe)? [-/]|nc -|chmod [+0-7]|uname -|cat /|ls [-/]|dir [a-z]:)'
      - '[?&](cmd|exec|command|shell|run)=(id|pwd|hostname|ver|ps|ls|dir|uname|env|tasklist|cat|type|echo|find|sudo|python\d?)($|[&; ])'
      - '[?&][^=&]*=[^&]*([;|`]|&&|\$\()\s*(id|pwd|hostname|ls|dir|uname|tasklist)\s*($|[;|`)&#])'
      - '[?&][^=&]*=[^&]*\b(system|passthru|shell_exec|exec|popen)\(\s*["''$]'
      - '[?&][^=&]*=([^&]*[;|`(]\s*)?(ps (aux|-ef)|sudo -l|find / -|python\d? -c|perl -e|type [a-z]:|reg (query|save) |ip a(ddr)?$)'
  filter_search:
    url_query|re|i: '^(q|s|query|search|keywords?|title)=[^&]*$'
  filter_static: # the front page and plain files answer whatever is added to them
    url_path|re|i: '^/$|^[^%]*\.(html?|css|js|png|jpe?g|gif|svg|ico|txt)$'
  condition: answered and command and not 1 of filter_*
falsepositives:
  - A scanner, answered by a page that ignores the parameter
  - A search of the site for a command's name
next_step: Read the script, and look for a process that the web server started at that time.
---
title: Script with a web shell's name or place answered a request
id: c1c69c6b-6d5d-4c27-b836-28559adc2afa
name: web_shell_place
description: The server ran a script that is named as web shells are, or that lies in a folder for uploads or pictures.
author: Daubert
level: medium
tags: [attack.initial-access, attack.persistence, attack.t1505.003]
logsource: {category: webserver}
detection:
  answered:
    status|startswith: ['2', '504'] # a script that opens a shell runs until the gateway gives up
  page:
    url_path|re|i:
      - '/(cmd(jsp|asp)?|(web|rev|reverse)?[-_]?shell\d*|backdoor|c99|r57|wso|b374k|chopper|aspxspy|tunnel)\.(php\d?|as[hp]x|asp|jspx?)$'
      - '/(p0wny|weevely|antsword|behinder|godzilla|regeorg|simple-backdoor|php-reverse-shell)[\w-]*\.(php\d?|as[hp]x|asp|jspx?)$'
      - '/(uploads|uploaded|uploadfiles?|userfiles|attachments|avatars|aspnet_client|\.well-known)/.*\.(php\d?|phtml|as[hmp]x|asp|jspx?)$'
      - '/(upload|images?|img|files|fonts|css|te?mp|cache|owa/auth(/.*)?)/[^/]*\.(php\d?|phtml|as[hmp]x|asp|jspx?)$'
      - '\.(jpe?g|png|gif|pdf)\.(php\d?|phtml|aspx?|jsp)$|\.(phtml|phar)$|\.(php|aspx?|jsp)(;|%00).*\.(jpe?g|png|gif)$'
      - '/(\.[\w-]+|[0-9a-f]{16,}|tmp[bu][a-z]{4})\.(php\d?|as[hp]x|asp|jspx?)$'
  filter_stock: # what hands out or takes in the files of such a folder, and Exchange's own pages
    url_path|re|i:
      - '/(index|default|upload|download|view|get|show|(tim)?thumb(nail)?|resize|captcha|image|style|css)\w*\.(php|as[hp]x|asp|jsp)$'
      - '/owa/auth/(logon|logoff|errorfe|expiredpassword|frowny|getidtoken|outlookcn|redirsuiteserviceproxy|signout|15\.[\d.]+/\w+)\.aspx$'
  condition: answered and page and not filter_stock
falsepositives:
  - A scanner, on a site that answers 200 for pages that it does not have
  - A plug-in that keeps a script among the uploads
next_step: Collect the script, and find the first request for it and what came just before.
---
title: Web request carried an exploit, and was answered
id: 7b80a28d-79cb-4e44-9302-aae06693d844
name: web_exploit
description: A request held a known way to read files, run code or query the database, and a page that can act on it answered. The log
  does not show whether the page obeyed.
author: Daubert
level: medium
tags: [attack.initial-access, attack.t1190]
logsource: {category: webserver}
detection:
  answered:
    status|startswith: '2'
  exploit:
    - decoded_url|contains:
        ['../etc/passwd', '../etc/shadow', '=/etc/passwd', '../windows/win.ini', '..\windows\win.ini', '../WEB-INF/', '../bin/sh',
         '${jndi:', 'php://input', 'php://filter', 'allow_url_include', 'auto_prepend_file', 'eval-stdin.php', 'invokefunction&',
         '_memberAccess', 'java.lang.Runtime', 'java.lang.ProcessBuilder', 'class.module.classLoader', 'union select ',
         'union all select ', 'xp_cmdshell', 'information_schema.', ' into outfile ', 'autodiscover.json\?@', '../../../', '..\..\..\',
         '/.%2e/', '=file:///', '=expect://', '=data://text', '/proc/self/environ', '../wp-config.php', '../web.config']
    - decoded_url|re|i: '[''"\d)]\s*\b(or|and)\s+\(?[''"]?\w+[''"]?\s*=\s*(@@version|convert\(|[''"]?\d+[''"]?\s*(--|#))'
    - decoded_url|re|i: '\b(waitfor delay ''|pg_sleep\(|extractvalue\(|updatexml\(|load_file\(|and sleep\(\d|union/\*\*/)'
    - user_agent|contains: ['${jndi:', '() { :']
  filter_static:
    url_path|re|i: '^/$|^[^%]*\.(html?|css|js|png|jpe?g|gif|svg|ico|txt)$'
  condition: answered and exploit and not filter_static
falsepositives:
  - A scanner, answered by a page that ignores the parameter or by an error page with status 200
next_step: Compare the size with the page's usual one, and review what the same address asked for next.
---
title: Web server was probed for weaknesses
id: ab14fb59-1115-4923-a083-7ba6bf845b50
description: Requests for secrets, or with exploits in them, were refused. Every server on the internet gets these.
author: Daubert
level: low
tags: [attack.initial-access, attack.reconnaissance, attack.t1595.002]
outcome: attempted
logsource: {category: webserver}
detection:
  refused:
    status|startswith: '4'
    decoded_url|contains:
      ['/etc/passwd', 'win.ini', '../../', '${jndi:', 'php://', 'eval-stdin.php', 'invokefunction', 'union select', '<script', '/.env',
       '/.git/', 'cmd=', '/bin/sh']
  condition: refused
falsepositives:
  - Scanners on the internet, or your own
next_step: Check whether any request from the same addresses was answered.
---
title: Code put on a web server through its own console
id: 8f814c0b-f9ec-486f-a853-232791d1983f
name: web_console
description: An application, plug-in or theme was uploaded, or opened for editing, in the site's management pages. With a guessed or
  stolen password, this is how a web shell is planted.
author: Daubert
level: medium
role: administration
tags: [attack.initial-access, attack.persistence, attack.t1505.003]
logsource: {category: webserver}
detection:
  accepted:
    status: [200, 201, 302, 303]
  upload:
    method: [POST, PUT]
    url|contains:
      ['/manager/html/upload', '/manager/html/deploy', '/manager/text/deploy', '/manager/deploy', '/wp-admin/update.php\?action=upload-',
       '/wp-admin/theme-editor.php', '/wp-admin/plugin-editor.php', '/administrator/index.php\?option=com_installer',
       '/administrator/index.php\?option=com_templates&view=template&', '/admin/modules/install', '/jmx-console/HtmlAdaptor']
  editor:
    url|contains: ['/wp-admin/theme-editor.php\?file=', '/wp-admin/plugin-editor.php\?file=']
    status: 200
  filter_self: # WordPress loads the site once more, to see whether an edit broke it
    url_query|contains: 'wp_scrape_key='
  condition: accepted and (upload or editor) and not filter_self
falsepositives:
  - A deployment, or an administrator who reads or edits the site's code
next_step: Ask whose address it is, and look for pages that were first requested just after.
---
title: Web server accepted a script by PUT
id: cd2f0800-e3ac-4574-92b9-171d162ce357
name: web_put
description: A client wrote a server-side script straight into the site, and the server said that it was stored.
author: Daubert
level: high
tags: [attack.initial-access, attack.persistence, attack.t1190, attack.t1505.003]
outcome: dropped
logsource: {category: webserver}
detection:
  stored:
    method: PUT
    status: 201
    url_path|re|i: '\.(php\d?|as[hp]x|asp|jspx?)(/|%20|::\$DATA)?$'
  condition: stored
falsepositives:
  - Publishing over WebDAV
next_step: Collect the script, and search the log for requests to it.
---
title: Web application's installer was completed over the network
id: d4bb02ea-53db-4e78-8ab1-66ed4395f9e7
name: web_installer
description: Whoever finishes an open installer chooses the administrator's password, and so owns the site.
author: Daubert
level: medium
role: administration
tags: [attack.initial-access, attack.t1190]
logsource: {category: webserver}
detection:
  installer:
    method: POST
    status: 200
    url|contains: ['/wp-admin/install.php\?step=2', '/wp-admin/setup-config.php\?step=2', '/core/install.php', '/installation/index.php']
  condition: installer
falsepositives:
  - The site's owner set it up
  - A scanner, told that the site is already installed
next_step: Ask whose address it is, and review the site's administrators.
