version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, unconvert]
  settings:
    depguard:
      rules:
        formats-know-nothing-of-cases:
          files: ["**/internal/format/**", "!$test"]
          list-mode: lax
          allow: [github.com/daubert-dfir/daubert/internal/format, github.com/daubert-dfir/daubert/internal/base]
          deny:
            - pkg: github.com/daubert-dfir/daubert/internal
              desc: a format package turns bytes into values and imports only other formats
        the-gate-uses-no-model:
          files: ["**/internal/verify/**"]
          deny:
            - pkg: github.com/daubert-dfir/daubert/internal/agent/llm
              desc: claims are checked by code alone
        only-the-sandbox-starts-processes:
          files: ["**/internal/**", "**/cmd/**", "!**/internal/guard/sandbox/**", "!**/internal/testkit/corpus/**", "!**/benchmarks/**", "!$test"]
          deny:
            - pkg: os/exec
              desc: outside programs run through guard/sandbox
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
