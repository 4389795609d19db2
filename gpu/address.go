package gpu

import (
	"unsafe"

	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// The views have the fields of the device header's descriptors, which launchers fill in. PtrAndStride has one more.

func sizeOf[T any]() int {
	var v T
	return int(unsafe.Sizeof(v))
}

func alignOf[T any]() uintptr {
	var v T
	return unsafe.Alignof(v)
}

// advance returns the address n elements after p.
func advance[T any](p *T, n int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(p), n*sizeOf[T]()))
}

// startOf is advance for the start of a part that may be empty. Go allows no pointer past the end of an allocation.
func startOf[T any](p *T, n int, empty bool) *T {
	if !intrinsic.OnDevice() && empty {
		return p
	}
	return advance(p, n)
}

// within reports whether 0 <= start <= end <= n.
func within(start, end, n int) bool { return uint(end) <= uint(n) && uint(start) <= uint(end) }

// Reinterpret returns the bytes of x as elements of type U. Neither type has pointers.
// It panics if x is not aligned for U, or is not a whole number of them.
func Reinterpret[U, T any](x []T) []U {
	return unsafe.Slice(recast[U](unsafe.SliceData(x), len(x) == 0), rescale[U, T](len(x)))
}

// recast returns p as a pointer to U, for which it must be aligned unless it points to nothing.
func recast[U, T any](p *T, empty bool) *U {
	if align := alignOf[U](); align > alignOf[T]() {
		past := int(uintptr(unsafe.Pointer(p)) % align)
		intrinsic.Check(past == 0 || empty, "cannot reinterpret memory that starts %d bytes past a multiple of %d", past, int(align), 0)
	}
	if !intrinsic.OnDevice() && empty {
		return nil
	}
	return cast[U](p)
}

// rescale returns the number of U in n of T, which must be whole.
func rescale[U, T any](n int) int {
	from, to := sizeOf[T](), sizeOf[U]()
	if from == to {
		return n
	}
	bytes := uint(n * from)
	intrinsic.Check(bytes%uint(to) == 0, "cannot reinterpret %d elements of %d bytes as elements of %d bytes", n, from, to)
	return int(bytes / uint(to))
}
