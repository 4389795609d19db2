package host

import (
	"fmt"
	"slices"
	"sync"

	"github.com/purecuda/purecuda/internal/base/callsite"
	"github.com/purecuda/purecuda/internal/base/ordered"
	"github.com/purecuda/purecuda/internal/ptx/interp"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// A region is one allocation.
type region struct {
	dev      *Device
	base     uint64
	size     int
	noun     string // such as "device memory"
	from     callsite.Stack
	onHost   bool // it takes none of the device's memory
	pooled   bool
	portable bool  // every device reaches it
	internal bool  // see backend.Memory.Internal
	freeing  *task // the free that is put off, if there is one
	freed    bool
	history  *history // nil until it is first accessed

	once sync.Once
	data []byte // made on first use, so that memory that is never touched costs nothing
}

func (r *region) bytes() []byte {
	r.once.Do(func() {
		r.data = hostmem.Aligned(r.size)
		if r.dev.strict && r.size > 0 {
			r.data[0] = interp.Poison
			hostmem.Repeat(r.data, 1)
		}
	})
	return r.data
}

func (r *region) holds(addr uint64) bool { return addr-r.base < uint64(r.size) }

func (r *region) describe() string {
	text := fmt.Sprintf("the %d bytes of %s at %#x", r.size, r.noun, r.base)
	if r.from != nil {
		text += fmt.Sprintf(" (from %v)", r.from)
	}
	return text
}

// An addressSpace hands out addresses. It leaves wide gaps and goes round all of them before it reuses one,
// so that a stray or stale pointer leads nowhere.
type addressSpace struct {
	live  ordered.Map[*region]
	next  uint64
	freed []*region // the latest, for messages
}

const (
	firstAddress = 1 << 44
	lastAddress  = 1 << 56
	gap          = 1 << 24
)

// place gives r an address that lies skew bytes past a multiple of 256, as the driver's allocations do for 0.
func (a *addressSpace) place(r *region, skew uint64) {
	room := (uint64(r.size) + 2*gap) &^ (gap - 1)
	for {
		if a.next < firstAddress || a.next+room > lastAddress {
			a.next = firstAddress
		}
		start := a.next
		a.next += room
		if before, _ := a.live.Around(a.next - 1); before == nil || before.base+uint64(before.size) < start {
			r.base = start + skew
			a.live.Insert(r.base, r)
			return
		}
	}
}

func (a *addressSpace) remove(r *region) {
	const remembered = 1024
	a.live.Delete(r.base)
	if len(a.freed) == remembered {
		a.freed = a.freed[1:]
	}
	a.freed = append(a.freed, &region{base: r.base, size: r.size, noun: r.noun, from: r.from})
}

// find returns the region that holds addr, or nil.
func (a *addressSpace) find(addr uint64) *region {
	if r, _ := a.live.Around(addr); r != nil && r.holds(addr) {
		return r
	}
	return nil
}

// explain says why no region holds addr.
func (a *addressSpace) explain(addr uint64) string {
	for _, r := range slices.Backward(a.freed) {
		if r.holds(addr) {
			return fmt.Sprintf("it is byte %d of %s, which were freed", addr-r.base, r.describe())
		}
	}
	before, after := a.live.Around(addr)
	if after != nil && after.base-addr < gap/2 {
		return fmt.Sprintf("it is %d bytes before %s", after.base-addr, after.describe())
	}
	if r := before; r != nil && addr-r.base-uint64(r.size) < gap {
		return fmt.Sprintf("it is %d bytes past the end of %s", addr-r.base-uint64(r.size), r.describe())
	}
	return "no allocation is near it"
}
