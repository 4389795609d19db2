package interp

import (
	"sync"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// Kernel is a decoded kernel. It is safe for concurrent use.
type Kernel struct {
	program   *Program
	signature syntax.Signature
	entry     *function
	functions map[int]*function // by index in the module
	constants []vec
	accessors []*instr // the instructions that may touch shared memory, by instr.id

	shared      []sharedVariable // the first stands for all dynamic ones
	sharedEnd   int              // of the static ones, with the padding that block.shared has
	sharedBytes int
	reserved    sharedVariable // the driver's part of shared memory, if the kernel uses it
	cellSize    int            // the size of the smallest access that may touch shared memory
	localBytes  int

	idle sync.Pool // of *block
}

// SharedBytes returns the static shared memory of one block.
func (k *Kernel) SharedBytes() int { return k.sharedBytes }

// LocalBytes returns the .local memory of one thread, not counting recursion.
func (k *Kernel) LocalBytes() int { return k.localBytes }

// function is a decoded kernel body or device function.
type function struct {
	text    *syntax.Function
	id      int // dense within the kernel
	code    []instr
	builtin builtin
	err     error

	params, results        []variable
	slots, preds           int
	longLived              int // the first slots, which outlive a basic block
	frameBytes, frameAlign int
	localBytes             int
}

// instr is a decoded instruction.
type instr struct {
	run   action
	guard predicate
	rank  int32 // its place in the order in which divergent lanes run
	id    int32
	args  []operand
	preds []predicate

	targets []*label // where it may jump
	stops   bool     // it never goes on to the next instruction
	text    *syntax.Instruction
}

// operand is a slot of the frame or, if negative, the complement of a constant's index.
type operand struct {
	slot    int32
	written bool
}

// predicate is one of the frame's predicates, or its negation.
type predicate struct {
	index int32
	flip  mask
}

// Every frame starts with these predicates.
const (
	truePredicate = iota
	sinkPredicate
	fixedPredicates
)

type label struct{ pc int }

// linker gathers what a kernel's functions have in common.
type linker struct {
	*Kernel
	queue        []*function
	constantAt   map[uint64]int32
	sharedAt     map[*syntax.Declaration]int
	instructions int
	indirect     bool // some function calls through a pointer
}

func link(p *Program, index int) (*Kernel, error) {
	text := p.module.Functions[index]
	l := linker{
		Kernel: &Kernel{
			program: p, signature: text.Signature(), functions: map[int]*function{},
			shared: []sharedVariable{{name: "dynamic shared memory"}}, cellSize: maxAccessBytes,
		},
		constantAt: map[uint64]int32{}, sharedAt: map[*syntax.Declaration]int{},
	}
	if n := l.signature.ParamBytes(); n > MaxParamBytes || n < 0 {
		return nil, malformed(text.Line, "the parameters take %d bytes, more than the limit of %d", n, MaxParamBytes)
	}
	l.entry = l.function(index)
	l.drain()
	for _, f := range l.queue {
		if f.err != nil {
			return nil, f.err
		}
		l.localBytes += f.localBytes
	}
	// What a pointer leads to is known only at run time, so a function that
	// cannot run is an error only when it is called.
	if l.indirect {
		for _, i := range p.indirectTargets() {
			l.function(i)
		}
		l.drain()
	}
	return l.Kernel, nil
}

// function returns a function of the module, queueing it to be decoded.
func (l *linker) function(index int) *function {
	f := l.functions[index]
	if f == nil {
		f = &function{text: l.program.module.Functions[index], id: len(l.queue), frameAlign: maxAccessBytes}
		l.functions[index] = f
		l.queue = append(l.queue, f)
	}
	return f
}

func (l *linker) drain() {
	for i := 0; i < len(l.queue); i++ { //nolint:intrange // decoding adds to the queue
		if f := l.queue[i]; f.code == nil && f.builtin == nil && f.err == nil {
			f.err = l.decode(f)
		}
	}
}

// constant returns the operand that holds x in every lane.
func (d *decoder) constant(x uint64) operand {
	index, ok := d.constantAt[x]
	if !ok {
		if len(d.constants) >= MaxConstants {
			d.malformed("the kernel has more than %d distinct constants", MaxConstants)
			return operand{}
		}
		index = int32(len(d.constants))
		d.constants = append(d.constants, vec{})
		d.constants[index].fill(x, allLanes)
		d.constantAt[x] = index
	}
	return operand{slot: ^index}
}
