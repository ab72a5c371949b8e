gateway:
  port: 4508
api_keys:
  made_up: {examiner: examiner, role: lead}
backends:
  sift-mcp:
    type: stdio
    command: python
    args: ["-m", "sift_mcp"]
    env:
      VHIR_CASE_DIR: "${VHIR_CASE_DIR}"
      VHIR_EXAMINER: "${NOT_SET_ANYWHERE}"
    enabled: true
  wintools-mcp:
    type: http
    url: "http://windows.example:4624/mcp"
    bearer_token: "${WINDOWS_TOKEN:-none}"
  unused:
    type: http
    url: "https://unused.example/mcp"
    bearer_token: "${NOT_SET_ANYWHERE}"
    enabled: false
