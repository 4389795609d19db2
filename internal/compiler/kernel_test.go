package compiler_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/compiler"
	"github.com/purecuda/purecuda/internal/compiler/testdata/kernels"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

// A bench runs the kernels of testdata/kernels on one stream.
type bench struct {
	*testing.T
	s       *driver.Stream
	kernels map[string]runnable
}

func (b bench) begin(name string, counts ...int) *abi.Launch {
	require.Contains(b, b.kernels, name)
	l := new(abi.Launch)
	l.Begin(b.kernels[name].load(), b.s, counts...)
	return l
}

// give uploads host as a launch's next slice.
func give[T any](b bench, l *abi.Launch, host []T) *devmem.Buffer[T] {
	x := Upload(b.T, b.s, host)
	abi.Slice(l, "x", x, driver.Write)
	return x
}

func randomValues[T any](n int, from func(r *rand.Rand) T) []T {
	r, x := rand.New(rand.NewPCG(3, uint64(n))), make([]T, n)
	for i := range x {
		x[i] = from(r)
	}
	return x
}

func TestDirectivesOnDevice(t *testing.T) {
	compiled := compileAll(t, "kernels", "optimised", compiler.Options{Verify: !dltest.Race()})
	onEachGPU(t, func(t *testing.T, dev *driver.Device) {
		for name, test := range map[string]func(bench){
			"for": testFor, "indices": testIndices, "values": testValues, "numbers": testReduceNumbers, "operators": testReduceOperators,
			"shared": testShared, "shared slice": testSharedSlice, "shuffles": testShuffles, "math": testMath, "half": testHalf, "panics": testPanics,
		} {
			t.Run(name, func(t *testing.T) { test(bench{t, Stream(t, dev), compiled}) })
		}
	})
}

func testFor(b bench) {
	const n, a = 1500, float32(1.1)
	x := randomValues(n, (*rand.Rand).Float32)
	for name, want := range map[string]func(x float32) float32{
		"Saxpy": func(x float32) float32 { return float32(float64(a)*float64(x) + float64(x)) }, // exact in a float64
		"Exact": func(x float32) float32 { return float32(a*x) + x },
	} {
		l := b.begin(name, n)
		y := give(b, l, x)
		abi.Value(l, a)
		give(b, l, x)
		require.NoError(b, l.RunLoop(nil))
		for i, got := range download[float32](b.T, b.s, y) {
			require.Equal(b, want(x[i]), got, "%s: %d", name, i)
		}
	}
}

func testIndices(b bench) {
	const nx, ny, nz = 37, 11, 3
	l := b.begin("Number", nx, ny, nz)
	out := give(b, l, make([]int, nx*ny*nz))
	abi.Value(l, nx)
	abi.Value(l, ny)
	require.NoError(b, l.RunLoop(nil))
	for at, got := range download[int](b.T, b.s, out) {
		require.Equal(b, 1+at%nx+100*(at/nx%ny)+10000*(at/nx/ny), got)
	}
}

func testValues(b bench) {
	l, out := b.begin("Values", 5), Upload(b.T, b.s, make([]float64, 5))
	abi.Pointer(l, "out", out, 5, driver.Write)
	abi.Value(l, true)
	abi.Value(l, int8(-7))
	abi.Value(l, kernels.Settings{On: true, Scale: 1.5, Small: -2, Shifts: [70]uint16{62: 60000}})
	abi.Value(l, complex64(1+2i))
	abi.Pointer(l, "one", Upload(b.T, b.s, []int16{-300}), 1, driver.Read)
	require.NoError(b, l.RunLoop(nil))
	assert.Equal(b, []float64{-7, -3, 60000, 2, -300}, download[float64](b.T, b.s, out))
}

// reduce runs a reduction whose parameters are the slice x and then ints.
func reduce[R, T any](b bench, name string, counts []int, x []T, ints ...int) (R, error) {
	var l abi.Launch
	dst := Alloc[R](b.T, b.s, 1)
	abi.BeginReduce(&l, b.kernels[name].load(), b.s, dst, counts...)
	give(b, &l, x)
	for _, n := range ints {
		abi.Value(&l, n)
	}
	require.NoError(b, abi.RunReduce[R](&l, nil, nil))
	var result [1]R
	err := dst.CopyTo(b.s, result[:])
	return result[0], err
}

var reduceSizes = []int{0, 1, 33, 256, 257, 3000}

func checkReduce[T any](b bench, name string, identity T, op func(a, b T) T, from func(*rand.Rand) T) {
	for _, n := range reduceSizes {
		x, want := randomValues(n, from), identity
		for _, v := range x {
			want = op(want, v)
		}
		assert.Equal(b, want, Must(reduce[T](b, name, []int{n}, x)), "%s of %d", name, n)
	}
}

