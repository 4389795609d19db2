package ops_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/testing/opstest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// checkDrawn checks random cases on each device.
func checkDrawn(t *testing.T, count int, draw func(r optable.Rand) opstest.Case) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		seeded(t, count)
		rapid.Check(t, func(t *rapid.T) { draw(drawRand(t)).Check(t, dev.Stream()) })
	})
}

func TestTransposeInPlaceOfSquares(t *testing.T) {
	checkDrawn(t, 80, func(r optable.Rand) opstest.Case {
		return randomCase(r, optable.TransposeInPlace, func(c *optable.Case) {
			side := int(math.Sqrt(float64(2 * c.Rows * c.Cols)))
			c.Rows, c.Cols = side, side
		})
	})
}

func TestTransposeInPlaceOfAnyShape(t *testing.T) {
	for _, share := range []int{1, 3, 20} {
		t.Run(fmt.Sprint("scratch of 1 in ", share), func(t *testing.T) {
			ops.LimitScratch(t, share)
			checkDrawn(t, 15, func(r optable.Rand) opstest.Case {
				return randomCase(r, optable.TransposeInPlace, func(c *optable.Case) { c.Rows, c.Cols = c.Rows+1, c.Cols+1 })
			})
		})
	}
}

func TestTransposeInPlaceOfHugeElements(t *testing.T) {
	ops.LimitScratch(t, 20)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, size := range []int{1022, 1023, 1024, 1025, 30000} {
			opstest.Setup{Size: size}.Case(optable.TransposeInPlace, 3, 3).Check(t, dev.Stream())
			opstest.Setup{Size: size}.Case(optable.TransposeInPlace, 2, 3).Check(t, dev.Stream())
		}
	})
}

func rampMatrix(t *testing.T, s *driver.Stream, rows, cols int) (views.Matrix[uint32], *devmem.Buffer[uint32]) {
	buffer := testkit.Upload(t, s, testkit.Ramp(0, rows*cols))
	return testkit.Must(views.NewMatrix(buffer, rows, cols)), buffer
}

// requireTransposedRamp checks that values are the transpose of a rampMatrix.
func requireTransposedRamp(t *testing.T, values []uint32, rows, cols int) {
	require.Len(t, values, rows*cols)
	for at, v := range values {
		if want := uint32(at%cols*rows + at/cols); v != want {
			t.Fatalf("element %d of the transpose of %dx%d is %d, want %d", at, rows, cols, v, want)
		}
	}
}

func TestTransposeInPlaceReturnsTheNewShape(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, n := range [][2]int{{0, 0}, {0, 3}, {3, 0}, {1, 5}, {5, 1}, {4, 4}, {2, 7}} {
			m, _ := rampMatrix(t, dev.Stream(), n[0], n[1])
			turned := testkit.Must(ops.TransposeInPlace(dev.Stream(), m))
			require.Equal(t, [3]int{n[1], n[0], n[1]}, [3]int{turned.Rows(), turned.Cols(), turned.Stride()})
			got := make([]uint32, n[0]*n[1])
			require.NoError(t, turned.CopyTo(dev.Stream(), got))
			requireTransposedRamp(t, got, n[0], n[1])
		}
	})
}

func TestTransposeInPlaceWorksInGraphs(t *testing.T) {
	ops.LimitScratch(t, 5)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		m, buffer := rampMatrix(t, dev.Stream(), 61, 47)
		graph := testkit.Keep(t, testkit.Must(dev.Capture(func(s *driver.Stream) error { return testkit.Err(ops.TransposeInPlace(s, m)) })))
		for range 2 {
			require.NoError(t, buffer.CopyFrom(dev.Stream(), testkit.Ramp(0, 61*47)))
			require.NoError(t, graph.Launch(dev.Stream()))
			requireTransposedRamp(t, testkit.Must(buffer.Download(dev.Stream())), 61, 47)
		}
	})
}

