package conformance

import (
	"fmt"
	"slices"
	"strings"
)

const policy = "createpolicy.fractional.L2::evict_last.b64 x1, 1.0; "

var memoryTable = table{"memory", 80, slices.Concat(
	loads("global"), loads("shared"), loads("local"),
	atomics("global", ".global", ""), atomics("shared", ".shared", ""),
	atomics("global", "", "cvta.global.u64 global, global; "), atomics("shared", "", "cvta.shared.u64 shared, shared; "),
	[]family{
		forms("ld.global(|.nc|.ca|.cg|.cs|.lu|.cv).T d, [at]", "s8 u16 s32", "b64 b64"),
		forms("(ld.volatile|ld.relaxed.gpu|ld.acquire.sys|ldu).global.T d, [at]", "s16 u64", "b64 b64"),
		forms("(st.volatile|st.relaxed.cta|st.release.gpu).global.T [global], a; fence.acq_rel.gpu; ld.global.T d, [global]", "b32", "T T"),
		forms(policy+"ld.global.L2::cache_hint.T d, [at], x1", "u32", "T T"),
		updates("global", policy+"(st.global|red.global.add).L2::cache_hint.T [global], b, x1", "u32", "b32"),
		forms("add.s64 x0, at, 12; ld.global.T d, [x0+-8]", "s32", "b64 b64"),
		updates("global", "atom.(relaxed.cta|acquire.gpu|release.sys|acq_rel.gpu).global.add.T d, [global], b", "u32", "b32"),
	},
)}

// loads are the narrow, extending and vector accesses to one state space.
func loads(space string) []family {
	in := func(text, types, signature string) family {
		return forms(strings.ReplaceAll(text, "SPACE", space), types, signature)
	}
	const store = "st.SPACE.b64 [SPACE], a; "
	return []family{
		in(store+"ld.SPACE.T d, [SPACE+1]", "u8 s8 b8", "b16 b64"),
		in(store+"ld.SPACE.T d, [SPACE+2]", "u8 s8 u16 s16", "b32 b64"),
		in(store+"ld.SPACE.T d, [SPACE+4]", "u8 s8 u16 s16 b16 u32 s32 b32", "b64 b64"),
		in(store+"cvta.SPACE.u64 x0, SPACE; ld.T d, [x0+4]", "s8 s16 s32", "b64 b64"),
		in(store+"not.b64 x0, a; st.SPACE.T [SPACE+4], x0; ld.SPACE.b64 d, [SPACE]", "u8 s16 b32", "b64 b64"),
		in(store+"ld.SPACE.v4.T {h0, h1, h2, h3}, [SPACE]; mov.b64 d, {h3, h0, h2, h1}", "s8 u8 u16", "b64 b64"),
		in(store+"ld.SPACE.v2.T {r0, r1}, [SPACE]; mov.b64 d, {r1, r0}", "s8 s16 u32 f32", "b64 b64"),
		in("st.SPACE.v4.T [SPACE], {a, b, b, a}; ld.SPACE.v2.b64 {x0, d}, [SPACE]; sub.s64 d, d, x0", "u32", "b64 T T"),
	}
}

// updates are statements that change memory holding a, by b; d is what memory then holds.
func updates(space, text, types, bits string) family {
	return forms(fmt.Sprintf("st.%s.%s [%[1]s], a; mov.b64 x3, %[1]s; %[3]s; ld.%[1]s.%[2]s d, [x3]", space, bits, text), types, "T T T")
}

// atomics are every operation on every type, through a generic address if qualifier is empty.
func atomics(space, qualifier, setup string) []family {
	var families []family
	for _, row := range []struct{ op, types, bits string }{
		{"(add|min|max)", "u32 s32", "b32"}, {"(inc|dec)", "u32", "b32"}, {"(and|or|xor)", "b32", "b32"},
		{"(add|min|max)", "u64", "b64"}, {"(min|max)", "s64", "b64"}, {"(and|or|xor)", "b64", "b64"},
		{"add", "f32", "b32"}, {"add", "f64", "b64"}, {"add.noftz", "f16", "b16"}, {"add.noftz", "f16x2", "b32"},
	} {
		op := qualifier + "." + row.op + ".T "
		families = append(families, updates(space, setup+"atom"+op+"d, ["+space+"], b", row.types, row.bits))
		if qualifier != "" {
			families = append(families,
				updates(space, "red"+op+"["+space+"], b", row.types, row.bits),
				forms("st"+qualifier+"."+row.bits+" ["+space+"], a; atom"+op+"d, ["+space+"], b", row.types, "T T T"))
		}
	}
	atom := setup + "atom" + qualifier
	for bits := range strings.FieldsSeq(bitTypes) {
		families = append(families, updates(space, "not.T d, b; "+atom+".cas.T d, ["+space+"], b, d", bits, bits))
		if bits != "b16" {
			families = append(families, updates(space, atom+".exch.T d, ["+space+"], b", bits, bits))
		}
	}
	return families
}
