package algotable

import (
	"encoding/binary"
	"math"

	"github.com/purecuda/purecuda/half"
)

// A number is an element type. The checks work on values of 64 bits: an integer itself, or the bits of a float64.
// Values that are not negative therefore order as integers do.
type number struct {
	name  string
	size  int
	float bool
	bind  binder
}

var (
	uint8Type  = &number{"uint8", 1, false, bind[uint8]}
	uint32Type = &number{"uint32", 4, false, bind[uint32]}
	uint64Type = &number{"uint64", 8, false, bind[uint64]}

	numbers = []*number{
		{"float32", 4, true, bind[float32]}, {"float16", 2, true, bind[half.Float16]}, {"float64", 8, true, bind[float64]},
		uint8Type, uint32Type, uint64Type,
	}
)

// TypeNames returns the element types that a case may have.
func TypeNames() []string {
	var names []string
	for _, n := range numbers {
		names = append(names, n.name)
	}
	return names
}

func findNumber(name string) *number {
	for _, n := range numbers {
		if n.name == name {
			return n
		}
	}
	return nil
}

func (n *number) load(b []byte) uint64 {
	switch {
	case n.size == 1:
		return uint64(b[0])
	case n.size == 2:
		return math.Float64bits(float64(half.Float16FromBits(binary.LittleEndian.Uint16(b)).Float32()))
	case n.size == 8:
		return binary.LittleEndian.Uint64(b)
	case n.float:
		return math.Float64bits(float64(math.Float32frombits(binary.LittleEndian.Uint32(b))))
	}
	return uint64(binary.LittleEndian.Uint32(b))
}

// store rounds a float, and wraps an integer.
func (n *number) store(b []byte, v uint64) {
	switch {
	case n.size == 1:
		b[0] = byte(v)
	case n.size == 2:
		binary.LittleEndian.PutUint16(b, half.ToFloat16(float32(math.Float64frombits(v))).Bits())
	case n.size == 8:
		binary.LittleEndian.PutUint64(b, v)
	case n.float:
		binary.LittleEndian.PutUint32(b, math.Float32bits(float32(math.Float64frombits(v))))
	default:
		binary.LittleEndian.PutUint32(b, uint32(v))
	}
}

// narrow returns v as the type holds it.
func (n *number) narrow(v uint64) uint64 {
	var b [8]byte
	n.store(b[:], v)
	return n.load(b[:])
}

// ofFraction returns that fraction of 2^64 of the way through an integer type's range, or from 0 to 1.
func (n *number) ofFraction(f uint64) uint64 {
	if n.float {
		return math.Float64bits(float64(f>>11) * 0x1p-53)
	}
	return f >> (64 - 8*n.size)
}

// printable returns the number that v stands for.
func (n *number) printable(v uint64) any {
	if n.float {
		return math.Float64frombits(v)
	}
	return v
}
