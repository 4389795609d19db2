package compiler

import (
	"go/token"
	"go/types"

	"github.com/purecuda/purecuda/internal/compiler/frontend"
)

// A Kind says which directive made a kernel.
type Kind int

// The kinds of kernel.
const (
	KindFor    Kind = iota // //purecuda:for
	KindReduce             // //purecuda:for with reduce=
	KindKernel             // //purecuda:kernel
)

// A Kernel is one compiled function, or one instance of a generic function.
//
// # Parameters of Entry
//
// In this order:
//
//  1. KindReduce only: out, the u64 address of one result for each block.
//  2. KindFor and KindReduce: an s64 count for each index.
//  3. Each of Params, as its ParamKind says.
//  4. If Sites is not empty: the u64 slot and the u64 launch ID through which a kernel reports an error.
//
// # Geometry
//
// KindKernel runs as the caller configures it; if Block is not zero, the block must be that.
//
// The other kinds need a block of exactly Block and positive counts, and are right with any grid, whose X, Y and Z
// go with the first, second and third index. An axis without an index must be 1.
// The grid that gives each thread one turn is ceil(count / (Block * PerThread)) along each axis.
//
// # Reductions
//
// Block b, counted with X fastest, writes out[b]. Each block must have an index to work on, so the grid must be no larger
// than the one above. With one block, out can be the destination. With more, a launch of FinishEntry follows:
// one block of FinishBlock threads, with the parameters dst (u64), out (u64), the number of blocks (s64),
// and slot and launch ID if Sites is not empty. With zero blocks it stores the identity, if Reduce has one.
// The order of operations depends only on the counts and the grid.
type Kernel struct {
	Name     string       // the launcher's name: the function's with a capital, or name=, and then the type arguments
	Func     *types.Func  // the marked function
	TypeArgs []types.Type // of a generic function
	Doc      string       // the function's comment, without directives
	Pos      token.Position
	Kind     Kind
	Indices  []string // KindFor and KindReduce: the names of the leading int parameters
	Params   []Param  // the function's other parameters
	Reduce   *Reduce  // KindReduce only
	// Algorithm is not nil if this is a kernel of package algo, for one operator. It then has no launcher.
	Algorithm *Algorithm

	PTX         string // a module that holds this kernel alone
	Entry       Entry
	Small       SmallEntry // if its Name is not empty
	FinishEntry string     // KindReduce only
	Block       [3]int     // all zero for a KindKernel without block=
	MaxBlock    int        // the most threads in a block, or 0 without maxblock=
	SharedBytes int        // static shared memory

	Sites        []Site // where it can panic; not empty if it calls Yield
	Synchronizes bool   // it reaches a barrier, a warp operation or Yield

	IR     string   // with Options.DumpIR
	Report []Remark // ordered by position
}

// FinishBlock is the size of Kernel.FinishEntry's block.
const FinishBlock = frontend.ReduceThreads

// A SmallEntry is a faster entry point, with the parameters and geometry of Entry. It may run a launch that has
// fewer than 2^31 threads along X (counting 1,024 to a block if Block is zero), gives each thread of a KindFor one turn,
// and keeps Words.
type SmallEntry struct {
	Name string
	// Each of Words is a parameter of the entry, an offset in it, and the bits that are clear in the 8 bytes there.
	Words [][3]int64
}

// An Entry is an entry point of a kernel's PTX.
type Entry struct {
	Name      string
	PerThread [3]int // KindFor and KindReduce: how many indices a thread takes in one turn; each is at least 1
}

// A ParamKind says how a parameter is passed.
type ParamKind = frontend.ParamKind

// The kinds of parameter.
const (
	ParamValue       = frontend.ParamValue       // the value's bytes, as Go lays them out with 64-bit words; nothing if there are none
	ParamSlice       = frontend.ParamSlice       // two parameters: the u64 address and the s64 length
	ParamPointer     = frontend.ParamPointer     // the u64 address of at least MinLen elements
	ParamView        = frontend.ParamView        // a view of package gpu: its bytes, with device addresses as pointers
	ParamThread      = frontend.ParamThread      // gpu.Thread: not passed
	ParamShared      = frontend.ParamShared      // a pointer to static shared memory: not passed
	ParamSharedSlice = frontend.ParamSharedSlice // not passed; it has as many elements as fit the launch's dynamic shared memory
)

// A Param is a parameter of a kernel's function.
type Param struct {
	Name    string // may be empty or _
	Kind    ParamKind
	Type    types.Type // with the type arguments filled in
	Elem    types.Type // T of []T, *[N]T, *T and gpu.Matrix[T]; nil if there is none
	MinLen  int        // ParamPointer: N of *[N]T, and 1 for *T
	Size    int        // ParamValue and ParamView: the bytes passed
	Written bool       // the kernel may write the memory that the parameter refers to
}

// Reduce says how a KindReduce kernel combines its results.
type Reduce struct {
	Type     types.Type // of the results
	Op       string     // "+", "min", "max", or "" for an Operator
	Operator *Operator
}

// HasIdentity reports whether a reduction of nothing has a result.
// That of min is the type's largest value or +Inf, and that of max its smallest or -Inf.
func (r *Reduce) HasIdentity() bool { return r.Operator == nil || r.Operator.Identity != nil }

// An Operator is a function marked //purecuda:operator.
type Operator struct {
	Name        string // as Kernel.Name
	Func        *types.Func
	TypeArgs    []types.Type
	Doc         string
	Pos         token.Position
	Type        types.Type  // of both parameters and the result
	Identity    *types.Func // or nil; if generic, it takes TypeArgs too
	Commutative bool
}

// An Algorithm says for which operator a kernel of package algo was compiled.
type Algorithm struct {
	Operator *Operator // a user's, or nil
	Revision int       // of algo's kernels
	Builtin  int       // without an Operator: the index of a field of algo's list of operators
	ElemSize int
}

// A Site is a place where a kernel can panic. The payload of the error that it reports is:
//
//	word 0       the site's index in Kernel.Sites
//	words 1..3   KindFor and KindReduce: the indices, or -1 in word 1 while results are being combined;
//	             KindKernel: blockIdx<<32 | threadIdx, along X, Y and Z
//	words 4..14  the operands of the verbs in Format, in order
//
// Words without a meaning, those of missing indices too, are undefined. The verbs are:
//
//	%d  a signed word        %g  the bits of a float64      %t  a word that is 0 for false
//	%u  an unsigned word     %f  the bits of a float32      %%  a percent sign, with no operand
//	%s  a word with a string's length, and then as many of its bytes as fit the payload; always the last verb
type Site struct {
	Format   string // Go's message, such as "runtime error: index out of range [%d] with length %d"
	Negative string // if not empty, replaces Format when the first operand is negative
	File     string // the package's import path, a slash and the file's base name
	Line     int
}

// A Remark names something slow that remains in a compiled kernel.
type Remark struct {
	Pos  token.Position
	Text string // such as "bounds check" or "256 bytes of local memory"
}
