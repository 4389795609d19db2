package devmem

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/core"
)

// Make returns n zeroed elements that live until the function of the stream's [driver.Device.Run] returns.
// If that fails, or s is another kind of stream, the slice carries the error, and the Run returns it.
func Make[T any](s *driver.Stream, n int) Slice[T] {
	return makeSlice[T]("devmem.Make", s, n, core.Request{Zero: true})
}

// MakeUninit is [Make] without the zeroing.
func MakeUninit[T any](s *driver.Stream, n int) Slice[T] {
	return makeSlice[T]("devmem.MakeUninit", s, n, core.Request{})
}

// MakeFrom is [Make] for a copy of host.
func MakeFrom[T any](s *driver.Stream, host []T) Slice[T] {
	return makeSlice[T]("devmem.MakeFrom", s, len(host), core.Request{From: elem.Bytes(host)})
}

func makeSlice[T any](call string, s *driver.Stream, n int, req core.Request) Slice[T] {
	x, err := core.MakeSpan[T]((*core.Stream)(s), n, req)
	if err != nil {
		return failed[T](result(s, call, err))
	}
	return core.Seal[Slice[T]](x)
}

// result is how a call on s returns err.
func result(s *driver.Stream, call string, err error) error {
	return core.Result((*core.Stream)(s), call, err)
}
