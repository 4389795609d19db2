package core

import "github.com/purecuda/purecuda/internal/backend"

// A Piece is a rectangle of a matrix on the host, on its way to or from the device.
type Piece struct {
	Row, Col, Rows, Cols int

	host   Matrix
	upload bool
	buffer *stagingBuffer // holds the piece, unless it is copied as any other memory is
}

// Copy enqueues on s the copy between the piece and a dense matrix of its shape on the device.
func (p Piece) Copy(s *Stream, device Matrix) error {
	switch {
	case p.buffer == nil && p.upload:
		return Copy(s, device, p.host)
	case p.buffer == nil:
		return Copy(s, p.host, device)
	}
	c, err := beginWith(s, []Use{{Mem: device.Mem, Access: Access(p.upload)}})
	if err != nil {
		return err
	}
	defer c.end()
	t := backend.Transfer{Dst: side(device), Src: side(device), Width: p.Rows * p.host.Elem, Height: p.Cols}
	toBuffer, toDevice := through(t, p.buffer.side())
	if p.upload {
		return p.buffer.enqueue(c.st, toDevice)
	}
	return p.buffer.enqueue(c.st, toBuffer)
}

// StageBytes returns the size of the largest piece of pageable memory that PipelinedCopy moves at full speed.
func (d *Device) StageBytes() int { return d.largeBuffers.bufferBytes }

// PipelinedCopy is an upload or a download for a caller that has work to enqueue with every piece. It cuts host, which
// is not empty, into pieces of at most rows by cols and calls enqueue for each, perhaps from several goroutines.
// enqueue must call the piece's Copy once, with any stream of s's device. Pageable memory is done with on return.
func PipelinedCopy(s *Stream, host Matrix, upload bool, rows, cols int, enqueue func(Piece) error) error {
	d := s.st.dev
	// The host stands for both sides: the device's is known only to enqueue.
	whole := backend.Transfer{Dst: side(host), Src: side(host), Width: host.Rows * host.Elem, Height: host.Cols}
	p := pipeline{s.st.ctx, split(whole, rows*host.Elem, cols), upload, func(p piece, _ backend.Transfer, b *stagingBuffer) error {
		row, rows := p.x/host.Elem, p.Width/host.Elem
		return enqueue(Piece{row, p.y, rows, p.Height, host.Sub(row, p.y, rows, p.Height), upload, b})
	}}
	if bytes := rows * cols * host.Elem; host.Mem.IsPageable() && smallBufferBytes < bytes && bytes <= d.StageBytes() {
		if ran, err := p.run(&d.largeBuffers, mostWorkers()); ran || err != nil {
			return err
		}
	}
	for next, ok := p.pieces.next(); ok; next, ok = p.pieces.next() {
		if err := p.enqueue(next, backend.Transfer{}, nil); err != nil {
			return err
		}
	}
	return nil
}
