package conformance

const (
	signed   = "s16 s32 s64"
	integers = "u16 u32 u64 " + signed
	bitTypes = "b16 b32 b64"
	words    = "u32 s32 u64 s64"

	// carryIn sets the carry flag to e, and carryOut reads it into d.
	carryIn  = "selp.u32 r0, 1, 0, e; add.cc.u32 r0, r0, 0xffffffff; "
	carryOut = "; addc.u32 d, 0, 0"
	// A chain of subtractions starts and ends with a subtraction. Between the
	// two sorts of chain the flag is the adder's carry: the opposite of a borrow.
	borrowIn  = "selp.u32 r0, 1, 0, e; sub.cc.u32 r0, 0, r0; "
	borrowOut = "; subc.u32 d, 0, 0"
)

var integerTable = table{"integer", 80, []family{
	forms("(add|sub|min|max|div|rem|mul.lo|mul.hi).T d, a, b", integers, "T T T"),
	forms("(add|sub).sat.T d, a, b", "s32", "T T T"),
	forms("(abs|neg).T d, a", signed, "T T"),
	forms("(mad.lo|mad.hi|sad).T d, a, b, c", integers, "T T T T"),
	forms("mul.wide.T d, a, b", "u16 s16", "b32 T T"),
	forms("mul.wide.T d, a, b", "u32 s32", "b64 T T"),
	forms("mad.wide.T d, a, b, c", "u16 s16", "b32 T T b32"),
	forms("mad.wide.T d, a, b, c", "u32 s32", "b64 T T b64"),
	forms("mul24.(lo|hi).T d, a, b", "u32 s32", "T T T"),
	forms("mad24.(lo|hi).T d, a, b, c", "u32 s32", "T T T T"),
	forms("(mad|mad24).hi.sat.T d, a, b, c", "s32", "T T T T"),
	forms("(dp4a|dp2a.lo|dp2a.hi).T.(u32|s32) d, a, b, c", "u32 s32", "T T T T"),
	forms("(add|mul.hi|div|rem|min).T d, a, (7|-3|0x10|017|0b101|1U)", "u32 s64", "T T"),
	forms("(sub|div).T d, -100, a", "s16 u32 s64", "T T"),
	forms("(vadd|vsub|vavrg|vabsdiff|vmin|vmax)(2|4).T.T.T(|.sat|.add) d, a, b, c", "u32 s32", "T T T T"),
	forms("vset(2|4).T.T.(eq|lt|ge)(|.add) d, a, b, c", "u32 s32", "T T T T"),
}}

var carryTable = table{"carry", 80, []family{
	forms("(add|sub).cc.T d, a, b", words, "T T T"),
	forms("add.cc.T a, a, b"+carryOut, words, "u32 T T"),
	forms("sub.cc.T a, a, b"+borrowOut, words, "u32 T T"),
	forms("mad.(lo|hi).cc.T d, a, b, c", words, "T T T T"),
	forms("mad.(lo|hi).cc.T a, a, b, c"+carryOut, words, "u32 T T T"),
	forms(carryIn+"addc(|.cc).T d, a, b", words, "T T T pred pred"),
	forms(carryIn+"addc(|.cc).T a, a, b"+carryOut, words, "u32 T T pred pred"),
	forms(borrowIn+"subc(|.cc).T d, a, b", words, "T T T pred pred"),
	forms(borrowIn+"subc(|.cc).T a, a, b"+borrowOut, words, "u32 T T pred pred"),
	forms(carryIn+"madc.(lo|hi)(|.cc).T d, a, b, c", words, "T T T T pred"),
	forms(carryIn+"madc.(lo|hi).cc.T a, a, b, c"+carryOut, words, "u32 T T T pred"),
	forms(carryIn+"@c add.cc.T a, a, b"+carryOut, "u32", "u32 T T pred pred"),
	forms("sub.cc.T a, a, b"+carryOut, "u32 u64", "u32 T T"),
	forms("add.cc.T a, a, b"+borrowOut, "u32 u64", "u32 T T"),
}}

