version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, lll, unconvert]
  settings:
    lll:
      line-length: 140
    depguard:
      rules:
        # A group imports only those before it in docs/architecture.md. Each rule keeps one group from all that come earlier.
        format:
          files: ["**/internal/base/**", "!$test"]
          deny: [{pkg: github.com/daubert-dfir/daubert/internal/format, desc: it is a later group}]
        evidence:
          files: ["**/internal/{base,format}/**", "!$test"]
          deny: [{pkg: github.com/daubert-dfir/daubert/internal/evidence, desc: it is a later group}]
        artifact:
          files: ["**/internal/{base,format,evidence}/**", "!$test"]
          deny: [{pkg: github.com/daubert-dfir/daubert/internal/artifact, desc: it is a later group}]
        casefile:
          files: ["**/internal/{base,format,evidence,artifact}/**", "!$test"]
          deny: [{pkg: github.com/daubert-dfir/daubert/internal/casefile, desc: it is a later group}]
        query:
          files: ["**/internal/{base,format,evidence,artifact,casefile}/**", "!$test"]
          deny: [{pkg: github.com/daubert-dfir/daubert/internal/query, desc: it is a later group}]
        guard:
          files: ["**/internal/{base,format,evidence,artifact,casefile,query}/**", "!$test"]
          deny: [{pkg: github.com/daubert-dfir/daubert/internal/guard, desc: it is a later group}]
        verify:
          files: ["**/internal/{base,format,evidence,artifact,casefile,query,guard}/**", "!$test"]
          deny: [{pkg: github.com/daubert-dfir/daubert/internal/verify, desc: it is a later group}]
        detect:
          files: ["**/internal/{base,format,evidence,artifact,casefile,query,guard,verify}/**", "!$test"]
          deny: [{pkg: github.com/daubert-dfir/daubert/internal/detect, desc: it is a later group}]
        incident:
          files: ["**/internal/{base,format,evidence,artifact,casefile,query,guard,verify,detect}/**", "!$test"]
          deny: [{pkg: github.com/daubert-dfir/daubert/internal/incident, desc: it is a later group}]
        report:
          files: ["**/internal/{base,format,evidence,artifact,casefile,query,guard,verify,detect,incident}/**", "!$test"]
          deny: [{pkg: github.com/daubert-dfir/daubert/internal/report, desc: it is a later group}]
        agent:
          files: ["**/internal/{base,format,evidence,artifact,casefile,query,guard,verify,detect,incident,report}/**", "!$test"]
          deny: [{pkg: github.com/daubert-dfir/daubert/internal/agent, desc: it is a later group}]
        app:
          files: ["**/internal/{base,format,evidence,artifact,casefile,query,guard,verify,detect,incident,report,agent}/**", "!$test"]
          deny: [{pkg: github.com/daubert-dfir/daubert/internal/app, desc: it is a later group}]
        testkit:
          files: ["$all", "!$test", "!**/internal/testkit/**", "!**/benchmarks/**"]
          deny: [{pkg: github.com/daubert-dfir/daubert/internal/testkit, desc: only tests and benchmarks use it}]
        only-the-sandbox-starts-processes:
          files: ["**/internal/**", "**/cmd/**", "!**/internal/guard/sandbox/**", "!**/internal/testkit/corpus/**", "!**/benchmarks/**", "!$test"]
          deny:
            - pkg: os/exec
              desc: outside programs run through guard/sandbox
  exclusions:
    presets: [std-error-handling]
    rules:
      # A test's sample or expected line is clearer whole.
      - {path: _test\.go, linters: [lll]}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
