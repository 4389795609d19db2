package driver

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/purecuda/purecuda/internal/backend/cuda"
	"github.com/purecuda/purecuda/internal/backend/host"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// Open returns the device of that name, the same one each time.
//
//   - "cuda" or "cuda:1" is the first GPU, or the one of that number.
//   - "cpu" runs package ops and kernels in Go as parallel Go, and other kernels on an interpreter.
//   - "emu" is an emulated GPU. It runs all PTX on the interpreter with every check on.
//     "emu:1" to "emu:7" are further ones in the same machine.
//   - "auto" is the first GPU, or the CPU where there is no driver or no GPU.
//     A driver that is present but broken is an error.
//
// The driver is libcuda.so.1 or nvcuda.dll, or the file that $PURECUDA_LIBRARY names.
func Open(name string) (*Device, error) {
	d, err := open(name)
	if err != nil {
		return nil, errs.In(fmt.Sprintf("driver.Open(%q)", name), err)
	}
	return d, nil
}

// Default opens the device that $PURECUDA_DEVICE names, or else "auto".
func Default() (*Device, error) {
	name := os.Getenv("PURECUDA_DEVICE")
	if strings.TrimSpace(name) == "" {
		return Open("auto")
	}
	d, err := open(name)
	if err != nil {
		return nil, errs.In(fmt.Sprintf("driver.Default: $PURECUDA_DEVICE is %q", name), err)
	}
	return d, nil
}

// CPU returns the device "cpu".
func CPU() *Device { return cpu() }

// Devices returns the GPUs, in the driver's order. Without a driver, there are none and that is no error.
// None takes a context, and the memory that goes with it, until it is used.
func Devices() ([]*Device, error) {
	all, err := gpus()
	if isNoGPU(err) {
		return nil, nil
	}
	return append([]*Device(nil), all...), errs.In("driver.Devices", err)
}

func isNoGPU(err error) bool { return errors.Is(err, ErrNoDriver) || errors.Is(err, ErrNoDevice) }

var (
	cpu  = sync.OnceValue(func() *Device { return (*Device)(core.NewDevice("cpu", host.NewCPU(), nil)) })
	emus = sync.OnceValues(func() (all []*Device, _ error) {
		strict, err := host.StrictByDefault()
		if err != nil {
			return nil, err
		}
		for _, be := range host.NewEmulators(8, host.Config{Strict: strict}) {
			all = append(all, (*Device)(core.NewDevice(be.Name(), be, nil)))
		}
		return all, nil
	})
	gpus = sync.OnceValues(func() (all []*Device, err error) {
		found, err := cuda.Devices()
		for i, be := range found {
			all = append(all, (*Device)(core.NewDevice("cuda:"+strconv.Itoa(i), be, nil)))
		}
		return all, err
	})
)

func open(name string) (*Device, error) {
	d, err := find(strings.ToLower(strings.TrimSpace(name)))
	if err != nil {
		return nil, err
	}
	return d, d.core().Start()
}

func find(name string) (*Device, error) {
	kind, digits, numbered := strings.Cut(name, ":")
	n, err := strconv.ParseUint(digits, 10, 31)
	switch {
	case numbered && err != nil:
	case kind == "cuda":
		return nth(gpus, int(n))
	case kind == "emu":
		return nth(emus, int(n))
	case name == "cpu":
		return cpu(), nil
	case name == "auto":
		if d, err := nth(gpus, 0); !isNoGPU(err) {
			return d, err
		}
		return cpu(), nil
	}
	return nil, errs.New(ErrArgument, `no device has such a name; use "auto", "cuda", "cuda:N", "cpu", "emu" or "emu:N"`)
}

func nth(list func() ([]*Device, error), n int) (*Device, error) {
	all, err := list()
	if err != nil {
		return nil, err
	}
	if n >= len(all) {
		return nil, errs.New(ErrNoDevice, "there is no GPU %d: there are %d, numbered from 0", n, len(all))
	}
	return all[n], nil
}
