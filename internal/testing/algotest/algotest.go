// Package algotest has what the tests of package algo share: random numbers, and matrices in awkward places.
package algotest

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

// Bits returns n elements of random bytes.
func Bits[T any](r *rand.Rand, n int) []T {
	x := make([]T, n)
	raw := elem.Bytes(x)
	for i := range raw {
		raw[i] = byte(r.Uint32())
	}
	return x
}

// Numbers returns n random numbers. Integers have any value. Floats are whole numbers from -8 to 8, whose sums are exact.
func Numbers[T algo.Number](r *rand.Rand, n int) []T {
	if !IsFloat[T]() {
		return Bits[T](r, n)
	}
	x := make([]T, n)
	for i := range x {
		x[i] = FromFloat[T](float64(r.IntN(17) - 8))
	}
	return x
}

// IsFloat reports whether T is a float or a half.
func IsFloat[T any]() bool {
	switch any(*new(T)).(type) {
	case half.Float16, half.BFloat16, float32, float64:
		return true
	}
	return false
}

// FromFloat rounds x to T, which is a float or a half.
func FromFloat[T any](x float64) (rounded T) {
	switch p := any(&rounded).(type) {
	case *half.Float16:
		*p = half.ToFloat16(float32(x))
	case *half.BFloat16:
		*p = half.ToBFloat16(float32(x))
	case *float32:
		*p = float32(x)
	case *float64:
		*p = x
	}
	return rounded
}

// ToFloat is the inverse of FromFloat.
func ToFloat[T any](x T) float64 {
	switch x := any(x).(type) {
	case interface{ Float32() float32 }:
		return float64(x.Float32())
	case float32:
		return float64(x)
	case float64:
		return x
	}
	return math.NaN()
}

// A Layout is a matrix's place in its allocation, in elements.
type Layout struct {
	Rows, Cols int
	Gap        int // between columns
	Offset     int // before the first
}

// A Placed is a matrix on a device, whose allocation has guard bytes wherever it has no element.
type Placed[T any] struct {
	Matrix views.Matrix[T]
	Slice  devmem.Slice[T] // from the first element to the last

	layout Layout
	buffer *devmem.Buffer[T]
}

const (
	guardByte     = 0xa5
	guardElements = 5 // after the last column
)

// Place uploads a dense column-major matrix into that layout. If host is nil, the elements are guard bytes too.
func Place[T any](t testing.TB, s *driver.Stream, l Layout, host []T) Placed[T] {
	stride := l.Rows + l.Gap
	span := max(stride*l.Cols-l.Gap, 0)
	all := guards[T](l.Offset + stride*l.Cols + guardElements)
	for j := 0; j < l.Cols && host != nil; j++ {
		copy(all[l.Offset+j*stride:], host[j*l.Rows:][:l.Rows])
	}
	buffer := testkit.Upload(t, s, all)
	slice := buffer.Range(l.Offset, l.Offset+span)
	return Placed[T]{testkit.Must(views.NewMatrixStride(slice, l.Rows, l.Cols, stride)), slice, l, buffer}
}

func guards[T any](n int) []T {
	x := make([]T, n)
	copy(elem.Bytes(x), bytes.Repeat([]byte{guardByte}, n*elem.Size[T]()))
	return x
}

// Download returns the elements as a dense matrix, and fails the test if a guard byte has changed.
func (p Placed[T]) Download(t testing.TB, s *driver.Stream) []T {
	t.Helper()
	all, err := p.buffer.Download(s)
	require.NoError(t, err)
	l, want := p.layout, guards[T](len(all))
	dense := make([]T, 0, l.Rows*l.Cols)
	for j := range l.Cols {
		at := l.Offset + j*(l.Rows+l.Gap)
		dense = append(dense, all[at:][:l.Rows]...)
		copy(want[at:], all[at:][:l.Rows])
	}
	require.True(t, bytes.Equal(elem.Bytes(want), elem.Bytes(all)), "bytes outside %+v were written", l)
	return dense
}

// RequireUnwritten fails the test unless a matrix that was placed without elements still has none.
func (p Placed[T]) RequireUnwritten(t testing.TB, s *driver.Stream) {
	t.Helper()
	got := p.Download(t, s)
	require.True(t, bytes.Equal(elem.Bytes(guards[T](len(got))), elem.Bytes(got)), "the matrix was written")
}
