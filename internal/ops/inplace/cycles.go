package inplace

// byCycles moves one element at a time, round each cycle of the permutation, in slices that fit the scratch.
// It serves when a band does not fit: then the matrix has few elements, and they are huge.
func byCycles(rows, cols, elem, limit int) Plan {
	p := Plan{Elem: 1, Scratch: min(elem, limit)}
	source := func(at int) int { return at%cols*rows + at/cols }
	for skip := 0; skip < elem; skip += limit {
		bytes := min(limit, elem-skip)
		slice := func(at int) Rect { return dense(false, at*elem+skip, bytes, 1) }
		saved := dense(true, 0, bytes, 1)
		done := make([]bool, rows*cols)
		for first := range done {
			if done[first] || source(first) == first {
				continue
			}
			p.copy(Move{saved, slice(first)})
			at := first
			for ; source(at) != first; at = source(at) {
				p.copy(Move{slice(at), slice(source(at))})
				done[source(at)] = true
			}
			p.copy(Move{slice(at), saved})
		}
	}
	return p
}
