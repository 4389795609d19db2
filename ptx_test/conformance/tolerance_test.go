package conformance

import "math"

// A tolerance says whether two different numbers, neither a NaN, are both
// acceptable results for the first operand x. Without one, bits must be equal.
type tolerance func(f format, x float64, gpu, got uint64) bool

func ulps(n uint64) tolerance {
	return func(f format, _ float64, gpu, got uint64) bool { return f.distance(gpu, got) <= n }
}

// absolute allows an error of 2^log2. NVIDIA states such bounds against the
// exact value, which the emulator's own result misses by up to half a step.
func absolute(log2 float64) tolerance {
	return func(f format, _ float64, gpu, got uint64) bool {
		return math.Abs(f.value(gpu)-f.value(got)) <= math.Exp2(log2)+f.spacing(got)/2
	}
}

func relative(log2 float64) tolerance {
	return func(f format, x float64, gpu, got uint64) bool {
		return !math.IsInf(f.value(gpu), 0) && absolute(log2+math.Log2(math.Abs(f.value(gpu))))(f, x, gpu, got)
	}
}

// between is one tolerance for operands from lo to hi, and another elsewhere.
func between(lo, hi float64, inside, outside tolerance) tolerance {
	return func(f format, x float64, gpu, got uint64) bool {
		if lo <= x && x <= hi {
			return inside(f, x, gpu, got)
		}
		return outside(f, x, gpu, got)
	}
}

// The errors that the PTX ISA gives for lg2.approx, and for sin.approx and cos.approx.
var (
	lg2Error = between(0.5, 2, absolute(-22), relative(-22))
	sinError = between(-2*math.Pi, 2*math.Pi, absolute(-20.5), absolute(-14.7))
)

// A rule picks out operands for which NVIDIA promises no particular result.
type rule func(operands []uint64) bool

// angleOutOfRange: beyond 100π, sin.approx and cos.approx have no error bound.
func angleOutOfRange(operands []uint64) bool {
	x := math.Abs(binary32.value(operands[0]))
	return x > 100*math.Pi && !math.IsInf(x, 0)
}
