package conformance

import (
	"fmt"
	"strings"
	"sync"
)

var matrixSuites = sync.OnceValue(func() []suite {
	return []suite{
		matrixSuite("mma", "8.1", mmaForms()),
		matrixSuite("mma_sparse", "8.5", sparseForms()),
		matrixSuite("mma_fp8", "8.4", fp8Forms()),
		matrixSuite("wmma", "8.1", wmmaForms()),
		matrixSuite("matrix_moves", "8.1", moveForms()),
	}
})

// products has a form for each choice in pattern, whose words after the shape end in the types of D, A, B and C.
func products(samples []sample, patterns ...string) (forms []matrixForm) {
	for _, pattern := range patterns {
		for _, text := range expand(pattern) {
			var m, n, k int
			var types []string
			for word := range strings.SplitSeq(text, ".") {
				if elementBits[word] != 0 {
					types = append(types, word)
				} else if word[0] == 'm' && word[1] <= '9' {
					must(fmt.Sscanf(word, "m%dn%dk%d", &m, &n, &k))
				}
			}
			if len(types) == 2 { // wmma leaves out f16
				types = []string{types[0], "f16", "f16", types[1]}
			}
			f := matrixForm{text: text + " {D}, {A}, {B}, {C}", samples: samples}
			f.d, f.a, f.b, f.c = spread(types[0], m*n), spread(types[1], m*k), spread(types[2], k*n), spread(types[3], m*n)
			switch {
			case strings.HasPrefix(text, "wmma") && f.a.typ == "f16":
				f.a.registers, f.b.registers = 8, 8
			case f.a.typ == "f16" && k == 4: // four products at once
				f.d, f.a, f.b, f.c = spread(types[0], 4*m*n), spread("f16", 4*m*k), spread("f16", 4*k*n), spread(types[3], 4*m*n)
			}
			forms = append(forms, f)
		}
	}
	return forms
}

func mmaForms() []matrixForm {
	forms := products(floatSamples,
		"mma.sync.aligned.m8n8k4.row.col.(f16.f16.f16.f16|f32.f16.f16.f16|f32.f16.f16.f32)",
		"mma.sync.aligned.m16n8k(8|16).row.col.(f16.f16.f16.f16|f32.f16.f16.f32|f32.bf16.bf16.f32)",
		"mma.sync.aligned.m16n8k(4|8).row.col.f32.tf32.tf32.f32",
		"mma.sync.aligned.m8n8k4.row.col(|.rz).f64.f64.f64.f64",
		"mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64")
	forms = append(forms, products(floatSamples[:3],
		"mma.sync.aligned.m8n8k4.(row.row|col.row|col.col).(f16.f16.f16.f16|f32.f16.f16.f32)",
		"mma.sync.aligned.m8n8k4.row.col.(rn|rm|rp).f64.f64.f64.f64",
		"mma.sync.aligned.m16n8k(4|8).row.col(|.rm).f64.f64.f64.f64")...)
	forms = append(forms, products([]sample{belowSubnormals}, "mma.sync.aligned.m16n8k8.row.col.f32.(bf16.bf16|tf32.tf32).f32")...)
	return append(forms, products(integerSamples,
		"mma.sync.aligned.(m8n8k16|m16n8k16|m16n8k32).row.col(|.satfinite).s32.(s8|u8).(s8|u8).s32",
		"mma.sync.aligned.(m8n8k32|m16n8k32|m16n8k64).row.col(|.satfinite).s32.(s4.s4|u4.s4|u4.u4).s32",
		"mma.sync.aligned.(m8n8k128|m16n8k128|m16n8k256).row.col.s32.b1.b1.s32.(xor|and).popc")...)
}

func fp8Forms() []matrixForm {
	return append(products(floatSamples, "mma.sync.aligned.m16n8k32.row.col.f32.(e4m3.e4m3|e5m2.e5m2).f32"),
		products(floatSamples[:3], "mma.sync.aligned.m16n8k32.row.col.f32.(e4m3.e5m2|e5m2.e4m3).f32")...)
}

// sparseForms hold half of A. E says which half, and the last operand which lanes' E counts.
func sparseForms() (forms []matrixForm) {
	for _, family := range []struct {
		pattern   string
		selectors int
		samples   []sample
	}{
		{"m16n8k16.row.col.(f16.f16.f16.f16|f32.f16.f16.f32|f32.bf16.bf16.f32)", 4, floatSamples[:4]},
		{"m16n8k32.row.col.(f16.f16.f16.f16|f32.f16.f16.f32|f32.bf16.bf16.f32)", 2, floatSamples[:4]},
		{"m16n8k8.row.col.f32.tf32.tf32.f32", 4, floatSamples[:4]},
		{"m16n8k16.row.col.f32.tf32.tf32.f32", 2, floatSamples[:4]},
		{"m16n8k32.row.col(|.satfinite).s32.(s8.s8|u8.s8).s32", 2, integerSamples},
		{"m16n8k64.row.col(|.satfinite).s32.(s8.s8|s8.u8).s32", 1, integerSamples},
	} {
		for _, dense := range products(family.samples, "mma.sp.sync.aligned."+family.pattern) {
			for selector := range family.selectors {
				f := dense
				f.text += fmt.Sprint(", E, ", selector)
				f.a.registers /= 2
				if f.e = (fragment{"pairs", 1}); f.a.typ == "tf32" {
					f.e.typ = "singles"
				}
				if selector > 0 {
					f.samples = f.samples[:1]
				}
				forms = append(forms, f)
			}
		}
	}
	for _, f := range []matrixForm{forms[0], forms[len(forms)-1]} {
		ordered, unordered := f, f
		ordered.text, unordered.e.typ = strings.Replace(f.text, ".sp.", ".sp::ordered_metadata.", 1), "any pairs"
		forms = append(forms, ordered, unordered)
	}
	return forms
}

