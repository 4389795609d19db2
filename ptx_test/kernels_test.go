// Package ptx_test runs every embedded kernel against a plain loop.
package ptx_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/internal/ops/gpu/kernels"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/testing/opstest"
	_ "github.com/purecuda/purecuda/internal/testing/strict" // every emulated GPU is strict
)

// placements are dense and aligned, and then off by an element with gaps, so that every edge is cut.
func placements(size int) []opstest.Setup {
	return []opstest.Setup{
		{Size: size},
		{Size: size, Dst: opstest.Placement{ByteOffset: size, Gap: 1}, Src: opstest.Placement{ByteOffset: 3 * size, Gap: 2}},
	}
}

// remapCases are the table's edge cases, whose dst has about that shape.
func remapCases(u opstest.Setup, rows, cols int) (all []opstest.Case) {
	for _, op := range optable.All() {
		if op.EdgeCases == nil {
			continue
		}
		for _, c := range op.EdgeCases(rows, cols) {
			c.Op = op.Op
			all = append(all, u.Place(c))
		}
	}
	return all
}

func exampleCases() (all []opstest.Case) {
	for _, op := range optable.All() {
		for i := range op.Examples {
			all = append(all, opstest.New(op.Example(i)))
		}
	}
	return all
}

func permutation(u opstest.Setup, dims []int, axes ...int) opstest.Case {
	return u.Place(optable.Case{Op: optable.Permute, Dims: dims, Axes: axes})
}

func wordCases() (all []opstest.Case) {
	for _, size := range []int{1, 2, 4, 8, 16} {
		for _, u := range placements(size) {
			all = append(all, remapCases(u, 11, 70)...) // threads step across
			all = append(all, remapCases(u, 61, 3)...)  // and along
			all = append(all, u.Case(optable.BitReverseInPlace, 4, 50), u.Case(optable.BitReverse, 4, 50))
		}
		all = append(all, opstest.Setup{Size: 256 + size}.Case(optable.BitReverseInPlace, 8, 5))
	}
	return all
}

func vectorCases() (all []opstest.Case) {
	for _, u := range slices.Concat(placements(37), placements(12)) {
		all = append(all, remapCases(u, 101, 3)...)
		all = append(all, remapCases(u, 601, 3)...)
	}
	long := opstest.Setup{Size: 37} // columns that no tile holds
	all = append(all, long.Case(optable.RotatePad, 1000, 1, 500, 501), long.Case(optable.RotatePad, 2000, 2, 5, 6))
	all = append(all, long.Case(optable.Broadcast, 1000, 2, 1100, 3))
	all = append(all, placements(1)[1].Case(optable.RotatePad, 7879, 3, 1, 2)) // and that a tile holds too few of
	return all
}

func tileCases() (all []opstest.Case) {
	for _, size := range []int{1, 2, 4, 12, 32, 3, 6, 37} {
		side, bits := 330, 16 // more than one tile each way
		for area := size; area >= 4; area /= 4 {
			side, bits = side/2+1, bits-2
		}
		for _, u := range placements(size) {
			all = append(all, u.Case(optable.Transpose, side, side+22), u.Case(optable.Transpose, side*side/5, 5), u.Case(optable.Transpose, 5, side*side/5))
			all = append(all, u.Case(optable.BitReverse, 1<<(bits+1), 1), u.Case(optable.BitReverseInPlace, 1<<(bits+2), 1), u.Case(optable.BitReverse, 128, 9))
		}
		dense := opstest.Setup{Size: size}
		all = append(all, dense.Case(optable.Transpose, side+1, side/64*64+64), dense.Case(optable.Transpose, side+1, side+1))
		// The rows of a tile, and then its columns, lie along two axes.
		all = append(all, permutation(dense, []int{3, side / 3, side}, 2, 1, 0), permutation(dense, []int{side / 16 * 16, side / 3, 3}, 2, 1, 0))
	}
	return all
}

// shortColumnCases have tiles that are written, and then read, word by word.
func shortColumnCases() (all []opstest.Case) {
	for _, size := range []int{1, 2, 3, 4, 7} {
		for _, u := range placements(size) {
			all = append(all, u.Case(optable.Transpose, 1500/size, 17))
			all = append(all, u.Case(optable.Gather, 150, 301, 141))
			all = append(all, u.Place(optable.Case{Op: optable.Gather, Rows: 9, Cols: 2500, A: 5, Memory: optable.Pageable}))
		}
	}
	return all
}

