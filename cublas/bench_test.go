//go:build linux && (amd64 || arm64)

package cublas_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/cublas"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/half"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

//go:uintptrescapes
func rawCall(addr uintptr, args ...uintptr) error {
	if status, _, _ := purego.SyscallN(addr, args...); int32(status) != 0 {
		return fmt.Errorf("cuBLAS status %d", int32(status))
	}
	return nil
}

var (
	rawHandle     uintptr
	makeRawHandle sync.Once
	rawScalars    = [2]float32{1, 0} // alpha and beta
)

// bindRawHandle gives a handle of the benchmark's own the stream, and the workspace that NVIDIA recommends.
func bindRawHandle(b *testing.B, s *driver.Stream) {
	workspace := Alloc[byte](b, s, 32<<20)
	require.NoError(b, s.Do(func(stream uintptr) (err error) {
		makeRawHandle.Do(func() { err = rawCall(Must(cublas.Symbol("cublasCreate_v2")), uintptr(unsafe.Pointer(&rawHandle))) })
		return cmp.Or(err, rawCall(Must(cublas.Symbol("cublasSetStream_v2")), rawHandle, stream),
			rawCall(Must(cublas.Symbol("cublasSetWorkspace_v2")), rawHandle, uintptr(workspace.Ptr()), uintptr(workspace.Len())))
	}))
}

// BenchmarkGemm gives the time of Gemm over that of the bare cublasGemmEx, on a thread that has the context already.
// Small products are enqueued many at a time, so that they show the cost on the host.
func BenchmarkGemm(b *testing.B) {
	const r32F, r16F = 0, 2
	for _, shape := range []struct{ m, n, k, calls int }{
		{64, 64, 64, 200}, {4096, 4096, 4096, 2}, {512, 512, 512, 100}, {16, 16, 4096, 100}, {4096, 8, 4096, 50},
	} {
		name := fmt.Sprintf("%dx%dx%d", shape.m, shape.n, shape.k)
		b.Run("float32/"+name, func(b *testing.B) { benchmarkGemm[float32](b, r32F, shape.m, shape.n, shape.k, shape.calls) })
		b.Run("Float16/"+name, func(b *testing.B) { benchmarkGemm[half.Float16](b, r16F, shape.m, shape.n, shape.k, shape.calls) })
	}
}

func random[T any](b *testing.B, s *driver.Stream, rows, cols int) views.Matrix[T] {
	r, elements := rand.New(rand.NewPCG(1, 1)), make([]T, rows*cols)
	const period = 4099
	for i := range min(period, len(elements)) {
		elements[i] = convert[T](complex(r.NormFloat64(), 0))
	}
	for i := period; i < len(elements); i += period {
		copy(elements[i:], elements[:period])
	}
	return matrix(b, s, rows, elements...)
}

func benchmarkGemm[T any](b *testing.B, dataType uintptr, m, n, k, calls int) {
	const opN, compute32F, defaultAlgorithm = 0, 68, ^uintptr(0)
	s := gpuStream(b)
	c, x, y := zeros[T](b, s, m, n), random[T](b, s, m, k), random[T](b, s, k, n)
	bindRawHandle(b, s)
	gemmEx, args := Must(cublas.Symbol("cublasGemmEx")), []uintptr{
		rawHandle, opN, opN, uintptr(m), uintptr(n), uintptr(k),
		uintptr(unsafe.Pointer(&rawScalars[0])), address(x), dataType, uintptr(m), address(y), dataType, uintptr(k),
		uintptr(unsafe.Pointer(&rawScalars[1])), address(c), dataType, uintptr(m), compute32F, defaultAlgorithm,
	}
	repeat := func(call func() error) (err error) {
		for i := 0; i < calls && err == nil; i++ {
			err = call()
		}
		return err
	}
	seconds := Compare(b, s,
		func() error { return repeat(func() error { return cublas.Gemm(s, c, x, y) }) },
		func() error {
			return s.Do(func(uintptr) error { return repeat(func() error { return rawCall(gemmEx, args...) }) })
		})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(seconds[0]/float64(calls)*1e6, "µs/call")
	b.ReportMetric(seconds[1]/float64(calls)*1e6, "µs/raw")
	b.ReportMetric(seconds[0]/seconds[1], "ratio")
}
