package product

// A Type is an element type that cuBLAS knows.
type Type uint8

// The types. The zero Type is any other.
const (
	Float32 Type = iota + 1
	Float64
	Complex64
	Complex128
	Float16
	BFloat16
	Int8
	Int32
)

// Size returns the bytes of an element.
func (t Type) Size() int {
	return int([...]uint8{Float32: 4, Float64: 8, Complex64: 8, Complex128: 16, Float16: 2, BFloat16: 2, Int8: 1, Int32: 4}[t])
}

// Sums returns the type in which products of t are added up, which is also that of alpha and beta.
func (t Type) Sums() Type {
	switch t {
	case Float16, BFloat16:
		return Float32
	case Int8:
		return Int32
	}
	return t
}

// MultipliesInto reports whether cuBLAS multiplies matrices of t into one of result.
func (t Type) MultipliesInto(result Type) bool {
	return t != 0 && t != Int32 && (result == t.Sums() || result == t && t != Int8)
}
