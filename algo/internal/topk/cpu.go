package topk

import (
	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/parallel"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/intmath"
)

// onCPU keeps the best elements so far in a heap. That of a column is its own result, and so takes no memory.
func onCPU[W keys.Word](p *problem, valueBytes, indexBytes, srcBytes []byte) error {
	values, index, src := elem.Slice[W](valueBytes), elem.Slice[uint32](indexBytes), elem.Slice[W](srcBytes)
	heapOf := func(col int) heap[W] { return heap[W]{resultAt(&values[0], &index[0], p, col), p.k, p.order} }
	columnOf := func(col int) []W { return src[col*p.srcStride:][:p.rows] }

	// If there are more cores than columns, each column is cut into parts, whose heaps take at most 5% of it.
	const rowBytes, share = 8, 20
	columnBytes := p.rows * sizeOf[W]()
	parts := min(intmath.CeilDiv(parallel.Workers(columnBytes*p.cols), p.cols), 1+columnBytes/(share*p.k*(sizeOf[W]()+rowBytes)))
	if parts == 1 {
		perTask := intmath.CeilDiv(parallel.WorkerBytes/4, columnBytes)
		return parallel.For(intmath.CeilDiv(p.cols, perTask), func(task int) {
			for col := task * perTask; col < min((task+1)*perTask, p.cols); col++ {
				h := heapOf(col)
				h.fill(columnOf(col), 0, p.rows)
				h.sort()
			}
		})
	}

	heaps := make([]heap[W], p.cols*parts)
	err := parallel.For(len(heaps), func(task int) {
		col, part := task/parts, task%parts
		h := heapOf(col)
		if part > 0 {
			h.result = resultIn(make([]W, p.k), make([]int, p.k))
		}
		h.fill(columnOf(col), part*p.rows/parts, (part+1)*p.rows/parts)
		heaps[task] = h
	})
	if err != nil {
		return err
	}
	return parallel.For(p.cols, func(col int) {
		h := &heaps[col*parts]
		for _, other := range heaps[col*parts+1:][:parts-1] {
			for i := range p.k {
				h.offer(other.element(i))
			}
		}
		h.sort()
	})
}

// A heap has the element that ranks last at its root.
type heap[W keys.Word] struct {
	result[W]
	n     int
	order keys.Order
}

type element[W keys.Word] struct {
	key, value W
	row        int
}

func (e element[W]) ranksBefore(other element[W]) bool {
	return e.key > other.key || e.key == other.key && e.row < other.row
}

func (h *heap[W]) element(i int) element[W] {
	value, row := h.at(i)
	return element[W]{keyOf(value, h.order), value, row}
}

// fill makes h the best of at least h.n rows. It starts with the last rows, so that ascending input replaces none.
func (h *heap[W]) fill(column []W, from, to int) {
	to -= h.n
	for i := h.n - 1; i >= 0; i-- {
		value := column[to+i]
		h.siftDown(i, element[W]{keyOf(value, h.order), value, to + i})
	}
	for row := from; ; row++ {
		if row += skipLosers(column[row:to], h.element(0), row, h.order); row == to {
			return
		}
		h.siftDown(0, element[W]{keyOf(column[row], h.order), column[row], row})
	}
}

// skipLosers returns the index of the first of x that ranks before last, or len(x). x starts at that row.
func skipLosers[W keys.Word](x []W, last element[W], row int, o keys.Order) int {
	if isFloat[W](o) {
		for i, value := range x {
			if key := keys.Float(value, o); key >= last.key && (key > last.key || row+i < last.row) {
				return i
			}
		}
		return len(x)
	}
	for i, value := range x {
		if key := keys.Integer(value, o); key >= last.key && (key > last.key || row+i < last.row) {
			return i
		}
	}
	return len(x)
}

func (h *heap[W]) offer(e element[W]) {
	if e.ranksBefore(h.element(0)) {
		h.siftDown(0, e)
	}
}

// siftDown replaces element i by e, and moves that down to its place.
func (h *heap[W]) siftDown(i int, e element[W]) {
	for child := 2*i + 1; child < h.n; i, child = child, 2*child+1 {
		last := h.element(child)
		if child+1 < h.n {
			if other := h.element(child + 1); last.ranksBefore(other) {
				last, child = other, child+1
			}
		}
		if last.ranksBefore(e) {
			break
		}
		h.set(i, last.value, last.row)
	}
	h.set(i, e.value, e.row)
}

// sort empties the heap, and leaves its elements in order.
func (h *heap[W]) sort() {
	for h.n > 1 {
		last, moved := h.element(0), h.element(h.n-1)
		h.n--
		h.set(h.n, last.value, last.row)
		h.siftDown(0, moved)
	}
}
