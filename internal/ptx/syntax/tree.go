package syntax

// Module is the syntax tree of one PTX file. Types, spaces and modifiers are
// spelt without their dot.
type Module struct {
	Major, Minor int
	Target       string         // such as "sm_60"
	AddressSize  int            // 32 or 64
	Files        map[int]string // the source files that Location.File refers to
	Functions    []*Function    // declarations and definitions, in order
	Variables    []*Declaration
	Aliases      map[string]string // the function that each alias stands for
}

// Linkage says which modules can see a name.
type Linkage uint8

// The kinds of linkage. Of two definitions of a name, the later kind wins.
const (
	Local   Linkage = iota // this module alone
	Extern                 // defined elsewhere
	Weak                   // gives way to any other definition
	Common                 // the largest of several is kept
	Visible                // the one definition
)

// Function is a kernel or a device function.
type Function struct {
	Name            string
	Entry           bool // a kernel
	Linkage         Linkage
	Results, Params []*Declaration
	Body            *Block // nil for a declaration
	Line            int

	MaxThreads, RequiredThreads, RequiredCluster [3]int // zero if absent
}

// Declaration is a variable, a parameter, a register or a run of registers.
type Declaration struct {
	Name        string
	Space       string // "reg", "param", "global", "const", "shared", "local" or "tex"
	Type        string
	Vector      int   // 1, 2, 4 or 8
	Dims        []int // of an array
	Count       int   // the n of %r<n>, which declares %r0 to %r(n-1); else -1
	Size, Align int   // in bytes
	Pointee     int   // of a .ptr to global or generic memory: the alignment of that, at least 1; else 0
	Linkage     Linkage
	Init        []Datum // elements not listed are zero
	Line        int
}

// Datum is one element of an initialiser: a constant, or the address of Symbol
// plus Value.
type Datum struct {
	Offset  int // in bytes from the variable's start
	Value   Constant
	Symbol  string
	Generic bool   // the generic address, not that within the symbol's space
	Mask    uint64 // if not zero, the one byte of the value to keep
}

// Statement is a *Block, *Declaration, *Label, *Targets or *Instruction.
type Statement interface{ statement() }

// Block is a pair of braces, and the scope of the names declared between them.
type Block struct{ Statements []Statement }

// Label names the next instruction.
type Label struct {
	Name string
	Line int
}

// Targets is a named .branchtargets, .calltargets or .callprototype.
type Targets struct {
	Name  string
	Names []string // empty for a prototype
	Line  int
}

// Instruction is one operation, such as "@!%p1 add.rn.f32 %f1, %f2, 0f3F800000".
type Instruction struct {
	Guard     *Operand // nil if there is none
	Op        string
	Modifiers []string
	Operands  []Operand
	Line      int
	Location  Location
}

// Location is a place in the source that the PTX was compiled from. It is zero
// where the PTX does not say.
type Location struct {
	File, Line, Column int
	InlinedAt          *Location // the call that this code was inlined into
}

func (*Block) statement()       {}
func (*Declaration) statement() {}
func (*Label) statement()       {}
func (*Targets) statement()     {}
func (*Instruction) statement() {}

// OperandKind is the form of an Operand.
type OperandKind uint8

// The forms of operands.
const (
	Name      OperandKind = iota // %r1, !%p1, %tid.x, table+4 or _
	Immediate                    // 42
	Address                      // [%rd1+8]; a texture's has several Elements
	Vector                       // {%r1, %r2}
	List                         // (param0, param1)
	Pair                         // %r1|%p1
)

// Operand is one argument of an instruction.
type Operand struct {
	Kind     OperandKind
	Negated  bool     // by !
	Minus    bool     // by -, as video instructions allow
	Name     string   // of a Name
	Selector string   // the x of %tid.x
	Value    Constant // an Immediate, or what is added to a Name
	Index    *Operand // the i of table[i]
	Elements []Operand
}
