package gokernels

import (
	_ "embed"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

//go:embed panics.go
var panicsSource string

// placeOf returns the file and line that are marked as failing in that way.
func placeOf(how string) string {
	before, _, _ := strings.Cut(panicsSource, "// fails: "+how)
	return fmt.Sprint("github.com/purecuda/purecuda/internal/integration/gokernels/panics.go:", strings.Count(before, "\n")+1)
}

func TestPanicIsTheSameErrorOnEveryDevice(t *testing.T) {
	ways := []string{"index", "slice", "divide", "nil", "panic", "view", "reinterpret"}
	each(t, func(t *testing.T, s *driver.Stream) {
		all, m := Alloc[int](t, s, 8), newMatrix[int](t, s, 2, 2)
		for _, c := range []struct {
			how     string
			operand int
			message string
		}{
			{"index", 4, "runtime error: index out of range [4] with length 4"},
			{"index", 1<<32 + 1, "runtime error: index out of range [4294967297] with length 4"},
			{"index", -1, "runtime error: index out of range [-1]"},
			{"slice", 5, "runtime error: slice bounds out of range [:5] with capacity 4"},
			{"divide", 0, "runtime error: integer divide by zero"},
			{"nil", 0, "runtime error: invalid memory address or nil pointer dereference"},
			{"panic", 0, "on purpose"},
			{"view", 2, "row 2 is out of range for 2 rows"},
			{"reinterpret", 3, "cannot reinterpret memory that starts 3 bytes past a multiple of 8"},
		} {
			require.NoError(t, Fail(s, 50, 3, all.Slice().Range(2, 6), m, slices.Index(ways, c.how), c.operand))
			err := s.Sync()
			Refused(t, err, driver.ErrPanic)
			assert.True(t, strings.HasSuffix(err.Error(), "kernel Fail panicked at "+placeOf(c.how)+", index (3, 1): "+c.message), err)
			assert.Equal(t, make([]int, 8), Must(all.Download(s)), "nothing was written, and the error came once")
		}
	})
}

func TestPanicWhileOthersWaitIsAnErrorAndTheNextLaunchWorks(t *testing.T) {
	const threads = 2 * 96
	for how, launch := range map[string]func(*driver.Stream, driver.LaunchConfig, devmem.Mem[int32], devmem.Mem[int32]) error{
		"barrier": BeforeBarrier, "shuffle": BeforeShuffle, "spin": BeforeSpin,
	} {
		t.Run(how, func(t *testing.T) {
			each(t, func(t *testing.T, s *driver.Stream) {
				cfg, ones := driver.LaunchConfig{Grid: driver.Dim3{X: 2}}, Upload(t, s, slices.Repeat([]int32{1}, threads))
				for _, missing := range []int{1, 32, 45} {
					require.NoError(t, launch(s, cfg, Alloc[int32](t, s, 1), ones.Slice().Range(0, threads-missing)))
					err := s.Sync()
					Refused(t, err, driver.ErrPanic, placeOf(how), "of block (1, 0, 0)", fmt.Sprint("with length ", threads-missing))
					if missing == 1 {
						assert.ErrorContains(t, err, "thread (95, 0, 0)")
					}

					sum := Alloc[int32](t, s, 1)
					require.NoError(t, launch(s, cfg, sum, ones))
					assert.Equal(t, int32(threads), only(s, sum))
				}
			})
		})
	}
}

func TestPanicComesFromADownloadAndStaysOnItsStream(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		other := Stream(t, s.Device())
		y, z := Alloc[float32](t, s, 1000), Upload(t, other, []float32{1})
		require.NoError(t, Saxpy(s, 1001, y, 2, y))
		require.NoError(t, Saxpy(other, 1, z, 2, z))
		assert.Equal(t, float32(3), only(other, z))
		Refused(t, Err(y.Download(s)), driver.ErrPanic, "kernel Saxpy", "index 1000: ")
	})
}

func TestPanicInAReductionLeavesTheNextRight(t *testing.T) {
	const n = 30_000
	each(t, func(t *testing.T, s *driver.Stream) {
		sum, ones := Alloc[float32](t, s, 1), Upload(t, s, slices.Repeat([]float32{1}, n))
		for _, past := range []int{1, 5000} {
			require.NoError(t, Dot(s, sum, n+past, ones, ones))
			Refused(t, s.Sync(), driver.ErrPanic, "kernel Dot", "with length 30000")
			require.NoError(t, Dot(s, sum, n, ones, ones))
			assert.Equal(t, float32(n), only(s, sum))
		}
	})
}

func TestOperatorFailingOnWhatAPanicLeftIsNotASecondError(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		sum, x := Alloc[int32](t, s, 1), Alloc[int32](t, s, 1000)
		for _, n := range []int{1001, 30_000} {
			require.NoError(t, CheckedSum(s, sum, n, x))
			err := s.Sync()
			Refused(t, err, driver.ErrPanic, "with length 1000")
			assert.NotContains(t, err.Error(), "overflows")
			assert.NoError(t, s.Sync())
		}
	})
}

// The CPU's loop is unrolled, and finds the index from the line of the call. Go inlines saxpy, and not rotateLimbs.
func TestPanicHasItsIndexWhereverThatIsInATurn(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that the lowest index fails first
	s := Stream(t, driver.CPU())
	x, limbs := Alloc[float32](t, s, 30).Slice(), Alloc[uint64](t, s, 90).Slice()
	for n := range 30 {
		require.NoError(t, Saxpy(s, 256*11, x.Range(0, n), 1, x))
		Refused(t, s.Sync(), driver.ErrPanic, fmt.Sprintf("loops.go:9, index %d: ", n))
		require.NoError(t, Saxpy(s, 256*11, x, 1, x.Range(0, n)))
		Refused(t, s.Sync(), driver.ErrPanic, fmt.Sprintf("loops.go:9, index %d: ", n))
		require.NoError(t, RotateLimbs(s, 256*11, 1, Must(views.NewPlanar(limbs.Range(0, 3*n), n, 1, 3))))
		Refused(t, s.Sync(), driver.ErrPanic, fmt.Sprintf("index (%d, 0): ", n))
	}
}
