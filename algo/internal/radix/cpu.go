package radix

import (
	"slices"
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/parallel"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/core"
)

// sortOnCPU enqueues sort, which gets the bytes of dst, spare and src, first for the keys and then for the values.
func (j *job) sortOnCPU(s *core.Stream, sort func(j *job, mem [][]byte) error) error {
	sc, err := j.reserve(s, 0)
	if err != nil {
		return err
	}
	defer sc.Release()
	return core.RunGoKernel(s, func(mem [][]byte) error { return sort(j, mem) }, append(j.keys.uses(), j.values.uses()...)...)
}

// sortKeysInMemory is an instance that the packages which call Sort need not compile for themselves.
//
//go:noinline
func sortKeysInMemory(j *job, mem [][]byte) error { return sortInMemory[noValue](j, mem) }

func sortInMemory[V any](j *job, mem [][]byte) error {
	switch j.keySize {
	case 1:
		return sortWords[uint8, V](j, mem)
	case 2:
		return sortWords[uint16, V](j, mem)
	case 4:
		return sortWords[uint32, V](j, mem)
	}
	return sortWords[uint64, V](j, mem)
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

func sortWords[W keys.Word, V any](j *job, mem [][]byte) error {
	open := func(i int) *pairs[W, V] {
		if j.valueSize == 0 {
			return &pairs[W, V]{elem.Slice[W](mem[i]), make([]V, j.n)}
		}
		return &pairs[W, V]{elem.Slice[W](mem[i]), elem.Slice[V](mem[3+i])}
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
	switch {
	case !all.falls:
		return eachRun(func(_, i, j int) { s.keep(from, i, j) })
	case !all.rises:
		s.reverse(from, start, end)
		return nil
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
	switch {
	case !v.falls:
		s.keep(from, start, end)
		return
	case !v.rises:
		s.reverse(from, start, end)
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

// reverse takes a range that is in the opposite order. Equal keys keep theirs.
func (s *sorter[W, V]) reverse(from *pairs[W, V], start, end int) {
	k, v := s.dst.keys[start:end], s.dst.values[start:end]
	copyReversed(k, from.keys[start:end])
	if unsafe.Sizeof(v[0]) > 0 {
		copyReversed(v, from.values[start:end])
	} else if !s.order.IsFloat() {
		return // equal integers cannot be told apart
	}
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

// copyReversed copies src, which may be dst, from its last element to its first.
func copyReversed[T any](dst, src []T) {
	dst = dst[:len(src)]
	for i, j := 0, len(src)-1; i <= j; i, j = i+1, j-1 {
		dst[i], dst[j] = src[j], src[i]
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
