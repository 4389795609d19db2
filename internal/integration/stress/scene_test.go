package stress

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/internal/unwrap"
	"github.com/purecuda/purecuda/nccl"
)

// A rig is what the scenes on one device share.
type rig struct {
	dev   *driver.Device
	spy   *spy
	setup *driver.Stream       // fills and reads their memory
	table *devmem.Buffer[word] // the numbers from 0 to 15, which nothing changes or frees
	comm  *nccl.Comm           // of one rank; kept while it works, since a real one is slow to make
}

func newRig(t *testing.T, dev *driver.Device) *rig {
	r := new(rig)
	r.dev, r.spy = spyOn(t, dev)
	r.setup = Stream(t, r.dev)
	r.table = Upload(t, r.setup, Ramp(0, 16))
	t.Cleanup(func() { _ = r.comm.Close() }) // it may be nil, closed or aborted
	return r
}

// A scene is one call with good arguments, which share no memory with each other or with any other scene.
// Two scenes with the same name and seed are alike.
type scene struct {
	*rig
	t      *testing.T
	name   string
	choice *rand.Rand // of the kinds of stream and memory
	// fate says what is to be freed, closed or cancelled during the call. If it is nil, nothing is.
	fate *rand.Rand

	ctx    context.Context
	s      *driver.Stream
	marker *devmem.Buffer[word] // used by each stream of the scene, so that their work can be awaited once they are closed

	owned    []*owned
	memory   []*memory
	slices   []*hostSlice
	usesComm bool
}

// An owned is something of a scene that can be freed, closed or cancelled.
type owned struct {
	value   any
	release func() error
	victim  bool  // it is released during the call
	err     error // from that
}

// A memory is a scene's device or pinned memory, or a Mirror.
type memory struct {
	before []word
	read   func() ([]word, error)
}

// A hostSlice is a plain slice that the call is given. It is overwritten as soon as the call returns.
type hostSlice struct{ data, before, atReturn []word }

const overwritten = 0xdeadbeef

func (r *rig) newScene(t *testing.T, name string, seed uint64, fate *rand.Rand) *scene {
	sc := &scene{rig: r, t: t, name: name, choice: rand.New(rand.NewPCG(seed, 0)), fate: fate}
	ctx, cancel := context.WithCancel(t.Context())
	sc.ctx, sc.marker = ctx, Must(devmem.AllocUninit[word](r.setup, 1))
	sc.add(ctx, func() error { cancel(); return nil })
	return sc
}

func (sc *scene) add(value any, release func() error) {
	sc.owned = append(sc.owned, &owned{value: value, release: release, victim: sc.fate != nil && sc.fate.IntN(2) == 0})
}

// own makes v, which has a Free or a Close, the scene's.
func own[T any](sc *scene, v T) T {
	sc.add(v, func() error { return release(v, nil) })
	return v
}

// helper is own for what is never a victim.
func helper[T any](sc *scene, v T) T {
	own(sc, v)
	sc.owned[len(sc.owned)-1].victim = false
	return v
}

// observe lets the scene read x, which its latest owned holds. Half of the victims are kept readable by a graph
// that copies them. The others really go, so that a use after the free shows.
func (sc *scene) observe(x devmem.Span[word], contents []word) {
	read := func() ([]word, error) {
		got := make([]word, x.Len())
		return got, devmem.Copy(sc.setup, devmem.HostOf(got), x)
	}
	if sc.owned[len(sc.owned)-1].victim && sc.fate.IntN(2) == 0 {
		copied := helper(sc, Must(devmem.AllocUninit[word](sc.setup, x.Len())))
		g := helper(sc, Must(sc.dev.Capture(func(s *driver.Stream) error { return devmem.Copy(s, copied, x) })))
		read = func() ([]word, error) {
			require.NoError(sc.t, g.Launch(sc.setup))
			return copied.Download(sc.setup)
		}
	}
	sc.memory = append(sc.memory, &memory{contents, read})
}

