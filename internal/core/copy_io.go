package core

import (
	"cmp"
	"fmt"
	"io"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// beginIO begins a copy between memory of the device and a reader or a writer.
func beginIO(s *Stream, u Use) (*call, error) {
	c, err := beginWith(s, []Use{u})
	if err != nil {
		return nil, err
	}
	if u.Mem.size > 0 {
		if err := c.st.refuseInCapture("a copy with a reader or a writer"); err != nil {
			c.end()
			return nil, err
		}
	}
	return c, nil
}

// ioPieceBytes is what a reader or a writer is given at a time. It is small enough to stay in the processor's cache.
func (d *Device) ioPieceBytes() int { return d.staging.slabBytes / 4 }

// CopyFromReader fills dst from r, and returns the number of bytes that it has enqueued.
// r reads straight into a staging buffer, while the bus moves those before it.
func CopyFromReader(s *Stream, dst Window, r io.Reader) (n int, err error) {
	if r == nil {
		return 0, cmp.Or(s.Check(), errs.New(errs.Argument, "the reader is nil"))
	}
	c, err := beginIO(s, Use{"dst", dst, Write})
	if err != nil {
		return 0, err
	}
	defer c.end()
	for n < dst.size && err == nil {
		var got int
		got, err = c.st.readPiece(dst.Sub(n, min(dst.size-n, c.st.dev.ioPieceBytes())), r)
		n += got
	}
	written := ByteColumn(dst.Sub(0, n))
	Overwrites(s, &written)
	if err == io.EOF && n > 0 { //nolint:errorlint // as io.ReadFull does: a wrapped one says more
		err = io.ErrUnexpectedEOF
	}
	return n, stoppedAfter(n, dst.size, err)
}

func stoppedAfter(n, size int, err error) error {
	if err == nil {
		return nil
	}
	return errs.In(fmt.Sprintf("after %d of %d bytes", n, size), err)
}

// readPiece uploads what r gives for dst, even if that is not all.
func (st *stream) readPiece(dst Window, r io.Reader) (int, error) {
	if err := st.ctx.Err(); err != nil {
		return 0, err
	}
	pool := &st.dev.staging
	b, err := pool.take(st, dst.size, 0)
	if err != nil {
		return 0, err
	}
	t := backend.Transfer{Dst: side(ByteColumn(dst)), Height: 1}
	if b == nil {
		t.Src.Host = make([]byte, dst.size)
	} else {
		defer pool.put(b)
		t.Src = b.Side
	}
	var readErr error
	switch t.Width, readErr = io.ReadFull(r, t.Src.Host[:dst.size:dst.size]); {
	case t.Width == 0:
	case b == nil:
		err = st.copyUnstaged(flatten(t), true)
	default:
		err = b.enqueue(st, flatten(t))
	}
	if err != nil {
		return 0, err
	}
	return t.Width, readErr
}

// CopyToWriter writes src to w, and returns the number of bytes that w took.
// w is given a staging buffer, while the bus fills the next. It gets nothing if earlier work has spoiled src.
func CopyToWriter(s *Stream, w io.Writer, src Window) (n int, err error) {
	if w == nil {
		return 0, cmp.Or(s.Check(), errs.New(errs.Argument, "the writer is nil"))
	}
	c, err := beginIO(s, Use{"src", src, Read})
	if err != nil {
		return 0, err
	}
	defer c.end()
	if src.size == 0 {
		return 0, nil
	}
	st, from, ticket := c.st, ByteColumn(src), now()
	whole := backend.Transfer{Dst: side(from), Src: side(from), Width: src.size, Height: 1}
	err = st.downloadPieces(splitBySize(whole, st.dev.ioPieceBytes()), func(bytes []byte) error {
		if n == 0 {
			if err := st.downloadErrors(&from, ticket); err != nil {
				return err
			}
		}
		took, err := w.Write(bytes)
		if n += took; took < len(bytes) {
			return cmp.Or(err, io.ErrShortWrite)
		}
		return err
	})
	return n, stoppedAfter(n, src.size, err)
}

// downloadPieces calls use with the bytes of each piece's source in turn. The pieces are single runs.
func (st *stream) downloadPieces(pieces *pieceGrid, use func([]byte) error) error {
	var unstaged []byte
	p := pipeline{st: st, pool: &st.dev.staging, pieces: pieces, depth: 2}
	defer p.retireAll()
	p.enqueue = func(next piece, b *stagingBuffer) error {
		if b != nil {
			in, _ := through(next.Transfer, b.Side)
			return b.enqueue(st, in)
		}
		if unstaged == nil {
			unstaged = make([]byte, pieces.width)
		}
		in, _ := through(next.Transfer, backend.Side{Host: unstaged})
		if err := st.copyUnstaged(in, false); err != nil {
			return err
		}
		return use(unstaged[:next.Width])
	}
	for pieces.more() || len(p.queue) > 0 {
		s, err := p.stageNext()
		switch {
		case s != nil:
			err = p.enqueue(s.piece, s.buffer)
		case err == nil && len(p.queue) > 0:
			s = p.queue[0]
			if err = cmp.Or(p.pool.wait(st.ctx, s.buffer.event, backend.Program), st.ctx.Err()); err == nil {
				p.pool.landed(s.buffer)
				err = use(s.buffer.Host[:s.Width:s.Width])
				p.retire()
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
