package nvrtc_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	_ "github.com/purecuda/purecuda/internal/testing/strict" // every emulated GPU is strict
	"github.com/purecuda/purecuda/nvrtc"
	"github.com/purecuda/purecuda/views"
)

const affine = `
#include <purecuda.cuh>
template <class T, int Scale>
__global__ void affine(purecuda::Vector<T> v, T offset) {
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	if (i < v.size()) v[i] = Scale * v[i] + offset;
}`

func runAffine(t *testing.T, dev *driver.Device, target nvrtc.Option) {
	const expr = "affine<int, 3>"
	p, err := nvrtc.Compile(affine, target, nvrtc.Names(expr))
	require.NoError(t, err)
	name, err := p.Symbol(expr)
	require.NoError(t, err)
	module, err := dev.LoadModule(p.Image())
	require.NoError(t, err)
	defer func() { assert.NoError(t, module.Close()) }()
	kernel, err := module.Kernel(name)
	require.NoError(t, err)

	host, want := make([]int32, 1000), make([]int32, 1000)
	for i := range int32(1000) {
		host[i], want[i] = i, 3*i-7
	}
	s := dev.Stream()
	buf, err := devmem.Upload(s, host)
	require.NoError(t, err)
	defer func() { assert.NoError(t, buf.Free()) }()
	require.NoError(t, kernel.Launch(s, driver.Linear(len(host)), views.NewVector(buf), -7))
	got, err := buf.Download(s)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestCompileAndRun(t *testing.T) {
	needLibrary(t)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		runAffine(t, dev, nvrtc.Device(dev))
		if p := dev.Properties(); p.DriverVersion >= 12040 {
			t.Run("cubin", func(t *testing.T) { runAffine(t, dev, nvrtc.Arch(fmt.Sprintf("sm_%d%d", p.Major, p.Minor))) })
		}
	})
}

// The example has no Output comment, since it would then fail wherever NVRTC is missing.
func TestExample(t *testing.T) {
	needLibrary(t)
	out, err := os.CreateTemp(t.TempDir(), "stdout")
	require.NoError(t, err)
	stdout := os.Stdout
	os.Stdout = out
	Example()
	os.Stdout = stdout
	require.NoError(t, out.Close())
	printed, err := os.ReadFile(out.Name())
	require.NoError(t, err)
	assert.Equal(t, "[1 2 5 10]\n", string(printed))
}
