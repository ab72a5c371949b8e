# Triage needs a rule. This one matches nothing, so that every finding is the model's.
title: Nothing
id: 5f0c2f0e-8a53-4d0b-9a43-6f1f6a2c7d10
level: low
logsource: {product: windows, service: security}
detection:
  selection: {EventID: 99999}
  condition: selection
