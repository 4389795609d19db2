package core

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/elem"
)

// A kernel reports an error through two hidden arguments: the address of its stream's errorSlot, and its launch's ID.
// A thread that fails does this, and so a launch writes at most one record, and one that does not fail touches nothing:
//
//	if atomicExch(&slot.failed, launch) == launch { return }
//	q := slot.queue
//	if q.written >= q.limit { q.dropped = launch; return }
//	q.records[q.written&q.mask] = errorRecord{launch, payload}
//	__threadfence_system(); q.written++
//
// The kernels of a stream run one at a time, so the queue has one writer. It is in mapped host memory, so that the
// host reads it without a copy. Programs commit PTX that follows this layout: it can never change.

// An errorSlot is in device memory, where many threads can try for it quickly.
type errorSlot struct {
	failed uint64 //nolint:unused // kernels keep the ID of the latest launch that failed here
	queue  uint64 // the address of an errorQueue
}

type errorQueue struct {
	written atomic.Uint64
	limit   atomic.Uint64 // the host raises it as it reads
	mask    uint64
	dropped atomic.Uint64 // the ID of the latest launch whose record found no room

	fresh   errorSlot // what a slot starts as; kernels do not read it
	_       [10]uint64
	records [queueRecords]errorRecord
}

const queueRecords, freshOffset = 64, 32

type errorRecord struct {
	launch  uint64
	payload ErrorPayload
}

// ErrorPayload is what a kernel says about its error. It need write only the words that its ErrorSource reads.
type ErrorPayload [15]uint64

// queueMemory is an errorQueue and its slot. It passes from stream to stream, since pinning is slow.
type queueMemory struct {
	backend.Mapping
	slot      uint64
	slotIsSet bool
	read      uint64 // records
	log       atomic.Pointer[errorLog]
}

func (m *queueMemory) queue() *errorQueue { return &elem.FromBytes[errorQueue](m.Host, 1)[0] }

// resetSlot enqueues the copy that points a slot at the queue, with no launch failed.
func (m *queueMemory) resetSlot(st *stream, slot uint64) error {
	from := backend.Side{Addr: m.Addr, Host: m.Host}.Skip(freshOffset)
	return st.dev.be.Copy(st.handle, backend.Transfer{Dst: backend.Side{Addr: slot}, Src: from, Width: elem.Size[errorSlot](), Height: 1})
}

// take returns the new records, and whether any have been dropped since the last call.
func (m *queueMemory) take(d *Device) (records []errorRecord, dropped bool) {
	if lock := d.be.VolatileLock(m.Addr); lock != nil {
		lock.Lock()
		defer lock.Unlock()
	}
	q := m.queue()
	if written := q.written.Load(); written != m.read {
		for ; m.read != written; m.read++ {
			records = append(records, q.records[m.read%queueRecords])
		}
		q.limit.Store(written + queueRecords)
	}
	return records, q.dropped.Load() != 0 && q.dropped.Swap(0) != 0
}

// A queuePool has all the queueMemory of a device.
type queuePool struct {
	mu     sync.Mutex
	idle   []*queueMemory
	byAddr map[uint64]*queueMemory
	pollAt int // see takeIdle
}

// takeIdle returns a queue that no stream has, or nil. A closed stream gives its queue back only when it is polled,
// so all streams are polled each time the number of queues in use has doubled.
func (p *queuePool) takeIdle(d *Device) *queueMemory {
	const leastPoll = 8
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 && len(p.byAddr) >= leastPoll+p.pollAt {
		p.pollAt = 2 * len(p.byAddr) // so that others do not poll meanwhile
		p.mu.Unlock()
		d.poller.pollAll()
		p.mu.Lock()
		p.pollAt = 2 * (len(p.byAddr) - len(p.idle))
	}
	n := len(p.idle) - 1
	if n < 0 {
		return nil
	}
	m := p.idle[n]
	p.idle = p.idle[:n]
	return m
}

func (p *queuePool) take(d *Device) (*queueMemory, error) {
	if m := p.takeIdle(d); m != nil {
		return m, nil
	}
	host, err := d.be.AllocHost(elem.Size[errorQueue](), 0)
	if err != nil {
		return nil, err
	}
	slot, err := d.be.AllocUnpooled(elem.Size[errorSlot]())
	if err != nil {
		d.cache.put(&cachedBlock{size: len(host.Host), onHost: true, giveBack: func() error { return d.be.FreeHost(host) }})
		return nil, err
	}
	d.be.Internal(host.Addr)
	d.be.Internal(slot)
	clear(host.Host)
	m := &queueMemory{Mapping: host, slot: slot}
	q := m.queue()
	q.limit.Store(queueRecords)
	q.mask, q.fresh.queue = queueRecords-1, host.Addr
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byAddr == nil {
		p.byAddr = map[uint64]*queueMemory{}
	}
	p.byAddr[host.Addr] = m
	return m, nil
}

func (p *queuePool) put(m *queueMemory) {
	m.log.Store(nil)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, m)
}

func (p *queuePool) trim(d *Device) (err error) {
	p.mu.Lock()
	idle := p.idle
	p.idle, p.pollAt = nil, 0
	for _, m := range idle {
		delete(p.byAddr, m.Addr)
	}
	p.mu.Unlock()
	for _, m := range idle {
		err = cmp.Or(err, d.be.FreeHost(m.Mapping), d.be.FreeUnpooled(m.slot))
	}
	return err
}

// logAt returns the log that a slot leads to. It serves Go code that is running on a stream of the CPU.
func (d *Device) logAt(slot uint64) *errorLog {
	bytes, _ := d.be.(backend.GoRunner).Bytes(slot, elem.Size[errorSlot]()) // the work holds the slot
	d.queues.mu.Lock()
	defer d.queues.mu.Unlock()
	return d.queues.byAddr[elem.FromBytes[errorSlot](bytes, 1)[0].queue].log.Load()
}
