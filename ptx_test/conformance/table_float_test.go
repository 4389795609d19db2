package conformance

const (
	rounding = "(.rn|.rz|.rm|.rp)"
	ftz      = "(|.ftz)"
	sat      = "(|.sat)"
	halves   = "f16 f16x2"
	bfloats  = "bf16 bf16x2"
	minMax   = "(|.NaN)(|.xorsign.abs).T d, a, b"
)

var floatTable = table{"float", 86, []family{
	forms("(add|sub|mul)(|.rn|.rz|.rm|.rp)"+ftz+sat+".T d, a, b", "f32", "T T T"),
	forms("(add|sub|mul)(|.rn|.rz|.rm|.rp).T d, a, b", "f64", "T T T"),
	forms("(fma|mad)"+rounding+ftz+sat+".T d, a, b, c", "f32", "T T T T"),
	forms("(fma|mad)"+rounding+".T d, a, b, c", "f64", "T T T T"),
	forms("mul.rn.T d, a, b; neg.T d, d; fma"+rounding+".T d, a, b, d", "f32 f64", "T T T"),
	forms("div"+rounding+ftz+".T d, a, b", "f32", "T T T"),
	forms("div"+rounding+".T d, a, b", "f64", "T T T"),
	forms("(rcp|sqrt)"+rounding+ftz+".T d, a", "f32", "T T"),
	forms("(rcp|sqrt)"+rounding+".T d, a", "f64", "T T"),
	forms("(abs|neg)"+ftz+".T d, a", "f32", "T T"),
	forms("(abs|neg).T d, a", "f64", "T T"),
	forms("(min|max)"+ftz+minMax, "f32", "T T T"),
	forms("(min|max).T d, a, b", "f64", "T T T"),
	forms("copysign.T d, a, b", "f32 f64", "T T T"),
	forms("testp.(finite|infinite|number|notanumber|normal|subnormal).T d, a", "f32 f64", "pred T"),
	forms("add.rn.T d, a, (0f3DCCCCCD|0d3FB999999999999A|0.1|-1.5e3)", "f32 f64", "T T"),
}}

var halfTable = table{"half", 86, []family{
	forms("(add|sub|mul)(|.rn)"+ftz+sat+".T d, a, b", halves, "T T T"),
	forms("fma.rn"+ftz+"(|.sat|.relu).T d, a, b, c", halves, "T T T T"),
	forms("(abs|neg)"+ftz+".T d, a", halves, "T T"),
	forms("(min|max)"+ftz+minMax, halves, "T T T"),
	forms("fma.rn(|.relu).T d, a, b, c", bfloats, "T T T T"),
	forms("(abs|neg).T d, a", bfloats, "T T"),
	forms("(min|max)"+minMax, bfloats, "T T T"),
}}

// The tolerances are those of the PTX ISA, instruction by instruction.
var approximateTable = table{"approximate", 80, []family{
	forms("div.(approx|full)"+ftz+".T d, a, b", "f32", "T T T").within(ulps(2)),
	forms("rcp.approx"+ftz+".T d, a", "f32", "T T").within(ulps(1)),
	forms("sqrt.approx"+ftz+".T d, a", "f32", "T T").within(relative(-23)),
	forms("rsqrt.approx"+ftz+".T d, a", "f32", "T T").within(relative(-22.9)),
	forms("(sin|cos).approx"+ftz+".T d, a", "f32", "T T").within(sinError).except(angleOutOfRange),
	forms("lg2.approx"+ftz+".T d, a", "f32", "T T").within(lg2Error),
	forms("ex2.approx"+ftz+".T d, a", "f32", "T T").within(ulps(2)),
	forms("tanh.approx.T d, a", "f32", "T T").within(relative(-11)),
	// Below 2^-14 an f16 is subnormal, and its last place is more than that error.
	forms("ex2.approx.T d, a", halves, "T T").within(between(-26, -14, ulps(1), relative(-9.9))),
	forms("tanh.approx.T d, a", halves, "T T").within(absolute(-10.987)),
	// The ISA gives no bound for these. The first is rsqrt() of the math library,
	// at 1 ulp; the others compute only the upper word, so they get 1 ulp of that.
	forms("rsqrt.approx.T d, a", "f64", "T T").within(ulps(1)),
	forms("(rcp|rsqrt).approx.ftz.T d, a", "f64", "T T").within(ulps(1 << 32)),
}}

// What needs compute capability 9.0.
var hopperTable = table{"hopper", 90, []family{
	forms("(add|sub|mul)(|.rn).T d, a, b", bfloats, "T T T"),
	forms("ex2.approx.ftz.T d, a", bfloats, "T T").within(relative(-7)),
	forms("tanh.approx.T d, a", bfloats, "T T").within(absolute(-8)),
	forms("setp."+floatTests+".T d, a, b", "bf16", "pred T T"),
	forms("setp."+floatTests+".T p|q, a, b"+bothPredicates, "bf16x2", "u32 T T"),
	forms("set."+floatTests+".(bf16x2|u32).T d, a, b", "bf16x2", "T T T"),
	forms("set.(lt|neu).(u16|s16).T d, a, b", "bf16", "u16 T T"),
	forms("set.(lt|neu).bf16.T d, a, b", "f16 f32 f64", "bf16 T T"),
	forms("(add|min|max).T d, a, b", "u16x2 s16x2", "T T T"),
	forms("(min|max).relu.T d, a, b", "s16x2 s32", "T T T"),
	forms("cvt"+rounding+".bf16.T d, a", integers+" f16 f64", "bf16 T"),
	forms("cvt(.rm|.rp)"+ftz+".bf16.T d, a", "f32", "bf16 T"),
	forms("cvt"+rounding+".f16.T d, a", "bf16", "f16 T"),
	forms("cvt"+toInteger+".T.bf16 d, a", integers+" bf16", "T bf16"),
	forms("cvt.rn.satfinite(|.relu).(e4m3x2|e5m2x2).T d, a, b", "f32", "b16 T T"),
	forms("cvt.rn.satfinite(|.relu).(e4m3x2|e5m2x2).T d, a", "f16x2", "b16 T"),
	forms("cvt.rn(|.relu).T.(e4m3x2|e5m2x2) d, a", "f16x2", "T b16"),
	forms("cvt(.rna|.rna.satfinite|.rn|.rz|.rn.relu).tf32.T d, a", "f32", "T T"),
	forms("elect.sync d|p, -1; @p not.T d, d", "b32", "T pred"),
	forms("st.global.v2.T [global], {a, b}; red.global.add.v2.T [global], {b, b}; ld.global.b64 d, [global]", "f32", "b64 T T"),
	forms("cvt.T.bf16 d, a", "f64", "T bf16"),
	forms("cvt.ftz.T.bf16 d, a", "f32", "T bf16"),
	updates("global", "(atom.global.add.noftz.T d,|red.global.add.noftz.T) [global], b", "bf16", "b16"),
	updates("shared", "atom.shared.add.noftz.T d, [shared], b", "bf16x2", "b32"),
	updates("global", "atom.global.add.noftz.T d, [global], b", "bf16x2", "b32"),
}}
