package ops_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

func TestABadIndexOnTheHostIsRefusedAtOnce(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		b := newFixture(t, dev)
		err := ops.SelectRows(b.s, b.dst(3, 2), b.src(4, 2), list(3, 4, 0))
		testkit.Refused(t, err, devmem.ErrRange, "ops.SelectRows: rows[1] is 4, but src has 4 rows")

		// Pinned indices count as they are after the copies into them.
		pinned := testkit.Keep(t, testkit.Must(devmem.AllocPinned[uint32](dev, 3)))
		require.NoError(t, devmem.Copy[uint32](b.s, pinned, b.buffer.Range(2, 5)))
		err = ops.SelectRowsTransposed(b.s, b.dst(2, 3), b.src(4, 2), pinned)
		testkit.Refused(t, err, devmem.ErrRange, "ops.SelectRowsTransposed: rows[2] is 4, but src has 4 rows")
		err = ops.SelectCols(b.s, b.dst(4, 2), b.src(4, 3), list(2, 3))
		testkit.Refused(t, err, devmem.ErrRange, "ops.SelectCols: cols[1] is 3, but src has 3 columns")
		b.requireUntouched(t)
	})
}

func TestABadIndexOnTheDeviceGivesZerosAndAnError(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		b := newFixture(t, dev)
		rows, out := testkit.Upload(t, b.s, []uint32{3, 4_000_000_000, 0}), b.buffer.Range(0, 6)
		for name, c := range map[string]struct {
			call func(s *driver.Stream) error
			want []uint32
		}{
			"SelectCols": {
				func(s *driver.Stream) error { return ops.SelectCols(s, b.dst(2, 3), b.src(2, 4), rows) },
				[]uint32{2054, 2055, 0, 0, 2048, 2049},
			},
			"SelectRows": {
				func(s *driver.Stream) error { return ops.SelectRows(s, b.dst(3, 2), b.src(4, 2), rows) },
				[]uint32{2051, 0, 2048, 2055, 0, 2052},
			},
			"SelectRowsTransposed": {
				func(s *driver.Stream) error { return ops.SelectRowsTransposed(s, b.dst(2, 3), b.src(4, 2), rows) },
				[]uint32{2051, 2055, 0, 0, 2048, 2052},
			},
		} {
			graph := testkit.Keep(t, testkit.Must(dev.Capture(c.call)))
			for _, enqueue := range []func(*driver.Stream) error{c.call, graph.Launch, graph.Launch} {
				require.NoError(t, enqueue(b.s))
				message := "ops." + name + ": rows[1] is 4000000000, but src has 4 rows"
				if name == "SelectCols" {
					message = "ops.SelectCols: cols[1] is 4000000000, but src has 4 columns"
				}
				testkit.Refused(t, b.s.Sync(), devmem.ErrRange, message)
				testkit.Refused(t, testkit.Err(out.Download(b.s)), devmem.ErrRange, message)

				// Each is told once, and the device goes on.
				require.NoError(t, b.s.Sync())
				assert.Equal(t, c.want, testkit.Must(out.Download(b.s)))
			}
		}
	})
}

// A denseSelection picks many rows, the last but one of which src lacks.
type denseSelection[T comparable] struct{ rows, cols, picked int }

func (d denseSelection[T]) check(t *testing.T, s *driver.Stream, transposed bool, around func(call func())) {
	list, bad := optable.Rand{Rand: rand.New(rand.NewPCG(1, 2))}.Indices(d.picked, d.rows), d.picked-2
	list[bad] = uint32(d.rows)
	src, want := make([]T, d.rows*d.cols), make([]T, d.picked*d.cols)
	for i := range elem.Bytes(src) {
		elem.Bytes(src)[i] = byte(1 + i%251)
	}
	pick, dstRows, down, across := ops.SelectRows[T], d.picked, 1, d.picked
	if transposed {
		pick, dstRows, down, across = ops.SelectRowsTransposed[T], d.cols, d.cols, 1
	}
	for k, row := range list {
		for j := 0; j < d.cols && k != bad; j++ {
			want[k*down+j*across] = src[j*d.rows+int(row)]
		}
	}
	in, out, indices := testkit.Upload(t, s, src), testkit.Upload(t, s, src[:len(want)]), testkit.Upload(t, s, list)
	from, to := testkit.Must(views.NewMatrix(in, d.rows, d.cols)), testkit.Must(views.NewMatrix(out, dstRows, len(want)/dstRows))
	around(func() { require.NoError(t, pick(s, to, from, indices)) })
	message := fmt.Sprintf("rows[%d] is %d, but src has %[2]d rows", bad, d.rows)
	testkit.Refused(t, s.Sync(), devmem.ErrRange, message)
	testkit.Refused(t, testkit.Err(out.Download(s)), devmem.ErrRange, message)
	assert.Equal(t, want, testkit.Must(out.Download(s)))
}

