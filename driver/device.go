package driver

import (
	"github.com/purecuda/purecuda/internal/core"
)

// A Device is a GPU, the CPU, or an emulated GPU. There is one *Device for each, and it is never closed.
type Device core.Device

func (d *Device) core() *core.Device { return (*core.Device)(d) }

// A Kind is a sort of device.
type Kind int

// The kinds of device. The zero Kind is that of a nil Device.
const (
	KindCUDA Kind = iota + 1
	KindCPU
	KindEmulated
)

// String returns "cuda", "cpu" or "emu".
func (k Kind) String() string {
	if k < KindCUDA || k > KindEmulated {
		return "none"
	}
	return [...]string{KindCUDA: "cuda", KindCPU: "cpu", KindEmulated: "emu"}[k]
}

// Kind tells what the device is.
func (d *Device) Kind() Kind {
	switch {
	case d.core().Backend() == nil:
		return 0
	case d.core().RunsGo():
		return KindCPU
	case d.core().Properties().DriverVersion == 0:
		return KindEmulated
	}
	return KindCUDA
}

// String returns the device's name: "cuda:0", "cpu" or "emu".
func (d *Device) String() string { return d.core().Name() }

// Properties describes a device. The CPU and the emulator give those of the GPU that they imitate.
type Properties struct {
	Name               string // such as "NVIDIA H100 80GB HBM3"
	UUID               string // as nvidia-smi shows it; empty without a GPU
	Major, Minor       int    // the compute capability
	DriverVersion      int    // the CUDA version of the driver, such as 12020 for 12.2; 0 without a GPU
	TotalMemory        int    // bytes
	Multiprocessors    int
	L2Bytes            int
	WarpSize           int
	MaxThreadsPerBlock int
	MaxThreadsPerSM    int
	MaxBlock, MaxGrid  [3]int // X, Y and Z
	MaxSharedPerBlock  int    // bytes, static and dynamic together
	MaxSharedPerSM     int    // bytes
	Cooperative        bool   // LaunchConfig.Cooperative works
	Clusters           bool   // LaunchConfig.Cluster works
}

// Properties describes the device.
func (d *Device) Properties() Properties { return Properties(*d.core().Properties()) }

// Stream returns the device's own stream, which cannot be closed. It does not synchronise with CUDA's legacy null stream.
func (d *Device) Stream() *Stream { return (*Stream)(d.core().Stream()) }
