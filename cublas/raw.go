package cublas

import (
	"reflect"

	"github.com/purecuda/purecuda/cublas/internal/native"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// Do is [driver.Stream.Do] for any other function of cuBLAS. It calls f with a cublasHandle_t that has s as its stream
// and a workspace, and takes scalars from the host. The memory in uses outlives the work; wrap what is written in [driver.Writes].
//
// f may change the handle's pointer, math and atomics modes and its SM count target, which are put back afterwards.
// It must not keep the handle, nor call this package with s, which would wait for the workspace that f has.
//
// The CPU and emulated GPUs have no handles, so there Do returns [driver.ErrUnsupported] without calling f.
func Do(s *driver.Stream, f func(handle uintptr) error, uses ...driver.Arg) error {
	return core.Result((*core.Stream)(s), "cublas.Do", do((*core.Stream)(s), f, uses))
}

func do(s *core.Stream, f func(handle uintptr) error, uses []driver.Arg) error {
	if f == nil {
		return errs.New(errs.Argument, "the function is nil")
	}
	held, err := core.CollectUses(s, func(args core.Args) {
		for _, memory := range uses {
			if v := reflect.ValueOf(memory); memory == nil || v.Kind() == reflect.Pointer && v.IsNil() {
				args.Fail(errs.New(errs.Argument, "the memory is nil"))
				return
			}
			memory.AddTo(driver.Args(args), driver.Read)
		}
	})
	if err != nil {
		return err
	}
	if s, err = core.Begin(s); err != nil {
		return err
	}
	defer s.End()
	if dev := (*driver.Device)(s.Device()); !usesLibrary(dev) {
		return errs.New(errs.Unsupported, "%v has no cuBLAS handle: only Gemm and GemmBatched run without a GPU", dev)
	}
	return core.Do(s, func(uintptr) error { return native.Do(s, f) }, held)
}

// Symbol returns the address of a function of cuBLAS, for purego.SyscallN or purego.RegisterFunc within [Do].
// The name is the library's, which for many ends in _v2. If there is no such function, the error matches [driver.ErrUnsupported].
func Symbol(name string) (uintptr, error) {
	addr, err := native.Symbol(name)
	return addr, errs.In("cublas.Symbol", err)
}

// Version returns the version of cuBLAS, such as 13, 1 and 0, loading it if need be.
func Version() (major, minor, patch int, err error) {
	v, err := native.Load()
	if err != nil {
		return 0, 0, 0, errs.In("cublas.Version", err)
	}
	major, minor, patch = v.Parts()
	return major, minor, patch, nil
}
