package driver_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

const (
	header = ".version 7.0\n.target sm_60\n.address_size 64\n"
	answer = header + `.visible .entry answer(.param .u64 out) {
	.reg .b64 %p;
	ld.param.u64 %p, [out];
	st.u32 [%p], 42;
	ret;
}`
)

// result runs a kernel that takes a pointer to one word, and returns that word.
func result(t *testing.T, m *driver.Module, kernel string) uint32 {
	s := m.Device().Stream()
	out := Keep(t, Must(devmem.NewVar[uint32](s, 0)))
	require.NoError(t, Must(m.Kernel(kernel)).Launch(s, One, out))
	return Must(out.Get(s))
}

func TestPTXLoadsAsEditorsLeaveIt(t *testing.T) {
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(answer)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, text := range []string{answer, answer + "\n\x00", "\ufeff" + answer, strings.ReplaceAll(answer, "\n", "\r\n"), wide} {
			m := Keep(t, Must(dev.LoadModule([]byte(text), driver.MaxRegisters(32), driver.LineInfo())))
			assert.Equal(t, uint32(42), result(t, m, "answer"))
		}
	})
}

func TestBadImagesAreRefused(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for image, text := range map[string]string{
			"":                       "empty",
			"\x89PNG\r\n\x1a\n\x00I": "not PTX, a cubin or a fatbin",
			"\x7fELF\x02\x01":        "cubin is cut short",
			"\x50\xed\x55\xba\x01\x00\x10\x00\xff\x00\x00\x00\x00\x00\x00\x00": "fatbin is cut short",
			strings.Replace(answer, "[out];", "[out;", 1):                      "line 6",
			answer[:len(answer)-12]:                                            "line",
		} {
			Refused(t, Err(dev.LoadModule([]byte(image))), driver.ErrArgument, "driver.LoadModule", text)
		}
		tooNew := strings.Replace(answer, "7.0", "99.9", 1)
		Refused(t, Err(dev.LoadModule([]byte(tooNew))), driver.ErrUnsupported, "PTX ISA 99.9", "takes up to", "compile with nvcc")
		Refused(t, Err(dev.LoadModule([]byte(answer), driver.MaxRegisters(256))), driver.ErrArgument, "256")
	})
}

func TestAMissingNameListsThoseThatExist(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		m := Keep(t, Must(dev.LoadModule([]byte(PTX))))
		assert.Subset(t, Must(m.Kernels()), []string{"add", "saxpy", "_Z7mangledPj"})
		Refused(t, Err(m.Kernel("saxpi")), driver.ErrArgument, `"saxpi"`, "add, after_word", "saxpy")
		Refused(t, Err(m.Kernel("saxpy\x00x")), driver.ErrArgument, "no kernel")
		Refused(t, Err(m.Kernel("mangled")), driver.ErrArgument, "_Z7mangledPj is its C++ name", `extern "C"`)
		Refused(t, Err(devmem.Global[uint32](m, "totl")), driver.ErrArgument, "total, weights")
	})
}

func TestVariablesBelongToTheirModule(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		m, twin := Must(dev.LoadModule([]byte(PTX))), Keep(t, Must(dev.LoadModule([]byte(PTX))))
		total, weights := Must(devmem.Global[uint32](m, "total")), Must(devmem.Global[uint32](m, "weights"))
		assert.Equal(t, Ramp(1, 4), Must(weights.Download(s)))
		require.NoError(t, weights.CopyFrom(s, Ramp(10, 4)))
		weigh := Must(m.Kernel("weigh"))
		require.NoError(t, weigh.Launch(s, driver.LaunchConfig{Grid: One.Grid, Block: driver.Dim3{X: 4}}))
		assert.Equal(t, []uint32{146}, Must(total.Download(s)))
		assert.Equal(t, []uint32{100}, Must(Must(devmem.Global[uint32](twin, "total")).Download(s)))
		Refused(t, Err(devmem.Global[uint64](m, "total")), devmem.ErrRange, "4 bytes")

		require.NoError(t, m.Close())
		Refused(t, Err(total.Download(s)), devmem.ErrFreed, "module that was closed")
		Refused(t, weigh.Launch(s, One), driver.ErrClosed)
		Refused(t, m.Close(), driver.ErrClosed)
	})
}

