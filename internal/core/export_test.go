package core

// A Census counts the entries of the lists that could grow with the age of a process.
type Census map[string]int

// TakeCensus counts those of a stream, its device and some allocations. It polls nothing.
func TakeCensus(s *Stream, allocs ...*Alloc) Census {
	d := s.st.dev
	c := Census{"allocations": len(d.registry.all()), "streams": len(d.streams.all())}
	d.poller.mu.Lock()
	for st := range d.poller.listed {
		c["polled streams"]++
		c["completions"] += len(st.completions.queue)
	}
	d.poller.mu.Unlock()
	d.queues.mu.Lock()
	c["error queues"] = len(d.queues.byAddr)
	d.queues.mu.Unlock()
	if l := s.st.log.Load(); l != nil {
		l.mu.Lock()
		c["logged errors"] = len(l.entries)
		l.mu.Unlock()
	}
	for _, a := range allocs {
		a.r.mu.Lock()
		c["users"] = max(c["users"], len(a.r.users))
		a.r.mu.Unlock()
	}
	d.watches.mu.Lock()
	defer d.watches.mu.Unlock()
	for _, w := range d.watches.byID {
		c["watches"]++
		c["writers"] = max(c["writers"], len(w.writers))
		c["spoiled parts"] = max(c["spoiled parts"], len(w.spoiled))
	}
	return c
}

// HoldCollections makes the device's garbage collections wait until release.
func (d *Device) HoldCollections() (release func()) {
	d.collector.mu.Lock()
	return d.collector.mu.Unlock
}
