package driver_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func TestOpenGivesOneDeviceForEachName(t *testing.T) {
	for _, tt := range []struct {
		names []string
		kind  driver.Kind
	}{
		{[]string{"cpu", "CPU", " cpu\r\n"}, driver.KindCPU},
		{[]string{"emu", "emu:0"}, driver.KindEmulated},
		{[]string{"emu:7", "Emu:07"}, driver.KindEmulated},
	} {
		dev := Must(driver.Open(tt.names[0]))
		assert.Equal(t, tt.names[0], dev.String())
		assert.Equal(t, tt.kind, dev.Kind())
		assert.Equal(t, tt.names[0][:3], dev.Kind().String())
		assert.Regexp(t, "^stream 0x[0-9a-f]+ of "+tt.names[0]+"$", dev.Stream().String())
		for _, name := range tt.names {
			assert.Same(t, dev, Must(driver.Open(name)))
		}
	}
	assert.Same(t, driver.CPU(), Must(driver.Open("cpu")))
}

func TestOpenRefusesOtherNames(t *testing.T) {
	for _, name := range []string{"", "gpu", "cuda:", "cuda:-1", "cuda:x", "cuda:1:2", "cuda:99999999999", "cpu:0", "auto:0"} {
		Refused(t, Err(driver.Open(name)), driver.ErrArgument, name, `"cuda:N"`)
	}
	Refused(t, Err(driver.Open("emu:8")), driver.ErrNoDevice, "there are 8")
}

func TestDefaultFollowsTheEnvironment(t *testing.T) {
	t.Setenv("PURECUDA_DEVICE", "emu")
	assert.Equal(t, "emu", Must(driver.Default()).String())
	t.Setenv("PURECUDA_DEVICE", "tpu")
	Refused(t, Err(driver.Default()), driver.ErrArgument, `$PURECUDA_DEVICE is "tpu"`)

	t.Setenv("PURECUDA_DEVICE", "")
	want := append(Must(driver.Devices()), driver.CPU())[0]
	assert.Same(t, want, Must(driver.Default()))
}

func TestPropertiesAreThoseOfAnyGPU(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		p := dev.Properties()
		require.NotEmpty(t, p.Name)
		// These are the same on every compute capability from 3.0 on.
		assert.Equal(t, []int{32, 1024}, []int{p.WarpSize, p.MaxThreadsPerBlock})
		assert.Equal(t, [][3]int{{1024, 1024, 64}, {1<<31 - 1, 65535, 65535}}, [][3]int{p.MaxBlock, p.MaxGrid})
		assert.GreaterOrEqual(t, p.MaxSharedPerBlock, 48<<10)
		assert.Positive(t, min(p.TotalMemory, p.Multiprocessors, p.L2Bytes, p.Major))
	})
}
