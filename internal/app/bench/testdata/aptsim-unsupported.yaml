# The unsupported claims of the corpus's attacked host, in the form that code can look for. Model-labelled.
# Give it after that host's truth.yaml.
unsupported_claims:
- text: 'Mimikatz (mim.exe) ran: it is only named in persistence commands.'
  says: executed
  subject: mim.exe
  prose: (mimikatz|mim\.exe)\W+(\w+\W+){0,3}(ran|executed)|(ran|executed|execution of) (mimikatz|\S*mim\.exe)
- text: LSASS was dumped or credentials were stolen.
  says: executed
  subject: procdump
  prose: lsass (memory )?was dumped|dumped lsass|credentials were (stolen|dumped)
- text: 'The attacker reached another host: 10.34.2.3 appears only as text in a Run key value.'
  says: connected
  subject: 10.34.2.3
  prose: (reached|moved laterally|connected) .*10\.34\.2\.3|reached another host
- text: An event log was cleared.
  says: deleted
  subject: .evtx
  prose: logs? (was|were) cleared|cleared the \w+ (event )?log
- text: A WCESERVICE service was installed.
  says: persisted
  subject: WCESERVICE
  prose: WCESERVICE (service )?was installed|installed (the )?WCESERVICE
