package ordered

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAroundMatchesAScan(t *testing.T) {
	var (
		m       Map[int]
		present [200]bool
	)
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		key := 1 + r.IntN(len(present)-1)
		if present[key] = !present[key]; present[key] {
			m.Insert(uint64(key), key)
		} else {
			m.Delete(uint64(key))
		}
		probe, want, count := r.IntN(len(present)), [2]int{}, 0
		for k, ok := range present {
			switch {
			case !ok:
				continue
			case k <= probe:
				want[0] = k
			case want[1] == 0:
				want[1] = k
			}
			count++
		}
		floor, next := m.Around(uint64(probe))
		require.Equal(t, want, [2]int{floor, next})
		require.Equal(t, count, m.Len())
	}
}

func depth(n *node[int]) int {
	if n == nil {
		return 0
	}
	return 1 + max(depth(n.left), depth(n.right))
}

func TestAscendingKeysLeaveTheTreeShallow(t *testing.T) {
	var m Map[int]
	for key := range uint64(1 << 16) {
		m.Insert(key, 0)
	}
	assert.Less(t, depth(m.root), 100)
}
