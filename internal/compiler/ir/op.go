package ir

// Op is an operation. In the comments x, y and z are its operands in order.
// Unless one says otherwise, operands and result have one type.
type Op uint8

// The operations.
const (
	OpInvalid Op = iota // removed; see Value.Remove
	OpAlias             // replaced by x; see Value.ReplaceWith

	OpConst  // the bits Aux; a Ptr of 0 is nil
	OpGlobal // the address of Global
	OpParam  // parameter Aux; of a block of bytes, the scalar at offset Off. A kernel's pointers are to global memory
	OpPhi    // Args[i] if control came from Blocks[i]
	OpResult // result Aux of x

	// Integers wrap. And, Or, Xor and Not also take Bools.

	OpAdd
	OpSub
	OpMul
	OpMulHiS // the upper half of the whole product; I32 and I64
	OpMulHiU
	OpDivS // as in Go, MinInt / -1 included; by zero it gives any value, so put an OpCheck first
	OpDivU
	OpRemS
	OpRemU
	OpNeg
	OpAnd
	OpOr
	OpXor
	OpNot
	OpShl // y is an unsigned I32; from the width on, all bits are shifted out, as in Go
	OpShrS
	OpShrU
	OpRotl // y is an I32, taken modulo the width; I32 and I64
	OpMinS
	OpMinU
	OpMaxS
	OpMaxU
	OpPopCount     // of an I32 or I64, as an I32
	OpLeadingZeros // of an I32 or I64, as an I32; the width for 0
	OpReverseBits  // I32 and I64
	OpAddCarry     // two results, as bits.Add32 and bits.Add64; z is 0 or 1
	OpSubBorrow    // two results, as bits.Sub32 and bits.Sub64; z is 0 or 1
	OpMulWideS     // the I64 product of two I32
	OpMulWideU
	OpPermute // of I32s: byte i of the result is byte (z>>4i)&7 of y:x

	// Comparisons give a Bool. Eq and Ne also take Bools and Ptrs.

	OpEq
	OpNe
	OpLtS
	OpLeS
	OpLtU
	OpLeU
	OpFEq
	OpFNe // true if either is NaN
	OpFLt
	OpFLe
	OpSelect // y if the Bool x, else z

	// Floats round to nearest even and keep subnormal numbers.

	OpFAdd
	OpFSub
	OpFMul // the pass "fma" may fuse it into a sum that uses it directly
	OpFDiv
	OpFNeg // flips the sign bit; of a NaN, gives some NaN
	OpFAbs // clears the sign bit; of a NaN, gives some NaN
	OpFMin // as Go's min: NaN if either is, and -0 < +0
	OpFMax
	OpFMaxNum // the larger, or if one is NaN the other; of two zeros, either
	OpFMA     // x*y + z, rounded once
	OpSqrt
	OpFloor
	OpCeil
	OpFTrunc
	OpRoundEven
	OpNoFuse // x itself, but never fused: Go's float32(a*b)

	// The hardware's approximations, of F32 only: PTX's ex2.approx.ftz.f32, lg2.approx.f32 and so on.

	OpExp2Approx
	OpLog2Approx
	OpSinApprox
	OpCosApprox
	OpRsqrtApprox
	OpRcpApprox

	// Conversions of x to the result's type.

	OpTrunc     // to a narrower integer
	OpZeroExt   // an integer or Bool to a wider integer
	OpSignExt   // to a wider integer
	OpSToF      // a signed integer to a float
	OpUToF      // an unsigned one
	OpFToS      // a float to a signed integer, towards zero, saturating; NaN gives any value
	OpFToU      // to an unsigned one
	OpFToF      // between F32 and F64
	OpBitcast   // between types of one size, not Bool; a Ptr is its generic address
	OpToHalf    // an F32 to the I16 bits of an IEEE half, to nearest even
	OpFromHalf  // those bits to an F32
	OpToBFloat  // an F32 to the I16 bits of a bfloat16, to nearest even; NaN gives 0x7fff
	OpToGeneric // a pointer in some Space to a Generic one; made by package opt

	// Memory. Every access is aligned to its own size. A load's or a store's Text is empty or a cache operator.

	// OpAlloca is the address of Aux bytes of the thread's own, aligned to Off,
	// with undefined contents. It is one slot for each call of the function,
	// and stands in the entry block.
	OpAlloca
	OpAddPtr // the Ptr x plus the I64 y, in bytes; it stays within x's object
	// OpNonNil is x != nil, for the check before a dereference only: it takes
	// a kernel's parameters and the results of OpAddPtr to be non-nil.
	OpNonNil
	// OpAligned is x, which is a multiple of Aux. If Off is not 0, what is written
	// through it overlaps nothing reached through one with another such Off. Made by package opt.
	OpAligned
	OpLoad        // from x; with a Bool y, only if y, and otherwise gives any value
	OpStore       // y to x; with a Bool z, only if z
	OpLoadVector  // Aux adjacent results, of type Off, from x, which is aligned to all of them
	OpStoreVector // y, z, ... to x, likewise
	OpPrefetch    // asks the L2 cache for the line at x, if that is global memory
	OpZero        // clears y bytes at x; both are multiples of Aux
	OpMove        // copies z bytes from y to x, which may overlap; all three are multiples of Aux

	// Atomics are relaxed, of the whole device, on I32 and I64. Each gives the old
	// value at x. On the thread's own memory they are ordinary accesses.

	OpAtomicLoad // also I8 and I16, as is the store
	OpAtomicStore
	OpAtomicLoadVector // as OpLoadVector; each part is atomic
	OpAtomicStoreVector
	OpAtomicSwap
	OpAtomicCAS // stores z if the old value is y
	OpAtomicAdd // also F32 and F64
	OpAtomicAnd
	OpAtomicOr
	OpAtomicXor
	OpAtomicMinS
	OpAtomicMinU
	OpAtomicMaxS
	OpAtomicMaxU
	OpFence // orders this thread's accesses for the whole device

	// Threads. Indices are I32, along axis Aux (0 to 2). Barriers and warp
	// operations wait for all threads of the block or warp that have not ended.

	OpThreadIdx
	OpBlockIdx
	OpBlockDim
	OpGridDim
	OpLane
	OpSharedBytes // the launch's dynamic shared memory, an I32
	OpBarrier
	OpBarrierCount // a barrier that gives the I32 number of threads that came
	OpSyncWarp
	OpBallot  // the I32 whose bits are the lanes that have not ended and whose x is true
	OpShuffle // the I32 x of the lane that the mode Aux and y give; any value if that has ended. See Builder.Shuffle
	OpYield   // ends the thread if another of its launch has panicked

	// OpCheck panics unless the Bool x holds: the thread reports and ends. Aux
	// is the site, a number of the front end's choosing, and the other operands
	// are I64s for the message. Text names the kind of check in reports. Package
	// opt appends the Off indices of a `for` kernel. See PayloadSite.
	//
	// What a launch wrote is undefined once it panics, so a check may move past
	// stores, but never past another check, a print, an atomic or a barrier.
	OpCheck
	OpAssume // the front end's promise that the Bool x holds here
	// OpExtent is the front end's promise, in a kernel's entry block, that the
	// parameter x points to y >= 0 readable elements of Aux > 0 bytes each.
	OpExtent
	OpKeepRolled // asks that the nearest loop around it is not unrolled
	OpPrint      // printf of the format Text; operands are I32, I64, F64 or Ptr

	OpCall // of Callee
	// OpFor, in a kernel, calls Callee once for each index, spread over the
	// whole launch. Its first Callee.Indices operands are the I64 counts, which
	// are at least 0, and each call has its indices in their place. If Callee has
	// results, as many operands follow the counts: each call gets the results of
	// the thread's last one in their place, and OpFor's are those of its very last.
	// Callee has no barriers or warp operations. Any grid and block give
	// the right result, but along axes past Callee.Indices both must be 1.
	OpFor

	OpJump        // to Blocks[0]
	OpIf          // to Blocks[0] if x, else to Blocks[1], which differs
	OpReturn      // the operands
	OpUnreachable // follows a check that always fails

	numOps
)

