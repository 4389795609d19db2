// Package host is the back end that needs no GPU: the CPU device, and the emulator.
//
// Both give memory virtual addresses, queue work on streams, and run kernels on the interpreter.
// The CPU starts work at once and checks little. The emulator puts work off until somebody waits for it,
// and reports every pair of accesses that nothing orders.
package host

import (
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// Config sets up emulated GPUs. The zero Config is the default.
type Config struct {
	Memory     int       // bytes on each device
	StepLimit  int64     // instructions that a warp may run in one launch
	NoPeers    bool      // the devices cannot reach each other's memory
	Stdout     io.Writer // for what kernels print
	Strict     bool      // every kernel gets the strict checks, and the work of Do takes part in the search for a missing Wait
	AllowRaces []string  // the kernels within which races are not looked for
}

// A machine is the devices that share an address space.
type machine struct {
	Config
	family   backend.Family
	emulated bool // it is the emulator's

	followsUninit atomic.Bool // it is strict, or has loaded a module that is

	serial sync.Mutex // lets the emulator run one task at a time, so that a race is found and does not happen

	mu          sync.Mutex       // guards the rest, and all that belongs to the machine
	now         uint64           // counts the tasks enqueued, and the waits of the host
	busy        map[*stream]bool // those with a queue
	runnable    map[*stream]bool // those of them that are not waiting for a host function
	activations int              // how often a stream has become busy
	oldest      uint64           // see oldestQueued
	oldestUses  int
	memory      addressSpace
	streams     map[backend.Stream]*stream
	events      map[backend.Event]*event
	graphs      map[backend.Graph]*graph
	modules     map[backend.Module]*module
	functions   map[backend.Function]*function
}

func newMachine(name string, emulated bool, c Config) *machine {
	if c.Stdout == nil {
		c.Stdout = os.Stdout
	}
	return &machine{
		Config: c, family: backend.Family{Name: name}, emulated: emulated, busy: map[*stream]bool{}, runnable: map[*stream]bool{},
		streams: map[backend.Stream]*stream{}, events: map[backend.Event]*event{}, graphs: map[backend.Graph]*graph{},
		modules: map[backend.Module]*module{}, functions: map[backend.Function]*function{},
	}
}

// A Device is the CPU or an emulated GPU. It implements backend.Device, which documents its methods.
type Device struct {
	*machine
	name    string
	context uintptr

	used      int // bytes
	pooled    int // those of used that came from Alloc
	peers     map[*Device]bool
	null      *stream // what CUDA calls the legacy null stream
	launched  map[string]bool
	profilers []*profiler

	fault     *backend.Error
	faultSeen bool
	sticky    backend.Sticky
	failIn    int // calls until one is made to fail; 0 for never
}

var lastHandle atomic.Uintptr

// newHandle returns a handle that no other object of any machine has, nor any of CUDA's special streams.
func newHandle() uintptr { return 1<<20 + lastHandle.Add(16) }

func (mc *machine) newDevice(name string) *Device {
	return &Device{machine: mc, name: name, context: newHandle(), peers: map[*Device]bool{}, launched: map[string]bool{}}
}

// NewCPU returns the CPU as a device.
func NewCPU() *Device {
	return newMachine("cpu", false, Config{Memory: hostmem.Total()}).newDevice("cpu")
}

// NewEmulators returns n emulated GPUs that are in one machine.
func NewEmulators(n int, c Config) []*Device {
	if c.Memory == 0 {
		c.Memory = hostmem.Total() / 2
	}
	m := newMachine("emu", true, c)
	m.followsUninit.Store(c.Strict)
	all := make([]*Device, n)
	for i := range all {
		name := "emu"
		if i > 0 {
			name = fmt.Sprintf("emu:%d", i)
		}
		all[i] = m.newDevice(name)
	}
	return all
}

// Name returns "cpu", "emu", or for the emulators after the first, such as "emu:1".
func (d *Device) Name() string { return d.name }

// The limits are those of compute capability 8.0.
const (
	maxThreadsPerBlock = 1024
	maxThreadsPerSM    = 2048
	maxBlocksPerSM     = 32
	maxStaticShared    = 48 << 10
	maxSharedPerBlock  = 163 << 10
	maxSharedPerSM     = 164 << 10
	warpSize           = 32
)

func (d *Device) Properties() backend.Properties {
	name := "purecuda emulated GPU"
	if !d.emulated {
		name = fmt.Sprintf("%s CPU, %d threads", runtime.GOARCH, runtime.GOMAXPROCS(0))
	}
	return backend.Properties{
		Name: name, Major: 8, TotalMemory: d.Memory, Multiprocessors: 8, L2Bytes: 4 << 20, WarpSize: warpSize,
		MaxThreadsPerBlock: maxThreadsPerBlock, MaxThreadsPerSM: maxThreadsPerSM,
		MaxBlock: [3]int{1024, 1024, 64}, MaxGrid: [3]int{1<<31 - 1, 65535, 65535},
		MaxSharedPerBlock: maxSharedPerBlock, MaxSharedPerSM: maxSharedPerSM, Cooperative: true,
	}
}

func (d *Device) Traits() backend.Traits {
	t := backend.Traits{Family: &d.family, Pooled: true, StageBytes: 2 << 20, RunsGo: !d.emulated}
	if d.emulated {
		t.StageBytes = 256 << 10 // small, so that tests of modest size pass through the staging buffers as large copies do
	}
	return t
}

func (d *Device) Start() error     { return nil }
func (d *Device) Context() uintptr { return d.context }

func (d *Device) Enter(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return f()
}

func (d *Device) EnterBatch(b *dl.Batch, add func()) error {
	b.Reset()
	add()
	b.Run()
	return nil
}

// Launched returns the names of the kernels that have run, sorted.
func (d *Device) Launched() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Sorted(maps.Keys(d.launched))
}

func failure(code int, format string, args ...any) *backend.Error {
	return &backend.Error{Code: code, Name: cu.Result(code).String(), Detail: fmt.Sprintf(format, args...)}
}

func needsGPU(what string) error { return failure(backend.NotSupported, "%s needs a real GPU", what) }

// lookup returns what a handle stands for.
func lookup[H ~uintptr, T any](all map[H]*T, handle H, noun string) (*T, error) {
	if found := all[handle]; found != nil {
		return found, nil
	}
	return nil, failure(backend.InvalidHandle, "%#x is not %s of this device, or was destroyed", uintptr(handle), noun)
}
