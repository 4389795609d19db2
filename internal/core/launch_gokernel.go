package core

import (
	"cmp"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// This file is what the launchers of kernels in Go need besides the usual Args. One Go parameter may be
// several of the kernel's, so their errors give an argument's name and not its number.

// Word gives the bits of a number of that many bytes, if the next parameter is one, and reports whether it did.
func (a Args) Word(bits uint64, size int) bool {
	w := a.nextWord()
	if w == 0 || w.size() != size {
		return false
	}
	a.f.putWord(w, bits)
	return true
}

// Bytes gives a pointer-free value.
func (a Args) Bytes(value []byte) { a.put(value, opaque, func() string { return "a value" }) }

// NameLastUse names the memory of the latest argument, and returns its size in bytes.
func (a Args) NameLastUse(name string) int {
	f := a.open()
	if f == nil || len(f.uses) == 0 {
		return 0
	}
	u := &f.uses[len(f.uses)-1]
	u.Name, u.index = name, -1
	return u.Mem.size
}

// Refuse makes Launch return err, unless that is nil or there is an earlier error.
func (a Args) Refuse(err error) {
	if f := a.open(); f != nil {
		f.err = err
	}
}

// DescriptorOf returns the descriptor that add gives, padded with zeros to size bytes, and the memory that it describes.
func DescriptorOf(size int, add func(Args)) ([]byte, Window) {
	k := &Kernel{signature: syntax.Signature{Params: []syntax.Param{{Size: size, Array: true}}}}
	f := &frame{kernel: k, field: -1, launch: backend.Launch{Params: make([]byte, size)}}
	a := Args{f: f}
	a.BeginStruct()
	add(a)
	if f.err != nil {
		return f.launch.Params, Failed(f.err)
	}
	return f.launch.Params, f.uses[0].Mem
}

// CheckGoShape is the check of a launch's shape for a kernel that runs as Go on d. It has that much static shared
// memory, and unless block is zero, requires that. Unless maxBlock is 0, it takes at most that many threads.
// A Y or Z of 0 becomes 1.
func CheckGoShape(d *Device, s *backend.Shape, block [3]int, maxBlock, sharedBytes int) error {
	k := &Kernel{
		signature:  syntax.Signature{RequiredThreads: block},
		attributes: backend.Attributes{MaxThreadsPerBlock: cmp.Or(maxBlock, d.props.MaxThreadsPerBlock), SharedBytes: sharedBytes},
	}
	k.sharedAllowed.Store(int64(d.props.MaxSharedPerBlock - sharedBytes))
	cooperative := s.Cooperative
	s.Cooperative = false // that check asks the back end about a loaded kernel
	err := k.checkShape(d, s)
	if s.Cooperative = cooperative; err != nil || !cooperative || s.Grid[0] == 0 {
		return err
	}
	if most := d.props.MaxThreadsPerSM / volume(&s.Block) * d.props.Multiprocessors; volume(&s.Grid) > most {
		return errs.New(errs.Argument, "a cooperative grid must run all at once, and %s runs %d such blocks, not %d", d.name, most, volume(&s.Grid))
	}
	return nil
}

// BitsClear reports whether some bits are clear in the arguments given so far.
// Each of words is a parameter, an offset in it, and a mask for the 8 bytes there.
func (a Args) BitsClear(words [][3]int64) bool {
	f, set := a.open(), uint64(0)
	if f == nil {
		return true
	}
	params := f.kernel.signature.Params
	for i := range words {
		w := &words[i]
		set |= le.Uint64(f.launch.Params[params[w[0]].Offset+int(w[1]):]) & uint64(w[2])
	}
	return set == 0
}

// Retarget makes the launch one of another kernel, which has the same parameters.
func (a Args) Retarget(l *LazyKernel) {
	if f := a.open(); f != nil {
		k, err := l.On(f.stream.st.dev)
		if f.err = err; err == nil {
			f.kernel = k
		}
	}
}
