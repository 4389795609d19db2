package half_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/purecuda/purecuda/half"
)

// A format is either type, by its bits.
type format struct {
	fractionBits, bias int
	encode             func(float32) uint16
	decode             func(uint16) float32
}

var formats = map[string]format{
	"Float16": {
		10, 15, func(x float32) uint16 { return half.ToFloat16(x).Bits() }, func(b uint16) float32 { return half.Float16FromBits(b).Float32() },
	},
	"BFloat16": {
		7, 127, func(x float32) uint16 { return half.ToBFloat16(x).Bits() }, func(b uint16) float32 { return half.BFloat16FromBits(b).Float32() },
	},
}

func (f format) infinity() uint16 { return uint16(2*f.bias+1) << f.fractionBits }

// value is IEEE 754's definition, for bits without a sign. It takes infinity for the next number after the largest.
func (f format) value(bits uint16) float64 {
	exponent, fraction := int(bits)>>f.fractionBits, int(bits)&(1<<f.fractionBits-1)
	if exponent > 0 {
		fraction += 1 << f.fractionBits
	}
	return math.Ldexp(float64(fraction), max(exponent, 1)-f.bias-f.fractionBits)
}

func TestEveryNumberAndEveryTie(t *testing.T) {
	for name, f := range formats {
		for bits := range f.infinity() {
			x, tie := float32(f.value(bits)), float32((f.value(bits)+f.value(bits+1))/2)
			if f.decode(bits) != x || math.Float32bits(f.decode(bits|0x8000)) != math.Float32bits(-x) {
				t.Fatalf("%s: %#x is %v, want %v", name, bits, f.decode(bits), x)
			}
			got := [...]uint16{
				f.encode(x), f.encode(-x), f.encode(math.Nextafter32(tie, 0)), f.encode(tie), f.encode(math.Nextafter32(tie, math.MaxFloat32)),
			}
			if want := [...]uint16{bits, bits | 0x8000, bits, bits + bits&1, bits + 1}; got != want {
				t.Fatalf("%s: from %v up to past %v gave %#x, want %#x", name, x, tie, got, want)
			}
		}
	}
}

func TestInfinityAndNaN(t *testing.T) {
	for name, f := range formats {
		assert.Equal(t, f.infinity(), f.encode(math.MaxFloat32), name)
		assert.Equal(t, f.infinity()|0x8000, f.encode(float32(math.Inf(-1))), name)
		assert.Equal(t, float32(math.Inf(1)), f.decode(f.infinity()), name)
		for _, bits := range []uint32{0x7f800001, 0x7fc00000, 0xffffffff} {
			assert.True(t, math.IsNaN(float64(f.decode(f.encode(math.Float32frombits(bits))))), "%s of %#x", name, bits)
		}
	}
}

func Example() {
	h, b := half.ToFloat16(math.Pi), half.ToBFloat16(math.Pi)
	fmt.Printf("%v %#x\n", h, h.Bits())
	fmt.Printf("%v %#x\n", b, b.Bits())
	fmt.Println(half.ToFloat16(h.Float32() * 30000))
	// Output:
	// 3.140625 0x4248
	// 3.140625 0x4049
	// +Inf
}
