package views

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/core"
)

// MakeMatrix returns a dense, zeroed matrix that lives until the function of the stream's [driver.Device.Run] returns.
// If that fails, or s is another kind of stream, the matrix carries the error, and the Run returns it.
func MakeMatrix[T any](s *driver.Stream, rows, cols int) Matrix[T] {
	return makeMatrix[T]("views.MakeMatrix", s, contents{zero: true}, rows, cols)
}

// MakeMatrixUninit is [MakeMatrix] without the zeroing.
func MakeMatrixUninit[T any](s *driver.Stream, rows, cols int) Matrix[T] {
	return makeMatrix[T]("views.MakeMatrixUninit", s, contents{}, rows, cols)
}

// MakeMatrixFrom is [MakeMatrix] for a copy of host, which is dense and column-major.
func MakeMatrixFrom[T any](s *driver.Stream, host []T, rows, cols int) Matrix[T] {
	return makeMatrix[T]("views.MakeMatrixFrom", s, contents{copied: true, host: pageable(host)}, rows, cols)
}

// MakeArray is [MakeMatrix] for an array.
func MakeArray[T any](s *driver.Stream, order Order, dims ...int) Array[T] {
	return makeArray[T]("views.MakeArray", s, contents{zero: true}, order, dims)
}

// MakeArrayUninit is [MakeArray] without the zeroing.
func MakeArrayUninit[T any](s *driver.Stream, order Order, dims ...int) Array[T] {
	return makeArray[T]("views.MakeArrayUninit", s, contents{}, order, dims)
}

// MakeArrayFrom is [MakeArray] for a copy of host, which is dense and in that order.
func MakeArrayFrom[T any](s *driver.Stream, host []T, order Order, dims ...int) Array[T] {
	return makeArray[T]("views.MakeArrayFrom", s, contents{copied: true, host: pageable(host)}, order, dims)
}

// contents says what new memory starts as.
type contents struct {
	zero, copied bool
	host         core.Span // if copied
}

func makeSpan[T any](s *driver.Stream, c contents, dims ...int) (core.Span, error) {
	n, err := core.Count(dims...)
	if err == nil && c.copied {
		err = checkLen(c.host, dims...)
	}
	if err != nil {
		return core.Span{}, err
	}
	return core.MakeSpan[T]((*core.Stream)(s), n, core.Request{Zero: c.zero, From: c.host.Mem.Host()})
}

func makeMatrix[T any](call string, s *driver.Stream, c contents, rows, cols int) Matrix[T] {
	var m core.Matrix
	x, err := makeSpan[T](s, c, rows, cols)
	if err == nil {
		m, err = denseMatrix(x, elem.Size[T](), rows, cols)
	}
	if err != nil {
		return failedMatrix[T](result(s, call, err))
	}
	return matrix[T](m)
}

func makeArray[T any](call string, s *driver.Stream, c contents, order Order, dims []int) Array[T] {
	var a core.Array
	x, err := makeSpan[T](s, c, dims...)
	if err == nil {
		a, err = denseArray(x, elem.Size[T](), order, dims)
	}
	if err != nil {
		return failedArray[T](result(s, call, err))
	}
	return core.Seal[Array[T]](a)
}
