package ops_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// A picker selects from a table whose two rows are 7 and 8, by indices on the device.
type picker struct {
	t          *testing.T
	dev        *driver.Device
	table, ids devmem.Slice[uint32]
}

func eachPicker(t *testing.T, test func(*testing.T, picker)) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		p := picker{t, dev, Upload(t, s, Ramp(7, 2)).Slice(), Upload(t, s, Ramp(0, 1000)).Slice()}
		p.pick(s, Alloc[uint32](t, s, 1).Slice(), 0) // loads the kernel
		require.NoError(t, s.Sync())
		test(t, p)
	})
}

func (p picker) pick(s *driver.Stream, dst devmem.Slice[uint32], row int) {
	assert.NoError(p.t, ops.SelectRows(s, dst, p.table, p.ids.Range(row, row+1)))
}

func (p picker) refused(err error, row int) {
	p.t.Helper()
	Refused(p.t, err, devmem.ErrRange, fmt.Sprintf("ops.SelectRows: rows[0] is %d, but src has 2 rows", row))
}

func TestBadIndexComesOnlyFromTheElementsThatItSpoiled(t *testing.T) {
	eachPicker(t, func(t *testing.T, p picker) {
		a, b := Stream(t, p.dev), Stream(t, p.dev)
		arena := Alloc[uint32](t, a, 6)
		rows := Must(views.NewMatrix(arena, 2, 3))
		table := Must(views.NewMatrix(p.ids.Range(0, 6), 2, 3))
		require.NoError(t, ops.SelectRows(a, rows.Chunk(0, 1), table, p.ids.Range(99, 100)))
		require.NoError(t, ops.SelectRows(b, rows.Chunk(1, 1), table, p.ids.Range(1, 2)))
		require.NoError(t, Order(a, b))
		assert.Equal(t, []uint32{1, 3, 5}, Must(rows.Chunk(1, 1).Download(b)))
		require.NoError(t, b.Sync())
		p.refused(Err(rows.At(b, 0, 2)), 99)
		p.refused(a.Sync(), 99)
	})
}

func TestBadIndexIsForgottenWithTheElementsThatItSpoiled(t *testing.T) {
	eachPicker(t, func(t *testing.T, p picker) {
		s := Stream(t, p.dev)
		x := Alloc[uint32](t, s, 1).Slice()
		for _, overwrite := range []func() error{
			func() error { return x.CopyFrom(s, []uint32{8}) },
			func() error { return ops.Fill(s, x, 8) },
			func() error { return ops.Copy(s, x, p.table.Range(1, 2)) },
			func() error { return ops.Split[uint32, uint32](s, x, p.table.Range(1, 2)) },
			func() error { return ops.Join[uint32, uint32](s, x, p.table.Range(1, 2)) },
			func() error { return ops.JoinPlanar[uint32](s, x, Must(views.NewPlanar(p.table.Range(1, 2), 1, 1, 1))) },
			func() error { return ops.SelectRows(s, x, p.table, p.ids.Range(1, 2)) },
			func() error { return ops.SelectCols(s, x, p.table.Range(1, 2), p.ids.Range(0, 1)) },
			func() error { return ops.TransposePad(s, x, p.table.Range(1, 2)) },
			func() error { return ops.FillArray(s, Must(views.NewArray(x, views.RowMajor, 1)), 8) },
			func() error {
				return ops.CopyArray(s, Must(views.NewArray(x, views.RowMajor)), Must(views.NewArray(p.table.Range(1, 2), views.RowMajor)))
			},
		} {
			p.pick(s, x, 5)
			p.refused(s.Sync(), 5)
			require.NoError(t, overwrite())
			assert.Equal(t, []uint32{8}, Must(x.Download(s)))
		}
	})
}

