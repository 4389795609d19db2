package compact

import (
	"bytes"

	"github.com/purecuda/purecuda/algo/internal/parallel"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

func enqueueOnCPU(s *core.Stream, j *Job) error {
	size, inPlace := j.Size, j.inPlace()
	return core.RunGoKernel(s, func(mem [][]byte) error {
		count, err := compactOnCPU(mem[0], mem[1], mem[2], size, inPlace)
		copy(mem[3], elem.BytesOf(&count))
		return err
	},
		core.Use{Name: "dst", Mem: j.Dst, Access: core.Write}, core.Use{Name: "src", Mem: j.Src, Access: core.Read},
		core.Use{Name: "keep", Mem: j.Keep, Access: core.Read}, core.Use{Name: "count", Mem: j.Count, Access: core.Write})
}

// compactOnCPU counts what each part keeps, and then copies the parts side by side.
func compactOnCPU(dst, src, keep []byte, size int, inPlace bool) (count int, err error) {
	partLen := max(tuning.CompactPartBytes/max(size, 1), 1)
	parts := intmath.CeilDiv(len(keep), partLen)
	flags := func(part int) []byte { return keep[part*partLen : min((part+1)*partLen, len(keep))] }
	starts := make([]int, parts+1) // in dst
	err = parallel.For(parts, func(part int) { starts[part+1] = len(flags(part)) - bytes.Count(flags(part), []byte{0}) })
	for part := range parts {
		starts[part+1] += starts[part]
	}
	for first := 0; first < parts && size > 0 && err == nil; {
		// In place, parts run together only if all that they write lies before the first of them.
		end := first + 1
		for end < parts && (!inPlace || starts[end+1] <= first*partLen) {
			end++
		}
		err = parallel.For(end-first, func(i int) {
			part := first + i
			copyKept(dst[starts[part]*size:starts[part+1]*size], src[part*partLen*size:], flags(part), size)
		})
		first = end
	}
	return starts[parts], err
}

// copyKept fills dst with the elements whose flags are set.
func copyKept(dst, src, keep []byte, size int) {
	switch size {
	case 1:
		copyKeptOf[[1]byte](dst, src, keep)
	case 2:
		copyKeptOf[[2]byte](dst, src, keep)
	case 4:
		copyKeptOf[[4]byte](dst, src, keep)
	case 8:
		copyKeptOf[[8]byte](dst, src, keep)
	case 16:
		copyKeptOf[[16]byte](dst, src, keep)
	default:
		for i, flag := range keep {
			if flag != 0 {
				dst = dst[copy(dst, src[i*size:][:size]):]
			}
		}
	}
}

// copyKeptOf copies every element and then steps past those that it keeps, since a branch on a flag is hard to predict.
func copyKeptOf[E any](dstBytes, srcBytes, keep []byte) {
	dst, src := elem.Slice[E](dstBytes), elem.Slice[E](srcBytes)
	for i, at := 0, 0; at < len(dst); i++ {
		dst[at] = src[i]
		at += (int(keep[i]) + 0xff) >> 8
	}
}
