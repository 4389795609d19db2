package cublas_test

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/cublas"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

//go:embed testdata/fake.c
var fakeSource string

const libraryVariable = "PURECUDA_CUBLAS_LIBRARY"

var fakeLibrary = dl.Library{Env: libraryVariable}

// withFake reports whether this is a process of the test's own, in which the fake does the work of every device.
func withFake(t *testing.T, flags ...string) bool {
	child := dltest.InChild(t, func() []string {
		return []string{libraryVariable + "=" + dltest.Build(t, "libcublas.so", fakeSource, append(flags, "-pthread")...)}
	})
	if child {
		require.NoError(t, fakeLibrary.Load())
		cublas.UseLibraryEverywhere()
	}
	return child
}

func fake(name string, args ...uintptr) uintptr {
	args = append(args, 0, 0, 0)
	return Must((&dl.Proc{Lib: &fakeLibrary, Name: name}).Call3(args[0], args[1], args[2]))
}

func fakeCount(name string) int { return int(int32(fake(name))) }

// logged returns the one product since it was last asked: its arguments, the state of its handle, and its workspace.
func logged(t *testing.T) (args, state, workspace string) {
	parts := strings.Split(strings.TrimSpace(dl.StringAt(fake("fakeLog"))), " | ")
	require.Len(t, parts, 3)
	return parts[0], parts[1], parts[2]
}

// A square is a product that needs no more than a stream.
type square struct{ c, a views.Matrix[float32] }

func newSquare(t *testing.T, s *driver.Stream) square {
	return square{zeros[float32](t, s, 4, 4), zeros[float32](t, s, 4, 4)}
}

func (q square) gemm(s *driver.Stream) error { return cublas.Gemm(s, q.c, q.a, q.a) }

func TestThroughFakeLibrary(t *testing.T) {
	if !withFake(t, "-DMAJOR=12") {
		return
	}
	major, minor, patch, err := cublas.Version()
	require.NoError(t, err)
	assert.Equal(t, []int{12, 4, 5}, []int{major, minor, patch})

	for name, test := range map[string]func(*testing.T, *driver.Stream){
		"types": testFakeTypes, "int8": testFakeInt8, "batches": testFakeBatches, "workspace": testFakeWorkspace, "Do": testFakeDo, "failures": testFakeFailures,
		"concurrent calls": testFakeConcurrency, "blocked calls": testFakeBlockedCalls, "no allocation": testFakeAllocations,
	} {
		t.Run(name, func(t *testing.T) {
			fake("fakeLog")
			test(t, Stream(t, drivertest.NewGPU(t)))
		})
	}
	assert.Zero(t, fakeCount("fakeClashes"), "two calls had one handle at once")
}

func requireArguments[C, T any](t *testing.T, s *driver.Stream, scalars string, typeC, typeT, compute int, opts ...cublas.Option) {
	t.Helper()
	c, a, b := zeros[C](t, s, 7, 3).Chunk(1, 2), zeros[T](t, s, 12, 2).Chunk(4, 4), zeros[T](t, s, 8, 3).Chunk(0, 4)
	require.NoError(t, cublas.Gemm(s, c, a, b, append(opts, cublas.TransA())...))
	args, state, _ := logged(t)
	assert.Equal(t, is[C, half.Float16]() || is[C, half.BFloat16](), strings.HasPrefix(state, "modes=0,16,"), "whether partial sums are kept from being rounded")
	assert.Equal(t, fmt.Sprintf("1x m=2 n=3 k=4 %s a=%#x,op1,type%d,12,0 b=%#x,op0,type%[3]d,8,0 c=%#[5]x,type%d,7,0 compute=%d algo=-1",
		scalars, address(a), typeT, address(b), address(c), typeC, compute), args)
}

func testFakeTypes(t *testing.T, s *driver.Stream) {
	const plain = "alpha=1 beta=0"
	requireArguments[float32, float32](t, s, "alpha=0.5 beta=2", 0, 0, 68, cublas.Scale(0.5, 2))
	requireArguments[float32, float32](t, s, plain, 0, 0, 77, cublas.TF32())
	requireArguments[float64, float64](t, s, "alpha=1e+100 beta=2", 1, 1, 70, cublas.Scale(1e100, 2), cublas.TF32())
	requireArguments[complex64, complex64](t, s, "alpha=1+2i beta=0-3i", 4, 4, 77, cublas.Scale(1+2i, -3i), cublas.TF32())
	requireArguments[complex128, complex128](t, s, "alpha=1+2i beta=3+0i", 5, 5, 70, cublas.Scale(complex64(1+2i), 3))
	requireArguments[half.Float16, half.Float16](t, s, plain, 2, 2, 68, cublas.TF32())
	requireArguments[float32, half.Float16](t, s, plain, 0, 2, 68)
	requireArguments[half.BFloat16, half.BFloat16](t, s, plain, 14, 14, 68)
	requireArguments[float32, half.BFloat16](t, s, plain, 0, 14, 68)
	requireArguments[int32, int8](t, s, "alpha=-2 beta=3", 10, 3, 72, cublas.Scale(int32(-2), 3))
}

