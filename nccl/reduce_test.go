package nccl_test

import (
	"math"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
)

type number interface {
	~int8 | ~uint8 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~uint | ~float32 | ~float64
}

// terms returns a rank's input. They are small, so floats combine exactly in any order; as unsigned integers they wrap.
func terms[T number](rank, n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T((i*(rank+2)+rank)%7 - 3)
	}
	return x
}

// reduced is the plain loop.
func reduced[T number](op nccl.Op, ranks, n int) []T {
	want := terms[T](0, n)
	for rank := 1; rank < ranks; rank++ {
		for i, x := range terms[T](rank, n) {
			switch op {
			case nccl.Sum, nccl.Avg:
				want[i] += x
			case nccl.Prod:
				want[i] *= x
			case nccl.Max:
				want[i] = max(want[i], x)
			case nccl.Min:
				want[i] = min(want[i], x)
			}
		}
	}
	for i := range want {
		if op == nccl.Avg {
			want[i] /= T(ranks)
		}
	}
	return want
}

// exactOps leaves out a float average that is rounded.
func exactOps(ranks int, float bool) []nccl.Op {
	all := []nccl.Op{nccl.Sum, nccl.Prod, nccl.Max, nccl.Min}
	if !float || ranks&(ranks-1) == 0 {
		all = append(all, nccl.Avg)
	}
	return all
}

// checkAllReduce reduces elements of type E, each of which encodes a number of type T.
func checkAllReduce[E any, T number](r rank, encode func(T) E, ops ...nccl.Op) {
	encodeAll := func(numbers []T) (all []E) {
		for _, x := range numbers {
			all = append(all, encode(x))
		}
		return all
	}
	const n = 37
	src, dst := upload(r, encodeAll(terms[T](r.Rank(), n))), testkit.Alloc[E](r.t, r.s, n)
	for _, op := range ops {
		r.ok(nccl.AllReduce(r.ctx, r.s, r.Comm, dst, src.ReadOnly(), op))
		holds(r, dst, encodeAll(reduced[T](op, r.Size(), n)))
	}
}

func checkNumbers[T number](r rank) {
	checkAllReduce(r, func(x T) T { return x }, exactOps(r.Size(), T(1)/2 != 0)...)
}

// toFloat16 encodes a zero or a normal number that needs no rounding.
func toFloat16(x float32) nccl.Float16 {
	bits := math.Float32bits(x)
	sign := nccl.Float16(bits >> 16 & 0x8000)
	if x == 0 {
		return sign
	}
	return sign | nccl.Float16(bits&0x7fffffff>>13-(127-15)<<10)
}

func playReductions(r rank) {
	type meters float64
	for _, check := range []func(rank){
		checkNumbers[int8], checkNumbers[uint8], checkNumbers[int32], checkNumbers[uint32], checkNumbers[int64], checkNumbers[uint64],
		checkNumbers[int], checkNumbers[uint], checkNumbers[float32], checkNumbers[float64], checkNumbers[meters],
	} {
		check(r)
	}
	floatOps := exactOps(r.Size(), true)
	checkAllReduce(r, half.ToFloat16, floatOps...)
	checkAllReduce(r, half.ToBFloat16, floatOps...)
	checkAllReduce(r, toFloat16, floatOps...)
	checkAllReduce(r, func(x float32) nccl.BFloat16 { return nccl.BFloat16(math.Float32bits(x) >> 16) }, floatOps...)
	checkAllReduce(r, func(x float32) complex64 { return complex(x, -2*x) }, nccl.Sum)
	checkAllReduce(r, func(x float64) complex128 { return complex(3*x, x) }, nccl.Sum)

	for _, n := range lengths {
		x := upload(r, terms[float32](r.Rank(), n))
		r.ok(nccl.AllReduce(r.ctx, r.s, r.Comm, x, x, nccl.Sum))
		holds(r, x, reduced[float32](nccl.Sum, r.Size(), n))
	}
}

func playReduce(r rank) {
	for i, n := range lengths {
		root, own := (i+1)%r.Size(), terms[int32](r.Rank(), n)
		x, y := upload(r, own), testkit.Alloc[int32](r.t, r.s, n)
		var dst devmem.Mem[int32]
		if r.Rank() == root {
			dst = y
		}
		r.ok(nccl.Reduce(r.ctx, r.s, r.Comm, dst, x, nccl.Max, root))
		r.ok(nccl.Reduce(r.ctx, r.s, r.Comm, x, x, nccl.Sum, root))
		if r.Rank() == root {
			holds(r, y, reduced[int32](nccl.Max, r.Size(), n))
			own = reduced[int32](nccl.Sum, r.Size(), n)
		}
		holds(r, x, own)
	}
}

func playReduceScatter(r rank) {
	for _, n := range lengths {
		start, end, all := r.Rank()*n, (r.Rank()+1)*n, r.Size()*n
		src, dst := upload(r, terms[int64](r.Rank(), all)), testkit.Alloc[int64](r.t, r.s, n)
		r.ok(nccl.ReduceScatter(r.ctx, r.s, r.Comm, dst, src, nccl.Min))
		r.ok(nccl.ReduceScatter(r.ctx, r.s, r.Comm, src.Range(start, end), src, nccl.Sum))
		holds(r, dst, reduced[int64](nccl.Min, r.Size(), all)[start:end])
		holds(r, src.Range(start, end), reduced[int64](nccl.Sum, r.Size(), all)[start:end])
	}
}
