// Package kernelbench times kernels written in Go against the same kernels in
// CUDA C++, and checks that both give the same results.
//
// testdata/kernels has the Go, as a Go programmer would write it: int indices
// and no hints. It is compiled twice, as it is and with `unchecked` added to
// every directive. kernels.cu has the C++, with 32-bit indices and __restrict__.
//
//	go test -run '^$' -bench . -benchtime 7x
//
// With -saved DIR the compiled kernels are kept, so that a test binary built
// by `go test -c` can then run on a machine without Go.
package kernelbench

//go:generate go run ../../../gen -nvcc ../../../tools/nvcc.sh -ptx-only kernels.cu
