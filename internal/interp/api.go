// Package interp runs PTX kernels on the host.
package interp

import (
	"errors"
	"io"

	"github.com/purecuda/purecuda/internal/byteset"
	"github.com/purecuda/purecuda/internal/ptxparse"
)

// Region is one allocation of global memory.
type Region struct {
	Base     uint64
	Data     []byte
	ReadOnly bool
	Name     string // for messages
}

// Memory finds the allocation that holds an address. It is safe for concurrent use.
type Memory interface {
	Find(addr uint64) (Region, error)
}

// Program is a loaded module.
type Program struct{}

// Kernel is a decoded kernel.
type Kernel struct{}

// Launch describes one run of a kernel.
type Launch struct {
	Grid, Block [3]int
	SharedBytes int
	Params      []byte
	Memory      Memory
	Strict      bool
	Cooperative bool
	StepLimit   int64
	Stdout      io.Writer
	Footprint   bool
}

// Touch is the offsets within one region that a launch accessed.
type Touch struct{ Read, Written, Atomic byteset.Set }

// FaultKind is the class of a Fault.
type FaultKind int

// The classes of faults.
const (
	IllegalAddress FaultKind = iota + 1
	Misaligned
	Race
	Deadlock
	BadMask
	Trap
	Assert
	StepLimit
	StackOverflow
	IllegalInstruction
	BadLaunch
)

// Fault is a bug that a kernel showed while it ran.
type Fault struct {
	Kind          FaultKind
	Kernel        string
	Block, Thread [3]int
	Addr          uint64
	Line          int
	Source        string
	Detail        string
	Err           error
}

func (f *Fault) Error() string { return f.Detail }

// UnsupportedError names an instruction that the interpreter does not run.
type UnsupportedError struct {
	Instruction string
	Line        int
}

func (e *UnsupportedError) Error() string { return e.Instruction }

// Load places and initialises a module's variables.
func Load(*ptxparse.Module, func(name string, size, align int) (Region, error)) (*Program, error) {
	return &Program{}, nil
}

// Variable returns the memory of a module variable.
func (*Program) Variable(string) (Region, bool) { return Region{}, false }

// Kernel decodes a kernel.
func (*Program) Kernel(string) (*Kernel, error) { return nil, errors.ErrUnsupported }

// SharedBytes returns the static shared memory of one block.
func (*Kernel) SharedBytes() int { return 0 }

// LocalBytes returns the local memory of one thread.
func (*Kernel) LocalBytes() int { return 0 }

// Run runs the kernel to its end.
func (*Kernel) Run(*Launch) (map[uint64]*Touch, error) { return nil, errors.ErrUnsupported }
