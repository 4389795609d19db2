package kerneltest

import (
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

type (
	stream = *driver.Stream
	config = driver.LaunchConfig
)

// These compile only while each type has the typedef of its own declaration.
var (
	_ func(stream, config, views.Vector[Felt], views.Vector[uint32]) error = Gather
	_ func(
		stream, config, views.Matrix[uint32], views.Matrix[Felt], views.Vector[Felt], views.Vector[uint32], views.Vector[Felt],
		views.Vector[[2]Felt], views.Vector[[2]uint32],
	) error = Scatter
	_ func(stream, config, views.Array[uint32], devmem.Mem[uint32]) error                    = ByMacro
	_ func(stream, config, views.Array[Felt], devmem.Mem[Felt]) error                        = FByMacro
	_ func(stream, config, views.Planar[uint32], views.Planar[Felt], devmem.Mem[Felt]) error = GenericFelt2
	_ func(stream, config, views.Vector[uint32], views.Vector[Felt]) error                   = OtherShadowed
	_ func(stream, config, views.Vector[[2]float32], views.Vector[complex64]) error          = Complexes

	_ func(stream, config, views.PtrAndStride[uint32], Batch, Table, views.Vector[Felt]) error = MembersField

	_ = Batch{Plain: views.Wrapping[uint32]{}, Other: views.Wrapping[uint32]{}, F: views.Wrapping[Felt]{}}
	_ = Table{F: views.PtrAndStride[Felt]{}, F2: views.Vector[Felt]{}, Plain: views.Vector[uint32]{}}
)

func TestTypedefAndPlainTypeInOneKernel(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		felts := upload[Felt](t, s, 7, 8, 9)
		require.NoError(t, Gather(s, threads(1), views.NewVector(felts), views.NewVector(upload[uint32](t, s, 2))))
		assertHolds[Felt](t, s, felts, 9, 8, 9)
	})
}

// from returns memory of n elements that starts that many bytes into a buffer.
func from[T any](t *testing.T, s *driver.Stream, offset, n int) devmem.Slice[T] {
	t.Helper()
	all := testkit.Must(devmem.Reinterpret[byte](testkit.Alloc[T](t, s, n+offset)))
	return testkit.Must(devmem.Reinterpret[T](all.Range(offset, offset+all.Len()/(n+offset)*n)))
}

func TestMisalignedMemoryIsRefused(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		triple := from[Words3](t, s, 4, 1)
		err := Bump(s, threads(2), views.NewVector(from[Words4](t, s, 8, 2)), triple)
		testkit.Refused(t, err, devmem.ErrRange, "argument 1 (quads)", "8 bytes past a multiple of 16")

		quads := from[Words4](t, s, 16, 1)
		require.NoError(t, Bump(s, threads(1), views.NewVector(quads), triple))
		require.NoError(t, Bump(s, threads(1), views.NewVector(from[Words4](t, s, 4, 1)).Chunk(1, 0), triple), "empty is fine")
		assertHolds(t, s, quads, Words4{V: [4]uint32{1, 1, 1, 1}})
		assertHolds(t, s, triple, Words3{V: [3]uint32{2}})
	})
}

func TestEachSourceOfAlignmentCounts(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		union := testkit.Must(views.NewUnion(byte(0), [2]float32{}))
		touch := func(at [8]int) error {
			p := Pointers{Padded: from[AlignedPadded](t, s, at[1], 1)}
			p.Vectors[0], p.Vectors[1] = devmem.Slice[[4]float32]{}, from[[4]float32](t, s, at[0], 1)
			return Touch(s, threads(1), p, from[AlignedDerived](t, s, at[2], 1), from[Loose](t, s, at[3], 1), from[Untouched](t, s, at[4], 1),
				from[[4]int32](t, s, at[5], 1), from[[2]uint64](t, s, at[6], 1), testkit.Must(views.NewTagged(from[byte](t, s, at[7], 9), union, 1)))
		}
		aligns := [8]int{16, 32, 16, 4, 64, 16, 16, 8} // Loose needs only what Go does
		require.NoError(t, touch(aligns))
		require.NoError(t, s.Sync())
		for i, align := range aligns {
			if at := aligns; align > 4 {
				at[i] = align / 2
				testkit.Refused(t, touch(at), devmem.ErrRange, fmt.Sprintf("%d bytes past a multiple of %d", align/2, align))
			}
		}
	})
}

func TestHalfTypes(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		sum, pair := testkit.Alloc[float32](t, s, 1), upload(t, s, [2]half.Float16{half.ToFloat16(2), half.ToFloat16(-0.25)})
		require.NoError(t, Widen(s, threads(1), sum, half.ToFloat16(0.5), pair, views.NewVector(upload(t, s, half.ToBFloat16(1<<20)))))
		assertHolds(t, s, sum, 1<<20+2.25)
	})
}

func TestConstVariableIsReadOnly(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		primes, out := testkit.Must(PrimesVar(s.Device())), testkit.Alloc[int32](t, s, 1)
		assert.ErrorIs(t, primes.CopyFrom(s, []int32{1, 1, 1, 1}), devmem.ErrReadOnly)
		assertHolds(t, s, primes, 2, 3, 5, 7)
		require.NoError(t, Prime(s, threads(1), out, 3))
		assertHolds(t, s, out, 7)
	})
}

func TestLinkedSourcesShareTheirVariables(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		require.NoError(t, testkit.Must(CoefficientsVar(s.Device())).CopyFrom(s, []float32{3, 4, 5}))
		x := upload[float32](t, s, 10, 0)
		require.NoError(t, Evaluate(s, threads(1), x))
		require.NoError(t, NegateCoefficient(s, threads(1), x.Range(1, 2), 1))
		assertHolds(t, s, x, 345, -4)
	})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// The kernel is in evaluate.cu, its function in horner.cu and its variable in coefficients.cu.
func ExampleEvaluate() {
	dev, err := driver.Default()
	check(err)
	s := dev.Stream()
	coefficients, err := CoefficientsVar(dev)
	check(err)
	check(coefficients.CopyFrom(s, []float32{1, 0, -1}))
	x, err := devmem.NewVar(s, float32(3))
	check(err)
	defer x.Free()

	check(Evaluate(s, threads(1), x))
	fmt.Println(x.Get(s))
	// Output: 8 <nil>
}

func ExampleCountCells() {
	dev, err := driver.Default()
	check(err)
	s := dev.Stream()
	cells, buf, err := views.AllocArray[int32](s, views.ColMajor, 2, 1, 3)
	check(err)
	defer buf.Free()

	check(CountCells(s, driver.Cover3D(2, 1, 3), cells))
	fmt.Println(cells.Download(s))
	// Output: [1 1 1 1 1 1] <nil>
}
