package conformance

import (
	"math/big"
	"slices"
)

func callsTrials() []trial {
	const n = 64
	u := randomInts[uint32](1, 4*n)
	fibonacci := []uint32{0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55}
	applied := generate(n, func(i int) uint32 {
		a, b := u[2*i]%1000, u[2*i+1]%1000
		gcd := new(big.Int).GCD(nil, nil, big.NewInt(int64(a)), big.NewInt(int64(b)))
		return []uint32{a + b, a * b, uint32(gcd.Uint64())}[u[2*i]%3]
	})
	areas := generate(n, func(i int) int32 {
		if i%3 == 0 {
			return int32(i * -7 / 2)
		}
		return int32(i * i)
	})
	return []trial{
		launch("recursion", 2, n/2, out(4*n)).gives(generate(n, func(i int) uint32 { return fibonacci[i%11] })),
		launch("recursion_frames", 2, n/2, in(u), out(4*n)),
		launch("function_pointers", 2, n/2, in(u), out(4*n)).gives(applied),
		launch("virtual_calls", 2, n/2, out(4*n)).gives(areas),
		launch("switch_table", 2, n/2, in(randomInts[uint8](2, 40*n)), int32(40), out(4*n)),
		launch("struct_calls", 2, n/2, out(8*n)),
	}
}

// settings is Settings of spaces.cu.
type settings struct {
	Bias   int8
	_      int8
	Table  [5]uint16
	_      [4]byte
	Scale  float64
	Offset int64
}

func spacesTrials() []trial {
	const n, length = 64, 1000
	taps, x := []int32{1, -4, 6, -4, 1}, randomInts[int32](1, n+4)
	filtered := generate(n, func(t int) int32 {
		return sum(5, func(i int) int32 { return taps[(i+t)%5] * x[t+i] }) + []int32{4, -10, 0, 0}[t%4]
	})
	variables := generate(n, func(t int) int64 {
		entry := []int64{-3 + 2, 7 - 1e10}[t%2] + int64([]string{"first", "second"}[t%2][t%5])
		return []int64{0, 1, 4, 9, 16, 1<<40 - 1}[t%6] + entry + int64(63-t)
	})
	read := generate(n, func(t int) int32 {
		if t%4 == 3 {
			return taps[t%5]*16 + 8
		}
		return int32((10*t+t%4)*16 + 1<<(t%4))
	})
	s := settings{Bias: -9, Table: [5]uint16{1, 20, 300, 4000, 50000}, Scale: 2.5, Offset: 1 << 40}
	scaled := generate(n, func(t int) int64 { return -100 - 9 + int64(s.Table[t%5])*10 - 300<<40 })
	long := randomInts[uint64](2, length)
	sums := make([]uint64, n)
	for i := range length {
		sums[i%n] += long[length-1-i]*uint64(i%3+1) + uint64(length-1-i)
	}
	data := randomInts[uint8](3, 16*2*n)
	reversed := slices.Clone(data)
	for group := range slices.Chunk(reversed, 16) {
		slices.Reverse(group)
	}
	return []trial{
		launch("constant_filter", 2, n/2, in(x), out(4*n)).gives(filtered),
		launch("module_variables", 1, n, out(8*n)).gives(variables),
		launch("generic_addresses", 1, n, scratch(4*n), out(4*n)).gives(read),
		launch("struct_argument", 1, n, int8(-100), s, int16(-300), float32(4), out(8*n)).gives(scaled),
		launch("dynamic_shared", 1, n, in(long), int32(length), out(8*n)).sharing(10 * length).gives(sums),
		launch("vector_copies", 2, n, in(data), out(len(data))).gives(reversed),
	}
}

func asyncTrials() []trial {
	const n, tiles = 64, 5
	u, data := randomInts[uint32](1, 4*n*tiles), randomInts[uint8](2, 16*n)
	sums := generate(n, func(t int) uint32 {
		return sum(4*tiles, func(i int) uint32 { return u[4*(i/4*n+n-1-t)+i%4] })
	})
	cut := slices.Clone(data)
	for t := range n {
		clear(cut[16*t+t%17 : 16*(t+1)])
	}
	return []trial{
		launch("async_pipeline", 1, n, in(u), int32(tiles), out(4*n)).gives(sums),
		launch("async_zero_fill", 1, n, in(data), out(16*n)).gives(cut),
		launch("async_narrow", 1, n, in(u), out(4*3*n)).gives(generate(3*n, func(i int) uint32 { return u[3*n-1-i] })),
	}
}