var bitTable = table{"bits", 80, []family{
	forms("(and|or|xor).T d, a, b", "pred "+bitTypes, "T T T"),
	forms("(not|mov).T d, a", "pred "+bitTypes, "T T"),
	forms("cnot.T d, a", bitTypes, "T T"),
	forms("lop3.T d, a, b, c, (0|0x01|0x1e|0x2d|0x80|0x96|0xb4|0xca|0xe8|0xfe|0xff)", "b32", "T T T T"),
	forms("shl.T d, a, b", bitTypes, "T T count"),
	forms("shr.T d, a, b", bitTypes+" "+integers, "T T count"),
	forms("(shl.b32|shr.u32|shr.s32) d, a, (0|31|32|40)", "b32", "T T"),
	forms("shf.(l|r).(wrap|clamp).T d, a, b, c", "b32", "T T T count"),
	forms("(popc|clz).T d, a", "b32 b64", "u32 T"),
	forms("brev.T d, a", "b32 b64", "T T"),
	forms("bfind(|.shiftamt).T d, a", words, "u32 T"),
	forms("bfe.T d, a, b, c", words, "T T count count"),
	forms("not.T d, a; bfi.T d, a, d, b, c", "b32 b64", "T T count count"),
	// No length of 32: given that as a constant, the driver's compiler departs from the ISA.
	forms("bfi.T d, a, b, (0|5|28), (0|8)", "b32 b64", "T T T"),
	forms("fns.T d, a, b, c", "b32", "T T lane nth"),
	forms("bmsk.(clamp|wrap).T d, a, b", "b32", "T count count"),
	forms("szext.(clamp|wrap).T d, a, b", "u32 s32", "T T count"),
	forms("prmt.T(|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16) d, a, b, c", "b32", "T T T perm"),
	forms("prmt.T d, 0x83027180, 0x7ff6a504, a", "b32", "T T"),
	forms("mov.b32 {h0, h1}, a; mov.T d, {h1, h0}", "b32", "T T"),
	forms("mov.b64 {r0, r1}, a; mov.T d, {r1, r0}", "b64", "T T"),
	forms("mov.b64 {h0, h1, h2, h3}, a; mov.T d, {h2, h0, h3, h1}", "b64", "T T"),
	forms("mov.T ({d, _}|{_, d}), a", "b64", "b32 T"),
}}

// Every lane has operands of its own, the lane to read and the segment included.
var warpTable = table{"collective", 80, []family{
	forms("mad.lo.u32 a, row, 77, a; shfl.sync.(up|down|bfly|idx).T d, a, b, c, -1", "b32", "T T count clip"),
	forms("shfl.sync.(up|down|bfly|idx).T r0|d, a, b, c, -1", "b32", "pred T count clip"),
	forms("setp.lt.T p, a, b; vote.sync.(all|any|uni).pred d, (p|!p), -1", "u32", "pred T T"),
	forms("setp.lt.T p, a, b; vote.sync.ballot.b32 d, (p|!p), -1", "u32", "T T T"),
	forms("match.(any|all).sync.T d, a, -1", "b32 b64", "b32 T T count"),
	forms("match.all.sync.T r0|d, a, -1", "b32 b64", "pred T T count"),
	forms("redux.sync.(add|min|max).T d, a, -1", "u32 s32", "T T T"),
	forms("redux.sync.(and|or|xor).T d, a, -1", "b32", "T T T"),
	forms("mov.T d, %(laneid|lanemask_eq|lanemask_lt|lanemask_le|lanemask_gt|lanemask_ge|nctaid.x|ntid.z|tid.y)", "u32", "T pred"),
	forms("setp.lt.T p, a, b; (bar|barrier).red.popc.u32 d, 1, (p|!p)", "u32", "T T T"),
	forms("setp.lt.T p, a, b; (bar|barrier).red.(and|or).pred d, 2, 64, (p|!p)", "u32", "pred T T"),
}}
