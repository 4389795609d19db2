package cublas_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/cublas"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/half"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

// needsLibrary skips a test on a real GPU that has no cuBLAS.
func needsLibrary(t testing.TB, dev *driver.Device) {
	if dev.Kind() == driver.KindCUDA {
		if _, _, _, err := cublas.Version(); errors.Is(err, cublas.ErrNotFound) {
			t.Skip("needs cuBLAS: ", err)
		}
	}
}

// each runs a test with a new stream of each kind of device.
func each(t *testing.T, test func(t *testing.T, s *driver.Stream)) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		needsLibrary(t, dev)
		test(t, Stream(t, dev))
	})
}

func gpuStream(t testing.TB) *driver.Stream {
	dev := drivertest.RealGPU(t)
	needsLibrary(t, dev)
	return Stream(t, dev)
}

func zeros[T any](t testing.TB, s *driver.Stream, rows, cols int) views.Matrix[T] {
	return Must(views.NewMatrix(Alloc[T](t, s, rows*cols), rows, cols))
}

func matrix[T any](t testing.TB, s *driver.Stream, rows int, elements ...T) views.Matrix[T] {
	return Must(views.NewMatrix(Upload(t, s, elements), rows, len(elements)/rows))
}

func filled[T any](t testing.TB, s *driver.Stream, rows, cols int, value T) views.Matrix[T] {
	return matrix(t, s, rows, slices.Repeat([]T{value}, rows*cols)...)
}

func address[T any](m views.Matrix[T]) uintptr { return uintptr(m.Col(0).Slice().Ptr()) }

// convert rounds v to a T.
func convert[T any](v complex128) (x T) {
	switch p := any(&x).(type) {
	case *float32:
		*p = float32(real(v))
	case *float64:
		*p = real(v)
	case *complex64:
		*p = complex64(v)
	case *complex128:
		*p = v
	case *half.Float16:
		*p = half.ToFloat16(float32(real(v)))
	case *half.BFloat16:
		*p = half.ToBFloat16(float32(real(v)))
	case *int8:
		*p = int8(real(v))
	case *int32:
		*p = int32(real(v))
	}
	return x
}

// equal compares values, so that -0 is 0.
func equal[T comparable](x, y T) bool {
	if h, ok := any(x).(interface{ Float32() float32 }); ok {
		return h.Float32() == any(y).(interface{ Float32() float32 }).Float32()
	}
	return x == y
}

func is[T, U any]() bool {
	_, ok := any((*T)(nil)).(*U)
	return ok
}

// smallNumber returns a whole number, whose products and sums are exact in every type of sum.
func smallNumber[T any](r *rand.Rand) complex128 {
	switch {
	case is[T, complex64]() || is[T, complex128]():
		return complex(float64(r.IntN(7)-3), float64(r.IntN(7)-3))
	case is[T, int8]():
		return complex(float64(r.IntN(256)+math.MinInt8), 0)
	}
	return complex(float64(r.IntN(7)-3), 0)
}

// A layout says how a batch of matrices lies in an array.
type layout struct {
	order views.Order
	axis  int // of the batch
}

var layouts = []layout{{views.ColMajor, 2}, {views.ColMajor, 1}, {views.RowMajor, 0}, {views.RowMajor, 1}}

func (l layout) index(n, i, j int) [3]int { return [3]int(slices.Insert([]int{i, j}, l.axis, n)) }

// An operand is a batch of matrices within a larger array, with a copy of that on the host.
type operand[T comparable] struct {
	layout
	buffer       *devmem.Buffer[T]
	array        views.Array[T]
	host         []complex128
	whole, start [3]int
}

func newOperand[T comparable](s *driver.Stream, r *rand.Rand, l layout, batch, rows, cols int) *operand[T] {
	x, dims := &operand[T]{layout: l}, l.index(batch, rows, cols)
	for axis, dim := range dims {
		x.start[axis] = r.IntN(2) * r.IntN(3)
		x.whole[axis] = x.start[axis] + dim + r.IntN(2)*r.IntN(3)
	}
	if fastest := map[views.Order]int{views.RowMajor: 2}[l.order]; is[T, int8]() && r.IntN(2) == 0 { // which may need no copy
		x.start[fastest] *= 4
		x.whole[fastest] = (x.start[fastest] + x.whole[fastest] + 3) &^ 3
	}
	elements := make([]T, x.whole[0]*x.whole[1]*x.whole[2])
	for i := range elements {
		x.host = append(x.host, smallNumber[T](r))
		elements[i] = convert[T](x.host[i])
	}
	x.buffer = Must(devmem.Upload(s, elements))
	x.array = Must(views.NewArray(x.buffer, l.order, x.whole[:]...))
	for axis, dim := range dims {
		x.array = x.array.Range(axis, x.start[axis], x.start[axis]+dim)
	}
	return x
}

