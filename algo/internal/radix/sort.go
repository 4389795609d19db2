package radix

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/launch"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// An Operand is the keys or the values of a sort. Dst is Src, or shares nothing with it.
type Operand struct {
	Dst, Src core.Window

	spare core.Window // the scratch copy
}

func (o *Operand) inPlace() bool { return o.Src.Size() > 0 && o.Dst.Addr() == o.Src.Addr() }

// A job is a sort whose arguments have been checked.
type job struct {
	keys, values       Operand
	n                  int
	keySize, valueSize int
	order              keys.Order
}

func (j *job) inPlace() bool { return j.keys.inPlace() || j.values.inPlace() }

// Sort sorts numbers of type K.
func Sort[K any](s *core.Stream, k Operand, descending bool) error {
	return enqueue[K, noValue](s, k, Operand{}, descending, sortKeysInMemory)
}

// SortPairs sorts numbers of type K, and moves values of type V with them.
func SortPairs[K, V any](s *core.Stream, k, v Operand, descending bool) error {
	return enqueue[K, V](s, k, v, descending, sortInMemory[V])
}

func enqueue[K, V any](s *core.Stream, k, v Operand, descending bool, onCPU func(j *job, mem [][]byte) error) error {
	var (
		key   K
		value V
	)
	j := job{k, v, k.Src.Size() / elem.Size[K](), elem.Size[K](), elem.Size[V](), keys.OrderOf[K](descending)}
	switch {
	case j.n == 0:
		return nil
	case s.Device().RunsGo():
		own := j // so that only this path allocates
		return own.sortOnCPU(s, onCPU)
	}
	// A value is moved as a whole only if it is one aligned word.
	isWord := (v.Dst.Addr()|v.Src.Addr())%uint64(max(j.valueSize, 1)) == 0
	var (
		count, scatter *abi.Kernel
		gathers        bool
	)
	switch unsafe.Sizeof(key) { // sizes are constants, so the linker drops the kernels for others
	case 1:
		count = countDigitsUint8Kernel
		switch {
		case unsafe.Sizeof(value) == 0:
			scatter = scatterKeysUint8Kernel
		case unsafe.Sizeof(value) == 4 && isWord:
			scatter = scatterPairsUint8Uint32Kernel
		default:
			scatter, gathers = scatterPairsUint8GatheredKernel, true
		}
	case 2:
		count = countDigitsUint16Kernel
		switch {
		case unsafe.Sizeof(value) == 0:
			scatter = scatterKeysUint16Kernel
		case unsafe.Sizeof(value) == 4 && isWord:
			scatter = scatterPairsUint16Uint32Kernel
		default:
			scatter, gathers = scatterPairsUint16GatheredKernel, true
		}
	case 4:
		count = countDigitsUint32Kernel
		switch {
		case unsafe.Sizeof(value) == 0:
			scatter = scatterKeysUint32Kernel
		case unsafe.Sizeof(value) == 4 && isWord:
			scatter = scatterPairsUint32Uint32Kernel
		case unsafe.Sizeof(value) == 8 && isWord:
			scatter = scatterPairsUint32Uint64Kernel
		default:
			scatter, gathers = scatterPairsUint32GatheredKernel, true
		}
	default:
		count = countDigitsUint64Kernel
		switch {
		case unsafe.Sizeof(value) == 0:
			scatter = scatterKeysUint64Kernel
		case unsafe.Sizeof(value) == 4 && isWord:
			scatter = scatterPairsUint64Uint32Kernel
		case unsafe.Sizeof(value) == 8 && isWord:
			scatter = scatterPairsUint64Uint64Kernel
		default:
			scatter, gathers = scatterPairsUint64GatheredKernel, true
		}
	}
	threads := scatter.Spec.Block[0]
	return j.launch(s, count, scatter, threads*tuning.SortRows(threads, j.keySize, j.valueSize, gathers))
}

// scratchAlign is the alignment of each part of the scratch memory.
const scratchAlign = 256

// reserve returns scratch memory that starts with extra bytes for the caller, and takes the spare copies from the rest.
func (j *job) reserve(s *core.Stream, extra int) (launch.Scratch, error) {
	keysAt := intmath.CeilDiv(extra, scratchAlign) * scratchAlign
	valuesAt := keysAt + intmath.CeilDiv(j.keys.Src.Size(), scratchAlign)*scratchAlign
	sc, err := launch.NewScratch(s, valuesAt+j.values.Src.Size())
	if err != nil {
		return sc, err
	}
	j.keys.spare, j.values.spare = sc.Mem.Sub(keysAt, j.keys.Src.Size()), sc.Mem.Sub(valuesAt, j.values.Src.Size())
	return sc, nil
}
