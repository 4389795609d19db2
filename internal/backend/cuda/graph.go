package cuda

import (
	"unsafe"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/backend"
)

func (d *device) BeginCapture(s backend.Stream) error {
	// Any other mode ties the capture to a thread, and makes other goroutines' allocations fail meanwhile.
	err := d.call("cuStreamBeginCapture_v2", func() cu.Result { return cu.StreamBeginCaptureV2(cu.Stream(s), cu.StreamCaptureModeRelaxed) })
	if err == nil {
		d.captures.Add(1)
	}
	return err
}

// endCapture gives the captured graph to use, and then destroys it.
func (d *device) endCapture(s backend.Stream, use func(cu.Graph) error) error {
	defer d.captures.Add(-1)
	return d.Enter(func() error {
		var g cu.Graph
		if err := d.check("cuStreamEndCapture", cu.StreamEndCapture(cu.Stream(s), &g)); err != nil {
			return err
		}
		defer cu.GraphDestroy(g)
		return use(g)
	})
}

func (d *device) EndCapture(s backend.Stream, reuse backend.Graph) (backend.Graph, error) {
	exec := cu.GraphExec(reuse)
	err := d.endCapture(s, func(g cu.Graph) error {
		var (
			culprit cu.GraphNode
			reason  cu.GraphExecUpdateResult
		)
		if exec != 0 && cu.GraphExecUpdate(exec, g, &culprit, &reason) == cu.Success {
			return nil
		}
		return d.check("cuGraphInstantiateWithFlags", cu.GraphInstantiateWithFlags(&exec, g, 0))
	})
	return backend.Graph(exec), err
}

func (d *device) AbortCapture(s backend.Stream) {
	_ = d.endCapture(s, func(cu.Graph) error { return nil }) // a spoilt capture fails to end, and is over all the same
}

func (d *device) LaunchGraph(g backend.Graph, s backend.Stream) error {
	return d.call("cuGraphLaunch", func() cu.Result { return cu.GraphLaunch(cu.GraphExec(g), cu.Stream(s)) })
}

func (d *device) DestroyGraph(g backend.Graph) error {
	return d.call("cuGraphExecDestroy", func() cu.Result { return cu.GraphExecDestroy(cu.GraphExec(g)) })
}

func (d *device) CaptureID(s backend.Stream) (uint64, error) {
	if cu.Stream(s) <= cu.StreamLegacy { // which cannot capture, and fails to say so while a blocking stream does
		return 0, nil
	}
	c := takeCallArgs()
	defer callArgsPool.Put(c)
	err := d.callOn(uintptr(s), "cuStreamGetCaptureInfo_v2", func() cu.Result {
		return cu.StreamGetCaptureInfoV2(cu.Stream(s), &c.status, &c.id, nil, nil, nil)
	})
	switch {
	case err != nil || c.status == cu.StreamCaptureStatusNone:
		return 0, err
	case c.status == cu.StreamCaptureStatusInvalidated:
		return 0, newError("cuStreamGetCaptureInfo_v2", cu.ErrorStreamCaptureInvalidated)
	}
	return c.id + 1, nil
}

func (d *device) AfterGraph(s backend.Stream, f func()) error {
	// A user object's destructor may not call CUDA.
	return withCallback(func() { go f() }, func(fn cu.HostFn, data unsafe.Pointer) error {
		return d.Enter(func() error {
			var (
				status cu.StreamCaptureStatus
				g      cu.Graph
				object cu.UserObject
			)
			if r := cu.StreamGetCaptureInfoV2(cu.Stream(s), &status, nil, &g, nil, nil); r != cu.Success {
				return d.check("cuStreamGetCaptureInfo_v2", r)
			}
			if r := cu.UserObjectCreate(&object, data, fn, 1, cu.UserObjectNoDestructorSync); r != cu.Success {
				return d.check("cuUserObjectCreate", r)
			}
			defer cu.UserObjectRelease(object, 1)
			return d.check("cuGraphRetainUserObject", cu.GraphRetainUserObject(g, object, 1, 0))
		})
	})
}