func testFakeInt8(t *testing.T, s *driver.Stream) {
	c, a, b := zeros[int32](t, s, 2, 3), zeros[int8](t, s, 2, 8), zeros[int8](t, s, 8, 3)
	require.NoError(t, cublas.Gemm(s, c, a, b))
	args, _, _ := logged(t)
	assert.Regexp(t, fmt.Sprintf(`k=8 .* a=\w+,op1,type3,8,0 b=%#x,op0,type3,8,0 `, address(b)), args, "only a is copied")
	require.NoError(t, cublas.Gemm(s, c, a.Range(0, 2, 0, 3), b.Chunk(1, 3), cublas.TransB()))
	args, _, _ = logged(t)
	assert.Regexp(t, `k=4 .* a=\w+,op1,type3,4,0 b=\w+,op0,type3,4,0 `, args)
}

func testFakeBatches(t *testing.T, s *driver.Stream) {
	c, a, b := Alloc[float32](t, s, 2*7*3), Alloc[float32](t, s, 2*7*5), Alloc[float32](t, s, 3*5)
	array := func(mem devmem.Mem[float32], dims ...int) views.Array[float32] {
		return Must(views.NewArray(mem, views.RowMajor, dims...))
	}
	require.NoError(t, cublas.GemmBatched(s, array(c, 2, 7, 3), array(a, 2, 7, 5), array(b, 3, 1, 5), cublas.BatchAxis(1), cublas.TransB()))
	args, _, _ := logged(t)
	assert.Equal(t, fmt.Sprintf("7x m=3 n=2 k=5 alpha=1 beta=0 a=%#x,op1,type0,5,0 b=%#x,op0,type0,35,5 c=%#x,type0,21,3 compute=68 algo=-1",
		b.Ptr(), a.Ptr(), c.Ptr()), args, "row-major operands change places")
}

// wantState is that of a handle in its default modes.
func wantState(s *driver.Stream) string {
	bytes := map[bool]int{false: 4 << 20, true: 32 << 20}[s.Device().Properties().Major >= 9]
	return fmt.Sprintf("modes=0,0,0,0 stream=%#x bytes=%d", s.Handle(), bytes)
}

func testFakeWorkspace(t *testing.T, s *driver.Stream) {
	dev, q, seen := s.Device(), newSquare(t, s), map[string]bool{}
	run := func(s *driver.Stream, isNew bool) error {
		err := q.gemm(s)
		_, state, workspace := logged(t)
		assert.Equal(t, wantState(s), state)
		assert.Equal(t, isNew, !seen[workspace], "whether the workspace is new")
		seen[workspace] = true
		return err
	}
	require.NoError(t, run(s, true))
	bindings := fakeCount("fakeBindings")
	require.NoError(t, run(s, false))
	assert.Equal(t, bindings, fakeCount("fakeBindings"), "the handle had that stream already")
	require.NoError(t, run(Stream(t, dev), true))
	Keep(t, Must(dev.Capture(func(s *driver.Stream) error { return errors.Join(run(s, true), run(s, false)) })))
	require.NoError(t, dev.Run(t.Context(), func(s *driver.Stream) error { return run(s, true) }))
	require.NoError(t, run(s, false))
}

func testFakeDo(t *testing.T, s *driver.Stream) {
	q, failure := newSquare(t, s), errors.New("f has failed")
	alter := func(handle uintptr) error {
		assert.Equal(t, s.Handle(), fake("fakeStream", handle))
		assert.GreaterOrEqual(t, int(fake("fakeWorkspaceBytes", handle)), 4<<20)
		for _, name := range []string{"cublasSetPointerMode_v2", "cublasSetMathMode", "cublasSetAtomicsMode", "cublasSetSmCountTarget", "cublasSetStream_v2"} {
			fake(name, handle, 1)
		}
		return failure
	}
	handles := fakeCount("fakeHandles")
	Refused(t, cublas.Do(s, alter, driver.Writes(q.c), q.a), failure, "cublas.Do: ")
	assert.Panics(t, func() { _ = cublas.Do(s, func(handle uintptr) error { panic(alter(handle)) }) })
	require.NoError(t, q.gemm(s))
	_, state, _ := logged(t)
	assert.Equal(t, wantState(s), state)
	assert.Equal(t, handles+1, fakeCount("fakeHandles"))

	Refused(t, cublas.Do(s, alter, driver.Writes(q.c.ReadOnly())), devmem.ErrReadOnly)
	Refused(t, cublas.Do(s, alter, (*devmem.Buffer[int])(nil)), driver.ErrArgument, "the memory is nil")

	assert.Equal(t, fakeLibrary.Symbol("cublasGemmEx"), Must(cublas.Symbol("cublasGemmEx")))
	Refused(t, Err(cublas.Symbol("cublasCreate")), driver.ErrUnsupported, `cuBLAS 12.4.5 has no symbol "cublasCreate"; the header renames it to "cublasCreate_v2"`)
}

