package conformance

const (
	orderTests = "(eq|ne|lt|le|gt|ge)"
	floatTests = "(eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan)"
	combine    = ".(and|or|xor)"

	bothPredicates = "; selp.u32 d, 1, 0, p; @q add.u32 d, d, 2"
)

var compareTable = table{"compare", 80, []family{
	forms("setp."+orderTests+".T d, a, b", integers, "pred T T"),
	forms("setp.(lo|ls|hi|hs).T d, a, b", "u16 u32 u64", "pred T T"),
	forms("setp.(eq|ne).T d, a, b", bitTypes, "pred T T"),
	forms("setp."+floatTests+ftz+".T d, a, b", "f16 f32", "pred T T"),
	forms("setp."+floatTests+".T d, a, b", "f64", "pred T T"),
	forms("setp."+floatTests+ftz+".T p|q, a, b"+bothPredicates, "f16x2", "u32 T T"),
	forms("setp.lt.T p|q, a, b"+bothPredicates, "s32 u64 f32 f64", "u32 T T"),
	forms("setp.le"+combine+".T p|q, a, b, (c|!c)"+bothPredicates, "s32 f32 f16x2", "u32 T T pred"),

	forms("set."+orderTests+".u32.T d, a, b", integers, "u32 T T"),
	forms("set."+floatTests+".u32.T d, a, b", "f32 f64 f16 f16x2", "u32 T T"),
	forms("set.(eq|ne).(s32|f32).T d, a, b", "b16 s32 u64 f32 f64", "b32 T T"),
	forms("set.(eq|ltu).ftz.(u32|f32).T d, a, b", "f32", "b32 T T"),
	forms("set.gt"+combine+".(u32|f32).T d, a, b, (c|!c)", "s32 f32", "b32 T T pred"),
	forms("set."+floatTests+ftz+".T.T d, a, b", halves, "T T T"),
	forms("set.lt.f16.T d, a, b", "u16 s32 f32 f64", "f16 T T"),
	forms("set.lt.(u16|s16).T d, a, b", "f16", "u16 T T"),

	forms("selp.T d, a, b, c", bitTypes+" "+integers+" f32 f64", "T T T pred"),
	forms("slct.T.s32 d, a, b, c", "b16 u32 s64 f32 f64", "T T T s32"),
	forms("slct"+ftz+".T.f32 d, a, b, c", "b16 u32 s64 f32 f64", "T T T f32"),
	forms("mov.T d, a; @(c|!c) mov.T d, b", "b32", "T T T pred"),
}}
