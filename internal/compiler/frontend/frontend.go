// Package frontend lowers a Go function, with all that it calls, from go/ssa to the IR.
//
// It works in two steps. A points-to analysis (pointers.go) first finds what each pointer, function value and
// interface may refer to. That says which function a call reaches, which parameters are written, and whether a variable
// needs the heap (escape.go). Then each instruction is lowered (lower.go), or refused.
//
// A function whose parameters point only at pointer-free memory is a unit: it is analysed once and becomes an IR function,
// which package opt may inline. Any other is analysed and lowered anew at each call, so no function value is left at run time.
package frontend

import (
	_ "embed"
	"fmt"
	"go/token"
	"go/types"
	"sync"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/purecuda/purecuda/internal/compiler/ir"
	"github.com/purecuda/purecuda/internal/compiler/loader"
)

// The packages that the compiler knows by name.
const (
	module        = "github.com/purecuda/purecuda"
	GPUPath       = module + "/gpu"
	halfPath      = module + "/half"
	intrinsicPath = module + "/internal/kernel/intrinsic"
	warpPath      = module + "/internal/kernel/warp"
	OperatorPath  = module + "/algo/internal/operator"
	supportPath   = "goptx/support"
)

// The limits on a kernel. docs/compiler.md states them.
const (
	maxInstructions  = 1 << 19   // of go/ssa, counting a function that is no unit once for each call
	maxWork          = 1 << 27   // of the points-to analysis, in comparisons of two facts: a few seconds
	instructionWork  = 16        // what a look at one instruction counts for
	maxCallDepth     = 200       // of calls
	maxReentries     = 8         // of a function that is on the stack already, with other function values
	maxVariableBytes = 256 << 10 // of one variable or value
	maxConstantBytes = 4 << 20   // of one package variable
	// MaxScalars is the most numbers in a value that is reduced or shuffled.
	MaxScalars = 1024
)

//go:embed support/support.go
var supportSource []byte

// A Program is loaded Go code, and what has been learnt about it that holds for every kernel.
type Program struct {
	source  *loader.Program
	support *ssa.Package

	mu         sync.Mutex // held while a kernel is lowered
	flows      map[*ssa.Function]*flow
	writes     map[*ssa.Global]*write
	globalUses map[*loader.Package]map[*ssa.Global][]ssa.Instruction
	layouts    typeutil.Map // of []scalar
}

// NewProgram prepares source for lowering.
func NewProgram(source *loader.Program) (*Program, error) {
	support, err := source.AddSource(supportPath, "support.go", supportSource)
	if err != nil {
		return nil, fmt.Errorf("loading the compiler's own Go code: %w", err)
	}
	return &Program{
		source: source, support: support.SSA, flows: map[*ssa.Function]*flow{}, writes: map[*ssa.Global]*write{},
		globalUses: map[*loader.Package]map[*ssa.Global][]ssa.Instruction{},
	}, support.Build()
}

// hasBody builds fn if need be, and reports whether there is Go code for it.
func (p *Program) hasBody(fn *ssa.Function) bool {
	if pkg := p.source.Package(packageOf(fn)); pkg != nil && pkg.Build() != nil {
		return false
	}
	return len(fn.Blocks) > 0
}

// A Function is a marked function, with the options of its directive.
type Function struct {
	SSA *ssa.Function
	Mode
}

// Mode says how a function and all that it calls are lowered.
type Mode struct {
	Lenient   bool // what would be refused panics
	Unchecked bool // no bounds checks
	NoFMA     bool // products are rounded before they are added
}

// A Kernel says what to lower. The caller has checked that the function's signature suits it.
type Kernel struct {
	Name string
	Function
	Indices   int         // how many leading parameters are the indices of a for kernel
	Params    []ParamKind // of the other parameters
	Block     [3]int      // or zeros
	MaxBlock  int         // the most threads in a block, or 0
	MinBlocks int         // that must fit a multiprocessor at once, or 0
	Reduce    *Reduce
	Operator  *Reduce // of a kernel of package algo: the user's functions that it calls
}

// A ParamKind says how a parameter is passed.
type ParamKind int

// The kinds of parameter. Package compiler describes them.
const (
	ParamValue ParamKind = iota
	ParamSlice
	ParamPointer
	ParamView
	ParamThread
	ParamShared
	ParamSharedSlice
)

// Reduce says how results are combined: by Op, which is +, min or max, or else by Operator.
type Reduce struct {
	Op          string
	Operator    Function
	Identity    *ssa.Function // or nil
	Commutative bool
}

// Lowered is a kernel in the IR.
type Lowered struct {
	Entry        *ir.Func
	Finish       *ir.Func // of a reduction
	Written      []bool   // for each of Kernel.Params
	Sites        []Site   // by the number that a check has
	Synchronizes bool
	Files        map[string]string // the path of each file that an ir.Pos names
}

// A Site is a place that can panic. Package compiler describes its fields.
type Site struct {
	Format, Negative string
	File             string
	Line             int
}

// Lower lowers a kernel, or lists all that it cannot.
func (p *Program) Lower(spec Kernel) (*Lowered, []Refusal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	k := &kernel{
		Program: p, operator: spec.Operator, units: map[Function]*unit{}, siteNumbers: map[Site]int64{}, constants: map[*ssa.Global]*constantVariable{},
		strings: map[string]*object{}, functions: map[*ssa.Function]*object{}, reported: map[refusalKey]bool{},
	}
	k.Files = map[string]string{}
	k.lowerKernel(spec)
	if len(k.refusals) > 0 {
		return nil, k.refusals
	}
	return &k.Lowered, nil
}

// A kernel is the state of one call of Lower.
type kernel struct {
	*Program
	Lowered
	operator           *Reduce
	units              map[Function]*unit
	instructions, work int
	analysed           bool // all but the functions of package support, which lowering may add
	siteNumbers        map[Site]int64
	constants          map[*ssa.Global]*constantVariable
	strings            map[string]*object
	functions          map[*ssa.Function]*object
	typeIDs            typeutil.Map // of int64
	refusals           []Refusal
	reported           map[refusalKey]bool
}

// isTooLarge reports whether the analysis has given up. What it has found is then incomplete, and nothing may be lowered.
func (k *kernel) isTooLarge() bool {
	return !k.analysed && (k.instructions > maxInstructions || k.work > maxWork)
}

// typeID returns the number that stands for t in an interface. That of a nil interface is 0.
func (k *kernel) typeID(t types.Type) int64 {
	id, ok := k.typeIDs.At(t).(int64)
	if !ok {
		id = int64(k.typeIDs.Len() + 1)
		k.typeIDs.Set(t, id)
	}
	return id
}

func (p *Program) position(pos token.Pos) token.Position { return p.source.Fset.Position(pos) }
