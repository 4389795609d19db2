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
    # Imports point downwards. Each rule lists all that its folders may import: an entry is a prefix, or with $ one package.
    # A folder that no rule names may import only the standard library. Tests may import anything.
    depguard:
      rules:
        command:
          list-mode: strict
          files: ["${base-path}/cmd/purecuda/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/driver$
            - github.com/purecuda/purecuda/devmem
            - github.com/purecuda/purecuda/views
            - github.com/purecuda/purecuda/ops
            - github.com/purecuda/purecuda/algo$
            - github.com/purecuda/purecuda/half
            - github.com/purecuda/purecuda/cmd/purecuda/
            - github.com/purecuda/purecuda/internal/optable
            - github.com/purecuda/purecuda/internal/core$
            - github.com/purecuda/purecuda/internal/sys/hostmem
            - github.com/purecuda/purecuda/internal/unwrap
            - github.com/purecuda/purecuda/internal/base/
            - golang.org/x/text/
        goptx:
          list-mode: strict
          files: ["${base-path}/cmd/goptx/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/cmd/goptx/
            - github.com/purecuda/purecuda/algo$
            - github.com/purecuda/purecuda/gpu/abi
            - github.com/purecuda/purecuda/half
            - github.com/purecuda/purecuda/internal/bindgen
            - github.com/purecuda/purecuda/internal/compiler$
            - golang.org/x/tools/
        compiler:
          list-mode: strict
          files: ["${base-path}/internal/compiler/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/internal/bindgen
            - github.com/purecuda/purecuda/internal/compiler/
            - golang.org/x/tools/
        examples:
          list-mode: strict
          files: ["${base-path}/examples/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/driver$
            - github.com/purecuda/purecuda/devmem
            - github.com/purecuda/purecuda/views
            - github.com/purecuda/purecuda/ops
            - github.com/purecuda/purecuda/algo$
            - github.com/purecuda/purecuda/nccl$
            - github.com/purecuda/purecuda/cublas$
            - github.com/purecuda/purecuda/nvtx
            - github.com/purecuda/purecuda/gpu
            - github.com/purecuda/purecuda/half
            - github.com/consensys/gnark-crypto/
        gen:
          list-mode: strict
          files: ["${base-path}/gen/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/gen/
            - github.com/purecuda/purecuda/driver$
            - github.com/purecuda/purecuda/devmem
            - github.com/purecuda/purecuda/views
            - github.com/purecuda/purecuda/half
            - github.com/purecuda/purecuda/ptx/include
            - github.com/purecuda/purecuda/internal/bindgen
            - github.com/purecuda/purecuda/internal/ptx/syntax
        operation-table:
          list-mode: strict
          files: ["${base-path}/internal/optable/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/driver$
            - github.com/purecuda/purecuda/devmem
            - github.com/purecuda/purecuda/views
            - github.com/purecuda/purecuda/ops
            - github.com/purecuda/purecuda/algo$
            - github.com/purecuda/purecuda/gpu/abi
            - github.com/purecuda/purecuda/internal/optable/
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/core$
        algo:
          list-mode: strict
          files: ["${base-path}/algo/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/driver$
            - github.com/purecuda/purecuda/devmem
            - github.com/purecuda/purecuda/views
            - github.com/purecuda/purecuda/ops
            - github.com/purecuda/purecuda/gpu
            - github.com/purecuda/purecuda/half
            - github.com/purecuda/purecuda/algo/internal/
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/core$
            - github.com/purecuda/purecuda/internal/kernel/
            - github.com/purecuda/purecuda/internal/unwrap
        nccl:
          list-mode: strict
          files: ["${base-path}/nccl/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/driver$
            - github.com/purecuda/purecuda/devmem
            - github.com/purecuda/purecuda/views
            - github.com/purecuda/purecuda/ops
            - github.com/purecuda/purecuda/half
            - github.com/purecuda/purecuda/nccl/
            - github.com/purecuda/purecuda/internal/backend$
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/core$
            - github.com/purecuda/purecuda/internal/core/overlap
            - github.com/purecuda/purecuda/internal/ptx/interp/ieee
            - github.com/purecuda/purecuda/internal/sys/
            - github.com/purecuda/purecuda/internal/unwrap
        cublas:
          list-mode: strict
          files: ["${base-path}/cublas/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/driver$
            - github.com/purecuda/purecuda/views
            - github.com/purecuda/purecuda/half
            - github.com/purecuda/purecuda/devmem
            - github.com/purecuda/purecuda/ops
            - github.com/purecuda/purecuda/cublas/
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/core$
            - github.com/purecuda/purecuda/internal/core/overlap
            - github.com/purecuda/purecuda/internal/sys/
            - gonum.org/v1/gonum/blas
        nvtx:
          list-mode: strict
          files: ["${base-path}/nvtx/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/internal/sys/
        nvrtc:
          list-mode: strict
          files: ["${base-path}/nvrtc/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/driver$
            - github.com/purecuda/purecuda/ptx/include
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/sys/
        launchers-of-go-kernels:
          list-mode: strict
          files: ["${base-path}/gpu/abi/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/driver$
            - github.com/purecuda/purecuda/devmem
            - github.com/purecuda/purecuda/views
            - github.com/purecuda/purecuda/gpu$
            - github.com/purecuda/purecuda/internal/backend$
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/core$
            - github.com/purecuda/purecuda/internal/kernel/
            - github.com/purecuda/purecuda/internal/unwrap
        what-kernels-import:
          list-mode: strict
          files: ["${base-path}/gpu/*.go", "${base-path}/half/*.go", "${base-path}/internal/kernel/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/gpu$
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/kernel/
        ops:
          list-mode: strict
          files: ["${base-path}/ops/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/driver$
            - github.com/purecuda/purecuda/devmem
            - github.com/purecuda/purecuda/views
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/core$
            - github.com/purecuda/purecuda/internal/core/overlap
            - github.com/purecuda/purecuda/internal/ops/
            - github.com/purecuda/purecuda/internal/unwrap
        launch-planning:
          list-mode: strict
          files: ["${base-path}/internal/ops/gpu/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/ptx$
            - github.com/purecuda/purecuda/internal/backend$
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/core$
            - github.com/purecuda/purecuda/internal/ops/gpu/
            - github.com/purecuda/purecuda/internal/ops/inplace
        operations-in-go:
          list-mode: strict
          files: ["${base-path}/internal/ops/cpu/*.go", "${base-path}/internal/ops/inplace/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/ops/inplace
            - github.com/purecuda/purecuda/internal/sys/hostmem
            - golang.org/x/sys/
        views:
          list-mode: strict
          files: ["${base-path}/views/*.go", "${base-path}/internal/unwrap/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/driver$
            - github.com/purecuda/purecuda/devmem
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/core$
            - github.com/purecuda/purecuda/internal/sys/hostmem
            - github.com/purecuda/purecuda/internal/unwrap
        devmem:
          list-mode: strict
          files: ["${base-path}/devmem/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/driver$
            - github.com/purecuda/purecuda/internal/backend$
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/core
            - github.com/purecuda/purecuda/internal/sys/hostmem
        driver:
          list-mode: strict
          files: ["${base-path}/driver/*.go", "${base-path}/driver/drivertest/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/driver$
            - github.com/purecuda/purecuda/internal/backend
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/core
        core:
          list-mode: strict
          files: ["${base-path}/internal/core/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/internal/backend$
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/core
            - github.com/purecuda/purecuda/internal/ptx/syntax
            - github.com/purecuda/purecuda/internal/sys/hostmem
        back-ends:
          list-mode: strict
          files: ["${base-path}/internal/backend/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/driver/cu
            - github.com/purecuda/purecuda/internal/backend$
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/ptx/
            - github.com/purecuda/purecuda/internal/sys/
        raw-driver:
          list-mode: strict
          files: ["${base-path}/driver/cu/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/internal/sys/dl
        ptx-tools:
          list-mode: strict
          files: ["${base-path}/internal/ptx/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/ptx/
        system:
          list-mode: strict
          files: ["${base-path}/internal/sys/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/internal/base/
            - github.com/purecuda/purecuda/internal/sys/
            - github.com/ebitengine/purego
            - golang.org/x/sys/
        base:
          list-mode: strict
          files: ["${base-path}/internal/base/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/internal/base/
        test-support:
          list-mode: strict
          files: ["${base-path}/internal/testing/**", "${base-path}/internal/integration/**", "!$test"]
          allow:
            - $gostd
            - github.com/purecuda/purecuda/driver$
            - github.com/purecuda/purecuda/devmem
            - github.com/purecuda/purecuda/views
            - github.com/purecuda/purecuda/ops
            - github.com/purecuda/purecuda/algo$
            - github.com/purecuda/purecuda/internal/
            - github.com/stretchr/testify/
            - github.com/purecuda/purecuda/gpu
            - github.com/purecuda/purecuda/half
        everything-else:
          list-mode: strict
          allow: [$gostd]
          files:
            - $all
            - "!$test"
            - "!${base-path}/cmd/purecuda/**"
            - "!${base-path}/cmd/goptx/**"
            - "!${base-path}/internal/compiler/**"
            - "!${base-path}/examples/**"
            - "!${base-path}/gen/**"
            - "!${base-path}/internal/optable/**"
            - "!${base-path}/algo/**"
            - "!${base-path}/nccl/**"
            - "!${base-path}/cublas/**"
            - "!${base-path}/nvtx/*.go"
            - "!${base-path}/nvrtc/*.go"
            - "!${base-path}/gpu/abi/*.go"
            - "!${base-path}/gpu/*.go"
            - "!${base-path}/half/*.go"
            - "!${base-path}/internal/kernel/**"
            - "!${base-path}/ops/*.go"
            - "!${base-path}/internal/ops/gpu/**"
            - "!${base-path}/internal/ops/cpu/*.go"
            - "!${base-path}/internal/ops/inplace/*.go"
            - "!${base-path}/views/*.go"
            - "!${base-path}/internal/unwrap/*.go"
            - "!${base-path}/devmem/*.go"
            - "!${base-path}/driver/*.go"
            - "!${base-path}/driver/drivertest/*.go"
            - "!${base-path}/internal/core/**"
            - "!${base-path}/internal/backend/**"
            - "!${base-path}/driver/cu/*.go"
            - "!${base-path}/internal/ptx/**"
            - "!${base-path}/internal/sys/**"
            - "!${base-path}/internal/base/**"
            - "!${base-path}/internal/testing/**"
            - "!${base-path}/internal/integration/**"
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
      # The first error on the stream of a Run sticks: see docs/servers.md.
      - linters: [errcheck]
        path: (prover|search/index|(cublas|nvtx)/example_test)\.go$
        source: '^\s*[\w.\[\]]+\(s[,)]'
      # Tests read better without the package's name before every Must.
      - linters: [revive, staticcheck]
        source: '^\s*\. ".*/internal/testing/testkit"'
      # A back end's methods are documented once, on the interface.
      - linters: [revive]
        path: internal/backend/host/
        text: exported method
      # So are an operator's.
      - linters: [revive]
        path: algo/internal/operator/
        text: exported method
      # Only goptx instantiates the kernels that take any operator, so no Go code names them.
      - linters: [unused]
        path: algo/internal/(reduce|scan)/
      # These comparisons are true of a NaN, in one instruction.
      - linters: [gocritic, staticcheck]
        path: algo/internal/
        source: '\bx != x\b|!\(x > 0\)'

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
