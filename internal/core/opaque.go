package core

import "unsafe"

// Opaque is the underlying type of a public value type Self that carries a V.
// Only this module can get at the V, and no other type converts to Self.
type Opaque[Self, V any] struct {
	_ [0]*Self
	v V
}

// Open returns the value inside a public one.
func Open[Self ~struct {
	_ [0]*Self
	v V
}, V any](x Self) V {
	return Opaque[Self, V](x).v
}

// Seal returns v as the public type Self.
func Seal[Self ~struct {
	_ [0]*Self
	v V
}, V any](v V) Self {
	return Self(Opaque[Self, V]{v: v})
}

// Peek is Open without the copy, for the path of a launch.
func Peek[Self ~struct {
	_ [0]*Self
	v V
}, V any](x *Self) *V {
	return (*V)(unsafe.Pointer(x))
}
