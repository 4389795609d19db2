package verify

import (
	"cmp"
	"runtime"
	"sync"

	"github.com/purecuda/purecuda/driver"
)

//go:generate go run ../../../gen -nvcc ../../../tools/nvcc.sh -prefix kernel -type Axis=Axis verify.cu

// onHost reports whether to work in Go: the CPU would have to interpret the kernels.
func onHost(s *driver.Stream) bool { return s.Device().Kind() == driver.KindCPU }

// grid returns a launch that fills the device, for a kernel that loops over n items.
func grid(s *driver.Stream, n int) driver.LaunchConfig {
	p := s.Device().Properties()
	return driver.Linear(min(n, p.Multiprocessors*p.MaxThreadsPerSM))
}

// inPieces cuts n items of that size into pieces, and calls work on all cores with each piece's first item and
// a buffer as large as the piece. Of several errors, it returns that of the earliest piece.
func inPieces(n, size int, work func(start int, piece []byte) error) error {
	const pieceBytes = 1 << 20
	step, workers := pieceBytes/size, runtime.GOMAXPROCS(0)
	failures := make([]error, workers)
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() {
			start, end := n*w/workers, n*(w+1)/workers
			buffer := make([]byte, min(step, end-start)*size)
			for ; start < end && failures[w] == nil; start += step {
				failures[w] = work(start, buffer[:min(step, end-start)*size])
			}
		})
	}
	wg.Wait()
	return cmp.Or(failures...)
}
