package drivertest_test

import (
	_ "embed"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/backend/host"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

//go:generate go run -C testdata ../../../gen -nvcc ../../../tools/nvcc.sh -ptx-only strict.cu -- -lineinfo

//go:embed testdata/strict.ptx
var strictPTX string

// markedPTX asks for the strict checks itself, as a kernel in Go does.
var markedPTX = strings.Replace(strictPTX, ".address_size 64\n", ".address_size 64\n"+host.StrictMarker+"\n", 1)

const anyKernel = "_ZN6search3anyIjEEvPT_"

var oneWarp = driver.LaunchConfig{Grid: driver.Dim3{X: 1}, Block: driver.Dim3{X: 32}}

func kernelOf(t *testing.T, dev *driver.Device, ptx, name string) *driver.Kernel {
	return Must(Keep(t, Must(dev.LoadModule([]byte(ptx)))).Kernel(name))
}

// runRace runs a kernel that has a race on global memory.
func runRace(t *testing.T, dev *driver.Device, ptx string) error {
	s := Stream(t, dev)
	require.NoError(t, kernelOf(t, dev, ptx, anyKernel).Launch(s, oneWarp, Alloc[uint32](t, s, 1)))
	return s.Sync()
}

func uninit(t *testing.T, s *driver.Stream, n int) *devmem.Buffer[uint32] {
	return Keep(t, Must(devmem.AllocUninit[uint32](s, n)))
}

func TestWhatTurnsStrictOn(t *testing.T) {
	for name, tt := range map[string]struct {
		env, ptx string
		option   drivertest.Option
		found    bool
	}{
		"nothing":                {"", strictPTX, nil, false},
		"PURECUDA_STRICT=0":      {"0", strictPTX, nil, false},
		"PURECUDA_STRICT=1":      {"1", strictPTX, nil, true},
		"the option":             {"0", strictPTX, drivertest.Strict(), true},
		"the module":             {"0", markedPTX, nil, true},
		"the module, with CRLF":  {"0", strings.ReplaceAll(markedPTX, "\n", "\r\n"), nil, true},
		"a comment like its own": {"0", strictPTX + host.StrictMarker + "ly\n", nil, false},

		"a waiver by its name":       {"1", strictPTX, drivertest.AllowRaces("search::any<unsigned int>"), false},
		"a waiver of the template":   {"0", markedPTX, drivertest.AllowRaces("fill", "search::any"), false},
		"a waiver by its symbol":     {"1", strictPTX, drivertest.AllowRaces(anyKernel), false},
		"a waiver of another kernel": {"1", strictPTX, drivertest.AllowRaces("fill"), true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("PURECUDA_STRICT", tt.env)
			if err := runRace(t, drivertest.NewGPU(t, tt.option), tt.ptx); tt.found {
				Refused(t, err, driver.ErrFault, "global-memory race in kernel search::any<unsigned int>", "(strict.cu:14)",
					"the write by block (0,0,0), thread (0,0,0)", "the memory is the 4 bytes of device memory", "strict_test.go")
			} else {
				assert.NoError(t, err)
			}
		})
	}
	t.Run("never on the CPU", func(t *testing.T) { assert.NoError(t, runRace(t, driver.CPU(), markedPTX)) })
}

func TestAMisspeltStrictIsRefused(t *testing.T) {
	t.Setenv("PURECUDA_STRICT", "yes please")
	Refused(t, Err(host.StrictByDefault()), driver.ErrArgument, `$PURECUDA_STRICT is "yes please", want 1 or 0`)
}

func TestAConstViewMustNotBeWritten(t *testing.T) {
	dev := drivertest.NewGPU(t, drivertest.Strict())
	s, nextRow := Stream(t, dev), kernelOf(t, dev, strictPTX, "next_row")
	v, other := views.NewVector[uint32](Upload(t, s, Ramp(0, 32))), views.NewVector[uint32](uninit(t, s, 32))
	require.NoError(t, errors.Join(nextRow.Launch(s, oneWarp, other, v), s.Sync()))
	require.NoError(t, nextRow.Launch(s, oneWarp, v, v))
	Refused(t, s.Sync(), driver.ErrFault, "kernel next_row", "goes through the read-only cache")
}

