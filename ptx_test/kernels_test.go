// Package ptx_test runs every embedded kernel against a plain loop.
package ptx_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/ops/gpu/kernels"
	"github.com/purecuda/purecuda/internal/testing/opstest"
)

// placings are dense and aligned, and then off by an element with gaps, so that every edge is cut.
func placings(size int) []opstest.Setup {
	return []opstest.Setup{
		{Size: size},
		{Size: size, Dst: opstest.Placing{Skew: size, Gap: 1}, Src: opstest.Placing{Skew: 3 * size, Gap: 2}},
	}
}

func picks(n, rows int) []uint32 {
	list := make([]uint32, n)
	for k := range list {
		list[k] = uint32((k*k + 7*k) % rows)
	}
	return list
}

// remapCases have columns of about that many elements.
func remapCases(u opstest.Setup, rows, cols int) []opstest.Case {
	return []opstest.Case{
		u.Pad(rows-2, cols-1, rows, cols),
		u.RotatePad(2, rows/2-1, rows/2, cols),
		u.Lift(rows, cols, rows/2-1),
		u.Lift(rows, cols, 1),
		u.Broadcast(rows/2+1, 2, rows, cols),
		u.Fill(rows, cols),
		u.Collapse(2*rows, cols, 2),
		u.SelectRows(rows, cols, picks(rows, rows), true),
		u.SelectRowsTransposed(cols, rows, picks(cols, cols), true),
		u.Permute([]int{rows, 2, 3}, 0, 2, 1),
	}
}

func wordCases() (all []opstest.Case) {
	for _, size := range []int{1, 2, 4, 8, 16} {
		for _, u := range placings(size) {
			all = append(all, remapCases(u, 11, 70)...) // threads step across
			all = append(all, remapCases(u, 61, 3)...)  // and along
			all = append(all, u.BitReverse(2, 50, true), u.BitReverse(2, 50, false))
		}
		all = append(all, opstest.Setup{Size: 256 + size}.BitReverse(3, 5, true))
	}
	return all
}

func vectorCases() (all []opstest.Case) {
	for _, u := range slices.Concat(placings(37), placings(12)) {
		all = append(all, remapCases(u, 101, 3)...)
		all = append(all, remapCases(u, 601, 3)...)
	}
	return all
}

func tileCases() (all []opstest.Case) {
	for _, size := range []int{1, 2, 4, 12, 32, 3, 37} {
		side, bits := 330, 16 // more than one tile each way
		for area := size; area >= 4; area /= 4 {
			side, bits = side/2+1, bits-2
		}
		for _, u := range placings(size) {
			all = append(all, u.Transpose(side, side+22), u.Transpose(side*side/5, 5), u.Transpose(5, side*side/5))
			all = append(all, u.BitReverse(bits+1, 1, false), u.BitReverse(bits+2, 1, true), u.BitReverse(7, 9, false))
		}
		dense := opstest.Setup{Size: size}
		all = append(all, dense.Transpose(side+1, side/64*64+64), dense.Transpose(side+1, side+1))
		// The rows of a tile, and then its columns, lie along two axes.
		all = append(all, dense.Permute([]int{3, side / 3, side}, 2, 1, 0), dense.Permute([]int{side / 16 * 16, side / 3, 3}, 2, 1, 0))
	}
	return all
}

// shortColumnCases have tiles that are written, and then read, word by word.
func shortColumnCases() (all []opstest.Case) {
	for _, size := range []int{1, 2, 3, 4, 7} {
		for _, u := range placings(size) {
			all = append(all, u.Transpose(1500/size, 17))
			all = append(all, u.SelectRowsTransposed(150, 301, picks(141, 150), true), u.SelectRowsTransposed(9, 2500, picks(5, 9), false))
		}
	}
	return all
}

func inPlaceCases() (all []opstest.Case) {
	for _, size := range []int{1, 2, 4, 37} {
		u := opstest.Setup{Size: size}
		all = append(all, u.TransposeInPlace(150, 150), u.TransposeInPlace(128, 128), u.TransposeInPlace(37, 50))
	}
	return all
}

func checkAll(t *testing.T, dev *driver.Device) {
	for _, c := range slices.Concat(wordCases(), vectorCases(), tileCases(), shortColumnCases(), inPlaceCases()) {
		c.Check(t, dev.Stream())
	}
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
