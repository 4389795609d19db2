package byteset

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const modelBytes = 6 * pageBytes

// modelled is a Set beside a plain bitmap of the same offsets.
type modelled struct {
	set  Set
	bits big.Int
}

// offsets favours the edges of pages and words.
var offsets = rapid.Custom(func(t *rapid.T) uint64 {
	near := rapid.SampledFrom([]int{0, 0, 0, 1, -1, 63, 64, 65, 1000}).Draw(t, "near")
	return uint64(max(rapid.IntRange(0, modelBytes/pageBytes).Draw(t, "page")*pageBytes+near, 0))
})

func (m *modelled) add(t *rapid.T) {
	a, b := offsets.Draw(t, "a"), offsets.Draw(t, "b")
	from, to := min(a, b), max(a, b)
	m.set.Add(from, to-from)
	one := big.NewInt(1)
	m.bits.Or(&m.bits, new(big.Int).Sub(new(big.Int).Lsh(one, uint(to)), new(big.Int).Lsh(one, uint(from))))
}

func (m *modelled) check(t *rapid.T) {
	var got big.Int
	for number := uint64(modelBytes / pageBytes); number != math.MaxUint64; number-- {
		p := m.set.page(number)
		for i := pageWords - 1; i >= 0; i-- {
			if got.Lsh(&got, 64); p != nil {
				got.Or(&got, new(big.Int).SetUint64(p[i]))
			}
		}
	}
	require.Zero(t, got.Cmp(&m.bits))
	var listed big.Int
	m.set.Each(func(off, n uint64) {
		ones := new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), uint(n)), big.NewInt(1))
		listed.Add(&listed, ones.Lsh(ones, uint(off)))
	})
	require.Zero(t, listed.Cmp(&m.bits))
	require.Equal(t, m.bits.Sign() == 0, m.set.Empty())
}

func TestAgreesWithABitmap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sets [2]modelled
		pick := func(t *rapid.T) *modelled { return &sets[rapid.IntRange(0, 1).Draw(t, "set")] }
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) { pick(t).add(t) },
			"merge": func(t *rapid.T) {
				a, b := pick(t), pick(t)
				a.set.Merge(&b.set)
				a.bits.Or(&a.bits, &b.bits)
			},
			"subtract": func(t *rapid.T) {
				a, b := pick(t), pick(t)
				a.set.Subtract(&b.set)
				a.bits.AndNot(&a.bits, &b.bits)
			},
			"": func(t *rapid.T) {
				both := new(big.Int).And(&sets[0].bits, &sets[1].bits)
				first, found := sets[0].set.FirstCommon(&sets[1].set)
				require.Equal(t, both.Sign() != 0, found)
				require.EqualValues(t, both.TrailingZeroBits(), first)
			},
		})
		sets[0].check(t)
		sets[1].check(t)
	})
}

func TestInterleavedBytesHaveNothingInCommon(t *testing.T) {
	var even, odd Set
	for i := uint64(0); i < 3*pageBytes; i += 2 {
		even.Add(i, 1)
		odd.Add(i+1, 1)
	}
	_, found := even.FirstCommon(&odd)
	assert.False(t, found)
}

func TestDenseRangeIsOneRunInAnyOrder(t *testing.T) {
	const words, stride = 4 * pageBytes, 257
	var s Set
	for i := range uint64(words) {
		s.Add(i*stride%words*4, 4)
	}
	s.Add(4*words, 1<<50)
	assert.Len(t, s.full, 1)
	assert.Empty(t, s.partial)
}

func TestRangeStopsAtTheLargestOffset(t *testing.T) {
	var high, all Set
	high.Add(math.MaxUint64-10, 100)
	all.Add(0, math.MaxUint64)
	first, found := all.FirstCommon(&high)
	assert.True(t, found)
	assert.Equal(t, uint64(math.MaxUint64-10), first)
}