func TestABadIndexAmongManyRowsOfBytesGivesZerosAndAnError(t *testing.T) {
	ops.PreferTwoPasses(t, 16*33000)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		// Short columns go through tiles, and long ones through two strips of scratch memory.
		for _, d := range []denseSelection[byte]{{10, 3000, 5}, {33000, 27, 3000}} {
			for _, transposed := range []bool{false, true} {
				d.check(t, dev.Stream(), transposed, func(call func()) { call() })
			}
		}
	})
}

func TestABadIndexAmongMisalignedElementsGivesZerosAndAnError(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, transposed := range []bool{false, true} {
			denseSelection[[19]byte]{5000, 30, 40}.check(t, dev.Stream(), transposed, func(call func()) { call() })
		}
	})
}

func TestABadIndexInALaterPartOfASelectionByBucketsGivesZerosAndAnError(t *testing.T) {
	ops.PreferBuckets(t, 40000)
	dev := drivertest.NewGPU(t)
	for _, transposed := range []bool{false, true} {
		denseSelection[uint32]{9000, 1, 9000}.check(t, dev.Stream(), transposed, func(call func()) { call() })
	}
	assert.Contains(t, drivertest.Launched(dev), "select_fill_buckets")
}

func TestASelectionDoesWithoutScratchMemoryThatItCannotGet(t *testing.T) {
	ops.PreferTwoPasses(t, 1<<20)
	dev := drivertest.NewGPU(t)
	d := denseSelection[byte]{33000, 16, 3000}
	d.check(t, dev.Stream(), false, func(call func()) {
		require.NoError(t, devmem.SetLimit(dev, 1<<20))
		call()
	})
	assert.NotContains(t, drivertest.Launched(dev), "transpose_picked_1")
	require.NoError(t, devmem.SetLimit(dev, 4<<20))
	d.check(t, dev.Stream(), false, func(call func()) { call() })
	assert.Contains(t, drivertest.Launched(dev), "transpose_picked_1")
}

func TestASelectionDoesNotWaitForAnotherStreamsMemory(t *testing.T) {
	ops.PreferTwoPasses(t, 1<<20)
	dev := drivertest.NewGPU(t, drivertest.MemoryLimit(4<<20))
	denseSelection[byte]{33000, 16, 3000}.check(t, dev.Stream(), false, func(call func()) {
		slow := testkit.Keep(t, testkit.Must(dev.NewStream()))
		defer testkit.Hold(t, slow)()
		require.NoError(t, testkit.Must(devmem.Alloc[byte](slow, 3<<20)).Free())
		call()
	})
	assert.NotContains(t, drivertest.Launched(dev), "transpose_picked_1")
}

func TestIndicesOnTheHostAreDoneWithOnReturn(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		b, rows := newFixture(t, dev), []uint32{2, 1}
		graph := testkit.Keep(t, testkit.Must(dev.Capture(func(s *driver.Stream) error {
			return ops.SelectRows(s, b.matrix(2, 2, 1), b.src(4, 1), list(rows...))
		})))
		require.NoError(t, ops.SelectRows(b.s, b.dst(2, 1), b.src(4, 1), list(rows...)))
		rows[0], rows[1] = 99, 99
		require.NoError(t, graph.Launch(b.s))
		assert.Equal(t, []uint32{2050, 2049, 2050, 2049}, testkit.Must(b.buffer.Range(0, 4).Download(b.s)))
	})
}
