package codegen

import (
	"fmt"
	"strings"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// resultSize is the room that each result has in the one block of bytes that a function returns.
const resultSize = 8

func (e *function) loadParam(v *ir.Value) {
	t := passedType(v.Type, v.Space)
	if e.f.Kernel {
		t = memoryType(v.Type)
	}
	r := e.loadTarget(v.Type, v.Space)
	e.emit("ld.param.%s %s, [%s+%d]", t, r, e.param(int(v.Aux)), v.Off)
	if e.names[v] = e.loaded(v.Type, r); e.f.Kernel && v.Type == ir.Ptr {
		e.set(v, "cvta.to.global.u64", r)
	}
}

// argument is a register and the type that it is passed as.
type argument struct{ typ, register string }

func (e *function) call(v *ir.Value) {
	var args []argument
	for _, a := range v.Args {
		args = append(args, argument{passedType(a.Type, a.Space), e.stored(a)})
	}
	if e.reports[v.Callee] {
		slot, launch := e.hiddenParams()
		args = append(args, argument{"u64", slot}, argument{"u64", launch})
	}
	result := ""
	if n := len(v.Callee.Results); n > 0 {
		result = fmt.Sprintf(".param .align 8 .b8 $result[%d]", resultSize*n)
	}
	e.callSequence(e.funcs[v.Callee], args, result, func() {
		for i, t := range v.Callee.Results {
			r := e.loadTarget(t, ir.Generic)
			e.emit("ld.param.%s %s, [$result+%d]", passedType(t, ir.Generic), r, resultSize*i)
			e.results[v] = append(e.results[v], e.loaded(t, r))
		}
	})
}

// callSequence writes a call. result declares $result, if there is one, and read loads from it.
func (e *function) callSequence(callee string, args []argument, result string, read func()) {
	e.body.WriteString("\t{\n")
	names := make([]string, len(args))
	for i, a := range args {
		names[i] = fmt.Sprint("$argument", i)
		e.emit(".param .%s %s", a.typ, names[i])
		e.emit("st.param.%s [%s], %s", a.typ, names[i], a.register)
	}
	if result != "" {
		e.emit("%s", result)
		callee = "($result), " + callee
	}
	e.emit("call %s, (%s)", callee, strings.Join(names, ", "))
	read()
	e.body.WriteString("\t}\n")
	e.carry = nil
}

// print calls vprintf, which takes its arguments in memory, each aligned to its size.
func (e *function) print(v *ir.Value) {
	e.prints = true
	format := e.global(&ir.Global{Name: "format", Size: int64(len(v.Text) + 1), Data: []byte(v.Text)}, ir.GlobalSpace)
	buffer, offset := e.compute(b64, "mov.u64", e.local(8*int64(len(v.Args)), 8)), int64(0)
	for _, a := range v.Args {
		size := a.Type.Size()
		offset = (offset + size - 1) / size * size
		e.emit("st.local.%s [%s+%d], %s", memoryType(a.Type), buffer, offset, e.stored(a))
		offset += size
	}
	e.callSequence("vprintf", []argument{
		{"b64", e.compute(b64, "cvta.global.u64", e.compute(b64, "mov.u64", format))},
		{"b64", e.compute(b64, "cvta.local.u64", buffer)},
	}, ".param .b32 $result", func() {})
}
