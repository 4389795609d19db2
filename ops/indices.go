package ops

import (
	"cmp"

	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// stagedIndices is the most indices from the host that are on the device at once. Tests lower it.
var stagedIndices = 4 << 20

// runWithHostList checks a list of indices on the host, and runs the selection on copies of its parts.
func (j *selection) runWithHostList(s *core.Stream) error {
	bytes, err := s.ReadHost(j.list.Indices.Mem)
	if err != nil {
		return errs.In(j.list.Pick.ListName(), err)
	}
	list := elem.FromBytes[uint32](bytes, j.list.Indices.Len)
	for place, index := range list {
		if int(index) >= j.choices() {
			return errBadIndex(j.list.Pick, place, index, j.choices())
		}
	}
	for first := 0; first < len(list) && !j.dst.Empty(); first += stagedIndices {
		part, n := *j, min(stagedIndices, len(list)-first)
		part.dst = j.list.Pick.Part(&j.dst, first, n)
		if err := part.runStaged(s, list[first:first+n]); err != nil {
			return err
		}
	}
	return core.Overwritten(s, &j.dst, nil)
}

func (j *selection) runStaged(s *core.Stream, list []uint32) error {
	staged, err := stage(s, elem.Bytes(list))
	if err != nil {
		return err
	}
	j.list.Indices = core.Span{Mem: staged.Window(), Len: len(list)}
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
