version: "2"

run:
  build-tags: [conformance, integration]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - gocyclo
    - intrange
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # A test holds the order of the packages: docs/development/architecture.md.
    depguard:
      rules:
        simulator:
          files: ["**/internal/armsim/*.go", "!$test"]
          deny:
            - { pkg: github.com/azdrift/azdrift, desc: it must not share our mistakes }
        product:
          files: ["!$test", "!**/internal/{demo,clitest,bench,measured/generate}/*.go"]
          deny:
            - { pkg: github.com/azdrift/azdrift/internal/armsim, desc: only the demo and tests use the simulator }
        sdk:
          files: ["!$test", "!**/azure/*.go"]
          deny:
            - { pkg: github.com/Azure, desc: SDK types stop in package azure }
        pure:
          files: ["**/compare/*.go", "**/internal/{catalog,moves,remedy}/*.go", "!$test"]
          deny:
            - { pkg: os, desc: compare does no I/O }
            - { pkg: io, desc: compare does no I/O }
            - { pkg: net, desc: compare does no I/O }
            - { pkg: log, desc: compare does no I/O }
    gocyclo:
      min-complexity: 22
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
