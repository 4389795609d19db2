// Goptx compiles Go functions to PTX, and writes Go functions that launch them. It needs no CUDA toolkit.
//
// Usage:
//
//	go tool goptx [flags] [PACKAGE...]
//
// In a package with
//
//	//go:generate go tool goptx
//
//	//purecuda:for i
//	func saxpy(i int, y []float32, a float32, x []float32) { y[i] += a * x[i] }
//
// go generate writes goptx_saxpy.ptx and goptx_gen.go, which has the launcher
//
//	func Saxpy(s *driver.Stream, n int, y devmem.Mem[float32], a float32, x devmem.Mem[float32]) error
//
// Commit both. Run goptx -h for the flags; docs/gokernels.md has the directives and the language.
package main

import (
	"os"

	"github.com/purecuda/purecuda/cmd/goptx/internal/command"
)

func main() { os.Exit(command.Run(os.Args[1:], os.Stdout, os.Stderr)) }
