package cuda

import (
	"unsafe"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/backend"
)

func (d *device) Launch(s backend.Stream, l *backend.Launch) error {
	if l.Cluster[0] != 0 || l.Cooperative || !d.findsContext(uintptr(s)) {
		return d.launchInContext(s, l)
	}
	// This is callOn, without the closures, which are a measurable part of a launch.
	r := cu.LaunchKernel(cu.Function(l.Function), uint32(l.Grid[0]), uint32(l.Grid[1]), uint32(l.Grid[2]),
		uint32(l.Block[0]), uint32(l.Block[1]), uint32(l.Block[2]), uint32(l.SharedBytes), cu.Stream(s), pointAtParams(l), nil)
	switch {
	case r == cu.Success:
		return nil
	case wantsContext(r):
		return d.retried(d.launchInContext(s, l))
	}
	return d.check("cuLaunchKernel", r)
}

func (d *device) launchInContext(s backend.Stream, l *backend.Launch) error {
	f, params := cu.Function(l.Function), pointAtParams(l)
	gx, gy, gz := uint32(l.Grid[0]), uint32(l.Grid[1]), uint32(l.Grid[2])
	bx, by, bz := uint32(l.Block[0]), uint32(l.Block[1]), uint32(l.Block[2])
	shared := uint32(l.SharedBytes)
	switch {
	case l.Cluster[0] != 0:
		return d.launchClusters(l, params, cu.LaunchConfig{
			GridDimX: gx, GridDimY: gy, GridDimZ: gz, BlockDimX: bx, BlockDimY: by, BlockDimZ: bz, SharedMemBytes: shared, HStream: cu.Stream(s),
		})
	case l.Cooperative:
		return d.call("cuLaunchCooperativeKernel", func() cu.Result {
			return cu.LaunchCooperativeKernel(f, gx, gy, gz, bx, by, bz, shared, cu.Stream(s), params)
		})
	}
	return d.call("cuLaunchKernel", func() cu.Result {
		return cu.LaunchKernel(f, gx, gy, gz, bx, by, bz, shared, cu.Stream(s), params, nil)
	})
}

// pointAtParams returns the array of addresses, one for each parameter, that the driver takes.
func pointAtParams(l *backend.Launch) *unsafe.Pointer {
	layout := l.Layout
	if len(l.Scratch) < len(layout) {
		l.Scratch = make([]uintptr, len(layout))
	}
	addresses, base := l.Scratch[:len(layout)], uintptr(unsafe.Pointer(unsafe.SliceData(l.Params)))
	for i := range layout {
		addresses[i] = base + uintptr(layout[i].Offset)
	}
	return (*unsafe.Pointer)(unsafe.Pointer(unsafe.SliceData(l.Scratch)))
}

func (d *device) launchClusters(l *backend.Launch, params *unsafe.Pointer, config cu.LaunchConfig) error {
	const portableBlocks = 8
	f := cu.Function(l.Function)
	if l.Cluster[0]*l.Cluster[1]*l.Cluster[2] > portableBlocks {
		if err := d.setAttribute(f, cu.FuncAttributeNonPortableClusterSizeAllowed, 1); err != nil {
			return err
		}
	}
	c := takeCallArgs()
	defer callArgsPool.Put(c)
	c.launch = config
	c.launch.Attrs, c.launch.NumAttrs = &c.attributes[0], 1
	c.attributes[0].Id, c.attributes[1].Id = cu.LaunchAttributeClusterDimension, cu.LaunchAttributeCooperative
	size := c.attributes[0].Value.ClusterDim()
	size.X, size.Y, size.Z = uint32(l.Cluster[0]), uint32(l.Cluster[1]), uint32(l.Cluster[2])
	if l.Cooperative {
		*c.attributes[1].Value.Cooperative() = 1
		c.launch.NumAttrs++
	}
	return d.call("cuLaunchKernelEx", func() cu.Result { return cu.LaunchKernelEx(&c.launch, f, params, nil) })
}