// strides returns where the first element is in host, and how far apart matrices, rows and columns are.
func (x *operand[T]) strides() (first, matrices, rows, cols int) {
	offset := func(n, i, j int) int {
		at, w := x.index(n, i, j), x.whole
		p, q, r := x.start[0]+at[0], x.start[1]+at[1], x.start[2]+at[2]
		if x.order == views.RowMajor {
			return (p*w[1]+q)*w[2] + r
		}
		return (r*w[1]+q)*w[0] + p
	}
	first = offset(0, 0, 0)
	return first, offset(1, 0, 0) - first, offset(0, 1, 0) - first, offset(0, 0, 1) - first
}

// A spec is one call.
type spec struct {
	layout
	batched               bool
	batch, batchA, batchB int
	m, n, k               int
	transA, transB        bool
	alpha, beta           complex128
}

// check makes the call, and compares all of c's array, gaps included, with what a plain loop gives.
func check[C, T comparable](t require.TestingT, s *driver.Stream, r *rand.Rand, p spec) {
	opts := []cublas.Option{cublas.Scale(p.alpha, p.beta)}
	dimsA, dimsB := [2]int{p.m, p.k}, [2]int{p.k, p.n}
	if p.transA {
		opts, dimsA = append(opts, cublas.TransA()), [2]int{p.k, p.m}
	}
	if p.transB {
		opts, dimsB = append(opts, cublas.TransB()), [2]int{p.n, p.k}
	}
	a, b := newOperand[T](s, r, p.layout, p.batchA, dimsA[0], dimsA[1]), newOperand[T](s, r, p.layout, p.batchB, dimsB[0], dimsB[1])
	c := newOperand[C](s, r, p.layout, p.batch, p.m, p.n)
	defer a.buffer.Free()
	defer b.buffer.Free()
	defer c.buffer.Free()
	if p.axis == 1 {
		opts = append(opts, cublas.BatchAxis(1))
	}
	if p.batched {
		require.NoError(t, cublas.GemmBatched(s, c.array, a.array.ReadOnly(), b.array.ReadOnly(), opts...), "%+v", p)
	} else {
		require.NoError(t, cublas.Gemm(s, c.array.Index(0).Matrix(), a.array.Index(0).Matrix().ReadOnly(), b.array.Index(0).Matrix(), opts...), "%+v", p)
	}

	a0, aN, aI, aK := a.strides()
	b0, bN, bK, bJ := b.strides()
	c0, cN, cI, cJ := c.strides()
	if p.transA {
		aI, aK = aK, aI
	}
	if p.transB {
		bK, bJ = bJ, bK
	}
	for n := range p.batch {
		for i := range p.m {
			for j := range p.n {
				sum := complex128(0)
				for k := range p.k {
					sum += a.host[a0+n%p.batchA*aN+i*aI+k*aK] * b.host[b0+n%p.batchB*bN+k*bK+j*bJ]
				}
				at := &c.host[c0+n*cN+i*cI+j*cJ]
				*at = p.alpha*sum + p.beta**at
			}
		}
	}
	for i, got := range Must(c.buffer.Download(s)) {
		if want := convert[C](c.host[i]); !equal(got, want) {
			require.Failf(t, "a wrong element", "element %d is %v, want %v: %+v in %v", i, got, want, p, c.whole)
		}
	}
}

// A typePair is the functions of the tests for one pair of types.
type typePair struct {
	name    string
	check   func(require.TestingT, *driver.Stream, *rand.Rand, spec)
	scale   func(*rand.Rand) complex128
	special func(*testing.T, *driver.Stream)
}

func pair[C, T comparable](name string) typePair {
	return typePair{name, check[C, T], smallNumber[C], checkUnreadOperands[C, T]}
}

var typePairs = []typePair{
	pair[float32, float32]("float32"), pair[float64, float64]("float64"),
	pair[complex64, complex64]("complex64"), pair[complex128, complex128]("complex128"),
	pair[half.Float16, half.Float16]("Float16"), pair[float32, half.Float16]("Float16 into float32"),
	pair[half.BFloat16, half.BFloat16]("BFloat16"), pair[float32, half.BFloat16]("BFloat16 into float32"),
	pair[int32, int8]("int8 into int32"),
}
