module github.com/purecuda/purecuda/examples/prover

go 1.25.0

tool github.com/purecuda/purecuda/cmd/goptx

require (
	github.com/consensys/gnark-crypto v0.19.2
	github.com/purecuda/purecuda v0.0.0
)

require (
	github.com/bits-and-blooms/bitset v1.20.0 // indirect
	github.com/ebitengine/purego v0.11.3 // indirect
	github.com/leanovate/gopter v0.2.11 // indirect
	golang.org/x/crypto v0.35.0 // indirect
	golang.org/x/mod v0.39.0 // indirect
	golang.org/x/sync v0.22.0 // indirect
	golang.org/x/sys v0.47.0 // indirect
	golang.org/x/tools v0.49.0 // indirect
)

replace github.com/purecuda/purecuda => ../..
