package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// function writes one function.
type function struct {
	*module
	f, kernel *ir.Func
	name      string
	uses      []int // of each value, by ID
	accesses  []int // those of them that are as an address

	shiftedLeft map[*ir.Value][]*ir.Value // the counts by which each value is

	body      strings.Builder
	locals    []string // declarations of local memory
	registers [len(registerClasses)]int
	names     map[*ir.Value]string   // the register of each value
	inputs    map[*ir.Value]string   // the register in which a phi's predecessors leave its value
	results   map[*ir.Value][]string // the registers of a value that has several results
	written   map[*ir.Block]bool
	checks    []failure
	line      ir.Pos    // of the last .loc
	carry     *ir.Value // the instruction whose carry is in the condition code
	err       error
}

func (m *module) function(f, kernel *ir.Func) (string, error) {
	e := &function{
		module: m, f: f, kernel: kernel, name: f.Name, uses: f.Uses(), written: map[*ir.Block]bool{},
		names: map[*ir.Value]string{}, inputs: map[*ir.Value]string{}, results: map[*ir.Value][]string{},
	}
	e.accesses = make([]int, f.NumValues())
	e.shiftedLeft = map[*ir.Value][]*ir.Value{}
	for v := range f.Values() {
		if v.Op == ir.OpShl {
			e.shiftedLeft[v.Args[0]] = append(e.shiftedLeft[v.Args[0]], v.Args[1])
		}
		if v.Op.IsAccess() && !v.Op.IsAtomic() {
			e.accesses[v.Args[0].ID]++
		}
	}
	if !f.Kernel {
		e.name = identifier("f", len(m.funcs), f.Name)
	}
	m.funcs[f] = e.name
	for i, b := range f.Blocks {
		var next *ir.Block
		if i+1 < len(f.Blocks) {
			next = f.Blocks[i+1]
		}
		e.block(b, next)
	}
	e.failures()

	var s strings.Builder
	s.WriteString(e.signature() + "{\n")
	for _, l := range e.locals {
		s.WriteString("\t" + l + "\n")
	}
	for i, c := range registerClasses {
		if e.registers[i] > 0 {
			fmt.Fprintf(&s, "\t.reg .%s %s<%d>;\n", c.typ, c.prefix, e.registers[i])
		}
	}
	return s.String() + e.body.String() + "}\n", e.err
}

func (e *function) signature() string {
	var params []string
	for i, p := range e.f.Params {
		switch {
		case p.Type == ir.Void:
			params = append(params, fmt.Sprintf(".param .align %d .b8 %s[%d]", max(p.Align, 1), e.param(i), max(p.Size, 1)))
		case e.f.Kernel:
			params = append(params, fmt.Sprintf(".param .%s %s", memoryType(p.Type), e.param(i)))
		default:
			params = append(params, fmt.Sprintf(".param .%s %s", passedType(p.Type, p.Space), e.param(i)))
		}
	}
	if e.reports[e.f] {
		params = append(params, ".param .u64 "+e.param(len(e.f.Params)), ".param .u64 "+e.param(len(e.f.Params)+1))
	}
	head := ".func "
	if e.f.Kernel {
		head = ".visible .entry "
	} else if n := len(e.f.Results); n > 0 {
		head += fmt.Sprintf("(.param .align 8 .b8 $results[%d]) ", resultSize*n)
	}
	if len(params) == 0 {
		head += e.name + "()\n"
	} else {
		head += e.name + "(\n\t" + strings.Join(params, ",\n\t") + "\n)\n"
	}
	if d := e.f.BlockDim; d != [3]int{} {
		head += fmt.Sprintf(".reqntid %d, %d, %d\n", d[0], d[1], d[2])
	}
	if n := e.f.MaxBlock; n > 0 {
		head += fmt.Sprintf(".maxntid %d, 1, 1\n", n)
	}
	if n := e.f.MinBlocks; n > 0 {
		head += fmt.Sprintf(".minnctapersm %d\n", n)
	}
	return head
}

func (e *function) param(i int) string { return fmt.Sprintf("%s_param_%d", e.name, i) }

