package cases

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func floorOf(t require.TestingT, c Case) int {
	floor, err := c.Floor()
	require.NoError(t, err, "%+v", c)
	return floor
}

// Each figure is worked out from the method in docs/performance.md.
func TestFloors(t *testing.T) {
	const gib, burst = 1 << 30, 64
	want := map[string]int{
		"transpose-square-4":      2 * gib,
		"transpose-pixels-3":      2 * 3 << 28,
		"pad-blowup-2":            gib/2 + gib,
		"rotatepad-16":            gib/2 + gib,
		"lift-1024":               gib,
		"lift-4":                  gib + 256*burst,
		"collapse-2":              gib + gib/2,
		"collapse-16":             2*gib + gib/8,
		"gather-65535":            65535 * 256 * (burst + 4),
		"select-65535":            65535 * 256 * (burst + 4),
		"split-16":                2 * gib,
		"bitreverse-32":           2 * gib,
		"fill-4":                  gib,
		"broadcast-row":           gib + 4*16384,
		"permute-nchw-3":          2 * 4 * 1792 * 3 * 224 * 224,
		"transposeinplace-square": 2 * gib,
		"uploadrows-pinned":       gib / 2,
		"sum-f16":                 gib / 2,
		"sum-columns-2":           gib + gib/2,
		"scan-u64":                4 * gib,
		"compact-u32-half":        gib + gib/4 + gib/2,
		"histogram-u8":            gib/4 + 256*8,
		"convert-u8-f32":          gib/4 + gib,
		"sort-pairs-u32":          4 * gib,
		"top-8-of-1024":           gib + 262144*8*(4+4),
	}
	for _, c := range builtin(t) {
		if floor, ok := want[c.Name]; ok {
			assert.InDelta(t, floor, floorOf(t, c), 64, c.Name)
			delete(want, c.Name)
		}
	}
	assert.Empty(t, want)
}
