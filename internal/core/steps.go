package core

import "slices"

// Begin checks and holds the stream and the memory of a call of several steps, so that neither Close, Free nor the end
// of a lease can stop it half done. The steps take the returned stream, which stands for s until its End.
// On that stream, what was held here counts as open.
func Begin(s *Stream, uses ...Use) (*Stream, error) {
	c, err := begin(s)
	if err != nil {
		return nil, err
	}
	for i := range uses {
		u := &uses[i]
		if u.isFastPath(c.st.dev) && c.acquire(&u.Mem.alloc.owner) {
			continue
		}
		if err = u.Mem.checkUsableOn(c.st.dev, u.Access); err == nil {
			err = c.acquireWindow(&u.Mem)
		}
		if err != nil {
			c.end()
			return nil, u.explain(err)
		}
	}
	c.handle.st, c.handle.steps = c.st, c
	return &c.handle, nil
}

// End ends what Begin began.
func (s *Stream) End() {
	c := s.steps
	s.st, s.steps = nil, nil
	c.end()
}

// holds reports whether the call, which may be nil, or one that it is a step of holds r.
func (c *call) holds(r *resource) bool {
	for ; c != nil; c = c.outer {
		if slices.Contains(c.held, r) {
			return true
		}
	}
	return false
}

// holdsLease is holds for a lease.
func (c *call) holdsLease(l *Lease) bool {
	for ; c != nil; c = c.outer {
		if slices.Contains(c.leases, l) {
			return true
		}
	}
	return false
}

// WithSideStream runs f with a new stream of s's device, for steps that overlap those on s.
// What s holds counts as open on it, and its waits end with the context of s.
func (s *Stream) WithSideStream(f func(*Stream) error) error {
	return s.st.dev.withStream(s.st.ctx, func(side *Stream) error {
		side.steps = s.steps
		return f(side)
	})
}