func wmmaForms() []matrixForm {
	const shapes = "(m16n16k16|m8n32k16|m32n8k16)"
	forms := products(floatSamples,
		"wmma.mma.sync.aligned.row.col.m16n16k16.(f16.f32|f32.f16)",
		"wmma.mma.sync.aligned.row.col.m16n16k8.f32.tf32.tf32.f32")
	forms = append(forms, products(floatSamples[:3],
		"wmma.mma.sync.aligned.row.col."+shapes+".(f16.f16|f32.f32|f32.bf16.bf16.f32)",
		"wmma.mma.sync.aligned.row.col.m8n8k4(|.rn|.rz|.rm|.rp).f64.f64.f64.f64")...)
	forms = append(forms, products(floatSamples[:1],
		"wmma.mma.sync.aligned.row.col.(m8n32k16|m32n8k16).(f16.f32|f32.f16)",
		"wmma.mma.sync.aligned.(row.row|col.row|col.col)."+shapes+".(f16.f16|f32.f32|f32.bf16.bf16.f32)",
		"wmma.mma.sync.aligned.(row.row|col.row|col.col).(m16n16k8.f32.tf32.tf32.f32|m8n8k4.f64.f64.f64.f64)")...)
	return append(forms, products(integerSamples[:1],
		"wmma.mma.sync.aligned.row.col."+shapes+".s32.(s8.s8|u8.u8).s32(|.satfinite)",
		"wmma.mma.sync.aligned.(row.row|col.row|col.col)."+shapes+".s32.s8.s8.s32",
		"wmma.mma.sync.aligned.row.col.m8n8k32.s32.(s4.s4|u4.u4).s32(|.satfinite)",
		"wmma.mma.(xor|and).popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32")...)
}

// moveForms move matrices between memory and registers. Every element is numbered, so the results are the layouts.
func moveForms() (forms []matrixForm) {
	once := []sample{numbered{}}
	// Lane i names row 7i+3 mod 32, of rows that are 48 bytes apart.
	const row = "mad.lo.u32 r0, lane, 7, 3; and.b32 r0, r0, 31; mad.wide.u32 at, r0, 48, shared; "
	for _, n := range []int{1, 2, 4} {
		for _, text := range expand(fmt.Sprintf("(%%s|cvta.shared.u64 at, at; %%s).sync.aligned.m8n8.x%d(|.trans)", n)) {
			if text += ".b16"; text[0] == '%' {
				text = strings.Replace(text, ".b16", ".shared.b16", 1)
			}
			forms = append(forms,
				matrixForm{text: row + fmt.Sprintf(text, "ldmatrix") + " {D}, [at+16]", d: fragment{"b16", n}, tile: "b16", samples: once},
				matrixForm{text: row + fmt.Sprintf(text, "stmatrix") + " [at+16], {A}", a: fragment{"b16", n}, tile: "b16", samples: once})
		}
	}
	forms = append(forms, matrixForm{text: "movmatrix.sync.aligned.m8n8.trans.b16 D, A", d: fragment{"b16", 1}, a: fragment{"b16", 1}, samples: once})
	for _, pattern := range []string{
		"(a|b) (row|col) (m16n16k16|m8n32k16|m32n8k16) (f16|bf16|s8|u8)", "c (row|col) (m16n16k16|m8n32k16|m32n8k16) (f16|f32|s32)",
		"(a|b) (row|col) m16n16k8 tf32", "c (row|col) m16n16k8 f32", "(a|b|c) (row|col) m8n8k4 f64",
		"(a row|b col) (m8n8k32 s4|m8n8k32 u4|m8n8k128 b1)", "c (row|col) (m8n8k32|m8n8k128) s32",
	} {
		for _, text := range expand(pattern) {
			words := strings.Fields(text)
			forms = append(forms, wmmaMoves(words[0], words[1], words[2], words[3])...)
		}
	}
	return forms
}

// wmmaMoves loads a matrix from each space, with and without a stride, and stores it if it is a sum.
func wmmaMoves(matrix, layout, shape, typ string) (forms []matrixForm) {
	var m, n, k int
	must(fmt.Sscanf(shape, "m%dn%dk%d", &m, &n, &k))
	size := map[string][2]int{"a": {m, k}, "b": {k, n}, "c": {m, n}}[matrix]
	registers := spread(typ, size[0]*size[1])
	if typ == "f16" && matrix != "c" {
		registers.registers = 8
	}
	stride := max(map[string]int{"row": size[1], "col": size[0]}[layout], 128/elementBits[typ]) + 256/elementBits[typ]
	samples := []sample{numbered{}}
	if elementBits[typ] <= 8 {
		samples = append(samples, numbered{})
	}
	for _, at := range []struct{ space, address, stride string }{
		{".global", "[global]", fmt.Sprint(", ", stride)}, {".shared", "[shared]", ", r0"}, {"", "[generic+32]", ""},
	} {
		setup, suffix := fmt.Sprintf("mov.u32 r0, %d; ", stride), fmt.Sprintf("sync.aligned.%s.%s%s.%s", layout, shape, at.space, typ)
		forms = append(forms, matrixForm{
			text: fmt.Sprintf("%swmma.load.%s.%s {D}, %s%s", setup, matrix, suffix, at.address, at.stride), d: registers, tile: typ, samples: samples,
		})
		if matrix == "c" {
			forms = append(forms, matrixForm{
				text: fmt.Sprintf("%swmma.store.d.%s %s, {A}%s", setup, suffix, at.address, at.stride), a: registers, tile: typ, samples: samples,
			})
		}
	}
	return forms
}
