package interp

import (
	"errors"
	"sync"

	"github.com/purecuda/purecuda/internal/base/byteset"
)

// Region is one allocation of global memory.
type Region struct {
	Base     uint64 // from 1<<44 up to 1<<56
	Data     []byte
	ReadOnly bool
	Name     string // for messages
}

// Memory is the global memory of a device. It is safe for concurrent use.
type Memory interface {
	// Find returns the allocation that holds addr, or says why there is none.
	Find(addr uint64) (Region, error)
}

// Touch is the offsets within one region that a launch accessed.
type Touch struct{ Read, Written, Atomic byteset.Set }

func (t *Touch) set(kind accessKind) *byteset.Set {
	return [...]*byteset.Set{reads: &t.Read, writes: &t.Written, updates: &t.Atomic}[kind]
}

// region is a worker's view of a Region.
type region struct {
	Region
	lock     *sync.Mutex // held for atomic and volatile accesses
	recorded bool        // its accesses go into the footprint
	touch    Touch
	runs     [updates + 1]struct{ start, end uint64 } // of each kind, not yet added to touch
}

// regionLocks serve every launch, since two may update the same memory at once.
// A lock, unlike the host's atomics, works for any size and alignment, and is
// taken once for a whole warp.
var regionLocks [61]struct {
	sync.Mutex
	_ [56]byte // a cache line each
}

// VolatileLock returns the lock that kernels hold for atomic and volatile accesses to the region that starts at base.
func VolatileLock(base uint64) *sync.Mutex { return &regionLocks[base%uint64(len(regionLocks))].Mutex }

func (r *region) holds(addr uint64) bool { return addr-r.Base < uint64(len(r.Data)) }

// record adds bytes to the footprint. Most accesses extend the one before.
func (r *region) record(kind accessKind, start, end uint64) {
	run := &r.runs[kind]
	if start >= run.start && start <= run.end {
		run.end = max(run.end, end)
		return
	}
	r.touch.set(kind).Add(run.start, run.end-run.start)
	run.start, run.end = start, end
}

// regionCache holds the regions that a worker has used in this launch.
type regionCache struct {
	recent [8]*region
	oldest int
	byBase map[uint64]*region
}

func (c *regionCache) find(l *launch, addr uint64) (*region, error) {
	for _, r := range &c.recent {
		if r != nil && r.holds(addr) {
			return r, nil
		}
	}
	found, err := l.findRegion(addr)
	if err != nil {
		return nil, err
	}
	r := c.byBase[found.Base]
	if r == nil {
		r = &region{Region: found, lock: VolatileLock(found.Base)}
		if _, ok := l.kernel.program.constant[r.Base]; ok {
			r.ReadOnly = true
		}
		r.recorded = l.Footprint && r.Base != workspaceAddress
		if c.byBase == nil {
			c.byBase = map[uint64]*region{}
		}
		c.byBase[r.Base] = r
	}
	c.recent[c.oldest], c.oldest = r, (c.oldest+1)%len(c.recent)
	return r, nil
}

func (l *launch) findRegion(addr uint64) (Region, error) {
	switch {
	case addr-workspaceAddress < uint64(len(l.workspace.Data)):
		return l.workspace, nil
	case l.Memory == nil:
		return Region{}, errors.New("the launch has no global memory")
	}
	return l.Memory.Find(addr)
}

// report moves the worker's footprint to the launch's.
func (c *regionCache) report(l *launch) {
	if !l.Footprint {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.touched == nil {
		l.touched = map[uint64]*Touch{}
	}
	for base, r := range c.byBase {
		if !r.recorded {
			continue
		}
		if l.touched[base] == nil {
			l.touched[base] = &Touch{}
		}
		for kind, run := range r.runs {
			all := l.touched[base].set(accessKind(kind))
			all.Add(run.start, run.end-run.start)
			all.Merge(r.touch.set(accessKind(kind)))
		}
		r.touch = Touch{}
		clear(r.runs[:])
	}
}
