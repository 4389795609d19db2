// Package histogram counts numbers in even bins. All devices find a number's bin with the code in this file.
package histogram

//go:generate go run github.com/purecuda/purecuda/cmd/goptx -preload

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// Bins are count even bins over [low, high). Bin i starts at low + i*width, with the product and the sum each rounded.
type Bins struct {
	low, high    float64
	width, scale float64 // scale is 1/width
	count        int
}

// NewBins returns count bins, which is at least 1, or an error if float64 cannot hold their edges.
func NewBins(low, high float64, count int) (Bins, error) {
	width := (high - low) / float64(count)
	largest := max(math.Abs(low), math.Abs(high))
	switch {
	case !(low < high):
		return Bins{}, errs.New(errs.Argument, "the range [%v, %v) is empty", low, high)
	case math.IsInf(width, 0):
		return Bins{}, errs.New(errs.Argument, "the range [%v, %v) is too wide for a float64", low, high)
	case width < 2*(largest-math.Nextafter(largest, 0)) || math.IsInf(1/width, 0):
		return Bins{}, errs.New(errs.Argument, "the range [%v, %v) is too narrow for %d bins with float64 edges", low, high, count)
	}
	return Bins{low, high, width, 1 / width, count}, nil
}

// roundingBias is so large that adding it rounds a float64 to an integer, which then stands in the low bits.
const roundingBias = 1 << 52

// find returns the bin of x, if it has one. I can hold the number of bins.
//
// It estimates which edge is nearest, and compares x with that one. The estimate is off by little more than half a bin,
// and rounding moves an edge by at most a quarter of one, so x is between the edges on either side.
func find[I uint32 | uint64](b *Bins, x float64) (bin I, ok bool) {
	nearest := (x-b.low)*b.scale + roundingBias
	bin = I(math.Float64bits(nearest) - math.Float64bits(roundingBias))
	if x < b.low+float64((nearest-roundingBias)*b.width) {
		bin--
	}
	return min(bin, I(b.count-1)), x >= b.low && x < b.high
}

// A format says what number the bits of a word are. The types that it stands for have one kernel between them.
type format[W keys.Word] interface {
	// value returns the largest float64 that is not above the number, which compares with an edge as the number does.
	// sign is the sign bit if the number is a signed integer, and otherwise 0.
	value(x, sign W) float64
}

type (
	integer[W keys.Word] struct{}
	int16s               struct{ integer[uint16] }
	int32s               struct{ integer[uint32] }
	int64s               struct{ integer[uint64] }
	binary16             struct{}
	brain16              struct{}
	binary32             struct{}
	binary64             struct{}
)

func (binary16) value(x, _ uint16) float64 {
	return float64(intrinsic.BitCast[half.Float16](x).Float32())
}

func (brain16) value(x, _ uint16) float64 {
	return float64(intrinsic.BitCast[half.BFloat16](x).Float32())
}

func (binary32) value(x, _ uint32) float64 { return float64(math.Float32frombits(x)) }

func (binary64) value(x, _ uint64) float64 { return math.Float64frombits(x) }

func (integer[W]) value(x, sign W) float64 {
	if unsafe.Sizeof(x) < 8 {
		return biased(uint32(x^sign)) - biased(uint32(sign))
	}
	// Clear the bits that a float64 has no room for. The halves and their sum are then exact.
	wide, high := uint64(x), uint32(uint64(x)>>32)
	magnitude := high ^ uint32(int32(high&uint32(uint64(sign)>>32))>>31)
	low := uint32(wide) &^ (1<<bits.Len32(magnitude>>21) - 1)
	return integer[uint32]{}.value(high, uint32(uint64(sign)>>32))*(1<<32) + integer[uint32]{}.value(low, 0)
}

// biased returns x + roundingBias, in fewer cycles than a GPU takes for a conversion.
func biased(x uint32) float64 {
	return math.Float64frombits(math.Float64bits(roundingBias) | uint64(x))
}
