package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/base/intmath"
)

// Sizes in bytes. They are variables so that tests can reach every path with small matrices.
var (
	// blockBytes is the unit of work. It fits a core's second-level cache.
	blockBytes = 256 << 10
	// workerBytes is the least work that pays for waking a thread.
	workerBytes = 512 << 10
	// nonTemporalBytes is the size from which a result is not worth keeping in the cache.
	nonTemporalBytes = 16 << 20
)

// chunksPerWorker is how many ranges a worker gets on average: enough to make up for a slow core.
const chunksPerWorker = 8

// workersFor returns how many goroutines should share that many bytes of work.
func workersFor(bytes int) int {
	if bytes < 2*workerBytes {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), bytes/workerBytes)
}

// parallel calls f on ranges that together cover the tasks 0 to n, which write that many bytes in all.
func parallel(n, bytes int, f func(start, end int)) {
	workers := min(n, workersFor(bytes))
	if workers <= 1 {
		f(0, n)
		return
	}
	chunk := intmath.CeilDiv(n, workers*chunksPerWorker)
	var taken atomic.Int64
	work := func() {
		for {
			start := int(taken.Add(int64(chunk))) - chunk
			if start >= n {
				return
			}
			f(start, min(start+chunk, n))
		}
	}
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}

// A panel is a rectangle of a matrix.
type panel struct{ row, col, rows, cols int }

func (p panel) of(m Matrix) Matrix { return m.sub(p.row, p.col, p.rows, p.cols) }

// forEachBlockPanel cuts m into rectangles of about a block, each starting at a multiple of unit rows, and calls f
// on them in parallel. An operation of several steps thus finds a panel still in the cache at its next step.
func forEachBlockPanel(m Matrix, unit int, f func(panel)) {
	if m.empty() {
		return
	}
	rows := min(m.Rows, max(1, blockBytes/(unit*m.Elem))*unit)
	forEachPanel(m, rows, max(1, blockBytes/(rows*m.Elem)), f)
}

// forEachPanel cuts m into rectangles of at most rows by cols and calls f on them in parallel.
func forEachPanel(m Matrix, rows, cols int, f func(panel)) {
	down := intmath.CeilDiv(m.Rows, rows)
	parallel(down*intmath.CeilDiv(m.Cols, cols), m.size(), func(start, end int) {
		for k := start; k < end; k++ {
			row, col := k%down*rows, k/down*cols
			f(panel{row, col, min(rows, m.Rows-row), min(cols, m.Cols-col)})
		}
	})
}