func TestPadInPlaceKeepsTheErrorsOfItsCornerAlone(t *testing.T) {
	eachPicker(t, func(t *testing.T, p picker) {
		s := Stream(t, p.dev)
		x := Alloc[uint32](t, s, 2).Slice()
		for row := range 2 {
			p.pick(s, x.Range(row, row+1), 5+row)
			p.refused(s.Sync(), 5+row)
		}
		require.NoError(t, ops.Pad(s, x, x.Range(0, 1)))
		assert.Equal(t, []uint32{0}, Must(x.Range(1, 2).Download(s)))
		p.refused(Err(x.Download(s)), 5)
	})
}

func TestBadIndexReachesEveryWaitThatWasUnderWay(t *testing.T) {
	eachPicker(t, func(t *testing.T, p picker) {
		s := Stream(t, p.dev)
		x := Alloc[uint32](t, s, 1).Slice()
		release := Stall(t, s)
		p.pick(s, x, 99)
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		defer cancel()
		require.ErrorIs(t, s.SyncContext(ctx), context.DeadlineExceeded)

		var waits sync.WaitGroup
		results := make([]error, 3)
		for i := range results {
			waits.Go(func() { results[i] = s.SyncContext(t.Context()) })
		}
		time.Sleep(20 * time.Millisecond)
		release()
		waits.Wait()
		p.refused(errors.Join(results...), 99)
		assert.NoError(t, s.Sync())
	})
}

func TestBadIndexFollowsADownloadIntoPinnedMemory(t *testing.T) {
	eachPicker(t, func(t *testing.T, p picker) {
		s := Stream(t, p.dev)
		x := Must(devmem.Alloc[uint32](s, 1))
		before, after := Keep(t, Must(devmem.AllocPinned[uint32](p.dev, 1))), Keep(t, Must(devmem.AllocPinned[uint32](p.dev, 1)))
		download := Keep(t, Must(p.dev.Capture(func(s *driver.Stream) error { return devmem.Copy[uint32](s, after, x) })))
		release := Stall(t, s)
		p.pick(s, x.Slice(), 1)
		require.NoError(t, devmem.Copy[uint32](s, before, x))
		p.pick(s, x.Slice(), 99)
		require.NoError(t, errors.Join(download.Launch(s), download.Close(), x.Free()))
		release()

		p.refused(Err(after.Host(t.Context())), 99)
		assert.Equal(t, []uint32{8}, Must(before.Host(t.Context())), "that copy came first")
		assert.Equal(t, []uint32{0}, Must(after.Host(t.Context())))
		p.refused(s.Sync(), 99)
	})
}

func TestBadIndexFollowsDownloadRows(t *testing.T) {
	eachPicker(t, func(t *testing.T, p picker) {
		s := Stream(t, p.dev)
		x, pinned := Alloc[uint32](t, s, 4), Keep(t, Must(devmem.AllocPinned[uint32](p.dev, 4)))
		m := Must(views.NewMatrix(x, 2, 2))
		p.pick(s, x.Range(3, 4), 5)
		p.refused(ops.DownloadRows(s, devmem.HostOf(make([]uint32, 4)), m), 5)
		p.pick(s, x.Range(3, 4), 6)
		require.NoError(t, ops.DownloadRows(s, pinned, m))
		p.refused(Err(pinned.Host(t.Context())), 6)
	})
}

func TestGraphReportsToTheStreamThatLaunchedIt(t *testing.T) {
	eachPicker(t, func(t *testing.T, p picker) {
		a, b := Stream(t, p.dev), Stream(t, p.dev)
		x, row := Alloc[uint32](t, a, 1).Slice(), Alloc[uint32](t, a, 1)
		graph := Keep(t, Must(p.dev.Capture(func(s *driver.Stream) error { return ops.SelectRows(s, x, p.table, row) })))
		for _, bad := range []*driver.Stream{a, b, b} {
			for _, s := range []*driver.Stream{a, b} {
				index := map[bool]uint32{true: 9, false: 1}[s == bad]
				require.NoError(t, errors.Join(row.CopyFrom(s, []uint32{index}), graph.Launch(s), Order(s, a), Order(s, b)))
			}
			p.refused(bad.Sync(), 9)
			require.NoError(t, errors.Join(a.Sync(), b.Sync()))
		}
	})
}

