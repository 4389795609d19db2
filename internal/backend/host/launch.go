package host

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/byteset"
	"github.com/purecuda/purecuda/internal/ptx/interp"
)

// A kernelLaunch is what a work that runs a kernel gives the interpreter.
type kernelLaunch struct {
	function *function
	launch   interp.Launch
}

func (d *Device) Launch(handle backend.Stream, l *backend.Launch) error {
	return d.call(d.with(handle, func(s *stream) error {
		f, err := lookup(d.functions, l.Function, "a kernel")
		if err != nil {
			return err
		}
		launch := interp.Launch{
			Grid: l.Grid, Block: l.Block, SharedBytes: l.SharedBytes, Cooperative: l.Cooperative, Params: bytes.Clone(l.Params),
			Memory: kernelMemory{d}, Checked: d.emulated, Footprint: d.emulated, StepLimit: d.StepLimit,
			Strict: f.strict, AllowRaces: f.allowRaces,
		}
		w := &work{what: f.what, needs: d.pointedTo(l.Params), kernel: &kernelLaunch{f, launch}}
		w.run = func() ([]access, *backend.Error) { return d.runKernel(w, f, w.kernel.launch) }
		s.submit(w)
		return nil
	}))
}

// pointedTo returns the regions that parameters seem to point into.
func (d *Device) pointedTo(params []byte) (found []*region) {
	for ; len(params) >= 8; params = params[8:] {
		if r := d.memory.find(binary.LittleEndian.Uint64(params)); r != nil {
			found = append(found, r)
		}
	}
	return found
}

func (d *Device) runKernel(w *work, f *function, l interp.Launch) (touched []access, _ *backend.Error) {
	var printed bytes.Buffer
	l.Stdout = &printed
	footprint, err := f.kernel.Run(&l)
	if printed.Len() > 0 {
		_, _ = d.Stdout.Write(printed.Bytes()) // as with printf, nobody is told
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.launched[f.name] = true
	if err != nil {
		return nil, d.kernelFault(w, err, printed.Bytes())
	}
	for _, base := range slices.Sorted(maps.Keys(footprint)) {
		r, t := d.memory.find(base), footprint[base]
		if r == nil {
			continue
		}
		for kind, set := range [...]*byteset.Set{reads: &t.Read, writes: &t.Written, updates: &t.Atomic} {
			touched = append(touched, access{region: r, kind: accessKind(kind), bytes: set, end: r.size})
		}
	}
	if d.followsUninit.Load() {
		noteWrites(w, touched, l.Strict)
	}
	return touched, nil
}

var faultCodes = map[interp.FaultKind]int{
	interp.IllegalAddress: backend.IllegalAddress,
	interp.Misaligned:     backend.MisalignedAddress,
	interp.Assert:         backend.Assert,
	interp.StepLimit:      backend.LaunchTimeout,
}

func (d *Device) kernelFault(w *work, err error, printed []byte) *backend.Error {
	code, memory := backend.LaunchFailed, ""
	if fault := (*interp.Fault)(nil); errors.As(err, &fault) {
		code, memory = cmp.Or(faultCodes[fault.Kind], code), d.describeFaulty(fault)
	}
	failed := failure(code, "%v%s", err, memory)
	// A failed check often prints its numbers just before.
	if printed = bytes.TrimSpace(printed); len(printed) > 0 {
		failed.Detail += "; it last printed: " + string(printed[bytes.LastIndexByte(printed, '\n')+1:])
	}
	if w.from != nil {
		failed.Detail += "; the launch came from " + w.from.String()
	}
	return failed
}

// kernelMemory is the memory that a device's kernels reach.
type kernelMemory struct{ *Device }

func (m kernelMemory) Find(addr uint64) (interp.Region, error) {
	m.mu.Lock()
	r, err := m.locate(addr)
	m.mu.Unlock()
	if err != nil {
		return interp.Region{}, err
	}
	return r.forKernel(), nil
}

func (r *region) forKernel() interp.Region {
	return interp.Region{Base: r.base, Data: r.bytes(), Name: r.noun, Uninit: r.uninitMap(), Internal: r.internal, ErrorSlot: r.isErrorSlot()}
}
