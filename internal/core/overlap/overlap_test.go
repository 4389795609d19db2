package overlap

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func randomLattice(r *rand.Rand, levels int) Layout {
	l := Layout{start: r.IntN(200), run: 1 + r.IntN(4)}
	for range levels {
		l.levels = append(l.levels, Level{Count: 2 + r.IntN(40>>levels), Stride: l.extent() + r.IntN(40)})
	}
	return l
}

// bytesOf lists a layout's bytes one by one.
func bytesOf(l Layout) []int {
	var all []int
	for i := range l.run {
		all = append(all, l.start+i)
	}
	for _, level := range l.levels {
		inner := all
		for i := 1; i < level.Count; i++ {
			for _, at := range inner {
				all = append(all, at+i*level.Stride)
			}
		}
	}
	return all
}

func TestMeetsIsExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	outcomes := map[bool]int{}
	for range 20000 {
		a, b := randomLattice(r, r.IntN(4)), randomLattice(r, r.IntN(4))
		if r.IntN(3) == 0 {
			b.levels, b.run = a.levels, 1+r.IntN(a.run) // as two parts of one array have
		}
		inA, want := map[int]bool{}, false
		for _, at := range bytesOf(a) {
			inA[at] = true
		}
		for _, at := range bytesOf(b) {
			want = want || inA[at]
		}
		require.Equal(t, want, a.Intersects(b), "%+v and %+v", a, b)
		outcomes[want]++
	}
	require.Greater(t, min(outcomes[true], outcomes[false]), 2000)
}

// A loop over the columns would take minutes.
func TestMeetsOfHugeMatrices(t *testing.T) {
	const cols = 1 << 40
	even := Layout{0, 1, []Level{{cols, 6}}}
	require.False(t, even.Intersects(Layout{1, 1, []Level{{cols, 10}}}))
	require.False(t, even.Intersects(Layout{1, 5, []Level{{cols, 6}}}))

	// The strides differ by one, so the second catches up by a byte a column.
	const stride = 1 << 22
	ahead := Layout{stride - 1, 1, []Level{{stride, stride}}}
	require.False(t, ahead.Intersects(Layout{0, 1, []Level{{stride - 1, stride + 1}}}))
	require.True(t, ahead.Intersects(Layout{0, 1, []Level{{stride, stride + 1}}}))
}