func checkExtremes[T float64 | int16 | uint32](b bench, typ string, lowest, highest T, from func(*rand.Rand) T) {
	checkReduce(b, "Least"+typ, highest, func(a, b T) T { return min(a, b) }, from)
	checkReduce(b, "Greatest"+typ, lowest, func(a, b T) T { return max(a, b) }, from)
}

func add[T float32 | int8 | uint64 | complex128](a, b T) T { return a + b }

func testReduceNumbers(b bench) {
	checkReduce(b, "SumFloat32", 0, add, func(r *rand.Rand) float32 { return float32(r.IntN(99)) })
	checkReduce(b, "SumInt8", 0, add, func(r *rand.Rand) int8 { return int8(r.Int()) })
	checkReduce(b, "SumUint64", 0, add, (*rand.Rand).Uint64)
	checkReduce(b, "SumComplex128", 0, add, func(r *rand.Rand) complex128 { return complex(float64(r.IntN(9)), 1) })
	checkExtremes(b, "Float64", math.Inf(-1), math.Inf(1), (*rand.Rand).NormFloat64)
	checkExtremes(b, "Int16", math.MinInt16, math.MaxInt16, func(r *rand.Rand) int16 { return int16(r.Int()) })
	checkExtremes(b, "Uint32", 0, math.MaxUint32, (*rand.Rand).Uint32)
}

func testReduceOperators(b bench) {
	for _, counts := range [][]int{{1, 1}, {33, 1}, {1, 9}, {5, 70}, {300, 41}} {
		x := randomValues(counts[0]*counts[1], func(r *rand.Rand) kernels.Affine { return kernels.Affine{A: r.Uint64() | 1, B: r.Uint64()} })
		want := x[0]
		for _, f := range x[1:] {
			want = kernels.Then(want, f)
		}
		assert.Equal(b, want, Must(reduce[kernels.Affine](b, "Chain", counts, x, counts[0])), counts)
	}
	for _, n := range []int{0, 700} {
		x := randomValues(n, (*rand.Rand).Uint32)
		var want [80]uint8
		for _, v := range x {
			want[v%80]++
		}
		assert.Equal(b, want, Must(reduce[[80]uint8](b, "CountBins", []int{n}, x)))
	}
}

func testShared(b bench) {
	const rows, cols = 45, 70
	x := randomValues(rows*cols, (*rand.Rand).Float32)
	out := Alloc[float32](b.T, b.s, len(x))
	l := b.begin("Turn")
	abi.View(l, "dst", Must(views.NewMatrix(out, cols, rows)), driver.Write)
	abi.View(l, "src", Must(views.NewMatrix(Upload(b.T, b.s, x), rows, cols)), driver.Read)
	require.NoError(b, l.RunThreads(driver.LaunchConfig{Grid: driver.Dim3{X: 2, Y: 3}}, nil))
	for at, got := range download[float32](b.T, b.s, out) {
		require.Equal(b, x[at/cols+at%cols*rows], got)
	}
}

func testSharedSlice(b bench) {
	const bins = 50
	x, want := randomValues(999, (*rand.Rand).Uint32), make([]uint32, bins)
	for _, v := range x {
		want[v%bins]++
	}
	l := b.begin("Histogram")
	counts := give(b, l, make([]uint32, bins))
	give(b, l, x)
	require.NoError(b, l.RunThreads(driver.LaunchConfig{Grid: driver.Dim3{X: 3}, Block: driver.Dim3{X: 40}, SharedBytes: 4*bins + 3}, nil))
	assert.Equal(b, want, download[uint32](b.T, b.s, counts))
}

func testShuffles(b bench) {
	l := b.begin("Neighbours")
	out := give(b, l, make([][4]kernels.Mixed, 32))
	require.NoError(b, l.RunThreads(driver.LaunchConfig{Grid: driver.Dim3{X: 1}}, nil))
	for lane, got := range download[[4]kernels.Mixed](b.T, b.s, out) {
		for i, from := range []int{5, lane - 2, lane + 3, lane ^ 4} {
			if from < 0 || from > 31 {
				from = lane
			}
			require.Equal(b, kernels.Mixed{Odd: from%2 == 1, Small: int8(-from), Wide: float64(from) / 3}, got[i])
		}
	}
}

