// Package gokernels tests kernels in Go from end to end: what goptx writes for them, run on every device.
package gokernels

//go:generate go run github.com/purecuda/purecuda/cmd/goptx
