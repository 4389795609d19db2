package core

import (
	"cmp"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// upload copies from pageable memory. It returns once that has been read, which may be before the stream gets there.
func (st *stream) upload(t backend.Transfer) error { return st.copyPageable(t, true) }

// download copies to pageable memory, and returns when the data is there.
func (st *stream) download(t backend.Transfer) error { return st.copyPageable(t, false) }

func (st *stream) copyPageable(t backend.Transfer, upload bool) error {
	pool := &st.dev.staging
	switch size := t.Width * t.Height; {
	case t.Dst.Host != nil && t.Src.Host != nil: // with pinned memory on the other side, staging would only add a copy
		return st.copyUnstaged(t, upload)
	case size <= smallCopyBytes:
		return st.copySmall(t, upload)
	case !st.gainsFromStaging(upload):
		return st.copyUnstaged(t, upload)
	case size < min(hostBoundBytes, pool.slabBytes) && pool.quiet():
		// It has ended before a helper could wake. Only the copies that follow it at once gain from those.
		defer pool.noteEnd()
		return st.copySmall(t, upload)
	}
	pieces := splitBySize(t, st.dev.PieceBytes(t.Width*t.Height))
	return runPipeline(st, pieces, upload, func(p piece, b *stagingBuffer) error {
		if b == nil {
			return st.copyUnstaged(p.Transfer, upload)
		}
		in, out := through(p.Transfer, b.Side)
		if upload {
			return b.enqueue(st, out)
		}
		return b.enqueue(st, in)
	})
}

// gainsFromStaging is for a large copy. The CPU reads pageable memory itself, and stages only so as not to wait.
func (st *stream) gainsFromStaging(upload bool) bool {
	if !st.dev.RunsGo() {
		return true
	}
	idle, _ := st.dev.be.StreamDone(st.handle, backend.Probe)
	return upload && !idle
}

// copySmall is a pipeline of one piece, without helpers.
func (st *stream) copySmall(t backend.Transfer, upload bool) error {
	if upload {
		return st.uploadSmall(t)
	}
	return st.downloadSmall(t)
}

func (st *stream) uploadSmall(t backend.Transfer) error {
	if tried, err := st.uploadInBatch(t); tried {
		return err
	}
	b, err := st.dev.staging.take(st, t.Width*t.Height, 0)
	if err != nil {
		return err
	} else if b == nil {
		return st.copyUnstaged(t, true)
	}
	defer st.dev.staging.put(b)
	in, out := through(t, b.Side)
	copyOnHost(in)
	return b.enqueue(st, out)
}

// downloadSmall is uploadSmall's inverse. Its buffer needs an event only if the wait is cut short.
func (st *stream) downloadSmall(t backend.Transfer) error {
	b, err := st.dev.staging.take(st, t.Width*t.Height, 0)
	if err != nil {
		return err
	} else if b == nil {
		return st.copyUnstaged(t, false)
	}
	defer st.dev.staging.put(b)
	in, out := through(t, b.Side)
	if err = st.copy(in); err == nil {
		hostmem.Prefetch(t.Dst.Host, t.Dst.Pitch, t.Width, t.Height) // while the bus is at work
		err = st.sync(st.ctx, backend.Program)
	}
	if err != nil {
		return cmp.Or(err, b.follow(st))
	}
	copyOnHost(out)
	return nil
}

func copyOnHost(t backend.Transfer) {
	hostmem.Copy(t.Dst.Host, t.Dst.Pitch, t.Src.Host, t.Src.Pitch, t.Width, t.Height)
}