// The cache operators, by their names in PTX. A pass may drop one.
const (
	CacheReadOnly  = "nc" // nothing writes these bytes during the launch
	CacheStreaming = "cs" // they are not needed again soon
)

// The modes of OpShuffle. A lane with no source inside the warp gets its own x.
const (
	ShuffleIndex = iota // from lane y
	ShuffleUp           // from y lanes below
	ShuffleDown         // from y lanes above
	ShuffleXor          // from the lane that differs by the bits y
)

// The words of the payload that a panic reports. They are in users' committed PTX, so they never change.
const (
	PayloadSite = 0 // the check's Aux
	// PayloadWhere starts three words: the indices, or -1 outside any function
	// that has Indices. In a kernel without one, blockIdx<<32 | threadIdx for each axis.
	PayloadWhere = 1
	PayloadArgs  = 4 // the check's operands
	PayloadWords = 15
)

type opFlags uint8

const (
	pure        opFlags = 1 << iota // depends on its operands alone, and does nothing else
	commutative                     // in its first two operands
	reads                           // memory
	writes                          // memory, or lets other threads' writes be seen
	convergent                      // threads must meet at the same instruction
	terminator
)

// ops describes each operation. The signature has a letter for the result and
// then one for each operand. These stand for one type throughout: i an integer,
// w I32 or I64, l an integer or Bool, e those or Ptr, f a float, n I32, I64 or a float, a any type.
// These are fixed: - Void, b Bool, 2 I16, 4 I32, 8 I64, s F32, p Ptr.
// I is any integer, F any float, ? anything, and * any further operands.
var ops = [numOps]struct {
	name, signature string
	flags           opFlags
}{
	OpInvalid:           {"invalid", "-", 0},
	OpAlias:             {"alias", "aa", pure},
	OpConst:             {"const", "a", pure},
	OpGlobal:            {"global", "p", pure},
	OpParam:             {"param", "a", pure},
	OpPhi:               {"phi", "a*", 0},
	OpResult:            {"result", "a-", pure},
	OpAdd:               {"add", "iii", pure | commutative},
	OpSub:               {"sub", "iii", pure},
	OpMul:               {"mul", "iii", pure | commutative},
	OpMulHiS:            {"mulhis", "www", pure | commutative},
	OpMulHiU:            {"mulhiu", "www", pure | commutative},
	OpDivS:              {"divs", "iii", pure},
	OpDivU:              {"divu", "iii", pure},
	OpRemS:              {"rems", "iii", pure},
	OpRemU:              {"remu", "iii", pure},
	OpNeg:               {"neg", "ii", pure},
	OpAnd:               {"and", "lll", pure | commutative},
	OpOr:                {"or", "lll", pure | commutative},
	OpXor:               {"xor", "lll", pure | commutative},
	OpNot:               {"not", "ll", pure},
	OpShl:               {"shl", "ii4", pure},
	OpShrS:              {"shrs", "ii4", pure},
	OpShrU:              {"shru", "ii4", pure},
	OpRotl:              {"rotl", "ww4", pure},
	OpMinS:              {"mins", "iii", pure | commutative},
	OpMinU:              {"minu", "iii", pure | commutative},
	OpMaxS:              {"maxs", "iii", pure | commutative},
	OpMaxU:              {"maxu", "iii", pure | commutative},
	OpPopCount:          {"popcount", "4w", pure},
	OpLeadingZeros:      {"leadingzeros", "4w", pure},
	OpReverseBits:       {"reversebits", "ww", pure},
	OpAddCarry:          {"addcarry", "-www", pure | commutative},
	OpSubBorrow:         {"subborrow", "-www", pure},
	OpMulWideS:          {"mulwides", "844", pure | commutative},
	OpMulWideU:          {"mulwideu", "844", pure | commutative},
	OpPermute:           {"permute", "4444", pure},
	OpEq:                {"eq", "bee", pure | commutative},
	OpNe:                {"ne", "bee", pure | commutative},
	OpLtS:               {"lts", "bii", pure},
	OpLeS:               {"les", "bii", pure},
	OpLtU:               {"ltu", "bii", pure},
	OpLeU:               {"leu", "bii", pure},
	OpFEq:               {"feq", "bff", pure | commutative},
	OpFNe:               {"fne", "bff", pure | commutative},
	OpFLt:               {"flt", "bff", pure},
	OpFLe:               {"fle", "bff", pure},
	OpSelect:            {"select", "abaa", pure},
	OpFAdd:              {"fadd", "fff", pure | commutative},
	OpFSub:              {"fsub", "fff", pure},
	OpFMul:              {"fmul", "fff", pure | commutative},
	OpFDiv:              {"fdiv", "fff", pure},
	OpFNeg:              {"fneg", "ff", pure},
	OpFAbs:              {"fabs", "ff", pure},
	OpFMin:              {"fmin", "fff", pure | commutative},
	OpFMax:              {"fmax", "fff", pure | commutative},
	OpFMaxNum:           {"fmaxnum", "fff", pure | commutative},
	OpFMA:               {"fma", "ffff", pure | commutative},
	OpSqrt:              {"sqrt", "ff", pure},
	OpFloor:             {"floor", "ff", pure},
	OpCeil:              {"ceil", "ff", pure},
	OpFTrunc:            {"ftrunc", "ff", pure},
	OpRoundEven:         {"roundeven", "ff", pure},
	OpNoFuse:            {"nofuse", "ff", pure},
	OpExp2Approx:        {"exp2approx", "ss", pure},
	OpLog2Approx:        {"log2approx", "ss", pure},
	OpSinApprox:         {"sinapprox", "ss", pure},
	OpCosApprox:         {"cosapprox", "ss", pure},
	OpRsqrtApprox:       {"rsqrtapprox", "ss", pure},
	OpRcpApprox:         {"rcpapprox", "ss", pure},
	OpTrunc:             {"trunc", "Ii", pure},
	OpZeroExt:           {"zeroext", "Il", pure},
	OpSignExt:           {"signext", "Ii", pure},
	OpSToF:              {"stof", "Fi", pure},
	OpUToF:              {"utof", "Fi", pure},
	OpFToS:              {"ftos", "If", pure},
	OpFToU:              {"ftou", "If", pure},
	OpFToF:              {"ftof", "Ff", pure},
	OpBitcast:           {"bitcast", "?a", pure},
	OpToHalf:            {"tohalf", "2s", pure},
	OpFromHalf:          {"fromhalf", "s2", pure},
	OpToBFloat:          {"tobfloat", "2s", pure},
	OpToGeneric:         {"togeneric", "pp", pure},
	OpAlloca:            {"alloca", "p", 0},
	OpAddPtr:            {"addptr", "ppw", pure},
	OpNonNil:            {"nonnil", "bp", pure},
	OpAligned:           {"aligned", "pp", pure},
	OpLoad:              {"load", "ap*", reads},
	OpStore:             {"store", "-pa*", writes},
	OpLoadVector:        {"loadvector", "-p", reads},
	OpStoreVector:       {"storevector", "-p*", writes},
	OpPrefetch:          {"prefetch", "-p", 0},
	OpZero:              {"zero", "-p8", writes},
	OpMove:              {"move", "-pp8", reads | writes},
	OpAtomicLoad:        {"atomicload", "ip", reads | writes},
	OpAtomicStore:       {"atomicstore", "-pi", reads | writes},
	OpAtomicLoadVector:  {"atomicloadvector", "-p", reads | writes},
	OpAtomicStoreVector: {"atomicstorevector", "-p*", reads | writes},
	OpAtomicSwap:        {"atomicswap", "wpw", reads | writes},
	OpAtomicCAS:         {"atomiccas", "wpww", reads | writes},
	OpAtomicAdd:         {"atomicadd", "npn", reads | writes},
	OpAtomicAnd:         {"atomicand", "wpw", reads | writes},
	OpAtomicOr:          {"atomicor", "wpw", reads | writes},
	OpAtomicXor:         {"atomicxor", "wpw", reads | writes},
	OpAtomicMinS:        {"atomicmins", "wpw", reads | writes},
	OpAtomicMinU:        {"atomicminu", "wpw", reads | writes},
	OpAtomicMaxS:        {"atomicmaxs", "wpw", reads | writes},
	OpAtomicMaxU:        {"atomicmaxu", "wpw", reads | writes},
	OpFence:             {"fence", "-", reads | writes},
	OpThreadIdx:         {"threadidx", "4", pure},
	OpBlockIdx:          {"blockidx", "4", pure},
	OpBlockDim:          {"blockdim", "4", pure},
	OpGridDim:           {"griddim", "4", pure},
	OpLane:              {"lane", "4", pure},
	OpSharedBytes:       {"sharedbytes", "4", pure},
	OpBarrier:           {"barrier", "-", reads | writes | convergent},
	OpBarrierCount:      {"barriercount", "4", reads | writes | convergent},
	OpSyncWarp:          {"syncwarp", "-", reads | writes | convergent},
	OpBallot:            {"ballot", "4b", convergent},
	OpShuffle:           {"shuffle", "444", convergent},
	OpYield:             {"yield", "-", reads | writes},
	OpCheck:             {"check", "-b*", 0},
	OpAssume:            {"assume", "-b", 0},
	OpExtent:            {"extent", "-p8", 0},
	OpKeepRolled:        {"keeprolled", "-", 0},
	OpPrint:             {"print", "-*", reads},
	OpCall:              {"call", "-*", reads | writes},
	OpFor:               {"for", "-*", reads | writes},
	OpJump:              {"jump", "-", terminator},
	OpIf:                {"if", "-b", terminator},
	OpReturn:            {"return", "-*", terminator},
	OpUnreachable:       {"unreachable", "-", terminator},
}

func (op Op) String() string { return ops[op].name }

// IsPure reports whether op depends on its operands alone and does nothing else.
func (op Op) IsPure() bool { return ops[op].flags&pure != 0 }

// IsCommutative reports whether op's first two operands may be swapped.
func (op Op) IsCommutative() bool { return ops[op].flags&commutative != 0 }

// Reads reports whether op may read memory.
func (op Op) Reads() bool { return ops[op].flags&reads != 0 }

// Writes reports whether memory may differ after op.
func (op Op) Writes() bool { return ops[op].flags&writes != 0 }

// IsConvergent reports whether threads must meet at the same copy of op.
func (op Op) IsConvergent() bool { return ops[op].flags&convergent != 0 }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return ops[op].flags&terminator != 0 }

// IsCompare reports whether op is a comparison.
func (op Op) IsCompare() bool { return OpEq <= op && op <= OpFLe }

// IsAtomic reports whether op is an atomic access to its first operand.
func (op Op) IsAtomic() bool { return OpAtomicLoad <= op && op <= OpAtomicMaxU }

// IsAccess reports whether op's first operand is an address that it reads or writes.
func (op Op) IsAccess() bool { return OpLoad <= op && op <= OpAtomicMaxU }
