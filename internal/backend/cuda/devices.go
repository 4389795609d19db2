// Package cuda is the back end for real GPUs, over the raw driver API.
//
// It calls the oldest 64-bit version of each symbol that serves, so that old drivers work.
package cuda

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

var family = &backend.Family{Name: "cuda"}

// Devices loads the driver and returns its GPUs, none of them started. The error matches
// errs.NoDriver or errs.NoDevice only if nothing is broken: there is just no driver, or no GPU.
func Devices() ([]backend.Device, error) {
	if err := cu.Load(); errors.Is(err, cu.ErrNotFound) {
		return nil, errs.New(errs.NoDriver, "%w", err)
	} else if err != nil {
		return nil, err
	}
	if r := cu.Init(0); r != cu.Success {
		return nil, initError(r)
	}
	var version, count int32
	err := cmp.Or(check("cuDriverGetVersion", cu.DriverGetVersion(&version)), check("cuDeviceGetCount", cu.DeviceGetCount(&count)))
	if err != nil {
		return nil, err
	}
	all := make([]backend.Device, count)
	for i := range all {
		d := &device{props: backend.Properties{DriverVersion: int(version)}}
		if err := cmp.Or(check("cuDeviceGet", cu.DeviceGet(&d.id, int32(i))), d.describe()); err != nil {
			return nil, errs.In(fmt.Sprintf("GPU %d", i), err)
		}
		all[i] = d
	}
	if count == 0 {
		return nil, initError(cu.ErrorNoDevice)
	}
	return all, nil
}

func initError(r cu.Result) error {
	e := newError("cuInit", r)
	switch r {
	case cu.ErrorStubLibrary:
		e.Detail = cu.Path() + " is the toolkit's stub, not a driver; install NVIDIA's driver, or set $PURECUDA_LIBRARY to its libcuda.so.1"
	case cu.ErrorNoDevice:
		e.Detail = cu.Path() + " finds no GPU; see nvidia-smi and $CUDA_VISIBLE_DEVICES, and give a container its GPUs"
	case cu.ErrorSystemDriverMismatch, cu.ErrorCompatNotSupportedOnDevice:
		e.Detail += "; " + cu.Path() + " does not match the kernel module: restart after a driver update, or set $PURECUDA_LIBRARY to the library that does"
	default:
		e.Detail += "; the library is " + cu.Path()
	}
	return e
}

// describe fills in the device's properties.
func (d *device) describe() error {
	var (
		name  [256]byte
		uuid  cu.UUID
		total uint64
	)
	p := &d.props
	err := cmp.Or(
		check("cuDeviceGetName", cu.DeviceGetName(&name[0], int32(len(name)-1), d.id)),
		check("cuDeviceGetUuid", cu.DeviceGetUuid(&uuid, d.id)),
		check("cuDeviceTotalMem_v2", cu.DeviceTotalMemV2(&total, d.id)))
	text, _, _ := bytes.Cut(name[:], []byte{0})
	// The second version differs from the first only for a MIG instance, where the first names the whole card.
	kind, u := "GPU", uuid.Bytes
	if cu.DeviceGetUuidV2(&uuid, d.id) == cu.Success && uuid.Bytes != u {
		kind, u = "MIG", uuid.Bytes
	}
	p.Name, p.TotalMemory = string(text), int(total)
	p.UUID = fmt.Sprintf("%s-%x-%x-%x-%x-%x", kind, u[:4], u[4:6], u[6:8], u[8:10], u[10:])

	for attribute, field := range map[cu.DeviceAttribute]*int{
		cu.DeviceAttributeComputeCapabilityMajor:           &p.Major,
		cu.DeviceAttributeComputeCapabilityMinor:           &p.Minor,
		cu.DeviceAttributeMultiprocessorCount:              &p.Multiprocessors,
		cu.DeviceAttributeL2CacheSize:                      &p.L2Bytes,
		cu.DeviceAttributeWarpSize:                         &p.WarpSize,
		cu.DeviceAttributeMaxThreadsPerBlock:               &p.MaxThreadsPerBlock,
		cu.DeviceAttributeMaxThreadsPerMultiprocessor:      &p.MaxThreadsPerSM,
		cu.DeviceAttributeMaxBlockDimX:                     &p.MaxBlock[0],
		cu.DeviceAttributeMaxBlockDimY:                     &p.MaxBlock[1],
		cu.DeviceAttributeMaxBlockDimZ:                     &p.MaxBlock[2],
		cu.DeviceAttributeMaxGridDimX:                      &p.MaxGrid[0],
		cu.DeviceAttributeMaxGridDimY:                      &p.MaxGrid[1],
		cu.DeviceAttributeMaxGridDimZ:                      &p.MaxGrid[2],
		cu.DeviceAttributeMaxSharedMemoryPerBlockOptin:     &p.MaxSharedPerBlock,
		cu.DeviceAttributeMaxSharedMemoryPerMultiprocessor: &p.MaxSharedPerSM,
		cu.DeviceAttributeMaxPitch:                         &d.maxPitch,
	} {
		var value int32
		err = cmp.Or(err, check("cuDeviceGetAttribute", cu.DeviceGetAttribute(&value, attribute, d.id)))
		*field = int(value)
	}
	p.MaxSharedPerBlock = max(p.MaxSharedPerBlock, 48<<10) // a device that has no more may give 0
	p.Cooperative, p.Clusters = d.has(cu.DeviceAttributeCooperativeLaunch), d.has(cu.DeviceAttributeClusterLaunch)
	d.pooled, d.demandPaging = d.has(cu.DeviceAttributeMemoryPoolsSupported), d.has(cu.DeviceAttributeConcurrentManagedAccess)
	return err
}

// has reports whether the device has a feature. A driver that does not know the attribute lacks the feature.
func (d *device) has(feature cu.DeviceAttribute) bool {
	var value int32
	return cu.DeviceGetAttribute(&value, feature, d.id) == cu.Success && value != 0
}
