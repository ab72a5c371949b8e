engine: /run/podman/podman.sock
policy: security.yaml
backends:
  sift:
    command: [/opt/sift/bin/python, -m, sift_mcp]
    ask: run_command
    timeout: 90s
  intel:
    image: intel:1
    port: 8080
    allow: ["192.0.2.7:443", "udp://[2001:db8::1]:53"]
  windows:
    url: https://windows.example:4624/mcp
    bearer_token: ${WINDOWS_TOKEN:-none}
    tools: [list_*, run_amcacheparser]
    concurrency: "4"
