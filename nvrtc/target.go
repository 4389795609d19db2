package nvrtc

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// version is a CUDA version in the driver's form: 12010 is 12.1.
type version int

// oldestVersion is the first NVRTC that lists its architectures.
const oldestVersion version = 11020

func (v version) major() int     { return int(v) / 1000 }
func (v version) minor() int     { return int(v) % 1000 / 10 }
func (v version) String() string { return fmt.Sprintf("%d.%d", v.major(), v.minor()) }

// compiler describes the loaded library.
type compiler struct {
	version version
	archs   []int // compute capabilities, such as 86, in rising order
}

// target is what to make.
type target struct {
	arch string
	// isa, if set, replaces the PTX's version.
	isa string
}

var isaRE = regexp.MustCompile(`(?m)^\.version \S+`)

// withISA returns ptx with the version that the target asks for.
func (t target) withISA(ptx string) string {
	if t.isa == "" {
		return ptx
	}
	return isaRE.ReplaceAllLiteralString(ptx, ".version "+t.isa)
}

const (
	// baselineArch is what the module's own kernels are compiled for.
	baselineArch = 60
	// cubinDriver is the first driver that tells the parameters of a cubin's kernels, which Launch needs.
	cubinDriver version = 12040
)

// portable is the target whose PTX runs on the most devices, the CPU and the emulator among them.
func (c compiler) portable() target {
	i, _ := slices.BinarySearch(c.archs, baselineArch)
	return target{arch: fmt.Sprint("compute_", c.archs[min(i, len(c.archs)-1)])}
}

// targetFor picks the target for a GPU. PTX is preferred, because launches are checked against
// its types, but a driver refuses PTX that states a later version than its own.
func (c compiler) targetFor(capability int, driverVersion version) (target, error) {
	i, _ := slices.BinarySearch(c.archs, capability+1)
	if i == 0 {
		return target{}, errs.New(driver.ErrUnsupported, "the GPU is sm_%d, and NVRTC %v starts at sm_%d: use an older NVRTC",
			capability, c.version, c.archs[0])
	}
	arch := c.archs[i-1]
	sameMajor := c.version.major() == driverVersion.major()
	switch {
	case c.version <= driverVersion:
		return target{arch: fmt.Sprint("compute_", arch)}, nil
	case sameMajor && driverVersion < cubinDriver:
		// The driver checks each instruction against the stated version, so code that does need
		// the later one fails to load, with a log. CUDA 11.x has PTX 7.x, and 12.0 to 12.3 have 8.x.
		return target{fmt.Sprint("compute_", arch), fmt.Sprintf("%d.%d", driverVersion.major()-4, driverVersion.minor())}, nil
	case sameMajor && arch/10 == capability/10:
		return target{arch: fmt.Sprint("sm_", arch)}, nil
	}
	return target{}, errs.New(driver.ErrUnsupported, "a driver for CUDA %v cannot load what NVRTC %v makes for sm_%d: "+
		"update the driver, or point $%s at NVRTC %[1]v or older", driverVersion, c.version, capability, library.Env)
}
