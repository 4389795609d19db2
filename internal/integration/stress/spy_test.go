package stress

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/core"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// A spy passes calls on to a back end. It counts them, and lets a test act just before one.
type spy struct {
	backend.Device
	calls  atomic.Int64 // all that it sees
	work   atomic.Int64 // those that allocate or enqueue something
	live   atomic.Int64 // allocations and streams
	before atomic.Pointer[func()]
}

// spyOn returns a new device over the back end of dev. When the test ends, it must hold nothing.
func spyOn(t *testing.T, dev *driver.Device) (*driver.Device, *spy) {
	be, leaks := &spy{Device: (*core.Device)(dev).Backend()}, new(core.LeakTracker)
	spied := (*driver.Device)(core.NewDevice(dev.String(), be, leaks))
	require.NoError(t, spied.Stream().Err())
	atStart := be.live.Load()
	t.Cleanup(func() {
		if t.Failed() {
			return
		}
		assert.Empty(t, leaks.Open())
		assert.EventuallyWithT(t, func(t *assert.CollectT) {
			require.NoError(t, devmem.Trim(spied))
			usage := Must(devmem.Usage(spied))
			assert.Equal(t, [2]int{}, [2]int{usage.InUse, usage.Pending}, "in use and pending")
			assert.Equal(t, atStart, be.live.Load(), "allocations and streams")
		}, 20*time.Second, 5*time.Millisecond)
	})
	return spied, be
}

func (p *spy) call() backend.Device {
	p.calls.Add(1)
	if before := p.before.Load(); before != nil {
		(*before)()
	}
	return p.Device
}

func (p *spy) enqueue() backend.Device {
	p.work.Add(1)
	return p.call()
}

// count adds n to what is live, if the call that returned err succeeded.
func (p *spy) count(n int64, err error) error {
	if err == nil {
		p.live.Add(n)
	}
	return err
}

func (p *spy) NewStream(priority int) (backend.Stream, error) {
	s, err := p.enqueue().NewStream(priority)
	return s, p.count(1, err)
}

func (p *spy) Alloc(s backend.Stream, size int) (uint64, error) {
	addr, err := p.enqueue().Alloc(s, size)
	return addr, p.count(1, err)
}

func (p *spy) AllocUnpooled(size int) (uint64, error) {
	addr, err := p.enqueue().AllocUnpooled(size)
	return addr, p.count(1, err)
}

func (p *spy) AllocManaged(size int) (backend.Mapping, error) {
	m, err := p.enqueue().AllocManaged(size)
	return m, p.count(1, err)
}

func (p *spy) AllocHost(size int, flags backend.PinFlags) (backend.Mapping, error) {
	m, err := p.enqueue().AllocHost(size, flags)
	return m, p.count(1, err)
}

func (p *spy) Register(b []byte, flags backend.PinFlags) (backend.Mapping, error) {
	m, err := p.enqueue().Register(b, flags)
	return m, p.count(1, err)
}

func (p *spy) DestroyStream(s backend.Stream) error     { return p.count(-1, p.call().DestroyStream(s)) }
func (p *spy) Free(s backend.Stream, addr uint64) error { return p.count(-1, p.call().Free(s, addr)) }
func (p *spy) FreeUnpooled(addr uint64) error           { return p.count(-1, p.call().FreeUnpooled(addr)) }
func (p *spy) FreeHost(m backend.Mapping) error         { return p.count(-1, p.call().FreeHost(m)) }
func (p *spy) Unregister(m backend.Mapping) error       { return p.count(-1, p.call().Unregister(m)) }

func (p *spy) Zero(s backend.Stream, addr uint64, size int) error {
	return p.enqueue().Zero(s, addr, size)
}
func (p *spy) Copy(s backend.Stream, t backend.Transfer) error  { return p.enqueue().Copy(s, t) }
func (p *spy) Launch(s backend.Stream, l *backend.Launch) error { return p.enqueue().Launch(s, l) }
func (p *spy) LaunchGraph(g backend.Graph, s backend.Stream) error {
	return p.enqueue().LaunchGraph(g, s)
}
func (p *spy) HostFunc(s backend.Stream, f func()) error    { return p.enqueue().HostFunc(s, f) }
func (p *spy) Wait(s backend.Stream, e backend.Event) error { return p.enqueue().Wait(s, e) }
func (p *spy) Enter(f func() error) error                   { return p.enqueue().Enter(f) }
func (p *spy) Run(s backend.Stream, f func()) error         { return p.enqueue().(backend.GoRunner).Run(s, f) }

func (p *spy) Prefetch(s backend.Stream, addr uint64, size int, toHost bool) error {
	return p.enqueue().Prefetch(s, addr, size, toHost)
}

func (p *spy) Record(e backend.Event, s backend.Stream) error      { return p.call().Record(e, s) }
func (p *spy) SyncStream(s backend.Stream, w backend.Waiter) error { return p.call().SyncStream(s, w) }
func (p *spy) SyncEvent(e backend.Event, w backend.Waiter) error   { return p.call().SyncEvent(e, w) }
func (p *spy) CaptureID(s backend.Stream) (uint64, error)          { return p.call().CaptureID(s) }

func (p *spy) StreamDone(s backend.Stream, w backend.Waiter) (bool, error) {
	return p.call().StreamDone(s, w)
}
func (p *spy) EventDone(e backend.Event, w backend.Waiter) (bool, error) {
	return p.call().EventDone(e, w)
}
func (p *spy) Bytes(addr uint64, size int) ([]byte, error) {
	return p.call().(backend.GoRunner).Bytes(addr, size)
}
