package ops_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/testing/opstest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

func TestRowsMatchPlainLoops(t *testing.T) {
	ops.LimitPieces(t, *caseBytes/16)
	checkDrawn(t, 90, func(r optable.Rand) opstest.Case {
		return randomCase(r, [...]optable.Op{optable.UploadRows, optable.DownloadRows}[r.IntN(2)])
	})
}

func TestRowsCountAsBytesToAndFromTheDevice(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		m := testkit.Must(views.NewMatrix(testkit.Alloc[uint32](t, s, 15), 3, 5))
		for _, host := range []devmem.Span[uint32]{devmem.HostOf(make([]uint32, 15)), testkit.Keep(t, testkit.Must(devmem.AllocPinned[uint32](dev, 15)))} {
			before := dev.Counters()
			require.NoError(t, ops.UploadRows(s, m, host))
			require.EqualValues(t, 60, dev.Counters().BytesToDevice-before.BytesToDevice)
			require.NoError(t, ops.DownloadRows(s, host, m))
			require.EqualValues(t, 60, dev.Counters().BytesToHost-before.BytesToHost)
		}
	})
}

// These are large enough for several goroutines to pass them through pinned memory.
func TestRowsOfAnyAspectTakeLittleMemory(t *testing.T) {
	ops.LimitPieces(t, 256<<10)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, n := range [][2]int{{1, 30011}, {2, 15013}, {163, 181}, {10007, 3}} {
			s, rows, cols := dev.Stream(), n[0], n[1]
			type element = [16]uint32
			host, back := make([]element, rows*cols), make([]element, rows*cols)
			for at := range host {
				host[at][at%16] = uint32(at)
			}
			whole, buffer, err := views.AllocMatrix[element](s, rows+1, cols)
			require.NoError(t, err)
			m := whole.Chunk(1, rows)
			most := len(host) * 64 / 3
			require.Less(t, peakBeyond(t, dev, func() error { return ops.UploadRows(s, m, devmem.HostOf(host)) }), most)
			require.Less(t, peakBeyond(t, dev, func() error { return ops.DownloadRows(s, devmem.HostOf(back), m) }), most)
			require.True(t, slices.Equal(host, back))

			require.NoError(t, m.CopyTo(s, back))
			for at := range back {
				if back[at] != host[at%rows*cols+at/rows] {
					t.Fatalf("element %d of %dx%d is wrong", at, rows, cols)
				}
			}
			require.NoError(t, buffer.Free())
		}
	})
}

func TestRowsOfPinnedMemoryMoveInTheBackgroundAndInOrder(t *testing.T) {
	ops.LimitPieces(t, 1000)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		const rows, cols = 53, 41
		s := testkit.Stream(t, dev)
		m, buffer := rampMatrix(t, s, rows, cols)
		turned := testkit.Must(views.NewMatrix(buffer, cols, rows))
		pinned := testkit.Keep(t, testkit.Must(devmem.AllocPinned[uint32](dev, rows*cols)))
		roundTrip := func() {
			require.NoError(t, ops.DownloadRows(s, pinned, m))
			require.NoError(t, ops.UploadRows(s, turned, pinned))
		}
		roundTrip() // loading a kernel may wait for the device
		require.NoError(t, ops.Fill(s, m, 5))

		release := testkit.Hold(t, s)
		require.NoError(t, ops.Fill(s, m, 7))
		require.NoError(t, devmem.Copy(s, buffer, testkit.Upload(t, dev.Stream(), testkit.Ramp(0, rows*cols))))
		roundTrip()
		require.NoError(t, ops.Fill(s, m, 9))
		release()
		requireTransposedRamp(t, testkit.Must(pinned.Host(context.Background())), rows, cols)
		require.Equal(t, slices.Repeat([]uint32{9}, rows*cols), testkit.Must(buffer.Download(s)))
	})
}

func TestRowsOfPinnedMemoryWorkInGraphs(t *testing.T) {
	ops.LimitPieces(t, 1000)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		m, _ := rampMatrix(t, dev.Stream(), 30, 47)
		pinned := testkit.Keep(t, testkit.Must(devmem.AllocPinned[uint32](dev, 30*47)))
		graph := testkit.Keep(t, testkit.Must(dev.Capture(func(s *driver.Stream) error { return ops.DownloadRows(s, pinned, m) })))
		require.NoError(t, graph.Launch(dev.Stream()))
		requireTransposedRamp(t, testkit.Must(pinned.Host(context.Background())), 30, 47)

		_, err := dev.Capture(func(s *driver.Stream) error { return ops.UploadRows(s, m, devmem.HostOf(make([]uint32, 30*47))) })
		testkit.Refused(t, err, driver.ErrUnsupported, "plain Go slice")
	})
}