// numbers returns n that no other memory of the scene has.
func (sc *scene) numbers(n int) []word { return Ramp(1000*(1+len(sc.memory)+len(sc.slices)), n) }

func (sc *scene) buffer(contents []word, alloc func(*driver.Stream, int) (*devmem.Buffer[word], error)) *devmem.Buffer[word] {
	b := own(sc, Must(alloc(sc.setup, len(contents))))
	require.NoError(sc.t, b.CopyFrom(sc.setup, contents))
	sc.observe(b, contents)
	return b
}

func (sc *scene) plainBuffer(n int) *devmem.Buffer[word] {
	return sc.buffer(sc.numbers(n), devmem.Alloc[word])
}

func (sc *scene) pinned(contents []word) *devmem.Pinned[word] {
	p := own(sc, Must(devmem.AllocPinned[word](sc.dev, len(contents), devmem.Mapped)))
	copy(Must(p.Host(sc.ctx)), contents)
	sc.observe(p, contents)
	return p
}

// mirror returns one that is current on the host, or on the device alone.
func (sc *scene) mirror(contents []word) *devmem.Mirror[word] {
	m := own(sc, Must(devmem.NewMirror(slices.Clone(contents))))
	if sc.choice.IntN(2) == 0 {
		Must(m.Write(sc.setup))
	}
	sc.memory = append(sc.memory, &memory{contents, m.ReadHost})
	return m
}

// mem returns device memory of any kind.
func (sc *scene) mem(contents []word) devmem.Slice[word] {
	switch sc.choice.IntN(12) {
	case 0:
		return sc.buffer(contents, devmem.AllocManaged[word]).Slice()
	case 1, 2:
		return sc.pinned(contents).Mapped()
	case 3, 4:
		return Must(sc.mirror(contents).Write(sc.setup))
	}
	return sc.buffer(contents, devmem.Alloc[word]).Slice()
}

func (sc *scene) host(contents []word) []word {
	sc.slices = append(sc.slices, &hostSlice{data: slices.Clone(contents), before: contents})
	return sc.slices[len(sc.slices)-1].data
}

// span returns plain, pinned or device memory.
func (sc *scene) span(contents []word) devmem.Span[word] {
	switch sc.choice.IntN(3) {
	case 0:
		return devmem.HostOf(sc.host(contents))
	case 1:
		return sc.pinned(contents)
	}
	return sc.mem(contents)
}

func (sc *scene) mark(s *driver.Stream) error {
	cfg := driver.LaunchConfig{Uses: []driver.Arg{sc.marker}} // it launches nothing, and unlike Do it can be captured anywhere
	return Kernel(sc.dev, "nothing").Launch(s, cfg)
}

// inRun calls f with sc.s set to the stream of a Run, and returns the Run's error.
func (sc *scene) inRun(f func()) error {
	return sc.dev.Run(sc.ctx, func(s *driver.Stream) error {
		sc.s = own(sc, s)
		require.NoError(sc.t, sc.mark(s))
		f()
		return nil
	})
}

// onStream is inRun for any kind of stream.
func (sc *scene) onStream(f func()) error {
	kind := sc.choice.IntN(4)
	if kind < 2 || strings.Contains(sc.name, ".Make") {
		return sc.inRun(f)
	}
	sc.s = Must(sc.dev.NewStream())
	require.NoError(sc.t, sc.mark(sc.s))
	if kind == 2 {
		sc.s = Must(sc.dev.BorrowStream(helper(sc, sc.s).Handle()))
	}
	own(sc, sc.s)
	f()
	return nil
}

// An outcome is what a call returned.
type outcome struct {
	canFail bool // it has a way to report an error
	err     error
	values  []any // those that do not depend on addresses or on timing
}

