version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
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
    # Imports point one way: each rule lists what lies above a layer.
    depguard:
      rules:
        nccl-and-nvrtc:
          list-mode: lax
          files: ["**/nccl/**", "**/nvrtc/**", "!$test"]
          deny:
            - pkg: github.com/purecuda/purecuda/cmd
            - pkg: github.com/purecuda/purecuda/examples
            - pkg: github.com/purecuda/purecuda/gen
        ops:
          list-mode: lax
          files: ["**/ops/*.go", "**/internal/ops/cpu/**", "**/internal/ops/inplace/**", "**/internal/core/overlap/**", "!$test"]
          deny:
            - pkg: github.com/purecuda/purecuda/cmd
            - pkg: github.com/purecuda/purecuda/examples
            - pkg: github.com/purecuda/purecuda/gen
            - pkg: github.com/purecuda/purecuda/nccl
            - pkg: github.com/purecuda/purecuda/nvrtc
        views:
          list-mode: lax
          files: ["**/views/*.go", "**/ptx/**", "!$test"]
          deny:
            - pkg: github.com/purecuda/purecuda/cmd
            - pkg: github.com/purecuda/purecuda/examples
            - pkg: github.com/purecuda/purecuda/gen
            - pkg: github.com/purecuda/purecuda/nccl
            - pkg: github.com/purecuda/purecuda/nvrtc
            - pkg: github.com/purecuda/purecuda/ops
        devmem:
          list-mode: lax
          files: ["**/devmem/*.go", "**/internal/unwrap/**", "!$test"]
          deny:
            - pkg: github.com/purecuda/purecuda/cmd
            - pkg: github.com/purecuda/purecuda/examples
            - pkg: github.com/purecuda/purecuda/gen
            - pkg: github.com/purecuda/purecuda/nccl
            - pkg: github.com/purecuda/purecuda/nvrtc
            - pkg: github.com/purecuda/purecuda/ops
            - pkg: github.com/purecuda/purecuda/ptx
            - pkg: github.com/purecuda/purecuda/views
        driver:
          list-mode: lax
          files: ["**/driver/*.go", "**/driver/drivertest/**", "!$test"]
          deny:
            - pkg: github.com/purecuda/purecuda/cmd
            - pkg: github.com/purecuda/purecuda/examples
            - pkg: github.com/purecuda/purecuda/gen
            - pkg: github.com/purecuda/purecuda/nccl
            - pkg: github.com/purecuda/purecuda/nvrtc
            - pkg: github.com/purecuda/purecuda/ops
            - pkg: github.com/purecuda/purecuda/ptx
            - pkg: github.com/purecuda/purecuda/views
            - pkg: github.com/purecuda/purecuda/devmem
        core:
          list-mode: lax
          files: ["**/internal/core/**", "**/internal/core/mirror/**", "!$test"]
          deny:
            - pkg: github.com/purecuda/purecuda/driver
            - pkg: github.com/purecuda/purecuda/internal/backend/cuda
            - pkg: github.com/purecuda/purecuda/internal/backend/host
            - pkg: github.com/purecuda/purecuda/internal/ptx/interp
        back-ends:
          list-mode: lax
          files: ["**/internal/backend/**", "!$test"]
          deny:
            - pkg: github.com/purecuda/purecuda/driver$
            - pkg: github.com/purecuda/purecuda/internal/core
        interpreter-and-bindings:
          list-mode: lax
          files: ["**/internal/ptx/interp/**", "**/internal/ptx/syntax/**", "**/driver/cu/**", "**/internal/sys/dl/**", "!$test"]
          deny:
            - pkg: github.com/purecuda/purecuda/driver$
            - pkg: github.com/purecuda/purecuda/internal/core
            - pkg: github.com/purecuda/purecuda/internal/backend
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
      # Tests read better without the package's name before every Must.
      - linters: [revive, staticcheck]
        source: '^\s*\. ".*/internal/testing/testkit"'
      # A back end's methods are documented once, on the interface.
      - linters: [revive]
        path: internal/backend/host/
        text: exported method

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
