package gpu

import "github.com/purecuda/purecuda/internal/kernel/intrinsic"

// A Tagged is elements that each have one of the types of a union: a views.Tagged.
// A type's tag is its place in the list that views.NewUnion got.
type Tagged struct {
	data, tags  *byte
	len         int
	slot, kinds int32 // bytes in an element; types in the union
}

// Len returns the number of elements.
func (t Tagged) Len() int { return t.len }

// Tag returns the tag of element i.
func (t Tagged) Tag(i int) int {
	intrinsic.CheckIndex(i, t.len, "index %d is out of range for a Tagged of %d elements")
	return int(*advance(t.tags, i))
}

// Range returns the elements from start up to end.
func (t Tagged) Range(start, end int) Tagged {
	intrinsic.Check(within(start, end, t.len), "[%d:%d] is out of range for a Tagged of %d elements", start, end, t.len)
	t.data, t.tags, t.len = startOf(t.data, start*int(t.slot), start == end), startOf(t.tags, start, start == end), end-start
	return t
}

// Chunk returns n elements from offset on.
func (t Tagged) Chunk(offset, n int) Tagged { return t.Range(offset, offset+n) }

// TaggedAt returns element i, which must have that tag. T is the type that the tag stands for.
func TaggedAt[T any](t Tagged, i, tag int) T {
	has := t.Tag(i)
	intrinsic.Check(has == tag, "element %d has tag %d, not %d", i, has, tag)
	return *member[T](t, i)
}

// TaggedSet sets element i and its tag. T is the type that the tag stands for.
func TaggedSet[T any](t Tagged, i, tag int, v T) {
	intrinsic.CheckIndex(i, t.len, "index %d is out of range for a Tagged of %d elements")
	intrinsic.CheckIndex(tag, int(t.kinds), "tag %d is out of range for a union of %d types")
	*member[T](t, i) = v
	*advance(t.tags, i) = byte(tag)
}

func member[T any](t Tagged, i int) *T {
	intrinsic.Check(sizeOf[T]() <= int(t.slot), "a type of %d bytes is not in a union of %d bytes", sizeOf[T](), int(t.slot), 0)
	return recast[T](advance(t.data, i*int(t.slot)), false)
}
