// Package unwrap gives the packages above devmem the byte-level form of its values.
//
// A view opens by core.Open directly: a views.Vector or Matrix into a core.Matrix, a views.Array into
// a core.Array, and a views.Planar into a core.Planar.
package unwrap

import (
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/internal/core"
)

// Mem opens device memory. For nil, the result carries an error.
func Mem[T any](mem devmem.Mem[T]) core.Span { return core.Open(devmem.SliceOf(mem)) }

// Span opens memory on either side. For nil, the result carries an error.
func Span[T any](x devmem.Span[T]) core.Span {
	switch x := x.(type) {
	case devmem.Slice[T]:
		return *core.Peek(&x)
	case *devmem.Buffer[T]:
		return Mem[T](x)
	case devmem.Host[T]:
		return core.Open(x)
	case *devmem.Pinned[T]:
		return core.Open(x.Span())
	}
	mem, _ := x.(devmem.Mem[T])
	return Mem(mem)
}

// Slice is the inverse of Mem.
func Slice[T any](x core.Span) devmem.Slice[T] { return core.Seal[devmem.Slice[T]](x) }