func TestBadIndexEndsItsRunAlone(t *testing.T) {
	eachPicker(t, func(t *testing.T, p picker) {
		for row := range 6 {
			err := p.dev.Run(t.Context(), func(s *driver.Stream) error {
				p.pick(s, devmem.Make[uint32](s, 1), row%3)
				return nil
			})
			if row%3 == 2 {
				p.refused(err, 2)
			} else {
				require.NoError(t, err)
			}
		}
	})
}

func TestReportsArriveWholeFromACrowd(t *testing.T) {
	eachPicker(t, func(t *testing.T, p picker) {
		s := Stream(t, p.dev)
		var crowd sync.WaitGroup
		for g := range 8 {
			crowd.Go(func() {
				for i := range 60 {
					x, row := Must(devmem.Alloc[uint32](s, 1)), []int{1, 100 + g}[(i+g)%2]
					p.pick(s, x.Slice(), row)
					if err := s.Sync(); err != nil {
						assert.Regexp(t, `^Stream.Sync: ops.SelectRows: rows\[0\] is 10\d, but src has 2 rows$`, err.Error())
					}
					if _, err := x.Download(s); row == 1 {
						assert.NoError(t, err)
					} else {
						assert.ErrorContains(t, err, fmt.Sprintf("rows[0] is %d,", row))
					}
					assert.NoError(t, x.Free())
				}
			})
		}
		crowd.Wait()
	})
}

func TestMoreBadIndicesThanAStreamCanRecordAreNotLost(t *testing.T) {
	eachPicker(t, func(t *testing.T, p picker) {
		const n = 300
		s := Stream(t, p.dev)
		arena, own, other := Alloc[uint32](t, s, n), Alloc[uint32](t, s, 1).Slice(), Upload(t, s, Ramp(0, 1))
		release := Stall(t, s)
		for i := range n {
			p.pick(s, arena.Range(i, i+1), 2+i)
		}
		p.pick(s, own, 999)
		release()
		p.refused(s.Sync(), 2)
		require.NoError(t, s.Sync())
		for i := range n {
			Refused(t, Err(arena.Slice().At(s, i)), devmem.ErrRange)
			require.NoError(t, Err(arena.Slice().At(s, i)))
		}
		Refused(t, Err(own.Download(s)), devmem.ErrRange)
		require.NoError(t, Err(other.Download(s)))
	})
}

func TestBadIndexOutlastsAWriteThatFails(t *testing.T) {
	dev := drivertest.NewGPU(t)
	s := Stream(t, dev)
	p := picker{t, dev, Upload(t, s, Ramp(7, 2)).Slice(), Upload(t, s, Ramp(0, 10)).Slice()}
	x := Alloc[uint32](t, s, 1).Slice()
	p.pick(s, x, 5)
	p.refused(s.Sync(), 5)
	require.True(t, drivertest.WithFailure(dev, 1, func() { require.Error(t, ops.SelectRows(s, x, p.table, p.ids.Range(1, 2))) }))
	p.refused(Err(x.Download(s)), 5)
}

func TestBadIndicesThatWereToldDoNotComeBack(t *testing.T) {
	eachPicker(t, func(t *testing.T, p picker) {
		const n = 300 // more than a stream can record, and than a buffer can tell apart
		s := Stream(t, p.dev)
		arena := Alloc[uint32](t, s, n)
		release := Stall(t, s)
		for i := range n {
			p.pick(s, arena.Range(i, i+1), 2+i)
		}
		release()
		Refused(t, Err(arena.Download(s)), devmem.ErrRange)
		for i := range n {
			require.NoError(t, arena.Range(i, i+1).CopyFrom(s, []uint32{1}))
		}
		require.NoError(t, Err(arena.Download(s)))
	})
}
