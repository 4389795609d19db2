package cuda

import (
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
