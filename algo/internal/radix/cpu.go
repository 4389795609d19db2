package radix

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/parallel"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/internal/core"
)

func sortOnCPU[K, V any](s *core.Stream, j job) error {
	sc, err := j.reserve(s, 0)
	if err != nil {
		return err
	}
	defer sc.Release()
	return core.RunGoKernel(s, func(mem [][]byte) error {
		var key K
		switch unsafe.Sizeof(key) {
		case 1:
			return sortMemory[uint8, V](&j, mem)
		case 2:
			return sortMemory[uint16, V](&j, mem)
		case 4:
			return sortMemory[uint32, V](&j, mem)
		}
		return sortMemory[uint64, V](&j, mem)
	}, append(j.keys.uses(), j.values.uses()...)...)
}

func (o *Operand) uses() []core.Use {
	return []core.Use{{Mem: o.Dst, Access: core.Write}, {Mem: o.spare, Access: core.Write}, {Mem: o.Src, Access: core.Read}}
}

// pairs is one copy of the keys and the values.
type pairs[W keys.Word, V any] struct {
	keys   []W
	values []V
}

// A sorter cuts a range into buckets by the highest bits in which its keys differ, and then sorts each bucket,
// which soon fits the cache. Its methods take a range of from, and leave it sorted in dst.
type sorter[W keys.Word, V any] struct {
	dst, spare *pairs[W, V]
	order      keys.Order
	pairSize   int
}

func sortMemory[W keys.Word, V any](j *job, mem [][]byte) error {
	open := func(i int) *pairs[W, V] {
		if j.valueSize == 0 {
			return &pairs[W, V]{parallel.Elements[W](mem[i]), make([]V, j.n)}
		}
		return &pairs[W, V]{parallel.Elements[W](mem[i]), parallel.Elements[V](mem[3+i])}
	}
	s := sorter[W, V]{open(0), open(1), j.order, j.keySize + j.valueSize}
	return s.sortInParallel(open(2), 0, j.n)
}

func (s *sorter[W, V]) other(from *pairs[W, V]) *pairs[W, V] {
	if from == s.spare {
		return s.dst
	}
	return s.spare
}

// sortInParallel gives each worker a run of the range. Then a bucket goes to one worker, or if it is large to all.
func (s *sorter[W, V]) sortInParallel(from *pairs[W, V], start, end int) error {
	workers := min(parallel.Workers((end-start)*s.pairSize), end-start)
	if workers == 1 {
		s.sort(from, start, end)
		return nil
	}
	n, to := end-start, s.other(from)
	eachRun := func(f func(worker, start, end int)) error {
		return parallel.For(workers, func(w int) { f(w, start+n*w/workers, start+n*(w+1)/workers) })
	}
	surveys, all := make([]survey, workers), survey{}
	if err := eachRun(func(w, i, j int) { surveys[w] = surveyRun(from.keys[max(i-1, start):j], s.order) }); err != nil {
		return err
	}
	for _, v := range surveys {
		all = survey{all.differences | v.differences, all.rises || v.rises, all.falls || v.falls}
	}
	if !all.falls {
		return eachRun(func(_, i, j int) { s.keep(from, i, j) })
	}
	next := make([][digits]int, workers)
	if err := eachRun(func(w, i, j int) { countRun(&next[w], from.keys[i:j], s.order, all.shift()) }); err != nil {
		return err
	}
	edges := [digits + 1]int{start}
	for digit := range digits {
		at := edges[digit]
		for w := range next {
			next[w][digit], at = at, at+next[w][digit]
		}
		edges[digit+1] = at
	}
	if err := eachRun(func(w, i, j int) { moveRun(to, from, i, j, &next[w], s.order, all.shift()) }); err != nil {
		return err
	}
	var small []int
	for digit := range digits {
		size := edges[digit+1] - edges[digit]
		if size <= n/workers {
			small = append(small, digit)
		} else if err := s.sortInParallel(to, edges[digit], edges[digit+1]); err != nil {
			return err
		}
	}
	return parallel.For(len(small), func(i int) { s.sort(to, edges[small[i]], edges[small[i]+1]) })
}