func testFakeFailures(t *testing.T, s *driver.Stream) {
	defer fake("fakeFail")
	q := newSquare(t, s)
	fake("fakeFail", 1)
	Refused(t, q.gemm(s), driver.ErrOutOfMemory, "cublas.Gemm: cublasCreate_v2: CUBLAS_STATUS_NOT_INITIALIZED (1), which usually means")
	fake("fakeFail", 0, 15)
	err := q.gemm(s)
	Refused(t, err, driver.ErrUnsupported, "m=4 n=4 k=4", "cublasGemmEx: CUBLAS_STATUS_NOT_SUPPORTED (15)")
	var failed *cublas.Error
	require.ErrorAs(t, err, &failed)
	assert.Equal(t, cublas.Error{Call: "cublasGemmEx", Code: 15, Name: "CUBLAS_STATUS_NOT_SUPPORTED"}, *failed)
	fake("fakeFail")
	require.NoError(t, q.gemm(s), "a failure spoils nothing")

	require.NoError(t, Kernel(s.Device(), "count").Launch(s, One, uint64(0)))
	require.ErrorIs(t, s.Sync(), driver.ErrFault)
	fake("fakeFail", 0, 13)
	require.ErrorIs(t, q.gemm(s), driver.ErrFault)
}

func testFakeConcurrency(t *testing.T, s *driver.Stream) {
	q, handles := newSquare(t, s), fakeCount("fakeHandles")
	var all sync.WaitGroup
	for range 100 {
		all.Go(func() { assert.NoError(t, s.Device().Run(t.Context(), q.gemm)) })
	}
	all.Wait()
	assert.Less(t, fakeCount("fakeHandles")-handles, 32)
}

// A call blocks in cuBLAS when its stream's queue is full. However many do, other streams go on.
func testFakeBlockedCalls(t *testing.T, s *driver.Stream) {
	const blocked = 6
	dev, q := s.Device(), newSquare(t, s)
	var all sync.WaitGroup
	defer all.Wait()
	defer fake("fakeBlock")
	fake("fakeBlock", s.Handle())
	for range blocked {
		twin := Keep(t, Must(dev.BorrowStream(s.Handle())))
		all.Go(func() { assert.NoError(t, q.gemm(twin)) })
	}
	require.Eventually(t, func() bool { return fakeCount("fakeBlocked") == blocked }, time.Minute, time.Millisecond)

	// With no memory for another handle, a call waits for one.
	const allocFailed = 3
	fake("fakeFail", allocFailed)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, dev.Run(ctx, q.gemm), context.DeadlineExceeded)
	fake("fakeFail")
	require.NoError(t, dev.Run(t.Context(), q.gemm))
}

func testFakeAllocations(t *testing.T, s *driver.Stream) {
	if dltest.Race() {
		t.Skip("calls allocate under the race detector")
	}
	q := newSquare(t, s)
	c, a := q.c.Array(views.RowMajor).Reshape(4, 2, 2), q.a.Array(views.RowMajor).Reshape(4, 2, 2)
	assert.Zero(t, testing.AllocsPerRun(20, func() {
		if cublas.Gemm(s, q.c, q.a, q.a, cublas.TransB(), cublas.Scale(0.5, 2)) != nil || cublas.GemmBatched(s, c, a, a) != nil {
			t.Fail()
		}
	}))
}

func TestOldLibraryIsRefused(t *testing.T) {
	if withFake(t, "-DMAJOR=11") {
		s := drivertest.NewGPU(t).Stream()
		Refused(t, newSquare(t, s).gemm(s), driver.ErrUnsupported, "libcublas.so is cuBLAS 11.4.5, but 12.0.0 or later is needed")
	}
}

func TestIncompleteLibraryIsRefused(t *testing.T) {
	if withFake(t, "-DMAJOR=13", "-DINCOMPLETE") {
		s := drivertest.NewGPU(t).Stream()
		Refused(t, newSquare(t, s).gemm(s), driver.ErrUnsupported, "says that it is cuBLAS 13.4.5, but lacks cublasSetSmCountTarget")
	}
}