func TestDownloadRowsReportsABadRowIndex(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := testkit.Stream(t, dev)
		src, _ := rampMatrix(t, s, 4, 3)
		dst, _ := rampMatrix(t, s, 2, 3)
		require.NoError(t, ops.SelectRows(s, dst, src, testkit.Upload(t, s, []uint32{1, 77})))
		got := make([]uint32, 6)
		require.ErrorContains(t, ops.DownloadRows(s, devmem.HostOf(got), dst), "77")
		require.Equal(t, []uint32{1, 5, 9, 0, 0, 0}, got)
		require.ErrorContains(t, s.Sync(), "77")
	})
}

func TestRowsRefuseBadInput(t *testing.T) {
	s := drivertest.NewGPU(t, drivertest.MemoryLimit(6000)).Stream()
	m, buffer := rampMatrix(t, s, 25, 40)
	host := make([]uint32, 1000)
	plain := devmem.HostOf(host)
	freed := testkit.Must(devmem.AllocPinned[uint32](s.Device(), 1000))
	require.NoError(t, freed.Free())
	for _, c := range []struct {
		s    *driver.Stream
		m    views.View[uint32]
		host devmem.Span[uint32]
		kind error
		text string
	}{
		{s, m, devmem.HostOf(host[1:]), ops.ErrShape, "host has 999 elements, want 1000 for a 25x40 matrix"},
		{s, m.Chunk(0, 0), plain, ops.ErrShape, "host has 1000 elements, want 0"},
		{s, m.Chunk(20, 6), plain, devmem.ErrRange, "6 rows from offset 20"},
		{s, m, buffer, ops.ErrOverlap, "overlaps"},
		{s, m, freed, devmem.ErrFreed, "host: "},
		{s, m, nil, driver.ErrArgument, "host: "},
		{s, nil, plain, driver.ErrArgument, "nil"},
		{nil, m, plain, driver.ErrArgument, "stream"},
		{driver.CPU().Stream(), m, plain, driver.ErrWrongDevice, "cpu"},
		{s, m, plain, driver.ErrOutOfMemory, "staging memory"},
	} {
		testkit.Refused(t, ops.UploadRows(c.s, c.m, c.host), c.kind, "ops.UploadRows: ", c.text)
		testkit.Refused(t, ops.DownloadRows(c.s, c.host, c.m), c.kind, "ops.DownloadRows: ", c.text)
	}
	testkit.Refused(t, ops.UploadRows(s, m.ReadOnly(), plain), devmem.ErrReadOnly, "dst: ")
	testkit.Refused(t, ops.DownloadRows(s, buffer.Range(0, 25).ReadOnly(), m.Col(1)), devmem.ErrReadOnly, "host: ")
	require.NoError(t, ops.UploadRows(s, m.Chunk(0, 0), devmem.HostOf[uint32](nil)))
	require.Equal(t, testkit.Ramp(0, 1000), testkit.Must(buffer.Download(s)))
	require.Equal(t, make([]uint32, 1000), host)
}

func ExampleUploadRows() {
	s := driver.CPU().Stream()
	m, buffer, _ := views.AllocMatrix[int32](s, 2, 3)
	defer buffer.Free()

	err := ops.UploadRows(s, m, devmem.HostOf([]int32{
		1, 2, 3,
		4, 5, 6,
	}))
	columns, _ := buffer.Download(s)
	fmt.Println(columns, err)
	// Output: [1 4 2 5 3 6] <nil>
}

func ExampleDownloadRows() {
	s := driver.CPU().Stream()
	buffer, _ := devmem.Upload(s, []int32{1, 4, 2, 5, 3, 6})
	defer buffer.Free()
	m, _ := views.NewMatrix(buffer, 2, 3)

	rows := make([]int32, 6)
	err := ops.DownloadRows(s, devmem.HostOf(rows), m)
	fmt.Println(rows, err)
	// Output: [1 2 3 4 5 6] <nil>
}
