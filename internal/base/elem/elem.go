// Package elem decides which Go types may live in device memory, and views their values as bytes.
package elem

import (
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"sync"
	"unsafe"

	"github.com/purecuda/purecuda/internal/base/errs"
)

// Size returns the size of T in bytes.
func Size[T any]() int { return int(unsafe.Sizeof(*(*T)(nil))) }

// Align returns the alignment of T in bytes.
func Align[T any]() int { return int(unsafe.Alignof(*(*T)(nil))) }

// Name returns T as Go source spells it.
func Name[T any]() string { return reflect.TypeFor[T]().String() }

// Check refuses a T that holds a pointer, naming the field.
func Check[T any]() error { return CheckType(reflect.TypeFor[T]()) }

var verdicts sync.Map // reflect.Type to error

// CheckType is Check for a type known only at run time.
func CheckType(t reflect.Type) error {
	if isNumber(t.Kind()) {
		return nil
	}
	verdict, ok := verdicts.Load(t)
	if !ok {
		verdict = judge(t)
		verdicts.Store(t, verdict)
	}
	err, _ := verdict.(error)
	return err
}

func isNumber(k reflect.Kind) bool { return k >= reflect.Bool && k <= reflect.Complex128 }

func judge(t reflect.Type) error {
	path, culprit := findPointer(t)
	switch {
	case culprit == nil:
		return nil
	case path == "":
		return errs.New(errs.ElemType, "type %v holds a Go pointer, which a device cannot follow", t)
	}
	return errs.New(errs.ElemType, "type %v holds a Go pointer in field %s (%v), which a device cannot follow", t, path, culprit)
}

// findPointer returns the path to the first part of t that holds a pointer, and that part's type.
func findPointer(t reflect.Type) (string, reflect.Type) {
	switch {
	case isNumber(t.Kind()), t.Size() == 0:
		return "", nil
	case t.Kind() == reflect.Array:
		path, culprit := findPointer(t.Elem())
		return "[0]" + path, culprit
	case t.Kind() == reflect.Struct:
		for i := range t.NumField() {
			if path, culprit := findPointer(t.Field(i).Type); culprit != nil {
				return fmt.Sprintf(".%s%s", t.Field(i).Name, path), culprit
			}
		}
		return "", nil
	}
	return "", t
}

// Mul returns a*b for sizes that are not negative, and whether the product fits an int.
func Mul(a, b int) (int, bool) {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return int(lo), a >= 0 && b >= 0 && hi == 0 && lo <= math.MaxInt
}

// SizeOf returns the size in bytes of n elements of type T, refusing a bad T or n.
func SizeOf[T any](n int) (int, error) {
	if err := Check[T](); err != nil {
		return 0, err
	}
	if n < 0 {
		return 0, errs.New(errs.Range, "length %d is negative", n)
	}
	size, ok := Mul(n, Size[T]())
	if !ok {
		return 0, errs.New(errs.Range, "the size of %d elements of %d bytes overflows", n, Size[T]())
	}
	return size, nil
}

// Bytes returns the memory of s. T must have passed Check.
func Bytes[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*Size[T]())
}

// BytesOf returns the memory of *v. T must have passed Check.
func BytesOf[T any](v *T) []byte { return Bytes(unsafe.Slice(v, 1)) }

// FromBytes returns b, which holds exactly n aligned elements, as a slice of them.
func FromBytes[T any](b []byte, n int) []T {
	if len(b) == 0 {
		return make([]T, n) // no elements, or elements of no size
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), n)
}

// Memory returns the memory of v, which is addressable and has passed CheckType.
func Memory(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

// Copy returns the bytes of v, whose type has passed CheckType.
func Copy(v reflect.Value) []byte {
	addressable := reflect.New(v.Type()).Elem()
	addressable.Set(v)
	return Memory(addressable)
}

// Address returns the address of b's first byte, for comparisons only.
func Address(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

// Slice is FromBytes for as many elements as b holds. T has a size.
func Slice[T any](b []byte) []T { return FromBytes[T](b, len(b)/Size[T]()) }