func TestClosingAModuleLetsItsLaunchesFinish(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, m := Stream(t, dev), Must(dev.LoadModule([]byte(answer)))
		out, k := Alloc[uint32](t, s, 1), Must(m.Kernel("answer"))
		release := Hold(t, s)
		require.NoError(t, k.Launch(s, One, out))
		require.NoError(t, m.Close())
		release()
		assert.Equal(t, []uint32{42}, Must(out.Download(s)))
	})
}

func TestLinkJoinsImages(t *testing.T) {
	const caller = header + `.extern .func (.param .b32 r) seven();
.visible .entry call_it(.param .u64 out) {
	.reg .b64 %p;
	.reg .b32 %v;
	.param .b32 r;
	call.uni (r), seven, ();
	ld.param.b32 %v, [r];
	ld.param.u64 %p, [out];
	st.u32 [%p], %v;
	ret;
}`
	const callee = header + ".visible .func (.param .b32 r) seven() { st.param.b32 [r], 7; ret; }"
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		m := Keep(t, Must(dev.LoadModule([]byte(caller), driver.LinkWith([]byte(callee)))))
		assert.Equal(t, uint32(7), result(t, m, "call_it"))

		err := Err(dev.LoadModule([]byte(caller), driver.LinkWith([]byte(answer))))
		assert.Contains(t, fmt.Sprintf("%+v", err), "seven")
		Refused(t, Err(dev.LoadModule([]byte(caller), driver.LinkWith(nil))), driver.ErrArgument, "image 2", "empty")
	})
}

func TestLazyModuleLoadsOnceOnEachDevice(t *testing.T) {
	lazy := driver.NewLazyModule(answer)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		m := Must(lazy.On(dev))
		assert.Same(t, m, Must(lazy.On(dev)))
		assert.Equal(t, uint32(42), result(t, m, "answer"))
		Refused(t, m.Close(), driver.ErrArgument, "shared")
		Refused(t, lazy.Kernel("answer", "out").Args(dev.Stream()).Launch(One), driver.ErrArgument, "argument 1 (out)")
		Refused(t, driver.NewLazyModule("").Kernel("k").Args(dev.Stream()).Launch(One), driver.ErrArgument, "kernel k", "empty")
	})
}

func TestMachineCodeNeedsARealGPU(t *testing.T) {
	fatbin := append([]byte("\x50\xed\x55\xba\x01\x00\x10\x00"), make([]byte, 8)...)
	Refused(t, Err(drivertest.NewGPU(t).LoadModule(fatbin)), driver.ErrUnsupported, "real GPU")

	dev := drivertest.RealGPU(t)
	if _, err := exec.LookPath("nvcc"); err != nil {
		t.Skip("needs nvcc to make machine code for this GPU")
	}
	for _, format := range []string{"cubin", "fatbin"} {
		source, binary := filepath.Join(t.TempDir(), "answer.ptx"), filepath.Join(t.TempDir(), "answer."+format)
		require.NoError(t, os.WriteFile(source, []byte(answer), 0o600))
		arch := fmt.Sprintf("-arch=sm_%d%d", dev.Properties().Major, dev.Properties().Minor)
		out, err := exec.Command("nvcc", "-"+format, arch, "-o", binary, source).CombinedOutput()
		require.NoError(t, err, "%s", out)

		m := Keep(t, Must(dev.LoadModule(Must(os.ReadFile(binary)))))
		assert.Equal(t, uint32(42), result(t, m, "answer"))
		Refused(t, Must(m.Kernel("answer")).Launch(dev.Stream(), One, uint32(1)), driver.ErrArgument, "8 bytes")
		Refused(t, Err(m.Kernel("anser")), driver.ErrArgument, "it has answer")
	}
}

func FuzzLoadModule(f *testing.F) {
	cubin := make([]byte, 128)
	copy(cubin, "\x7fELF\x02")
	cubin[18], cubin[40], cubin[60] = 190, 64, 1
	for _, seed := range []string{answer, string(cubin), "\xff\xfe.\x00v", "\x50\xed\x55\xba\x01\x00\x10\x00\x00\x00\x00\x00\x00\x00\x00\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, image []byte) {
		m, err := drivertest.NewGPU(t, drivertest.MemoryLimit(1<<20)).LoadModule(image)
		if err != nil {
			require.ErrorContains(t, err, "driver.LoadModule: ")
			return
		}
		require.NoError(t, Err(m.Kernels()))
		require.NoError(t, m.Close())
	})
}
