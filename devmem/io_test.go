package devmem_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func noise(n int) []byte {
	data := make([]byte, n)
	Must(rand.NewChaCha8([32]byte{byte(n)}).Read(data))
	return data
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestReaderAndWriterCarryEveryByte(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		for _, n := range []int{0, 1, 64 << 10, 1<<20 + 1, 9_000_001} {
			data, x := noise(n+1), Alloc[byte](t, s, n)
			source := bytes.NewReader(data)
			require.Equal(t, n, Must(devmem.CopyFromReader(s, x, iotest.HalfReader(source))))
			require.Equal(t, 1, source.Len(), "it read too far")
			require.True(t, bytes.Equal(data[:n], Must(x.Download(s))), "%d bytes", n)

			var sink bytes.Buffer
			require.Equal(t, n, Must(devmem.CopyToWriter(s, writerFunc(func(p []byte) (int, error) {
				assert.LessOrEqual(t, cap(p), 1<<20, "host memory is bounded")
				return sink.Write(p)
			}), x.ReadOnly())))
			require.True(t, bytes.Equal(data[:n], sink.Bytes()), "%d bytes", n)
		}
	})
}

func TestShortReadSaysHowMuchArrived(t *testing.T) {
	const size = 3 << 20
	broken := errors.New("the disk is broken")
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		for _, c := range []struct {
			n         int
			end, want error
			text      string
		}{
			{0, io.EOF, io.EOF, "devmem.CopyFromReader: after 0 of 3145728 bytes: EOF"},
			{7, io.EOF, io.ErrUnexpectedEOF, "after 7 of 3145728 bytes"},
			{1 << 20, io.EOF, io.ErrUnexpectedEOF, "after 1048576 of"}, // between two pieces
			{1<<20 + 2, broken, broken, "after 1048578 of"},
		} {
			data, x := noise(c.n), Alloc[uint32](t, s, size/4)
			n, err := devmem.CopyFromReader(s, x, io.MultiReader(bytes.NewReader(data), iotest.ErrReader(c.end)))
			Refused(t, err, c.want, c.text)
			assert.Equal(t, c.n, n)
			got := Must(Must(devmem.Reinterpret[byte](x)).Download(s))
			assert.True(t, bytes.Equal(slices.Concat(data, make([]byte, size-c.n)), got))
		}
	})
}

func TestShortWriteSaysHowMuchWasTaken(t *testing.T) {
	const room = 1<<20 + 5
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		x := Upload(t, s, noise(3<<20))
		full := errors.New("the disk is full")
		for given, want := range map[error]error{full: full, nil: io.ErrShortWrite} {
			left := room
			n, err := devmem.CopyToWriter(s, writerFunc(func(p []byte) (int, error) {
				if len(p) > left {
					return left, given
				}
				left -= len(p)
				return len(p), nil
			}), x)
			Refused(t, err, want, "devmem.CopyToWriter: after 1048581 of 3145728 bytes")
			assert.Equal(t, room, n)
		}
	})
}

func TestReadingOverlapsTheStream(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, data := Stream(t, dev), noise(3<<20)
		x := Alloc[byte](t, s, len(data))
		Preload(t, dev)
		release := Stall(t, s)
		Must(devmem.CopyFromReader(s, x, bytes.NewReader(data)))
		release()
		assert.True(t, bytes.Equal(data, Must(x.Download(s))))
	})
}

func TestRunEndsACopyBetweenTwoReadsOrWrites(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, read := range []bool{true, false} {
			x := Alloc[byte](t, dev.Stream(), 4<<20)
			ctx, cancel := context.WithCancel(t.Context())
			calls := 0
			use := func(p []byte) (int, error) { //nolint:unparam // it stands for Read and Write
				cancel()
				calls++
				return len(p), nil
			}
			Refused(t, dev.Run(ctx, func(s *driver.Stream) error {
				if read {
					return Err(devmem.CopyFromReader(s, x, readerFunc(use)))
				}
				return Err(devmem.CopyToWriter(s, writerFunc(use), x))
			}), context.Canceled)
			assert.Equal(t, 1, calls)
		}
	})
}

func TestWriterGetsNothingAfterAPanic(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		x := Alloc[byte](t, s, 10)
		require.NoError(t, s.HostFunc(func() { panic("no result") }))
		var sink bytes.Buffer
		Refused(t, Err(devmem.CopyToWriter(s, &sink, x)), driver.ErrPanic, "no result")
		assert.Zero(t, sink.Len())
		Refused(t, s.Sync(), driver.ErrPanic)
	})
}

func TestRefusedCopyLeavesTheReaderAlone(t *testing.T) {
	dev := drivertest.NewGPU(t)
	s, source := dev.Stream(), bytes.NewReader(noise(8))
	x := Alloc[byte](t, s, 8)
	Refused(t, Err(devmem.CopyFromReader(s, x.ReadOnly(), source)), devmem.ErrReadOnly, "dst")
	Refused(t, Err(devmem.CopyFromReader(s, x.Range(0, 9), source)), devmem.ErrRange)
	Refused(t, Err(devmem.CopyFromReader(s, x, nil)), driver.ErrArgument, "the reader is nil")
	Refused(t, Err(devmem.CopyToWriter(s, nil, x)), driver.ErrArgument, "the writer is nil")
	Refused(t, Err(dev.Capture(func(s *driver.Stream) error { return Err(devmem.CopyFromReader(s, x, source)) })), driver.ErrUnsupported, "graph")
	assert.Equal(t, 8, source.Len())
}