func TestWhatInitialisesMemory(t *testing.T) {
	type slice = devmem.Slice[uint32]
	matrix := func(x devmem.Mem[uint32]) views.Matrix[uint32] { return Must(views.NewMatrix(x, 8, 4)) }
	halfWritten := func(t *testing.T, s *driver.Stream) slice {
		x := uninit(t, s, 64)
		require.NoError(t, x.Range(0, 35).CopyFrom(s, Ramp(0, 35)))
		return x.Slice()
	}
	for name, tt := range map[string]struct {
		write func(t *testing.T, s *driver.Stream, x slice) error
		left  string // the offset of the first byte that is still uninitialised
	}{
		"nothing":           {func(*testing.T, *driver.Stream, slice) error { return nil }, "0"},
		"an upload":         {func(_ *testing.T, s *driver.Stream, x slice) error { return x.CopyFrom(s, Ramp(0, 32)) }, ""},
		"an upload of part": {func(_ *testing.T, s *driver.Stream, x slice) error { return x.Range(0, 31).CopyFrom(s, Ramp(0, 31)) }, "124"},
		"a download":        {func(_ *testing.T, s *driver.Stream, x slice) error { return Err(x.Download(s)) }, "0"},
		"a copy": {func(t *testing.T, s *driver.Stream, x slice) error {
			return devmem.Copy(s, x, halfWritten(t, s).Range(3, 35))
		}, ""},
		"a copy of less": {func(t *testing.T, s *driver.Stream, x slice) error {
			return devmem.Copy(s, x, halfWritten(t, s).Range(5, 37))
		}, "120"},
		"a copy over zeros": {func(t *testing.T, s *driver.Stream, x slice) error {
			return errors.Join(devmem.Copy(s, x, Alloc[uint32](t, s, 32)), devmem.Copy(s, x.Range(9, 10), uninit(t, s, 1)))
		}, "36"},
		"a copy of some rows": {func(t *testing.T, s *driver.Stream, x slice) error {
			return ops.Copy(s, matrix(x).Chunk(0, 6), matrix(Alloc[uint32](t, s, 32)).Chunk(0, 6))
		}, "24"},
		"a kernel": {func(t *testing.T, s *driver.Stream, x slice) error {
			return kernelOf(t, s.Device(), strictPTX, "fill").Launch(s, oneWarp, x)
		}, ""},
		"Do that writes": {func(_ *testing.T, s *driver.Stream, x slice) error { return s.Do(foreignWork, driver.Writes(x)) }, ""},
		"Do that reads":  {func(_ *testing.T, s *driver.Stream, x slice) error { return s.Do(foreignWork, x) }, "0"},
	} {
		for _, env := range []string{"0", "1"} { // with 0, only the kernel that reads is strict
			t.Run(name+"/"+env, func(t *testing.T) {
				t.Setenv("PURECUDA_STRICT", env)
				dev := drivertest.NewGPU(t)
				s, increment := Stream(t, dev), kernelOf(t, dev, markedPTX, "increment")
				x := uninit(t, s, 32)
				require.NoError(t, errors.Join(tt.write(t, s, x.Slice()), increment.Launch(s, oneWarp, x)))
				if err := s.Sync(); tt.left == "" {
					assert.NoError(t, err)
				} else {
					Refused(t, err, driver.ErrFault, "uninitialised value in kernel increment", "found offset "+tt.left+" of device memory", "AllocUninit")
				}
			})
		}
	}
}

func TestAPanicIsNotHidden(t *testing.T) {
	dev := drivertest.NewGPU(t, drivertest.Strict())
	s := Stream(t, dev)
	x := uninit(t, s, 32)
	args := kernelOf(t, dev, strictPTX, "gives_up").Args(s)
	x.AddTo(args, driver.Write)
	core.Args(args).ReportTo(core.NewPanicSource(func(*core.ErrorPayload) error { return errs.New(errs.Panic, "it gave up") }))
	require.NoError(t, errors.Join(args.Launch(oneWarp), kernelOf(t, dev, strictPTX, "increment").Launch(s, oneWarp, x)))
	Refused(t, s.Sync(), driver.ErrPanic, "it gave up")
	assert.NoError(t, s.Sync())
}

func foreignWork(uintptr) error { return nil }

func TestDoTakesPartInTheSearchForAMissingWait(t *testing.T) {
	type matrix = views.Matrix[uint32]
	type arg = func(m matrix) driver.Arg
	rows := func(from, to int) arg { return func(m matrix) driver.Arg { return m.Range(from, to, 0, 4) } }
	writes := func(a arg) arg { return func(m matrix) driver.Arg { return driver.Writes(a(m)) } }
	for name, tt := range map[string]struct {
		first, second arg
		at            string // the first byte that both touch
	}{
		"two reads":          {rows(0, 8), rows(0, 8), ""},
		"a write and a read": {writes(rows(0, 4)), rows(3, 8), "12"},
		"a read and a write": {rows(2, 4), writes(rows(0, 8)), "8"},
		"other rows":         {writes(rows(0, 4)), writes(rows(4, 8)), ""},
		"no rows":            {writes(rows(0, 8)), rows(4, 4), ""},
		"other rows, in the forms of prover kernels": {
			writes(func(m matrix) driver.Arg { return m.Chunk(0, 4).PtrAndStride() }), func(m matrix) driver.Arg { return m.Chunk(4, 4).Wrapping() }, "",
		},
		"other rows of an array": {writes(func(m matrix) driver.Arg { return m.Array(views.ColMajor).Range(0, 0, 4) }), rows(4, 8), ""},
		"one row of an array":    {writes(func(m matrix) driver.Arg { return m.Array(views.ColMajor).Range(0, 0, 5) }), rows(4, 8), "16"},
	} {
		for _, how := range []string{"strict", "ordered", "not strict"} {
			t.Run(name+"/"+how, func(t *testing.T) {
				t.Setenv("PURECUDA_STRICT", map[bool]string{true: "0", false: "1"}[how == "not strict"])
				dev := drivertest.NewGPU(t)
				first, second := Stream(t, dev), Stream(t, dev)
				m := Must(views.NewMatrix(Alloc[uint32](t, first, 32), 8, 4))
				require.NoError(t, errors.Join(first.Sync(), first.Do(foreignWork, tt.first(m))))
				if how == "ordered" {
					require.NoError(t, Order(first, second))
				}
				require.NoError(t, second.Do(foreignWork, tt.second(m)))
				if err := errors.Join(second.Sync(), first.Sync()); how == "strict" && tt.at != "" {
					Refused(t, err, driver.ErrFault, "a Wait is missing", "byte "+tt.at+" of", "the work of Do on stream", "strict_test.go")
				} else {
					assert.NoError(t, err)
				}
			})
		}
	}
}

func TestAKernelMustWaitForDo(t *testing.T) {
	dev := drivertest.NewGPU(t, drivertest.Strict())
	library, own := Stream(t, dev), Stream(t, dev)
	x := Alloc[uint32](t, library, 4)
	require.NoError(t, errors.Join(library.Sync(), library.Do(foreignWork, driver.Writes(x)), Add(own, x, x, 1)))
	Refused(t, own.Sync(), driver.ErrFault, "a Wait is missing", "the work of Do", "kernel add")
}
