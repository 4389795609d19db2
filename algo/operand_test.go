package algo_test

// Each element type that these tests use takes over a second to compile, for the methods of its views.
// So they share the types of package operators where only a size matters.

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

func TestWorkInPlaceKeepsTheErrorOfItsInput(t *testing.T) {
	type words = devmem.Slice[uint32]
	for name, call := range map[string]func(s *driver.Stream, dst, src, other words) error{
		"Sort":             func(s *driver.Stream, dst, src, _ words) error { return algo.Sort(s, dst, src) },
		"SortPairs keys":   func(s *driver.Stream, dst, src, other words) error { return algo.SortPairs(s, dst, other, src, other) },
		"SortPairs values": func(s *driver.Stream, dst, src, other words) error { return algo.SortPairs(s, other, dst, other, src) },
		"Scan":             func(s *driver.Stream, dst, src, _ words) error { return algo.Scan(s, dst, src, algo.Sum[uint32]()) },
		"Convert":          func(s *driver.Stream, dst, src, _ words) error { return algo.Convert(s, dst, src) },
	} {
		t.Run(name, func(t *testing.T) {
			drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
				s := Stream(t, dev)
				x, good, other := Alloc[uint32](t, s, 2).Slice(), Upload(t, s, []uint32{0, 9}).Slice(), Alloc[uint32](t, s, 2).Slice()
				require.NoError(t, ops.SelectRows(s, x, good, good)) // there is no row 9
				require.ErrorIs(t, s.Sync(), devmem.ErrRange)

				require.NoError(t, call(s, x, x, other))
				require.ErrorIs(t, Err(x.Download(s)), devmem.ErrRange)

				require.NoError(t, ops.SelectRows(s, x, good, good))
				require.ErrorIs(t, s.Sync(), devmem.ErrRange)
				require.NoError(t, call(s, x, good, other))
				assert.Equal(t, []uint32{0, 9}, Must(x.Download(s)), "other numbers end the error")
			})
		})
	}
}

func TestStreamsShareAMatrixByChunks(t *testing.T) {
	type matrix = views.Matrix[uint32]
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for name, call := range map[string]func(s *driver.Stream, m matrix) error{
			"Convert": func(s *driver.Stream, m matrix) error { return algo.Convert(s, m.Chunk(0, 1), m.Chunk(2, 1)) },
			"Scan": func(s *driver.Stream, m matrix) error {
				return algo.Scan(s, m.Chunk(0, 1), m.Chunk(2, 1), algo.Max[uint32]())
			},
			"TopK": func(s *driver.Stream, m matrix) error {
				return algo.TopK(s, m.Chunk(0, 1), m.Chunk(1, 1), m.Chunk(2, 1))
			},
		} {
			a, b := Stream(t, dev), Stream(t, dev)
			m := Must(views.NewMatrix(Upload(t, a, []uint32{0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0, 4}), 6, 2))
			require.NoError(t, a.Sync())
			require.NoError(t, call(a, m.Chunk(0, 3)), name)
			require.NoError(t, call(b, m.Chunk(3, 3)), name)
			require.NoError(t, Order(b, a))
			assert.Equal(t, []uint32{1, 0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4}, Must(m.Download(a)), name)
			require.NoError(t, b.Sync(), name)
		}
	})
}