// edgeCases have runs of dst with fewer than two vectors, so that their two edges meet.
func edgeCases() (all []opstest.Case) {
	for cols := 5; cols < 8; cols++ {
		all = append(all, opstest.Setup{Size: 4, Dst: opstest.Placement{Gap: 4}}.Case(optable.Transpose, 1000, cols))
	}
	return all
}

// pickedTileCases have tiles with all rows of src, of which the list picks some twice and some not at all.
func pickedTileCases() (all []opstest.Case) {
	for _, size := range []int{1, 2, 3, 4, 12, 16, 13} {
		for _, u := range placements(size) {
			all = append(all, u.Case(optable.Gather, 520/size+1, 150, 500/size))
		}
	}
	return all
}

// spanCases have columns that repeat across dst, with gaps of every width that cuts a word in its own way, and a last span that is partial.
func spanCases() (all []opstest.Case) {
	for _, rows := range []int{1, 2, 3, 27} {
		for _, gap := range []int{0, 1, 2, 3, 100} {
			u := opstest.Setup{Size: 1, Dst: opstest.Placement{ByteOffset: 5 * gap, Gap: gap}}
			all = append(all, u.Case(optable.Fill, rows, 1003), u.Case(optable.Broadcast, 2, 3, rows, 9001/(rows+gap)+101))
		}
	}
	return all
}

// wholeColumnCases have tiles of several whole columns, of which the last is partial.
func wholeColumnCases() (all []opstest.Case) {
	for _, u := range slices.Concat(placements(1), placements(3), placements(13)) {
		rows := 6 + 60/u.Size
		all = append(all, remapCases(u, rows, 140)...)
		all = append(all, u.Case(optable.Lift, 3*rows, 111, rows-1), u.Case(optable.Split, 5*rows, 55, u.Size), u.Case(optable.Join, 5*rows, 55, u.Size))
	}
	for _, u := range placements(131) {
		all = append(all, remapCases(u, 7, 20)...)
		all = append(all, permutation(u, []int{3, 2, 25}, 1, 0, 2))
	}
	for _, u := range slices.Concat(placements(2), placements(4)) {
		all = append(all, u.Case(optable.Select, 70, 90, 75))
	}
	dense, gapped := placements(1)[0], placements(1)[1]
	all = append(all, gapped.Case(optable.BitReverseInPlace, 32, 700), gapped.Case(optable.BitReverse, 128, 300), dense.Case(optable.Lift, 41, 700, 2))
	all = append(all, opstest.Setup{Size: 17}.Case(optable.Join, 128, 25, 17)) // a tile without padding would have the planes in one bank
	return all
}

// smallTileCases have matrices so small that a block is one warp or a few, and columns of src that repeat only a few times.
func smallTileCases() (all []opstest.Case) {
	for _, u := range slices.Concat(placements(47), placements(64)) {
		parts := u.Size / (2 - u.Size%2)
		all = append(all, u.Case(optable.Join, 25, 9, parts), u.Case(optable.Join, 44, 9, parts), u.Case(optable.Split, 43, 9, parts), u.Case(optable.Split, 97, 5, parts))
	}
	for _, u := range slices.Concat(placements(1), placements(27)) {
		all = append(all, u.Case(optable.Broadcast, 9, 150, 70, 470), u.Case(optable.Broadcast, 90, 1, 200, 50), u.Case(optable.Select, 3, 4000, 3))
	}
	return all
}

// foldedCases have two or three short axes that follow each other in dst, and are not evenly aligned in src.
func foldedCases() (all []opstest.Case) {
	for _, size := range []int{1, 2, 3, 7, 11} {
		for _, src := range []opstest.Placement{{ByteOffset: size}, {Gap: 1}} {
			u := opstest.Setup{Size: size, Dst: opstest.Placement{ByteOffset: 3 * size}, Src: src}
			all = append(all, permutation(u, []int{33, 15, 281 / size}, 2, 1, 0), permutation(u, []int{3, 5, 2, 41, 67}, 2, 4, 3, 1, 0))
		}
	}
	return all
}

// wordTileCases have runs of one or two elements between gaps, and end in partial tiles.
func wordTileCases() (all []opstest.Case) {
	for _, size := range []int{1, 2, 4, 3} {
		u := placements(size)[1]
		all = append(all, permutation(u, []int{2, 70, 131}, 0, 2, 1), permutation(u, []int{40, 3, 41, 5}, 3, 2, 0, 1), permutation(u, []int{2, 3, 5, 500}, 3, 1, 0, 2))
	}
	return all
}

