package interp

import (
	"math"

	"github.com/purecuda/purecuda/internal/ptx/interp/ieee"
)

// floatMode is a floating-point type with the modifiers that shape its results.
type floatMode struct {
	*dtype
	rounding ieee.Rounding
	flush    bool // subnormals count as zero, going in and coming out
	saturate bool // to [0, 1]
	relu     bool // negative results become zero
}

var roundings = map[string]ieee.Rounding{
	"rn": ieee.NearestEven, "rz": ieee.TowardZero, "rm": ieee.Down, "rp": ieee.Up, "rna": ieee.NearestAway,
	"rni": ieee.NearestEven, "rzi": ieee.TowardZero, "rmi": ieee.Down, "rpi": ieee.Up,
}

const (
	floatRoundings   = "rn rz rm rp"
	integerRoundings = "rni rzi rmi rpi"
)

// flushes takes .ftz, for a type that may have it.
func (d *decoder) flushes(t *dtype) bool {
	return (t.format == ieee.F32 || t.format == ieee.F16) && d.flag("ftz")
}

// isNative reports whether Go's own arithmetic serves, save for NaNs.
func (f floatMode) isNative() bool {
	return f.rounding == ieee.NearestEven && !f.flush && !f.saturate && !f.relu
}

func (f floatMode) flushed(x uint64) uint64 {
	if x &= f.ones; f.flush {
		return f.format.Flush(x)
	}
	return x
}

// results returns the format to round results to.
func (f floatMode) results() ieee.Format {
	if f.flush {
		return f.format.Flushing()
	}
	return f.format
}

func (f floatMode) value(x uint64) float64 { return f.format.Value(f.flushed(x)) }

// finish applies .sat and .relu to a rounded result.
func (f floatMode) finish(x uint64) uint64 {
	switch negative := x&f.format.Sign() != 0; {
	case f.saturate && (negative || f.format.IsNaN(x)), f.relu && negative:
		return 0
	case f.saturate:
		return min(x, f.format.One())
	}
	return x
}

// apply returns the action that runs op on each part of 1 to 3 sources, and binds them.
func (f floatMode) apply(d *decoder, sources int, op func(a, b, c float64) uint64) action {
	divides := d.is("div")
	return onBits(d, f.dtype, sources, func(a, b, c uint64) uint64 {
		result := op(f.value(a), f.value(b), f.value(c))
		switch {
		case f.dtype != f64 || !f.format.IsNaN(result):
			return f.finish(result)
		case divides:
			return nan64(b, a, 0)
		}
		return nan64(a, b, c)
	})
}

func onBits(d *decoder, t *dtype, sources int, op func(a, b, c uint64) uint64) action {
	d.bind(t, []*dtype{t, t, t}[:sources]...)
	switch op = eachPart(t, op); sources {
	case 1:
		return unary(func(a uint64) uint64 { return op(a, 0, 0) })
	case 2:
		return binary(func(a, b uint64) uint64 { return op(a, b, 0) })
	}
	return ternary(op)
}

const (
	nan32        = 0x7fffffff // every f32 operation gives this one
	quiet64      = 1 << 51
	defaultNaN64 = 0xfff8000000000000
)

// nan64 returns the NaN that an f64 operation gives: unlike the narrower types,
// it keeps an operand's payload. Of two NaNs, a division prefers the other one.
func nan64(a, b, c uint64) uint64 {
	for _, x := range [...]uint64{b, c, a} {
		if ieee.F64.IsNaN(x) {
			return x | quiet64
		}
	}
	return defaultNaN64
}

func single(x uint64) float32 { return math.Float32frombits(uint32(x)) }

func fromSingle(x float32) uint64 {
	if x != x { // a NaN
		return nan32
	}
	return uint64(math.Float32bits(x))
}

func double(x uint64) float64 { return math.Float64frombits(x) }

// fromDouble returns the bits of x, the result of an operation on a, b and c.
func fromDouble(x float64, a, b, c uint64) uint64 {
	if math.IsNaN(x) {
		return nan64(a, b, c)
	}
	return math.Float64bits(x)
}