func TestTransposeInPlaceRefusesBadInput(t *testing.T) {
	s := drivertest.NewGPU(t, drivertest.MemoryLimit(6000)).Stream()
	m, buffer := rampMatrix(t, s, 25, 40)
	freed, freedBuffer := rampMatrix(t, s, 2, 3)
	require.NoError(t, freedBuffer.Free())
	for _, c := range []struct {
		s    *driver.Stream
		m    views.Matrix[uint32]
		kind error
		text string
	}{
		{s, m.Chunk(0, 24), ops.ErrShape, "m is 24x40 with stride 25"},
		{s, m.Chunk(0, 1), ops.ErrShape, "m is 1x40 with stride 25"},
		{s, m.Chunk(20, 6), devmem.ErrRange, "6 rows from offset 20"},
		{s, m.ReadOnly(), devmem.ErrReadOnly, "m: "},
		{s, freed, devmem.ErrFreed, "m: "},
		{nil, m, driver.ErrArgument, "stream"},
		{driver.CPU().Stream(), m, driver.ErrWrongDevice, "cpu"},
		{s, m, driver.ErrOutOfMemory, "scratch memory"},
	} {
		turned, err := ops.TransposeInPlace(c.s, c.m)
		testkit.Refused(t, err, c.kind, "ops.TransposeInPlace: ", c.text)
		require.ErrorIs(t, turned.Err(), c.kind)
		require.Equal(t, testkit.Ramp(0, 1000), testkit.Must(buffer.Download(s)))
	}
}

// A tall matrix has its transposes last, so their kernels would be loaded when it is half done.
func TestTransposeInPlaceThatCannotLoadAKernelWritesNothing(t *testing.T) {
	ops.LimitScratch(t, 2)
	seen := map[string]bool{} // the first failure that names a kernel is that of loading it
	for n, failed := 1, true; failed; n++ {
		dev := drivertest.NewGPU(t)
		m, buffer := rampMatrix(t, dev.Stream(), 41, 23)
		var err error
		failed = drivertest.WithFailure(dev, n, func() { _, err = ops.TransposeInPlace(dev.Stream(), m) })
		if err != nil && strings.Contains(err.Error(), "kernel ") && !seen[err.Error()] {
			seen[err.Error()] = true
			require.Equal(t, testkit.Ramp(0, 41*23), testkit.Must(buffer.Download(dev.Stream())))
		}
	}
	require.GreaterOrEqual(t, len(seen), 2)
}

// peakBeyond returns the most device memory that f has in use beyond what was before.
func peakBeyond(t *testing.T, dev *driver.Device, f func() error) int {
	require.NoError(t, devmem.ResetPeak(dev))
	before := testkit.Must(devmem.Usage(dev)).InUse
	require.NoError(t, f())
	after := testkit.Must(devmem.Usage(dev))
	require.LessOrEqual(t, after.InUse, before)
	return after.Peak - before
}

func TestTransposeInPlaceOfLargeMatricesTakesLittleScratch(t *testing.T) {
	dev := drivertest.RealGPU(t)
	for _, n := range [][2]int{{6007, 6007}, {5003, 7001}, {7001, 5003}, {3, 11000027}, {11000027, 3}, {20011, 19997}} {
		t.Run(fmt.Sprintf("%dx%d", n[0], n[1]), func(t *testing.T) {
			m, buffer := rampMatrix(t, dev.Stream(), n[0], n[1])
			scratch := peakBeyond(t, dev, func() error { return testkit.Err(ops.TransposeInPlace(dev.Stream(), m)) })
			require.LessOrEqual(t, scratch, max(buffer.SizeBytes()/20, 64<<20))
			requireTransposedRamp(t, testkit.Must(buffer.Download(dev.Stream())), n[0], n[1])
		})
	}
}

func ExampleTransposeInPlace() {
	s := driver.CPU().Stream()
	buffer, _ := devmem.Upload(s, []int32{1, 2, 3, 4, 5, 6})
	defer buffer.Free()
	m, _ := views.NewMatrix(buffer, 2, 3)

	m, err := ops.TransposeInPlace(s, m)
	values, _ := buffer.Download(s)
	fmt.Println(m.Rows(), m.Cols(), values, err)
	// Output: 3 2 [1 3 5 2 4 6] <nil>
}
