package optable

// HostData is an operand in a Go slice, which starts at its first element.
type HostData struct {
	Strided
	Bytes []byte
}

func (d HostData) at(index ...int) []byte { return d.Bytes[d.Offset(index...):][:d.Elem] }

// each calls visit with every index.
func (d HostData) each(visit func(index []int)) {
	index := make([]int, len(d.Dims))
	var loop func(k int)
	loop = func(k int) {
		if k < 0 {
			visit(index)
			return
		}
		for index[k] = 0; index[k] < d.Dims[k]; index[k]++ {
			loop(k - 1)
		}
	}
	loop(len(index) - 1)
}

// Reference works out the case's result by a plain loop. dst and src must not share memory.
func (c Case) Reference(dst, src HostData) {
	op := c.Op.Operation()
	if op.loop != nil {
		op.loop(&c, dst, src)
		return
	}
	for j := range dst.Dims[1] {
		for i := range dst.Dims[0] {
			if row, col := op.From(&c, i, j); row < src.Dims[0] && col < src.Dims[1] {
				copy(dst.at(i, j), src.at(row, col))
			} else {
				clear(dst.at(i, j))
			}
		}
	}
}
