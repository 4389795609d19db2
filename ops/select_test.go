package ops_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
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
				testkit.Refused(t, b.s.Sync(), devmem.ErrRange, message)
				testkit.Refused(t, testkit.Err(out.Download(b.s)), devmem.ErrRange, message)

				// Each is told once, and the device goes on.
				require.NoError(t, b.s.Sync())
				assert.Equal(t, c.want, testkit.Must(out.Download(b.s)))
			}
		}
	})
}

func TestABadIndexAmongManyRowsOfBytesGivesZerosAndAnError(t *testing.T) {
	const rows, cols = 10, 3000
	list := []uint32{9, 0, rows, 4, 4}
	src, want := make([]byte, rows*cols), make([]byte, len(list)*cols)
	for i := range src {
		src[i] = byte(1 + i%251)
	}
	for k, row := range list {
		for j := 0; j < cols && row < rows; j++ {
			want[k*cols+j] = src[j*rows+int(row)]
		}
	}
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		in, out := testkit.Upload(t, s, src), testkit.Upload(t, s, src[:len(want)])
		from, to := testkit.Must(views.NewMatrix(in, rows, cols)), testkit.Must(views.NewMatrix(out, cols, len(list)))
		require.NoError(t, ops.SelectRowsTransposed(s, to, from, testkit.Upload(t, s, list)))
		message := "rows[2] is 10, but src has 10 rows"
		testkit.Refused(t, s.Sync(), devmem.ErrRange, message)
		testkit.Refused(t, testkit.Err(out.Download(s)), devmem.ErrRange, message)
		assert.Equal(t, want, testkit.Must(out.Download(s)))
	})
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
