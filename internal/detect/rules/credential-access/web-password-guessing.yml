title: Web logon refused
id: 4831c818-b5c4-5012-a561-19ec8f7ccbe7
name: web_logon_refused
author: Daubert
logsource: {category: webserver}
detection:
  form: # a form that refuses is shown again
    method: POST
    status: [200, 401, 403]
    url_path|re|i: '/(wp-login|log[io]n|sign_?in|j_security_check|administrator/index)(\.\w+|/)?$'
  unauthorized:
    status: 401
  # Any client's first request gets 401, and Windows' handshake two, so the log must show that a password was tried.
  password_named:
    user|exists: true
  password_on_windows:
    rest|contains: 'sc-win32-status=1326'
  password_on_tomcat: # which logs no name until it is accepted
    url_path|re: '^/(host-)?manager/'
  outlook:
    url_path|endswith: '/owa/auth/logon.aspx'
    url_query|contains: 'reason=2'
  condition: form or outlook or unauthorized and 1 of password_*
---
title: Web logon accepted
id: 2d097bbe-a7ab-5feb-8680-5375edd86b3d
name: web_logon_accepted
author: Daubert
logsource: {category: webserver}
detection:
  form:
    method: POST
    status: [302, 303]
    url_path|re|i: '/(wp-login|log[io]n|sign_?in|j_security_check|administrator/index)(\.\w+|/)?$'
  manager:
    status: 200
    user|exists: true
    url_path|re|i: '^/(host-)?manager/(html|status|text)|^/(owa|admin|webdav|phpmyadmin)?/?$'
  condition: form or manager
---
title: Management page opened
id: 72b0aadd-7588-5b30-8705-0185d48d7587
name: web_management_opened
author: Daubert
logsource: {category: webserver}
detection:
  page:
    status: 200
    url_path|re|i:
      - '/wp-admin/((index|profile|plugins|themes|users|edit|plugin-install|theme-editor)\.php)?$'
      - '^/(host-)?manager/(html|status|text)|/(admin|dashboard)(/|/?(index|dashboard|home)?\.php)?$|^/owa/$'
  condition: page
---
title: Password guessing at a web page
id: 938a395d-2fdd-5fc0-99ff-4d666bd63bc6
name: web_guessing
description: One client was refused at a login page many times in a short while. Every site on the internet sees this.
author: Daubert
level: medium
tags: [attack.credential-access, attack.t1110.001]
outcome: attempted
correlation:
  type: event_count
  rules: [web_logon_refused]
  group-by: [source_ip, forwarded_for]
  timespan: 10m
  condition: {gte: 20}
falsepositives:
  - A mail client that holds an old password
  - Many users behind one address
next_step: Check whether the address was then let in.
---
title: Web logon accepted after password guessing
id: 8536cac5-b0b3-565c-b53a-bb7bba2a9e18
name: web_guess_accepted
description: A login page that had refused a client many times then accepted it, under the same user agent.
author: Daubert
level: high
tags: [attack.credential-access, attack.initial-access, attack.t1110.001, attack.t1078]
outcome: executed
correlation:
  type: temporal_ordered
  rules: [web_guessing, web_logon_accepted]
  group-by: [source_ip, forwarded_for, user_agent] # behind a proxy, the site's owner has the guesser's address
  timespan: 10m
falsepositives:
  - A page that sends a client elsewhere once it has locked it out
  - Many users behind one address
next_step: Change the account's password, and read what the address asked for next.
---
title: Guessed password opened a site's management pages
id: 54b21c40-7a02-581a-91a3-e1df2fe20bd0
description: A client was refused many times, was then accepted, and went on to pages that need a logon.
author: Daubert
level: high
role: anchor
tags: [attack.credential-access, attack.initial-access, attack.t1110.001, attack.t1078]
outcome: executed
correlation:
  type: temporal_ordered
  rules: [web_guess_accepted, web_management_opened]
  group-by: [source_ip, forwarded_for]
  timespan: 1h
falsepositives:
  - An authorised penetration test
next_step: Change the site's passwords, and look for code that was uploaded or edited.
