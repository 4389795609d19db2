// Gen turns CUDA C++ into embedded PTX and Go functions that launch its kernels.
//
// Usage:
//
//	go run github.com/purecuda/purecuda/gen [flags] FILE.cu|FILE.ptx... [-- NVCC-OPTION...]
//
// In a Go file beside saxpy.cu, the line
//
//	//go:generate go run github.com/purecuda/purecuda/gen saxpy.cu
//
// writes saxpy.ptx and saxpy_gen.go. Commit both: only generating needs nvcc.
// For the kernel
//
//	__global__ void saxpy(int n, float a, const float* x, float* y)
//
// the launcher is
//
//	func Saxpy(s *driver.Stream, cfg driver.LaunchConfig, n int, a float32, x, y devmem.Mem[float32]) error
//
// Run gen -h for the flags. docs/kernels.md gives the Go type of each C++ type.
package main

import (
	"context"
	"os"
	"os/signal"

	"github.com/purecuda/purecuda/gen/internal/command"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	code := command.Run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}