// paddedTileCases have tiles with some columns of zeros, and with nothing else.
func paddedTileCases() (all []opstest.Case) {
	for _, u := range slices.Concat(placements(1), placements(3), placements(4)) {
		all = append(all, u.Case(optable.TransposePad, 3000, 3, 4), u.Case(optable.TransposePad, 300, 37, 64, 301))
		all = append(all, u.Case(optable.TransposePad, 3, 4000, 4200), u.Case(optable.TransposePad, 200/u.Size, 192, 450), u.Case(optable.TransposePad, 9, 130, 1300, 11))
	}
	return all
}

// twoPassCases are selections that go through scratch memory, once a launch counts for nothing.
func twoPassCases() (all []opstest.Case) {
	for _, size := range []int{1, 2, 4, 12, 16, 3, 6, 13} {
		for _, u := range placements(size) {
			rows, cols, picked := 33000/size, 4+16/size, 2500
			if size == 13 {
				cols = 15 // nearly whole vectors
			}
			all = append(all, u.Case(optable.Select, rows, cols, picked), u.Case(optable.Gather, rows, cols, picked))
		}
	}
	return append(all, placements(1)[1].Case(optable.Gather, 3000, 300, 400)) // few rows, of columns that no tile holds
}

// bucketCases are selections whose indices are sorted first, in several parts. The last does that in its second pass.
func bucketCases() (all []opstest.Case) {
	for _, u := range slices.Concat(placements(4), placements(5)) {
		all = append(all, u.Case(optable.Select, 3000, 1, 9001), u.Case(optable.Gather, 3000, 1, 9001), u.Case(optable.Select, 9000, 2, 5000))
	}
	return append(all, opstest.Setup{Size: 2}.Case(optable.Gather, 3000, 3, 20000))
}

// index64Cases have runs that are realigned, and indices that count as too large for 32 bits.
func index64Cases() (all []opstest.Case) {
	for _, u := range placements(37) {
		all = append(all, u.Case(optable.Collapse, 900, 2, 3), u.Case(optable.Select, 3000, 2, 40), u.Case(optable.Gather, 300, 40, 3))
	}
	return all
}

func inPlaceCases() (all []opstest.Case) {
	for _, size := range []int{1, 2, 4, 37} {
		u := opstest.Setup{Size: size}
		all = append(all, u.Case(optable.TransposeInPlace, 150, 150), u.Case(optable.TransposeInPlace, 128, 128), u.Case(optable.TransposeInPlace, 37, 50))
	}
	return all
}

func checkAll(t *testing.T, dev *driver.Device) {
	// check gives each variable that value, so that small cases take the paths of huge ones.
	check := func(cases []opstest.Case, limits map[*int]int) {
		for variable, value := range limits {
			defer func(was int) { *variable = was }(*variable)
			*variable = value
		}
		for _, c := range cases {
			c.Check(t, dev.Stream())
		}
	}
	check(slices.Concat(exampleCases(), wordCases(), vectorCases(), tileCases(), shortColumnCases(), edgeCases(), pickedTileCases(), spanCases(),
		wholeColumnCases(), smallTileCases(), foldedCases(), wordTileCases(), paddedTileCases(), inPlaceCases()), nil)
	check(twoPassCases(), map[*int]int{&gpu.CachedColumns: 0, &gpu.LaunchCost: 0})
	check(bucketCases(), map[*int]int{&gpu.CachedColumns: 0, &gpu.BucketBytes: 300, &gpu.LaunchCost: 0, &gpu.MaxSelectScratch: 1 << 16})
	check(index64Cases(), map[*int]int{&gpu.Index64From: 0})
}

func TestEveryKernelOnTheEmulator(t *testing.T) {
	dev := drivertest.NewGPU(t)
	checkAll(t, dev)
	launched := drivertest.Launched(dev)
	for _, name := range kernels.Names() {
		assert.True(t, slices.Contains(launched, name), "no case launches %s", name)
	}
}

// Kernels are chosen by the shape alone, so the same cases launch them all here too.
func TestEveryKernelOnAGPU(t *testing.T) { checkAll(t, drivertest.RealGPU(t)) }