func testMath(b bench) {
	x := []float64{0.01, 0.3, 1.5, 2.25, 7, 30, 12345.678}
	l := b.begin("MathFunctions", len(x))
	out := give(b, l, make([][12]float64, len(x)))
	give(b, l, x)
	require.NoError(b, l.RunLoop(nil))
	for i, got := range download[[12]float64](b.T, b.s, out) {
		want := kernels.Functions(x[i])
		assert.InEpsilonSlice(b, want[:], got[:], 1e-11, x[i])
	}
}

func testHalf(b bench) {
	x := []float32{0, 1.0009766, -3.14159, 1e-6, 65519, 1e9}
	l := b.begin("Narrow", len(x))
	out := give(b, l, make([]float32, 2*len(x)))
	give(b, l, x)
	require.NoError(b, l.RunLoop(nil))
	got := download[float32](b.T, b.s, out)
	for i, v := range x {
		assert.Equal(b, []float32{half.ToFloat16(v).Float32(), half.ToBFloat16(v).Float32()}, got[2*i:2*i+2])
	}
}

func testPanics(b bench) {
	const file = "github.com/purecuda/purecuda/internal/compiler/testdata/kernels/kernels.go:"
	_, err := reduce[uint64](b, "SumUint64", []int{1001}, make([]uint64, 1000))
	Refused(b, err, driver.ErrPanic, file, "index 1000: runtime error: index out of range [1000] with length 1000")
	_, err = reduce[kernels.Affine](b, "Chain", []int{40, 30}, make([]kernels.Affine, 1199), 40)
	Refused(b, err, driver.ErrPanic, file, "index (39, 29): runtime error: index out of range [1199]")
	assert.Equal(b, uint64(3), Must(reduce[uint64](b, "SumUint64", []int{2}, []uint64{1, 2})))
}

func compileOne(t *testing.T, name string) *compiler.Kernel {
	compiled := Must(testPackages()["kernels"].Compile(only(name)))
	require.Len(t, compiled, 1)
	return compiled[0]
}

func TestPrintln(t *testing.T) {
	var printed strings.Builder
	b := bench{t, Stream(t, drivertest.NewGPU(t, drivertest.Output(&printed))), map[string]runnable{"Talk": newRunnable(compileOne(t, "Talk"))}}
	l := b.begin("Talk", 1)
	abi.Value(l, true)
	require.NoError(t, l.RunLoop(nil))
	require.NoError(t, b.s.Sync())
	assert.Equal(t, "100% -1 200 true yes 1.5\na1\n", printed.String())
}

func TestWrittenParameters(t *testing.T) {
	k := compileOne(t, "Writes")
	require.Len(t, k.Params, 14)
	for _, p := range k.Params {
		assert.Equal(t, strings.HasPrefix(p.Name, "written"), p.Written, p.Name)
	}
}

func TestKernelDescription(t *testing.T) {
	saxpy, turn := compileOne(t, "Saxpy"), compileOne(t, "Turn")
	assert.Equal(t, "saxpy adds a times x to y.\n", saxpy.Doc)
	assert.False(t, saxpy.Synchronizes)
	assert.True(t, slices.ContainsFunc(saxpy.Report, func(r compiler.Remark) bool {
		return r.Pos.Filename == saxpy.Pos.Filename && r.Pos.Line == saxpy.Pos.Line
	}))
	assert.Empty(t, compileOne(t, "Exact").Sites)

	assert.True(t, turn.Synchronizes)
	assert.Equal(t, [3]int{32, 8, 1}, turn.Block)
	assert.Equal(t, 32*33*4, turn.SharedBytes)
	var kinds []compiler.ParamKind
	for _, p := range turn.Params {
		kinds = append(kinds, p.Kind)
	}
	assert.Equal(t, []compiler.ParamKind{compiler.ParamThread, compiler.ParamShared, compiler.ParamView, compiler.ParamView}, kinds)
	assert.NotContains(t, turn.PTX, "/gpu/", "what happens in package gpu has its caller's line")

	var operators []string
	for _, op := range testPackages()["kernels"].Operators {
		operators = append(operators, fmt.Sprint(op.Name, " ", op.Commutative, op.Identity != nil))
	}
	assert.Equal(t, []string{"ThenOp false false", "AddBinsUint8 true true"}, operators)
}

func TestOutputDoesNotDependOnEarlierKernels(t *testing.T) {
	p := testPackages()["language"]
	names := only("Interfaces", "PackageVariables", "RangeOverFunctions", "Panics")
	for _, k := range Must(p.Compile(names)) {
		alone := Must(p.Compile(only(k.Name)))[0]
		assert.Equal(t, k.PTX, alone.PTX)
		assert.Equal(t, k.Sites, alone.Sites)
		assert.NotContains(t, k.PTX, p.Dir)
	}
}