// invoke makes the call, and whatever further calls it takes to get its results. It frees or closes those.
func (sc *scene) invoke(f reflect.Value, args []reflect.Value) (o outcome) {
	results := f.Call(args)
	for _, h := range sc.slices {
		h.atReturn = slices.Clone(h.data)
		for i := range h.data {
			h.data[i] = overwritten
		}
	}
	for _, result := range results {
		o.note(result)
	}
	if strings.Contains(sc.name, ".Make") {
		o.note(results[0].MethodByName("Err").Call(nil)[0])
	}
	if download := newMemoryOf(sc.name, results); o.err == nil && download.IsValid() {
		o.note(download.Call([]reflect.Value{reflect.ValueOf(sc.setup)})[0])
	}
	for _, result := range results {
		switch v := result.Interface().(type) {
		case interface{ Free() error }, interface{ Close() error }:
			_ = release(v, nil) // it may be nil, or what a device never closes
		case []*nccl.Comm:
			for _, comm := range v {
				require.NoError(sc.t, comm.Close())
			}
		}
	}
	if varyingResults[sc.name] {
		o.values = nil
	}
	return o
}

// newMemoryOf returns the Download method of the memory that a call has allocated and initialised, if any.
func newMemoryOf(name string, results []reflect.Value) reflect.Value {
	if name == "devmem.Upload" || !strings.Contains(name, ".Allocation") && (strings.Contains(name, ".Alloc") || strings.Contains(name, ".Make")) && !strings.HasSuffix(name, "Uninit") {
		return results[0].MethodByName("Download")
	}
	return reflect.Value{}
}

func (o *outcome) note(result reflect.Value) {
	if result.Type() == reflect.TypeFor[error]() {
		o.canFail = true
		o.err, _ = result.Interface().(error)
		return
	}
	if result.Kind() == reflect.Func && result.Type().CanSeq2() {
		for key, value := range result.Seq2() {
			o.note(key)
			o.note(value)
		}
	}
	switch v := result.Interface().(type) {
	case driver.Args: // for a kernel without parameters
		o.canFail, o.err = true, v.Launch(One)
	case []word:
		if len(v) > 0 {
			o.values = append(o.values, v)
		}
	case word, int32, int, bool, []int, []string:
		o.values = append(o.values, v)
	}
}

// end waits for the scene's work, frees all that it has, and returns what its memory held and then what its plain
// slices held when the call returned. An entry is nil for memory that can no longer be read.
func (sc *scene) end() (contents [][]word) {
	require.NoError(sc.t, core.WaitForUsers((*core.Stream)(sc.setup), unwrap.Mem(sc.marker).Mem.Alloc()))
	require.NoError(sc.t, sc.setup.Sync())
	aborted := sc.usesComm && errors.Is(sc.comm.Err(), nccl.ErrAborted) // which leaves dst undefined
	for _, m := range sc.memory {
		got, err := m.read()
		if aborted || errors.Is(err, devmem.ErrFreed) || errors.Is(err, nccl.ErrAborted) {
			got, err = nil, nil
		}
		require.NoError(sc.t, err)
		contents = append(contents, slices.Clone(got))
	}
	for _, h := range sc.slices {
		require.Equal(sc.t, slices.Repeat([]word{overwritten}, len(h.data)), h.data, "a slice was written after the call had returned")
		contents = append(contents, h.atReturn)
	}
	for _, o := range slices.Backward(sc.owned) {
		if o.value != any(sc.comm) {
			_ = o.release() // it may have been released before; the rig finds what is left
		}
	}
	require.NoError(sc.t, sc.marker.Free())
	return contents
}

// before returns what end would if nothing had been written.
func (sc *scene) before() (contents [][]word) {
	for _, m := range sc.memory {
		contents = append(contents, m.before)
	}
	for _, h := range sc.slices {
		contents = append(contents, h.before)
	}
	return contents
}

// agree reports whether all that could be read both times is equal.
func agree(got, want [][]word) bool {
	return slices.EqualFunc(got, want, func(got, want []word) bool { return got == nil || want == nil || slices.Equal(got, want) })
}
