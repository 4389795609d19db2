package ptxinfo

import (
	"maps"
	"slices"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// notAParam is the origin of a value that may be a pointer but is no parameter.
const notAParam = ""

// flow records where one kernel's 64-bit values come from, in any order of its
// instructions.
type flow struct {
	params    map[string]bool
	sources   map[string][]string // what each register is a copy or a sum of
	addresses []string            // the registers that are used as addresses
}

// pointerParams returns the names of the parameters that f uses as pointers. In
// PTX, a pointer is a .u64 like any other.
//
// An address is a sum with one pointer in it. Where only one term can be that
// pointer, and it is a parameter, that settles it; all else stays an integer.
func pointerParams(f *syntax.Function) map[string]bool {
	fl := &flow{params: map[string]bool{}, sources: map[string][]string{}}
	for _, p := range f.Params {
		fl.params[p.Name] = p.Size == 8 && len(p.Dims) == 0
	}
	fl.walk(f.Body)
	pointers := map[string]bool{}
	slices.Sort(fl.addresses)
	for _, register := range slices.Compact(fl.addresses) {
		if origins := fl.origins(register); len(origins) == 1 && fl.params[origins[0]] {
			pointers[origins[0]] = true
		}
	}
	return pointers
}

func (fl *flow) walk(block *syntax.Block) {
	for _, statement := range block.Statements {
		switch s := statement.(type) {
		case *syntax.Block:
			fl.walk(s)
		case *syntax.Instruction:
			fl.record(s)
		}
	}
}

func (fl *flow) record(in *syntax.Instruction) {
	if len(in.Operands) < 2 {
		return
	}
	has := func(modifier string) bool { return slices.Contains(in.Modifiers, modifier) }
	for _, o := range in.Operands {
		if o.Kind == syntax.Address && !has("param") && !has("shared") && !has("local") && !has("const") {
			fl.addresses = append(fl.addresses, name(o))
		}
	}
	if !has("u64") && !has("s64") && !has("b64") && !has("wide") {
		return
	}
	var sources []string
	switch in.Op {
	case "cvta":
		if has("to") && has("global") {
			fl.addresses = append(fl.addresses, name(in.Operands[1]))
		}
		sources = []string{notAParam}
	case "ld", "ldu", "atom":
		sources = []string{notAParam}
		if has("param") {
			sources = []string{name(in.Operands[1])}
		}
	case "mov", "sub":
		sources = registers(in.Operands[1:2])
	case "add", "selp", "and", "or", "xor":
		sources = registers(in.Operands[1:min(3, len(in.Operands))])
	case "mad":
		sources = registers(in.Operands[len(in.Operands)-1:])
	}
	for _, result := range append(registers(in.Operands[:1]), registers(in.Operands[0].Elements)...) {
		fl.sources[result] = append(fl.sources[result], sources...)
	}
}

// origins lists the parameters, and notAParam, that may be terms of register.
func (fl *flow) origins(register string) []string {
	origins, seen := map[string]bool{}, map[string]bool{}
	for todo := []string{register}; len(todo) > 0; {
		name := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		sources, computed := fl.sources[name]
		switch {
		case seen[name]:
		case fl.params[name]:
			origins[name] = true
		case !computed: // a variable's address, or a part of a struct
			origins[notAParam] = true
		default:
			todo = append(todo, sources...)
		}
		seen[name] = true
	}
	return slices.Collect(maps.Keys(origins))
}

func registers(operands []syntax.Operand) []string {
	var names []string
	for _, o := range operands {
		if o.Kind == syntax.Name {
			names = append(names, o.Name)
		}
	}
	return names
}

// name is the register or symbol in an operand such as %rd1 or [%rd1+8].
func name(o syntax.Operand) string {
	if len(o.Elements) > 0 {
		return o.Elements[0].Name
	}
	return o.Name
}
