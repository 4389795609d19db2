module github.com/purecuda/purecuda/examples/search

go 1.25.0

require github.com/purecuda/purecuda v0.0.0

require (
	github.com/ebitengine/purego v0.11.3 // indirect
	golang.org/x/sys v0.47.0 // indirect
	gonum.org/v1/gonum v0.17.0 // indirect
)

replace github.com/purecuda/purecuda => ../..
