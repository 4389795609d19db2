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
	toBuffer, toDevice := through(t, p.buffer.Side)
	if p.upload {
		return p.buffer.enqueue(c.st, toDevice)
	}
	return p.buffer.enqueue(c.st, toBuffer)
}

// PipelinedCopy is an upload or a download for a caller that has work to enqueue with every piece. It cuts host, which
// is not empty, into pieces of at most rows by cols and calls enqueue for each in turn.
// enqueue must call the piece's Copy once, with any stream of s's device. Pageable memory is done with on return.
func PipelinedCopy(s *Stream, host Matrix, upload bool, rows, cols int, enqueue func(Piece) error) error {
	// The host stands for both sides: the device's is known only to enqueue.
	whole := backend.Transfer{Dst: side(host), Src: side(host), Width: host.Rows * host.Elem, Height: host.Cols}
	pieces := split(whole, rows*host.Elem, cols)
	enqueuePiece := func(p piece, b *stagingBuffer) error {
		row, rows := p.x/host.Elem, p.Width/host.Elem
		return enqueue(Piece{row, p.y, rows, p.Height, host.Sub(row, p.y, rows, p.Height), upload, b})
	}
	if host.Mem.IsPageable() && pieces.count > 1 && rows*cols*host.Elem <= s.st.dev.staging.slabBytes {
		return runPipeline(s.st, pieces, upload, enqueuePiece)
	}
	for pieces.more() {
		if err := enqueuePiece(pieces.next(), nil); err != nil {
			return err
		}
	}
	return nil
}