func (s *sorter[W, V]) sort(from *pairs[W, V], start, end int) {
	if end-start <= tuning.SortInsertion {
		s.insert(from, start, end)
		return
	}
	v := surveyRun(from.keys[start:end], s.order)
	if !v.falls || !v.rises {
		if s.keep(from, start, end); v.falls {
			s.reverse(start, end)
		}
		return
	}
	var next [digits]int
	countRun(&next, from.keys[start:end], s.order, v.shift())
	at := start
	for digit := range next {
		next[digit], at = at, at+next[digit]
	}
	to := s.other(from)
	moveRun(to, from, start, end, &next, s.order, v.shift())
	bucket, pending := start, start // small buckets wait, to be inserted together
	for _, bucketEnd := range &next {
		if bucketEnd-bucket > tuning.SortInsertion {
			s.insert(to, pending, bucket)
			s.sort(to, bucket, bucketEnd)
			pending = bucketEnd
		}
		bucket = bucketEnd
	}
	s.insert(to, pending, end)
}

// keep takes a range that is in order.
func (s *sorter[W, V]) keep(from *pairs[W, V], start, end int) {
	copy(s.dst.keys[start:end], from.keys[start:end])
	copy(s.dst.values[start:end], from.values[start:end])
}

// reverse turns a range of dst round, but for the order of equal keys.
func (s *sorter[W, V]) reverse(start, end int) {
	k, v := s.dst.keys[start:end], s.dst.values[start:end]
	slices.Reverse(k)
	slices.Reverse(v)
	first := 0
	for i := 1; i <= len(k); i++ {
		if i == len(k) || keys.Of(k[i], s.order) != keys.Of(k[first], s.order) {
			if i-first > 1 {
				slices.Reverse(k[first:i])
				slices.Reverse(v[first:i])
			}
			first = i
		}
	}
}

// insert is an insertion sort, for a range in which no element has far to go.
func (s *sorter[W, V]) insert(from *pairs[W, V], start, end int) {
	k, v, order := s.dst.keys[start:end], s.dst.values[start:end], s.order
	for i, x := range from.keys[start:end] {
		key, value := keys.Of(x, order), from.values[start+i]
		for ; i > 0 && keys.Of(k[i-1], order) > key; i-- {
			k[i], v[i] = k[i-1], v[i-1]
		}
		k[i], v[i] = x, value
	}
}

// A survey is what comparing each key with the one before it shows.
type survey struct {
	differences  uint64 // the bits that are not the same in all
	rises, falls bool
}

// shift returns the lowest bit of the digit that has the highest differences.
func (v survey) shift() uint { return uint(max(bits.Len64(v.differences)-digitBits, 0)) }

func surveyRun[W keys.Word](run []W, order keys.Order) survey {
	var rises, falls W
	last := keys.Of(run[0], order)
	for _, x := range run {
		key := keys.Of(x, order)
		larger := max(key, last)
		rises, falls, last = rises|(larger^last), falls|(larger^key), key
	}
	return survey{uint64(rises | falls), rises != 0, falls != 0}
}

func countRun[W keys.Word](counts *[digits]int, run []W, order keys.Order, shift uint) {
	for _, x := range run {
		counts[uint8(uint64(keys.Of(x, order))>>(shift%64))]++
	}
}

// moveRun moves each element to the next place of its digit.
func moveRun[W keys.Word, V any](to, from *pairs[W, V], start, end int, next *[digits]int, order keys.Order, shift uint) {
	toKeys, toValues, values := to.keys, to.values, from.values[start:end]
	for i, x := range from.keys[start:end] {
		digit := uint8(uint64(keys.Of(x, order)) >> (shift % 64))
		at := next[digit]
		toKeys[at], next[digit] = x, at+1
		if unsafe.Sizeof(values[0]) > 0 {
			toValues[at] = values[i]
		}
	}
}
