package interp

import (
	"math"

	"github.com/purecuda/purecuda/internal/ptx/interp/ieee"
)

func decodeRcpSqrt(d *decoder) action {
	if d.has("approx") {
		return decodeApproximate(d)
	}
	t := d.dtype("f32 f64")
	mode := floatMode{dtype: t, rounding: roundings[d.choice(floatRoundings)], flush: d.flushes(t)}
	if d.is("rcp") {
		return mode.apply(d, 1, func(a, _, _ float64) uint64 { return mode.results().Div(1, a, mode.rounding) })
	}
	return mode.apply(d, 1, func(a, _, _ float64) uint64 { return mode.results().Sqrt(a, mode.rounding) })
}

// approximations are given their exact value, rounded. The hardware's tables are
// not public, so results agree with it only to the error that PTX documents.
var approximations = map[string]struct {
	types string
	exact func(float64) float64
}{
	"rcp":   {"f32 f64", func(x float64) float64 { return 1 / x }},
	"rsqrt": {"f32 f64", func(x float64) float64 { return 1 / math.Sqrt(x) }},
	"sqrt":  {"f32", math.Sqrt},
	"sin":   {"f32", ieee.Sin},
	"cos":   {"f32", ieee.Cos},
	"lg2":   {"f32", ieee.Log2},
	"ex2":   {"f32 " + halfTypes, ieee.Exp2},
	"tanh":  {"f32 " + halfTypes, ieee.Tanh},
}

func decodeApproximate(d *decoder) action {
	function := approximations[d.in.text.Op]
	d.choice("approx")
	t := d.dtype(function.types)
	mode := floatMode{dtype: t, flush: d.flag("ftz")}
	if t == f64 && mode.flush {
		return onBits(d, t, 1, func(a, _, _ uint64) uint64 { return onUpperWord(function.exact, a) })
	}
	return mode.apply(d, 1, func(a, _, _ float64) uint64 { return mode.results().Round(function.exact(a), ieee.NearestEven) })
}

// onUpperWord applies a function to the upper word of an f64, as the first guess of a
// division or a root does.
func onUpperWord(exact func(float64) float64, a uint64) uint64 {
	upper := ieee.Format{Exponent: 11, Fraction: 20}
	return upper.Flush(upper.Round(exact(upper.Value(upper.Flush(a>>32))), ieee.NearestEven)) << 32
}
