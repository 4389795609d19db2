package driver

import (
	"reflect"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// Args builds the arguments of one launch, in order, without allocating. It is what gen's launchers use.
//
// The first error sticks, and [Args.Launch] returns it. An Args serves one goroutine and one launch.
type Args core.Args

func (a Args) core() core.Args { return core.Args(a) }

// Args begins a launch on s.
func (k *Kernel) Args(s *Stream) Args { return Args(k.core().Args(s.core())) }

// Access says whether a kernel writes to an argument's memory.
type Access bool

// The kinds of access. Write refuses read-only memory.
const (
	Read  Access = false
	Write Access = true
)

// An Arg is device memory that can be a kernel's argument: a slice, buffer or variable of package devmem, or a view.
type Arg interface {
	// AddTo gives the memory as the next argument.
	AddTo(args Args, access Access)
}

// Writes marks memory as written, for [Kernel.Launch], [LaunchConfig.Uses] and [Stream.Do], which cannot tell.
// They then refuse it if it is read-only.
func Writes(arg Arg) Arg { return written{arg} }

type written struct{ arg Arg }

func (w written) AddTo(args Args, _ Access) { addMemory(args, w.arg, Write) }

// addMemory adds arg, or an error if it is nil.
func addMemory(a Args, arg Arg, access Access) {
	if v := reflect.ValueOf(arg); arg == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		a.core().Fail(errs.New(ErrArgument, "the memory is nil"))
		return
	}
	arg.AddTo(a, access)
}

// Int gives v to a signed integer parameter of any width that holds it.
func (a Args) Int(v int) { a.core().Int(v, core.Signed) }

// Uint gives v to an unsigned integer parameter of any width that holds it.
func (a Args) Uint(v int) { a.core().Int(v, core.Unsigned) }

// AddValue gives a pointer-free value to a parameter of the same size.
func AddValue[T any](args Args, v T) { core.AddValue(args.core(), v) }

// RequireAlign refuses the memory that was given last, unless it is empty or starts at a multiple of align, a power of two.
// It is for element types that the kernel aligns more strictly than Go does, such as float4.
func (a Args) RequireAlign(align int) { a.core().RequireAlign(align) }

// BeginStruct begins a struct argument that holds device memory. Until [Args.EndStruct], what is added
// becomes a field of it, at the offset that [Args.Field] gives. Bytes that no field covers are zero.
func (a Args) BeginStruct() { a.core().BeginStruct() }

// Field says at which byte of the struct the next field goes.
func (a Args) Field(offset int) { a.core().Field(offset) }

// EndStruct ends the struct.
func (a Args) EndStruct() { a.core().EndStruct() }

// Launch enqueues the kernel, if everything is in order.
func (a Args) Launch(cfg LaunchConfig) error {
	if len(cfg.Uses) > 0 {
		a.addUses(cfg.Uses)
	}
	if shape := a.core().Shape(); shape != nil {
		cfg.Grid.store(&shape.Grid)
		cfg.Block.store(&shape.Block)
		cfg.Cluster.store(&shape.Cluster)
		shape.SharedBytes, shape.Cooperative = cfg.SharedBytes, cfg.Cooperative
	}
	s := a.core().Stream()
	if err := a.core().Enqueue(); err != nil {
		return core.Result(s, "driver.Launch", err)
	}
	return nil
}

func (a Args) addUses(uses []Arg) {
	a.core().UsesOnly()
	for _, memory := range uses {
		addMemory(a, memory, Read)
	}
}
