package cpu

// Fill sets every element of dst to value, which has dst.Elem bytes.
func Fill(dst Matrix, value []byte) { Broadcast(dst, Matrix{value, dst.Elem, 1, 1, 1}) }

// Lift sets m[i,j] = m[i % height, j].
func Lift(m Matrix, height int) {
	if height < m.Rows {
		Broadcast(m.sub(height, 0, m.Rows-height, m.Cols), m.sub(0, 0, height, m.Cols))
	}
}

// Broadcast sets dst[i,j] = src[i % rows, j % cols].
func Broadcast(dst, src Matrix) {
	forEachBlockPanel(dst, src.Rows, func(p panel) {
		// The panel's columns end one period of src's, hold some whole periods, and start another.
		phase := p.col % src.Cols
		head := min(p.cols, (src.Cols-phase)%src.Cols)
		tail := (p.cols - head) % src.Cols
		part := p.of(dst)
		tileColumns(part.sub(0, 0, p.rows, head), src.sub(0, phase, src.Rows, head))
		tileColumns(part.sub(0, head, p.rows, p.cols-head-tail), src)
		tileColumns(part.sub(0, p.cols-tail, p.rows, tail), src.sub(0, 0, src.Rows, tail))
	})
}

// tileColumns is Broadcast to a dst whose columns are a multiple of src's.
func tileColumns(dst, src Matrix) {
	if dst.empty() {
		return
	}
	times, period := dst.Rows/src.Rows, src.Rows*src.Elem
	cols, across := axis{src.Cols, dst.pitch(), src.pitch()}, axis{dst.Cols / src.Cols, src.Cols * dst.pitch(), 0}
	stridedCopy(dst.Data, src.Data, period, axis{times, period, 0}, cols, across)
	stridedCopy(dst.Data[times*period:], src.Data, dst.Rows%src.Rows*src.Elem, cols, across)
}
