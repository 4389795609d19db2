package host

import (
	"runtime"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/blas"

	"github.com/purecuda/purecuda/cublas/internal/product"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/intmath"
)

// C is cut into tiles, which the cores take in turn. A tile's rows of op(A) and columns of op(B) are copied,
// a panel at a time, so that both have the type of the sums and lie along k:
//
//	panel of op(A)     panel of op(B)      sums
//	row 0  k k k k     column 0  k k k k   column 0  row 0, row 1, row 2
//	row 1  k k k k     column 1  k k k k   column 1  row 0, row 1, row 2
//	row 2  k k k k
//
// Memory is so bounded whatever the types. And gonum takes such panels by dot products: its other loops skip
// zeros, and would lose a NaN that a GPU keeps.
const (
	tileSide   = 64 // gonum starts no goroutines for one such tile
	panelDepth = 512

	productsPerWorker = 1 << 16 // fewer are done before a goroutine has started
)

// A worker computes tiles on one goroutine.
type worker[C, T any, S number] struct {
	arithmetic[C, T, S]
	p    *product.Product
	c    []C
	a, b []T

	panelA, panelB, sums []S
	line                 []S // a part of a column, on its way across a panel
}

func (ar arithmetic[C, T, S]) multiply(p *product.Product, m memory) {
	down, across := intmath.CeilDiv(p.C.Rows, tileSide), intmath.CeilDiv(p.C.Cols, tileSide)
	tiles := down * across * p.C.Batch
	rows, cols, depth := min(p.C.Rows, tileSide), min(p.C.Cols, tileSide), min(p.K, panelDepth)
	var next atomic.Int64
	work := func() {
		w := worker[C, T, S]{
			arithmetic: ar, p: p, c: elem.Slice[C](m.c), a: elem.Slice[T](m.a), b: elem.Slice[T](m.b),
			panelA: make([]S, rows*depth), panelB: make([]S, cols*depth), sums: make([]S, rows*cols), line: make([]S, max(rows, cols)),
		}
		for t := int(next.Add(1) - 1); t < tiles; t = int(next.Add(1) - 1) {
			w.tile(t/(down*across), t%down*tileSide, t/down%across*tileSide)
		}
	}
	tilesPerWorker := intmath.CeilDiv(productsPerWorker, rows*cols*max(p.K, 1))
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), tiles/tilesPerWorker) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}

// tile computes the tile of C's nth matrix that starts at that row and column.
func (w *worker[C, T, S]) tile(n, row, col int) {
	a, b, c := &w.p.A, &w.p.B, &w.p.C
	rows, cols := min(c.Rows-row, tileSide), min(c.Cols-col, tileSide)
	clear(w.sums)
	for k := 0; k < w.p.K; k += panelDepth {
		depth := min(w.p.K-k, panelDepth)
		w.pack(w.panelA, w.a[n*a.BatchStride:], a.Stride, a.Trans, row, rows, k, depth)
		w.pack(w.panelB, w.b[n*b.BatchStride:], b.Stride, !b.Trans, col, cols, k, depth)
		w.gemm(blas.NoTrans, blas.Trans, cols, rows, depth, 1, w.panelB, depth, w.panelA, depth, 1, w.sums, rows)
	}
	for j := range cols {
		w.store(w.c[n*c.BatchStride+(col+j)*c.Stride+row:][:rows], w.sums[j*rows:][:rows])
	}
}

// pack fills a panel with count runs of depth elements, from run first and element k on.
// In the column-major src, a run is a column if alongColumns is set, and otherwise a row.
func (w *worker[C, T, S]) pack(panel []S, src []T, stride int, alongColumns bool, first, count, k, depth int) {
	if alongColumns {
		for i := range count {
			w.widen(panel[i*depth:], src[(first+i)*stride+k:][:depth])
		}
		return
	}
	for l := range depth {
		w.widen(w.line, src[(k+l)*stride+first:][:count])
		for i, v := range w.line[:count] {
			panel[i*depth+l] = v
		}
	}
}
