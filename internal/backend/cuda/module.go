package cuda

import (
	"cmp"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
	"github.com/purecuda/purecuda/internal/sys/dl"
)

func (d *device) Unload(m backend.Module) error {
	return d.call("cuModuleUnload", func() cu.Result { return cu.ModuleUnload(cu.Module(m)) })
}

func (d *device) KernelNames(m backend.Module) (names []string, err error) {
	err = d.Enter(func() error {
		var count uint32
		if err := d.check("cuModuleGetFunctionCount", cu.ModuleGetFunctionCount(&count, cu.Module(m))); err != nil || count == 0 {
			return err
		}
		functions := make([]cu.Function, count)
		if err := d.check("cuModuleEnumerateFunctions", cu.ModuleEnumerateFunctions(&functions[0], count, cu.Module(m))); err != nil {
			return err
		}
		for _, f := range functions {
			var name *byte
			if err := d.check("cuFuncGetName", cu.FuncGetName(&name, f)); err != nil {
				return err
			}
			names = append(names, dl.GoString(name))
		}
		return nil
	})
	return names, err
}

func (d *device) Params(f backend.Function) (params []syntax.Param, err error) {
	err = d.call("cuFuncGetParamInfo", func() cu.Result {
		var offset, size uint64
		for {
			switch r := cu.FuncGetParamInfo(cu.Function(f), uint64(len(params)), &offset, &size); r {
			case cu.Success:
				params = append(params, syntax.Param{Offset: int(offset), Size: int(size)})
			case cu.ErrorInvalidValue: // the only way to learn the count
				return cu.Success
			default:
				return r
			}
		}
	})
	return params, err
}

func (d *device) Function(m backend.Module, name string) (backend.Function, backend.Attributes, error) {
	var (
		f cu.Function
		a backend.Attributes
	)
	err := d.Enter(func() error {
		err := d.check("cuModuleGetFunction", cu.ModuleGetFunction(&f, cu.Module(m), dl.CString(name)))
		if err != nil {
			return err
		}
		for attribute, field := range map[cu.FunctionAttribute]*int{
			cu.FuncAttributeMaxThreadsPerBlock: &a.MaxThreadsPerBlock,
			cu.FuncAttributeNumRegs:            &a.Registers,
			cu.FuncAttributeSharedSizeBytes:    &a.SharedBytes,
			cu.FuncAttributeLocalSizeBytes:     &a.LocalBytes,
			cu.FuncAttributeConstSizeBytes:     &a.ConstBytes,
		} {
			var value int32
			err = cmp.Or(err, d.check("cuFuncGetAttribute", cu.FuncGetAttribute(&value, attribute, f)))
			*field = int(value)
		}
		return err
	})
	return backend.Function(f), a, err
}

func (d *device) Global(m backend.Module, name string) (addr uint64, size int, err error) {
	var (
		ptr   cu.DevicePtr
		bytes uint64
	)
	err = d.call("cuModuleGetGlobal_v2", func() cu.Result { return cu.ModuleGetGlobalV2(&ptr, &bytes, cu.Module(m), dl.CString(name)) })
	return uint64(ptr), int(bytes), err
}

func (d *device) AllowShared(f backend.Function, bytes int) error {
	return d.setAttribute(cu.Function(f), cu.FuncAttributeMaxDynamicSharedSizeBytes, bytes)
}

func (d *device) setAttribute(f cu.Function, attribute cu.FunctionAttribute, value int) error {
	return d.call("cuFuncSetAttribute", func() cu.Result { return cu.FuncSetAttribute(f, attribute, int32(value)) })
}

func (d *device) Occupancy(f backend.Function, threads, sharedBytes int) (int, error) {
	c := takeCallArgs()
	defer callArgsPool.Put(c)
	err := d.call("cuOccupancyMaxActiveBlocksPerMultiprocessor", func() cu.Result {
		return cu.OccupancyMaxActiveBlocksPerMultiprocessor(&c.count, cu.Function(f), int32(threads), uint64(sharedBytes))
	})
	return int(c.count), err
}
