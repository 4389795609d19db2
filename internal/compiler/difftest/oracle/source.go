package oracle

import "embed"

// Source has the files that running kernels takes.
//
//go:embed case.go run.go
var Source embed.FS
