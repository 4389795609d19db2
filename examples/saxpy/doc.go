// Saxpy runs a kernel of its own, from saxpy.cu, through the launcher that gen wrote for it.
//
//	go run ./examples/saxpy
package main

// Outside this repository, leave out -nvcc.
//go:generate go run github.com/purecuda/purecuda/gen -nvcc ../../tools/nvcc.sh saxpy.cu
