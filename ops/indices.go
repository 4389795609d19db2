package ops

import (
	"cmp"

	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// stagedIndices is the most row indices from the host that are on the device at once. Tests lower it.
var stagedIndices = 4 << 20

// runWithHostList checks a list of rows on the host, and runs the selection on copies of its parts.
func (j *selection) runWithHostList(s *core.Stream) error {
	bytes, err := s.ReadHost(j.rows.Indices.Mem)
	if err != nil {
		return errs.In("rows", err)
	}
	list := elem.FromBytes[uint32](bytes, j.rows.Indices.Len)
	for place, index := range list {
		if int(index) >= j.src.Rows {
			return errBadIndex(place, index, j.src.Rows)
		}
	}
	for first := 0; first < len(list) && !j.dst.Empty(); first += stagedIndices {
		part, n := *j, min(stagedIndices, len(list)-first)
		if j.rows.Transposed {
			part.dst = j.dst.Sub(0, first, j.dst.Rows, n)
		} else {
			part.dst = j.dst.Sub(first, 0, n, j.dst.Cols)
		}
		if err := part.runStaged(s, list[first:first+n]); err != nil {
			return err
		}
	}
	return overwritten(s, &j.dst, nil)
}

func (j *selection) runStaged(s *core.Stream, list []uint32) error {
	staged, err := stage(s, elem.Bytes(list))
	if err != nil {
		return err
	}
	j.rows.Indices = core.Span{Mem: staged.Window(), Len: len(list)}
	return cmp.Or(j.run(s), staged.Free())
}

// stage copies data to new memory for s to read. A stream that records takes no copy from the host,
// so another stream makes it, and the graph keeps the memory.
func stage(s *core.Stream, data []byte) (staged *core.Alloc, err error) {
	request := core.Request{Size: len(data), From: data}
	if !s.Capturing() {
		return core.Allocate(s, request)
	}
	err = s.Device().WithStream(func(side *core.Stream) error {
		staged, err = core.Allocate(side, request)
		return err
	})
	if err != nil && staged != nil {
		return nil, cmp.Or(err, staged.Free())
	}
	return staged, err
}
