package conformance

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// A family is one row of the instruction table: PTX statements that compute d
// from a, b, c and e. In the text, "(x|y|)" stands for each of its choices, and
// T for each of the types.
//
// The statements may use the registers p and q, h0-h3, r0-r3 and x0-x3, and 16
// bytes of each kind of memory at the addresses global, shared and local.
type family struct {
	text      string
	types     string
	signature string // the kinds of d and of the operands
	tolerance tolerance
	undefined rule
}

func forms(text, types, signature string) family {
	return family{text: text, types: types, signature: signature}
}

func (f family) within(t tolerance) family { f.tolerance = t; return f }
func (f family) except(r rule) family      { f.undefined = r; return f }

// A table is the families that share a module and a recording.
type table struct {
	name     string
	arch     int
	families []family
}

var choice = regexp.MustCompile(`\(([^()]*)\)`)

func expand(text string) []string {
	at := choice.FindStringSubmatchIndex(text)
	if at == nil {
		return []string{text}
	}
	var texts []string
	for word := range strings.SplitSeq(text[at[2]:at[3]], "|") {
		texts = append(texts, expand(text[:at[0]]+word+text[at[1]:])...)
	}
	return texts
}

// suite makes a kernel of each form.
func (tb table) suite() suite {
	var ptx strings.Builder
	fmt.Fprintf(&ptx, ".version 8.1\n.target sm_%d\n.address_size 64\n", tb.arch)
	var trials []trial
	for _, f := range tb.families {
		for typ := range strings.FieldsSeq(f.types) {
			sig := signatureOf(strings.ReplaceAll(f.signature, "T", typ))
			for _, text := range expand(strings.ReplaceAll(f.text, "T", typ)) {
				kernel, body := fmt.Sprintf("form%d", len(trials)), sig.body(text)
				fmt.Fprintf(&ptx, ".visible .entry %s(.param .u64 in, .param .u64 out, .param .u64 spare)\n{\n%s}\n", kernel, body)
				tr := sig.trial(kernel)
				tr.name, tr.source, tr.tolerance, tr.undefined = text, body, f.tolerance, f.undefined
				tr.args = append(tr.args, scratch(16*len(sig.columns[0])))
				trials = append(trials, tr)
			}
		}
	}
	return suite{name: tb.name, ptx: ptx.String(), trials: trials}
}

// A signature is the kinds of a function's result and operands, and the operands to try.
type signature struct {
	result   kind
	operands []kind
	columns  [][]uint64
	input    memory
}

var signatures sync.Map

func signatureOf(names string) *signature {
	if sig, ok := signatures.Load(names); ok {
		return sig.(*signature)
	}
	var kinds []kind
	for name := range strings.FieldsSeq(names) {
		kinds = append(kinds, kindOf(name))
	}
	sig := &signature{result: kinds[0], operands: kinds[1:], columns: operandsOf(kinds[1:])}
	for _, column := range sig.columns {
		sig.input.data = append(sig.input.data, bytesOf(column)...)
	}
	signatures.Store(names, sig)
	return sig
}

// trial runs a kernel that has one thread to each row of operands.
func (sig *signature) trial(kernel string) trial {
	rows := len(sig.columns[0])
	tr := launch(kernel, rows/blockSize, blockSize, sig.input, out(rows*sig.result.size()))
	tr.result, tr.operands = sig.result, sig
	return tr
}

const prologue = `.reg .pred p, q;
.reg .b16 h<4>;
.reg .b32 r<4>, row;
.reg .b64 x<4>, at, global, shared, local;
mov.u32 row, %ctaid.x;
mov.u32 r0, %ntid.x;
mov.u32 r1, %tid.x;
mad.lo.u32 row, row, r0, r1;
ld.param.u64 at, [in];
cvta.to.global.u64 at, at;
mad.wide.u32 at, row, 8, at;
`

var addresses = []struct{ name, setup string }{
	{"global", "ld.param.u64 global, [spare];\ncvta.to.global.u64 global, global;\nmad.wide.u32 global, row, 16, global;\n"},
	{"shared", ".shared .align 16 .b8 cells[1024];\nmov.u64 shared, cells;\nmad.wide.u32 shared, r1, 16, shared;\n"},
	{"local", ".local .align 16 .b8 frame[16];\nmov.u64 local, frame;\n"},
}

// body wraps statements in the loads of their operands and the store of d.
func (sig *signature) body(text string) string {
	var b strings.Builder
	b.WriteString(prologue)
	for _, a := range addresses {
		if strings.Contains(text, a.name) {
			b.WriteString(a.setup)
		}
	}
	for i, k := range sig.operands {
		name, offset := "abce"[i], 8*i*len(sig.columns[0])
		if k.bits == 1 {
			fmt.Fprintf(&b, ".reg .pred %c;\nld.global.b32 r0, [at+%d];\nsetp.ne.b32 %[1]c, r0, 0;\n", name, offset)
		} else {
			fmt.Fprintf(&b, ".reg .b%d %c;\nld.global.b%[1]d %c, [at+%d];\n", k.bits, name, offset)
		}
	}
	declare, store := fmt.Sprintf(".b%d", sig.result.bits), fmt.Sprintf("st.global.b%d [at], d", sig.result.bits)
	if sig.result.bits == 1 {
		declare, store = ".pred", "selp.b16 h0, 1, 0, d;\nst.global.b8 [at], h0"
	}
	fmt.Fprintf(&b, ".reg %s d;\n%s;\n", declare, strings.ReplaceAll(text, "; ", ";\n"))
	fmt.Fprintf(&b, "ld.param.u64 at, [out];\ncvta.to.global.u64 at, at;\nmad.wide.u32 at, row, %d, at;\n%s;\nret;\n", sig.result.size(), store)
	return b.String()
}
