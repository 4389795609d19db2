package conformance

import (
	"math"
	"slices"
)

// encoded gives the values in a format, which must hold them exactly.
func encoded(f format, values []float64) (data []byte) {
	for _, v := range values {
		data = append(data, bytesOf(f.truncate(v))[:f.bits()/8]...)
	}
	return data
}

func matrixProduct[T float64 | int32](a, b []T, m, n, k int) []T {
	return generate(m*n, func(at int) T { return sum(k, func(i int) T { return a[at/n*k+i] * b[i*n+at%n] }) })
}

// floatProducts are two launches: one whose sums are exact, which plain Go checks too, and one that rounds.
func floatProducts(factor, total format, m, n, k int, with func(a, b, c memory) trial) []trial {
	a, b := randomFloats[float64](1, m*k, 4), randomFloats[float64](2, k*n, 4)
	x, y := randomFloats[float64](3, m*k, factor.fraction+1), randomFloats[float64](4, k*n, factor.fraction+1)
	c := out(m * n * total.bits() / 8)
	return []trial{
		with(in(encoded(factor, a)), in(encoded(factor, b)), c).gives(encoded(total, matrixProduct(a, b, m, n, k))),
		with(in(encoded(factor, x)), in(encoded(factor, y)), c),
	}
}

func byteProduct(m, n, k int, with func(a, b, c memory) trial) []trial {
	a, b := randomInts[int8](1, m*k), randomInts[int8](2, k*n)
	widen := func(v []int8) []int32 { return generate(len(v), func(i int) int32 { return int32(v[i]) }) }
	return []trial{with(in(a), in(b), out(4*m*n)).gives(matrixProduct(widen(a), widen(b), m, n, k))}
}

func tensorTrials() []trial {
	const n = 32
	kernel := func(name string, blocks, threads int) func(a, b, c memory) trial {
		return func(a, b, c memory) trial { return launch(name, blocks, threads, a, b, c) }
	}
	return slices.Concat(
		floatProducts(binary16, binary32, n, n, n, kernel("wmma_f16", 4, 32)),
		floatProducts(binary16, binary16, n, n, n, kernel("wmma_f16_sum", 4, 32)),
		floatProducts(bfloat16, binary32, n, n, n, kernel("wmma_bf16", 4, 32)),
		floatProducts(binary32, binary32, n, n, n, kernel("wmma_tf32", 4, 32)),
		floatProducts(binary64, binary64, n, n, n, kernel("wmma_f64", 16, 32)),
		floatProducts(binary16, binary32, n, n, n, kernel("mma_staged", 1, 256)),
		byteProduct(n, n, n, kernel("wmma_s8", 4, 32)),
	)
}

// The sizes of Triton's products are no multiples of its tile of 32.
const tritonM, tritonN, tritonK = 48, 16, 112

// tritonLaunch adds the two scratch pointers that Triton appends, and more shared memory than any of its kernels asks for.
func tritonLaunch(kernel string, blocks int, args ...any) trial {
	return launch(kernel, blocks, 128, append(args, scratch(8), scratch(8))...).sharing(48 << 10)
}

func tritonMatmul(a, b, c memory) trial {
	return tritonLaunch("matmul", 2, a, b, c, int32(tritonM), int32(tritonN), int32(tritonK))
}

func tritonFloatTrials(factor, total format) func() []trial {
	return func() []trial { return floatProducts(factor, total, tritonM, tritonN, tritonK, tritonMatmul) }
}

func tritonByteTrials() []trial { return byteProduct(tritonM, tritonN, tritonK, tritonMatmul) }

func tritonAttentionTrials() []trial {
	const tokens, width, scale = 96, 32, 1.0 / 32
	q, k, v := randomFloats[float64](1, tokens*width, 11), randomFloats[float64](2, tokens*width, 11), randomFloats[float64](3, tokens*width, 11)
	var want []float32
	for row := range tokens {
		weights := generate(row+1, func(key int) float64 {
			return math.Exp(scale * sum(width, func(i int) float64 { return q[row*width+i] * k[key*width+i] }))
		})
		norm := sum(row+1, func(key int) float64 { return weights[key] })
		for i := range width {
			want = append(want, float32(sum(row+1, func(key int) float64 { return weights[key] * v[key*width+i] })/norm))
		}
	}
	half := func(values []float64) memory { return in(encoded(binary16, values)) }
	tr := tritonLaunch("attention", tokens/32, half(q), half(k), half(v), out(4*tokens*width), float32(scale))
	// The weights are rounded to f16, by 2^-11 of each, and the values are less than 4.
	return []trial{tr.gives(want).within(f32, absolute(-9))}
}
