package kerneltest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

const never = -1

// Each check passes good, unless that is never, and gives value. It stops bad, which is just past it.
var checks = []struct {
	how       Misuse
	good      int
	value     int32
	bad       int
	complaint string
}{
	{MisuseNone, 0, 0, -1, "index -1 is out of range for a Vector of 24"},
	{MisuseVectorIndex, 23, 23, 24, "index 24 is out of range for a Vector of 24"},
	{MisuseVectorRange, 24, 22, 25, "[2:25] is out of range for a Vector of 24"},
	{MisuseRaggedCast, 4, 2, 3, "3 elements of 4 bytes are not a whole number of 8-byte elements"},
	{MisuseMisalignedCast, 2, 1, 1, "4 is not aligned to 8 bytes"},
	{MisuseMatrixIndex, 2, 7, 3, "index (3, 1) is out of range for a 3x4 Matrix"},
	{MisuseMatrixLinear, 11, 17, 12, "index 12 is out of range for a 3x4 Matrix"},
	{MisuseMatrixColumn, 3, 3, 4, "column 4 is out of range for a 3x4 Matrix"},
	{MisuseMatrixRange, 4, 2, 5, "[0:1, 2:5] is out of range for a 3x4 Matrix"},
	{MisuseStrideIndex, 4, 4, 5, "index (5, 0) is out of range for a PtrAndStride of stride 5"},
	{MisuseStrideShape, 5, 5, 6, "shape 6x2 is out of range for a PtrAndStride of stride 5"},
	{MisuseEmptyWrapping, 1, 5, 0, "index (1, 1) is out of range for a 0x2 Wrapping"},
	{MisuseArrayIndex, 2, 20, 3, "index 3 on axis 1 is out of range for a 2x3x4 Array"},
	{MisuseArrayLinear, 23, 23, 24, "index 24 is out of range for a 2x3x4 Array"},
	{MisuseArrayRank, never, 0, 0, "2 indices do not match an Array of rank 3"},
	{MisuseArrayAxis, 2, 4, 3, "axis 3 is out of range for an Array of rank 3"},
	{MisuseArrayRange, 4, 18, 5, "[1:5] is out of range for axis 2, of 4, of an Array"},
	{MisusePlanarIndex, 2, 4, 3, "index (0, 3) is out of range for a 2x3 Planar"},
	{MisusePlanarLinear, 5, 5, 6, "index 6 is out of range for a 2x3 Planar"},
	{MisusePlanarRange, 1, 1, 2, "[1:3, 0:3] is out of range for a 2x3 Planar"},
	{MisusePlane, 3, 18, 4, "plane 4 is out of range for a Planar of 4 limbs"},
	{MisuseLimb, 3, 18, 4, "limb 4 is out of range for an element of 4 limbs"},
	{MisuseLimbCount, never, 0, 0, "a type of 2 limbs does not match an element of 4 limbs"},
	{MisuseTaggedIndex, 4, 6, 5, "index 5 is out of range for a Tagged of 5"},
	{MisuseTaggedRange, 1, 0, 2, "[2:1] is out of range for a Tagged of 5"},
	{MisuseTaggedMember, never, 0, 1, "holds member 0, not member 1"},
	{MisuseSharedIndex, never, 0, 3, "index (1, 3) is out of range for a 2x3 Matrix"},
}

func TestChecksPassTheLastGoodIndex(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		v := views.NewVector(upload(t, s, sequence(24)...))
		for _, tt := range checks {
			if tt.good != never {
				out := upload[int32](t, s, -1)
				require.NoError(t, Attempt(s, threads(1), tt.how, tt.good, v, out))
				assertHolds(t, s, out, tt.value)
			}
		}
	})
}

// fault returns the error of a launch that breaks a check. That spoils the device, so its memory is not freed.
func fault(t *testing.T, dev *driver.Device, how Misuse, i int) error {
	t.Helper()
	s := dev.Stream()
	m, mem, err := views.AllocMatrix[int32](s, 25, 1)
	require.NoError(t, err)
	require.NoError(t, mem.CopyFrom(s, sequence(25)))
	require.NoError(t, Attempt(s, threads(1), how, i, m.Col(0).Chunk(0, 24), mem.Range(24, 25)))
	err = s.Sync()
	require.ErrorIs(t, err, driver.ErrFault)
	return err
}

func TestChecksNameTheIndexAndTheShape(t *testing.T) {
	for _, tt := range checks {
		assert.ErrorContains(t, fault(t, doomedGPU(t), tt.how, tt.bad), tt.complaint)
	}
}

func doomedGPU(t *testing.T) *driver.Device {
	t.Helper()
	return drivertest.NewGPU(t, drivertest.AllowLeaks(), drivertest.Output(io.Discard))
}

func TestLineInfoBlamesTheKernelAndNotTheHeader(t *testing.T) {
	s := doomedGPU(t).Stream()
	m, mem, err := views.AllocMatrix[int32](s, 1, 1)
	require.NoError(t, err)
	require.NoError(t, CheckedPeek(s, threads(1), m.Col(0), 1, mem))
	assert.ErrorContains(t, s.Sync(), "peek.cu:5")
}

// A real GPU prints the complaint, and is then of no more use to the process. So each case takes a child
// and a context, and there is just one for each form of message.
func TestChecksOnARealGPU(t *testing.T) {
	const caseEnv = "PURECUDA_TEST_CHECK"
	dev := drivertest.RealGPU(t)
	if n, err := strconv.Atoi(os.Getenv(caseEnv)); err == nil {
		t.Log(fault(t, dev, checks[n].how, checks[n].bad))
		return
	}
	self, err := os.Executable()
	require.NoError(t, err)
	forms := []Misuse{MisuseNone, MisuseMisalignedCast, MisuseMatrixRange, MisuseArrayIndex}
	for n, tt := range checks {
		if !slices.Contains(forms, tt.how) {
			continue
		}
		t.Run(strconv.Itoa(n), func(t *testing.T) {
			t.Parallel()
			child := exec.CommandContext(t.Context(), self, "-test.v", "-test.run=^TestChecksOnARealGPU$")
			child.Env = append(os.Environ(), fmt.Sprintf("%s=%d", caseEnv, n))
			out, err := child.CombinedOutput()
			require.NoError(t, err, "%s", out)
			assert.Contains(t, string(out), tt.complaint)
		})
	}
}

func TestADefineTurnsTheChecksOff(t *testing.T) {
	assert.Contains(t, checkedPTX, "vprintf")
	assert.NotContains(t, uncheckedPTX, "vprintf")
	onEach(t, func(t *testing.T, s *driver.Stream) {
		v, out := views.NewVector(upload(t, s, sequence(4)...)).Chunk(0, 2), testkit.Alloc[int32](t, s, 2)
		require.NoError(t, CheckedPeek(s, threads(1), v, 1, out))
		require.NoError(t, UncheckedPeek(s, threads(1), v, 3, out.Range(1, 2)))
		assertHolds(t, s, out, 1, 3)
	})
}
