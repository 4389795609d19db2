package host

import "maps"

// One task follows another if they are on one stream, if its stream waited for the other's,
// or if the program saw the other end before it enqueued this one.

// A clock gives, for some streams, the last tick that is waited for. It never changes.
type clock map[*stream]uint64

// A mark is a point in a stream.
type mark struct {
	stream *stream
	tick   uint64
	clock  clock
}

func (s *stream) mark() mark { return mark{s, s.enqueued, s.clock} }

func (m mark) done() bool { return m.stream.done >= m.tick }

// A taskRecord is what is kept of a task for as long as its accesses are remembered.
type taskRecord struct {
	stream     *stream
	tick       uint64
	source     *work
	enqueuedAt uint64 // by machine.now
	observedAt uint64 // 0 until the program has seen it end
}

func (t *task) follows(earlier *taskRecord) bool {
	return earlier.stream == t.stream || t.clock[earlier.stream] >= earlier.tick ||
		earlier.observedAt != 0 && earlier.observedAt < t.enqueuedAt
}

// wait makes the stream's later tasks follow m.
func (s *stream) wait(m mark) {
	if m.stream == s {
		return
	}
	joined := clock{m.stream: m.tick}
	for _, c := range [...]clock{s.clock, m.clock} {
		for other, tick := range c {
			joined[other] = max(joined[other], tick)
		}
	}
	maps.DeleteFunc(joined, func(other *stream, tick uint64) bool {
		return other == s || tick <= other.observed || !s.dev.strict && tick <= other.done
	})
	s.clock = joined
	s.enqueue(&task{after: &m})
}

// observe notes that the program has seen the work before m end.
func (mc *machine) observe(m mark) {
	mc.now++
	m.stream.observe(m.tick, mc.now)
	for s, tick := range m.clock {
		s.observe(tick, mc.now)
	}
}

func (s *stream) observe(tick, now uint64) {
	s.observed = max(s.observed, tick)
	for len(s.unobserved) > 0 && s.unobserved[0].tick <= tick {
		s.unobserved[0].observedAt = now
		s.unobserved[0], s.unobserved = nil, s.unobserved[1:]
	}
}
