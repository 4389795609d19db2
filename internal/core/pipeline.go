package core

import (
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

const (
	smallCopyBytes  = 64 << 10  // up to here a copy needs no pipeline
	hostBoundBytes  = 512 << 10 // up to here too few helpers join a copy for the speed of the bus to matter
	leastPieces     = 8         // so that the first and the last, which nothing overlaps, are short
	leastPieceBytes = 256 << 10 // smaller ones take the bus less time than the driver calls that move them
	crowd           = 4         // with more copies than this at once, they overlap each other and need not overlap their own pieces

	// The depth is how many pieces one copy works on at a time. The buffers of an upload should stay in the cache.
	// Those of a download should not, since a GPU is slow to overwrite what a core has just read.
	uploadDepth, downloadDepth, crowdDepth = 4, 8, 2
)

// PieceBytes returns the size of the pieces in which that many bytes of pageable memory are best copied now.
func (d *Device) PieceBytes(bytes int) int {
	most := d.staging.slabBytes
	if d.staging.crowded() {
		return most / 4
	}
	return min(max(bytes/leastPieces, leastPieceBytes), most)
}

// A pipeline copies between pageable memory and a device, in pieces that pass through pinned staging buffers.
// The caller's goroutine makes all the driver calls, and shares the copying on the host with hostmem's helpers.
//
//	upload    host  [0][1][2][3]          download  bus   [0][1][2][3]
//	          bus      [0][1][2][3]                 host     [0][1][2][3]
type pipeline struct {
	st     *stream
	pool   *stagingPool
	pieces *pieceGrid
	depth  int // the most pieces in the queue
	// enqueue gives a stream the copy between a piece on the device and a staging buffer.
	// If that is nil, it copies the piece without one.
	enqueue func(piece, *stagingBuffer) error

	queue []*stagedPiece // oldest first
}

// A stagedPiece is a piece that has a buffer.
type stagedPiece struct {
	piece
	buffer *stagingBuffer
	onHost *hostmem.SharedCopy // nil until the host's part has begun
}

// runPipeline copies all pieces. However it ends, nothing touches the pageable memory afterwards.
func runPipeline(st *stream, pieces *pieceGrid, upload bool, enqueue func(piece, *stagingBuffer) error) error {
	p := pipeline{st: st, pool: &st.dev.staging, pieces: pieces, enqueue: enqueue}
	p.pool.pipelines.Add(1)
	defer func() {
		p.retireAll()
		p.pool.noteEnd()
		p.pool.pipelines.Add(-1)
	}()
	p.recruit()
	if upload {
		p.depth = uploadDepth
		return p.upload()
	}
	p.depth = downloadDepth
	return p.download()
}

func (p *pipeline) recruit() { hostmem.Recruit(p.pieces.bytes(), int(p.pool.pipelines.Load())) }

func (p *pipeline) upload() error {
	stage := hostmem.Stage
	if p.pieces.bytes() <= hostBoundBytes {
		stage = hostmem.Copy
	}
	for p.pieces.more() || len(p.queue) > 0 {
		s, err := p.stageNext()
		switch {
		case err != nil:
			return err
		case s != nil:
			in, _ := through(s.Transfer, s.buffer.Side)
			p.startOnHost(s, stage, in)
		case len(p.queue) > 0:
			s = p.queue[0]
			s.onHost.Finish()
			if err := p.enqueue(s.piece, s.buffer); err != nil {
				return err
			}
			p.retire()
		}
	}
	return nil
}

func (p *pipeline) download() error {
	arrived := 0 // that many at the head of the queue have left the bus
	for p.pieces.more() || len(p.queue) > 0 {
		s, err := p.stageNext()
		if s != nil {
			err = p.enqueue(s.piece, s.buffer)
		}
		if err != nil {
			return err
		}
		advanced := s != nil
		if arrived < len(p.queue) {
			done, err := p.beginUnloading(p.queue[arrived], !advanced && arrived == 0)
			if err != nil {
				return err
			} else if done {
				arrived, advanced = arrived+1, true
			}
		}
		// Feeding the bus and the helpers comes first, so the caller copies only one chunk between two looks at them.
		if arrived > 0 && (p.pool.crowded() || p.queue[0].onHost.Done() || !advanced && !p.queue[0].onHost.Step()) {
			p.retire()
			arrived--
		}
	}
	return nil
}

// beginUnloading starts the host's part of a piece of a download if the bus is done with it, and reports whether it is.
func (p *pipeline) beginUnloading(s *stagedPiece, wait bool) (done bool, err error) {
	if wait {
		done, err = true, p.pool.wait(p.st.ctx, s.buffer.event, backend.Program)
	} else {
		done, err = p.st.dev.be.EventDone(s.buffer.event, backend.Program)
	}
	if !done || err != nil {
		return false, err
	}
	p.pool.landed(s.buffer)
	_, out := through(s.Transfer, s.buffer.Side)
	p.startOnHost(s, hostmem.Unstage, out)
	return true, nil
}

// stageNext gives the next piece a buffer and queues it, if there is room in the queue and in the pool.
// With an empty queue it makes progress in any case: it copies the piece without a buffer if it must.
func (p *pipeline) stageNext() (*stagedPiece, error) {
	if n := len(p.queue); !p.pieces.more() || n >= p.depth || n >= crowdDepth && p.pool.crowded() {
		return nil, nil
	}
	if err := p.st.ctx.Err(); err != nil {
		return nil, err
	}
	bytes := p.pieces.width * p.pieces.height
	b, err := p.pool.take(p.st, bytes, len(p.queue)*bytes)
	switch {
	case err != nil || b == nil && len(p.queue) > 0:
		return nil, err
	case b == nil:
		return nil, p.enqueue(p.pieces.next(), nil)
	}
	s := &stagedPiece{piece: p.pieces.next(), buffer: b}
	p.queue = append(p.queue, s)
	return s, nil
}

func (p *pipeline) startOnHost(s *stagedPiece, f hostmem.CopyFunc, t backend.Transfer) {
	p.recruit() // helpers end while the stream keeps the copy waiting
	s.onHost = hostmem.StartCopy(f, t.Dst.Host, t.Dst.Pitch, t.Src.Host, t.Src.Pitch, t.Width, t.Height)
}

func (p *pipeline) retireAll() {
	for len(p.queue) > 0 {
		p.retire()
	}
}

// retire takes the oldest piece off the queue, once the host is done with it.
func (p *pipeline) retire() {
	s := p.queue[0]
	if s.onHost != nil {
		s.onHost.Finish()
	}
	p.pool.put(s.buffer)
	p.queue = p.queue[1:]
}
