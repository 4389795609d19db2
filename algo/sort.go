package algo

import (
	"cmp"
	"slices"

	"github.com/purecuda/purecuda/algo/internal/radix"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
)

// A SortOption changes the order of [Sort] and [SortPairs]. The zero SortOption changes nothing.
type SortOption struct{ descending bool }

// Descending puts the largest key first and NaNs last. Equal keys still keep their order.
func Descending() SortOption { return SortOption{descending: true} }

func isDescending(opts []SortOption) bool {
	return slices.ContainsFunc(opts, func(o SortOption) bool { return o.descending })
}

// Sort writes the numbers of src to dst in ascending order. dst has the length of src, and may be src.
//
// Floats order as [cmp.Compare] has them: NaNs come first, and -0 equals +0. Equal keys keep their order and their bits,
// so the result is the same on every device. From 2 MiB on, the scratch memory is one copy of src and at most 5% more.
func Sort[K Number](s *driver.Stream, dst, src devmem.Mem[K], opts ...SortOption) error {
	return result(s, "algo.Sort", sortKeys[K](stream(s), columnOf(dst), columnOf(src), isDescending(opts)))
}

func sortKeys[K Number](s *core.Stream, dst, src core.Matrix, descending bool) error {
	s, err := core.Begin(s, writes("dst", &dst), reads("src", &src))
	if err != nil {
		return err
	}
	defer s.End()
	if err := cmp.Or(checkSameLength("dst", &dst, "src", &src), checkSameOrDisjoint("dst", &dst, "src", &src)); err != nil {
		return err
	}
	return overwrittenFrom(s, &dst, &src, radix.Sort[K](s, radix.Operand{Dst: dst.Mem, Src: src.Mem}, descending))
}

// SortPairs is [Sort] for keys that each have a value, of any type without pointers. Pairs with equal keys keep their order.
// All four have one length. dstKeys may be keys, and dstValues may be values.
//
// A value moves once for each byte in which the keys differ. For large values it is faster to sort
// their indices, and then to pick them with ops.SelectRows.
func SortPairs[K Number, V any](s *driver.Stream, dstKeys devmem.Mem[K], dstValues devmem.Mem[V], keys devmem.Mem[K], values devmem.Mem[V], opts ...SortOption) error {
	err := sortPairs[K, V](stream(s), columnOf(dstKeys), columnOf(dstValues), columnOf(keys), columnOf(values), isDescending(opts))
	return result(s, "algo.SortPairs", err)
}

func sortPairs[K Number, V any](s *core.Stream, dstKeys, dstValues, keys, values core.Matrix, descending bool) error {
	s, err := core.Begin(s, writes("dstKeys", &dstKeys), writes("dstValues", &dstValues), reads("keys", &keys), reads("values", &values))
	if err != nil {
		return err
	}
	defer s.End()
	if err := cmp.Or(
		checkSameLength("values", &values, "keys", &keys),
		checkSameLength("dstKeys", &dstKeys, "keys", &keys),
		checkSameLength("dstValues", &dstValues, "keys", &keys),
		checkSameOrDisjoint("dstKeys", &dstKeys, "keys", &keys),
		checkSameOrDisjoint("dstValues", &dstValues, "values", &values),
		checkDisjoint("dstKeys", &dstKeys, "dstValues", &dstValues),
		checkDisjoint("dstKeys", &dstKeys, "values", &values),
		checkDisjoint("dstValues", &dstValues, "keys", &keys),
	); err != nil {
		return err
	}
	err = radix.SortPairs[K, V](s, radix.Operand{Dst: dstKeys.Mem, Src: keys.Mem}, radix.Operand{Dst: dstValues.Mem, Src: values.Mem}, descending)
	return overwrittenFrom(s, &dstValues, &values, overwrittenFrom(s, &dstKeys, &keys, err))
}

func checkSameLength(aName string, a *core.Matrix, bName string, b *core.Matrix) error {
	if a.Rows == b.Rows {
		return nil
	}
	return badShape("%s has %d elements, but %s has %d", aName, a.Rows, bName, b.Rows)
}
