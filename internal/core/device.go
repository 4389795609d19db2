package core

import (
	"container/list"
	"context"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// A Device is a back end with its bookkeeping.
type Device struct {
	name   string
	be     backend.Device
	props  backend.Properties
	traits backend.Traits

	startMu sync.Mutex
	started atomic.Bool
	own     *Stream // the program's default
	frees   *Stream // for frees whose users have ended; it waits for nothing
	side    *Stream // for work that waits for nothing, such as allocating during a capture

	registry     registry // of memory and graphs
	streams      registry
	poller       poller
	cache        memoryCache
	collector    collector
	queues       queuePool
	watches      watchTable
	spareStreams spareStreams
	leaks        *LeakTracker // nil unless leaks are looked for
	budget       budget
	events       handlePool[backend.Event]
	staging      stagingPool
	counters     deviceCounters
	tracking     atomic.Bool // allocations note where they were made
	blocking     sync.Mutex  // lets one background release at a time occupy a thread
	peers        sync.Map    // *Device to bool: whether this device reaches its memory

	lazyMu      sync.Mutex
	lazyModules map[*LazyModule]*lazyLoad
	lazyKernels atomic.Pointer[kernelSlots]
}

// NewDevice returns a device that starts on first use. leaks may be nil.
func NewDevice(name string, be backend.Device, leaks *LeakTracker) *Device {
	d := &Device{name: name, be: be, props: be.Properties(), traits: be.Traits(), leaks: leaks}
	d.staging = stagingPool{dev: d, slabBytes: d.traits.StageBytes, backlogs: map[*backlog]bool{}}
	d.lazyModules = map[*LazyModule]*lazyLoad{}
	d.cache.dev, d.cache.byClass = d, map[sizeClass]*list.List{}
	d.lazyKernels.Store(new(kernelSlots))
	return d
}

var errNilDevice = errs.New(errs.Argument, "the device is nil or was not returned by driver.Open")

func (d *Device) valid() bool { return d != nil && d.be != nil }

// Start readies the device, if that has not been done. A failed start may be tried again.
func (d *Device) Start() error {
	if !d.valid() {
		return errNilDevice
	}
	if d.started.Load() {
		return nil
	}
	d.startMu.Lock()
	defer d.startMu.Unlock()
	if d.started.Load() {
		return nil
	}
	if err := d.be.Start(); err != nil {
		return err
	}
	for _, s := range []**Stream{&d.own, &d.frees, &d.side} {
		if *s != nil {
			continue
		}
		made, err := d.newStream(context.Background(), 0, untracked)
		if err != nil {
			return err
		}
		made.makePermanent()
		*s = made
	}
	d.started.Store(true)
	return nil
}

// Name returns the name that opens the device.
func (d *Device) Name() string {
	if !d.valid() {
		return "no device"
	}
	return d.name
}

var noProperties backend.Properties

// Properties describes the device. The caller must not change the result.
func (d *Device) Properties() *backend.Properties {
	if !d.valid() {
		return &noProperties
	}
	return &d.props
}

// RunsGo reports whether the device is the CPU, on which [RunGo] works.
func (d *Device) RunsGo() bool { return d.valid() && d.traits.RunsGo }

// Backend returns the device's back end, or nil.
func (d *Device) Backend() backend.Device {
	if d == nil {
		return nil
	}
	return d.be
}

// Stream returns the device's own stream. If the device cannot start, the stream carries the error.
func (d *Device) Stream() *Stream {
	if err := d.Start(); err != nil {
		return &Stream{err: err}
	}
	return d.own
}

func (d *Device) sameFamily(other *Device) bool { return d.traits.Family == other.traits.Family }

// EnablePeer reports whether d's streams can use other's memory directly, and arranges that they can.
func (d *Device) EnablePeer(other *Device) (bool, error) {
	if d == other || !d.sameFamily(other) {
		return d == other, nil
	}
	if known, ok := d.peers.Load(other); ok {
		return known == true, nil
	}
	can, err := d.be.EnablePeer(other.be)
	if err == nil {
		d.peers.Store(other, can)
	}
	return can, err
}
