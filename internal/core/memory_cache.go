package core

import (
	"cmp"
	"container/list"
	"math/bits"
	"slices"
	"sync"
	"time"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// A memoryCache keeps the freed memory that is not the pool's. A driver takes that back only once every running kernel
// has ended, and holds up all streams meanwhile. So it is reused, and given back when the device is idle, at Trim,
// when memory runs out, or when the cache is over its bound.
type memoryCache struct {
	dev       *Device
	releasing sync.Mutex // held while a block is given back

	mu                     sync.Mutex
	byAge                  list.List                // of *cachedBlock, oldest first
	byClass                map[sizeClass]*list.List // of those that can be reused
	hostBytes, deviceBytes int
	watching               bool
}

// A cachedBlock is an allocation that no work uses any more.
type cachedBlock struct {
	backend.Mapping
	size     int
	onHost   bool
	use      blockUse // zero if take is not to return it
	giveBack func() error

	inAge, inClass *list.Element
}

// A blockUse says what a block was allocated as. A block is reused only for the same.
type blockUse struct {
	reusable bool
	kind     Kind
	flags    backend.PinFlags
}

// A sizeClass is blocks of one use whose sizes agree in their three leading bits.
type sizeClass struct {
	use   blockUse
	index int
}

func classOfSize(use blockUse, size int) sizeClass {
	shift := max(bits.Len(uint(size))-3, 0)
	return sizeClass{use, 4*shift + size>>shift}
}

// put takes over a block. Where giving it back holds nothing up, that is done at once.
func (c *memoryCache) put(b *cachedBlock) {
	if !c.dev.traits.StallsStreams {
		_ = b.giveBack() // nobody is left to tell; a fault will show in the next call
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	b.inAge = c.byAge.PushBack(b)
	*c.bytes(b) += b.size
	if b.use.reusable {
		class := classOfSize(b.use, b.size)
		if c.byClass[class] == nil {
			c.byClass[class] = list.New()
		}
		b.inClass = c.byClass[class].PushFront(b)
	}
	if !c.watching {
		c.watching = true
		go c.watch()
	}
}

func (c *memoryCache) bytes(b *cachedBlock) *int {
	if b.onHost {
		return &c.hostBytes
	}
	return &c.deviceBytes
}

func (c *memoryCache) remove(b *cachedBlock) {
	c.byAge.Remove(b.inAge)
	if b.inClass != nil {
		c.byClass[classOfSize(b.use, b.size)].Remove(b.inClass)
	}
	b.inAge, b.inClass = nil, nil
	*c.bytes(b) -= b.size
}

// take returns a block of at least size bytes, and at most half as many again, or nil.
func (c *memoryCache) take(use blockUse, size int) *cachedBlock {
	const mostTried = 8
	c.mu.Lock()
	defer c.mu.Unlock()
	class := classOfSize(use, size)
	for range 2 {
		if blocks := c.byClass[class]; blocks != nil {
			for e, tried := blocks.Front(), 0; e != nil && tried < mostTried; e, tried = e.Next(), tried+1 {
				if b := e.Value.(*cachedBlock); b.size >= size {
					c.remove(b)
					return b
				}
			}
		}
		class.index++
	}
	return nil
}

// claim takes b out of the cache. If it reports false, b has been given back or is another caller's.
func (c *memoryCache) claim(b *cachedBlock) bool {
	c.mu.Lock()
	cached := b.inAge != nil
	if cached {
		c.remove(b)
	}
	c.mu.Unlock()
	if !cached {
		c.releasing.Lock() // only to wait for a release that is under way
		defer c.releasing.Unlock()
	}
	return cached
}

// releaseOldest gives back the oldest block that is chosen, and reports whether there was one.
func (c *memoryCache) releaseOldest(chosen func(*cachedBlock) bool) (found bool, err error) {
	c.releasing.Lock()
	defer c.releasing.Unlock()
	c.mu.Lock()
	for e := c.byAge.Front(); e != nil; e = e.Next() {
		if b := e.Value.(*cachedBlock); chosen(b) {
			c.remove(b)
			c.mu.Unlock()
			return true, b.giveBack()
		}
	}
	c.mu.Unlock()
	return false, nil
}

func anyBlock(*cachedBlock) bool { return true }

// releaseAll gives back as many blocks as the cache has now.
func (c *memoryCache) releaseAll() (first error) {
	c.mu.Lock()
	n := c.byAge.Len()
	c.mu.Unlock()
	for range n + 1 { // the last waits for a release that is under way
		_, err := c.releaseOldest(anyBlock)
		first = cmp.Or(first, err)
	}
	return first
}

// watch gives blocks back until there are none. A device counts as idle if it was so one tick earlier too.
func (c *memoryCache) watch() {
	const tick, recheck = 50 * time.Millisecond, 500 * time.Microsecond
	for wasIdle := false; c.keepWatching(); {
		time.Sleep(tick)
		c.enforceBound()
		idle := c.dev.idle()
		for more, checked := wasIdle && idle, time.Now(); more && idle; {
			more, _ = c.releaseOldest(anyBlock) // nobody is left to tell
			if time.Since(checked) > recheck {
				idle, checked = c.dev.idle(), time.Now()
			}
		}
		wasIdle = idle
	}
}

func (c *memoryCache) keepWatching() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.watching = c.byAge.Len() > 0
	return c.watching
}

// enforceBound keeps the cache to an eighth of the host's memory and of the device's, and to the device's limit.
func (c *memoryCache) enforceBound() {
	host, device := hostmem.Total()/8, c.dev.props.TotalMemory/8
	if limit := int(c.dev.budget.limit.Load()); limit > 0 {
		device = min(device, limit)
	}
	for {
		c.mu.Lock()
		hostOver, deviceOver := c.hostBytes > host, c.deviceBytes > device
		c.mu.Unlock()
		if !hostOver && !deviceOver {
			return
		}
		_, _ = c.releaseOldest(func(b *cachedBlock) bool { return b.onHost == hostOver }) // nobody is left to tell
	}
}

// busyStreams returns the library's own streams, open or closed, that have work.
func (d *Device) busyStreams() []*stream {
	d.poller.pollAll()
	all := d.poller.streams() // the closed ones are among these
	for _, r := range d.streams.all() {
		all = append(all, r.stream)
	}
	return slices.DeleteFunc(all, func(st *stream) bool {
		if st.borrowed || st.capture != nil {
			return true
		}
		idle, err := st.idle(backend.Probe)
		return idle || err != nil
	})
}

func (d *Device) idle() bool { return len(d.busyStreams()) == 0 }
