package core

import "unsafe"

// Opaque is the underlying type of a public value type Self that carries a V.
// Only this module can get at the V, and no other type converts to Self.
type Opaque[Self, V any] struct {
	_ [0]*Self
	carrierOf[V]
	v V //nolint:unused // Open and Seal reach it by address
}

// OpaqueSpan is Opaque for a devmem.Span of T.
type OpaqueSpan[Self, T any] struct {
	_ [0]*Self
	carrierOf[Span]
	spanOf[T]
	v Span //nolint:unused // Open and Seal reach it by address
}

// OpaqueView is Opaque for a views.View of T.
type OpaqueView[Self, T any] struct {
	_ [0]*Self
	carrierOf[Matrix]
	viewOf[T]
	v Matrix //nolint:unused // Open and Seal reach it by address
}

// OpaqueColumn is Opaque for what is both a devmem.Mem and a views.View of T.
type OpaqueColumn[Self, V, T any] struct {
	_ [0]*Self
	carrierOf[V]
	memOf[T]
	viewOf[T]
	v V //nolint:unused // Open and Seal reach it by address
}

// The interfaces of devmem and views are sealed by these, so that each package can implement the other's.
type (
	// SealedSpan seals devmem.Span.
	SealedSpan[T any] interface{ span(T) }
	// SealedMem seals devmem.Mem.
	SealedMem[T any] interface{ mem(T) }
	// SealedView seals views.View.
	SealedView[T any] interface{ view(T) }

	// SpanMarker makes the struct that embeds it a SealedSpan.
	SpanMarker[T any] = spanOf[T]
	// MemMarker makes the struct that embeds it a SealedSpan and a SealedMem.
	MemMarker[T any] = memOf[T]
)

type (
	spanOf[T any]    struct{}
	memOf[T any]     struct{}
	viewOf[T any]    struct{}
	carrierOf[V any] struct{}

	// A carrier is a type that is defined as one of the opaque ones, and so has the layout of a V.
	carrier[V any] interface{ carries(V) }
)

func (spanOf[T]) span(T)       {}
func (memOf[T]) span(T)        {}
func (memOf[T]) mem(T)         {}
func (viewOf[T]) view(T)       {}
func (carrierOf[V]) carries(V) {}

// Open returns the value inside a public one.
func Open[Self carrier[V], V any](x Self) V { return *(*V)(unsafe.Pointer(&x)) }

// Seal returns v as the public type Self.
func Seal[Self carrier[V], V any](v V) Self { return *(*Self)(unsafe.Pointer(&v)) }

// Peek is Open without the copy, for the path of a launch.
func Peek[Self carrier[V], V any](x *Self) *V { return (*V)(unsafe.Pointer(x)) }
