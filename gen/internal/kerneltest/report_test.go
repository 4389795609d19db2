package kerneltest

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/testing/testkit"
)

// here names the caller's line, and checks the error of a call on it.
func here(t *testing.T, err error) string {
	t.Helper()
	require.NoError(t, err)
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", file, line)
}

func TestAFaultNamesTheCallOfTheLauncherAndTheSourceNameOfTheKernel(t *testing.T) {
	s := doomedGPU(t).Stream()
	points := testkit.Must(devmem.Alloc[Point](s, 1))
	line := here(t, GeometryCombine(s, threads(2), points, Point{}, ModeAdd))
	err := s.Sync()
	testkit.Refused(t, err, driver.ErrFault, "in kernel geometry::combine, block", "the launch came from kerneltest.GeometryCombine at "+line)
	assert.NotContains(t, err.Error(), "_gen.go")
}

func TestAMissingWaitNamesBothCallsAndTheKernel(t *testing.T) {
	dev := doomedGPU(t)
	s, other := dev.Stream(), testkit.Must(dev.NewStream())
	points := testkit.Must(devmem.Alloc[Point](s, 2))
	require.NoError(t, s.Sync())
	first := here(t, GeometryCombine(s, threads(2), points, Point{}, ModeAdd))
	second := here(t, GeometryCombine(other, threads(2), points, Point{}, ModeAdd))
	testkit.Refused(t, s.Sync(), driver.ErrFault, "kernel geometry::combine on stream", first, second)
}

func TestARefusedLaunchNamesTheKernelAsItsSourceDoes(t *testing.T) {
	s := doomedGPU(t).Stream()
	points := testkit.Must(devmem.Alloc[Point](s, 1))
	testkit.Refused(t, GeometryCombine(s, threads(5000), points, Point{}, ModeAdd), driver.ErrArgument, "kernel geometry::combine: ")
}
