package devmem

import (
	"io"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
)

// CopyFromReader fills dst with the next bytes of r, as they lie in memory, and returns how many it has copied.
// It reads no more than that. Each piece travels while the next is read, so dst may be larger than the host's memory.
//
// If it stops early, the first n bytes of dst have what arrived and the rest is unchanged. As with [io.ReadFull],
// the error matches [io.EOF] if r had nothing, and [io.ErrUnexpectedEOF] if it had too little.
// In a Run that error sticks as any other does, and the context ends the copy between two reads, but not a read that blocks.
func CopyFromReader[T any](s *driver.Stream, dst Mem[T], r io.Reader) (n int, err error) {
	n, err = core.CopyFromReader((*core.Stream)(s), SliceOf(dst).core().Mem, r)
	return n, result(s, "devmem.CopyFromReader", err)
}

// CopyToWriter is the inverse of [CopyFromReader], and returns the number of bytes that w has taken.
// It waits for the stream's earlier work, and writes nothing if a download would report an error of that work.
func CopyToWriter[T any](s *driver.Stream, w io.Writer, src Mem[T]) (n int, err error) {
	n, err = core.CopyToWriter((*core.Stream)(s), w, SliceOf(src).core().Mem)
	return n, result(s, "devmem.CopyToWriter", err)
}