func (e *function) block(b, next *ir.Block) {
	if len(b.Preds) > 0 {
		e.label(labelOf(b))
	}
	// The driver's unroller miscounts a loop whose counter wraps.
	e.written[b] = true
	if isHeader := slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return p == b || !e.written[p] }); isHeader && (b.Cold || !b.NoWrap) {
		e.emit(`.pragma "nounroll"`)
	}
	e.carry = nil
	for i, v := range b.Values {
		e.locate(v.Pos)
		switch {
		case v.Op.IsTerminator():
			e.terminator(v, next)
		case v.Op == ir.OpAddCarry || v.Op == ir.OpSubBorrow:
			e.carryChain(v, b.Values[i+1:])
		default:
			e.instruction(v)
		}
	}
}

func (e *function) instruction(v *ir.Value) {
	switch op := v.Op; {
	case op == ir.OpPhi:
		e.move(e.define(v), e.input(v), v)
	case op == ir.OpResult:
		e.names[v] = e.results[v.Args[0]][v.Aux]
	case op == ir.OpNoFuse || op == ir.OpAligned:
		e.names[v] = e.register(v.Args[0])
	case op == ir.OpParam:
		e.loadParam(v)
	case ir.OpAdd <= op && op <= ir.OpPermute:
		e.integer(v)
	case op.IsCompare():
		e.compare(v)
	case op == ir.OpSelect:
		e.choose(v)
	case ir.OpFAdd <= op && op <= ir.OpRcpApprox:
		e.float(v)
	case ir.OpTrunc <= op && op <= ir.OpToGeneric:
		e.convert(v)
	case op.IsAtomic():
		e.atomic(v)
	case ir.OpAlloca <= op && op <= ir.OpPrefetch:
		e.memory(v)
	case ir.OpFence <= op && op <= ir.OpShuffle:
		e.thread(v)
	case op == ir.OpYield:
		e.yield()
	case op == ir.OpCheck:
		e.check(v)
	case op == ir.OpPrint:
		e.print(v)
	case op == ir.OpCall:
		e.call(v)
	default:
		e.err = fmt.Errorf("%v: internal error: %v is left in %s", v.Pos, op, e.f.Name)
	}
}

// terminator first sets the inputs of the phis of all successors. That needs no
// block on the edge, since an input is read only on entering the phi's block.
func (e *function) terminator(v *ir.Value, next *ir.Block) {
	for _, s := range v.Blocks {
		for _, phi := range s.Phis() {
			e.move(e.input(phi), e.operand(phi.Incoming(v.Block)), phi)
		}
	}
	switch v.Op {
	case ir.OpReturn:
		for i, x := range v.Args {
			e.emit("st.param.%s [$results+%d], %s", passedType(x.Type, x.Space), resultSize*i, e.stored(x))
		}
		e.emit("ret")
	case ir.OpUnreachable:
		e.emit("exit")
	case ir.OpJump:
		e.jump(v.Blocks[0], next)
	case ir.OpIf:
		if cond := e.register(v.Args[0]); v.Blocks[0] == next {
			e.emit("@!%s bra %s", cond, labelOf(v.Blocks[1]))
		} else {
			e.emit("@%s bra %s", cond, labelOf(v.Blocks[0]))
			e.jump(v.Blocks[1], next)
		}
	}
}

func (e *function) jump(to, next *ir.Block) {
	if to != next {
		e.emit("bra %s", labelOf(to))
	}
}

func labelOf(b *ir.Block) string { return "$" + b.String() }

func (e *function) label(name string) { e.body.WriteString(name + ":\n") }

func (e *function) emit(format string, args ...any) {
	e.body.WriteByte('\t')
	fmt.Fprintf(&e.body, format, args...)
	e.body.WriteString(";\n")
}

// locate says which Go line the following instructions are from.
func (e *function) locate(pos *ir.Pos) {
	if pos != nil && pos.Line > 0 && (pos.File != e.line.File || pos.Line != e.line.Line) {
		e.line = *pos
		fmt.Fprintf(&e.body, "\t.loc %d %d 0\n", e.file(pos.File), pos.Line)
	}
}
