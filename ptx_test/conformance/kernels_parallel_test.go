package conformance

import (
	"math"
	"slices"
)

func reduceTrials() []trial {
	const n, rows, cols = 3001, 8, 100
	u, s := randomInts[uint32](1, n), randomInts[int32](2, n)
	perBlock := make([]uint32, 3)
	for i, v := range u {
		perBlock[i/256%3] += v
	}
	scores := randomFloats[float32](3, rows*cols, 6)
	best := generate(rows, func(i int) int32 {
		row := scores[i*cols:][:cols]
		return int32(slices.Index(row, slices.Max(row)))
	})
	x, y := randomFloats[float64](4, n, 20), randomFloats[float64](5, n, 20)
	return []trial{
		launch("sum_tree", 3, 256, in(u), int32(n), out(12)).gives(perBlock),
		launch("sum_shuffle", 5, 96, in(s), int32(n), out(8)).gives(sum(n, func(i int) int64 { return int64(s[i]) })),
		launch("argmax", rows/2, 64, in(scores), int32(cols), out(4*rows)).gives(best),
		launch("dot_last_block", 7, 64, in(x), in(y), int32(n), scratch(7*8), scratch(4), out(8)).
			gives(sum(n, func(i int) float64 { return x[i] * y[i] })),
	}
}

// prefixSums has one more element than values: it starts with zero.
func prefixSums(values []uint32) []uint32 {
	sums := []uint32{0}
	for i, v := range values {
		sums = append(sums, sums[i]+v)
	}
	return sums
}

func scanTrials() []trial {
	const n, tiles = 1200, 13
	u := randomInts[uint32](1, n)
	kept := slices.DeleteFunc(slices.Clone(u[:300]), func(v uint32) bool { return v%3 != 0 })
	return []trial{
		launch("scan_blelloch", 1, 128, in(u[:256]), out(4*256)).sharing(4 * 256).gives(prefixSums(u)[:256]),
		launch("scan_lookback", tiles, 96, in(u), int32(n), scratch(4), scratch(8*tiles), out(4*n)).gives(prefixSums(u)[1:]),
		launch("compact", 1, 32, in(u), int32(300), out(4*len(kept))).gives(kept),
	}
}

func histogramTrials() []trial {
	const n = 3000
	data := randomInts[uint8](1, n)
	fine, coarse := make([]uint32, 256), make([]uint32, 16)
	for _, v := range data {
		fine[v]++
		coarse[v/16]++
	}
	return []trial{
		launch("histogram_shared", 3, 96, in(data), int32(n/4), out(4*256)).gives(fine),
		launch("histogram_match", 24, 128, in(data), int32(n), out(4*16)).gives(coarse),
	}
}

func sortTrials() []trial {
	const cols = 21
	floats, shorts := randomFloats[float32](1, 512, 24), randomInts[uint16](2, 256)
	longs, bytes := randomInts[int64](3, 256), randomInts[int8](4, 64*cols)
	copy(longs, longs[200:]) // equal keys
	var rows []int8
	for row := range slices.Chunk(bytes, cols) {
		rows = append(rows, sorted(row)...)
	}
	return []trial{
		launch("sort_bitonic", 1, 512, inOut(floats)).gives(sorted(floats)),
		launch("sort_radix", 1, 256, inOut(shorts)).gives(sorted(shorts)),
		launch("sort_merge", 1, 256, inOut(longs)).gives(sorted(longs)),
		launch("sort_insertion", 2, 32, inOut(bytes), int32(cols)).gives(rows),
	}
}

func cubTrials() []trial {
	keys, u, x := randomInts[int32](1, 128), randomInts[uint32](2, 128), randomFloats[float64](3, 128, 40)
	return []trial{
		launch("cub_sort", 1, 64, inOut(keys)).gives(sorted(keys)),
		launch("cub_scan", 1, 128, in(u), out(4*128)).gives(prefixSums(u)[1:]),
		launch("cub_sum", 1, 128, in(x), int32(101), out(8)).gives(sum(101, func(i int) float64 { return x[i] })),
	}
}

func matmulTrials() []trial {
	const m, n, k = 21, 18, 37
	grid, block := [3]int{2, 2, 1}, [3]int{16, 16, 1}
	a, b := randomFloats[float64](1, m*k, 53), randomFloats[float64](2, k*n, 53)
	c := generate(m*n, func(at int) (dot float64) {
		for i := range k {
			dot = math.FMA(a[at/n*k+i], b[i*n+at%n], dot)
		}
		return dot
	})
	a32, b32 := randomFloats[float32](1, m*k, 24), randomFloats[float32](2, k*n, 24)
	w, x := randomInts[int8](3, 64*44), randomInts[int8](4, 44)
	y := generate(64, func(row int) int32 {
		return sum(44, func(i int) int32 { return int32(w[row*44+i]) * int32(x[i]) })
	})
	return []trial{
		launch("matmul_f32", 0, 0, in(a32), in(b32), int32(m), int32(n), int32(k), out(4*m*n)).shaped(grid, block),
		launch("matmul_f64", 0, 0, in(a), in(b), int32(m), int32(n), int32(k), out(8*m*n)).shaped(grid, block).gives(c),
		launch("matvec_i8", 2, 32, in(w), in(x), int32(11), out(4*64)).gives(y),
	}
}

func stencilTrials() []trial {
	const w, h, d = 10, 9, 8
	cells := randomInts[uint8](1, w*h*d)
	boxes := generate(w*h*d, func(at int) uint16 {
		return sum(27, func(i int) uint16 {
			x, y, z := (at+i%3-1+w)%w, (at/w+i/3%3-1+h)%h, (at/w/h+i/9-1+d)%d
			return uint16(cells[(z*h+y)*w+x])
		})
	})
	return []trial{
		launch("diffuse", 0, 0, in(randomFloats[float32](2, 35*13, 24)), int32(35), int32(13), out(4*35*13)).
			shaped([3]int{3, 2, 1}, [3]int{16, 8, 1}),
		launch("box_3d", 0, 0, in(cells), out(2*w*h*d)).shaped([3]int{2, 3, 2}, [3]int{5, 3, 4}).gives(boxes),
		launch("mandelbrot", 12, 32, out(8*12*32)),
	}
}

func softmaxTrials() []trial {
	const rows, cols = 6, 75
	x := in(randomFloats[float32](1, rows*cols, 24))
	return []trial{
		// 2 ulp each for the exponential, for the sum of them and for a fast division.
		launch("softmax", rows/2, 64, x, int32(cols), out(4*rows*cols)).within(f32, ulps(6)),
		// 2 ulp for rsqrtf, and a product rounded from that.
		launch("rms_norm", rows/2, 64, x, int32(cols), out(4*rows*cols)).within(f32, ulps(3)),
	}
}

func halfTrials() []trial {
	x := in(randomFloats[float32](1, 4*2*90, 24))
	counts := func(f format) []uint16 {
		return generate(4, func(i int) uint16 { return uint16(f.truncate([]float64{32, 32, 128, -256}[i])) })
	}
	return []trial{
		launch("ops_f16", 2, 64, x, out(128*8*2)),
		launch("ops_bf16", 2, 64, x, out(128*8*2)),
		launch("dot_f16x2", 2, 64, x, int32(90), out(4*4)),
		launch("dot_bf16x2", 2, 64, x, int32(90), out(4*4)),
		launch("convert_halves", 2, 64, x, out(128*6*4)),
		launch("atomic_halves", 2, 64, out(8), out(8)).gives(append(counts(binary16), counts(bfloat16)...)),
	}
}
