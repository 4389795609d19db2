package host

import "github.com/purecuda/purecuda/internal/backend"

// RunWatched implements backend.AccessWatcher.
func (d *Device) RunWatched(handle backend.Stream, what string, uses []backend.ForeignUse, f func()) error {
	return d.call(d.with(handle, func(s *stream) error {
		w, offsets := &work{what: what}, make([]int, len(uses))
		for i, u := range uses {
			r, offset, err := d.span(u.Addr, u.Size)
			if err != nil {
				return err
			}
			w.needs, offsets[i] = append(w.needs, r), offset
		}
		w.run = func() ([]access, *backend.Error) {
			touched := make([]access, len(uses)) // anew at each launch of a graph, since the history keeps them
			for i, u := range uses {
				if err := d.checkInitialised(w, w.needs[i], offsets[i], u); err != nil {
					return nil, err
				}
				touched[i] = foreignAccess(w.needs[i], offsets[i], u)
			}
			f()
			noteWrites(w, touched, false)
			return touched, nil
		}
		s.submit(w)
		return nil
	}))
}

// checkInitialised is the strict check that w computes with no uninitialised byte of u, which starts at that offset in r.
func (d *Device) checkInitialised(w *work, r *region, offset int, u backend.ForeignUse) *backend.Error {
	if u.Writes || !d.Strict || r.uninitMap() == nil {
		return nil
	}
	for skip, n := range u.Runs {
		if at, found := r.uninit.First(uint64(offset+skip), uint64(n)); found {
			return failure(backend.LaunchFailed, "%s computes with an uninitialised value: byte %d of %s; the call came from %v", w.what, at, r.describe(), w.from)
		}
	}
	return nil
}
