package core

import (
	"cmp"
	"math"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/core/overlap"
)

// Download runs enqueue, which copies src to dst on the host in any order of elements, and reports the errors
// that spoiled src. If dst is pageable, enqueue waits for the copy and Download returns them.
// If it is pinned, a later Await of dst does. Neither matrix is empty, and the caller holds both.
func Download(s *Stream, dst, src *Matrix, enqueue func() error) error {
	st, err := s.enter()
	if err != nil {
		return err
	}
	defer st.leave()
	return st.withDownloadErrors(dst, src, enqueue)
}

func (st *stream) withDownloadErrors(dst, src *Matrix, enqueue func() error) error {
	ticket := now()
	if err := enqueue(); err != nil {
		return err
	}
	if dst.Mem.IsPageable() {
		return st.downloadErrors(src, ticket)
	}
	p := pinnedDownload{dst.Mem.alloc.r, src.Mem.alloc.r}
	switch rec := st.capture; {
	case rec != nil:
		to, from := dst.layout(), src.layout()
		rec.atLaunch(nil, func(st *stream) { p.passOnErrors(st, to, from, now()) })
	case p.mayHaveErrors(st):
		p.passOnErrors(st, dst.layout(), src.layout(), ticket)
	}
	return nil
}

// downloadErrors returns the errors that spoiled src, for a download that began at ticket and has waited for the stream.
func (st *stream) downloadErrors(src *Matrix, ticket uint64) error {
	from := src.Mem.alloc
	return cmp.Or(from.r.watch.Load().take(src, ticket), st.log.Load().panicAt(ticket), from.pending.take(ticket))
}

// A pinnedDownload is a copy to pinned memory that has been enqueued.
type pinnedDownload struct{ dst, src *resource }

func (p pinnedDownload) mayHaveErrors(st *stream) bool {
	return p.src.watch.Load() != nil || p.dst.watch.Load() != nil || st.log.Load() != nil
}

// passOnErrors arranges that, once the copy has ended, the pinned bytes have the errors of those that they came from.
func (p pinnedDownload) passOnErrors(st *stream, to, from overlap.Layout, ticket uint64) {
	if !p.mayHaveErrors(st) {
		return
	}
	dst, src := p.dst.watched(), p.src.watch.Load()
	src.addRefs(1) // the memory may be freed before its kernel reports
	st.afterWork(backend.Probe, func(bool) {
		defer src.addRefs(-1)
		if src != nil {
			src.update(false)
		}
		tell, err := src.find(from, ticket)
		err = cmp.Or(err, st.log.Load().panicAt(ticket))
		dst.overwrite(to, math.MaxUint64)
		if err != nil {
			dst.table.mu.Lock()
			defer dst.table.mu.Unlock()
			dst.add(&spoiledPart{loggedError: loggedError{err: err}, bytes: to, onTell: tell})
		}
	})
	dst.addWriter(st)
}
