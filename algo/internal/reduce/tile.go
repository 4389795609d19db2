package reduce

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// maxStagedSize is that of the largest element that goes through shared memory. Larger ones fill whole sectors by themselves.
const maxStagedSize = vectorBytes

// A linear is a number that grows with the results of a block.
type linear struct{ first, each uint32 }

func (l linear) of(results uint32) uint32 { return l.first + (results-1)*l.each }

type tileArgs struct {
	staging
	results, blockBytes int // in all; and from one block's first element to the next's
	blockResults        uint32
	runs, runBytes      linear
	// In shared memory, the first elements of two results are resultStep bytes apart, and the n of one elementStep.
	n, resultStep, elementStep uint32
	words                      uint32 // that adjacent elements fill after the first, or 0 to load each by itself
}

//purecuda:kernel operators block=256 shared=sh unchecked oneentry
func reduceTile[T, A any, O operator.Of[T, A]](t gpu.Thread, sh *tile, op O, dst *byte, src gpu.Matrix[T], args tileArgs) {
	if unsafe.Sizeof(*new(T)) <= maxStagedSize {
		foldTile[T, A](t, sh, byOperator[T, A, O]{op}, dst, src, args)
	}
}

func foldTile[T, A any, R reducer[T, A]](t gpu.Thread, sh *tile, r R, dst *byte, src gpu.Matrix[T], args tileArgs) {
	block := t.BlockIndex().X
	first := block * int(args.blockResults)
	results := uint32(min(args.results-first, int(args.blockResults)))
	x := stage(t, sh, intrinsic.Cast[byte](src.Ptr(0, 0)), block*args.blockBytes, args.runs.of(results), args.runBytes.of(results), args.staging)
	i := uint32(t.ThreadIndex().X)
	if unsafe.Sizeof(*new(T)) < wordBytes && args.words == 0 {
		for ; i+(together-1)*threads < results; i += together * threads {
			intrinsic.KeepRolled()
			foldTogether[T, A](r, dst, first+int(i), addBytes(x, int(i*args.resultStep)), args)
		}
	}
	for ; i < results; i += threads {
		intrinsic.KeepRolled()
		at := addBytes(x, int(i*args.resultStep))
		a, done := r.lift(*intrinsic.Cast[T](at), 0), uint32(1)
		if size := unsafe.Sizeof(*new(T)); (size == 1 || size == 2) && args.words > 0 {
			a, done = foldWords[T](r, a, addBytes(at, int(size)), args.words)
			at = addBytes(at, int(args.words*wordBytes))
		}
		for ; done < args.n; done++ {
			at = addBytes(at, int(args.elementStep))
			a = r.next(a, *intrinsic.Cast[T](at), int(done))
		}
		r.store(dst, first+int(i), a)
	}
}

const wordBytes, together = 4, 4

// foldTogether stores several results that are a block's threads apart. They share one loop,
// which would otherwise take more instructions than their few small elements do.
func foldTogether[T, A any, R reducer[T, A]](r R, dst *byte, result int, at *byte, args tileArgs) {
	element := func(k int) T { return *intrinsic.Cast[T](addBytes(at, k*int(threads*args.resultStep))) }
	var a [together]A
	for k := range a {
		a[k] = r.lift(element(k), 0)
	}
	for i := uint32(1); i < args.n; i++ {
		intrinsic.KeepRolled()
		at = addBytes(at, int(args.elementStep))
		for k := range a {
			a[k] = r.next(a[k], element(k), int(i))
		}
	}
	for k := range a {
		r.store(dst, result+k*threads, a[k])
	}
}

// foldWords adds the adjacent small elements at at, which follow a result's first, and returns how many a then has.
// It loads whole words, up to one too many, since a load for each element would wait for the banks of shared memory.
func foldWords[T, A any, R reducer[T, A]](r R, a A, at *byte, words uint32) (A, uint32) {
	skew, done := address(at)%wordBytes, uint32(1)
	p := intrinsic.Cast[uint32](addBytes(at, -int(skew)))
	low := *p
	for range words {
		p = intrinsic.Advance(p, 1)
		high := *p
		v := intrinsic.Vector{intrinsic.Permute(low, high, 0x3210+0x1111*skew)}
		for i := range wordBytes / sizeOf[T]() {
			a, done = r.next(a, element[T](v, i), int(done)), done+1
		}
		low = high
	}
	return a, done
}
