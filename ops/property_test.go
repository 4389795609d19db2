package ops_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strconv"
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

var caseBytes = flag.Int("case-bytes", 1<<17, "the usual size of the largest random matrix")

// drawRand returns the source of a case's numbers. They come from one seed, since rapid's own favour small ones,
// and most kernels are for matrices of some size.
func drawRand(t *rapid.T) optable.Rand {
	source := rand.NewPCG(rapid.Uint64().Draw(t, "seed"), rapid.Uint64().Draw(t, "sequence"))
	return optable.Rand{Rand: rand.New(source), MaxBytes: *caseBytes}
}

// randomCase returns a case of op with a random element size and placements. adjust may change its numbers.
func randomCase(r optable.Rand, op optable.Op, adjust ...func(*optable.Case)) opstest.Case {
	size := [...]int{1 << r.IntN(6), 1 + r.IntN(64), r.UpTo(len(optable.Element{}))}[r.IntN(3)]
	c := r.Case(op, size)
	for _, f := range adjust {
		f(&c)
	}
	placement := func() opstest.Placement {
		offset := [...]int{0, size * r.IntN(16), r.IntN(32)}[r.IntN(3)]
		return opstest.Placement{ByteOffset: offset, Gap: r.IntN(2) * r.UpTo(20) / max(1, len(c.Dims))} // an array's gaps multiply
	}
	return opstest.Setup{Size: size, Dst: placement(), Src: placement()}.Place(c)
}

// forRandomCases runs check on random cases of each of those operations, on each device.
func forRandomCases(t *testing.T, operations []*optable.Operation, count int, check func(t *rapid.T, dev *driver.Device, c opstest.Case)) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, op := range operations {
			t.Run(string(op.Op), func(t *testing.T) {
				seeded(t, count)
				rapid.Check(t, func(t *rapid.T) { check(t, dev, randomCase(drawRand(t), op.Op)) })
			})
		}
	})
}

// deviceOperations leaves out the transfers, which wait for the host.
func deviceOperations() []*optable.Operation {
	return slices.DeleteFunc(optable.All(), (*optable.Operation).IsTransfer)
}

// seeded gives rapid a fixed seed and that many checks, unless the command line has its own.
func seeded(t *testing.T, checks int) {
	for name, value := range map[string]int{"rapid.seed": 1, "rapid.checks": checks} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			require.NoError(t, f.Value.Set(strconv.Itoa(value)))
			t.Cleanup(func() { require.NoError(t, f.Value.Set(f.DefValue)) })
		}
	}
}

func checkCase(t *rapid.T, dev *driver.Device, c opstest.Case) { c.Check(t, dev.Stream()) }

func TestOperationsMatchPlainLoops(t *testing.T) { forRandomCases(t, optable.All(), 60, checkCase) }

func TestExamplesMatchPlainLoops(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, op := range optable.All() {
			for i := range op.Examples {
				opstest.New(op.Example(i)).Check(t, dev.Stream())
			}
		}
	})
}

// Huge matrices are too slow on the emulator, so this lowers the sizes from which their code is used.
func TestPathsForHugeMatricesMatchPlainLoops(t *testing.T) {
	ops.LowerLimits(t)
	forRandomCases(t, deviceOperations(), 20, checkCase)
}

func TestABroadcastThatCopiesItsOwnStartMatchesAPlainLoop(t *testing.T) {
	ops.LowerLimits(t)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, dst := range []opstest.Placement{{}, {ByteOffset: 5}, {ByteOffset: 3, Gap: 2}} {
			u := opstest.Setup{Size: 3, Dst: dst, Src: opstest.Placement{Gap: 1}}
			u.Case(optable.Broadcast, 7, 5, 10, 2003).Check(t, dev.Stream())
			u.Case(optable.Broadcast, 101, 3, 1500, 17).Check(t, dev.Stream())
		}
	})
}

func TestABroadcastOfALargeSourceMatchesAPlainLoop(t *testing.T) {
	ops.LowerLimits(t)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, dst := range []opstest.Placement{{ByteOffset: 5}, {ByteOffset: 3, Gap: 2}} {
			u := opstest.Setup{Size: 3, Dst: dst, Src: opstest.Placement{Gap: 1}}
			u.Case(optable.Broadcast, 101, 111, 130, 250).Check(t, dev.Stream()) // two repeats, and a part of a third
		}
	})
}

func TestOperationsWorkInGraphs(t *testing.T) {
	forRandomCases(t, deviceOperations(), 6, func(t *rapid.T, dev *driver.Device, c opstest.Case) {
		c.CheckWith(t, dev.Stream(), func(call func(*driver.Stream) error) error {
			graph, err := dev.Capture(call)
			if err != nil {
				return err
			}
			defer graph.Close()
			return graph.Launch(dev.Stream())
		})
	})
}

// A GPU may read all of short columns, though it needs only their first rows.
func TestLiftFillsUninitialisedRows(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		const rows, cols = 41, 500
		s := dev.Stream()
		memory := testkit.Keep(t, testkit.Must(devmem.AllocUninit[byte](s, rows*cols)))
		m := testkit.Must(views.NewMatrix(memory, rows, cols))
		require.NoError(t, ops.Fill(s, m.Chunk(0, 2), 7))
		require.NoError(t, ops.Lift(s, m, 2))
		require.Equal(t, slices.Repeat([]byte{7}, rows*cols), testkit.Must(memory.Download(s)))
	})
}
