version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    misspell:
      locale: ""
    nolintlint:
      require-explanation: true
      require-specific: true

  exclusions:
    rules:
      # A deferred release fails only after a fault, which the next call reports again.
      - linters: [errcheck]
        source: '^\s*defer .*\.(Free|Close)\(\)'

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
